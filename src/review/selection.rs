//! The files that `diff`, `undo` and `commit` take of some works, and those that they leave out.

use super::contents::Missing;
use super::lineage::{Asked, Depth, Focus, Lineage};
use super::remarks::{Remark, Remarks};
use super::work::{Journal, Work};
use crate::model::path::{Place, ProjectPath};
use crate::model::version::WhyUnread;
use crate::model::work::WorkId;
use crate::store::{FileId, FiledWrite, Shape, StepFilter, StepId};
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What the person asked for.
#[derive(Clone, Default)]
pub struct Choice {
    /// Whether changes that only may be the works' are meant too.
    pub with_uncertain: bool,
    /// The latest step when the person was shown the uncommitted changes. Only those are meant.
    pub as_shown: Option<StepId>,
    /// The request whose changes are meant. With none, those under any.
    pub request: Option<Asked>,
    /// The files, folders and lines that are meant. With none, everything.
    pub places: Vec<Place>,
}

impl Choice {
    /// Says whether a path is among the chosen places.
    pub fn takes(&self, path: &ProjectPath) -> bool {
        self.places.is_empty() || self.places.iter().any(|place| path.is_within(&place.path))
    }

    pub fn takes_request_of(&self, write: &FiledWrite) -> bool {
        self.request
            .is_none_or(|request| write.owner.author.request == request)
    }

    /// Returns the picked lines of a file with these names: an empty list if the whole file is
    /// picked, and `None` if none of it is.
    pub(super) fn lines_of(&self, names: &[&ProjectPath]) -> Option<Vec<usize>> {
        let places = self
            .places
            .iter()
            .filter(|place| names.iter().any(|name| name.is_within(&place.path)));
        let lines: Option<Vec<usize>> = places.map(|place| place.line).collect();
        names
            .iter()
            .any(|name| self.takes(name))
            .then(|| lines.unwrap_or_default())
    }
}

/// The files that a choice takes of some works, and those that it leaves out.
pub struct Selection<'j> {
    pub works: Vec<WorkId>,
    with_uncertain: bool,
    request: Option<Asked>,
    /// The current checkout if the works changed it, and else the one that they changed last.
    pub worktree: &'j Path,
    /// The files, each with the lines that are picked of it. Some may come to nothing.
    pub files: Vec<(Lineage<'j>, Vec<usize>)>,
    /// The files that the works are known to have written, but not how.
    pub unrecorded: BTreeSet<ProjectPath>,
    pub left_out: Remarks,
}

impl Selection<'_> {
    pub fn focus(&self) -> Focus<'_> {
        Focus {
            works: &self.works,
            with_uncertain: self.with_uncertain,
            request: self.request,
        }
    }
}

impl Journal<'_> {
    /// Returns the files that a choice takes of some works.
    pub fn select(&self, works: &[&Work], choice: &Choice) -> Result<Selection<'_>> {
        let mut selection = Selection {
            works: works.iter().map(|work| work.life.id).collect(),
            with_uncertain: choice.with_uncertain,
            request: choice.request,
            worktree: self.worktree_of(works),
            files: Vec::new(),
            unrecorded: BTreeSet::new(),
            left_out: Remarks::default(),
        };
        let mut files = BTreeMap::new();
        for work in works {
            let writes = work
                .writes
                .iter()
                .filter(|write| choice.takes_request_of(write));
            for write in writes {
                let is_net =
                    work.files.contains(&write.path) || work.uncertain.contains(&write.path);
                match self.why_left_out(write, choice, selection.worktree) {
                    Some(remark @ Remark::NotScanned) => {
                        selection.left_out.add(remark, &write.path)
                    }
                    Some(remark) if is_net && choice.takes(&write.path) => {
                        selection.left_out.add(remark, &write.path)
                    }
                    None if write.shape == Shape::Path => {
                        let file = FileId {
                            path: write.path.clone(),
                            checkout: write.location.checkout.clone(),
                        };
                        *files.entry(file).or_insert(true) &= write.change.is_some();
                    }
                    _ => {}
                }
            }
        }

        let mut seen = BTreeSet::new();
        for (file, is_recorded) in files {
            if !is_recorded {
                selection
                    .unrecorded
                    .extend(choice.takes(&file.path).then_some(file.path));
            } else if !seen.contains(&file.path)
                && let Some(lineage) = self.lineage(&file, Depth::All)?
            {
                let names = lineage.names();
                seen.extend(names.iter().copied().cloned());
                if let Some(lines) = choice.lines_of(&names) {
                    selection.files.push((lineage, lines));
                }
            }
        }
        Ok(selection)
    }

    /// Fails if a chosen file has changed since it was shown. With no places, those are the works'
    /// files, or with no works, all.
    pub fn ensure_as_shown(&self, works: &[Work], choice: &Choice) -> Result<()> {
        let Some(shown) = choice.as_shown else {
            return Ok(());
        };
        let filter = StepFilter {
            first: Some(StepId(shown.0.saturating_add(1))),
            ..StepFilter::default()
        };

        let own = BTreeSet::from_iter(
            works
                .iter()
                .flat_map(|work| &work.writes)
                .map(|write| &write.path),
        );
        let checkout = self.project.id_of(&self.project.checkout);
        for (_, step) in self
            .history(&filter)?
            .iter()
            .filter(|(_, step)| step.location.checkout == checkout)
        {
            let mut paths = step.files.iter().map(|file| &file.path);
            if let Some(path) =
                paths.find(|path| choice.takes(path) && (works.is_empty() || own.contains(path)))
            {
                bail!("{path} has just changed, so nothing was done; look again");
            }
        }
        Ok(())
    }

    fn why_left_out(&self, write: &FiledWrite, choice: &Choice, worktree: &Path) -> Option<Remark> {
        let own_worktree = self.contents.worktree(&write.location.checkout);
        match write.shape {
            Shape::Pattern => Some(Remark::NotScanned),
            Shape::Repository => None,
            Shape::Path if !write.owner.is_certain && !choice.with_uncertain => {
                Some(Remark::Uncertain)
            }
            Shape::Path if own_worktree != worktree => {
                Some(Remark::InWorktree(own_worktree.into()))
            }
            Shape::Path => write
                .change?
                .is_ignored()
                .then_some(Remark::Missing(Missing::Unread(WhyUnread::Ignored))),
        }
    }

    fn worktree_of(&self, works: &[&Work]) -> &Path {
        let here = self.project.checkout.as_path();
        let writes = works
            .iter()
            .flat_map(|work| &work.writes)
            .filter(|write| write.shape == Shape::Path);
        let worktrees = writes.map(|write| self.contents.worktree(&write.location.checkout));
        worktrees
            .max_by_key(|worktree| *worktree == here)
            .unwrap_or(here)
    }
}
