//! Putting each act of a call to the rule, with the work that would be active by then.

use super::lifecycle::{Lifecycle, Mistake, Works};
use super::plan::{Act, Loss, Overlap, Plan, Timing, WorkCommand};
use super::rule::{Facts, Gate, Reason};
use crate::model::target::Target;
use crate::model::work::{ActiveWork, Transition};

/// What the rule says of one act.
pub struct Ruling<'p> {
    pub act: &'p Act,
    pub reason: Reason,
    /// The work that is active when the act begins.
    pub work: Option<ActiveWork>,
    /// What a work command comes to, if it can be foreseen.
    pub outcome: Option<Result<Vec<Transition>, Mistake>>,
}

/// Why a work command in the line does not open the gate.
#[derive(Debug, PartialEq)]
pub enum Hint {
    Unforeseen,
    ClosedEarlier,
    Fails(Mistake),
}

/// What the rule says of a whole call: a ruling for each act.
pub struct Verdict<'p> {
    pub rulings: Vec<Ruling<'p>>,
    pub hint: Option<Hint>,
    only_warn: bool,
}

/// What the hook does with a call.
#[derive(Debug, PartialEq)]
pub enum Decision<Fault> {
    Pass,
    /// It would be refused, but for the mode.
    Warn,
    Refuse,
    /// It would be refused, but the remedy could not work.
    FailOpen(Fault),
}

/// Rules on each act of a plan, starting from the `active` work and following the work commands.
pub fn judge<'p>(
    plan: &'p Plan,
    active: Option<ActiveWork>,
    works: &dyn Works,
    facts: &Facts,
) -> Verdict<'p> {
    let mut gate = Gate::new(active.clone(), facts.last_work, facts.config);
    let mut lifecycle = Lifecycle {
        works,
        config: facts.config,
        root: facts.root,
        subagent: facts.subagent,
        active,
        done: Vec::new(),
    };
    let mut verdict = Verdict {
        rulings: Vec::new(),
        hint: None,
        only_warn: facts.config.only_warn,
    };
    for act in &plan.acts {
        let mut ruling = Ruling {
            act,
            reason: gate.judge(act, facts),
            work: gate.work.clone(),
            outcome: None,
        };
        if let Act::Work(command) = act {
            ruling.outcome = foresee(command, &mut lifecycle);
            verdict.hint = match &ruling.outcome {
                Some(Ok(done)) if done.iter().all(|transition| transition.is_aside) => verdict.hint,
                Some(Ok(_)) => lifecycle.active.is_none().then_some(Hint::ClosedEarlier),
                _ if !command.verb.opens() => verdict.hint,
                Some(Err(mistake)) => Some(Hint::Fails(mistake.clone())),
                None => Some(Hint::Unforeseen),
            };
            let last = gate.work.map(|work| work.id).or(gate.last);
            gate = Gate::new(lifecycle.active.clone(), last, facts.config);
        }
        verdict.rulings.push(ruling);
    }
    verdict
}

/// Applies a work command to the life cycle, if the hook can know that it runs and with which
/// words.
fn foresee(
    command: &WorkCommand,
    lifecycle: &mut Lifecycle,
) -> Option<Result<Vec<Transition>, Mistake>> {
    if command.timing == Timing::Unforeseen {
        return None;
    }
    Some(lifecycle.apply(command.request.as_ref()?))
}

impl Verdict<'_> {
    /// Returns the ruling that speaks for the call: the refusal that is hardest to lift, or else
    /// the pass of its first write.
    pub fn deciding(&self) -> Option<&Ruling<'_>> {
        self.first_with(Reason::is_final)
            .or_else(|| self.first_with(Reason::refuses))
            .or_else(|| self.first_with(|_| true))
    }

    /// Returns the first ruling whose reason passes a test, preferring one that has a target.
    fn first_with(&self, test: fn(Reason) -> bool) -> Option<&Ruling<'_>> {
        let mut passing = self.rulings.iter().filter(|ruling| test(ruling.reason));
        let with_target = passing.clone().find(|ruling| ruling.act.target().is_some());
        with_target.or_else(|| passing.next())
    }

    pub fn reason(&self) -> Reason {
        self.deciding()
            .map_or(Reason::OnlyReads, |ruling| ruling.reason)
    }

    /// Returns the targets that share the call's reason.
    pub fn deciding_targets(&self) -> impl Iterator<Item = &Target> {
        let reason = self.reason();
        let rulings = self
            .rulings
            .iter()
            .filter(move |ruling| ruling.reason == reason);
        rulings.filter_map(|ruling| ruling.act.target())
    }

    /// Returns the loss for which the call is refused, if it is for one.
    pub fn loss(&self) -> Option<&Loss> {
        match self.deciding()? {
            Ruling {
                act: Act::Loss(loss),
                reason: Reason::Loss,
                ..
            } => Some(loss),
            _ => None,
        }
    }

    /// Returns the overlaps that were ruled on for this reason.
    pub fn overlaps(&self, reason: Reason) -> impl Iterator<Item = &Overlap> {
        self.rulings
            .iter()
            .filter_map(move |ruling| match ruling.act {
                Act::Overlap(overlap) if ruling.reason == reason => Some(overlap),
                _ => None,
            })
    }

    /// Decides what to do with the call. `try_remedy` says whether work could be opened. It is
    /// asked only if that matters.
    pub fn decide<Fault>(&self, try_remedy: impl FnOnce() -> Result<(), Fault>) -> Decision<Fault> {
        let reason = self.reason();
        if reason.is_final() {
            Decision::Refuse
        } else if !reason.refuses() {
            Decision::Pass
        } else if self.only_warn {
            Decision::Warn
        } else {
            try_remedy().map_or_else(Decision::FailOpen, |()| Decision::Refuse)
        }
    }
}
