//! The scans around a call: one as it begins, and one as it ends.

use super::ledger::Ledger;
use super::listing::listing;
use super::pre_edit::{self, PreEdit};
use super::scan::{Extent, Occasion, Scan, Trouble};
use super::{Observer, Report};
use crate::model::digest;
use crate::platform::{self, Stat};
use crate::store::{CallNews, CallState, Evidence, PendingCall, Run, Watch, age};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

/// The time within which a second copy of the hook begins the same call.
const SAME_CALL: Duration = Duration::from_secs(2);

impl Observer<'_> {
    /// Scans what a call may write, records what changed before it, and stores the call as pending.
    ///
    /// `retired` are earlier calls to let go of, in a session that never says what became of them.
    pub fn begin(&self, mut call: PendingCall, retired: &[PendingCall]) -> Result<Report> {
        let mut extents = self.extents([&call], !call.began_unseen);
        for extent in extents.values_mut() {
            extent.occasion = Occasion::BeforeCall;
        }
        self.add_named_files(&mut extents, retired);
        let (scans, troubles) = self.scan_all(extents);
        call.began_unseen |= troubles.iter().any(Trouble::leaves_gap);
        let store = match self.store.lock() {
            Ok(store) => store,
            Err(fault) => return self.begin_unlocked(call).and(Err(fault)),
        };

        let mut ledger = Ledger::open(&store)?;
        ledger.record(&scans)?;
        for old in retired {
            ledger.tell(&old.key, CallNews::Released);
        }

        let same = ledger.call(&call.key);
        if same.is_some_and(|same| {
            same.state.is_open() && age(same.began) < SAME_CALL && same.watches == call.watches
        }) {
            return ledger.close(Vec::new());
        }
        ledger.tell(&call.key, CallNews::Released);
        let report = ledger.close(troubles)?;

        call.began = Timestamp::now();
        if call.state == CallState::Listed {
            self.list_as_allowed(&call)?;
        }
        store.add_call(&call)?;
        Ok(report)
    }

    /// Adds to `extents` the files that some more calls name.
    fn add_named_files<'c>(
        &self,
        extents: &mut BTreeMap<&'c Path, Extent>,
        calls: impl IntoIterator<Item = &'c PendingCall>,
    ) {
        for (checkout, extent) in self.extents(calls, false) {
            extents
                .entry(checkout)
                .or_default()
                .named
                .extend(extent.named);
        }
    }

    /// Stores a call as pending with no scan before it, and at least lists its writes by name.
    pub fn begin_unlocked(&self, mut call: PendingCall) -> Result<()> {
        (call.state, call.began_unseen) = (CallState::Listed, true);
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

    /// Records what a call did that its harness has reported on. If that fails, it is left to the
    /// next scan.
    pub fn finish(
        &self,
        call: &PendingCall,
        run: Run,
        pre_edit: Option<PreEdit>,
    ) -> Result<Report> {
        self.record_end(call, run.clone(), pre_edit)
            .inspect_err(|_| drop(self.finish_unlocked(call, run)))
    }

    fn record_end(
        &self,
        call: &PendingCall,
        run: Run,
        pre_edit: Option<PreEdit>,
    ) -> Result<Report> {
        let (mut scans, troubles) = self.scan_all(self.extents([call], true));
        if let Some(pre_edit) = pre_edit {
            pre_edit::add_to(&mut scans, call, pre_edit, self)?;
        }
        let unseen: Vec<_> = call
            .watches
            .iter()
            .filter(|watch| !is_covered(watch, &scans))
            .cloned()
            .collect();

        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.unlist(&call.key)?;
        // A second copy of the hook may have been quicker.
        let awaited = ledger
            .call(&call.key)
            .filter(|call| call.state.may_be_running())
            .cloned();
        ledger.tell(&call.key, CallNews::Ended(run));
        ledger.record(&scans)?;
        if let Some(call) = awaited {
            ledger.list_what_no_scan_shows(&call, &unseen)?;
        }
        ledger.file(&call.key)?;
        ledger.close(troubles)
    }

    /// Leaves it to the next scan, by any session, to file what a call did.
    pub fn finish_unlocked(&self, call: &PendingCall, run: Run) -> Result<()> {
        let run = Run {
            end: Some(Timestamp::now()),
            ..run
        };
        match call.state.after(CallNews::Ended(run)) {
            Some(state) => self.store.save_state(&call.key, &state),
            None => Ok(()),
        }
    }

    /// Files what a call has done so far, for a review command that follows a write in its own
    /// line.
    pub fn file_so_far(&self, session: &str) -> Result<()> {
        let mut calls = self.store.calls_of(session)?;
        calls.retain(|call| call.state.is_open());
        let Some(call) = calls.pop_if(|call| call.reviews_own_writes) else {
            return Ok(());
        };
        let since = match call.state {
            CallState::Running { since } => since,
            _ => call.began,
        };
        let run = Run {
            start: Some((since, since)),
            took: Some(age(since)),
            ..Run::default()
        };

        let (scans, _) = self.scan_all(self.extents([&call], true));
        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        ledger.unlist(&call.key)?;
        ledger.record_so_far(&call.key, run, &scans)?;
        ledger.close(Vec::new()).map(drop)
    }

    /// Takes in news of calls that does not come with a report, and files what those did that are
    /// over.
    pub fn settle(&self, news: Vec<(PendingCall, CallNews)>) -> Result<Report> {
        let mut due = Vec::new();
        for (call, news) in news {
            match &call.state {
                // No formatter has been at work, as is usual, and nothing waits for such a call.
                CallState::Returned(returned) if returned.stamps == stamps_of(&call) => {
                    self.store.save_state(&call.key, &CallState::Over)?
                }
                _ => due.push((call, news)),
            }
        }
        if due.is_empty() {
            return Ok(Report::default());
        }

        let writers = due.iter().filter(|(_, news)| may_have_written(news));
        let mut extents = self.extents(writers.map(|(call, _)| call), true);
        let listed = due
            .iter()
            .map(|(call, _)| call)
            .filter(|call| call.state == CallState::Listed);
        self.add_named_files(&mut extents, listed);
        let (scans, troubles) = self.scan_all(extents);

        let store = self.store.lock()?;
        let mut ledger = Ledger::open(&store)?;
        // These count only once the scans are in, since until then the call claims what it names.
        let (later, sooner): (Vec<_>, Vec<_>) = due
            .iter()
            .partition(|(_, news)| matches!(news, CallNews::Released | CallNews::SessionReports));
        for (call, news) in &sooner {
            if matches!(news, CallNews::Waits(_) | CallNews::NeverRan) {
                ledger.unlist(&call.key)?;
            }
            ledger.tell(&call.key, news.clone());
        }
        ledger.record(&scans)?;
        for (call, _) in &sooner {
            ledger.file(&call.key)?;
        }
        for (call, news) in later {
            ledger.unlist(&call.key)?;
            ledger.tell(&call.key, news.clone());
        }
        ledger.close(troubles)
    }
}

/// Says whether one of the scans would have found any change to a watch's target.
fn is_covered(watch: &Watch, scans: &[Scan]) -> bool {
    scans
        .iter()
        .any(|scan| scan.covers(&watch.checkout, &watch.target))
}

fn may_have_written(news: &CallNews) -> bool {
    matches!(
        news,
        CallNews::Ended(_) | CallNews::Silence(_) | CallNews::Released
    )
}

/// Returns a digest that changes whenever one of the files that a call names does.
pub fn stamps_of(call: &PendingCall) -> String {
    let stats = call
        .files()
        .map(|(checkout, path)| Stat::at(&checkout.join(platform::native(path))));
    let stamps: Vec<_> = stats.map(|stat| Some(stat.ok()??.stamp.0)).collect();
    digest(&[&format!("{stamps:?}")])
}
