//! What a key does to a hunk, a file, a work or a step, and what it asks first.

use super::backend::Reload;
use super::browser::ActionTarget;
use super::dialog::{Dialog, Purpose};
use super::editor;
use super::item::{Item, ItemId};
use super::keys::Action;
use super::operation::Operation;
use super::reversal::Reversal;
use super::state::Screen;
use super::terminal::Terminal;
use crate::model::moves::ChangeOwner;
use crate::model::path::Place;
use crate::platform;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::time::Duration;

/// How long the person takes to notice that the target changed. A key that comes sooner was meant
/// for what was there before.
const TIME_TO_NOTICE: Duration = Duration::from_secs(1);
pub const JUST_CHANGED: &str = "That has just changed, so nothing was done. Look again.";
const MOST_UNFINISHED_OFFERED: usize = 10;

impl Screen {
    /// Does an action, or asks what it needs first.
    pub fn act(&mut self, action: Action, terminal: &mut Terminal) -> Result<()> {
        if let Some(why) = self.why_not(action) {
            self.notice = why.into();
            return Ok(());
        }
        let name = self.target_name();
        self.dialog = Some(match action {
            Action::Seen => return self.mark_seen(),
            Action::Reject { is_forced } if self.browser().target() != ActionTarget::Item => {
                return self.carry_out(&Operation::Reject { is_forced }, terminal);
            }
            Action::Reject { is_forced } => self.confirmation(
                format!("Reject all of {name}?"),
                Operation::Reject { is_forced },
            )?,
            Action::Restore => self.confirmation("Restore?".into(), Operation::Restore)?,
            Action::Commit => self.confirmation("Commit?".into(), Operation::Commit(None))?,
            Action::Move => Dialog::Recipients {
                title: format!("Move {name} to"),
                choices: self.recipients()?,
                chosen: 0,
            },
            Action::Comment => {
                let name = self
                    .place_to_comment()
                    .filter(|place| !place.path.is_root())
                    .map_or(name, |place| place.to_string());
                Dialog::prompt(
                    format!("Comment on {name}"),
                    self.draft.clone(),
                    Purpose::Comment,
                )
            }
            Action::Branch => Dialog::prompt(
                format!("Commit {} to the branch", self.item()?.name()),
                String::new(),
                Purpose::Branch,
            ),
        });
        Ok(())
    }

    /// Returns why an action cannot be done to the target, if it cannot.
    fn why_not(&self, action: Action) -> Option<&'static str> {
        let Some(item) = self.browser().item() else {
            return Some("There is nothing here.");
        };
        match (action, item.id) {
            (Action::Restore, ItemId::Step(_)) => None,
            (Action::Restore, _) => Some("That is for a step. Press t for the timeline."),
            (_, ItemId::Step(_)) => {
                Some("That is for uncommitted changes. Press t to go back to them.")
            }
            _ if self
                .changed_at
                .is_some_and(|time| time.elapsed() < TIME_TO_NOTICE) =>
            {
                Some(JUST_CHANGED)
            }
            (Action::Seen | Action::Move, _) | (_, ItemId::Changes(ChangeOwner::Work(_))) => None,
            _ => Some("That is for a work's changes. Press m to move these to one."),
        }
    }

    /// Returns the chosen item, or fails if there is none.
    pub fn item(&self) -> Result<&Item> {
        self.browser().item().context("there is nothing here")
    }

    /// Returns what messages call the target.
    pub fn target_name(&self) -> String {
        match (self.browser().target(), self.places().first()) {
            (ActionTarget::File(_) | ActionTarget::Hunk(..), Some(place)) => place.to_string(),
            _ => self.browser().item().map(Item::name).unwrap_or_default(),
        }
    }

    /// Returns those to whom the target can be moved, each with a label. `None` stands for a new
    /// work.
    fn recipients(&self) -> Result<Vec<(Option<ChangeOwner>, String)>> {
        let listed = self
            .works
            .items
            .iter()
            .filter_map(|item| Some((item.owner()?.work()?, item.title.clone())));
        let unfinished = self
            .backend
            .with_journal(|journal| journal.store.unfinished(MOST_UNFINISHED_OFFERED, |_| true))?;
        let works = BTreeMap::from_iter(
            listed.chain(
                unfinished
                    .into_iter()
                    .map(|found| (found.work.id, found.work.title)),
            ),
        );

        let mut choices = Vec::from_iter(
            works
                .into_iter()
                .map(|(id, title)| (Some(ChangeOwner::Work(id)), format!("{id} {title}"))),
        );
        choices.extend([
            (None, "A new work".into()),
            (Some(ChangeOwner::Person), "Yourself".into()),
        ]);
        let own = self.item()?.owner();
        choices.retain(|(owner, _)| *owner != own);
        Ok(choices)
    }

    /// Returns a dialog that shows a dry run of an operation, and asks whether to go on.
    fn confirmation(&mut self, title: String, operation: Operation) -> Result<Dialog> {
        if !self.reload_and_compare(Reload::WithScan)? {
            return Ok(Dialog::message("Not now", JUST_CHANGED));
        }
        let mut words = self.command(&operation)?;
        words.insert(1, "--dry-run".into());
        let output = self.backend.run(&words)?;
        Ok(if output.out.is_empty() {
            Dialog::refusal(&output)
        } else {
            Dialog::Message {
                title,
                text: output.text(),
                scroll: 0,
                operation: Some(operation),
            }
        })
    }

    /// Marks the target as seen, or as unseen if it was seen.
    fn mark_seen(&mut self) -> Result<()> {
        let browser = &mut self.works;
        let was_seen = browser.targeted().iter().all(|(file, hunks)| {
            if hunks.len() == file.hunks.len() {
                file.own_hunks().all(|(_, hunk)| hunk.is_seen())
            } else {
                hunks[0].is_seen()
            }
        });
        let hunks = browser.mark_seen(!was_seen);
        self.reversals.push(Reversal::Seen { hunks, was_seen });
        self.backend.save_seen(&browser.items)?;
        if !was_seen && browser.is_in_page {
            self.go_to_next_unseen()?;
        }
        Ok(())
    }

    fn go_to_next_unseen(&mut self) -> Result<()> {
        let browser = &mut self.works;
        let unseen = Vec::from_iter(
            browser
                .hunk_starts()
                .into_iter()
                .filter(|(_, is_seen)| !is_seen)
                .map(|(row, _)| row),
        );
        match unseen
            .iter()
            .find(|row| **row > browser.cursor)
            .or(unseen.first())
        {
            Some(row) => browser.jump_to(*row),
            None => self.notice = format!("You have seen all of {}.", self.item()?.name()),
        }
        Ok(())
    }

    /// Opens the target in the person's editor, and reloads afterwards.
    pub fn edit(&mut self, terminal: &mut Terminal) -> Result<()> {
        let browser = self.browser();
        let first = browser
            .under_cursor()
            .0
            .or(browser.item().and_then(|item| item.files().first()));
        let place = self.place_to_comment().or(first.map(|file| Place {
            path: file.path.clone(),
            line: browser.under_cursor().1.and_then(|hunk| hunk.line),
        }));
        let Some(Place { path, line }) = place else {
            return Ok(());
        };

        let file = self.backend.project.checkout.join(platform::native(&path));
        ensure!(file.exists(), "{path} is not there");
        let edited = terminal.lend(|| editor::open(&file, line.unwrap_or(1)))?;
        self.reload(Reload::WithScan).and(edited)
    }
}
