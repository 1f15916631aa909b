//! `workgate history`.

use super::args::{Format, HistoryFilter};
use super::global_args::GlobalArgs;
use super::output::{self, BOLD, CALM, DIM, NOTABLE, PLAIN, table};
use super::paths::from_root;
use super::{pager, pick};
use crate::model::wording::{first_few, fitted};
use crate::model::work::WorkId;
use crate::review::{Journal, ShownStep};
use crate::store::{Cause, StepFilter};
use crate::words::time::local_time;
use anstyle::Style;
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const WHO_COLUMNS: usize = 32;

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

/// Returns a table of steps, with the newest first, as in `log`.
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
        let who = step.who(step.work.map_or("", |id| &titles[&id]));
        rows.push(vec![
            (BOLD, step.step.to_string()),
            (DIM, local_time(step.at)),
            (style_of(step), fitted(&who, WHO_COLUMNS)),
            (DIM, step.program.clone().unwrap_or_default()),
            (PLAIN, files),
        ]);
    }
    Ok(table("", &rows))
}

fn style_of(step: &ShownStep) -> Style {
    match (step.work, step.cause) {
        (Some(_), _) => PLAIN,
        (None, Cause::Person) => CALM,
        (None, Cause::Git) => DIM,
        _ => NOTABLE,
    }
}
