//! A work's net change to each file: its steps, joined, with what others did in between left out.

use super::contents::{Contents, Missing};
use super::edit::Edit;
use super::merge::Touching;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::store::{Filing, Shape, Written};
use std::collections::BTreeMap;
use std::path::Path;

/// What one work did to one file of one worktree.
#[derive(Debug)]
pub struct Trace<'f> {
    pub worktree: &'f Path,
    pub path: &'f ProjectPath,
    pub steps: Vec<Change>,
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
    fn takes(self, written: &Written) -> bool {
        match self {
            Self::Certain => !written.uncertain,
            Self::Uncertain => written.uncertain,
            Self::Any => true,
        }
    }
}

/// By path. `filings` come oldest first.
pub fn traces<'f>(
    filings: &'f [Filing],
    certainty: Certainty,
    contents: &'f Contents,
) -> Vec<Trace<'f>> {
    let mut traces = BTreeMap::new();
    for filing in filings {
        let worktree = contents.worktree(&filing.worktree);
        let is_wanted = |it: &&Written| it.shape == Shape::Path && certainty.takes(it);
        for Written { path, step, .. } in filing.writes.iter().filter(is_wanted) {
            let trace = traces.entry((path, worktree)).or_insert_with(|| Trace {
                worktree,
                path,
                steps: Vec::new(),
                has_unrecorded: false,
            });
            trace.has_unrecorded |= step.is_none();
            trace.steps.extend(*step);
        }
    }
    traces.into_values().collect()
}

impl Trace<'_> {
    /// Each is a series of the work's steps with nobody else's in between.
    pub fn runs(&self) -> Vec<Change> {
        let mut runs = Vec::new();
        for step in &self.steps {
            step.join_to(&mut runs);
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
        let mut edits = Vec::new();
        for run in self.runs() {
            join(self.edit_of(run, contents)?, &mut edits);
        }
        Ok(edits)
    }

    /// Whether some of it is among what another step of the file changes.
    pub fn is_part_of(&self, other: Change, contents: &Contents) -> bool {
        let Some(last) = self.steps.last().filter(|last| last.after != other.before) else {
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

    pub fn edit_of(&self, step: Change, contents: &Contents) -> Result<Edit, Missing> {
        Ok(Edit {
            before: contents.get(self.worktree, self.path, step.before)?,
            after: contents.get(self.worktree, self.path, step.after)?,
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
