//! The locks on the state.

use super::Store;
use super::disk::Disk;
use anyhow::{Context, Result, bail, ensure};
use fs2::FileExt;
use std::cell::Cell;
use std::fs::File;
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The lock for changing what sessions share. It is held for a few small reads and writes, never
/// across a scan.
const STATE: &str = "lock";
/// The lock that all who make copies share, until those are on record. Pruning takes it alone.
const COPIES: &str = "copy-lock";
const COMMITS: &str = "commit-lock";
pub const ALL: [&str; 3] = [STATE, COPIES, COMMITS];
/// How long a process waits for locks in all. With a scan's own budget, this stays inside the 10 s
/// that a harness gives the hook.
pub const PATIENCE: Duration = Duration::from_secs(5);

type Lock = fn(&File) -> std::io::Result<()>;

#[derive(Clone, Copy)]
enum LockMode {
    Shared,
    Exclusive,
}

pub fn for_state(store: &Store) -> Result<File> {
    acquire(&store.disk, STATE, LockMode::Exclusive, &store.patience)
}

pub fn for_copying(store: &Store) -> Result<File> {
    acquire(&store.disk, COPIES, LockMode::Shared, &store.patience)
}

pub fn for_pruning(store: &Store, waits: bool) -> Result<File> {
    let patience = if waits { PATIENCE } else { Duration::ZERO };
    acquire(&store.disk, COPIES, LockMode::Exclusive, &patience.into())
}

/// Takes a lock, waiting no longer than `patience`, and takes the time that it waited off that.
fn acquire(disk: &Disk, name: &str, mode: LockMode, patience: &Cell<Duration>) -> Result<File> {
    let file = disk.open(name, File::options().read(true).write(true).create(true))?;
    let (try_lock, lock): (Lock, Lock) = match mode {
        LockMode::Shared => (FileExt::try_lock_shared, FileExt::lock_shared),
        LockMode::Exclusive => (FileExt::try_lock_exclusive, FileExt::lock_exclusive),
    };
    match try_lock(&file) {
        Ok(()) => return Ok(file),
        Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => {}
        Err(error) => return Err(error).with_context(|| cannot_lock(disk)),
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
        Ok(locked) => locked.with_context(|| cannot_lock(disk)),
        Err(_) => bail!(held_too_long(disk, name)),
    }
}

fn cannot_lock(disk: &Disk) -> String {
    format!("cannot lock {}", disk.folder.display())
}

fn held_too_long(disk: &Disk, name: &str) -> String {
    let lock = disk.path(name);
    let seconds = PATIENCE.as_secs();
    format!(
        "another process has held {} for over {seconds} s",
        lock.display()
    )
}

impl Store {
    /// Waits for the commit lock, by which agents that commit at once take turns. The hook never
    /// waits for it.
    pub fn turn_to_commit(&self) -> Result<File> {
        let mut options = File::options();
        let file = self.disk.open(COMMITS, options.write(true).create(true))?;
        file.lock_exclusive()
            .context("cannot wait for another commit")?;
        Ok(file)
    }
}
