//! Finding the project and its checkouts.

use super::layout::{CheckoutId, GitFolders};
use super::resolve::resolve;
use super::state_folder::users_state_for;
use crate::platform;
use std::fs;
use std::path::{Path, PathBuf};

/// A folder whose work is gated and recorded as one, with all its checkouts.
#[derive(Clone, Debug)]
pub struct Project {
    /// The main checkout, which holds the config. Where there is none, the same as `checkout`.
    pub root: PathBuf,
    /// The checkout in which the search began: the root, or a linked worktree.
    pub checkout: PathBuf,
    pub git: Option<GitFolders>,
    /// The path from the repository's top to the project. Empty unless the project is a subfolder.
    pub(super) prefix: PathBuf,
}

impl Project {
    /// Returns the nearest marked project at or above `start`, or else takes that folder for one.
    pub fn find(start: &Path) -> Self {
        let start = resolve(start);
        let nearest = Self::above(&start).next();
        nearest.unwrap_or_else(|| Self::at(&start))
    }

    /// Returns each marked project at or above a resolved folder, the nearest first.
    pub fn above(start: &Path) -> impl Iterator<Item = Self> {
        let folders = start.ancestors();
        let marked = folders.filter(move |folder| is_marked(folder, start));
        marked.map(Self::at)
    }

    /// Returns the projects that `above` does, and also the plain folders in which a session has
    /// run.
    pub fn known_above(start: &Path) -> impl Iterator<Item = Self> {
        let folders = start.ancestors();
        let known =
            folders.filter(move |folder| is_marked(folder, start) || had_session(folder, start));
        known.map(Self::at)
    }

    fn at(checkout: &Path) -> Self {
        let mut project = Self {
            root: checkout.into(),
            checkout: checkout.into(),
            git: None,
            prefix: PathBuf::new(),
        };
        if let Some((top, git)) = GitFolders::around(checkout) {
            project.prefix = checkout.strip_prefix(top).unwrap_or(checkout).into();
            if let Some(main_top) = git.main_top() {
                project.root = project.within(main_top);
            }
            project.git = Some(git);
        }
        project
    }

    /// Returns the project's folder in the worktree whose top this is.
    fn within(&self, top: &Path) -> PathBuf {
        top.components().chain(self.prefix.components()).collect()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.git, &other.git) {
            (Some(ours), Some(theirs)) => {
                ours.common == theirs.common && self.prefix == other.prefix
            }
            _ => self.root == other.root,
        }
    }

    /// Returns the checkout that holds a resolved path. A worktree may lie inside the root, or
    /// anywhere.
    pub fn checkout_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let with_worktrees = self.git.as_ref();
        let with_worktrees = with_worktrees.filter(|git| git.common.join("worktrees").exists());
        path.ancestors().find(|folder| {
            *folder == self.checkout
                || *folder == self.root
                || with_worktrees.is_some_and(|ours| self.is_other_checkout(folder, ours))
        })
    }

    /// Says whether `folder` is this project's folder in a worktree of the repository `ours`.
    fn is_other_checkout(&self, folder: &Path, ours: &GitFolders) -> bool {
        let top = folder.ancestors().nth(self.prefix.components().count());
        let theirs = top.filter(|_| folder.ends_with(&self.prefix));
        let theirs = theirs.and_then(GitFolders::of);
        theirs.is_some_and(|git| git.common == ours.common && git.has_working_tree())
    }

    pub fn linked_worktrees(&self) -> Vec<PathBuf> {
        let tops = self.git.iter().flat_map(GitFolders::linked_worktrees);
        let checkouts = tops.map(|top| self.within(&top));
        checkouts.filter(|checkout| checkout.is_dir()).collect()
    }

    /// Returns the id of one of its checkouts. That of the usual one costs no system call.
    pub fn id_of(&self, checkout: &Path) -> CheckoutId {
        let is_main = self
            .git
            .as_ref()
            .is_none_or(|git| !git.is_linked_worktree());
        if is_main && checkout == self.checkout {
            return CheckoutId::default();
        }
        CheckoutId::of(checkout)
    }

    /// Returns the checkouts that are there now. A copy of a project has none of the original's
    /// worktrees.
    pub fn checkouts(&self) -> Vec<(CheckoutId, PathBuf)> {
        let mut paths = vec![self.checkout.clone(), self.root.clone()];
        paths.extend(self.linked_worktrees());
        paths.retain(|path| path.is_dir() && self.checkout_of(path) == Some(path));
        let mut checkouts: Vec<_> = paths
            .into_iter()
            .map(|path| (self.id_of(&path), path))
            .collect();
        checkouts.sort_by(|(a, _), (b, _)| a.cmp(b));
        checkouts.dedup_by(|(a, _), (b, _)| a == b);
        checkouts
    }

    /// Returns the same project, as it is found from each of its other checkouts.
    pub fn other_checkouts(&self) -> Vec<Self> {
        let mut checkouts = self.linked_worktrees();
        if !checkouts.contains(&self.root) {
            checkouts.push(self.root.clone());
        }
        checkouts.retain(|checkout| *checkout != self.checkout);
        checkouts
            .iter()
            .map(|checkout| Self::at(checkout))
            .collect()
    }
}

/// Says whether a session has run in a plain folder at or above `start`.
fn had_session(folder: &Path, start: &Path) -> bool {
    !is_home_above(folder, start) && users_state_for(folder).is_some_and(|state| state.is_dir())
}

/// Says whether `folder` is marked as a project's top, for a search that began at `start`.
pub fn is_marked(folder: &Path, start: &Path) -> bool {
    has_entry(folder, ".git")
        || has_entry(folder, ".jj")
        || (has_entry(folder, ".workgate") && !is_home_above(folder, start))
}

fn has_entry(folder: &Path, name: &str) -> bool {
    fs::symlink_metadata(folder.join(name)).is_ok()
}

/// Says whether `folder` is the home folder, and above `start`. Home captures nothing below it.
fn is_home_above(folder: &Path, start: &Path) -> bool {
    folder != start && platform::is_home(folder)
}
