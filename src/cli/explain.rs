//! `workgate explain`: the hook's own judging, with nothing carried out.

use super::args::Format;
use super::global_args::GlobalArgs;
use super::output::{self, BAD, BOLD, Cell, DIM, GOOD, PLAIN, table};
use crate::harness;
use crate::hook::{self, Context};
use crate::model::call::{Call, Dialect, Event, MANUAL_SESSION, Tool};
use crate::model::target::Target;
use crate::platform;
use crate::policy::plan::{Act, Plan};
use crate::policy::verdict::Decision;
use crate::store::Store;
use crate::words::refusal;
use anstyle::Style;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::convert::Infallible;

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

impl From<&Target> for Write {
    fn from(target: &Target) -> Self {
        Self {
            path: target.shown_path(),
            by: target.by.clone(),
        }
    }
}

pub fn explain(
    global: &GlobalArgs,
    command: Option<String>,
    is_powershell: bool,
    format: Format,
) -> Result<String> {
    let dialect = if is_powershell {
        Dialect::PowerShell
    } else {
        harness::persons_dialect(&["SHELL"], Dialect::Bash)
    };
    let (call, tool) = match command {
        Some(script) => {
            let mut call = imagined_call(global)?;
            call.dialect = dialect;
            let tool = Tool::Shell {
                script,
                dialect,
                background: false,
            };
            (call, tool)
        }
        None => {
            let received = super::hook::read_payload(None, global)?;
            (received.call, received.tool)
        }
    };

    let context = Context::load(&call);
    let problems = &context.config.problems;
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    let explanation = explanation(&context, &hook::plan(&context, tool));
    output::warn_of_damage(&context.store);
    if format.json {
        output::json(&explanation)
    } else {
        Ok(as_text(explanation))
    }
}

fn imagined_call(global: &GlobalArgs) -> Result<Call> {
    let project = global.project()?;
    let mut folder = platform::working_folder();
    if global.project.is_some() && project.checkout_of(&folder).is_none() {
        folder.clone_from(&project.checkout);
    }
    let session = global.session(&Store::of(&project), |_| false);
    let session = session.unwrap_or_else(|several| {
        let message = several.to_string();
        let first_line = message.lines().next().unwrap_or_default();
        output::warn(first_line.trim_end_matches(':'));
        MANUAL_SESSION.into()
    });
    Ok(Call::imagined(session, project.checkout, folder))
}

fn explanation(context: &Context, plan: &Plan) -> Explanation {
    let Context { call, config, .. } = context;
    let session = context.store.session_in_force(&call.session, config.idle);
    let verdict = hook::judge(context, plan, &session);
    let decision = verdict.decide(|| Ok::<(), Infallible>(()));
    let refuses = decision == Decision::Refuse && call.event == Event::BeforeTool;

    let mut why = refusal::explanation(verdict.reason()).to_owned();
    if decision == Decision::Warn {
        why += ", but the mode is warn";
    }
    if let Some(limit) = plan.limit() {
        why += &format!("; it is past {limit}");
    }
    let refusal = refuses.then(|| {
        let offers = hook::offers(context, &session);
        refusal::refusal(&verdict, &offers, config, call.dialect)
    });
    Explanation {
        decision: if refuses { "refuse" } else { "pass" },
        why,
        effect: effect(plan),
        project: context.project.root.to_string_lossy().into_owned(),
        session: call.session.clone(),
        writes: plan.targets().map(Write::from).collect(),
        opaque: plan.first_opaque().map(|opaque| opaque.by.clone()),
        refusal,
    }
}

fn effect(plan: &Plan) -> &'static str {
    if plan.acts.iter().any(is_write) {
        "write"
    } else if plan.first_opaque().is_some() {
        "opaque"
    } else {
        "read"
    }
}

fn is_write(act: &Act) -> bool {
    matches!(
        act,
        Act::Write(_)
            | Act::Commit(..)
            | Act::Forbidden(..)
            | Act::PastLimit(_)
            | Act::PersonsCommand(_)
    )
}

fn as_text(explanation: Explanation) -> String {
    let decision_style = match explanation.refusal {
        Some(_) => BAD,
        None => GOOD,
    };
    let mut rows = vec![
        row("decision", decision_style, explanation.decision),
        row("why", PLAIN, &explanation.why),
        row("effect", PLAIN, explanation.effect),
        row("project", PLAIN, &explanation.project),
        row("session", PLAIN, &explanation.session),
    ];
    for Write { path, by } in explanation.writes {
        let mut cells = row("write", BOLD, &path);
        cells.push((PLAIN, format!("by {by}")));
        rows.push(cells);
    }
    rows.extend(explanation.opaque.map(|by| row("opaque", PLAIN, &by)));
    for line in explanation.refusal.unwrap_or_default().lines() {
        rows.push(row("told", PLAIN, line));
    }
    table("", &rows)
}

fn row(name: &str, style: Style, text: &str) -> Vec<Cell> {
    vec![(DIM, name.into()), (style, text.into())]
}
