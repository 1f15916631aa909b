//! Finding the files that changed while a call ran.
//!
//! A created or changed file shows by its ctime, which no program can set back. A deleted one leaves no time, so a
//! baseline lists the files of the last scan.

use crate::platform::{self, changed_at};
use crate::repo::project;
use crate::store::Journal;
use anyhow::Result;
use ignore::{DirEntry, WalkBuilder, WalkState};
use std::collections::HashSet;

use std::fs;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// While this file exists, no scan is tried.
pub const GAVE_UP: &str = "scan-gave-up";
const BASELINE_HEADER: &[u8] = b"workgate baseline 1\0";

pub struct Change {
    pub path: PathBuf,
    /// Nanoseconds since 1970.
    pub at: i64,
}

pub enum Outcome {
    Changes(Vec<Change>),
    OverBudget,
}

/// When a path last changed. One that is gone takes the time of the nearest folder above it that is left.
pub fn last_change(path: &Path) -> Option<i64> {
    path.ancestors()
        .find_map(|path| fs::symlink_metadata(path).ok())
        .as_ref()
        .map(changed_at)
}

pub fn may_scan(checkout: &Path) -> bool {
    let holds_home = platform::home().starts_with(checkout) || platform::is_home(checkout);
    !holds_home && checkout.parent().is_some() && checkout.is_dir()
}

/// Lists what changed at or after `since`, and brings the baseline up to date.
pub fn scan(journal: &Journal, checkout: &Path, since: i64, budget: Duration) -> Result<Outcome> {
    let name = baseline_name(checkout);
    let stored = journal.read(&name)?.unwrap_or_default();
    let Some(Tree {
        mut files,
        moved_folders,
    }) = walk(checkout, since, budget)
    else {
        return Ok(Outcome::OverBudget);
    };
    files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    let mut listing = BASELINE_HEADER.to_vec();
    files
        .iter()
        .for_each(|file| listing.extend(record(b'+', &file.path)));

    let mut deleted = Vec::new();
    if listing != stored {
        let mut before = baseline(&stored);
        for file in &mut files {
            let is_new = !before.remove(file.path.as_path());
            let moved_with = moved_folders
                .iter()
                .find(|folder| is_new && file.path.starts_with(&folder.path));
            file.at = moved_with.map_or(file.at, |folder| folder.at.max(file.at));
        }
        // A file that is missing from the walk may only have become ignored.
        let gone = before
            .into_iter()
            .filter(|path| fs::symlink_metadata(checkout.join(path)).is_err());
        deleted.extend(gone.filter_map(|path| {
            Some(Change {
                at: last_change(&checkout.join(path))?,
                path: path.into(),
            })
        }));
        journal.replace(&name, &listing)?;
    }
    let mut changes: Vec<Change> = files
        .into_iter()
        .chain(deleted)
        .filter(|change| change.at >= since)
        .collect();
    changes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    Ok(Outcome::Changes(changes))
}

/// Keeps the baseline current after a write that needed no scan.
pub fn note_in_baseline(journal: &Journal, checkout: &Path, path: &Path) -> Result<()> {
    let name = baseline_name(checkout);
    let sign = match fs::symlink_metadata(checkout.join(path)) {
        _ if !journal.has(&name) => return Ok(()),
        Ok(found) if found.is_dir() => return Ok(()),
        Ok(_) => b'+',
        Err(_) => b'-',
    };
    journal.append_bytes(&name, &record(sign, path).collect::<Vec<_>>(), 0)
}

fn baseline_name(checkout: &Path) -> String {
    format!(
        "baselines/{}",
        crate::model::digest(&[&checkout.to_string_lossy()])
    )
}

fn record(sign: u8, path: &Path) -> impl Iterator<Item = u8> {
    [sign]
        .into_iter()
        .chain(platform::path_to_bytes(path).iter().copied())
        .chain([0])
}

/// The baseline is only a cache, so one that cannot be read counts as empty.
fn baseline(stored: &[u8]) -> HashSet<&Path> {
    let mut paths = HashSet::new();
    for record in stored
        .strip_prefix(BASELINE_HEADER)
        .unwrap_or_default()
        .split(|&byte| byte == 0)
    {
        match record.split_first() {
            Some((b'+', path)) => paths.insert(platform::path_from_bytes(path)),
            Some((b'-', path)) => paths.remove(platform::path_from_bytes(path)),
            _ => continue,
        };
    }
    paths
}

#[derive(Default)]
struct Tree {
    files: Vec<Change>,
    /// Moving a folder changes its own ctime, but not its mtime, nor any time of the files in it.
    moved_folders: Vec<Change>,
}

/// `None` if it ran out of time.
fn walk(checkout: &Path, since: i64, budget: Duration) -> Option<Tree> {
    let began = Instant::now();
    let (tree, over_budget) = (Mutex::new(Tree::default()), AtomicBool::new(false));
    let is_other_worktree = |entry: &DirEntry| {
        entry.file_type().is_some_and(|it| it.is_dir())
            && project::shared_git_folder(entry.path()).is_some()
    };
    let mut walker = WalkBuilder::new(checkout);
    walker
        .hidden(false)
        .ignore(false)
        .require_git(checkout.join(".git").exists())
        .current_dir(checkout);
    walker.filter_entry(move |entry| {
        entry.file_name() != ".git" && entry.file_name() != ".workgate" && !is_other_worktree(entry)
    });
    walker.build_parallel().run(|| {
        Box::new(|entry| {
            if began.elapsed() > budget {
                over_budget.store(true, Ordering::Relaxed);
                return WalkState::Quit;
            }
            let Some((entry, found)) = entry
                .ok()
                .and_then(|entry| entry.metadata().ok().map(|found| (entry, found)))
            else {
                return WalkState::Continue;
            };
            let change = Change {
                path: entry
                    .path()
                    .strip_prefix(checkout)
                    .unwrap_or(entry.path())
                    .into(),
                at: changed_at(&found),
            };
            let mut tree = tree.lock().expect("no walker panics");
            if !found.is_dir() {
                tree.files.push(change);
            } else if change.at >= since && platform::modified_at(&found) != change.at {
                tree.moved_folders.push(change);
            }
            WalkState::Continue
        })
    });
    tree.into_inner().ok().filter(|_| !over_budget.into_inner())
}
