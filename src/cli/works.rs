//! Works with their standing and their commits, which is the shape of their JSON in `show` and
//! `log`.

use super::output::{self, CALM, Cell, DIM, NOTABLE};
use crate::model::comment::Comment;
use crate::model::wording::printable;
use crate::model::work::WorkId;
use crate::repo::head::Commit;
use crate::review::{Assessment, Journal, Standing, Work};
use anyhow::Result;
use serde::Serialize;
use std::collections::BTreeMap;

/// A work, with how far it is committed, its commits and the person's comments.
#[derive(Serialize)]
pub struct WithCommits<'w> {
    #[serde(flatten)]
    pub work: &'w Work,
    /// How far the work is committed. This and `commits` are `None` if git could not say.
    pub standing: Option<Standing>,
    pub commits: Option<Vec<Commit>>,
    pub comments: Vec<Comment>,
}

pub fn with_commits<'w>(journal: &Journal, works: &'w [Work]) -> Vec<WithCommits<'w>> {
    let all = Vec::from_iter(works);
    let commits = or_unknown(
        journal.containing_commits(&all),
        "the commits are",
        works.len(),
    );
    let mut comments: BTreeMap<WorkId, Vec<Comment>> = BTreeMap::new();
    for comment in journal.store.all_comments().unwrap_or_default() {
        comments.entry(comment.work).or_default().push(comment);
    }
    let shown = works.iter().zip(standings(journal, &all)).zip(commits);
    shown
        .map(|((work, standing), commits)| WithCommits {
            work,
            standing,
            commits,
            comments: comments.remove(&work.life.id).unwrap_or_default(),
        })
        .collect()
}

pub fn standings(journal: &Journal, works: &[&Work]) -> Vec<Option<Standing>> {
    let standings = journal
        .assess(works)
        .map(|all| all.iter().map(Assessment::standing).collect());
    or_unknown(standings, "the standing is", works.len())
}

/// Returns what was found for each of `count` works, or on an error, warns and returns `None` for
/// each.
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
