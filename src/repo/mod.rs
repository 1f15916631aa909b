//! Projects, their checkouts and their config.

pub mod config;
pub mod locate;
pub mod project;
