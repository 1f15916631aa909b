//! What can be known of a file without reading it.

use crate::model::version::{Mode, Stamp};
use std::fs::Metadata;
use std::hash::Hasher;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const SECOND: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    File(Mode),
    Folder,
    /// A socket, a FIFO or a device.
    Special,
}

/// Times are in nanoseconds since 1970.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    pub modified: i64,
    /// Unlike the time of modification, no program can set it back.
    pub changed: i64,
    pub stamp: Stamp,
}

impl Stat {
    /// Of a link, and not of its target. `None` if nothing is there.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        match path.symlink_metadata() {
            Ok(found) => Ok(Some(Self::from(&found))),
            Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Files get their times from a coarse clock, so one that changed this shortly before `now`
    /// could change again and keep its stamp.
    pub fn is_racy(&self, now: i64) -> bool {
        let has_whole_seconds = self.changed % SECOND == 0;
        let tick = if has_whole_seconds {
            2 * SECOND
        } else {
            SECOND / 50
        };
        now.abs_diff(self.changed) < tick.unsigned_abs()
    }
}

impl From<&Metadata> for Stat {
    fn from(found: &Metadata) -> Self {
        let kind = match found.file_type() {
            it if it.is_dir() => FileKind::Folder,
            it if it.is_symlink() => FileKind::File(Mode::Link),
            it if !it.is_file() => FileKind::Special,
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
            modified,
            changed,
            stamp: Stamp(hasher.finish()),
        }
    }
}

fn nanoseconds(seconds: i64, fraction: i64) -> i64 {
    seconds.saturating_mul(SECOND).saturating_add(fraction)
}
