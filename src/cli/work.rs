//! The commands that change the state: the work commands, `off` and `on`.

use super::output::{local_time, warn_of_damage};
use super::place::Place;
use crate::observe::scan;
use crate::repo::config::Config;
use crate::store::{Journal, Receipt, Request, Session, age};
use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use std::time::Duration;

/// The hook drops a receipt when its call is over. This covers a session that went silent at a permission prompt.
const RECEIPT_LIFE: Duration = Duration::from_secs(12 * 3600);

pub fn run(place: &Place, request: &Request) -> Result<String> {
    let project = place.project_for_work()?;
    let journal = Journal::of(&project.root);
    let is_mine = |receipt: &Receipt| receipt.request == *request && age(receipt.at) < RECEIPT_LIFE;
    let id = place.session(&journal, |session| session.receipts.iter().any(is_mine))?;
    let stored = journal.session(&id)?;
    if let Some(receipt) = stored.receipts.iter().find(|receipt| is_mine(receipt)) {
        // A sandbox may forbid this, and then the hook does it.
        journal
            .update(&id, |session| {
                Ok(session
                    .receipts
                    .iter()
                    .position(is_mine)
                    .map(|at| session.receipts.remove(at)))
            })
            .ok();
        ensure!(receipt.succeeded, "{}", receipt.message);
        return Ok(receipt.message.clone());
    }

    let config = Config::load_strictly(&project.root)?;
    let apply = |session: &mut Session| {
        journal.park_if_idle(session, config.idle)?;
        session
            .receipts
            .retain(|receipt| matches!(receipt.request, Request::Note { .. }));
        session.ended = false;
        match journal.preview(session.work.as_ref(), request, None, &config) {
            Ok(next) => journal.apply(session, request, next).map(Ok),
            Err(mistake) => Ok(Err(mistake)),
        }
    };
    let result = journal.update(&id, apply).map_err(|fault| {
        anyhow!(
            "{fault:#}\nIf this is an agent's sandbox, run the command on its own, \
             with literal arguments: the hook then applies it."
        )
    });
    warn_of_damage(&journal);
    result?
}

pub fn off(place: &Place, duration: Option<Duration>) -> Result<String> {
    let until = duration
        .map(|duration| {
            Timestamp::now()
                .checked_add(duration)
                .context("that is too long")
        })
        .transpose()?;
    switch(place, false, until)?;
    Ok(match until {
        Some(until) => format!("The gate is off until {}.", local_time(until)),
        None => "The gate is off. To switch it on, run: workgate on".into(),
    })
}

pub fn on(place: &Place) -> Result<String> {
    switch(place, true, None)?.remove(scan::GAVE_UP)?;
    Ok("The gate is on.".into())
}

/// The config is not read, so that a broken one cannot stand between a person and the switch.
fn switch(place: &Place, on: bool, until: Option<Timestamp>) -> Result<Journal> {
    let journal = Journal::of(&place.project()?.root);
    journal.switch(on, until)?;
    warn_of_damage(&journal);
    Ok(journal)
}
