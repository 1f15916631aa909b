//! The timeline: every change that was seen to a file, whoever made it.
//!
//! A step is what one cause did to some files between two scans. Steps are only ever added, and a
//! file's steps leave no gap. Whose each change is, is a separate fact: see `owners.rs`.

use super::sql::{Statements, Time};
use super::{Ownership, Store, Transaction, Wait};
use crate::model::disk_form::DiskForm;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::repo::checkout::Checkout;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

/// A step's number on the timeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct StepId(pub u64);

impl fmt::Display for StepId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Who or what made a step's changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Person,
    /// Git moved the files from one committed version to another.
    Git,
    /// An agent's tool call, if any of those that were under way did run.
    Call,
    /// `workgate undo` or `restore`.
    Workgate,
}

/// Where something was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub checkout: CheckoutId,
    /// The checkout's path at the time.
    pub worktree: String,
    pub branch: Option<String>,
}

impl Location {
    pub fn of(checkout: &Path) -> Self {
        Self {
            checkout: CheckoutId::of(checkout),
            worktree: checkout.to_string_lossy().into_owned(),
            branch: Checkout::new(checkout).branch(),
        }
    }
}

/// The changes that one cause made between two scans.
#[derive(Clone, Debug)]
pub struct Step {
    pub at: Timestamp,
    pub cause: Cause,
    pub location: Location,
    pub files: Vec<FileChange>,
}

/// What a step did to one file, and whose that is.
#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: ProjectPath,
    pub change: Change,
    pub form_before: DiskForm,
    /// Whose the change is: one owner if that is certain, and none if it is the person's or git's.
    pub owners: Vec<Ownership>,
    /// What is known so far, while the owners depend on a call that is not over.
    pub wait: Option<Wait>,
}

impl FileChange {
    pub fn unowned(path: ProjectPath, change: Change) -> Self {
        Self {
            path,
            change,
            form_before: DiskForm::default(),
            owners: Vec::new(),
            wait: None,
        }
    }

    /// Says whether the change has an owner, or waits for a call that may become one.
    pub fn is_claimed(&self) -> bool {
        !self.owners.is_empty() || self.wait.is_some()
    }
}

/// Sorts the changes that were found together into steps, one for each time, cause and call.
#[derive(Default)]
pub struct StepSorter(BTreeMap<StepKey, Vec<FileChange>>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StepKey {
    at: Timestamp,
    turn: usize,
    cause: Cause,
    calls: Vec<String>,
}

impl StepSorter {
    /// Adds a file change. Of several changes to one file, each must have a higher `turn` than the
    /// one before.
    pub fn add(&mut self, at: Timestamp, turn: usize, cause: Cause, file: FileChange) {
        let owning = file.owners.iter().map(|owner| &owner.author.call);
        let awaited = file.wait.iter().flat_map(|wait| &wait.waits_for);
        let key = StepKey {
            at,
            turn,
            cause,
            calls: owning.chain(awaited).cloned().collect(),
        };
        self.0.entry(key).or_default().push(file);
    }

    /// Returns the steps, oldest first.
    pub fn finish(self, location: &Location) -> Vec<Step> {
        let steps = self.0.into_iter().map(|(key, mut files)| {
            files.sort_by(|a, b| a.path.cmp(&b.path));
            Step {
                at: key.at,
                cause: key.cause,
                location: location.clone(),
                files,
            }
        });
        steps.collect()
    }
}

impl Transaction<'_> {
    /// Adds a step. If it finds a file otherwise than the timeline left it, the person's step that
    /// leads there is added first.
    pub fn add_step(&self, step: &Step) -> Result<StepId> {
        let versions = step
            .files
            .iter()
            .map(|file| (&file.path, file.change.before));
        self.close_gaps(step.at, &step.location, versions)?;
        self.insert(step)
    }

    /// Adds a step of the person's that takes files to these versions, if the timeline left any of
    /// them otherwise.
    pub(super) fn close_gaps<'p>(
        &self,
        at: Timestamp,
        location: &Location,
        versions: impl Iterator<Item = (&'p ProjectPath, Version)>,
    ) -> Result<()> {
        let mut files = Vec::new();
        for (path, after) in versions {
            let last: Option<Version> = self.0.value(
                "SELECT after FROM changes WHERE path = ? AND checkout = ? ORDER BY step DESC LIMIT 1",
                (path, &location.checkout),
            )?;
            // A file that was not read may well have been the same.
            if let Some(before) = last.filter(|last| last.surely_differs_from(after)) {
                files.push(FileChange::unowned(path.clone(), Change { before, after }));
            }
        }
        if !files.is_empty() {
            self.insert(&Step {
                at,
                cause: Cause::Person,
                location: location.clone(),
                files,
            })?;
        }
        Ok(())
    }

    fn insert(&self, step: &Step) -> Result<StepId> {
        let Location {
            checkout,
            worktree,
            branch,
        } = &step.location;
        self.0.run(
            "INSERT INTO steps (at, cause, checkout, worktree, branch) VALUES (?, ?, ?, ?, ?)",
            (Time(step.at), step.cause, checkout, worktree, branch),
        )?;
        let id = StepId(self.0.last_insert_rowid().try_into()?);
        for file in &step.files {
            let Change { before, after } = file.change;
            self.0.run(
                "INSERT INTO changes (path, checkout, step, before, after, form_before) VALUES (?, ?, ?, ?, ?, ?)",
                params![file.path, checkout, id, before, after, file.form_before],
            )?;
            self.add_owners(id, checkout, file)?;
        }
        self.touch_works(step.files.iter().flat_map(|file| &file.owners), step.at)?;
        Ok(id)
    }

    /// Replaces a version that was only noted, `names.before`, with what it proved to be when read.
    pub fn name_version(
        &self,
        checkout: &CheckoutId,
        path: &ProjectPath,
        names: Change,
    ) -> Result<()> {
        self.0.run(
            "UPDATE changes SET after = ? WHERE path = ? AND checkout = ? AND after = ?",
            (names.after, path, checkout, names.before),
        )
    }

    pub(super) fn changed_paths(&self, checkout: &CheckoutId) -> Result<Vec<ProjectPath>> {
        let sql = "SELECT DISTINCT path FROM changes WHERE checkout = ?";
        self.0.all(sql, [checkout], |row| Ok(row.get(0)?))
    }

    pub(super) fn last_step(&self) -> Result<StepId> {
        last_step(self.0)
    }
}

fn last_step(database: &Connection) -> Result<StepId> {
    Ok(database
        .value("SELECT max(id) FROM steps", [])?
        .unwrap_or_default())
}

impl Store {
    /// Returns the number of the latest step, or 0.
    pub fn last_step(&self) -> Result<StepId> {
        self.query(last_step)
    }

    /// Returns what a checkout's steps after `step` left of each file, oldest first.
    pub(super) fn versions_since(
        &self,
        checkout: &CheckoutId,
        step: StepId,
    ) -> Result<Vec<(ProjectPath, Version)>> {
        let sql = "SELECT path, after FROM changes INDEXED BY changes_by_step
                   WHERE step > ? AND checkout = ? ORDER BY step";
        self.query(|database| {
            database.all(sql, (step, checkout), |row| Ok((row.get(0)?, row.get(1)?)))
        })
    }
}
