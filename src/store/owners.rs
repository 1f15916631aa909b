//! Whose each change is, and what is filed under each work.

use super::sql::{Columns, Statements, Time};
use super::{FileChange, Location, Shape, StepId, Store, Transaction};
use crate::model::disk_form::DiskForm;
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::model::work::WorkId;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, ToSql, params};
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

impl Owner {
    pub fn work(&self) -> Option<WorkId> {
        match self {
            Self::Work(id) => Some(*id),
            Self::Unfiled(_) => None,
        }
    }
}

/// The call that made a change, or may have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Author {
    pub session: String,
    pub harness: Option<String>,
    pub agent: Option<String>,
    /// When the person sent the request that the call came under.
    pub request: Option<Timestamp>,
    pub call: String,
    /// The program's name. It is never a command line, which can hold secrets.
    pub program: String,
}

/// A work's share in a change.
#[derive(Clone, Debug, PartialEq)]
pub struct Ownership {
    /// The work, or `None` while the change is unfiled.
    pub work: Option<WorkId>,
    /// Whether the change is surely this owner's. If not, it may be another work's, or the
    /// person's.
    pub is_certain: bool,
    pub author: Author,
    /// The part of the change that is owned, if not all of it.
    pub part: Option<Change>,
}

/// One write that is filed under a work or a session.
#[derive(Clone, Debug, PartialEq)]
pub struct FiledWrite {
    pub at: Timestamp,
    pub location: Location,
    pub path: ProjectPath,
    pub shape: Shape,
    pub owner: Ownership,
    /// The step that it is on. This and `change` are `None` for a write that is only listed.
    pub step: Option<StepId>,
    pub change: Option<Change>,
    pub form_before: DiskForm,
}

/// Splits a change into its parts, each with its owners. A part that has none is the person's.
///
/// The owners come in the order of their parts.
pub fn parts<O>(
    whole: Change,
    owners: impl IntoIterator<Item = (Option<Change>, O)>,
) -> Vec<(Change, Vec<O>)> {
    let mut parts: Vec<(Change, Vec<O>)> = Vec::new();
    let mut reached = whole.before;
    for (part, owner) in owners {
        let part = part.unwrap_or(whole);
        match parts.last_mut() {
            Some((last, candidates)) if *last == part => candidates.push(owner),
            _ => {
                let gap = Change {
                    before: reached,
                    after: part.before,
                };
                parts.extend((gap.before != gap.after).then(|| (gap, Vec::new())));
                parts.push((part, vec![owner]));
                reached = part.after;
            }
        }
    }

    if reached != whole.after || parts.is_empty() {
        let rest = Change {
            before: reached,
            ..whole
        };
        parts.push((rest, Vec::new()));
    }
    parts
}

impl Transaction<'_> {
    pub(super) fn add_owners(
        &self,
        step: StepId,
        checkout: &CheckoutId,
        file: &FileChange,
    ) -> Result<()> {
        for (number, owner) in (0..).zip(&file.owners) {
            let author = &owner.author;
            self.0.run(
                "INSERT INTO owners (step, path, number, checkout, work, is_certain,
                                     session, harness, agent, request, call, program, part_before, part_after)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    step,
                    file.path,
                    number,
                    checkout,
                    owner.work,
                    owner.is_certain,
                    author.session,
                    author.harness,
                    author.agent,
                    author.request.map(Time),
                    author.call,
                    author.program,
                    owner.part.map(|part| part.before),
                    owner.part.map(|part| part.after),
                ],
            )?;
        }
        match &file.wait {
            Some(wait) => self.add_wait(step, &file.path, wait),
            None => Ok(()),
        }
    }

    /// Gives a change that is on the timeline the owners that `file` has now.
    pub fn replace_owners(
        &self,
        step: StepId,
        checkout: &CheckoutId,
        file: &FileChange,
    ) -> Result<()> {
        let change = (step, &file.path);
        self.0
            .run("DELETE FROM owners WHERE step = ? AND path = ?", change)?;
        self.0
            .run("DELETE FROM pending WHERE step = ? AND path = ?", change)?;
        self.add_owners(step, checkout, file)?;
        self.touch_works(file.owners.iter(), Timestamp::now())
    }

    /// Files a session's unfiled writes under a work, and returns their paths.
    pub(super) fn adopt_unfiled(&self, session: &str, id: WorkId) -> Result<Vec<ProjectPath>> {
        let mut paths: Vec<ProjectPath> = Vec::new();
        for table in ["owners", "listed"] {
            let sql = format!(
                "UPDATE {table} SET work = ? WHERE work IS NULL AND session = ? RETURNING path"
            );
            paths.extend(self.0.all(&sql, (id, session), |row| Ok(row.get(0)?))?);
        }
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }
}

impl Store {
    /// Returns what is filed under a work, oldest first.
    pub fn writes_of(&self, id: WorkId) -> Result<Vec<FiledWrite>> {
        self.query(|database| writes_where(database, "work = ?", &id))
    }

    /// Returns the paths that a session's next work would adopt.
    pub fn unfiled_paths(&self, session: &str) -> Result<Vec<ProjectPath>> {
        let sql = "SELECT path FROM owners WHERE work IS NULL AND session = ?1
            UNION SELECT path FROM listed WHERE work IS NULL AND session = ?1";
        let mut paths: Vec<ProjectPath> =
            self.query(|database| database.all(sql, [session], |row| Ok(row.get(0)?)))?;
        paths.sort_unstable();
        Ok(paths)
    }

    /// Returns the works that wrote a file with no scan to say how.
    pub fn works_that_only_named(&self, path: &ProjectPath) -> Result<BTreeSet<WorkId>> {
        let listed = self.query(|database| {
            super::listed::listed_where(database, "path = ? AND NOT is_only_allowed", path)
        })?;
        Ok(listed
            .iter()
            .filter_map(|(write, _)| write.owner.work)
            .collect())
    }

    /// Returns some of the files that a work has changed in a checkout.
    pub fn files_of(
        &self,
        id: WorkId,
        checkout: &CheckoutId,
        most: usize,
    ) -> Result<Vec<ProjectPath>> {
        let sql = "SELECT DISTINCT path FROM owners WHERE work = ? AND checkout = ? LIMIT ?";
        self.query(|database| {
            database.all(sql, (id, checkout, i64::try_from(most)?), |row| {
                Ok(row.get(0)?)
            })
        })
    }

    /// Returns the uncertain changes, oldest first, once for each candidate.
    pub fn uncertain(&self) -> Result<Vec<FiledWrite>> {
        self.query(|database| writes_where(database, "is_certain = ?", &false))
    }

    /// Returns what sessions wrote with no work open, oldest first.
    pub fn unfiled(&self) -> Result<Vec<FiledWrite>> {
        self.query(|database| writes_where(database, "work IS ?", &None::<WorkId>))
    }
}

/// Returns the scanned and the listed writes that pass an SQL test, oldest first.
fn writes_where(database: &Connection, test: &str, value: &dyn ToSql) -> Result<Vec<FiledWrite>> {
    let sql = format!(
        "SELECT at, steps.checkout, worktree, branch, path, work, is_certain,
                session, harness, agent, request, call, program, step,
                ifnull(part_before, before), ifnull(part_after, after), form_before
         FROM owners JOIN changes USING (path, checkout, step) JOIN steps ON id = step
         WHERE {test} ORDER BY step, path, number"
    );
    let mut writes = database.all(&sql, [value], |row| {
        let mut columns = Columns::of(row);
        Ok(FiledWrite {
            at: columns.time()?,
            location: columns.location()?,
            path: columns.take()?,
            shape: Shape::Path,
            owner: columns.ownership()?,
            step: columns.take()?,
            change: Some(columns.change()?),
            form_before: columns.take()?,
        })
    })?;

    let listed = super::listed::listed_where(database, test, value)?;
    if listed.is_empty() {
        return Ok(writes);
    }

    // What a call was allowed to write stands only for the files that no scan saw it change.
    let seen: HashSet<_> = writes.iter().map(call_and_path).collect();
    let standing = listed.into_iter().filter(|(write, is_only_allowed)| {
        !is_only_allowed || !seen.contains(&call_and_path(write))
    });
    for (write, _) in standing.collect::<Vec<_>>() {
        writes.insert(writes.partition_point(|other| other.at <= write.at), write);
    }
    Ok(writes)
}

fn call_and_path(write: &FiledWrite) -> (&str, &ProjectPath) {
    (&write.owner.author.call, &write.path)
}
