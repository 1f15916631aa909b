//! What a call does that the gate has a view on, in the order of its line.

use crate::model::effects::Opaque;
use crate::model::limits::Limit;
use crate::model::target::Target;
use crate::model::work::{Request, Verb};

#[derive(Debug, Default)]
pub struct Plan {
    pub acts: Vec<Act>,
    /// Some of it goes on after the call returns.
    pub background: bool,
    /// A work command runs in a folder from which it would not find the project.
    pub leaves_project: bool,
}

#[derive(Debug)]
pub enum Act {
    Write(Target),
    PastLimit(Limit),
    Opaque(Opaque),
    Work(WorkCommand),
    /// `workgate off` or `workgate uninstall`.
    Disable(&'static str),
}

#[derive(Debug)]
pub struct WorkCommand {
    pub verb: Verb,
    /// `None` if some of its words are not known.
    pub request: Option<Request>,
    pub timing: Timing,
}

/// When a work command takes effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// The hook applies it, before the call.
    Early,
    /// When it runs, which it does if what comes before it succeeds.
    WhenItRuns,
    /// If it runs. The hook cannot know whether it will, or with which words.
    Unforeseen,
}

impl Plan {
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.acts.iter().filter_map(Act::target)
    }

    pub fn work_commands(&self) -> impl Iterator<Item = &WorkCommand> {
        self.acts.iter().filter_map(|act| match act {
            Act::Work(command) => Some(command),
            _ => None,
        })
    }

    pub fn first_opaque(&self) -> Option<&Opaque> {
        self.acts.iter().find_map(|act| match act {
            Act::Opaque(opaque) => Some(opaque),
            _ => None,
        })
    }

    pub fn limit(&self) -> Option<Limit> {
        self.acts.iter().find_map(Act::limit)
    }

    /// Corrects each work command's timing for the others in the line.
    ///
    /// `cargo test && workgate end` must wait for the tests, unless a later command opens work:
    /// the writes after that need the result now.
    pub fn settle_timing(&mut self) {
        let opens = |act: &Act| matches!(act, Act::Work(command) if command.verb.opens());
        let last_opener = self.acts.iter().rposition(opens);
        let mut order_is_known = true;
        for (index, act) in self.acts.iter_mut().enumerate() {
            let Act::Work(command) = act else { continue };
            order_is_known &= command.timing != Timing::Unforeseen;
            if !order_is_known {
                command.timing = Timing::Unforeseen;
            } else if last_opener.is_some_and(|last| index <= last) {
                command.timing = Timing::Early;
            }
        }
    }
}

impl Act {
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Write(target) => Some(target),
            _ => None,
        }
    }

    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::PastLimit(limit) => Some(*limit),
            _ => None,
        }
    }
}
