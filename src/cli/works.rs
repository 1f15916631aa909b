//! Works with their commits, which is the shape of their JSON in `show` and `log`.

use super::output;
use crate::model::wording::printable;
use crate::repo::head::Commit;
use crate::review::{Holders, Journal, Work};
use serde::Serialize;

#[derive(Serialize)]
pub struct WithCommits<'w> {
    #[serde(flatten)]
    pub work: &'w Work,
    /// `None` if git could not say.
    pub commits: Option<Vec<Commit>>,
}

pub fn with_commits<'w>(journal: &Journal, works: &'w [Work]) -> Vec<WithCommits<'w>> {
    let mut holders = Holders::new(journal, works);
    let mut first_fault = None;
    let mut all = Vec::new();
    for work in works {
        let commits = holders
            .of(work)
            .map_err(|it| first_fault.get_or_insert(it))
            .ok();
        all.push(WithCommits { work, commits });
    }
    if let Some(fault) = first_fault {
        output::warn(&printable(&format!("the commits are not known: {fault:#}")));
    }
    all
}
