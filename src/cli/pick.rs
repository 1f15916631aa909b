//! Which work a command means.

use super::output;
use super::place::Place;
use crate::model::work::WorkId;
use crate::review::{Journal, Remarks, Work};
use anyhow::{Context, Result};

pub fn work(place: &Place, journal: &Journal, id: Option<u64>) -> Result<Work> {
    journal.work(match id {
        Some(id) => WorkId(id),
        None => default_id(place, journal)?,
    })
}

/// The session's active work, or else the latest. To an agent, that is its own latest.
fn default_id(place: &Place, journal: &Journal) -> Result<WorkId> {
    let store = journal.store;
    let session = place.session(store, |_| false);
    let session = session.and_then(|id| store.session(&id));
    let session = session.unwrap_or_default();
    let is_named = !place.named_sessions().is_empty();
    match (session.work, session.last_work) {
        (Some(active), _) => Ok(active.id),
        (None, Some(last)) if is_named => Ok(last.id),
        _ => store.work_ids()?.pop().context("the journal is empty"),
    }
}

pub fn warn_of(left_out: &Remarks) {
    for line in left_out.lines() {
        output::warn(&format!("left out {line}"));
    }
}
