//! All that differs by system, and all `unsafe`. A system is a folder with the same public items.

#![allow(unsafe_code)]

mod files;
mod paths;
#[cfg(unix)]
#[path = "unix/mod.rs"]
mod system;
mod user;
pub mod worker;

pub use files::{move_if_absent, open_to_read, read_text};
pub use paths::*;
pub use system::access::*;
pub use system::files::*;
pub use system::names::{as_listed, path_rules};
pub use system::shell::shell_command;
pub use system::start::arguments;
pub use system::stat::{FileKind, Stat};
pub use user::*;
