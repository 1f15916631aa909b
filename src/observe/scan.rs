//! One scan of a checkout: what differs from its snapshot, by content.

use super::Observer;
use super::floods::{self, Flood};
use super::moves;
use super::reader::Reader;
use super::walk::{self, Candidate};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version, WhyUnread};
use crate::repo::checkout::Checkout;
use crate::repo::layout::CheckoutId;
use crate::store::{CallState, Entry, FullScan, PendingCall, WriteTarget};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The time that there is to read the few files that a call names, and to copy what they were,
/// however small the budget.
const LEAST_FOR_NAMED: Duration = Duration::from_secs(1);
const COMMANDS_TIME_FOR_FLOODS: Duration = Duration::from_millis(100);
/// The floods that one scan finds are copied if they fit in this part of `keep_size`.
const FLOODS_SHARE: u64 = 8;
/// By how much a file's clock may lag behind ours.
pub const CLOCK_LAG: Duration = Duration::from_millis(20);

/// What to scan in one checkout, and why.
#[derive(Default)]
pub struct Extent {
    pub is_full: bool,
    pub occasion: Occasion,
    /// The files that are read even if the scan is not a full one.
    pub named: BTreeSet<ProjectPath>,
    /// Where the calls work.
    pub folders: BTreeSet<ProjectPath>,
    /// Workgate had the changes made, so none of them is git's.
    pub is_own_doing: bool,
}

/// Why a scan is made, which decides how much it makes up for earlier ones.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Occasion {
    /// It tries even while scanning is paused.
    SessionStart,
    BeforeCall,
    #[default]
    AfterCall,
    /// A person is waiting, so floods get little time.
    Command,
}

impl Occasion {
    /// Returns which of the files that were left unread it tries again.
    fn retries(self) -> &'static [WhyUnread] {
        use WhyUnread::{Filtered, Flood, Late, TooLarge};
        match self {
            Self::SessionStart => &[TooLarge, Filtered, Late, Flood],
            Self::BeforeCall => &[TooLarge, Filtered, Late],
            Self::Command => &[TooLarge, Filtered],
            Self::AfterCall => &[],
        }
    }
}

/// Something that kept a scan from seeing or copying everything, or that slowed it.
pub enum Trouble {
    Flood {
        folder: ProjectPath,
        files: usize,
        /// Whether the files' contents are copied. If not, they are recorded by name only.
        is_copied: bool,
    },
    OutOfTime,
    /// An earlier scan ran out of time, not long ago.
    Paused,
    Fault(anyhow::Error),
    CannotCopy(anyhow::Error),
}

impl Trouble {
    /// Says whether changes may have gone unseen.
    pub fn leaves_gap(&self) -> bool {
        matches!(self, Self::OutOfTime | Self::Paused | Self::Fault(_))
    }
}

/// What one scan of a checkout found.
pub struct Scan {
    pub checkout: PathBuf,
    pub id: CheckoutId,
    pub results: BTreeMap<ProjectPath, ScanResult>,
    /// What was found besides the files, if the whole checkout was scanned.
    pub full_scan: Option<FullScan>,
    pub earlier_full_scan: Option<FullScan>,
    pub troubles: Vec<Trouble>,
}

/// What a scan found of one file.
pub struct ScanResult {
    pub earlier: Option<Entry>,
    pub entry: Entry,
    /// The file's change as a whole, or `None` if it has not changed, or was not known before.
    pub seen: Option<Change>,
    /// The changes by which it got from `earlier` to `entry`, leaving out what git did.
    pub changes: Vec<Change>,
    /// What the person had made of the file by the time that the call edited it.
    pub pre_edit: Option<Version>,
    /// The file's own time, if it is there.
    pub changed: Option<Timestamp>,
    /// Git may have made some of the change.
    pub is_doubtful: bool,
    /// It is as HEAD has it. Only a full scan checks.
    pub is_committed: bool,
}

impl ScanResult {
    pub fn unchanged(earlier: Option<Entry>) -> Self {
        Self {
            earlier,
            entry: earlier.unwrap_or(Entry::of(Version::Absent)),
            seen: None,
            changes: Vec::new(),
            pre_edit: None,
            changed: None,
            is_doubtful: false,
            is_committed: false,
        }
    }

    /// Returns the latest that the file can have changed, if it is there. A file that came with its
    /// folder keeps its time, which may then be too early.
    pub fn latest_time(&self) -> Option<Timestamp> {
        self.changed?.checked_add(CLOCK_LAG).ok()
    }

    /// Returns all of the file's changes in order, and says of each whether git made it.
    pub fn with_gits_changes(&self) -> Vec<(Change, bool)> {
        let end = self.entry.version;
        let mut before = self.seen.map_or(end, |seen| seen.before);
        let mut changes = Vec::new();
        for &change in &self.changes {
            let after = change.before;
            changes.extend([(Change { before, after }, true), (change, false)]);
            before = change.after;
        }
        changes.push((Change { before, after: end }, true));
        changes.retain(|(change, _)| change.before != change.after);
        changes
    }
}

impl Scan {
    pub fn has_changes(&self) -> bool {
        self.results
            .values()
            .any(|result| !result.changes.is_empty())
    }

    /// Says whether the scan would have found any change to a write target.
    pub fn covers(&self, checkout: &Path, target: &WriteTarget) -> bool {
        let compared_all = self.full_scan.is_some() && self.earlier_full_scan.is_some();
        self.checkout == checkout && (compared_all || matches!(target, WriteTarget::File(_)))
    }
}

/// Returns when scans that begin now must stop.
pub fn deadline(budget: Duration) -> Instant {
    Instant::now() + budget.min(Duration::from_hours(1))
}

/// Scans a checkout. It copies contents, but adds nothing to the timeline.
pub fn take(observer: &Observer, root: &Path, extent: &Extent, deadline: Instant) -> Result<Scan> {
    let id = CheckoutId::of(root);
    let snapshot = observer.store.snapshot(&id)?;
    let mut reader = Reader {
        observer,
        checkout: Checkout::new(root),
        snapshot: &snapshot,
        began: Timestamp::now(),
        deadline: deadline.max(Instant::now() + LEAST_FOR_NAMED),
        uses_index: false,
        is_in_flood: false,
        trouble: None,
    };
    let mut scan = Scan {
        checkout: root.into(),
        id,
        results: BTreeMap::new(),
        full_scan: None,
        earlier_full_scan: snapshot.full_scan.clone(),
        troubles: Vec::new(),
    };

    for path in &extent.named {
        if let Some(result) = reader.read_named(path)? {
            scan.results.insert(path.clone(), result);
        }
    }
    if extent.is_full {
        reader.deadline = deadline;
        let trouble = read_all(&mut reader, extent, &mut scan)?;
        scan.troubles.extend(trouble);
    }
    if !extent.is_own_doing && (scan.full_scan.is_some() || scan.has_changes()) {
        explain(&mut reader, &mut scan)?;
    }

    reader.deadline = deadline.max(Instant::now() + LEAST_FOR_NAMED);
    reader.keep_both_sides(&scan.results);
    scan.troubles.extend(reader.trouble);
    Ok(scan)
}

/// Takes out of a scan's changes what git moved, and what only stopped being ignored.
fn explain(reader: &mut Reader, scan: &mut Scan) -> Result<()> {
    if !scan.has_changes() && scan.full_scan == scan.earlier_full_scan {
        return Ok(());
    }
    let calls = reader.observer.store.pending_calls()?;
    let Some(oldest) = calls
        .iter()
        .find(|call| call.may_write_anywhere_in(&scan.checkout))
    else {
        // No call can have run git, so what one names is not git's.
        let writing = calls
            .iter()
            .filter(|call| !matches!(call.state, CallState::Returned(_)));
        let files = writing
            .flat_map(PendingCall::files)
            .filter(|(root, _)| *root == scan.checkout);
        let named = files.filter_map(|(_, path)| scan.results.remove_entry(path));
        let named: Vec<_> = named.collect();
        if scan.has_changes() {
            moves::explain(&mut reader.checkout, reader.snapshot, scan, None)?;
        }
        scan.results.extend(named);
        return Ok(());
    };

    for result in scan.results.values_mut() {
        let was_hidden = result
            .seen
            .is_some_and(|seen| seen.before.is_ignored() && !seen.after.is_ignored());
        let is_older = result.latest_time().is_some_and(|time| time < oldest.began);
        if is_older && was_hidden {
            result.seen = None;
            result.changes.clear();
        }
    }
    moves::explain(
        &mut reader.checkout,
        reader.snapshot,
        scan,
        Some(oldest.began),
    )
}

/// Reads every file that may differ from the snapshot.
fn read_all(reader: &mut Reader, extent: &Extent, scan: &mut Scan) -> Result<Option<Trouble>> {
    let Observer { store, config } = reader.observer;
    let is_paused = store.is_scanning_paused(config.scan_budget);
    if is_paused && extent.occasion != Occasion::SessionStart {
        return Ok(Some(Trouble::Paused));
    }

    let snapshot = reader.snapshot;
    let deadline = reader.deadline;
    let visited = visited_repositories(reader, extent)?;
    let retries = extent.occasion.retries();
    let walked = walk::walk(&mut reader.checkout, snapshot, retries, &visited, deadline)?;
    let Some(walked) = walked else {
        store.pause_scanning(config.scan_budget)?;
        return Ok(Some(Trouble::OutOfTime));
    };
    if is_paused {
        store.resume_scanning()?;
    }

    reader.uses_index = true;
    let (mut known, mut new) = (Vec::new(), Vec::new());
    for candidate in walked.candidates {
        let is_new = reader.is_new_to_git(&candidate)?;
        if extent.named.contains(&candidate.path) {
            continue;
        }
        if is_new {
            new.push(candidate);
        } else {
            known.push(candidate);
        }
    }
    let (ordinary, floods) = floods::sort(new);
    read_each(reader, known.into_iter().chain(ordinary), scan)?;
    if extent.occasion == Occasion::Command {
        reader.deadline = deadline.min(Instant::now() + COMMANDS_TIME_FOR_FLOODS);
    }
    read_floods(reader, floods, scan)?;

    let mut positions = Vec::new();
    for mount in [ProjectPath::default()].into_iter().chain(walked.mounts) {
        let git = reader.checkout.git_in(&mount)?;
        positions.extend(git.map(|git| (mount, git.position())));
    }
    scan.full_scan = Some(FullScan { positions, visited });
    Ok(None)
}

/// Returns the ignored repositories in which this call or an earlier one works.
fn visited_repositories(reader: &mut Reader, extent: &Extent) -> Result<BTreeSet<ProjectPath>> {
    let earlier = reader
        .snapshot
        .full_scan
        .iter()
        .flat_map(|scan| &scan.visited);
    let mut visited = BTreeSet::new();
    for folder in earlier.chain(&extent.folders) {
        visited.extend(reader.checkout.ignored_repository_at(folder)?);
    }
    Ok(visited)
}

fn read_each(
    reader: &mut Reader,
    candidates: impl IntoIterator<Item = Candidate>,
    scan: &mut Scan,
) -> Result<()> {
    for candidate in candidates {
        if let Some(result) = reader.read(&candidate)? {
            scan.results.insert(candidate.path, result);
        }
    }
    Ok(())
}

/// Reads the floods that there is room for, and notes the files of the others.
fn read_floods(reader: &mut Reader, floods: Vec<Flood>, scan: &mut Scan) -> Result<()> {
    if floods.is_empty() {
        return Ok(());
    }
    let Observer { store, config } = reader.observer;
    let free = config.keep_size.saturating_sub(store.copied_bytes()?);
    let mut room = free.min(config.keep_size / FLOODS_SHARE);
    for Flood {
        folder,
        files,
        bytes,
    } in floods
    {
        let is_copied = bytes <= room;
        if is_copied {
            room -= bytes;
        }
        // What is staged, or outside git, is not waiting to be ignored.
        let git = reader.checkout.git_in(&folder)?;
        if !is_copied || git.map(|git| git.tracks(&folder)).transpose()? == Some(false) {
            let files = files.len();
            scan.troubles.push(Trouble::Flood {
                folder,
                files,
                is_copied,
            });
        }
        reader.is_in_flood = !is_copied;
        read_each(reader, files, scan)?;
    }
    Ok(())
}
