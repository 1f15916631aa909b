//! Which work wrote each line of a file as it is now.
//!
//! Each work's net change is followed into today's text, so it does not matter who has changed,
//! committed or rebased the file since.

use super::contents::{Blob, Missing};
use super::edit::{Edit, bytes};
use super::merge::lines;
use super::net::{self, Certainty};
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::repo::head::Trees;
use crate::store::FiledWrite;
use anyhow::{Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A call that removes more files than this is not searched for one that is merely alike.
const MOST_COMPARED: usize = 200;

pub struct Blame {
    pub lines: Vec<Line>,
    /// Works that changed the file, and whose lines cannot be told.
    pub unknown: BTreeMap<Missing, BTreeSet<WorkId>>,
}

#[derive(Serialize)]
pub struct Line {
    /// From 1.
    pub line: usize,
    pub work: Option<WorkId>,
    /// It came with a change that is uncertain under these.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub maybe: BTreeSet<WorkId>,
    #[serde(skip)]
    pub text: Vec<u8>,
}

/// What one work did to the file, under one of its names.
struct Contribution {
    work: WorkId,
    at: Timestamp,
    is_certain: bool,
    edits: Result<Vec<Edit>, Missing>,
}

/// Each name that the file has had, and until when.
type Names = BTreeMap<ProjectPath, Timestamp>;

impl Journal<'_> {
    pub fn blame(&self, path: &ProjectPath) -> Result<Blame> {
        let text = self.text_of(path)?;
        let line = |(index, text): (usize, &[u8])| Line {
            line: index + 1,
            work: None,
            maybe: BTreeSet::new(),
            text: text.to_vec(),
        };
        let mut blame = Blame {
            lines: lines(&text).into_iter().enumerate().map(line).collect(),
            unknown: BTreeMap::new(),
        };
        let mut contributions = self.contributions(path)?;
        contributions.sort_by_key(|it| Reverse(it.at));
        for contribution in contributions {
            blame.add(contribution, &text);
        }
        Ok(blame)
    }

    fn text_of(&self, path: &ProjectPath) -> Result<Vec<u8>> {
        let root = &self.project.checkout;
        let version = self.contents.checkout(root).read_now(path)?.version;
        match self.contents.get(root, path, version) {
            Ok(Some(blob)) => {
                ensure!(blob.is_text(), "{path} is binary, so it has no lines");
                Ok(blob.bytes)
            }
            Ok(None) => bail!("there is no file {path}"),
            Err(why) => bail!("{path}: {why}"),
        }
    }

    fn contributions(&self, path: &ProjectPath) -> Result<Vec<Contribution>> {
        let mut names = Names::from([(path.clone(), Timestamp::MAX)]);
        let (mut contributions, mut searched) = (Vec::new(), BTreeSet::new());
        while !names.is_empty() {
            let mut earlier = Names::new();
            for (name, until) in &names {
                let mut writes = self.store.writes_to(name)?;
                writes.retain(|write| write.owner.work.is_some());
                if !writes.iter().any(makes_file) {
                    earlier.extend(self.names_in_git(name)?);
                }
                let mut by_work: BTreeMap<_, Vec<FiledWrite>> = BTreeMap::new();
                for mut write in writes.into_iter().filter(|write| write.at <= *until) {
                    if let Some((from, version)) = self.source_of(&write)? {
                        earlier.insert(from, write.at);
                        write.change = write.change.map(|made| Change {
                            before: version,
                            ..made
                        });
                    }
                    by_work.entry(write.owner.work).or_default().push(write);
                }
                contributions.extend(by_work.values().flat_map(|own| self.contributed(own)));
            }
            searched.extend(names.into_keys());
            earlier.retain(|name, _| !searched.contains(name));
            names = earlier;
        }
        Ok(contributions)
    }

    /// The person's own moves are known only to git.
    fn names_in_git(&self, path: &ProjectPath) -> Result<Names> {
        let root = &self.project.checkout;
        let git = self.contents.checkout(root).git_of(path)?;
        let first = self.store.work_ids()?.first().map(|id| self.life(*id));
        let (Some(git), Some(since)) = (git, first.transpose()?.and_then(|it| it.started)) else {
            return Ok(Names::new());
        };
        // Following a file takes git far longer than seeing that it already had this name.
        let start = git.start_of_history(since)?;
        if start.is_none() || Trees::new(git.clone()).version(start, path)? != Version::Absent {
            return Ok(Names::new());
        }
        let moves = git.moves_since(since, path)?.into_iter();
        let second = SignedDuration::from_secs(1);
        let name = |at: Timestamp, from| Some((from?, at.checked_add(second).ok()?));
        Ok(moves.filter_map(|it| name(it.at, it.moved_from)).collect())
    }

    /// `own` are one work's writes to the file.
    fn contributed(&self, own: &[FiledWrite]) -> Vec<Contribution> {
        let mut contributions = Vec::new();
        let Some((Some(work), at)) = own.last().map(|last| (last.owner.work, last.at)) else {
            return contributions;
        };
        for certainty in [Certainty::Certain, Certainty::Uncertain] {
            let traces = net::traces(own, certainty, &self.contents);
            contributions.extend(traces.iter().map(|trace| Contribution {
                work,
                at,
                is_certain: certainty == Certainty::Certain,
                edits: trace.edits(&self.contents),
            }));
        }
        contributions
    }

    /// For a new file: the one that the same step removed, and that it is mostly made of.
    fn source_of(&self, write: &FiledWrite) -> Result<Option<(ProjectPath, Version)>> {
        let (Some(step), Some(made), true) = (write.step, write.change, makes_file(write)) else {
            return Ok(None);
        };
        let removed = self.store.removed_by(step)?;
        if let Some(same) = removed.iter().find(|(_, old)| old.id() == made.after.id()) {
            return Ok(Some(same.clone()));
        }
        let worktree = self.contents.worktree(&write.location.checkout);
        let Ok(Some(new)) = self.contents.get(worktree, &write.path, made.after) else {
            return Ok(None);
        };
        let alike = removed
            .into_iter()
            .take(MOST_COMPARED)
            .filter_map(|(path, version)| {
                let old = self.contents.get(worktree, &path, version).ok()??;
                Some((shared_percent(old, new.clone()), (path, version)))
            });
        let likest = alike.max_by_key(|(percent, _)| *percent);
        Ok(likest
            .filter(|(percent, _)| *percent >= 50)
            .map(|(_, source)| source))
    }
}

fn makes_file(write: &FiledWrite) -> bool {
    write
        .change
        .is_some_and(|change| change.before == Version::Absent)
}

fn shared_percent(old: Blob, new: Blob) -> usize {
    let (before, after) = (Some(old), Some(new));
    let edit = Edit { before, after };
    let old = lines(bytes(&edit.before)).len();
    let new = lines(bytes(&edit.after)).len();
    let added: usize = edit.hunks().iter().map(|hunk| hunk.after.len()).sum();
    100 * (new - added) / old.max(new).max(1)
}

impl Blame {
    /// They come newest first, and the newest has the line.
    fn add(&mut self, contribution: Contribution, text: &[u8]) {
        let Contribution {
            work, is_certain, ..
        } = contribution;
        let edits = match contribution.edits {
            Ok(edits) => edits,
            Err(why) => {
                self.unknown.entry(why).or_default().insert(work);
                return;
            }
        };
        for index in edits.iter().flat_map(|edit| edit.lines_in(text)) {
            let line = &mut self.lines[index];
            if line.work.is_none() && !is_certain {
                line.maybe.insert(work);
            } else if line.work.is_none() && line.maybe.is_empty() {
                line.work = Some(work);
            }
        }
    }
}
