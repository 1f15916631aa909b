//! Telling quickly whether what is on the screen is out of date.

use crate::model::path::ProjectPath;
use crate::model::version::Stamp;
use crate::platform::{self, Stat};
use crate::repo::checkout::Checkout;
use crate::repo::head::Commit;
use crate::repo::project::Project;
use crate::store::Store;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The most files that are watched for the person's saves.
const MOST_FILES: usize = 500;

/// The record, HEAD and some files, as they were at one time.
#[derive(Default)]
pub struct Fingerprint {
    checkout: PathBuf,
    revision: Vec<Option<i64>>,
    head: Option<Commit>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

impl Fingerprint {
    pub fn of(project: &Project) -> Result<Self> {
        let mut checkout = Checkout::new(&project.checkout);
        let git = checkout.git_in(&ProjectPath::default())?;
        Ok(Self {
            checkout: project.checkout.clone(),
            revision: Store::of(project).revision()?,
            head: git.and_then(|git| git.position().head),
            stamps: Vec::new(),
        })
    }

    /// Notes how some working files are now, so that a save to one counts as news.
    pub fn add_files<'p>(&mut self, paths: impl Iterator<Item = &'p ProjectPath>) {
        for path in paths.take(MOST_FILES) {
            let file = self.checkout.join(platform::native(path));
            let stamp = stamp_of(&file);
            self.stamps.push((file, stamp));
        }
    }

    /// Says whether the record, HEAD or one of the files has changed since.
    pub fn has_news(&self, project: &Project) -> Result<bool> {
        let now = Self::of(project)?;
        Ok((&now.revision, &now.head) != (&self.revision, &self.head)
            || self
                .stamps
                .iter()
                .any(|(file, stamp)| stamp_of(file) != *stamp))
    }
}

fn stamp_of(file: &Path) -> Option<Stamp> {
    Some(Stat::at(file).ok()??.stamp)
}
