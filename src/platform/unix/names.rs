//! Volumes that ignore case or Unicode form: a Mac's, and on Linux those of Windows, or a card's.

use crate::model::path_rules::PathRules;
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

const IS_MAC: bool = cfg!(target_os = "macos");

/// Returns the path rules of the volume that a project is on.
pub fn path_rules(root: &Path) -> PathRules {
    // The root's own name is on another volume if it is a mount point.
    let samples = [root.join(".git"), root.join(".workgate"), root.into()];
    let ignores_case = samples.iter().any(|sample| answers_to_other_case(sample));
    PathRules {
        is_windows: false,
        ignores_case,
        ignores_form: IS_MAC,
    }
}

/// Returns a path with each name as its folder lists it. It must exist, and lead through no link.
pub fn as_listed(path: &Path) -> PathBuf {
    if IS_MAC && !path.is_symlink() {
        return path.canonicalize().unwrap_or_else(|_| path.into());
    }
    // Linux's `realpath` leaves each name as it was given.
    let with_letters = path
        .ancestors()
        .find(|ancestor| in_other_case(ancestor).is_some());
    if !with_letters.is_some_and(answers_to_other_case) {
        return path.into();
    }
    let mut listed = PathBuf::new();
    for name in path {
        listed = listed_in(&listed, name).unwrap_or_else(|| listed.join(name));
    }
    listed
}

fn listed_in(folder: &Path, name: &OsStr) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.flatten();
    let alike = entries.filter(|entry| lowered(&entry.file_name()) == lowered(name));
    let closest = alike.max_by_key(|entry| entry.file_name() == name)?;
    Some(closest.path())
}

fn lowered(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

fn in_other_case(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?;
    let cases = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    let other = cases.into_iter().find(|spelling| spelling != name)?;
    Some(path.with_file_name(other))
}

/// Says whether a file is also found with its last name in another case. FUSE may give each
/// spelling an inode number of its own, so the folder's listing decides.
fn answers_to_other_case(path: &Path) -> bool {
    let Some(other) = in_other_case(path) else {
        return false;
    };
    let (Ok(as_other), Ok(as_given)) = (other.symlink_metadata(), path.symlink_metadata()) else {
        return false;
    };
    as_other.ino() == as_given.ino() || !are_both_listed(path, &other)
}

/// Says whether the folder that holds two paths has an entry for each.
fn are_both_listed(one: &Path, other: &Path) -> bool {
    let entries = one.with_file_name("").read_dir().into_iter().flatten();
    let paths = entries.flatten().map(|entry| entry.path());
    paths.filter(|path| path == one || path == other).count() == 2
}
