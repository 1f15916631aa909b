//! Between the system's own paths and paths as text.

use super::system::PATHS;
use crate::model::text::Text;
use std::path::{Path, PathBuf};

/// For an absolute path.
pub fn path_to_text(path: &Path) -> Text {
    PATHS.text(&path.to_string_lossy())
}

pub fn path_from_text(text: &str) -> PathBuf {
    PATHS.native(text).into()
}

/// Where a path that a harness sent leads from `folder`.
pub fn reach(folder: &Path, path: &str) -> PathBuf {
    path_from_text(PATHS.join(path_to_text(folder).view(), path).marked())
}
