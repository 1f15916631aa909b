//! `workgate explain`: the hook's own judging, with nothing carried out.

use super::args::Format;
use super::output::{self, BAD, BOLD, DIM, GOOD, PLAIN, table};
use super::place::Place;

use crate::hook::Hook;
use crate::model::call::{Call, Tool};
use crate::platform;
use crate::policy::rule::Act;
use crate::store::Journal;
use anyhow::{Result, ensure};
use serde::Serialize;

#[derive(Serialize)]
struct Explanation {
    decision: &'static str,
    why: String,
    effect: &'static str,
    project: String,
    session: String,
    writes: Vec<Write>,
    /// The first part that runs code which the call does not show.
    opaque: Option<String>,
    /// What the agent would be told.
    refusal: Option<String>,
}

#[derive(Serialize)]
struct Write {
    path: String,
    by: String,
}

pub fn explain(place: &Place, command: Option<String>, format: Format) -> Result<String> {
    let (call, tool) = match command {
        Some(command) => typed_call(place, command)?,
        None => {
            let received = super::hook::read_payload(None, place)?;
            (received.call, received.tool)
        }
    };
    let hook = Hook::new(&call);
    ensure!(
        hook.config.problems.is_empty(),
        "{}",
        hook.config.problems.join("\n")
    );
    let (plan, session) = (hook.plan(tool), hook.session_as_stored());
    let verdict = hook.judge(&plan, &session);
    output::warn_of_damage(&hook.journal);

    let reason = verdict.reason();
    let stops = hook.stops(reason) && call.event == crate::model::call::Event::BeforeTool;
    let acts = || plan.steps.iter().map(|step| &step.act);
    let opaque = acts().find_map(|act| {
        if let Act::Opaque(opaque) = act {
            Some(opaque.by.clone())
        } else {
            None
        }
    });
    let limit = acts().find_map(|act| {
        if let Act::PastLimit(limit) = act {
            Some(format!("; it is past {limit}"))
        } else {
            None
        }
    });
    let writes =
        acts().any(|act| matches!(act, Act::Write(_) | Act::PastLimit(_) | Act::Disable(_)));
    let only_warns = if reason.refuses() && !hook.stops(reason) {
        ", but the mode is warn"
    } else {
        ""
    };
    let explanation = Explanation {
        decision: if stops { "refuse" } else { "pass" },
        why: format!(
            "{}{only_warns}{}",
            reason.explanation(),
            limit.unwrap_or_default()
        ),
        effect: if writes {
            "write"
        } else {
            opaque.as_ref().map_or("read", |_| "opaque")
        },
        project: hook.project.root.to_string_lossy().into_owned(),
        session: call.session.clone(),
        writes: acts()
            .filter_map(Act::target)
            .map(|target| Write {
                path: target.shown_path(),
                by: target.by.clone(),
            })
            .collect(),
        opaque,
        refusal: stops.then(|| hook.refusal(&verdict, &session)),
    };
    if format.json {
        output::json(&explanation)
    } else {
        Ok(as_text(explanation))
    }
}

fn typed_call(place: &Place, script: String) -> Result<(Call, Tool)> {
    let project = place.project()?;
    let here = platform::working_folder();
    let folder = if place.project.is_some() && project.checkout_of(&here).is_none() {
        project.checkout.clone()
    } else {
        here
    };
    let session = place
        .session(&Journal::of(&project.root), |_| false)
        .unwrap_or_else(|several| {
            output::warn(
                several
                    .to_string()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches(':'),
            );
            crate::model::call::MANUAL_SESSION.into()
        });
    let call = Call::imagined(session, project.checkout, folder);
    let background = false;
    Ok((call, Tool::Shell { script, background }))
}

fn as_text(explanation: Explanation) -> String {
    let Explanation {
        decision,
        why,
        effect,
        project,
        session,
        writes,
        opaque,
        refusal,
    } = explanation;
    let row = |name: &str, style, text: String| vec![(DIM, name.into()), (style, text)];
    let mut rows = vec![
        row(
            "decision",
            if refusal.is_some() { BAD } else { GOOD },
            decision.into(),
        ),
        row("why", PLAIN, why),
        row("effect", PLAIN, effect.into()),
        row("project", PLAIN, project),
        row("session", PLAIN, session),
    ];
    rows.extend(writes.into_iter().map(|Write { path, by }| {
        vec![
            (DIM, "write".into()),
            (BOLD, path),
            (PLAIN, format!("by {by}")),
        ]
    }));
    rows.extend(opaque.map(|by| row("opaque", PLAIN, by)));
    rows.extend(
        refusal
            .iter()
            .flat_map(|refusal| refusal.lines())
            .map(|line| row("told", PLAIN, line.into())),
    );
    table("", &rows)
}
