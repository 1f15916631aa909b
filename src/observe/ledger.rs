//! Under the lock: keeping track of the calls that are under way, and recording what scans found.

use super::Report;
use super::claimant::{Claimant, STALE};
use super::judge::Judge;
use super::listing::listing;
use super::scan::{Scan, Trouble};
use super::steps::{self, Additions};
use super::transient;
use crate::model::version::Version;
use crate::store::{
    CallNews, CallState, Cause, Evidence, FileChange, Locked, Ownership, PendingCall, Run, Shape,
    Snapshot, SnapshotUpdate, Step, StepId, Touchers, Watch, WriteTarget,
};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeSet, HashSet};

/// How long a background task is waited for, if its end would be announced.
const TASK_LIFE: SignedDuration = SignedDuration::from_hours(12);
/// How long any call is remembered. A permission prompt can stand over a long weekend.
const CALL_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The pending calls, loaded under the lock so that scans can be recorded against them.
pub struct Ledger<'a> {
    store: &'a Locked<'a>,
    judge: Judge<'a>,
    /// The keys of the calls that have had news since the changes that wait for them were judged.
    unjudged: BTreeSet<String>,
    /// The keys of the calls whose state is yet to be stored.
    unsaved: BTreeSet<String>,
}

impl<'a> Ledger<'a> {
    /// Loads the pending calls, and ages them. What the ledger is then told of calls is stored only
    /// by `close`.
    pub fn open(store: &'a Locked<'a>) -> Result<Self> {
        let calls = store.pending_calls()?;
        let aged: Vec<_> = calls
            .iter()
            .filter_map(|call| Some((call.key.clone(), news_of_age(call)?)))
            .collect();
        let mut ledger = Self {
            store,
            judge: Judge::new(store, calls),
            unjudged: BTreeSet::new(),
            unsaved: BTreeSet::new(),
        };
        for (key, news) in aged {
            ledger.tell(&key, news);
            ledger.file(&key)?;
        }
        Ok(ledger)
    }

    /// Judges the changes that still wait, stores the calls' states, and returns the report.
    pub fn close(mut self, troubles: Vec<Trouble>) -> Result<Report> {
        self.judge_waiting_changes()?;
        for key in &self.unsaved {
            if let Some(call) = self.call(key) {
                self.store.save_state(key, &call.state)?;
            }
        }
        Ok(Report {
            outcomes: self.judge.outcomes,
            explanations: self.judge.explanations,
            troubles,
        })
    }

    /// Has the changes that are recorded from here on filed under one owner.
    pub fn give_all_to(&mut self, owner: Ownership) {
        self.judge.sole_owner = Some(owner);
    }

    pub fn call(&self, key: &str) -> Option<&PendingCall> {
        Some(&self.judge.claimant(key)?.call)
    }

    /// Moves a call on to the state that some news leads to.
    pub fn tell(&mut self, key: &str, news: CallNews) {
        if let Some(state) = self.call(key).and_then(|call| call.state.after(news)) {
            self.set_state(key, state);
            self.unsaved.insert(key.into());
        }
    }

    fn set_state(&mut self, key: &str, state: CallState) {
        let mut calls = self
            .judge
            .claimants
            .iter_mut()
            .map(|Claimant { call, .. }| call);
        if let Some(call) = calls.find(|call| call.key == key) {
            call.state = state;
            self.unjudged.insert(key.into());
        }
    }

    /// Files the changes that waited for a call that has ended, and lets the call go.
    pub fn file(&mut self, key: &str) -> Result<()> {
        self.judge_waiting_changes()?;
        self.tell(key, CallNews::Filed);
        self.unjudged.remove(key);
        Ok(())
    }

    /// Records scans as if a call had ended, although it goes on.
    pub fn record_so_far(&mut self, key: &str, run: Run, scans: &[Scan]) -> Result<()> {
        let Some(state) = self.call(key).map(|call| call.state.clone()) else {
            return Ok(());
        };
        self.set_state(key, CallState::Ended(run));
        self.record_scans(scans)?;
        self.judge_waiting_changes()?;
        self.set_state(key, state);
        self.store.end_copying();
        Ok(())
    }

    /// Withdraws the writes that were listed for a call on trust, so that only what scans find
    /// counts.
    pub fn unlist(&mut self, key: &str) -> Result<()> {
        // With no scan before it, the listing is all that may be known of its files.
        if let Some(call) = self
            .call(key)
            .filter(|call| call.state == CallState::Listed && !call.began_unseen)
        {
            self.store
                .transaction(|transaction| transaction.unlist(&call.name()))?;
        }
        self.tell(key, CallNews::SessionReports);
        Ok(())
    }

    /// Lists the repository operations of a call that ran, and its `unseen` write targets.
    pub fn list_what_no_scan_shows(&mut self, call: &PendingCall, unseen: &[Watch]) -> Result<()> {
        let listed = listing(call, Evidence::Ran, |watch| {
            watch.target == WriteTarget::Repository || unseen.contains(watch)
        });
        let mut writes = Vec::new();
        for (owner, mut write) in listed {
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

    /// Records scans, and lets pruning go ahead.
    pub fn record(&mut self, scans: &[Scan]) -> Result<()> {
        self.record_and_go_on(scans)?;
        self.store.end_copying();
        Ok(())
    }

    /// Records scans, but keeps pruning off, for a caller whose other copies are yet to be
    /// recorded.
    pub fn record_and_go_on(&mut self, scans: &[Scan]) -> Result<()> {
        self.record_scans(scans)?;
        let calls = self.judge.claimants.iter().map(|claimant| &claimant.call);
        let ended = calls.filter(|call| {
            matches!(call.state, CallState::Ended(_))
                && call
                    .watches
                    .iter()
                    .all(|watch| is_fully_scanned(watch, scans))
        });
        for key in ended.map(|call| call.key.clone()).collect::<Vec<_>>() {
            self.file(&key)?;
        }
        Ok(())
    }

    fn record_scans(&mut self, scans: &[Scan]) -> Result<()> {
        let mut with_news = scans
            .iter()
            .filter(|scan| !scan.results.is_empty() || scan.full_scan.is_some());
        with_news.try_for_each(|scan| self.record_results(scan))
    }

    /// Adds one scan's steps to the timeline, and brings the snapshot up to date.
    fn record_results(&mut self, scan: &Scan) -> Result<()> {
        let current = self.store.snapshot(&scan.id)?;
        let stashes = transient::stashes(scan, &self.judge, self.store)?;
        let Additions {
            mut steps,
            mut update,
            read_late,
        } = steps::additions(scan, &current, &mut self.judge)?;

        for file in steps.iter_mut().flat_map(|step| &mut step.files) {
            if stashes.contains_key(&file.path) {
                file.owners = Vec::new();
                file.wait = None;
            }
        }
        self.judge
            .outcomes
            .retain(|outcome| !stashes.contains_key(&outcome.path));

        if !steps.is_empty() {
            self.store.mark_snapshot(&scan.id, &current)?;
        }
        let mut last_step = None;
        if !steps.is_empty() || self.store.has_uncounted_copies() || !read_late.is_empty() {
            last_step = self.store.transaction(|transaction| {
                self.store.count_copies(transaction)?;
                for (path, stash) in &stashes {
                    transaction.replace_owners(
                        stash.step,
                        &scan.id,
                        &FileChange::unowned(path.clone(), stash.file.change),
                    )?;
                }
                for (path, names) in &read_late {
                    transaction.name_version(&scan.id, path, *names)?;
                }
                steps
                    .iter()
                    .try_fold(None, |_, step| transaction.add_step(step).map(Some))
            })?;
        }

        // What has just become ignored should not keep its copy for another day.
        let mut files = steps.iter().flat_map(|step| &step.files);
        if files.any(|file| file.path.names().last() == Some(b".gitignore")) {
            self.store.ask_for_pruning()?;
        }
        if let Some(last_step) = last_step {
            self.note_any_setback(&steps, last_step, &current)?;
        }
        self.note_touchers(scan, &current, &steps, &mut update)?;
        self.store
            .update_snapshot(&scan.id, &current, &update, last_step)
    }

    /// Notes a setback if `steps` may have taken back a work's changes, with the session that made
    /// it if that is certain and there is only one.
    fn note_any_setback(&self, steps: &[Step], last_step: StepId, before: &Snapshot) -> Result<()> {
        let mut sessions: BTreeSet<_> = steps
            .iter()
            .filter(|step| step.cause != Cause::Git)
            .flat_map(|step| &step.files)
            .filter(|file| may_take_work_back(file, before))
            .map(sure_session)
            .collect();
        let Some(session) = sessions.pop_first() else {
            return Ok(());
        };
        self.store
            .note_setback(last_step, session.filter(|_| sessions.is_empty()))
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
            .filter(|file| file.is_claimed())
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

    /// Decides again on the changes that wait for a call of which there has been news.
    fn judge_waiting_changes(&mut self) -> Result<()> {
        std::mem::take(&mut self.unjudged)
            .iter()
            .try_for_each(|key| self.judge_again(key))
    }

    fn judge_again(&mut self, key: &str) -> Result<()> {
        let mut pending = self.store.changes_awaiting(key)?;
        if pending.is_empty() {
            return Ok(());
        }
        for change in &mut pending {
            self.judge.judge(&mut change.file)?;
        }
        self.store.transaction(|transaction| {
            for change in &pending {
                transaction.replace_owners(change.step, &change.checkout, &change.file)?;
            }
            Ok(())
        })
    }
}

/// Returns the session that certainly made a change.
fn sure_session(file: &FileChange) -> Option<&str> {
    let owner = file.owners.first().filter(|owner| owner.is_certain)?;
    Some(&owner.author.session)
}

fn is_fully_scanned(watch: &Watch, scans: &[Scan]) -> bool {
    scans
        .iter()
        .any(|scan| scan.full_scan.is_some() && scan.checkout == watch.checkout)
}

/// Says whether a change is to a work's file, and is not of a kind that only adds to it.
fn may_take_work_back(file: &FileChange, before: &Snapshot) -> bool {
    let mut programs = file
        .owners
        .iter()
        .map(|owner| owner.author.program.as_str());
    let is_edit = !file.owners.is_empty()
        && !programs.any(|program| program == "git" || program.starts_with("workgate "));
    (!is_edit || file.change.after == Version::Absent)
        && before
            .get(&file.path)
            .is_some_and(|entry| entry.touchers != Touchers::NOBODY)
}

/// Returns what follows from how long ago a call began.
fn news_of_age(call: &PendingCall) -> Option<CallNews> {
    let age = Timestamp::now().duration_since(call.began);
    match call.state {
        CallState::Over => Some(CallNews::Released),
        _ if age <= STALE => None,
        CallState::Silent { since } => Some(given_up(since)),
        CallState::Stale => (age > CALL_LIFE).then(|| given_up(call.began + STALE)),
        CallState::Ended(_) => (age > CALL_LIFE).then_some(CallNews::Released),
        CallState::InBackground { task: Some(_) } => {
            (age > TASK_LIFE).then_some(CallNews::Released)
        }
        ref open if open.is_open() => Some(CallNews::GrewStale),
        _ => Some(CallNews::Released),
    }
}

/// Returns the news that a call which may never have run is taken to have ended at `end`.
fn given_up(end: Timestamp) -> CallNews {
    CallNews::Ended(Run {
        is_unconfirmed: true,
        end: Some(end),
        ..Run::default()
    })
}
