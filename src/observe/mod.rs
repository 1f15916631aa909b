//! What changed, and whose it is.
//!
//! A scan compares a checkout with its snapshot, with no lock held. Each scan closes an interval,
//! and the calls that ran during it are the candidates for its changes. So every call that may
//! write gets one scan as it begins, and one as it ends.

mod claims;
mod floods;
mod judge;
mod ledger;
mod listing;
mod litter;
mod moves;
mod reader;
mod scan;
mod steps;
mod walk;

pub use judge::Outcome;
pub use scan::Trouble;

use crate::model::path::ProjectPath;
use crate::platform;
use crate::policy::config::Config;
use crate::repo::layout::CheckoutId;
use crate::store::{
    Evidence, Locked, Ownership, PendingCall, Progress, SnapshotUpdate, Step, Store, WriteTarget,
    age,
};
use anyhow::Result;
use jiff::Timestamp;
use judge::Judge;
use ledger::Ledger;
use listing::listing;
use scan::{Extent, Occasion, Scan};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

/// Allowed for between the end of a call and the start of the hook.
const HOOK_DELAY: Duration = Duration::from_secs(5);
/// A second copy of the hook begins the same call no later than this.
const SAME_CALL: Duration = Duration::from_secs(2);

pub struct Observer<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
}

/// What a harness says of a call that has returned.
pub struct Ending<'a> {
    /// By its own count, which leaves out the time at a permission prompt.
    pub took: Option<Duration>,
    /// It goes on, as this background task.
    pub task: Option<&'a str>,
}

#[derive(Default)]
pub struct Report {
    /// The changes that the call has a claim on.
    pub outcomes: Vec<Outcome>,
    pub troubles: Vec<Trouble>,
}

#[derive(Default)]
pub struct CaughtUp {
    pub unrecorded: Vec<Step>,
    pub troubles: Vec<Trouble>,
}

impl Observer<'_> {
    /// The home folder and those above it are too large, and too private.
    pub fn may_scan_fully(&self, checkout: &Path) -> bool {
        let holds_home = platform::home().starts_with(checkout) || platform::is_home(checkout);
        self.config.scan && !holds_home && checkout.parent().is_some() && checkout.is_dir()
    }

    /// At a session's start, so that its first call does not pay for reading everything.
    pub fn scan_fully(&self, checkout: &Path) -> Result<Report> {
        if !self.may_scan_fully(checkout) {
            return Ok(Report::default());
        }
        let extent = Extent {
            is_full: true,
            occasion: Occasion::SessionStart,
            ..Extent::default()
        };
        let (scans, troubles) = self.scan_all([(checkout, extent)].into());
        let store = self.store.lock()?;
        Ledger::open(&store)?.record(&scans)?;
        Ok(Report {
            troubles,
            ..Report::default()
        })
    }

    /// Brings the timeline up to what a checkout is now.
    ///
    /// Where the state cannot be written, it returns the steps that it would have added.
    pub fn catch_up(&self, checkout: &Path) -> Result<CaughtUp> {
        let id = CheckoutId::of(checkout);
        // It is for a hook to begin the record.
        if !self.may_scan_fully(checkout) || self.store.snapshot(&id)?.full_scan.is_none() {
            return Ok(CaughtUp::default());
        }
        let extent = Extent {
            is_full: true,
            occasion: Occasion::Command,
            ..Extent::default()
        };
        let (scans, mut troubles) = self.scan_all([(checkout, extent)].into());
        // `status` says so by itself, and the others lose nothing that they could have had.
        troubles.retain(|trouble| !matches!(trouble, Trouble::Paused));
        let record = || Ledger::open(&self.store.lock()?)?.record(&scans);
        let mut unrecorded = Vec::new();
        if record().is_err() {
            self.store.end_copying();
            troubles.retain(Trouble::leaves_gap);
            let mut judge = Judge::new(self.store, self.store.pending_calls()?);
            for scan in &scans {
                unrecorded.extend(steps::news(scan, &self.store.snapshot(&id)?, &mut judge)?.steps);
            }
        }
        Ok(CaughtUp {
            unrecorded,
            troubles,
        })
    }

    /// `retired` are earlier calls of a session that never says what became of them.
    pub fn begin(&self, mut call: PendingCall, retired: &[PendingCall]) -> Result<Report> {
        let mut extents = self.extents(std::slice::from_ref(&call), !call.began_unseen);
        for extent in extents.values_mut() {
            extent.occasion = Occasion::BeforeCall;
        }
        for (checkout, extent) in self.extents(retired, false) {
            let named = &mut extents.entry(checkout).or_default().named;
            named.extend(extent.named);
        }
        let (scans, troubles) = self.scan_all(extents);
        call.began_unseen |= troubles.iter().any(Trouble::leaves_gap);
        let store = match self.store.lock() {
            Ok(store) => store,
            Err(fault) => return self.begin_unlocked(call).and(Err(fault)),
        };

        let mut ledger = Ledger::open(&store)?;
        ledger.record(&scans)?;
        for old in retired {
            ledger.close(&old.key)?;
        }
        if let Some(same) = ledger.call(&call.key) {
            if age(same.began) < SAME_CALL && same.watches == call.watches {
                return Ok(Report::default());
            }
            ledger.close(&call.key)?;
        }
        call.began = Timestamp::now();
        if call.is_listed {
            self.list_as_allowed(&call)?;
        }
        store.add_call(&call)?;
        Ok(Report {
            troubles,
            ..Report::default()
        })
    }

    /// With no scan before it, its writes are at least listed by name.
    pub fn begin_unlocked(&self, mut call: PendingCall) -> Result<()> {
        (call.is_listed, call.began_unseen) = (true, true);
        self.store.add_call(&call)?;
        self.list_as_allowed(&call)
    }

    fn list_as_allowed(&self, call: &PendingCall) -> Result<()> {
        let listing = listing(call, Evidence::Allowed, |_| true).into_iter();
        let writes: Vec<_> = listing.map(|(_, write)| write).collect();
        if writes.is_empty() {
            return Ok(());
        }
        self.store
            .transaction(|transaction| transaction.list(&writes, Evidence::Allowed))
    }

    /// Records what a call did. If that fails, the next scan is left to.
    pub fn finish(&self, call: &PendingCall, ending: &Ending) -> Result<Report> {
        self.record_end(call, ending)
            .inspect_err(|_| drop(self.finish_unlocked(&call.key)))
    }

    fn record_end(&self, call: &PendingCall, ending: &Ending) -> Result<Report> {
        let started = ending.took.map(|took| took.saturating_add(HOOK_DELAY));
        let ran_from = started.and_then(|ago| Timestamp::now().checked_sub(ago).ok());
        let (scans, troubles) = self.scan_all(self.extents(std::slice::from_ref(call), true));
        let store = self.store.lock()?;

        let mut ledger = Ledger::open(&store)?;
        let is_seen = |checkout: &Path, target: &WriteTarget| {
            scans.iter().any(|it| it.covers(checkout, target))
        };
        let unseen = call.watches.iter();
        let unseen = unseen.filter(|watch| !is_seen(&watch.checkout, &watch.target));
        let unseen: Vec<_> = unseen.cloned().collect();
        ledger.has_returned(&call.key, ran_from)?;
        ledger.record(&scans)?;
        ledger.list_what_no_look_shows(&call.key, &unseen)?;

        let goes_on = call.has_background || ending.task.is_some();
        if goes_on && call.watches.iter().any(|watch| watch.target.is_named()) {
            let task = ending.task.map(String::from);
            ledger.note(&call.key, Progress::InBackground { task })?;
        } else {
            ledger.close(&call.key)?;
        }
        Ok(Report {
            outcomes: ledger.outcomes_of(&call.key),
            troubles,
        })
    }

    /// For a review command that follows a write in its own line, and must not miss it.
    pub fn file_so_far(&self, session: &str) -> Result<()> {
        let mut calls = self.store.calls_of(session)?;
        let is_running =
            |it: &PendingCall| !it.is_in_background() && !it.has(&Progress::TurnedDown);
        let Some(call) = calls.pop_if(|it| it.reviews_own_writes && is_running(it)) else {
            return Ok(());
        };
        let (scans, _) = self.scan_all(self.extents(std::slice::from_ref(&call), true));
        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.has_returned(&call.key, None)?;
        ledger.record(&scans)?;
        ledger.unlist(&call.key)
    }

    /// Scans some files, and gives their changes to one owner.
    pub fn file_under(
        &self,
        owner: Ownership,
        checkout: &Path,
        files: BTreeSet<ProjectPath>,
    ) -> Result<()> {
        let extent = Extent {
            named: files,
            is_own_doing: true,
            ..Extent::default()
        };
        let (scans, _) = self.scan_all([(checkout, extent)].into());
        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.give_all_to(owner);
        ledger.record(&scans)
    }

    /// For changes that workgate makes and records itself, which no running call may claim.
    pub fn unobserved<T>(
        &self,
        checkout: &Path,
        files: BTreeSet<ProjectPath>,
        change: impl FnOnce(&Locked) -> Result<T>,
    ) -> Result<T> {
        let extent = Extent {
            named: files,
            ..Extent::default()
        };
        let (scans, _) = self.scan_all([(checkout, extent)].into());
        let store = self.store.lock()?;
        Ledger::open(&store)?.record_and_go_on(&scans)?;
        let id = CheckoutId::of(checkout);
        store.mark_snapshot(&id, &store.snapshot(&id)?)?;
        let changed = change(&store)?;
        // With the mark, reading it takes in the steps that were just added.
        store.update_snapshot(&id, &store.snapshot(&id)?, &SnapshotUpdate::default(), None)?;
        store.end_copying();
        Ok(changed)
    }

    /// The next scan, by any session, files what it did.
    pub fn finish_unlocked(&self, key: &str) -> Result<()> {
        match self.store.pending_call(key)? {
            Some(mut call) => self.store.add_progress(&mut call, Progress::EndedUnseen),
            None => Ok(()),
        }
    }

    /// For a call that the harness carried out as another.
    pub fn forget(&self, key: &str) -> Result<()> {
        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.unlist(key)?;
        ledger.close(key)
    }

    /// The session does report on its calls, so those that were listed on trust now need proof.
    pub fn check_listed(&self, calls: &[PendingCall]) -> Result<()> {
        if calls.is_empty() {
            return Ok(());
        }
        let (scans, _) = self.scan_all(self.extents(calls, false));
        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.record(&scans)?;
        calls.iter().try_for_each(|it| ledger.unlist(&it.key))
    }

    /// Nothing more will be heard of these calls in the ordinary way: the session has moved on.
    ///
    /// Those that may have run claim what they name, and those that `are_over` are forgotten.
    pub fn settle(
        &self,
        calls: &[PendingCall],
        are_over: impl Fn(&PendingCall) -> bool,
    ) -> Result<()> {
        if calls.is_empty() {
            return Ok(());
        }
        let mut may_have_run = calls.to_vec();
        may_have_run.retain(|it| it.may_go_unreported || it.is_listed || it.has_run());
        for call in &mut may_have_run {
            call.watches.retain(|watch| watch.target.is_named());
        }
        let (scans, _) = self.scan_all(self.extents(&may_have_run, true));

        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        for call in calls {
            let may_run = may_have_run.iter().any(|other| other.key == call.key);
            ledger.stop_waiting_for(&call.key, may_run)?;
        }
        ledger.record(&scans)?;
        for call in calls {
            if are_over(call) {
                ledger.close(&call.key)?;
            } else {
                ledger.note_once(&call.key, Progress::Outlived)?;
            }
        }
        Ok(())
    }

    /// What to scan in each checkout.
    fn extents<'c>(
        &self,
        calls: &'c [PendingCall],
        may_be_full: bool,
    ) -> BTreeMap<&'c Path, Extent> {
        let mut extents: BTreeMap<&Path, Extent> = BTreeMap::new();
        for watch in calls.iter().flat_map(|call| &call.watches) {
            let extent = extents.entry(&watch.checkout).or_default();
            extent.folders.insert(watch.folder.clone());
            match &watch.target {
                WriteTarget::File(path) => extent.named.extend([path.clone()]),
                _ if extent.is_full || !may_be_full => {}
                _ => extent.is_full = self.may_scan_fully(&watch.checkout),
            }
        }
        extents
    }

    /// All share one budget.
    fn scan_all(&self, extents: BTreeMap<&Path, Extent>) -> (Vec<Scan>, Vec<Trouble>) {
        let deadline = scan::deadline(self.config.scan_budget);
        let (mut scans, mut troubles) = (Vec::new(), Vec::new());
        for (checkout, extent) in extents {
            match scan::take(self, checkout, &extent, deadline) {
                Ok(mut scan) => {
                    troubles.append(&mut scan.troubles);
                    scans.push(scan);
                }
                Err(fault) => troubles.push(Trouble::Fault(fault)),
            }
        }
        (scans, troubles)
    }
}
