//! Git as a process: writing objects, the index and commits, and reading the log.
//!
//! This is for the commands. The hook starts no process, so it comes earlier in the order of
//! modules, and cannot reach this one.

pub mod committer;
pub mod index;
pub mod log;
pub mod program;
