//! Projects, their checkouts and their config, and what git knows of them.
//!
//! Nothing here starts a process, or runs anything that a repository configures.

pub mod checkout;
pub mod config;
pub mod excludes;
pub mod git;
pub mod head;
mod installation;
pub mod layout;
pub mod locate;
pub mod project;
pub mod protections;
pub mod replace;
pub mod resolve;
pub mod rules;
mod state_folder;
pub mod trees;
