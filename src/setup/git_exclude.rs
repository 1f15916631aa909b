//! Keeping personal settings out of git, through `.git/info/exclude`.

use super::file_update::FileUpdate;
use crate::git_process::program::git_with;
use crate::platform;
use crate::repo::layout::GitFolders;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The comment above each line that `init` adds, so that `uninstall` takes no other.
const MARK: &str = "# added by workgate init";

/// A repository's `info/exclude`, with the changes that are planned to it.
pub struct Exclude {
    top: PathBuf,
    update: FileUpdate,
}

impl Exclude {
    /// Reads the exclude file of the repository around `root`. `None` outside a repository.
    pub fn of(root: &Path) -> Result<Option<Self>> {
        let Some((top, git)) = GitFolders::around(root) else {
            return Ok(None);
        };
        Ok(Some(Self {
            top: top.into(),
            update: FileUpdate::unchanged(&git.common.join("info/exclude"))?,
        }))
    }

    /// Returns the pattern that excludes just this file. The file may be in a linked worktree, to
    /// which the same lines apply.
    fn line(&self, file: &Path) -> String {
        let top = file
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&self.top);
        let inside = file.strip_prefix(top).unwrap_or(file);
        let mut line = String::from("/");
        for c in platform::project_path(inside).to_str_lossy().chars() {
            if "\\*?[".contains(c) {
                line.push('\\');
            }
            line.push(c);
        }
        line
    }

    pub fn add(&mut self, file: &Path) {
        let line = self.line(file);
        let text = self.update.after.get_or_insert_default();
        if text
            .lines()
            .any(|listed| listed.trim_start_matches('/') == &line[1..])
        {
            return;
        }
        // A file that lacks its last newline goes on lacking it, and so can be given back as it
        // was.
        if text.is_empty() || text.ends_with('\n') {
            *text += &format!("{MARK}\n{line}\n");
        } else {
            *text += &format!("\n{MARK}\n{line}");
        }
    }

    pub fn remove(&mut self, file: &Path) {
        let added = format!("{MARK}\n{}", self.line(file));
        let Some(text) = &mut self.update.after else {
            return;
        };
        *text = match text.strip_suffix(&format!("\n{added}")) {
            Some(rest) => rest.into(),
            None => text.replace(&format!("{added}\n"), ""),
        };
    }

    pub fn into_update(self) -> FileUpdate {
        self.update
    }
}

pub fn is_tracked(file: &Path) -> bool {
    git_succeeds("ls-files", &["--error-unmatch"], file)
}

pub fn is_ignored(file: &Path) -> bool {
    git_succeeds("check-ignore", &[], file)
}

/// Says whether a git command succeeds on a file.
fn git_succeeds(subcommand: &'static str, options: &[&str], file: &Path) -> bool {
    // The file system monitor is a program that the repository's config may name.
    git_with(
        &file.with_file_name(""),
        &["core.fsmonitor=false"],
        subcommand,
    )
    .args(options)
    .args(["--"])
    .args(file.file_name())
    .output()
    .is_ok()
}
