//! Running git itself. That is for the review commands: the hook starts no process.

use anyhow::{Context, Result, bail};
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

pub struct GitProgram {
    pub command: Command,
    subcommand: &'static str,
}

pub fn git(folder: &Path, subcommand: &'static str) -> GitProgram {
    let mut command = Command::new("git");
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

    /// What it prints. If it fails, the error has git's own words.
    pub fn output(mut self) -> Result<Vec<u8>> {
        let output = self.command.output().context("cannot run git")?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            bail!("git {} failed: {}", self.subcommand, said.trim_end());
        }
        Ok(output.stdout)
    }

    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output()?).trim_end().into())
    }
}
