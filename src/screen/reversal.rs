//! Carrying an operation out, and taking it back.

use super::actions::JUST_CHANGED;
use super::backend::{CommandOutput, Reload};
use super::dialog::Dialog;
use super::operation::Operation;
use super::state::Screen;
use super::terminal::Terminal;
use crate::commit::{self, Tip};
use crate::model::call::MANUAL_SESSION;
use crate::model::moves::ChangeOwner;
use crate::model::path::{Place, ProjectPath};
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
        from_and_to: [ChangeOwner; 2],
    },
    Comment(i64),
    Commit {
        before: Tip,
        after: Tip,
    },
}

impl Screen {
    /// Runs an operation's command, unless the target has just changed, and notes how to take it
    /// back.
    pub fn carry_out(&mut self, operation: &Operation, terminal: &mut Terminal) -> Result<()> {
        if let Operation::Comment(text) = operation {
            self.draft.clone_from(text);
        }
        if !self.reload_and_compare(Reload::WithScan)? {
            self.notice = JUST_CHANGED.into();
            return Ok(());
        }

        let words = self.command(operation)?;
        let name = self.target_name();
        let (output, reversal) = match operation {
            Operation::Reject { .. } | Operation::Restore => self.rewrite(&words)?,
            Operation::Move(_) | Operation::MoveToNew(_) => self.move_changes(&words, operation)?,
            Operation::Comment(_) => self.comment(&words)?,
            Operation::Commit(branch) => self.commit(&words, branch.as_deref(), terminal)?,
        };

        self.reload(Reload::WithoutScan)?;
        if let Some(reversal) = reversal {
            self.reversals.push(reversal);
            self.notice = match operation {
                Operation::Reject { .. } => format!("Rejected {name}. Press u to put it back."),
                Operation::Restore => output.out.lines().next().unwrap_or_default().into(),
                _ => output.out.lines().last().unwrap_or_default().into(),
            };
        }
        if !output.succeeded {
            self.dialog = Some(Dialog::refusal(&output));
        } else if !output.err.is_empty() {
            self.dialog = Some(Dialog::message("Done", &output.text()));
        }
        Ok(())
    }

    /// Runs an undo or a restore. An undo may do a part, and still fail.
    fn rewrite(&self, words: &[OsString]) -> Result<(CommandOutput, Option<Reversal>)> {
        let last = self
            .backend
            .with_journal(|journal| journal.store.last_work())?;
        let output = self.backend.run(words)?;
        let own = self
            .backend
            .with_journal(|journal| first_work_after(journal, last, PERSON))?;
        let has_changed_files = !output.out.is_empty();
        Ok((
            output,
            own.filter(|_| has_changed_files).map(Reversal::Undo),
        ))
    }

    /// Runs a move, and notes the owners before and after it.
    fn move_changes(
        &self,
        words: &[OsString],
        operation: &Operation,
    ) -> Result<(CommandOutput, Option<Reversal>)> {
        let places = self.places();
        let from = self.item()?.owner().context("a step cannot be moved")?;

        let (before, last) = self.owners_and_last_work(&places)?;
        let output = self.backend.run(words)?;
        let (after, _) = self.owners_and_last_work(&places)?;

        let to = match operation {
            Operation::Move(to) => Some(*to),
            _ => self
                .backend
                .with_journal(|journal| first_work_after(journal, last, MANUAL_SESSION))?
                .map(ChangeOwner::Work),
        };
        let reversal = to.filter(|_| output.succeeded).map(|to| Reversal::Move {
            before,
            after,
            from_and_to: [from, to],
        });
        Ok((output, reversal))
    }

    /// Returns the owners of the changes at some places, and the latest work.
    fn owners_and_last_work(&self, places: &[Place]) -> Result<(Owners, Option<WorkId>)> {
        self.backend.with_journal(|journal| {
            let owners = journal.owners_of(places.iter().map(|place| &place.path))?;
            Ok((owners, journal.store.last_work()?))
        })
    }

    fn comment(&mut self, words: &[OsString]) -> Result<(CommandOutput, Option<Reversal>)> {
        let output = self.backend.run(words)?;
        if !output.succeeded {
            return Ok((output, None));
        }
        self.draft.clear();
        let comments = self
            .backend
            .with_journal(|journal| journal.store.all_comments())?;
        Ok((
            output,
            comments.last().map(|comment| Reversal::Comment(comment.id)),
        ))
    }

    /// Runs a commit with the terminal given back, as git's hooks may take their time, and a
    /// signing key may ask for its passphrase.
    fn commit(
        &self,
        words: &[OsString],
        branch: Option<&str>,
        terminal: &mut Terminal,
    ) -> Result<(CommandOutput, Option<Reversal>)> {
        let before = self.tip(branch)?;
        let name = self.item()?.name();
        let output = terminal.lend(|| {
            println!("Committing {name}…");
            self.backend.run(words)
        })??;
        let reversal = output.succeeded.then_some(Reversal::Commit {
            before,
            after: self.tip(branch)?,
        });
        Ok((output, reversal))
    }

    fn tip(&self, branch: Option<&str>) -> Result<Tip> {
        self.backend
            .with_journal(|journal| Ok(commit::tip(journal, branch)))
    }

    /// Takes back the person's last action.
    pub fn take_back(&mut self) -> Result<()> {
        let Some(reversal) = self.reversals.pop() else {
            self.notice = "There is nothing to undo.".into();
            return Ok(());
        };
        let what = match reversal {
            Reversal::Seen { hunks, was_seen } => {
                self.works.set_seen(&hunks, was_seen);
                self.backend.save_seen(&self.works.items)?;
                "the mark"
            }
            Reversal::Undo(work) => {
                let output = self
                    .backend
                    .run(&["undo".into(), work.to_string().into()])?;
                if !output.succeeded {
                    self.dialog = Some(Dialog::refusal(&output));
                    return self.reload(Reload::WithoutScan);
                }
                "that change to the files"
            }
            Reversal::Move {
                before,
                after,
                from_and_to,
            } => {
                self.backend
                    .with_journal(|journal| journal.move_back(&before, &after, from_and_to))?;
                "the move"
            }
            Reversal::Comment(id) => {
                if !self
                    .backend
                    .with_journal(|journal| journal.store.lock()?.withdraw_comment(id))?
                {
                    bail!("the agent has already heard the comment");
                }
                "the comment"
            }
            Reversal::Commit { before, after } => {
                self.backend
                    .with_journal(|journal| commit::retract(journal, &before, &after))?;
                "the commit"
            }
        };
        self.notice = format!("Took back {what}.");
        self.reload(Reload::WithoutScan)
    }
}

/// Returns the first work after `last` that a session started. An agent may have started others
/// meanwhile.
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
