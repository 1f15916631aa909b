//! What the review commands begin with: catching up, and finding the work that they mean.

use super::global_args::{GlobalArgs, Speaker};
use super::output;
use crate::hook;
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::observe::Observer;
use crate::review::{Journal, Remarks, Work};
use crate::store::{Session, Store};
use anyhow::{Context, Result};

pub fn work(global: &GlobalArgs, journal: &Journal, id: Option<u64>) -> Result<Work> {
    journal.work(match id {
        Some(id) => WorkId(id),
        None => journal.default_id(&session(global, journal))?,
    })
}

/// A person means the latest work, and not the last one of whichever session is still about.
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

/// With several to choose from there is none, and the latest work is meant.
fn session_id(global: &GlobalArgs, store: &Store) -> Option<String> {
    match global.speaker(store, |_| false).ok()? {
        Speaker::Known(id) | Speaker::OnlyActive(id) => Some(id),
        Speaker::OneOf(_) => None,
    }
}

/// Brings the timeline up to date, for all files or `only` one.
///
/// In `sed -i … && workgate commit`, no hook has seen the edit yet. It fails if that cannot be filed.
pub fn catch_up(global: &GlobalArgs, journal: &Journal, only: Option<&ProjectPath>) -> Result<()> {
    let (store, config) = (journal.store, journal.config);
    let observer = Observer { store, config };
    let mut sessions = global.sessions_in(store).into_iter();
    let filed = sessions.try_for_each(|session| observer.file_so_far(&session));
    for notice in hook::notices_of(journal.catch_up(only)?, store, config) {
        output::warn_as_is(&notice.text());
    }
    filed
        .context("what this same line has changed is not on record yet; run the command on its own")
}

pub fn catch_up_or_warn(global: &GlobalArgs, journal: &Journal, only: Option<&ProjectPath>) {
    if let Err(fault) = catch_up(global, journal, only) {
        output::warn(&fault.to_string());
    }
}

pub fn warn_of(left_out: &Remarks) {
    for line in left_out.lines() {
        output::warn(&format!("left out {line}"));
    }
}
