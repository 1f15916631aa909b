//! What a tool call does, judged from its text alone. Nothing here touches the disk.

pub mod action;
mod bash;
mod inline;
mod mcp;
pub mod options;
pub mod patch;
pub mod programs;
mod runner;
pub mod workgate;

use crate::model::call::Tool;
pub use crate::model::effects::{Effects, Kind, Opaque, OwnCommand, Step, Write};
use crate::model::{limits, text};
pub use limits::Limit;
use std::collections::BTreeMap;

/// What is known of the call's surroundings.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub folder: String,
    pub checkout: String,
    pub home: String,
    pub temp: String,
    /// Leading words that the config declares a write or a read.
    pub overrides: Vec<Override>,
    /// MCP tools that the config declares writers, each with its path argument.
    pub tools: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub words: Vec<String>,
    pub writes: bool,
}

impl Effects {
    fn past(limit: Limit) -> Self {
        Self {
            steps: vec![Step::PastLimit(limit)],
            ..Self::default()
        }
    }

    /// Each step costs the later stages some I/O, so their number and size are bounded here.
    fn bounded(mut self) -> Self {
        let own_commands = self
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| matches!(step, Step::Workgate(_)));
        let too_many = own_commands
            .map(|(index, _)| (index, Limit::OwnCommands))
            .nth(limits::OWN_COMMANDS);
        if let Some((index, limit)) = too_many
            .or((self.steps.len() > limits::WRITES).then_some((limits::WRITES, Limit::Writes)))
        {
            self.steps.truncate(index);
            self.steps.push(Step::PastLimit(limit));
        }
        for step in &mut self.steps {
            if let Step::Write(Write { path, .. })
            | Step::Workgate(OwnCommand { folder: path, .. }) = step
            {
                let marked = path.marked();
                *path = marked[..marked.floor_char_boundary(limits::PATH_BYTES)].into();
            }
        }
        self
    }

    /// One stands for all that follow it, up to the next work command.
    fn note_opaque(&mut self, by: &str, program: &str) {
        if !matches!(
            self.steps
                .iter()
                .rfind(|step| !matches!(step, Step::Write(_))),
            Some(Step::Opaque(_))
        ) {
            self.steps.push(Step::Opaque(Opaque {
                by: by.into(),
                program: program.into(),
            }));
        }
    }

    fn add_tool_write(&mut self, tool: &str, kind: Kind, path: String) {
        self.steps.push(Step::Write(Write {
            kind,
            path: path.into(),
            name_inside: None,
            by: tool.into(),
            program: tool.into(),
        }));
    }
}

pub fn classify(tool: Tool, context: Context) -> Effects {
    let mut effects = Effects::default();
    match tool {
        Tool::Harmless => {}
        Tool::Opaque { name } => effects.note_opaque(&name, &name),
        Tool::TooLarge => return Effects::past(Limit::PayloadSize),
        Tool::File { name, path } => {
            effects.add_tool_write(&name, Kind::File, text::join(&context.folder, &path))
        }
        Tool::Mcp { name, input } => mcp::classify(&name, &input, &context, &mut effects),
        Tool::Patch(patch) => {
            for (kind, path) in patch::targets(&patch) {
                effects.add_tool_write(
                    "apply_patch",
                    kind,
                    text::fold(&text::join(&context.folder, path)),
                );
            }
        }
        Tool::Shell { script, background } => {
            effects = bash::classify(script.into(), context);
            effects.background |= background;
        }
    }
    effects.bounded()
}
