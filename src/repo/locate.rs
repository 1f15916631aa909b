//! Where a write lands: in which checkout of the project, if any, and on what.

use crate::classify::{Kind, Write};
use crate::model::target::Target;
use crate::model::text::{self, DEEP, HOLES, Relation, UNKNOWN};
use crate::platform;
use crate::repo::project::{self, Project};
use std::path::{Path, PathBuf};

/// `None` for a write that is outside the project.
pub fn locate(write: &Write, project: &Project) -> Option<Target> {
    let (fixed, unfixed) = resolve_fixed_part(write);
    if project::is_device(&fixed) {
        return None;
    }
    let is_repository = matches!(write.kind, Kind::Repository | Kind::Checkout);
    let (checkout, path) = match project.checkout_of(&fixed) {
        Some(checkout) => (
            checkout,
            fixed
                .strip_prefix(checkout)
                .ok()?
                .join(&unfixed)
                .to_string_lossy()
                .trim_end_matches('/')
                .to_owned(),
        ),
        // An unknown name in a temporary folder is taken to be a scratch file, even if the project lies there too.
        None if unfixed
            .split('/')
            .next()
            .is_some_and(|name| name.contains(UNKNOWN))
            && is_temporary(&fixed) =>
        {
            return None;
        }
        None => [&project.checkout, &project.root]
            .into_iter()
            .find_map(|checkout| {
                let path = match text::relation(
                    &fixed.join(&unfixed).to_string_lossy(),
                    &checkout.to_string_lossy(),
                ) {
                    Relation::Below(path) => path,
                    Relation::Holds
                        if matches!(write.kind, Kind::Tree | Kind::Remove | Kind::Sweep) =>
                    {
                        String::new()
                    }
                    Relation::Holds if is_repository && !unfixed.is_empty() => String::new(),
                    _ => return None,
                };
                Some((checkout.as_path(), path))
            })?,
    };
    let on_disk = text::is_known(&path).then(|| checkout.join(&path));
    let is = |test: fn(&Path) -> bool| on_disk.as_deref().is_some_and(test);
    let exact = match write.kind {
        Kind::File | Kind::Entry => on_disk.is_some(),
        Kind::Tree | Kind::Remove | Kind::Sweep => is(Path::is_file),
        Kind::Repository | Kind::Checkout => write.kind == Kind::Repository,
    };
    let path = match write.kind {
        Kind::Tree if is(Path::is_dir) => format!("{path}/{DEEP}").trim_start_matches('/').into(),
        _ => path,
    };
    Some(Target {
        checkout: checkout.into(),
        path,
        kind: write.kind,
        exact,
        by: write.by.clone(),
        program: write.program.clone(),
    })
}

/// The path up to its first hole, with links followed, and the rest.
fn resolve_fixed_part(write: &Write) -> (PathBuf, String) {
    let is_folder = |path: &str| path.ends_with(['/', DEEP]) || Path::new(path).is_dir();
    let path = match &write.name_inside {
        Some(name) if is_folder(&write.path) => format!("{}/{name}", write.path),
        _ => write.path.clone(),
    };
    // What `find` lists may be its own starting point, so an unknown name in the middle may stand for none.
    let path = path.replace(&format!("{DEEP}/{UNKNOWN}/"), &format!("{DEEP}/"));
    let keeps_last_link =
        matches!(write.kind, Kind::Entry | Kind::Remove) && !path.ends_with(['/', '.']);
    match (path.find(HOLES), path.rsplit_once('/')) {
        (Some(hole), _) => {
            let (fixed, unfixed) =
                path.split_at(path[..hole].rfind('/').map_or(0, |slash| slash + 1));
            // A folder with a hole in its name cannot be looked up, so `a/*/../b` is folded as text.
            match text::components(unfixed).any(|name| name == "..") {
                true => resolve_fixed_part(&Write {
                    path: text::fold(&path),
                    name_inside: None,
                    ..write.clone()
                }),
                false => (
                    project::resolve(Path::new(fixed)),
                    text::components(unfixed).collect::<Vec<_>>().join("/"),
                ),
            }
        }
        (None, Some((folder, name))) if keeps_last_link => (
            project::resolve(&Path::new("/").join(folder)).join(name),
            String::new(),
        ),
        (None, _) => (project::resolve(Path::new(&path)), String::new()),
    }
}

fn is_temporary(folder: &Path) -> bool {
    [Path::new("/tmp"), Path::new("/var/tmp"), &platform::temp()]
        .iter()
        .any(|temp| folder == project::resolve(temp))
}
