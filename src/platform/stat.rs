//! What can be known of a file without reading it.

use super::{native, respelled, system};
use crate::model::path::ProjectPath;
use crate::model::version::{Mode, Stamp};
use jiff::Timestamp;
use std::io::{self, ErrorKind};
use std::path::Path;

pub(super) const SECOND: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    File(Mode),
    Folder,
    /// A socket, a FIFO or a device.
    Special,
}

/// A file's metadata. Times are in nanoseconds since 1970.
#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: FileKind,
    pub size: u64,
    /// The nine permission bits, where the system has them.
    pub permissions: Option<u16>,
    pub modified: i64,
    /// When the file or its metadata last changed. No ordinary program sets this back, as one can
    /// `modified`.
    pub changed: i64,
    /// What git's index has for `changed`. On Windows it is when the file was made.
    pub git_ctime: i64,
    pub stamp: Stamp,
}

impl Stat {
    /// Returns the metadata at `path`, of a link and not of its target. `None` if nothing is there.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        match system::stat::of(path) {
            Ok(found) => Ok(Some(found)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Returns the metadata of a project's file, which is there only under the name that its folder
    /// lists. So a change of case is a rename on every volume.
    pub fn of(root: &Path, path: &ProjectPath) -> io::Result<Option<Self>> {
        Ok(Self::at(&root.join(native(path)))?.filter(|_| respelled(root, path).is_none()))
    }

    pub fn changed_at(&self) -> Option<Timestamp> {
        Timestamp::from_nanosecond(self.changed.into()).ok()
    }

    /// Says whether the file changed so shortly before `now` that it could change again and keep
    /// its stamp. Files get their times from a coarse clock.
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
