//! Whose the uncommitted changes are.

use super::net::Trace;
use super::work::Journal;
use crate::model::effects::{Changes, Fate, Take};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::platform::Stat;
use crate::store::{Touch, age};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A change that has left the working tree may come back, as from a stash.
const REMEMBERED_FOR: Duration = Duration::from_hours(7 * 24);
/// What is not reached is left for another day.
const TIME_TO_FORGET: Duration = Duration::from_millis(300);

/// The files in which each work has uncommitted changes, by worktree.
pub type Uncommitted = BTreeMap<(WorkId, PathBuf), Vec<ProjectPath>>;

impl Journal<'_> {
    pub fn uncommitted(&self) -> Result<Uncommitted> {
        let read = |journal: &Journal, part: &String| journal.uncommitted_in(part);
        let mut uncommitted = Uncommitted::new();
        for touch in self.read_each(&self.store.touch_parts()?, read)?.concat() {
            let worktree = self.contents.worktree(&touch.worktree);
            let key = (touch.work, worktree.into());
            uncommitted.entry(key).or_default().push(touch.path);
        }
        for files in uncommitted.values_mut() {
            files.sort_unstable();
            files.dedup();
        }
        Ok(uncommitted)
    }

    fn uncommitted_in(&self, part: &str) -> Result<Vec<Touch>> {
        let mut held = Vec::new();
        for of_file in self.store.touches_in_part(part)?.chunk_by(is_same_file) {
            let staged = self.staged_if_untouched(&of_file[0])?;
            held.extend(self.held_in(of_file, staged)?.into_iter().cloned());
        }
        Ok(held)
    }

    /// For many files, asking the index is quicker than reading each.
    fn staged_if_untouched(&self, touch: &Touch) -> Result<Option<Version>> {
        let worktree = self.contents.worktree(&touch.worktree);
        let mut checkout = self.contents.checkout(worktree);
        let git = checkout.git_of(&touch.path)?;
        let stat = Stat::at(&checkout.file(&touch.path))?;
        match (git, stat) {
            (Some(git), Some(stat)) => git.staged_if_untouched(&touch.path, &stat),
            _ => Ok(None),
        }
    }

    /// Of the touches of one file, those whose changes are in a version of it and not in HEAD.
    ///
    /// The version is by default the working file.
    pub fn held_in<'t>(
        &self,
        touches: &'t [Touch],
        version: Option<Version>,
    ) -> Result<Vec<&'t Touch>> {
        let Some(Touch { path, worktree, .. }) = touches.first() else {
            return Ok(Vec::new());
        };
        let worktree = self.contents.worktree(worktree);
        let mut checkout = self.contents.checkout(worktree);
        let Some(before) = checkout.committed(path)? else {
            return Ok(Vec::new());
        };
        let after = match version {
            Some(version) => version,
            None => checkout.read_now(path)?.version,
        };
        drop(checkout);
        if before == after {
            return Ok(Vec::new());
        }
        let step = Change { before, after };
        let is_held = |touch: &&Touch| self.trace_of(touch).is_part_of(step, &self.contents);
        Ok(touches.iter().filter(is_held).collect())
    }

    /// Of the touches of one file, those that a git command would take.
    pub fn taken<'t>(
        &self,
        touches: &'t [Touch],
        take: &Take,
        mount: &ProjectPath,
    ) -> Result<Vec<&'t Touch>> {
        let Some(Touch { path, worktree, .. }) = touches.first() else {
            return Ok(Vec::new());
        };
        let checkout = || self.contents.checkout(Path::new(worktree));
        let git = checkout().git_of(path)?;
        let Some(git) = git.filter(|git| git.mount == *mount) else {
            return Ok(Vec::new());
        };
        let (is_tracked, staged) = (git.tracks(path)?, git.staged(path)?);
        let folder = path.parent().unwrap_or_default();
        let is_taken = match take.changes {
            Changes::Staged => return self.held_in(touches, Some(staged)),
            Changes::All => true,
            Changes::Tracked if is_tracked => true,
            Changes::Tracked => checkout().committed(path)? != Some(Version::Absent),
            Changes::Unstaged => is_tracked,
            Changes::Untracked => !is_tracked,
            Changes::UntrackedAmongTracked => {
                !is_tracked && (folder == *mount || git.tracks(&folder)?)
            }
        };
        if !is_taken {
            return Ok(Vec::new());
        }
        let mut held = self.held_in(touches, None)?;
        if take.changes == Changes::Unstaged || take.fate == Fate::Staged {
            let is_staged = |touch: &Touch| {
                let unstaged = self.trace_of(touch).remainder(staged, &self.contents);
                unstaged.steps.is_empty()
            };
            held.retain(|touch| !is_staged(touch));
        }
        Ok(held)
    }

    /// The top of the repository that holds the files in `folder`.
    pub fn mount_of(&self, checkout: &Path, folder: &ProjectPath) -> Result<Option<ProjectPath>> {
        let git = self.contents.checkout(checkout).git_in(folder)?;
        Ok(git.map(|git| git.mount.clone()))
    }

    fn trace_of<'t>(&'t self, touch: &'t Touch) -> Trace<'t> {
        Trace {
            worktree: self.contents.worktree(&touch.worktree),
            path: &touch.path,
            steps: touch.runs.clone(),
            has_unrecorded: false,
        }
    }

    pub fn forget_settled_touches(&self) -> Result<()> {
        let deadline = Instant::now() + TIME_TO_FORGET;
        let mut old = self.store.touches()?;
        old.retain(|touch| age(touch.at) > REMEMBERED_FOR);
        let mut settled = Vec::new();
        for of_file in old.chunk_by(is_same_file) {
            if Instant::now() > deadline {
                break;
            }
            let held = self.held_in(of_file, None)?;
            settled.extend(of_file.iter().filter(|it| !held.contains(it)).cloned());
        }
        self.store.forget_touches(&settled)
    }
}

pub fn is_same_file(a: &Touch, b: &Touch) -> bool {
    a.path == b.path && a.worktree == b.worktree
}
