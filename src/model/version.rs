//! What a file was at one moment, and a change from one such moment to another.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The hash that git would give these contents.
pub type ContentId = gix::ObjectId;

/// The state of a file at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Version {
    Absent,
    Blob(Mode, ContentId),
    /// A file that was there but was not read, and is told from other versions only by its stamp.
    Unread(WhyUnread, Stamp),
}

/// The kind of a file, as git records it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    /// A symbolic link, whose contents are its target.
    Link,
}

/// The reason why a scan did not read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WhyUnread {
    Ignored,
    TooLarge,
    /// Git stores it through a filter, which the hook may not run.
    Filtered,
    /// The scan had used up its time.
    Late,
    Unreadable,
    /// The file is one of too many new files in a folder.
    Flood,
}

/// A digest of a file's size, times and identity. While it is the same, so is the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp(pub u64);

/// A file's change from one version to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Change {
    pub before: Version,
    pub after: Version,
}

impl Change {
    /// Adds this change to a file's changes, as part of the last one if it goes on from there.
    pub fn join_to(mut self, runs: &mut Vec<Change>) {
        // The same change, made again after it was discarded, is there only once.
        if runs.last() == Some(&self) {
            return;
        }
        if let Some(run) = runs.pop_if(|run| run.after == self.before) {
            self.before = run.before;
        }
        if self.before != self.after {
            runs.push(self);
        }
    }

    pub fn reversed(self) -> Self {
        Self {
            before: self.after,
            after: self.before,
        }
    }

    pub fn is_ignored(self) -> bool {
        self.before.is_ignored() || self.after.is_ignored()
    }
}

impl Version {
    pub fn id(self) -> Option<ContentId> {
        match self {
            Self::Blob(_, id) => Some(id),
            Self::Absent | Self::Unread(..) => None,
        }
    }

    pub fn with_mode(self, mode: Mode) -> Self {
        self.id().map_or(self, |id| Self::Blob(mode, id))
    }

    pub fn is_ignored(self) -> bool {
        matches!(self, Self::Unread(WhyUnread::Ignored, _))
    }

    pub fn is_unread(self) -> bool {
        matches!(self, Self::Unread(..))
    }

    /// Says whether the file was left unread only to save time or space.
    pub fn is_put_off(self) -> bool {
        matches!(self, Self::Unread(WhyUnread::Late | WhyUnread::Flood, _))
    }

    /// Says whether a later scan may learn its id: by reading it, or from git once it is staged.
    pub fn awaits_id(self) -> bool {
        self.is_put_off()
            || matches!(
                self,
                Self::Unread(WhyUnread::TooLarge | WhyUnread::Filtered, _)
            )
    }

    pub fn surely_differs_from(self, other: Self) -> bool {
        self != other && !self.is_unread() && !other.is_unread()
    }
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::File, Self::Executable, Self::Link];

    /// Returns the mode as git writes it.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
        }
    }
}

impl WhyUnread {
    pub const ALL: [Self; 6] = [
        Self::Ignored,
        Self::TooLarge,
        Self::Filtered,
        Self::Late,
        Self::Unreadable,
        Self::Flood,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::TooLarge => "large",
            Self::Filtered => "filtered",
            Self::Late => "late",
            Self::Unreadable => "unreadable",
            Self::Flood => "flood",
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("absent"),
            Self::Blob(mode, id) => write!(f, "{} {id}", mode.octal()),
            Self::Unread(why, stamp) => write!(f, "{} {:016x}", why.word(), stamp.0),
        }
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for Version {
    type Error = anyhow::Error;

    fn try_from(text: String) -> anyhow::Result<Self> {
        text.parse()
    }
}

impl FromStr for Version {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let Some((kind, hex)) = text.split_once(' ') else {
            anyhow::ensure!(text == "absent", "{text:?} is no version");
            return Ok(Self::Absent);
        };
        if let Some(mode) = Mode::ALL.into_iter().find(|mode| mode.octal() == kind) {
            return Ok(Self::Blob(mode, ContentId::from_hex(hex.as_bytes())?));
        }
        // A later version may know more reasons.
        let why = WhyUnread::ALL.into_iter().find(|why| why.word() == kind);
        let stamp = Stamp(u64::from_str_radix(hex, 16)?);
        Ok(Self::Unread(why.unwrap_or(WhyUnread::Unreadable), stamp))
    }
}
