//! The uncommitted changes that belong to no work.

use super::uncommitted::Touched;
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::store::FileId;
use anyhow::Result;
use std::collections::BTreeSet;

impl Journal<'_> {
    /// Returns the files of this checkout that have uncommitted changes of no work's, by the last
    /// full scan.
    pub fn unowned(&self, touched: &[Touched]) -> Result<BTreeSet<ProjectPath>> {
        let checkout = self.project.id_of(&self.project.checkout);
        let mut unowned = BTreeSet::new();
        for path in self.unlike_head()? {
            let file = FileId {
                path,
                checkout: checkout.clone(),
            };
            let is_unowned = match touched.binary_search_by(|touched| touched.file.cmp(&file)) {
                Ok(place) => touched[place].has_unowned,
                Err(_) => self.is_dirty(&file)?,
            };
            unowned.extend(is_unowned.then_some(file.path));
        }
        Ok(unowned)
    }

    /// Returns the files that the snapshot has otherwise than HEAD does.
    pub(super) fn unlike_head(&self) -> Result<BTreeSet<ProjectPath>> {
        let snapshot = self.contents.snapshot(&self.project.checkout)?;
        let Some(full_scan) = &snapshot.full_scan else {
            return Ok(BTreeSet::new());
        };
        let mut checkout = self.contents.checkout(&self.project.checkout);
        let mut paths = BTreeSet::new();
        for (path, entry) in snapshot
            .entries()
            .filter(|(_, entry)| !entry.version.is_ignored())
        {
            let path = ProjectPath::from(path);
            if checkout
                .committed(&path)?
                .is_some_and(|committed| committed != entry.version)
            {
                paths.insert(path);
            }
        }

        for (mount, position) in &full_scan.positions {
            let Some(git) = checkout.git_in(mount)? else {
                continue;
            };
            for path in checkout.trees_of(&git).differences(None, position.head)? {
                if snapshot.version_of(&path) == Some(Version::Absent) && !git.leaves_out(&path)? {
                    paths.insert(path);
                }
            }
        }
        Ok(paths)
    }
}
