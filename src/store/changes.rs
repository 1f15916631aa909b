//! The logs of changes: one for each work, and one for what each session did with none open.

use super::record::{Line, line_of};
use super::session::file_stem;
use super::{Locked, Store};
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::model::work::WorkId;
use anyhow::Result;
use gix::bstr::ByteSlice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};

/// Whom a change is filed under.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Work(WorkId),
    /// A session, with no work open.
    Unfiled(String),
}

pub fn changes_log(id: WorkId) -> String {
    format!("changes/{id}.jsonl")
}

fn unfiled_log(session: &str) -> String {
    format!("unfiled/{}.jsonl", file_stem(session))
}

fn log_of(owner: &Owner) -> String {
    match owner {
        Owner::Work(id) => changes_log(*id),
        Owner::Unfiled(session) => unfiled_log(session),
    }
}

/// What one call wrote in one checkout, as one scan saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filing {
    pub at: Timestamp,
    pub session: String,
    pub event: FilingKind,
    pub call: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    /// The checkout's path.
    pub worktree: String,
    pub branch: Option<String>,
    pub writes: Vec<Written>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FilingKind {
    /// These were seen to happen.
    Changed,
    /// These were let through, in a session that may never say what became of them.
    Allowed,
    /// It did say, so what the call was allowed no longer counts.
    Checked,
}

impl Filing {
    pub fn with_writes(&self, writes: Vec<Written>) -> Self {
        Self {
            session: self.session.clone(),
            call: self.call.clone(),
            harness: self.harness.clone(),
            agent: self.agent.clone(),
            worktree: self.worktree.clone(),
            branch: self.branch.clone(),
            writes,
            ..*self
        }
    }
}

impl Line for Filing {
    const EVENTS: &[&str] = &["changed", "allowed", "checked"];
}

/// Never a command line, which can hold secrets.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Written {
    pub path: ProjectPath,
    pub shape: Shape,
    pub program: String,
    /// `None` where only the name is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<Change>,
    /// It may be another work's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncertain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Path,
    Repository,
    /// Some of the files that match, which were not scanned.
    #[serde(other)]
    Pattern,
}

impl Store {
    /// What counts of a work's log, oldest first.
    pub fn filings(&self, id: WorkId) -> Result<Vec<Filing>> {
        Ok(that_count(self.read_log(&changes_log(id))?))
    }

    /// The same, for each work that changed one of these files.
    pub fn filings_with(&self, paths: &[&ProjectPath]) -> Result<Vec<(WorkId, Vec<Filing>)>> {
        let names = paths.iter().map(serde_json::to_vec);
        let names = names.collect::<Result<Vec<_>, _>>()?;
        let mut found = Vec::new();
        for stem in self.list("changes", ".jsonl")? {
            let Ok(id) = stem.parse().map(WorkId) else {
                continue;
            };
            let bytes = self.read(&changes_log(id))?.unwrap_or_default();
            // Searching is far quicker than decoding.
            if names.iter().any(|name| bytes.contains_str(name)) {
                found.push((id, that_count(self.decode_log(&changes_log(id), &bytes)?)));
            }
        }
        Ok(found)
    }

    /// Every session's changes that were made with no work open.
    pub fn unfiled(&self) -> Result<Vec<Vec<Filing>>> {
        let mut logs = Vec::new();
        for stem in self.list("unfiled", ".jsonl")? {
            logs.push(that_count(self.read_log(&format!("unfiled/{stem}.jsonl"))?));
        }
        Ok(logs)
    }
}

/// A write is listed once, though a hook that is installed twice or is killed may file it again.
fn that_count(mut filings: Vec<Filing>) -> Vec<Filing> {
    let mut checked_calls = HashSet::new();
    let mut seen_paths = HashSet::new();
    let has_allowed = filings.iter().any(|it| it.event == FilingKind::Allowed);
    for filing in filings.iter().filter(|_| has_allowed) {
        if filing.event == FilingKind::Checked {
            checked_calls.insert(filing.call.clone());
        } else if filing.event == FilingKind::Changed {
            let paths = filing.writes.iter().map(|it| it.path.clone());
            seen_paths.extend(paths.map(|path| (filing.call.clone(), path)));
        }
    }
    let mut listed = HashSet::new();
    for filing in &mut filings {
        let Filing { call, event, .. } = &*filing;
        let (call, is_allowed) = (call.clone(), *event == FilingKind::Allowed);
        filing.writes.retain(|written| {
            let is_superseded = is_allowed
                && (checked_calls.contains(&call)
                    || seen_paths.contains(&(call.clone(), written.path.clone())));
            // Contents can go back and forth, so the same step may truly come twice.
            let is_repeat =
                written.step.is_none() && !listed.insert((call.clone(), written.clone()));
            !is_superseded && !is_repeat
        });
    }
    filings.retain(|filing| !filing.writes.is_empty());
    filings.sort_by_key(|filing| filing.at);
    filings
}

impl Locked<'_> {
    pub fn file(&self, owner: &Owner, filing: &Filing) -> Result<()> {
        self.append(&log_of(owner), filing)?;
        match owner {
            Owner::Work(id) => self.add_touches(*id, filing),
            Owner::Unfiled(_) => Ok(()),
        }
    }

    /// Returns their paths.
    pub(super) fn adopt_unfiled(&self, session: &str, id: WorkId) -> Result<Vec<ProjectPath>> {
        let log = unfiled_log(session);
        let Some(lines) = self.read(&log)? else {
            return Ok(Vec::new());
        };
        let filings = that_count(self.decode_log(&log, &lines)?);
        self.disk.append(&changes_log(id), &lines)?;
        self.disk.remove(&log)?;
        for filing in &filings {
            self.add_touches(id, filing)?;
        }
        let writes = filings.into_iter().flat_map(|filing| filing.writes);
        let paths: BTreeSet<ProjectPath> = writes.map(|written| written.path).collect();
        Ok(paths.into_iter().collect())
    }
}

impl Store {
    /// For when the lock cannot be had. One append cannot mix with another.
    pub fn file_unlocked(&self, owner: &Owner, filing: &Filing) -> Result<()> {
        self.disk
            .append(&log_of(owner), &line_of(filing)?)
            .map(drop)
    }
}
