//! Linux and macOS.

pub mod access;
pub mod files;
pub mod folders;
pub mod names;
pub mod shell;
pub mod stack;
pub mod start;
pub mod stat;

use crate::model::path_rules::PathRules;

/// How paths are written. What a volume ignores is asked of the volume.
pub const PATHS: PathRules = PathRules::UNIX;
