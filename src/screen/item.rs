//! One item of the list: a work, the uncertain changes, the person's, or a step.

use super::theme::{ADDED, BOLD, DIM, NOTABLE, PLAIN};
use crate::model::comment::Comment;
use crate::model::moves::ChangeOwner;
use crate::model::wording::first_few;
use crate::model::work::WorkId;
use crate::review::hunks::{DiffSign, FileHunks, ShownHunk};
use crate::review::{Changeset, Journal, ShownStep};
use crate::store::{State, StepId};
use crate::words::time::local_time;
use anyhow::Result;
use ratatui::style::Style;
use std::collections::BTreeSet;

/// What an item stands for, by which it is found again after a reload.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemId {
    Changes(ChangeOwner),
    Step(StepId),
}

/// One item of the list, with what its page shows.
pub struct Item {
    pub id: ItemId,
    /// The work's or the step's number, or empty if there is none.
    pub number: String,
    pub title: String,
    /// Who made the changes, or when.
    pub origin: String,
    /// What else the list says of the item.
    pub states: Vec<(Style, String)>,
    /// The lines above the item's files.
    pub heading: Vec<(Style, String)>,
    /// The changed files. A step's are read only once it is chosen.
    pub files: Option<Vec<FileHunks>>,
}

impl Item {
    pub fn of_changes(journal: &Journal, changes: Changeset, comments: &[Comment]) -> Result<Self> {
        let (title, about) = match changes.owner {
            ChangeOwner::Work(id) => return Self::of_work(journal, id, changes, comments),
            ChangeOwner::Uncertain => (
                "Uncertain",
                "It is not known whose these changes are. Press m to say.",
            ),
            ChangeOwner::Person => ("Yours", "These uncommitted changes are in no work."),
        };
        let states = (!changes.candidates.is_empty()).then(|| {
            (
                NOTABLE,
                format!("maybe work {}", numbers(&changes.candidates, " or ")),
            )
        });
        Ok(Self {
            id: ItemId::Changes(changes.owner),
            number: String::new(),
            title: title.into(),
            origin: String::new(),
            states: Vec::from_iter(states),
            heading: vec![(PLAIN, about.into())],
            files: Some(changes.files),
        })
    }

    fn of_work(
        journal: &Journal,
        id: WorkId,
        changes: Changeset,
        comments: &[Comment],
    ) -> Result<Self> {
        let life = journal.life(id)?;
        let mut states = match life.state {
            State::Open => vec![(ADDED, "open".into())],
            State::Parked => vec![(DIM, "parked".into())],
            State::Ended => Vec::new(),
        };
        if !changes.builds_on.is_empty() {
            states.push((
                NOTABLE,
                format!("builds on {}", numbers(&changes.builds_on, ", ")),
            ));
        }

        let mut heading = vec![(BOLD, life.title.clone())];
        heading.extend(
            life.outcome
                .iter()
                .flat_map(|outcome| outcome.lines())
                .map(|line| (PLAIN, line.into())),
        );
        heading.extend(
            life.notes()
                .flat_map(str::lines)
                .map(|line| (PLAIN, format!("- {line}"))),
        );
        for comment in comments.iter().filter(|comment| comment.work == id) {
            let (style, state) = if comment.heard {
                (DIM, "heard")
            } else {
                (NOTABLE, "not yet heard")
            };
            heading.push((style, format!("» {} ({state})", comment.message)));
        }
        let harnesses = changes
            .sessions
            .iter()
            .filter_map(|id| journal.store.session(id).ok()?.harness);
        Ok(Self {
            id: ItemId::Changes(changes.owner),
            number: id.to_string(),
            title: life.title,
            origin: Vec::from_iter(BTreeSet::from_iter(harnesses)).join(", "),
            states,
            heading,
            files: Some(changes.files),
        })
    }

    /// Returns the item for a step. `title` is that of its work, if it has one.
    pub fn of_step(step: &ShownStep, title: &str) -> Self {
        let who = step.who(title);
        let time = local_time(step.at);
        let facts = [Some(&time), step.program.as_ref(), step.branch.as_ref()];
        let facts = Vec::from_iter(facts.into_iter().flatten().map(String::as_str)).join(" · ");
        Self {
            id: ItemId::Step(step.step),
            number: step.step.to_string(),
            heading: vec![(BOLD, who.clone()), (DIM, facts)],
            title: who,
            origin: time,
            states: vec![(PLAIN, first_few(&step.files))],
            files: None,
        }
    }

    pub fn files(&self) -> &[FileHunks] {
        self.files.as_deref().unwrap_or_default()
    }

    pub fn hunks(&self) -> impl Iterator<Item = &ShownHunk> {
        self.files().iter().flat_map(|file| &file.hunks)
    }

    pub fn count(&self, sign: DiffSign) -> usize {
        self.hunks().map(|hunk| hunk.count(sign)).sum()
    }

    /// Counts the hunks that have an unseen line. That a file is new, say, counts only if it is all
    /// there is.
    pub fn unseen(&self) -> usize {
        self.files()
            .iter()
            .flat_map(FileHunks::own_hunks)
            .filter(|(_, hunk)| !hunk.is_seen())
            .count()
    }

    /// Returns whose the uncommitted changes are, or `None` for a step.
    pub fn owner(&self) -> Option<ChangeOwner> {
        match self.id {
            ItemId::Changes(owner) => Some(owner),
            ItemId::Step(_) => None,
        }
    }

    /// Returns "work 3", "step 12" or the like.
    pub fn name(&self) -> String {
        match self.id {
            ItemId::Changes(ChangeOwner::Work(id)) => format!("work {id}"),
            ItemId::Changes(ChangeOwner::Uncertain) => "the uncertain changes".into(),
            ItemId::Changes(ChangeOwner::Person) => "your changes".into(),
            ItemId::Step(id) => format!("step {id}"),
        }
    }
}

fn numbers(works: &BTreeSet<WorkId>, between: &str) -> String {
    Vec::from_iter(works.iter().map(ToString::to_string)).join(between)
}
