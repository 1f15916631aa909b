//! Where in the project a command acts that is given a folder and some paths.

use super::Context;
use crate::model::effects::{Kind, Take, Write};
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::{Relation, Text};
use crate::platform;
use crate::repo::excludes::ExcludeMatcher;
use crate::repo::locate::{Resolved, locate};
use std::path::PathBuf;

/// The part of a checkout that a command takes changes from, or removes.
pub struct TakeScope {
    pub checkout: PathBuf,
    /// The folder that the command runs in.
    pub folder: ProjectPath,
    /// The paths that it is given, from the checkout's root.
    pub patterns: Vec<Text>,
    /// The paths that it leaves out, from the checkout's root.
    pub left_out: Vec<Text>,
    pub excludes: Option<ExcludeMatcher>,
}

impl TakeScope {
    /// Returns the scope of a take, if it runs in a known folder of the project.
    pub fn of(take: &Take, context: &Context) -> Option<Self> {
        let here = place(take.folder.child(&".".into()), context)?;
        let mut patterns = Vec::from_iter(take.paths.is_empty().then(Text::default));
        patterns.extend(in_project(&take.paths, context));
        Some(Self {
            folder: here.path.known()?.into(),
            checkout: here.checkout,
            patterns,
            left_out: in_project(&take.left_out, context),
            excludes: None,
        })
    }

    /// Narrows the scope by a take's own ignore rules. `mount` is the top of its repository.
    pub fn exclude(&mut self, take: &Take, mount: &ProjectPath) {
        let excludes = take.excludes.as_ref();
        self.excludes = excludes.map(|excludes| ExcludeMatcher::new(excludes, mount));
    }

    /// Says whether the command leaves a path out, by a pathspec or by its own ignore rules.
    pub fn spares(&self, path: &ProjectPath) -> bool {
        let text = path.to_str_lossy();
        self.left_out.iter().any(|pattern| pattern.takes_in(&text))
            || self.excludes.as_ref().is_some_and(|excludes| {
                let on_disk = self.checkout.join(platform::native(path));
                !excludes.takes(path, on_disk.is_dir())
            })
    }

    /// Says whether the scope takes in a path, or may take in something below it.
    pub fn may_enter(&self, path: &ProjectPath) -> bool {
        let path = path.to_str_lossy();
        self.patterns
            .iter()
            .any(|pattern| pattern.relation_to(&path) != Relation::Disjoint)
    }

    pub fn takes_in(&self, path: &ProjectPath) -> bool {
        let text = path.to_str_lossy();
        self.patterns.iter().any(|pattern| pattern.takes_in(&text)) && !self.spares(path)
    }
}

/// Returns those of some absolute paths that lie in the project, from their checkout's root.
fn in_project(paths: &[Text], context: &Context) -> Vec<Text> {
    let places = paths.iter().filter_map(|path| place(path.clone(), context));
    places.map(|place| place.path).collect()
}

/// Returns where an absolute path lies in the project, if it does.
pub fn place(path: Text, context: &Context) -> Option<Target> {
    // As for a removal, a link means itself, and a folder takes in all below it.
    let write = Write::by_tool("git", Kind::Remove, path);
    locate(&write, &Resolved::of(&write), &context.project)
}
