//! Gemini CLI.

mod paths;

use super::checkup::Checkup;
use super::settings::{self, File, HookEntry};
use super::{
    Check, Finding, Harness, HookFile, Installation, Launcher, Level, Merge, Object, Payload,
    Profile, Syntax, common, trust,
};
use crate::model::call::{Abilities, Answer, Call, Event, Tool};
use crate::platform;
use crate::repo::project::Project;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const PROFILE: Profile = Profile {
    name: "gemini",
    title: "Gemini CLI",
    session_variable: None,
    folder_argument: Some("dir_path"),
    harmless_tools: "read_file read_many_files list_directory glob grep_search web_fetch \
        google_web_search activate_skill ask_user invoke_agent complete_task enter_plan_mode \
        exit_plan_mode get_internal_docs list_mcp_resources read_mcp_resource update_topic \
        write_todos list_background_processes read_background_output tracker_add_dependency \
        tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task \
        tracker_visualize",
    abilities: Abilities {
        tells_before_tool: false,
        reports_every_call: true,
    },
};
const TEMPLATE: &str = include_str!("../../../hooks/gemini.json");

pub struct GeminiCli;

impl Harness for GeminiCli {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn shares_names(&self) -> bool {
        true
    }

    fn recognises(&self, payload: &Payload) -> bool {
        let event = payload.text("hook_event_name").unwrap_or_default();
        own_event(&event).is_some() || payload.raw("transcript_path").contains("/.gemini/")
    }

    fn event(&self, name: &str, payload: &Payload) -> Option<Event> {
        own_event(name).or_else(|| common::event(name, payload))
    }

    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        match name {
            "write_file" | "replace" => paths::file_tool(name, input, &call.folder),
            "run_shell_command" => {
                input.shell_tool("command", call.dialect, input.is_true("is_background"))
            }
            _ => None,
        }
    }

    /// Encodes an answer with a refusal at the top, as the usual, nested one does not block here.
    fn encode(&self, call: &Call, answer: &Answer) -> Value {
        common::encode(call, answer, refusal)
    }

    fn owns_file(&self, file: &Path, checkout: &Path, _call: &Call) -> bool {
        let plans = paths::plans_folder().filter(|plans| !checkout.starts_with(plans));
        file.extension() == Some("md".as_ref())
            && plans.is_some_and(|plans| file.starts_with(plans))
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        let folder = match level {
            Level::User => user_folder(),
            Level::Personal | Level::Shared => project.checkout.join(".gemini"),
        };
        let hook = HookFile::Merged(Merge {
            path: folder.join("settings.json"),
            template: TEMPLATE,
            syntax: Syntax::WithComments,
            launcher: launcher(),
            allow_rules: None,
        });
        Installation::per_worktree(hook, level)
            .advising("Gemini CLI runs hooks only in a folder that you trust.")
    }

    fn examine(&self, project: &Project, start: &Path) -> Vec<Check> {
        let files = loaded(start);
        let mut checkup = Checkup::new(&PROFILE, TEMPLATE, &files, false);
        checkup.ignored_files(|_| false);
        if !checkup.is_set_up() {
            return checkup.not_set_up(&loaded(&project.checkout));
        }

        checkup.master_switch("/hooksConfig/enabled", false);
        if let Some(finding) = disabled(&files, &checkup.gates) {
            checkup.add(finding);
        }
        checkup.entries(launcher(), |_| None);
        checkup.add(trust::finding(trusts(&files, start), PROFILE.name));
        checkup.coverage(
            &[&["run_shell_command"], &["write_file"], &["replace"]],
            &[],
        );
        checkup.checks
    }

    fn sample_payload(&self, command: &str, folder: &Path) -> Value {
        common::sample_payload("BeforeTool", "run_shell_command", command, folder)
    }

    fn is_refusal(&self, answer: &Value) -> bool {
        answer["decision"] == "deny"
    }
}

fn refusal(reason: &str) -> Value {
    json!({"decision": "deny", "reason": with_way_to_plan(reason)})
}

fn own_event(name: &str) -> Option<Event> {
    Some(match name {
        "BeforeTool" => Event::BeforeTool,
        "AfterTool" => Event::AfterTool { took: None },
        "BeforeAgent" => Event::Prompt,
        "AfterAgent" => Event::TurnEnd,
        "BeforeModel" | "AfterModel" | "BeforeToolSelection" | "PreCompress" => Event::Other,
        _ => return None,
    })
}

/// Adds to the refusal of a Markdown file where a plan can be written. Plan mode has no shell in
/// which to open work.
fn with_way_to_plan(reason: &str) -> String {
    match paths::plans_folder().filter(|_| reason.contains(".md did not run")) {
        Some(plans) => format!(
            "{reason}\nIf it is your plan, give its full path instead, in {}",
            plans.display()
        ),
        None => reason.into(),
    }
}

fn launcher() -> Launcher {
    Launcher::on_windows(Launcher::PowerShell)
}

fn user_folder() -> PathBuf {
    let home = platform::path_variable("GEMINI_CLI_HOME");
    home.as_deref().unwrap_or(platform::home()).join(".gemini")
}

fn loaded(start: &Path) -> Vec<File> {
    let folders = [start.join(".gemini"), user_folder()];
    let paths = folders.map(|folder| folder.join("settings.json"));
    settings::load(paths.into(), &user_folder(), |path| {
        let json = settings::read_json(path, Syntax::WithComments)?;
        settings::check_no_byte_order_mark(path)?;
        settings::check_shape(&json, TEMPLATE)?;
        Ok(json)
    })
}

/// Says whether Gemini CLI trusts a folder, if that is decided. Where it does not, it skips the
/// user's hooks too.
fn trusts(files: &[File], start: &Path) -> Option<bool> {
    let asks = settings::users_setting(files, "/security/folderTrust/enabled");
    let variable = std::env::var("GEMINI_CLI_TRUST_WORKSPACE");
    if asks.is_some_and(|asks| *asks == false) || variable.is_ok_and(|value| value == "true") {
        return Some(true);
    }
    let file = platform::path_variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let file = file.unwrap_or_else(|| user_folder().join("trustedFolders.json"));
    trust::by_trusted_folders(&file, start)
}

/// Returns a problem if the settings disable all of our gating entries by name.
fn disabled(files: &[File], gates: &[HookEntry]) -> Option<Finding> {
    let (list, path) = settings::setting(files, "/hooksConfig/disabled")?;
    let all_are_listed = gates.iter().all(|entry| {
        let name = entry.handler.get("name");
        settings::items(list).contains(name.unwrap_or(&entry.handler["command"]))
    });
    let fix = format!(
        "remove it from `hooksConfig.disabled` in {}",
        path.display()
    );
    all_are_listed.then(|| Finding::problem("the hook is disabled", fix))
}
