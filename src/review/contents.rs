//! Getting the contents of a version back, from wherever they still are.

use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version, WhyUnread};
use crate::platform::{FileKind, Stat};
use crate::repo::checkout::Checkout;
use crate::repo::layout::CheckoutId;
use crate::repo::project::Project;
use crate::repo::rules::content_id;
use crate::store::{Location, Snapshot, Store};
use anyhow::Result;
use std::cell::{OnceCell, Ref, RefCell, RefMut};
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
    pub fn is_text(&self) -> bool {
        // Git takes a file for binary if there is a NUL this near its start.
        !self.bytes[..self.bytes.len().min(8000)].contains(&0)
    }

    pub fn id(&self, hash: gix::hash::Kind) -> Result<ContentId> {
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
            Self::Unread(WhyUnread::Flood) => "among too many new files, so no contents were kept",
            Self::Gone => "the contents are gone (see `keep` in the config)",
        })
    }
}

/// A reader of any version's contents, from the store, git or the working tree. It caches each
/// checkout and snapshot.
pub struct Contents<'a> {
    store: &'a Store,
    project: &'a Project,
    worktrees: OnceCell<Vec<(CheckoutId, PathBuf)>>,
    checkouts: RefCell<HashMap<PathBuf, Checkout>>,
    snapshots: RefCell<HashMap<PathBuf, Snapshot>>,
    /// The versions that were put together from a weave, and are stored nowhere.
    remembered: RefCell<HashMap<ContentId, Vec<u8>>>,
}

impl<'a> Contents<'a> {
    pub fn new(store: &'a Store, project: &'a Project) -> Self {
        Self {
            store,
            project,
            worktrees: OnceCell::new(),
            checkouts: RefCell::default(),
            snapshots: RefCell::default(),
            remembered: RefCell::default(),
        }
    }

    /// Has HEAD, the index and the snapshots read afresh, after something has changed them.
    pub fn refresh(&self) {
        self.checkouts.take();
        self.snapshots.take();
    }

    /// Keeps some contents in memory for `get`, and returns their version.
    pub fn remember(&self, worktree: &Path, path: &ProjectPath, blob: Blob) -> Result<Version> {
        let id = self.checkout(worktree).content_id(path, &blob.bytes)?;
        self.remembered.borrow_mut().insert(id, blob.bytes);
        Ok(Version::Blob(blob.mode, id))
    }

    /// Returns contents that were given to `remember`.
    pub fn remembered(&self, id: ContentId) -> Option<Vec<u8>> {
        self.remembered.borrow().get(&id).cloned()
    }

    /// Returns a checkout's snapshot, which is read only once.
    pub fn snapshot(&self, worktree: &Path) -> Result<Ref<'_, Snapshot>> {
        if !self.snapshots.borrow().contains_key(worktree) {
            let snapshot = self.store.snapshot(&CheckoutId::of(worktree))?;
            self.snapshots
                .borrow_mut()
                .insert(worktree.into(), snapshot);
        }
        Ok(Ref::map(self.snapshots.borrow(), |snapshots| {
            &snapshots[worktree]
        }))
    }

    /// Says whether a working file is untouched since a scan found it to be this version.
    pub fn is_still(&self, worktree: &Path, path: &ProjectPath, version: Version) -> Result<bool> {
        let stamp = match (version, self.snapshot(worktree)?.get(path)) {
            (Version::Unread(_, stamp), _) => Some(stamp),
            (_, entry) => entry
                .filter(|entry| entry.version == version)
                .map(|entry| entry.stamp),
        };
        let stat = Stat::of(worktree, path)?;
        Ok(stat.is_some_and(|stat| Some(stat.stamp) == stamp))
    }

    /// Returns where a checkout is now, or `None` if it has been removed.
    pub fn find_worktree(&self, id: &CheckoutId) -> Option<&Path> {
        let worktrees = self.worktrees.get_or_init(|| self.project.checkouts());
        let (_, path) = worktrees.iter().find(|(other, _)| other == id)?;
        Some(path)
    }

    /// Returns where a checkout is now. The one in which the command runs stands in for one that
    /// was removed.
    pub fn worktree(&self, id: &CheckoutId) -> &Path {
        self.find_worktree(id).unwrap_or(&self.project.checkout)
    }

    /// Gives a location the path that its checkout has now.
    pub fn follow_move(&self, location: &mut Location) {
        let now = self
            .find_worktree(&location.checkout)
            .map(Path::to_string_lossy);
        if let Some(now) = now.filter(|now| *now != location.worktree) {
            location.worktree = now.into_owned();
        }
    }

    pub fn checkout(&self, worktree: &Path) -> RefMut<'_, Checkout> {
        RefMut::map(self.checkouts.borrow_mut(), |checkouts| {
            let checkout = checkouts.entry(worktree.into());
            checkout.or_insert_with(|| Checkout::new(worktree))
        })
    }

    /// Returns what a working file is now. It is read only if it has changed since the last scan.
    pub fn version_now(&self, worktree: &Path, path: &ProjectPath) -> Result<Version> {
        let mut checkout = self.checkout(worktree);
        let Some(stat) = Stat::of(worktree, path)?.filter(|stat| stat.kind != FileKind::Folder)
        else {
            return Ok(Version::Absent);
        };
        let is_new = checkout.committed(path)? == Some(Version::Absent);
        if is_new && checkout.is_ignored(path)? {
            return Ok(Version::Unread(WhyUnread::Ignored, stat.stamp));
        }

        let entry = self
            .snapshot(worktree)?
            .get(path)
            .filter(|entry| entry.vouches_for(&stat));
        match entry.map(|entry| entry.version) {
            Some(version) if is_new || !version.is_unread() => return Ok(version),
            // It may have been committed since, and then the index knows what it is.
            Some(_) => {
                let staged = checkout
                    .git_of(path)?
                    .map(|git| git.staged_if_untouched(path, &stat));
                if let Some(staged) = staged.transpose()?.flatten() {
                    return Ok(staged);
                }
            }
            None => {}
        }
        Ok(checkout.read_now(path)?.version)
    }

    /// Returns a version's contents, or `None` if the file was absent.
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

        let remembered = self.remembered.borrow().get(&id).cloned();
        if let Some(bytes) = remembered.or_else(|| self.store.kept(id)) {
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
            let stat = Stat::of(worktree, path).ok()??;
            let reading = checkout.read(path, &stat).ok()?;
            reading.bytes.filter(|_| reading.version.id() == Some(id))
        });
        Ok(Some(Blob {
            mode,
            bytes: bytes.ok_or(Missing::Gone)?,
        }))
    }
}
