//! The commands that change the state: the work commands, `off` and `on`.

use super::output::{local_time, warn_of_damage};
use super::place::Place;
use crate::model::work::{Request, Verb};
use crate::observe::scan;
use crate::policy::lifecycle::{self, Lifecycle};
use crate::repo::config;
use crate::store::{Journal, Receipt, Session, age};
use crate::words;
use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use std::time::Duration;

/// The hook drops a receipt when its call is over. This covers a session that went silent at a
/// permission prompt.
const RECEIPT_LIFE: Duration = Duration::from_hours(12);
const SANDBOX_ADVICE: &str = "If this is an agent's sandbox, run the command on its own, \
    with literal arguments: the hook then applies it.";

pub fn run(place: &Place, request: &Request) -> Result<String> {
    let project = place.project_for_work()?;
    let journal = Journal::of(&project.root);
    let is_mine = |receipt: &Receipt| receipt.request == *request && age(receipt.at) < RECEIPT_LIFE;
    let id = place.session(&journal, |session| session.receipts.iter().any(is_mine))?;
    if let Some(receipt) = journal.session(&id)?.receipts.into_iter().find(is_mine) {
        let use_up = |session: &mut Session| {
            let position = session.receipts.iter().position(is_mine);
            Ok(position.map(|at| session.receipts.remove(at)))
        };
        // A sandbox may forbid this, and then the hook does it.
        journal.update(&id, use_up).ok();
        ensure!(receipt.succeeded, "{}", receipt.message);
        return Ok(receipt.message);
    }

    let config = config::load_strictly(&project.root)?;
    let stored = journal.update(&id, |session| {
        if let Some(idle) = journal.idle_work(session, config.idle) {
            journal.apply(session, &[lifecycle::park_as_idle(idle, &config)])?;
        }
        session
            .receipts
            .retain(|it| it.request.verb() == Verb::Note);
        session.ended = false;
        let mut lifecycle = Lifecycle {
            works: &journal,
            config: &config,
            root: &project.root,
            subagent: None,
            active: session.work.clone(),
            touched: Vec::new(),
        };
        Ok(match lifecycle.apply(request) {
            Ok(transitions) => {
                let adopted = journal.apply(session, &transitions)?;
                Ok(words::work::done(&transitions, &adopted))
            }
            Err(mistake) => Err(anyhow!(words::work::mistake(&mistake))),
        })
    });
    warn_of_damage(&journal);
    stored.map_err(|fault| anyhow!("{fault:#}\n{SANDBOX_ADVICE}"))?
}

pub fn off(place: &Place, duration: Option<Duration>) -> Result<String> {
    let Some(duration) = duration else {
        switch(place, false, None)?;
        return Ok("The gate is off. To switch it on, run: workgate on".into());
    };
    let until = Timestamp::now().checked_add(duration);
    let until = until.context("that is too long")?;
    switch(place, false, Some(until))?;
    Ok(format!("The gate is off until {}.", local_time(until)))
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
