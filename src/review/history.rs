//! The timeline, caught up with the working tree.

use super::diff::Diff;
use super::net::Trace;
use super::selection::{Choice, Remarks};
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::observe::{Observer, Trouble};
use crate::store::{Step, StepFilter, StepId};
use anyhow::{Context, Result};

impl Journal<'_> {
    /// Adds to the timeline what has changed in this checkout, or in `only` that file, since the
    /// last scan. If that cannot be written, `history` has it all the same.
    pub fn catch_up(&self, only: Option<&ProjectPath>) -> Result<Vec<Trouble>> {
        let (store, config) = (self.store, self.config);
        let caught_up = Observer { store, config }.catch_up(&self.project.checkout, only)?;
        self.unrecorded.replace(caught_up.unrecorded);
        Ok(caught_up.troubles)
    }

    /// Returns the steps that pass a filter, oldest first.
    pub fn history(&self, filter: &StepFilter) -> Result<Vec<(StepId, Step)>> {
        let mut steps = self.store.steps(filter)?;
        let numbers = (self.store.last_step()?.0 + 1..).map(StepId);
        for (id, step) in numbers.zip(self.unrecorded.borrow().iter().cloned()) {
            steps.extend(filter.narrow(id, step));
        }
        steps.drain(
            ..steps
                .len()
                .saturating_sub(filter.count.unwrap_or(usize::MAX)),
        );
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
        let files = step.files.iter().filter(|file| choice.takes(&file.path));
        let traces = files.map(|file| Trace {
            worktree,
            path: &file.path,
            changes: vec![file.change],
            form_before: file.form_before,
            has_unrecorded: false,
        });
        self.diff_of(worktree, &Vec::from_iter(traces), left_out)
    }
}
