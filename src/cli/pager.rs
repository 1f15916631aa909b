//! Long output goes through the pager that git would use.

use super::output;
use crate::git_process::program::git;
use crate::platform;
use anyhow::{Context, Result};
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::Stdio;

/// The options that git gives `less`: keep the colours, and leave a short text on the screen.
const LESS_OPTIONS: &str = "FRX";

/// Prints a text, through the pager that git has in `folder` if this is a terminal.
pub fn page(text: &str, folder: &Path) -> Result<()> {
    let Some(pager) = pager(folder) else {
        return output::print(text);
    };
    let mut command = platform::shell_command(&pager);
    if std::env::var_os("LESS").is_none() {
        command.env("LESS", LESS_OPTIONS);
    }
    let started = command.stdin(Stdio::piped()).spawn();
    let mut child = started.with_context(|| format!("cannot run the pager {pager}"))?;
    if let Some(mut input) = child.stdin.take() {
        // The person may quit before the end.
        input.write_all(&output::rendered(text)?).ok();
    }
    match child.wait()?.code() {
        // The shell could not find it. Git's default is `less`, which need not be installed.
        Some(126 | 127) => output::print(text),
        _ => Ok(()),
    }
}

fn pager(folder: &Path) -> Option<String> {
    if !io::stdout().is_terminal() {
        return None;
    }
    let pager = git(folder, "var").args(["GIT_PAGER"]).line().ok()?;
    (pager != "cat").then_some(pager)
}
