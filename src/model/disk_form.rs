//! How a version of a file lay on disk, beyond what git stores of it.

use super::version::ContentId;
use gix::bstr::ByteSlice;
use std::fmt;
use std::str::FromStr;

/// A file's permissions and line endings on disk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DiskForm {
    /// The nine permission bits, where the system has them.
    pub permissions: Option<u16>,
    pub bytes: DiskBytes,
}

/// How a file's bytes stand to the contents that git would store.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum DiskBytes {
    /// The file was never read, so it is taken to be as git would check it out.
    #[default]
    CheckedOut,
    Same,
    /// Each line ends in CRLF, where git has LF.
    Crlf,
    /// Only some lines end in CRLF. The file's own bytes are kept under this id.
    Mixed(ContentId),
    /// The file was never read, and git has only what a filter made of it, such as an LFS pointer.
    Filtered,
}

pub fn with_crlf(text: &[u8]) -> Vec<u8> {
    text.replace("\n", "\r\n")
}

/// Writes the stored form, such as `644 same`, or `- crlf` with no permissions.
impl fmt::Display for DiskForm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.permissions {
            Some(permissions) => write!(f, "{permissions:03o} ")?,
            None => f.write_str("- ")?,
        }
        match self.bytes {
            DiskBytes::CheckedOut => f.write_str("git"),
            DiskBytes::Same => f.write_str("same"),
            DiskBytes::Crlf => f.write_str("crlf"),
            DiskBytes::Mixed(id) => id.fmt(f),
            DiskBytes::Filtered => f.write_str("filtered"),
        }
    }
}

impl FromStr for DiskForm {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (permissions, bytes) = text.split_once(' ').unwrap_or(("-", text));
        Ok(Self {
            permissions: u16::from_str_radix(permissions, 8).ok(),
            bytes: match bytes {
                "git" => DiskBytes::CheckedOut,
                "same" => DiskBytes::Same,
                "crlf" => DiskBytes::Crlf,
                "filtered" => DiskBytes::Filtered,
                hex => DiskBytes::Mixed(ContentId::from_hex(hex.as_bytes())?),
            },
        })
    }
}

impl DiskForm {
    /// Returns the id of the copy of the file's own bytes, if one is needed besides its version's.
    pub fn own_copy(self) -> Option<ContentId> {
        match self.bytes {
            DiskBytes::Mixed(id) => Some(id),
            _ => None,
        }
    }
}
