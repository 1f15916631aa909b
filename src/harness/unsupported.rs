//! Programs that run the hooks of a harness that we gate, and are not gated themselves.
//!
//! Each has its own tools and its own answers, so to take it for that harness would refuse some
//! writes, miss others, and offer a remedy that may not work.

use super::Payload;
use std::error::Error;
use std::fmt;

/// The error for a payload from a program that is not gated, with that program's title.
#[derive(Debug)]
pub struct UnsupportedHarness(&'static str);

impl UnsupportedHarness {
    /// Returns the unsupported harness that sent a payload, if one did.
    pub fn who_sent(payload: &Payload) -> Option<Self> {
        let title = if payload.has("cursor_version") || payload.has("conversation_id") {
            "Cursor"
        } else if is_from_vs_code(payload) {
            "VS Code"
        } else if is_from_droid(payload) {
            "Droid"
        } else if payload.has("taskId") {
            "Cline"
        } else {
            return None;
        };
        Some(Self(title))
    }
}

fn is_from_vs_code(payload: &Payload) -> bool {
    payload.raw("tool_use_id").contains("__vscode")
        || (payload.has("timestamp") && payload.transcript_folder() == "transcripts")
}

fn is_from_droid(payload: &Payload) -> bool {
    let tool = payload.text("tool_name").unwrap_or_default();
    let transcript = payload.text("transcript_path").unwrap_or_default();
    ["Execute", "Create", "ApplyPatch"].contains(&tool.as_str())
        || transcript
            .replace('\\', "/")
            .contains("/.factory/sessions/")
}

impl fmt::Display for UnsupportedHarness {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self(title) = self;
        write!(
            formatter,
            "this payload is from {title}, which is not gated"
        )
    }
}

impl Error for UnsupportedHarness {}
