//! Collects the effects of a call, and keeps the work on it within its limits.

use crate::classify::{Effect, Effects, Kind, Limit, Opaque, OwnCommand, Write};
use crate::model::effects::Take;
use crate::model::limits;
use crate::model::text::{Text, TextRef};
use std::collections::HashSet;

/// What a node or a field costs of the budget, however little text it has.
pub const BYTES_PER_ITEM: usize = 64;
const EXCERPT_BYTES: usize = 200;

/// Returns the start of a command's text, for showing to a person.
pub fn excerpt(command: &str) -> String {
    let text = command.trim();
    let start = &text[..text.floor_char_boundary(EXCERPT_BYTES)];
    let first_line = start.lines().next().unwrap_or_default();
    let mut shown = TextRef::from(first_line).to_string();
    if first_line.len() < text.len() {
        shown.push('…');
    }
    shown
}

/// The part of the call that is running, to which effects are attributed.
#[derive(Clone, Default)]
pub struct Origin {
    pub source: String,
    pub program: String,
}

/// The effects of a call so far, and what is left of its budget.
#[derive(Default)]
pub struct Recorder {
    pub origin: Origin,
    /// Whether the walk is in code that the real shell may skip.
    pub in_branch: bool,
    effects: Effects,
    /// Whether something other than a workgate command has been met.
    met_other: bool,
    /// Whether commands are joined by more than `&&`, `;` and newlines.
    has_structure: bool,
    /// The writes since the last work command, so that a loop reports each once.
    seen: HashSet<Write>,
    /// The folders in which opaque code has run since the last work command.
    opaque_folders: HashSet<Text>,
    takes: usize,
    depth: usize,
    bytes_left: usize,
    past_limit: bool,
}

impl Recorder {
    /// Returns a recorder for a call that may expand to `bytes` of text.
    pub fn with_budget(bytes: usize) -> Self {
        Self {
            bytes_left: bytes,
            ..Self::default()
        }
    }

    pub fn finish(mut self) -> Effects {
        self.effects.only_own_commands = self.is_only_own_commands();
        self.effects
    }

    fn is_only_own_commands(&self) -> bool {
        if self.met_other || self.has_structure || self.past_limit {
            return false;
        }
        let mut found = false;
        for effect in &self.effects.list {
            match effect {
                Effect::Workgate(command) if command.certain => found = true,
                Effect::Write(_) => {}
                _ => return false,
            }
        }
        found
    }

    pub(super) fn write(&mut self, kind: Kind, path: Text, name_inside: Option<Text>) {
        let write = Write {
            // As in `test -e x || cp y x`, it may have looked first.
            kind: if kind == Kind::Overwrite && self.in_branch {
                Kind::File
            } else {
                kind
            },
            path,
            name_inside,
            by: self.origin.source.clone(),
            program: self.origin.program.clone(),
        };
        if self.seen.insert(write.clone()) {
            self.add(Effect::Write(write));
        }
    }

    /// Records that git takes uncommitted changes, unless that is past a limit. The call is then
    /// still a write, and the gate holds.
    pub(super) fn take(&mut self, take: Take) {
        let longest = take
            .paths
            .iter()
            .chain(&take.left_out)
            .map(Text::len)
            .fold(take.folder.len(), usize::max);
        if self.takes < limits::TAKES && longest <= limits::PATH_BYTES {
            self.takes += 1;
            self.add(Effect::Take(take));
        }
    }

    pub(super) fn opaque(&mut self, folder: Text) {
        self.add_opaque(self.origin.clone(), folder);
    }

    /// Records that the shell itself runs code that cannot be read.
    pub fn opaque_shell_code(&mut self, by: &str, folder: &Text) {
        let origin = Origin {
            source: by.into(),
            program: "shell".into(),
        };
        self.add_opaque(origin, folder.clone());
    }

    fn add_opaque(&mut self, origin: Origin, folder: Text) {
        if self.opaque_folders.contains(&folder) || !self.spend(folder.len()) {
            return;
        }
        self.opaque_folders.insert(folder.clone());
        self.add(Effect::Opaque(Opaque {
            by: origin.source,
            program: origin.program,
            folder,
        }));
    }

    fn add(&mut self, effect: Effect) {
        self.effects.list.push(effect);
        if self.effects.list.len() >= limits::WRITES {
            self.exceed(Limit::Writes);
        }
    }

    pub(super) fn own_command(&mut self, args: &[TextRef], folder: Text) {
        self.seen.clear();
        self.opaque_folders.clear();
        self.effects.list.push(Effect::Workgate(OwnCommand {
            args: args.iter().map(Text::from).collect(),
            folder,
            certain: !self.in_branch && args.iter().all(TextRef::is_known),
            follows_program: self.met_other,
        }));
    }

    /// Notes anything but a workgate command: a program, a builtin, a test, an assignment.
    pub fn note_other(&mut self) {
        self.met_other = true;
    }

    /// Notes a pipeline, a subshell or a job, whatever is in it.
    pub fn note_structure(&mut self) {
        self.has_structure = true;
    }

    pub(super) fn note_checker(&mut self) {
        self.effects.checks = true;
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

    /// Records that a limit was passed. Only the first is recorded, as the walk stops there.
    pub fn exceed(&mut self, limit: Limit) {
        if !self.past_limit {
            self.past_limit = true;
            self.effects.list.push(Effect::PastLimit(limit));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opaque_steps_count_against_the_limit_on_targets() {
        let mut recorder = Recorder::with_budget(limits::EXPANDED_BYTES);
        for number in 0..2 * limits::WRITES {
            recorder.opaque(format!("/{number}").into());
        }
        let effects = recorder.finish().list;
        assert_eq!(
            effects[limits::WRITES..],
            [Effect::PastLimit(Limit::Writes)]
        );
    }
}
