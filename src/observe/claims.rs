//! Whose a change is. This is the table in docs/record.md, and it is pure.

use crate::model::path::ProjectPath;
use crate::model::text::Text;
use crate::model::version::{Change, Version};
use crate::store::{
    Claim, FileChange, Owner, PendingCall, Progress, Strength, Wait, Watch, WriteTarget,
};
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap};

/// A call, as a possible cause of changes.
pub struct Claimant {
    pub call: PendingCall,
    /// The harness has just said that it ran.
    pub is_vouched_for: bool,
    /// Before this it was still at a permission prompt.
    pub ran_from: Option<Timestamp>,
    /// The watches that name each path, since a call may name thousands.
    by_path: HashMap<ProjectPath, Vec<usize>>,
    others: Vec<usize>,
}

impl Claimant {
    pub fn new(call: PendingCall) -> Self {
        let (mut by_path, mut others) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (index, watch) in call.watches.iter().enumerate() {
            match &watch.target {
                WriteTarget::File(path) | WriteTarget::Tree(path) => {
                    by_path.entry(path.clone()).or_default().push(index)
                }
                _ => others.push(index),
            }
        }
        Self {
            call,
            is_vouched_for: false,
            ran_from: None,
            by_path,
            others,
        }
    }

    pub fn names(&self, path: &ProjectPath) -> bool {
        let mut watches = self.by_path.get(path).into_iter().flatten();
        watches.any(|&at| matches!(self.call.watches[at].target, WriteTarget::File(_)))
    }

    pub fn is_fresh(&self) -> bool {
        self.is_vouched_for || !self.call.has(&Progress::Stale)
    }

    /// Whether such a claim can be filed without waiting for word of the call.
    pub fn is_sure_of(&self, claim: &Claim) -> bool {
        let is_listed = self.call.is_listed && claim.strength == Strength::Named;
        self.is_vouched_for || is_listed || self.call.has_run()
    }

    /// Its strongest claims on a change: one for each work that it may have made it under.
    pub fn claims_on(&self, file: &FileChange, wait: &Wait) -> Vec<Claim> {
        let was_turned_down = self.call.has(&Progress::TurnedDown) && !self.is_vouched_for;
        // A time from before the call began says only that the file came with its folder.
        let at_prompt = self.call.began..self.ran_from.unwrap_or(self.call.began);
        if was_turned_down || at_prompt.contains(&wait.by) {
            return Vec::new();
        }
        let places = [file.path.clone()].into_iter().chain(file.path.folders());
        let naming = places
            .filter_map(|place| self.by_path.get(&place))
            .flatten();
        let watches = naming.chain(&self.others).map(|&at| &self.call.watches[at]);
        let mut claims: Vec<Claim> = watches
            .filter_map(|it| self.claim(it, file, wait))
            .collect();
        let strongest = claims.iter().map(|claim| claim.strength).max();
        claims.retain(|claim| Some(claim.strength) == strongest);
        // A program that merely follows `workgate end` does not cast doubt on the ones before.
        if claims.iter().any(|it| matches!(it.owner, Owner::Work(_))) {
            claims.retain(|claim| matches!(claim.owner, Owner::Work(_)));
        }
        let mut owners = BTreeSet::new();
        claims.retain(|claim| owners.insert(claim.owner.clone()));
        claims
    }

    fn claim(&self, watch: &Watch, file: &FileChange, wait: &Wait) -> Option<Claim> {
        let call = &self.call;
        let is_named = match &watch.target {
            _ if watch.checkout != wait.checkout => return None,
            WriteTarget::File(path) if *path == file.path => true,
            WriteTarget::File(_) => return None,
            // Only a call that names an ignored file is known to have meant it.
            _ if is_ignored(file.change) => return None,
            WriteTarget::Tree(_) => true,
            WriteTarget::Pattern(pattern) => {
                let pattern = Text::from(pattern.as_str());
                watch.target.is_named() && pattern.takes_in(&file.path.to_str_lossy())
            }
            WriteTarget::Repository | WriteTarget::Anything => false,
        };
        let is_on_trust = call.is_listed && call.began_unseen && !self.is_vouched_for;
        let strength = if is_named && call.is_in_background() && !self.is_vouched_for {
            Strength::NamedEarlier
        } else if is_named {
            Strength::Named
        } else if call.claims_only_names() || is_on_trust {
            return None;
        } else {
            Strength::Present
        };
        let was_unwatched = call.began_unseen || call.has(&Progress::EndedUnseen);
        let may_be_long_over = call.has(&Progress::Unreported) && call.has(&Progress::Outlived);
        Some(Claim {
            owner: call.owner_of(watch),
            strength,
            is_doubtful: (was_unwatched && !matches!(watch.target, WriteTarget::File(_)))
                || (may_be_long_over && !self.is_vouched_for),
            author: call.author(watch),
        })
    }
}

fn is_ignored(Change { before, after }: Change) -> bool {
    after.is_ignored() || (before.is_ignored() && after == Version::Absent)
}

#[derive(Debug, PartialEq)]
pub enum Attribution {
    /// It is the person's.
    Nobody,
    Certain(Claim),
    /// One claim for each owner.
    Uncertain(Vec<Claim>),
    /// It depends on a call that may yet turn out never to have run.
    Waiting,
}

/// `ran` are the claims of calls that are known to have run, and `awaited` those of the others.
pub fn attribute(ran: &[Claim], awaited: &[Claim]) -> Attribution {
    // An agent's calls come one after another, so one that was passed by was turned down.
    let is_passed_by = |claim: &Claim| {
        let is_same_agent = |it: &Claim| {
            it.author.session == claim.author.session && it.author.agent == claim.author.agent
        };
        ran.iter().any(is_same_agent)
    };
    let mut awaited = awaited.iter().filter(|claim| !is_passed_by(claim));
    let Some(best) = ran.iter().max_by_key(|it| (it.strength, !it.is_doubtful)) else {
        return awaited
            .next()
            .map_or(Attribution::Nobody, |_| Attribution::Waiting);
    };
    let is_rival = |claim: &Claim| claim.strength >= best.strength && claim.owner != best.owner;
    let is_contested = ran.iter().any(is_rival);
    if awaited.any(|claim| is_rival(claim) || (is_contested && claim.owner != best.owner)) {
        Attribution::Waiting
    } else if is_contested || best.is_doubtful {
        Attribution::Uncertain(one_for_each_owner(ran))
    } else {
        Attribution::Certain(best.clone())
    }
}

pub fn one_for_each_owner(claims: &[Claim]) -> Vec<Claim> {
    let mut claims = claims.to_vec();
    claims.sort_by_key(|claim| (claim.owner.clone(), std::cmp::Reverse(claim.strength)));
    claims.dedup_by(|later, first| later.owner == first.owner);
    claims
}

#[cfg(test)]
mod tests {
    use super::Attribution::{Certain, Nobody, Uncertain, Waiting};
    use super::Strength::{Named, NamedEarlier, Present};
    use super::*;
    use crate::model::work::WorkId;
    use crate::store::Author;

    fn claim(work: u64, strength: Strength) -> Claim {
        Claim {
            owner: Owner::Work(WorkId(work)),
            strength,
            is_doubtful: false,
            author: Author {
                session: format!("s{work}"),
                ..Author::default()
            },
        }
    }

    #[test]
    fn among_calls_that_ran_the_one_that_points_most_clearly_wins() {
        let (one, two) = (|it| claim(1, it), |it| claim(2, it));
        for (ran, expected) in [
            (vec![], Nobody),
            (vec![one(Present), one(Present)], Certain(one(Present))),
            (vec![one(Present), two(Named)], Certain(two(Named))),
            (vec![one(NamedEarlier), two(Named)], Certain(two(Named))),
            (
                vec![one(NamedEarlier), two(Present)],
                Certain(one(NamedEarlier)),
            ),
            (
                vec![one(Present), two(Present)],
                Uncertain(vec![one(Present), two(Present)]),
            ),
            (
                vec![one(Named), two(Named)],
                Uncertain(vec![one(Named), two(Named)]),
            ),
        ] {
            assert_eq!(attribute(&ran, &[]), expected, "{ran:?}");
        }
    }

    #[test]
    fn a_change_waits_only_for_a_call_that_could_alter_the_answer() {
        let (one, two) = (|it| claim(1, it), |it| claim(2, it));
        assert_eq!(attribute(&[], &[one(Present)]), Waiting);
        assert_eq!(attribute(&[one(Present)], &[two(Present)]), Waiting);
        assert_eq!(attribute(&[one(Present)], &[two(Named)]), Waiting);
        assert_eq!(
            attribute(&[one(Named)], &[two(Present)]),
            Certain(one(Named))
        );
        assert_eq!(
            attribute(&[one(Present)], &[one(Named)]),
            Certain(one(Present))
        );
    }

    #[test]
    fn a_doubtful_claim_is_uncertain_even_alone() {
        let doubtful = [Claim {
            is_doubtful: true,
            ..claim(1, Present)
        }];
        assert_eq!(attribute(&doubtful, &[]), Uncertain(doubtful.to_vec()));
    }
}
