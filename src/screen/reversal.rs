//! Carrying an operation out, and taking it back.

use super::actions::JUST_CHANGED;
use super::backend::{Ran, Scan};
use super::dialog::Dialog;
use super::operation::Operation;
use super::state::Screen;
use super::terminal::Terminal;
use crate::commit::{self, Tip};
use crate::model::call::MANUAL_SESSION;
use crate::model::moves::Holder;
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::review::{Journal, Owners};
use crate::store::PERSON;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;

/// How to take back one action.
pub enum Reversal {
    Seen {
        hunks: Vec<(ProjectPath, u64)>,
        was_seen: bool,
    },
    /// Undo the work that a rejection or a restore was filed as.
    Undo(WorkId),
    Move {
        before: Owners,
        after: Owners,
        holders: [Holder; 2],
    },
    Comment(i64),
    Commit {
        before: Tip,
        after: Tip,
    },
}

impl Screen {
    pub fn carry_out(&mut self, operation: &Operation, terminal: &mut Terminal) -> Result<()> {
        if let Operation::Comment(text) = operation {
            self.draft.clone_from(text);
        }
        if !self.reload_and_compare(Scan::First)? {
            self.notice = JUST_CHANGED.into();
            return Ok(());
        }
        let (words, name) = (self.command(operation)?, self.target_name());
        let (ran, reversal) = match operation {
            Operation::Reject { .. } | Operation::Restore => self.rewrite(&words)?,
            Operation::Move(_) | Operation::MoveToNew(_) => self.move_changes(&words, operation)?,
            Operation::Comment(_) => self.comment(&words)?,
            Operation::Commit(branch) => self.commit(&words, branch.as_deref(), terminal)?,
        };
        self.reload(Scan::Not)?;
        if let Some(reversal) = reversal {
            self.reversals.push(reversal);
            self.notice = match operation {
                Operation::Reject { .. } => format!("Rejected {name}. Press u to put it back."),
                Operation::Restore => ran.out.lines().next().unwrap_or_default().into(),
                _ => ran.out.lines().last().unwrap_or_default().into(),
            };
        }
        if !ran.succeeded {
            self.dialog = Some(Dialog::refusal(&ran));
        } else if !ran.err.is_empty() {
            self.dialog = Some(Dialog::message("Done", &ran.text()));
        }
        Ok(())
    }

    /// An undo may do a part, and still fail.
    fn rewrite(&self, words: &[OsString]) -> Result<(Ran, Option<Reversal>)> {
        let last = self
            .source
            .with_journal(|journal| journal.store.last_work())?;
        let ran = self.source.run(words)?;
        let own = self
            .source
            .with_journal(|journal| first_work_after(journal, last, PERSON))?;
        let has_changed_files = !ran.out.is_empty();
        Ok((ran, own.filter(|_| has_changed_files).map(Reversal::Undo)))
    }

    fn move_changes(
        &self,
        words: &[OsString],
        operation: &Operation,
    ) -> Result<(Ran, Option<Reversal>)> {
        let (places, from) = (
            self.places(),
            self.item()?.holder().context("a step cannot be moved")?,
        );
        let read = |journal: &Journal| {
            Ok((
                journal.owners_of(places.iter().map(|place| &place.path))?,
                journal.store.last_work()?,
            ))
        };
        let (before, last) = self.source.with_journal(read)?;
        let ran = self.source.run(words)?;
        let (after, _) = self.source.with_journal(read)?;
        let to = match operation {
            Operation::Move(to) => Some(*to),
            _ => self
                .source
                .with_journal(|journal| first_work_after(journal, last, MANUAL_SESSION))?
                .map(Holder::Work),
        };
        let reversal = to.filter(|_| ran.succeeded).map(|to| Reversal::Move {
            before,
            after,
            holders: [from, to],
        });
        Ok((ran, reversal))
    }

    fn comment(&mut self, words: &[OsString]) -> Result<(Ran, Option<Reversal>)> {
        let ran = self.source.run(words)?;
        if !ran.succeeded {
            return Ok((ran, None));
        }
        self.draft.clear();
        let comments = self
            .source
            .with_journal(|journal| journal.store.all_comments())?;
        Ok((
            ran,
            comments.last().map(|comment| Reversal::Comment(comment.id)),
        ))
    }

    /// Git's hooks may take their time, and a signing key may ask for its passphrase.
    fn commit(
        &self,
        words: &[OsString],
        branch: Option<&str>,
        terminal: &mut Terminal,
    ) -> Result<(Ran, Option<Reversal>)> {
        let tip = || {
            self.source
                .with_journal(|journal| Ok(commit::tip(journal, branch)))
        };
        let (before, name) = (tip()?, self.item()?.name());
        let ran = terminal.lend(|| {
            println!("Committing {name}…");
            self.source.run(words)
        })??;
        let reversal = ran.succeeded.then_some(Reversal::Commit {
            before,
            after: tip()?,
        });
        Ok((ran, reversal))
    }

    pub fn take_back(&mut self) -> Result<()> {
        let Some(reversal) = self.reversals.pop() else {
            self.notice = "There is nothing to undo.".into();
            return Ok(());
        };
        let what = match reversal {
            Reversal::Seen { hunks, was_seen } => {
                self.works.set_seen(&hunks, was_seen);
                self.source.save_seen(&self.works.items)?;
                "the mark"
            }
            Reversal::Undo(work) => {
                let ran = self.source.run(&["undo".into(), work.to_string().into()])?;
                if !ran.succeeded {
                    self.dialog = Some(Dialog::refusal(&ran));
                    return self.reload(Scan::Not);
                }
                "that change to the files"
            }
            Reversal::Move {
                before,
                after,
                holders,
            } => {
                self.source
                    .with_journal(|journal| journal.move_back(&before, &after, holders))?;
                "the move"
            }
            Reversal::Comment(id) => {
                if !self
                    .source
                    .with_journal(|journal| journal.store.lock()?.withdraw_comment(id))?
                {
                    bail!("the agent has already heard the comment");
                }
                "the comment"
            }
            Reversal::Commit { before, after } => {
                self.source
                    .with_journal(|journal| commit::retract(journal, &before, &after))?;
                "the commit"
            }
        };
        self.notice = format!("Took back {what}.");
        self.reload(Scan::Not)
    }
}

/// Returns the first work after `last` that a session started. An agent may have started others meanwhile.
fn first_work_after(
    journal: &Journal,
    last: Option<WorkId>,
    session: &str,
) -> Result<Option<WorkId>> {
    let mut later = journal
        .store
        .work_ids()?
        .into_iter()
        .filter(|id| Some(*id) > last);
    Ok(later.find(|id| {
        journal
            .life(*id)
            .is_ok_and(|life| life.last_session() == Some(session))
    }))
}
