//! `workgate history`.

use super::args::{Format, HistoryFilter};
use super::global_args::GlobalArgs;
use super::output::{self, BOLD, CALM, Cell, DIM, NOTABLE, PLAIN, fitted, local_time, table};
use super::paths::from_root;
use super::{pager, pick};
use crate::model::wording::first_few;
use crate::model::work::WorkId;
use crate::review::Journal;
use crate::store::{Cause, Ownership, Step, StepFilter, StepId};
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const WHO_COLUMNS: usize = 32;

/// A step as it is shown, which is also the shape of its JSON.
#[derive(Serialize)]
struct ShownStep {
    step: StepId,
    at: Timestamp,
    cause: Cause,
    /// Set if all of it is certainly one work's.
    work: Option<WorkId>,
    /// Otherwise, the works that some of it is or may be filed under.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    maybe: BTreeSet<WorkId>,
    program: Option<String>,
    request: Option<Timestamp>,
    worktree: String,
    branch: Option<String>,
    files: Vec<String>,
}

impl ShownStep {
    fn new((id, step): (StepId, Step)) -> Self {
        let owners: Vec<&Ownership> = step.files.iter().flat_map(|file| &file.owners).collect();
        let mut works: BTreeSet<WorkId> = owners.iter().filter_map(|owner| owner.work).collect();
        let is_one_works = works.len() == 1
            && owners.len() == step.files.len()
            && owners
                .iter()
                .all(|owner| owner.is_certain && owner.work.is_some() && owner.part.is_none());
        let programs =
            BTreeSet::from_iter(owners.iter().map(|owner| owner.author.program.as_str()));
        let programs = Vec::from_iter(programs).join(", ");
        Self {
            step: id,
            at: step.at,
            cause: step.cause,
            work: is_one_works.then(|| works.pop_first()).flatten(),
            maybe: works,
            program: Some(programs).filter(|programs| !programs.is_empty()),
            request: owners.iter().filter_map(|owner| owner.author.request).max(),
            files: step
                .files
                .iter()
                .map(|file| file.path.to_string())
                .collect(),
            worktree: step.location.worktree,
            branch: step.location.branch,
        }
    }
}

pub fn history(global: &GlobalArgs, given: &HistoryFilter, format: Format) -> Result<()> {
    let project = global.project_with_journal()?;
    let filter = StepFilter {
        step: None,
        first: None,
        path: given
            .path
            .as_ref()
            .map(|path| from_root(path, &project))
            .transpose()?,
        work: given.work.map(WorkId),
        since: given
            .since
            .and_then(|ago| Timestamp::now().checked_sub(ago).ok()),
        count: given.count,
    };
    global.reading(&project, |journal| {
        if let Some(id) = filter.work {
            journal.life(id)?;
        }
        pick::catch_up_or_warn(global, journal);
        let steps: Vec<_> = journal
            .history(&filter)?
            .into_iter()
            .map(ShownStep::new)
            .collect();
        if format.json {
            output::print(&output::json(&steps)?)
        } else if steps.is_empty() {
            output::print("No such step is on the timeline.")
        } else {
            pager::page(&listing(journal, &steps)?, &project.checkout)?;
            if steps.iter().any(|step| !step.maybe.is_empty())
                && !journal.store.uncertain()?.is_empty()
            {
                output::print(&format!("\n{}", pick::UNCERTAIN_ADVICE))?;
            }
            Ok(())
        }
    })
}

/// The newest comes first, as in `log`.
fn listing(journal: &Journal, steps: &[ShownStep]) -> Result<String> {
    let mut titles = BTreeMap::new();
    for id in BTreeSet::from_iter(steps.iter().filter_map(|step| step.work)) {
        titles.insert(id, journal.life(id)?.title);
    }
    let mut rows = Vec::new();
    for step in steps.iter().rev() {
        let mut files = first_few(&step.files);
        if Path::new(&step.worktree) != journal.project.checkout {
            files += &format!(" (in {})", step.worktree);
        }
        let (style, who) = who(step, &titles);
        rows.push(vec![
            (BOLD, step.step.to_string()),
            (DIM, local_time(step.at)),
            (style, fitted(&who, WHO_COLUMNS)),
            (DIM, step.program.clone().unwrap_or_default()),
            (PLAIN, files),
        ]);
    }
    Ok(table("", &rows))
}

fn who(step: &ShownStep, titles: &BTreeMap<WorkId, String>) -> Cell {
    let maybe: Vec<String> = step.maybe.iter().map(ToString::to_string).collect();
    match (step.work, step.cause) {
        (Some(id), _) => (PLAIN, format!("work {id}: {}", titles[&id])),
        (None, Cause::Person) => (CALM, "you".into()),
        (None, Cause::Git) => (DIM, "git".into()),
        _ if !maybe.is_empty() => (NOTABLE, format!("maybe work {}", maybe.join(" or "))),
        _ if step.program.is_some() => (NOTABLE, "unfiled".into()),
        _ => (NOTABLE, "you, or a call that is under way".into()),
    }
}
