//! Doctor's findings, and the checks that harnesses with settings files have in common.

use super::settings::{self, File, HookEntry};
use super::{Launch, Launcher, Profile, installation};
use crate::platform;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// How much a finding of doctor's matters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    Remark,
    /// The gate is dead, or does not follow its config.
    Problem,
}

/// One result of doctor's, and how to fix it.
#[derive(Debug)]
pub struct Finding {
    pub severity: Severity,
    pub message: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Ok,
            message: message.into(),
            fix: None,
        }
    }

    pub fn remark(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            severity: Severity::Remark,
            message: message.into(),
            fix: Some(fix.into()),
        }
    }

    pub fn problem(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            severity: Severity::Problem,
            ..Self::remark(message, fix)
        }
    }

    /// Returns the finding that no hook is loaded. `unloaded` is a file that has the hook, but is
    /// read only by a start at the project's root.
    pub fn not_set_up(profile: &Profile, unloaded: Option<&Path>) -> Self {
        let init = format!("workgate init {}", profile.name);
        match unloaded.map(Path::display) {
            None => Self::remark("the hook is not set up", init),
            Some(path) => Self::problem(
                format!("{path} is not loaded when it starts in this subfolder"),
                format!("start it at the project's root, or run: {init} --user"),
            ),
        }
    }

    /// Lowers this finding to a remark, unless it `matters`.
    pub fn only_if(self, matters: bool) -> Self {
        let severity = if matters {
            self.severity
        } else {
            Severity::Remark
        };
        Self { severity, ..self }
    }
}

/// An installed hook, for doctor to run on a sample write. A harness that has one is set up.
pub struct Trial {
    /// The file that holds the hook. `None` for the plugin.
    pub file: Option<PathBuf>,
    pub launch: Launch,
    /// Why the harness could not start it, even if doctor can.
    pub objection: Option<&'static str>,
    pub fix: String,
}

impl Trial {
    pub fn name(&self) -> String {
        match &self.file {
            Some(file) => format!("the hook in {}", file.display()),
            None => "the plugin's hook".into(),
        }
    }
}

/// A finding, or a hook that doctor must run to get one.
pub enum Check {
    Found(Finding),
    Try(Trial),
}

/// One harness's checks, as they are gathered.
pub struct Checkup<'f> {
    profile: &'static Profile,
    files: &'f [File],
    events: Vec<String>,
    /// Our entries for the event that gates.
    pub gates: Vec<HookEntry<'f>>,
    pub has_plugin: bool,
    pub checks: Vec<Check>,
}

impl<'f> Checkup<'f> {
    pub fn new(
        profile: &'static Profile,
        template: &str,
        files: &'f [File],
        has_plugin: bool,
    ) -> Self {
        let events: Vec<String> = installation::events(template).keys().cloned().collect();
        Self {
            profile,
            files,
            gates: settings::own_entries(files, &events[0]),
            events,
            has_plugin,
            checks: Vec::new(),
        }
    }

    pub fn add(&mut self, finding: Finding) {
        self.checks.push(Check::Found(finding));
    }

    pub fn is_set_up(&self) -> bool {
        self.has_plugin || !self.gates.is_empty()
    }

    pub fn is_only_in_project(&self) -> bool {
        !self.has_plugin && self.gates.iter().all(|entry| !entry.file.is_users)
    }

    /// Returns the `workgate init` command that writes this hook again.
    pub fn init_command(&self) -> String {
        let Some(entry) = self.gates.first() else {
            return self.profile.init_command("", false);
        };
        let launch = settings::own_launch(entry.handler).unwrap_or_default();
        self.profile
            .init_command(&launch.words[0], entry.file.is_users)
    }

    /// Reports the settings files that the harness would ignore. One is a problem if it holds the
    /// hook, or if the harness `needs` it to run any.
    pub fn ignored_files(&mut self, needs: impl Fn(&Path) -> bool) {
        for file in self.files {
            let Err(fault) = &file.json else { continue };
            let text = settings::read_text(&file.path).unwrap_or_default();
            let matters = text.contains("workgate") || (self.is_set_up() && needs(&file.path));
            let title = self.profile.title;
            let path = file.path.display();
            let message = format!("{title} ignores {path}: {fault:#}");
            self.add(Finding::problem(message, "correct that file").only_if(matters));
        }
    }

    /// Ends the checkup with the finding that no hook is loaded. `at_root` is what would be loaded
    /// at the project's root.
    pub fn not_set_up(mut self, at_root: &[File]) -> Vec<Check> {
        let entries = settings::own_entries(at_root, &self.events[0]);
        let unloaded = entries.first().map(|entry| entry.file.path.as_path());
        self.add(Finding::not_set_up(self.profile, unloaded));
        self.checks
    }

    /// Reports a problem if the setting at `pointer` has the value `off`, which turns all hooks
    /// off.
    pub fn master_switch(&mut self, pointer: &str, off: bool) {
        if let Some((value, path)) = settings::setting(self.files, pointer)
            && *value == off
        {
            let key = pointer.trim_start_matches('/').replace('/', ".");
            let fix = format!("remove `{key}` from {}", path.display());
            self.add(Finding::problem("all hooks are disabled", fix));
        }
    }

    /// Adds a trial of each gating entry, and any finding that `also` has about it.
    pub fn entries(&mut self, launcher: Launcher, also: impl Fn(&HookEntry) -> Option<Finding>) {
        for entry in &self.gates {
            let launch = settings::own_launch(entry.handler).unwrap_or_default();
            let objection = launcher.objection(entry.handler);
            let fix = match launch.words[0].as_str() {
                "workgate" if objection.is_none() => "put workgate on PATH".into(),
                program => self.profile.init_command(program, entry.file.is_users),
            };
            self.checks.push(Check::Try(Trial {
                file: Some(entry.file.path.clone()),
                launch,
                objection,
                fix,
            }));
            self.checks.extend(also(entry).map(Check::Found));
        }
    }

    /// Adds a trial of the plugin's hook, looking for the binary where `hooks/plugin.sh` does.
    pub fn plugin(&mut self) {
        let usual = [
            ".local/bin/workgate",
            ".cargo/bin/workgate",
            "/opt/homebrew/bin/workgate",
        ];
        let mut usual = usual.into_iter().map(|path| platform::home().join(path));
        let program = platform::on_path("workgate")
            .or_else(|| usual.find_map(platform::on_path))
            .unwrap_or_else(|| "workgate".into());
        self.checks.push(Check::Try(Trial {
            file: None,
            launch: Launch {
                words: vec![program.to_string_lossy().into_owned(), "hook".into()],
                falls_back: false,
            },
            objection: None,
            fix: "put workgate on PATH".into(),
        }));
    }

    /// Checks that every event has an entry, and that one gates each of the `writers`, by any of
    /// its names.
    pub fn coverage(&mut self, writers: &[&[&str]], separators: &[char]) {
        let ungated = writers.iter().filter(|names| {
            !self
                .gates
                .iter()
                .any(|entry| entry.gates(names, separators))
        });
        let ungated: Vec<&str> = ungated.map(|names| names[0]).collect();
        if !ungated.is_empty() {
            let tools = ungated.join(", ");
            let message = format!("the hook's matcher, `if` or `async` leaves {tools} ungated");
            self.add(Finding::problem(message, self.init_command()));
        }

        let mut missing = self.events.clone();
        missing.retain(|event| settings::own_entries(self.files, event).is_empty());
        if !missing.is_empty() {
            let gains = missing
                .iter()
                .map(|event| format!("{event} ({})", purpose_of(event)));
            let message = format!(
                "the gate works, but running init again would add {}",
                Vec::from_iter(gains).join(", ")
            );
            self.add(Finding::remark(message, self.init_command()));
        }
    }
}

/// Returns what the entry for an event is good for.
fn purpose_of(event: &str) -> &'static str {
    match event {
        "PermissionRequest" => "what you do at a prompt is yours",
        "PostToolBatch" => "what formatter hooks do is the work's",
        "Interrupt" => "what ran before Esc is filed",
        "Stop" | "AfterAgent" => "a line at the end of each turn",
        "SessionStart" => "the agent is briefed",
        "UserPromptSubmit" | "BeforeAgent" => "the agent is reminded of its work",
        "Notification" | "SessionEnd" => "calls in the background are closed",
        _ => "contents are recorded",
    }
}
