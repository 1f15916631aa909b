//! Writing to git's objects and its index, by running git.

use super::program::{GitProgram, git};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Version};
use crate::platform;
use crate::repo::git::Git;
use anyhow::{Context, Result};
use gix::bstr::ByteSlice;
use std::collections::BTreeSet;

/// Stores contents as they are.
pub fn store(repository: &Git, bytes: &[u8]) -> Result<ContentId> {
    let stored = repository
        .repository()
        .write_blob(bytes)
        .map(|id| id.detach());
    stored.with_context(|| format!("cannot write to {}", repository.folders.common.display()))
}

/// Stores contents through the filters that git has for a path.
pub fn store_filtered(repository: &Git, path: &ProjectPath, bytes: &[u8]) -> Result<ContentId> {
    let own = repository.own_path(path);
    let store = git(&repository.top, "hash-object")
        .args(["-w", "--stdin", "--path"])
        .args([&*platform::native(&own)]);
    Ok(ContentId::from_hex(
        store.with_input(bytes)?.line()?.as_bytes(),
    )?)
}

/// Stores working files, through git's filters, with one process for them all.
pub fn store_files(repository: &Git, paths: &[&ProjectPath]) -> Result<Vec<ContentId>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut lines = Vec::new();
    for path in paths {
        lines.extend(gix::quote::ansi_c::quote(repository.own_path(path).as_bytes().into()).iter());
        lines.push(b'\n');
    }
    let store = git(&repository.top, "hash-object").args(["-w", "--stdin-paths"]);
    let ids = store.with_input(&lines)?.line()?;
    ids.lines()
        .map(|hex| Ok(ContentId::from_hex(hex.as_bytes())?))
        .collect()
}

/// Puts versions into the real index. Git must have their contents.
pub fn stage<'p>(
    repository: &Git,
    versions: impl IntoIterator<Item = (&'p ProjectPath, Version)>,
) -> Result<()> {
    update(
        git(&repository.top, "update-index"),
        &lines(repository, versions),
    )
}

/// Has git note the times of the files that are as the index has them, so that all its commands see
/// that.
pub fn refresh(repository: &Git) -> Result<()> {
    git(&repository.top, "update-index")
        .args(["-q", "--unmerged", "--refresh"])
        .output()
        .map(drop)
}

/// Returns the folders that a version of `.gitmodules` names. Git must have its contents.
pub fn submodules_in(repository: &Git, list: Version) -> BTreeSet<ProjectPath> {
    let Some(id) = list.id() else {
        return BTreeSet::new();
    };
    let query = [
        "-z",
        "--blob",
        &id.to_string(),
        "--get-regexp",
        r"^submodule\..*\.path$",
    ];
    // It fails if there are none.
    let found = git(&repository.top, "config")
        .args(query)
        .output()
        .unwrap_or_default();
    let paths = found
        .split_str("\0")
        .filter_map(|entry| entry.split_once_str("\n"));
    paths
        .filter_map(|(_, path)| repository.project_path(&path.into()))
        .collect()
}

/// Runs `git update-index` on some `--index-info` lines.
pub(super) fn update(update_index: GitProgram, lines: &[u8]) -> Result<()> {
    update_index
        .args(["-z", "--index-info"])
        .with_input(lines)?
        .output()
        .map(drop)
}

/// Returns the `--index-info` lines that give files these versions.
pub(super) fn lines<'p>(
    repository: &Git,
    versions: impl IntoIterator<Item = (&'p ProjectPath, Version)>,
) -> Vec<u8> {
    let entries = versions.into_iter().map(|(path, version)| match version {
        Version::Blob(mode, id) => line(repository, path, Some((mode.octal(), id))),
        _ => line(repository, path, None),
    });
    entries.flatten().collect()
}

/// Returns the `--index-info` lines that put submodules at these commits, or remove them.
pub(super) fn submodule_lines(
    repository: &Git,
    submodules: &[(ProjectPath, Option<ContentId>)],
) -> Vec<u8> {
    let entries = submodules
        .iter()
        .map(|(path, id)| line(repository, path, id.map(|id| ("160000", id))));
    entries.flatten().collect()
}

/// Returns one `--index-info` line. With no mode and id, it removes the entry.
fn line(repository: &Git, path: &ProjectPath, entry: Option<(&str, ContentId)>) -> Vec<u8> {
    let (mode, id) = entry.unwrap_or(("0", repository.hash().null()));
    [
        format!("{mode} {id}\t").as_bytes(),
        repository.own_path(path).as_bytes(),
        b"\0",
    ]
    .concat()
}

/// What the index had for some files when the repository was opened.
pub(super) struct Entries<'e> {
    repository: &'e Git,
    versions: Vec<(&'e ProjectPath, Version)>,
    /// The files that were added with `git add -N`, by git's names.
    announced: Vec<ProjectPath>,
}

impl<'e> Entries<'e> {
    pub fn of(repository: &'e Git, paths: impl Iterator<Item = &'e ProjectPath>) -> Result<Self> {
        let (mut versions, mut announced) = (Vec::new(), Vec::new());
        for path in paths {
            if repository.is_intent_to_add(path)? {
                announced.push(repository.own_path(path));
                versions.push((path, Version::Absent));
            } else {
                versions.push((path, repository.staged(path)?));
            }
        }
        Ok(Self {
            repository,
            versions,
            announced,
        })
    }

    /// Gives the index these entries again.
    pub fn put_back(self) -> Result<()> {
        stage(self.repository, self.versions)?;
        if !self.announced.is_empty() {
            git(&self.repository.top, "add")
                .args(["-N"])
                .paths(&self.announced)
                .output()?;
        }
        refresh(self.repository)
    }
}
