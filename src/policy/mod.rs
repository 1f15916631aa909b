//! The rule and the work life cycle. All of it is pure: what it needs to know arrives as facts.
//!
//! ```text
//! (plan, active work, config) -> verdict -> decision and transitions
//! ```

pub mod config;
pub mod lifecycle;
pub mod plan;
pub mod precious;
pub mod rule;
#[cfg(test)]
mod tests;
pub mod verdict;
