//! What a review needs to know of git's history.
//!
//! Finding that out takes running git, which the hook never does. So it is behind a trait, and only
//! the commands give their journal one.

use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::repo::git::Git;
use crate::repo::head::Commit;
use anyhow::Result;
use jiff::Timestamp;

/// A source of what recent commits changed.
pub trait GitLog: Sync {
    /// Returns the changes to `paths`, or with none to all files, oldest first. A merge has only
    /// the files that differ from every parent.
    fn changes_since(
        &self,
        repository: &Git,
        since: Timestamp,
        tips: Tips,
        paths: &[ProjectPath],
    ) -> Result<Vec<LoggedChange>>;

    /// Returns the renames by which a file came to its name.
    fn moves_since(
        &self,
        repository: &Git,
        since: Timestamp,
        path: &ProjectPath,
    ) -> Result<Vec<LoggedChange>>;

    /// Returns the commit that HEAD's first-parent line had reached by `since`, or else its first
    /// commit. Returns `None` if there are no commits since.
    fn start_of_history(&self, repository: &Git, since: Timestamp) -> Result<Option<Commit>>;
}

/// Whose history to read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tips {
    Head,
    Branches,
    Commit(Commit),
}

/// One file of one commit.
pub struct LoggedChange {
    pub commit: Commit,
    pub path: ProjectPath,
    pub moved_from: Option<ProjectPath>,
    /// The change from the commit's first parent.
    pub change: Change,
}
