//! Works with their standing and their commits, which is the shape of their JSON in `show` and `log`.

use super::output::{self, CALM, Cell, DIM, NOTABLE};
use crate::model::wording::printable;
use crate::repo::head::Commit;
use crate::review::{Assessment, Journal, Standing, Work};
use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
pub struct WithCommits<'w> {
    #[serde(flatten)]
    pub work: &'w Work,
    /// Both are `None` if git could not say.
    pub standing: Option<Standing>,
    pub commits: Option<Vec<Commit>>,
}

pub fn with_commits<'w>(journal: &Journal, works: &'w [Work]) -> Vec<WithCommits<'w>> {
    let all = Vec::from_iter(works);
    let commits = or_unknown(journal.holders(&all), "the commits are", works.len());
    let shown = works.iter().zip(standings(journal, &all)).zip(commits);
    shown
        .map(|((work, standing), commits)| WithCommits {
            work,
            standing,
            commits,
        })
        .collect()
}

pub fn standings(journal: &Journal, works: &[&Work]) -> Vec<Option<Standing>> {
    let standings = journal
        .assess(works)
        .map(|all| all.iter().map(Assessment::standing).collect());
    or_unknown(standings, "the standing is", works.len())
}

fn or_unknown<T: Clone>(found: Result<Vec<T>>, what: &str, count: usize) -> Vec<Option<T>> {
    match found {
        Ok(found) => found.into_iter().map(Some).collect(),
        Err(fault) => {
            output::warn(&printable(&format!("{what} not known: {fault:#}")));
            vec![None; count]
        }
    }
}

pub fn standing_cell(standing: Option<Standing>) -> Cell {
    let (style, word) = match standing {
        Some(Standing::Uncommitted) => (CALM, "uncommitted"),
        Some(Standing::Partly) => (CALM, "partly committed"),
        Some(Standing::Committed) => (DIM, "committed"),
        Some(Standing::Undone) => (DIM, "undone"),
        Some(Standing::Absent) => (NOTABLE, "absent"),
        Some(Standing::Empty) => (DIM, "empty"),
        None => (DIM, ""),
    };
    (style, word.into())
}
