//! Claude Code.

mod calls;

use super::checkup::Checkup;
use super::settings::{self, File, HookEntry};
use super::{
    AllowRules, Check, Finding, Harness, HookFile, Installation, Launcher, Level, Merge, Object,
    Payload, Profile, Syntax, Usage, common,
};
use crate::model::call::{Abilities, Call, Dialect, Event, Logged, Tool};
use crate::platform;
use crate::repo::project::Project;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};

const PROFILE: Profile = Profile {
    name: "claude",
    title: "Claude Code",
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    folder_argument: None,
    harmless_tools: "Read Glob Grep LS LSP NotebookRead WebFetch WebSearch ToolSearch Skill \
        Agent Task Workflow ListAgents SendMessage ReportFindings AskUserQuestion \
        EnterPlanMode ExitPlanMode EnterWorktree ExitWorktree TodoWrite TaskCreate TaskGet \
        TaskList TaskUpdate TaskStop TaskOutput BashOutput KillShell McpTaskCheck \
        CronCreate CronDelete CronList ScheduleWakeup RemoteTrigger PushNotification \
        ReadNotifications ListMcpResourcesTool ReadMcpResourceTool StructuredOutput",
    abilities: Abilities {
        tells_before_tool: true,
        reports_every_call: true,
    },
};
const TEMPLATE: &str = include_str!("../../../hooks/claude.json");
const PERSONAL_SETTINGS: &str = ".claude/settings.local.json";
const SHARED_SETTINGS: &str = ".claude/settings.json";

pub struct ClaudeCode;

impl Harness for ClaudeCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn shares_names(&self) -> bool {
        true
    }

    /// Picks the dialect by the tool's name, as Claude Code has a tool for each shell.
    fn dialect(&self, payload: &Payload) -> Dialect {
        match payload.text("tool_name").as_deref() {
            Some("PowerShell") => Dialect::PowerShell,
            _ => common::persons_dialect(&["CLAUDE_CODE_SHELL", "SHELL"], Dialect::Bash),
        }
    }

    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        let background = input.is_true("run_in_background");
        match name {
            "Write" | "Edit" | "MultiEdit" => input.file_tool(name, "file_path"),
            "NotebookEdit" => input.file_tool(name, "notebook_path"),
            "Bash" => input.shell_tool("command", call.dialect, background),
            "Monitor" => input.shell_tool("command", call.dialect, true),
            "PowerShell" => input.shell_tool("command", Dialect::PowerShell, background),
            _ => None,
        }
    }

    fn complete(&self, payload: &Payload, call: &mut Call) {
        match payload.text("tool_name").as_deref() {
            Some("Bash" | "PowerShell") => {
                call.background_task = response(payload).text("backgroundTaskId")
            }
            Some("Edit") if response(payload).is_true("staleRecovered") => {
                call.found = response(payload).text("originalFile")
            }
            Some("Monitor") => call.background_task = response(payload).text("taskId"),
            Some("Agent" | "Task") => call.delegates_to = response(payload).text("agentId"),
            Some("SendMessage") => {
                // `to` may be a name, and only the response says whose.
                let id = response(payload).object("pin").text("id");
                call.delegates_to = id.or_else(|| payload.tool_input.text("to"));
            }
            _ => {}
        }
        if call.event == Event::Notification {
            call.notification = payload.text("prompt").map(|prompt| ended_tasks(&prompt));
        }
    }

    fn scratch_variables(&self) -> &'static [&'static str] {
        &["CLAUDE_JOB_DIR", "CLAUDE_CODE_TMPDIR"]
    }

    /// Returns each folder that the sandbox may use. Claude Code passes over `CLAUDE_CODE_TMPDIR`
    /// if that is too long to hold a socket, and on a Mac, over `TMPDIR`.
    fn sandbox_temp_folders(&self) -> Vec<PathBuf> {
        let own = match platform::user_number() {
            Some(user) => format!("claude-{user}"),
            None => "claude".into(),
        };
        let chosen = platform::path_variable("CLAUDE_CODE_TMPDIR");
        let on_mac = cfg!(target_os = "macos").then(|| "/tmp".into());
        let bases = chosen.into_iter().chain([platform::temp()]).chain(on_mac);
        bases.map(|base| base.join(&own)).collect()
    }

    fn project_folder(&self, _payload: &Payload) -> Option<PathBuf> {
        platform::path_variable("CLAUDE_PROJECT_DIR")
    }

    /// Says whether a file is a plan or memory. Those lie in a project that holds the user's
    /// folder, or where the settings say.
    fn owns_file(&self, file: &Path, checkout: &Path, call: &Call) -> bool {
        if file.starts_with(user_folder()) {
            return common::is_plan_or_memory(file, &user_folder());
        }
        let is_markdown = file.extension() == Some("md".as_ref());
        let folder = file.parent().filter(|_| is_markdown);
        folder.is_some_and(|folder| {
            holds_memory(folder, checkout) || holds_plans(folder, checkout, call.planning)
        })
    }

    fn usage(&self, line: &Value) -> Usage {
        let mut usage = Usage::default();
        let message = &line["message"];
        // Its own errors are in the transcript as replies of a made-up model.
        let is_reply = line["type"] == "assistant" && message["model"] != "<synthetic>";
        if is_reply && line["isSidechain"] != true {
            usage.model = message["model"].as_str().map(String::from);
            usage.tokens = tokens_in(&message["usage"]);
        } else if line["type"] == "system" && line["subtype"] == "compact_boundary" {
            usage.tokens = line["compactMetadata"]["postTokens"].as_u64().or(Some(0));
        }
        usage
    }

    fn logged(&self, transcript: &Path, agent: Option<&str>, id: &str) -> Logged {
        calls::logged(transcript, agent, id)
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        let path = match level {
            Level::Personal => project.root.join(PERSONAL_SETTINGS),
            Level::Shared => project.checkout.join(SHARED_SETTINGS),
            Level::User => user_settings(),
        };
        let allow_rules = AllowRules {
            section: "permissions",
            key: "allow",
            prefixes: if platform::PATHS.is_windows {
                &["Bash(", "PowerShell("]
            } else {
                &["Bash("]
            },
            suffix: " *)",
        };
        let merge = Merge {
            path,
            template: TEMPLATE,
            syntax: Syntax::Plain,
            launcher: launcher(),
            allow_rules: Some(allow_rules),
        };
        HookFile::Merged(merge).into()
    }

    fn examine(&self, project: &Project, start: &Path) -> Vec<Check> {
        let files = loaded(project, start);
        let has_plugin = settings::has_plugin(&files, "enabledPlugins");
        let mut checkup = Checkup::new(&PROFILE, TEMPLATE, &files, has_plugin);
        checkup.ignored_files(|_| false);
        if !checkup.is_set_up() {
            return checkup.not_set_up(&loaded(project, &project.checkout));
        }

        checkup.master_switch("/disableAllHooks", true);
        checkup.entries(launcher(), locks_teammates_out);
        if has_plugin {
            checkup.plugin();
        } else {
            checkup.coverage(&[&["Bash"], &["Write"], &["Edit"]], &['|', ',', ' ']);
        }
        checkup.checks
    }
}

fn response<'a>(payload: &Payload<'a>) -> Object<'a> {
    payload.object("tool_response")
}

/// Returns the ids of the tasks that a notification says have ended. The rest is dropped, since a
/// subagent's result may mention a task that goes on.
fn ended_tasks(prompt: &str) -> String {
    if !prompt.contains("<task-id>") {
        return prompt.into();
    }
    let ended = prompt.split("<task-id>").skip(1).filter_map(|notice| {
        let (id, rest) = notice.split_once("</task-id>")?;
        // A monitor also announces each line that it prints. The last may come with its end.
        let heading = rest.split_once("<event>").map(|(heading, _)| heading);
        heading
            .is_none_or(|heading| heading.contains("<status>"))
            .then_some(id)
    });
    ended.collect::<Vec<_>>().join(" ")
}

/// Returns a remark on a shared entry that has no fallback. Copilot CLI runs these entries too, and
/// takes a missing program for a refusal.
fn locks_teammates_out(entry: &HookEntry) -> Option<Finding> {
    let is_bare = entry.handler["command"] == "workgate hook claude";
    (is_bare && entry.file.path.ends_with(SHARED_SETTINGS) && !entry.file.is_users).then(|| {
        Finding::remark(
            "in Copilot CLI, this entry denies every tool to a teammate who has no workgate",
            "workgate init claude --shared",
        )
    })
}

fn launcher() -> Launcher {
    Launcher::on_windows(Launcher::Direct)
}

fn user_folder() -> PathBuf {
    platform::path_variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| platform::home().join(".claude"))
}

fn user_settings() -> PathBuf {
    user_folder().join("settings.json")
}

/// Returns a folder from the strongest settings that name it.
fn configured_folder(key: &str, checkout: &Path) -> Option<PathBuf> {
    let strongest_first = [
        checkout.join(PERSONAL_SETTINGS),
        checkout.join(SHARED_SETTINGS),
        user_settings(),
    ];
    let folder = strongest_first.iter().find_map(|path| {
        let settings = settings::read_json(path, Syntax::Plain).ok()?;
        settings[key].as_str().map(PathBuf::from)
    })?;
    Some(match folder.strip_prefix("~") {
        Ok(in_home) => platform::home().join(in_home),
        Err(_) => checkout.join(folder),
    })
}

/// Says whether a folder is one for memory. Memory is Markdown, so a folder that the settings name
/// exempts nothing else.
fn holds_memory(folder: &Path, checkout: &Path) -> bool {
    let agents = [".claude/agent-memory", ".claude/agent-memory-local"];
    let configured = configured_folder("autoMemoryDirectory", checkout);
    let configured = configured.filter(|memory| !checkout.starts_with(memory));
    let mut all = agents
        .map(|memory| checkout.join(memory))
        .into_iter()
        .chain(configured);
    all.any(|memory| folder.starts_with(memory))
}

fn holds_plans(folder: &Path, checkout: &Path, planning: bool) -> bool {
    let configured = configured_folder("plansDirectory", checkout);
    match configured {
        Some(plans) => plans == folder && (planning || folder != checkout),
        // A flag or a policy can set it too, out of the hook's sight. Plan mode is the only sign.
        None => planning && folder.ends_with("plans"),
    }
}

fn tokens_in(usage: &Value) -> Option<u64> {
    let parts = [
        "input_tokens",
        "cache_creation_input_tokens",
        "cache_read_input_tokens",
        "output_tokens",
    ];
    let counts = parts.iter().filter_map(|part| usage[part].as_u64());
    counts.reduce(u64::saturating_add)
}

/// Reads the settings that Claude Code loads when it starts in `start`, the strongest first.
fn loaded(project: &Project, start: &Path) -> Vec<File> {
    let paths = vec![
        start.join(PERSONAL_SETTINGS),
        project.root.join(PERSONAL_SETTINGS),
        start.join(SHARED_SETTINGS),
        user_settings(),
    ];
    settings::load(paths, &user_folder(), |path| {
        let json = settings::read_json(path, Syntax::Plain)?;
        settings::check_shape(&json, TEMPLATE)?;
        check_types(&json)?;
        Ok(json)
    })
}

type HasType = fn(&Value) -> bool;

/// The types of the common settings. One wrongly typed setting voids the whole file.
#[rustfmt::skip]
const TYPES: [(&str, HasType, &str); 5] = [
    ("an object", Value::is_object,
        "permissions env sandbox enabledPlugins statusLine attribution"),
    ("a list", Value::is_array,
        "permissions.allow permissions.deny permissions.ask permissions.additionalDirectories"),
    ("a string", Value::is_string,
        "model outputStyle apiKeyHelper plansDirectory language permissions.defaultMode"),
    ("true or false", Value::is_boolean,
        "disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers \
         sandbox.enabled"),
    ("a number", Value::is_number,
        "cleanupPeriodDays"),
];

fn check_types(settings: &Value) -> Result<()> {
    for (type_name, has_type, keys) in TYPES {
        for key in keys.split(' ') {
            let value = settings.pointer(&format!("/{}", key.replace('.', "/")));
            ensure!(value.is_none_or(has_type), "`{key}` must be {type_name}");
        }
    }
    Ok(())
}
