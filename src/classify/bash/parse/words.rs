//! Lowers words into typed parts, removing their quotes.

use super::parameters::{operand, variable};
use super::{Lowering, ParseOptions, parse_nested};
use crate::classify::bash::ast::{Node, Part, Word};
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
        self.parts(&word.parts, false)
    }

    fn parts(&self, parts: &[shuck::WordPartNode], quoted: bool) -> Word {
        if self.options.is_zsh {
            return self.parts_in_zsh(parts, quoted);
        }
        parts
            .iter()
            .flat_map(|part| self.part(part, quoted))
            .collect()
    }

    pub(super) fn pattern(&self, pattern: &shuck::Pattern) -> Word {
        let words = pattern.parts.iter().filter_map(|part| match &part.kind {
            shuck::PatternPart::Word(word) => Some(self.word(word)),
            _ => None,
        });
        words.flatten().collect()
    }

    pub(super) fn part(&self, part: &shuck::WordPartNode, quoted: bool) -> Word {
        let raw = self.text(part.span);
        let lowered = match &part.kind {
            WordPart::Literal(_) | WordPart::ZshQualifiedGlob(_) => return literal(raw, quoted),
            WordPart::SingleQuoted { dollar: true, .. } => {
                Part::Literal(TextRef::from(between(raw, "$'", "'")).unescaped())
            }
            WordPart::SingleQuoted { .. } => Part::Literal(between(raw, "'", "'").into()),
            WordPart::DoubleQuoted { parts, .. } => Part::DoubleQuoted(self.parts(parts, true)),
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
        };
        vec![lowered]
    }

    fn substitution(&self, body: &StmtSeq, span: Span) -> Node {
        let raw = self.text(span);
        // The parser misreads escapes inside backticks.
        if raw.starts_with('`') {
            return self.reparse(&unquote(between(raw, "`", "`"), IN_HEREDOCS));
        }
        // It also drops a body that it cannot parse.
        if body.stmts.is_empty() {
            let bracketed = raw.get(1..).unwrap_or_default();
            return self.reparse(between(bracketed, "(", ")"));
        }
        self.sequence(body)
    }

    fn reparse(&self, source: &str) -> Node {
        let depth = self.options.depth + 1;
        parse_nested(
            source,
            ParseOptions {
                depth,
                ..self.options
            },
        )
    }

    /// Returns the commands inside arithmetic or a rare expansion. Reading the text as a heredoc
    /// finds them in any grammar.
    pub(super) fn expansions_in(&self, text: &str) -> Word {
        if !text.contains("$(") && !text.contains('`') {
            return Word::new();
        }
        let end = format!("END_OF_EXPANSION_{}", self.options.depth);
        let commands = self.reparse(&format!(": <<{end}\n{text}\n{end}\n"));
        vec![Part::Output(Node::Subshell(Box::new(commands)))]
    }

    pub(super) fn heredoc(&self, heredoc: &shuck::Heredoc) -> Word {
        if !heredoc.delimiter.expands_body {
            return vec![heredoc_text(heredoc, self.text(heredoc.body.span).into())];
        }
        // The parser's spans inside `<<-` refer to the text without its tabs.
        if !heredoc.body.source_backed {
            return self.expansions_of_stripped(heredoc);
        }

        let parts = heredoc.body.parts.iter().map(|part| match &part.kind {
            HeredocBodyPart::Literal(_) => {
                heredoc_text(heredoc, unquote(self.text(part.span), IN_HEREDOCS))
            }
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
        let body = without_tabs(self.text(heredoc.body.span));
        let end = &heredoc.delimiter.cooked;
        let printer = self.reparse(&format!("cat <<{end}\n{body}{end}\n"));
        vec![Part::DoubleQuoted(vec![Part::Output(printer)])]
    }
}

/// Lowers text with no expansion in it, outside quotes or within double ones.
pub fn literal(raw: &str, quoted: bool) -> Word {
    if quoted {
        vec![Part::Literal(unquote(raw, IN_DOUBLE_QUOTES).into())]
    } else {
        bare(&without_groups(raw))
    }
}

/// Lowers literal text from a heredoc's body, without its leading tabs if the operator is `<<-`.
fn heredoc_text(heredoc: &shuck::Heredoc, mut text: String) -> Part {
    if heredoc.delimiter.strip_tabs {
        text = without_tabs(&text);
    }
    Part::Literal(text.into())
}

fn without_tabs(heredoc: &str) -> String {
    let lines = heredoc.split_inclusive('\n');
    lines.map(|line| line.trim_start_matches('\t')).collect()
}

/// Returns `raw` without the delimiters around it, or all of it if it does not start with `open`.
pub fn between<'t>(raw: &'t str, open: &str, close: &str) -> &'t str {
    raw.strip_prefix(open)
        .map_or(raw, |rest| rest.strip_suffix(close).unwrap_or(rest))
}

/// Replaces a glob's group with `*`. Bash's `!(a|b)` and zsh's qualifiers, as in `*.rs(N)`, match
/// no more than a `*` would.
fn without_groups(raw: &str) -> String {
    match (raw.split_once('('), raw.rsplit_once(')')) {
        (Some((head, _)), Some((_, tail))) if !head.ends_with('\\') => {
            let head = head.strip_suffix(['!', '@', '+', '?', '*']).unwrap_or(head);
            format!("{head}*{tail}")
        }
        _ => raw.into(),
    }
}

/// Lowers unquoted text, in which a backslash quotes the next character.
fn bare(raw: &str) -> Word {
    let mut word = Word::new();
    let mut rest = raw;
    while let Some((before, after)) = rest.split_once('\\') {
        let (escaped, after) = after.split_at(after.ceil_char_boundary(1));
        word.push(Part::Bare(before.into()));
        if escaped != "\n" {
            word.push(Part::Literal(escaped.into()));
        }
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
        let Some(next) = after.strip_prefix(|c| escapable.contains(c)) else {
            text.push('\\');
            rest = after;
            continue;
        };
        // An escaped newline joins two lines.
        if !after.starts_with('\n') {
            text.push_str(&after[..1]);
        }
        rest = next;
    }
    text + rest
}
