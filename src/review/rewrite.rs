//! Giving working files other versions, all or none, and recording that so that it can be taken
//! back.

use super::contents::Blob;
use super::obstacle::{Obstacle, Why};
use super::remarks::Remarks;
use super::work::Journal;
use crate::model::disk_form::{DiskBytes, DiskForm, with_crlf};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Mode, Version};
use crate::model::work::WorkId;
use crate::observe::Observer;
use crate::platform::{self, Stat};
use crate::policy::lifecycle::Works;
use crate::repo::checkout::Checkout;
use crate::repo::replace::{self, OnDisk, Prepared, Replacement};
use crate::store::{
    Author, Cause, EventKind, FileChange, LifeEvent, Location, Locked, Ownership, PERSON,
    PendingCall, Step, StepId, Store,
};
use anyhow::{Result, ensure};
use gix::bstr::ByteSlice;
use jiff::Timestamp;
use std::collections::HashSet;
use std::path::Path;

/// What an undo or a restore would do.
pub struct Rewrite<'j> {
    pub worktree: &'j Path,
    pub replacements: Vec<Replacement>,
    /// The old and new contents of each replacement, as git would store them.
    blobs: Vec<[Option<Blob>; 2]>,
    /// What the index is to have, where that changes.
    pub unstaged: Vec<(ProjectPath, Version)>,
    /// What is in the way. If there is anything, the rewrite must not be carried out.
    pub obstacles: Vec<Obstacle>,
    /// The files that the rewrite should change and cannot, which block nothing else.
    pub left: Remarks,
    /// The files that are outside the rewrite's scope.
    pub left_out: Remarks,
}

/// How to take a rewrite back.
pub enum WayBack {
    /// Undo this work, which the rewrite is filed as.
    Undo(WorkId),
    /// Restore to before this step. The rewrite was part of an agent's call, and comes with this
    /// step or a later one.
    RestoreBefore(StepId),
}

/// What one file is to become.
pub(super) struct Wanted<'w> {
    pub path: &'w ProjectPath,
    /// The version that this was worked out from.
    pub now: Version,
    pub blob: Option<Blob>,
    /// How the file lay on disk when it was last like that, as far as that is known.
    pub form: DiskForm,
}

impl<'j> Rewrite<'j> {
    pub(super) fn new(worktree: &'j Path) -> Self {
        Self {
            worktree,
            replacements: Vec::new(),
            blobs: Vec::new(),
            unstaged: Vec::new(),
            obstacles: Vec::new(),
            left: Remarks::default(),
            left_out: Remarks::default(),
        }
    }

    /// Adds the replacement that makes a file as wanted, unless it is so already. It fails if the
    /// file has just changed.
    pub(super) fn add(
        &mut self,
        journal: &Journal,
        Wanted {
            path,
            now,
            blob,
            form,
        }: Wanted,
    ) -> Result<()> {
        let checkout = &mut *journal.contents.checkout(self.worktree);
        let old = replace::read(self.worktree, path)?;
        let before = old
            .as_ref()
            .map(|file| as_stored(checkout, path, file))
            .transpose()?;
        let id = before
            .as_ref()
            .map(|blob| checkout.content_id(path, &blob.bytes))
            .transpose()?;
        ensure!(id == now.id(), "{path} has just changed; try again");
        if before == blob {
            return Ok(());
        }

        let (mut new, mut permissions) = (None, None);
        if let Some(blob) = &blob {
            let mut file = as_on_disk(checkout, path, blob, old.as_ref().zip(before.as_ref()))?;
            file.bytes = bytes_in_form(blob, form, journal.store).unwrap_or(file.bytes);
            let own = Stat::at(&checkout.file(path))?
                .filter(|_| old.as_ref().is_some_and(|old| old.mode != Mode::Link));
            permissions = permissions_for(
                file.mode,
                form.permissions,
                own.and_then(|stat| stat.permissions),
            );
            new = Some(file);
        }
        self.replacements.push(Replacement {
            path: path.clone(),
            old,
            new,
            permissions,
        });
        self.blobs.push([before, blob]);
        Ok(())
    }

    /// Adds an obstacle for each file to be written whose place is taken on disk.
    pub(super) fn find_what_is_in_the_way(&mut self) -> Result<()> {
        let (written, removed): (Vec<_>, Vec<_>) = self
            .replacements
            .iter()
            .partition(|replacement| replacement.new.is_some());
        let removed: HashSet<&ProjectPath> = removed
            .iter()
            .map(|replacement| &replacement.path)
            .collect();

        for Replacement { path, .. } in written {
            let in_the_way = match replace::blocker_of(self.worktree, path)? {
                Some(blocker) => vec![blocker],
                None => match platform::respelled(self.worktree, path) {
                    Some(other) if !self.worktree.join(platform::native(&other)).is_dir() => {
                        vec![other]
                    }
                    other => all_below(self.worktree, other.as_ref().unwrap_or(path))?,
                },
            };
            if let Some(other) = in_the_way
                .into_iter()
                .find(|other| !removed.contains(other))
            {
                self.obstacles
                    .push(Obstacle::of_file(path, Why::TakenOnDisk(other)));
            }
        }
        Ok(())
    }
}

/// Returns the permissions to give a file, or `None` to keep its own. A file that is there never
/// becomes more open than it is, as the person may have closed it since.
fn permissions_for(mode: Mode, then: Option<u16>, own: Option<u16>) -> Option<u16> {
    const EXECUTE: u16 = 0o111;
    let mut bits = then? & own.map_or(0o777, |own| own | EXECUTE);
    if (bits & 0o100 != 0) != (mode == Mode::Executable) {
        bits = if mode == Mode::Executable {
            bits | (bits >> 2) & EXECUTE
        } else {
            bits & !EXECUTE
        };
    }
    (Some(bits) != own).then_some(bits)
}

impl Journal<'_> {
    /// Says whether the hook is waiting to file what `program` writes, in a call that `may_be_own`.
    pub fn is_watched(
        &self,
        program: &str,
        may_be_own: impl Fn(&PendingCall) -> bool,
    ) -> Result<bool> {
        let mut calls = self.store.pending_calls()?;
        calls.retain(|call| may_be_own(call) && call.state.may_be_running());
        Ok(calls
            .iter()
            .flat_map(|call| &call.watches)
            .any(|watch| watch.program == program))
    }

    /// Carries a rewrite out. Unless it `is_watched`, it is filed as a work with this title.
    pub fn carry_out(
        &self,
        rewrite: &Rewrite,
        program: &str,
        title: String,
        is_watched: bool,
    ) -> Result<WayBack> {
        let prepared = Prepared::new(rewrite.worktree, &rewrite.replacements)?;
        if is_watched {
            // The hook files it when the call ends, from outside any sandbox.
            let next = StepId(self.store.last_step()?.0 + 1);
            return prepared.carry_out().map(|()| WayBack::RestoreBefore(next));
        }

        let changes = self.keep_both_sides(rewrite)?;
        let (store, config) = (self.store, self.config);
        let files = changes.iter().map(|file| file.path.clone()).collect();
        Observer { store, config }.unobserved(rewrite.worktree, files, |store| {
            let own_work = OwnWork {
                work: store.free_id(None),
                program,
                worktree: rewrite.worktree,
            };
            own_work.file_and_carry_out(store, title, &changes, prepared)?;
            Ok(WayBack::Undo(own_work.work))
        })
    }

    /// Stores each file's contents before and after a rewrite, and returns the changes.
    fn keep_both_sides(&self, rewrite: &Rewrite) -> Result<Vec<FileChange>> {
        let mut checkout = self.contents.checkout(rewrite.worktree);
        let mut files = Vec::new();
        for (Replacement { path, .. }, blobs) in rewrite.replacements.iter().zip(&rewrite.blobs) {
            let now = checkout.read_now(path)?;
            let original = checkout.file(path);
            if !self.config.keep.is_zero() {
                self.store.keep_reading(&now, None, &original)?;
            }

            let mut versions = [Version::Absent; 2];
            for (version, blob) in versions.iter_mut().zip(blobs) {
                let Some(Blob { mode, bytes }) = blob else {
                    continue;
                };
                let id = checkout.content_id(path, bytes)?;
                if !self.config.keep.is_zero() {
                    self.store.keep(id, bytes, now.version.id(), &original)?;
                }
                *version = Version::Blob(*mode, id);
            }
            let [before, after] = versions;
            files.push(FileChange {
                form_before: now.form,
                ..FileChange::unowned(path.clone(), Change { before, after })
            });
        }
        Ok(files)
    }
}

/// Returns the files and the empty folders at or below a path, if it is a folder.
fn all_below(root: &Path, path: &ProjectPath) -> Result<Vec<ProjectPath>> {
    let place = root.join(platform::native(path));
    if !place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    for entry in place.read_dir()? {
        let inner = path.join(platform::path_to_bytes(entry?.file_name().as_ref()));
        let below = all_below(root, &inner)?;
        found.extend(if below.is_empty() { vec![inner] } else { below });
    }
    if found.is_empty() {
        found.push(path.clone());
    }
    Ok(found)
}

/// Returns a working file as git would store it.
fn as_stored(checkout: &mut Checkout, path: &ProjectPath, file: &OnDisk) -> Result<Blob> {
    let mode = file.mode;
    let bytes = file.bytes.clone();
    Ok(
        match checkout.conversion(path)?.filter(|_| mode != Mode::Link) {
            Some(conversion) => Blob {
                mode: conversion.mode(path, mode)?,
                bytes: conversion.for_git(path, &bytes)?.unwrap_or(bytes),
            },
            None => Blob { mode, bytes },
        },
    )
}

/// Returns the bytes that a version had on disk, if those are known.
fn bytes_in_form(blob: &Blob, form: DiskForm, store: &Store) -> Option<Vec<u8>> {
    match form.bytes {
        DiskBytes::Same => Some(blob.bytes.clone()),
        DiskBytes::Crlf => Some(with_crlf(&blob.bytes)),
        DiskBytes::Mixed(id) => store.kept(id),
        DiskBytes::CheckedOut | DiskBytes::Filtered => None,
    }
}

/// Returns contents as they are to be written to disk. A file keeps the line endings that it has
/// `now`, and one that comes back gets git's.
fn as_on_disk(
    checkout: &mut Checkout,
    path: &ProjectPath,
    blob: &Blob,
    now: Option<(&OnDisk, &Blob)>,
) -> Result<OnDisk> {
    let conversion = checkout
        .conversion(path)?
        .filter(|_| blob.mode != Mode::Link);
    let now_with_lines = now.filter(|(file, _)| file.bytes.contains(&b'\n'));
    let bytes = match (conversion, now_with_lines) {
        (Some(conversion), None) => conversion.for_worktree(path, &blob.bytes)?,
        (Some(_), Some((file, stored))) if file.bytes != stored.bytes && blob.is_text() => {
            blob.bytes.replace("\r\n", "\n").replace("\n", "\r\n")
        }
        _ => blob.bytes.clone(),
    };
    // Where git ignores the executable bit, the file's own may differ, and stays.
    let mode = match now {
        Some((file, stored)) if stored.mode == blob.mode => file.mode,
        _ => blob.mode,
    };
    Ok(OnDisk { mode, bytes })
}

/// The work of its own that the person's rewrite is filed as.
struct OwnWork<'f> {
    work: WorkId,
    program: &'f str,
    worktree: &'f Path,
}

impl OwnWork<'_> {
    /// Records the rewrite as a work, and then carries it out. In that order, a kill leaves parked
    /// work, and undoing that puts back what was done.
    fn file_and_carry_out(
        &self,
        store: &Locked,
        title: String,
        changes: &[FileChange],
        prepared: Prepared,
    ) -> Result<()> {
        let started = LifeEvent::now(
            PERSON,
            EventKind::Started {
                title,
                scope: Vec::new(),
            },
        );
        let step = store.transaction(|transaction| {
            transaction.add_event(self.work, &started)?;
            transaction.add_step(&self.step_of(changes.iter().cloned()))
        })?;

        let done = prepared.carry_out();
        // The files are changed whether or not the agents can be told.
        store.note_setback(step, None).ok();
        store.transaction(|transaction| {
            if done.is_err() {
                let back = changes
                    .iter()
                    .map(|file| FileChange::unowned(file.path.clone(), file.change.reversed()));
                transaction.add_step(&self.step_of(back))?;
            }
            let outcome = done
                .as_ref()
                .err()
                .map(|fault| format!("Failed: {fault:#}"));
            transaction.add_event(
                self.work,
                &LifeEvent::now(PERSON, EventKind::Ended { outcome }),
            )
        })?;
        done
    }

    fn step_of(&self, changes: impl Iterator<Item = FileChange>) -> Step {
        let author = Author {
            session: PERSON.into(),
            call: self.program.into(),
            program: self.program.into(),
            ..Author::default()
        };
        let owner = Ownership {
            part: None,
            work: Some(self.work),
            is_certain: true,
            author,
        };
        let files = changes.map(|file| FileChange {
            owners: vec![owner.clone()],
            ..file
        });
        Step {
            at: Timestamp::now(),
            cause: Cause::Workgate,
            location: Location::of(self.worktree),
            files: files.collect(),
        }
    }
}
