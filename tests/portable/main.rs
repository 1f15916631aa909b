//! The real binary, with no shell and no git, so that these run on every system and under wine.

mod paths;
mod promises;
mod record;
mod scratch;
mod setup;
