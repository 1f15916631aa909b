//! What a tool call does, judged from its text alone. Nothing here touches the disk.
//!
//! ```text
//! bash/ or powershell/ -> words -> runner/ -> Effects
//!                                    | asks programs/ and inline/, which answer with actions
//! ```

pub mod action;
mod bash;
mod effects;
mod inline;
mod mcp;
pub mod options;
pub mod patch;
mod powershell;
pub mod programs;
mod runner;
#[cfg(test)]
mod tests;
pub mod workgate;

use crate::model::call::{Dialect, Tool};
use crate::model::effects::{Effect, Effects, Kind, Opaque, OwnCommand, Write};
use crate::model::limits::{self, Limit};
use crate::model::path_rules::PathRules;
use crate::model::text::{Text, TextRef};
use crate::platform::worker::{self, Stopped};
use std::collections::BTreeMap;

/// The harnesses' tools that are given all of a file's new contents.
const WHOLE_FILE_TOOLS: &str = "Write write write_file";

/// What is known of the call's surroundings.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub folder: String,
    pub checkout: String,
    pub home: String,
    pub temp: String,
    /// The variables that a harness may set to a folder outside the project, for the agent's own
    /// files.
    pub scratch_variables: Vec<&'static str>,
    pub paths: PathRules,
    /// Leading words that the config declares a write or a read.
    pub overrides: Vec<Override>,
    /// MCP tools that the config declares writers, each with its path argument.
    pub tools: BTreeMap<String, String>,
}

impl Environment {
    /// Returns where a tool's path leads from the call's folder.
    fn reach<'a>(&self, path: impl Into<TextRef<'a>>) -> Text {
        self.paths.join(TextRef::from(&self.folder), path)
    }
}

/// A command that the config declares a write or a read, by its leading words.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub words: Vec<String>,
    pub writes: bool,
}

/// Returns what a tool call does.
pub fn classify(tool: Tool, environment: Environment) -> Effects {
    let mut effects = Effects::default();
    match tool {
        Tool::Harmless => {}
        Tool::Opaque { name } => effects.add_opaque_tool(&name, &environment),
        Tool::TooLarge => return Effects::past(Limit::PayloadSize),
        Tool::File { name, paths } => {
            let kind = if options::lists(WHOLE_FILE_TOOLS, name.as_str()) {
                Kind::Overwrite
            } else {
                Kind::File
            };
            for path in &paths {
                effects.add_tool_write(&name, kind, environment.reach(path));
            }
        }
        Tool::Mcp { name, input } => effects = mcp::classify(&name, &input, environment),
        Tool::Patch(patch) => {
            for (kind, path) in patch::targets(&patch) {
                effects.add_tool_write("apply_patch", kind, environment.reach(path).folded());
            }
        }
        Tool::Shell {
            script,
            dialect,
            background,
        } => {
            effects = match dialect {
                _ if script.len() > limits::COMMAND_BYTES => Effects::past(Limit::CommandSize),
                Dialect::PowerShell => powershell::classify(Text::from(script), environment),
                _ => bash::classify(Text::from(script), dialect, environment),
            };
            effects.background |= background;
        }
    }
    effects.bounded()
}

/// Judges a script on a thread that is left behind if it runs out of time or stack.
fn guarded(judge: impl FnOnce() -> Effects + Send + 'static) -> Effects {
    match worker::run(limits::TIME, judge) {
        Ok(effects) => effects,
        Err(Stopped::OutOfTime) => Effects::past(Limit::Time),
        Err(Stopped::OutOfStack) => Effects::past(Limit::Depth),
    }
}
