//! Small things to remember: which notices were given, that scanning is paused, and when work was
//! last taken back.

use super::record::line_of;
use super::{StepId, Store, age};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::time::Duration;

const SETBACK: &str = "setback.json";
const PAUSED: &str = "paused.json";
/// After a scan has run out of time, so that not every call pays for another that does.
pub const PAUSE: Duration = Duration::from_mins(10);

#[derive(Serialize, Deserialize)]
struct Pause {
    at: Timestamp,
    budget: Duration,
}

/// The latest step that may have taken a work's changes back.
#[derive(Serialize, Deserialize)]
struct Setback {
    step: u64,
}

impl Store {
    /// Notes such a step, so that the hook need not ask the database after every call.
    pub fn note_setback(&self, step: StepId) -> Result<()> {
        self.disk
            .replace(SETBACK, &line_of(&Setback { step: step.0 })?)
    }

    pub fn last_setback(&self) -> Option<StepId> {
        Some(StepId(self.read_json::<Setback>(SETBACK).ok()??.step))
    }

    pub fn is_marked_as_told(&self, name: &str) -> bool {
        self.disk.modified(&format!("told/{name}")).is_some()
    }

    /// Says whether this is the first time.
    pub fn mark_as_told(&self, name: &str) -> Result<bool> {
        let name = format!("told/{name}");
        let made = self
            .disk
            .open(&name, File::options().write(true).create_new(true));
        match made {
            Err(_) if self.disk.modified(&name).is_some() => Ok(false),
            made => made.map(|_| true),
        }
    }

    /// A larger budget is worth another try at once.
    pub fn is_scanning_paused(&self, budget: Duration) -> bool {
        let pause = self.read_json::<Pause>(PAUSED).ok().flatten();
        pause.is_some_and(|pause| age(pause.at) < PAUSE && budget <= pause.budget)
    }

    pub fn pause_scanning(&self, budget: Duration) -> Result<()> {
        let at = Timestamp::now();
        self.disk.replace(PAUSED, &line_of(&Pause { at, budget })?)
    }

    pub fn resume_scanning(&self) -> Result<()> {
        self.disk.remove(PAUSED)
    }
}
