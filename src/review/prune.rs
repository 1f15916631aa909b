//! Choosing the copies to drop. The timeline itself stays for good.
//!
//! A copy goes `keep` after its last use, or at once if its file has become ignored. Past
//! `keep_size`, what git has in a commit goes first, and then the oldest. What is still uncommitted
//! in a working tree stays, whatever its age or size.

use super::uncommitted::Touched;
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Stamp, Version, WhyUnread};
use crate::repo::trees::Trees;
use crate::store::{Entry, FileId, Inventory, SnapshotUpdate, Use, age};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

/// The share of `keep_size` that a store which is too large is brought down to, so that this is
/// rare.
const ROOM_TO_GROW: (u64, u64) = (4, 5);
const MOST_COMMITS: usize = 2000;

/// What a pruning dropped, and what it could not.
pub struct Pruned {
    pub copies: usize,
    pub bytes: u64,
    /// Files that were not named, and whose uncommitted contents are those of one that was.
    pub alike: BTreeSet<ProjectPath>,
    /// How many copies are private to other users.
    pub unreadable: usize,
}

/// The files that need each copy.
#[derive(Default)]
struct Needs {
    /// The uses by changes that are recent enough, oldest first.
    recent: Vec<Use>,
    uncommitted: Vec<(ContentId, FileId)>,
}

impl Journal<'_> {
    /// Drops the copies that are no longer needed, and those of `paths` whatever needs them. With a
    /// limit on its time it waits for nobody, and leaves what it does not reach for later.
    pub fn prune(&self, paths: &[ProjectPath], time: Option<Duration>) -> Result<Pruned> {
        let (store, config) = (self.store, self.config);
        store.remove_old_files(config.keep.max(config.idle))?;
        let mut inventory = store.inventory(time.map(|time| Instant::now() + time))?;
        let touched = self.touched()?;
        self.settle(&touched)?;

        let copies = inventory.copies().len();
        let bytes = inventory.bytes();
        let mut needs = self.needs(&inventory, &touched)?;
        self.leave_out_ignored(&mut needs)?;
        let (named, alike) = self.named_copies(paths, &needs)?;
        let mut doomed = self.unneeded(&inventory, &needs);
        doomed.extend(named);

        let outcome = inventory.remove(&doomed).and_then(|()| {
            let mut uses = needs.recent.iter();
            uses.try_for_each(|used| inventory.compress(used.id, used.previous))?;
            self.shrink(&mut inventory, &needs)
        });
        store.note_pruning(inventory.bytes(), outcome.is_ok() && inventory.has_time())?;
        outcome?;
        Ok(Pruned {
            copies: copies - inventory.copies().len(),
            bytes: bytes.saturating_sub(inventory.bytes()),
            alike,
            unreadable: inventory.unreadable,
        })
    }

    /// Returns the copies that recent and uncommitted changes need.
    fn needs(&self, inventory: &Inventory, touched: &[Touched]) -> Result<Needs> {
        let mut needs = Needs::default();
        if self.config.keep.is_zero() {
            return Ok(needs);
        }
        let copies = inventory.copies();
        let since = Timestamp::now()
            .checked_sub(self.config.keep)
            .unwrap_or(Timestamp::MIN);
        needs.recent = self.store.uses_since(since)?;
        needs.recent.retain(|used| copies.contains_key(&used.id));

        for Touched { file, needed, .. } in touched {
            let ids = needed.iter().filter_map(|version| version.id());
            needs.uncommitted.extend(
                ids.filter(|id| copies.contains_key(id))
                    .map(|id| (id, file.clone())),
            );
        }

        for (checkout, worktree) in self.project.checkouts() {
            for (path, entry) in self.store.snapshot(&checkout)?.entries() {
                if !entry
                    .version
                    .id()
                    .is_some_and(|id| copies.contains_key(&id))
                {
                    continue;
                }
                let path = path.into();
                let checkout = checkout.clone();
                let file = FileId { path, checkout };
                let mut ids = vec![entry.form.own_copy()];
                if self.contents.checkout(&worktree).committed(&file.path)? != Some(entry.version) {
                    // An uncertain or unfiled change has no touch, and may yet be undone.
                    let loose = self
                        .store
                        .last_loose_run(&file)?
                        .filter(|run| run.after == entry.version);
                    ids.extend([entry.version.id(), loose.and_then(|run| run.before.id())]);
                }
                needs
                    .uncommitted
                    .extend(ids.into_iter().flatten().map(|id| (id, file.clone())));
            }
        }
        Ok(needs)
    }

    /// Forgets the needs of files that are there and have become ignored.
    ///
    /// One that was removed keeps its copy, which may be the only one.
    fn leave_out_ignored(&self, needs: &mut Needs) -> Result<()> {
        let recent = needs.recent.iter().map(|used| &used.file);
        let files: HashSet<&FileId> = recent
            .chain(needs.uncommitted.iter().map(|(_, file)| file))
            .collect();
        let mut ignored = BTreeSet::new();
        for file in files {
            let Some(worktree) = self.contents.find_worktree(&file.checkout) else {
                continue;
            };
            let mut checkout = self.contents.checkout(worktree);
            if checkout.is_ignored(&file.path)?
                && checkout.file(&file.path).symlink_metadata().is_ok()
            {
                ignored.insert(file.clone());
            }
        }
        needs.recent.retain(|used| !ignored.contains(&used.file));
        needs
            .uncommitted
            .retain(|(_, file)| !ignored.contains(file));
        self.note_as_ignored(ignored)
    }

    /// Marks files as ignored in their snapshots, so that each is read and copied again should it
    /// stop being ignored.
    fn note_as_ignored(&self, files: BTreeSet<FileId>) -> Result<()> {
        let entry = Entry::of(Version::Unread(WhyUnread::Ignored, Stamp::default()));
        let mut updates: BTreeMap<_, SnapshotUpdate> = BTreeMap::new();
        for FileId { path, checkout } in files {
            updates
                .entry(checkout)
                .or_default()
                .entries
                .insert(path, entry);
        }

        for (checkout, mut update) in updates {
            let store = self.store.lock()?;
            let current = store.snapshot(&checkout)?;
            update.entries.retain(|path, _| {
                current
                    .version_of(path)
                    .is_some_and(|version| version.id().is_some())
            });
            store.update_snapshot(&checkout, &current, &update, None)?;
        }
        Ok(())
    }

    /// Returns the copies of every version of these files and folders, but for those that are
    /// another file's uncommitted contents too. It also returns those other files.
    fn named_copies(
        &self,
        paths: &[ProjectPath],
        needs: &Needs,
    ) -> Result<(HashSet<ContentId>, BTreeSet<ProjectPath>)> {
        let mut named = HashSet::new();
        for path in paths {
            named.extend(self.store.uses_within(path)?.iter().map(|used| used.id));
        }

        let (own, mut others): (Vec<_>, Vec<_>) = needs
            .uncommitted
            .iter()
            .partition(|(_, file)| paths.iter().any(|path| file.path.is_within(path)));
        named.extend(own.iter().map(|(id, _)| *id));
        others.retain(|(id, _)| named.contains(id));
        for (id, _) in &others {
            named.remove(id);
        }
        Ok((
            named,
            others.iter().map(|(_, file)| file.path.clone()).collect(),
        ))
    }

    /// Returns the copies that nothing needs. After the loss of a database, those are only the ones
    /// older than `keep`.
    fn unneeded(&self, inventory: &Inventory, needs: &Needs) -> HashSet<ContentId> {
        let is_use_unknown = self.store.has_lost_a_database();
        let copies = inventory.copies().iter();
        let old_enough =
            copies.filter(|(_, copy)| !is_use_unknown || age(copy.made) > self.config.keep);
        let mut unneeded: HashSet<ContentId> = old_enough.map(|(id, _)| *id).collect();
        let recent = needs.recent.iter().map(|used| &used.id);
        for id in recent.chain(needs.uncommitted.iter().map(|(id, _)| id)) {
            unneeded.remove(id);
        }
        unneeded
    }

    /// Brings a store that is past `keep_size` well under it.
    fn shrink(&self, inventory: &mut Inventory, needs: &Needs) -> Result<()> {
        if inventory.bytes() <= self.config.keep_size {
            return Ok(());
        }
        let mut last_use: HashMap<ContentId, Timestamp> = inventory
            .copies()
            .iter()
            .map(|(id, copy)| (*id, copy.made))
            .collect();
        for used in &needs.recent {
            last_use.entry(used.id).and_modify(|last| *last = used.at);
        }
        for (id, _) in &needs.uncommitted {
            last_use.remove(id);
        }

        let oldest = last_use.values().min().copied().unwrap_or(Timestamp::MAX);
        let in_commits = self.in_commits(oldest, &needs.recent)?;
        let mut ids: Vec<ContentId> = last_use.keys().copied().collect();
        ids.sort_by_key(|id| (!in_commits.contains(id), last_use[id]));

        let (share, whole) = ROOM_TO_GROW;
        inventory.remove(&inventory.enough_to_fit(&ids, self.config.keep_size / whole * share))
    }

    /// Returns contents that git has in a commit: what each HEAD has of the files in use, and what
    /// the commits that led to it changed since a time.
    fn in_commits(&self, since: Timestamp, uses: &[Use]) -> Result<HashSet<ContentId>> {
        let mut contents = HashSet::new();
        for FileId { path, checkout } in
            HashSet::<&FileId>::from_iter(uses.iter().map(|used| &used.file))
        {
            let mut checkout = self.contents.checkout(self.contents.worktree(checkout));
            contents.extend(checkout.committed(path)?.and_then(Version::id));
        }

        let mut seen = HashSet::new();
        for (_, worktree) in self.project.checkouts() {
            let Some(git) = self
                .contents
                .checkout(&worktree)
                .git_in(&ProjectPath::default())?
            else {
                continue;
            };
            let mut next = git.position().head;
            let mut trees = Trees::new(git);
            while let Some(commit) =
                next.filter(|commit| seen.len() < MOST_COMMITS && seen.insert(*commit))
            {
                // A shallow clone's history just ends.
                let is_recent = trees
                    .time_of(commit)
                    .is_ok_and(|time| time >= since.as_second());
                let Some(Ok((changed, parent))) = is_recent.then(|| trees.changed_by(commit))
                else {
                    break;
                };
                contents.extend(changed);
                next = parent;
            }
        }
        Ok(contents)
    }
}
