//! Reading the record back: each work's change, apart from everyone else's.
//!
//! A file's steps are gathered into a [`lineage`], and [`woven`] with their contents. Every command
//! then asks that weave, so no two of them can disagree.

mod authors;
pub mod blame;
mod changesets;
pub mod commit_log;
pub mod contents;
mod diff;
pub mod git_log;
mod history;
pub mod hunks;
pub mod lineage;
mod moves;
mod net;
pub mod obstacle;
mod parallel;
pub mod patch;
mod prune;
mod rejection;
mod remarks;
mod renames;
mod restore;
pub mod rewrite;
pub mod seen;
mod selection;
mod setbacks;
mod shown_step;
mod spelling;
mod standing;
mod turn;
mod uncommitted;
mod undo;
mod unowned;
mod window;
mod work;
pub mod woven;

pub use changesets::Changeset;
pub use diff::{Diff, FileDiff};
pub use moves::Owners;
pub use remarks::{Remark, Remarks};
pub use restore::Point;
pub use selection::Choice;
pub use shown_step::ShownStep;
pub use standing::{Assessment, Standing};
pub use uncommitted::{Side, Touch, Touched};
pub use work::{Journal, ShownChange, Work};

/// The programs that workgate's own changes are put down to.
pub const UNDO: &str = "workgate undo";
pub const RESTORE: &str = "workgate restore";
pub const GIT_HOOK: &str = "git hook";
