//! The other sessions' uncommitted work that a call writes over or takes along.
//!
//! For the usual write, the snapshot shows that nobody else has been in the file.

use super::Context;
use super::take_scope::TakeScope;
use crate::model::digest;
use crate::model::effects::{Disposal, Kind, Take};
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::{Hole, Text};
use crate::model::version::Version;
use crate::model::work::{Summary, WorkId};
use crate::policy::plan::{Act, Overlap, Plan};
use crate::repo::layout::CheckoutId;
use crate::review::{Journal, Side, Touch};
use crate::store::{FileId, PERSON, Snapshot};
use crate::words;
use anyhow::Result;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The time for finding overlaps. What is not found by then goes unsaid.
const TIME: Duration = Duration::from_secs(1);

/// A part of a call that may meet others' uncommitted work.
pub enum OverlapRisk {
    Write(Target),
    Take(Take),
    /// `workgate commit` of this work, in this checkout.
    Commit(WorkId, PathBuf),
}

/// Puts the overlaps of each risk into a plan, after the given number of its acts.
pub fn add_to(plan: &mut Plan, overlap_risks: Vec<(usize, OverlapRisk)>, context: &Context) {
    let finder = Finder::new(context);
    let mut rest = std::mem::take(&mut plan.acts).into_iter();
    let mut passed = 0;
    for (place, risk) in overlap_risks {
        plan.acts.extend(rest.by_ref().take(place - passed));
        passed = place;
        let overlaps = match &risk {
            OverlapRisk::Write(target) => finder.in_write(target),
            OverlapRisk::Commit(id, checkout) => finder.in_commit(*id, checkout),
            OverlapRisk::Take(take) => {
                if take.disposal == Disposal::Committed && take.paths.is_empty() {
                    commit_what_is_staged(&mut plan.acts);
                }
                finder.in_take(take)
            }
        };
        // A fault in the record is no reason to stand in the call's way.
        plan.acts
            .extend(overlaps.into_iter().flatten().map(Act::Overlap));
    }
    plan.acts.extend(rest);
}

/// Has what the line staged earlier count as committed. The index knows nothing of it yet.
fn commit_what_is_staged(acts: &mut [Act]) {
    for act in acts {
        if let Act::Overlap(Overlap {
            disposal: Some(disposal @ Disposal::Staged),
            ..
        }) = act
        {
            *disposal = Disposal::Committed;
        }
    }
}

/// Finds the overlaps of one call.
pub struct Finder<'c> {
    context: &'c Context<'c>,
    journal: Journal<'c>,
    /// Every file that another session has touched.
    touched: OnceCell<Vec<FileId>>,
    snapshots: RefCell<BTreeMap<CheckoutId, Snapshot>>,
}

/// Files by the work that has changes in them.
type FilesByWork = BTreeMap<WorkId, BTreeSet<ProjectPath>>;

impl<'c> Finder<'c> {
    pub fn new(context: &'c Context) -> Self {
        Self {
            context,
            journal: Journal::open(&context.store, &context.project, &context.config).within(TIME),
            touched: OnceCell::new(),
            snapshots: RefCell::default(),
        }
    }

    /// Returns the overlaps of a write. A tool that is given a whole folder may change none of it,
    /// so that is left until afterwards.
    fn in_write(&self, target: &Target) -> Result<Vec<Overlap>> {
        let path = &target.path;
        let is_vague =
            path.has_hole(Hole::Anything) || path.has_hole(Hole::Folders) || path.is_empty();
        let files = match path.known() {
            Some(file) if target.exact => self.if_touched(&target.checkout, &file.into())?,
            _ if is_vague || target.is_repository() || target.kind == Kind::Sweep => Vec::new(),
            _ => self.touched_in(&target.checkout, std::slice::from_ref(path))?,
        };
        if target.deletes() {
            return self.overlaps(&files, Some(Disposal::Removed), |file| {
                self.journal
                    .touches(file, [Side::Head, Side::Disk], |touch| {
                        self.is_others(touch)
                    })
            });
        }
        self.overlaps(&files, None, |file| self.untold(file, Side::Disk))
    }

    /// Returns the overlaps of a change that was found after a call, given the version that it
    /// wrote over.
    pub fn in_change(
        &self,
        checkout: &Path,
        path: &ProjectPath,
        before: Version,
    ) -> Result<Vec<Overlap>> {
        let files = self.if_touched(checkout, path)?;
        self.overlaps(&files, None, |file| self.untold(file, Side::Past(before)))
    }

    /// Returns the overlaps of a git command that stages, commits, stashes or discards.
    fn in_take(&self, take: &Take) -> Result<Vec<Overlap>> {
        let Some(mut scope) = TakeScope::of(take, self.context) else {
            return Ok(Vec::new());
        };
        let mut files = self.touched_in(&scope.checkout, &scope.patterns)?;
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let Some(mount) = self.journal.mount_of(&scope.checkout, &scope.folder)? else {
            return Ok(Vec::new());
        };
        scope.exclude(take, &mount);
        files.retain(|file| !scope.spares(&file.path));
        self.overlaps(&files, Some(take.disposal), |file| {
            match self.journal.taken(file, take, &mount)? {
                Some(sides) => self
                    .journal
                    .touches(file, sides, |touch| self.is_others(touch)),
                None => Ok(Vec::new()),
            }
        })
    }

    /// Returns the overlaps of `workgate commit`, which takes all of one work.
    fn in_commit(&self, id: WorkId, checkout: &Path) -> Result<Vec<Overlap>> {
        if self.journal.life(id)?.last_session() == Some(self.session()) {
            return Ok(Vec::new());
        }
        let files = self.touched_in(checkout, &[Text::default()])?;
        self.overlaps(&files, Some(Disposal::Committed), |file| {
            self.journal
                .touches(file, [Side::Head, Side::Disk], |touch| {
                    touch.work == id && self.is_others(touch)
                })
        })
    }

    fn session(&self) -> &str {
        &self.context.call.session
    }

    fn is_others(&self, touch: &Touch) -> bool {
        ![PERSON, self.session()].contains(&touch.session.as_str())
    }

    /// Returns the file, if another session has touched it.
    fn if_touched(&self, checkout: &Path, path: &ProjectPath) -> Result<Vec<FileId>> {
        let file = FileId {
            path: path.clone(),
            checkout: self.context.project.id_of(checkout),
        };
        let store = &self.context.store;
        let mut snapshots = self.snapshots.borrow_mut();
        if !snapshots.contains_key(&file.checkout) {
            snapshots.insert(file.checkout.clone(), store.snapshot(&file.checkout)?);
        }
        let is_touched = self.has_time()
            && snapshots[&file.checkout]
                .get(path)
                .is_none_or(|entry| entry.touchers.may_be_others_than(self.session()))
            && store
                .touchers(path, &file.checkout)?
                .may_be_others_than(self.session());
        Ok(Vec::from_iter(is_touched.then_some(file)))
    }

    /// Returns the files that match, and that another session has touched.
    fn touched_in(&self, checkout: &Path, patterns: &[Text]) -> Result<Vec<FileId>> {
        if self.touched.get().is_none() {
            let touched = self.context.store.touched_files(Some(self.session()))?;
            self.touched.set(touched).ok();
        }
        let id = self.context.project.id_of(checkout);
        let touched = self.touched.get().into_iter().flatten();
        let matching = touched.take_while(|_| self.has_time()).filter(|file| {
            let path = file.path.to_str_lossy();
            file.checkout == id && patterns.iter().any(|pattern| pattern.takes_in(&path))
        });
        Ok(matching.cloned().collect())
    }

    fn has_time(&self) -> bool {
        self.journal.has_time()
    }

    /// Returns the others' touches in a version of a file that are news to the agent, or refused.
    fn untold(&self, file: &FileId, version: Side) -> Result<Vec<Touch>> {
        let Context { config, store, .. } = self.context;
        self.journal.touches(file, [Side::Head, version], |touch| {
            self.is_others(touch)
                && (config.refuses_overlap()
                    || !store.is_marked_as_told(&mark(self.context, touch.work, None)))
        })
    }

    /// Returns an overlap for each other work that has touches in `files`. `find` gives the touches
    /// of one file that the call meets.
    fn overlaps(
        &self,
        files: &[FileId],
        disposal: Option<Disposal>,
        find: impl Fn(&FileId) -> Result<Vec<Touch>>,
    ) -> Result<Vec<Overlap>> {
        let mut by_work = FilesByWork::new();
        for file in files.iter().take_while(|_| self.has_time()) {
            for touch in find(file)? {
                by_work
                    .entry(touch.work)
                    .or_default()
                    .insert(file.path.clone());
            }
        }

        let mut overlaps = Vec::new();
        for (id, files) in by_work {
            let life = self.journal.life(id)?;
            // Work that this session has since taken up is its own.
            if life.last_session() != Some(self.session()) {
                let work = Summary {
                    id,
                    title: life.title,
                };
                let files = files.into_iter().collect();
                overlaps.push(Overlap {
                    work,
                    files,
                    disposal,
                });
            }
        }
        Ok(overlaps)
    }
}

/// Returns the name under which it is noted that this session's work has been told of another.
fn mark(context: &Context, other: WorkId, taken: Option<(Disposal, &ProjectPath)>) -> String {
    let session = context
        .store
        .session(&context.call.session)
        .unwrap_or_default();
    let own = session
        .work_of(context.call.agent.as_deref())
        .map(|work| work.id);
    digest(&[&session.id, &format!("overlap {own:?} {other} {taken:?}")])
}

/// Returns the warnings that the agent has yet to hear, and marks them as told.
///
/// A work is told once that it writes where another does. Taking the other's changes along needs a
/// remedy each time, so that is told once for each file.
pub fn tell<'o>(context: &Context, overlaps: impl Iterator<Item = &'o Overlap>) -> Vec<String> {
    let mut said = Vec::new();
    for mut overlap in Overlap::merged(overlaps) {
        let work = overlap.work.id;
        // The change that a discard makes is found after the call, and is no news then.
        let writes = matches!(
            overlap.disposal,
            None | Some(Disposal::Stashed | Disposal::Removed | Disposal::Discarded)
        );
        let is_first_write = writes && mark_if_new(context, work, None);
        match overlap.disposal {
            Some(disposal) => overlap
                .files
                .retain(|file| mark_if_new(context, work, Some((disposal, file)))),
            None if is_first_write => {}
            None => continue,
        }
        if !overlap.files.is_empty() {
            said.push(words::overlap::warning(&overlap, context.call.dialect));
        }
    }
    said
}

/// Marks an overlap as told, and says whether it is news.
fn mark_if_new(context: &Context, other: WorkId, taken: Option<(Disposal, &ProjectPath)>) -> bool {
    let mark = mark(context, other, taken);
    context.store.mark_as_told(&mark).unwrap_or(true)
}
