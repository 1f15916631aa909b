//! Moving in the state from an earlier format or place. That happens once: while there is no
//! database.
//!
//! 1. The new database is built beside the old state, which is only read.
//! 2. A note says where it came from. From here on, a move that was cut short goes on and is not
//!    begun again.
//! 3. The files that are still in use are moved, and the rest removed.
//! 4. The database is put into use.
//!
//! Any other old state, such as what an old program writes later, is left where it is.

mod logs;
mod source;
mod timeline;

use super::database::{DATABASE, Database, NEW_DATABASE, is_damage};
use super::{Locked, Store};
use crate::platform::failure_point;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use source::{Source, SourceKind};
use std::path::PathBuf;

const MOVING: &str = "moving.json";

/// The note that says which old state is being moved in.
#[derive(Serialize, Deserialize)]
struct Moving {
    /// The place of the source among those in which state may lie. A path could change.
    source: usize,
}

impl Store {
    pub(super) fn needs_migration(&self) -> bool {
        if self.has_moved_in.get() {
            return false;
        }
        let is_needed = !self.has_database()
            && (self.disk.modified(MOVING).is_some()
                || self.sources().iter().any(Source::has_state));
        self.has_moved_in.set(!is_needed);
        is_needed
    }

    /// Brings in the state from an earlier format or place, for those who read without the lock.
    pub fn move_in(&self) -> Result<()> {
        if self.needs_migration() {
            self.lock().with_context(|| {
                format!(
                    "the state must first be moved to today's format in {}; \
                     run `workgate status` once with leave to write there, outside any sandbox",
                    self.folder().display()
                )
            })?;
        }
        Ok(())
    }

    /// Returns the folders with old state that was not moved in, and that nothing reads.
    pub fn unmoved_state(&self) -> Vec<PathBuf> {
        let sources = self.sources().into_iter().filter(Source::has_state);
        sources.flat_map(Source::shown).collect()
    }

    pub(super) fn has_database(&self) -> bool {
        self.disk.modified(DATABASE).is_some()
    }

    fn sources(&self) -> Vec<Source> {
        Source::all_for(&self.project)
    }
}

impl Locked<'_> {
    pub(super) fn migrate(&self) -> Result<()> {
        if !self.needs_migration() {
            return Ok(());
        }

        let sources = self.sources();
        let begun = self.read_json::<Moving>(MOVING)?;
        let source = match begun.filter(|_| self.disk.modified(NEW_DATABASE).is_some()) {
            Some(moving) => moving.source,
            None => {
                self.disk.remove(MOVING)?;
                let Some(source) = sources.iter().position(Source::has_state) else {
                    return Ok(());
                };
                self.build_from(&sources[source])?;
                self.replace_json(MOVING, &Moving { source })?;
                source
            }
        };
        if let Some(source) = sources.get(source) {
            source.empty_into(&self.disk)?;
        }

        // A pruning counts the copies that were moved in.
        self.ask_for_pruning()?;
        self.install_database()?;
        self.has_moved_in.set(true);
        self.note_unfinished()?;
        failure_point("end-migration")?;
        self.disk.remove(MOVING)
    }

    fn build_from(&self, source: &Source) -> Result<()> {
        if source.kind == SourceKind::Elsewhere
            && source.names()?.iter().any(|name| name == DATABASE)
        {
            match self.write_new_database(|path| Database::copy(&source.disk, path)) {
                Err(fault) if is_damage(&fault) => {
                    source
                        .disk
                        .set_aside(&source.disk.path(DATABASE), &fault.root_cause().to_string())?;
                    self.add_damage(source.disk.damage.take());
                }
                copied => return copied,
            }
        }
        let journal = logs::read(source)?;
        self.build_database(|transaction| timeline::fill(self, transaction, source, journal))
    }
}
