//! Leaving word of the person's undo for the agents whose work it was.

use super::rewrite::Rewrite;
use super::selection::Choice;
use super::work::{Journal, Work};
use crate::model::comment::Message;
use crate::model::work::WorkId;
use anyhow::Result;
use std::collections::BTreeSet;

/// The most places that a message names.
const MOST_PLACES: usize = 100;

impl Journal<'_> {
    /// Notes that `undo` has carried out a rewrite that took the chosen changes of some works out.
    pub fn note_rejection(
        &self,
        works: &[Work],
        choice: &Choice,
        rewrite: &Rewrite,
        undo: WorkId,
    ) -> Result<()> {
        let store = self.store.lock()?;
        for work in works {
            if choice.places.is_empty() {
                store.withdraw_rejections(work.life.id)?;
            }
            let by_agents = work
                .writes
                .iter()
                .filter(|write| write.owner.author.harness.is_some());
            let written = BTreeSet::from_iter(by_agents.map(|write| &write.path));
            let mut places = Vec::new();
            let rejected = rewrite
                .replacements
                .iter()
                .filter(|file| written.contains(&file.path))
                .take(MOST_PLACES);
            for file in rejected {
                let mut hunks = choice
                    .places
                    .iter()
                    .filter(|place| place.path == file.path)
                    .peekable();
                match hunks.peek() {
                    Some(_) => places.extend(hunks.map(ToString::to_string)),
                    None => places.push(file.path.to_string()),
                }
            }
            if !places.is_empty() {
                store.add_comment(work.life.id, &Message::Rejection { places }, Some(undo))?;
            }
        }
        Ok(())
    }
}
