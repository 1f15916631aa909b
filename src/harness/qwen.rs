//! Qwen Code: Gemini CLI's tools, with Claude Code's events and answers.

use super::checkup::Checkup;
use super::settings::{self, File};
use super::{
    Check, Harness, HookFile, Installation, Launcher, Level, Merge, Object, Payload, Profile,
    Syntax, Usage, common, trust,
};
use crate::model::call::{Abilities, Call, Event, Tool};
use crate::platform;
use crate::repo::project::Project;
use serde_json::Value;
use std::path::{Path, PathBuf};

const PROFILE: Profile = Profile {
    name: "qwen",
    title: "Qwen Code",
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    folder_argument: Some("directory"),
    harmless_tools: "read_file list_directory glob grep_search lsp zoom_image display_image \
        web_fetch web_search read_mcp_resource exec tool_call tool_search skill agent workflow \
        list_agents create_sub_session send_message request_shutdown report_findings \
        ask_user_question enter_plan_mode exit_plan_mode enter_worktree exit_worktree todo_write \
        task_create task_list task_update task_stop team_create team_delete cron_create \
        cron_delete cron_list loop_wakeup get_goal update_goal propose_goal structured_output",
    abilities: Abilities {
        tells_before_tool: false,
        reports_every_call: true,
    },
};
const TEMPLATE: &str = include_str!("../../hooks/qwen.json");
const SETTINGS: &str = ".qwen/settings.json";
/// The characters before which a backslash is dropped from a file's path.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

pub struct QwenCode;

impl Harness for QwenCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognises(&self, payload: &Payload) -> bool {
        payload.has("timestamp")
            && payload.has("permission_mode")
            && payload.transcript_folder() == "chats"
    }

    fn runs_others_entries(&self) -> bool {
        true
    }

    /// Reads an event's name. Each tool's result is also announced as a prompt, with no text.
    fn event(&self, name: &str, payload: &Payload) -> Option<Event> {
        match common::event(name, payload)? {
            Event::Prompt if payload.text("prompt").is_none() => Some(Event::Other),
            event => Some(event),
        }
    }

    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        let background = name == "monitor" || input.is_true("is_background");
        match name {
            "write_file" | "edit" => file_tool(name, input, "file_path"),
            "notebook_edit" => file_tool(name, input, "notebook_path"),
            "run_shell_command" | "monitor" => {
                input.shell_tool("command", call.dialect, background)
            }
            _ => None,
        }
    }

    fn complete(&self, payload: &Payload, call: &mut Call) {
        if payload.text("tool_name").as_deref() == Some("agent") {
            let said = payload.object("tool_response").text("llmContent");
            call.delegates_to = said.and_then(|said| common::id_after("task_id: ", &said));
        }
    }

    fn owns_file(&self, file: &Path, _checkout: &Path, _call: &Call) -> bool {
        common::is_plan_or_memory(file, &user_folder())
    }

    fn usage(&self, line: &Value) -> Usage {
        if line["type"] != "assistant" {
            return Usage::default();
        }
        Usage {
            model: line["model"].as_str().map(String::from),
            tokens: line["usageMetadata"]["totalTokenCount"].as_u64(),
            window: None,
        }
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        let path = match level {
            Level::User => user_folder().join("settings.json"),
            Level::Personal | Level::Shared => project.checkout.join(SETTINGS),
        };
        let hook = HookFile::Merged(Merge {
            path,
            template: TEMPLATE,
            syntax: Syntax::WithComments,
            launcher: launcher(),
            allow_rules: None,
        });
        Installation::per_worktree(hook, level)
    }

    fn examine(&self, project: &Project, start: &Path) -> Vec<Check> {
        let files = loaded(start);
        let mut checkup = Checkup::new(&PROFILE, TEMPLATE, &files, false);
        checkup.ignored_files(|_| false);
        if !checkup.is_set_up() {
            return checkup.not_set_up(&loaded(&project.checkout));
        }

        checkup.master_switch("/disableAllHooks", true);
        checkup.entries(launcher(), |_| None);
        let asks = settings::users_setting(&files, "/security/folderTrust/enabled");
        if asks.is_some_and(|asks| *asks == true) && checkup.is_only_in_project() {
            let decisions = user_folder().join("trustedFolders.json");
            let trusts = trust::by_trusted_folders(&decisions, start);
            checkup.add(trust::finding(trusts, PROFILE.name));
        }

        let writers: [&[&str]; 3] = [
            &["run_shell_command", "Bash"],
            &["write_file", "Write"],
            &["edit", "Edit"],
        ];
        checkup.coverage(&writers, &[]);
        checkup.checks
    }

    fn sample_payload(&self, command: &str, folder: &Path) -> Value {
        common::sample_payload("PreToolUse", "run_shell_command", command, folder)
    }
}

/// Reads a call to a tool that writes the file which `field` names, as Qwen Code corrects that.
fn file_tool(name: &str, input: &Object, field: &str) -> Option<Tool> {
    Some(Tool::file(name, unescaped(input.text(field)?.trim())))
}

fn unescaped(path: &str) -> String {
    let mut plain = String::new();
    for c in path.chars() {
        if ESCAPED.contains(c) && plain.ends_with('\\') && !platform::PATHS.is_windows {
            plain.pop();
        }
        plain.push(c);
    }
    plain
}

fn launcher() -> Launcher {
    Launcher::on_windows(Launcher::Cmd)
}

fn user_folder() -> PathBuf {
    platform::path_variable("QWEN_HOME").unwrap_or_else(|| platform::home().join(".qwen"))
}

fn loaded(start: &Path) -> Vec<File> {
    let paths = vec![start.join(SETTINGS), user_folder().join("settings.json")];
    settings::load(paths, &user_folder(), |path| {
        let json = settings::read_json(path, Syntax::WithComments)?;
        settings::check_shape(&json, TEMPLATE)?;
        Ok(json)
    })
}
