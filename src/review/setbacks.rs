//! Where others have taken a work's changes back. The hook asks this, so git is not run.

use super::lineage::{Depth, Focus};
use super::work::{Journal, Work};
use super::woven::{Grain, WovenFile};
use crate::model::path::ProjectPath;
use crate::store::{Cause, FileId, FileStep, StepId};
use crate::weave::{Committed, Pick, Shares};
use anyhow::Result;
use std::collections::BTreeSet;

impl Journal<'_> {
    /// Says whether a step is a session's own, or one that it hears of as a rejection.
    fn is_known_to(&self, session: &str, step: &FileStep) -> bool {
        step.owners.iter().any(|owner| {
            let is_own = owner.is_certain && owner.session == session;
            is_own
                || (step.cause == Cause::Workgate
                    && owner
                        .work
                        .is_some_and(|work| self.store.is_rejection(work).unwrap_or_default()))
        })
    }

    /// Returns the files in which a work's changes were taken back by steps after `heard` that
    /// `session` does not know of.
    pub fn setbacks(&self, work: &Work, session: &str, heard: StepId) -> Result<Vec<ProjectPath>> {
        let is_news = |step: &FileStep| step.id > heard && !self.is_known_to(session, step);
        let changed = work.writes.iter().filter(|write| write.step.is_some());
        let files = BTreeSet::from_iter(changed.map(|write| FileId {
            path: write.path.clone(),
            checkout: write.location.checkout.clone(),
        }));
        let works = [work.life.id];
        let mut found = Vec::new();
        let focus = Focus {
            works: &works,
            ..Focus::default()
        };

        for file in files.into_iter().take_while(|_| self.has_time()) {
            let latest = self.store.steps_of(&file, |steps| {
                steps.last().is_some_and(|step| step.id <= heard)
            })?;
            if !latest.iter().any(is_news) {
                continue;
            }
            let Some(mut lineage) = self.lineage(&file, Depth::All)? else {
                continue;
            };

            let first = lineage.links.iter().position(|link| focus.takes(link));
            lineage.links.drain(..first.unwrap_or(0));
            let woven = WovenFile::new(self, lineage, focus, Grain::Lines);
            let versions =
                Shares::new(&woven.weave, &Committed::default()).setbacks(Pick::of(&works));
            let mut links = versions
                .into_iter()
                .flat_map(|version| &woven.lineage.links[woven.spans[version].clone()]);
            found.extend(links.any(|link| is_news(&link.step)).then_some(file.path));
        }
        Ok(found)
    }
}
