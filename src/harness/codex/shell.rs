//! Which shell runs a command of Codex's. It calls them all `Bash`, so only its transcript tells.
//!
//! This is on the path of every call, so it reads only the two ends of the transcript.

use crate::harness::{Payload, common, transcript};
use crate::model::call::Dialect;
use serde_json::Value;
use std::path::Path;

/// A line has its type within this many bytes.
const HEADING_BYTES: usize = 128;
/// Room for what is logged between a call and its hook.
const BYTES_AFTER_CALL: usize = 16 << 10;

pub fn dialect(payload: &Payload) -> Dialect {
    let shell = payload.text("transcript_path").and_then(|path| {
        let transcript = Path::new(&path);
        shell_of_call(transcript, payload).or_else(|| shell_of_session(transcript))
    });
    shell.map_or_else(common::usual_dialect_of_person, |shell| dialect_of(&shell))
}

/// `shell` is a name or a path. cmd has no dialect of its own, and PowerShell is the nearest.
fn dialect_of(shell: &str) -> Dialect {
    let name = shell.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.to_lowercase();
    match name.trim_end_matches(".exe") {
        "powershell" | "pwsh" | "cmd" => Dialect::PowerShell,
        name => Dialect::of_unix_shell(name),
    }
}

/// The model may ask for another shell, in an argument that the payload leaves out.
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
    let is_call = |line: &&str| line.contains(r#"\"shell\""#) && line.contains(&id);
    let call: Value = serde_json::from_str(tail.lines().find(is_call)?).ok()?;
    let arguments: Value = serde_json::from_str(call["payload"]["arguments"].as_str()?).ok()?;
    arguments["shell"].as_str().map(String::from)
}

/// The first `world_state` has it, which comes before the first `turn_context`.
fn shell_of_session(transcript: &Path) -> Option<String> {
    let is_far_enough = |line: &String| {
        let heading = &line[..line.floor_char_boundary(HEADING_BYTES)];
        heading.contains("\"world_state\"") || heading.contains("\"turn_context\"")
    };
    let state = transcript::lines(transcript).ok()?.find(is_far_enough)?;
    let (_, rest) = state.split_once(r#""shell":""#)?;
    rest.split('"').next().map(String::from)
}
