//! Reading the record back: each work's net change, apart from everyone else's.

mod contents;
mod merge;
mod net;
mod work;

pub use merge::hunks;
pub use work::{Change, Journal, Work};
