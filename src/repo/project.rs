//! Finding the project, and its linked worktrees.

use crate::platform;
use std::fs;
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Project {
    /// The main checkout, which holds `.workgate/`.
    pub root: PathBuf,
    /// The checkout in which the search began: the root, or a linked worktree.
    pub checkout: PathBuf,
}

impl Project {
    pub fn find(start: &Path) -> Self {
        let start = resolve(start);
        Self::above(&start)
            .next()
            .unwrap_or_else(|| Self::at(&start))
    }

    /// Each project at or above a folder, the nearest first.
    pub fn above(start: &Path) -> impl Iterator<Item = Self> {
        let is_project = move |folder: &&Path| {
            let has = |name| fs::symlink_metadata(folder.join(name)).is_ok();
            has(".git") || (has(".workgate") && (*folder == start || !platform::is_home(folder)))
        };
        start.ancestors().filter(is_project).map(Self::at)
    }

    fn at(checkout: &Path) -> Self {
        let main = shared_git_folder(checkout).filter(|git| git.ends_with(".git"));
        let root = main.as_deref().and_then(Path::parent).unwrap_or(checkout);
        Self {
            root: root.into(),
            checkout: checkout.into(),
        }
    }

    /// The checkout of this project that holds a resolved path. A worktree may lie inside the root or anywhere else.
    pub fn checkout_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let git = self.root.join(".git");
        let has_worktrees = git.join("worktrees").exists();
        path.ancestors().find(|folder| {
            *folder == self.root
                || (has_worktrees && shared_git_folder(folder).as_ref() == Some(&git))
        })
    }
}

pub fn linked_worktrees(root: &Path) -> Vec<PathBuf> {
    let records = fs::read_dir(root.join(".git/worktrees"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let checkout = |record: PathBuf| {
        let pointer = platform::read_text(&record.join("gitdir")).ok()??;
        Some(resolve(record.join(pointer.trim()).parent()?))
    };
    records
        .filter_map(checkout)
        .filter(|checkout| checkout.is_dir())
        .collect()
}

/// `.git`, or the folder that a `.git` file points to.
pub fn git_folder(checkout: &Path) -> PathBuf {
    linked_git_folder(checkout).unwrap_or_else(|| checkout.join(".git"))
}

fn linked_git_folder(checkout: &Path) -> Option<PathBuf> {
    let pointer = platform::read_text(&checkout.join(".git")).ok()??;
    Some(checkout.join(pointer.strip_prefix("gitdir:")?.trim()))
}

/// For a linked worktree, the git folder of its main checkout. A submodule has none.
pub fn shared_git_folder(checkout: &Path) -> Option<PathBuf> {
    let own = linked_git_folder(checkout)?;
    let shared = platform::read_text(&own.join("commondir")).ok()??;
    Some(resolve(&own.join(shared.trim())))
}

pub fn branch(checkout: &Path) -> Option<String> {
    let head = platform::read_text(&git_folder(checkout).join("HEAD")).ok()??;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}

/// Follows links as the kernel would, but also for a path that does not exist yet, or through a dangling link.
pub fn resolve(path: &Path) -> PathBuf {
    fn follow(mut resolved: PathBuf, path: &Path, links_left: &mut u8) -> PathBuf {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(resolved.pop()),
                _ => resolved.push(component),
            }
            if matches!(component, Component::Normal(_))
                && *links_left > 0
                && !platform::is_device(&resolved)
                && let Ok(destination) = fs::read_link(&resolved)
            {
                *links_left -= 1;
                resolved.pop();
                resolved = follow(resolved, &destination, links_left);
            }
        }
        resolved
    }
    follow(
        if path.is_absolute() {
            PathBuf::new()
        } else {
            platform::working_folder()
        },
        path,
        &mut 40,
    )
}
