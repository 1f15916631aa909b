//! The last steps of expansion: braces, then splitting into fields.
//!
//! By now quotes are gone, so the characters that are still live have been swapped for marks of
//! this module's own. None of them is left in a field.

use crate::classify::Limit;
use crate::model::limits;
use crate::model::text::{Hole, Text};

const OPEN: char = '\u{FDE0}';
const COMMA: char = '\u{FDE1}';
const CLOSE: char = '\u{FDE2}';
const MARK_BYTES: usize = OPEN.len_utf8();
/// The mark for where one field ends and the next begins.
pub const BREAK: &str = "\u{FDE3}";
/// The mark for empty quotes, which make a field although they add no text.
pub const EMPTY: &str = "\u{FDE4}";
/// The most numbers that a range is expanded to. A longer range becomes a hole: its numbers cannot
/// change which folder a path is in.
const LONGEST_RANGE: u64 = 64;

/// A pair of braces that holds a list or a range, with the text around it.
struct Braces<'a> {
    head: &'a str,
    choices: Vec<Text>,
    tail: &'a str,
}

/// Swaps the braces and commas of unquoted text for their marks.
pub fn mark_braces(bare: &Text) -> Text {
    let marked = bare.marked().chars().map(|c| match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        other => other,
    });
    marked.collect::<String>().into()
}

/// Swaps the blanks of an unquoted expansion for `BREAK`.
pub fn mark_blanks(value: &Text) -> Text {
    value
        .marked()
        .replace([' ', '\t', '\n', '\0'], BREAK)
        .into()
}

/// Expands a marked word's braces, and splits the results into fields.
pub fn split(word: Text) -> Result<Vec<Text>, Limit> {
    let has_no_marks = word.marked().is_ascii();
    if has_no_marks && !word.is_empty() {
        return Ok(vec![word]);
    }
    let mut fields = Vec::new();
    for word in expand_braces(word)? {
        let pieces = word.marked().split(BREAK);
        fields.extend(pieces.filter(|piece| !piece.is_empty()).map(unmark));
    }
    Ok(fields)
}

fn expand_braces(word: Text) -> Result<Vec<Text>, Limit> {
    let mut expanded = Vec::new();
    let mut pending = vec![word];
    let (mut words, mut bytes) = (1, 0);
    while let Some(word) = pending.pop() {
        let Some(braces) = first_braces(word.marked()) else {
            expanded.push(word);
            continue;
        };
        words += braces.choices.len() - 1;
        bytes += braces.choices.len() * word.len();
        if words > limits::BRACE_WORDS || bytes > limits::EXPANDED_BYTES {
            return Err(Limit::Braces);
        }
        for choice in braces.choices.iter().rev() {
            pending.push(Text::from(braces.head) + choice + braces.tail);
        }
    }
    Ok(expanded)
}

/// Returns the first list or range in braces to close, which is the innermost.
fn first_braces(word: &str) -> Option<Braces<'_>> {
    // For each pair that is open, where its brace and its commas are.
    let mut open: Vec<Vec<usize>> = Vec::new();
    for (at, mark) in word.char_indices() {
        match (mark, open.last_mut()) {
            (OPEN, _) => open.push(vec![at]),
            (COMMA, Some(edges)) => edges.push(at),
            (CLOSE, Some(edges)) => {
                edges.push(at);
                if let Some(choices) = choices_between(word, edges) {
                    return Some(Braces {
                        head: &word[..edges[0]],
                        choices,
                        tail: &word[at + MARK_BYTES..],
                    });
                }
                open.pop();
            }
            _ => {}
        }
    }
    None
}

/// Returns the words that a pair of braces stands for, if it has a list or a range. `edges` are the
/// offsets of the braces and of the commas between them.
fn choices_between(word: &str, edges: &[usize]) -> Option<Vec<Text>> {
    let mut pieces = edges
        .windows(2)
        .map(|pair| &word[pair[0] + MARK_BYTES..pair[1]]);
    if edges.len() == 2 {
        return range(pieces.next()?);
    }
    Some(pieces.map(Text::from).collect())
}

fn range(inside: &str) -> Option<Vec<Text>> {
    let (from, to) = inside.split_once("..")?;
    if let (Some(from), Some(to)) = (plain_number(from), plain_number(to))
        && from <= to
        && to - from < LONGEST_RANGE
    {
        return Some((from..=to).map(|n| n.to_string().into()).collect());
    }
    let is_range = inside
        .split("..")
        .all(|bound| bound.parse::<i64>().is_ok() || bound.len() == 1);
    is_range.then(|| vec![Hole::InName.into()])
}

/// Parses a number that has no sign or padding.
fn plain_number(text: &str) -> Option<u64> {
    let number: u64 = text.parse().ok()?;
    (number.to_string() == text).then_some(number)
}

fn unmark(field: &str) -> Text {
    let chars = field.split(EMPTY).flat_map(str::chars);
    let plain = chars.map(|c| match c {
        OPEN => '{',
        COMMA => ',',
        CLOSE => '}',
        other => other,
    });
    plain.collect::<String>().into()
}
