//! Where each work stands, and the commits that hold it.
//!
//! Both are found by content, so it does not matter who has committed, rebased or squashed it.

use super::commit_log::CommitLog;
use super::git_log::Tips;
use super::lineage::{Depth, Focus, Lineage};
use super::work::{Journal, Work};
use super::woven::{Grain, LoggedCommit, Woven};
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::repo::head::Commit;
use crate::store::{FileId, Shape};
use crate::weave::{Committed, Fate, Pick, Shares};
use anyhow::Result;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Uncommitted,
    Partly,
    Committed,
    Undone,
    /// Stashed or discarded.
    Absent,
    Empty,
}

/// What has become of a work's lines, in all its files.
#[derive(Default)]
pub struct Assessment {
    pub fates: BTreeSet<Fate>,
}

impl Assessment {
    pub fn has(&self, fate: Fate) -> bool {
        self.fates.contains(&fate)
    }

    pub fn standing(&self) -> Standing {
        let is_pending = self.has(Fate::Pending) || self.has(Fate::Rewritten);
        match self.has(Fate::Committed) {
            true if is_pending => Standing::Partly,
            true => Standing::Committed,
            false if is_pending => Standing::Uncommitted,
            false if self.has(Fate::Undone) => Standing::Undone,
            false if self.has(Fate::Discarded) => Standing::Absent,
            false if self.fates.iter().all(|fate| *fate == Fate::Moot) => Standing::Empty,
            false => Standing::Uncommitted,
        }
    }
}

/// A file, and which of the works that are asked about have changed it.
struct Subject {
    file: FileId,
    works: Vec<WorkId>,
    /// Those of them whose change is known by name only.
    unrecorded: Vec<WorkId>,
}

impl Journal<'_> {
    /// Returns an assessment for each work. Each file is read once, however many works have changed it.
    pub fn assess(&self, works: &[&Work]) -> Result<Vec<Assessment>> {
        let log = CommitLog::new(works.iter().copied(), Tips::Head);
        let mut all: BTreeMap<WorkId, Assessment> = BTreeMap::new();
        for (work, fate) in self
            .read_each(&subjects(works), |journal, subject| {
                journal.fates_in(subject, &log)
            })?
            .into_iter()
            .flatten()
        {
            all.entry(work).or_default().fates.insert(fate);
        }
        Ok(works
            .iter()
            .map(|work| all.remove(&work.life.id).unwrap_or_default())
            .collect())
    }

    fn fates_in(&self, subject: &Subject, log: &CommitLog) -> Result<Vec<(WorkId, Fate)>> {
        let (mut fates, mut unknown) = (Vec::new(), subject.unrecorded.clone());
        if let Some(mut lineage) = self
            .lineage(&subject.file, Depth::All)?
            .filter(|lineage| !lineage.is_ignored)
        {
            let head = self.in_head(&lineage)?;
            let mut works = subject.works.clone();
            if head.version != Version::Absent && !lineage.has_discards() {
                let committed = lineage.committed_works(&head);
                fates.extend(
                    works
                        .extract_if(.., |work| committed.contains(work))
                        .map(|work| (work, Fate::Committed)),
                );
            }
            if !works.is_empty() {
                let focus = Focus {
                    works: &works,
                    ..Focus::default()
                };
                lineage.start_at(focus, &head, self);
                let mut woven = Woven::new(self, lineage, focus, Grain::AsNeeded(&[&head]));
                let git = woven.for_fates(&head, &works, log)?;
                let shares = Shares::new(&woven.weave, &git);
                for &work in &works {
                    let mut own = shares.fates(Pick::of(&[work]));
                    if own.is_empty()
                        && shares.has_net_change(Pick {
                            with_discarded: true,
                            ..Pick::of(&[work])
                        })
                    {
                        own.insert(Fate::Discarded);
                    }
                    fates.extend(own.into_iter().map(|fate| (work, fate)));
                    if woven.lost.contains_key(&work) {
                        match woven.lineage.committed_works(&head).contains(&work) {
                            true => fates.push((work, Fate::Committed)),
                            false => unknown.push(work),
                        }
                    }
                }
            }
        }
        // With no lines to go by, a work stands as its file does.
        if !unknown.is_empty() {
            let fate = if self.is_dirty(&subject.file)? {
                Fate::Pending
            } else {
                Fate::Committed
            };
            fates.extend(unknown.into_iter().map(|work| (work, fate)));
        }
        Ok(fates)
    }

    /// Returns the commits that hold each work, oldest first: those of its worktree's HEAD, or
    /// failing that, of any branch.
    pub fn holders(&self, works: &[&Work]) -> Result<Vec<Vec<Commit>>> {
        let mut all: BTreeMap<WorkId, BTreeMap<usize, Commit>> = BTreeMap::new();
        let mut unplaced = works.to_vec();
        for tips in [Tips::Head, Tips::Branches] {
            let log = CommitLog::new(unplaced.iter().copied(), tips);
            let found = self.read_each(&subjects(&unplaced), |journal, subject| {
                journal.holders_in(subject, &log)
            })?;
            for (work, (place, commit)) in found.into_iter().flatten() {
                all.entry(work).or_default().insert(place, commit);
            }
            unplaced.retain(|work| !all.contains_key(&work.life.id));
        }
        let holders = works.iter().map(|work| {
            all.remove(&work.life.id)
                .unwrap_or_default()
                .into_values()
                .collect()
        });
        Ok(holders.collect())
    }

    fn holders_in(
        &self,
        subject: &Subject,
        log: &CommitLog,
    ) -> Result<Vec<(WorkId, LoggedCommit)>> {
        let Some(mut lineage) = self.lineage(&subject.file, Depth::All)? else {
            return Ok(Vec::new());
        };
        if let Some(mut holders) = self.holders_by_versions(&lineage, log)? {
            holders.retain(|(work, _)| subject.works.contains(work));
            return Ok(holders);
        }
        let (head, works) = (self.in_head(&lineage)?, &subject.works);
        let focus = Focus {
            works,
            ..Focus::default()
        };
        lineage.start_at(focus, &head, self);
        let mut woven = Woven::new(self, lineage, focus, Grain::Lines);
        let (logged, commits) = woven.locate_commits(log)?;
        let git = Committed {
            tip: woven.locate(&head)?,
            commits,
        };
        let holders = works
            .iter()
            .zip(Shares::new(&woven.weave, &git).containing_commits(works));
        Ok(holders
            .flat_map(|(work, places)| {
                places
                    .into_iter()
                    .map(|place| (*work, logged[place]))
                    .collect::<Vec<_>>()
            })
            .collect())
    }

    /// Finds the holders with no contents read, where every commit took the file as it was on disk.
    fn holders_by_versions(
        &self,
        lineage: &Lineage,
        log: &CommitLog,
    ) -> Result<Option<Vec<(WorkId, LoggedCommit)>>> {
        let commits = log.changes_to(self, lineage)?;
        if !commits.is_empty() && lineage.has_discards() {
            return Ok(None);
        }
        let (mut holders, mut reached) = (Vec::new(), 0);
        for (logged, before, after) in commits {
            let Some(end) =
                (reached..=lineage.links.len()).find(|&place| lineage.revision(place) == after)
            else {
                return Ok(None);
            };
            let Some(start) = (reached..=end)
                .rfind(|&place| lineage.revision(place) == before)
                .or((end == 0).then_some(0))
            else {
                return Ok(None);
            };
            let works = lineage.links[start..end]
                .iter()
                .filter_map(|link| link.party(Focus::default()).work());
            holders.extend(works.map(|work| (work, logged)));
            reached = end;
        }
        Ok(Some(holders))
    }
}

fn subjects(works: &[&Work]) -> Vec<Subject> {
    let mut subjects = BTreeMap::new();
    for work in works {
        let id = work.life.id;
        for write in work
            .writes
            .iter()
            .filter(|write| write.shape == Shape::Path && write.owner.is_certain)
        {
            let is_discard = write.owner.author.program == "git";
            if write.change.is_some_and(|change| change.is_ignored())
                || !(is_discard || work.files.contains(&write.path))
            {
                continue;
            }
            let subject = subjects
                .entry((&write.path, &write.location.checkout))
                .or_insert_with(|| Subject {
                    file: FileId {
                        path: write.path.clone(),
                        checkout: write.location.checkout.clone(),
                    },
                    works: Vec::new(),
                    unrecorded: Vec::new(),
                });
            let list = if write.change.is_some() {
                &mut subject.works
            } else {
                &mut subject.unrecorded
            };
            if list.last() != Some(&id) {
                list.push(id);
            }
        }
    }
    subjects.into_values().collect()
}
