//! The journal, and a piece of work as it is shown.

use super::contents::Contents;
use super::git_log::GitLog;
use super::renames::Renames;
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::policy::config::Config;
use crate::policy::lifecycle::Mistake;
use crate::repo::layout::CheckoutId;
use crate::repo::project::Project;
use crate::store::{FiledWrite, Life, RenameScope, Session, Shape, Step, StepId, Store};
use crate::words;
use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Serialize, Serializer};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

/// A reader of one project's record, which every command of `review/` goes through.
pub struct Journal<'a> {
    pub store: &'a Store,
    pub project: &'a Project,
    pub config: &'a Config,
    /// The source of git's history. Without one, as in the hook, no commit but HEAD is known.
    pub(super) git_log: Option<&'a dyn GitLog>,
    pub contents: Contents<'a>,
    /// The latest steps, where they could not be written.
    pub(super) unrecorded: RefCell<Vec<(StepId, Step)>>,
    pub(super) renames: RefCell<HashMap<(CheckoutId, RenameScope), Renames>>,
    /// The time past which no more of a file's versions are read than it takes to compare it with
    /// git's.
    pub(super) deadline: Option<Instant>,
}

/// A piece of work with its changes, which is also the shape of its JSON.
#[derive(Debug, Serialize)]
pub struct Work {
    #[serde(flatten)]
    pub life: Life,
    pub updated: Option<Timestamp>,
    /// The files in which the work has a net change.
    #[serde(serialize_with = "as_text")]
    pub files: BTreeSet<ProjectPath>,
    /// Files with changes that may be this work's or another's.
    #[serde(serialize_with = "as_text")]
    pub uncertain: BTreeSet<ProjectPath>,
    #[serde(rename = "changes", serialize_with = "as_changes")]
    pub writes: Vec<FiledWrite>,
}

/// One write, by one call.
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
    /// Returns a time that no commit of the work is older than. A change is filed when its call
    /// ends, which may be after a commit.
    pub fn began(&self) -> Option<Timestamp> {
        let first_filed = self.writes.first()?.at;
        Some(
            self.life
                .started
                .map_or(first_filed, |started| started.min(first_filed)),
        )
    }

    pub fn changes(&self) -> impl Iterator<Item = ShownChange<'_>> {
        self.writes.iter().map(ShownChange::of)
    }

    /// Returns the files that git ignored when the work last changed them.
    pub fn ignored(&self) -> BTreeSet<&ProjectPath> {
        let mut ignored = BTreeSet::new();
        for write in &self.writes {
            match write.change {
                Some(change) if change.is_ignored() => ignored.insert(&write.path),
                _ => ignored.remove(&write.path),
            };
        }
        ignored
    }
}

impl<'f> ShownChange<'f> {
    fn of(write: &'f FiledWrite) -> Self {
        let author = &write.owner.author;
        Self {
            path: write.path.to_string(),
            shape: write.shape,
            program: &author.program,
            at: write.at,
            session: &author.session,
            harness: author.harness.as_deref(),
            agent: author.agent.as_deref(),
            worktree: &write.location.worktree,
            branch: write.location.branch.as_deref(),
            uncertain: !write.owner.is_certain,
        }
    }
}

fn as_changes<S: Serializer>(writes: &[FiledWrite], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(writes.iter().map(ShownChange::of))
}

fn as_text<S: Serializer>(paths: &BTreeSet<ProjectPath>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(ProjectPath::to_str_lossy))
}

impl<'a> Journal<'a> {
    pub fn open(store: &'a Store, project: &'a Project, config: &'a Config) -> Self {
        Self {
            store,
            project,
            config,
            git_log: None,
            contents: Contents::new(store, project),
            unrecorded: RefCell::default(),
            renames: RefCell::default(),
            deadline: None,
        }
    }

    /// Lets the journal read git's history.
    pub fn with_log(self, git_log: &'a dyn GitLog) -> Self {
        Self {
            git_log: Some(git_log),
            ..self
        }
    }

    /// Sets a limit on the time spent reading. The hook would rather be unsure whose some lines are
    /// than be slow.
    pub fn within(self, time: Duration) -> Self {
        Self {
            deadline: Some(Instant::now() + time),
            ..self
        }
    }

    /// Says whether the deadline, if there is one, is still ahead.
    pub fn has_time(&self) -> bool {
        self.deadline
            .is_none_or(|deadline| Instant::now() < deadline)
    }

    /// Drops the caches, after the timeline, the working tree or git has changed.
    pub fn forget_what_was_read(&self) {
        self.contents.refresh();
        self.renames.take();
    }

    /// Returns a work's life, or fails if there is no such work.
    pub fn life(&self, id: WorkId) -> Result<Life> {
        let life = self.store.life(id, self.config.idle)?;
        life.with_context(|| words::work::mistake(&Mistake::NoSuchWork(id)))
    }

    pub fn work(&self, id: WorkId) -> Result<Work> {
        self.with_changes(self.life(id)?)
    }

    /// Returns the work that a command with no number means: the session's, or else the latest.
    pub fn default_id(&self, session: &Session) -> Result<WorkId> {
        match session.active_or_last() {
            Some(id) => Ok(id),
            None => self.store.last_work()?.context("the journal is empty"),
        }
    }

    /// Reads the changes of the work that has this life.
    pub fn with_changes(&self, life: Life) -> Result<Work> {
        let mut writes = self.store.writes_of(life.id)?;
        for write in &mut writes {
            self.contents.follow_move(&mut write.location);
        }
        let last_event = life.events.iter().map(|event| event.at).max();
        Ok(Work {
            updated: last_event.max(writes.last().map(|write| write.at)),
            files: self.net_paths(
                writes.iter().filter(|write| write.owner.is_certain),
                Some(life.id),
            )?,
            uncertain: self
                .net_paths(writes.iter().filter(|write| !write.owner.is_certain), None)?,
            life,
            writes,
        })
    }

    /// Returns the paths that sessions changed with no work open.
    pub fn unfiled(&self) -> Result<BTreeSet<String>> {
        let mut by_session: BTreeMap<String, Vec<FiledWrite>> = BTreeMap::new();
        for write in self.store.unfiled()? {
            let session = write.owner.author.session.clone();
            by_session.entry(session).or_default().push(write);
        }
        let mut unfiled = BTreeSet::new();
        for writes in by_session.values() {
            let files =
                self.net_paths(writes.iter().filter(|write| write.owner.is_certain), None)?;
            unfiled.extend(files.iter().map(ProjectPath::to_string));
            let others = writes.iter().filter(|write| write.shape != Shape::Path);
            unfiled.extend(others.map(|write| write.path.to_string()));
        }
        Ok(unfiled)
    }
}
