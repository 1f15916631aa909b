//! The commands that change the state: the work commands, `off` and `on`.

use super::global_args::GlobalArgs;
use super::output::warn_of_damage;
use super::{paths, pick, review_args};
use crate::hook::commands::{self, CommandOutcome, WorkCommands};
use crate::model::call::MANUAL_SESSION;
use crate::model::moves::{ChangeOwner, Move, Recipient};
use crate::model::work::{Request, Verb};
use crate::policy::lifecycle::Mistake;
use crate::repo::config;
use crate::review::Choice;
use crate::store::{Receipt, Session, Store, age};
use crate::words;
use crate::words::time::local_time;
use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use std::time::Duration;

/// How long a receipt counts. The hook drops one when its call is over, so this only covers a
/// session that went silent at a permission prompt.
const RECEIPT_LIFE: Duration = Duration::from_hours(12);
const SANDBOX_ADVICE: &str = "If this is an agent's sandbox, run the command on its own, \
    with literal arguments: the hook then applies it.";

/// Carries out a work command, or repeats what the hook said if that has already done so.
pub fn run(global: &GlobalArgs, request: &Request) -> Result<String> {
    let project = global.project_for_work()?;
    let store = Store::of(&project);
    store.move_in()?;

    let names_its_work = request.named_work().is_some() || request.verb() == Verb::Move;
    let id = if names_its_work {
        let own = global.own_session(&store, |session| is_expected(&store, session, request))?;
        own.unwrap_or(MANUAL_SESSION.into())
    } else {
        global.session(&store, |session| is_expected(&store, session, request))?
    };
    let session = store.session(&id)?;
    if let Some(receipt) = session
        .receipts
        .iter()
        .find(|receipt| is_for(receipt, request))
    {
        // A sandbox may forbid this, and then the hook does it.
        use_up(&store, &session.id, receipt).ok();
        return outcome_of(receipt);
    }

    // An agent is given this as the remedy, so it must work whatever is wrong with the config.
    let config = if is_expected(&store, &session, request) {
        config::load(&project.root)
    } else {
        config::load_strictly(&project.root)?
    };
    let work_commands = WorkCommands {
        config: &config,
        project: &project,
    };
    let said = match store.lock() {
        Ok(store) => store.update(&session.id, |session| {
            // The hook may have run ahead of this command in the meantime.
            if let Some(receipt) = session
                .receipts
                .extract_if(.., |receipt| is_for(receipt, request))
                .next()
            {
                return Ok(outcome_of(&receipt));
            }
            work_commands.catch_up(&store, session)?;
            session
                .receipts
                .retain(|receipt| receipt.request.verb() == Verb::Note);
            session.ended = false;
            work_commands
                .carry_out(&store, session, request)
                .map(in_words)
        }),
        Err(fault) => leave_to_hook(&work_commands, &store, &session, request, fault).map(in_words),
    };
    warn_of_damage(&store);
    said?
}

/// Returns what the hook said when it carried out a command, as that command's own result.
fn outcome_of(receipt: &Receipt) -> Result<String> {
    ensure!(receipt.succeeded, "{}", receipt.message);
    Ok(receipt.message.clone())
}

fn in_words(outcome: Result<String, Mistake>) -> Result<String> {
    outcome.map_err(|mistake| anyhow!(words::work::mistake(&mistake)))
}

/// Says whether a receipt is for this request, and still counts.
fn is_for(receipt: &Receipt, request: &Request) -> bool {
    receipt.request == *request && age(receipt.at) < RECEIPT_LIFE
}

/// Says whether the hook has seen this request in a session: as a receipt, or in a pending call.
fn is_expected(store: &Store, session: &Session, request: &Request) -> bool {
    session
        .receipts
        .iter()
        .any(|receipt| is_for(receipt, request))
        || commands::caller_of(store, session, request).is_ok_and(|caller| caller.is_some())
}

pub fn move_changes(global: &GlobalArgs, args: &review_args::Move) -> Result<String> {
    let project = global.project_for_work()?;
    let choice = Choice {
        places: paths::places(&args.places, &project)?,
        as_shown: global.as_shown,
        ..Choice::default()
    };
    global.reading(&project, |journal| {
        pick::catch_up_or_warn(global, journal);
        journal.ensure_as_shown(&[], &choice)
    })?;

    let to = match (args.to.0, &args.title) {
        (Some(ChangeOwner::Work(id)), None) => Recipient::Work(id),
        (Some(ChangeOwner::Person), None) => Recipient::Person,
        (None, Some(title)) => Recipient::New {
            title: title.trim().into(),
        },
        (Some(ChangeOwner::Uncertain), _) => {
            bail!("changes can be moved to a work, to `me` or to `new`")
        }
        _ => bail!("`new` and --title go together"),
    };
    let asked = Move {
        from: args.from,
        to,
        last: args.last,
        places: choice.places,
    };
    run(global, &Request::Move(asked))
}

fn use_up(store: &Store, session: &str, receipt: &Receipt) -> Result<()> {
    store.lock()?.update(session, |session| {
        session.receipts.retain(|other| other != receipt);
        Ok(())
    })
}

/// Leaves a request to the next hook, when the state cannot be written from here. That works only
/// in an agent's call.
fn leave_to_hook(
    work_commands: &WorkCommands,
    store: &Store,
    session: &Session,
    request: &Request,
    fault: Error,
) -> Result<CommandOutcome> {
    let failure = format!("{fault:#}\n{SANDBOX_ADVICE}");
    ensure!(!store.calls_of(&session.id)?.is_empty(), failure);
    let said = match work_commands.foretell(store, session, request) {
        Ok(said) => said,
        mistake => return Ok(mistake),
    };

    // A command that begins its line needs no letter: it ran if the call did.
    let caller = commands::caller_of(store, session, request)?;
    let is_first = caller.is_some_and(|(call, at)| {
        at == 0 && call.foreseen[at].is_leading && call.foreseen[at].request.is_some()
    });
    ensure!(
        store.post(session, request, &said).is_ok() || is_first,
        failure
    );
    Ok(Ok(said))
}

pub fn off(global: &GlobalArgs, duration: Option<Duration>) -> Result<String> {
    let Some(duration) = duration else {
        switch(global, false, None)?;
        return Ok("The gate is off. To switch it on, run: workgate on".into());
    };
    let until = Timestamp::now().checked_add(duration);
    let until = until.context("that is too long")?;
    switch(global, false, Some(until))?;
    Ok(format!("The gate is off until {}.", local_time(until)))
}

pub fn on(global: &GlobalArgs) -> Result<String> {
    switch(global, true, None)?.resume_scanning()?;
    Ok("The gate is on.".into())
}

/// Switches the gate on or off. The config is not read, so that a broken one cannot stand between a
/// person and the switch.
fn switch(global: &GlobalArgs, on: bool, until: Option<Timestamp>) -> Result<Store> {
    let store = Store::of(&global.project()?);
    store.lock()?.switch(on, until)?;
    warn_of_damage(&store);
    Ok(store)
}
