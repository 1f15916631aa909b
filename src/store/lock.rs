//! The lock on the state. It is held only for a few small reads and writes, never across a scan.

use super::Store;
use super::disk::Disk;
use anyhow::{Context, Result, bail};
use fs2::FileExt;
use std::cell::Cell;
use std::fs::File;
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub const COMMIT_LOCK: &str = "commit-lock";
/// With a scan's own budget, this stays inside the 10 s that a harness gives the hook.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// Takes the time that it waits off `patience`.
pub fn acquire(disk: &Disk, patience: &Cell<Duration>) -> Result<File> {
    let cannot = || format!("cannot lock {}", disk.folder.display());
    let file = disk.open("lock", File::options().write(true).create(true))?;
    match file.try_lock_exclusive() {
        Ok(()) => return Ok(file),
        Err(error) if error.raw_os_error() == fs2::lock_contended_error().raw_os_error() => {}
        Err(error) => return Err(error).with_context(cannot),
    }

    // The kernel wakes a waiter at once, which polling on a busy machine would not. But it has no
    // time limit, so the wait is on a thread that can be left behind.
    let (sender, receiver) = mpsc::sync_channel(1);
    std::thread::spawn(move || sender.send(file.lock_exclusive().map(|()| file)));
    let began = Instant::now();
    let locked = receiver.recv_timeout(patience.get());
    patience.set(patience.get().saturating_sub(began.elapsed()));
    match locked {
        Ok(locked) => locked.with_context(cannot),
        Err(_) => bail!(
            "another process has held {} for over {} s",
            disk.path("lock").display(),
            PATIENCE.as_secs()
        ),
    }
}

impl Store {
    /// Agents that commit at once take turns. The hook never waits for this lock.
    pub fn turn_to_commit(&self) -> Result<File> {
        let mut options = File::options();
        let file = self
            .disk
            .open(COMMIT_LOCK, options.write(true).create(true))?;
        file.lock_exclusive()
            .context("cannot wait for another commit")?;
        Ok(file)
    }
}
