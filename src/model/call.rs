//! What a harness asks and what it is told, in terms that belong to no harness.

use super::digest;
use super::path_rules::PathRules;
use jiff::Timestamp;
use std::path::PathBuf;
use std::time::Duration;

/// The session of a payload or command that names none.
pub const MANUAL_SESSION: &str = "manual";

#[derive(Debug)]
pub struct Call {
    /// `None` for a command that a person only asks about.
    pub harness: Option<&'static str>,
    pub abilities: Abilities,
    pub event: Event,
    /// The harness's own name for the event, which the answer repeats.
    pub event_name: String,
    pub session: String,
    /// Set for a subagent.
    pub agent: Option<String>,
    /// The harness takes that id for a session's. So `session` may be another subagent's too.
    pub agent_has_session: bool,
    /// The same before and after a tool call, and for each copy of a hook that is installed twice.
    pub key: String,
    /// The harness's own id for a tool call, by which its transcript knows it.
    pub id: Option<String>,
    /// A digest of what a tool call does, which is all that a permission prompt tells of it.
    pub gist: String,
    /// The harness's id for the turn. A message that is typed in the middle of one has that turn's.
    pub turn: Option<String>,
    /// Not typed by hand, so a repeat of it comes from a second copy of the hook.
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
    /// The call goes on, as the background task with this id.
    pub background_task: Option<String>,
    /// The call gives a task to the subagent with this id.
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
    /// What a person asks about with `explain`: a call that no harness sent.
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

    /// Whether words for the agent would reach it in the answer to this call.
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
    /// It hands the agent our words before a call that passes.
    pub tells_before_tool: bool,
    /// It reports on every call that runs to its end.
    pub reports_every_call: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    BeforeTool,
    /// The person is asked to allow a call.
    Asked,
    /// The person or a rule has turned a call down.
    Denied,
    AfterTool {
        /// By the harness's own count.
        took: Option<Duration>,
    },
    /// The calls that were sent together are over, and so are all the hooks that follow them.
    AfterBatch,
    /// The agent has had its say.
    TurnEnd,
    /// The person has stopped the turn.
    Interrupt,
    SessionStart,
    /// A request from the person, or for a subagent, from its parent.
    Prompt,
    /// Something that ran in the background has ended.
    Notification,
    SessionEnd,
    /// Known, and of no concern.
    Other,
}

/// What a harness's transcript says of a tool call.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Logged {
    #[default]
    Nothing,
    /// It logs each call as that starts, and has not logged this one.
    NotStarted,
    NeverRan,
    Running {
        since: Timestamp,
    },
    /// To its end, or until it was stopped.
    Ran {
        from: Option<Timestamp>,
        until: Option<Timestamp>,
        took: Option<Duration>,
    },
}

#[derive(Debug, PartialEq)]
pub enum Tool {
    Harmless,
    Opaque {
        name: String,
    },
    File {
        name: String,
        /// More than one if it is not known which the harness will pick.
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

    /// Returns a digest that tells it from a session's other calls.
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
    /// Also stands for sh.
    #[default]
    Bash,
    Zsh,
    /// It is not known which.
    BashOrZsh,
    PowerShell,
}

impl Dialect {
    /// `shell` is a name or a path. A harness passes over one such as fish, and picks another.
    pub fn of_unix_shell(shell: &str) -> Self {
        match shell.rsplit('/').next().unwrap_or_default() {
            "sh" | "dash" => Self::Bash,
            name if name.starts_with("bash") => Self::Bash,
            name if name.starts_with("zsh") => Self::Zsh,
            _ => Self::BashOrZsh,
        }
    }

    /// What runs a command on that system, unless something says otherwise.
    pub const fn usual(system: PathRules) -> Self {
        if system.is_windows {
            Self::PowerShell
        } else {
            Self::Bash
        }
    }
}

#[derive(Debug, Default)]
pub struct Answer {
    pub refusal: Option<String>,
    pub for_agent: Vec<String>,
    pub for_person: Vec<String>,
}
