//! Which words of a line a hunk changes.

use crate::review::hunks::{DiffSign, ShownHunk};
use crate::weave::diff::hunks;
use std::ops::Range;

/// The length of the longest line that is compared.
const MOST_BYTES: usize = 1000;
/// How far from its own place in the hunk a line's other version is looked for.
const REACH: usize = 4;

/// Returns the bytes in which a line differs from the one that it replaces, or that replaces it. A
/// line that is mostly different has no such other, and nothing is marked in it.
pub fn changed(hunk: &ShownHunk, place: usize) -> Vec<Range<usize>> {
    let lines = &hunk.lines;
    let start = lines
        .iter()
        .take_while(|line| line.sign == DiffSign::Context)
        .count();
    let middle = start + lines[start..].partition_point(|line| line.sign == DiffSign::Removed);
    let end = middle + lines[middle..].partition_point(|line| line.sign == DiffSign::Added);
    let (others, rank) = match lines[place].sign {
        DiffSign::Removed => (&lines[middle..end], place - start),
        DiffSign::Added => (&lines[start..middle], place - middle),
        DiffSign::Context | DiffSign::Remark => return Vec::new(),
    };

    let text = lines[place].text.trim_end_matches('\n');
    let near = others
        .iter()
        .enumerate()
        .skip(rank.saturating_sub(REACH))
        .take(2 * REACH + 1);
    let near = near.filter(|(_, other)| other.text.len().max(text.len()) <= MOST_BYTES);
    let candidates = near.map(|(other_rank, other)| {
        (
            differences(text, other.text.trim_end_matches('\n')),
            other_rank.abs_diff(rank),
        )
    });
    let closest = candidates.min_by_key(|((_, bytes), distance)| (*bytes, *distance));
    let ranges = closest.map(|((ranges, _), _)| ranges).unwrap_or_default();

    let bytes: usize = ranges
        .iter()
        .map(|range| text[range.clone()].trim().len())
        .sum();
    if bytes * 3 <= text.trim().len() * 2 {
        ranges
    } else {
        Vec::new()
    }
}

/// Returns the bytes of a text that another lacks, and how many differ in the two together.
fn differences(text: &str, other: &str) -> (Vec<Range<usize>>, usize) {
    let words = words_of(text);
    let others = words_of(other);
    let [ours, theirs] = [(text, &words), (other, &others)].map(|(text, words)| {
        String::from_iter(words.iter().flat_map(|word| [&text[word.clone()], "\n"]))
    });
    let (mut ranges, mut bytes): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    for hunk in hunks(ours.as_bytes(), theirs.as_bytes()) {
        bytes += words[hunk.before.clone()]
            .iter()
            .chain(&others[hunk.after])
            .map(Range::len)
            .sum::<usize>();
        if hunk.before.is_empty() {
            continue;
        }
        let range = words[hunk.before.start].start..words[hunk.before.end - 1].end;
        match ranges
            .last_mut()
            .filter(|last| text[last.end..range.start].trim().is_empty())
        {
            Some(last) => last.end = range.end,
            None => ranges.push(range),
        }
    }
    (ranges, bytes)
}

/// Splits a text into words. A word is a run of letters and digits, or of spaces, or any other
/// single character.
fn words_of(text: &str) -> Vec<Range<usize>> {
    let (mut words, mut last_kind): (Vec<Range<usize>>, _) = (Vec::new(), None);
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        let is_letter = character.is_alphanumeric() || character == '_';
        let kind = (is_letter || character.is_whitespace()).then_some(is_letter);
        match words
            .last_mut()
            .filter(|_| kind.is_some() && kind == last_kind)
        {
            Some(last) => last.end = end,
            None => words.push(start..end),
        }
        last_kind = kind;
    }
    words
}
