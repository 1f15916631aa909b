//! Plain types that the other modules share.

pub mod call;
pub mod globs;
pub mod limits;
pub mod text;
pub mod wording;
