//! Conversions between the system's own paths and ours.

use super::system::PATHS;
use super::system::files::path_from_bytes;
use super::system::names::as_listed;
use crate::model::path::ProjectPath;
use crate::model::path_rules::PathRules;
use crate::model::text::Text;
use std::borrow::Cow;
use std::io;
use std::path::{self, Path, PathBuf};

/// Converts an absolute path of the system's to text form.
pub fn path_to_text(path: &Path) -> Text {
    PATHS.text(&path.to_string_lossy())
}

pub fn path_from_text(text: &str) -> PathBuf {
    PATHS.native(text).into()
}

/// Returns where a path that a harness sent leads from `folder`.
pub fn reach(folder: &Path, path: &str) -> PathBuf {
    path_from_text(PATHS.join(path_to_text(folder).view(), path).marked())
}

/// Converts a project path to a relative path of the system's.
pub fn native(path: &ProjectPath) -> Cow<'_, Path> {
    path_from_bytes(path.as_bytes())
}

pub fn project_path(relative: &Path) -> ProjectPath {
    let bytes: Vec<u8> = path_to_bytes(relative)
        .iter()
        .map(|&byte| {
            if path::is_separator(byte.into()) {
                b'/'
            } else {
                byte
            }
        })
        .collect();
    bytes.as_slice().into()
}

pub fn path_to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// Returns a path with its links followed, and without the `\\?\` that Windows puts before it.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize()?;
    if !PATHS.is_windows {
        return Ok(path);
    }
    Ok(path_from_text(path_to_text(&path).marked()))
}

/// Returns how a file is listed, if it answers to `path` only because its volume ignores case.
pub fn respelled(root: &Path, path: &ProjectPath) -> Option<ProjectPath> {
    let on_disk = as_listed(&root.join(native(path)));
    let listed = project_path(on_disk.strip_prefix(root).ok()?);
    if listed == *path {
        return None;
    }
    differ_only_in_case(&listed, path).then_some(listed)
}

/// Says whether two paths differ in case, and otherwise at most in Unicode form.
fn differ_only_in_case(one: &ProjectPath, other: &ProjectPath) -> bool {
    let with_case = PathRules {
        ignores_case: false,
        ignores_form: true,
        ..PATHS
    };
    let without_case = PathRules {
        ignores_case: true,
        ..with_case
    };
    let (one, other) = (one.to_str_lossy(), other.to_str_lossy());
    without_case.fold(&one) == without_case.fold(&other)
        && with_case.fold(&one) != with_case.fold(&other)
}
