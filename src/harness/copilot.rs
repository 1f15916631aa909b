//! GitHub Copilot CLI. Given Claude Code's names for events, it sends payloads much like that
//! one's.

use super::checkup::Checkup;
use super::settings::{self, File};
use super::{
    Check, Harness, HookFile, Installation, Launcher, Level, Merge, Object, Payload, Profile,
    Syntax, common, trust,
};
use crate::model::call::{Abilities, Answer, Call, Event, Tool};
use crate::platform;
use crate::repo::layout::GitFolders;
use crate::repo::project::Project;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const PROFILE: Profile = Profile {
    name: "copilot",
    title: "Copilot CLI",
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    folder_argument: None,
    harmless_tools: "Read Glob Grep WebFetch WebSearch AskUserQuestion TodoWrite Agent \
        list_agents read_agent write_agent list_bash read_bash stop_bash list_powershell \
        read_powershell stop_powershell sql session_store_sql skill \
        fetch_copilot_cli_documentation",
    abilities: Abilities {
        tells_before_tool: true,
        reports_every_call: true,
    },
};
const TEMPLATE: &str = include_str!("../../hooks/copilot.json");

pub struct CopilotCli;

impl Harness for CopilotCli {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Payload) -> bool {
        let has_own_transcript = payload.raw("transcript_path").contains("session-state");
        payload.has("timestamp")
            && !payload.has("tool_use_id")
            && (has_own_transcript || !payload.has("transcript_path"))
    }

    /// Says that it does, as Copilot CLI loads a project's Claude Code settings.
    fn runs_others_entries(&self) -> bool {
        true
    }

    fn event(&self, name: &str, payload: &Payload) -> Option<Event> {
        match name {
            "Notification" if is_completion(payload) => Some(Event::Notification),
            _ => common::event(name, payload),
        }
    }

    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        match name {
            "Edit" if input.has("input") => input.text("input").map(Tool::Patch),
            "Write" | "Edit" => input.file_tool(name, "path"),
            "Bash" => {
                let background = input.text("mode").as_deref() == Some("async");
                input.shell_tool("command", call.dialect, background)
            }
            _ => None,
        }
    }

    fn is_mcp(&self, name: &str) -> bool {
        name.contains('-')
    }

    fn complete(&self, payload: &Payload, call: &mut Call) {
        common::join_parent(payload, call);
        if call.event == Event::Notification {
            // This one event keeps Copilot's own names for its fields.
            call.session = payload.text("sessionId").unwrap_or(call.session.clone());
            call.notification = payload.text("message");
        } else if payload.text("tool_name").as_deref() == Some("Bash") {
            call.background_task = running_shell(payload);
        }
    }

    /// Encodes an answer. Except before a tool, words for the agent go at the top. Copilot CLI
    /// shows the person only progress messages.
    fn encode(&self, call: &Call, answer: &Answer) -> Value {
        if call.event == Event::TurnEnd && !answer.for_person.is_empty() {
            return json!({"type": "progress", "message": answer.for_person.join("\n")});
        }
        let mut json = common::encode(call, answer, common::refusal);
        if call.event != Event::BeforeTool
            && let Some(top) = json.as_object_mut()
            && let Some(mut nested) = top.shift_remove("hookSpecificOutput")
        {
            top.insert(
                "additionalContext".into(),
                nested["additionalContext"].take(),
            );
        }
        json
    }

    fn owns_file(&self, file: &Path, _checkout: &Path, _call: &Call) -> bool {
        file.starts_with(user_folder().join("session-state"))
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        let folder = match level {
            Level::User => user_folder(),
            Level::Personal | Level::Shared => top(project).join(".github"),
        };
        let hook = HookFile::Merged(Merge {
            path: folder.join("hooks/workgate.json"),
            template: TEMPLATE,
            syntax: Syntax::Plain,
            launcher: launcher(),
            allow_rules: None,
        });
        let installation = Installation::per_worktree(hook, level);
        match level {
            Level::User => installation,
            _ => installation.advising("Copilot CLI runs a project's hooks only if you trust it."),
        }
    }

    fn examine(&self, project: &Project, _start: &Path) -> Vec<Check> {
        let files = loaded(project);
        let mut checkup = Checkup::new(&PROFILE, TEMPLATE, &files, false);
        checkup.ignored_files(|_| false);
        if !checkup.is_set_up() {
            return checkup.not_set_up(&[]);
        }

        checkup.master_switch("/disableAllHooks", true);
        checkup.entries(launcher(), |_| None);
        if checkup.is_only_in_project() {
            checkup.add(trust::finding(trusts(top(project)), PROFILE.name));
        }
        checkup.coverage(&[&["Bash"], &["Write"], &["Edit"]], &['|']);
        checkup.checks
    }
}

/// Says whether a notification is that something has completed.
fn is_completion(payload: &Payload) -> bool {
    let kind = payload.text("notification_type");
    kind.is_some_and(|kind| kind.ends_with("_completed"))
}

/// Returns the shell of a command that goes on, spelled as the notification of its end will have
/// it.
fn running_shell(payload: &Payload) -> Option<String> {
    let said = payload.object("tool_result").text("text_result_for_llm")?;
    let status = said.lines().rfind(|line| line.starts_with('<'))?;
    let id = common::id_after("shellId: ", status)?;
    let goes_on = status.contains("background") || status.contains("still running");
    goes_on.then(|| format!("(shellId: {id})"))
}

fn launcher() -> Launcher {
    Launcher::on_windows(Launcher::PowerShell)
}

fn user_folder() -> PathBuf {
    platform::path_variable("COPILOT_HOME").unwrap_or_else(|| platform::home().join(".copilot"))
}

/// Returns the repository's top, where Copilot CLI reads hooks wherever it starts.
fn top(project: &Project) -> &Path {
    GitFolders::around(&project.checkout).map_or(&project.checkout, |(top, _)| top)
}

/// Says whether the person trusts a folder, or returns `None` if they have not decided.
fn trusts(top: &Path) -> Option<bool> {
    let config = trust::decisions_in(&user_folder().join("config.json"));
    let folders = settings::items(&config["trustedFolders"]).iter();
    trust::nearest(
        folders.filter_map(|folder| Some((folder.as_str()?.into(), true))),
        top,
    )
}

fn loaded(project: &Project) -> Vec<File> {
    let github = top(project).join(".github");
    let users = user_folder();
    let mut paths = vec![
        github.join("copilot/settings.local.json"),
        github.join("copilot/settings.json"),
        users.join("settings.json"),
    ];
    for folder in [&github, &users] {
        let entries = folder.join("hooks").read_dir().into_iter().flatten();
        let files = entries.flatten().map(|entry| entry.path());
        paths.extend(files.filter(|file| file.extension() == Some("json".as_ref())));
    }

    settings::load(paths, &users, |path| {
        let is_settings = !path.with_file_name("").ends_with("hooks");
        let syntax = if is_settings {
            Syntax::WithComments
        } else {
            Syntax::Plain
        };
        settings::read_json(path, syntax)
    })
}

/// Says whether Copilot CLI started this process as a hook, by a variable that only its hooks get.
pub fn is_run_as_hook() -> bool {
    std::env::var_os("COPILOT_PROJECT_DIR").is_some()
}
