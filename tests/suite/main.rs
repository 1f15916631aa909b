//! Tests that drive the real binary, each in a scratch home with an empty environment.

// These need bash and git. What must also hold on Windows is in `tests/portable`.
#![cfg(unix)]

mod afterwards;
mod attribution;
mod blame;
mod branches;
mod cases;
mod commands;
mod comments;
mod commit;
mod commit_rules;
mod config;
mod contents;
mod conversation;
mod copies;
mod diff;
mod doctor;
mod entries;
mod expectations;
#[cfg(debug_assertions)]
mod failures;
mod faults;
mod file_tools;
mod floods;
mod formatters;
mod gate;
mod git_hooks;
mod git_moves;
mod ground;
mod harnesses;
mod histories;
mod holders;
mod interruptions;
mod journal;
mod layout;
mod limits;
mod losses;
mod merges;
mod migration;
mod moves;
mod narrowing;
mod overlap;
mod ownership;
mod payloads;
mod powershell;
mod prompts;
mod properties;
mod prune;
mod pwsh;
mod remedies;
mod repositories;
mod restore;
mod reversals;
mod scratch;
mod setup;
mod sharing;
mod stage;
mod stand_in;
mod status;
mod timeline;
mod turns;
mod undo;
mod undo_safety;
mod work;
