//! Comparing and merging by lines.

use super::contents::Blob;
use crate::model::version::Mode;
use imara_diff::{Algorithm, Diff, InternedInput};
use std::ops::Range;

/// Git takes a file for binary if there is a NUL this near its start.
const BINARY_SIGN_WITHIN: usize = 8000;

/// Some lines of one text, and the lines of another that stand in their place.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub before: Range<usize>,
    pub after: Range<usize>,
}

/// What to make of two changes that meet, with no unchanged line between them.
#[derive(Clone, Copy, PartialEq)]
pub enum Touching {
    /// As git does, for a merge that is written to someone's files.
    Conflict,
    /// For telling one work's lines from another's.
    Merge,
}

#[derive(Debug, PartialEq)]
pub struct Conflict;

impl Blob {
    pub fn is_text(&self) -> bool {
        let start = &self.bytes[..self.bytes.len().min(BINARY_SIGN_WITHIN)];
        !start.contains(&0)
    }
}

/// Each with its line ending.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

pub fn hunks(before: &[u8], after: &[u8]) -> Vec<Hunk> {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    let hunk = |hunk: imara_diff::Hunk| Hunk {
        before: widen(hunk.before),
        after: widen(hunk.after),
    };
    diff.hunks().map(hunk).collect()
}

/// For each line of `from`, which line of `to` it has become.
pub fn places(from: &[u8], to: &[u8]) -> Vec<Option<usize>> {
    let mut places = Vec::new();
    let mut next = 0;
    for Hunk { before, after } in hunks(from, to) {
        places.extend((next..after.start).map(Some));
        places.resize(before.end, None);
        next = after.end;
    }
    places.extend((next..lines(to).len()).map(Some));
    places
}

/// Both what `ours` and what `theirs` changed from `base`. `None` is a file that is not there.
pub fn merge(
    base: Option<&Blob>,
    ours: Option<&Blob>,
    theirs: Option<&Blob>,
    touching: Touching,
) -> Result<Option<Blob>, Conflict> {
    if let Ok(changed) = one_change(base, ours, theirs) {
        return Ok(changed.cloned());
    }
    let (Some(base), Some(ours), Some(theirs)) = (base, ours, theirs) else {
        return Err(Conflict);
    };
    if [base, ours, theirs].iter().any(|it| it.mode == Mode::Link) {
        return Err(Conflict);
    }
    let bytes = match one_change(&base.bytes, &ours.bytes, &theirs.bytes) {
        Ok(changed) => changed.clone(),
        Err(Conflict) if [base, ours, theirs].into_iter().all(Blob::is_text) => {
            merge_lines(&base.bytes, &ours.bytes, &theirs.bytes, touching)?
        }
        Err(Conflict) => return Err(Conflict),
    };
    let mode = one_change(base.mode, ours.mode, theirs.mode)?;
    Ok(Some(Blob { mode, bytes }))
}

/// The side that changed, if only one did or both did the same.
fn one_change<T: PartialEq>(base: T, ours: T, theirs: T) -> Result<T, Conflict> {
    if ours == base {
        Ok(theirs)
    } else if theirs == base || theirs == ours {
        Ok(ours)
    } else {
        Err(Conflict)
    }
}

fn merge_lines(
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    touching: Touching,
) -> Result<Vec<u8>, Conflict> {
    let mut edits: Vec<(Range<usize>, Vec<u8>)> = Vec::new();
    for side in [ours, theirs] {
        let side_lines = lines(side);
        let edit = |hunk: Hunk| (hunk.before, side_lines[hunk.after].concat());
        edits.extend(hunks(base, side).into_iter().map(edit));
    }
    edits.sort_by_key(|(replaced, _)| (replaced.start, replaced.end));
    edits.dedup();
    for pair in edits.windows(2) {
        let (first, second) = (&pair[0].0, &pair[1].0);
        // Of two insertions at one place, nothing says which comes first.
        let can_touch = touching == Touching::Merge && first != second;
        if first.end > second.start || (first.end == second.start && !can_touch) {
            return Err(Conflict);
        }
    }

    let base_lines = lines(base);
    let mut merged = Vec::new();
    let mut next = 0;
    for (replaced, text) in edits {
        add_lines(&mut merged, &base_lines[next..replaced.start].concat())?;
        add_lines(&mut merged, &text)?;
        next = replaced.end;
    }
    add_lines(&mut merged, &base_lines[next..].concat())?;
    Ok(merged)
}

/// Nothing can follow a line that has no newline.
fn add_lines(merged: &mut Vec<u8>, lines: &[u8]) -> Result<(), Conflict> {
    if !lines.is_empty() && merged.last().is_some_and(|&last| last != b'\n') {
        return Err(Conflict);
    }
    merged.extend(lines);
    Ok(())
}
