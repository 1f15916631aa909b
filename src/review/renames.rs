//! Pairing the files that went with those that came, which the timeline has apart.
//!
//! A rename may take several calls, such as writing the new file and then removing the old. So the
//! two halves are looked for in a whole work, or in the person's neighbouring steps.

use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Version};
use crate::repo::layout::CheckoutId;
use crate::store::{Cause, FileStep, RenameScope, StepId};
use crate::weave::diff::similarity;
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::HashMap;

/// How alike two files must be to count as a rename, in percent, as in git.
const LEAST_SIMILARITY: usize = 50;
/// The most pairs to compare. Among more, only files with the same last name are.
const MOST_COMPARED: usize = 10_000;
/// How many steps apart the halves of one `mv` of the person's can be, as those steps are dated by
/// files' times.
const NEARBY: u64 = 2;

/// A file's name, and the step that made or removed it.
pub type Half = (ProjectPath, StepId);
/// A map from each half of a rename to the other.
pub type Renames = HashMap<Half, Half>;

impl Journal<'_> {
    /// Returns the other half of a rename, if a file's step is one half.
    pub(super) fn other_half(
        &self,
        checkout: &CheckoutId,
        path: &ProjectPath,
        step: &FileStep,
    ) -> Result<Option<Half>> {
        let circle = match step.owners.first().and_then(|owner| owner.work) {
            Some(work) => RenameScope::Work(work),
            None if step.cause == Cause::Git => RenameScope::Steps(step.id, step.id),
            None => RenameScope::Steps(
                StepId(step.id.0.saturating_sub(NEARBY)),
                StepId(step.id.0 + NEARBY),
            ),
        };
        let key = (checkout.clone(), circle);
        if !self.renames.borrow().contains_key(&key) {
            let renames = self.find_renames(checkout, circle)?;
            self.renames.borrow_mut().insert(key.clone(), renames);
        }
        Ok(self.renames.borrow()[&key]
            .get(&(path.clone(), step.id))
            .cloned())
    }

    /// Pairs the files that went and came in some steps: first by equal contents, then by similar
    /// ones.
    fn find_renames(&self, checkout: &CheckoutId, circle: RenameScope) -> Result<Renames> {
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        for (step, path, change) in self.store.comings_and_goings(checkout, circle)? {
            match (change.before, change.after) {
                (version @ Version::Blob(..), _) => gone.push(((path, step), version)),
                (_, version @ Version::Blob(..)) => come.push(((path, step), version)),
                _ => {}
            }
        }

        let mut renames = Renames::new();
        pair_up(same_contents(&gone, &come), &mut renames);
        gone.retain(|(half, _)| !renames.contains_key(half));
        come.retain(|(half, _)| !renames.contains_key(half));
        pair_up(self.similar_contents(checkout, &gone, &come), &mut renames);
        Ok(renames)
    }

    fn similar_contents<'h>(
        &self,
        checkout: &CheckoutId,
        gone: &'h [(Half, Version)],
        come: &'h [(Half, Version)],
    ) -> Vec<Match<'h>> {
        let worktree = self.contents.worktree(checkout);
        let are_many = gone.len() * come.len() > MOST_COMPARED;
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for file @ (half, _) in come {
            by_name
                .entry(last_name(half).filter(|_| are_many))
                .or_default()
                .push(file);
        }

        let mut texts = HashMap::new();
        let mut matches = Vec::new();
        for old in gone {
            let candidates = by_name.get(&last_name(&old.0).filter(|_| are_many));
            for &new in candidates
                .into_iter()
                .flatten()
                .take(MOST_COMPARED / gone.len() + 1)
            {
                for ((path, _), version) in [old, new] {
                    texts.entry(*version).or_insert_with(|| {
                        self.contents.get(worktree, path, *version).ok().flatten()
                    });
                }
                if let (Some(before), Some(after)) = (&texts[&old.1], &texts[&new.1]) {
                    matches.push((similarity(&before.bytes, &after.bytes), &old.0, &new.0));
                }
            }
        }
        matches.retain(|(percent, ..)| *percent >= LEAST_SIMILARITY);
        matches
    }
}

/// How alike a file that went and one that came are, in percent.
type Match<'h> = (usize, &'h Half, &'h Half);

fn same_contents<'h>(gone: &'h [(Half, Version)], come: &'h [(Half, Version)]) -> Vec<Match<'h>> {
    const MOST_TWINS: usize = 50;
    let mut by_id: HashMap<ContentId, Vec<&Half>> = HashMap::new();
    for (half, version) in gone {
        by_id
            .entry(version.id().expect("it is a blob"))
            .or_default()
            .push(half);
    }
    let mut matches = Vec::new();
    for (new, version) in come {
        let Some((id, twins)) = version.id().and_then(|id| by_id.get_key_value(&id)) else {
            continue;
        };
        let says_little = id.is_empty_blob() || twins.len() > MOST_TWINS;
        let likely = twins
            .iter()
            .filter(|old| !says_little || last_name(old) == last_name(new));
        matches.extend(likely.take(MOST_TWINS).map(|old| (100, *old, new)));
    }
    matches
}

/// Adds the best matches to `renames`: the most alike first, then those with the same last name,
/// then the nearest in time.
fn pair_up(mut matches: Vec<Match>, renames: &mut Renames) {
    matches.sort_by_key(|&(percent, old, new)| {
        (
            Reverse(percent),
            last_name(old) != last_name(new),
            old.1.0.abs_diff(new.1.0),
        )
    });
    for (_, old, new) in matches {
        if old.0 != new.0 && !renames.contains_key(old) && !renames.contains_key(new) {
            renames.extend([(old.clone(), new.clone()), (new.clone(), old.clone())]);
        }
    }
}

fn last_name((path, _): &Half) -> Option<&[u8]> {
    path.names().last()
}
