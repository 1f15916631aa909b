//! The state on disk. docs/journal.md describes the files.
//!
//! Works, steps and owners are in a database. What a read needs is in small files, so that it
//! opens no database. A `Store` reads, and a `Locked` one can also change what sessions share.

mod call_state;
mod calls;
mod comments;
mod contents;
mod copy;
mod database;
mod disk;
mod file_steps;
mod history;
mod inventory;
mod listed;
mod lock;
mod mailbox;
mod marks;
mod migrate;
mod offers;
mod owners;
mod pending;
mod record;
mod seen;
mod session;
mod snapshot;
mod sql;
mod steps;
mod subagents;
mod switch;
mod touches;
mod upkeep;
mod uses;
mod work;

pub use call_state::{CallNews, CallState, LateWrites, Return, Run};
pub use calls::{CallKind, CommandRun, ForeseenCommand, PendingCall, Watch, WriteTarget};
pub use contents::on_disk;
pub use database::Transaction;
pub use file_steps::{FileStep, RenameScope};
pub use history::StepFilter;
pub use inventory::Inventory;
pub use listed::{Evidence, Shape};
pub use owners::{Author, FiledWrite, Owner, Ownership, parts};
pub use pending::{Claim, PendingChange, Strength, Wait};
pub use seen::{Seen, SeenHunk};
pub use session::{PERSON, Receipt, Session};
pub use snapshot::{Entry, FullScan, ListingEntry, Snapshot, SnapshotUpdate, Touchers};
pub use steps::{Cause, FileChange, Location, Step, StepId, StepSorter};
pub use switch::Switch;
pub use touches::FileId;
pub use upkeep::StoreSize;
pub use uses::Use;
pub use work::{EventKind, Life, LifeEvent, State, Unfinished};

use crate::repo::project::Project;
use anyhow::Result;
use database::Database;
use disk::{Damage, Disk};
use jiff::Timestamp;
use std::cell::{Cell, RefCell};
use std::fs::File;
use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;
use upkeep::Totals;

/// A project's state on disk.
pub struct Store {
    disk: Disk,
    project: Project,
    /// The database, which is opened when it is first needed.
    database: RefCell<Option<Rc<Database>>>,
    /// Nothing is left to move in from an earlier format or place.
    has_moved_in: Cell<bool>,
    /// The lock that holds pruning off, while copies are made.
    copying: RefCell<Option<File>>,
    /// What the copies take that this process has made, and not yet counted in the database.
    uncounted_bytes: Cell<u64>,
    /// What all the copies take, if this process has added to them.
    totals: Cell<Option<Totals>>,
    /// How much longer this process may wait for locks, in all.
    patience: Cell<Duration>,
}

/// A store whose lock this process has, so that it may change what sessions share.
pub struct Locked<'a> {
    store: &'a Store,
    _lock: File,
}

impl Store {
    pub fn of(project: &Project) -> Self {
        Self {
            disk: Disk::new(project.state_folder()),
            project: project.clone(),
            database: RefCell::default(),
            has_moved_in: Cell::default(),
            copying: RefCell::default(),
            uncounted_bytes: Cell::default(),
            totals: Cell::default(),
            patience: lock::PATIENCE.into(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.disk.folder
    }

    pub fn exists(&self) -> bool {
        self.folder().is_dir() || self.needs_migration()
    }

    /// Takes the state's lock, and moves in any old state.
    pub fn lock(&self) -> Result<Locked<'_>> {
        let lock = lock::for_state(self)?;
        self.disk.is_locked.set(true);
        let locked = Locked {
            store: self,
            _lock: lock,
        };
        locked.migrate()?;
        Ok(locked)
    }

    /// Returns what was found damaged since the last call, a sentence for each file.
    pub fn take_damage(&self) -> Vec<String> {
        self.disk.take_damage()
    }

    /// Returns the damage that was found, for handing on to the store of another thread.
    pub fn into_damage(self) -> Damage {
        self.disk.damage.into_inner()
    }

    pub fn add_damage(&self, damage: Damage) {
        self.disk.damage.borrow_mut().extend(damage);
    }

    /// Returns the names in a folder that end in `suffix`, without it and in order.
    fn list(&self, folder: &str, suffix: &str) -> Vec<String> {
        let mut names = self.disk.list(folder);
        names.sort_unstable();
        let stems = names.iter().filter_map(|name| name.strip_suffix(suffix));
        stems.map(String::from).collect()
    }
}

impl Deref for Locked<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

impl Drop for Locked<'_> {
    fn drop(&mut self) {
        self.database
            .borrow_mut()
            .take_if(|database| database.is_exclusive);
        self.disk.is_locked.set(false);
    }
}

/// Returns how long ago a time was, or zero if it is in the future.
pub fn age(time: Timestamp) -> Duration {
    let age = Timestamp::now().duration_since(time);
    age.try_into().unwrap_or_default()
}
