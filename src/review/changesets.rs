//! All that is uncommitted in a checkout, sorted by whose it is.

use super::diff::file_diff;
use super::hunks::FileHunks;
use super::lineage::{Depth, Focus, Lineage, Revision};
use super::remarks::Remarks;
use super::selection::Choice;
use super::uncommitted::is_pending;
use super::work::Journal;
use super::woven::{Grain, WovenFile};
use crate::model::moves::ChangeOwner;
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::store::{FileId, StepId};
use crate::weave::{Body, Committed, Fate, Pick, Shares};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// The uncommitted changes of one work, of the person's, or those that are uncertain.
pub struct Changeset {
    pub owner: ChangeOwner,
    pub files: Vec<FileHunks>,
    /// The works that must be committed before these changes.
    pub builds_on: BTreeSet<WorkId>,
    /// The sessions that made the changes.
    pub sessions: BTreeSet<String>,
    /// The works that uncertain changes may be of.
    pub candidates: BTreeSet<WorkId>,
    /// Whether a commit would have none of the changes.
    is_moot: bool,
}

impl Changeset {
    fn of(owner: ChangeOwner, file: FileHunks) -> Self {
        Self {
            owner,
            files: vec![file],
            builds_on: BTreeSet::new(),
            sessions: BTreeSet::new(),
            candidates: BTreeSet::new(),
            is_moot: false,
        }
    }

    fn add(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.builds_on.append(&mut other.builds_on);
        self.sessions.append(&mut other.sessions);
        self.candidates.append(&mut other.candidates);
        self.is_moot &= other.is_moot;
    }

    /// Notes the sessions and the candidate works behind those of a file's steps that are this
    /// changeset's.
    fn note_authors(&mut self, lineage: &Lineage) {
        for owner in lineage.links.iter().flat_map(|link| &link.step.owners) {
            match (self.owner, owner.work) {
                (ChangeOwner::Work(own), Some(work)) if own == work => {
                    self.sessions.extend([owner.session.clone()])
                }
                (ChangeOwner::Uncertain, Some(work)) if !owner.is_certain => {
                    self.candidates.extend([work])
                }
                _ => {}
            }
        }
    }
}

impl Journal<'_> {
    /// Returns the checkout's uncommitted changes: each work's in order, then the uncertain ones,
    /// and then the person's.
    pub fn changesets(&self) -> Result<Vec<Changeset>> {
        let checkout = self.project.id_of(&self.project.checkout);
        let mut files = BTreeSet::from_iter(self.store.touched_files(None)?);
        files.retain(|file| file.checkout == checkout);
        files.extend(self.unlike_head()?.into_iter().map(|path| FileId {
            path,
            checkout: checkout.clone(),
        }));

        let mut all: BTreeMap<ChangeOwner, Changeset> = BTreeMap::new();
        let by_file = self.read_each(&Vec::from_iter(files), |journal, file| {
            journal.changes_in(file)
        })?;
        for part in by_file.into_iter().flatten() {
            match all.get_mut(&part.owner) {
                Some(changeset) => changeset.add(part),
                None => drop(all.insert(part.owner, part)),
            }
        }

        let mut all: Vec<Changeset> = all
            .into_values()
            .filter(|changeset| !changeset.is_moot)
            .collect();
        for changeset in &mut all {
            // A file that was renamed is met under each of its names.
            changeset
                .files
                .sort_by(|one, other| one.path.cmp(&other.path));
            changeset
                .files
                .dedup_by(|one, other| one.path == other.path);
        }
        all.sort_by_key(|changeset| changeset.owner == ChangeOwner::Person);
        Ok(all)
    }

    /// Returns one file's uncommitted changes, as a changeset for each owner.
    fn changes_in(&self, file: &FileId) -> Result<Vec<Changeset>> {
        if !self.is_dirty(file)? {
            return Ok(Vec::new());
        }
        let Some(lineage) = self.lineage(file, Depth::Uncommitted)? else {
            return Ok(Vec::from_iter(
                self.older_than_record(file)?
                    .map(|hunks| Changeset::of(ChangeOwner::Person, hunks)),
            ));
        };

        let head = self.in_head(&lineage)?;
        let now = lineage.now();
        let mut woven = WovenFile::new(self, lineage, Focus::default(), Grain::Lines);
        let git = Committed {
            tip: woven.locate(&head)?,
            commits: Vec::new(),
        };
        let shares = Shares::new(&woven.weave, &git);
        let today = match woven.weave.file(woven.weave.now()).map(|file| file.body) {
            Some(Body::Text(text)) => text.into(),
            _ => Vec::new(),
        };

        let mut found = Vec::new();
        for (work, why) in &woven.lost {
            found.push(Changeset::of(
                ChangeOwner::Work(*work),
                FileHunks::of_remark(&now.path, &why.to_string(), now.version),
            ));
        }

        let works = shares
            .works()
            .into_iter()
            .filter(|work| !woven.lost.contains_key(work));
        for work in works {
            if let Some(hunks) = FileHunks::new(&now.path, &shares.outline_of_work(work), &today) {
                let applied = shares.apply(Pick::of(&[work]), Fate::is_uncommitted);

                let builds_on = applied
                    .conflicts
                    .iter()
                    .filter_map(|conflict| conflict.party?.work())
                    .collect();
                found.push(Changeset {
                    builds_on,
                    is_moot: !is_pending(&shares, work),
                    ..Changeset::of(ChangeOwner::Work(work), hunks)
                });
            }
        }

        let others = [ChangeOwner::Uncertain, ChangeOwner::Person]
            .into_iter()
            .filter(|_| woven.lost.is_empty());
        for owner in others {
            let outline = shares.outline_of_rest(|version| {
                is_uncertain(&woven, version) == (owner == ChangeOwner::Uncertain)
            });
            found.extend(
                FileHunks::new(&now.path, &outline, &today)
                    .map(|hunks| Changeset::of(owner, hunks)),
            );
        }

        for changeset in &mut found {
            changeset.note_authors(&woven.lineage);
        }
        Ok(found)
    }

    /// Returns the changes of a file that has had no step.
    fn older_than_record(
        &self,
        file @ FileId { path, checkout }: &FileId,
    ) -> Result<Option<FileHunks>> {
        let worktree = self.contents.worktree(checkout);
        let head = self.committed(file)?.unwrap_or(Version::Absent);
        let now = self.contents.version_now(worktree, path)?;
        let [before, after] = [head, now].map(|version| Revision {
            path: path.clone(),
            version,
        });
        let diff = file_diff(before, after, |side| {
            self.contents.get(worktree, path, side.version)
        });
        Ok(match diff {
            Ok(diff) => FileHunks::of_diff(&diff),
            Err(why) => Some(FileHunks::of_remark(path, &why.to_string(), now)),
        })
    }

    /// Returns what one step changed, and a line for each kind of file that is left out.
    pub fn hunks_of_step(&self, step: StepId) -> Result<(Vec<FileHunks>, Vec<String>)> {
        let mut left_out = Remarks::default();
        let diff = self.diff_of_step(step, &Choice::default(), &mut left_out)?;
        Ok((
            diff.files.iter().filter_map(FileHunks::of_diff).collect(),
            left_out.lines().collect(),
        ))
    }
}

/// Says whether any step that led to a version of the weave has an uncertain owner.
fn is_uncertain(woven: &WovenFile, version: usize) -> bool {
    let links = &woven.lineage.links[woven.spans[version].clone()];
    links
        .iter()
        .flat_map(|link| &link.step.owners)
        .any(|owner| !owner.is_certain)
}
