//! The store's readers, on a sample state with one file damaged. They may fail, but never panic.
//!
//! It is built into the library, as it needs what that keeps private.

use crate::hook::{self, Context};
use crate::repo::{config, project::Project};
use crate::review::{Choice, Journal};
use crate::store::Store;
use crate::{harness, platform};
use anyhow::Result;
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

struct Sample {
    folder: tempfile::TempDir,
    files: Vec<(PathBuf, Vec<u8>)>,
}

static SAMPLE: LazyLock<Sample> = LazyLock::new(|| Sample::new().expect("the sample is made"));

/// The first bytes pick a file, a place in it and a length. The rest replaces that part.
pub fn read_damaged(input: &[u8]) {
    let &[file, high, low, length, ref replacement @ ..] = input else {
        return;
    };
    let (path, original) = &SAMPLE.files[usize::from(file) % SAMPLE.files.len()];
    let start = usize::from(u16::from_be_bytes([high, low])) % (original.len() + 1);
    let end = original.len().min(start + usize::from(length));
    let damaged = [&original[..start], replacement, &original[end..]];
    fs::write(path, damaged.concat()).unwrap();
    read_all(&Project::find(SAMPLE.folder.path())).ok();
    // A damaged database is replaced, along with its log.
    for (path, original) in &SAMPLE.files {
        fs::write(path, original).unwrap();
    }
}

fn read_all(project: &Project) -> Result<()> {
    let (store, config) = (Store::of(project), config::load(&project.root));
    let snapshot = store.snapshot(&project.id_of(&project.checkout))?;
    for (path, _) in snapshot.entries() {
        snapshot.get(&path.into());
        snapshot.listing(&path.into());
    }
    snapshot.listing(&Default::default());
    store.sessions()?;
    store.pending_calls()?;
    store.switches()?;
    store.unfinished(usize::MAX, |_| true)?;

    let journal = Journal::open(&store, project, &config);
    journal.unfiled()?;
    journal.unowned(&journal.touched()?)?;
    for id in store.work_ids()? {
        let work = journal.work(id)?;
        serde_json::to_vec(&work)?;
        journal.diff(&[&work], &mut journal.select(&[&work], &Choice::default())?)?;
    }
    Ok(())
}

impl Sample {
    /// Today's stored format, and a call in progress with its snapshot.
    fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let root = folder.path();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
        let run = |line: &str| {
            let mut shell = platform::shell_command(line);
            succeed(shell.current_dir(root).env("FIXTURES", &fixtures))
        };
        run(
            r#"git init -q && mkdir web && touch a.txt web/b && cp -R "$FIXTURES/state-v3" .git/workgate"#,
        )?;
        let input = json!({"command": "make && workgate end"});
        let payload =
            json!({"session_id": "s1", "cwd": root, "tool_name": "Bash", "tool_input": input});
        let received = harness::decode(payload.to_string().as_bytes(), None)?;
        hook::run(&Context::load(&received.call), received.tool);

        let mut files = Vec::new();
        gather(&root.join(".git/workgate"), &mut files)?;
        files.sort();
        read_all(&Project::find(root))?;
        Ok(Self { folder, files })
    }
}

fn succeed(command: &mut Command) -> Result<()> {
    anyhow::ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}

fn gather(folder: &Path, files: &mut Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            gather(&path, files)?;
        } else {
            files.push((path.clone(), fs::read(path)?));
        }
    }
    Ok(())
}
