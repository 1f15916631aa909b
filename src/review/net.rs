//! A work's net change to each file: its changes, joined, with what others did in between left out.

use super::contents::{Contents, Missing};
use super::edit::Edit;
use super::merge::Touching;
use crate::model::disk_form::{DiskBytes, DiskForm};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version, WhyUnread};
use crate::store::{FiledWrite, Shape};
use std::collections::BTreeMap;
use std::path::Path;

/// What one work did to one file of one worktree.
#[derive(Debug)]
pub struct Trace<'f> {
    pub worktree: &'f Path,
    pub path: &'f ProjectPath,
    pub changes: Vec<Change>,
    /// How the file lay on disk before the first.
    pub form_before: DiskForm,
    /// Some write is known only by the file's name.
    pub has_unrecorded: bool,
}

/// Which of a work's changes to take.
#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Certain,
    Uncertain,
    Any,
}

impl Certainty {
    fn takes(self, write: &FiledWrite) -> bool {
        match self {
            Self::Certain => write.owner.is_certain,
            Self::Uncertain => !write.owner.is_certain,
            Self::Any => true,
        }
    }
}

/// Returns the traces of some writes, by path. The writes come oldest first.
pub fn traces<'f>(
    writes: &'f [FiledWrite],
    certainty: Certainty,
    contents: &'f Contents,
) -> Vec<Trace<'f>> {
    let mut traces = BTreeMap::new();
    for write in writes {
        if write.shape != Shape::Path || !certainty.takes(write) {
            continue;
        }
        let (path, worktree) = (&write.path, contents.worktree(&write.location.checkout));
        let trace = traces.entry((path, worktree)).or_insert_with(|| Trace {
            worktree,
            path,
            changes: Vec::new(),
            form_before: write.form_before,
            has_unrecorded: false,
        });
        trace.has_unrecorded |= write.change.is_none();
        trace.changes.extend(write.change);
    }
    traces.into_values().collect()
}

impl Trace<'_> {
    /// Each is a series of the work's changes with nobody else's in between.
    pub fn runs(&self) -> Vec<Change> {
        let mut runs = Vec::new();
        for change in &self.changes {
            change.join_to(&mut runs);
        }
        runs
    }

    /// Whether anything is left of it. What the work put back, or made and removed, is not.
    pub fn is_net_change(&self, contents: &Contents) -> bool {
        let (first, last) = match self.runs()[..] {
            _ if self.has_unrecorded => return true,
            [] => return false,
            [_] => return true,
            [first, .., last] => (first, last),
        };
        if first.before == Version::Absent && last.after == Version::Absent {
            return false;
        }
        match self.edits(contents) {
            Ok(edits) => !edits.is_empty(),
            Err(_) => first.before != last.after,
        }
    }

    /// One edit, unless someone else changed the very lines that the work did, in between.
    pub fn edits(&self, contents: &Contents) -> Result<Vec<Edit>, Missing> {
        if self.has_unrecorded {
            return Err(Missing::NotRecorded);
        }
        if self.form_before.bytes == DiskBytes::Filtered {
            return Err(Missing::Unread(WhyUnread::Filtered));
        }
        let mut edits = Vec::new();
        for run in self.runs() {
            join(self.edit_of(run, contents)?, &mut edits);
        }
        Ok(edits)
    }

    /// Whether some of it is among what another change to the file does.
    pub fn is_part_of(&self, other: Change, contents: &Contents) -> bool {
        let Some(last) = self
            .changes
            .last()
            .filter(|last| last.after != other.before)
        else {
            return false;
        };
        if self.runs() == [other] {
            return true;
        }
        match (self.edits(contents), self.edit_of(other, contents)) {
            (Ok(edits), Ok(other)) => edits.iter().any(|edit| edit.is_part_of(&other)),
            _ => last.after == other.after,
        }
    }

    pub fn edit_of(&self, change: Change, contents: &Contents) -> Result<Edit, Missing> {
        Ok(Edit {
            before: contents.get(self.worktree, self.path, change.before)?,
            after: contents.get(self.worktree, self.path, change.after)?,
        })
    }
}

/// An earlier edit becomes part of this one if it can be taken out of what this one found.
pub fn join(mut edit: Edit, earlier: &mut Vec<Edit>) {
    while let Some(last) = earlier.last() {
        let Ok(without) = last.take_from(edit.before.as_ref(), Touching::Merge) else {
            break;
        };
        edit.before = without;
        earlier.pop();
    }
    if edit.before != edit.after {
        earlier.push(edit);
    }
}
