//! The rule, for one act.

use super::config::Config;
use super::plan::{Act, WhyForbidden, WorkCommand};
use crate::model::effects::Kind;
use crate::model::globs::Globs;
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::Text;
use crate::model::work::{ActiveWork, Number, WorkId};
use std::path::Path;

/// Folders that are never project work: our own, and those of other version control.
pub const METADATA: [&str; 3] = [".workgate", ".jj", ".hg"];

/// Why an act passes, or is refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    OnlyReads,
    OpaquePasses,
    WorkCommand,
    GateOff,
    NotProjectWork,
    OutOfReach,
    WorkOpen,
    CommitsLastWork,
    PushesLastWork,
    NoWork,
    OutOfScope,
    OverlapPasses,
    Overlap,
    Loss,
    LossPasses,
    Protected,
    OwnState,
    PersonsCommand,
    ParentsWork,
}

impl Reason {
    pub fn refuses(self) -> bool {
        matches!(
            self,
            Self::NoWork | Self::OutOfScope | Self::Overlap | Self::Loss
        ) || self.is_final()
    }

    /// Says whether this is a refusal that no work command lifts. Neither warn mode nor a broken
    /// journal lifts it either.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Protected | Self::OwnState | Self::PersonsCommand | Self::ParentsWork
        )
    }
}

/// What the rule needs to know, besides the act and the gate.
pub struct Facts<'a> {
    pub config: &'a Config,
    pub root: &'a Path,
    pub is_off: bool,
    pub subagent: Option<&'a str>,
    /// What the session last parked or ended, before this call.
    pub last_work: Option<WorkId>,
    pub is_harness_file: &'a dyn Fn(&Target) -> bool,
}

/// A session's gate at one point of a call.
pub struct Gate {
    pub work: Option<ActiveWork>,
    /// The work that it last parked or ended.
    pub last: Option<WorkId>,
    /// The active work's scope, or `None` where writes may go anywhere.
    scope: Option<Globs>,
}

impl Gate {
    pub fn new(work: Option<ActiveWork>, last: Option<WorkId>, config: &Config) -> Self {
        let scope = work.as_ref().and_then(|work| scope_of(work, config));
        Self { work, last, scope }
    }

    /// Returns why an act passes this gate, or is refused.
    pub fn judge(&self, act: &Act, facts: &Facts) -> Reason {
        match act {
            Act::Opaque(_) if !facts.config.refuse_opaque => Reason::OpaquePasses,
            // This project's switch has no say over another.
            Act::Forbidden(_, WhyForbidden::OthersOwn) => Reason::OwnState,
            Act::Forbidden(_, WhyForbidden::OthersProtected) => Reason::Protected,
            _ if facts.is_off => Reason::GateOff,
            Act::Forbidden(_, WhyForbidden::Own | WhyForbidden::Record) => Reason::OwnState,
            Act::Forbidden(_, WhyForbidden::Protected) => Reason::Protected,
            Act::Loss(loss)
                if loss.was_refused
                    && !(loss.takes_changes() && facts.config.refuses_overlap()) =>
            {
                Reason::LossPasses
            }
            Act::Loss(_) => Reason::Loss,
            Act::PersonsCommand(_) => Reason::PersonsCommand,
            Act::Overlap(overlap) if self.is_active(overlap.work.id) => Reason::WorkOpen,
            Act::Overlap(_) if facts.config.refuses_overlap() => Reason::Overlap,
            Act::Overlap(_) => Reason::OverlapPasses,
            Act::Work(command) => self.judge_work_command(command, facts),
            Act::Write(target) if !target.is_repository() => self.judge_write(target, facts),
            Act::Commit(_, number) if self.means_last_work(*number) => Reason::CommitsLastWork,
            Act::Write(target)
                if target.kind == Kind::Push && self.means_last_work(Number::Omitted) =>
            {
                Reason::PushesLastWork
            }
            Act::Write(_) | Act::Commit(..) | Act::PastLimit(_) | Act::Opaque(_) => {
                self.needs_work(facts)
            }
        }
    }

    fn is_active(&self, id: WorkId) -> bool {
        self.work.as_ref().is_some_and(|work| work.id == id)
    }

    /// Says whether no work is open, and a command's number stands for the session's last work.
    fn means_last_work(&self, number: Number) -> bool {
        self.work.is_none()
            && self
                .last
                .is_some_and(|last| [Number::Omitted, Number::Given(last)].contains(&number))
    }

    fn judge_write(&self, target: &Target, facts: &Facts) -> Reason {
        if facts.config.protect.is_aimed_at(target) {
            Reason::Protected
        } else if is_not_project_work(&target.path, facts.config) || (facts.is_harness_file)(target)
        {
            Reason::NotProjectWork
        } else if self
            .scope
            .as_ref()
            .is_some_and(|scope| !scope.admits(target))
        {
            if_in_reach(Reason::OutOfScope, facts)
        } else {
            self.needs_work(facts)
        }
    }

    fn needs_work(&self, facts: &Facts) -> Reason {
        match self.work {
            Some(_) => Reason::WorkOpen,
            None => if_in_reach(Reason::NoWork, facts),
        }
    }

    fn judge_work_command(&self, command: &WorkCommand, facts: &Facts) -> Reason {
        let (Some(work), Some(_)) = (&self.work, facts.subagent) else {
            return Reason::WorkCommand;
        };
        let closes = match &command.request {
            Some(request) => request.closes(work),
            None => command.verb.may_close(),
        };
        if closes && work.opened_by.as_deref() != facts.subagent {
            Reason::ParentsWork
        } else {
            Reason::WorkCommand
        }
    }
}

/// Returns `refusal`, unless the gate does not apply to the calling agent.
fn if_in_reach(refusal: Reason, facts: &Facts) -> Reason {
    if facts.config.reach.applies_to(facts.subagent.is_some()) {
        refusal
    } else {
        Reason::OutOfReach
    }
}

fn is_not_project_work(path: &Text, config: &Config) -> bool {
    path.names().any(is_metadata) || config.exempt.covers(path)
}

fn is_metadata(name: Text) -> bool {
    name.known().is_some_and(|name| METADATA.contains(&name))
}

/// Says whether changes to a path are left out of the record. A change to a protected file is of
/// note, even where it is exempt.
pub fn is_never_filed(path: &ProjectPath, config: &Config) -> bool {
    let path = path.to_text();
    is_not_project_work(&path, config) && !config.protect.covers(&path)
}

/// Returns a work's scope, or `None` if it may write anywhere.
pub fn scope_of(work: &ActiveWork, config: &Config) -> Option<Globs> {
    let scope = Globs::new(&work.scope, config.paths).ok();
    scope.filter(|scope| !scope.is_empty())
}
