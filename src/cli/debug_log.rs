//! A line for each run of the hook, in the file that `WORKGATE_DEBUG_LOG` names.
//!
//! The gate fails open, so this is how to tell a pass that was meant from one that was not.

use super::output::warn;
use crate::model::call::{Call, Tool};
use crate::observe::Explanation;
use crate::platform::{self, Links};
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

const VARIABLE: &str = "WORKGATE_DEBUG_LOG";

/// The record of one run of the hook, filled in as far as the hook gets. Like the journal, it holds
/// no command line.
#[derive(Default, Serialize)]
pub struct HookRun {
    harness: Option<&'static str>,
    event: Option<String>,
    session: Option<String>,
    tool: Option<&'static str>,
    pub decision: &'static str,
    pub why: String,
    pub notices: Vec<String>,
    pub filings: Vec<Explanation>,
}

#[derive(Serialize)]
struct Line<'r> {
    at: Timestamp,
    ms: f64,
    #[serde(flatten)]
    run: &'r HookRun,
}

impl HookRun {
    pub fn received(&mut self, call: &Call, tool: &Tool) {
        self.harness = call.harness;
        self.event = Some(call.event_name.clone());
        self.session = Some(call.session.clone());
        self.tool = match tool {
            Tool::Harmless => None,
            Tool::Opaque { .. } => Some("unknown"),
            Tool::File { .. } => Some("file"),
            Tool::Patch(_) => Some("patch"),
            Tool::Shell { .. } => Some("shell"),
            Tool::Mcp { .. } => Some("mcp"),
            Tool::TooLarge => Some("too large"),
        };
    }

    /// Appends this run to the debug log, if there is one.
    pub fn log(&self, began: Instant) {
        let Some(path) = platform::path_variable(VARIABLE) else {
            return;
        };
        let line = Line {
            at: Timestamp::now(),
            ms: began.elapsed().as_micros() as f64 / 1000.0,
            run: self,
        };
        if let Err(fault) = append(&path, &line) {
            warn(&format!("cannot write the file in {VARIABLE}: {fault:#}"));
        }
    }
}

/// Appends a line in one write, since hooks run side by side.
fn append(path: &Path, line: &Line) -> Result<()> {
    let text = serde_json::to_string(line)? + "\n";
    let mut appending = File::options();
    appending.append(true).create(true);
    let mut file = platform::open_regular(path, &mut appending, Links::Follow)?;
    Ok(file.write_all(text.as_bytes())?)
}
