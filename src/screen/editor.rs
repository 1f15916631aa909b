//! Opening a file at a line in the person's editor.

use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

const DEFAULT: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// Opens a file at a line in `$VISUAL` or `$EDITOR`, and waits for the editor to end.
pub fn open(file: &Path, line: usize) -> Result<()> {
    let mut named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok());
    let editor = named
        .find(|editor| !editor.trim().is_empty())
        .unwrap_or(DEFAULT.into());
    let words = shell_words::split(&editor)
        .with_context(|| format!("cannot read the editor's name, {editor}"))?;
    let (program, options) = words.split_first().context("the editor has no name")?;

    let found = which::which(program)
        .with_context(|| format!("cannot find the editor {program}; set EDITOR"))?;
    let status = Command::new(found)
        .args(options)
        .args(arguments(program, file, line))
        .status()?;
    ensure!(status.success(), "{program} failed");
    Ok(())
}

/// Returns the arguments that open a file at a line in an editor. Most editors take `+LINE FILE`.
fn arguments(program: &str, file: &Path, line: usize) -> Vec<OsString> {
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    match Path::new(program)
        .file_stem()
        .and_then(|name| name.to_str())
    {
        Some("code" | "code-insiders" | "codium" | "cursor" | "windsurf") => {
            vec!["--goto".into(), with_line]
        }
        Some("hx" | "helix" | "subl" | "zed") => vec![with_line],
        Some("notepad") => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
