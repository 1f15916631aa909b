//! Putting each act of a call to the gate, with the work that would be in hand by then. Changes nothing.

use super::Hook;
use super::plan::{Applier, Plan, Planned};
use crate::harness;
use crate::model::target::Target;
use crate::policy::rule::{self, Act, Facts, Reason};
use crate::store::{InHand, Session, Summary};
use std::cell::LazyCell;

const UNFORESEEN: &str =
    "A work command counts for its own line only if it is unconditional and has literal arguments.";
const CLOSED_EARLIER: &str = "What follows `end` or `park` in the same line has no work open.";

pub struct Ruling<'p> {
    pub act: &'p Act,
    pub reason: Reason,
    pub hand: Option<InHand>,
}

pub struct Verdict<'p> {
    pub rulings: Vec<Ruling<'p>>,
    /// Why a work command in the line does not open the gate.
    pub hint: Option<String>,
    pub subagent: Option<String>,
}

impl Verdict<'_> {
    /// The ruling that speaks for the call: the refusal that is hardest to lift, else the pass of its first write.
    pub fn deciding(&self) -> Option<&Ruling<'_>> {
        let rank = |ruling: &&Ruling| {
            (
                !ruling.reason.is_final(),
                !ruling.reason.refuses(),
                !matches!(ruling.act, Act::Write(_)),
            )
        };
        self.rulings.iter().min_by_key(rank)
    }

    pub fn reason(&self) -> Reason {
        self.deciding()
            .map_or(Reason::OnlyReads, |ruling| ruling.reason)
    }
}

impl Hook<'_> {
    pub fn judge<'p>(&self, plan: &'p Plan, session: &Session) -> Verdict<'p> {
        let subagent = LazyCell::new(|| harness::subagent(self.call));
        let facts = Facts {
            config: &self.config,
            root: &self.project.root,
            off: self.is_off(),
            subagent: &|| subagent.as_deref(),
            is_harness_file: &|target: &Target| {
                harness::is_own_file(
                    &target.checkout.join(target.path.marked()),
                    &target.checkout,
                    self.call,
                )
            },
        };
        let mut hand = session.work.clone();
        let mut scope = hand.as_ref().and_then(rule::scope_of);
        let (mut rulings, mut hint) = (Vec::new(), None);
        for Planned {
            act, who_applies, ..
        } in &plan.steps
        {
            rulings.push(Ruling {
                act,
                reason: rule::judge(act, hand.as_ref(), scope.as_ref(), &facts),
                hand: hand.clone(),
            });
            let Act::Work(request) = act else { continue };
            if *who_applies == Applier::CommandUnforeseen {
                hint = request.opens().then(|| UNFORESEEN.into()).or(hint);
                continue;
            }
            match self
                .journal
                .preview(hand.as_ref(), request, subagent.as_deref(), &self.config)
            {
                Ok(next) => {
                    hint = next.is_none().then(|| CLOSED_EARLIER.into());
                    (scope, hand) = (next.as_ref().and_then(rule::scope_of), next);
                }
                Err(error) if request.opens() => {
                    hint = Some(format!("The work command in this line fails: {error:#}"))
                }
                Err(_) => {}
            }
        }
        let subagent = LazyCell::get(&subagent)
            .cloned()
            .unwrap_or_else(|| self.call.agent.clone());
        Verdict {
            rulings,
            hint,
            subagent,
        }
    }

    pub(super) fn is_off(&self) -> bool {
        self.journal.off().is_ok_and(|switch| switch.is_some())
    }

    /// The session as the gate sees it, for when it cannot be brought up to date on disk.
    pub fn session_as_stored(&self) -> Session {
        let mut session = self.journal.session(&self.call.session).unwrap_or_default();
        if let Some(idle) = session
            .work
            .take_if(|work| self.journal.is_idle(work.id, self.config.idle))
        {
            session.last_work = Some(Summary {
                id: idle.id,
                title: idle.title,
            });
        }
        session
    }

    /// Whether a reason stops the call, given the mode.
    pub fn stops(&self, reason: Reason) -> bool {
        reason.is_final() || (reason.refuses() && !self.config.only_warn)
    }
}
