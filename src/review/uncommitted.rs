//! Whose the uncommitted changes are.

use super::lineage::{Depth, Focus, Lineage, Revision};
use super::work::Journal;
use super::woven::{Grain, WovenFile};
use crate::model::effects::{Changes, Disposal, Take};
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::store::FileId;
use crate::weave::{Committed, Fate, Party, Pick, Shares};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// How long a change is still asked after, though it is not pending. One that has left the working
/// tree may come back, as from a stash.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A work that has changes in a file.
#[derive(Clone)]
pub struct Touch {
    pub work: WorkId,
    /// The work's session that changed the file last.
    pub session: String,
}

/// One of a file's versions.
#[derive(Clone, Copy)]
pub enum Side {
    Head,
    Index,
    Disk,
    Past(Version),
}

/// A file that works have changed, and what of that is uncommitted.
pub struct Touched {
    pub file: FileId,
    pub shares: Vec<Share>,
    /// Whether some of the file's uncommitted changes are no work's.
    pub has_unowned: bool,
    /// The versions that it takes to tell its uncommitted changes apart.
    pub needed: Vec<Version>,
}

/// A work's uncommitted changes in a file, or in a worktree.
#[derive(Clone)]
pub struct Share {
    pub work: WorkId,
    pub files: BTreeSet<ProjectPath>,
    /// The other branches that have all of these changes.
    pub branches: BTreeSet<String>,
}

impl Journal<'_> {
    /// Returns every file that works have changed lately, in order.
    pub fn touched(&self) -> Result<Vec<Touched>> {
        self.read_each(&self.store.touched_files(None)?, |journal, file| {
            journal.uncommitted_in(file)
        })
    }

    /// Adds up each work's shares in each worktree.
    pub fn uncommitted(&self, touched: &[Touched]) -> BTreeMap<(WorkId, PathBuf), Share> {
        let mut uncommitted = BTreeMap::new();
        for Touched { file, shares, .. } in touched {
            for share in shares {
                let key = (share.work, self.contents.worktree(&file.checkout).into());
                let sum: &mut Share = uncommitted.entry(key).or_insert_with(|| share.clone());
                sum.files.extend(share.files.iter().cloned());
                sum.branches
                    .retain(|branch| share.branches.contains(branch));
            }
        }
        uncommitted
    }

    /// Says whether a working file differs from HEAD's.
    pub(super) fn is_dirty(&self, file: &FileId) -> Result<bool> {
        Ok(self.differs_from_head(file, Side::Disk)? && !self.is_name_of_another(file)?)
    }

    fn differs_from_head(&self, file: &FileId, side: Side) -> Result<bool> {
        let worktree = self.contents.worktree(&file.checkout);
        let Some(head) = self.committed(file)? else {
            return Ok(false);
        };
        let version = match side {
            Side::Head => head,
            Side::Index => self.staged(worktree, &file.path)?,
            Side::Disk => self.contents.version_now(worktree, &file.path)?,
            Side::Past(version) => version,
        };
        Ok(version != head && !(head == Version::Absent && version.is_ignored()))
    }

    /// Returns each work's share in one file's uncommitted changes.
    fn uncommitted_in(&self, file: &FileId) -> Result<Touched> {
        let mut touched = Touched {
            file: file.clone(),
            shares: Vec::new(),
            has_unowned: false,
            needed: Vec::new(),
        };
        let lineage = self
            .is_dirty(file)?
            .then(|| self.lineage(file, Depth::Uncommitted));
        let Some(lineage) = lineage.transpose()?.flatten() else {
            return Ok(touched);
        };

        let head = self.in_head(&lineage)?;
        let branches = self.on_branches(&lineage)?;
        let wanted: Vec<&Revision> = branches
            .iter()
            .map(|(_, revision)| revision)
            .chain([&head])
            .collect();
        let mut woven = WovenFile::new(self, lineage, Focus::default(), Grain::AsNeeded(&wanted));
        let tips = wanted.iter().map(|revision| {
            Ok(Committed {
                tip: woven.locate(revision)?,
                commits: Vec::new(),
            })
        });
        let tips = tips.collect::<Result<Vec<Committed>>>()?;
        let all: Vec<Shares> = tips
            .iter()
            .map(|git| Shares::new(&woven.weave, git))
            .collect();
        let on_branches = &all[..branches.len()];
        let in_head = &all[branches.len()];

        let mut works = in_head.works();
        works.retain(|&work| is_pending(in_head, work));
        for work in works.into_iter().chain(woven.lost.keys().copied()) {
            let containing = branches
                .iter()
                .zip(on_branches)
                .filter(|(_, shares)| !is_pending(shares, work) && !woven.lost.contains_key(&work));
            let branches = containing.map(|((name, _), _)| name.clone()).collect();
            touched.shares.push(Share {
                work,
                files: names_for(&woven.lineage, work),
                branches,
            });
        }

        let parties = in_head.parties_between(&tips[branches.len()].tip, woven.weave.now());
        touched.has_unowned =
            woven.lost.is_empty() && parties.iter().any(|party| party.work().is_none());

        let runs = woven
            .lineage
            .links
            .chunk_by(|one, next| one.works().eq(next.works()));
        touched.needed = runs
            .flat_map(|run| {
                [
                    run[0].step.change.before,
                    run[run.len() - 1].step.change.after,
                ]
            })
            .collect();
        Ok(touched)
    }

    /// Returns the file as each other branch has it, of those that have had a commit since its
    /// first step.
    fn on_branches(&self, lineage: &Lineage) -> Result<Vec<(String, Revision)>> {
        let mut checkout = self.contents.checkout(lineage.worktree);
        let Some(git) = checkout.git_of(&lineage.now().path)? else {
            return Ok(Vec::new());
        };
        let since = lineage.links[0].step.at.as_second();
        let mut found = Vec::new();
        let recent = git
            .other_branches()
            .iter()
            .filter(|branch| branch.seconds >= since);
        for branch in recent {
            let trees = checkout.trees_of(&git);
            found.push((
                branch.name.clone(),
                lineage.find(|path| trees.version(Some(branch.tip), path))?,
            ));
        }
        Ok(found)
    }

    /// Returns the works whose changes make a file's version `to` differ from its version `from`.
    ///
    /// No contents are read unless a work that `is_wanted` has a step since the file was last
    /// clean.
    pub fn touches(
        &self,
        file: &FileId,
        [from, to]: [Side; 2],
        is_wanted: impl Fn(&Touch) -> bool,
    ) -> Result<Vec<Touch>> {
        let lineage = self
            .differs_from_head(file, to)?
            .then(|| self.lineage(file, Depth::Uncommitted));
        let Some(lineage) = lineage.transpose()?.flatten() else {
            return Ok(Vec::new());
        };

        let mut sessions = BTreeMap::new();
        for owner in lineage.links.iter().flat_map(|link| &link.step.owners) {
            sessions.extend(owner.work.map(|work| (work, owner.session.clone())));
        }
        let touches = sessions
            .into_iter()
            .map(|(work, session)| Touch { work, session });
        let mut touches: Vec<Touch> = touches.filter(is_wanted).collect();
        if touches.is_empty() {
            return Ok(touches);
        }

        let head = self.in_head(&lineage)?;
        let from = self.side(&lineage, from)?;
        let to = self.side(&lineage, to)?;
        let mut woven = WovenFile::new(
            self,
            lineage,
            Focus::default(),
            Grain::AsNeeded(&[&head, &from, &to]),
        );
        let git = Committed {
            tip: woven.locate(&head)?,
            commits: Vec::new(),
        };
        let (from, to) = (woven.locate(&from)?, woven.locate(&to)?);
        let mut works: BTreeSet<WorkId> = Shares::new(&woven.weave, &git)
            .parties_between(&from, &to)
            .into_iter()
            .filter_map(Party::work)
            .collect();
        works.extend(woven.lost.keys().filter(|_| from != to));

        touches.retain(|touch| works.contains(&touch.work));
        Ok(touches)
    }

    /// Returns one of a file's versions, under the name that it has there.
    pub(super) fn side(&self, lineage: &Lineage, side: Side) -> Result<Revision> {
        match side {
            Side::Head => self.in_head(lineage),
            Side::Index => self.in_index(lineage),
            Side::Disk => Ok(lineage.now()),
            Side::Past(version) => Ok(Revision {
                version,
                ..lineage.now()
            }),
        }
    }

    /// Returns the versions between which a git command would take a file's changes, if it would.
    pub fn taken(
        &self,
        file: &FileId,
        take: &Take,
        mount: &ProjectPath,
    ) -> Result<Option<[Side; 2]>> {
        let path = &file.path;
        let worktree = self.contents.worktree(&file.checkout);
        let git = self.contents.checkout(worktree).git_of(path)?;
        let git = git.filter(|git| match take.changes {
            // A repository that is only nested has a folder there.
            Changes::InSubmodules { .. } => git.mount != *mount && git.top.join(".git").is_file(),
            _ => git.mount == *mount,
        });
        let Some(git) = git else {
            return Ok(None);
        };

        let is_tracked = git.tracks(path)?;
        let folder = path.parent().unwrap_or_default();
        let is_taken = match take.changes {
            Changes::Staged => return Ok(Some([Side::Head, Side::Index])),
            Changes::All => true,
            Changes::Tracked => {
                is_tracked
                    || self.contents.checkout(worktree).committed(path)? != Some(Version::Absent)
            }
            Changes::Unstaged => is_tracked,
            Changes::InSubmodules { with_untracked } => is_tracked || with_untracked,
            Changes::Untracked => !is_tracked,
            Changes::UntrackedAmongTracked => {
                !is_tracked && (folder == *mount || git.tracks(&folder)?)
            }
            Changes::Ignored | Changes::Repositories => false,
        };

        let spares_staged = take.changes == Changes::Unstaged || take.disposal == Disposal::Staged;
        let from = if spares_staged {
            Side::Index
        } else {
            Side::Head
        };
        Ok(is_taken.then_some([from, Side::Disk]))
    }

    /// Returns the top of the repository that contains the files in `folder`.
    pub fn mount_of(&self, checkout: &Path, folder: &ProjectPath) -> Result<Option<ProjectPath>> {
        let git = self.contents.checkout(checkout).git_in(folder)?;
        Ok(git.map(|git| git.mount.clone()))
    }

    /// Stops asking after old changes, but for those that are uncommitted.
    pub fn settle(&self, touched: &[Touched]) -> Result<()> {
        if touched.is_empty() {
            return Ok(());
        }
        let long_ago = Timestamp::now().checked_sub(REMEMBERED_FOR)?;
        self.store.transaction(|transaction| {
            for Touched { file, shares, .. } in touched {
                let works: Vec<WorkId> = shares.iter().map(|share| share.work).collect();
                transaction.settle(file, long_ago, &works)?;
            }
            Ok(())
        })
    }
}

/// Says whether a work has lines that are still to be committed.
pub(super) fn is_pending(shares: &Shares, work: WorkId) -> bool {
    shares
        .fates(Pick::of(&[work]))
        .iter()
        .any(|fate| matches!(fate, Fate::Pending | Fate::Rewritten))
}

/// Returns the file's name now, and its first too if the work renamed it.
fn names_for(lineage: &Lineage, work: WorkId) -> BTreeSet<ProjectPath> {
    let mut renames = lineage.links.iter().filter(|link| link.from != link.to);
    let has_renamed = renames.any(|link| link.works().any(|renamer| renamer == work));
    let first = has_renamed.then(|| lineage.revision(0).path);
    first.into_iter().chain([lineage.now().path]).collect()
}
