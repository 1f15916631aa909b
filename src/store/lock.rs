//! The locks on the state.

use super::Store;
use super::disk::Disk;
use anyhow::{Context, Result, bail, ensure};
use fs2::FileExt;
use std::cell::Cell;
use std::fs::File;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// For changing what sessions share. It is held for a few small reads and writes, never across a scan.
const STATE: &str = "lock";
/// Shared by all who make copies, until those are on record. Pruning takes it alone.
const COPIES: &str = "copy-lock";
const COMMITS: &str = "commit-lock";
pub const ALL: [&str; 3] = [STATE, COPIES, COMMITS];
/// With a scan's own budget, this stays inside the 10 s that a harness gives the hook.
pub const PATIENCE: Duration = Duration::from_secs(5);

type Lock = fn(&File) -> std::io::Result<()>;

#[derive(Clone, Copy)]
enum Kind {
    Shared,
    Exclusive,
}

pub fn for_state(store: &Store) -> Result<File> {
    acquire(&store.disk, STATE, Kind::Exclusive, &store.patience)
}

pub fn for_copying(store: &Store) -> Result<File> {
    acquire(&store.disk, COPIES, Kind::Shared, &store.patience)
}

pub fn for_pruning(store: &Store, waits: bool) -> Result<File> {
    let patience = if waits { PATIENCE } else { Duration::ZERO };
    acquire(&store.disk, COPIES, Kind::Exclusive, &patience.into())
}

/// Takes the time that it waits off `patience`.
fn acquire(disk: &Disk, name: &str, kind: Kind, patience: &Cell<Duration>) -> Result<File> {
    let cannot = || format!("cannot lock {}", disk.folder.display());
    let file = disk.open(name, File::options().read(true).write(true).create(true))?;
    let (try_lock, lock): (Lock, Lock) = match kind {
        Kind::Shared => (FileExt::try_lock_shared, FileExt::lock_shared),
        Kind::Exclusive => (FileExt::try_lock_exclusive, FileExt::lock_exclusive),
    };
    match try_lock(&file) {
        Ok(()) => return Ok(file),
        Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => {}
        Err(error) => return Err(error).with_context(cannot),
    }

    ensure!(!patience.get().is_zero(), held_too_long(disk, name));

    // The kernel wakes a waiter at once, which polling on a busy machine would not. But it has no
    // time limit, so the wait is on a thread that can be left behind.
    let (sender, receiver) = mpsc::sync_channel(1);
    std::thread::spawn(move || sender.send(lock(&file).map(|()| file)));
    let began = Instant::now();
    let locked = receiver.recv_timeout(patience.get());
    patience.set(patience.get().saturating_sub(began.elapsed()));
    match locked {
        Ok(locked) => locked.with_context(cannot),
        Err(_) => bail!(held_too_long(disk, name)),
    }
}

fn held_too_long(disk: &Disk, name: &str) -> String {
    let (lock, seconds) = (disk.path(name), PATIENCE.as_secs());
    format!(
        "another process has held {} for over {seconds} s",
        lock.display()
    )
}

impl Store {
    /// Agents that commit at once take turns. The hook never waits for this lock.
    pub fn turn_to_commit(&self) -> Result<File> {
        let mut options = File::options();
        let file = self.disk.open(COMMITS, options.write(true).create(true))?;
        file.lock_exclusive()
            .context("cannot wait for another commit")?;
        Ok(file)
    }
}
