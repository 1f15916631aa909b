//! Getting the contents of a version back, from wherever they still are.

use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version, WhyUnread};
use crate::platform::Stat;
use crate::repo::checkout::Checkout;
use crate::repo::project::Project;
use crate::repo::rules::content_id;
use crate::store::Store;
use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// A file as git would store it.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    pub mode: Mode,
    pub bytes: Vec<u8>,
}

impl Blob {
    pub fn id(&self, hash: gix::hash::Kind) -> anyhow::Result<ContentId> {
        content_id(hash, &self.bytes)
    }
}

/// Why contents cannot be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    /// Only the name was recorded: in format 1, or with no scan after the call.
    NotRecorded,
    Unread(WhyUnread),
    /// Pruned, never kept, or not this user's to read.
    Gone,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::NotRecorded => "recorded by name only, with no contents",
            Self::Unread(WhyUnread::Ignored) => "ignored, so no contents were kept",
            Self::Unread(WhyUnread::TooLarge) => "over 4 MiB, so no contents were kept",
            Self::Unread(WhyUnread::Filtered) => "filtered by git, so no contents were kept",
            Self::Unread(WhyUnread::Late) => "not read in time, so no contents were kept",
            Self::Unread(WhyUnread::Unreadable) => "unreadable, so no contents were kept",
            Self::Gone => "the contents are gone (see `keep` in the config)",
        })
    }
}

pub struct Contents<'a> {
    store: &'a Store,
    project: &'a Project,
    /// Whether each recorded worktree is still one of the project's.
    worktrees: RefCell<HashMap<String, bool>>,
    checkouts: RefCell<HashMap<PathBuf, Checkout>>,
}

impl<'a> Contents<'a> {
    pub fn new(store: &'a Store, project: &'a Project) -> Self {
        Self {
            store,
            project,
            worktrees: RefCell::default(),
            checkouts: RefCell::default(),
        }
    }

    /// Where a recorded worktree's files are now. If it was removed, or the project was moved or
    /// copied, that is the checkout in which the command runs.
    pub fn worktree<'w>(&'w self, recorded: &'w str) -> &'w Path {
        let path = Path::new(recorded);
        let is_ours = || path.is_dir() && self.project.checkout_of(path) == Some(path);
        let mut known = self.worktrees.borrow_mut();
        if !known.contains_key(recorded) {
            known.insert(recorded.into(), is_ours());
        }
        if known[recorded] {
            path
        } else {
            &self.project.checkout
        }
    }

    pub fn checkout(&self, worktree: &Path) -> RefMut<'_, Checkout> {
        RefMut::map(self.checkouts.borrow_mut(), |checkouts| {
            let checkout = checkouts.entry(worktree.into());
            checkout.or_insert_with(|| Checkout::new(worktree))
        })
    }

    /// `None` if the file was absent.
    pub fn get(
        &self,
        worktree: &Path,
        path: &ProjectPath,
        version: Version,
    ) -> Result<Option<Blob>, Missing> {
        let (mode, id) = match version {
            Version::Absent => return Ok(None),
            Version::Unread(why, _) => return Err(Missing::Unread(why)),
            Version::Blob(mode, id) => (mode, id),
        };
        if let Some(bytes) = self.store.kept(id) {
            return Ok(Some(Blob { mode, bytes }));
        }
        let mut checkout = self.checkout(worktree);
        // Git has only a pointer to such a file.
        if mode != Mode::Link && checkout.is_filtered(path).unwrap_or(false) {
            return Err(Missing::Unread(WhyUnread::Filtered));
        }
        let git = checkout.git_of(path).ok().flatten();
        let in_git = git.and_then(|git| git.blob(id));
        let bytes = in_git.or_else(|| {
            let stat = Stat::at(&checkout.file(path)).ok()??;
            let reading = checkout.read(path, &stat).ok()?;
            reading.bytes.filter(|_| reading.version.id() == Some(id))
        });
        Ok(Some(Blob {
            mode,
            bytes: bytes.ok_or(Missing::Gone)?,
        }))
    }
}
