//! Between the system's own paths and ours.

use super::system::PATHS;
use super::system::files::path_from_bytes;
use super::system::names::as_listed;
use crate::model::path::ProjectPath;
use crate::model::path_rules::PathRules;
use crate::model::text::Text;
use std::borrow::Cow;
use std::io;
use std::path::{self, Path, PathBuf};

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

pub fn native(path: &ProjectPath) -> Cow<'_, Path> {
    path_from_bytes(path.as_bytes())
}

pub fn project_path(relative: &Path) -> ProjectPath {
    let with_slashes = |&byte: &u8| match path::is_separator(byte.into()) {
        true => b'/',
        false => byte,
    };
    let bytes: Vec<u8> = path_to_bytes(relative).iter().map(with_slashes).collect();
    bytes.as_slice().into()
}

pub fn path_to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// With its links followed, and without the `\\?\` that Windows puts before it.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = path.canonicalize()?;
    if !PATHS.is_windows {
        return Ok(path);
    }
    Ok(path_from_text(path_to_text(&path).marked()))
}

/// Returns how a file is listed, if it answers to `path` only because its volume ignores case.
pub fn respelled(root: &Path, path: &ProjectPath) -> Option<ProjectPath> {
    let listed = project_path(
        as_listed(&root.join(native(path)))
            .strip_prefix(root)
            .ok()?,
    );
    if listed == *path {
        return None;
    }
    let are_same = |ignores_case| {
        let rules = PathRules {
            ignores_case,
            ignores_form: true,
            ..PATHS
        };
        rules.fold(&listed.to_str_lossy()) == rules.fold(&path.to_str_lossy())
    };
    (are_same(true) && !are_same(false)).then_some(listed)
}
