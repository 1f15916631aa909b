//! What changed, and whose it is.
//!
//! A scan compares a checkout with its snapshot, with no lock held. Each scan closes an interval,
//! and the calls that ran during it are the candidates for its changes. So every call that may
//! write gets one scan as it begins, and one as it ends.

mod calls;
mod claimant;
mod claims;
mod floods;
mod judge;
mod ledger;
mod listing;
mod litter;
mod moves;
mod pre_edit;
mod reader;
mod respelling;
mod scan;
mod steps;
mod transient;
mod walk;

pub use calls::stamps_of;
pub use claimant::STALE;
pub use judge::{Explanation, Outcome};
pub use pre_edit::PreEdit;
pub use scan::Trouble;

use crate::model::path::ProjectPath;
use crate::platform;
use crate::policy::config::Config;
use crate::repo::layout::CheckoutId;
use crate::store::{Locked, Ownership, PendingCall, SnapshotUpdate, Step, Store, WriteTarget};
use anyhow::Result;
use judge::Judge;
use ledger::Ledger;
use scan::{Extent, Occasion, Scan};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Scans checkouts, and records what it finds in the store.
pub struct Observer<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
}

/// What came of recording some scans.
#[derive(Default)]
pub struct Report {
    /// The changes that the calls which have just ended have a claim on.
    pub outcomes: Vec<Outcome>,
    pub explanations: Vec<Explanation>,
    pub troubles: Vec<Trouble>,
}

/// What came of bringing the timeline up to date.
#[derive(Default)]
pub struct CaughtUp {
    /// The steps that could not be stored, as the state cannot be written.
    pub unrecorded: Vec<Step>,
    pub troubles: Vec<Trouble>,
}

impl Observer<'_> {
    /// Says whether a checkout may get a full scan. The home folder and those above it are too
    /// large, and too private.
    pub fn may_scan_fully(&self, checkout: &Path) -> bool {
        let holds_home = platform::home().starts_with(checkout) || platform::is_home(checkout);
        self.config.scan && !holds_home && checkout.parent().is_some() && checkout.is_dir()
    }

    /// Makes a full scan at a session's start, so that its first call does not pay for reading
    /// everything.
    pub fn scan_fully(&self, checkout: &Path) -> Result<Report> {
        self.scan_whole(checkout, Occasion::SessionStart)
    }

    /// Makes a full scan for a call whose verdict depends on what is there now.
    pub fn scan_for_verdict(&self, checkout: &Path) -> Result<Report> {
        self.scan_whole(checkout, Occasion::BeforeCall)
    }

    fn scan_whole(&self, checkout: &Path, occasion: Occasion) -> Result<Report> {
        if !self.may_scan_fully(checkout) {
            return Ok(Report::default());
        }
        let extent = Extent {
            is_full: true,
            occasion,
            ..Extent::default()
        };
        let (scans, troubles) = self.scan_all([(checkout, extent)].into());
        self.record(&scans, troubles)
    }

    fn record(&self, scans: &[Scan], troubles: Vec<Trouble>) -> Result<Report> {
        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.record(scans)?;
        ledger.close(troubles)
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

        let mut unrecorded = Vec::new();
        if self.record(&scans, Vec::new()).is_err() {
            self.store.end_copying();
            troubles.retain(Trouble::leaves_gap);
            let mut judge = Judge::new(self.store, self.store.pending_calls()?);
            for scan in &scans {
                unrecorded
                    .extend(steps::additions(scan, &self.store.snapshot(&id)?, &mut judge)?.steps);
            }
        }
        Ok(CaughtUp {
            unrecorded,
            troubles,
        })
    }

    /// Scans some files, and records their changes if they have any.
    pub fn scan_files(&self, checkout: &Path, files: BTreeSet<ProjectPath>) -> Result<Report> {
        let extent = Extent {
            named: files,
            ..Extent::default()
        };
        let (scans, troubles) = self.scan_all([(checkout, extent)].into());
        if scans.iter().all(|scan| !scan.has_changes()) {
            return Ok(Report::default());
        }
        self.record(&scans, troubles)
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
        ledger.record(&scans)?;
        ledger.close(Vec::new()).map(drop)
    }

    /// Runs `change`, in which workgate changes `files` and records that itself, so that no running
    /// call may claim it. What changed in them earlier is recorded first.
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
        let mut ledger = Ledger::open(&store)?;
        ledger.record_and_go_on(&scans)?;
        ledger.close(Vec::new())?;

        let id = CheckoutId::of(checkout);
        store.mark_snapshot(&id, &store.snapshot(&id)?)?;
        let changed = change(&store)?;
        // With the mark, reading it takes in the steps that were just added.
        store.update_snapshot(&id, &store.snapshot(&id)?, &SnapshotUpdate::default(), None)?;
        store.end_copying();
        Ok(changed)
    }

    /// Returns what to scan in each checkout for some calls.
    fn extents<'c>(
        &self,
        calls: impl IntoIterator<Item = &'c PendingCall>,
        may_be_full: bool,
    ) -> BTreeMap<&'c Path, Extent> {
        let mut extents: BTreeMap<&Path, Extent> = BTreeMap::new();
        let watches = calls
            .into_iter()
            .flat_map(|call| call.watches.iter().map(move |watch| (call, watch)));
        for (call, watch) in watches {
            let extent = extents.entry(&watch.checkout).or_default();
            extent.folders.insert(watch.folder.clone());
            match &watch.target {
                WriteTarget::File(path) => {
                    extent.named.insert(path.clone());
                    extent
                        .named
                        .extend(platform::respelled(&watch.checkout, path));
                }
                _ if extent.is_full
                    || !may_be_full
                    || !call.may_write_anywhere_in(&watch.checkout) => {}
                _ => extent.is_full = self.may_scan_fully(&watch.checkout),
            }
        }
        extents
    }

    /// Scans each checkout, all within one time budget.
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
