//! Reading the files that a scan finds, and copying their contents.

use super::Observer;
use super::scan::{ScanResult, Trouble};
use super::walk::{Candidate, Now};
use crate::model::disk_form::DiskBytes;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Stamp, Version, WhyUnread};
use crate::platform::{FileKind, Stat};
use crate::policy::rule;
use crate::repo::checkout::{Checkout, Reading};
use crate::store::{Entry, Snapshot};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::time::Instant;

/// Reads the files of one scan.
pub struct Reader<'a> {
    pub observer: &'a Observer<'a>,
    pub checkout: Checkout,
    pub snapshot: &'a Snapshot,
    pub began: Timestamp,
    /// The time after which files are only noted, and not read.
    pub deadline: Instant,
    /// Whether git's index is consulted, which is worth loading only for many files.
    pub uses_index: bool,
    /// Whether the files being read are too many to copy, and are only noted.
    pub is_in_flood: bool,
    /// The first copy that could not be made.
    pub trouble: Option<Trouble>,
}

impl Reader<'_> {
    /// Reads a file that a call names. Returns `None` if the snapshot is right as it is, or the
    /// file cannot be examined.
    pub fn read_named(&mut self, path: &ProjectPath) -> Result<Option<ScanResult>> {
        let earlier = self.snapshot.get(path);
        let now = match Stat::of(&self.checkout.root, path) {
            Ok(Some(stat))
                if earlier.is_some_and(|entry| {
                    entry.vouches_for(&stat) && !entry.version.awaits_id()
                }) =>
            {
                return Ok(None);
            }
            Ok(Some(stat)) if stat.kind == FileKind::Folder => {
                if earlier.is_some_and(|entry| entry.version.is_ignored()) {
                    return Ok(None);
                }
                Now::Gone
            }
            Ok(Some(stat)) => Now::File(stat),
            Ok(None) => Now::Gone,
            Err(_) => return Ok(None),
        };
        let path = path.clone();
        self.read(&Candidate { path, earlier, now })
    }

    /// Reads a candidate. Returns `None` if the snapshot is right as it is.
    pub fn read(
        &mut self,
        Candidate { path, earlier, now }: &Candidate,
    ) -> Result<Option<ScanResult>> {
        let ignored = Version::Unread(WhyUnread::Ignored, Stamp::default());
        let (mut entry, stat) = match now {
            Now::Gone if self.uses_index && self.is_left_out(path)? => return Ok(None),
            Now::Gone | Now::Forgotten => (Entry::of(Version::Absent), None),
            Now::File(stat) if stat.kind == FileKind::Special => (Entry::of(Version::Absent), None),
            Now::Ignored => (Entry::of(ignored), None),
            Now::File(stat) => (self.entry_for(path, *earlier, stat)?, Some(stat)),
        };
        // The touchers are brought up to date as the result is recorded.
        entry.touchers = earlier.map_or(entry.touchers, |earlier| earlier.touchers);
        if *earlier == Some(entry) {
            return Ok(None);
        }

        let before = self.snapshot.version_of(path);
        let is_only_read_late = earlier.is_some_and(|earlier| {
            matches!(earlier.version, Version::Unread(..)) && earlier.stamp == entry.stamp
        });
        let is_change = !is_only_read_late && matches!(now, Now::File(_) | Now::Gone);
        let after = entry.version;
        let before = before.filter(|before| is_change && *before != after);
        let seen = before.map(|before| Change { before, after });
        Ok(Some(ScanResult {
            earlier: *earlier,
            entry,
            seen,
            changes: Vec::from_iter(seen),
            pre_edit: None,
            changed: stat.and_then(Stat::changed_at),
            is_doubtful: false,
            is_committed: self.uses_index
                && seen.is_some()
                && self.checkout.committed(path)? == Some(after),
        }))
    }

    /// Says whether a candidate is a file that no commit has, as far as HEAD shows.
    pub fn is_new_to_git(&mut self, candidate: &Candidate) -> Result<bool> {
        if !matches!(candidate.now, Now::File(_)) {
            return Ok(false);
        }
        let committed = self.checkout.committed(&candidate.path)?;
        Ok(committed.is_none_or(|version| version == Version::Absent))
    }

    fn is_left_out(&mut self, path: &ProjectPath) -> Result<bool> {
        let git = self.checkout.git_of(path)?;
        git.map_or(Ok(false), |git| git.leaves_out(path))
    }

    /// Returns the snapshot's new entry for a file that is there.
    fn entry_for(
        &mut self,
        path: &ProjectPath,
        earlier: Option<Entry>,
        stat: &Stat,
    ) -> Result<Entry> {
        let same_stamp = earlier.filter(|earlier| earlier.stamp == stat.stamp);
        let entry = match same_stamp {
            // It was only racy. This spares an edit from opening the repository.
            Some(same)
                if !same.lacks_copy && self.checkout.is_byte_for_byte(path, stat, same.version) =>
            {
                same
            }
            _ => match (self.read_file(path, stat, earlier)?, same_stamp) {
                (unread, Some(same)) if unread.version.is_unread() && !same.version.is_unread() => {
                    same
                }
                (read, _) => read,
            },
        };
        let now = i64::try_from(self.began.as_nanosecond()).unwrap_or(i64::MAX);
        Ok(Entry {
            stamp: stat.stamp,
            is_racy: entry.version.id().is_some() && stat.is_racy(now),
            ..entry
        })
    }

    /// Finds a file's version, and copies it unless it is known to be committed.
    fn read_file(
        &mut self,
        path: &ProjectPath,
        stat: &Stat,
        earlier: Option<Entry>,
    ) -> Result<Entry> {
        let Observer { store, config } = self.observer;
        let git = self.checkout.git_of(path)?.filter(|_| self.uses_index);
        let (mut committed, mut staged) = (None, None);
        if let Some(git) = &git {
            committed = self.checkout.committed(path)?;
            staged = git.staged_if_untouched(path, stat)?;
        }

        let put_off = if self.is_in_flood {
            Some(WhyUnread::Flood)
        } else {
            (Instant::now() > self.deadline).then_some(WhyUnread::Late)
        };
        if let Some(why) = put_off.filter(|_| self.is_in_flood || staged.is_none()) {
            return Ok(Entry::of(Version::Unread(why, stat.stamp)));
        }
        if let Some(staged) =
            staged.filter(|staged| Some(*staged) == committed || put_off.is_some())
        {
            return Ok(Entry {
                lacks_copy: Some(staged) != committed,
                ..entry_of(&self.checkout.take_on_trust(path, stat, staged)?)
            });
        }
        if self.checkout.is_ignored(path)? || rule::is_never_filed(path, config) {
            return Ok(Entry::of(Version::Unread(WhyUnread::Ignored, stat.stamp)));
        }

        let mut reading = self.checkout.read(path, stat)?;
        if reading.version.is_unread()
            && let Some(git) = self.checkout.git_of(path)?
            && let Some(staged) = git.staged_if_alike(path, stat)?
        {
            reading = self.checkout.take_on_trust(path, stat, staged)?;
        }

        let mut entry = entry_of(&reading);
        if !config.keep.is_zero() && (Some(reading.version) != committed || reading.mixed.is_some())
        {
            let previous = earlier.and_then(|earlier| earlier.version.id());
            if let Err(fault) = store.keep_reading(&reading, previous, &self.checkout.file(path)) {
                self.trouble.get_or_insert(Trouble::CannotCopy(fault));
                entry.lacks_copy = true;
            }
        }
        Ok(entry)
    }

    /// Copies out of git the committed sides of the changes that are not git's, as time allows.
    pub fn keep_both_sides(&mut self, results: &BTreeMap<ProjectPath, ScanResult>) {
        let Observer { store, config } = self.observer;
        for (path, result) in results.iter().filter(|_| !config.keep.is_zero()) {
            // The rule that had it filtered may have gone with the file.
            if result
                .earlier
                .is_some_and(|earlier| earlier.form.bytes == DiskBytes::Filtered)
            {
                continue;
            }
            for change in &result.changes {
                if Instant::now() >= self.deadline {
                    break;
                }
                if let Err(fault) = store.keep_sides_from_git(&mut self.checkout, path, *change) {
                    self.trouble.get_or_insert(Trouble::CannotCopy(fault));
                }
            }
        }
    }
}

fn entry_of(reading: &Reading) -> Entry {
    Entry {
        form: reading.form,
        ..Entry::of(reading.version)
    }
}
