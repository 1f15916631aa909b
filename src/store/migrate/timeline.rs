//! Making a timeline of the logs of formats 1 and 2.
//!
//! Those have only the works' own changes. What happened to a file in between becomes the person's
//! step, dated like the next change, and so does what the last scan had seen since.

use super::logs::{OldJournal, OldPendingChange, OldStep, OldStepKind};
use super::source::{self, Source};
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::repo::checkout::Checkout;
use crate::repo::config;
use crate::repo::layout::CheckoutId;
use crate::store::{
    Author, Cause, EventKind, Evidence, FileChange, FiledWrite, LifeEvent, Location, Ownership,
    PERSON, Snapshot, SnapshotUpdate, StepSorter, Store, Transaction, age,
};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const TIME_TO_COPY: Duration = Duration::from_secs(1);

/// What one scan found in one checkout.
#[derive(Default)]
struct OldScan {
    branch: Option<String>,
    /// Each file's changes, in order.
    files: BTreeMap<ProjectPath, Vec<FileChange>>,
}

/// The scans, by their time and their checkout's path.
type OldScans = BTreeMap<(Timestamp, String), OldScan>;

/// Fills a new database with the works and steps of the old logs.
pub fn fill(
    store: &Store,
    transaction: &Transaction,
    source: &Source,
    mut journal: OldJournal,
) -> Result<()> {
    add_works(transaction, &journal)?;

    let checkouts = store.project.checkouts();
    let mut scans = OldScans::new();
    journal.steps.sort_by_key(|(_, old)| old.at);
    for (work, old) in journal.steps {
        let location = location(&checkouts, &old.worktree, old.branch.clone());
        let evidence = match old.event {
            OldStepKind::Allowed => Evidence::Allowed,
            _ => Evidence::Ran,
        };
        transaction.list(&sort_writes(work, old, &location, &mut scans), evidence)?;
    }
    for pending in journal.pending {
        add_pending(pending, &mut scans);
    }

    copy_from_git(store, &scans);
    for ((at, worktree), scan) in scans {
        let location = location(&checkouts, &worktree, scan.branch);
        let mut sorter = StepSorter::default();
        for changes in scan.files.into_values() {
            for (turn, file) in changes.into_iter().enumerate() {
                sorter.add(at, turn, cause_of(&file), file);
            }
        }
        for step in sorter.finish(&location) {
            transaction.add_step(&step)?;
        }
    }

    for (_, checkout) in &checkouts {
        add_snapshot(store, transaction, source, checkout)?;
    }
    Ok(())
}

/// Adds each work's events. A work whose log was lost or is all damaged still gets one, so that its
/// changes are shown.
fn add_works(transaction: &Transaction, journal: &OldJournal) -> Result<()> {
    let mut known = BTreeSet::new();
    for (work, event) in &journal.events {
        transaction.add_event(*work, event)?;
        known.insert(*work);
    }
    for (work, old) in &journal.steps {
        if let Some(work) = work.filter(|work| known.insert(*work)) {
            let event = LifeEvent {
                at: old.at,
                session: old.session.clone(),
                event: EventKind::Resumed,
            };
            transaction.add_event(work, &event)?;
        }
    }
    for (work, at) in &journal.touched {
        transaction.touch_work(*work, *at)?;
    }
    transaction.add_works_of(&journal.sessions)
}

/// Returns the location of a checkout that the logs know by its path. One that is no longer there
/// keeps that path as its id.
fn location(
    checkouts: &[(CheckoutId, PathBuf)],
    worktree: &str,
    branch: Option<String>,
) -> Location {
    let present = checkouts
        .iter()
        .find(|(_, path)| path.to_string_lossy() == worktree);
    Location {
        checkout: present.map_or_else(|| CheckoutId(worktree.into()), |(id, _)| id.clone()),
        worktree: worktree.into(),
        branch,
    }
}

/// Adds an old step's changes to their scan, and returns its writes that have no versions.
fn sort_writes(
    work: Option<WorkId>,
    old: OldStep,
    location: &Location,
    scans: &mut OldScans,
) -> Vec<FiledWrite> {
    let mut listed = Vec::new();
    for written in old.writes {
        let owner = Ownership {
            part: None,
            work,
            is_certain: !written.uncertain,
            author: Author {
                session: old.session.clone(),
                harness: old.harness.clone(),
                agent: old.agent.clone(),
                request: None,
                call: old.call.clone(),
                program: written.program,
            },
        };
        let Some(change) = written.change else {
            listed.push(FiledWrite {
                at: old.at,
                location: location.clone(),
                path: written.path,
                shape: written.shape,
                owner,
                step: None,
                change: None,
                form_before: Default::default(),
            });
            continue;
        };

        let scan = scans.entry((old.at, old.worktree.clone())).or_default();
        scan.branch.clone_from(&old.branch);
        let changes = scan.files.entry(written.path.clone()).or_default();
        // An uncertain change is in the log of each work that may have made it.
        let same = changes
            .iter_mut()
            .find(|file| file.change == change && may_join_owners(file, &owner));
        match same.filter(|_| written.uncertain) {
            Some(same) => same.owners.push(owner),
            None => changes.push(FileChange {
                owners: vec![owner],
                ..FileChange::unowned(written.path, change)
            }),
        }
    }
    listed
}

/// Says whether `owner` can be one more candidate for a change: none is certain, or is the same.
fn may_join_owners(file: &FileChange, owner: &Ownership) -> bool {
    file.owners
        .iter()
        .all(|other| !other.is_certain && other != owner)
}

fn add_pending(pending: OldPendingChange, scans: &mut OldScans) {
    let worktree = pending.wait.checkout.to_string_lossy().into_owned();
    let scan = scans.entry((pending.seen, worktree)).or_default();
    scan.branch = pending.branch;
    let claims = pending.wait.claims.iter();
    let file = FileChange {
        owners: claims
            .map(|claim| claim.ownership(claim.owner.work(), false))
            .collect(),
        wait: Some(pending.wait),
        ..FileChange::unowned(pending.path.clone(), pending.change)
    };
    scan.files.entry(pending.path).or_default().push(file);
}

/// Copies out of git the contents that format 2 left to its index, which `git gc` may take.
///
/// The latest are copied first. What cannot be copied stays as safe as it was.
fn copy_from_git(store: &Store, scans: &OldScans) {
    let config = config::load(&store.project.root);
    let deadline = Instant::now() + TIME_TO_COPY;
    let mut checkout = Checkout::new(&store.project.checkout);
    let recent = scans
        .iter()
        .rev()
        .take_while(|((at, _), _)| age(*at) < config.keep);
    let files = recent.flat_map(|(_, scan)| scan.files.values().flatten());
    for FileChange { path, change, .. } in files.take_while(|_| Instant::now() < deadline) {
        store.keep_sides_from_git(&mut checkout, path, *change).ok();
    }
    store.end_copying();
}

fn cause_of(file: &FileChange) -> Cause {
    match file.owners.first() {
        Some(owner) if owner.author.session == PERSON => Cause::Workgate,
        _ => Cause::Call,
    }
}

/// Brings the timeline up to a checkout's snapshot, and writes that under today's name.
fn add_snapshot(
    store: &Store,
    transaction: &Transaction,
    source: &Source,
    checkout: &Path,
) -> Result<()> {
    let name = source::snapshot_file(checkout);
    let Some(written) = source.disk.modified(&name) else {
        return Ok(());
    };
    let snapshot = Snapshot::read(&source.disk, &name)?;
    let location = Location::of(checkout);
    let paths = transaction.changed_paths(&location.checkout)?;
    let versions = paths
        .iter()
        .filter_map(|path| Some((path, snapshot.version_of(path)?)));
    transaction.close_gaps(written, &location, versions)?;
    let last_step = transaction.last_step()?;
    store.write_snapshot(
        &location.checkout,
        &snapshot,
        &SnapshotUpdate::default(),
        last_step,
    )
}
