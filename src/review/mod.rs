//! Reading the record back: each work's net change, apart from everyone else's.

pub mod blame;
pub mod commit;
mod contents;
mod diff;
mod edit;
mod history;
mod holders;
mod merge;
mod net;
mod parallel;
pub mod patch;
mod prune;
mod remainder;
mod selection;
mod uncommitted;
pub mod undo;
mod work;

pub use diff::{Diff, FileDiff};
pub use holders::Holders;
pub use merge::hunks;
pub use selection::{Choice, Remarks};
pub use work::{Journal, ShownChange, Work};
