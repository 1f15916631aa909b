//! A path inside a checkout.

use super::text::Text;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fmt;

/// A path from the checkout's root, with `/` between names on every system, as git has it.
///
/// It is bytes, since a name need not be UTF-8. The root itself is empty.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct ProjectPath(Vec<u8>);

/// A file or a folder, or the hunk at one line of a file as it is now.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Place {
    pub path: ProjectPath,
    pub line: Option<usize>,
}

impl ProjectPath {
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the path as a string, with U+FFFD for bytes that are not UTF-8.
    pub fn to_str_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    pub fn to_text(&self) -> Text {
        self.to_str_lossy().into_owned().into()
    }

    pub fn join(&self, below: &[u8]) -> Self {
        if self.is_root() || below.is_empty() {
            return Self([&self.0, below].concat());
        }
        Self([&self.0[..], b"/", below].concat())
    }

    pub fn parent(&self) -> Option<Self> {
        let slash = self.0.iter().rposition(|&byte| byte == b'/');
        (!self.is_root()).then(|| Self::from(&self.0[..slash.unwrap_or(0)]))
    }

    /// Returns the folders above this path, the nearest first and the root last.
    pub fn folders(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'/')
    }

    /// Returns the rest of this path after `folder`, if it is that folder or lies below it.
    pub fn below(&self, folder: &Self) -> Option<&[u8]> {
        let rest = self.0.strip_prefix(folder.as_bytes())?;
        if folder.is_root() || rest.is_empty() {
            return Some(rest);
        }
        rest.strip_prefix(b"/")
    }

    pub fn is_within(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }
}

impl From<&[u8]> for ProjectPath {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<&str> for ProjectPath {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl fmt::Display for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.to_str_lossy())
    }
}

impl fmt::Debug for ProjectPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.to_str_lossy())
    }
}

/// A path as it is serialised. JSON's strings hold only Unicode, so any other name is a list of
/// bytes.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Stored> for ProjectPath {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Text(text) => Self(text.into_bytes()),
            Stored::Bytes(bytes) => Self(bytes),
        }
    }
}

impl From<ProjectPath> for Stored {
    fn from(path: ProjectPath) -> Self {
        String::from_utf8(path.0).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.path),
            None => self.path.fmt(f),
        }
    }
}
