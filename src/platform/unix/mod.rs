//! Linux and macOS.

pub mod stack;
