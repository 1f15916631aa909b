//! What a harness asks and what it is told, in terms that belong to no harness.

use super::digest;
use super::path_rules::PathRules;
use jiff::Timestamp;
use std::path::PathBuf;
use std::time::Duration;

/// The session of a payload or command that names none.
pub const MANUAL_SESSION: &str = "manual";

/// One event from a harness, mostly before or after a tool runs.
#[derive(Debug)]
pub struct Call {
    /// The name of the harness that sent the call. `None` for a command that a person only asks
    /// about.
    pub harness: Option<&'static str>,
    pub abilities: Abilities,
    pub event: Event,
    /// The harness's own name for the event, which the answer repeats.
    pub event_name: String,
    pub session: String,
    /// The id of the subagent that makes the call, if one does.
    pub agent: Option<String>,
    /// Whether the harness takes a subagent's id for a session's. If so, `session` may be another
    /// subagent's too.
    pub agent_has_session: bool,
    /// The call's identity, which is the same before and after a tool runs, and for each copy of a
    /// hook that is installed twice.
    pub key: String,
    /// The harness's own id for a tool call, by which its transcript knows it.
    pub id: Option<String>,
    /// A digest of what a tool call does, which is all that a permission prompt tells of it.
    pub gist: String,
    /// The harness's id for the turn. A message that is typed in the middle of one has that turn's.
    pub turn: Option<String>,
    /// Whether a harness sent the payload, and nobody typed it. If so, a repeat comes from a second
    /// copy of the hook.
    pub from_harness: bool,
    /// Where the search for the project starts.
    pub anchor: PathBuf,
    /// Where relative paths start.
    pub folder: PathBuf,
    /// The shell that the agent is using, for which a remedy is spelled.
    pub dialect: Dialect,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    pub context_window: Option<u64>,
    pub planning: bool,
    /// The id of the background task as which the call goes on.
    pub background_task: Option<String>,
    /// The id of the subagent to which the call gives a task.
    pub delegates_to: Option<String>,
    /// The key of a call that the harness turned into this one, and will say no more of.
    pub part_of: Option<String>,
    /// The text of a notification, which names what ended.
    pub notification: Option<String>,
    /// The keys of the calls in a batch that has ended.
    pub batch: Vec<String>,
    /// The text that an edit found, where its file had changed since the call was let through.
    pub found: Option<String>,
}

impl Call {
    /// Returns a call that no harness sent, for a person to ask about with `explain`.
    pub fn imagined(session: String, anchor: PathBuf, folder: PathBuf) -> Self {
        Self {
            harness: None,
            abilities: Abilities::default(),
            event: Event::BeforeTool,
            event_name: String::new(),
            session,
            agent: None,
            agent_has_session: false,
            key: String::new(),
            id: None,
            gist: String::new(),
            turn: None,
            from_harness: false,
            anchor,
            folder,
            dialect: Dialect::default(),
            transcript: None,
            model: None,
            context_window: None,
            planning: false,
            background_task: None,
            delegates_to: None,
            part_of: None,
            notification: None,
            batch: Vec::new(),
            found: None,
        }
    }

    /// Says whether words for the agent would reach it in the answer to this call.
    pub fn can_tell_agent(&self) -> bool {
        match self.event {
            Event::BeforeTool => self.abilities.tells_before_tool,
            Event::AfterTool { .. } | Event::SessionStart | Event::Prompt => true,
            _ => false,
        }
    }
}

/// What a harness can do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    /// Whether the harness passes our words to the agent before a call that is let through.
    pub tells_before_tool: bool,
    /// Whether the harness reports on every call that runs to its end.
    pub reports_every_call: bool,
}

/// The occasion on which a harness calls the hook.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    BeforeTool,
    /// The person is asked to allow a call.
    Asked,
    /// The person or a rule has turned a call down.
    Denied,
    AfterTool {
        /// How long the tool ran, by the harness's own count.
        took: Option<Duration>,
    },
    /// The calls that were sent together are over, and so are all the hooks that follow them.
    AfterBatch,
    /// The agent has finished its turn.
    TurnEnd,
    /// The person has stopped the turn.
    Interrupt,
    SessionStart,
    /// A request from the person, or for a subagent, from its parent.
    Prompt,
    /// Something that ran in the background has ended.
    Notification,
    SessionEnd,
    /// An event that is known, and of no concern to workgate.
    Other,
}

/// What a harness's transcript says of a tool call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Logged {
    #[default]
    Nothing,
    /// The harness logs each call as it starts, and has not logged this one.
    NotStarted,
    NeverRan,
    Running {
        since: Timestamp,
    },
    /// The call ran to its end, or until it was stopped.
    Ran {
        from: Option<Timestamp>,
        until: Option<Timestamp>,
        took: Option<Duration>,
    },
}

/// A tool and its input, as far as they bear on what is written.
#[derive(Debug, PartialEq)]
pub enum Tool {
    Harmless,
    Opaque {
        name: String,
    },
    File {
        name: String,
        /// The file to be written. There are several if it is not known which the harness will
        /// pick.
        paths: Vec<String>,
    },
    Patch(String),
    Shell {
        script: String,
        dialect: Dialect,
        background: bool,
    },
    Mcp {
        name: String,
        input: serde_json::Value,
    },
    TooLarge,
}

impl Tool {
    pub fn file(name: &str, path: String) -> Self {
        Self::File {
            name: name.into(),
            paths: vec![path],
        }
    }

    /// Returns a digest that tells this tool call from a session's other calls.
    pub fn gist(&self) -> String {
        let text = match self {
            Self::Harmless | Self::TooLarge => "",
            Self::Opaque { name } | Self::Mcp { name, .. } => name,
            Self::File { paths, .. } => paths.first().map_or("", String::as_str),
            Self::Patch(text) | Self::Shell { script: text, .. } => text,
        };
        digest(&[&text[..text.floor_char_boundary(1024)]])
    }
}

/// The language of a shell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Dialect {
    /// Bash, or sh.
    #[default]
    Bash,
    Zsh,
    /// One of bash and zsh, where it is not known which.
    BashOrZsh,
    PowerShell,
}

impl Dialect {
    /// Returns the dialect of a shell, given its name or path. A harness passes over one such as
    /// fish, and picks another.
    pub fn of_unix_shell(shell: &str) -> Self {
        match shell.rsplit('/').next().unwrap_or_default() {
            "sh" | "dash" => Self::Bash,
            name if name.starts_with("bash") => Self::Bash,
            name if name.starts_with("zsh") => Self::Zsh,
            _ => Self::BashOrZsh,
        }
    }

    /// Returns the dialect that runs commands on a system, unless something says otherwise.
    pub const fn usual(system: PathRules) -> Self {
        if system.is_windows {
            Self::PowerShell
        } else {
            Self::Bash
        }
    }
}

/// The hook's reply to a call, before it is encoded for a harness.
#[derive(Debug, Default)]
pub struct Answer {
    pub refusal: Option<String>,
    pub for_agent: Vec<String>,
    pub for_person: Vec<String>,
}
