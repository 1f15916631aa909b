//! Putting files back as they were at some point.

use super::contents::Missing;
use super::remarks::Remark;
use super::rewrite::{Rewrite, Wanted};
use super::selection::Choice;
use super::work::Journal;
use crate::model::disk_form::DiskBytes;
use crate::model::path::ProjectPath;
use crate::model::version::WhyUnread;
use crate::store::{Cause, FileChange, Step, StepFilter, StepId};
use anyhow::{Result, ensure};
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::path::Path;

/// A point on the timeline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point {
    Before(StepId),
    At(Timestamp),
}

impl Journal<'_> {
    /// Returns the steps in a checkout since a point, oldest first.
    pub fn steps_since(&self, point: Point, worktree: &Path) -> Result<Vec<(StepId, Step)>> {
        let mut steps = self.history(&match point {
            Point::Before(step) => StepFilter {
                first: Some(step),
                ..StepFilter::default()
            },
            Point::At(time) => StepFilter {
                since: Some(time),
                ..StepFilter::default()
            },
        })?;
        if let Point::Before(step) = point {
            ensure!(
                steps.first().is_some_and(|(id, _)| *id == step),
                "there is no step {step}; see: workgate history"
            );
        }
        let checkout = self.project.id_of(worktree);
        steps.retain(|(_, step)| step.location.checkout == checkout);
        Ok(steps)
    }

    /// Returns the rewrite that would put the chosen files back as they were at a point, in the
    /// checkout that the command runs in. It changes nothing.
    pub fn plan_restore(&self, point: Point, choice: &Choice) -> Result<Rewrite<'_>> {
        let worktree = &self.project.checkout;
        let steps = self.steps_since(point, worktree)?;
        if let Some((id, _)) = steps.iter().find(|(_, step)| step.cause == Cause::Git) {
            ensure!(
                !choice.places.is_empty(),
                "git moved files in step {id}, as in a pull or a switch, so nothing was changed; name the files to restore, after --"
            );
        }

        let mut first_changes: BTreeMap<&ProjectPath, &FileChange> = BTreeMap::new();
        let chosen = steps
            .iter()
            .flat_map(|(_, step)| &step.files)
            .filter(|file| choice.takes(&file.path));
        for file in chosen {
            first_changes.entry(&file.path).or_insert(file);
        }

        let mut rewrite = Rewrite::new(worktree);
        for (path, file) in first_changes {
            let then = file.change.before;
            let now = self.contents.version_now(worktree, path)?;
            if file.change.is_ignored() || now.is_ignored() {
                rewrite
                    .left_out
                    .add(Remark::Missing(Missing::Unread(WhyUnread::Ignored)), path);
                continue;
            }

            // What it is now must be had too, or there would be no way back.
            let blob = match file.form_before.bytes {
                _ if then == now => continue,
                DiskBytes::Filtered => Err(Missing::Unread(WhyUnread::Filtered)),
                _ => self
                    .contents
                    .get(worktree, path, now)
                    .and_then(|_| self.contents.get(worktree, path, then)),
            };
            match blob {
                Ok(blob) => rewrite.add(
                    self,
                    Wanted {
                        path,
                        now,
                        blob,
                        form: file.form_before,
                    },
                )?,
                Err(why) => rewrite.left.add(Remark::Missing(why), path),
            }
        }
        rewrite.find_what_is_in_the_way()?;
        Ok(rewrite)
    }
}
