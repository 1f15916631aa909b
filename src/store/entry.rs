//! The lines of a work's log.

use super::Journal;
use super::session::file_stem;
use crate::model::target::Target;
use crate::model::work::WorkId;
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub at: Timestamp,
    pub session: String,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Started {
        title: String,
        scope: Vec<String>,
    },
    Noted {
        text: String,
    },
    Scoped {
        globs: Vec<String>,
    },
    Parked {
        why: Option<String>,
    },
    Resumed,
    Ended {
        outcome: Option<String>,
    },
    /// The gate passed these writes. They may never have run.
    Allowed(Filing),
    /// These were seen to have happened.
    Changed(Filing),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filing {
    pub call: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    /// The checkout's path.
    pub worktree: String,
    pub branch: Option<String>,
    pub writes: Vec<Written>,
}

/// Never contents or a command line, which can hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Written {
    pub path: String,
    pub shape: Shape,
    pub program: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Path,
    /// Some of the files that match.
    Pattern,
    Repository,
}

impl From<&Target> for Written {
    fn from(target: &Target) -> Self {
        let shape = if target.is_repository() {
            Shape::Repository
        } else if target.path.is_known() && !target.path.is_empty() {
            Shape::Path
        } else {
            Shape::Pattern
        };
        Self {
            path: target.shown_path(),
            shape,
            program: target.program.clone(),
        }
    }
}

pub(super) fn work_log(id: WorkId) -> String {
    format!("work/{id}.jsonl")
}

pub(super) fn unfiled_log(session: &str) -> String {
    format!("unfiled/{}.jsonl", file_stem(session))
}

impl Journal {
    /// Adds to a work's log, or with no work to the session's unfiled changes.
    pub fn record(&self, work: Option<WorkId>, session: &str, event: Event) -> Result<()> {
        let log = work.map_or_else(|| unfiled_log(session), work_log);
        self.append(
            &log,
            &Entry {
                at: Timestamp::now(),
                session: session.into(),
                event,
            },
        )
    }
}
