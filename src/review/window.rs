//! Which of a file's steps a question needs.
//!
//! Uncommitted lines are all younger than the last commit that left the file clean. Starting there
//! keeps the cost of a question from growing with the file's history.

use super::lineage::{Focus, Lineage, Link, Revision};
use super::work::Journal;
use super::{RESTORE, UNDO};
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::store::{Cause, FileId, FileStep};
use anyhow::Result;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

/// How many steps are searched for the discard whose lines a later step may have brought back.
const LOOK_BACK: usize = 64;
/// The most steps that are read of a file that commits keep leaving dirty.
const MOST_STEPS: usize = 10_000;
/// How many of the latest commits are asked whether they left the file clean.
const MOST_COMMITS: usize = 50;

impl Journal<'_> {
    /// Returns the steps that a file's uncommitted lines can have come from, newest first.
    pub(super) fn uncommitted_steps(&self, file: &FileId) -> Result<Vec<FileStep>> {
        let worktree = self.contents.worktree(&file.checkout);
        // That a name was free says nothing, since the file may have had another.
        let head = self
            .contents
            .checkout(worktree)
            .committed(&file.path)?
            .filter(|head| *head != Version::Absent);
        let earlier = OnceCell::new();
        let is_committed = |version: Version| {
            version != Version::Absent
                && earlier
                    .get_or_init(|| self.committed_lately(worktree, &file.path))
                    .contains(&version)
        };

        let mut steps = self.steps_of(file, |steps| {
            // Asking goes through them all, so it is done less and less often.
            steps.len().is_power_of_two()
                && match count_to_clean(steps, head, is_committed) {
                    Some(count) => {
                        !steps[..count].iter().any(may_revert) || steps.len() >= count + LOOK_BACK
                    }
                    None => steps.len() >= MOST_STEPS,
                }
        })?;
        if let Some(count) = count_to_clean(&steps, head, is_committed) {
            steps.truncate(
                count + count_to_discards(&steps[..count], &steps[count..], is_committed),
            );
        }
        Ok(steps)
    }

    /// Says whether a lineage begins with a file that had uncommitted changes when it was first
    /// seen.
    pub(super) fn starts_uncommitted(&self, lineage: &Lineage) -> bool {
        let Revision { path, version } = lineage.revision(0);
        let head = self.contents.checkout(lineage.worktree).committed(&path);
        version.id().is_some()
            && head.is_ok_and(|head| head.is_some_and(|head| head != version))
            && !self.was_committed(lineage.worktree, &path, version)
    }

    /// Returns the versions that the latest commits have of a file.
    fn committed_lately(&self, worktree: &Path, path: &ProjectPath) -> HashSet<Version> {
        HashSet::from_iter(
            self.contents
                .checkout(worktree)
                .committed_earlier(path, MOST_COMMITS),
        )
    }

    /// Says whether one of the latest commits has a file as this version.
    fn was_committed(&self, worktree: &Path, path: &ProjectPath, version: Version) -> bool {
        self.contents
            .checkout(worktree)
            .committed_earlier(path, MOST_COMMITS)
            .contains(&version)
    }
}

/// Returns how many steps, newest first, lead back to a version that a commit has, if any do.
fn count_to_clean(
    steps: &[FileStep],
    head: Option<Version>,
    is_committed: impl Fn(Version) -> bool,
) -> Option<usize> {
    let mut clean = steps
        .iter()
        .position(|step| Some(step.change.before) == head);
    if clean.is_none() && steps.len() >= LOOK_BACK {
        clean = steps
            .iter()
            .position(|step| is_committed(step.change.before));
    }
    clean.map(|place| place + 1)
}

/// Says whether a step may have discarded lines, or brought them back.
fn may_revert(step: &FileStep) -> bool {
    step.owners.is_empty() || has_program(step, &["git", UNDO, RESTORE])
}

fn has_program(step: &FileStep, programs: &[&str]) -> bool {
    step.owners
        .iter()
        .any(|owner| programs.contains(&owner.program.as_str()))
}

/// Returns how many of the `earlier` steps, newest first, it takes to know the lines that one of
/// the `later` ones may bring back.
fn count_to_discards<'s>(
    later: impl IntoIterator<Item = &'s FileStep>,
    earlier: impl IntoIterator<Item = &'s FileStep>,
    is_committed: impl Fn(Version) -> bool,
) -> usize {
    let later: Vec<&FileStep> = later.into_iter().filter(|step| may_revert(step)).collect();
    if later.is_empty() {
        return 0;
    }
    let earlier: Vec<&FileStep> = earlier.into_iter().take(LOOK_BACK).collect();

    // A script, too, may have wiped the file's changes, and an undo or a restore then brings them
    // back.
    if let [last, older @ ..] = &earlier[..]
        && later.iter().any(|step| has_program(step, &[UNDO, RESTORE]))
        && (older.is_empty()
            || older
                .iter()
                .any(|step| step.change.before == last.change.after))
        && last.change.before != Version::Absent
        && !is_committed(last.change.before)
    {
        return earlier.len();
    }

    let mut count = 0;
    let reverts = earlier
        .iter()
        .enumerate()
        .filter(|(_, step)| may_revert(step));
    for (place, step) in reverts {
        let back = earlier[place..]
            .iter()
            .position(|older| older.change.before == step.change.after);
        match back {
            Some(back) => count = count.max(place + back + 1),
            None if !step.owners.is_empty() => return earlier.len(),
            None => {}
        }
    }
    count
}

impl Lineage<'_> {
    /// Returns the works of which HEAD has every step, as is plain from the versions alone.
    pub fn committed_works(&self, head: &Revision) -> BTreeSet<WorkId> {
        let clean = self.links.iter().position(|link| link.before() == *head);
        let clean = clean.or(self.is_now(head).then_some(self.links.len()));
        let (earlier, later) = self.links.split_at(clean.unwrap_or(0));
        // A discard leads to HEAD's version too.
        if earlier
            .last()
            .is_some_and(|link| link.step.cause != Cause::Git && may_revert(&link.step))
        {
            return BTreeSet::new();
        }
        let mut works: BTreeSet<WorkId> = earlier.iter().flat_map(Link::works).collect();
        for work in later.iter().flat_map(Link::works) {
            works.remove(&work);
        }
        works
    }

    /// Says whether any step may have taken earlier ones back.
    pub fn has_discards(&self) -> bool {
        let mut seen = HashSet::new();
        self.links.iter().any(|link| {
            seen.insert(link.step.change.before);
            may_revert(&link.step)
                && (!link.step.owners.is_empty() || seen.contains(&link.step.change.after))
        })
    }

    /// Drops the steps from before the works' own, but for those that are not committed.
    pub fn start_at(&mut self, focus: Focus, head: &Revision, journal: &Journal) {
        let first = self
            .links
            .iter()
            .position(|link| focus.takes(link))
            .unwrap_or(0);

        let mut start = match (0..=first).rfind(|&place| self.revision(place) == *head) {
            Some(clean) => clean,
            None if (first..=self.links.len()).any(|place| self.revision(place) == *head) => first,
            // A commit took only a part, so what it left may be older.
            None => self.links[..first]
                .iter()
                .rposition(|link| link.step.cause == Cause::Git)
                .map_or(0, |moved| moved + 1)
                .max(first.saturating_sub(MOST_STEPS)),
        };

        let (earlier, later) = self.links.split_at(start);
        start -= count_to_discards(
            later.iter().map(|link| &link.step),
            earlier.iter().rev().map(|link| &link.step),
            |version| journal.was_committed(self.worktree, &head.path, version),
        );
        self.links.drain(..start);
    }

    /// Drops the steps after the works' own, unless the person may have amended those.
    pub fn end_at(&mut self, focus: Focus) {
        let end = self
            .links
            .iter()
            .rposition(|link| focus.takes(link))
            .map_or(0, |last| last + 1);
        if end > 0
            && self.links[end..]
                .iter()
                .all(|link| link.step.cause == Cause::Git || !may_revert(&link.step))
        {
            self.links.truncate(end);
        }
    }
}
