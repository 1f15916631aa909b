//! Pi, through the plugin `hooks/pi.ts`.

use super::plugin::Plugin;
use super::{Check, Harness, Installation, Level, Object, Payload, Profile, Usage, common, trust};
use crate::model::call::{Abilities, Call, Dialect, Tool};
use crate::platform;
use crate::repo::project::Project;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use std::path::{Path, PathBuf};

const PROFILE: Profile = Profile {
    name: "pi",
    title: "Pi",
    session_variable: Some("PI_SESSION_ID"),
    folder_argument: None,
    harmless_tools: "read grep find ls codemode tool_search",
    abilities: Abilities {
        // The plugin holds the words until the tool's result.
        tells_before_tool: true,
        reports_every_call: true,
    },
};
const PLUGIN: Plugin = Plugin {
    profile: &PROFILE,
    source: include_str!("../../hooks/pi.ts"),
};
const IN_PROJECT: &str = ".pi/extensions/workgate.ts";

pub struct Pi;

impl Harness for Pi {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn dialect(&self, payload: &Payload) -> Dialect {
        match payload.text("tool_name").as_deref() {
            Some("powershell") => Dialect::PowerShell,
            _ => Dialect::Bash,
        }
    }

    fn tool(&self, name: &str, input: &Object, call: &Call) -> Option<Tool> {
        match name {
            "write" | "edit" => Some(Tool::file(name, corrected(&input.text("path")?))),
            "bash" | "powershell" => input.shell_tool("command", call.dialect, false),
            _ => None,
        }
    }

    fn usage(&self, line: &Value) -> Usage {
        let message = &line["message"];
        Usage {
            model: message["model"].as_str().map(String::from),
            tokens: message["usage"]["totalTokens"].as_u64(),
            window: None,
        }
    }

    fn user_folder(&self) -> PathBuf {
        user_folder()
    }

    fn installation(&self, level: Level, project: &Project) -> Installation {
        if level == Level::User {
            return PLUGIN.hook(users_plugin()).into();
        }
        Installation::per_worktree(PLUGIN.hook(project.checkout.join(IN_PROJECT)), level)
            .advising("Pi loads a project's plugins only if you trust it.")
    }

    fn examine(&self, project: &Project, start: &Path) -> Vec<Check> {
        let here = start.join(IN_PROJECT);
        let users = users_plugin();
        let needs_trust = here.exists() && !users.exists();
        let mut checks = PLUGIN.examine(&[here], &users, &project.checkout.join(IN_PROJECT));
        if needs_trust {
            checks.push(Check::Found(trust::finding(trusts(start), PROFILE.name)));
        }
        checks
    }

    fn sample_payload(&self, command: &str, folder: &Path) -> Value {
        common::sample_payload("PreToolUse", "bash", command, folder)
    }
}

/// Returns what Pi makes of a file's path, after the hook has run.
fn corrected(path: &str) -> String {
    let path = path.strip_prefix('@').unwrap_or(path);
    let path = path.replace(is_odd_space, " ");
    let Some(url) = path.strip_prefix("file://") else {
        return common::with_home_expanded(path);
    };
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let mut path = url.strip_prefix("localhost").unwrap_or(url);
    if platform::PATHS.is_windows {
        path = path.trim_start_matches('/');
    }
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// Says whether Pi turns this character into a plain space.
fn is_odd_space(c: char) -> bool {
    matches!(
        c,
        '\u{A0}' | '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}'
    )
}

fn user_folder() -> PathBuf {
    let named = platform::path_variable("PI_CODING_AGENT_DIR");
    named.unwrap_or_else(|| platform::home().join(".pi/agent"))
}

fn users_plugin() -> PathBuf {
    user_folder().join("extensions/workgate.ts")
}

/// Says whether Pi trusts a folder, or returns `None` if it would ask.
fn trusts(start: &Path) -> Option<bool> {
    let saved = trust::decisions_in(&user_folder().join("trust.json"));
    let decisions = saved.as_object().into_iter().flatten();
    let decisions =
        decisions.filter_map(|(folder, trusted)| Some((folder.into(), trusted.as_bool()?)));
    trust::nearest(decisions, start).or_else(|| {
        let settings = trust::decisions_in(&user_folder().join("settings.json"));
        match settings["defaultProjectTrust"].as_str()? {
            "always" => Some(true),
            "never" => Some(false),
            _ => None,
        }
    })
}
