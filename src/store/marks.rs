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
/// How long full scans pause after one has run out of time, so that not every call pays for another
/// that does.
pub const PAUSE: Duration = Duration::from_mins(10);

#[derive(Serialize, Deserialize)]
struct Pause {
    at: Timestamp,
    budget: Duration,
}

/// The latest step that may have taken a work's changes back.
#[derive(Default, Serialize, Deserialize)]
struct Setback {
    step: u64,
    /// The session that made it, and so knows of it.
    session: Option<String>,
    /// The latest such step that is not that session's.
    earlier_step: u64,
}

impl Store {
    /// Notes a step that may have taken a work's changes back, so that the hook need not ask the
    /// database after every call.
    pub fn note_setback(&self, step: StepId, session: Option<&str>) -> Result<()> {
        let earlier_step = session.map_or(0, |session| self.last_setback(session).0);
        let setback = Setback {
            step: step.0,
            session: session.map(String::from),
            earlier_step,
        };
        self.disk.replace(SETBACK, &line_of(&setback)?)
    }

    /// Returns the latest step that may have taken changes back without a session's knowing, or
    /// step 0.
    pub fn last_setback(&self, session: &str) -> StepId {
        let last: Setback = self.read_json(SETBACK).ok().flatten().unwrap_or_default();
        StepId(if last.session.as_deref() == Some(session) {
            last.earlier_step
        } else {
            last.step
        })
    }

    pub fn is_marked_as_told(&self, name: &str) -> bool {
        self.disk.modified(&format!("told/{name}")).is_some()
    }

    /// Notes that a notice has been given, and says whether this is the first time.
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

    /// Says whether a scan ran out of time lately with at least this budget. A larger budget is
    /// worth another try at once.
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
