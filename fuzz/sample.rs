//! A project with a sample state, of which one file at a time is damaged.

use crate::platform;
use crate::repo::{config, project::Project};
use crate::review::{Choice, Journal};
use crate::store::Store;
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// Files by their paths, with their bytes.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

/// Makes a git project, and copies a folder of `fixtures/` to `state` in it.
pub fn project_with(fixture: &str, state: &str) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let mut shell = platform::shell_command(
        r#"git init -q && mkdir -p web "$STATE" && touch a.txt web/b && cp -R "$SAMPLE"/. "$STATE""#,
    );
    shell
        .current_dir(&folder)
        .env("SAMPLE", fixtures.join(fixture))
        .env("STATE", state);
    ensure!(shell.status()?.success(), "{shell:?} failed");
    Ok(folder)
}

/// Returns every file below a folder, in order.
pub fn files_in(folder: &Path) -> Result<Files> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_in(&path)?);
        } else {
            files.push((path.clone(), fs::read(path)?));
        }
    }
    files.sort();
    Ok(files)
}

/// Writes the files as they were.
pub fn put_back(files: &Files) -> Result<()> {
    for (path, original) in files {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, original)?;
    }
    Ok(())
}

/// Damages one file. The input's first bytes pick it, a place in it and a length, and the rest
/// replaces that part.
pub fn damage(files: &Files, input: &[u8]) -> Result<()> {
    let &[file, high, low, length, ref replacement @ ..] = input else {
        return Ok(());
    };
    let (path, original) = &files[usize::from(file) % files.len()];
    let start = usize::from(u16::from_be_bytes([high, low])) % (original.len() + 1);
    let end = original.len().min(start + usize::from(length));
    Ok(fs::write(
        path,
        [&original[..start], replacement, &original[end..]].concat(),
    )?)
}

/// Reads all that is stored of a project.
pub fn read_all(project: &Project) -> Result<()> {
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
