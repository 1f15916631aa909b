//! The system's own shell.

use std::os::windows::process::CommandExt;
use std::process::Command;

/// Returns a command that runs a line from the person's settings, such as their pager.
pub fn shell_command(line: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell
        .args(["/d", "/s", "/c"])
        .raw_arg(format!("\"{line}\""));
    shell
}

/// Says that the account's shell is PowerShell. Windows has no such setting, and programs assume
/// so.
pub fn is_accounts_shell_powershell() -> bool {
    true
}
