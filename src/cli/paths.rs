//! Paths that a person types.

use crate::model::path::{Place, ProjectPath};
use crate::platform;
use crate::repo::project::Project;
use crate::repo::resolve::resolve_entry;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// Returns a typed path as a project path. It is relative to the working folder, or from outside
/// the project, to its root.
pub fn from_root(path: &Path, project: &Project) -> Result<ProjectPath> {
    inside(path, project)
        .or_else(|| inside(&project.root.join(path), project))
        .with_context(|| format!("{} is outside the project", path.display()))
}

/// Returns a path's place in its checkout, if it is in one. If it is a link, the link is meant.
fn inside(path: &Path, project: &Project) -> Option<ProjectPath> {
    let resolved = resolve_entry(path);
    let checkout = project.checkout_of(&resolved)?;
    Some(platform::project_path(
        resolved.strip_prefix(checkout).ok()?,
    ))
}

/// Splits `PATH:LINE`. A file's own name may end in a colon and a number.
pub fn file_and_line(target: &Path) -> (&Path, Option<usize>) {
    let split = target
        .to_str()
        .filter(|_| !target.exists())
        .and_then(|text| text.rsplit_once(':'));
    let parsed =
        split.and_then(|(file, number)| Some((Path::new(file), Some(number.parse().ok()?))));
    parsed.unwrap_or((target, None))
}

pub fn place(word: &Path, project: &Project) -> Result<Place> {
    let (file, line) = file_and_line(word);
    Ok(Place {
        path: from_root(file, project)?,
        line,
    })
}

pub fn places(words: &[PathBuf], project: &Project) -> Result<Vec<Place>> {
    words.iter().map(|word| place(word, project)).collect()
}
