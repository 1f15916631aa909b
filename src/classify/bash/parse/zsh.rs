//! The parts of a word that only zsh has. They are found in text that bash takes for plain.

use super::Lowering;
use super::words::literal;
use crate::classify::bash::ast::{Node, Operation, Part, Word};
use shuck_ast::{Redirect, RedirectKind, WordPart, WordPartNode};

/// The modifiers whose result is worked out, and the others.
const PATH_MODIFIERS: [char; 4] = ['h', 't', 'r', 'e'];
const OTHER_MODIFIERS: [char; 10] = ['a', 'A', 'c', 'l', 'P', 'q', 'Q', 's', 'u', '&'];
/// The letters that may stand before a modifier, to repeat it.
const REPEATERS: [char; 4] = ['g', 'f', 'F', 'w'];

impl Lowering<'_> {
    /// Lowers a word's parts as zsh reads them. From a form that is not worked out, the rest of the
    /// word is unknown.
    pub(super) fn parts_in_zsh(&self, parts: &[WordPartNode], quoted: bool) -> Word {
        let mut word = Word::new();
        let mut rest = parts;
        while let [part, after @ ..] = rest {
            let next = after
                .first()
                .and_then(|next| self.plain_text(next))
                .unwrap_or_default();

            rest = after;
            match (&part.kind, self.plain_text(part)) {
                (WordPart::Variable(name), _) if has_suffix(name, next) => {
                    let known = subscript(next).or_else(|| modifiers(next));
                    let Some((operation, tail)) = known.filter(|(_, tail)| !has_suffix("", tail))
                    else {
                        word.push(self.unknown_rest(after, quoted, None));
                        break;
                    };
                    let name = name.to_string();
                    word.push(Part::Zsh(vec![Part::Variable { name, operation }]));
                    word.extend(literal(tail, quoted));
                    rest = &after[1..];
                }
                (_, Some(text)) if let Some(start) = flagged_variable(text) => {
                    word.extend(literal(&text[..start], quoted));
                    word.push(self.unknown_rest(after, quoted, None));
                    break;
                }
                (_, Some(text))
                    if !quoted && let Some(qualifiers) = self.qualifiers(text, after) =>
                {
                    let code =
                        runs_code(&qualifiers).then_some(Node::Unreadable("a glob qualifier"));
                    if code.is_some() || qualifiers.contains(':') {
                        return vec![self.unknown_rest(after, quoted, code)];
                    }
                    word.extend(self.part(part, quoted));
                }
                _ => word.extend(self.part(part, quoted)),
            }
        }
        word
    }

    /// Says whether what the parser took for a redirect is the end of a glob for numbers, such as
    /// `<1-9>` or `<->`.
    pub(super) fn ends_number_range(&self, redirect: &Redirect) -> bool {
        let before = self
            .source
            .get(..redirect.span.start.offset())
            .unwrap_or_default();
        let start = without_digits(before).strip_suffix('-');
        self.options.is_zsh
            && redirect.kind == RedirectKind::Output
            && start.is_some_and(|start| without_digits(start).ends_with('<'))
    }

    /// Lowers a glob for numbers. The parser has split its word, so the command is opaque.
    pub(super) fn number_range(&self) -> Node {
        let code = Node::Unreadable("a glob for numbers");
        Node::Words(vec![vec![self.unknown_rest(&[], false, Some(code))]])
    }

    /// Lowers the rest of a word to one unknown part, which still runs its commands and `code`.
    fn unknown_rest(&self, rest: &[WordPartNode], quoted: bool, code: Option<Node>) -> Part {
        let inside = rest.iter().flat_map(|part| self.part(part, quoted));
        let inside = inside.chain(code.map(Part::Output)).collect();
        Part::Zsh(vec![Part::Unknown(inside)])
    }

    fn plain_text(&self, part: &WordPartNode) -> Option<&str> {
        matches!(
            part.kind,
            WordPart::Literal(_) | WordPart::ZshQualifiedGlob(_)
        )
        .then(|| self.text(part.span))
    }

    /// Returns what is in the brackets that open in some text and end its word, as in `*.rs(N)`.
    fn qualifiers(&self, text: &str, after: &[WordPartNode]) -> Option<String> {
        let (_, start) = text
            .split_once('(')
            .filter(|(head, _)| !head.ends_with('\\'))?;
        let mut all = String::from(start);
        all.extend(after.iter().map(|part| self.text(part.span)));
        all.strip_suffix(')').map(String::from)
    }
}

/// Says whether the text after `$name` is part of the expansion. `$#name` is a length.
fn has_suffix(name: &str, text: &str) -> bool {
    let letter = text
        .strip_prefix(':')
        .and_then(|rest| rest.trim_start_matches(REPEATERS).chars().next());
    text.starts_with('[')
        || letter.is_some_and(|letter| {
            PATH_MODIFIERS.contains(&letter) || OTHER_MODIFIERS.contains(&letter)
        })
        || (name == "#" && text.starts_with(char::is_alphabetic))
}

/// Splits `[2]` or `[@]` off the start of a text.
fn subscript(text: &str) -> Option<(Operation, &str)> {
    let (index, tail) = text.strip_prefix('[')?.split_once(']')?;
    match index {
        "@" | "*" => Some((Operation::All, tail)),
        _ => Some((Operation::Index(index.parse().ok()?), tail)),
    }
}

/// Splits modifiers such as `:t:r` off the start of a text.
pub fn modifiers(mut text: &str) -> Option<(Operation, &str)> {
    let mut letters = String::new();
    while let Some(rest) = text
        .strip_prefix(':')
        .filter(|rest| rest.starts_with(PATH_MODIFIERS))
    {
        letters += &rest[..1];
        text = &rest[1..];
    }
    (!letters.is_empty()).then_some((Operation::Modified(letters), text))
}

/// Returns where a text has `$=name`, `$~name`, `$^name` or `$+name`.
fn flagged_variable(text: &str) -> Option<usize> {
    let mut starts = text.match_indices('$').map(|(start, _)| start);
    starts.find(|&start| {
        let name = text[start + 1..].strip_prefix(['=', '~', '^', '+']);
        !text[..start].ends_with('\\')
            && name.is_some_and(|name| name.starts_with(char::is_alphabetic))
    })
}

fn without_digits(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// Says whether glob qualifiers run code, as `e:code:` and `+function` do. In a group of patterns,
/// such as `(one|two)`, those are only letters.
fn runs_code(qualifiers: &str) -> bool {
    qualifiers.as_bytes().windows(2).any(|pair| match pair {
        [b'e', next] => next.is_ascii_punctuation() && !b"|.*_-".contains(next),
        [b'+', next] => next.is_ascii_alphabetic(),
        _ => false,
    })
}
