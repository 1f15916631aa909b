//! Writes that are filed by name alone, with no versions, and so are on no step.
//!
//! They are a call's operations on the repository, and its write targets where no scan can vouch.

use super::sql::{Columns, Statements, Time};
use super::{FiledWrite, Transaction};
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use anyhow::Result;
use rusqlite::{Connection, ToSql, params};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// What the path of a filed write stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Path,
    Repository,
    /// Some of the files that match, which were not scanned.
    #[serde(other)]
    Pattern,
}

/// What is known of a call whose writes are listed.
#[derive(Clone, Copy, PartialEq)]
pub enum Evidence {
    /// It was let through, in a session that may never say what became of it.
    Allowed,
    Ran,
}

impl Transaction<'_> {
    /// Files writes by name alone.
    pub fn list(&self, writes: &[FiledWrite], evidence: Evidence) -> Result<()> {
        for write in writes {
            let location = &write.location;
            let author = &write.owner.author;
            self.0.run(
                "INSERT INTO listed (at, checkout, worktree, branch, path, shape, work, is_certain,
                                     is_only_allowed, session, harness, agent, request, call, program)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    Time(write.at),
                    location.checkout,
                    location.worktree,
                    location.branch,
                    write.path,
                    write.shape,
                    write.owner.work,
                    write.owner.is_certain,
                    evidence == Evidence::Allowed,
                    author.session,
                    author.harness,
                    author.agent,
                    author.request.map(Time),
                    author.call,
                    author.program,
                ],
            )?;
            self.touch_works([&write.owner].into_iter(), write.at)?;
        }
        Ok(())
    }

    /// Gives a work's listed writes to a path to another work, or with none, drops them.
    pub fn move_listed(&self, path: &ProjectPath, from: WorkId, to: Option<WorkId>) -> Result<()> {
        match to {
            Some(to) => self.0.run(
                "UPDATE listed SET work = ? WHERE work = ? AND path = ?",
                (to, from, path),
            ),
            None => self.0.run(
                "DELETE FROM listed WHERE work = ? AND path = ?",
                (from, path),
            ),
        }
    }

    /// Withdraws what a call was allowed to write, once scans can say what it did.
    pub fn unlist(&self, call: &str) -> Result<()> {
        self.0.run(
            "DELETE FROM listed WHERE is_only_allowed AND call = ?",
            [call],
        )
    }
}

/// Returns the writes that pass a test, oldest first, and says of each whether it was only allowed.
pub fn listed_where(
    database: &Connection,
    test: &str,
    value: &dyn ToSql,
) -> Result<Vec<(FiledWrite, bool)>> {
    let sql = format!(
        "SELECT at, checkout, worktree, branch, path, shape, work, is_certain,
                session, harness, agent, request, call, program, is_only_allowed
         FROM listed WHERE {test} ORDER BY id"
    );
    let mut listed = database.all(&sql, [value], |row| {
        let mut columns = Columns::of(row);
        let write = FiledWrite {
            at: columns.time()?,
            location: columns.location()?,
            path: columns.take()?,
            shape: columns.take()?,
            owner: columns.ownership()?,
            step: None,
            change: None,
            form_before: Default::default(),
        };
        Ok((write, columns.take()?))
    })?;

    // A call may name a thing twice, and a hook that is installed twice lists it again.
    let mut known = HashSet::new();
    listed.retain(|(write, _)| {
        let owner = &write.owner;
        known.insert((
            write.path.clone(),
            write.shape,
            owner.work,
            owner.is_certain,
            owner.author.clone(),
        ))
    });
    Ok(listed)
}
