//! The little that is read from a harness's transcript: its first line, or its last ones.

use crate::platform;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// Single lines of 57 KB are common, and a tool's result can be far longer.
const READ_AT_MOST: u64 = 4 << 20;

/// A Codex child thread names its parent in line 1. Later lines may repeat the parent's own header.
pub fn has_parent_thread(transcript: &Path) -> bool {
    let mut line = String::new();
    let read = platform::open_to_read(transcript)
        .and_then(|file| BufReader::new(file.take(READ_AT_MOST)).read_line(&mut line));
    let header = || serde_json::from_str::<Value>(&line).unwrap_or_default();
    let parents = [
        "/payload/parent_thread_id",
        "/payload/source/subagent/thread_spawn/parent_thread_id",
    ];
    read.is_ok()
        && line.contains("parent_thread_id")
        && parents
            .iter()
            .any(|at| header().pointer(at).is_some_and(Value::is_string))
}

#[derive(Debug, Default, PartialEq)]
pub struct Usage {
    pub model: Option<String>,
    pub tokens: Option<u64>,
    pub window: Option<u64>,
}

pub fn usage(transcript: &Path) -> Usage {
    let mut tail = Vec::new();
    let read = platform::open_to_read(transcript).and_then(|mut file| {
        file.seek(SeekFrom::Start(
            file.metadata()?.len().saturating_sub(READ_AT_MOST),
        ))?;
        file.read_to_end(&mut tail)
    });
    let mut usage = Usage::default();
    let lines = tail.rsplit(|&byte| byte == b'\n').filter(|_| read.is_ok());
    for line in lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
        let (message, payload) = (&line["message"], &line["payload"]);
        let (model, tokens) = match line["type"].as_str() {
            // Claude Code puts its own errors in the transcript as replies of a made-up model.
            Some("assistant")
                if line["isSidechain"] != true && message["model"] != "<synthetic>" =>
            {
                let parts = [
                    "input_tokens",
                    "cache_creation_input_tokens",
                    "cache_read_input_tokens",
                    "output_tokens",
                ];
                (
                    message["model"].as_str(),
                    parts
                        .iter()
                        .filter_map(|part| message["usage"][part].as_u64())
                        .reduce(u64::saturating_add),
                )
            }
            Some("system") if line["subtype"] == "compact_boundary" => (
                None,
                line["compactMetadata"]["postTokens"].as_u64().or(Some(0)),
            ),
            Some("turn_context") => (payload["model"].as_str(), None),
            Some("event_msg") if payload["type"] == "token_count" => {
                usage.window = usage
                    .window
                    .or(payload["info"]["model_context_window"].as_u64());
                (
                    None,
                    payload["info"]["last_token_usage"]["total_tokens"].as_u64(),
                )
            }
            _ => continue,
        };
        usage.model = usage.model.or(model.map(String::from));
        usage.tokens = usage.tokens.or(tokens);
        if usage.model.is_some() && usage.tokens.is_some() {
            break;
        }
    }
    usage
}
