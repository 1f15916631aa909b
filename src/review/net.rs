//! Which files a work has a net change in. What it put back, or made and removed, drops out.

use super::lineage::{Depth, Focus};
use super::work::Journal;
use super::woven::{Grain, WovenFile};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::store::{FileId, FiledWrite, Shape};
use crate::weave::{Committed, Pick, Shares};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

impl Journal<'_> {
    /// Returns the paths that some writes change in the end. With `work`, they are all its certain
    /// ones, and the weave is asked wherever the versions alone leave a doubt.
    pub(super) fn net_paths<'w>(
        &self,
        writes: impl Iterator<Item = &'w FiledWrite>,
        work: Option<WorkId>,
    ) -> Result<BTreeSet<ProjectPath>> {
        let mut by_file: BTreeMap<_, Vec<&FiledWrite>> = BTreeMap::new();
        for write in writes.filter(|write| write.shape == Shape::Path) {
            by_file
                .entry((&write.path, &write.location.checkout))
                .or_default()
                .push(write);
        }

        let mut paths = BTreeSet::new();
        for ((path, checkout), writes) in by_file {
            let mut runs = Vec::new();
            for change in writes.iter().filter_map(|write| write.change) {
                change.join_to(&mut runs);
            }
            let may_be_popped = runs.is_empty()
                && writes
                    .iter()
                    .any(|write| write.owner.author.program == "git");

            let is_net = match (&runs[..], work) {
                _ if writes.iter().any(|write| write.change.is_none()) => true,
                ([first, .., last], _)
                    if first.before == Version::Absent && last.after == Version::Absent =>
                {
                    false
                }
                (_, Some(work)) if runs.len() > 1 || may_be_popped => {
                    let file = FileId {
                        path: path.clone(),
                        checkout: checkout.clone(),
                    };
                    self.has_net_change(work, &file)?
                        .unwrap_or_else(|| differ_in_the_end(&runs))
                }
                _ => differ_in_the_end(&runs),
            };
            paths.extend(is_net.then(|| path.clone()));
        }
        Ok(paths)
    }

    /// Says whether a work's edits to a file come to anything, or returns `None` if the contents
    /// that it takes to tell are gone.
    fn has_net_change(&self, work: WorkId, file: &FileId) -> Result<Option<bool>> {
        let Some(mut lineage) = self.lineage(file, Depth::All)? else {
            return Ok(None);
        };
        let focus = Focus {
            works: &[work],
            ..Focus::default()
        };
        let first = lineage.links.iter().position(|link| focus.takes(link));
        lineage.links.drain(..first.unwrap_or(0));
        lineage.end_at(focus);

        let woven = WovenFile::new(self, lineage, focus, Grain::Lines);
        if woven.why_lost(focus.works).is_some() || woven.missing.iter().any(Option::is_some) {
            return Ok(None);
        }
        let git = Committed::default();
        Ok(Some(
            Shares::new(&woven.weave, &git).has_net_change(Pick::of(focus.works)),
        ))
    }
}

fn differ_in_the_end(runs: &[Change]) -> bool {
    runs.first()
        .zip(runs.last())
        .is_some_and(|(first, last)| first.before != last.after)
}
