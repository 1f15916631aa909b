//! Following links, to find the file that a path really means.

use crate::platform;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// The longest chain of links, which is as many as the kernel follows.
const MOST_LINKS: u8 = 40;

/// Follows links as the kernel would, but also for a path that does not exist yet, and through a
/// dangling link. What does exist comes out spelled as it is stored.
pub fn resolve(path: &Path) -> PathBuf {
    let start = if path.is_absolute() {
        PathBuf::new()
    } else {
        platform::working_folder()
    };
    let mut links_left = MOST_LINKS;
    as_stored(&follow(start, path, &mut links_left))
}

/// Follows links as `resolve` does, except for a link that is the path's last name.
pub fn resolve_entry(path: &Path) -> PathBuf {
    let Some(name) = path.file_name() else {
        return resolve(path);
    };
    let entry = resolve(&path.with_file_name("")).join(name);
    if entry.is_symlink() {
        entry
    } else {
        as_stored(&entry)
    }
}

fn as_stored(path: &Path) -> PathBuf {
    let mut folders = path.ancestors().filter(|_| !platform::is_device(path));
    let Some(existing) = folders.find(|folder| folder.exists()) else {
        return path.into();
    };
    let mut stored = platform::as_listed(existing);
    stored.extend(path.components().skip(existing.components().count()));
    stored
}

fn follow(mut resolved: PathBuf, path: &Path, links_left: &mut u8) -> PathBuf {
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else if component != Component::CurDir {
            resolved.push(component);
        }
        if matches!(component, Component::Normal(_))
            && *links_left > 0
            && !platform::is_device(&resolved)
            && let Ok(destination) = fs::read_link(&resolved)
        {
            *links_left -= 1;
            resolved.pop();
            resolved = follow(resolved, &destination, links_left);
        }
    }
    resolved
}
