//! What `diff`, `undo` and `commit` take of a work, and what they leave out.

use super::contents::Missing;
use super::net::{self, Certainty, Trace};
use super::work::{Journal, Work};
use crate::model::path::ProjectPath;
use crate::model::version::WhyUnread;
use crate::model::wording::{first_few, printable};
use crate::store::Shape;
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

/// What the person asked for.
pub struct Choice {
    pub with_uncertain: bool,
    /// Files and folders. With none, all.
    pub paths: Vec<ProjectPath>,
}

pub struct Selection<'w> {
    /// The current checkout if the work changed it, and else the one that it changed last.
    pub worktree: &'w Path,
    /// By path. Some may come to nothing.
    pub traces: Vec<Trace<'w>>,
    pub left_out: Remarks,
}

/// Files that something must be said of, by what that is.
#[derive(Debug, Default)]
pub struct Remarks(BTreeMap<Remark, Vec<ProjectPath>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Uncertain,
    NotScanned,
    InWorktree(PathBuf),
    InRepository(PathBuf),
    Missing(Missing),
    Discarded,
    BuildsOn,
    StagedOtherwise,
    ChangedSince,
    /// This stands where the file must go.
    Blocked(ProjectPath),
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Uncertain => f.write_str(
                "uncertain, as others may have made these changes (--uncertain takes them in)",
            ),
            Self::NotScanned => f.write_str("changes here were not scanned"),
            Self::InWorktree(path) => {
                let path = printable(&path.to_string_lossy());
                write!(f, "in the worktree {path} (run this there too)")
            }
            Self::InRepository(path) => {
                let path = printable(&path.to_string_lossy());
                write!(f, "in the repository {path} (run this there too)")
            }
            Self::Missing(why) => why.fmt(f),
            Self::Discarded => f.write_str("the working tree no longer has this change"),
            Self::BuildsOn => f.write_str(
                "it does not fit HEAD; if it builds on uncommitted changes, commit those first",
            ),
            Self::StagedOtherwise => f.write_str("a staged change conflicts with it"),
            Self::ChangedSince => f.write_str("a later change conflicts with it"),
            Self::Blocked(by) => write!(f, "{} is in its way", printable(&by.to_str_lossy())),
        }
    }
}

impl Remarks {
    pub fn add(&mut self, remark: Remark, path: &ProjectPath) {
        let paths = self.0.entry(remark).or_default();
        if paths.last() != Some(path) {
            paths.push(path.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.0.values().flatten()
    }

    /// Fails if there are any, and names every file.
    pub fn rule_out(&self, what: &str) -> Result<()> {
        let mut lines = String::new();
        for (remark, paths) in &self.0 {
            for path in paths {
                lines += &format!("\n  {}: {remark}", printable(&path.to_str_lossy()));
            }
        }
        ensure!(lines.is_empty(), "{what}, so nothing was changed:{lines}");
        Ok(())
    }

    /// One for each remark.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let remarks = self.0.iter();
        remarks.map(|(remark, paths)| format!("{}: {remark}", first_few(paths)))
    }
}

impl Choice {
    pub fn all(with_uncertain: bool) -> Self {
        let paths = Vec::new();
        Self {
            with_uncertain,
            paths,
        }
    }

    pub fn takes(&self, path: &ProjectPath) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|it| path.is_within(it))
    }
}

impl Journal<'_> {
    pub fn select<'w>(&'w self, work: &'w Work, choice: &Choice) -> Selection<'w> {
        let mut selection = Selection {
            worktree: self.worktree_of(work),
            traces: Vec::new(),
            left_out: Remarks::default(),
        };
        let left_out = &mut selection.left_out;
        let mut certainty = Certainty::Any;
        if !choice.with_uncertain {
            certainty = Certainty::Certain;
            for path in work.uncertain.iter().filter(|it| choice.takes(it)) {
                left_out.add(Remark::Uncertain, path);
            }
        }
        for write in work
            .writes
            .iter()
            .filter(|write| write.shape == Shape::Pattern)
        {
            left_out.add(Remark::NotScanned, &write.path);
        }

        let traces = net::traces(&work.writes, certainty, &self.contents);
        for trace in traces.into_iter().filter(|it| choice.takes(it.path)) {
            let remark = if trace.worktree != selection.worktree {
                Remark::InWorktree(trace.worktree.into())
            } else if trace.changes.iter().any(|change| change.is_ignored()) {
                Remark::Missing(Missing::Unread(WhyUnread::Ignored))
            } else {
                selection.traces.push(trace);
                continue;
            };
            if trace.is_net_change(&self.contents) {
                left_out.add(remark, trace.path);
            }
        }
        selection
    }

    fn worktree_of<'w>(&'w self, work: &'w Work) -> &'w Path {
        let here = self.project.checkout.as_path();
        let mut latest = here;
        for write in work
            .writes
            .iter()
            .filter(|write| write.shape == Shape::Path)
        {
            latest = self.contents.worktree(&write.location.checkout);
            if latest == here {
                break;
            }
        }
        latest
    }
}
