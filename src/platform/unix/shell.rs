//! The system's own shell.

use std::ffi::CStr;
use std::process::Command;

/// Returns a command that runs a line from the person's settings, such as their pager.
pub fn shell_command(line: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]);
    shell
}

/// Says whether the user database has pwsh as this account's shell.
pub fn is_accounts_shell_powershell() -> bool {
    // SAFETY: the record and its strings last until the next such call, and no other thread makes
    // one.
    let shell = unsafe {
        libc::getpwuid(libc::getuid())
            .as_ref()
            .filter(|account| !account.pw_shell.is_null())
            .map(|account| CStr::from_ptr(account.pw_shell))
    };
    shell.is_some_and(|shell| shell.to_bytes().ends_with(b"/pwsh"))
}
