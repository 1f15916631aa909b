//! All that differs by system, and all `unsafe`. A system is a folder with the same public items.

#![allow(unsafe_code)]

mod failure;
mod files;
mod paths;
mod stat;
#[cfg(unix)]
#[path = "unix/mod.rs"]
mod system;
#[cfg(windows)]
#[path = "windows/mod.rs"]
mod system;
mod user;
pub mod worker;

pub use failure::failure_point;
pub use files::{Links, move_if_absent, open_to_read, put_in_place, read_text};
pub use paths::*;
pub use stat::{FileKind, Stat};
pub use system::PATHS;
pub use system::access::*;
pub use system::files::*;
pub use system::folders::{scratch_environment, temp};
pub use system::names::{as_listed, path_rules};
pub use system::shell::{is_accounts_shell_powershell, shell_command};
pub use system::start::start;
pub use system::stat::{FolderEntry, list};
pub use user::*;

/// Defines `main` in a `#![no_main]` program, as a function from arguments to exit status.
#[macro_export]
macro_rules! entry_point {
    ($main:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn main(
            count: std::ffi::c_int,
            words: *const *const std::ffi::c_char,
        ) -> std::ffi::c_int {
            // SAFETY: these are the C runtime's own arguments to `main`.
            unsafe { $crate::platform::start(count, words, $main) }.into()
        }
    };
}
