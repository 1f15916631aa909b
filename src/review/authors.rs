//! Who would lose by it if a file's uncommitted changes were discarded.

use super::lineage::{Depth, Focus};
use super::uncommitted::Side;
use super::work::Journal;
use super::woven::{Grain, WovenFile};
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::store::{Entry, FileId};
use crate::weave::{Committed, Party, Shares};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::Path;

impl Journal<'_> {
    /// Returns the wanted files that are there and not as HEAD has them, by the last scan. What is
    /// ignored is among them, a whole folder as one.
    pub fn uncommitted_entries(
        &self,
        worktree: &Path,
        is_wanted: impl Fn(&ProjectPath) -> bool,
    ) -> Result<Vec<(ProjectPath, Entry)>> {
        let snapshot = self.contents.snapshot(worktree)?;
        let mut checkout = self.contents.checkout(worktree);
        let mut found = Vec::new();
        for (path, entry) in snapshot
            .entries()
            .take_while(|_| self.has_time())
            .filter(|(_, entry)| entry.version != Version::Absent)
        {
            let path = ProjectPath::from(path);
            if is_wanted(&path)
                && (entry.version.is_ignored() || checkout.committed(&path)? != Some(entry.version))
            {
                found.push((path, entry));
            }
        }
        Ok(found)
    }

    /// Returns who has made two versions of a file differ. Git is left out, and so is
    /// what `session` did with no work open.
    pub fn authors(
        &self,
        file: &FileId,
        [from, to]: [Side; 2],
        session: &str,
    ) -> Result<BTreeSet<Party>> {
        let Some(lineage) = self.lineage(file, Depth::Uncommitted)? else {
            // It has been so since before the record began.
            let worktree = self.contents.worktree(&file.checkout);
            let staged = self.staged(worktree, &file.path)?;
            let is_same = match (from, to) {
                (Side::Index, _) => staged == self.contents.version_now(worktree, &file.path)?,
                (_, Side::Index) => {
                    Some(staged) == self.contents.checkout(worktree).committed(&file.path)?
                }
                _ => false,
            };
            return Ok(BTreeSet::from_iter((!is_same).then_some(Party::Person)));
        };

        let owners = lineage.links.iter().flat_map(|link| &link.step.owners);
        let mut loose = owners
            .filter(|owner| !owner.is_certain || owner.work.is_none())
            .peekable();
        let are_loose_own = loose.peek().is_some()
            && loose.all(|owner| owner.is_certain && owner.session == session);

        let (from, to) = (self.side(&lineage, from)?, self.side(&lineage, to)?);
        let mut woven = WovenFile::new(
            self,
            lineage,
            Focus::default(),
            Grain::AsNeeded(&[&from, &to]),
        );
        let from = woven.locate(&from)?;
        let to = woven.locate(&to)?;
        let git = Committed::default();

        let mut authors = Shares::new(&woven.weave, &git).authors_between(&from, &to);
        authors
            .retain(|party| *party != Party::Git && !(*party == Party::Unknown && are_loose_own));
        Ok(authors)
    }
}
