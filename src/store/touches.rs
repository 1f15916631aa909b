//! Which works may have uncommitted changes in a file. The hook can ask that of one file.
//!
//! Only certain changes count, and only until they are settled: long committed, or long gone.

use super::sql::{Columns, Statements, Time};
use super::{Store, Touchers, Transaction};
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::model::work::WorkId;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;

/// A file of one checkout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId {
    pub path: ProjectPath,
    pub checkout: CheckoutId,
}

impl Store {
    /// Returns the files that have touches, in order. With `except`, that session's don't count.
    pub fn touched_files(&self, except: Option<&str>) -> Result<Vec<FileId>> {
        let sql = "SELECT DISTINCT path, checkout FROM owners INDEXED BY touches
                   WHERE is_certain AND NOT is_settled AND session IS NOT ?";
        self.query(|database| {
            database.all(sql, [except], |row| {
                let (path, checkout) = (row.get(0)?, row.get(1)?);
                Ok(FileId { path, checkout })
            })
        })
    }

    /// Returns who has touched a file, however many their changes are.
    pub fn touchers(&self, path: &ProjectPath, checkout: &CheckoutId) -> Result<Touchers> {
        let sql = "SELECT session FROM owners INDEXED BY touches
                   WHERE is_certain AND NOT is_settled AND path = ? AND checkout = ? AND session > ?";
        let (first, second) = self.query(|database| {
            let first = database.value::<String>(sql, (path, checkout, ""))?;
            let second = match &first {
                Some(first) => database.value::<String>(sql, (path, checkout, first))?,
                None => None,
            };
            Ok((first, second))
        })?;
        Ok(match (first, second) {
            (None, _) => Touchers::NOBODY,
            (Some(only), None) => Touchers::only(&only),
            _ => Touchers::ANYBODY,
        })
    }

    /// Returns the last series of a file's changes that are uncertain or unfiled, as one.
    pub fn last_loose_run(&self, file: &FileId) -> Result<Option<Change>> {
        let sql = "SELECT before, after FROM changes CROSS JOIN owners USING (step, path)
                   WHERE path = ? AND changes.checkout = ? AND number = 0 AND (NOT is_certain OR work ISNULL)
                   ORDER BY step";
        let changes = self.query(|database| {
            database.all(sql, (&file.path, &file.checkout), |row| {
                Columns::of(row).change()
            })
        })?;
        let mut runs = Vec::new();
        for change in changes {
            change.join_to(&mut runs);
        }
        Ok(runs.pop())
    }
}

impl Transaction<'_> {
    /// Settles the works' changes to a file from before a time, but for those of some works.
    pub fn settle(&self, file: &FileId, before: Timestamp, except: &[WorkId]) -> Result<()> {
        self.0.run(
            "UPDATE owners INDEXED BY touches SET is_settled = 1
             WHERE is_certain AND NOT is_settled AND path = ? AND checkout = ?
               AND work NOTNULL AND work NOT IN (SELECT value FROM json_each(?))
               AND (SELECT at FROM steps WHERE id = step) < ?",
            (
                &file.path,
                &file.checkout,
                serde_json::to_string(except)?,
                Time(before),
            ),
        )
    }
}
