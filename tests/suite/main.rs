//! Tests that drive the real binary, each in a scratch home with an empty environment.

mod afterwards;
mod commands;
mod config;
mod faults;
mod gate;
mod journal;
mod layout;
mod limits;
mod payloads;
mod properties;
mod scratch;
mod setup;
mod work;
