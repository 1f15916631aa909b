//! Reading the logs back. This is also the shape of `show --json`.

use super::entry::work_log;
use super::{Entry, Event, Journal, Shape};
use crate::model::work::WorkId;
use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

#[derive(Debug, Serialize)]
pub struct Work {
    pub id: WorkId,
    pub title: String,
    pub state: State,
    /// The session that holds it.
    pub session: Option<String>,
    pub started: Option<Timestamp>,
    pub updated: Option<Timestamp>,
    pub scope: Vec<String>,
    pub outcome: Option<String>,
    pub files: BTreeSet<String>,
    /// Its life cycle and notes.
    pub events: Vec<Entry>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Open,
    Parked,
    Ended,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub path: String,
    pub shape: Shape,
    pub program: String,
    pub at: Timestamp,
    pub session: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    pub worktree: String,
    pub branch: Option<String>,
}

impl Journal {
    pub fn work_ids(&self) -> Vec<WorkId> {
        let mut ids: Vec<WorkId> = self
            .list("work", ".jsonl")
            .iter()
            .filter_map(|stem| stem.parse().ok().map(WorkId))
            .collect();
        ids.sort_unstable();
        ids
    }

    pub fn work(&self, id: WorkId, idle: Duration) -> Result<Work> {
        ensure!(
            self.has(&work_log(id)),
            "there is no work {id}; `workgate log` lists what there is"
        );
        let entries: Vec<Entry> = self.read_lines(&work_log(id))?;
        let changes = self.changes_in(&entries)?;
        let mut work = Work {
            id,
            title: "(title lost)".into(),
            state: State::Parked,
            session: None,
            started: entries.first().map(|entry| entry.at),
            updated: entries.iter().map(|entry| entry.at).max(),
            scope: Vec::new(),
            outcome: None,
            files: changes
                .iter()
                .filter(|change| change.shape == Shape::Path)
                .map(|change| change.path.clone())
                .collect(),
            events: Vec::new(),
            changes,
        };
        let mut last_holder = None;
        for entry in entries {
            match &entry.event {
                Event::Started { title, scope } => {
                    (work.title, work.scope, last_holder) =
                        (title.clone(), scope.clone(), Some(entry.session.clone()));
                }
                Event::Resumed => {
                    (work.state, work.outcome, last_holder) =
                        (State::Parked, None, Some(entry.session.clone()))
                }
                Event::Ended { outcome } => {
                    (work.state, work.outcome) = (State::Ended, outcome.clone())
                }
                Event::Scoped { globs } => work.scope.extend(globs.iter().cloned()),
                Event::Noted { .. } | Event::Parked { .. } => {}
                Event::Allowed(_) | Event::Changed(_) => continue,
            }
            work.events.push(entry);
        }
        if let Some(holder) = last_holder
            && self
                .session(&holder)?
                .work
                .is_some_and(|held| held.id == id)
            && !self.is_idle(id, idle)
        {
            (work.state, work.session) = (State::Open, Some(holder));
        }
        Ok(work)
    }

    /// Every session's changes that were made with no work open.
    pub fn unfiled(&self) -> Result<BTreeSet<String>> {
        let logs = self
            .list("unfiled", ".jsonl")
            .into_iter()
            .map(|stem| self.unfiled_in(&format!("unfiled/{stem}.jsonl")));
        Ok(logs
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    pub(super) fn unfiled_in(&self, log: &str) -> Result<Vec<String>> {
        let paths = self
            .changes_in(&self.read_lines(log)?)?
            .into_iter()
            .map(|change| change.path);
        Ok(paths.collect::<BTreeSet<_>>().into_iter().collect())
    }

    /// A write that was only let through counts unless its session would have confirmed it.
    fn changes_in(&self, entries: &[Entry]) -> Result<Vec<Change>> {
        let mut confirming: HashMap<&str, bool> = HashMap::new();
        for Entry { session, event, .. } in entries {
            if matches!(event, Event::Changed(_)) {
                confirming.insert(session, true);
            } else if matches!(event, Event::Allowed(_))
                && !confirming.contains_key(session.as_str())
            {
                confirming.insert(session, self.session(session)?.confirms);
            }
        }
        let mut seen = HashSet::new();
        let mut changes = Vec::new();
        for Entry { at, session, event } in entries {
            let filing = match event {
                Event::Changed(filing) => filing,
                Event::Allowed(filing) if !confirming[session.as_str()] => filing,
                _ => continue,
            };
            let new = filing
                .writes
                .iter()
                .filter(|written| seen.insert((&filing.call, *written)));
            changes.extend(new.map(|written| Change {
                path: written.path.clone(),
                shape: written.shape,
                program: written.program.clone(),
                at: *at,
                session: session.clone(),
                harness: filing.harness.clone(),
                agent: filing.agent.clone(),
                worktree: filing.worktree.clone(),
                branch: filing.branch.clone(),
            }));
        }
        Ok(changes)
    }
}
