//! OpenCode, versions 1 and 2, through the plugin `hooks/opencode.ts`.

use super::plugin::Plugin;
use super::{Check, Harness, Installation, Level, Object, Payload, Profile, common};
use crate::model::call::{Abilities, Call, Dialect, Event, Tool};
use crate::platform;
use crate::repo::layout::GitFolders;
use crate::repo::project::Project;
use serde_json::Value;
use std::path::{Path, PathBuf};

const PROFILE: Profile = Profile {
    name: "opencode",
    title: "OpenCode",
    session_variable: Some("OPENCODE_SESSION_ID"),
    folder_argument: Some("workdir"),
    harmless_tools: "read glob grep list lsp webfetch websearch codesearch question skill task \
        subagent todowrite plan_enter plan_exit execute invalid",
    abilities: Abilities {
        // The plugin holds the words until the tool's result.
        tells_before_tool: true,
        reports_every_call: true,
    },
};
const PLUGIN: Plugin = Plugin {
    profile: &PROFILE,
    source: include_str!("../../hooks/opencode.ts"),
};
const IN_PROJECT: &str = ".opencode/plugins/workgate.ts";

pub struct OpenCode;

impl Harness for OpenCode {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn dialect(&self, _payload: &Payload) -> Dialect {
        common::persons_dialect(&["SHELL"], Dialect::PowerShell)
    }

    /// Reads a tool call. Version 1 has `bash`, `filePath` and `apply_patch`. Only version 2
    /// expands `~`.
    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        match name {
            "write" | "edit" if input.has("filePath") => input.file_tool(name, "filePath"),
            "write" | "edit" => {
                let path = common::with_home_expanded(input.text("path")?);
                Some(Tool::file(name, path))
            }
            "apply_patch" => Some(patch(&input.text("patchText")?, |path| path)),
            "patch" => Some(patch(&input.text("patchText")?, common::with_home_expanded)),
            "bash" | "shell" => {
                input.shell_tool("command", call.dialect, input.is_true("background"))
            }
            _ => None,
        }
    }

    fn folder_of_call(&self, payload: &Payload) -> Option<String> {
        let folder = payload.tool_input.text(PROFILE.folder_argument?)?;
        match payload.text("tool_name")?.as_str() {
            "shell" => Some(common::with_home_expanded(folder)),
            "bash" => Some(folder),
            _ => None,
        }
    }

    fn is_harmless(&self, name: &str) -> bool {
        PROFILE.lists_as_harmless(name) || name.starts_with("opencode_")
    }

    fn is_mcp(&self, name: &str) -> bool {
        name.contains('_')
    }

    /// Joins a subagent's call to its parent, and drops its start and end, which the plugin cannot
    /// tell from a session's.
    fn complete(&self, payload: &Payload, call: &mut Call) {
        common::join_parent(payload, call);
        if call.agent.is_some() && matches!(call.event, Event::SessionStart | Event::SessionEnd) {
            call.event = Event::Other;
        }
    }

    fn owns_file(&self, file: &Path, checkout: &Path, _call: &Call) -> bool {
        let is_markdown = file.extension() == Some("md".as_ref());
        is_markdown && file.parent() == Some(&checkout.join(".opencode/plans"))
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        let path = match level {
            Level::User => users_plugin(),
            Level::Personal | Level::Shared => project.checkout.join(IN_PROJECT),
        };
        Installation::per_worktree(PLUGIN.hook(path), level)
    }

    /// Checks the plugins that OpenCode loads: those of each folder from `start` to the top of the
    /// worktree.
    fn examine(&self, project: &Project, start: &Path) -> Vec<Check> {
        let top = GitFolders::around(start).map_or(project.checkout.as_path(), |(top, _)| top);
        let folders = start
            .ancestors()
            .take_while(|folder| folder.starts_with(top));
        let loaded: Vec<PathBuf> = folders.map(|folder| folder.join(IN_PROJECT)).collect();
        PLUGIN.examine(&loaded, &users_plugin(), &project.checkout.join(IN_PROJECT))
    }

    fn sample_payload(&self, command: &str, folder: &Path) -> Value {
        common::sample_payload("PreToolUse", "shell", command, folder)
    }
}

/// Returns a patch with its headers in Codex's form, and their paths passed through `place`.
/// OpenCode allows any amount of space around a path, or none.
fn patch(text: &str, place: fn(String) -> String) -> Tool {
    let lines = text.lines().map(|line| match line.split_once(':') {
        Some((header, path)) if header.starts_with("*** ") => {
            format!("{header}: {}\n", place(path.trim().into()))
        }
        _ => format!("{line}\n"),
    });
    Tool::Patch(lines.collect())
}

/// Returns OpenCode's config folder, which is the same on every system.
fn user_folder() -> PathBuf {
    let config = platform::path_variable("XDG_CONFIG_HOME");
    config
        .unwrap_or_else(|| platform::home().join(".config"))
        .join("opencode")
}

fn users_plugin() -> PathBuf {
    user_folder().join("plugins/workgate.ts")
}
