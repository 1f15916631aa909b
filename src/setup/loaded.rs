//! What a harness would load when started in a folder, and what would make it skip workgate's hook.

use super::edit::Settings;
use super::entries::{self, items};
use super::{Reach, settings_file};
use crate::model::call::Harness;
use crate::platform;
use crate::repo::project::Project;
use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct File {
    pub path: PathBuf,
    /// An error if the harness would ignore the file.
    pub json: Result<Value>,
    pub is_users: bool,
}

/// One of workgate's own handlers.
pub struct Entry<'f> {
    pub file: &'f File,
    pub group: &'f Value,
    pub handler: &'f Value,
    pub position: (usize, usize),
}

/// The files that exist, the strongest first.
pub fn files(harness: Harness, project: &Project, start: &Path) -> Vec<File> {
    let own = |reach| settings_file(harness, reach, project);
    let mut paths = match harness {
        Harness::Claude => {
            vec![
                start.join(".claude/settings.local.json"),
                own(Reach::Personal),
                start.join(".claude/settings.json"),
            ]
        }
        Harness::Codex => {
            let below_root = start.ancestors().take_while(|folder| {
                folder.starts_with(&project.checkout) && *folder != project.checkout
            });
            below_root
                .map(|folder| folder.join(".codex/hooks.json"))
                .chain([own(Reach::Personal)])
                .collect()
        }
        Harness::Gemini => vec![start.join(".gemini/settings.json")],
    };
    paths.push(own(Reach::User));
    paths.dedup();
    let with_toml = |path: PathBuf| {
        [
            (harness == Harness::Codex).then(|| path.with_file_name("config.toml")),
            Some(path),
        ]
    };
    let paths = paths
        .into_iter()
        .flat_map(with_toml)
        .flatten()
        .filter(|path| path.exists());
    paths
        .map(|path| File {
            json: read(harness, &path),
            is_users: path.parent() == own(Reach::User).parent(),
            path,
        })
        .collect()
}

fn read(harness: Harness, path: &Path) -> Result<Value> {
    let text = || anyhow::Ok(platform::read_text(path)?.unwrap_or_default());
    let json = match path
        .extension()
        .is_some_and(|extension| extension == "toml")
    {
        true => {
            return toml::from_str(&text()?)
                .map_err(|error| anyhow::anyhow!("not valid TOML: {}", error.message()));
        }
        // Gemini CLI allows comments.
        false if harness == Harness::Gemini => {
            serde_json::from_reader(json_comments::StripComments::new(text()?.as_bytes()))
                .context("not valid JSON")?
        }
        false => {
            Settings::read(path)
                .map_err(|error| anyhow::anyhow!("not valid JSON: {}", error.root_cause()))?
                .json
        }
    };
    let has_mark = encoding_rs::Encoding::for_bom(&std::fs::read(path)?).is_some();
    ensure!(
        harness == Harness::Claude || !has_mark,
        "it starts with a byte-order mark; save it as plain UTF-8"
    );
    let mut keys = json.as_object().into_iter().flat_map(|table| table.keys());
    if let Some(key) = keys
        .find(|key| harness == Harness::Codex && !["hooks", "description"].contains(&key.as_str()))
    {
        bail!("Codex allows only `hooks` and `description` at the top, and this has `{key}`");
    }
    check_hooks(&json["hooks"], harness)?;
    if harness == Harness::Claude {
        check_types(&json)?;
    }
    Ok(json)
}

fn check_hooks(hooks: &Value, harness: Harness) -> Result<()> {
    ensure!(
        hooks.is_null() || hooks.is_object(),
        "`hooks` is not an object"
    );
    for event in entries::template(harness)
        .keys()
        .filter(|event| !hooks[event].is_null())
    {
        let handlers_fit = |group: &Value| {
            items(&group["hooks"]).iter().all(|it| {
                it["type"].is_string() && (it["timeout"].is_null() || it["timeout"].is_number())
            })
        };
        let fits = |group: &Value| {
            group["hooks"].is_array()
                && handlers_fit(group)
                && (group["matcher"].is_null() || group["matcher"].is_string())
        };
        ensure!(
            hooks[event]
                .as_array()
                .is_some_and(|groups| groups.iter().all(fits)),
            "an entry under `hooks.{event}` has the wrong shape"
        );
    }
    Ok(())
}

/// One wrongly typed setting voids the whole file for Claude Code. These are the common ones.
fn check_types(settings: &Value) -> Result<()> {
    type Test = fn(&Value) -> bool;
    let expected: [(&str, Test, &str); 5] = [
        (
            "an object",
            Value::is_object,
            "permissions env sandbox enabledPlugins statusLine attribution",
        ),
        (
            "a list",
            Value::is_array,
            "permissions/allow permissions/deny permissions/ask permissions/additionalDirectories",
        ),
        (
            "a string",
            Value::is_string,
            "model outputStyle apiKeyHelper plansDirectory language permissions/defaultMode",
        ),
        (
            "true or false",
            Value::is_boolean,
            "disableAllHooks includeCoAuthoredBy alwaysThinkingEnabled enableAllProjectMcpServers sandbox/enabled",
        ),
        ("a number", Value::is_number, "cleanupPeriodDays"),
    ];
    for (kind, fits, keys) in expected {
        if let Some(key) = keys.split(' ').find(|key| {
            settings
                .pointer(&format!("/{key}"))
                .is_some_and(|value| !fits(value))
        }) {
            bail!("`{}` must be {kind}", key.replace('/', "."));
        }
    }
    Ok(())
}

pub fn entries<'f>(files: &'f [File], event: &str) -> Vec<Entry<'f>> {
    let mut found = Vec::new();
    for (file, json) in files
        .iter()
        .filter_map(|file| Some((file, file.json.as_ref().ok()?)))
    {
        for (at, group) in items(&json["hooks"][event]).iter().enumerate() {
            let own = items(&group["hooks"])
                .iter()
                .enumerate()
                .filter(|(_, handler)| entries::own_words(handler).is_some());
            found.extend(own.map(|(index, handler)| Entry {
                file,
                group,
                handler,
                position: (at, index),
            }));
        }
    }
    found
}

/// The value of a setting in the strongest file that has it.
pub fn setting<'f>(files: &'f [File], pointer: &str) -> Option<(&'f Value, &'f Path)> {
    files.iter().find_map(|file| {
        Some((
            file.json.as_ref().ok()?.pointer(pointer)?,
            file.path.as_path(),
        ))
    })
}

pub fn has_plugin(files: &[File]) -> bool {
    let tables = files
        .iter()
        .filter_map(|file| file.json.as_ref().ok())
        .flat_map(|json| [&json["enabledPlugins"], &json["plugins"]]);
    let mut plugins = tables.filter_map(Value::as_object).flatten();
    plugins
        .find(|(name, _)| name.starts_with("workgate@"))
        .is_some_and(|(_, plugin)| *plugin != false && plugin["enabled"] != false)
}

impl Entry<'_> {
    /// Whether it is in a position to refuse a call to this tool.
    pub fn gates(&self, tool: &str) -> bool {
        let names = if tool == "apply_patch" {
            &["apply_patch", "Edit", "Write"]
        } else {
            std::slice::from_ref(&tool)
        };
        let matches = match self.group["matcher"].as_str().unwrap_or_default() {
            "" | "*" => true,
            plain
                if plain
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_|,".contains(c)) =>
            {
                plain.split(['|', ',']).any(|name| names.contains(&name))
            }
            pattern => Regex::new(pattern)
                .is_ok_and(|pattern| names.iter().any(|name| pattern.is_match(name))),
        };
        matches && self.handler["async"] != true && self.handler["if"].is_null()
    }
}
