//! The system's own shell.

use std::os::windows::process::CommandExt;
use std::process::Command;

/// For a line from the person's settings, such as their pager.
pub fn shell_command(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell
        .args(["/d", "/s", "/c"])
        .raw_arg(format!("\"{line}\""));
    shell
}

/// Windows has no such setting, and programs take it for PowerShell.
pub fn is_accounts_shell_powershell() -> bool {
    true
}
