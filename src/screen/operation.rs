//! The command that does an operation to what the cursor is on.

use super::browser::ActionTarget;
use super::state::{Screen, View};
use crate::model::moves::ChangeOwner;
use crate::model::path::Place;
use crate::platform;
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::path::Path;

/// The most files that a command names.
const MOST_NAMED: usize = 200;

/// An action, with all that had to be asked for it.
#[derive(Clone)]
pub enum Operation {
    Reject {
        is_forced: bool,
    },
    Move(ChangeOwner),
    MoveToNew(String),
    Comment(String),
    /// A commit to a branch, or else to HEAD.
    Commit(Option<String>),
    Restore,
}

impl Screen {
    /// Returns the words of the command that does an operation to the target.
    pub fn command(&self, operation: &Operation) -> Result<Vec<OsString>> {
        let item = self.item()?;
        let own = item.owner().map_or(item.number.clone(), word_for);
        let is_whole = self.browser().target() == ActionTarget::Item;
        let mut words = Vec::<String>::new();
        let mut places = if is_whole { Vec::new() } else { self.places() };

        match operation {
            Operation::Reject { is_forced } => words.extend(
                ["undo".into(), own]
                    .into_iter()
                    .chain(is_forced.then(|| "--force".into())),
            ),
            Operation::Restore => words.extend(["restore".into(), "--before".into(), own]),
            Operation::Commit(branch) => {
                words.extend(
                    ["commit".into(), own]
                        .into_iter()
                        .chain(branch.iter().map(|branch| format!("--branch={branch}"))),
                );
                places.clear();
            }
            Operation::Move(to) => words.extend(["move".into(), own, word_for(*to)]),
            Operation::MoveToNew(title) => {
                words.extend(["move".into(), own, "new".into(), format!("--title={title}")])
            }
            Operation::Comment(_) => {
                words.extend(["comment".into(), "--work".into(), own]);
                places = vec![self.place_to_comment().unwrap_or_default()];
            }
        }

        if is_whole && matches!(operation, Operation::Move(_) | Operation::MoveToNew(_)) {
            // With no places it would take the work's committed files too.
            places = Some(self.places())
                .filter(|all| all.len() <= MOST_NAMED)
                .unwrap_or(vec![Place::default()]);
        }
        words.extend([format!("--as-shown={}", self.step), "--".into()]);

        let mut words = Vec::from_iter(words.into_iter().map(OsString::from));
        for place in &places {
            words.push(self.typed(place)?);
        }
        if let Operation::Comment(text) = operation {
            words.push(text.into());
        }
        Ok(words)
    }

    /// Returns a place as the person would type it in a command.
    fn typed(&self, place: &Place) -> Result<OsString> {
        let mut word = self
            .backend
            .folder
            .join(platform::native(&place.path))
            .into_os_string();
        if let Some(line) = place.line {
            word.push(format!(":{line}"));
            ensure!(
                !Path::new(&word).exists(),
                "{place} is also the name of a file"
            );
        }
        Ok(word)
    }

    /// Returns the target's hunk, or its files under all their names.
    pub fn places(&self) -> Vec<Place> {
        let is_hunk =
            matches!(self.browser().target(), ActionTarget::Hunk(..)) && self.view == View::Works;
        let mut places = Vec::new();
        for (file, hunks) in self.browser().targeted() {
            places.push(Place {
                path: file.path.clone(),
                line: hunks[0].line.filter(|_| is_hunk),
            });
            places.extend(
                file.moved_from
                    .clone()
                    .filter(|_| !is_hunk)
                    .map(|path| Place { path, line: None }),
            );
        }
        places
    }

    /// Returns the line under the cursor, or the nearest that today's file has. The root stands for
    /// the work.
    pub fn place_to_comment(&self) -> Option<Place> {
        let browser = self.browser();
        let (Some(file), hunk, line) = browser.under_cursor() else {
            return None;
        };
        let mut numbers = hunk
            .iter()
            .flat_map(|hunk| hunk.changes().chain(&hunk.lines))
            .filter_map(|line| line.number);
        let line = line.and_then(|line| line.number).or(numbers.next());
        browser.is_in_page.then(|| Place {
            path: file.path.clone(),
            line,
        })
    }
}

/// Returns what commands call the owner of some changes.
fn word_for(owner: ChangeOwner) -> String {
    match owner {
        ChangeOwner::Work(id) => id.to_string(),
        ChangeOwner::Person => "me".into(),
        ChangeOwner::Uncertain => "uncertain".into(),
    }
}
