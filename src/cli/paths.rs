//! Paths that a person types.

use crate::model::path::ProjectPath;
use crate::platform;
use crate::repo::project::{self, Project};
use anyhow::{Context, Result};
use std::path::Path;

/// A path is relative to the working folder, or from outside the project, to its root.
pub fn from_root(path: &Path, project: &Project) -> Result<ProjectPath> {
    inside(path, project)
        .or_else(|| inside(&project.root.join(path), project))
        .with_context(|| format!("{} is outside the project", path.display()))
}

/// If it is a link, the link is meant.
fn inside(path: &Path, project: &Project) -> Option<ProjectPath> {
    let resolved = project::resolve_entry(path);
    let checkout = project.checkout_of(&resolved)?;
    Some(platform::project_path(
        resolved.strip_prefix(checkout).ok()?,
    ))
}
