//! The store's readers, on a sample state with one file damaged. They may fail, but never panic.

use super::sample::{self, Files};
use crate::harness;
use crate::hook::{self, Context};
use crate::repo::project::Project;
use anyhow::Result;
use serde_json::json;
use std::sync::LazyLock;
use tempfile::TempDir;

const STATE: &str = ".git/workgate";

static SAMPLE: LazyLock<(TempDir, Files)> =
    LazyLock::new(|| make_sample().expect("the sample is made"));

pub fn read_damaged(input: &[u8]) {
    let (folder, files) = &*SAMPLE;
    sample::damage(files, input).unwrap();
    sample::read_all(&Project::find(folder.path())).ok();
    // A damaged database is replaced, along with its log.
    sample::put_back(files).unwrap();
}

/// Makes a project in today's stored format, with a call in progress and its snapshot.
fn make_sample() -> Result<(TempDir, Files)> {
    let folder = sample::project_with("state-v3", STATE)?;
    let root = folder.path();
    let input = json!({"command": "make && workgate end"});
    let payload =
        json!({"session_id": "s1", "cwd": root, "tool_name": "Bash", "tool_input": input});
    let received = harness::decode(payload.to_string().as_bytes(), None)?;
    hook::run(&Context::load(&received.call), received.tool);

    let files = sample::files_in(&root.join(STATE))?;
    sample::read_all(&Project::find(root))?;
    Ok((folder, files))
}
