//! The harnesses: a file each, behind one trait and in one table.
//!
//! Code outside this module asks what a harness can do, and never which one it is.

mod checkup;
mod common;
mod decode;
mod installation;
mod launcher;
mod plugin;
pub mod settings;
mod syntax;
mod transcript;
mod trust;
mod unsupported;
mod wire;

mod claude;
mod codex;
mod copilot;
mod gemini;
mod opencode;
mod pi;
mod qwen;

pub use checkup::{Check, Finding, Severity, Trial};
pub use common::persons_dialect;
pub use copilot::is_run_as_hook;
pub use decode::{Received, decode};
pub use installation::{AllowRules, HookFile, Installation, Level, Merge, OwnFile, STAND_IN};
pub use launcher::{Launch, Launcher};
pub use syntax::Syntax;
pub use transcript::Usage;
pub use unsupported::UnsupportedHarness;
pub use wire::{Object, Payload};

use crate::model::call::{Abilities, Answer, Call, Dialect, Event, Logged, Tool};
use crate::repo::project::Project;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The supported harnesses. A payload that no other recognises is taken for the first one's.
pub const ALL: &[&dyn Harness] = &[
    &claude::ClaudeCode,
    &codex::Codex,
    &gemini::GeminiCli,
    &opencode::OpenCode,
    &copilot::CopilotCli,
    &qwen::QwenCode,
    &pi::Pi,
];

/// The fixed facts about a harness.
pub struct Profile {
    /// Its word on workgate's command line, which is also the name of its own program.
    pub name: &'static str,
    pub title: &'static str,
    /// The variable that holds the session's id in the agent's shell.
    pub session_variable: Option<&'static str>,
    /// The argument by which its shell tool is given another folder to run in.
    pub folder_argument: Option<&'static str>,
    /// Its tools that change no project file, or whose changes come as calls of their own.
    pub harmless_tools: &'static str,
    pub abilities: Abilities,
}

impl Profile {
    /// Returns the command that writes a hook again, at the level that it is at.
    fn init_command(&self, program: &str, is_users: bool) -> String {
        let level = match program {
            _ if is_users => " --user",
            "workgate" => " --shared",
            _ => "",
        };
        format!("workgate init {}{level}", self.name)
    }

    fn lists_as_harmless(&self, tool: &str) -> bool {
        self.harmless_tools
            .split(' ')
            .any(|harmless| harmless == tool)
    }
}

/// All that differs between harnesses. Where a method has a body, that is what most harnesses do.
pub trait Harness {
    fn profile(&self) -> &'static Profile;

    /// Says whether the payload shows that it is from this harness, for a hook entry that names
    /// none.
    fn recognises(&self, _payload: &Payload) -> bool {
        false
    }

    /// Says whether this harness can run entries that were written for the first in `ALL`, and so
    /// name that one.
    fn runs_others_entries(&self) -> bool {
        false
    }

    /// Says whether its names for events and tools can be mixed with those of others that say so,
    /// as in a payload typed by hand. The rest clash: `task` and `exec` are harmless in only some.
    fn shares_names(&self) -> bool {
        false
    }

    /// Returns the event that has this name, or `None` if the harness has no such event.
    fn event(&self, name: &str, payload: &Payload) -> Option<Event> {
        common::event(name, payload)
    }

    /// Returns the shell that the agent is using, as far as the payload shows.
    fn dialect(&self, _payload: &Payload) -> Dialect {
        common::USUAL_DIALECT
    }

    /// Reads a tool call. Returns `None` for a tool that is not this harness's, or whose input
    /// cannot be read.
    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool>;

    fn is_harmless(&self, name: &str) -> bool {
        self.profile().lists_as_harmless(name)
    }

    /// Returns the folder that a shell call asks to run in, if it does.
    fn folder_of_call(&self, payload: &Payload) -> Option<String> {
        payload.tool_input.text(self.profile().folder_argument?)
    }

    /// Says whether a tool that is not its own has a name like those of its MCP tools.
    fn is_mcp(&self, name: &str) -> bool {
        name.starts_with("mcp_")
    }

    /// Adds what only this harness's payloads say, of background tasks and subagents.
    fn complete(&self, _payload: &Payload, _call: &mut Call) {}

    /// Returns the variables that it may set to a folder outside the project, for the agent's own
    /// files.
    fn scratch_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// Returns the temporary folders that its sandbox gives a command, if not the hook's own.
    fn sandbox_temp_folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Returns where the search for the project starts, if not at the payload's `cwd`.
    fn project_folder(&self, _payload: &Payload) -> Option<PathBuf> {
        None
    }

    /// Returns the id of the subagent that makes a call. It may take more than the payload to find
    /// out.
    fn subagent(&self, call: &Call) -> Option<String> {
        call.agent.clone()
    }

    /// Returns the JSON that gives the harness an answer.
    fn encode(&self, call: &Call, answer: &Answer) -> Value {
        common::encode(call, answer, common::refusal)
    }

    /// Says whether it keeps this file for itself, as it does plans and memory.
    fn owns_file(&self, _file: &Path, _checkout: &Path, _call: &Call) -> bool {
        false
    }

    /// Returns what one line of its transcript says of the model and its context.
    fn usage(&self, _line: &Value) -> Usage {
        Usage::default()
    }

    /// Returns what a session's transcript says of the call with this id, which `agent` may have
    /// made.
    fn logged(&self, _transcript: &Path, _agent: Option<&str>, _id: &str) -> Logged {
        Logged::Nothing
    }

    /// Returns the folder in which the harness keeps the person's own settings.
    fn user_folder(&self) -> PathBuf;

    fn installation(&self, level: Level, project: &Project) -> Installation;

    /// Says whether the project has the hook, but this checkout of it does not load that.
    fn needs_stand_in(&self, _project: &Project) -> bool {
        false
    }

    /// Returns doctor's checks, for when the harness is started in the folder `start`.
    fn examine(&self, project: &Project, start: &Path) -> Vec<Check>;

    /// Returns a payload that asks to run `command`, for trying out an installed hook.
    fn sample_payload(&self, command: &str, folder: &Path) -> Value {
        common::sample_payload("PreToolUse", "Bash", command, folder)
    }

    /// Says whether the harness takes an encoded answer for a refusal.
    fn is_refusal(&self, answer: &Value) -> bool {
        answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    }
}

pub fn named(name: &str) -> Option<&'static dyn Harness> {
    let mut all = ALL.iter().copied();
    all.find(|harness| harness.profile().name == name)
}

pub fn subagent(call: &Call) -> Option<String> {
    named(call.harness?)?.subagent(call)
}

pub fn sandbox_temp_folders(call: &Call) -> Vec<PathBuf> {
    let harness = call.harness.and_then(named);
    harness.map_or(Vec::new(), Harness::sandbox_temp_folders)
}

/// Returns every harness's scratch variables, as an agent inherits those of one that started it.
pub fn scratch_variables() -> Vec<&'static str> {
    ALL.iter()
        .flat_map(|harness| harness.scratch_variables())
        .copied()
        .collect()
}

/// Says whether any harness keeps this file for itself. One harness's plans are no project work for
/// another either.
pub fn is_own_file(file: &Path, checkout: &Path, call: &Call) -> bool {
    ALL.iter()
        .any(|harness| harness.owns_file(file, checkout, call))
}

/// Returns the sessions that the environment names. A nested agent's shell has more than one.
pub fn sessions_in_environment() -> Vec<String> {
    ALL.iter()
        .filter_map(|harness| harness.profile().session_variable)
        .filter_map(|name| std::env::var(name).ok())
        .filter(|id| !id.is_empty())
        .collect()
}

/// Returns the latest that a harness's transcript says of the model and its context.
pub fn usage(harness: &dyn Harness, transcript: &Path) -> Usage {
    transcript::latest_usage(transcript, |line| harness.usage(line))
}
