//! Taking some works' change out of the working tree, and keeping all that came after.

use super::contents::{Blob, Missing};
use super::lineage::{Asked, Focus, Lineage, Revision};
use super::obstacle::{Obstacle, Why};
use super::remarks::Remark;
use super::rewrite::{Rewrite, Wanted};
use super::selection::Choice;
use super::standing::Standing;
use super::work::{Journal, Work};
use super::woven::{Grain, WovenFile};
use super::{RESTORE, UNDO};
use crate::model::disk_form::DiskForm;
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::platform::Stat;
use crate::store::StepId;
use crate::weave::{Committed, Party, Pick, Shares};
use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use std::collections::{BTreeSet, HashSet};

/// The programs that can only move files.
const MOVERS: [&str; 2] = ["mv", "Move-Item"];
/// By how much a file's clock may lag behind ours.
const CLOCK_LAG: SignedDuration = SignedDuration::from_millis(20);

impl Work {
    /// Returns the requests under which the work changed files, other than by undoing, the latest
    /// first.
    pub fn requests(&self) -> Vec<Asked> {
        let changes = self
            .writes
            .iter()
            .filter(|write| write.change.is_some() && write.owner.is_certain);
        let own = changes
            .map(|write| &write.owner.author)
            .filter(|author| ![UNDO, RESTORE].contains(&author.program.as_str()));
        BTreeSet::from_iter(own.map(|author| author.request))
            .into_iter()
            .rev()
            .collect()
    }

    /// Says whether the work has no net change, or only takes others' back.
    pub fn has_nothing_of_its_own(&self) -> bool {
        let mut programs = self
            .writes
            .iter()
            .map(|write| write.owner.author.program.as_str());
        (self.files.is_empty() && self.uncertain.is_empty())
            || programs.all(|program| [UNDO, RESTORE].contains(&program))
    }
}

impl Journal<'_> {
    /// Returns the work that `undo` means with no number: `first`, or else the latest that is no
    /// undo and has something left to undo. An agent's are only its own session's.
    pub fn last_to_undo(&self, first: WorkId, is_for_agent: bool) -> Result<Work> {
        let session = self.life(first)?.last_session().map(String::from);
        let others = self
            .store
            .work_ids()?
            .into_iter()
            .rev()
            .filter(|id| *id != first);
        for id in [first].into_iter().chain(others) {
            let life = self.life(id)?;
            if is_for_agent && life.last_session() != session.as_deref() {
                continue;
            }
            let work = self.with_changes(life)?;
            if work.has_nothing_of_its_own() {
                continue;
            }
            // The hook has foreseen that much, and watches those files.
            if is_for_agent && id == first {
                return Ok(work);
            }
            if !matches!(
                self.assess(&[&work])?[0].standing(),
                Standing::Undone | Standing::Absent
            ) {
                return Ok(work);
            }
        }
        bail!("no work is left to undo; see: workgate log")
    }

    /// Narrows a choice to the latest request of a work's that has something left to undo.
    pub fn last_request_to_undo(&self, work: &Work, choice: &Choice) -> Result<Choice> {
        for request in work.requests() {
            let choice = Choice {
                request: Some(request),
                ..choice.clone()
            };
            let rewrite = self.plan_undo(&[work], &choice, false)?;
            if !rewrite.replacements.is_empty()
                || !rewrite.obstacles.is_empty()
                || !rewrite.left.is_empty()
            {
                return Ok(choice);
            }
        }
        bail!(
            "the working tree has nothing of work {} to undo",
            work.life.id
        )
    }

    /// Returns the rewrite that would undo some works, and changes nothing. With `is_forced`, the
    /// person's changes that are in the way go too.
    pub fn plan_undo(
        &self,
        works: &[&Work],
        choice: &Choice,
        is_forced: bool,
    ) -> Result<Rewrite<'_>> {
        let mut selection = self.select(works, choice)?;
        let mut rewrite = Rewrite::new(selection.worktree);
        rewrite.left_out = std::mem::take(&mut selection.left_out);
        for path in &selection.unrecorded {
            rewrite
                .left
                .add(Remark::Missing(Missing::NotRecorded), path);
        }

        let files = std::mem::take(&mut selection.files);
        let mut undoer = Undoer {
            journal: self,
            works,
            focus: selection.focus(),
            is_forced,
            only_uncommitted: choice.as_shown.is_some(),
            arrivals: Arrivals::of(works),
            rewrite,
        };
        for (lineage, lines) in files {
            undoer.add(lineage, &lines)?;
        }
        undoer.rewrite.find_what_is_in_the_way()?;
        Ok(undoer.rewrite)
    }
}

/// The builder of an undo's rewrite, file by file.
struct Undoer<'j, 'u> {
    journal: &'j Journal<'j>,
    works: &'u [&'u Work],
    focus: Focus<'u>,
    is_forced: bool,
    only_uncommitted: bool,
    arrivals: Arrivals,
    rewrite: Rewrite<'j>,
}

impl<'j> Undoer<'j, '_> {
    /// Adds to the rewrite what undoing one file takes, or why that cannot be done.
    fn add(&mut self, mut lineage: Lineage<'j>, lines: &[usize]) -> Result<()> {
        let journal = self.journal;
        let now = lineage.now();
        if lineage.is_ignored {
            self.rewrite.left_out.add(Remark::IgnoredByNow, &now.path);
            return Ok(());
        }

        let head = journal.in_head(&lineage)?;
        let staged = journal.in_index(&lineage)?;
        let is_staged = staged != head
            && journal
                .contents
                .checkout(lineage.worktree)
                .git_of(&now.path)?
                .is_some();

        lineage.start_at(self.focus, &head, self.journal);
        let wanted = if is_staged {
            vec![&head, &staged]
        } else {
            Vec::new()
        };
        let grain = if lines.is_empty() && !self.only_uncommitted {
            Grain::AsNeeded(&wanted)
        } else {
            Grain::Lines
        };
        let mut woven = WovenFile::new(journal, lineage, self.focus, grain);
        if let Some(why) = woven.why_lost(self.focus.works) {
            self.rewrite.left.add(Remark::Missing(why), &now.path);
            return Ok(());
        }

        let git = Committed {
            tip: woven.locate(&head)?,
            commits: Vec::new(),
        };
        let in_index = is_staged.then(|| woven.locate(&staged)).transpose()?;
        let shares = Shares::new(&woven.weave, &git);
        let taken_out = shares.take_out(
            Pick {
                lines,
                only_uncommitted: self.only_uncommitted,
                ..Pick::of(self.focus.works)
            },
            self.is_forced,
        );
        let undone = woven.revision(&taken_out.version)?;
        if taken_out.conflicts.is_empty() && undone == now {
            return Ok(());
        }

        // What it is now must be had too, or there would be no way back.
        let blob = journal
            .read(&woven.lineage, &now)
            .and_then(|_| journal.read(&woven.lineage, &undone));
        let blob = match blob {
            Ok(blob) => blob,
            Err(why) => {
                self.rewrite.left.add(Remark::Missing(why), &now.path);
                return Ok(());
            }
        };
        if !taken_out.conflicts.is_empty() {
            self.rewrite.obstacles.extend(Obstacle::of_conflicts(
                &now.path,
                &taken_out.conflicts,
                |party| Why::ChangedSince(party.unwrap_or(Party::Unknown)),
            ));
            return Ok(());
        }
        if blob.is_none() && self.was_moved_in(&woven.lineage)? {
            self.rewrite.left.add(Remark::MovedIn, &now.path);
            return Ok(());
        }
        if let Some(why) = self.why_not_put_back(&now, &undone)? {
            self.rewrite
                .obstacles
                .push(Obstacle::of_file(&now.path, why));
            return Ok(());
        }

        self.put_back(&woven.lineage, &now, &undone, blob)?;

        if let Some(unstaged) = in_index.and_then(|in_index| shares.unstage(&taken_out, &in_index))
        {
            let unstaged = woven.revision(&unstaged)?;
            self.unstage(&woven.lineage, &staged, &unstaged);
        }
        Ok(())
    }

    /// Adds the replacements that turn the file as it is `now` into `undone`, whose contents are
    /// `blob`.
    fn put_back(
        &mut self,
        lineage: &Lineage,
        now: &Revision,
        undone: &Revision,
        blob: Option<Blob>,
    ) -> Result<()> {
        let form = self.form_of(lineage, undone)?;
        if undone.path != now.path {
            let removal = Wanted {
                path: &now.path,
                now: now.version,
                blob: None,
                form,
            };
            self.rewrite.add(self.journal, removal)?;
        }
        let wanted = Wanted {
            path: &undone.path,
            now: now.under(&undone.path),
            blob,
            form,
        };
        self.rewrite.add(self.journal, wanted)
    }

    /// Notes what the index is to have under each name at which `unstaged` differs from `staged`.
    fn unstage(&mut self, lineage: &Lineage, staged: &Revision, unstaged: &Revision) {
        for name in lineage.names() {
            let version = unstaged.under(name);
            if version != staged.under(name) {
                let name_in_git = lineage.spelled_for_git(name).clone();
                self.rewrite.unstaged.push((name_in_git, version));
            }
        }
    }

    /// Returns what keeps a file from coming back under its old name, if anything does.
    fn why_not_put_back(&self, now: &Revision, undone: &Revision) -> Result<Option<Why>> {
        let contents = &self.journal.contents;
        let worktree = self.rewrite.worktree;
        if undone.version == Version::Absent || now.under(&undone.path) != Version::Absent {
            return Ok(None);
        }
        if let Some(folder) = self.missing_submodule(&undone.path)? {
            return Ok(Some(Why::InMissingSubmodule(folder)));
        }
        if contents.version_now(worktree, &undone.path)? != Version::Absent {
            return Ok(Some(Why::TakenOnDisk(undone.path.clone())));
        }
        let Some(git) = contents.checkout(worktree).git_of(&now.path)? else {
            return Ok(None);
        };

        let inner = now
            .path
            .below(&git.mount)
            .filter(|_| !undone.path.is_within(&git.mount));
        let old_top = inner.and_then(|inner| {
            undone
                .path
                .as_bytes()
                .strip_suffix(inner)?
                .strip_suffix(b"/")
        });
        Ok(old_top.map(|old_top| Why::MovedRepository(old_top.into(), git.mount.clone())))
    }

    /// Returns the folder above a file that HEAD has as a submodule, if no repository is there now.
    fn missing_submodule(&self, path: &ProjectPath) -> Result<Option<ProjectPath>> {
        let mut checkout = self.journal.contents.checkout(self.rewrite.worktree);
        let Some(git) = checkout.git_of(path)? else {
            return Ok(None);
        };
        for folder in path.folders().take_while(|folder| *folder != git.mount) {
            if checkout.has_committed_submodule(&folder)? {
                return Ok(Some(folder));
            }
        }
        Ok(None)
    }

    /// Returns how the file lay on disk as a revision. Of one that it never was, only its
    /// permissions are known: those that it has, or last had.
    fn form_of(&self, lineage: &Lineage, revision: &Revision) -> Result<DiskForm> {
        let mut own = lineage.links.iter().filter(|link| self.focus.takes(link));
        if let Some(link) = own.find(|link| {
            link.step.change.before == revision.version
                && link.step.form_before != DiskForm::default()
        }) {
            return Ok(link.step.form_before);
        }

        let file = self
            .journal
            .contents
            .checkout(lineage.worktree)
            .file(&lineage.now().path);
        let stat = Stat::at(&file)?;
        let last = lineage
            .links
            .iter()
            .rev()
            .find_map(|link| link.step.form_before.permissions);
        Ok(DiskForm {
            permissions: stat.map_or(last, |stat| stat.permissions),
            ..DiskForm::default()
        })
    }

    /// Says whether a new file was there before its call, in a place that is not recorded.
    fn was_moved_in(&self, lineage: &Lineage) -> Result<bool> {
        let Some(link) = lineage
            .links
            .iter()
            .find(|link| self.focus.takes(link) && link.step.change.before == Version::Absent)
            .filter(|link| !self.arrivals.found.contains(&link.step.change.after))
        else {
            return Ok(false);
        };

        let mut writes = self.works.iter().flat_map(|work| &work.writes);
        let write = writes.find(|write| write.step == Some(link.step.id));
        let began = write.and_then(|write| write.owner.author.began());
        let file = self
            .journal
            .contents
            .checkout(lineage.worktree)
            .file(&lineage.now().path);
        let born = file
            .symlink_metadata()?
            .created()
            .ok()
            .and_then(|born| Timestamp::try_from(born).ok());
        let is_older = born
            .zip(began)
            .is_some_and(|(born, began)| began.duration_since(born) > CLOCK_LAG);
        let came_with_folder = link.to.folders().any(|folder| {
            self.arrivals
                .moved_folders
                .contains(&(link.step.id, folder))
        });
        Ok(is_older || came_with_folder || MOVERS.contains(&link.program()))
    }
}

/// What tells a file that some works moved in from one that they only moved about.
struct Arrivals {
    /// The versions that the works found.
    found: HashSet<Version>,
    /// The folders that a step moved one of those into, with its name unchanged.
    moved_folders: HashSet<(StepId, ProjectPath)>,
}

impl Arrivals {
    fn of(works: &[&Work]) -> Self {
        let writes = works.iter().flat_map(|work| &work.writes);
        let changes: Vec<_> = writes
            .filter_map(|write| Some((write.step?, &write.path, write.change?)))
            .collect();
        let removals = changes
            .iter()
            .filter(|(.., change)| change.after == Version::Absent);
        let removed: HashSet<_> = removals
            .map(|(step, path, change)| (step, path.names().last(), change.before))
            .collect();
        let moves = changes.iter().filter(|(step, path, change)| {
            removed.contains(&(step, path.names().last(), change.after))
        });
        let folders = moves.filter_map(|(step, path, _)| {
            Some((*step, path.parent().filter(|folder| !folder.is_root())?))
        });
        Self {
            found: changes.iter().map(|(.., change)| change.before).collect(),
            moved_folders: folders.collect(),
        }
    }
}
