//! Taking one work's change out of the working tree, and keeping all that came after.

use super::contents::Blob;
use super::edit::Edit;
use super::merge::Touching;
use super::net::Trace;
use super::selection::{Remark, Remarks, Selection};
use super::work::Journal;
use crate::model::disk_form::{DiskBytes, DiskForm, with_crlf};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Mode, Version};
use crate::model::work::WorkId;
use crate::observe::Observer;
use crate::platform;
use crate::policy::lifecycle::Works;
use crate::repo::checkout::Checkout;
use crate::repo::replace::{self, OnDisk, Prepared, Replacement};
use crate::store::{
    Author, Cause, Event, FileChange, Life, LifeEvent, Location, Locked, Ownership, PERSON,
    Progress, Step, Store,
};
use anyhow::Result;
use gix::bstr::ByteSlice;
use jiff::Timestamp;
use std::collections::HashSet;
use std::path::Path;

/// What its changes are put down to.
pub const PROGRAM: &str = "workgate undo";

pub struct Undo<'w> {
    pub worktree: &'w Path,
    pub replacements: Vec<Replacement>,
    /// The same, in the same order, as git would store them.
    edits: Vec<Edit>,
}

impl Journal<'_> {
    /// Changes nothing. It fails if any file cannot be undone.
    pub fn plan_undo<'w>(&self, life: &Life, selection: &Selection<'w>) -> Result<Undo<'w>> {
        let mut undo = Undo {
            worktree: selection.worktree,
            replacements: Vec::new(),
            edits: Vec::new(),
        };
        let mut obstacles = Remarks::default();
        for trace in selection
            .traces
            .iter()
            .filter(|it| it.is_net_change(&self.contents))
        {
            let obstacle = match trace.edits(&self.contents) {
                Ok(edits) => undo.add(self, trace, &edits)?,
                Err(why) => Some(Remark::Missing(why)),
            };
            if let Some(obstacle) = obstacle {
                obstacles.add(obstacle, trace.path);
            }
        }
        undo.find_what_is_in_the_way(&mut obstacles)?;
        obstacles.rule_out(&format!("work {} cannot be undone", life.id))?;
        Ok(undo)
    }

    /// Returns the work that it is filed as. That is `None` in an agent's call: the hook files it.
    pub fn undo(&self, undo: &Undo, undone: &Life) -> Result<Option<WorkId>> {
        let prepared = Prepared::new(undo.worktree, &undo.replacements)?;
        if self.is_watched(undo)? {
            return prepared.carry_out().map(|()| None);
        }
        let changes = self.keep_both_sides(undo)?;
        let (store, config) = (self.store, self.config);
        let title = format!("Undo work {}: {}", undone.id, undone.title);
        let files = changes.iter().map(|file| file.path.clone()).collect();
        Observer { store, config }.unobserved(undo.worktree, files, |store| {
            file_and_carry_out(store, title, undo.worktree, &changes, prepared).map(Some)
        })
    }

    fn is_watched(&self, undo: &Undo) -> Result<bool> {
        let mut calls = self.store.pending_calls()?;
        calls.retain(|call| !call.has(&Progress::TurnedDown) && !call.has(&Progress::Outlived));
        let mut watches = calls.iter().flat_map(|call| &call.watches);
        Ok(watches.any(|it| it.program == PROGRAM && it.checkout == undo.worktree))
    }

    fn keep_both_sides(&self, undo: &Undo) -> Result<Vec<FileChange>> {
        let mut checkout = self.contents.checkout(undo.worktree);
        let mut files = Vec::new();
        for (Replacement { path, .. }, edit) in undo.replacements.iter().zip(&undo.edits) {
            let (now, original) = (checkout.read_now(path)?, checkout.file(path));
            if !self.config.keep.is_zero() {
                self.store.keep_reading(&now, None, &original)?;
            }
            let mut versions = [Version::Absent; 2];
            for (side, blob) in [&edit.before, &edit.after].into_iter().enumerate() {
                let Some(Blob { mode, bytes }) = blob else {
                    continue;
                };
                let id = checkout.content_id(path, bytes)?;
                if !self.config.keep.is_zero() {
                    self.store.keep(id, bytes, now.version.id(), &original)?;
                }
                versions[side] = Version::Blob(*mode, id);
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

impl Undo<'_> {
    /// Returns what keeps this file from being undone.
    fn add(&mut self, journal: &Journal, trace: &Trace, edits: &[Edit]) -> Result<Option<Remark>> {
        let (path, checkout) = (trace.path, &mut *journal.contents.checkout(self.worktree));
        let old = replace::read(self.worktree, path)?;
        let before = old
            .as_ref()
            .map(|it| as_stored(checkout, path, it))
            .transpose()?;
        let mut after = before.clone();
        for edit in edits.iter().rev() {
            match edit.take_from(after.as_ref(), Touching::Conflict) {
                Ok(without) => after = without,
                Err(_) => return Ok(Some(Remark::ChangedSince)),
            }
        }
        if before == after {
            return Ok(None);
        }

        let (mut new, mut permissions) = (None, None);
        if let Some(blob) = &after {
            let mut file = as_on_disk(checkout, path, blob, old.as_ref().zip(before.as_ref()))?;
            let version = Version::Blob(blob.mode, checkout.content_id(path, &blob.bytes)?);
            if trace
                .changes
                .first()
                .is_some_and(|first| first.before == version)
            {
                let own_bytes = bytes_in_form(blob, trace.form_before, journal.store);
                file.bytes = own_bytes.unwrap_or(file.bytes);
                permissions = trace.form_before.permissions;
            }
            new = Some(file);
        }
        self.replacements.push(Replacement {
            path: path.clone(),
            old,
            new,
            permissions,
        });
        self.edits.push(Edit { before, after });
        Ok(None)
    }

    fn find_what_is_in_the_way(&self, obstacles: &mut Remarks) -> Result<()> {
        let (written, removed): (Vec<_>, Vec<_>) =
            self.replacements.iter().partition(|it| it.new.is_some());
        let removed: HashSet<&ProjectPath> = removed.iter().map(|it| &it.path).collect();
        for Replacement { path, .. } in written {
            let in_the_way = match replace::blocker_of(self.worktree, path)? {
                Some(blocker) => vec![blocker],
                None => all_below(self.worktree, path)?,
            };
            if let Some(other) = in_the_way.into_iter().find(|it| !removed.contains(it)) {
                obstacles.add(Remark::Blocked(other), path);
            }
        }
        Ok(())
    }
}

/// The files and the empty folders in it, if it is a folder.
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

fn as_stored(checkout: &mut Checkout, path: &ProjectPath, file: &OnDisk) -> Result<Blob> {
    let (mode, bytes) = (file.mode, file.bytes.clone());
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

/// A file keeps the line endings that it has `now`. One that comes back gets git's.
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

/// It is recorded first. So a kill leaves parked work, and undoing that puts back what was done.
fn file_and_carry_out(
    store: &Locked,
    title: String,
    worktree: &Path,
    changes: &[FileChange],
    prepared: Prepared,
) -> Result<WorkId> {
    let work = store.free_id(None);
    let scope = Vec::new();
    let started = LifeEvent::now(PERSON, Event::Started { title, scope });
    store.transaction(|transaction| {
        transaction.add_event(work, &started)?;
        transaction.add_step(&step_of(work, worktree, changes.iter().cloned()))
    })?;

    let done = prepared.carry_out();
    store.transaction(|transaction| {
        if done.is_err() {
            let back = changes
                .iter()
                .map(|file| FileChange::unowned(file.path.clone(), file.change.reversed()));
            transaction.add_step(&step_of(work, worktree, back))?;
        }
        let outcome = done
            .as_ref()
            .err()
            .map(|fault| format!("Failed: {fault:#}"));
        transaction.add_event(work, &LifeEvent::now(PERSON, Event::Ended { outcome }))
    })?;
    done.map(|()| work)
}

fn step_of(work: WorkId, worktree: &Path, changes: impl Iterator<Item = FileChange>) -> Step {
    let owner = Ownership {
        work: Some(work),
        is_certain: true,
        author: Author {
            session: PERSON.into(),
            call: PROGRAM.into(),
            program: PROGRAM.into(),
            ..Author::default()
        },
    };
    let files = changes.map(|file| FileChange {
        owners: vec![owner.clone()],
        ..file
    });
    Step {
        at: Timestamp::now(),
        cause: Cause::Workgate,
        location: Location::of(worktree),
        files: files.collect(),
    }
}
