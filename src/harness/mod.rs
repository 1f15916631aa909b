//! Each harness's JSON, in and out. Nothing else knows a payload's fields.

mod buffer;
pub mod claude;
pub mod codex;
mod gemini;
pub mod transcript;
mod wire;

use crate::model::call::{Answer, Call, Event, Harness, MANUAL_SESSION, Tool};
use crate::model::limits::{PATH_BYTES, PAYLOAD_BYTES};
use crate::platform;
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::io::Read;
use std::path::PathBuf;
use wire::{Input, Payload};

/// Reads one payload. With no harness named, its shape tells which sent it.
pub fn read(source: impl Read, named: Option<Harness>) -> Result<(Call, Tool)> {
    let buffer =
        buffer::Buffer::read(source, PAYLOAD_BYTES + 1).context("cannot read the payload")?;
    let bytes = buffer.bytes();
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if bytes.len() <= PAYLOAD_BYTES {
        return understand(&Payload::parse(&text)?, named);
    }
    // Harnesses name the session and the event before the tool's input, so the start is enough for the remedy to work.
    let start = text
        .split_once("\"tool_input\"")
        .map(|(start, _)| format!("{start}\"tool_input\":null}}"));
    let mut payload = start
        .as_deref()
        .and_then(|start| Payload::parse(start).ok())
        .unwrap_or_default();
    payload.tool_name = wire::Field::of("\"\"");
    Ok((understand(&payload, named)?.0, Tool::TooLarge))
}

fn understand(payload: &Payload, named: Option<Harness>) -> Result<(Call, Tool)> {
    let name = payload.hook_event_name.text();
    let harness = match named {
        Some(harness) => harness,
        None if gemini::recognises(payload) => Harness::Gemini,
        None if codex::recognises(payload) => Harness::Codex,
        None => Harness::Claude,
    };
    if harness != Harness::Gemini && claude::is_from_another_harness(payload) {
        bail!("this payload is from a harness that workgate does not support");
    }
    let event_name = name.unwrap_or_else(|| "PreToolUse".into());
    let event = claude::event(&event_name, payload).or_else(|| gemini::event(&event_name));
    let event = event.with_context(|| format!("unknown event {event_name:?}"))?;
    let no_input = Input::default();
    let input = payload.tool_input.as_ref().unwrap_or(&no_input);
    let tool = match event {
        Event::BeforeTool | Event::AfterTool { .. } => tool(
            &payload
                .tool_name
                .get::<String>()
                .context("the payload has no tool_name")?,
            input,
        ),
        _ => Tool::Harmless,
    };

    let here = platform::working_folder;
    let path = |text: String| {
        Some(PathBuf::from(text)).filter(|path| path.as_os_str().len() <= PATH_BYTES)
    };
    let cwd = payload.cwd.text().and_then(path);
    let cwd = cwd.map_or_else(here, |cwd| {
        if cwd.is_absolute() {
            cwd
        } else {
            here().join(cwd)
        }
    });
    let anchor = match harness {
        Harness::Claude => platform::path_variable("CLAUDE_PROJECT_DIR"),
        // Codex's `cwd` follows a command's `workdir` anywhere, while the hook runs in the session's folder.
        Harness::Codex => payload.turn_id.text().map(|_| here()),
        Harness::Gemini => None,
    };
    let workdir = input.text("workdir").or_else(|| input.text("dir_path"));
    let workdir = workdir
        .and_then(path)
        .filter(|_| matches!(tool, Tool::Shell { .. } | Tool::Patch(_)));
    let session = payload
        .session_id
        .text()
        .unwrap_or_else(|| MANUAL_SESSION.into());
    let id = payload.tool_use_id.text();
    let call = Call {
        harness,
        event,
        event_name,
        key: match &id {
            Some(id) => crate::model::digest(&[&session, id]),
            None => crate::model::digest(
                &[&[session.as_str()], &payload.distinguishing_text()[..]].concat(),
            ),
        },
        from_harness: id.is_some() || payload.timestamp.is_present(),
        session,
        agent: payload.agent_id.text(),
        anchor: anchor.unwrap_or_else(|| cwd.clone()),
        folder: workdir.map_or(cwd.clone(), |workdir| cwd.join(workdir)),
        transcript: payload.transcript_path.text().map(PathBuf::from),
        model: payload.model.text(),
        context_window: payload
            .context_window
            .get::<Value>()
            .and_then(|it| it["context_window_size"].as_u64()),
        planning: payload.permission_mode.text().as_deref() == Some("plan"),
    };
    Ok((call, tool))
}

/// Every harness's tool names are understood from any other. Input that cannot be read is harmless.
fn tool(name: &str, input: &Input) -> Tool {
    if name.starts_with("mcp_") {
        return Tool::Mcp {
            name: name.into(),
            input: input.short_fields(),
        };
    }
    [claude::tool, codex::tool, gemini::tool]
        .iter()
        .find_map(|tool| tool(name, input))
        .unwrap_or(Tool::Harmless)
}

/// Whether words for the agent would reach it in the answer to this call.
pub fn can_tell(call: &Call) -> bool {
    match call.event {
        Event::SessionEnd | Event::Other => false,
        Event::BeforeTool => call.harness != Harness::Gemini,
        _ => true,
    }
}

/// Codex says nothing after a command that outlives its call, unless the model comes back for its output.
pub fn may_not_report(call: &Call) -> bool {
    call.harness == Harness::Codex
}

pub fn write(call: &Call, answer: &Answer) -> Value {
    let mut reply = json!({});
    match (&answer.refusal, call.harness) {
        (None, _) => {}
        (Some(reason), Harness::Gemini) => reply = gemini::refusal(reason),
        (Some(reason), _) => reply = claude::refusal(reason),
    }
    if !answer.for_agent.is_empty() && can_tell(call) {
        reply["hookSpecificOutput"]["hookEventName"] = json!(call.event_name);
        reply["hookSpecificOutput"]["additionalContext"] = json!(answer.for_agent.join("\n"));
    }
    if !answer.for_person.is_empty() {
        reply["systemMessage"] = json!(answer.for_person.join("\n"));
    }
    reply
}

/// A payload that asks to write `file`, and whether an answer refuses it, for trying out an installed hook.
pub fn sample_write(harness: Harness, folder: &std::path::Path) -> (Value, fn(&Value) -> bool) {
    let (event, tool, refuses): (_, _, fn(&Value) -> bool) = match harness {
        Harness::Gemini => ("BeforeTool", "run_shell_command", |answer| {
            answer["decision"] == "deny"
        }),
        _ => ("PreToolUse", "Bash", |answer| {
            answer["hookSpecificOutput"]["permissionDecision"] == "deny"
        }),
    };
    let input = json!({"command": "echo x > sample.txt"});
    (
        json!({"hook_event_name": event, "cwd": folder.to_string_lossy(), "tool_name": tool, "tool_input": input}),
        refuses,
    )
}
