//! Committing works and nothing else, one commit for each and in an order that works.

use super::draft::{Destination, Draft};
use super::obstacle::Obstacle;
use super::selection::Choice;
use super::work::{Journal, Work};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version};
use crate::model::work::WorkId;
use crate::platform::{self, FileKind, Stat};
use crate::repo::checkout::read_raw;
use crate::repo::commit::{Committer, Update};
use crate::repo::git::Git;
use crate::repo::index;
use anyhow::{Result, anyhow, ensure};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

/// The commits that some works come to.
#[derive(Default)]
pub struct CommitPlan {
    /// In order. One has several works only if each builds on the other.
    pub drafts: Vec<Draft>,
    /// The works that cannot be committed, with what is in their way.
    pub blocked: Vec<Draft>,
}

impl CommitPlan {
    pub fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.blocked.iter().flat_map(|draft| &draft.obstacles)
    }
}

impl Journal<'_> {
    /// Changes nothing.
    pub fn plan_commits(
        &self,
        works: &[&Work],
        choice: &Choice,
        destination: &Destination,
    ) -> Result<CommitPlan> {
        let (mut destination, mut rest) = (destination.clone(), works.to_vec());
        rest.sort_by_key(|work| work.life.id);
        let mut plan = CommitPlan::default();
        while let Some(draft) = self.next_draft(&rest, choice, &destination, &mut plan.blocked)? {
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
        &self,
        works: &[&Work],
        choice: &Choice,
        destination: &Destination,
        blocked: &mut Vec<Draft>,
    ) -> Result<Option<Draft>> {
        blocked.clear();
        for work in works {
            let draft = self.draft(&[work], choice, destination)?;
            if draft.obstacles.is_empty() {
                return Ok(Some(draft));
            }
            blocked.push(draft);
        }
        let mut circles: Vec<BTreeSet<WorkId>> = works
            .iter()
            .map(|work| in_the_way_of(work.life.id, blocked))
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
                let draft = self.draft(&together, choice, destination)?;
                if draft.obstacles.is_empty() {
                    return Ok(Some(draft));
                }
            }
        }
        Ok(None)
    }

    /// Has git store the contents of some updates, as `git add` would, and returns them by git's ids.
    pub(super) fn store_updates(
        &self,
        worktree: &Path,
        git: &Git,
        updates: &[Update],
    ) -> Result<Vec<Update>> {
        let (mut stored, mut on_disk) = (HashMap::new(), Vec::new());
        for update in updates {
            let (path, now) = (
                &update.path,
                self.contents.version_now(worktree, &update.path)?,
            );
            let versions = HashSet::from([update.committed, update.staged]);
            for version in versions
                .into_iter()
                .filter(|version| *version != Version::Absent)
            {
                let is_now = version == now
                    || (!version.surely_differs_from(now)
                        && self.contents.is_still(worktree, path, version)?);
                match Stat::at(&worktree.join(platform::native(path)))?.filter(|_| is_now) {
                    Some(stat) if stat.kind != FileKind::File(Mode::Link) => {
                        on_disk.push((path, version, stat))
                    }
                    _ => drop(stored.insert(
                        (path, version),
                        self.store_version(worktree, git, path, version)?,
                    )),
                }
            }
        }
        // Git stores many files far quicker than they can be handed to it one by one.
        let paths: Vec<&ProjectPath> = on_disk.iter().map(|(path, ..)| *path).collect();
        for ((path, version, stat), id) in on_disk.into_iter().zip(index::store_files(git, &paths)?)
        {
            stored.insert((path, version), self.as_stored(worktree, path, &stat, id)?);
        }
        let by_id = |path, version| stored.get(&(path, version)).copied().unwrap_or(version);
        let by_ids = updates.iter().map(
            |Update {
                 path,
                 committed,
                 staged,
             }| Update {
                path: path.clone(),
                committed: by_id(path, *committed),
                staged: by_id(path, *staged),
            },
        );
        Ok(by_ids.collect())
    }

    fn as_stored(
        &self,
        worktree: &Path,
        path: &ProjectPath,
        stat: &Stat,
        id: ContentId,
    ) -> Result<Version> {
        let mut checkout = self.contents.checkout(worktree);
        let is_untouched =
            Stat::at(&checkout.file(path))?.is_some_and(|now| now.stamp == stat.stamp);
        let (FileKind::File(on_disk), true) = (stat.kind, is_untouched) else {
            return Err(anyhow!("{path} has just changed; try again"));
        };
        let mode = checkout
            .conversion(path)?
            .map(|rules| rules.mode(path, on_disk));
        Ok(Version::Blob(mode.transpose()?.unwrap_or(on_disk), id))
    }

    /// Stores a version by today's rules, which may not be those that it was recorded under.
    pub(super) fn store_version(
        &self,
        worktree: &Path,
        git: &Git,
        path: &ProjectPath,
        version: Version,
    ) -> Result<Version> {
        if version == Version::Absent || version == git.staged(path)? {
            return Ok(version);
        }
        let file = self.contents.checkout(worktree).file(path);
        if version.is_unread() {
            // It was among too many files to read, and is a link.
            ensure!(
                self.contents.is_still(worktree, path, version)?,
                "{path} has just changed; try again"
            );
            return Ok(Version::Blob(
                Mode::Link,
                index::store(git, &read_raw(&file, Mode::Link)?)?,
            ));
        }
        let blob = self
            .contents
            .get(worktree, path, version)
            .map_err(|why| anyhow!("{path}: {why}"))?;
        let Some(blob) = blob else {
            return Ok(Version::Absent);
        };
        let needs_rules = blob.mode != Mode::Link
            && (blob.bytes.contains(&b'\r')
                || self.contents.checkout(worktree).is_filtered(path)?);
        let id = if needs_rules {
            index::store_filtered(git, path, &blob.bytes)?
        } else {
            index::store(git, &blob.bytes)?
        };
        Ok(Version::Blob(blob.mode, id))
    }

    /// Returns the submodules that come or go with the updates' lines in `.gitmodules`, as the index has them.
    pub(super) fn submodules_of(
        &self,
        worktree: &Path,
        committer: &Committer,
        updates: &[Update],
    ) -> Result<Vec<(ProjectPath, Option<ContentId>)>> {
        let (git, list) = (&committer.git, committer.git.mount.join(b".gitmodules"));
        let Some(update) = updates.iter().find(|update| update.path == list) else {
            return Ok(Vec::new());
        };
        let listed = self
            .contents
            .checkout(worktree)
            .trees_of(git)
            .version(committer.tip, &list)?;
        let (before, after) = (
            index::submodules_in(git, listed),
            index::submodules_in(git, update.committed),
        );
        let mut submodules = Vec::new();
        for folder in before.symmetric_difference(&after) {
            let staged = git.staged_submodule(folder)?;
            if staged.is_some() == after.contains(folder) {
                submodules.push((folder.clone(), staged));
            }
        }
        Ok(submodules)
    }
}

/// Returns a work, and all that it builds on through others.
fn in_the_way_of(work: WorkId, blocked: &[Draft]) -> BTreeSet<WorkId> {
    let (mut found, mut next) = (BTreeSet::new(), vec![work]);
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
