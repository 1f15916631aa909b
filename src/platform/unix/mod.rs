//! Linux and macOS.

pub mod access;
pub mod files;
pub mod shell;
pub mod stack;
pub mod start;
pub mod stat;

/// Stands in for a folder that cannot be found out.
pub const NOWHERE: &str = "/nonexistent";
pub const SHARED_TEMP: [&str; 2] = ["/tmp", "/var/tmp"];
