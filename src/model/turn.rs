//! What one turn of an agent's did, as the person is told at its end.

use super::path::ProjectPath;
use super::work::Summary;

/// The changes of one turn, by work.
#[derive(Default)]
pub struct Turn {
    pub works: Vec<WorkSize>,
    /// The files that the turn changed with no work open.
    pub unfiled: Vec<ProjectPath>,
    /// The files whose uncommitted changes the turn took away, and the first step that did.
    pub discarded: Option<(Vec<ProjectPath>, u64)>,
}

/// A work that the turn added to, and all that it now comes to.
pub struct WorkSize {
    pub work: Summary,
    pub files: usize,
    /// The lines that it adds and removes, unless there are too many to count in time.
    pub lines: Option<(usize, usize)>,
    pub uncertain: Vec<ProjectPath>,
}
