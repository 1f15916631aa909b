//! Harnesses fail open and say nothing, so this looks for each way in which the gate can be absent.

use super::entries::{self, items};
use super::loaded::{self, Entry, File};
use super::{codex_trust, trial};
use crate::model::call::Harness;
use crate::observe::scan;
use crate::platform;
use crate::repo::config::Config;
use crate::repo::project::{self, Project};
use crate::store::{Journal, age};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: &'static str,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Remark,
    /// The gate is dead, or does not follow its config.
    Problem,
}

struct Doctor<'a> {
    project: &'a Project,
    start: PathBuf,
    journal: Journal,
    subject: &'static str,
    findings: Vec<Finding>,
}

/// `start` is the folder in which the harness would be started.
pub fn doctor(project: &Project, start: &Path) -> Vec<Finding> {
    let journal = Journal::of(&project.root);
    let mut doctor = Doctor {
        project,
        start: project::resolve(start),
        journal,
        subject: "",
        findings: Vec::new(),
    };
    let set_up = Harness::ALL
        .into_iter()
        .filter(|harness| doctor.check_harness(*harness))
        .count();
    doctor.subject = "workgate";
    if set_up == 0 {
        doctor.problem(
            "no harness runs the hook here, so nothing is gated",
            "workgate init",
        );
    }
    doctor.check_own();
    doctor.findings
}

impl Doctor<'_> {
    fn add(&mut self, level: Level, message: impl Into<String>, fix: Option<String>) {
        self.findings.push(Finding {
            level,
            subject: self.subject,
            message: message.into(),
            fix,
        });
    }

    fn ok(&mut self, message: impl Into<String>) {
        self.add(Level::Ok, message, None);
    }

    fn remark(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Level::Remark, message, Some(fix.into()));
    }

    fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Level::Problem, message, Some(fix.into()));
    }

    /// Says whether the harness is set up.
    fn check_harness(&mut self, harness: Harness) -> bool {
        self.subject = harness.title();
        let files = loaded::files(harness, self.project, &self.start);
        let events: Vec<String> = entries::template(harness).keys().cloned().collect();
        let (gates, has_plugin) = (
            loaded::entries(&files, &events[0]),
            loaded::has_plugin(&files),
        );
        let is_set_up = has_plugin || !gates.is_empty();
        self.check_files(harness, &files, is_set_up);
        let init = format!("workgate init {}", harness.word());
        if !is_set_up {
            let at_root = loaded::files(harness, self.project, &self.project.checkout);
            match loaded::entries(&at_root, &events[0]).first() {
                Some(entry) => {
                    let message = format!(
                        "{} is not loaded when it starts in this subfolder",
                        entry.file.path.display()
                    );
                    self.problem(
                        message,
                        format!("start it at the project's root, or run: {init} --user"),
                    );
                }
                None => self.remark("the hook is not set up", init),
            }
            return false;
        }
        self.check_switches(harness, &files, &gates);
        if harness == Harness::Codex
            && !has_plugin
            && gates.iter().all(|entry| !entry.file.is_users)
        {
            self.check_worktrees(&init);
        }
        gates
            .iter()
            .for_each(|entry| self.check_entry(harness, &files, entry));
        if has_plugin {
            self.check_plugin(harness, &files);
        } else {
            self.check_coverage(harness, &gates, &init);
            let missing: Vec<&str> = events
                .iter()
                .map(String::as_str)
                .filter(|event| loaded::entries(&files, event).is_empty())
                .collect();
            if !missing.is_empty() {
                self.remark(
                    format!(
                        "the gate works without the entries for {}, but does less",
                        missing.join(", ")
                    ),
                    init,
                );
            }
        }
        let last = self
            .journal
            .sessions()
            .unwrap_or_default()
            .into_iter()
            .find(|session| session.harness == Some(harness));
        match last.and_then(|session| self.journal.last_seen(&session.id)) {
            Some(seen) => self.ok(format!(
                "the hook last fired {} ago",
                humantime::format_duration(Duration::from_secs(age(seen).as_secs()))
            )),
            None => self.remark(
                "the hook has not fired in this project yet",
                "start a session here, then run doctor again",
            ),
        }
        true
    }

    fn check_files(&mut self, harness: Harness, files: &[File], is_set_up: bool) {
        for (file, fault) in files
            .iter()
            .filter_map(|file| Some((file, file.json.as_ref().err()?)))
        {
            let holds_hook = platform::read_text(&file.path)
                .is_ok_and(|text| text.is_some_and(|text| text.contains("workgate")));
            let message = format!(
                "{} ignores {}: {fault:#}",
                harness.title(),
                file.path.display()
            );
            let is_needed = holds_hook || (is_set_up && file.path.ends_with("config.toml"));
            self.add(
                if is_needed {
                    Level::Problem
                } else {
                    Level::Remark
                },
                message,
                Some("correct that file".into()),
            );
        }
    }

    fn check_switches(&mut self, harness: Harness, files: &[File], gates: &[Entry]) {
        let (pointer, when_off) = match harness {
            Harness::Claude => ("/disableAllHooks", true),
            Harness::Codex => ("/features/hooks", false),
            Harness::Gemini => ("/hooksConfig/enabled", false),
        };
        if let Some((_, path)) =
            loaded::setting(files, pointer).filter(|(value, _)| **value == when_off)
        {
            self.problem(
                "all hooks are disabled",
                format!(
                    "remove `{}` from {}",
                    pointer[1..].replace('/', "."),
                    path.display()
                ),
            );
        }
        if let Some((disabled, path)) = loaded::setting(files, "/hooksConfig/disabled")
            && gates
                .iter()
                .all(|entry| items(disabled).contains(&entry.handler["command"]))
        {
            self.problem(
                "the hook is disabled",
                format!(
                    "remove it from `hooksConfig.disabled` in {}",
                    path.display()
                ),
            );
        }
    }

    fn check_worktrees(&mut self, init: &str) {
        for tree in project::linked_worktrees(&self.project.root)
            .iter()
            .filter(|tree| !tree.join(".codex").is_dir())
        {
            let level = if *tree == self.project.checkout {
                Level::Problem
            } else {
                Level::Remark
            };
            self.add(
                level,
                format!(
                    "the hook is not loaded in the worktree {}, which has no .codex/",
                    tree.display()
                ),
                Some(init.into()),
            );
        }
    }

    fn check_entry(&mut self, harness: Harness, files: &[File], entry: &Entry) {
        let words = entries::own_words(entry.handler).unwrap_or_default();
        let path = entry.file.path.display();
        match trial::refuses_a_write(harness, &words, &self.project.checkout) {
            Ok(()) => self.ok(format!("the hook in {path} refuses a sample write")),
            Err(fault) => {
                let again = format!(
                    "workgate init {}{}",
                    harness.word(),
                    if entry.file.is_users { " --user" } else { "" }
                );
                let fix = if words[0] == "workgate" {
                    "put workgate on PATH".into()
                } else {
                    again
                };
                self.problem(format!("the hook in {path} does not work: {fault:#}"), fix);
            }
        }
        if harness != Harness::Codex {
            return;
        }
        if !entry.file.is_users && !codex_trust::trusts_folder(files, &self.project.root) {
            self.problem(
                "this folder is not trusted, so its hooks are skipped",
                "start codex here, and trust the folder and the hooks",
            );
        } else {
            self.check_trust(codex_trust::trusts_entry(files, entry));
        }
    }

    fn check_trust(&mut self, is_trusted: bool) {
        match is_trusted {
            true => self.ok("the hook is trusted"),
            false => self.problem(
                "the hook is not trusted as it now stands, so it is skipped",
                "start codex here, and trust it with /hooks",
            ),
        }
    }

    /// Looks for the binary where `hooks/plugin.sh` does.
    fn check_plugin(&mut self, harness: Harness, files: &[File]) {
        let usual =
            [".local/bin/workgate", ".cargo/bin/workgate"].map(|path| platform::home().join(path));
        let program = platform::on_path("workgate")
            .or_else(|| usual.into_iter().find(|path| platform::is_executable(path)));
        let program = program.map_or("workgate".into(), |path| {
            path.to_string_lossy().into_owned()
        });
        match trial::refuses_a_write(harness, &[program, "hook".into()], &self.project.checkout) {
            Ok(()) => self.ok("the plugin's hook refuses a sample write"),
            Err(fault) => self.problem(
                format!("the plugin's hook does not work: {fault:#}"),
                "put workgate on PATH",
            ),
        }
        if harness == Harness::Codex {
            self.check_trust(codex_trust::trusts_plugin(files));
        }
    }

    fn check_coverage(&mut self, harness: Harness, gates: &[Entry], init: &str) {
        let writers: &[&str] = match harness {
            Harness::Claude => &["Bash", "Write", "Edit"],
            Harness::Codex => &["Bash", "apply_patch"],
            Harness::Gemini => &["run_shell_command", "write_file", "replace"],
        };
        let missed: Vec<&str> = writers
            .iter()
            .copied()
            .filter(|tool| !gates.iter().any(|entry| entry.gates(tool)))
            .collect();
        if !missed.is_empty() {
            self.problem(
                format!(
                    "the hook's matcher, `if` or `async` leaves {} ungated",
                    missed.join(", ")
                ),
                init,
            );
        }
    }

    fn check_own(&mut self) {
        match platform::on_path("workgate") {
            Some(path) => self.ok(format!(
                "an agent's shell with this PATH finds {}",
                path.display()
            )),
            None => {
                let folder = std::env::current_exe()
                    .unwrap_or_default()
                    .with_file_name("");
                self.remark(
                    "workgate is not on PATH, so agents are given its full path",
                    format!("add {} to PATH", folder.display()),
                );
            }
        }
        let config = Config::load(&self.project.root);
        config
            .problems
            .iter()
            .for_each(|problem| self.problem(problem, "correct or remove that line"));
        if config.only_warn {
            self.remark(
                "the mode is warn, so no write is refused for lack of work",
                "set mode = \"enforce\" in the config",
            );
        } else if config.problems.is_empty() {
            self.ok("the config is valid");
        }
        let writable = match self.project.root.join(".workgate").symlink_metadata() {
            Ok(_) => self.journal.lock().and_then(|_lock| self.journal.probe()),
            Err(_) => tempfile::tempfile_in(&self.project.root)
                .map(drop)
                .map_err(Into::into),
        };
        match writable {
            Ok(()) => self.ok("the state is writable"),
            Err(fault) => self.problem(
                format!("the state cannot be written, so writes pass: {fault:#}"),
                "make .workgate a writable folder",
            ),
        }
        match self.journal.off() {
            Ok(None) => self.ok("the gate is on"),
            Ok(Some(_)) => self.problem("the gate is off", "workgate on"),
            Err(fault) => self.problem(format!("{fault:#}"), "install the current workgate"),
        }
        if self.journal.has(scan::GAVE_UP) {
            self.remark(
                "the search for changed files gave up in this project",
                "raise scan_budget in the config, then run: workgate on",
            );
        }
        for report in self.journal.take_damage() {
            self.remark(report, "none is needed: the hook sets a damaged file aside");
        }
    }
}
