//! Under the lock: putting what a scan found to the calls that were running, and filing it.
//!
//! Changes are filed or held before the snapshot learns of them. So after a kill, the worst is
//! that one is found twice.

use super::claims::{self, Attribution, Claimant};
use super::listing::listing;
use super::scan::{Scan, ScanResult};
use crate::model::digest;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::platform::{self, Stat};
use crate::repo::checkout::Checkout;
use crate::store::{
    Claim, Entry, Filing, FilingKind, Held, Locked, Owner, PendingCall, Progress, Shape, Strength,
    Watch, WriteTarget, age,
};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

/// A call that has been silent for this long is more likely dead than running.
const STALE: Duration = Duration::from_hours(1);
/// A task whose end would be announced is waited for longer.
const TASK_LIFE: Duration = Duration::from_hours(12);
/// A permission prompt can stand over a long weekend.
const CALL_LIFE: Duration = Duration::from_hours(7 * 24);

/// What became of a change that a call has a claim on.
pub struct Outcome {
    pub checkout: PathBuf,
    pub path: ProjectPath,
    pub before: Version,
    pub claim: Claim,
    pub is_certain: bool,
}

pub struct Ledger<'a> {
    store: &'a Locked<'a>,
    claimants: Vec<Claimant>,
    outcomes: Vec<Outcome>,
}

impl<'a> Ledger<'a> {
    pub fn open(store: &'a Locked<'a>) -> Result<Self> {
        let calls = store.pending_calls()?;
        let mut ledger = Self {
            store,
            claimants: calls.iter().cloned().map(Claimant::new).collect(),
            outcomes: Vec::new(),
        };
        for call in calls.iter().filter(|call| age(call.began) > STALE) {
            if age(call.began) > life_of(call) {
                ledger.close(&call.key)?;
            } else if !call.has(&Progress::Stale) {
                ledger.note(&call.key, Progress::Stale)?;
                ledger.reconsider(&call.key)?;
            }
        }
        Ok(ledger)
    }

    fn claimant(&self, key: &str) -> Option<&Claimant> {
        self.claimants.iter().find(|it| it.call.key == key)
    }

    fn claimant_mut(&mut self, key: &str) -> Option<&mut Claimant> {
        self.claimants.iter_mut().find(|it| it.call.key == key)
    }

    pub fn call(&self, key: &str) -> Option<&PendingCall> {
        Some(&self.claimant(key)?.call)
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
        self.reconsider(key)
    }

    /// The session has moved on with no word of the call.
    pub fn stop_waiting_for(&mut self, key: &str, may_have_run: bool) -> Result<()> {
        match self.call(key) {
            Some(call) if call.claims_only_names() => return Ok(()),
            _ if may_have_run => self.note(key, Progress::Unreported)?,
            _ => self.note_once(key, Progress::TurnedDown)?,
        }
        self.reconsider(key)
    }

    /// Forgets a call. Unless it is known to have run, it never did.
    pub fn close(&mut self, key: &str) -> Result<()> {
        let Some(at) = self.claimants.iter().position(|it| it.call.key == key) else {
            return Ok(());
        };
        let closed = self.claimants.remove(at);
        if !closed.is_vouched_for {
            self.reconsider_batches(&closed.call, Some(&closed))?;
        }
        self.store.remove_call(key)
    }

    pub fn outcomes_of(self, key: &str) -> Vec<Outcome> {
        let mut outcomes = self.outcomes;
        outcomes.retain(|outcome| outcome.claim.call.starts_with(key));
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
            for (owner, mut filing) in listing(call, FilingKind::Checked, |_| true) {
                filing.writes.clear();
                self.store.file(&self.adopter_of(owner)?, &filing)?;
            }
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
        for (owner, mut filing) in listing(call, FilingKind::Changed, is_listed) {
            for written in &mut filing.writes {
                written.uncertain = written.shape == Shape::Path;
            }
            self.store.file(&self.adopter_of(owner)?, &filing)?;
        }
        Ok(())
    }

    pub fn record(&mut self, scans: Vec<Scan>) -> Result<()> {
        for scan in scans {
            if !scan.results.is_empty() || scan.full_scan.is_some() {
                self.record_results(&scan)?;
            }
            let is_seen =
                |watch: &Watch| scan.full_scan.is_some() && watch.checkout == scan.checkout;
            let ended = self.claimants.iter().map(|it| &it.call).filter(|call| {
                call.has(&Progress::EndedUnseen) && call.watches.iter().all(is_seen)
            });
            for key in ended.map(|call| call.key.clone()).collect::<Vec<_>>() {
                self.close(&key)?;
            }
        }
        Ok(())
    }

    fn record_results(&mut self, scan: &Scan) -> Result<()> {
        let current = self.store.snapshot(&scan.checkout)?;
        let is_overtaken = current.full_scan != scan.earlier_full_scan;
        let seen = Timestamp::now();
        let mut entries = BTreeMap::new();
        let mut changes = Vec::new();
        for (path, result) in &scan.results {
            let latest = current.get(path);
            let Some(steps) = still_news(scan, path, result, latest, is_overtaken) else {
                continue;
            };
            if latest != Some(result.entry) {
                entries.insert(path.clone(), result.entry);
            }
            let steps = steps.into_iter().filter(|_| !self.claimants.is_empty());
            changes.extend(steps.map(|step| Held {
                seen,
                by: result.by.unwrap_or(seen),
                checkout: scan.checkout.clone(),
                branch: None,
                path: path.clone(),
                step,
                is_doubtful: result.is_doubtful,
                claims: Vec::new(),
                waits_for: Vec::new(),
            }));
        }
        if !changes.is_empty() {
            let branch = Checkout::new(&scan.checkout).branch();
            for change in &mut changes {
                change.branch.clone_from(&branch);
                change.waits_for = self.keys_of_claimants_for(change);
            }
            let batch = digest(&[&scan.checkout.to_string_lossy(), &seen.to_string()]);
            self.decide_batch(&batch, changes, None, false)?;
        }
        let full_scan = scan.full_scan.as_ref().filter(|_| !is_overtaken);
        self.store
            .update_snapshot(&scan.checkout, &current, &entries, full_scan)
    }

    /// A stale call counts only where no other does, lest a dead one cast doubt on everything.
    fn keys_of_claimants_for(&self, change: &Held) -> Vec<String> {
        let all = self.claimants.iter();
        let mut all: Vec<_> = all.filter(|it| !it.claims_on(change).is_empty()).collect();
        let is_fresh = |it: &&Claimant| it.is_vouched_for || !it.call.has(&Progress::Stale);
        if all.iter().any(is_fresh) {
            all.retain(is_fresh);
        }
        all.iter().map(|it| it.call.key.clone()).collect()
    }

    /// Decides again on the changes that wait for a call, now that more is known of it.
    fn reconsider(&mut self, key: &str) -> Result<()> {
        match self.call(key).cloned() {
            Some(call) => self.reconsider_batches(&call, None),
            None => Ok(()),
        }
    }

    fn reconsider_batches(&mut self, call: &PendingCall, closed: Option<&Claimant>) -> Result<()> {
        for news in &call.progress {
            if let Progress::Holds { batch } = news {
                self.decide_batch(batch, self.store.held(batch)?, closed, true)?;
            }
        }
        Ok(())
    }

    /// Files what can be decided, and holds the rest.
    fn decide_batch(
        &mut self,
        batch: &str,
        changes: Vec<Held>,
        closed: Option<&Claimant>,
        is_stored: bool,
    ) -> Result<()> {
        let mut filings: BTreeMap<(Owner, String), Filing> = BTreeMap::new();
        let mut waiting = Vec::new();
        for mut change in changes {
            let (claims, is_certain) = match self.attribute(&mut change, closed) {
                Attribution::Nobody => continue,
                Attribution::Certain(claim) => (vec![claim], !change.is_doubtful),
                Attribution::Uncertain(claims) => (claims, false),
                Attribution::Waiting => {
                    self.tell_of(&change, &change.claims, false);
                    waiting.push(change);
                    continue;
                }
            };
            self.tell_of(&change, &claims, is_certain);
            for claim in claims {
                let filing = filings.entry((claim.owner.clone(), claim.call.clone()));
                let filing = filing.or_insert_with(|| change.filing(&claim));
                filing.writes.push(change.written(&claim, is_certain));
            }
        }
        for ((owner, _), filing) in filings {
            self.store.file(&self.adopter_of(owner)?, &filing)?;
        }

        let mut keys: Vec<String> = waiting.iter().flat_map(|it| it.waits_for.clone()).collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let batch = batch.into();
            self.note_once(&key, Progress::Holds { batch })?;
        }
        if is_stored || !waiting.is_empty() {
            self.store.hold(batch, &waiting)?;
        }
        Ok(())
    }

    /// Moves the claims of the calls that are now known to have run into the change.
    fn attribute(&self, change: &mut Held, closed: Option<&Claimant>) -> Attribution {
        let mut awaited = Vec::new();
        let mut of_stale = Vec::new();
        for key in std::mem::take(&mut change.waits_for) {
            let open = self.claimant(&key);
            let Some(claimant) = open.or(closed.filter(|closed| closed.call.key == key)) else {
                continue;
            };
            let claims = claimant.claims_on(change);
            if claims.iter().all(|claim| claimant.is_sure_of(claim)) {
                change.claims.extend(claims);
            } else if open.is_some() {
                if claimant.call.has(&Progress::Stale) {
                    of_stale.extend(claims.clone());
                }
                awaited.extend(claims);
                change.waits_for.push(key);
            }
        }
        match claims::attribute(&change.claims, &awaited) {
            // It may never be known, and the others have waited long enough.
            Attribution::Waiting if !change.claims.is_empty() && awaited == of_stale => {
                let all = [&change.claims[..], &of_stale].concat();
                Attribution::Uncertain(claims::one_for_each_owner(&all))
            }
            attribution => attribution,
        }
    }

    fn tell_of(&mut self, change: &Held, claims: &[Claim], is_certain: bool) {
        // A call that named the file was judged for it beforehand.
        let is_news = |claim: &&Claim| {
            let mut vouched = self.claimants.iter().filter(|it| it.is_vouched_for);
            vouched.any(|it| it.call.name() == claim.call && !it.names(&change.path))
                && claim.strength != Strength::NamedEarlier
        };
        let outcomes = claims.iter().filter(is_news).map(|claim| Outcome {
            checkout: change.checkout.clone(),
            path: change.path.clone(),
            before: change.step.before,
            claim: claim.clone(),
            is_certain,
        });
        self.outcomes.extend(outcomes.collect::<Vec<_>>());
    }

    /// Work that a session has opened since would have adopted its unfiled changes.
    fn adopter_of(&self, owner: Owner) -> Result<Owner> {
        let Owner::Unfiled(session) = &owner else {
            return Ok(owner);
        };
        let work = self.store.session(session)?.work;
        Ok(work.map_or(owner, |work| Owner::Work(work.id)))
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

/// The steps of a result that are left to file, given what other scans have recorded since this
/// one began. `None` if it is out of date.
fn still_news(
    scan: &Scan,
    path: &ProjectPath,
    result: &ScanResult,
    latest: Option<Entry>,
    is_overtaken: bool,
) -> Option<Vec<Change>> {
    let version = |entry: Option<Entry>| entry.map_or(Version::Absent, |it| it.version);
    let (before, after) = (version(latest), result.entry.version);
    if before == version(result.earlier) && (latest == result.earlier || before != after) {
        // What only a commit shows was filed by the scan that moved the full scan on.
        let is_filed = is_overtaken && before == after;
        let mut steps = result.steps.clone();
        steps.retain(|_| !is_filed);
        return Some(steps);
    }
    let on_disk = Stat::at(&scan.checkout.join(platform::native(path))).ok()?;
    let stamp = on_disk.map(|stat| stat.stamp).unwrap_or_default();
    let step = (before != after).then_some(Change { before, after });
    (stamp == result.entry.stamp).then(|| Vec::from_iter(step))
}
