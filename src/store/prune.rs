//! Removing the contents that nothing needs any more, and old sessions' files, a little at a time.
//!
//! The journal's entries stay for good.

use super::contents::{copy_file, plain_file};
use super::copy;
use super::snapshot::snapshot_file;
use super::{State, Store, age};
use crate::model::version::{Change, Version};
use anyhow::Result;
use std::collections::HashSet;
use std::time::Duration;

const PRUNED: &str = "pruned";
const HOW_OFTEN: Duration = Duration::from_hours(24);
/// If there is more to remove, the next session goes on.
const MOST_AT_ONCE: usize = 2000;
/// A scan copies contents before it records them, so new ones may be about to be needed.
const GRACE: Duration = Duration::from_hours(1);

impl Store {
    pub fn is_pruning_due(&self, keep: Duration) -> bool {
        let last = self.disk.modified(PRUNED);
        last.is_none_or(|last| age(last) >= HOW_OFTEN.min(keep))
    }

    /// A session's files stay for as long as contents do, and at least while its work is not idle.
    pub fn prune(&self, keep: Duration, idle: Duration) -> Result<()> {
        let mut unneeded = Vec::new();
        for folder in ["sessions", "subagents", "told"] {
            unneeded.extend(self.old_files(folder, keep.max(idle)));
        }
        unneeded.extend(self.snapshots_of_nothing());
        unneeded.extend(self.unneeded_contents(keep)?);
        for name in unneeded.iter().take(MOST_AT_ONCE) {
            self.disk.remove(name)?;
        }
        if unneeded.len() <= MOST_AT_ONCE {
            self.disk.replace(PRUNED, b"")?;
        }
        Ok(())
    }

    fn files_in(&self, folder: &str) -> impl Iterator<Item = String> {
        let names = self.disk.list(folder).into_iter();
        names.map(move |name| format!("{folder}/{name}"))
    }

    fn is_older(&self, name: &str, limit: Duration) -> bool {
        self.disk
            .modified(name)
            .is_some_and(|then| age(then) > limit)
    }

    /// What was set aside as damaged is left for the person.
    fn old_files(&self, folder: &str, limit: Duration) -> Vec<String> {
        let files = self.files_in(folder).filter(|it| !it.contains(".damaged-"));
        files.filter(|name| self.is_older(name, limit)).collect()
    }

    /// Returns the snapshots of worktrees that have been removed.
    fn snapshots_of_nothing(&self) -> Vec<String> {
        let checkouts = self.project.checkouts();
        let in_use: Vec<String> = checkouts.iter().map(|(id, _)| snapshot_file(id)).collect();
        let names = self.files_in("snapshots");
        names.filter(|name| !in_use.contains(name)).collect()
    }

    fn unneeded_contents(&self, keep: Duration) -> Result<Vec<String>> {
        let mut old = HashSet::new();
        for folder in self.files_in("contents") {
            old.extend(self.old_files(&folder, GRACE.min(keep)));
        }
        if !old.is_empty() && !keep.is_zero() {
            for version in self.needed_versions(keep)? {
                let mut next = version.id();
                while let Some(id) = next {
                    old.remove(&plain_file(id));
                    old.remove(&copy_file(id));
                    let stored = self.disk.read(&copy_file(id))?.unwrap_or_default();
                    next = copy::split(&stored[..stored.len().min(copy::HEADER_BYTES as usize)]).0;
                }
            }
        }
        Ok(old.into_iter().collect())
    }

    fn needed_versions(&self, keep: Duration) -> Result<HashSet<Version>> {
        let mut needed = HashSet::new();
        for (checkout, _) in self.project.checkouts() {
            let snapshot = self.snapshot(&checkout)?;
            needed.extend(snapshot.entries().map(|(_, entry)| entry.version));
        }
        let mut writes = self.unfiled()?;
        writes.retain(|write| age(write.at) <= keep);
        for id in self.work_ids()? {
            let has_ended = || {
                anyhow::Ok(
                    self.life(id, keep)?
                        .is_some_and(|it| it.state == State::Ended),
                )
            };
            if !self.is_idle(id, keep) || !has_ended()? {
                writes.extend(self.writes_of(id)?);
            }
        }
        for Change { before, after } in writes.iter().filter_map(|write| write.change) {
            needed.extend([before, after]);
        }
        Ok(needed)
    }
}
