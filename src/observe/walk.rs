//! Finding the files of a checkout that may differ from its snapshot, without reading any.

use super::litter::is_litter;
use crate::model::path::ProjectPath;
use crate::model::version::{Version, WhyUnread};
use crate::platform::{self, FolderEntry, Stat};
use crate::policy::rule::METADATA;
use crate::repo::checkout::Checkout;
use crate::repo::layout::GitFolders;
use crate::store::{Entry, Listed, Snapshot};
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Instant;

const MOST_THREADS: usize = 8;

pub struct Candidate {
    pub path: ProjectPath,
    pub earlier: Option<Entry>,
    pub now: Now,
}

pub enum Now {
    File(Stat),
    Gone,
    /// A file or a folder that is newly ignored.
    Ignored,
    /// Its entry no longer applies, though nothing happened to it.
    Forgotten,
}

#[derive(Default)]
pub struct Walked {
    pub candidates: Vec<Candidate>,
    /// The tops of submodules and nested repositories.
    pub mounts: Vec<ProjectPath>,
}

/// `None` if it runs out of time. It also finds the files that were left unread for one of `retries`,
/// and goes into the `visited` repositories though they are ignored.
pub fn walk(
    checkout: &mut Checkout,
    snapshot: &Snapshot,
    retries: &[WhyUnread],
    visited: &BTreeSet<ProjectPath>,
    deadline: Instant,
) -> Result<Option<Walked>> {
    let git = checkout.git_in(&ProjectPath::default())?;
    let (root, queue) = (&checkout.root, Queue::new());
    let work = || {
        let mut walker = Walker {
            checkout: Checkout::with_git(root, git.clone()),
            snapshot,
            retries,
            visited,
            walked: Walked::default(),
        };
        while let Some(mut task) = queue.take() {
            if Instant::now() > deadline {
                return Ok(None);
            }
            task.subfolders = Some(walker.visit(&task.folder)?);
        }
        anyhow::Ok(Some(walker.walked))
    };
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let parts = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(MOST_THREADS))
            .map(|_| scope.spawn(work))
            .collect();
        let mut parts = vec![work()];
        parts.extend(
            helpers
                .into_iter()
                .map(|it| it.join().expect("no walker panics")),
        );
        parts
    });

    let mut all = Walked::default();
    for part in parts {
        let Some(part) = part? else { return Ok(None) };
        all.candidates.extend(part.candidates);
        all.mounts.extend(part.mounts);
    }
    all.candidates.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    all.mounts.sort_unstable();
    Ok(Some(all))
}

/// The folders that are yet to be visited.
struct Queue {
    state: Mutex<QueueState>,
    changed: Condvar,
}

struct QueueState {
    folders: Vec<ProjectPath>,
    busy: usize,
    has_failed: bool,
}

/// A folder that is being visited. Dropping it with no `subfolders` stops the whole walk.
struct Task<'q> {
    queue: &'q Queue,
    folder: ProjectPath,
    subfolders: Option<Vec<ProjectPath>>,
}

impl Queue {
    fn new() -> Self {
        Self {
            state: Mutex::new(QueueState {
                folders: vec![ProjectPath::default()],
                busy: 0,
                has_failed: false,
            }),
            changed: Condvar::new(),
        }
    }

    fn take(&self) -> Option<Task<'_>> {
        let may_come = |state: &mut QueueState| state.folders.is_empty() && state.busy > 0;
        let mut state = self
            .changed
            .wait_while(self.state.lock().ok()?, may_come)
            .ok()?;
        let folder = state.folders.pop().filter(|_| !state.has_failed)?;
        state.busy += 1;
        Some(Task {
            queue: self,
            folder,
            subfolders: None,
        })
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        let Ok(mut state) = self.queue.state.lock() else {
            return;
        };
        let was_empty = state.folders.is_empty();
        state.busy -= 1;
        state.has_failed |= self.subfolders.is_none();
        state
            .folders
            .extend(self.subfolders.take().unwrap_or_default());
        if was_empty {
            self.queue.changed.notify_all();
        }
    }
}

struct Walker<'a> {
    checkout: Checkout,
    snapshot: &'a Snapshot,
    retries: &'a [WhyUnread],
    visited: &'a BTreeSet<ProjectPath>,
    walked: Walked,
}

impl Walker<'_> {
    /// Returns the subfolders to visit. What cannot be listed is taken to be as it was.
    fn visit(&mut self, folder: &ProjectPath) -> Result<Vec<ProjectPath>> {
        let place = self.checkout.file(folder);
        let Ok(entries) = platform::list(&place) else {
            return Ok(Vec::new());
        };
        let has_dot_git = !folder.is_root() && entries.iter().any(|it| it.name == ".git");
        match has_dot_git.then(|| GitFolders::of(&place)).flatten() {
            Some(git) if git.is_linked_worktree() => return Ok(Vec::new()),
            Some(_) => self.walked.mounts.push(folder.clone()),
            None => self.checkout.note_no_repository_in(folder),
        }

        let mut listing = self.snapshot.listing(folder);
        let mut subfolders = Vec::new();
        for entry in &entries {
            let name = platform::path_to_bytes(entry.name.as_ref());
            let listed = listing.remove(name).unwrap_or_default();
            if name == b".git" || METADATA.iter().any(|it| it.as_bytes() == name) {
                continue;
            }
            if entry.is_folder() {
                subfolders.extend(self.see_folder(folder, name, &listed)?);
            } else {
                self.see_file(folder, name, entry, &listed)?;
            }
        }
        for (name, listed) in listing {
            self.see_all(folder.join(name), &listed, || Now::Gone);
        }
        Ok(subfolders)
    }

    fn add(&mut self, path: ProjectPath, earlier: Option<Entry>, now: Now) {
        self.walked
            .candidates
            .push(Candidate { path, earlier, now });
    }

    /// The same goes for this path's entry, and for all below it.
    fn see_all(&mut self, path: ProjectPath, listed: &Listed, now: fn() -> Now) {
        self.see_below(&path, listed, now);
        if listed.present().is_some() {
            self.add(path, listed.entry, now());
        }
    }

    fn see_below(&mut self, folder: &ProjectPath, listed: &Listed, now: fn() -> Now) {
        if listed.has_below {
            for (name, below) in self.snapshot.listing(folder) {
                self.see_all(folder.join(name), &below, now);
            }
        }
    }

    /// Returns its path if it is to be visited.
    fn see_folder(
        &mut self,
        parent: &ProjectPath,
        name: &[u8],
        listed: &Listed,
    ) -> Result<Option<ProjectPath>> {
        let path = parent.join(name);
        let was_ignored = listed.present().is_some_and(|it| it.version.is_ignored());
        if self.checkout.is_git_folder(&path) {
            return Ok(None);
        }
        let leads_to_visited = self.visited.iter().any(|top| top.is_within(&path));
        if !leads_to_visited && self.checkout.ignores_in(parent)?.ignores(&path, true)? {
            if !was_ignored {
                self.see_below(&path, listed, || Now::Forgotten);
                self.add(path, listed.entry, Now::Ignored);
            }
            return Ok(None);
        }
        if listed.present().is_some() {
            let now = if was_ignored {
                Now::Forgotten
            } else {
                Now::Gone
            };
            self.add(path.clone(), listed.entry, now);
        }
        Ok(Some(path))
    }

    fn see_file(
        &mut self,
        parent: &ProjectPath,
        name: &[u8],
        entry: &FolderEntry,
        listed: &Listed,
    ) -> Result<()> {
        if listed.has_below {
            self.see_below(&parent.join(name), listed, || Now::Gone);
        }
        let earlier = listed.present();
        let was_ignored = earlier.is_some_and(|it| it.version.is_ignored());
        if earlier.is_none() || was_ignored {
            let path = parent.join(name);
            if self.checkout.ignores_in(parent)?.ignores(&path, false)? {
                if !was_ignored {
                    self.add(path, listed.entry, Now::Ignored);
                }
                return Ok(());
            }
        }
        let Some(stat) = entry.stat() else {
            return Ok(());
        };
        if earlier.is_none() && is_litter(&parent.join(name), &stat) {
            return Ok(());
        }
        let is_due = |it: Entry| matches!(it.version, Version::Unread(why, _) if self.retries.contains(&why));
        let is_same = earlier.is_some_and(|it| it.vouches_for(&stat) && !is_due(it));
        if !is_same || was_ignored {
            self.add(parent.join(name), listed.entry, Now::File(stat));
        }
        Ok(())
    }
}
