//! One party's uncommitted changes, hunk by hunk, as they lie in today's file.

use super::file::Value;
use super::share::{Pick, Shares};
use super::{LineId, Party};
use crate::model::path::ProjectPath;
use crate::model::version::{Mode, Version};
use crate::model::work::WorkId;
use std::ops::Range;

/// What was changed of a file. Each pair is before and after, with `None` for a file that is not
/// there.
#[derive(Default, PartialEq)]
pub struct Outline<'w> {
    pub names: Option<[Option<&'w ProjectPath>; 2]>,
    pub modes: Option<[Option<Mode>; 2]>,
    /// The contents, where they have no lines.
    pub wholes: Option<[Option<Version>; 2]>,
    pub blocks: Vec<Block<'w>>,
}

/// Some adjacent changed lines. It is the hunk that its first line's number picks.
#[derive(PartialEq)]
pub struct Block<'w> {
    /// Where the block is in today's file, counting from 1. It is empty if the block only removes
    /// lines.
    pub lines: Range<usize>,
    pub removed: Vec<&'w [u8]>,
    /// The added lines, each with its number unless a later change has taken it away.
    pub added: Vec<(Option<usize>, &'w [u8])>,
}

impl<'w> Shares<'w> {
    /// Returns the outline of a work's uncommitted changes.
    pub fn outline_of_work(&self, work: WorkId) -> Outline<'w> {
        let works = [work];
        let pick = Pick {
            only_uncommitted: true,
            ..Pick::of(&works)
        };
        let toggles = self.toggles(&self.own_edits(&works, true), pick);
        self.outline(toggles.iter().map(|toggle| (toggle.line, toggle.left)))
    }

    /// Returns the outline of the changes that are no work's, if the version that made them
    /// `is_meant`. The first version made those that are older than any step.
    pub fn outline_of_rest(&self, is_meant: impl Fn(usize) -> bool) -> Outline<'w> {
        let weave = self.weave;
        let tip = &self.git.tip;
        let lines = weave.in_order().map(|line| (line, weave.now.has(line)));
        self.outline(lines.filter(|&(line, is_there)| {
            tip.has(line) != is_there
                && match self.maker(line, is_there) {
                    Some(edit) => {
                        !matches!(self.credits[edit], Party::Work(_))
                            && is_meant(weave.edits[edit].version)
                    }
                    None => is_meant(0),
                }
        }))
    }

    /// Returns the outline of some changed lines, given in order and each with whether it was
    /// added.
    fn outline(&self, changes: impl Iterator<Item = (LineId, bool)>) -> Outline<'w> {
        let mut outline = Outline::default();
        let mut text = Vec::new();
        for (line, is_added) in changes {
            let side = usize::from(is_added);
            match self.weave.value(line) {
                Value::Name(name) => outline.names.get_or_insert_default()[side] = name.as_ref(),
                Value::Mode(mode) => outline.modes.get_or_insert_default()[side] = *mode,
                Value::Whole(version) => {
                    outline.wholes.get_or_insert_default()[side] = Some(*version)
                }
                Value::Text(_) => text.push((line, is_added)),
            }
        }
        let blocks = text.chunk_by(|one, next| self.are_adjacent(one.0, next.0));
        outline.blocks = blocks.map(|lines| self.block(lines)).collect();
        outline
    }

    fn block(&self, lines: &[(LineId, bool)]) -> Block<'w> {
        let mut block = Block {
            lines: self.span(lines[0].0, lines[lines.len() - 1].0),
            removed: Vec::new(),
            added: Vec::new(),
        };
        for &(line, is_added) in lines {
            let text = self.weave.text(line);
            if is_added {
                block.added.push((self.span(line, line).next(), text));
            } else {
                block.removed.push(text);
            }
        }
        block
    }
}
