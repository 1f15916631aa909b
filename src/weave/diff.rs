//! Comparing by lines, as git does.

use imara_diff::{
    Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, SliderHeuristic, Token,
};
use std::ops::Range;

const TAB_WIDTH: u8 = 8;

/// Some lines of one text, and the lines of another that stand in their place.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

/// Splits a text into lines, each with its ending.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Returns the hunks in which two texts differ.
pub fn hunks(before: &[u8], after: &[u8]) -> Vec<Hunk> {
    let input = InternedInput::new(before, after);
    hunks_of_tokens(&input.before, &input.after, |token| input.interner[token])
}

/// Returns the hunks in which two texts differ, given a token for each of their lines.
pub(super) fn hunks_of_tokens<'t>(
    before: &[Token],
    after: &[Token],
    text_of: impl Fn(Token) -> &'t [u8],
) -> Vec<Hunk> {
    hunks_by_keys([before, after], [before, after], text_of)
}

/// Compares two texts by a key for each of their lines, such as the line without its whitespace.
pub(super) fn hunks_by_keys<'t>(
    texts: [&[Token]; 2],
    keys: [&[Token]; 2],
    text_of: impl Fn(Token) -> &'t [u8],
) -> Vec<Hunk> {
    let mut diff = Diff::default();
    // Only the histogram algorithm needs to know how many tokens there are.
    diff.compute_with(Algorithm::Myers, keys[0], keys[1], 0);
    let mut by_indent = IndentHeuristic::new(|token| {
        IndentLevel::for_ascii_line(text_of(token).iter().copied(), TAB_WIDTH)
    });
    diff.postprocess_with(keys[0], keys[1], |side: &[Token], hunk, top| {
        let text = if std::ptr::eq(side, keys[0]) {
            texts[0]
        } else {
            texts[1]
        };
        by_indent.best_slider_end(text, hunk, top)
    });
    let hunks = diff.hunks().map(|hunk| Hunk {
        before: widen(hunk.before),
        after: widen(hunk.after),
    });
    hunks.collect()
}

fn widen(range: Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Returns the places of the lines that are not in any hunk, on each side.
pub(super) fn pairs(hunks: &[Hunk], length_before: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let mut next = (0, 0);
    for hunk in hunks {
        pairs.extend((next.0..hunk.before.start).zip(next.1..));
        next = (hunk.before.end, hunk.after.end);
    }
    pairs.extend((next.0..length_before).zip(next.1..));
    pairs
}

pub(super) fn without_spaces(line: &[u8]) -> Vec<u8> {
    let mut line = line.to_vec();
    line.retain(|byte| !byte.is_ascii_whitespace());
    line
}

/// Returns the whitespace that a line begins with. A blank one has none.
pub(super) fn indentation(line: &[u8]) -> &[u8] {
    let first_word = line.iter().position(|byte| !byte.is_ascii_whitespace());
    &line[..first_word.unwrap_or(0)]
}

/// Says whether a line is more than brackets and blanks, which any file has many of.
pub(super) fn has_words(line: &[u8]) -> bool {
    line.iter()
        .any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// Returns how much of the longer of two texts is in the other too, in percent of its bytes.
pub fn similarity(one: &[u8], other: &[u8]) -> usize {
    let mut counts: fnv::FnvHashMap<&[u8], usize> = Default::default();
    for line in lines(one) {
        *counts.entry(line).or_default() += 1;
    }
    let mut shared = 0;
    for line in lines(other) {
        if let Some(count @ 1..) = counts.get_mut(line) {
            *count -= 1;
            shared += line.len();
        }
    }
    100 * shared / one.len().max(other.len()).max(1)
}
