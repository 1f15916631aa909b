//! What a session has changed since a time. The hook asks this, so git is not run.

use super::commit_log::CommitLog;
use super::git_log::Tips;
use super::selection::Choice;
use super::work::{Journal, Work};
use crate::model::turn::{Turn, WorkSize};
use crate::model::work::Summary;
use crate::store::{FileId, FiledWrite};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::BTreeSet;

/// The most files that a work may have for its lines to be counted.
const MOST_FILES: usize = 200;
/// How far back a file is searched for the version that a discard returned it to.
const LOOK_BACK: usize = 256;
/// How many of the latest commits are asked whether they have what was taken away.
const MOST_COMMITS: usize = 5;

impl Journal<'_> {
    /// Returns what a session has changed and discarded since a time.
    pub fn turn(&self, session: &str, since: Timestamp) -> Result<Turn> {
        let mut turn = Turn::default();
        let mut writes = self.store.unfiled()?;
        writes.retain(|write| is_in_turn(write, session, since));
        turn.unfiled = Vec::from_iter(BTreeSet::from_iter(
            writes.iter().map(|write| write.path.clone()),
        ));
        for id in self.store.works_touched_since(since)? {
            let work = self.work(id)?;
            if work
                .writes
                .iter()
                .any(|write| is_in_turn(write, session, since))
            {
                turn.works.push(self.size_of(&work)?);
                writes.extend(
                    work.writes
                        .into_iter()
                        .filter(|write| is_in_turn(write, session, since)),
                );
            }
        }

        let mut discards = Vec::new();
        for write in writes.iter().take_while(|_| self.has_time()) {
            if self.is_discard(write)? {
                discards.push(write);
            }
        }
        let files = BTreeSet::from_iter(discards.iter().map(|write| write.path.clone()));
        let first = discards.iter().filter_map(|write| write.step).min();
        turn.discarded = first.map(|step| (Vec::from_iter(files), step.0));
        Ok(turn)
    }

    /// Counts a work's files, and its lines if there is time.
    fn size_of(&self, work: &Work) -> Result<WorkSize> {
        let mut lines = None;
        if !work.files.is_empty() && work.files.len() <= MOST_FILES && self.has_time() {
            let mut selection = self.select(&[work], &Choice::default())?;
            let files =
                self.files_of_diff(&mut selection, &CommitLog::new([], Tips::Head), false)?;
            let counts = files.iter().filter_map(|file| file.line_counts());
            let sum = counts.fold((0, 0), |(added, removed), counts| {
                (added + counts.added, removed + counts.removed)
            });
            lines = self.has_time().then_some(sum);
        }
        Ok(WorkSize {
            work: Summary {
                id: work.life.id,
                title: work.life.title.clone(),
            },
            files: work.files.len(),
            lines,
            uncertain: work.uncertain.iter().cloned().collect(),
        })
    }

    /// Says whether git took a file back from a version that no commit has, and it has stayed so.
    fn is_discard(&self, write: &FiledWrite) -> Result<bool> {
        let Some(change) = write.change.filter(|_| write.owner.author.program == "git") else {
            return Ok(false);
        };
        let file = FileId {
            path: write.path.clone(),
            checkout: write.location.checkout.clone(),
        };

        let steps = self.steps_of(&file, |steps| steps.len() >= LOOK_BACK)?;
        let (later, earlier) =
            steps.split_at(steps.partition_point(|step| Some(step.id) >= write.step));
        let has_come_back = later.iter().any(|step| step.change.after == change.before);
        let mut checkout = self
            .contents
            .checkout(self.contents.worktree(&file.checkout));
        let committed = checkout.committed_earlier(&file.path, MOST_COMMITS);
        let went_back = earlier.is_empty()
            || earlier
                .iter()
                .any(|step| step.change.before == change.after);
        Ok(went_back && !has_come_back && !committed.contains(&change.before))
    }
}

/// Says whether a write is a change that a session has made since a time.
fn is_in_turn(write: &FiledWrite, session: &str, since: Timestamp) -> bool {
    write.owner.author.session == session && write.at >= since && write.change.is_some()
}
