//! The last steps of expansion: braces, then splitting into fields.
//!
//! By now quotes are gone, so the characters that are still live have been swapped for marks.

use crate::classify::Limit;
use crate::model::{limits, text};

const OPEN: char = '\u{FDE0}';
const COMMA: char = '\u{FDE1}';
const CLOSE: char = '\u{FDE2}';
/// Where one field ends and the next begins.
pub const BREAK: char = '\u{FDE3}';
/// Stands for empty quotes, which make a field although they add no text.
pub const EMPTY: char = '\u{FDE4}';
/// A longer range such as `{1..5000}` becomes a hole: the numbers cannot change which folder a path is in.
const LONGEST_RANGE: u64 = 64;

pub fn mark_braces(bare: &str) -> String {
    let mark = |c| match c {
        '{' => OPEN,
        ',' => COMMA,
        '}' => CLOSE,
        other => other,
    };
    bare.chars().map(mark).collect()
}

pub fn split(marked: String) -> Result<Vec<String>, Limit> {
    if !marked.is_empty() && marked.is_ascii() {
        return Ok(vec![marked]);
    }
    let mut fields = Vec::new();
    let mut pending = vec![marked];
    let (mut words, mut bytes) = (1, 0);
    while let Some(word) = pending.pop() {
        let Some((head, choices, tail)) = first_braces(&word) else {
            fields.extend(
                word.split(BREAK)
                    .filter(|field| !field.is_empty())
                    .map(unmark),
            );
            continue;
        };
        words += choices.len() - 1;
        bytes += choices.len() * word.len();
        if words > limits::BRACE_WORDS || bytes > limits::EXPANDED_BYTES {
            return Err(Limit::Braces);
        }
        pending.extend(
            choices
                .iter()
                .rev()
                .map(|choice| format!("{head}{choice}{tail}")),
        );
    }
    Ok(fields)
}

/// The first pair of braces to close that holds a list or a range, with the text around it.
fn first_braces(word: &str) -> Option<(&str, Vec<String>, &str)> {
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    let width = OPEN.len_utf8();
    for (at, mark) in word.char_indices() {
        match (mark, open.last_mut()) {
            (OPEN, _) => open.push((at, Vec::new())),
            (COMMA, Some((_, commas))) => commas.push(at),
            (CLOSE, Some(_)) => {
                let (start, commas) = open.pop()?;
                let choices = if commas.is_empty() {
                    range(&word[start + width..at])
                } else {
                    let edges = [&[start], commas.as_slice(), &[at]].concat();
                    Some(
                        edges
                            .windows(2)
                            .map(|edge| word[edge[0] + width..edge[1]].into())
                            .collect(),
                    )
                };
                if let Some(choices) = choices {
                    return Some((&word[..start], choices, &word[at + width..]));
                }
            }
            _ => {}
        }
    }
    None
}

fn range(inside: &str) -> Option<Vec<String>> {
    let (from, to) = inside.split_once("..")?;
    let is_end = |end: &str| end.parse::<i64>().is_ok() || end.len() == 1;
    let plain = |end: &str| {
        end.parse::<u64>()
            .ok()
            .filter(|number| number.to_string() == end)
    };
    match (plain(from), plain(to)) {
        (Some(from), Some(to)) if from <= to && to - from < LONGEST_RANGE => {
            Some((from..=to).map(|number| number.to_string()).collect())
        }
        _ => (is_end(from) && to.split("..").all(is_end)).then(|| vec![text::WILD.into()]),
    }
}

fn unmark(field: &str) -> String {
    let plain = |c| match c {
        OPEN => Some('{'),
        COMMA => Some(','),
        CLOSE => Some('}'),
        EMPTY => None,
        other => Some(other),
    };
    field.chars().filter_map(plain).collect()
}
