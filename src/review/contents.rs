//! Getting the contents of a version back, from wherever they still are.

use crate::model::path::ProjectPath;
use crate::model::version::{Mode, Version, WhyUnread};
use crate::platform::Stat;
use crate::repo::checkout::Checkout;
use crate::store::Store;
use std::cell::{RefCell, RefMut};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A file as git would store it.
#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    pub mode: Mode,
    pub bytes: Vec<u8>,
}

/// Why contents cannot be had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Missing {
    /// Only the name was recorded: in format 1, or with no look after the call.
    NotRecorded,
    Unread(WhyUnread),
    /// Pruned, never kept, or not this user's to read.
    Gone,
}

pub struct Contents<'a> {
    store: &'a Store,
    /// Shares its objects with a worktree that has been removed.
    fallback: &'a Path,
    checkouts: RefCell<HashMap<PathBuf, Checkout>>,
}

impl<'a> Contents<'a> {
    pub fn new(store: &'a Store, fallback: &'a Path) -> Self {
        Self {
            store,
            fallback,
            checkouts: RefCell::default(),
        }
    }

    /// The worktree, or if it is gone, the checkout that the command runs in.
    pub fn checkout(&self, worktree: &Path) -> RefMut<'_, Checkout> {
        RefMut::map(self.checkouts.borrow_mut(), |checkouts| {
            checkouts.entry(worktree.into()).or_insert_with(|| {
                Checkout::new(if worktree.is_dir() {
                    worktree
                } else {
                    self.fallback
                })
            })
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
        let in_git = checkout
            .git_of(path)
            .ok()
            .flatten()
            .and_then(|git| git.blob(id));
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
