//! From what a scan found to the steps that the timeline lacks.

use super::judge::Judge;
use super::scan::{CLOCK_LAG, Scan, ScanResult};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::platform::{self, Stat};
use crate::store::{
    Cause, Entry, FileChange, Location, Snapshot, SnapshotUpdate, Step, StepSorter, Wait,
};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::path::Path;

/// The longest gap between the person's saves that still makes them one step.
const TOGETHER: SignedDuration = SignedDuration::from_secs(2);

/// What a scan has to add to the timeline, and to the snapshot.
pub struct Additions {
    pub steps: Vec<Step>,
    pub update: SnapshotUpdate,
    /// The files that have been read at last, each from what it was noted as to what it is.
    pub read_late: Vec<(ProjectPath, Change)>,
}

/// One change to a file, with its cause. A file has several if git moved it, and something changed
/// it too.
struct CausedChange {
    /// Its place among the file's changes. Git's are even and the others odd, so that one cause's
    /// changes to many files come together.
    turn: usize,
    cause: Cause,
    file: FileChange,
}

/// Returns what a scan adds to the timeline and to the snapshot.
///
/// `current` is the snapshot as it is now, which other scans may have moved on since this one
/// began.
pub fn additions(scan: &Scan, current: &Snapshot, judge: &mut Judge) -> Result<Additions> {
    let is_overtaken = current.full_scan != scan.earlier_full_scan;
    let is_watched = judge.watches_all_of(&scan.checkout);
    let scanned_at = Timestamp::now();
    let mut update = SnapshotUpdate {
        full_scan: scan.full_scan.clone().filter(|_| !is_overtaken),
        ..SnapshotUpdate::default()
    };

    let (mut in_calls, mut between_calls) = (Vec::new(), Vec::new());
    let mut read_late = Vec::new();
    for (path, result) in &scan.results {
        let latest = current.get(path);
        let Some(changes) = unrecorded_changes(scan, path, result, latest, is_overtaken) else {
            continue;
        };
        if latest != Some(result.entry) {
            update.entries.insert(path.clone(), result.entry);
        }
        if let Some(noted) = latest.filter(|noted| {
            noted.version.awaits_id()
                && noted.stamp == result.entry.stamp
                && noted.version != result.entry.version
        }) {
            let (before, after) = (noted.version, result.entry.version);
            read_late.push((path.clone(), Change { before, after }));
        }

        let is_gone = result.entry.version == Version::Absent;
        let removed = is_gone.then(|| folder_time(&scan.checkout, path)).flatten();
        let wait = Wait {
            checkout: scan.checkout.clone(),
            by: result
                .latest_time()
                .or(removed.map(|time| time + CLOCK_LAG))
                .unwrap_or(scanned_at),
            is_doubtful: result.is_doubtful,
            is_committed: result.is_committed,
            claims: Vec::new(),
            waits_for: Vec::new(),
        };
        let caused = judge_changes(
            path,
            causes_of(changes, result.pre_edit),
            latest,
            &wait,
            judge,
        )?;
        let is_in_call = caused.iter().any(|change| {
            change.cause == Cause::Call || (change.cause == Cause::Git && is_watched)
        });
        if is_in_call {
            in_calls.push((scanned_at, caused));
        } else if !caused.is_empty() {
            let saved = result.changed.or(removed);
            between_calls.push((saved.unwrap_or(scanned_at).min(scanned_at), caused));
        }
    }
    date_together(&mut between_calls);

    let mut steps = Vec::new();
    if !in_calls.is_empty() || !between_calls.is_empty() {
        between_calls.append(&mut in_calls);
        steps = sorted(between_calls).finish(&Location::of(&scan.checkout));
    }
    Ok(Additions {
        steps,
        update,
        read_late,
    })
}

/// Returns the changes of a result that are left to record, each with whether git made it, given
/// what other scans have recorded since this one began. `None` if it is out of date.
fn unrecorded_changes(
    scan: &Scan,
    path: &ProjectPath,
    result: &ScanResult,
    latest: Option<Entry>,
    is_overtaken: bool,
) -> Option<Vec<(Change, bool)>> {
    let (before, after) = (version_of(latest), result.entry.version);
    if before == version_of(result.earlier) && (latest == result.earlier || before != after) {
        // What only a commit shows was recorded by the full scan that overtook this one.
        let is_recorded = is_overtaken && before == after;
        return Some(if is_recorded {
            Vec::new()
        } else {
            result.with_gits_changes()
        });
    }

    let on_disk = Stat::of(&scan.checkout, path).ok()?;
    let stamp = on_disk.map(|stat| stat.stamp).unwrap_or_default();
    let is_only_read_late =
        before.is_unread() && latest.is_some_and(|latest| latest.stamp == stamp);
    let change =
        (before != after && !is_only_read_late).then_some((Change { before, after }, false));
    // Another scan has read what this one only noted.
    let is_outdone = after.is_put_off() && latest.is_some_and(|latest| latest.stamp == stamp);
    (stamp == result.entry.stamp && !is_outdone).then(|| Vec::from_iter(change))
}

fn version_of(entry: Option<Entry>) -> Version {
    entry.map_or(Version::Absent, |entry| entry.version)
}

/// Gives each change its cause, where that is known without asking the calls.
fn causes_of(
    changes: Vec<(Change, bool)>,
    pre_edit: Option<Version>,
) -> Vec<(Change, Option<Cause>)> {
    match (&changes[..], pre_edit) {
        (&[(Change { before, after }, false)], Some(pre_edit)) => {
            let by_person = Change {
                before,
                after: pre_edit,
            };
            let by_edit = Change {
                before: pre_edit,
                after,
            };
            vec![(by_person, Some(Cause::Person)), (by_edit, None)]
        }
        _ => changes
            .into_iter()
            .map(|(change, is_gits)| (change, is_gits.then_some(Cause::Git)))
            .collect(),
    }
}

/// Has the judge find the cause and the owners of each of a file's changes that has no cause yet.
fn judge_changes(
    path: &ProjectPath,
    changes: Vec<(Change, Option<Cause>)>,
    earlier: Option<Entry>,
    wait: &Wait,
    judge: &mut Judge,
) -> Result<Vec<CausedChange>> {
    let mut caused: Vec<CausedChange> = Vec::new();
    let mut turn = 0;
    for (change, known_cause) in changes {
        if (turn % 2 == 0) != (known_cause == Some(Cause::Git)) {
            turn += 1;
        }
        let mut file = FileChange::unowned(path.clone(), change);
        let follows_person = caused
            .last()
            .is_some_and(|last| last.cause == Cause::Person);
        if let Some(earlier) =
            earlier.filter(|earlier| earlier.version == change.before || follows_person)
        {
            file.form_before = earlier.form;
        }

        if known_cause.is_none() {
            judge.judge_new(&mut file, wait.clone())?;
        }
        let cause = known_cause.unwrap_or(if file.is_claimed() {
            Cause::Call
        } else {
            Cause::Person
        });
        // An ignored file is on the timeline only where a call names it.
        if cause == Cause::Call || !change.is_ignored() {
            caused.push(CausedChange { turn, cause, file });
        }
        turn += 1;
    }
    Ok(caused)
}

/// Returns when a removed file's folder last changed, or the nearest one that is left.
fn folder_time(checkout: &Path, path: &ProjectPath) -> Option<Timestamp> {
    let mut folders = path.folders();
    let stat =
        folders.find_map(|folder| Stat::at(&checkout.join(platform::native(&folder))).ok()?)?;
    stat.changed_at()
}

/// Gives the files that were saved in one burst the time of its last.
fn date_together(files: &mut [(Timestamp, Vec<CausedChange>)]) {
    files.sort_by_key(|(saved, _)| *saved);
    for burst in
        files.chunk_by_mut(|(earlier, _), (later, _)| later.duration_since(*earlier) <= TOGETHER)
    {
        let (last, _) = burst[burst.len() - 1];
        for (saved, _) in burst {
            *saved = last;
        }
    }
}

/// Sorts the changes of many files into steps.
fn sorted(files: Vec<(Timestamp, Vec<CausedChange>)>) -> StepSorter {
    let caused = files.iter().flat_map(|(_, caused)| caused);
    let gits_turn = caused
        .filter(|change| change.cause == Cause::Git)
        .map(|change| change.turn)
        .max();
    let mut sorter = StepSorter::default();
    for (at, mut caused) in files {
        // A file that only git changed goes with the others that it moved.
        if let ([only], Some(turn)) = (&mut caused[..], gits_turn)
            && only.cause == Cause::Git
        {
            only.turn = turn;
        }
        for CausedChange { turn, cause, file } in caused {
            sorter.add(at, turn, cause, file);
        }
    }
    sorter
}
