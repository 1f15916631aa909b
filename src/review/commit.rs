//! Committing one work and nothing else, even from a file that it shares.

use super::contents::{Blob, Contents, Missing};
use super::edit::Edit;
use super::merge::Touching;
use super::net::Trace;
use super::selection::{Remark, Remarks, Selection};
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Mode, Stamp, Version};
use crate::platform::{FileKind, Stat};
use crate::repo::checkout::read_raw;
use crate::repo::commit::{Committer, Update};
use crate::repo::head::Trees;
use crate::store::Life;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A commit to one repository, before it is made.
pub struct Draft {
    pub committer: Committer,
    pub updates: Vec<Update>,
    obstacles: Remarks,
}

/// What becomes of one file.
enum Fate {
    Update {
        committed: Version,
        staged: Version,
    },
    /// The working file is taken as it is.
    Whole(WholeFile),
    CommittedAlready,
    LeftOut(Remark),
    Obstacle(Remark),
}

struct WholeFile {
    path: ProjectPath,
    file: PathBuf,
    mode: Mode,
    /// It must still have this once git has read it.
    stamp: Stamp,
    /// What is staged of it, if that is not what HEAD has.
    staged: Option<Version>,
}

impl Journal<'_> {
    /// Of several repositories, it takes the one around `here` if that has something to commit.
    pub fn draft_commit(
        &self,
        life: &Life,
        selection: &mut Selection,
        here: &Path,
    ) -> Result<Draft> {
        let mut by_repository = BTreeMap::new();
        for trace in &selection.traces {
            let git = self.contents.checkout(trace.worktree).git_of(trace.path)?;
            let git = git.with_context(|| {
                format!("{} is not in a git repository", trace.worktree.display())
            })?;
            let entry = by_repository.entry(git.top.clone());
            entry.or_insert((git, Vec::new())).1.push(trace);
        }
        let mut drafts = Vec::new();
        for (git, traces) in by_repository.into_values() {
            let draft = self.draft(Committer::new(git)?, &traces, &mut selection.left_out)?;
            if !draft.updates.is_empty() || !draft.obstacles.is_empty() {
                drafts.push(draft);
            }
        }
        let id = life.id;
        ensure!(!drafts.is_empty(), "work {id} has nothing to commit");

        let is_here = |draft: &Draft| here.starts_with(&draft.committer.git.top);
        let draft = drafts.remove(drafts.iter().rposition(is_here).unwrap_or(0));
        for other in drafts {
            let paths = other.updates.iter().map(|it| &it.path);
            for path in paths.chain(other.obstacles.paths()) {
                let top = other.committer.git.top.clone();
                selection.left_out.add(Remark::InRepository(top), path);
            }
        }
        ensure!(
            !draft.committer.is_mid_merge()?,
            "git is in the middle of a merge, so work {id} cannot be committed alone; \
             finish that first"
        );
        draft
            .obstacles
            .rule_out(&format!("work {id} cannot be committed alone"))?;
        Ok(draft)
    }

    fn draft(
        &self,
        committer: Committer,
        traces: &[&Trace],
        left_out: &mut Remarks,
    ) -> Result<Draft> {
        let mut trees = Trees::new(committer.git.clone());
        let (mut updates, mut obstacles) = (Vec::new(), Remarks::default());
        let mut whole = Vec::new();
        for trace in traces {
            let head = trees.version(committer.head, trace.path)?;
            let file = File {
                trace: trace.remainder(head, &self.contents),
                head,
                contents: &self.contents,
                committer: &committer,
            };
            match file.fate()? {
                Fate::Update { committed, staged } => updates.push(Update {
                    path: trace.path.clone(),
                    committed,
                    staged,
                }),
                Fate::Whole(file) => whole.push(file),
                Fate::CommittedAlready => {}
                Fate::LeftOut(why) => left_out.add(why, trace.path),
                Fate::Obstacle(why) => obstacles.add(why, trace.path),
            }
        }
        let ids = committer.store_files(whole.iter().map(|file| &file.path))?;
        for (
            WholeFile {
                path,
                file,
                mode,
                stamp,
                staged,
            },
            id,
        ) in whole.into_iter().zip(ids)
        {
            ensure!(
                Stat::at(&file)?.is_some_and(|now| now.stamp == stamp),
                "{path} has just changed"
            );
            let committed = Version::Blob(mode, id);
            if staged.is_some_and(|staged| staged != committed) {
                obstacles.add(Remark::StagedOtherwise, &path);
            }
            updates.push(Update {
                path,
                committed,
                staged: committed,
            });
        }
        updates.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Draft {
            committer,
            updates,
            obstacles,
        })
    }
}

struct File<'a> {
    /// What is not yet committed.
    trace: Trace<'a>,
    head: Version,
    contents: &'a Contents<'a>,
    committer: &'a Committer,
}

impl File<'_> {
    fn fate(&self) -> Result<Fate> {
        let (git, path) = (&self.committer.git, self.trace.path);
        let stat = Stat::at(&self.contents.checkout(self.trace.worktree).file(path))?;
        let now = self.contents.version_now(self.trace.worktree, path)?;
        let staged = match git.is_only_announced(path)? {
            true => self.head,
            false => git.staged(path)?,
        };
        // Git stores many new files far quicker than they can be merged one by one.
        if self.head == Version::Absent
            && [self.head, now].contains(&staged)
            && let Some(whole @ Fate::Whole(_)) = self.whole(now, stat, staged)?
        {
            return Ok(whole);
        }
        let by_lines = || {
            let edits = self.trace.edits(self.contents)?;
            let [head, staged] = [self.head, staged].map(|it| self.blob(it));
            Ok::<_, Missing>((edits, head?, staged?))
        };
        match by_lines() {
            Ok((edits, head, staged)) => self.merged(&edits, head, staged, now),
            Err(_) if now == self.head => Ok(Fate::CommittedAlready),
            Err(why) => Ok(self
                .whole(now, stat, staged)?
                .unwrap_or(Fate::Obstacle(Remark::Missing(why)))),
        }
    }

    fn merged(
        &self,
        edits: &[Edit],
        head: Option<Blob>,
        staged: Option<Blob>,
        now: Version,
    ) -> Result<Fate> {
        let committed = self.applied(&self.trace, edits, &head);
        if committed.as_ref() == Some(&head) {
            return Ok(Fate::CommittedAlready);
        }
        let is_taken_out = |file: Option<Blob>| {
            edits
                .iter()
                .all(|edit| edit.reversed().is_held_by(file.as_ref()))
        };
        if now == self.head || self.blob(now).is_ok_and(is_taken_out) {
            return Ok(Fate::LeftOut(Remark::Discarded));
        }
        let Some(committed) = committed else {
            return Ok(Fate::Obstacle(Remark::BuildsOn));
        };
        let Some(staged) = self.staged_with_it(staged, now)? else {
            return Ok(Fate::Obstacle(Remark::StagedOtherwise));
        };
        let committed = self.store(committed)?;
        Ok(Fate::Update { committed, staged })
    }

    /// The staged version, with as much of the work as it lacks. `None` on a conflict.
    fn staged_with_it(&self, staged: Option<Blob>, now: Version) -> Result<Option<Version>> {
        let version = self.store(staged.clone())?;
        if version == now {
            return Ok(Some(version));
        }
        let lacking = self.trace.remainder(version, self.contents);
        let edits = lacking.edits(self.contents).ok();
        let merged = edits.and_then(|edits| self.applied(&lacking, &edits, &staged));
        merged.map(|it| self.store(it)).transpose()
    }

    /// `None` on a conflict. Joining the steps can lose the neighbours that say where a line goes,
    /// if others have removed those since, so the steps are also tried one by one.
    fn applied(&self, trace: &Trace, edits: &[Edit], file: &Option<Blob>) -> Option<Option<Blob>> {
        let one_by_one = || {
            let edit = |run| trace.edit_of(run, self.contents).ok();
            let edits: Option<Vec<Edit>> = trace.runs().into_iter().map(edit).collect();
            apply_all(&edits?, file)
        };
        apply_all(edits, file).or_else(one_by_one)
    }

    /// A file can be taken whole, even with no contents kept, if nobody else has changed it.
    fn whole(&self, now: Version, stat: Option<Stat>, staged: Version) -> Result<Option<Fate>> {
        let [Change { before, after }] = self.trace.runs()[..] else {
            return Ok(None);
        };
        let is_as_left = match (after, stat) {
            (Version::Unread(_, then), Some(stat)) => stat.stamp == then,
            _ => now == after,
        };
        if self.trace.has_unrecorded || before != self.head || !is_as_left {
            return Ok(None);
        }

        let path = self.trace.path;
        let mut checkout = self.contents.checkout(self.trace.worktree);
        let staged = Some(staged).filter(|staged| *staged != self.head);
        let committed = match stat.map(|stat| (stat.kind, stat.stamp)) {
            _ if after == Version::Absent => after,
            // Git would store what it leads to.
            Some((FileKind::File(Mode::Link), _)) => {
                let target = read_raw(&checkout.file(path), Mode::Link)?;
                Version::Blob(Mode::Link, self.committer.store(&target)?)
            }
            Some((FileKind::File(on_disk), stamp)) => {
                let mode = checkout
                    .conversion(path)?
                    .map(|rules| rules.mode(path, on_disk));
                return Ok(Some(Fate::Whole(WholeFile {
                    path: path.clone(),
                    file: checkout.file(path),
                    mode: mode.transpose()?.unwrap_or(on_disk),
                    stamp,
                    staged,
                })));
            }
            _ => return Ok(None),
        };
        Ok(Some(match staged {
            Some(staged) if staged != committed => Fate::Obstacle(Remark::StagedOtherwise),
            _ => Fate::Update {
                committed,
                staged: committed,
            },
        }))
    }

    fn blob(&self, version: Version) -> Result<Option<Blob>, Missing> {
        self.contents
            .get(self.trace.worktree, self.trace.path, version)
    }

    fn store(&self, blob: Option<Blob>) -> Result<Version> {
        Ok(match blob {
            Some(Blob { mode, bytes }) => Version::Blob(mode, self.committer.store(&bytes)?),
            None => Version::Absent,
        })
    }
}

fn apply_all(edits: &[Edit], file: &Option<Blob>) -> Option<Option<Blob>> {
    let apply =
        |file: Option<Blob>, edit: &Edit| edit.apply_to(file.as_ref(), Touching::Merge).ok();
    edits.iter().try_fold(file.clone(), apply)
}

/// The title, the outcome and the notes: this is how the reason reaches teammates.
pub fn default_message(life: &Life) -> String {
    let subject = life.title.split_whitespace().collect::<Vec<_>>().join(" ");
    let note = |note: &str| format!("- {}", note.replace('\n', "\n  "));
    let notes: Vec<String> = life.notes().map(note).collect();
    let parts = [
        subject,
        life.outcome.clone().unwrap_or_default(),
        notes.join("\n"),
    ];
    parts.join("\n\n")
}
