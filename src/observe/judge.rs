//! Putting each change to the calls that were under way, to find its owners.

use super::claimant::Claimant;
use super::claims::{self, Attribution};
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::store::{CallState, Claim, FileChange, Owner, Ownership, PendingCall, Store, Wait};
use anyhow::Result;
use serde::Serialize;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// What became of a change that a call has a claim on.
pub struct Outcome {
    pub checkout: PathBuf,
    pub path: ProjectPath,
    pub before: Version,
    pub claim: Claim,
    pub is_certain: bool,
}

/// How one change was filed, and why.
#[derive(Serialize)]
pub struct Explanation {
    path: String,
    works: Vec<WorkId>,
    certain: bool,
    why: &'static str,
}

/// The most explanations that are kept, as a flood may have tens of thousands.
const MOST_EXPLANATIONS: usize = 100;

/// Finds the owners of changes among the calls that are under way.
pub struct Judge<'a> {
    store: &'a Store,
    pub claimants: Vec<Claimant>,
    pub outcomes: Vec<Outcome>,
    pub explanations: Vec<Explanation>,
    /// The owner of every change, if there is one, except where another call is writing that very
    /// file.
    pub sole_owner: Option<Ownership>,
    /// The open work of each session that has been asked about.
    open_work: HashMap<String, Option<WorkId>>,
}

impl<'a> Judge<'a> {
    pub fn new(store: &'a Store, calls: Vec<PendingCall>) -> Self {
        Self {
            store,
            claimants: calls.into_iter().map(Claimant::new).collect(),
            outcomes: Vec::new(),
            explanations: Vec::new(),
            sole_owner: None,
            open_work: HashMap::new(),
        }
    }

    pub fn claimant(&self, key: &str) -> Option<&Claimant> {
        self.claimants
            .iter()
            .find(|claimant| claimant.call.key == key)
    }

    /// Says whether a call is under way that may have run git in a checkout.
    pub fn watches_all_of(&self, checkout: &Path) -> bool {
        let mut claimants = self.claimants.iter();
        claimants.any(|claimant| claimant.call.may_write_anywhere_in(checkout))
    }

    /// Finds the owners of a change that has just been seen. `wait` has no calls in it yet.
    pub fn judge_new(&mut self, file: &mut FileChange, mut wait: Wait) -> Result<()> {
        if let Some(owner) = &self.sole_owner
            && !self.claimants.iter().any(|claimant| {
                claimant.call.state.is_open()
                    && claimant.names(&file.path)
                    && !claimant.call.reviews_own_writes
            })
        {
            file.owners.push(owner.clone());
            return Ok(());
        }

        let mut claiming: Vec<&Claimant> = self.claimants.iter().collect();
        claiming.retain(|claimant| !claimant.claims_on(file, &wait).is_empty());
        // A stale call counts only where no other does, lest a dead one cast doubt on everything.
        if claiming
            .iter()
            .any(|claimant| claimant.call.state != CallState::Stale)
        {
            claiming.retain(|claimant| claimant.call.state != CallState::Stale);
        }

        wait.waits_for = claiming
            .iter()
            .map(|claimant| claimant.call.key.clone())
            .collect();
        file.wait = Some(wait);
        self.judge(file)
    }

    /// Gives a waiting change its owners, and ends its wait if they are now known.
    pub fn judge(&mut self, file: &mut FileChange) -> Result<()> {
        let Some(mut wait) = file.wait.take() else {
            return Ok(());
        };
        let (attribution, likely) = self.attribute(file, &mut wait);
        let is_waiting = attribution == Attribution::Waiting;
        let why = attribution.reason();
        let (claims, is_certain) = match attribution {
            Attribution::Nobody => (Vec::new(), false),
            Attribution::Certain(claim) => (vec![claim], !wait.is_doubtful),
            Attribution::Uncertain(claims) => (claims, false),
            Attribution::Waiting => (
                claims::one_for_each_owner(&[&wait.claims[..], &likely].concat()),
                false,
            ),
        };

        file.owners.clear();
        for claim in claims {
            let work = self.work_for(&claim.owner)?;
            file.owners.push(claim.ownership(work, is_certain));
            if self.is_news(&claim, &file.path) {
                self.outcomes.push(Outcome {
                    checkout: wait.checkout.clone(),
                    path: file.path.clone(),
                    before: file.change.before,
                    claim,
                    is_certain,
                });
            }
        }

        if self.explanations.len() < MOST_EXPLANATIONS {
            self.explanations.push(Explanation {
                path: file.path.to_string(),
                works: file.owners.iter().filter_map(|owner| owner.work).collect(),
                certain: is_certain,
                why,
            });
        }
        file.wait = is_waiting.then_some(wait);
        Ok(())
    }

    /// Decides whose a change is, and moves the claims of the calls that are known to have run into
    /// `wait`. It also returns the likely ones of the other calls' claims.
    fn attribute(&self, file: &FileChange, wait: &mut Wait) -> (Attribution, Vec<Claim>) {
        let mut awaited = Vec::new();
        let mut likely = Vec::new();
        let mut are_all_stale = true;
        for key in std::mem::take(&mut wait.waits_for) {
            let Some(claimant) = self.claimant(&key) else {
                continue;
            };
            let claims = claimant.claims_on(file, wait);
            if claims.iter().all(|claim| claimant.is_sure_of(claim)) {
                wait.claims.extend(claims);
                continue;
            }
            if claimant.is_likely_at(wait.by) {
                likely.extend(claims.clone());
            }
            are_all_stale &= claimant.call.state == CallState::Stale;
            awaited.extend(claims);
            wait.waits_for.push(key);
        }

        let attribution = match claims::attribute(&wait.claims, &awaited) {
            // It may never be known, and the others have waited long enough.
            Attribution::Waiting if !wait.claims.is_empty() && are_all_stale => {
                Attribution::Uncertain(claims::one_for_each_owner(
                    &[&wait.claims[..], &awaited].concat(),
                ))
            }
            attribution => attribution,
        };
        (attribution, likely)
    }

    /// Says whether a claim is that of a call which has just ended, and is news to its agent. A
    /// call that named the file was judged for it beforehand.
    fn is_news(&self, claim: &Claim, path: &ProjectPath) -> bool {
        self.claimants.iter().any(|claimant| {
            matches!(claimant.call.state, CallState::Ended(_))
                && claimant.call.name() == claim.author.call
                && (claim.is_doubtful || !claimant.names(path))
        })
    }

    /// Returns the work to file under. One that a session has opened since adopts what is unfiled.
    pub fn work_for(&mut self, owner: &Owner) -> Result<Option<WorkId>> {
        let Owner::Unfiled(session) = owner else {
            return Ok(owner.work());
        };
        if !self.open_work.contains_key(session) {
            let work = self.store.session(session)?.work.map(|work| work.id);
            self.open_work.insert(session.clone(), work);
        }
        Ok(self.open_work[session])
    }
}
