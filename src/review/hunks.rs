//! A file's changes as a person reads them: hunks, with line numbers and the lines around them.

use super::diff::FileDiff;
use crate::model::path::ProjectPath;
use crate::model::version::{Mode, Version};
use crate::weave::diff::lines;
use crate::weave::{Block, Outline};
use fnv::FnvHasher;
use std::collections::HashMap;
use std::hash::Hasher;

const CONTEXT_LINES: usize = 3;
const NEW: &str = "new file";
const GONE: &str = "removed";
const NO_LINES: &str = "its contents can't be shown as lines";

/// One file's changes, as hunks.
pub struct FileHunks {
    pub path: ProjectPath,
    pub moved_from: Option<ProjectPath>,
    /// The file's hunks, of which there is at least one.
    pub hunks: Vec<ShownHunk>,
}

/// Some adjacent changed lines with their context, or a remark on the whole file.
pub struct ShownHunk {
    /// The line of today's file that picks the hunk. `None` if it is about the file as a whole.
    pub line: Option<usize>,
    /// A digest of what the hunk changes, and after which line. It stays the same as other hunks
    /// come and go.
    pub id: u64,
    pub lines: Vec<ShownLine>,
}

/// One line of a hunk.
pub struct ShownLine {
    pub sign: DiffSign,
    /// The line's number in today's file, if it is there.
    pub number: Option<usize>,
    /// The line's text, with its ending.
    pub text: String,
    pub is_seen: bool,
}

/// The kind of a hunk's line.
#[derive(Clone, Copy, PartialEq)]
pub enum DiffSign {
    Context,
    Removed,
    Added,
    /// No line of the file's, but words about it: that it is new, say.
    Remark,
}

impl ShownLine {
    fn new(sign: DiffSign, number: Option<usize>, text: &[u8]) -> Self {
        Self {
            sign,
            number,
            text: String::from_utf8_lossy(text).into(),
            is_seen: false,
        }
    }

    pub fn digest(&self) -> u64 {
        digest([&[self.sign as u8], self.text.as_bytes()])
    }
}

impl ShownHunk {
    fn of_remark(text: &str, detail: &[u8]) -> Self {
        Self {
            line: None,
            id: digest([text.as_bytes(), detail]),
            lines: vec![ShownLine::new(DiffSign::Remark, None, text.as_bytes())],
        }
    }

    /// Returns the lines that are not context.
    pub fn changes(&self) -> impl Iterator<Item = &ShownLine> {
        self.lines
            .iter()
            .filter(|line| line.sign != DiffSign::Context)
    }

    pub fn is_seen(&self) -> bool {
        self.changes().all(|line| line.is_seen)
    }

    pub fn count(&self, sign: DiffSign) -> usize {
        self.lines.iter().filter(|line| line.sign == sign).count()
    }
}

impl FileHunks {
    /// Returns the hunks of an outline, or `None` if nothing was changed. `today` is the file as it
    /// is now.
    pub(super) fn new(path: &ProjectPath, outline: &Outline, today: &[u8]) -> Option<Self> {
        let mut hunks = remarks(outline);
        let today = lines(today);
        let mut times_met = HashMap::new();
        let mut first_unshown = 1;
        for (place, block) in outline.blocks.iter().enumerate() {
            // Two hunks share out the lines between them.
            let next = outline
                .blocks
                .get(place + 1)
                .map(|next| (block.lines.end + next.lines.start).div_ceil(2));
            let end = (block.lines.end + CONTEXT_LINES)
                .min(next.unwrap_or(usize::MAX))
                .min(today.len() + 1);
            let start = block
                .lines
                .start
                .saturating_sub(CONTEXT_LINES)
                .max(first_unshown);
            first_unshown = end;

            let mut lines = context(&today, start, block.lines.start);
            for text in &block.removed {
                lines.push(ShownLine::new(DiffSign::Removed, None, text));
            }
            for (number, text) in &block.added {
                lines.push(ShownLine::new(DiffSign::Added, *number, text));
            }
            lines.extend(context(&today, block.lines.end, end));

            let id = id_of(block, &today);
            let twins: &mut u64 = times_met.entry(id).or_default();
            hunks.push(ShownHunk {
                line: Some(block.lines.start),
                id: id.wrapping_add(*twins),
                lines,
            });
            *twins += 1;
        }

        let moved_from = outline
            .names
            .and_then(|[before, after]| before.filter(|before| after.is_some() && *before != path));
        (!hunks.is_empty()).then(|| Self {
            path: path.clone(),
            moved_from: moved_from.cloned(),
            hunks,
        })
    }

    /// Returns the hunks that are reviewed one by one, each after its place. That the file is new
    /// or gone is not one of them, if its lines say as much.
    pub fn own_hunks(&self) -> impl Iterator<Item = (usize, &ShownHunk)> {
        let is_implied =
            self.hunks.len() > 1 && [NEW, GONE].contains(&self.hunks[0].lines[0].text.as_str());
        self.hunks
            .iter()
            .enumerate()
            .skip(usize::from(is_implied && self.hunks[0].line.is_none()))
    }

    /// Returns the hunks between two versions of a file. The later one stands for today's.
    pub(super) fn of_diff(diff: &FileDiff) -> Option<Self> {
        let sides = [&diff.before, &diff.after].map(Option::as_ref);
        let names = [diff.moved_from.as_ref().unwrap_or(&diff.path), &diff.path];
        let names = [0, 1].map(|side| sides[side].map(|_| names[side]));
        let modes = sides.map(|blob| blob.map(|blob| blob.mode));
        let mut outline = Outline {
            names: Some(names).filter(|[before, after]| before != after),
            modes: Some(modes).filter(|[before, after]| before != after),
            ..Outline::default()
        };

        let [before, after] = diff.bytes();
        if !diff.is_text() {
            let mut hunks = remarks(&outline);
            hunks.extend((before != after).then(|| ShownHunk::of_remark(NO_LINES, after)));
            return (!hunks.is_empty()).then(|| Self {
                path: diff.path.clone(),
                moved_from: diff.moved_from.clone(),
                hunks,
            });
        }

        let (old, new) = (lines(before), lines(after));
        for hunk in diff.hunks() {
            outline.blocks.push(Block {
                lines: hunk.after.start + 1..hunk.after.end + 1,
                removed: old[hunk.before].to_vec(),
                added: hunk
                    .after
                    .map(|place| (Some(place + 1), new[place]))
                    .collect(),
            });
        }
        Self::new(&diff.path, &outline, after)
    }

    /// Returns a lone remark, in place of a change that cannot be shown.
    pub(super) fn of_remark(path: &ProjectPath, remark: &str, now: Version) -> Self {
        Self {
            path: path.clone(),
            moved_from: None,
            hunks: vec![ShownHunk::of_remark(remark, now.to_string().as_bytes())],
        }
    }
}

/// Returns a hunk for all that is no change to a line, if there is any.
fn remarks(outline: &Outline) -> Vec<ShownHunk> {
    let name = outline.names.map(|names| match names {
        [Some(before), Some(_)] => format!("renamed from {before}"),
        [Some(_), None] => GONE.into(),
        [None, _] => NEW.into(),
    });
    let mode = outline.modes.and_then(|modes| match modes {
        [_, Some(Mode::Executable)] => Some("executable"),
        [_, Some(Mode::Link)] => Some("a link"),
        [Some(_), Some(Mode::File)] => Some("now a plain file"),
        _ => None,
    });

    let words = Vec::from_iter(
        [name.as_deref(), mode, outline.wholes.map(|_| NO_LINES)]
            .into_iter()
            .flatten(),
    );
    let versions = String::from_iter(
        outline
            .wholes
            .iter()
            .flatten()
            .flatten()
            .map(ToString::to_string),
    );
    Vec::from_iter(
        (!words.is_empty()).then(|| ShownHunk::of_remark(&words.join("; "), versions.as_bytes())),
    )
}

/// Returns today's lines from `start` up to `end`, counting from 1, as context.
fn context(today: &[&[u8]], start: usize, end: usize) -> Vec<ShownLine> {
    let lines = (start..end).filter_map(|number| {
        Some(ShownLine::new(
            DiffSign::Context,
            Some(number),
            today.get(number - 1)?,
        ))
    });
    lines.collect()
}

/// Returns a digest of a block's changes and the line above them.
fn id_of(block: &Block, today: &[&[u8]]) -> u64 {
    let above = block
        .lines
        .start
        .checked_sub(2)
        .and_then(|place| today.get(place).copied());
    let removed = above
        .into_iter()
        .chain([&b"-"[..]])
        .chain(block.removed.iter().copied());
    digest(
        removed
            .chain([&b"+"[..]])
            .chain(block.added.iter().map(|(_, text)| *text)),
    )
}

/// Hashes some bytes. The result is stored, so it must be the same on every machine.
fn digest<'p>(parts: impl IntoIterator<Item = &'p [u8]>) -> u64 {
    let mut hasher = FnvHasher::default();
    parts.into_iter().for_each(|part| hasher.write(part));
    hasher.finish()
}
