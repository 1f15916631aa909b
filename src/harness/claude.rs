//! Claude Code. Codex took its events and its refusal from here.

use super::wire::{Input, Payload};
use crate::model::call::{Event, Tool};
use crate::platform;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::time::Duration;

const OTHER_EVENTS: &str = "Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact Notification \
    PermissionRequest PostToolBatch CwdChanged TaskCreated TaskCompleted";

pub(super) fn event(name: &str, payload: &Payload) -> Option<Event> {
    let took = || payload.duration_ms.get().map(Duration::from_millis);
    Some(match name {
        "PreToolUse" => Event::BeforeTool,
        "PostToolUse" => Event::AfterTool {
            completed: true,
            took: took(),
        },
        "PostToolUseFailure" => Event::AfterTool {
            completed: false,
            took: took(),
        },
        "SessionStart" => Event::SessionStart,
        // A background task that ends also arrives as a prompt, but brings no new task.
        "UserPromptSubmit" if payload.prompt.raw().starts_with("\"<task-notification>") => {
            Event::Other
        }
        "UserPromptSubmit" => Event::Prompt,
        "SessionEnd" => Event::SessionEnd,
        _ if OTHER_EVENTS.split(' ').any(|other| other == name) => Event::Other,
        _ => return None,
    })
}

pub(super) fn tool(name: &str, input: &Input) -> Option<Tool> {
    match name {
        "Write" | "Edit" | "MultiEdit" => input.file(name, "file_path"),
        "NotebookEdit" => input.file(name, "notebook_path"),
        "Bash" => input.shell("command", input.get("run_in_background") == Some(true)),
        "Monitor" => input.shell("command", true),
        "PowerShell" => Some(Tool::Opaque { name: name.into() }),
        _ => None,
    }
}

pub(super) fn refusal(reason: &str) -> Value {
    json!({"hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    }})
}

/// Cursor and Copilot CLI run the hooks in Claude Code's settings. Copilot's payloads differ only by a timestamp and
/// by lacking an id for the call.
pub(super) fn is_from_another_harness(payload: &Payload) -> bool {
    let from_copilot = payload.timestamp.is_present()
        && !payload.tool_use_id.is_present()
        && !payload.transcript_path.is_present();
    payload.cursor_version.is_present() || payload.conversation_id.is_present() || from_copilot
}

pub fn user_folder() -> PathBuf {
    platform::path_variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| platform::home().join(".claude"))
}

/// The settings files that Claude Code loads, the strongest first.
pub fn settings_files(project: &Path) -> [PathBuf; 3] {
    [
        project.join(".claude/settings.local.json"),
        project.join(".claude/settings.json"),
        user_folder().join("settings.json"),
    ]
}

/// Plans and memory. They lie in a project that holds the user's folder, or where `plansDirectory` says.
pub fn is_own_file(file: &Path, project: &Path, planning: bool) -> bool {
    if let Ok(inside) = file.strip_prefix(user_folder()) {
        return inside.starts_with("plans")
            || (inside.starts_with("projects")
                && inside.iter().nth(2).is_some_and(|name| name == "memory"));
    }
    let plans_folder = |settings: &PathBuf| {
        let settings: Value = serde_json::from_str(&platform::read_text(settings).ok()??).ok()?;
        Some(project.join(settings["plansDirectory"].as_str()?))
    };
    // Settings can also come from a flag or a policy that the hook cannot see; plan mode is then the only sign.
    let holds_plans = |folder: &Path| match settings_files(project).iter().find_map(plans_folder) {
        Some(plans) => plans == folder && (planning || folder != project),
        None => planning && folder.ends_with("plans"),
    };
    file.extension().is_some_and(|extension| extension == "md")
        && file.parent().is_some_and(holds_plans)
}
