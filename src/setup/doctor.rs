//! `workgate doctor`.
//!
//! Harnesses fail open and say nothing, so this looks for each way in which the gate can be absent.

use super::{places, trial};
use crate::harness::{self, Check, Finding, Harness, Severity, Trial};
use crate::model::wording::mebibytes;
use crate::platform;
use crate::policy::config::Config;
use crate::repo::config;
use crate::repo::project::Project;
use crate::repo::resolve::resolve;
use crate::store::{Store, StoreSize, age};
use std::path::Path;
use std::time::Duration;

/// The findings on one harness, or on workgate itself.
pub struct Section {
    pub subject: &'static str,
    pub findings: Vec<Finding>,
}

/// Runs every check on a project. `start` is the folder in which a harness would be started.
pub fn doctor(project: &Project, start: &Path) -> Vec<Section> {
    let store = Store::of(project);
    let start = resolve(start);
    let mut sections = Vec::new();
    let mut any_is_set_up = false;
    for &harness in harness::ALL {
        let checks = harness.examine(project, &start);
        let is_set_up = places::has_hook(&checks);
        let mut findings = Vec::new();
        for check in checks {
            findings.push(match check {
                Check::Found(finding) => finding,
                Check::Try(trial) => try_hook(harness, trial, project),
            });
        }
        findings.extend(check_worktrees(harness, project));
        if is_set_up {
            findings.push(last_fired(harness, &store));
        }

        any_is_set_up |= is_set_up;
        let is_absent = matches!(&findings[..], [only] if only.severity == Severity::Remark);
        if !is_absent || places::is_found(harness, project) {
            let subject = harness.profile().title;
            sections.push(Section { subject, findings });
        }
    }

    let mut findings = Vec::new();
    if !any_is_set_up {
        let message = "no harness runs the hook here, so nothing is gated";
        findings.push(Finding::problem(message, "workgate init"));
    }
    findings.push(check_path());
    let config = config::load(&project.root);
    findings.extend(check_config(&config));
    findings.extend(check_state(&store, &config));
    let subject = "workgate";
    sections.push(Section { subject, findings });
    sections
}

/// Runs an installed hook on a sample write, and returns the finding.
fn try_hook(harness: &dyn Harness, trial: Trial, project: &Project) -> Finding {
    let name = trial.name();
    let Trial {
        mut launch,
        objection,
        fix,
        ..
    } = trial;
    if let Some(objection) = objection {
        return Finding::problem(format!("{name} does not work: {objection}"), fix);
    }
    let Err(fault) = trial::refuses_a_write(harness, &launch.words, &project.checkout) else {
        return Finding::ok(format!("{name} refuses a sample write"));
    };

    let program = std::mem::replace(&mut launch.words[0], "workgate".into());
    if launch.falls_back
        && platform::on_path(&program).is_none()
        && trial::refuses_a_write(harness, &launch.words, &project.checkout).is_ok()
    {
        let message = format!("{name} works only through PATH, as {program} is gone");
        return Finding::remark(message, fix);
    }
    Finding::problem(format!("{name} does not work: {fault:#}"), fix)
}

/// Reports a checkout that differs from this one in having the hook. A worktree that was added
/// after `init` has none of the personal settings.
fn check_worktrees(harness: &dyn Harness, project: &Project) -> Option<Finding> {
    let is_set_up = has_hook(harness, project);
    let mut others = project.other_checkouts().into_iter();
    let other = others.find(|other| has_hook(harness, other) != is_set_up)?;
    let other = other.checkout.display();
    let fix = format!("workgate init {}", harness.profile().name);
    Some(if is_set_up {
        Finding::remark(format!("the hook is not set up in {other}"), fix)
    } else {
        Finding::problem(format!("the hook is set up in {other}, but not here"), fix)
    })
}

fn has_hook(harness: &dyn Harness, project: &Project) -> bool {
    places::has_hook(&harness.examine(project, &project.checkout))
}

fn last_fired(harness: &dyn Harness, store: &Store) -> Finding {
    let sessions = store.sessions().unwrap_or_default();
    let last_seen = sessions
        .iter()
        .find(|session| session.harness.as_deref() == Some(harness.profile().name))
        .and_then(|session| store.last_seen(&session.id));
    let Some(last_seen) = last_seen else {
        return Finding::remark(
            "the hook has not fired in this project yet",
            "start a session here, then run doctor again",
        );
    };
    let whole_seconds = Duration::from_secs(age(last_seen).as_secs());
    let ago = humantime::format_duration(whole_seconds);
    Finding::ok(format!("the hook last fired {ago} ago"))
}

fn check_path() -> Finding {
    if let Some(path) = platform::on_path("workgate") {
        let path = path.display();
        return Finding::ok(format!("an agent's shell with this PATH finds {path}"));
    }
    let program = std::env::current_exe().unwrap_or_default();
    Finding::remark(
        "workgate is not on PATH, so agents are given its full path",
        format!("add {} to PATH", program.with_file_name("").display()),
    )
}

fn check_config(config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    for problem in &config.problems {
        findings.push(Finding::problem(problem, "correct or remove that line"));
    }
    if config.only_warn {
        findings.push(Finding::remark(
            "the mode is warn, so no write is refused for lack of work",
            "set mode = \"enforce\" in the config",
        ));
    } else if findings.is_empty() {
        findings.push(Finding::ok("the config is valid"));
    }
    findings
}

fn check_state(store: &Store, config: &Config) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.push(match check_writable(store) {
        Ok(()) => Finding::ok("the state is writable"),
        Err(fault) => Finding::problem(
            format!("the state cannot be written, so writes pass: {fault:#}"),
            format!("make {} a writable folder", store.folder().display()),
        ),
    });
    findings.push(match store.off() {
        Ok(None) => Finding::ok("the gate is on"),
        Ok(Some(_)) => Finding::problem("the gate is off", "workgate on"),
        Err(fault) => Finding::problem(format!("{fault:#}"), "install the current workgate"),
    });
    if store.is_scanning_paused(config.scan_budget) {
        findings.push(Finding::remark(
            "scanning for changed files ran out of time, and is paused for a while",
            "raise scan_budget in the config",
        ));
    }

    findings.push(check_size(store.size(), config.keep_size));
    for path in store.unmoved_state() {
        findings.push(Finding::remark(
            format!("{} has state that was left by an older workgate, or from before the project was in git, and is not read", path.display()),
            "upgrade every copy of workgate, and delete that if you need none of it",
        ));
    }
    for report in store.take_damage() {
        let fix = "none is needed: the hook sets a damaged file aside";
        findings.push(Finding::remark(report, fix));
    }
    findings
}

fn check_size(StoreSize { copies, database }: StoreSize, keep_size: u64) -> Finding {
    let message = format!(
        "the copies of files take {} of {}, and the timeline {}",
        mebibytes(copies),
        mebibytes(keep_size),
        mebibytes(database)
    );
    if copies <= keep_size {
        return Finding::ok(message);
    }
    Finding::remark(
        message,
        "commit or ignore large uncommitted files, then run: workgate prune",
    )
}

/// Checks that the state can be written, without making any where there is none yet.
fn check_writable(store: &Store) -> anyhow::Result<()> {
    if store.exists() {
        return store.lock()?.probe();
    }
    let mut above = store.folder().ancestors();
    let nearest = above.find(|folder| folder.symlink_metadata().is_ok());
    tempfile::tempfile_in(nearest.unwrap_or(store.folder()))?;
    Ok(())
}
