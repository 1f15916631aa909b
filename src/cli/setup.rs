//! `workgate init`, `uninstall` and `doctor`: what they print.

use super::args::{Format, Setup};
use super::global_args::GlobalArgs;
use super::output::{self, BAD, BOLD, DIM, GOOD, NOTABLE, PLAIN, paint, table};
use super::{FAILURE, SUCCESS};
use crate::harness::{self, Harness, Level, Severity};
use crate::model::wording::printable;
use crate::platform;
use crate::setup::{self, FileUpdate, Section, SetupPlan};
use crate::weave;
use anstyle::Style;
use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

impl Setup {
    fn level(&self) -> Option<Level> {
        if self.user {
            Some(Level::User)
        } else {
            self.shared.then_some(Level::Shared)
        }
    }

    /// Returns the harnesses that are named, or with none named, those that `by_default` picks.
    fn chosen(&self, by_default: impl Fn(&dyn Harness) -> bool) -> Vec<&'static dyn Harness> {
        let mut chosen = harness::ALL.to_vec();
        if self.harnesses.is_empty() {
            chosen.retain(|harness| by_default(*harness));
        } else {
            chosen.retain(|harness| {
                self.harnesses
                    .iter()
                    .any(|named| named == harness.profile().name)
            });
        }
        chosen
    }
}

pub fn init(global: &GlobalArgs, options: &Setup) -> Result<u8> {
    let project = global.nearest_project()?;
    let level = options.level().unwrap_or(Level::Personal);
    let harnesses = options.chosen(|harness| setup::is_found(harness, &project));
    if harnesses.is_empty() {
        bail!(none_found());
    }
    ensure!(
        level == Level::User || !platform::is_home(&project.root),
        "this is your home folder. Run this in a project, or cover every project with --user"
    );
    let plan = setup::init(&harnesses, level, &project)?;
    carry_out(plan, options.dry_run, "The hook is already set up.")
}

fn none_found() -> String {
    let names = harness::ALL.iter().map(|harness| harness.profile().name);
    let names = Vec::from_iter(names).join(" ");
    format!("found no harness here. Name the ones you use, of: {names}")
}

pub fn uninstall(global: &GlobalArgs, options: &Setup) -> Result<u8> {
    let project = global.nearest_project()?;
    let plan = setup::uninstall(&options.chosen(|_| true), options.level(), &project)?;
    let if_none = "There is nothing of workgate's in the settings.";
    carry_out(plan, options.dry_run, if_none)
}

/// Applies a plan, or in a dry run shows it, and returns the exit status. `if_none` is printed if
/// it changes nothing.
fn carry_out(mut plan: SetupPlan, dry_run: bool, if_none: &str) -> Result<u8> {
    let mut lines = Vec::new();
    for update in plan
        .updates
        .iter()
        .filter(|update| update.before != update.after)
    {
        let (done, to_do) = match (&update.before, &update.after) {
            (None, _) => ("Created", "Would create"),
            (_, None) => ("Removed", "Would remove"),
            _ => ("Updated", "Would update"),
        };
        let path = paint(BOLD, &update.path.to_string_lossy());
        if dry_run {
            lines.push(format!("{to_do} {path}"));
            lines.extend(changed_lines(update));
        } else if let Err(failure) = update.apply() {
            plan.failures.push(failure);
        } else {
            lines.push(format!("{done} {path}"));
        }
    }

    if lines.is_empty() && plan.failures.is_empty() {
        lines.push(if_none.into());
    }
    lines.extend(plan.advice.iter().map(|line| printable(line)));
    output::print(&lines.join("\n"))?;

    if !dry_run {
        for warning in plan.warnings_afterwards() {
            output::warn(&printable(&warning));
        }
    }
    for failure in &plan.failures {
        output::warn(&printable(&format!("{failure:#}")));
    }
    Ok(if plan.failures.is_empty() {
        SUCCESS
    } else {
        FAILURE
    })
}

fn changed_lines(update: &FileUpdate) -> Vec<String> {
    let before = update.before.as_deref().unwrap_or_default();
    let after = update.after.as_deref().unwrap_or_default();
    let old: Vec<&str> = before.lines().collect();
    let new: Vec<&str> = after.lines().collect();

    let mut lines = Vec::new();
    for hunk in weave::diff::hunks(before.as_bytes(), after.as_bytes()) {
        lines.extend(
            old[hunk.before]
                .iter()
                .map(|text| signed_line(BAD, '-', text)),
        );
        lines.extend(
            new[hunk.after]
                .iter()
                .map(|text| signed_line(GOOD, '+', text)),
        );
    }
    lines
}

fn signed_line(style: Style, sign: char, text: &str) -> String {
    paint(style, &format!("{sign} {}", text.replace('\t', "    ")))
}

pub fn doctor(global: &GlobalArgs, format: Format) -> Result<u8> {
    let project = global.nearest_project()?;
    let sections = setup::doctor(&project, &global.start());
    let is_healthy = sections
        .iter()
        .flat_map(|section| &section.findings)
        .all(|finding| finding.severity != Severity::Problem);
    let text = if format.json {
        output::json(&json!({
            "project": project.root.to_string_lossy(),
            "ok": is_healthy,
            "findings": findings_as_json(&sections),
        }))?
    } else {
        findings_as_text(&sections)
    };
    output::print(&text)?;
    Ok(if is_healthy { SUCCESS } else { FAILURE })
}

fn findings_as_json(sections: &[Section]) -> Vec<Value> {
    let mut all = Vec::new();
    for Section { subject, findings } in sections {
        all.extend(findings.iter().map(|finding| {
            json!({
                "level": finding.severity,
                "subject": subject,
                "message": finding.message,
                "fix": finding.fix,
            })
        }));
    }
    all
}

fn findings_as_text(sections: &[Section]) -> String {
    let mut rows = Vec::new();
    for section in sections {
        for finding in &section.findings {
            let severity = match finding.severity {
                Severity::Ok => (GOOD, "ok".into()),
                Severity::Remark => (NOTABLE, "remark".into()),
                Severity::Problem => (BAD, "problem".into()),
            };
            let subject = (BOLD, section.subject.into());
            rows.push(vec![severity, subject, (PLAIN, finding.message.clone())]);
            if let Some(fix) = &finding.fix {
                let blank = (PLAIN, String::new());
                rows.push(vec![blank.clone(), blank, (DIM, format!("fix: {fix}"))]);
            }
        }
    }
    table("", &rows)
}
