//! When pruning is due, what the store takes, and clearing away old sessions' files.

use super::database::{DATABASE, SIDE_FILES};
use super::snapshot::snapshot_file;
use super::sql::Statements;
use super::{Store, Transaction, age};
use anyhow::Result;
use rusqlite::Connection;
use std::time::Duration;

const PRUNED: &str = "pruned";
const HOW_OFTEN: Duration = Duration::from_hours(24);

/// What the copies take, in bytes.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    bytes: u64,
    when_pruned: u64,
}

/// What the store takes on the disk, in bytes.
pub struct StoreSize {
    pub copies: u64,
    pub database: u64,
}

impl Store {
    pub fn is_pruning_due(&self, keep: Duration) -> bool {
        let last = self.disk.modified(PRUNED);
        last.is_none_or(|last| age(last) >= HOW_OFTEN.min(keep))
    }

    /// Has the next session prune, however lately that was done.
    pub fn ask_for_pruning(&self) -> Result<()> {
        self.disk.remove(PRUNED)
    }

    /// Says whether this process's copies have taken the store past its size.
    ///
    /// If the last pruning could not get it under that, it must first have grown by a tenth.
    pub fn has_outgrown(&self, size: u64) -> bool {
        self.totals.get().is_some_and(|totals| {
            totals.bytes > size.max(totals.when_pruned + totals.when_pruned / 10)
        })
    }

    /// Adds the copies that this process has made to the count.
    pub fn count_copies(&self, transaction: &Transaction) -> Result<()> {
        if !self.has_uncounted_copies() {
            return Ok(());
        }
        let mut totals = totals(transaction.0)?;
        totals.bytes += self.uncounted_bytes.take();
        self.totals.set(Some(totals));
        transaction
            .0
            .run("UPDATE totals SET bytes = ?", [as_column(totals.bytes)])
    }

    pub fn has_uncounted_copies(&self) -> bool {
        self.uncounted_bytes.get() > 0
    }

    /// Returns what the copies took when they were last counted, with what was added since.
    pub fn copied_bytes(&self) -> Result<u64> {
        Ok(self.query(totals)?.bytes)
    }

    /// Measures the store by going through its files.
    pub fn size(&self) -> StoreSize {
        let copies = self
            .copy_files()
            .map(|name| super::contents::on_disk(self.length_of(&name)));
        let database_files = SIDE_FILES.into_iter().chain([DATABASE]);
        StoreSize {
            copies: copies.sum(),
            database: database_files.map(|name| self.length_of(name)).sum(),
        }
    }

    fn length_of(&self, name: &str) -> u64 {
        let metadata = self.disk.path(name).symlink_metadata();
        metadata.map_or(0, |file| file.len())
    }

    /// Notes what the copies take after a pruning. If it was cut short, the next session goes on.
    pub fn note_pruning(&self, bytes: u64, is_finished: bool) -> Result<()> {
        if self.has_database() {
            let left_over = if is_finished { bytes } else { 0 };
            let sql = "UPDATE totals SET bytes = ?, bytes_when_pruned = ?";
            self.transaction(|transaction| {
                transaction
                    .0
                    .run(sql, (as_column(bytes), as_column(left_over)))
            })?;
        }
        if is_finished {
            self.disk.replace(PRUNED, b"")
        } else {
            self.ask_for_pruning()
        }
    }

    /// Removes the files of sessions that have been unseen for `limit`, and of removed worktrees.
    pub fn remove_old_files(&self, limit: Duration) -> Result<()> {
        let folders = ["sessions", "subagents", "told"].into_iter();
        let old = folders
            .flat_map(|folder| self.files_in(folder))
            .filter(|name| {
                self.disk
                    .modified(name)
                    .is_some_and(|then| age(then) > limit)
            });

        let checkouts = self.project.checkouts();
        let in_use: Vec<String> = checkouts.iter().map(|(id, _)| snapshot_file(id)).collect();
        let unused = self
            .files_in("snapshots")
            .filter(|name| !in_use.contains(name));
        old.chain(unused)
            .try_for_each(|name| self.disk.remove(&name))
    }

    /// Says whether a damaged database was set aside, which may have needed any of the copies.
    pub fn has_lost_a_database(&self) -> bool {
        let aside = format!("{DATABASE}.damaged-");
        self.disk
            .list("")
            .iter()
            .any(|name| name.starts_with(&aside))
    }

    pub(super) fn copy_files(&self) -> impl Iterator<Item = String> {
        self.files_in("contents")
            .flat_map(|folder| self.files_in(&folder))
    }

    /// Returns the names of the files in a folder, but for those set aside as damaged, which are
    /// left for the person.
    fn files_in(&self, folder: &str) -> impl Iterator<Item = String> + use<> {
        let mut names = self.disk.list(folder);
        names.retain(|name| !name.contains(".damaged-"));
        let folder = folder.to_owned();
        names
            .into_iter()
            .map(move |name| format!("{folder}/{name}"))
    }
}

fn totals(database: &Connection) -> Result<Totals> {
    let mut rows = database.all("SELECT bytes, bytes_when_pruned FROM totals", [], |row| {
        Ok(Totals {
            bytes: row.get::<_, i64>(0)?.try_into()?,
            when_pruned: row.get::<_, i64>(1)?.try_into()?,
        })
    })?;
    Ok(rows.pop().unwrap_or_default())
}

fn as_column(bytes: u64) -> i64 {
    bytes.try_into().unwrap_or(i64::MAX)
}
