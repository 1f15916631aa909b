//! Which shell runs a command of Codex's. It calls them all `Bash`, so only its transcript tells.
//!
//! This is on the path of every call, so it reads only the two ends of the transcript.

use crate::harness::{Payload, common, transcript};
use crate::model::call::Dialect;
use serde_json::Value;
use std::path::Path;

/// The length of the start of a line, within which it has its type.
const HEADING_BYTES: usize = 128;
/// Room for what is logged between a call and its hook.
const BYTES_AFTER_CALL: usize = 16 << 10;

/// Returns the dialect of the shell that runs a call.
pub fn dialect(payload: &Payload) -> Dialect {
    let shell = payload.text("transcript_path").and_then(|path| {
        let transcript = Path::new(&path);
        shell_of_call(transcript, payload).or_else(|| shell_of_session(transcript))
    });
    match shell {
        Some(shell) => dialect_of(&shell),
        None => common::persons_dialect(&["SHELL"], Dialect::PowerShell),
    }
}

/// Returns the dialect of a shell, given its name or path. cmd has none of its own, and PowerShell
/// is the nearest.
fn dialect_of(shell: &str) -> Dialect {
    let name = shell.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.to_lowercase();
    match name.trim_end_matches(".exe") {
        "powershell" | "pwsh" | "cmd" => Dialect::PowerShell,
        name => Dialect::of_unix_shell(name),
    }
}

/// Returns the shell that the model asked for, in an argument that the payload leaves out.
fn shell_of_call(transcript: &Path, payload: &Payload) -> Option<String> {
    let command = payload.tool_input.raw("command");
    if command.is_empty() || payload.has("tool_response") {
        return None;
    }
    let id = format!("\"call_id\":{}", payload.raw("tool_use_id"));
    // The command is quoted once more there.
    let bytes = 2 * command.len() + BYTES_AFTER_CALL;
    let tail = transcript::tail(transcript, bytes as u64).ok()?;
    let tail = String::from_utf8_lossy(&tail);

    let line = tail
        .lines()
        .find(|line| line.contains(r#"\"shell\""#) && line.contains(&id))?;
    let call: Value = serde_json::from_str(line).ok()?;
    let arguments: Value = serde_json::from_str(call["payload"]["arguments"].as_str()?).ok()?;
    arguments["shell"].as_str().map(String::from)
}

/// Returns the session's shell. The first `world_state` has it, which comes before the first
/// `turn_context`.
fn shell_of_session(transcript: &Path) -> Option<String> {
    let state = transcript::lines(transcript)
        .ok()?
        .find(|line| is_state_or_context(line))?;
    let (_, rest) = state.split_once(r#""shell":""#)?;
    rest.split('"').next().map(String::from)
}

fn is_state_or_context(line: &str) -> bool {
    let heading = &line[..line.floor_char_boundary(HEADING_BYTES)];
    heading.contains("\"world_state\"") || heading.contains("\"turn_context\"")
}
