//! Gemini CLI.

use super::wire::{Input, Payload};
use crate::model::call::{Event, Tool};
use serde_json::{Value, json};

pub(super) fn recognises(payload: &Payload) -> bool {
    payload
        .hook_event_name
        .text()
        .and_then(|name| event(&name))
        .is_some()
        || payload.transcript_path.raw().contains("/.gemini/")
}

pub(super) fn event(name: &str) -> Option<Event> {
    Some(match name {
        "BeforeTool" => Event::BeforeTool,
        // It also follows a tool that failed.
        "AfterTool" => Event::AfterTool {
            completed: false,
            took: None,
        },
        "BeforeAgent" => Event::Prompt,
        "AfterAgent" | "BeforeModel" | "AfterModel" | "BeforeToolSelection" | "PreCompress" => {
            Event::Other
        }
        _ => return None,
    })
}

pub(super) fn tool(name: &str, input: &Input) -> Option<Tool> {
    match name {
        "write_file" | "replace" => input.file(name, "file_path"),
        "run_shell_command" => input.shell("command", input.get("is_background") == Some(true)),
        _ => None,
    }
}

/// Claude Code's nested form does not block here.
pub(super) fn refusal(reason: &str) -> Value {
    json!({"decision": "deny", "reason": reason})
}
