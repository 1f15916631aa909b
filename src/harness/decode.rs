//! From the bytes on stdin to a call.

use super::common::call_key;
use super::{ALL, Harness, Payload, UnsupportedHarness};
use crate::model::call::{Call, Event, MANUAL_SESSION, Tool};
use crate::model::digest;
use crate::model::limits::{PATH_BYTES, PAYLOAD_BYTES};
use crate::platform;
use anyhow::{Context, Result};
use serde_json::Value;
use std::io::Read;
use std::path::PathBuf;

/// Room for most payloads, so that one system call reads them.
const USUAL_PAYLOAD_BYTES: usize = 16 << 10;

/// A decoded payload, and the harness that sent it.
pub struct Received {
    pub harness: &'static dyn Harness,
    pub call: Call,
    pub tool: Tool,
}

/// Reads one payload. With no harness named, its shape tells which sent it.
pub fn decode(source: impl Read, named: Option<&'static dyn Harness>) -> Result<Received> {
    let mut bytes = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
    source
        .take(PAYLOAD_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .context("cannot read the payload")?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let is_whole = bytes.len() <= PAYLOAD_BYTES;
    let head;
    let payload = if is_whole {
        Payload::parse(&text)?
    } else {
        head = before_tool_input(&text);
        Payload::parse(&head).unwrap_or_default()
    };

    if let Some(unsupported) = UnsupportedHarness::who_sent(&payload) {
        return Err(unsupported.into());
    }
    let harness = sender(&payload, named);
    let mut call = read_call(harness, &payload)?;
    harness.complete(&payload, &mut call);

    let tool = match call.event {
        _ if !is_whole => Tool::TooLarge,
        Event::BeforeTool | Event::Asked | Event::AfterTool { .. } => {
            read_tool(harness, &payload, &call)?
        }
        _ => Tool::Harmless,
    };
    call.gist = tool.gist();
    if matches!(tool, Tool::Shell { .. } | Tool::Patch(_))
        && let Some(folder) = folder_argument(harness, &payload)
    {
        call.folder = platform::reach(&call.folder, &folder);
    }
    Ok(Received {
        harness,
        call,
        tool,
    })
}

/// Returns the harness that sent a payload, given the one that the hook's entry names.
fn sender(payload: &Payload, named: Option<&'static dyn Harness>) -> &'static dyn Harness {
    let first = ALL[0];
    let mut candidates = ALL.iter().copied();
    let found = match named {
        None => candidates.find(|harness| harness.recognises(payload)),
        Some(named) if !is_same(named, first) => Some(named),
        Some(_) => {
            candidates.find(|harness| harness.runs_others_entries() && harness.recognises(payload))
        }
    };
    found.unwrap_or(first)
}

fn is_same(one: &dyn Harness, other: &dyn Harness) -> bool {
    one.profile().name == other.profile().name
}

/// Returns the JSON of an oversized payload, up to its `tool_input`. Harnesses name the session and
/// the event first, so this is enough for the remedy to work.
fn before_tool_input(text: &str) -> String {
    let (head, _) = text.split_once("\"tool_input\"").unwrap_or_default();
    format!("{head}\"tool_input\":null}}")
}

/// Returns the harnesses whose names for events and tools are understood from this one, its own
/// first.
fn own_first(harness: &'static dyn Harness) -> impl Iterator<Item = &'static dyn Harness> {
    let others = ALL
        .iter()
        .copied()
        .filter(move |other| harness.shares_names() && other.shares_names());
    [harness].into_iter().chain(others)
}

fn read_call(harness: &'static dyn Harness, payload: &Payload) -> Result<Call> {
    let event_name = payload.text("hook_event_name");
    let event_name = event_name.unwrap_or_else(|| "PreToolUse".into());
    let event = own_first(harness)
        .find_map(|harness| harness.event(&event_name, payload))
        .with_context(|| format!("unknown event {event_name:?}"))?;
    let folder = match payload.text("cwd").filter(|cwd| can_be_path(cwd)) {
        Some(cwd) => platform::reach(&platform::working_folder(), &cwd),
        None => platform::working_folder(),
    };
    let session = payload.text("session_id");
    let session = session.unwrap_or_else(|| MANUAL_SESSION.into());
    let window = payload.get::<Value>("context_window").unwrap_or_default();

    Ok(Call {
        harness: Some(harness.profile().name),
        abilities: harness.profile().abilities,
        event,
        event_name,
        key: key(&session, payload),
        id: payload.text("tool_use_id"),
        gist: String::new(),
        turn: payload
            .text("prompt_id")
            .or_else(|| payload.text("turn_id")),
        batch: keys_of_batch(&session, payload),
        found: None,
        from_harness: payload.text("tool_use_id").is_some() || payload.has("timestamp"),
        session,
        agent: payload.text("agent_id"),
        agent_has_session: false,
        anchor: harness.project_folder(payload).unwrap_or(folder.clone()),
        folder,
        dialect: harness.dialect(payload),
        transcript: payload.text("transcript_path").map(PathBuf::from),
        model: payload.text("model"),
        context_window: window["context_window_size"].as_u64(),
        planning: payload.text("permission_mode").as_deref() == Some("plan"),
        background_task: None,
        delegates_to: None,
        part_of: None,
        notification: None,
    })
}

fn keys_of_batch(session: &str, payload: &Payload) -> Vec<String> {
    let calls = payload.objects("tool_calls");
    let ids = calls.iter().filter_map(|call| call.text("tool_use_id"));
    ids.map(|id| call_key(session, &id)).collect()
}

/// Returns the key by which a call's events, and repeats of them, are matched.
fn key(session: &str, payload: &Payload) -> String {
    if let Some(id) = payload.text("tool_use_id") {
        return call_key(session, &id);
    }
    // With no id, only what it says tells an event from the session's others.
    let distinguishing = ["tool_name", "source", "prompt_id", "turn_id", "prompt"];
    let fields = distinguishing.into_iter().map(|name| payload.raw(name));
    let mut parts = vec![session];
    for raw in fields.chain(payload.tool_input.raw_values()) {
        parts.push(&raw[..raw.floor_char_boundary(4096)]);
    }
    digest(&parts)
}

/// Reads a call's tool. One that is not known, or whose input cannot be read, may do anything.
fn read_tool(harness: &'static dyn Harness, payload: &Payload, call: &Call) -> Result<Tool> {
    let name: String = payload
        .get("tool_name")
        .context("the payload has no tool_name")?;
    let input = &payload.tool_input;
    if own_first(harness).any(|harness| harness.is_harmless(&name)) {
        return Ok(Tool::Harmless);
    }
    let tool = own_first(harness).find_map(|harness| harness.tool(&name, input, call));
    Ok(match tool {
        Some(tool) => tool,
        None if harness.is_mcp(&name) => Tool::Mcp {
            name,
            input: input.short_fields(),
        },
        None => Tool::Opaque { name },
    })
}

fn folder_argument(harness: &'static dyn Harness, payload: &Payload) -> Option<String> {
    own_first(harness)
        .find_map(|harness| harness.folder_of_call(payload))
        .filter(|folder| can_be_path(folder))
}

fn can_be_path(text: &str) -> bool {
    text.len() <= PATH_BYTES
}
