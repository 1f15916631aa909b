//! Lowers words into typed parts, removing their quotes.

use super::{Lowering, parse_nested};
use crate::classify::bash::ast::{Node, Operation, Part, Word};
use crate::model::text::TextRef;
use shuck_ast::{self as shuck, HeredocBodyPart, Span, StmtSeq, WordPart};

/// The characters that a backslash escapes, in each kind of quoting.
const IN_DOUBLE_QUOTES: &str = "$`\\\"\n";
const IN_HEREDOCS: &str = "$`\\\n";

impl Lowering<'_> {
    pub(super) fn words<'w>(&self, words: impl IntoIterator<Item = &'w shuck::Word>) -> Vec<Word> {
        words.into_iter().map(|word| self.word(word)).collect()
    }

    pub(super) fn word(&self, word: &shuck::Word) -> Word {
        let raw = self.text(word.span);
        if !raw.contains(['$', '`', '"', '\'', '(']) {
            return bare(raw);
        }
        word.parts
            .iter()
            .flat_map(|part| self.part(part, false))
            .collect()
    }

    pub(super) fn pattern(&self, pattern: &shuck::Pattern) -> Word {
        let words = pattern.parts.iter().filter_map(|part| match &part.kind {
            shuck::PatternPart::Word(word) => Some(self.word(word)),
            _ => None,
        });
        words.flatten().collect()
    }

    fn part(&self, part: &shuck::WordPartNode, quoted: bool) -> Word {
        let raw = self.text(part.span);
        vec![match &part.kind {
            WordPart::Literal(_) if quoted => Part::Literal(unquote(raw, IN_DOUBLE_QUOTES).into()),
            WordPart::Literal(_) | WordPart::ZshQualifiedGlob(_) => {
                return bare(&without_groups(raw));
            }
            WordPart::SingleQuoted { dollar: true, .. } => {
                Part::Literal(TextRef::from(between(raw, "$'", "'")).unescaped())
            }
            WordPart::SingleQuoted { .. } => Part::Literal(between(raw, "'", "'").into()),
            WordPart::DoubleQuoted { parts, .. } => Part::DoubleQuoted(
                parts
                    .iter()
                    .flat_map(|part| self.part(part, true))
                    .collect(),
            ),
            WordPart::Variable(name) => variable(name),
            WordPart::CommandSubstitution { body, .. } => {
                Part::Output(self.substitution(body, part.span))
            }
            WordPart::ProcessSubstitution { body, .. } => {
                Part::Process(self.substitution(body, part.span))
            }
            WordPart::Parameter(parameter) => self.parameter(raw, operand(parameter)),
            WordPart::ParameterExpansion {
                operand_word_ast, ..
            } => self.parameter(raw, operand_word_ast.as_deref()),
            _ => self.parameter(raw, None),
        }]
    }

    fn substitution(&self, body: &StmtSeq, span: Span) -> Node {
        let raw = self.text(span);
        // The parser misreads escapes inside backticks, and drops a body that it cannot parse.
        if raw.starts_with('`') {
            parse_nested(
                &unquote(between(raw, "`", "`"), IN_HEREDOCS),
                self.depth + 1,
            )
        } else if body.stmts.is_empty() {
            parse_nested(
                between(raw.get(1..).unwrap_or_default(), "(", ")"),
                self.depth + 1,
            )
        } else {
            self.sequence(body)
        }
    }

    /// `${name}`, `${name[index]}` or `${name OPERATOR operand}`. Any other expansion has an unknown value.
    fn parameter(&self, raw: &str, operand: Option<&shuck::Word>) -> Part {
        let inner = between(raw, "${", "}");
        let name_end = inner
            .find(|c: char| !c.is_ascii_alphanumeric() && !"_@*".contains(c))
            .unwrap_or(inner.len());
        let (name, rest) = inner.split_at(name_end);
        let plain = |pattern: &str| !pattern.contains(['$', '`', '\\', '"', '\'']);
        let operation = match (
            rest.strip_prefix(':').unwrap_or(rest).split_at_checked(1),
            operand,
        ) {
            _ if name.is_empty() => None,
            (None, _) => return variable(name),
            (Some(("?", message)), _) if !message.contains(['(', '`']) => return variable(name),
            (Some(("[", "@]" | "*]")), _) => Some(Operation::All),
            (Some(("[", index)), _) => index
                .trim_end_matches(']')
                .parse()
                .ok()
                .map(Operation::Index),
            (Some((sign @ ("-" | "="), _)), word) => Some(Operation::Default {
                word: word.map(|word| self.word(word)).unwrap_or_default(),
                assign: sign == "=",
            }),
            (Some(("#", "#*/")), _) => Some(Operation::Basename),
            (Some(("#", prefix)), _) if plain(prefix) => {
                Some(Operation::WithoutPrefix(TextRef::from(prefix).globbed()))
            }
            (Some(("%", suffix)), _) if plain(suffix) => {
                Some(Operation::WithoutSuffix(TextRef::from(suffix).globbed()))
            }
            (Some(("/", edit)), _)
                if plain(edit) && !edit.trim_start_matches('/').starts_with(['#', '*']) =>
            {
                Some(Operation::Edited)
            }
            _ => None,
        };
        match operation {
            Some(operation) => Part::Variable {
                name: name.into(),
                operation,
            },
            None => Part::Unknown(self.expansions_in(raw.get(2..).unwrap_or_default())),
        }
    }

    /// The commands inside arithmetic or a rare expansion. Reading the text as a heredoc finds them in any grammar.
    pub(super) fn expansions_in(&self, text: &str) -> Word {
        if !text.contains("$(") && !text.contains('`') {
            return Word::new();
        }
        let end = format!("END_OF_EXPANSION_{}", self.depth);
        vec![Part::Output(Node::Subshell(Box::new(parse_nested(
            &format!(": <<{end}\n{text}\n{end}\n"),
            self.depth + 1,
        ))))]
    }

    pub(super) fn heredoc(&self, heredoc: &shuck::Heredoc) -> Word {
        let literal = |text: String| match heredoc.delimiter.strip_tabs {
            true => Part::Literal(
                text.split_inclusive('\n')
                    .map(|line| line.trim_start_matches('\t'))
                    .collect::<String>()
                    .into(),
            ),
            false => Part::Literal(text.into()),
        };
        if !heredoc.delimiter.expands_body {
            return vec![literal(self.text(heredoc.body.span).into())];
        }
        // The parser's spans inside `<<-` refer to the text without its tabs.
        if !heredoc.body.source_backed {
            return self.expansions_of_stripped(heredoc);
        }
        let parts = heredoc.body.parts.iter().map(|part| match &part.kind {
            HeredocBodyPart::Literal(_) => literal(unquote(self.text(part.span), IN_HEREDOCS)),
            HeredocBodyPart::Variable(name) => variable(name),
            HeredocBodyPart::CommandSubstitution { body, .. } => {
                Part::Output(self.substitution(body, part.span))
            }
            HeredocBodyPart::Parameter(parameter) => {
                self.parameter(self.text(part.span), operand(parameter))
            }
            HeredocBodyPart::ArithmeticExpansion { .. } => {
                self.parameter(self.text(part.span), None)
            }
        });
        vec![Part::DoubleQuoted(parts.collect())]
    }

    fn expansions_of_stripped(&self, heredoc: &shuck::Heredoc) -> Word {
        let lines = self.text(heredoc.body.span).split_inclusive('\n');
        let body: String = lines.map(|line| line.trim_start_matches('\t')).collect();
        let end = &heredoc.delimiter.cooked;
        vec![Part::DoubleQuoted(vec![Part::Output(parse_nested(
            &format!("cat <<{end}\n{body}{end}\n"),
            self.depth + 1,
        ))])]
    }
}

fn operand(parameter: &shuck::ParameterExpansion) -> Option<&shuck::Word> {
    use shuck::{
        BourneParameterExpansion as Bourne, ParameterExpansionSyntax as Syntax,
        ZshExpansionOperation as Zsh,
    };
    match &parameter.syntax {
        Syntax::Bourne(Bourne::Operation {
            operand_word_ast, ..
        }) => operand_word_ast.as_deref(),
        Syntax::Zsh(shuck::ZshParameterExpansion {
            operation: Some(Zsh::Defaulting {
                operand_word_ast, ..
            }),
            ..
        }) => Some(operand_word_ast),
        _ => None,
    }
}

fn variable(name: &str) -> Part {
    match name {
        "@" | "*" => Part::Variable {
            name: "@".into(),
            operation: Operation::All,
        },
        _ => Part::Variable {
            name: name.into(),
            operation: Operation::First,
        },
    }
}

fn between<'t>(raw: &'t str, open: &str, close: &str) -> &'t str {
    raw.strip_prefix(open)
        .map_or(raw, |rest| rest.strip_suffix(close).unwrap_or(rest))
}

/// Bash's `!(a|b)` and zsh's qualifiers, as in `*.rs(N)`, match no more than a `*` would.
fn without_groups(raw: &str) -> String {
    match (raw.split_once('('), raw.rsplit_once(')')) {
        (Some((head, _)), Some((_, tail))) if !head.ends_with('\\') => {
            format!(
                "{}*{tail}",
                head.strip_suffix(['!', '@', '+', '?', '*']).unwrap_or(head)
            )
        }
        _ => raw.into(),
    }
}

/// Unquoted text, in which a backslash quotes the next character.
fn bare(raw: &str) -> Word {
    let mut word = Word::new();
    let mut rest = raw;
    while let Some((before, after)) = rest.split_once('\\') {
        let (escaped, after) = after.split_at(after.ceil_char_boundary(1));
        word.push(Part::Bare(before.into()));
        word.extend((escaped != "\n").then(|| Part::Literal(escaped.into())));
        rest = after;
    }
    word.push(Part::Bare(rest.into()));
    word
}

fn unquote(raw: &str, escapable: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        rest = after;
        match after
            .chars()
            .next()
            .filter(|next| escapable.contains(*next))
        {
            Some(escaped) => {
                text.extend((escaped != '\n').then_some(escaped));
                rest = &after[1..];
            }
            None => text.push('\\'),
        }
    }
    text + rest
}
