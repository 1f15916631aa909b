//! Codex. Today it sends only `Bash` and `apply_patch {command}`; the other shapes are its model-side and older ones.

use super::wire::{Input, Payload};
use crate::model::call::Tool;
use crate::platform;
use std::path::PathBuf;

pub(super) fn recognises(payload: &Payload) -> bool {
    let own_tool = |name: String| {
        matches!(
            name.as_str(),
            "apply_patch" | "exec_command" | "shell" | "shell_command"
        )
    };
    payload.turn_id.is_present()
        || payload.transcript_path.raw().contains("/rollout-")
        || payload.tool_name.text().is_some_and(own_tool)
}

pub(super) fn tool(name: &str, input: &Input) -> Option<Tool> {
    match name {
        "apply_patch" => input
            .text("command")
            .or_else(|| input.text("input"))
            .map(Tool::Patch),
        "exec_command" => input.shell("cmd", false),
        "shell" | "shell_command" => input.shell("command", false),
        _ => None,
    }
}

pub fn user_folder() -> PathBuf {
    platform::path_variable("CODEX_HOME").unwrap_or_else(|| platform::home().join(".codex"))
}
