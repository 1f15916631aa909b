//! Whose the uncommitted changes are.

use super::net::Trace;
use super::work::Journal;
use crate::model::effects::{Changes, Fate, Take};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::store::{FileId, Touch};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A change that has left the working tree may come back, as from a stash.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The files in which each work has uncommitted changes, by worktree.
pub type Uncommitted = BTreeMap<(WorkId, PathBuf), Vec<ProjectPath>>;

impl Journal<'_> {
    pub fn uncommitted(&self) -> Result<Uncommitted> {
        let mut uncommitted = Uncommitted::new();
        for (file, touches) in self.uncommitted_touches()? {
            let worktree = self.contents.worktree(&file.checkout);
            for touch in touches {
                let files = uncommitted.entry((touch.work, worktree.into()));
                files.or_default().push(file.path.clone());
            }
        }
        // A checkout may stand in for others that are gone.
        uncommitted.values_mut().for_each(Vec::dedup);
        Ok(uncommitted)
    }

    /// Returns every file that has touches, in order, with those that are uncommitted.
    pub fn uncommitted_touches(&self) -> Result<Vec<(FileId, Vec<Touch>)>> {
        let files = self.store.touched_files(None)?;
        let touches = self.read_each(&files, |journal, file| {
            journal.contained_in(file, None, None)
        })?;
        Ok(files.into_iter().zip(touches).collect())
    }

    /// Returns the touches of a file whose changes are in a version of it, and not in HEAD.
    ///
    /// The version is by default the working file. With `except`, that session's are left out.
    pub fn contained_in(
        &self,
        file: &FileId,
        version: Option<Version>,
        except: Option<&str>,
    ) -> Result<Vec<Touch>> {
        let worktree = self.contents.worktree(&file.checkout);
        let Some(before) = self.contents.checkout(worktree).committed(&file.path)? else {
            return Ok(Vec::new());
        };
        let after = match version {
            Some(version) => version,
            None => self.contents.version_now(worktree, &file.path)?,
        };
        if before == after || (before == Version::Absent && after.is_ignored()) {
            return Ok(Vec::new());
        }
        if let Some(session) = except
            && self
                .store
                .is_sole_author(session, file, Change { before, after })?
        {
            return Ok(Vec::new());
        }
        let mut touches = self.store.touches(file)?;
        touches.retain(|touch| {
            Some(touch.session.as_str()) != except
                && self
                    .trace_of(file, touch)
                    .is_part_of(Change { before, after }, &self.contents)
        });
        Ok(touches)
    }

    /// Returns the touches of a file that a session's git command would take from other sessions.
    pub fn taken(
        &self,
        file: &FileId,
        take: &Take,
        mount: &ProjectPath,
        session: &str,
    ) -> Result<Vec<Touch>> {
        let (path, worktree) = (&file.path, self.contents.worktree(&file.checkout));
        let checkout = || self.contents.checkout(worktree);
        let git = checkout().git_of(path)?;
        let Some(git) = git.filter(|git| git.mount == *mount) else {
            return Ok(Vec::new());
        };
        let (is_tracked, staged) = (git.tracks(path)?, git.staged(path)?);
        let folder = path.parent().unwrap_or_default();
        let is_taken = match take.changes {
            Changes::Staged => return self.contained_in(file, Some(staged), Some(session)),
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
        let mut touches = self.contained_in(file, None, Some(session))?;
        if take.changes == Changes::Unstaged || take.fate == Fate::Staged {
            touches.retain(|touch| {
                let unstaged = self.trace_of(file, touch).remainder(staged, &self.contents);
                !unstaged.changes.is_empty()
            });
        }
        Ok(touches)
    }

    /// The top of the repository that holds the files in `folder`.
    pub fn mount_of(&self, checkout: &Path, folder: &ProjectPath) -> Result<Option<ProjectPath>> {
        let git = self.contents.checkout(checkout).git_in(folder)?;
        Ok(git.map(|git| git.mount.clone()))
    }

    fn trace_of<'t>(&'t self, file: &'t FileId, touch: &Touch) -> Trace<'t> {
        Trace {
            worktree: self.contents.worktree(&file.checkout),
            path: &file.path,
            changes: touch.runs.clone(),
            form_before: Default::default(),
            has_unrecorded: false,
        }
    }

    /// Stops asking after old changes, but for those in `uncommitted`.
    pub fn settle(&self, uncommitted: &[(FileId, Vec<Touch>)]) -> Result<()> {
        if uncommitted.is_empty() {
            return Ok(());
        }
        let long_ago = Timestamp::now().checked_sub(REMEMBERED_FOR)?;
        self.store.transaction(|transaction| {
            for (file, touches) in uncommitted {
                let works: Vec<WorkId> = touches.iter().map(|touch| touch.work).collect();
                transaction.settle(file, long_ago, &works)?;
            }
            Ok(())
        })
    }
}
