//! Adding to a call's effects, and bounding them.

use super::{Effect, Effects, Environment, Kind, Limit, Opaque, Write};
use crate::model::limits;
use crate::model::text::Text;

impl Effects {
    /// Returns the effects of a call that is past a limit.
    pub(super) fn past(limit: Limit) -> Self {
        Self {
            list: vec![Effect::PastLimit(limit)],
            ..Self::default()
        }
    }

    pub(super) fn add_tool_write(&mut self, tool: &str, kind: Kind, path: Text) {
        self.list
            .push(Effect::Write(Write::by_tool(tool, kind, path)));
    }

    pub(super) fn add_opaque_tool(&mut self, tool: &str, environment: &Environment) {
        self.list.push(Effect::Opaque(Opaque {
            by: tool.into(),
            program: tool.into(),
            folder: environment.folder.as_str().into(),
        }));
    }

    /// Bounds the number and size of the effects, since each costs the later stages some I/O.
    pub(super) fn bounded(mut self) -> Self {
        if let Some((index, limit)) = self.first_excess() {
            self.list.truncate(index);
            self.list.push(Effect::PastLimit(limit));
            self.only_own_commands = false;
        }
        for effect in &mut self.list {
            match effect {
                Effect::Write(write) => write.path.truncate(limits::PATH_BYTES),
                Effect::Workgate(command) => command.folder.truncate(limits::PATH_BYTES),
                Effect::Opaque(opaque) => opaque.folder.truncate(limits::PATH_BYTES),
                Effect::Take(_) | Effect::PastLimit(_) => {}
            }
        }
        self
    }

    /// Returns where the effects become too many, and by which limit.
    fn first_excess(&self) -> Option<(usize, Limit)> {
        let mut own_commands = 0;
        for (index, effect) in self.list.iter().enumerate() {
            if matches!(effect, Effect::Workgate(_)) {
                own_commands += 1;
            }
            if own_commands > limits::OWN_COMMANDS {
                return Some((index, Limit::OwnCommands));
            }
        }
        (self.list.len() > limits::WRITES).then_some((limits::WRITES, Limit::Writes))
    }
}
