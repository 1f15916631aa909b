//! Finding what a call changed.

pub mod scan;
