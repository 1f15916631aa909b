//! The fuzz targets that are built into the library, as they need what it keeps private.

pub mod migration;
mod sample;
pub mod store;
pub mod weave;
