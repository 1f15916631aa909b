//! One file's steps, under all the names that it has had.

use super::contents::{Blob, Missing};
use super::work::Journal;
use super::{GIT_HOOK, RESTORE, UNDO};
use crate::model::disk_form::DiskBytes;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version, WhyUnread};
use crate::model::work::WorkId;
use crate::repo::layout::CheckoutId;
use crate::store::{Cause, FileId, FileStep, StepId};
use crate::weave::{Means, Party};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A version of a file, under the name that it had.
#[derive(Clone, Debug, Eq)]
pub struct Revision {
    pub path: ProjectPath,
    pub version: Version,
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
            && (self.version == Version::Absent || self.path == other.path)
    }
}

impl Revision {
    /// Returns the version under a name, which is absent unless that is the revision's name.
    pub fn under(&self, name: &ProjectPath) -> Version {
        if self.path == *name {
            self.version
        } else {
            Version::Absent
        }
    }
}

/// A step of a lineage. A rename is one, though the timeline has a removal and a new file.
#[derive(Clone)]
pub struct Link {
    pub step: FileStep,
    pub from: ProjectPath,
    pub to: ProjectPath,
}

/// Whose changes are being asked about.
#[derive(Clone, Copy, Default)]
pub struct Focus<'f> {
    pub works: &'f [WorkId],
    /// Whether what may be the works' counts as theirs.
    pub with_uncertain: bool,
    /// The one request whose changes count as the works', if there is such a limit.
    pub request: Option<Asked>,
}

/// When the person sent a request. `None` stands for all that came before the first that is known.
pub type Asked = Option<Timestamp>;

impl Focus<'_> {
    /// Says whether a link counts as one of the works'.
    pub fn takes(&self, link: &Link) -> bool {
        link.party(*self).is_among(self.works)
    }
}

impl Link {
    fn of(step: FileStep, path: &ProjectPath) -> Self {
        Self {
            step,
            from: path.clone(),
            to: path.clone(),
        }
    }

    pub fn before(&self) -> Revision {
        Revision {
            path: self.from.clone(),
            version: self.step.change.before,
        }
    }

    pub fn after(&self) -> Revision {
        Revision {
            path: self.to.clone(),
            version: self.step.change.after,
        }
    }

    /// Returns the works that the step is, or may be, filed under.
    pub fn works(&self) -> impl Iterator<Item = WorkId> {
        self.step.owners.iter().filter_map(|owner| owner.work)
    }

    /// Returns the party that the step counts for under a focus.
    pub fn party(&self, focus: Focus) -> Party {
        let work = match &self.step.owners[..] {
            [] if self.step.cause == Cause::Git => return Party::Git,
            [] => return Party::Person,
            [only] if only.is_certain => only.work,
            _ => self
                .works()
                .find(|work| focus.with_uncertain && focus.works.contains(work)),
        };
        let is_asked = self
            .step
            .owners
            .iter()
            .any(|owner| focus.request.is_none_or(|request| owner.request == request));
        work.filter(|work| is_asked || !focus.works.contains(work))
            .map_or(Party::Unknown, Party::Work)
    }

    /// Returns the program of the step's first owner, or "" if it has none.
    pub fn program(&self) -> &str {
        self.step.owners.first().map_or("", |owner| &owner.program)
    }

    pub fn means(&self) -> Means {
        match self.program() {
            "git" => Means::GitCommand,
            UNDO | RESTORE => Means::Undo,
            GIT_HOOK => Means::GitHook,
            _ => Means::Editing,
        }
    }
}

/// How far back to read a file's steps.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    All,
    /// All the way, and also through a rename to or from a name that another file has had. HEAD may
    /// have either file under such a name, so this is no basis for a commit.
    AllNames,
    /// Only as far as it takes to tell whose the uncommitted lines are.
    Uncommitted,
}

/// One file's steps, under all the names that it has had.
#[derive(Clone)]
pub struct Lineage<'j> {
    pub worktree: &'j Path,
    /// The steps, oldest first. There is at least one, and the last leads to the file as it is now.
    pub links: Vec<Link>,
    /// What git calls the file as it is now, where the timeline has another id for that version.
    pub alias: Option<Version>,
    /// Whether git has come to ignore the file, so that what it is now is not known.
    pub is_ignored: bool,
    /// One of the file's names, and the way that git spells that.
    pub name_in_git: Option<(ProjectPath, ProjectPath)>,
}

impl Lineage<'_> {
    /// Returns the file before the link at this place, or with their count, as it is now.
    pub fn revision(&self, place: usize) -> Revision {
        self.links
            .get(place)
            .map_or_else(|| self.now(), Link::before)
    }

    pub fn now(&self) -> Revision {
        self.links[self.links.len() - 1].after()
    }

    /// Says whether a revision is the file as it is now, by the timeline or by git.
    pub fn is_now(&self, revision: &Revision) -> bool {
        let now = self.now();
        now == *revision || (now.path == revision.path && Some(revision.version) == self.alias)
    }

    /// Returns the file's names, the latest first.
    pub fn names(&self) -> Vec<&ProjectPath> {
        let mut names = Vec::new();
        let latest_first = self
            .links
            .iter()
            .rev()
            .flat_map(|link| [&link.to, &link.from]);
        for name in latest_first {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Returns one of the file's names as git spells it.
    pub fn spelled_for_git<'n>(&'n self, name: &'n ProjectPath) -> &'n ProjectPath {
        match &self.name_in_git {
            Some((own, gits)) if own == name => gits,
            _ => name,
        }
    }

    /// Finds the file in a commit or the index, which `version_of` looks names up in.
    pub fn find(
        &self,
        mut version_of: impl FnMut(&ProjectPath) -> Result<Version>,
    ) -> Result<Revision> {
        for path in self.names() {
            let version = version_of(self.spelled_for_git(path))?;
            if version != Version::Absent {
                return Ok(Revision {
                    path: path.clone(),
                    version,
                });
            }
        }
        Ok(Revision {
            version: Version::Absent,
            ..self.now()
        })
    }
}

/// The steps of each name that has been read, oldest first.
type StepsByName = BTreeMap<ProjectPath, Vec<FileStep>>;

impl<'a> Journal<'a> {
    /// Returns a file's lineage, or `None` if the timeline has no step for the file.
    pub(super) fn lineage(&self, file: &FileId, depth: Depth) -> Result<Option<Lineage<'_>>> {
        let mut tracer = Tracer {
            journal: self,
            checkout: &file.checkout,
            depth,
            steps: StepsByName::new(),
        };
        let count = tracer.steps_of(&file.path)?.len();
        if count == 0 {
            return Ok(None);
        }

        let (name, end) = tracer.follow_forwards(file.path.clone(), count)?;
        let mut links = tracer.follow_backwards(name, end)?;
        let renames = links.iter().filter(|link| link.from != link.to).count();
        if depth != Depth::AllNames
            && links.len() + renames != tracer.steps.values().map(Vec::len).sum::<usize>()
        {
            let steps = tracer.steps.remove(&file.path).into_iter().flatten();
            links = steps.map(|step| Link::of(step, &file.path)).collect();
        }

        let worktree = self.contents.worktree(&file.checkout);
        let first = FileId {
            path: links[0].from.clone(),
            checkout: file.checkout.clone(),
        };
        let mut lineage = Lineage {
            name_in_git: self.name_in_git(&first)?.map(|name| (first.path, name)),
            worktree,
            links,
            alias: None,
            is_ignored: false,
        };
        self.bring_up_to_date(&mut lineage)?;
        Ok(Some(lineage))
    }

    /// Ends a lineage with the working file, which no scan may have seen.
    fn bring_up_to_date(&self, lineage: &mut Lineage) -> Result<()> {
        let Revision {
            path,
            version: before,
        } = lineage.now();
        let after = self.contents.version_now(lineage.worktree, &path)?;
        lineage.is_ignored = after.is_ignored();
        if before == after || lineage.is_ignored {
            return Ok(());
        }
        if !before.surely_differs_from(after)
            && self.contents.is_still(lineage.worktree, &path, before)?
        {
            lineage.alias = Some(after);
            return Ok(());
        }

        let last = &lineage.links[lineage.links.len() - 1].step;
        let step = FileStep {
            id: StepId(last.id.0 + 1),
            at: Timestamp::now(),
            cause: Cause::Person,
            branch: last.branch.clone(),
            change: Change { before, after },
            form_before: Default::default(),
            owners: Vec::new(),
        };
        lineage.links.push(Link::of(step, &path));
        Ok(())
    }

    /// Returns a file's steps that pass no further back than `is_enough` asks, newest first.
    pub(super) fn steps_of(
        &self,
        file: &FileId,
        is_enough: impl Fn(&[FileStep]) -> bool,
    ) -> Result<Vec<FileStep>> {
        let mut steps = self.store.steps_of(file, is_enough)?;
        for (id, step) in self
            .unrecorded
            .borrow()
            .iter()
            .filter(|(_, step)| step.location.checkout == file.checkout)
        {
            steps.splice(..0, FileStep::of(*id, step, &file.path));
        }
        Ok(steps)
    }

    /// Returns the contents of one of a lineage's versions. `None` if the file is not there.
    pub fn read(&self, lineage: &Lineage, revision: &Revision) -> Result<Option<Blob>, Missing> {
        // The rule that had it filtered may have gone since, and git has only a pointer.
        let mut filtered = lineage
            .links
            .iter()
            .filter(|link| link.step.form_before.bytes == DiskBytes::Filtered);
        if revision.version.id().is_some()
            && filtered.any(|link| link.step.change.before == revision.version)
        {
            return Err(Missing::Unread(WhyUnread::Filtered));
        }
        self.contents
            .get(lineage.worktree, &revision.path, revision.version)
    }

    /// Returns the file as HEAD has it. Outside git, it is as it was first seen.
    pub(super) fn in_head(&self, lineage: &Lineage) -> Result<Revision> {
        let mut checkout = self.contents.checkout(lineage.worktree);
        if checkout.git_of(&lineage.now().path)?.is_none() {
            return Ok(lineage.revision(0));
        }
        lineage.find(|path| Ok(checkout.committed(path)?.unwrap_or(Version::Absent)))
    }

    /// Returns the file as the index has it. A name from `git add -N` counts for nothing.
    pub(super) fn in_index(&self, lineage: &Lineage) -> Result<Revision> {
        lineage.find(|path| self.staged(lineage.worktree, path))
    }

    /// Returns a file's version in the index. It is absent outside git, and for a name that is only
    /// announced by `git add -N`.
    pub(super) fn staged(&self, worktree: &Path, path: &ProjectPath) -> Result<Version> {
        match self.contents.checkout(worktree).git_of(path)? {
            Some(git) if !git.is_intent_to_add(path)? => git.staged(path),
            _ => Ok(Version::Absent),
        }
    }
}

/// A walk along a file's steps, from name to name.
struct Tracer<'t> {
    journal: &'t Journal<'t>,
    checkout: &'t CheckoutId,
    depth: Depth,
    steps: StepsByName,
}

impl Tracer<'_> {
    fn steps_of(&mut self, path: &ProjectPath) -> Result<&[FileStep]> {
        if !self.steps.contains_key(path) {
            let file = FileId {
                path: path.clone(),
                checkout: self.checkout.clone(),
            };
            let mut steps = match self.depth {
                Depth::Uncommitted => self.journal.uncommitted_steps(&file)?,
                Depth::All | Depth::AllNames => self.journal.steps_of(&file, |_| false)?,
            };
            steps.reverse();
            self.steps.insert(path.clone(), steps);
        }
        Ok(&self.steps[path])
    }

    /// Returns the other name of a step that is half of a rename, and the other half's place among
    /// that name's steps.
    fn other_half(
        &mut self,
        path: &ProjectPath,
        place: usize,
    ) -> Result<Option<(ProjectPath, usize)>> {
        let Some((other, id)) =
            self.journal
                .other_half(self.checkout, path, &self.steps[path][place])?
        else {
            return Ok(None);
        };
        let place = self
            .steps_of(&other)?
            .binary_search_by_key(&id, |step| step.id);
        Ok(place.ok().map(|place| (other, place)))
    }

    fn is_removal(&self, path: &ProjectPath, place: usize) -> bool {
        self.steps[path][place].change.after == Version::Absent
    }

    /// Returns the file's last name, and how many of that name's steps lead up to its last.
    fn follow_forwards(
        &mut self,
        mut path: ProjectPath,
        count: usize,
    ) -> Result<(ProjectPath, usize)> {
        let mut place = count - 1;
        let mut seen = BTreeSet::new();
        while seen.insert((path.clone(), place)) {
            if self.is_removal(&path, place)
                && let Some(arrival) = self.other_half(&path, place)?
            {
                (path, place) = arrival;
            } else if place + 1 < self.steps[&path].len() {
                place += 1;
            }
        }
        Ok((path, place + 1))
    }

    /// Returns the links that lead up to a name's first `end` steps, through renames, oldest first.
    fn follow_backwards(&mut self, mut path: ProjectPath, mut end: usize) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        let mut seen = BTreeSet::new();
        while let Some(place) = end.checked_sub(1) {
            let mut link = Link::of(self.steps[&path][place].clone(), &path);
            end = place;
            if link.step.change.before == Version::Absent
                && let Some(source) = self.other_half(&path, place)?
                && seen.insert(source.clone())
            {
                (path, end) = source;
                let removal = &self.steps[&path][end];
                (link.step.change.before, link.step.form_before) =
                    (removal.change.before, removal.form_before);
                link.from = path.clone();
            } else if !links.is_empty()
                && self.is_removal(&path, place)
                && self.other_half(&path, place)?.is_some()
            {
                // That was another file, which went on under another name.
                break;
            }
            links.push(link);
        }
        links.reverse();
        Ok(links)
    }
}
