//! Committing works and nothing else, one commit for each and in an order that works.

use super::draft::{Destination, Draft, draft_commit};
use crate::model::work::WorkId;
use crate::review::obstacle::Obstacle;
use crate::review::{Choice, Journal, Work};
use anyhow::Result;
use std::collections::BTreeSet;

/// The commits that some works come to.
#[derive(Default)]
pub struct CommitPlan {
    /// The commits, in order. One has several works only if each builds on the other.
    pub drafts: Vec<Draft>,
    /// The works that cannot be committed, with what is in their way.
    pub blocked: Vec<Draft>,
}

impl CommitPlan {
    pub fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.blocked.iter().flat_map(|draft| &draft.obstacles)
    }
}

/// Drafts a commit for each work, in an order that works. It changes nothing.
pub fn plan_commits(
    journal: &Journal,
    works: &[&Work],
    choice: &Choice,
    destination: &Destination,
) -> Result<CommitPlan> {
    let mut destination = destination.clone();
    let mut rest = works.to_vec();
    rest.sort_by_key(|work| work.life.id);
    let mut plan = CommitPlan::default();
    while let Some(draft) = next_draft(journal, &rest, choice, &destination, &mut plan.blocked)? {
        rest.retain(|work| !draft.works.contains(&work.life.id));
        if !rest.is_empty() {
            destination.planned.extend(
                draft
                    .updates
                    .iter()
                    .map(|update| (update.path.clone(), update.clone())),
            );
        }
        plan.drafts.push(draft);
    }
    Ok(plan)
}

/// Returns the first of the works that can be committed, or else some that can be together.
fn next_draft(
    journal: &Journal,
    works: &[&Work],
    choice: &Choice,
    destination: &Destination,
    blocked: &mut Vec<Draft>,
) -> Result<Option<Draft>> {
    blocked.clear();
    for work in works {
        let draft = draft_commit(journal, &[work], choice, destination)?;
        if draft.obstacles.is_empty() {
            return Ok(Some(draft));
        }
        blocked.push(draft);
    }

    let mut circles: Vec<BTreeSet<WorkId>> = works
        .iter()
        .map(|work| with_dependencies(work.life.id, blocked))
        .collect();
    circles.sort_by_key(BTreeSet::len);
    circles.dedup();
    for circle in circles.iter().filter(|circle| circle.len() > 1) {
        let together: Vec<&Work> = works
            .iter()
            .copied()
            .filter(|work| circle.contains(&work.life.id))
            .collect();
        if together.len() == circle.len() {
            let draft = draft_commit(journal, &together, choice, destination)?;
            if draft.obstacles.is_empty() {
                return Ok(Some(draft));
            }
        }
    }
    Ok(None)
}

/// Returns a work, and all that it builds on through others.
fn with_dependencies(work: WorkId, blocked: &[Draft]) -> BTreeSet<WorkId> {
    let mut found = BTreeSet::new();
    let mut next = vec![work];
    while let Some(work) = next.pop() {
        if found.insert(work) {
            let own = blocked.iter().filter(|draft| draft.works == [work]);
            next.extend(
                own.flat_map(|draft| &draft.obstacles)
                    .filter_map(Obstacle::work),
            );
        }
    }
    found
}
