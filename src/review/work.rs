//! The journal, and a piece of work as it is shown.

use super::contents::Contents;
use super::net::{self, Certainty};
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::policy::config::Config;
use crate::policy::lifecycle::Mistake;
use crate::repo::project::Project;
use crate::store::{Filing, Life, Owner, Session, Shape, Store};
use crate::words;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};

pub struct Journal<'a> {
    pub store: &'a Store,
    pub project: &'a Project,
    pub config: &'a Config,
    pub(super) contents: Contents<'a>,
    /// Changes that still wait for another call. Until then, they are uncertain.
    held: BTreeMap<Owner, Vec<Filing>>,
}

#[derive(Debug, Serialize)]
pub struct Work {
    #[serde(flatten)]
    pub life: Life,
    pub updated: Option<Timestamp>,
    /// Its net changes.
    #[serde(serialize_with = "as_text")]
    pub files: BTreeSet<ProjectPath>,
    /// Files with changes that may be this work's or another's.
    #[serde(serialize_with = "as_text")]
    pub uncertain: BTreeSet<ProjectPath>,
    #[serde(rename = "changes", serialize_with = "as_changes")]
    pub filings: Vec<Filing>,
}

/// One step, by one call.
#[derive(Serialize)]
pub struct ShownChange<'f> {
    pub path: String,
    pub shape: Shape,
    pub program: &'f str,
    pub at: Timestamp,
    pub session: &'f str,
    pub harness: Option<&'f str>,
    pub agent: Option<&'f str>,
    pub worktree: &'f str,
    pub branch: Option<&'f str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uncertain: bool,
}

impl Work {
    pub fn changes(&self) -> impl Iterator<Item = ShownChange<'_>> {
        changes_in(&self.filings)
    }

    /// The files that git ignored when it last changed them.
    pub fn ignored(&self) -> BTreeSet<&ProjectPath> {
        let mut ignored = BTreeSet::new();
        for written in self.filings.iter().flat_map(|filing| &filing.writes) {
            match written.step {
                Some(step) if step.is_ignored() => ignored.insert(&written.path),
                _ => ignored.remove(&written.path),
            };
        }
        ignored
    }
}

fn changes_in(filings: &[Filing]) -> impl Iterator<Item = ShownChange<'_>> {
    filings.iter().flat_map(|filing| {
        filing.writes.iter().map(|written| ShownChange {
            path: written.path.to_string(),
            shape: written.shape,
            program: &written.program,
            at: filing.at,
            session: &filing.session,
            harness: filing.harness.as_deref(),
            agent: filing.agent.as_deref(),
            worktree: &filing.worktree,
            branch: filing.branch.as_deref(),
            uncertain: written.uncertain,
        })
    })
}

fn as_changes<S: Serializer>(filings: &[Filing], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(changes_in(filings))
}

fn as_text<S: Serializer>(paths: &BTreeSet<ProjectPath>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(ProjectPath::to_str_lossy))
}

impl<'a> Journal<'a> {
    pub fn open(store: &'a Store, project: &'a Project, config: &'a Config) -> Result<Self> {
        let mut held: BTreeMap<Owner, Vec<Filing>> = BTreeMap::new();
        for change in store.all_held()? {
            for claim in &change.claims {
                let mut filing = change.filing(claim);
                filing.writes.push(change.written(claim, false));
                held.entry(claim.owner.clone()).or_default().push(filing);
            }
        }
        Ok(Self {
            store,
            project,
            config,
            contents: Contents::new(store, project),
            held,
        })
    }

    pub fn life(&self, id: WorkId) -> Result<Life> {
        let life = self.store.life(id, self.config.idle)?;
        life.with_context(|| words::work::mistake(&Mistake::NoSuchWork(id)))
    }

    pub fn work(&self, id: WorkId) -> Result<Work> {
        self.with_changes(self.life(id)?)
    }

    /// What a command with no number means: the session's work, or else the latest.
    pub fn default_id(&self, session: &Session) -> Result<WorkId> {
        match session.active_or_last() {
            Some(id) => Ok(id),
            None => self.store.work_ids()?.pop().context("the journal is empty"),
        }
    }

    pub fn with_changes(&self, life: Life) -> Result<Work> {
        let mut filings = self.store.filings(life.id)?;
        if let Some(held) = self.held.get(&Owner::Work(life.id)) {
            filings.extend(held.iter().cloned());
            filings.sort_by_key(|filing| filing.at);
        }
        let last_event = life.events.iter().map(|event| event.at).max();
        Ok(Work {
            updated: last_event.max(filings.last().map(|filing| filing.at)),
            files: self.net_paths(&filings, Certainty::Certain),
            uncertain: self.net_paths(&filings, Certainty::Uncertain),
            life,
            filings,
        })
    }

    fn net_paths(&self, filings: &[Filing], certainty: Certainty) -> BTreeSet<ProjectPath> {
        let mut writes = filings.iter().flat_map(|filing| &filing.writes);
        if certainty == Certainty::Uncertain && !writes.any(|it| it.uncertain) {
            return BTreeSet::new();
        }
        let traces = net::traces(filings, certainty, &self.contents).into_iter();
        let changed = traces.filter(|trace| trace.is_net_change(&self.contents));
        changed.map(|trace| trace.path.clone()).collect()
    }

    /// What sessions changed with no work open.
    pub fn unfiled(&self) -> Result<BTreeSet<String>> {
        let mut unfiled = BTreeSet::new();
        for filings in self.store.unfiled()? {
            let files = self.net_paths(&filings, Certainty::Certain);
            unfiled.extend(files.iter().map(ProjectPath::to_string));
            let others = changes_in(&filings).filter(|change| change.shape != Shape::Path);
            unfiled.extend(others.map(|change| change.path));
        }
        Ok(unfiled)
    }
}
