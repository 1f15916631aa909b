//! Reading one file's steps back, and the files that came or went along with it.

use super::sql::{Columns, Statements, Time};
use super::{Cause, FileId, Step, StepId, Store};
use crate::model::disk_form::DiskForm;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::repo::layout::CheckoutId;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Row;

/// A step, as far as it concerns one file.
#[derive(Clone, Debug)]
pub struct FileStep {
    pub id: StepId,
    pub at: Timestamp,
    pub cause: Cause,
    pub branch: Option<String>,
    pub change: Change,
    pub form_before: DiskForm,
    /// Whose the change is. There are none if it is the person's or git's.
    pub owners: Vec<StepOwner>,
}

/// An owner of a change, with no more of its call than review needs.
#[derive(Clone, Debug)]
pub struct StepOwner {
    pub work: Option<WorkId>,
    pub is_certain: bool,
    pub session: String,
    pub program: String,
    pub request: Option<Timestamp>,
    part: Option<Change>,
}

impl FileStep {
    /// Returns what a step did to one file, if it changed that file.
    pub fn of(id: StepId, step: &Step, path: &ProjectPath) -> Option<Self> {
        let index = step
            .files
            .binary_search_by(|file| file.path.cmp(path))
            .ok()?;
        let file = &step.files[index];
        let owners = file.owners.iter().map(|owner| StepOwner {
            work: owner.work,
            is_certain: owner.is_certain,
            session: owner.author.session.clone(),
            program: owner.author.program.clone(),
            request: owner.author.request,
            part: owner.part,
        });
        Some(Self {
            id,
            at: step.at,
            cause: step.cause,
            branch: step.location.branch.clone(),
            change: file.change,
            form_before: file.form_before,
            owners: owners.collect(),
        })
    }

    /// Splits the step into one for each part of its change that has owners of its own.
    fn parts(&self) -> impl DoubleEndedIterator<Item = Self> {
        let owners = self.owners.iter().map(|owner| (owner.part, owner.clone()));
        super::parts(self.change, owners)
            .into_iter()
            .map(|(change, owners)| Self {
                change,
                owners,
                // A version that was put together has never lain on disk.
                form_before: if change.before == self.change.before {
                    self.form_before
                } else {
                    DiskForm::default()
                },
                ..self.clone()
            })
    }
}

/// The steps among which a file that went may be found again under another name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum RenameScope {
    Work(WorkId),
    /// The steps from one to another, both included.
    Steps(StepId, StepId),
}

impl Store {
    /// Returns a file's steps, newest first, until `is_enough` says so of those read so far.
    /// A change whose hunks have different owners comes as one step for each.
    pub fn steps_of(
        &self,
        file: &FileId,
        is_enough: impl Fn(&[FileStep]) -> bool,
    ) -> Result<Vec<FileStep>> {
        let sql = "SELECT step, at, cause, branch, before, after, form_before, session, work, is_certain, program, request,
                          part_before, part_after
                   FROM changes CROSS JOIN steps ON id = step LEFT JOIN owners USING (step, path)
                   WHERE path = ? AND changes.checkout = ? ORDER BY step DESC, number";
        self.query(|database| {
            let mut statement = database.prepare_cached(sql)?;
            let mut steps: Vec<FileStep> = Vec::new();
            for step in statement.query_and_then((&file.path, &file.checkout), file_step)? {
                let step = step?;
                if let Some(same) = steps.last_mut().filter(|last| last.id == step.id) {
                    same.owners.extend(step.owners);
                } else if is_enough(&steps) {
                    break;
                } else {
                    steps.push(step);
                }
            }

            let mut owners = steps.iter().flat_map(|step| &step.owners);
            if owners.all(|owner| owner.part.is_none()) {
                return Ok(steps);
            }
            Ok(steps.iter().flat_map(|step| step.parts().rev()).collect())
        })
    }

    /// Returns the checkouts in which a path has any steps.
    pub fn checkouts_with(&self, path: &ProjectPath) -> Result<Vec<CheckoutId>> {
        let sql = "SELECT DISTINCT checkout FROM changes WHERE path = ?";
        self.query(|database| database.all(sql, [path], |row| Ok(row.get(0)?)))
    }

    /// Returns the changes that make or remove a file, oldest first.
    pub fn comings_and_goings(
        &self,
        checkout: &CheckoutId,
        circle: RenameScope,
    ) -> Result<Vec<(StepId, ProjectPath, Change)>> {
        let select = "SELECT step, path, before, after FROM";
        let test = "checkout = ?1 AND ?2 IN (before, after) ORDER BY step";
        self.query(|database| {
            match circle {
                RenameScope::Work(id) => {
                    let sql = format!("{select} owners CROSS JOIN changes USING (path, checkout, step) WHERE work = ?3 AND {test}");
                    database.all(&sql, (checkout, Version::Absent, id), path_change)
                }
                RenameScope::Steps(first, last) => {
                    let sql = format!("{select} changes WHERE step BETWEEN ?3 AND ?4 AND {test}");
                    database.all(&sql, (checkout, Version::Absent, first, last), path_change)
                }
            }
        })
    }
}

fn path_change(row: &Row) -> Result<(StepId, ProjectPath, Change)> {
    let mut columns = Columns::of(row);
    Ok((columns.take()?, columns.take()?, columns.change()?))
}

/// Reads a row as a step with one owner at most.
fn file_step(row: &Row) -> Result<FileStep> {
    let mut columns = Columns::of(row);
    let mut step = FileStep {
        id: columns.take()?,
        at: columns.time()?,
        cause: columns.take()?,
        branch: columns.take()?,
        change: columns.change()?,
        form_before: columns.take()?,
        owners: Vec::new(),
    };
    if let Some(session) = columns.take()? {
        let (work, is_certain, program) = (columns.take()?, columns.take()?, columns.take()?);
        step.owners.push(StepOwner {
            work,
            is_certain,
            session,
            program,
            request: columns.take::<Option<Time>>()?.map(|time| time.0),
            part: columns.part()?,
        });
    }
    Ok(step)
}
