//! The rule. It is pure: what it needs to know arrives as facts.

use crate::classify::{Kind, Limit, Opaque};
use crate::model::globs::Globs;
use crate::model::target::Target;
use crate::model::text::{self, DEEP, Relation, Text};
use crate::repo::config::{Config, Reach};
use crate::store::{InHand, Request};

/// One thing that a call does, which the gate has a view on.
#[derive(Debug)]
pub enum Act {
    Write(Target),
    PastLimit(Limit),
    Opaque(Opaque),
    Work(Request),
    /// `workgate off` or `workgate uninstall`.
    Disable(&'static str),
}

impl Act {
    pub fn target(&self) -> Option<&Target> {
        if let Self::Write(target) = self {
            Some(target)
        } else {
            None
        }
    }

    pub fn request(&self) -> Option<&Request> {
        if let Self::Work(request) = self {
            Some(request)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    OnlyReads,
    OpaquePasses,
    WorkCommand,
    GateOff,
    NotProjectWork,
    OutOfReach,
    WorkOpen,
    NoWork,
    OutOfScope,
    Protected,
    OwnState,
    PersonsCommand,
    ParentsWork,
}

impl Reason {
    pub fn refuses(self) -> bool {
        matches!(self, Self::NoWork | Self::OutOfScope) || self.is_final()
    }

    /// No work command lifts this refusal, so neither warn mode nor a broken journal does.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Protected | Self::OwnState | Self::PersonsCommand | Self::ParentsWork
        )
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::OnlyReads => "it changes nothing in the project",
            Self::OpaquePasses => {
                "it runs code that the call does not show; changes are looked for afterwards"
            }
            Self::WorkCommand => "workgate's own commands pass",
            Self::GateOff => "the gate is off",
            Self::NotProjectWork => {
                "it is not project work: notes, an exempt path, or the harness's own files"
            }
            Self::OutOfReach => "the caller is out of the gate's reach",
            Self::WorkOpen => "work is open, and this is in its scope",
            Self::NoWork => "no work is open",
            Self::OutOfScope => "it is outside the scope of the open work",
            Self::Protected => "the config protects this path",
            Self::OwnState => "workgate's config and state are the person's",
            Self::PersonsCommand => "only the person may switch workgate off or uninstall it",
            Self::ParentsWork => {
                "a subagent may not end, park or replace work that it did not open"
            }
        }
    }
}

pub struct Facts<'a> {
    pub config: &'a Config,
    pub root: &'a std::path::Path,
    pub off: bool,
    /// The subagent's id. Finding out may mean reading a transcript, so it is asked only when the answer depends on it.
    pub subagent: &'a dyn Fn() -> Option<&'a str>,
    pub is_harness_file: &'a dyn Fn(&Target) -> bool,
}

/// `hand` is the work in hand at this point of the call, and `scope` is its scope.
pub fn judge(act: &Act, hand: Option<&InHand>, scope: Option<&Globs>, facts: &Facts) -> Reason {
    let target = match act {
        Act::Opaque(_) if !facts.config.refuse_opaque => return Reason::OpaquePasses,
        _ if facts.off => return Reason::GateOff,
        Act::Disable(_) => return Reason::PersonsCommand,
        Act::Work(request) => return judge_request(request, hand, facts),
        Act::Write(target) if !target.is_repository() => Some(target),
        Act::Write(_) | Act::PastLimit(_) | Act::Opaque(_) => None,
    };
    let reason = match (target, hand) {
        (Some(target), _) if takes_own_state(target, facts) => return Reason::OwnState,
        (Some(target), _) if facts.config.protect.is_aimed_at(target) => return Reason::Protected,
        (Some(target), _)
            if is_not_project_work(&target.path, facts.config)
                || (facts.is_harness_file)(target) =>
        {
            return Reason::NotProjectWork;
        }
        (Some(target), Some(_)) if scope.is_some_and(|scope| !scope.admits(target)) => {
            Reason::OutOfScope
        }
        (_, Some(_)) => return Reason::WorkOpen,
        (_, None) => Reason::NoWork,
    };
    if holds(facts.config.reach, facts.subagent) {
        reason
    } else {
        Reason::OutOfReach
    }
}

pub fn holds<'a>(reach: Reach, subagent: impl Fn() -> Option<&'a str>) -> bool {
    reach == Reach::Both || (reach == Reach::Subagents) == subagent().is_some()
}

pub fn is_not_project_work(path: &Text, config: &Config) -> bool {
    text::components(path.marked()).next() == Some(".workgate") || config.exempt.covers(path)
}

/// `None` for work that may write anywhere.
pub fn scope_of(work: &InHand) -> Option<Globs> {
    Globs::new(&work.scope)
        .ok()
        .filter(|scope| !scope.is_empty())
}

fn judge_request(request: &Request, hand: Option<&InHand>, facts: &Facts) -> Reason {
    let Some(work) = hand.filter(|work| request.puts_down(work)) else {
        return Reason::WorkCommand;
    };
    match (facts.subagent)() {
        Some(agent) if work.opened_by.as_deref() != Some(agent) => Reason::ParentsWork,
        _ => Reason::WorkCommand,
    }
}

/// All that `find` finds, or all by a name that the state also has.
fn sweeps_state(pattern: &str) -> bool {
    let Some(name) = pattern.strip_prefix(DEEP) else {
        return false;
    };
    [".workgate", "index.json", "1.jsonl"]
        .iter()
        .any(|own| text::relation(name, own) == Relation::Holds)
}

fn takes_own_state(target: &Target, facts: &Facts) -> bool {
    let path = target.path.marked();
    let aimed_inside = path.starts_with(".workgate/");
    let removes = target.removes_tree() || target.kind == Kind::Entry;
    let holds_state = target.checkout == facts.root;
    let hits = |own| match text::relation(path, own) {
        Relation::Disjoint => false,
        Relation::Holds => {
            aimed_inside
                || (holds_state && (target.removes_tree() || (removes && path == ".workgate")))
        }
        Relation::Below(rest) => {
            aimed_inside || (holds_state && removes && sweeps_state(rest.marked()))
        }
    };
    hits(".workgate/state") || hits(".workgate/config.toml")
}
