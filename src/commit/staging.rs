//! Handing recorded contents to git, for a commit or for the index.

use crate::git_process::committer::{Committer, Update};
use crate::git_process::index;
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Version};
use crate::platform::{self, FileKind, Stat};
use crate::repo::checkout::read_raw;
use crate::repo::git::Git;
use crate::review::Journal;
use crate::review::rewrite::Rewrite;
use anyhow::{Result, anyhow, ensure};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Has git store the contents of some updates, as `git add` would, and returns them by git's ids.
pub(super) fn store_updates(
    journal: &Journal,
    worktree: &Path,
    git: &Git,
    updates: &[Update],
) -> Result<Vec<Update>> {
    let mut stored = HashMap::new();
    let mut on_disk = Vec::new();
    for update in updates {
        let path = &update.path;
        let now = journal.contents.version_now(worktree, &update.path)?;
        let versions = HashSet::from([update.committed, update.staged]);
        let present = versions
            .into_iter()
            .filter(|version| *version != Version::Absent);
        for version in present {
            let is_now = version == now
                || (!version.surely_differs_from(now)
                    && journal.contents.is_still(worktree, path, version)?);
            match Stat::at(&worktree.join(platform::native(path)))?.filter(|_| is_now) {
                Some(stat) if stat.kind != FileKind::File(Mode::Link) => {
                    on_disk.push((path, version, stat))
                }
                _ => {
                    let in_git = store_version(journal, worktree, git, path, version)?;
                    stored.insert((path, version), in_git);
                }
            }
        }
    }

    // Git stores many files far quicker than they can be handed to it one by one.
    let paths: Vec<&ProjectPath> = on_disk.iter().map(|(path, ..)| *path).collect();
    for ((path, version, stat), id) in on_disk.into_iter().zip(index::store_files(git, &paths)?) {
        stored.insert(
            (path, version),
            as_stored(journal, worktree, path, &stat, id)?,
        );
    }

    let mut by_ids = updates.to_vec();
    for (update, original) in by_ids.iter_mut().zip(updates) {
        for version in [&mut update.committed, &mut update.staged] {
            if let Some(in_git) = stored.get(&(&original.path, *version)) {
                *version = *in_git;
            }
        }
    }
    Ok(by_ids)
}

/// Returns the version that git stored a working file as. It fails if the file has changed since
/// `stat`.
fn as_stored(
    journal: &Journal,
    worktree: &Path,
    path: &ProjectPath,
    stat: &Stat,
    id: ContentId,
) -> Result<Version> {
    let mut checkout = journal.contents.checkout(worktree);
    let is_untouched = Stat::at(&checkout.file(path))?.is_some_and(|now| now.stamp == stat.stamp);
    let (FileKind::File(on_disk), true) = (stat.kind, is_untouched) else {
        return Err(anyhow!("{path} has just changed; try again"));
    };
    let mode = checkout
        .conversion(path)?
        .map(|rules| rules.mode(path, on_disk));
    Ok(Version::Blob(mode.transpose()?.unwrap_or(on_disk), id))
}

/// Stores a version by today's rules, which may not be those that it was recorded under.
pub(super) fn store_version(
    journal: &Journal,
    worktree: &Path,
    git: &Git,
    path: &ProjectPath,
    version: Version,
) -> Result<Version> {
    if version == Version::Absent || version == git.staged(path)? {
        return Ok(version);
    }
    let file = journal.contents.checkout(worktree).file(path);
    if version.is_unread() {
        // It was among too many files to read, and is a link.
        ensure!(
            journal.contents.is_still(worktree, path, version)?,
            "{path} has just changed; try again"
        );
        return Ok(Version::Blob(
            Mode::Link,
            index::store(git, &read_raw(&file, Mode::Link)?)?,
        ));
    }

    let blob = journal
        .contents
        .get(worktree, path, version)
        .map_err(|why| anyhow!("{path}: {why}"))?;
    let Some(blob) = blob else {
        return Ok(Version::Absent);
    };

    let needs_rules = blob.mode != Mode::Link
        && (blob.bytes.contains(&b'\r')
            || journal.contents.checkout(worktree).is_filtered(path)?);
    let id = if needs_rules {
        index::store_filtered(git, path, &blob.bytes)?
    } else {
        index::store(git, &blob.bytes)?
    };
    Ok(Version::Blob(blob.mode, id))
}

/// Takes out of the index what a rewrite took out of the working tree.
pub fn unstage(journal: &Journal, rewrite: &Rewrite) -> Result<()> {
    let mut by_repository = Vec::new();
    for (path, version) in &rewrite.unstaged {
        if let Some(git) = journal.contents.checkout(rewrite.worktree).git_of(path)? {
            by_repository.push((git, path, *version));
        }
    }
    by_repository.sort_by(|one, other| one.0.top.cmp(&other.0.top));
    for files in by_repository.chunk_by(|one, next| one.0.top == next.0.top) {
        let git = &files[0].0;
        let stored = files.iter().map(|(_, path, version)| {
            Ok((
                *path,
                store_version(journal, rewrite.worktree, git, path, *version)?,
            ))
        });
        index::stage(git, stored.collect::<Result<Vec<_>>>()?)?;
        index::refresh(git)?;
    }
    Ok(())
}

/// Returns the submodules that come or go with the updates' lines in `.gitmodules`, as the index
/// has them.
pub(super) fn submodules_of(
    journal: &Journal,
    worktree: &Path,
    committer: &Committer,
    updates: &[Update],
) -> Result<Vec<(ProjectPath, Option<ContentId>)>> {
    let git = &committer.git;
    let list = committer.git.mount.join(b".gitmodules");
    let Some(update) = updates.iter().find(|update| update.path == list) else {
        return Ok(Vec::new());
    };

    let listed = journal
        .contents
        .checkout(worktree)
        .trees_of(git)
        .version(committer.tip, &list)?;
    let before = index::submodules_in(git, listed);
    let after = index::submodules_in(git, update.committed);
    let mut submodules = Vec::new();
    for folder in before.symmetric_difference(&after) {
        let staged = git.staged_submodule(folder)?;
        if staged.is_some() == after.contains(folder) {
            submodules.push((folder.clone(), staged));
        }
    }
    Ok(submodules)
}
