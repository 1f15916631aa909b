//! Windows.

pub mod access;
pub mod files;
pub mod folders;
pub mod names;
pub mod shell;
pub mod stack;
pub mod start;
pub mod stat;

use crate::model::path_rules::PathRules;

pub const PATHS: PathRules = PathRules::WINDOWS;
