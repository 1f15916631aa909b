//! Tests that drive the real binary, each in a scratch home with an empty environment.

mod afterwards;
mod attribution;
mod commands;
mod commit;
mod config;
mod contents;
mod diff;
mod faults;
mod gate;
mod git_moves;
mod histories;
mod holders;
mod journal;
mod layout;
mod limits;
mod migration;
mod payloads;
mod properties;
mod repositories;
mod scratch;
mod setup;
mod sharing;
mod stage;
mod status;
mod undo;
mod work;
