//! Reading steps back from the timeline.

use super::sql::{Columns, Statements, Time};
use super::{Cause, FileChange, Step, StepId, Store};
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, ToSql};

/// Which steps to read, and which of their files.
#[derive(Default)]
pub struct StepFilter {
    pub step: Option<StepId>,
    /// The earliest step to read.
    pub first: Option<StepId>,
    /// A file or a folder.
    pub path: Option<ProjectPath>,
    pub work: Option<WorkId>,
    pub since: Option<Timestamp>,
    /// How many steps to read, counting back from the latest.
    pub count: Option<usize>,
}

impl StepFilter {
    /// Returns the step with just the files that pass, if any does.
    pub fn narrow(&self, id: StepId, mut step: Step) -> Option<(StepId, Step)> {
        step.files.retain(|file| {
            let mut works = file.owners.iter().map(|owner| owner.work);
            self.path
                .as_ref()
                .is_none_or(|path| file.path.is_within(path))
                && (self.work.is_none() || works.any(|work| work == self.work))
        });

        if step.cause == Cause::Call && !step.files.iter().any(FileChange::is_claimed) {
            // It waited for calls that turned out never to have run.
            step.cause = Cause::Person;
        }

        let passes = self.step.is_none_or(|wanted| wanted == id)
            && self.first.is_none_or(|first| id >= first)
            && self.since.is_none_or(|since| step.at >= since);
        (passes && !step.files.is_empty()).then_some((id, step))
    }

    /// Returns SQL that passes at least the same changes, and its parameters.
    fn as_sql(&self) -> (String, Vec<Box<dyn ToSql>>) {
        let mut tests = vec!["true"];
        let mut values: Vec<Box<dyn ToSql>> = Vec::new();
        if let Some(step) = self.step {
            tests.push("step = ?");
            values.push(Box::new(step));
        }
        if let Some(first) = self.first {
            tests.push("step >= ?");
            values.push(Box::new(first));
        }
        if let Some(path) = self.path.clone().filter(|path| !path.is_root()) {
            // All that is below a folder sorts before its name with the byte after `/`.
            tests.push("path BETWEEN ? AND ?");
            let end = [path.as_bytes(), b"0"].concat();
            values.extend([Box::new(path) as Box<dyn ToSql>, Box::new(end)]);
        }
        if let Some(work) = self.work {
            tests.push("step IN (SELECT step FROM owners WHERE work = ?)");
            values.push(Box::new(work));
        }
        if let Some(since) = self.since {
            tests.push("step IN (SELECT id FROM steps WHERE at >= ?)");
            values.push(Box::new(Time(since)));
        }
        (tests.join(" AND "), values)
    }
}

impl Store {
    /// Returns some numbers that change whenever a step, an owner, a work or a comment does.
    pub fn revision(&self) -> Result<Vec<Option<i64>>> {
        let sql = "SELECT max(id) FROM steps UNION ALL SELECT max(touched) FROM works
            UNION ALL SELECT count(*) FROM pending UNION ALL SELECT count(*) + sum(is_heard) FROM comments";
        self.query(|database| database.all(sql, [], |row| Ok(row.get(0)?)))
    }

    /// Returns the steps that pass a filter, oldest first.
    pub fn steps(&self, filter: &StepFilter) -> Result<Vec<(StepId, Step)>> {
        let (test, values) = filter.as_sql();
        // The sign keeps SQLite from going through every step, only to have a file's few in order.
        let order = if filter.path.is_some() {
            "+step"
        } else {
            "step"
        };
        let sql = format!(
            "SELECT step, at, cause, steps.checkout, worktree, branch, path, before, after, form_before, wait,
                    number, work, is_certain, session, harness, agent, request, call, program, part_before, part_after
             FROM changes CROSS JOIN steps ON id = step
                  LEFT JOIN pending USING (step, path) LEFT JOIN owners USING (step, path)
             WHERE {test} ORDER BY {order} DESC, number"
        );

        let count = filter.count.unwrap_or(usize::MAX);
        self.query(|database| {
            let mut statement = database.prepare(&sql)?;
            let mut rows = statement.query(rusqlite::params_from_iter(&values))?;
            let mut steps = Vec::new();
            let mut reading: Option<(StepId, Step)> = None;
            while steps.len() < count {
                let next = rows.next()?.map(step_of).transpose()?;
                match (&mut reading, next) {
                    (None, None) => break,
                    (Some((id, step)), Some((same, more))) if *id == same => {
                        step.files.extend(more.files)
                    }
                    (_, next) => {
                        let whole = std::mem::replace(&mut reading, next);
                        steps.extend(whole.and_then(|(id, step)| filter.narrow(id, joined(step))));
                    }
                }
            }
            steps.reverse();
            Ok(steps)
        })
    }
}

/// Returns a step with the one file, and the one owner at most, that a row has.
fn step_of(row: &Row) -> Result<(StepId, Step)> {
    let mut columns = Columns::of(row);
    let (id, at, cause) = (columns.take()?, columns.time()?, columns.take()?);
    let location = columns.location()?;
    let mut file = FileChange::unowned(columns.take()?, columns.change()?);
    file.form_before = columns.take()?;
    if let Some(wait) = columns.take::<Option<String>>()? {
        file.wait = Some(serde_json::from_str(&wait)?);
    }
    if columns.take::<Option<i64>>()?.is_some() {
        let mut owner = columns.ownership()?;
        owner.part = columns.part()?;
        file.owners.push(owner);
    }
    let step = Step {
        at,
        cause,
        location,
        files: vec![file],
    };
    Ok((id, step))
}

/// Merges the entries that a file has, one for each of its owners, into one.
fn joined(mut step: Step) -> Step {
    step.files.sort_by(|a, b| a.path.cmp(&b.path));
    step.files.dedup_by(|later, first| {
        let is_same = later.path == first.path;
        if is_same {
            first.owners.append(&mut later.owners);
        }
        is_same
    });
    step
}
