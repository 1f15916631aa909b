//! Putting files back as they were before a step.

use super::contents::Missing;
use super::remarks::Remark;
use super::rewrite::{Rewrite, Wanted};
use super::selection::Choice;
use super::work::Journal;
use crate::model::disk_form::DiskBytes;
use crate::model::path::ProjectPath;
use crate::model::version::WhyUnread;
use crate::store::{Cause, FileChange, StepFilter, StepId};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;

impl Journal<'_> {
    /// Changes nothing. It is about the checkout that the command runs in.
    pub fn plan_restore(&self, before: StepId, choice: &Choice) -> Result<Rewrite<'_>> {
        let mut steps = self.history(&StepFilter {
            first: Some(before),
            ..StepFilter::default()
        })?;
        ensure!(
            steps.first().is_some_and(|(id, _)| *id == before),
            "there is no step {before}; see: workgate history"
        );
        let (worktree, checkout) = (
            &self.project.checkout,
            self.project.id_of(&self.project.checkout),
        );
        steps.retain(|(_, step)| step.location.checkout == checkout);
        if let Some((id, _)) = steps.iter().find(|(_, step)| step.cause == Cause::Git) {
            ensure!(
                !choice.places.is_empty(),
                "git moved files in step {id}, as in a pull or a switch, so nothing was changed; name the files to restore, after --"
            );
        }

        let mut first_changes: BTreeMap<&ProjectPath, &FileChange> = BTreeMap::new();
        for file in steps
            .iter()
            .flat_map(|(_, step)| &step.files)
            .filter(|file| choice.takes(&file.path))
        {
            first_changes.entry(&file.path).or_insert(file);
        }
        let mut rewrite = Rewrite::new(worktree);
        for (path, file) in first_changes {
            let (then, now) = (
                file.change.before,
                self.contents.version_now(worktree, path)?,
            );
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
