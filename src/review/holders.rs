//! The commits that now hold a work. They are found by content, so a rebase or a squash is no matter.

use super::net::{self, Certainty, Trace};
use super::work::{Journal, Work};
use crate::model::path::ProjectPath;
use crate::repo::head::Commit;
use crate::repo::history::{Committed, Tips};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

/// For more, git is asked about all files, lest its command line be too long.
const MOST_NAMED: usize = 100;

/// Each file's changes, oldest first, with their places in the whole.
type History = HashMap<ProjectPath, Vec<(usize, Committed)>>;

/// Runs git once for each repository, however many works there are.
pub struct Holders<'j> {
    journal: &'j Journal<'j>,
    since: Timestamp,
    paths: BTreeSet<ProjectPath>,
    histories: HashMap<(PathBuf, Tips), History>,
}

impl<'j> Holders<'j> {
    pub fn new(journal: &'j Journal, works: &[Work]) -> Self {
        let writes = works.iter().flat_map(|work| &work.writes);
        let earliest = works.iter().filter_map(began).min();
        Self {
            journal,
            since: earliest.unwrap_or(Timestamp::MAX),
            paths: writes.map(|write| write.path.clone()).collect(),
            histories: HashMap::new(),
        }
    }

    /// Oldest first. They are those of its worktree's HEAD, or failing that, of any branch.
    pub fn of(&mut self, work: &Work) -> Result<Vec<Commit>> {
        let Some(began) = began(work) else {
            return Ok(Vec::new());
        };
        let journal = self.journal;
        let mut traces = net::traces(&work.writes, Certainty::Certain, &journal.contents);
        traces.retain(|trace| trace.changes.iter().any(|change| !change.is_ignored()));
        let mut found = Vec::new();
        for tips in [Tips::Head, Tips::Branches] {
            for trace in &traces {
                let mut changes = self.changes_to(trace, tips)?.iter().collect::<Vec<_>>();
                changes.retain(|(_, it)| it.at.as_second() >= began.as_second());
                found.extend(holding(journal, trace, &changes));
            }
            if !found.is_empty() {
                break;
            }
        }
        found.sort_by_key(|(place, _)| *place);
        let mut seen = BTreeSet::new();
        let commits = found.into_iter().map(|(_, commit)| commit);
        Ok(commits.filter(|commit| seen.insert(commit.0)).collect())
    }

    fn changes_to(&mut self, trace: &Trace, tips: Tips) -> Result<&[(usize, Committed)]> {
        let mut checkout = self.journal.contents.checkout(trace.worktree);
        let Some(git) = checkout.git_of(trace.path)? else {
            return Ok(&[]);
        };
        let history = match self.histories.entry((git.top.clone(), tips)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let named = self.paths.iter().filter(|it| it.is_within(&git.mount));
                let mut named: Vec<_> = named.filter(|it| **it != git.mount).cloned().collect();
                if named.len() > MOST_NAMED {
                    named.clear();
                }
                let mut history = History::new();
                let changes = git.changes_since(self.since, tips, &named)?;
                for (order, change) in changes.into_iter().enumerate() {
                    let of_file = history.entry(change.path.clone()).or_default();
                    of_file.push((order, change));
                }
                place.insert(history)
            }
        };
        Ok(history.get(trace.path).map_or(&[], Vec::as_slice))
    }
}

/// No commit of it can be older. A change is filed when its call ends, which may be after a commit.
fn began(work: &Work) -> Option<Timestamp> {
    let first_filed = work.writes.first()?.at;
    let started = work.life.started.unwrap_or(first_filed);
    Some(started.min(first_filed))
}

/// Those that bring some of the trace, up to the one that has it all.
fn holding(
    journal: &Journal,
    trace: &Trace,
    changes: &[&(usize, Committed)],
) -> Vec<(usize, Commit)> {
    let contents = &journal.contents;
    let mut holding = Vec::new();
    for (place, Committed { commit, step, .. }) in changes {
        let is_own_version = trace.changes.iter().any(|own| own.after == step.after)
            && step.after != trace.changes[0].before;
        let left = trace.remainder(step.before, contents);
        if (is_own_version && !left.changes.is_empty()) || left.is_part_of(*step, contents) {
            holding.push((*place, *commit));
            if trace.remainder(step.after, contents).changes.is_empty() {
                break;
            }
        }
    }
    holding
}
