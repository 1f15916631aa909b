//! The workings of the `workgate` executable. **This is not an API**: what is public here serves the executable, its
//! tests and its fuzz targets, and may change in any release.
//!
//! ```text
//! bytes -> provider -> Call -> classify -> Effects -> gate -> Answer -> provider -> bytes
//! ```
#![doc(hidden)]

pub mod call;
pub mod classify;
pub mod cli;
mod config;
mod gate;
mod globs;
mod hook;
mod journal;
mod machine;
mod project;
mod provider;
mod scan;
mod setup;
mod target;
mod wording;
