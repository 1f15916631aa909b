//! A work's net change to each file: its steps, joined, with what others did in between left out.

use super::contents::{Blob, Contents, Missing};
use super::merge::{self, Touching};
use crate::model::path::ProjectPath;
use crate::model::version::{Step, Version};
use crate::store::{Filing, Shape};
use std::collections::BTreeMap;
use std::path::Path;

/// What one work did to one file of one worktree.
#[derive(Debug)]
pub struct Trace<'f> {
    pub worktree: &'f Path,
    pub path: &'f ProjectPath,
    /// Each is a series of the work's steps with nobody else's in between.
    pub runs: Vec<Step>,
    /// Some write is known only by the file's name.
    pub has_unrecorded: bool,
}

/// From one state of a file to another. `None` is a file that is not there.
#[derive(Clone, Debug)]
pub struct Edit {
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Certain,
    Uncertain,
}

/// By path. `filings` come oldest first.
pub fn traces(filings: &[Filing], certainty: Certainty) -> Vec<Trace<'_>> {
    let mut traces = BTreeMap::new();
    for filing in filings {
        for written in filing.writes.iter().filter(|it| it.shape == Shape::Path) {
            let unwanted = if written.uncertain {
                Certainty::Certain
            } else {
                Certainty::Uncertain
            };
            if certainty == unwanted {
                continue;
            }
            let trace = traces.entry((&written.path, &filing.worktree));
            let trace = trace.or_insert_with(|| Trace {
                worktree: Path::new(&filing.worktree),
                path: &written.path,
                runs: Vec::new(),
                has_unrecorded: false,
            });
            match written.step {
                Some(step) => trace.add(step),
                None => trace.has_unrecorded = true,
            }
        }
    }
    traces.into_values().collect()
}

impl Trace<'_> {
    fn add(&mut self, mut step: Step) {
        // A hook that was killed may have filed a step that the next look found again.
        if self.runs.last() == Some(&step) {
            return;
        }
        if let Some(run) = self.runs.pop_if(|run| run.after == step.before) {
            step.before = run.before;
        }
        if step.before != step.after {
            self.runs.push(step);
        }
    }

    /// Whether anything is left of it. What the work put back, or made and removed, is not.
    pub fn is_net_change(&self, contents: &Contents) -> bool {
        let (first, last) = match &self.runs[..] {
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
        let get = |version| contents.get(self.worktree, self.path, version);
        let mut edits: Vec<Edit> = Vec::new();
        for run in &self.runs {
            let (mut before, after) = (get(run.before)?, get(run.after)?);
            // The earlier edit joins this one if it can be taken out of what this one found.
            while let Some(earlier) = edits.last() {
                let (from, to) = (earlier.after.as_ref(), earlier.before.as_ref());
                let Ok(without) = merge::merge(from, to, before.as_ref(), Touching::Merge) else {
                    break;
                };
                before = without;
                edits.pop();
            }
            if before != after {
                edits.push(Edit { before, after });
            }
        }
        Ok(edits)
    }
}
