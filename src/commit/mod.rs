//! Turning works into git commits.
//!
//! A [`plan`] puts the works in an order, with a [`draft`] of each commit. Nothing has changed so
//! far. [`commit`] then makes one, and lives with what git's hooks do meanwhile.

mod draft;
mod git_hooks;
mod message;
mod plan;
mod retraction;
mod staging;

pub use draft::{Destination, Draft, draft_commit};
pub use git_hooks::{CommitRequest, commit};
pub use message::default_message;
pub use plan::{CommitPlan, plan_commits};
pub use retraction::{Tip, retract, tip};
pub use staging::unstage;
