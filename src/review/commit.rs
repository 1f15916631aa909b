//! Committing one work and nothing else, even from a file that it shares.

use super::contents::{Blob, Contents, Missing};
use super::edit::Edit;
use super::merge::Touching;
use super::net::Trace;
use super::selection::{Remark, Remarks, Selection};
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::platform::{FileKind, Stat};
use crate::repo::commit::{Committer, Update};
use crate::repo::head::Trees;
use crate::store::Life;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::Path;

/// A commit to one repository, before it is made.
pub struct Draft {
    pub committer: Committer,
    pub updates: Vec<Update>,
    obstacles: Remarks,
}

/// What becomes of one file.
enum Fate {
    Update { committed: Version, staged: Version },
    CommittedAlready,
    LeftOut(Remark),
    Obstacle(Remark),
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
                Fate::CommittedAlready => {}
                Fate::LeftOut(why) => left_out.add(why, trace.path),
                Fate::Obstacle(why) => obstacles.add(why, trace.path),
            }
        }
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
        let reading = self.contents.checkout(self.trace.worktree).read_now(path)?;
        let now = reading.version;
        let staged = match git.is_only_announced(path)? {
            true => self.head,
            false => git.staged(path)?,
        };
        let by_lines = || {
            let edits = self.trace.edits(self.contents)?;
            let [head, staged] = [self.head, staged].map(|it| self.blob(it));
            Ok::<_, Missing>((edits, head?, staged?))
        };
        match by_lines() {
            Ok((edits, head, staged)) => self.merged(&edits, head, staged, now),
            Err(_) if now == self.head => Ok(Fate::CommittedAlready),
            Err(why) => Ok(match self.whole(now)? {
                Some(committed) if [self.head, committed].contains(&staged) => Fate::Update {
                    committed,
                    staged: committed,
                },
                Some(_) => Fate::Obstacle(Remark::StagedOtherwise),
                None => Fate::Obstacle(Remark::Missing(why)),
            }),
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

    /// A file whose contents were not kept can be taken whole, if nobody else has changed it.
    fn whole(&self, now: Version) -> Result<Option<Version>> {
        let [Change { before, after }] = self.trace.runs()[..] else {
            return Ok(None);
        };
        if self.trace.has_unrecorded || before != self.head {
            return Ok(None);
        }
        let path: &ProjectPath = self.trace.path;
        let stat = Stat::at(&self.contents.checkout(self.trace.worktree).file(path))?;
        let mode = match (after, stat.map(|it| (it.kind, it.stamp))) {
            (Version::Absent, _) if now == after => return Ok(Some(after)),
            (Version::Blob(mode, _), _) if now == after => mode,
            (Version::Unread(_, then), Some((FileKind::File(mode), stamp))) if stamp == then => {
                mode
            }
            _ => return Ok(None),
        };
        Ok(Some(Version::Blob(mode, self.committer.store_file(path)?)))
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
