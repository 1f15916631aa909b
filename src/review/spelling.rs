//! Files that git knows under another spelling, on a volume that ignores case or Unicode form.
//!
//! Git then keeps its own name for the file. So does workgate, unless the timeline shows the
//! rename.

use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::path_rules::PathRules;
use crate::model::version::Version;
use crate::platform;
use crate::store::{FileId, StepFilter};
use anyhow::Result;

impl Journal<'_> {
    /// Returns git's name for a file, if that is not the disk's.
    pub(super) fn name_in_git(
        &self,
        FileId { path, checkout }: &FileId,
    ) -> Result<Option<ProjectPath>> {
        let rules = self.config.paths;
        if !rules.ignores_case && !rules.ignores_form {
            return Ok(None);
        }
        let mut checkout = self.contents.checkout(self.contents.worktree(checkout));
        if checkout.committed(path)? != Some(Version::Absent) {
            return Ok(None);
        }
        let Some(git) = checkout.git_of(path)? else {
            return Ok(None);
        };

        let spelled = checkout
            .trees_of(&git)
            .other_spelling(git.position().head, path, rules)?;
        Ok(match spelled {
            Some([first, whole]) if !self.has_steps(&first)? => Some(whole),
            _ if rules.ignores_form && git.precomposes() => {
                let composed = PathRules {
                    ignores_case: false,
                    ..rules
                }
                .fold(&path.to_str_lossy());
                (composed != path.to_str_lossy()).then(|| composed.as_str().into())
            }
            _ => None,
        })
    }

    /// Returns a file's version in HEAD, under the disk's name or git's, or `None` outside git.
    pub(super) fn committed(&self, file: &FileId) -> Result<Option<Version>> {
        let name = self.name_in_git(file)?;
        let mut checkout = self
            .contents
            .checkout(self.contents.worktree(&file.checkout));
        checkout.committed(name.as_ref().unwrap_or(&file.path))
    }

    /// Says whether one of git's names stands for a file that the disk spells otherwise.
    pub(super) fn is_name_of_another(&self, file: &FileId) -> Result<bool> {
        let Some(path) = platform::respelled(self.contents.worktree(&file.checkout), &file.path)
        else {
            return Ok(false);
        };
        let name = self.name_in_git(&FileId {
            path,
            ..file.clone()
        })?;
        Ok(name.as_ref() == Some(&file.path))
    }

    fn has_steps(&self, path: &ProjectPath) -> Result<bool> {
        let filter = StepFilter {
            path: Some(path.clone()),
            count: Some(1),
            ..StepFilter::default()
        };
        Ok(!self.store.steps(&filter)?.is_empty())
    }
}
