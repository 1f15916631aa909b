//! Places a write in the project: in which checkout, if any, and on what.

use super::project::Project;
use super::resolve::{resolve, resolve_entry};
use crate::model::effects::{Kind, Write};
use crate::model::target::Target;
use crate::model::text::{Hole, Relation, Text};
use crate::platform;
use std::path::{Path, PathBuf};

/// A path with its links followed, as far as it is known.
pub struct Resolved {
    pub known: PathBuf,
    /// The rest of the path, from the name that holds the first hole. Empty if there is no hole.
    rest: Text,
}

impl Resolved {
    pub fn of(write: &Write) -> Self {
        resolve_target(&destination(write), write.kind)
    }

    pub fn whole(&self) -> Text {
        platform::path_to_text(&self.known).child(&self.rest)
    }
}

/// Returns a write's target in the project, or `None` if the write is outside it.
pub fn locate(write: &Write, resolved: &Resolved, project: &Project) -> Option<Target> {
    if platform::is_device(&resolved.known) {
        return None;
    }
    let (checkout, mut path) = match project.checkout_of(&resolved.known) {
        Some(checkout) => {
            let inside = resolved.known.strip_prefix(checkout).ok()?;
            let inside = platform::project_path(inside).to_text();
            (checkout, inside.child(&resolved.rest))
        }
        None => reach_from_outside(resolved, write.kind, project)?,
    };

    let on_disk = path.known().map(|path| checkout.join(path));
    let exact = match write.kind {
        Kind::File | Kind::Overwrite | Kind::Entry => on_disk.is_some(),
        Kind::Tree | Kind::Remove | Kind::Sweep => on_disk.as_deref().is_some_and(Path::is_file),
        Kind::Repository | Kind::Push | Kind::Checkout => false,
    };
    if write.kind == Kind::Tree && on_disk.as_deref().is_some_and(Path::is_dir) {
        path = path.child(&Hole::Folders.into());
    }

    Some(Target {
        checkout: checkout.into(),
        path,
        kind: write.kind,
        exact,
        by: write.by.clone(),
        program: write.program.clone(),
    })
}

/// Returns the path that a write changes. `cp a b` writes `b/a` if `b` is a folder.
fn destination(write: &Write) -> Text {
    let path = &write.path;
    match &write.name_inside {
        Some(name) if is_folder(path) => path.child(name).without_optional_names(),
        _ => path.without_optional_names(),
    }
}

/// Says whether a path names a folder, by its spelling or on disk.
fn is_folder(path: &Text) -> bool {
    path.marked().ends_with('/')
        || path.trailing_hole() == Some(Hole::Folders)
        || path
            .known()
            .is_some_and(|path| platform::path_from_text(path).is_dir())
}

fn resolve_target(path: &Text, kind: Kind) -> Resolved {
    let Some((folder, rest)) = path.split_at_first_hole() else {
        return Resolved {
            known: resolve_known(path.marked(), kind),
            rest: Text::default(),
        };
    };
    // A folder with a hole in its name cannot be looked up, so `a/*/../b` is folded as text.
    if rest.names().any(|name| name.known() == Some("..")) {
        return resolve_target(&path.folded(), kind);
    }
    let known = resolve(&platform::path_from_text(folder));
    Resolved { known, rest }
}

fn resolve_known(path: &str, kind: Kind) -> PathBuf {
    let means_the_link = matches!(kind, Kind::Entry | Kind::Remove) && !path.ends_with(['/', '.']);
    let path = platform::path_from_text(path);
    if means_the_link {
        resolve_entry(&path)
    } else {
        resolve(&path)
    }
}

/// Returns the checkout that a path outside the project reaches, and the path in it. A tree or a
/// pattern that starts outside may still take in a checkout.
fn reach_from_outside<'p>(
    resolved: &Resolved,
    kind: Kind,
    project: &'p Project,
) -> Option<(&'p Path, Text)> {
    // An unknown name in a temporary folder is a scratch file, even if the project lies there too.
    let first_name = resolved.rest.names().next().unwrap_or_default();
    if first_name.has_hole(Hole::Anything) && is_temporary(&resolved.known) {
        return None;
    }

    let takes_all_below = match kind {
        Kind::Tree | Kind::Remove | Kind::Sweep => true,
        Kind::Repository | Kind::Push | Kind::Checkout => !resolved.rest.is_empty(),
        Kind::File | Kind::Overwrite | Kind::Entry => false,
    };
    let whole = resolved.whole();
    for checkout in [&project.checkout, &project.root] {
        match whole.relation_to(platform::path_to_text(checkout).marked()) {
            Relation::Below(path) => return Some((checkout, path)),
            Relation::Contains if takes_all_below => return Some((checkout, Text::default())),
            Relation::Contains | Relation::Disjoint => {}
        }
    }
    None
}

fn is_temporary(folder: &Path) -> bool {
    platform::temp_folders().any(|temp| folder == resolve(&temp))
}
