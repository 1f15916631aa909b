//! The system's own shell.

use std::process::Command;

/// For a line from the person's settings, such as their pager.
pub fn shell_command(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]);
    shell
}
