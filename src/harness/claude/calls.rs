//! What Claude Code's transcript says of a call. No event follows Esc, so only this can tell
//! whether the call had begun.

use crate::harness::settings::items;
use crate::harness::transcript::Recent;
use crate::model::call::Logged;
use jiff::Timestamp;
use serde_json::Value;
use std::path::Path;

/// The type of the line that is written once a call has been allowed.
const STARTED: &str = "call-started";

/// Returns what a transcript says of the call with this id. A subagent has a transcript of its own.
pub fn logged(transcript: &Path, agent: Option<&str>, id: &str) -> Logged {
    let of_subagent = agent.map(|agent| {
        transcript
            .with_extension("")
            .join(format!("subagents/agent-{agent}.jsonl"))
    });
    let recent = Recent::of(of_subagent.as_deref().unwrap_or(transcript));
    let lines: Vec<Value> = recent.mentioning(id).collect();
    if lines
        .iter()
        .any(|line| line["type"] == "declined-call" && line["call"]["id"] == id)
    {
        return Logged::NeverRan;
    }

    let start = lines
        .iter()
        .find(|line| line["type"] == STARTED && line["toolUseId"] == id);
    let end = lines
        .iter()
        .find_map(|line| Some((line, result_for(id, line)?)));
    match (start, end) {
        (_, Some((line, _))) if line["toolDenialBeforeRun"] == true => Logged::NeverRan,
        (_, Some((line, result)))
            if start.is_some()
                || result["is_error"] != true
                || line["toolCallEnded"].is_string() =>
        {
            Logged::Ran {
                from: start.and_then(time_of),
                until: time_of(line),
                took: None,
            }
        }
        (Some(start), _) => {
            time_of(start).map_or(Logged::Nothing, |since| Logged::Running { since })
        }
        (None, Some(_)) if logs_starts(&recent) => Logged::NeverRan,
        (None, None) if logs_starts(&recent) => Logged::NotStarted,
        (None, _) => Logged::Nothing,
    }
}

/// Says whether this version of Claude Code logs the start of each call.
fn logs_starts(recent: &Recent) -> bool {
    recent
        .mentioning(STARTED)
        .any(|line| line["type"] == STARTED)
}

fn result_for<'l>(id: &str, line: &'l Value) -> Option<&'l Value> {
    let mut blocks = items(&line["message"]["content"]).iter();
    blocks.find(|block| block["type"] == "tool_result" && block["tool_use_id"] == id)
}

fn time_of(line: &Value) -> Option<Timestamp> {
    line["timestamp"].as_str()?.parse().ok()
}
