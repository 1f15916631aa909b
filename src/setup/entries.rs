//! workgate's own entries in a settings file: recognising, adding and removing them.

use super::edit::{Edit, Settings};
use crate::model::call::Harness;
use crate::platform;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Never `off` or `uninstall`: those stay behind the harness's permission prompt.
const ALLOWED: [&str; 10] = [
    "start", "end", "park", "note", "scope", "resume", "status", "log", "show", "explain",
];

/// Each event, with its one group of one handler.
pub fn template(harness: Harness) -> serde_json::Map<String, Value> {
    let text = match harness {
        Harness::Claude => include_str!("../../hooks/claude.json"),
        Harness::Codex => include_str!("../../hooks/codex.json"),
        Harness::Gemini => include_str!("../../hooks/gemini.json"),
    };
    let mut file: Value = serde_json::from_str(text).expect("the files in hooks/ are JSON");
    std::mem::take(
        file["hooks"]
            .as_object_mut()
            .expect("the files in hooks/ have hooks"),
    )
}

/// The words of a handler that runs `workgate hook` and nothing else.
pub fn own_words(handler: &Value) -> Option<Vec<String>> {
    let command = handler["command"].as_str()?;
    let words = match handler["args"].as_array() {
        Some(args) => [Some(command)]
            .into_iter()
            .chain(args.iter().map(Value::as_str))
            .map(|word| word.map(String::from))
            .collect::<Option<_>>()?,
        None => shell_words::split(command.trim_end_matches(" || exit 1")).ok()?,
    };
    let [program, subcommand, rest @ ..] = &words[..] else {
        return None;
    };
    let is_plain = |word: &String| !word.contains([';', '&', '|', '<', '>', '`', '$']);
    (is_own_program(program) && subcommand == "hook" && rest.iter().all(is_plain)).then_some(words)
}

fn is_own_program(program: &str) -> bool {
    Path::new(program).ends_with("workgate")
        || std::env::current_exe().is_ok_and(|own| own == Path::new(program))
}

fn is_own(handler: &Value) -> bool {
    own_words(handler).is_some()
}

fn is_own_rule(rule: &Value) -> bool {
    let command = rule
        .as_str()
        .and_then(|rule| rule.strip_prefix("Bash(")?.strip_suffix(" *)"));
    let words = command
        .and_then(|command| shell_words::split(command).ok())
        .unwrap_or_default();
    matches!(&words[..], [program, command] if is_own_program(program) && ALLOWED.contains(&command.as_str()))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn has_own(settings: &Value) -> bool {
    let events = settings["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|events| events.values());
    events
        .flat_map(items)
        .flat_map(|group| items(&group["hooks"]))
        .any(is_own)
}

/// An entry that is already there is updated where it stands, as Codex ties trust to an entry's position.
pub fn add(
    settings: &mut Value,
    harness: Harness,
    program: &str,
    spellings: &[String],
) -> Result<()> {
    for (event, mut wanted) in template(harness) {
        let mut wanted = wanted[0].take();
        let command = wanted["hooks"][0]["command"]
            .as_str()
            .unwrap_or_default()
            .replacen("workgate", program, 1);
        wanted["hooks"][0]["command"] = json!(command);
        let mut wanted = Some(wanted);
        let groups = list_at(settings, "hooks", &event)?;
        groups.retain_mut(|group| {
            let matches_all = matches!(group["matcher"].as_str(), None | Some("" | "*"));
            let Some(handlers) = group
                .get_mut("hooks")
                .and_then(Value::as_array_mut)
                .filter(|it| it.iter().any(is_own))
            else {
                return true;
            };
            if handlers.iter().all(is_own) {
                return wanted.take().map(|wanted| *group = wanted).is_some();
            }
            handlers.retain_mut(|handler| {
                !is_own(handler)
                    || wanted
                        .take_if(|_| matches_all)
                        .map(|mut wanted| *handler = wanted["hooks"][0].take())
                        .is_some()
            });
            true
        });
        groups.extend(wanted);
    }
    if harness == Harness::Claude {
        let rules = list_at(settings, "permissions", "allow")?;
        let wanted: Vec<Value> = spellings
            .iter()
            .flat_map(|program| {
                ALLOWED.map(|command| json!(format!("Bash({program} {command} *)")))
            })
            .collect();
        rules.retain(|rule| !is_own_rule(rule) || wanted.contains(rule));
        let missing: Vec<Value> = wanted
            .into_iter()
            .filter(|rule| !rules.contains(rule))
            .collect();
        rules.extend(missing);
    }
    Ok(())
}

fn list_at<'v>(settings: &'v mut Value, section: &str, key: &str) -> Result<&'v mut Vec<Value>> {
    let table = settings
        .as_object_mut()
        .and_then(|settings| settings.entry(section).or_insert(json!({})).as_object_mut());
    let list = table
        .with_context(|| format!("`{section}` is not an object"))?
        .entry(key)
        .or_insert(json!([]));
    list.as_array_mut()
        .with_context(|| format!("`{section}.{key}` is not a list"))
}

/// Says whether any other hook changed its position.
pub fn remove(settings: &mut Value, kept: &Kept) -> bool {
    let mut others_moved = false;
    for section in ["hooks", "permissions"] {
        let Some(table) = settings
            .get_mut(section)
            .and_then(Value::as_object_mut)
            .filter(|table| !table.is_empty())
        else {
            continue;
        };
        table.retain(|key, list| {
            let Some(list) = list.as_array_mut().filter(|list| !list.is_empty()) else {
                return true;
            };
            let mut removed_one = false;
            list.retain_mut(
                |item| match item.get_mut("hooks").and_then(Value::as_array_mut) {
                    Some(handlers) if !handlers.is_empty() => {
                        others_moved |= removed_one
                            || handlers
                                .iter()
                                .skip_while(|it| !is_own(it))
                                .any(|it| !is_own(it));
                        handlers.retain(|handler| !is_own(handler));
                        removed_one |= handlers.is_empty();
                        !handlers.is_empty()
                    }
                    _ => key != "allow" || !is_own_rule(item) || kept.rules.contains(item),
                },
            );
            !list.is_empty() || kept.empty.contains(&format!("{section}.{key}"))
        });
        if table.is_empty() && !kept.empty.iter().any(|name| name == section) {
            settings
                .as_object_mut()
                .map(|settings| settings.shift_remove(section));
        }
    }
    others_moved
}

/// What was in a file before `init`, and would look to `uninstall` like `init`'s doing. There is seldom any.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// The file existed, with nothing in it.
    pub file: bool,
    empty: Vec<String>,
    rules: Vec<Value>,
}

impl Kept {
    pub fn of(settings: &Settings) -> Self {
        let json = &settings.json;
        let mut empty = Vec::new();
        for (section, table) in ["hooks", "permissions"]
            .iter()
            .filter_map(|&name| Some((name, json[name].as_object()?)))
        {
            empty.extend(table.is_empty().then(|| section.to_owned()));
            empty.extend(
                table
                    .iter()
                    .filter(|(_, list)| **list == json!([]))
                    .map(|(key, _)| format!("{section}.{key}")),
            );
        }
        let rules = items(&json["permissions"]["allow"])
            .iter()
            .filter(|rule| is_own_rule(rule))
            .cloned()
            .collect();
        Self {
            file: settings.text.is_some() && *json == json!({}),
            empty,
            rules,
        }
    }

    fn path(settings: &Path) -> Option<PathBuf> {
        Some(platform::user_state()?.join(format!(
            "setup/{}.json",
            crate::model::digest(&[&settings.to_string_lossy()])
        )))
    }

    pub fn record(&self, settings: &Path) -> Result<Option<Edit>> {
        let after = (*self != Self::default())
            .then(|| format!("{:#}\n", json!({"version": 1, "kept": self})));
        Self::path(settings)
            .map(|path| {
                Ok(Edit {
                    after,
                    ..Edit::unchanged(&path)?
                })
            })
            .transpose()
    }

    /// With the edit that forgets it.
    pub fn recall(settings: &Path) -> Result<(Self, Option<Edit>)> {
        let forget = Self::default().record(settings)?;
        let stored = forget
            .as_ref()
            .and_then(|edit| serde_json::from_str::<Value>(edit.before.as_ref()?).ok());
        Ok((
            stored
                .and_then(|stored| Self::deserialize(&stored["kept"]).ok())
                .unwrap_or_default(),
            forget,
        ))
    }
}
