//! Where a project's state is kept, and where older state may be found.

use super::project::Project;
use crate::model::digest;
use crate::platform;
use std::path::{Path, PathBuf};

impl Project {
    /// Returns where the state belongs. docs/journal.md says why.
    pub fn state_folder(&self) -> PathBuf {
        match &self.git {
            Some(git) if self.prefix.as_os_str().is_empty() => git.common.join("workgate"),
            Some(git) => git
                .common
                .join("workgate/projects")
                .join(name_for(&self.prefix)),
            None if self.root.join(".workgate").exists() => state_in_tree(&self.root),
            None => users_state_for(&self.root).unwrap_or_else(|| state_in_tree(&self.root)),
        }
    }

    /// Returns where the state was before the project had a `.git` or a `.workgate`.
    pub fn former_state_folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![state_in_tree(&self.root)];
        folders.extend(users_state_for(&self.root));
        let current = self.state_folder();
        folders.retain(|folder| *folder != current);
        folders
    }

    /// Returns the folders that may have state in format 1. Format 1 was in the root, but in some
    /// layouts each worktree counted as a root.
    pub fn format_1_folders(&self) -> Vec<PathBuf> {
        let checkouts = [&self.root, &self.checkout];
        let mut folders = checkouts
            .map(|checkout| checkout.join(".workgate/state"))
            .to_vec();
        folders.dedup();
        folders
    }
}

/// Returns the state's folder inside a project. It is a subfolder, as format 1 is in the one above.
fn state_in_tree(root: &Path) -> PathBuf {
    root.join(".workgate/state/2")
}

pub(super) fn users_state_for(root: &Path) -> Option<PathBuf> {
    Some(
        platform::user_state()?
            .join("projects")
            .join(name_for(root)),
    )
}

fn name_for(path: &Path) -> String {
    digest(&[&path.to_string_lossy()])
}
