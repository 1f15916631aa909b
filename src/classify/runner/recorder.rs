//! Collects the effects of a call, and keeps the work on it within its limits.

use crate::classify::{Effects, Kind, Limit, OwnCommand, Step, Write};
use crate::model::limits;
use crate::model::text::{Text, TextRef};
use std::collections::HashSet;

/// The part of the call that is running, to which effects are put down.
#[derive(Clone, Default)]
pub struct Origin {
    pub source: String,
    pub program: String,
}

#[derive(Default)]
pub struct Recorder {
    pub origin: Origin,
    /// Inside code that the real shell may skip.
    pub in_branch: bool,
    effects: Effects,
    ran_program: bool,
    /// The writes since the last work command, so that a loop reports each once.
    seen: HashSet<Write>,
    depth: usize,
    bytes_left: usize,
    past_limit: bool,
}

impl Recorder {
    /// `bytes` is how much text the call may expand to.
    pub fn with_budget(bytes: usize) -> Self {
        Self {
            bytes_left: bytes,
            ..Self::default()
        }
    }

    pub fn finish(self) -> Effects {
        self.effects
    }

    pub(super) fn write(&mut self, kind: Kind, path: Text, name_inside: Option<Text>) {
        let write = Write {
            kind,
            path,
            name_inside,
            by: self.origin.source.clone(),
            program: self.origin.program.clone(),
        };
        if self.seen.insert(write.clone()) {
            self.effects.steps.push(Step::Write(write));
        }
        if self.effects.steps.len() >= limits::WRITES {
            self.exceed(Limit::Writes);
        }
    }

    pub(super) fn opaque(&mut self) {
        let Origin { source, program } = &self.origin;
        self.effects.note_opaque(source, program);
    }

    /// The shell itself runs code that cannot be read.
    pub fn opaque_shell_code(&mut self, by: &str) {
        self.effects.note_opaque(by, "shell");
    }

    pub(super) fn own_command(&mut self, args: &[TextRef], folder: Text) {
        self.seen.clear();
        self.effects.steps.push(Step::Workgate(OwnCommand {
            args: args.iter().map(Text::from).collect(),
            folder,
            certain: !self.in_branch && args.iter().all(TextRef::is_known),
            follows_program: self.ran_program,
        }));
    }

    pub(super) fn note_program(&mut self) {
        self.ran_program = true;
    }

    pub fn note_background(&mut self) {
        self.effects.background = true;
    }

    /// Says whether there is room for one more level. If so, `ascend` must follow.
    pub(super) fn descend(&mut self) -> bool {
        if self.depth >= limits::DEPTH {
            self.exceed(Limit::Depth);
            return false;
        }
        self.depth += 1;
        true
    }

    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub(super) fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    /// Counts expanded text against the budget, and says whether the walk may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        if self.bytes_left == 0 {
            self.exceed(Limit::Expansion);
        }
        !self.past_limit
    }

    /// Only the first limit is recorded, as the walk stops there.
    pub fn exceed(&mut self, limit: Limit) {
        if !self.past_limit {
            self.past_limit = true;
            self.effects.steps.push(Step::PastLimit(limit));
        }
    }

    pub fn is_past_limit(&self) -> bool {
        self.past_limit
    }
}
