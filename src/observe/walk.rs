//! Finding the files of a checkout that may differ from its snapshot, without reading any.

use super::litter::is_litter;
use crate::model::path::ProjectPath;
use crate::model::version::{Version, WhyUnread};
use crate::platform::{self, FolderEntry, Stat};
use crate::policy::rule::METADATA;
use crate::repo::checkout::Checkout;
use crate::repo::layout::GitFolders;
use crate::store::{Entry, ListingEntry, Snapshot};
use anyhow::Result;
use std::collections::BTreeSet;
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Instant;

const MOST_THREADS: usize = 8;

/// A path that may differ from its entry in the snapshot.
pub struct Candidate {
    pub path: ProjectPath,
    pub earlier: Option<Entry>,
    pub now: Now,
}

/// What is at a candidate's path now.
pub enum Now {
    File(Stat),
    Gone,
    /// A file or a folder that is newly ignored.
    Ignored,
    /// Its entry no longer applies, though nothing happened to it.
    Forgotten,
}

/// What a walk found.
#[derive(Default)]
pub struct Walked {
    pub candidates: Vec<Candidate>,
    /// The tops of submodules and nested repositories.
    pub mounts: Vec<ProjectPath>,
}

/// Finds a checkout's candidates, on several threads. Returns `None` if it runs out of time.
///
/// It also finds the files that were left unread for one of `retries`, and goes into the `visited`
/// repositories though they are ignored.
pub fn walk(
    checkout: &mut Checkout,
    snapshot: &Snapshot,
    retries: &[WhyUnread],
    visited: &BTreeSet<ProjectPath>,
    deadline: Instant,
) -> Result<Option<Walked>> {
    let git = checkout.git_in(&ProjectPath::default())?;
    let root = &checkout.root;
    let queue = Queue::new();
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
                .map(|helper| helper.join().expect("no walker panics")),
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

    /// Waits for a folder to visit. Returns `None` once the walk is over.
    fn take(&self) -> Option<Task<'_>> {
        let state = self.state.lock().ok()?;
        let mut state = self
            .changed
            .wait_while(state, |state| state.folders.is_empty() && state.busy > 0)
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
    /// Adds a folder's candidates, and returns the subfolders to visit. What cannot be listed is
    /// taken to be as it was.
    fn visit(&mut self, folder: &ProjectPath) -> Result<Vec<ProjectPath>> {
        let place = self.checkout.file(folder);
        let Ok(entries) = platform::list(&place) else {
            return Ok(Vec::new());
        };
        let has_dot_git = !folder.is_root() && entries.iter().any(|entry| entry.name == ".git");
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
            if name == b".git" || METADATA.iter().any(|folder| folder.as_bytes() == name) {
                continue;
            }
            if entry.is_folder() {
                subfolders.extend(self.check_folder(folder, name, &listed)?);
            } else {
                self.check_file(folder, name, entry, &listed)?;
            }
        }
        for (name, listed) in listing {
            self.add_all(folder.join(name), &listed, || Now::Gone);
        }
        Ok(subfolders)
    }

    /// Says whether a file was left unread for a reason that this walk tries again.
    fn is_retried(&self, entry: Entry) -> bool {
        matches!(entry.version, Version::Unread(why, _) if self.retries.contains(&why))
    }

    fn add(&mut self, path: ProjectPath, earlier: Option<Entry>, now: Now) {
        self.walked
            .candidates
            .push(Candidate { path, earlier, now });
    }

    /// Adds a path's entry, and all below it, as candidates that are `now`.
    fn add_all(&mut self, path: ProjectPath, listed: &ListingEntry, now: fn() -> Now) {
        self.add_below(&path, listed, now);
        if listed.present().is_some() {
            self.add(path, listed.entry, now());
        }
    }

    /// Adds all the entries below a folder as candidates that are `now`.
    fn add_below(&mut self, folder: &ProjectPath, listed: &ListingEntry, now: fn() -> Now) {
        if listed.has_below {
            for (name, below) in self.snapshot.listing(folder) {
                self.add_all(folder.join(name), &below, now);
            }
        }
    }

    /// Compares a subfolder with the snapshot, and returns its path if it is to be visited.
    fn check_folder(
        &mut self,
        parent: &ProjectPath,
        name: &[u8],
        listed: &ListingEntry,
    ) -> Result<Option<ProjectPath>> {
        let path = parent.join(name);
        let was_ignored = listed
            .present()
            .is_some_and(|entry| entry.version.is_ignored());
        if self.checkout.is_git_folder(&path) {
            return Ok(None);
        }
        let leads_to_visited = self.visited.iter().any(|top| top.is_within(&path));
        if !leads_to_visited && self.checkout.ignores_in(parent)?.ignores(&path, true)? {
            if !was_ignored {
                self.add_below(&path, listed, || Now::Forgotten);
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

    /// Adds a file as a candidate, unless the snapshot vouches for it or it is passed over.
    fn check_file(
        &mut self,
        parent: &ProjectPath,
        name: &[u8],
        entry: &FolderEntry,
        listed: &ListingEntry,
    ) -> Result<()> {
        if listed.has_below {
            self.add_below(&parent.join(name), listed, || Now::Gone);
        }
        let earlier = listed.present();
        let was_ignored = earlier.is_some_and(|entry| entry.version.is_ignored());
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
        let is_same =
            earlier.is_some_and(|earlier| earlier.vouches_for(&stat) && !self.is_retried(earlier));
        if !is_same || was_ignored {
            self.add(parent.join(name), listed.entry, Now::File(stat));
        }
        Ok(())
    }
}
