//! The events and answers that Claude Code began with, and that other harnesses took over.

use super::Payload;
use crate::model::call::{Answer, Call, Dialect, Event};
use crate::model::digest;
use crate::platform;
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;

/// The dialect that a harness with one shell tool runs, unless it says otherwise.
pub const USUAL_DIALECT: Dialect = Dialect::usual(platform::PATHS);

const OTHER_EVENTS: [&str; 9] = [
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
    "Notification",
    "CwdChanged",
    "TaskCreated",
    "TaskCompleted",
];

/// Returns the event that has this name in Claude Code, if there is one.
pub fn event(name: &str, payload: &Payload) -> Option<Event> {
    Some(match name {
        "PreToolUse" => Event::BeforeTool,
        "PostToolUse" | "PostToolUseFailure" => Event::AfterTool {
            took: payload.get("duration_ms").map(Duration::from_millis),
        },
        "PermissionRequest" => Event::Asked,
        "PermissionDenied" => Event::Denied,
        "PostToolBatch" => Event::AfterBatch,
        "Stop" => Event::TurnEnd,
        "Interrupt" => Event::Interrupt,
        "SessionStart" => Event::SessionStart,
        "UserPromptSubmit" if is_notification(payload) => Event::Notification,
        "UserPromptSubmit" => Event::Prompt,
        "SessionEnd" => Event::SessionEnd,
        _ if OTHER_EVENTS.contains(&name) => Event::Other,
        _ => return None,
    })
}

/// Says whether a prompt announces the end of a background task, and so brings no new request.
fn is_notification(payload: &Payload) -> bool {
    payload.raw("prompt").starts_with("\"<task-notification>")
}

/// Returns the key of a call that has an id, which is the same in each of its events.
pub fn call_key(session: &str, call_id: &str) -> String {
    digest(&[session, call_id])
}

/// Encodes an answer in Claude Code's shape, with `refusal` to encode any refusal.
pub fn encode(call: &Call, answer: &Answer, refusal: fn(&str) -> Value) -> Value {
    let mut json = answer.refusal.as_deref().map_or(json!({}), refusal);
    if !answer.for_agent.is_empty() && call.can_tell_agent() {
        let output = &mut json["hookSpecificOutput"];
        output["hookEventName"] = json!(call.event_name);
        output["additionalContext"] = json!(answer.for_agent.join("\n"));
    }
    if !answer.for_person.is_empty() {
        json["systemMessage"] = json!(answer.for_person.join("\n"));
    }
    json
}

pub fn refusal(reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    }})
}

/// Files a subagent's call under its parent's session. This is for a harness in which a subagent
/// has a session of its own, and names its parent's.
pub fn join_parent(payload: &Payload, call: &mut Call) {
    let Some(parent) = payload.text("parent_agent_id") else {
        return;
    };
    call.agent = Some(std::mem::replace(&mut call.session, parent));
    call.agent_has_session = true;
    if call.event == Event::Prompt {
        call.delegates_to.clone_from(&call.agent);
    }
}

pub fn with_home_expanded(path: String) -> String {
    match path.strip_prefix('~') {
        Some(rest) if rest.chars().next().is_none_or(std::path::is_separator) => {
            format!("{}{rest}", platform::home().display())
        }
        _ => path,
    }
}

/// Returns the id that follows a label, in what a tool told the model.
pub fn id_after(label: &str, text: &str) -> Option<String> {
    let (_, rest) = text.split_once(label)?;
    let id = rest.split([' ', '\n', '>', ')']).next()?;
    Some(id.to_owned()).filter(|id| !id.is_empty())
}

/// Says whether a file is in `plans/` or `projects/*/memory/` of a harness's user folder.
pub fn is_plan_or_memory(file: &Path, user_folder: &Path) -> bool {
    file.strip_prefix(user_folder).is_ok_and(|inside| {
        let is_memory = inside.iter().nth(2) == Some("memory".as_ref());
        inside.starts_with("plans") || (inside.starts_with("projects") && is_memory)
    })
}

pub fn sample_payload(event: &str, tool: &str, command: &str, folder: &Path) -> Value {
    json!({
        "hook_event_name": event,
        "cwd": folder.to_string_lossy(),
        "tool_name": tool,
        "tool_input": {"command": command},
    })
}

/// Returns the dialect of the person's own shell, which the first of these variables names.
/// On Windows they are not read, and it is `on_windows`.
pub fn persons_dialect(variables: &[&str], on_windows: Dialect) -> Dialect {
    if platform::PATHS.is_windows {
        return on_windows;
    }
    let shell = variables
        .iter()
        .find_map(|name| platform::path_variable(name));
    Dialect::of_unix_shell(&shell.unwrap_or_default().to_string_lossy())
}
