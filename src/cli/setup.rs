//! `workgate init`, `uninstall` and `doctor`: what they print.

use super::args::{Format, Setup};
use super::output::{self, BAD, BOLD, DIM, GOOD, NOTABLE, PLAIN, paint, table};
use super::place::Place;
use super::{FAILURE, SUCCESS};
use crate::model::call::Harness;
use crate::model::wording::printable;
use crate::platform;
use crate::setup::{self, Edit, Level, Reach};
use anyhow::{Result, ensure};
use serde_json::json;

fn reach(options: &Setup) -> Option<Reach> {
    options
        .user
        .then_some(Reach::User)
        .or(options.shared.then_some(Reach::Shared))
}

pub fn init(place: &Place, options: &Setup) -> Result<String> {
    let (project, reach) = (
        place.nearest_project()?,
        reach(options).unwrap_or(Reach::Personal),
    );
    let is_wanted = |harness: &Harness| match options.harnesses[..] {
        [] => setup::is_found(*harness, &project),
        _ => options.harnesses.contains(harness),
    };
    let harnesses: Vec<Harness> = Harness::ALL.into_iter().filter(is_wanted).collect();
    ensure!(
        !harnesses.is_empty(),
        "found no Claude Code, Codex or Gemini CLI here. Name the ones you use: workgate init claude codex gemini"
    );
    ensure!(
        reach == Reach::User || !platform::is_home(&project.root),
        "this is your home folder. Run this in a project, or cover every project with --user"
    );
    let (edits, advice) = setup::init(&harnesses, reach, &project)?;
    let done = carry_out(&edits, options.dry_run, "The hook is already set up.")?;
    Ok([done]
        .into_iter()
        .chain(advice.iter().map(|line| printable(line)))
        .collect::<Vec<_>>()
        .join("\n"))
}

pub fn uninstall(place: &Place, options: &Setup) -> Result<String> {
    let harnesses = if options.harnesses.is_empty() {
        &Harness::ALL[..]
    } else {
        &options.harnesses
    };
    let (edits, advice) = setup::uninstall(harnesses, reach(options), &place.nearest_project()?)?;
    let done = carry_out(
        &edits,
        options.dry_run,
        "There is nothing of workgate's in the settings.",
    )?;
    Ok([done]
        .into_iter()
        .chain(advice)
        .collect::<Vec<_>>()
        .join("\n"))
}

fn carry_out(edits: &[Edit], dry_run: bool, if_none: &str) -> Result<String> {
    let mut lines = Vec::new();
    for edit in edits.iter().filter(|edit| edit.before != edit.after) {
        let (done, to_do) = match (&edit.before, &edit.after) {
            (None, _) => ("Created", "Would create"),
            (_, None) => ("Removed", "Would remove"),
            _ => ("Updated", "Would update"),
        };
        lines.push(format!(
            "{} {}",
            if dry_run { to_do } else { done },
            paint(BOLD, &edit.path.to_string_lossy())
        ));
        if !dry_run {
            edit.apply()?;
            continue;
        }
        for change in diff::lines(
            edit.before.as_deref().unwrap_or(""),
            edit.after.as_deref().unwrap_or(""),
        ) {
            let (style, sign, line) = match change {
                diff::Result::Left(line) => (BAD, '-', line),
                diff::Result::Right(line) => (GOOD, '+', line),
                diff::Result::Both(..) => continue,
            };
            lines.push(paint(
                style,
                &format!("{sign} {}", line.replace('\t', "    ")),
            ));
        }
    }
    Ok(if lines.is_empty() {
        if_none.into()
    } else {
        lines.join("\n")
    })
}

pub fn doctor(place: &Place, format: Format) -> Result<u8> {
    let project = place.nearest_project()?;
    let findings = setup::doctor(
        &project,
        &place
            .project
            .clone()
            .unwrap_or_else(platform::working_folder),
    );
    let healthy = findings
        .iter()
        .all(|finding| finding.level != Level::Problem);
    let mut rows = Vec::new();
    for finding in &findings {
        let level = match finding.level {
            Level::Ok => (GOOD, "ok".into()),
            Level::Remark => (NOTABLE, "remark".into()),
            Level::Problem => (BAD, "problem".into()),
        };
        rows.push(vec![
            level,
            (BOLD, finding.subject.into()),
            (PLAIN, finding.message.clone()),
        ]);
        rows.extend(finding.fix.iter().map(|fix| {
            vec![
                (PLAIN, String::new()),
                (PLAIN, String::new()),
                (DIM, format!("fix: {fix}")),
            ]
        }));
    }
    output::print(&match format.json {
        true => output::json(
            &json!({"project": project.root.to_string_lossy(), "ok": healthy, "findings": findings}),
        )?,
        false => table("", &rows),
    })?;
    Ok(if healthy { SUCCESS } else { FAILURE })
}
