//! Plain types that the other modules share. Nothing here does I/O, or knows clap or a harness's
//! JSON.

pub mod call;
pub mod comment;
mod digest;
pub mod disk_form;
pub mod effects;
pub mod globs;
pub mod limits;
pub mod moment;
pub mod moves;
pub mod path;
pub mod path_rules;
pub mod target;
pub mod text;
pub mod turn;
pub mod version;
pub mod wording;
pub mod work;

pub use digest::digest;
