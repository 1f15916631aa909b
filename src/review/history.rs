//! The timeline, caught up with the working tree.

use super::contents::Missing;
use super::diff::{Diff, file_diff};
use super::lineage::Revision;
use super::remarks::{Remark, Remarks};
use super::selection::Choice;
use super::work::Journal;
use crate::model::disk_form::DiskBytes;
use crate::model::version::{Version, WhyUnread};
use crate::observe::{Observer, Trouble};
use crate::store::{FileChange, FileStep, Step, StepFilter, StepId};
use anyhow::{Context, Result};

impl Journal<'_> {
    /// Adds to the timeline what has changed in this checkout since the last scan.
    /// If that cannot be written, `history` has it all the same.
    pub fn catch_up(&self) -> Result<Vec<Trouble>> {
        let (store, config) = (self.store, self.config);
        let caught_up = Observer { store, config }.catch_up(&self.project.checkout)?;
        let numbers = (self.store.last_step()?.0 + 1..).map(StepId);
        self.unrecorded
            .replace(numbers.zip(caught_up.unrecorded).collect());
        self.forget_what_was_read();
        Ok(caught_up.troubles)
    }

    /// Returns the steps that pass a filter, oldest first.
    pub fn history(&self, filter: &StepFilter) -> Result<Vec<(StepId, Step)>> {
        let mut steps = self.store.steps(filter)?;
        for (id, step) in self.unrecorded.borrow().iter().cloned() {
            steps.extend(filter.narrow(id, step));
        }
        let surplus = steps
            .len()
            .saturating_sub(filter.count.unwrap_or(usize::MAX));
        steps.drain(..surplus);
        for (_, step) in &mut steps {
            self.contents.follow_move(&mut step.location);
        }
        Ok(steps)
    }

    /// Returns just what one step changed. Files that have no contents are added to `left_out`.
    pub fn diff_of_step(
        &self,
        id: StepId,
        choice: &Choice,
        left_out: &mut Remarks,
    ) -> Result<Diff> {
        let filter = StepFilter {
            step: Some(id),
            ..StepFilter::default()
        };
        let found = self.history(&filter)?.pop();
        let (_, step) =
            found.with_context(|| format!("there is no step {id}; see: workgate history"))?;

        let worktree = self.contents.worktree(&step.location.checkout);
        let mut files = Vec::new();
        for file in step.files.iter().filter(|file| choice.takes(&file.path)) {
            let mut source = file;
            if let Some(other) = self
                .renamed_with(id, &step, file)?
                .filter(|other| choice.takes(&other.path))
            {
                if file.change.after == Version::Absent {
                    continue;
                }
                source = other;
            }

            let before = Revision {
                path: source.path.clone(),
                version: source.change.before,
            };
            let after = Revision {
                path: file.path.clone(),
                version: file.change.after,
            };
            let diff = match source.form_before.bytes {
                DiskBytes::Filtered => Err(Missing::Unread(WhyUnread::Filtered)),
                _ => file_diff(before, after, |side| {
                    self.contents.get(worktree, &side.path, side.version)
                }),
            };
            match diff {
                Ok(diff) => files.push(diff),
                Err(why) => left_out.add(Remark::Missing(why), &file.path),
            }
        }
        self.as_diff(worktree, files)
    }

    /// Returns the other half of a rename, if the same step has it.
    fn renamed_with<'s>(
        &self,
        id: StepId,
        step: &'s Step,
        file: &FileChange,
    ) -> Result<Option<&'s FileChange>> {
        let own = FileStep::of(id, step, &file.path).context("the step has the file")?;
        let other = self
            .other_half(&step.location.checkout, &file.path, &own)?
            .filter(|(_, other)| *other == id);
        let place = other.and_then(|(path, _)| {
            step.files
                .binary_search_by(|file| file.path.cmp(&path))
                .ok()
        });
        Ok(place.map(|place| &step.files[place]))
    }
}
