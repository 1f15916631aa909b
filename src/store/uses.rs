//! Which changes use which copies.

use super::sql::{Columns, Statements, Time};
use super::{FileId, Store};
use crate::model::disk_form::DiskForm;
use crate::model::path::ProjectPath;
use crate::model::version::ContentId;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::ToSql;

/// A change that needs a copy.
pub struct Use {
    pub id: ContentId,
    pub file: FileId,
    pub at: Timestamp,
    /// The version of the file before this one, if the change has that too.
    pub previous: Option<ContentId>,
}

impl Store {
    /// Returns the uses by the steps since a time, and by the works that were touched since, oldest
    /// first. Git's steps use no copies.
    pub fn uses_since(&self, since: Timestamp) -> Result<Vec<Use>> {
        let test = "step IN (SELECT id FROM steps WHERE at >= ?1 AND cause != 'git'
                    UNION ALL SELECT step FROM works CROSS JOIN owners ON work = id WHERE touched >= ?1)";
        self.uses_where(test, &Time(since))
    }

    /// Returns every use by a file, or by those in a folder.
    pub fn uses_within(&self, path: &ProjectPath) -> Result<Vec<Use>> {
        let mut uses = self.uses_where("substr(path, 1, length(?1)) = ?1", path)?;
        uses.retain(|used| used.file.path.is_within(path));
        Ok(uses)
    }

    fn uses_where(&self, test: &str, value: &dyn ToSql) -> Result<Vec<Use>> {
        let sql = format!(
            "SELECT path, steps.checkout, at, before, after, form_before
             FROM (SELECT path, step, before, after, form_before FROM changes
                   UNION ALL SELECT path, step, part_before, part_after, ?2 FROM owners WHERE part_after NOTNULL)
             CROSS JOIN steps ON id = step WHERE {test} ORDER BY step"
        );
        self.query(|database| {
            let mut uses = Vec::new();
            database.all(&sql, (value, DiskForm::default()), |row| {
                let mut columns = Columns::of(row);
                let (path, checkout) = (columns.take()?, columns.take()?);
                let file = FileId { path, checkout };
                let at = columns.time()?;
                let change = columns.change()?;
                let own_bytes = columns.take::<DiskForm>()?.own_copy();

                let before = change.before.id();
                for (id, previous) in [
                    (before, None),
                    (own_bytes, before),
                    (change.after.id(), before),
                ] {
                    uses.extend(id.map(|id| Use {
                        id,
                        file: file.clone(),
                        at,
                        previous,
                    }));
                }
                Ok(())
            })?;
            Ok(uses)
        })
    }
}
