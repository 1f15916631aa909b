//! Where each work stands, and the commits that contain it.
//!
//! Both are found by content, so it does not matter who has committed, rebased or squashed it.

use super::commit_log::CommitLog;
use super::git_log::Tips;
use super::lineage::{Depth, Focus, Lineage};
use super::work::{Journal, Work};
use super::woven::{Grain, LoggedCommit, WovenFile};
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::repo::head::Commit;
use crate::store::{FileId, Shape};
use crate::weave::{Committed, Fate, Pick, Shares};
use anyhow::Result;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Where a work stands, all its files taken together.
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

    /// Sums the fates up as one standing.
    pub fn standing(&self) -> Standing {
        let is_pending = self.has(Fate::Pending) || self.has(Fate::Rewritten);
        let is_committed = self.has(Fate::Committed);
        if is_committed && is_pending {
            Standing::Partly
        } else if is_committed {
            Standing::Committed
        } else if is_pending {
            Standing::Uncommitted
        } else if self.has(Fate::Undone) {
            Standing::Undone
        } else if self.has(Fate::Discarded) {
            Standing::Absent
        } else if self.fates.iter().all(|fate| *fate == Fate::Moot) {
            Standing::Empty
        } else {
            Standing::Uncommitted
        }
    }
}

/// A file, and which of the works that are asked about have changed it.
struct ChangedFile {
    file: FileId,
    works: Vec<WorkId>,
    /// The works whose change to the file is known by name only.
    unrecorded: Vec<WorkId>,
}

impl Journal<'_> {
    /// Returns an assessment for each work. Each file is read once, however many works have changed
    /// it.
    pub fn assess(&self, works: &[&Work]) -> Result<Vec<Assessment>> {
        let log = CommitLog::new(works.iter().copied(), Tips::Head);
        let mut all: BTreeMap<WorkId, Assessment> = BTreeMap::new();
        let by_file = self.read_each(&changed_files(works), |journal, changed| {
            journal.fates_in(changed, &log)
        })?;
        for (work, fate) in by_file.into_iter().flatten() {
            all.entry(work).or_default().fates.insert(fate);
        }
        Ok(works
            .iter()
            .map(|work| all.remove(&work.life.id).unwrap_or_default())
            .collect())
    }

    /// Returns the fates of each work's lines in one file.
    fn fates_in(&self, changed: &ChangedFile, log: &CommitLog) -> Result<Vec<(WorkId, Fate)>> {
        let mut fates = Vec::new();
        let mut unknown = changed.unrecorded.clone();
        if let Some(lineage) = self.lineage(&changed.file, Depth::All)?
            && !lineage.is_ignored
        {
            fates = self.fates_on_timeline(lineage, changed.works.clone(), log, &mut unknown)?;
        }

        // With no lines to go by, a work stands as its file does.
        if !unknown.is_empty() {
            let fate = if self.is_dirty(&changed.file)? {
                Fate::Pending
            } else {
                Fate::Committed
            };
            fates.extend(unknown.into_iter().map(|work| (work, fate)));
        }
        Ok(fates)
    }

    /// Returns the fates of some works' lines in a lineage. The works whose lines cannot be told
    /// from others' are added to `unknown`.
    fn fates_on_timeline(
        &self,
        mut lineage: Lineage,
        mut works: Vec<WorkId>,
        log: &CommitLog,
        unknown: &mut Vec<WorkId>,
    ) -> Result<Vec<(WorkId, Fate)>> {
        let mut fates = Vec::new();
        let head = self.in_head(&lineage)?;
        if head.version != Version::Absent && !lineage.has_discards() {
            let committed = lineage.committed_works(&head);
            for work in works.extract_if(.., |work| committed.contains(work)) {
                fates.push((work, Fate::Committed));
            }
        }
        if works.is_empty() {
            return Ok(fates);
        }

        let focus = Focus {
            works: &works,
            ..Focus::default()
        };
        lineage.start_at(focus, &head, self);
        let mut woven = WovenFile::new(self, lineage, focus, Grain::AsNeeded(&[&head]));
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
                if woven.lineage.committed_works(&head).contains(&work) {
                    fates.push((work, Fate::Committed));
                } else {
                    unknown.push(work);
                }
            }
        }
        Ok(fates)
    }

    /// Returns the commits that contain each work, oldest first: those of its worktree's HEAD, or
    /// failing that, of any branch.
    pub fn containing_commits(&self, works: &[&Work]) -> Result<Vec<Vec<Commit>>> {
        let mut all: BTreeMap<WorkId, BTreeMap<usize, Commit>> = BTreeMap::new();
        let mut unplaced = works.to_vec();
        for tips in [Tips::Head, Tips::Branches] {
            let log = CommitLog::new(unplaced.iter().copied(), tips);
            let found = self.read_each(&changed_files(&unplaced), |journal, changed| {
                journal.commits_in(changed, &log)
            })?;
            for (work, (place, commit)) in found.into_iter().flatten() {
                all.entry(work).or_default().insert(place, commit);
            }
            unplaced.retain(|work| !all.contains_key(&work.life.id));
        }
        let containing = works.iter().map(|work| {
            all.remove(&work.life.id)
                .unwrap_or_default()
                .into_values()
                .collect()
        });
        Ok(containing.collect())
    }

    /// Returns the commits that contain each work's change to one file.
    fn commits_in(
        &self,
        changed: &ChangedFile,
        log: &CommitLog,
    ) -> Result<Vec<(WorkId, LoggedCommit)>> {
        let Some(mut lineage) = self.lineage(&changed.file, Depth::All)? else {
            return Ok(Vec::new());
        };
        if let Some(mut containing) = self.commits_by_versions(&lineage, log)? {
            containing.retain(|(work, _)| changed.works.contains(work));
            return Ok(containing);
        }

        let head = self.in_head(&lineage)?;
        let works = &changed.works;
        let focus = Focus {
            works,
            ..Focus::default()
        };
        lineage.start_at(focus, &head, self);
        let mut woven = WovenFile::new(self, lineage, focus, Grain::Lines);
        let (logged, commits) = woven.locate_commits(log)?;
        let git = Committed {
            tip: woven.locate(&head)?,
            commits,
        };

        let containing = works
            .iter()
            .zip(Shares::new(&woven.weave, &git).containing_commits(works));
        Ok(containing
            .flat_map(|(work, places)| {
                places
                    .into_iter()
                    .map(|place| (*work, logged[place]))
                    .collect::<Vec<_>>()
            })
            .collect())
    }

    /// Finds the commits that contain each work with no contents read. Returns `None` unless every
    /// commit took the file as it was on disk.
    fn commits_by_versions(
        &self,
        lineage: &Lineage,
        log: &CommitLog,
    ) -> Result<Option<Vec<(WorkId, LoggedCommit)>>> {
        let commits = log.changes_to(self, lineage)?;
        if !commits.is_empty() && lineage.has_discards() {
            return Ok(None);
        }
        let mut containing = Vec::new();
        let mut reached = 0;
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
            containing.extend(works.map(|work| (work, logged)));
            reached = end;
        }
        Ok(Some(containing))
    }
}

/// Returns the files that some works have certainly changed.
fn changed_files(works: &[&Work]) -> Vec<ChangedFile> {
    let mut changed_files = BTreeMap::new();
    for work in works {
        let id = work.life.id;
        let certain = work
            .writes
            .iter()
            .filter(|write| write.shape == Shape::Path && write.owner.is_certain);
        for write in certain {
            let is_discard = write.owner.author.program == "git";
            if write.change.is_some_and(|change| change.is_ignored())
                || !(is_discard || work.files.contains(&write.path))
            {
                continue;
            }
            let changed = changed_files
                .entry((&write.path, &write.location.checkout))
                .or_insert_with(|| ChangedFile {
                    file: FileId {
                        path: write.path.clone(),
                        checkout: write.location.checkout.clone(),
                    },
                    works: Vec::new(),
                    unrecorded: Vec::new(),
                });
            let list = if write.change.is_some() {
                &mut changed.works
            } else {
                &mut changed.unrecorded
            };
            if list.last() != Some(&id) {
                list.push(id);
            }
        }
    }
    changed_files.into_values().collect()
}
