//! Where a checkout's git folders are. Every call needs this, so it opens no repository.

use super::resolve::resolve;
use crate::platform::Stat;
use gix::discover::path::{from_gitdir_file, from_plain_file_relative_to_file};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The two git folders of a checkout, which are the same unless it is a linked worktree.
#[derive(Clone, Debug)]
pub struct GitFolders {
    /// The folder with this checkout's HEAD and index.
    pub own: PathBuf,
    /// The folder that all of the repository's worktrees share.
    pub common: PathBuf,
}

/// An id that tells a project's checkouts apart, wherever they are moved. The main checkout's is
/// empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CheckoutId(pub String);

impl CheckoutId {
    /// Returns a checkout's id. A linked worktree goes by git's name for it. Git gives that name to
    /// the next one once it is removed, so the id also has the time at which it was added.
    pub fn of(checkout: &Path) -> Self {
        let git = GitFolders::around(checkout).map(|(_, git)| git);
        let Some(git) = git.filter(GitFolders::is_linked_worktree) else {
            return Self::default();
        };
        let name = git.own.file_name().unwrap_or_default().to_string_lossy();
        let written_once = Stat::at(&git.own.join("commondir")).ok().flatten();
        let added = written_once.map_or(0, |file| file.modified);
        Self(format!("{name}@{added:x}"))
    }
}

impl GitFolders {
    /// Returns the git folders of the checkout whose top is `top`, or `None` if it is the top of
    /// none.
    pub fn of(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let found = dot_git.symlink_metadata().ok()?;
        if found.is_dir() {
            // A sandbox may put an empty one there for as long as a command runs.
            return dot_git.join("HEAD").exists().then(|| Self {
                own: dot_git.clone(),
                common: dot_git,
            });
        }
        let own = if dot_git.is_file() {
            resolve(&from_gitdir_file(&dot_git).ok()?)
        } else {
            resolve(&dot_git)
        };
        let common = match from_plain_file_relative_to_file(&own.join("commondir")) {
            Some(common) => resolve(&common.ok()?),
            None => own.clone(),
        };
        own.join("HEAD").exists().then_some(Self { own, common })
    }

    /// Returns the top and the git folders of the nearest checkout at or above `folder`.
    pub fn around(folder: &Path) -> Option<(&Path, Self)> {
        folder
            .ancestors()
            .find_map(|top| Some((top, Self::of(top)?)))
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.own != self.common
    }

    /// Says whether there are working files. The folder above a `.bare` has a `.git` too, but no
    /// files of its own.
    pub fn has_working_tree(&self) -> bool {
        self.is_linked_worktree() || self.own.join("index").exists()
    }

    /// Returns the main checkout's top, for a linked worktree of an ordinary repository.
    pub fn main_top(&self) -> Option<&Path> {
        let is_ordinary = self.is_linked_worktree() && self.common.ends_with(".git");
        self.common.parent().filter(|_| is_ordinary)
    }

    /// Returns the tops of the linked worktrees that still exist.
    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let records = self.common.join("worktrees").read_dir();
        let mut tops = Vec::new();
        for record in records.into_iter().flatten().flatten() {
            let dot_git = from_plain_file_relative_to_file(&record.path().join("gitdir"));
            if let Some(Ok(dot_git)) = dot_git
                && dot_git.exists()
            {
                tops.push(resolve(&dot_git.with_file_name("")));
            }
        }
        tops
    }

    /// Returns the branch that is checked out. `None` if HEAD is detached, or is in a reftable,
    /// which leaves a stub in its place.
    pub fn branch(&self) -> Option<String> {
        let refs = gix::refs::file::Store::at(self.own.clone(), gix::hash::Kind::Sha1);
        let head = refs.try_find_loose("HEAD").ok()??;
        let name = head.target.try_name()?.as_bstr().to_string();
        let branch = name.strip_prefix("refs/heads/")?;
        (branch != ".invalid").then(|| branch.to_owned())
    }
}
