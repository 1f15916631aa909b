//! Adding workgate's entries to someone else's settings, and taking them out again.

use super::preexisting::Preexisting;
use crate::harness::settings::{self, items};
use crate::harness::{AllowRules, Merge, STAND_IN};
use anyhow::{Context, Result};
use serde_json::{Value, json};

/// The commands that an agent may run without a prompt. What changes the person's files or switches
/// the gate stays behind the harness's own prompt.
const ALLOWED_COMMANDS: [&str; 15] = [
    "start", "end", "park", "note", "scope", "resume", "status", "log", "show", "explain", "diff",
    "blame", "history", "move", "retitle",
];

fn is_own(handler: &Value) -> bool {
    settings::own_launch(handler).is_some()
}

/// Says whether an allow rule is one that `init` writes.
pub fn is_own_rule(rule: &Value, form: AllowRules) -> bool {
    let command = form.prefixes.iter().find_map(|prefix| {
        rule.as_str()?
            .strip_prefix(prefix)?
            .strip_suffix(form.suffix)
    });
    let words = shell_words::split(command.unwrap_or_default()).unwrap_or_default();
    let [program, command] = &words[..] else {
        return false;
    };
    settings::is_own_program(program) && ALLOWED_COMMANDS.contains(&command.as_str())
}

pub fn has_own_entries(settings: &Value) -> bool {
    handlers(settings).any(is_own)
}

/// Says whether the settings have entries of ours that are no stand-ins.
pub fn has_hook(settings: &Value) -> bool {
    handlers(settings)
        .filter_map(settings::own_launch)
        .any(|launch| !launch.is_stand_in())
}

/// Says whether an entry names `program` as the first to try.
pub fn runs(settings: &Value, program: &str) -> bool {
    let mut launches = handlers(settings).filter_map(settings::own_launch);
    launches.any(|launch| launch.words[0] == program)
}

fn handlers(settings: &Value) -> impl Iterator<Item = &Value> {
    let events = settings["hooks"].as_object().into_iter().flatten();
    let groups = events.flat_map(|(_, groups)| items(groups));
    groups.flat_map(|group| items(&group["hooks"]))
}

/// Adds entries that run `program`, and allow rules for the `spellings` in which an agent may type
/// it.
pub fn add(settings: &mut Value, merge: &Merge, program: &str, spellings: &[String]) -> Result<()> {
    for (event, mut groups) in merge.events() {
        let mut group = groups[0].take();
        merge.launcher.aim(&mut group["hooks"][0], program);
        place_group(list_at(settings, "hooks", &event)?, group);
    }
    if let Some(form) = merge.allow_rules {
        add_rules(list_at(settings, form.section, form.key)?, form, spellings);
    }
    Ok(())
}

/// Adds entries that run `program` as a stand-in.
pub fn add_stand_ins(settings: &mut Value, merge: &Merge, program: &str) -> Result<()> {
    for (event, mut groups) in merge.events() {
        let handler = &mut groups[0]["hooks"][0];
        handler["command"] = format!(
            "{} {STAND_IN}",
            handler["command"].as_str().unwrap_or_default()
        )
        .into();
        merge.launcher.aim(handler, program);
        place_group(list_at(settings, "hooks", &event)?, groups[0].take());
    }
    Ok(())
}

/// Puts our group among an event's groups. An entry that is already there is updated where it
/// stands, as trust can be tied to its position.
fn place_group(groups: &mut Vec<Value>, ours: Value) {
    let mut unplaced = Some(ours);
    groups.retain_mut(|group| {
        let handlers = items(&group["hooks"]);
        if !handlers.iter().any(is_own) {
            return true;
        }
        if !handlers.iter().all(is_own) {
            update_shared_group(group, &mut unplaced);
            return true;
        }
        let Some(ours) = unplaced.take() else {
            return false;
        };
        *group = ours;
        true
    });
    groups.extend(unplaced);
}

/// Updates or removes our handler in a group that has others' too. It can stay only if their
/// matcher takes every tool.
fn update_shared_group(group: &mut Value, unplaced: &mut Option<Value>) {
    let matches_all = matches!(group["matcher"].as_str(), None | Some("" | "*"));
    let Some(handlers) = group["hooks"].as_array_mut() else {
        return;
    };
    handlers.retain_mut(|handler| {
        if !is_own(handler) {
            return true;
        }
        let Some(mut ours) = unplaced.take_if(|_| matches_all) else {
            return false;
        };
        *handler = ours["hooks"][0].take();
        true
    });
}

fn add_rules(rules: &mut Vec<Value>, form: AllowRules, spellings: &[String]) {
    let suffix = form.suffix;
    let mut wanted = Vec::new();
    for prefix in form.prefixes {
        for program in spellings {
            for command in ALLOWED_COMMANDS {
                wanted.push(json!(format!("{prefix}{program} {command}{suffix}")));
            }
        }
    }
    rules.retain(|rule| !is_own_rule(rule, form) || wanted.contains(rule));
    wanted.retain(|rule| !rules.contains(rule));
    rules.extend(wanted);
}

fn list_at<'v>(settings: &'v mut Value, section: &str, key: &str) -> Result<&'v mut Vec<Value>> {
    let top = settings.as_object_mut().context("it is not an object")?;
    let table = top.entry(section).or_insert(json!({})).as_object_mut();
    let table = table.with_context(|| format!("`{section}` is not an object"))?;
    let list = table.entry(key).or_insert(json!([])).as_array_mut();
    list.with_context(|| format!("`{section}.{key}` is not a list"))
}

/// Removes our entries and rules, and says whether any other hook changed its position.
pub fn remove(settings: &mut Value, merge: &Merge, before: &Preexisting) -> bool {
    let mut others_moved = false;
    shrink_lists(settings, "hooks", before, |_, groups| {
        others_moved |= remove_handlers(groups);
    });
    if let Some(form) = merge.allow_rules {
        shrink_lists(settings, form.section, before, |key, rules| {
            if key == form.key {
                rules.retain(|rule| !is_own_rule(rule, form) || before.rules.contains(rule));
            }
        });
    }
    others_moved
}

/// Runs `shrink` on each list in a section. A list or section that this empties goes too, unless it
/// was there and empty before `init`.
fn shrink_lists(
    settings: &mut Value,
    section: &str,
    before: &Preexisting,
    mut shrink: impl FnMut(&str, &mut Vec<Value>),
) {
    let table = settings.get_mut(section).and_then(Value::as_object_mut);
    let Some(table) = table.filter(|table| !table.is_empty()) else {
        return;
    };
    table.retain(|key, list| {
        let Some(list) = list.as_array_mut().filter(|list| !list.is_empty()) else {
            return true;
        };
        shrink(key, list);
        !list.is_empty() || before.had_empty(&format!("{section}.{key}"))
    });
    if table.is_empty()
        && !before.had_empty(section)
        && let Some(top) = settings.as_object_mut()
    {
        top.shift_remove(section);
    }
}

/// Removes our handlers from an event's groups, and says whether any other changed its position.
fn remove_handlers(groups: &mut Vec<Value>) -> bool {
    let mut others_moved = false;
    let mut removed_a_group = false;
    groups.retain_mut(|group| {
        let handlers = group.get_mut("hooks").and_then(Value::as_array_mut);
        let Some(handlers) = handlers.filter(|handlers| !handlers.is_empty()) else {
            return true;
        };
        let mut from_ours_on = handlers.iter().skip_while(|handler| !is_own(handler));
        others_moved |= removed_a_group || from_ours_on.any(|handler| !is_own(handler));
        handlers.retain(|handler| !is_own(handler));
        removed_a_group |= handlers.is_empty();
        !handlers.is_empty()
    });
    others_moved
}
