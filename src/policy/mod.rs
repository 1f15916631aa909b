//! The rule.

pub mod rule;
