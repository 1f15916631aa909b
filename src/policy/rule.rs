//! The rule, for one act.

use super::config::Config;
use super::plan::{Act, Guarded, WorkCommand};
use crate::model::effects::Kind;
use crate::model::globs::Globs;
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::Text;
use crate::model::work::{ActiveWork, Number, WorkId};
use std::path::Path;

/// Folders that are never project work: our own, and those of other version control.
pub const METADATA: [&str; 3] = [".workgate", ".jj", ".hg"];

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

    /// No work command lifts this refusal, so neither warn mode nor a broken journal does.
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::Protected | Self::OwnState | Self::PersonsCommand | Self::ParentsWork
        )
    }
}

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
    /// `None` where writes may go anywhere.
    scope: Option<Globs>,
}

impl Gate {
    pub fn new(work: Option<ActiveWork>, last: Option<WorkId>, config: &Config) -> Self {
        let scope = work.as_ref().and_then(|work| scope_of(work, config));
        Self { work, last, scope }
    }

    pub fn judge(&self, act: &Act, facts: &Facts) -> Reason {
        match act {
            Act::Opaque(_) if !facts.config.refuse_opaque => Reason::OpaquePasses,
            // This project's switch has no say over another.
            Act::Forbidden(_, Guarded::OthersOwn) => Reason::OwnState,
            Act::Forbidden(_, Guarded::OthersProtected) => Reason::Protected,
            _ if facts.is_off => Reason::GateOff,
            Act::Forbidden(_, Guarded::Own | Guarded::Record) => Reason::OwnState,
            Act::Forbidden(_, Guarded::Protected) => Reason::Protected,
            Act::Loss(loss)
                if loss.was_refused
                    && !(loss.takes_changes() && facts.config.refuses_overlap()) =>
            {
                Reason::LossPasses
            }
            Act::Loss(_) => Reason::Loss,
            Act::PersonsCommand(_) => Reason::PersonsCommand,
            Act::Overlap(overlap) if self.holds(overlap.work.id) => Reason::WorkOpen,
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

    fn holds(&self, id: WorkId) -> bool {
        self.work.as_ref().is_some_and(|work| work.id == id)
    }

    fn means_last_work(&self, number: Number) -> bool {
        let is_meant = |last| [Number::Omitted, Number::Given(last)].contains(&number);
        self.work.is_none() && self.last.is_some_and(is_meant)
    }

    fn judge_write(&self, target: &Target, facts: &Facts) -> Reason {
        let is_out_of_scope = || self.scope.as_ref().is_some_and(|it| !it.admits(target));
        if facts.config.protect.is_aimed_at(target) {
            Reason::Protected
        } else if is_not_project_work(&target.path, facts.config) || (facts.is_harness_file)(target)
        {
            Reason::NotProjectWork
        } else if is_out_of_scope() {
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

fn if_in_reach(refusal: Reason, facts: &Facts) -> Reason {
    if facts.config.reach.holds(facts.subagent.is_some()) {
        refusal
    } else {
        Reason::OutOfReach
    }
}

fn is_not_project_work(path: &Text, config: &Config) -> bool {
    let is_metadata = |name: Text| METADATA.iter().any(|it| name.known() == Some(it));
    path.names().any(is_metadata) || config.exempt.covers(path)
}

/// A change to a protected file is of note, even where it is exempt.
pub fn is_never_filed(path: &ProjectPath, config: &Config) -> bool {
    let path = path.to_text();
    is_not_project_work(&path, config) && !config.protect.covers(&path)
}

/// `None` for work that may write anywhere.
pub fn scope_of(work: &ActiveWork, config: &Config) -> Option<Globs> {
    let scope = Globs::new(&work.scope, config.paths).ok();
    scope.filter(|scope| !scope.is_empty())
}
