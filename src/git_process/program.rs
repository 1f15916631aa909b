//! Building and running one git command.

use crate::model::path::ProjectPath;
use crate::platform;
use anyhow::{Context, Result, bail, ensure};
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

/// A git command that is being built.
pub struct GitProgram {
    command: Command,
    subcommand: &'static str,
}

/// Starts building a git command that runs in a folder.
pub fn git(folder: &Path, subcommand: &'static str) -> GitProgram {
    git_with(folder, &[], subcommand)
}

/// Starts building a git command with some settings. Each is `key=value`, and applies to git's
/// hooks too.
pub fn git_with(folder: &Path, settings: &[&str], subcommand: &'static str) -> GitProgram {
    let mut command = Command::new("git");
    command.args(settings.iter().flat_map(|setting| ["-c", setting]));
    command.current_dir(folder).arg(subcommand);
    GitProgram {
        command,
        subcommand,
    }
}

impl GitProgram {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Adds paths, which must come last, and are never taken for patterns.
    pub fn paths<'p>(mut self, paths: impl IntoIterator<Item = &'p ProjectPath>) -> Self {
        self.command.env("GIT_LITERAL_PATHSPECS", "1").arg("--");
        self.args(
            paths
                .into_iter()
                .map(|path| platform::native(path).into_owned()),
        )
    }

    /// Has git use another index file.
    pub fn on_index(mut self, index: &Path) -> Self {
        self.command.env("GIT_INDEX_FILE", index);
        self
    }

    /// Has git use another git folder for a worktree.
    pub fn in_git_folder(mut self, folder: &Path, worktree: &Path) -> Self {
        self.command
            .env("GIT_DIR", folder)
            .env("GIT_WORK_TREE", worktree);
        self
    }

    /// Sets the standard input. It goes through a file, so that neither side can wait for the
    /// other.
    pub fn with_input(mut self, input: &[u8]) -> Result<Self> {
        let mut file = tempfile::tempfile().context("cannot make a temporary file")?;
        file.write_all(input)?;
        file.rewind()?;
        self.command.stdin(file);
        Ok(self)
    }

    /// Runs the command and returns what it prints. If it fails, the error has git's own words.
    pub fn output(mut self) -> Result<Vec<u8>> {
        let output = self.command.output().context("cannot run git")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("git {} failed: {}", self.subcommand, said.trim_end());
        }
        Ok(output.stdout)
    }

    /// Runs the command and returns what it prints, as text with no whitespace at the end.
    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output()?).trim_end().into())
    }

    /// Runs the command on the person's own terminal, where git's hooks and a signing key may have
    /// things to say.
    pub fn run_on_terminal(mut self) -> Result<()> {
        let status = self.command.status().context("cannot run git")?;
        ensure!(status.success(), "git {} failed", self.subcommand);
        Ok(())
    }
}
