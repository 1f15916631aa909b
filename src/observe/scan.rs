//! One scan of a checkout: what differs from its snapshot, by content.

use super::Observer;
use super::moves;
use super::walk::{self, Candidate, Now};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Stamp, Version, WhyUnread};
use crate::platform::{FileKind, Stat};
use crate::policy::rule;
use crate::repo::checkout::Checkout;
use crate::repo::layout::CheckoutId;
use crate::store::{Entry, FullScan, Snapshot, WriteTarget};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// However small the budget, there is time to read the few files that a call names.
const LEAST_FOR_NAMED: Duration = Duration::from_secs(1);
/// By how much a file's clock may lag behind ours.
const CLOCK_LAG: Duration = Duration::from_millis(20);

#[derive(Default)]
pub struct Extent {
    pub is_full: bool,
    /// It also reads what earlier scans had no time for, and tries even while scanning is paused.
    pub catches_up: bool,
    pub named: BTreeSet<ProjectPath>,
}

pub enum Trouble {
    OutOfTime,
    /// An earlier scan ran out of time, not long ago.
    Paused,
    Fault(anyhow::Error),
}

pub struct Scan {
    pub checkout: PathBuf,
    pub id: CheckoutId,
    pub results: BTreeMap<ProjectPath, ScanResult>,
    /// `Some` if the whole checkout was seen.
    pub full_scan: Option<FullScan>,
    pub earlier_full_scan: Option<FullScan>,
    pub trouble: Option<Trouble>,
}

pub struct ScanResult {
    pub earlier: Option<Entry>,
    pub entry: Entry,
    /// `None` if it has not changed, or was not known before.
    pub seen: Option<Change>,
    /// How it got from the one to the other, leaving out what git did.
    pub changes: Vec<Change>,
    /// The file's own time, if it is there.
    pub changed: Option<Timestamp>,
    pub is_doubtful: bool,
}

impl ScanResult {
    pub fn unchanged(earlier: Option<Entry>) -> Self {
        Self {
            earlier,
            entry: earlier.unwrap_or(Entry::of(Version::Absent)),
            seen: None,
            changes: Vec::new(),
            changed: None,
            is_doubtful: false,
        }
    }

    /// Returns the latest that it can have changed, if that is known to be before now.
    pub fn latest_time(&self) -> Option<Timestamp> {
        // A file that came with its folder keeps its time, so a new one's says nothing.
        let is_new = self.seen.is_some_and(|seen| seen.before == Version::Absent);
        self.changed
            .filter(|_| !is_new)?
            .checked_add(CLOCK_LAG)
            .ok()
    }

    /// Returns its whole way, and says of each change whether git made it.
    pub fn with_gits_changes(&self) -> Vec<(Change, bool)> {
        let end = self.entry.version;
        let mut before = self.seen.map_or(end, |seen| seen.before);
        let mut way = Vec::new();
        for &change in &self.changes {
            let after = change.before;
            way.extend([(Change { before, after }, true), (change, false)]);
            before = change.after;
        }
        way.push((Change { before, after: end }, true));
        way.retain(|(change, _)| change.before != change.after);
        way
    }
}

impl Scan {
    fn has_changes(&self) -> bool {
        self.results
            .values()
            .any(|result| !result.changes.is_empty())
    }

    pub fn covers(&self, checkout: &Path, target: &WriteTarget) -> bool {
        let compared_all = self.full_scan.is_some() && self.earlier_full_scan.is_some();
        self.checkout == checkout && (compared_all || matches!(target, WriteTarget::File(_)))
    }
}

pub fn deadline(budget: Duration) -> Instant {
    Instant::now() + budget.min(Duration::from_hours(1))
}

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
    };
    let mut scan = Scan {
        checkout: root.into(),
        id,
        results: BTreeMap::new(),
        full_scan: None,
        earlier_full_scan: snapshot.full_scan.clone(),
        trouble: None,
    };
    for path in &extent.named {
        if let Some(result) = reader.read_named(path)? {
            scan.results.insert(path.clone(), result);
        }
    }
    if extent.is_full {
        reader.deadline = deadline;
        scan.trouble = reader.read_all(extent, &mut scan)?;
    }
    if scan.full_scan.is_some() || scan.has_changes() {
        explain(&mut reader, &mut scan)?;
    }
    Ok(scan)
}

/// Takes out what git moved, and what only stopped being ignored.
fn explain(reader: &mut Reader, scan: &mut Scan) -> Result<()> {
    if !scan.has_changes() && scan.full_scan == scan.earlier_full_scan {
        return Ok(());
    }
    let calls = reader.observer.store.pending_calls()?;
    let Some(oldest) = calls
        .iter()
        .find(|call| call.needs_full_scan(&scan.checkout))
    else {
        // No call can have run git, so what one names is not git's.
        let watches = calls.iter().flat_map(|call| &call.watches);
        let named = watches.filter_map(|watch| match &watch.target {
            WriteTarget::File(path) if watch.checkout == scan.checkout => {
                scan.results.remove_entry(path)
            }
            _ => None,
        });
        let named: Vec<_> = named.collect();
        if scan.has_changes() {
            moves::explain(&mut reader.checkout, reader.snapshot, scan, None)?;
        }
        scan.results.extend(named);
        return Ok(());
    };
    for result in scan.results.values_mut() {
        let was_hidden = |seen: Change| seen.before.is_ignored() && !seen.after.is_ignored();
        let is_older = result.latest_time().is_some_and(|time| time < oldest.began);
        if is_older && result.seen.is_some_and(was_hidden) {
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

struct Reader<'a> {
    observer: &'a Observer<'a>,
    checkout: Checkout,
    snapshot: &'a Snapshot,
    began: Timestamp,
    deadline: Instant,
    /// It is worth loading only for many files.
    uses_index: bool,
}

impl Reader<'_> {
    fn read_named(&mut self, path: &ProjectPath) -> Result<Option<ScanResult>> {
        let earlier = self.snapshot.get(path);
        let now = match Stat::at(&self.checkout.file(path)) {
            Ok(Some(stat)) if earlier.is_some_and(|it| it.vouches_for(&stat)) => return Ok(None),
            Ok(Some(stat)) if stat.kind == FileKind::Folder => {
                if earlier.is_some_and(|it| it.version.is_ignored()) {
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

    fn read_all(&mut self, extent: &Extent, scan: &mut Scan) -> Result<Option<Trouble>> {
        let Observer { store, config } = self.observer;
        let is_paused = store.is_scanning_paused(config.scan_budget);
        if is_paused && !extent.catches_up {
            return Ok(Some(Trouble::Paused));
        }
        let (snapshot, deadline) = (self.snapshot, self.deadline);
        let Some(walked) = walk::walk(&mut self.checkout, snapshot, extent.catches_up, deadline)?
        else {
            store.pause_scanning(config.scan_budget)?;
            return Ok(Some(Trouble::OutOfTime));
        };
        if is_paused {
            store.resume_scanning()?;
        }

        self.uses_index = true;
        for candidate in walked.candidates {
            if !extent.named.contains(&candidate.path)
                && let Some(result) = self.read(&candidate)?
            {
                scan.results.insert(candidate.path, result);
            }
        }
        let mut positions = Vec::new();
        for mount in [ProjectPath::default()].into_iter().chain(walked.mounts) {
            let git = self.checkout.git_in(&mount)?;
            positions.extend(git.map(|git| (mount, git.position())));
        }
        scan.full_scan = Some(FullScan { positions });
        Ok(None)
    }

    /// `None` if the snapshot is right as it is.
    fn read(&mut self, Candidate { path, earlier, now }: &Candidate) -> Result<Option<ScanResult>> {
        let ignored = Version::Unread(WhyUnread::Ignored, Stamp::default());
        let (entry, stat) = match now {
            Now::Gone if self.uses_index && self.is_left_out(path)? => return Ok(None),
            Now::Gone | Now::Forgotten => (Entry::of(Version::Absent), None),
            Now::File(stat) if stat.kind == FileKind::Special => (Entry::of(Version::Absent), None),
            Now::Ignored => (Entry::of(ignored), None),
            Now::File(stat) => (self.entry_for(path, *earlier, stat)?, Some(stat)),
        };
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
            changed: stat.and_then(Stat::changed_at),
            is_doubtful: false,
        }))
    }

    fn is_left_out(&mut self, path: &ProjectPath) -> Result<bool> {
        let git = self.checkout.git_of(path)?;
        git.map_or(Ok(false), |git| git.leaves_out(path))
    }

    fn entry_for(
        &mut self,
        path: &ProjectPath,
        earlier: Option<Entry>,
        stat: &Stat,
    ) -> Result<Entry> {
        let same_stamp = earlier.filter(|earlier| earlier.stamp == stat.stamp);
        let version = match same_stamp.map(|earlier| earlier.version) {
            // It was only racy. This spares an edit from opening the repository.
            Some(earlier) if self.checkout.is_byte_for_byte(path, stat, earlier) => earlier,
            Some(earlier @ Version::Blob(..)) => match self.version_of(path, stat)? {
                Version::Unread(..) => earlier,
                read => read,
            },
            _ => self.version_of(path, stat)?,
        };
        let now = i64::try_from(self.began.as_nanosecond()).unwrap_or(i64::MAX);
        Ok(Entry {
            version,
            stamp: stat.stamp,
            is_racy: version.id().is_some() && stat.is_racy(now),
        })
    }

    /// Keeps a copy of contents that git may not have.
    fn version_of(&mut self, path: &ProjectPath, stat: &Stat) -> Result<Version> {
        let Observer { store, config } = self.observer;
        let git = self.checkout.git_of(path)?.filter(|_| self.uses_index);
        if let Some(git) = &git
            && let Some(staged) = git.staged_if_untouched(path, stat)?
        {
            return Ok(staged);
        }
        if Instant::now() > self.deadline {
            return Ok(Version::Unread(WhyUnread::Late, stat.stamp));
        }
        if self.checkout.is_ignored(path)? || rule::is_never_filed(path, config) {
            return Ok(Version::Unread(WhyUnread::Ignored, stat.stamp));
        }
        let reading = self.checkout.read(path, stat)?;
        if let (Version::Unread(..), Some(git)) = (reading.version, &git)
            && let Some(staged) = git.staged_if_alike(path, stat)?
        {
            return Ok(staged);
        }
        if let (Some(id), Some(bytes)) = (reading.version.id(), &reading.bytes)
            && !config.keep.is_zero()
            && git
                .map(|git| git.staged(path))
                .transpose()?
                .and_then(Version::id)
                != Some(id)
        {
            store.keep(id, bytes, &self.checkout.file(path))?;
        }
        Ok(reading.version)
    }
}
