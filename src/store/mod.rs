//! The state on disk. docs/journal.md describes the files.
//!
//! A `Store` reads, and a `Locked` one can also change what is shared. Only what belongs to one
//! call or is named by its contents is written without the lock. The hook reads small files and
//! appends to the others, so its cost does not grow with the journal.

mod calls;
mod changes;
mod contents;
mod disk;
mod format1;
mod held;
mod import;
mod lock;
mod mailbox;
mod marks;
mod prune;
mod record;
mod request;
mod session;
mod snapshot;
mod source;
mod subagents;
mod switch;
mod touches;
mod work;

pub use calls::{Foreseen, PendingCall, Progress, Watch, WriteTarget};
pub use changes::{Filing, FilingKind, Owner, Shape, Written};
pub use held::{Claim, Held, Strength};
pub use session::{Receipt, Session};
pub use snapshot::{Entry, FullScan, Listed, Snapshot};
pub use switch::Switch;
pub use touches::Touch;
pub use work::{Event, Life, State};

use crate::repo::project::Project;
use anyhow::Result;
use disk::{Damage, Disk};
use jiff::Timestamp;
use source::{Addition, Source};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

pub struct Store {
    disk: Disk,
    /// State in earlier places and formats, which moves in when the lock is next taken.
    sources: RefCell<Vec<Source>>,
    /// What that would add to each file. Until it has, reading takes this in.
    additions: RefCell<Option<Rc<BTreeMap<String, Addition>>>>,
    /// How much longer this process may wait for the lock, in all.
    patience: Cell<Duration>,
}

/// Leave to change the store.
pub struct Locked<'a> {
    store: &'a Store,
    _lock: File,
}

impl Store {
    pub fn of(project: &Project) -> Self {
        Self {
            disk: Disk::new(project.state_folder()),
            sources: Source::all_for(project).into(),
            additions: RefCell::default(),
            patience: lock::PATIENCE.into(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.disk.folder
    }

    pub fn exists(&self) -> bool {
        self.folder().is_dir() || self.has_sources()
    }

    fn has_sources(&self) -> bool {
        !self.sources.borrow().is_empty()
    }

    pub fn lock(&self) -> Result<Locked<'_>> {
        let lock = lock::acquire(&self.disk, &self.patience)?;
        self.disk.is_locked.set(true);
        let locked = Locked {
            store: self,
            _lock: lock,
        };
        locked.import()?;
        Ok(locked)
    }

    /// Brings in the state from earlier places, for those who will read it without the lock.
    pub fn move_in(&self) -> Result<()> {
        if self.has_sources() {
            self.lock()?;
        }
        Ok(())
    }

    /// What was found damaged since the last call, a sentence for each file.
    pub fn take_damage(&self) -> Vec<String> {
        self.disk.take_damage()
    }

    /// For handing on to the store of another thread.
    pub fn into_damage(self) -> Damage {
        self.disk.damage.into_inner()
    }

    pub fn add_damage(&self, damage: Damage) {
        self.disk.damage.borrow_mut().extend(damage);
    }

    fn additions(&self) -> Result<Rc<BTreeMap<String, Addition>>> {
        if let Some(known) = self.additions.borrow().as_ref() {
            return Ok(known.clone());
        }
        let additions = Rc::new(import::preview(&self.disk, &self.sources.borrow())?);
        self.additions.replace(Some(additions.clone()));
        Ok(additions)
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let stored = self.disk.read(name)?;
        if stored.is_some() && !record::is_log(name) {
            return Ok(stored);
        }
        Ok(match self.additions()?.get(name) {
            Some(more) => Some([stored.as_deref().unwrap_or_default(), &more.bytes].concat()),
            None => stored,
        })
    }

    fn has(&self, name: &str) -> bool {
        self.modified(name).is_some()
    }

    fn modified(&self, name: &str) -> Option<Timestamp> {
        let added = || Some(self.additions().ok()?.get(name)?.modified);
        self.disk.modified(name).or_else(added)
    }

    /// The names in a folder that end in `suffix`, without it.
    fn list(&self, folder: &str, suffix: &str) -> Result<Vec<String>> {
        let mut names = self.disk.list(folder);
        let prefix = format!("{folder}/");
        for name in self.additions()?.keys() {
            names.extend(name.strip_prefix(&prefix).map(String::from));
        }
        names.sort_unstable();
        names.dedup();
        let stems = names.iter().filter_map(|name| name.strip_suffix(suffix));
        Ok(stems.map(String::from).collect())
    }
}

impl Locked<'_> {
    /// Fails if a work command would: on a read-only or full disk.
    pub fn probe(&self) -> Result<()> {
        self.disk.probe("sessions")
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
        self.disk.is_locked.set(false);
    }
}

pub fn age(time: Timestamp) -> Duration {
    let age = Timestamp::now().duration_since(time);
    age.try_into().unwrap_or_default()
}
