//! State that lies in an earlier place or format: finding it, and clearing it away.

use crate::model::digest;
use crate::platform;
use crate::repo::git::Git;
use crate::repo::project::Project;
use crate::store::database::{DATABASE, SIDE_FILES};
use crate::store::disk::Disk;
use crate::store::lock;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};

/// What formats 1 and 2 had in the place of the database.
const LOGS: [&str; 7] = [
    "work",
    "changes",
    "unfiled",
    "held",
    "touches",
    "index.json",
    "imported.jsonl",
];
/// Format 1's caches.
const SCRATCH: [&str; 4] = [
    "baselines",
    "scan-gave-up",
    "calls.jsonl",
    "calls.old.jsonl",
];
/// What `.workgate/state/` holds besides format 1.
const NOT_FORMAT_1: [&str; 2] = ["2", ".gitignore"];

/// A folder in which old state may lie.
pub struct Source {
    pub disk: Disk,
    pub kind: SourceKind,
}

/// Which format a source has, and where it lies.
#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    /// Format 2, in the folder that the database belongs in.
    InPlace,
    /// Format 2 or 3, from before the project had a `.git` or a `.workgate`.
    Elsewhere,
    Format1,
}

impl Source {
    /// Returns the places in which state may lie, the likeliest to be the latest first.
    pub fn all_for(project: &Project) -> Vec<Self> {
        let mut sources = Vec::new();
        for (folders, kind) in [
            (vec![project.state_folder()], SourceKind::InPlace),
            (project.former_state_folders(), SourceKind::Elsewhere),
            (project.format_1_folders(), SourceKind::Format1),
        ] {
            let disks = folders.into_iter().map(Disk::new);
            sources.extend(disks.map(|disk| Self { disk, kind }));
        }
        sources
    }

    pub fn folder(&self) -> &Path {
        &self.disk.folder
    }

    pub fn has_state(&self) -> bool {
        // If git's index cannot be read, moving in fails and says so.
        self.names().map_or(true, |names| !names.is_empty())
    }

    /// Returns the paths by which a person finds the old state.
    pub fn shown(self) -> Vec<PathBuf> {
        if self.kind != SourceKind::InPlace {
            return vec![self.disk.folder];
        }
        let logs = LOGS.iter().map(|name| self.disk.path(name));
        logs.filter(|path| path.exists()).collect()
    }

    /// Returns the names of the old state's files, from its folder and in order.
    ///
    /// It leaves out what git tracks, which came with a clone and is a stranger's, and links, which
    /// lead to someone else's.
    pub fn names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let entries = self.disk.path(&folder).read_dir();
            for entry in entries.into_iter().flatten().flatten() {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                match entry.file_type() {
                    _ if !self.is_own(&name) => {}
                    Ok(kind) if kind.is_dir() => folders.push(name + "/"),
                    Ok(kind) if kind.is_file() => names.push(name),
                    _ => {}
                }
            }
        }
        if names.is_empty() || self.disk.is_linked() {
            return Ok(Vec::new());
        }

        let is_in_tree = self
            .folder()
            .ancestors()
            .any(|folder| folder.ends_with(".workgate"));
        if is_in_tree && let Some(git) = Git::open(self.folder(), &Default::default())? {
            git.index()?;
            names.retain(|name| is_untracked(&git, name));
        }
        names.sort_unstable();
        Ok(names)
    }

    fn is_own(&self, name: &str) -> bool {
        match self.kind {
            SourceKind::InPlace => LOGS.contains(&top_of(name)) && !name.contains(".damaged-"),
            SourceKind::Elsewhere => true,
            SourceKind::Format1 => !NOT_FORMAT_1.contains(&name),
        }
    }

    /// Moves the files that are still in use to `own`, and removes those that the database
    /// replaces.
    ///
    /// A log with anything that could not be read is set aside there, and not removed.
    pub fn empty_into(&self, own: &Disk) -> Result<()> {
        for name in self.names()? {
            let path = self.disk.path(&name);
            let top = top_of(&name);
            let is_replaced = [&LOGS[..], &SCRATCH, &lock::ALL, &SIDE_FILES, &[DATABASE]]
                .concat()
                .contains(&top);
            let is_damaged =
                name.contains(".damaged-") || !super::logs::is_sound(&self.disk, &name);
            if is_damaged || !is_replaced {
                platform::move_if_absent(&path, &own.prepare(&name)?)
                    .with_context(|| format!("cannot move {}", path.display()))?;
            }
            if is_damaged && !name.contains(".damaged-") {
                own.set_aside(
                    &own.path(&name),
                    "all that could be read of it was taken in",
                )?;
            }
            platform::failure_point("clear-old-state")?;
            fs::remove_file(&path).ok();
        }

        self.remove_empty_folders("");
        if self.kind != SourceKind::InPlace {
            fs::remove_dir(self.folder()).ok();
        }
        let mut folders = self.folder().ancestors().take(2);
        if let Some(in_tree) = folders.find(|folder| folder.ends_with(".workgate/state")) {
            remove_from_tree(in_tree);
        }
        Ok(())
    }

    fn remove_empty_folders(&self, below: &str) {
        for name in self.disk.list(below) {
            let name = format!("{below}{name}");
            let path = self.disk.path(&name);
            if self.is_own(&name)
                && path
                    .symlink_metadata()
                    .is_ok_and(|metadata| metadata.is_dir())
            {
                self.remove_empty_folders(&(name + "/"));
                fs::remove_dir(path).ok();
            }
        }
    }
}

/// Returns the name that format 2 gave to a checkout's snapshot.
pub fn snapshot_file(checkout: &Path) -> String {
    format!("snapshots/{}", digest(&[&checkout.to_string_lossy()]))
}

/// Returns the first component of a file's name.
pub fn top_of(name: &str) -> &str {
    name.split('/').next().unwrap_or_default()
}

/// Removes an emptied `.workgate/state/` from the working tree. `.workgate/` goes too if that
/// leaves it empty, unless it is what marks the project.
fn remove_from_tree(state: &Path) {
    let entries = state.read_dir().into_iter().flatten().flatten();
    let names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    let git = Git::open(state, &Default::default()).ok().flatten();
    if names == [".gitignore"] && git.is_some_and(|git| is_untracked(&git, ".gitignore")) {
        fs::remove_file(state.join(".gitignore")).ok();
    }
    fs::remove_dir(state).ok();
    let own = state.with_file_name("");
    if own.with_file_name(".git").exists() {
        fs::remove_dir(own).ok();
    }
}

fn is_untracked(git: &Git, name: &str) -> bool {
    git.tracks(&name.into()).is_ok_and(|is_tracked| !is_tracked)
}
