//! Codex.

mod calls;
mod shell;
mod trust;

use super::checkup::Checkup;
use super::common::call_key;
use super::settings::{self, File};
use super::{
    Check, Finding, Harness, HookFile, Installation, Launch, Launcher, Level, Merge, Object,
    OwnFile, Payload, Profile, Syntax, Usage, transcript,
};
use crate::model::call::{Abilities, Call, Dialect, Logged, Tool};
use crate::model::digest;
use crate::platform;
use crate::repo::layout::GitFolders;
use crate::repo::project::Project;
use crate::repo::resolve::resolve;
use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use trust::Trust;

const PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    session_variable: Some("CODEX_SESSION_ID"),
    folder_argument: Some("workdir"),
    harmless_tools: "view_image web_search update_plan get_goal list_mcp_resources \
        list_mcp_resource_templates read_mcp_resource list_agent_models request_user_input \
        request_user_input_async send_message_to_user_async spawn_agent send_input wait_agent \
        close_agent resume_agent interrupt_agent list_agents followup_task send_message sleep wait",
    abilities: Abilities {
        tells_before_tool: true,
        // Nothing follows a command that outlives its call, unless the model comes back for it.
        reports_every_call: false,
    },
};
/// The entries that `init` adds. Trust is tied to an entry's exact text, so a change here makes
/// every user grant it again. That is why these entries alone have no fallback.
const TEMPLATE: &str = include_str!("../../../hooks/codex.json");
/// The text of a file that only makes `.codex/` exist. In a linked worktree, the main checkout's
/// hooks load only if the worktree has that folder.
const PLACEHOLDER: &str = "\
# Added by workgate init: Codex loads the hooks here only if this folder exists.
/.gitignore
";

const REQUIREMENTS: &str = "/etc/codex/requirements.toml";

pub struct Codex;

impl Harness for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn shares_names(&self) -> bool {
        true
    }

    fn recognises(&self, payload: &Payload) -> bool {
        let tool = payload.text("tool_name").unwrap_or_default();
        payload.has("turn_id")
            || payload.raw("transcript_path").contains("/rollout-")
            || ["apply_patch", "exec_command", "shell", "shell_command"].contains(&tool.as_str())
    }

    fn dialect(&self, payload: &Payload) -> Dialect {
        shell::dialect(payload)
    }

    /// Says whether a tool is harmless, once the namespace that is glued to its name is taken off.
    fn is_harmless(&self, name: &str) -> bool {
        let namespaces = ["multi_agent_v1", "collaboration", "clock"];
        let own_name = namespaces
            .iter()
            .find_map(|namespace| name.strip_prefix(namespace));
        PROFILE.lists_as_harmless(own_name.unwrap_or(name))
    }

    /// Reads a tool call. Current versions send only `Bash` and `apply_patch {command}`, and older
    /// ones the other shapes.
    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        match name {
            "apply_patch" => {
                let patch = input.text("command").or_else(|| input.text("input"));
                patch.map(Tool::Patch)
            }
            "exec_command" => input.shell_tool("cmd", call.dialect, false),
            "Bash" | "shell" | "shell_command" => input.shell_tool("command", call.dialect, false),
            _ => None,
        }
    }

    fn complete(&self, payload: &Payload, call: &mut Call) {
        // A patch in a shell heredoc comes again as a call of its own, which alone is reported.
        let outer = payload.text("parent_tool_use_id");
        call.part_of = outer.map(|id| call_key(&call.session, &id));
        let tool = payload.text("tool_name").unwrap_or_default();
        // The newer `followup_task` has a task's name for its target, which no call of the child
        // has.
        if tool.ends_with("send_input") {
            call.delegates_to = payload.tool_input.text("target");
        }
    }

    fn sandbox_temp_folders(&self) -> Vec<PathBuf> {
        vec!["/tmp".into()]
    }

    /// Returns the hook's own folder. `cwd` follows a command's `workdir` anywhere, while the hook
    /// runs in the session's folder.
    fn project_folder(&self, payload: &Payload) -> Option<PathBuf> {
        payload.text("turn_id").map(|_| platform::working_folder())
    }

    fn subagent(&self, call: &Call) -> Option<String> {
        call.agent.clone().or_else(|| {
            let transcript = call.transcript.as_ref()?;
            has_parent_thread(transcript).then(|| digest(&[&transcript.to_string_lossy()]))
        })
    }

    fn usage(&self, line: &Value) -> Usage {
        let mut usage = Usage::default();
        let payload = &line["payload"];
        if line["type"] == "turn_context" {
            usage.model = payload["model"].as_str().map(String::from);
        } else if line["type"] == "event_msg" && payload["type"] == "token_count" {
            usage.tokens = payload["info"]["last_token_usage"]["total_tokens"].as_u64();
            usage.window = payload["info"]["model_context_window"].as_u64();
        }
        usage
    }

    fn logged(&self, transcript: &Path, _agent: Option<&str>, id: &str) -> Logged {
        calls::logged(transcript, id)
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        let (folder, worktrees) = match level {
            Level::User => (user_folder(), Vec::new()),
            Level::Personal | Level::Shared => (
                hooks_root(project).join(".codex"),
                dependent_worktrees(project),
            ),
        };
        let advice = vec![
            "Codex skips a hook that you have not trusted, without a word. Start codex here, and \
             trust the folder and the hooks when it asks (or later, with /hooks).",
        ];
        Installation {
            hook: HookFile::Merged(hooks_in(&folder)),
            stand_in: (level != Level::User).then(|| hooks_in(&user_folder())),
            placeholders: worktrees
                .iter()
                .map(|worktree| placeholder_in(worktree))
                .collect(),
            advice,
            if_others_move: Some(
                "Other Codex hooks have moved up, so Codex will ask you to trust them again.",
            ),
        }
    }

    /// Says whether this is a worktree that lacks the `.codex/` that loads the project's hook.
    /// `codex --worktree` makes a checkout with no `.codex/`, unless that is committed.
    fn needs_stand_in(&self, project: &Project) -> bool {
        project.checkout != hooks_root(project)
            && !project.checkout.join(".codex").is_dir()
            && settings::read_text(&hooks_in(&hooks_root(project).join(".codex")).path)
                .is_ok_and(|text| text.contains("workgate") && text.contains(" hook codex"))
    }

    fn examine(&self, project: &Project, start: &Path) -> Vec<Check> {
        let files = loaded(project, start);
        let has_plugin = settings::has_plugin(&files, "plugins");
        let mut checkup = Checkup::new(&PROFILE, TEMPLATE, &files, has_plugin);
        checkup.ignored_files(is_config);
        if !checkup.is_set_up() {
            return checkup.not_set_up(&loaded(project, &project.checkout));
        }

        checkup.master_switch("/features/hooks", false);
        checkup.master_switch("/features/codex_hooks", false);
        if allows_only_managed_hooks() {
            let message = format!("{REQUIREMENTS} allows only managed hooks");
            checkup.add(Finding::problem(
                message,
                "ask your administrator to add workgate's",
            ));
        }
        if checkup
            .gates
            .iter()
            .any(|entry| !entry.handler["args"].is_null())
        {
            let message = "Codex ignores a hook's `args`, so it starts workgate with none";
            checkup.add(Finding::problem(message, checkup.init_command()));
        }

        let trust = Trust::of(&files);
        if checkup.is_only_in_project() {
            check_worktrees(&mut checkup, project, &files, &trust);
        }
        checkup.entries(launcher(), |entry| {
            Some(trust.in_entry(entry, hooks_root(project)))
        });
        if has_plugin {
            checkup.plugin();
            checkup.add(trust.in_plugin());
        } else {
            checkup.coverage(&[&["Bash"], &["apply_patch", "Edit", "Write"]], &['|']);
            if let Some(finding) = trust.in_other_events(&files) {
                checkup.add(finding);
            }
        }
        checkup.checks
    }
}

fn placeholder_in(worktree: &Path) -> OwnFile {
    OwnFile {
        path: worktree.join(".codex/.gitignore"),
        text: PLACEHOLDER.into(),
    }
}

fn hooks_in(folder: &Path) -> Merge {
    Merge {
        path: folder.join("hooks.json"),
        template: TEMPLATE,
        syntax: Syntax::Plain,
        launcher: launcher(),
        allow_rules: None,
    }
}

/// Returns the launcher for the account's shell, in which Codex runs hooks.
fn launcher() -> Launcher {
    if platform::is_accounts_shell_powershell() {
        Launcher::PowerShell
    } else {
        Launcher::Sh
    }
}

fn user_folder() -> PathBuf {
    match platform::path_variable("CODEX_HOME") {
        // Trust is kept under the path that a link leads to.
        Some(named) => resolve(&named),
        None => platform::home().join(".codex"),
    }
}

/// Returns the folder from which a linked worktree takes its hooks and its trust: the one whose
/// `.git` is the common one. That is the main checkout, or in a `.bare` layout, the folder above
/// the worktrees.
fn hooks_root(project: &Project) -> &Path {
    let above_bare = project.git.as_ref().and_then(|git| {
        let above = git.common.parent().filter(|_| git.main_top().is_none())?;
        let is_top = git.is_linked_worktree() && GitFolders::of(above)?.own == git.common;
        is_top.then_some(above)
    });
    above_bare.unwrap_or(&project.root)
}

/// Returns the worktrees that take their hooks from another folder.
fn dependent_worktrees(project: &Project) -> Vec<PathBuf> {
    let worktrees = project.linked_worktrees();
    let has_its_own = worktrees
        .iter()
        .any(|worktree| worktree == hooks_root(project));
    if has_its_own { Vec::new() } else { worktrees }
}

/// Says whether a transcript is a subagent's. A child thread names its parent in line 1. Later
/// lines may repeat the parent's own header.
fn has_parent_thread(transcript: &Path) -> bool {
    let line = transcript::first_line(transcript).unwrap_or_default();
    if !line.contains("parent_thread_id") {
        return false;
    }
    let header: Value = serde_json::from_str(&line).unwrap_or_default();
    let payload = &header["payload"];
    payload["parent_thread_id"].is_string()
        || payload["source"]["subagent"]["thread_spawn"]["parent_thread_id"].is_string()
}

fn is_config(path: &Path) -> bool {
    path.ends_with("config.toml")
}

/// Reads the settings that Codex loads when it starts in `start`, the strongest first.
fn loaded(project: &Project, start: &Path) -> Vec<File> {
    let below_root = start
        .ancestors()
        .take_while(|folder| folder.starts_with(&project.checkout) && *folder != project.checkout);
    let mut folders: Vec<PathBuf> = below_root.map(|folder| folder.join(".codex")).collect();
    folders.extend([hooks_root(project).join(".codex"), user_folder()]);
    folders.dedup();
    let paths = folders
        .iter()
        .flat_map(|folder| [folder.join("config.toml"), folder.join("hooks.json")])
        .collect();
    settings::load(paths, &user_folder(), read)
}

fn read(path: &Path) -> Result<Value> {
    if is_config(path) {
        let config = toml::from_str(&settings::read_text(path)?);
        return config.map_err(|error| anyhow!("not valid TOML: {}", error.message()));
    }
    let json = settings::read_json(path, Syntax::Plain)?;
    settings::check_no_byte_order_mark(path)?;
    for (key, _) in json.as_object().into_iter().flatten() {
        ensure!(
            key == "hooks" || key == "description",
            "Codex allows only `hooks` and `description` at the top, and this has `{key}`"
        );
    }
    settings::check_shape(&json, TEMPLATE)?;
    Ok(json)
}

fn allows_only_managed_hooks() -> bool {
    let text = settings::read_text(Path::new(REQUIREMENTS)).unwrap_or_default();
    let requirements: Value = toml::from_str(&text).unwrap_or_default();
    requirements["allow_managed_hooks_only"] == true
}

/// Reports the worktrees in which the project's hook is not loaded, unless a trusted stand-in
/// covers them.
fn check_worktrees(checkup: &mut Checkup, project: &Project, files: &[File], trust: &Trust) {
    let stand_ins = settings::entries(files, "PreToolUse", Launch::is_stand_in);
    if stand_ins
        .iter()
        .any(|entry| trust.has(entry, "pre_tool_use"))
    {
        return;
    }

    let is_personal = !checkup.init_command().ends_with("--shared");
    if is_personal {
        let fix = if stand_ins.is_empty() {
            checkup.init_command()
        } else {
            "start codex, and trust the hooks in your own settings with /hooks".into()
        };
        checkup.add(Finding::remark(
            "the worktrees that Codex makes, as with --worktree, are not gated",
            fix,
        ));
    }

    for worktree in dependent_worktrees(project) {
        if worktree.join(".codex").is_dir() {
            continue;
        }
        let message = format!(
            "the hook is not loaded in the worktree {}, which has no .codex/",
            worktree.display()
        );
        let finding = Finding::problem(message, checkup.init_command());
        checkup.add(finding.only_if(worktree == project.checkout));
    }
}
