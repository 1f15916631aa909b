//! `workgate status`: what it gathers, which is also the shape of its JSON.

mod text;

use super::args::Format;
use super::global_args::GlobalArgs;
use super::{output, pick};
use crate::harness;
use crate::model::work::{ActiveWork, WorkId};
use crate::review::{Journal, Touched};
use crate::setup;
use crate::store::{Session, State, Store, Switch};
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
struct Status {
    project: String,
    /// The current worktree, since hooks are set up for each.
    #[serde(skip)]
    checkout: String,
    /// Whether the person's switch is on.
    on: bool,
    hook: Hook,
    off_until: Option<Timestamp>,
    mode: Mode,
    scan_gave_up: bool,
    sessions: Vec<LiveSession>,
    uncommitted: Vec<Uncommitted>,
    /// The files of this checkout with uncommitted changes that are no work's.
    unowned: Vec<String>,
    parked: Vec<Parked>,
    unfiled: BTreeSet<String>,
    switches: Vec<Switch>,
}

/// Whether a hook is set up and has run, and so whether there is anything to switch on.
#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Hook {
    NotSetUp,
    NeverFired,
    Fired,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Enforce,
    Warn,
}

#[derive(Serialize)]
struct LiveSession {
    id: String,
    harness: Option<String>,
    last_seen: Option<Timestamp>,
    exited: bool,
    work: Option<ActiveWork>,
    model: Option<String>,
    context_tokens: Option<u64>,
    context_window: Option<u64>,
}

#[derive(Serialize)]
struct Uncommitted {
    work: WorkId,
    title: String,
    state: State,
    worktree: String,
    files: Vec<String>,
    /// Another branch that has all of it.
    branch: Option<String>,
}

#[derive(Serialize)]
struct Parked {
    work: WorkId,
    title: String,
    why: Option<String>,
}

pub fn status(global: &GlobalArgs, format: Format) -> Result<String> {
    let status = global.reading(&global.project()?, |journal| gather(global, journal))?;
    if format.json {
        output::json(&status)
    } else {
        Ok(text::of(&status))
    }
}

fn gather(global: &GlobalArgs, journal: &Journal) -> Result<Status> {
    let Journal { store, config, .. } = journal;
    pick::catch_up_or_warn(global, journal);
    let mut sessions = store.sessions()?;
    let hook = hook(journal, &sessions);
    for session in &mut sessions {
        session
            .work
            .take_if(|work| store.is_idle(work.id, config.idle));
    }
    sessions.retain(|session| match &global.session {
        Some(named) => session.id == *named,
        None => session.work.is_some() || (store.is_live(session) && session.harness.is_some()),
    });

    let off = store.off()?;
    let touched = journal.touched()?;
    Ok(Status {
        project: journal.project.root.to_string_lossy().into_owned(),
        checkout: journal.project.checkout.to_string_lossy().into_owned(),
        on: off.is_none(),
        hook,
        off_until: off.and_then(|switch| switch.until),
        mode: if config.only_warn {
            Mode::Warn
        } else {
            Mode::Enforce
        },
        scan_gave_up: store.is_scanning_paused(config.scan_budget),
        sessions: sessions
            .into_iter()
            .map(|session| live(store, session))
            .collect(),
        uncommitted: uncommitted(journal, &touched)?,
        unowned: journal
            .unowned(&touched)?
            .iter()
            .map(ToString::to_string)
            .collect(),
        parked: parked(journal)?,
        unfiled: journal.unfiled()?,
        switches: store.switches()?,
    })
}

/// Returns how far the hook is set up. A live session is proof enough, since a flag or a policy can
/// add a hook out of our sight.
fn hook(journal: &Journal, sessions: &[Session]) -> Hook {
    let mut hooked = sessions.iter().filter(|session| session.harness.is_some());
    if hooked.clone().any(|session| journal.store.is_live(session)) {
        Hook::Fired
    } else if !setup::is_set_up(journal.project) {
        Hook::NotSetUp
    } else if hooked.next().is_none() {
        Hook::NeverFired
    } else {
        Hook::Fired
    }
}

fn live(store: &Store, session: Session) -> LiveSession {
    let harness = session.harness.as_deref().and_then(harness::named);
    let usage = match (harness, &session.transcript) {
        (Some(harness), Some(transcript)) => harness::usage(harness, transcript),
        _ => harness::Usage::default(),
    };
    LiveSession {
        last_seen: store.last_seen(&session.id),
        exited: session.ended,
        id: session.id,
        harness: session.harness,
        work: session.work,
        model: usage.model.or(session.model),
        context_tokens: usage.tokens,
        context_window: usage.window.or(session.context_window),
    }
}

fn uncommitted(journal: &Journal, touched: &[Touched]) -> Result<Vec<Uncommitted>> {
    let mut all = Vec::new();
    for ((work, worktree), share) in journal.uncommitted(touched) {
        let life = journal.life(work)?;
        all.push(Uncommitted {
            work,
            title: life.title,
            state: life.state,
            worktree: worktree.to_string_lossy().into_owned(),
            files: share.files.iter().map(ToString::to_string).collect(),
            branch: share.branches.first().cloned(),
        });
    }
    Ok(all)
}

fn parked(journal: &Journal) -> Result<Vec<Parked>> {
    let unfinished = journal.store.unfinished(usize::MAX, |_| true)?;
    let mut parked = Vec::new();
    for work in BTreeSet::from_iter(unfinished.iter().map(|found| found.work.id)) {
        let life = journal.life(work)?;
        if life.state == State::Parked {
            let why = life.why_parked().map(String::from);
            let title = life.title;
            parked.push(Parked { work, title, why });
        }
    }
    Ok(parked)
}
