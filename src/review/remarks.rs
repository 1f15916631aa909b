//! What is said of the files that a command leaves out.

use super::contents::Missing;
use crate::model::path::ProjectPath;
use crate::model::wording::{first_few, printable};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

/// Files, by what is to be said of them.
#[derive(Debug, Default)]
pub struct Remarks(BTreeMap<Remark, BTreeSet<ProjectPath>>);

/// A reason why a command leaves a file out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Uncertain,
    NotScanned,
    InWorktree(PathBuf),
    InRepository(PathBuf),
    Missing(Missing),
    Discarded,
    PartlyDiscarded,
    IgnoredByNow,
    /// The index has the file as `skip-worktree` or `assume-unchanged`.
    Flagged,
    MovedIn,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Uncertain => f.write_str(
                "uncertain, as others may have made these changes (`workgate move uncertain N` settles that, and --uncertain takes them in)",
            ),
            Self::NotScanned => f.write_str("changes here were not scanned"),
            Self::InWorktree(path) => {
                let path = printable(&path.to_string_lossy());
                write!(f, "in the worktree {path} (run this there too)")
            }
            Self::InRepository(path) => {
                let path = printable(&path.to_string_lossy());
                write!(f, "in the repository {path} (run this there too)")
            }
            Self::Missing(why) => why.fmt(f),
            Self::Discarded => f.write_str("the working tree no longer has this change"),
            Self::PartlyDiscarded => f.write_str("only the lines that the working tree no longer has"),
            Self::IgnoredByNow => f.write_str("ignored by now"),
            Self::Flagged => f.write_str(
                "git is told to pass over its changes (skip-worktree or assume-unchanged)",
            ),
            Self::MovedIn => f.write_str(
                "moved here from an ignored or outside place, so this may be the only copy",
            ),
        }
    }
}

impl Remarks {
    pub fn add(&mut self, remark: Remark, path: &ProjectPath) {
        self.0.entry(remark).or_default().insert(path.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns a line for each remark.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|(remark, paths)| format!("{}: {remark}", first_few(&Vec::from_iter(paths))))
    }
}
