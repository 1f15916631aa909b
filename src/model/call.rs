//! What a harness asks and what it is told, in terms that belong to no harness.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Harness {
    Claude,
    Codex,
    Gemini,
}

impl Harness {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    /// Its word on workgate's command line, which is also the name of its own program.
    pub fn word(self) -> &'static str {
        ["claude", "codex", "gemini"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Claude Code", "Codex", "Gemini CLI"][self as usize]
    }
}

/// The session of a payload or command that names none.
pub const MANUAL_SESSION: &str = "manual";

#[derive(Debug)]
pub struct Call {
    pub harness: Harness,
    pub event: Event,
    /// The harness's own name for the event, which the answer repeats.
    pub event_name: String,
    pub session: String,
    /// Set for a subagent.
    pub agent: Option<String>,
    /// The same before and after a tool call, and for each copy of a hook that is installed twice.
    pub key: String,
    /// Not typed by hand, so a repeat of it comes from a second copy of the hook.
    pub from_harness: bool,
    /// Where the search for the project starts.
    pub anchor: PathBuf,
    /// Where relative paths start.
    pub folder: PathBuf,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    pub planning: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    BeforeTool,
    AfterTool {
        /// The harness vouches that the tool did all that it was asked.
        completed: bool,
        took: Option<Duration>,
    },
    SessionStart,
    Prompt,
    SessionEnd,
    /// Known, and of no concern.
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Tool {
    Harmless,
    Opaque {
        name: String,
    },
    File {
        name: String,
        path: String,
    },
    Patch(String),
    Shell {
        script: String,
        background: bool,
    },
    Mcp {
        name: String,
        input: serde_json::Value,
    },
    TooLarge,
}

#[derive(Debug, Default)]
pub struct Answer {
    pub refusal: Option<String>,
    pub for_agent: Vec<String>,
    pub for_person: Vec<String>,
}
