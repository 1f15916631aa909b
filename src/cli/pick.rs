//! What the review commands begin with: catching up, and finding the work that they mean.

use super::global_args::{GlobalArgs, Speaker};
use super::review_args::Chosen;
use super::{output, paths};
use crate::hook;
use crate::model::work::WorkId;
use crate::observe::Observer;
use crate::repo::project::Project;
use crate::review::{Choice, Journal, Remarks, Work};
use crate::store::{Session, Store};
use anyhow::{Context, Result};
use std::collections::BTreeSet;

/// The line that ends a listing which shows uncertain changes.
pub const UNCERTAIN_ADVICE: &str = "To say whose an uncertain change is, run: workgate move uncertain N [-- PATH], or with `me` for N";

/// Returns the work with this number, or else the one that the session means.
pub fn work(global: &GlobalArgs, journal: &Journal, id: Option<u64>) -> Result<Work> {
    journal.work(match id {
        Some(id) => WorkId(id),
        None => journal.default_id(&session(global, journal))?,
    })
}

/// Returns the works that are named, or else the one that is meant.
pub fn works(global: &GlobalArgs, journal: &Journal, ids: &[u64]) -> Result<Vec<Work>> {
    match ids {
        [] => Ok(vec![work(global, journal, None)?]),
        _ => BTreeSet::from_iter(ids)
            .into_iter()
            .map(|id| journal.work(WorkId(*id)))
            .collect(),
    }
}

pub fn choice(global: &GlobalArgs, chosen: &Chosen, project: &Project) -> Result<Choice> {
    Ok(Choice {
        with_uncertain: chosen.uncertain,
        as_shown: global.as_shown,
        request: None,
        places: paths::places(&chosen.places, project)?,
    })
}

/// Returns "work 1", or "works 1, 2 and 3".
pub fn name_of(works: impl IntoIterator<Item = WorkId>) -> String {
    match &Vec::from_iter(works.into_iter().map(|id| id.to_string()))[..] {
        [others @ .., last] if !others.is_empty() => {
            format!("works {} and {last}", others.join(", "))
        }
        one => format!("work {}", one.concat()),
    }
}

/// Returns the session whose work a command means. A person means the latest work, and not the last
/// one of whichever session is still about.
fn session(global: &GlobalArgs, journal: &Journal) -> Session {
    let store = journal.store;
    let id = session_id(global, store);
    let mut session = id
        .and_then(|id| store.session(&id).ok())
        .unwrap_or_default();
    if global.named_sessions().is_empty() {
        session.last_work = None;
    }
    session
}

/// Returns the id of the command's session. With several to choose from there is none, and the
/// latest work is meant.
fn session_id(global: &GlobalArgs, store: &Store) -> Option<String> {
    match global.speaker(store, |_| false).ok()? {
        Speaker::Known(id) | Speaker::OnlyActive(id) => Some(id),
        Speaker::OneOf(_) => None,
    }
}

/// Brings the timeline up to date.
///
/// In `sed -i … && workgate commit`, no hook has seen the edit yet. It fails if that cannot be
/// filed.
pub fn catch_up(global: &GlobalArgs, journal: &Journal) -> Result<()> {
    let Journal { store, config, .. } = *journal;
    let observer = Observer { store, config };
    // Where the state cannot be written, those calls' changes show as uncertain.
    hook::settle_by_transcripts(&observer).ok();
    let mut sessions = global.sessions_in(store).into_iter();
    let filed = sessions.try_for_each(|session| observer.file_so_far(&session));
    for notice in hook::notices_of(journal.catch_up()?, store, config) {
        output::warn_as_is(&notice.text());
    }
    filed
        .context("what this same line has changed is not on record yet; run the command on its own")
}

pub fn catch_up_or_warn(global: &GlobalArgs, journal: &Journal) {
    if let Err(fault) = catch_up(global, journal) {
        output::warn(&fault.to_string());
    }
}

pub fn warn_of(left_out: &Remarks) {
    for line in left_out.lines() {
        output::warn(&format!("left out {line}"));
    }
}
