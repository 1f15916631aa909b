//! Reading files' metadata, and listing folders.

use crate::model::version::{Mode, Stamp};
use crate::platform::stat::{FileKind, SECOND, Stat};
use std::ffi::OsString;
use std::fs::{DirEntry, Metadata};
use std::hash::Hasher;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub fn of(path: &Path) -> io::Result<Stat> {
    Ok(Stat::from(&path.symlink_metadata()?))
}

pub struct FolderEntry {
    pub name: OsString,
    entry: DirEntry,
}

impl FolderEntry {
    pub fn is_folder(&self) -> bool {
        self.entry.file_type().is_ok_and(|kind| kind.is_dir())
    }

    /// Returns the entry's metadata, or `None` if it has gone since the listing.
    pub fn stat(&self) -> Option<Stat> {
        Some(Stat::from(&self.entry.metadata().ok()?))
    }
}

pub fn list(folder: &Path) -> io::Result<Vec<FolderEntry>> {
    let entries = folder.read_dir()?.flatten();
    Ok(entries
        .map(|entry| FolderEntry {
            name: entry.file_name(),
            entry,
        })
        .collect())
}

impl From<&Metadata> for Stat {
    fn from(found: &Metadata) -> Self {
        let kind = match found.file_type() {
            file_type if file_type.is_dir() => FileKind::Folder,
            file_type if file_type.is_symlink() => FileKind::File(Mode::Link),
            file_type if !file_type.is_file() => FileKind::Special,
            _ if found.mode() & 0o100 != 0 => FileKind::File(Mode::Executable),
            _ => FileKind::File(Mode::File),
        };
        let modified = nanoseconds(found.mtime(), found.mtime_nsec());
        let changed = nanoseconds(found.ctime(), found.ctime_nsec());

        let mut hasher = fnv::FnvHasher::default();
        hasher.write_i64(modified);
        hasher.write_i64(changed);
        hasher.write_u64(found.size());
        hasher.write_u64(found.ino());
        hasher.write_u32(found.mode());
        Self {
            kind,
            size: found.size(),
            permissions: Some((found.mode() & 0o777) as u16),
            modified,
            changed,
            git_ctime: changed,
            stamp: Stamp(hasher.finish()),
        }
    }
}

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds.saturating_mul(SECOND).saturating_add(fraction)
}
