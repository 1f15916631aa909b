//! Under the lock: keeping track of the calls that are under way, and recording what scans found.

use super::claims::Claimant;
use super::judge::{Judge, Outcome};
use super::listing::listing;
use super::scan::Scan;
use super::steps::{self, News};
use crate::store::{
    Evidence, Locked, Ownership, PendingCall, Progress, Shape, Snapshot, SnapshotUpdate, Step,
    Touchers, Watch, WriteTarget, age,
};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::HashSet;
use std::time::Duration;

/// A call that has been silent for this long is more likely dead than running.
const STALE: Duration = Duration::from_hours(1);
/// A task whose end would be announced is waited for longer.
const TASK_LIFE: Duration = Duration::from_hours(12);
/// A permission prompt can stand over a long weekend.
const CALL_LIFE: Duration = Duration::from_hours(7 * 24);

pub struct Ledger<'a> {
    store: &'a Locked<'a>,
    judge: Judge<'a>,
}

impl<'a> Ledger<'a> {
    pub fn open(store: &'a Locked<'a>) -> Result<Self> {
        let calls = store.pending_calls()?;
        let judge = Judge::new(store, calls.clone());
        let mut ledger = Self { store, judge };
        for call in calls.iter().filter(|call| age(call.began) > STALE) {
            if age(call.began) > life_of(call) {
                ledger.close(&call.key)?;
            } else if !call.has(&Progress::Stale) {
                ledger.note(&call.key, Progress::Stale)?;
                ledger.judge_again(&call.key, None)?;
            }
        }
        Ok(ledger)
    }

    fn claimant_mut(&mut self, key: &str) -> Option<&mut Claimant> {
        self.judge
            .claimants
            .iter_mut()
            .find(|it| it.call.key == key)
    }

    pub fn give_all_to(&mut self, owner: Ownership) {
        self.judge.sole_owner = Some(owner);
    }

    pub fn call(&self, key: &str) -> Option<&PendingCall> {
        Some(&self.judge.claimant(key)?.call)
    }

    pub fn note(&mut self, key: &str, news: Progress) -> Result<()> {
        let store = self.store;
        match self.claimant_mut(key) {
            Some(claimant) => store.add_progress(&mut claimant.call, news),
            None => Ok(()),
        }
    }

    pub fn note_once(&mut self, key: &str, news: Progress) -> Result<()> {
        if self.call(key).is_some_and(|call| call.has(&news)) {
            return Ok(());
        }
        self.note(key, news)
    }

    pub fn has_returned(&mut self, key: &str, ran_from: Option<Timestamp>) -> Result<()> {
        if let Some(claimant) = self.claimant_mut(key) {
            (claimant.is_vouched_for, claimant.ran_from) = (true, ran_from);
        }
        self.judge_again(key, None)
    }

    /// The session has moved on with no word of the call.
    pub fn stop_waiting_for(&mut self, key: &str, may_have_run: bool) -> Result<()> {
        match self.call(key) {
            Some(call) if call.claims_only_names() => return Ok(()),
            _ if may_have_run => self.note(key, Progress::Unreported)?,
            _ => self.note_once(key, Progress::TurnedDown)?,
        }
        self.judge_again(key, None)
    }

    /// Forgets a call. Unless it is known to have run, it never did.
    pub fn close(&mut self, key: &str) -> Result<()> {
        let Some(at) = self
            .judge
            .claimants
            .iter()
            .position(|it| it.call.key == key)
        else {
            return Ok(());
        };
        let closed = self.judge.claimants.remove(at);
        if !closed.is_vouched_for {
            self.judge_again(key, Some(&closed))?;
        }
        self.store.remove_call(key)
    }

    pub fn outcomes_of(self, key: &str) -> Vec<Outcome> {
        let mut outcomes = self.judge.outcomes;
        outcomes.retain(|outcome| outcome.claim.author.call.starts_with(key));
        outcomes
    }

    /// What the call was allowed no longer counts: from now on, only what is seen.
    pub fn unlist(&mut self, key: &str) -> Result<()> {
        let is_due = |it: &&PendingCall| it.is_listed && !it.has(&Progress::Checked);
        let Some(call) = self.call(key).filter(is_due) else {
            return Ok(());
        };
        // With no scan before it, the listing is all that may be known of its files.
        if !call.began_unseen {
            self.store
                .transaction(|transaction| transaction.unlist(&call.name()))?;
        }
        self.note(key, Progress::Checked)
    }

    /// For a call that ran: its repository operations, and the `unseen` things that it aimed at.
    pub fn list_what_no_look_shows(&mut self, key: &str, unseen: &[Watch]) -> Result<()> {
        self.unlist(key)?;
        let Some(call) = self.call(key).filter(|call| !call.claims_only_names()) else {
            return Ok(());
        };
        let is_listed =
            |watch: &Watch| watch.target == WriteTarget::Repository || unseen.contains(watch);
        let mut writes = Vec::new();
        for (owner, mut write) in listing(call, Evidence::Ran, is_listed) {
            write.owner.work = self.judge.work_for(&owner)?;
            write.owner.is_certain = write.shape != Shape::Path;
            writes.push(write);
        }
        if writes.is_empty() {
            return Ok(());
        }
        self.store
            .transaction(|transaction| transaction.list(&writes, Evidence::Ran))
    }

    pub fn record(&mut self, scans: &[Scan]) -> Result<()> {
        self.record_and_go_on(scans)?;
        self.store.end_copying();
        Ok(())
    }

    /// Records scans, for one who has made other copies that are yet to be recorded.
    pub fn record_and_go_on(&mut self, scans: &[Scan]) -> Result<()> {
        for scan in scans {
            if !scan.results.is_empty() || scan.full_scan.is_some() {
                self.record_results(scan)?;
            }
            let is_seen =
                |watch: &Watch| scan.full_scan.is_some() && watch.checkout == scan.checkout;
            let ended = self
                .judge
                .claimants
                .iter()
                .map(|it| &it.call)
                .filter(|call| {
                    call.has(&Progress::EndedUnseen) && call.watches.iter().all(is_seen)
                });
            for key in ended.map(|call| call.key.clone()).collect::<Vec<_>>() {
                self.close(&key)?;
            }
        }
        Ok(())
    }

    fn record_results(&mut self, scan: &Scan) -> Result<()> {
        let current = self.store.snapshot(&scan.id)?;
        let News {
            steps,
            mut update,
            read_late,
        } = steps::news(scan, &current, &mut self.judge)?;
        if !steps.is_empty() {
            self.store.mark_snapshot(&scan.id, &current)?;
        }
        let mut last_step = None;
        if !steps.is_empty() || self.store.has_uncounted_copies() || !read_late.is_empty() {
            last_step = self.store.transaction(|transaction| {
                self.store.count_copies(transaction)?;
                for (path, names) in &read_late {
                    transaction.name_version(&scan.id, path, *names)?;
                }
                steps
                    .iter()
                    .try_fold(None, |_, step| transaction.add_step(step).map(Some))
            })?;
        }
        // What has just become ignored should not keep its copy for another day.
        if steps
            .iter()
            .flat_map(|step| &step.files)
            .any(|file| file.path.names().last() == Some(b".gitignore"))
        {
            self.store.ask_for_pruning()?;
        }
        self.note_touchers(scan, &current, &steps, &mut update)?;
        self.store
            .update_snapshot(&scan.id, &current, &update, last_step)
    }

    /// Has each new entry say who has touched its file, now that `steps` are on the timeline.
    fn note_touchers(
        &self,
        scan: &Scan,
        current: &Snapshot,
        steps: &[Step],
        update: &mut SnapshotUpdate,
    ) -> Result<()> {
        let files = steps.iter().flat_map(|step| &step.files);
        let (waiting, owned): (Vec<_>, Vec<_>) = files
            .filter(|file| file.wait.is_some() || !file.owners.is_empty())
            .partition(|file| file.wait.is_some());
        let owned: HashSet<_> = owned.iter().map(|file| &file.path).collect();
        for (path, entry) in &mut update.entries {
            entry.touchers = match current.get(path) {
                Some(earlier) if !owned.contains(path) => earlier.touchers,
                _ => self.store.touchers(path, &scan.id)?,
            };
        }
        for file in waiting {
            if let Some(entry) = update.entries.get_mut(&file.path) {
                entry.touchers = Touchers::ANYBODY;
            }
        }
        Ok(())
    }

    /// Decides again on the changes that wait for a call, now that more is known of it.
    fn judge_again(&mut self, key: &str, closed: Option<&Claimant>) -> Result<()> {
        let mut pending = self.store.changes_awaiting(key)?;
        if pending.is_empty() {
            return Ok(());
        }
        for change in &mut pending {
            self.judge.judge(&mut change.file, closed)?;
        }
        self.store.transaction(|transaction| {
            for change in &pending {
                transaction.replace_owners(change.step, &change.checkout, &change.file)?;
            }
            Ok(())
        })
    }
}

fn life_of(call: &PendingCall) -> Duration {
    if call.task().is_some() {
        TASK_LIFE
    } else if call.claims_only_names() || call.has(&Progress::TurnedDown) {
        STALE
    } else {
        CALL_LIFE
    }
}
