//! All of the copies, for dropping some of them while the rest stay readable.

use super::contents::{self, copy_file, plain_file};
use super::{Store, copy, lock};
use crate::model::version::ContentId;
use crate::platform;
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::time::Instant;

/// The copies that this user can read. While it lasts, nobody makes another.
pub struct Inventory<'s> {
    store: &'s Store,
    _lock: File,
    copies: HashMap<ContentId, CopyInfo>,
    /// The time after which the rest is left for another pruning.
    deadline: Option<Instant>,
    /// How many copies are other users' private ones, and are left alone.
    pub unreadable: usize,
}

/// What pruning needs to know of one copy.
#[derive(Clone, Copy)]
pub struct CopyInfo {
    pub bytes: u64,
    pub made: Timestamp,
    base: Option<ContentId>,
    is_plain: bool,
}

impl CopyInfo {
    fn file_name(&self, id: ContentId) -> String {
        if self.is_plain {
            plain_file(id)
        } else {
            copy_file(id)
        }
    }
}

impl Store {
    /// Lists the copies, once all who are making some have recorded them. With a deadline, it
    /// fails rather than wait for that.
    pub fn inventory(&self, deadline: Option<Instant>) -> Result<Inventory<'_>> {
        self.end_copying();
        let mut inventory = Inventory {
            store: self,
            _lock: lock::for_pruning(self, deadline.is_none())?,
            copies: HashMap::new(),
            deadline,
            unreadable: 0,
        };
        for name in self.copy_files() {
            let hex = name
                .trim_start_matches("contents/")
                .trim_end_matches(".zst")
                .replace('/', "");
            match ContentId::from_hex(hex.as_bytes()) {
                Ok(id) => inventory.add(id, &name)?,
                // A kill left it half written.
                Err(_) => self.disk.remove(&name)?,
            }
        }
        Ok(inventory)
    }
}

impl Inventory<'_> {
    fn add(&mut self, id: ContentId, name: &str) -> Result<()> {
        let Ok(info) = self.read_info(name) else {
            self.unreadable += 1;
            return Ok(());
        };
        // A plain copy beside a compressed one is what a kill left while that was made.
        if let Some(other) = self.copies.insert(id, info) {
            self.copies
                .insert(id, if info.is_plain { other } else { info });
            self.store.disk.remove(&plain_file(id))?;
        }
        Ok(())
    }

    fn read_info(&self, name: &str) -> Result<CopyInfo> {
        let file = self.store.open_copy(name)?;
        let metadata = file.metadata()?;
        let is_plain = !name.ends_with(".zst");
        let mut header = Vec::new();
        file.take(copy::HEADER_BYTES).read_to_end(&mut header)?;
        Ok(CopyInfo {
            bytes: contents::on_disk(metadata.len()),
            made: metadata.modified()?.try_into()?,
            base: copy::split(&header).0.filter(|_| !is_plain),
            is_plain,
        })
    }

    pub fn copies(&self) -> &HashMap<ContentId, CopyInfo> {
        &self.copies
    }

    /// Returns what all the copies take on the disk.
    pub fn bytes(&self) -> u64 {
        self.copies.values().map(|copy| copy.bytes).sum()
    }

    pub fn has_time(&self) -> bool {
        self.deadline
            .is_none_or(|deadline| Instant::now() < deadline)
    }

    /// Returns a copy's bases, the nearest first.
    fn bases_of(&self, id: ContentId) -> impl Iterator<Item = ContentId> {
        std::iter::successors(self.base_of(id), |base| self.base_of(*base))
            .take(contents::ENDLESS_CHAIN)
    }

    fn base_of(&self, id: ContentId) -> Option<ContentId> {
        self.copies.get(&id)?.base
    }

    fn size_of(&self, id: ContentId) -> u64 {
        self.copies.get(&id).map_or(0, |copy| copy.bytes)
    }

    fn first_of_chain(&self, id: ContentId) -> ContentId {
        self.bases_of(id).last().unwrap_or(id)
    }

    /// Returns as many of `ids`, from the start, as must go for the rest to fit in `bytes`.
    pub fn enough_to_fit(&self, ids: &[ContentId], bytes: u64) -> HashSet<ContentId> {
        let mut chains: HashMap<ContentId, usize> = HashMap::new();
        for id in self.copies.keys() {
            *chains.entry(self.first_of_chain(*id)).or_default() += 1;
        }

        let mut left = self.bytes();
        let mut chosen = HashSet::new();
        for &id in ids {
            if left <= bytes {
                break;
            }
            // The room of a chain's first copy passes to another, until the last of them goes.
            let first = self.first_of_chain(id);
            let members = chains.entry(first).or_default();
            *members = members.saturating_sub(1);
            let own = if id == first { 0 } else { self.size_of(id) };
            let shared = if *members == 0 {
                self.size_of(first)
            } else {
                0
            };
            left = left.saturating_sub(own + shared);
            chosen.insert(id);
        }
        chosen
    }

    /// Removes copies. Those that were compressed against them are first written again.
    ///
    /// If that fails, as on a full disk, their bases stay, and all else has been removed.
    pub fn remove(&mut self, doomed: &HashSet<ContentId>) -> Result<()> {
        self.remove_unneeded(doomed)?;
        let mut orphaned: Vec<ContentId> = self.copies.keys().copied().collect();
        orphaned.retain(|id| {
            !doomed.contains(id)
                && self.copies[id]
                    .base
                    .is_some_and(|base| doomed.contains(&base))
        });
        orphaned.sort_by_key(|id| self.copies[id].made);
        let firsts: Vec<ContentId> = orphaned.iter().map(|id| self.first_of_chain(*id)).collect();

        // Where a chain loses its first copy, one of the others takes that place.
        let mut successors = HashMap::new();
        let mut outcome = Ok(());
        for (id, first) in orphaned.into_iter().zip(firsts) {
            if !self.has_time() || outcome.is_err() {
                break;
            }
            let base = if doomed.contains(&first) {
                *successors.entry(first).or_insert(id)
            } else {
                first
            };
            outcome = self.rewrite(id, Some(base).filter(|base| *base != id), doomed);
        }
        self.remove_unneeded(doomed).and(outcome)
    }

    /// Removes those of `doomed` that no other copy is read through.
    fn remove_unneeded(&mut self, doomed: &HashSet<ContentId>) -> Result<()> {
        let staying = self.copies.keys().filter(|id| !doomed.contains(*id));
        let needed: HashSet<ContentId> = staying.flat_map(|id| self.bases_of(*id)).collect();
        let mut going: Vec<ContentId> = doomed.difference(&needed).copied().collect();
        // So that what is left, should this be cut short, can still be read.
        going.sort_by_cached_key(|id| std::cmp::Reverse(self.bases_of(*id).count()));
        for id in going {
            if !self.has_time() {
                break;
            }
            platform::failure_point("drop-copy")?;
            if let Some(copy) = self.copies.remove(&id) {
                self.store.disk.remove(&copy.file_name(id))?;
            }
        }
        Ok(())
    }

    /// Compresses a copy that format 2 made, against `similar` if that helps.
    pub fn compress(&mut self, id: ContentId, similar: Option<ContentId>) -> Result<()> {
        if self.has_time() && self.copies.get(&id).is_some_and(|copy| copy.is_plain) {
            self.rewrite(id, similar, &HashSet::new())?;
        }
        Ok(())
    }

    /// Writes a copy again, with `similar` for its base unless that leads through one of `doomed`.
    fn rewrite(
        &mut self,
        id: ContentId,
        similar: Option<ContentId>,
        doomed: &HashSet<ContentId>,
    ) -> Result<()> {
        let similar =
            similar.filter(|similar| self.bases_of(*similar).all(|base| !doomed.contains(&base)));
        let was_plain = self.copies[&id].is_plain;
        let old = self.copies[&id].file_name(id);
        let is_written = self.store.write_again(id, similar, &old)?;
        if was_plain || !is_written {
            self.store.disk.remove(&old)?;
        }
        self.copies.remove(&id);
        if is_written {
            self.add(id, &copy_file(id))?;
        }
        Ok(())
    }
}
