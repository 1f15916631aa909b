//! The several names that one file has.

use crate::model::path_rules::PathRules;
use crate::platform::canonical;
use std::path::{Path, PathBuf};

pub fn path_rules(_root: &Path) -> PathRules {
    PathRules::WINDOWS
}

/// Returns an existing path in its stored case, and with no short names or substituted drives.
pub fn as_listed(path: &Path) -> PathBuf {
    canonical(path).unwrap_or_else(|_| path.into())
}
