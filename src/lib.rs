//! The workings of the `workgate` executable. **This is not an API**: what is public here serves the executable, its
//! tests and its fuzz targets, and may change in any release.
//!
//! ```text
//! bytes -> harness -> Call -> classify -> Effects -> policy -> Answer -> harness -> bytes
//! ```
#![doc(hidden)]

pub mod classify;
pub mod cli;
mod commit;
#[cfg(feature = "fuzz")]
#[path = "../fuzz/private.rs"]
pub mod fuzz;
mod git_process;
mod harness;
mod hook;
pub mod model;
mod observe;
pub mod platform;
mod policy;
mod repo;
mod review;
mod screen;
mod setup;
mod store;
mod weave;
mod words;
