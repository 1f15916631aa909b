//! `workgate status`.

use super::args::Format;
use super::output::{
    self, BAD, BOLD, Cell, DIM, GOOD, NOTABLE, PLAIN, ago, local_time, paint, table,
};
use super::place::Place;
use crate::harness;
use crate::model::wording::{counted, printable};
use crate::model::work::ActiveWork;

use crate::review::Journal;
use crate::store::{Session, Store, Switch};
use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use std::collections::BTreeSet;

const UNFILED_SHOWN: usize = 20;

#[derive(Serialize)]
struct Status {
    project: String,
    on: bool,
    off_until: Option<Timestamp>,
    mode: &'static str,
    scan_gave_up: bool,
    sessions: Vec<LiveSession>,
    unfiled: BTreeSet<String>,
    switches: Vec<Switch>,
}

#[derive(Serialize)]
struct LiveSession {
    id: String,
    harness: Option<String>,
    last_seen: Option<Timestamp>,
    work: Option<ActiveWork>,
    model: Option<String>,
    context_tokens: Option<u64>,
    context_window: Option<u64>,
}

pub fn status(place: &Place, format: Format) -> Result<String> {
    let status = place.reading(&place.project()?, |journal| gather(place, journal))?;
    if format.json {
        output::json(&status)
    } else {
        Ok(as_text(&status))
    }
}

fn gather(place: &Place, journal: &Journal) -> Result<Status> {
    let Journal { store, config, .. } = journal;
    let mut sessions = store.sessions()?;
    for session in &mut sessions {
        session
            .work
            .take_if(|work| store.is_idle(work.id, config.idle));
    }
    sessions.retain(|session| match &place.session {
        Some(named) => session.id == *named,
        None => session.work.is_some() || (store.is_live(session) && session.harness.is_some()),
    });
    let off = store.off()?;
    Ok(Status {
        project: journal.project.root.to_string_lossy().into_owned(),
        on: off.is_none(),
        off_until: off.and_then(|switch| switch.until),
        mode: if config.only_warn { "warn" } else { "enforce" },
        scan_gave_up: store.is_looking_paused(config.scan_budget),
        sessions: sessions.into_iter().map(|it| live(store, it)).collect(),
        unfiled: journal.unfiled()?,
        switches: store.switches()?,
    })
}

fn live(store: &Store, session: Session) -> LiveSession {
    let harness = session.harness.as_deref().and_then(harness::named);
    let usage = match (harness, &session.transcript) {
        (Some(harness), Some(transcript)) => harness::usage(harness, transcript),
        _ => harness::Usage::default(),
    };
    LiveSession {
        last_seen: store.last_seen(&session.id),
        id: session.id,
        harness: session.harness,
        work: session.work,
        model: usage.model.or(session.model),
        context_tokens: usage.tokens,
        context_window: usage.window.or(session.context_window),
    }
}

fn as_text(status: &Status) -> String {
    let state = match status.off_until {
        _ if status.on => paint(
            GOOD,
            if status.mode == "warn" {
                "on, and only warns,"
            } else {
                "on"
            },
        ),
        Some(until) => paint(BAD, &format!("off until {}", local_time(until))),
        None => paint(BAD, "off"),
    };
    let mut text = format!("The gate is {state} in {}\n", printable(&status.project));
    if status.scan_gave_up {
        text += "Looking for changed files ran out of time, and is paused for a while.\n";
    }
    let heading = ["SESSION", "HARNESS", "MODEL", "CONTEXT", "SEEN", "WORK"]
        .map(|name| (DIM, name.to_owned()))
        .to_vec();
    match status.sessions[..] {
        [] => text += "No session is active, and no work is open.\n",
        _ => {
            text += &format!(
                "\n{}",
                table(
                    "",
                    &[heading]
                        .into_iter()
                        .chain(status.sessions.iter().map(row))
                        .collect::<Vec<_>>()
                )
            )
        }
    }
    if !status.unfiled.is_empty() {
        let heading = paint(NOTABLE, &counted(status.unfiled.len(), "unfiled change"));
        text += &format!("\n{heading}, which the session's next `workgate start` adopts:\n");
        text.extend(
            status
                .unfiled
                .iter()
                .take(UNFILED_SHOWN)
                .map(|path| format!("  {}\n", printable(path))),
        );
        if status.unfiled.len() > UNFILED_SHOWN {
            text += "  … (--json lists all)\n";
        }
    }
    text
}

fn row(session: &LiveSession) -> Vec<Cell> {
    let context = session
        .context_tokens
        .map(|tokens| match session.context_window {
            Some(window @ 1..) => format!(
                "{}k ({:.0}%)",
                tokens / 1000,
                tokens as f64 * 100.0 / window as f64
            ),
            _ => format!("{}k", tokens / 1000),
        });
    let or_dash = |text: Option<String>| (PLAIN, text.unwrap_or_else(|| "-".into()));
    let scope = |work: &ActiveWork| {
        if work.scope.is_empty() {
            String::new()
        } else {
            format!(" [{}]", work.scope.join(" "))
        }
    };
    vec![
        (PLAIN, session.id.clone()),
        or_dash(session.harness.clone()),
        or_dash(session.model.clone()),
        or_dash(context),
        or_dash(session.last_seen.map(ago)),
        session.work.as_ref().map_or((DIM, "none".into()), |work| {
            (BOLD, format!("{} {}{}", work.id, work.title, scope(work)))
        }),
    ]
}
