//! Settings in the shape that most harnesses share, and workgate's own entries in them.
//!
//! ```text
//! {"hooks": {EVENT: [{"matcher": TOOLS, "hooks": [HANDLER, …]}, …]}}
//! ```

use super::{Launch, Syntax, installation};
use crate::model::path_rules::PathRules;
use crate::platform;
use anyhow::{Result, ensure};
use regex_lite::Regex;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// A file that a harness loads.
pub struct File {
    pub path: PathBuf,
    /// The file's contents, or an error if the harness would ignore it.
    pub json: Result<Value>,
    pub is_users: bool,
}

/// One of workgate's own handlers.
pub struct HookEntry<'f> {
    pub file: &'f File,
    pub group: &'f Value,
    pub handler: &'f Value,
    /// The index of the group among its event's, and of the handler in its group.
    pub position: (usize, usize),
}

impl HookEntry<'_> {
    /// Says whether this entry can refuse a tool that goes by any of these names.
    ///
    /// A matcher of plain names and `separators` is a list, and any other is a regular expression.
    pub fn gates(&self, names: &[&str], separators: &[char]) -> bool {
        let matcher = self.group["matcher"].as_str().unwrap_or_default();
        let is_list = !separators.is_empty()
            && matcher
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || separators.contains(&c));
        let matches = if matches!(matcher, "" | "*") {
            true
        } else if is_list {
            matcher.split(separators).any(|name| names.contains(&name))
        } else {
            Regex::new(matcher).is_ok_and(|regex| names.iter().any(|name| regex.is_match(name)))
        };
        matches && self.handler["async"] != true && self.handler["if"].is_null()
    }
}

/// Reads those of `paths` that exist. They come the strongest first.
pub fn load(
    mut paths: Vec<PathBuf>,
    user_folder: &Path,
    read: impl Fn(&Path) -> Result<Value>,
) -> Vec<File> {
    paths.dedup();
    paths.retain(|path| path.exists());
    let user_folders = [user_folder.to_owned(), user_folder.join("hooks")];
    let files = paths.into_iter().map(|path| File {
        json: read(&path),
        is_users: user_folders
            .iter()
            .any(|folder| path.parent() == Some(folder)),
        path,
    });
    files.collect()
}

/// Reads a text file. A missing one is empty.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(platform::read_text(path)?.unwrap_or_default())
}

pub fn read_json(path: &Path, syntax: Syntax) -> Result<Value> {
    let json = syntax.parse(&read_text(path)?)?;
    ensure!(json.is_object(), "not a JSON object");
    Ok(json)
}

pub fn check_no_byte_order_mark(path: &Path) -> Result<()> {
    let bytes = std::fs::read(path).unwrap_or_default();
    ensure!(
        encoding_rs::Encoding::for_bom(&bytes).is_none(),
        "it starts with a byte-order mark; save it as plain UTF-8"
    );
    Ok(())
}

/// Checks the entries for the events that the template has.
pub fn check_shape(settings: &Value, template: &str) -> Result<()> {
    let hooks = &settings["hooks"];
    ensure!(
        hooks.is_null() || hooks.is_object(),
        "`hooks` is not an object"
    );
    for event in installation::events(template).keys() {
        let groups = &hooks[event];
        let fits = groups.is_array() && items(groups).iter().all(is_group);
        ensure!(
            groups.is_null() || fits,
            "an entry under `hooks.{event}` has the wrong shape"
        );
    }
    Ok(())
}

fn is_group(group: &Value) -> bool {
    let (handlers, matcher) = (&group["hooks"], &group["matcher"]);
    handlers.is_array()
        && items(handlers).iter().all(is_handler)
        && (matcher.is_null() || matcher.is_string())
}

fn is_handler(handler: &Value) -> bool {
    let timeout = &handler["timeout"];
    handler["type"].is_string() && (timeout.is_null() || timeout.is_number())
}

/// Returns the items of a JSON list, or none for any other value.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn readable(files: &[File]) -> impl Iterator<Item = (&File, &Value)> {
    files
        .iter()
        .filter_map(|file| Some((file, file.json.as_ref().ok()?)))
}

/// Returns workgate's entries for an event, but for the stand-ins.
pub fn own_entries<'f>(files: &'f [File], event: &str) -> Vec<HookEntry<'f>> {
    entries(files, event, |launch| !launch.is_stand_in())
}

/// Returns workgate's entries for an event, where what they run `is_wanted`.
pub fn entries<'f>(
    files: &'f [File],
    event: &str,
    is_wanted: fn(&Launch) -> bool,
) -> Vec<HookEntry<'f>> {
    let mut entries = Vec::new();
    for (file, json) in readable(files) {
        for (group_index, group) in items(&json["hooks"][event]).iter().enumerate() {
            for (index, handler) in items(&group["hooks"]).iter().enumerate() {
                if own_launch(handler).as_ref().is_some_and(is_wanted) {
                    entries.push(HookEntry {
                        file,
                        group,
                        handler,
                        position: (group_index, index),
                    });
                }
            }
        }
    }
    entries
}

/// Returns the value of a setting, in the strongest file that has it.
pub fn setting<'f>(files: &'f [File], pointer: &str) -> Option<(&'f Value, &'f Path)> {
    readable(files).find_map(|(file, json)| Some((json.pointer(pointer)?, file.path.as_path())))
}

/// Returns the value of a setting in which a project has no say.
pub fn users_setting<'f>(files: &'f [File], pointer: &str) -> Option<&'f Value> {
    let mut users = readable(files).filter(|(file, _)| file.is_users);
    users.find_map(|(_, json)| json.pointer(pointer))
}

/// Says whether the strongest file that lists workgate's plugin under `table` has it enabled.
pub fn has_plugin(files: &[File], table: &str) -> bool {
    let tables = readable(files).filter_map(|(_, json)| json[table].as_object());
    let ours = tables
        .flatten()
        .find(|(name, _)| name.starts_with("workgate@"));
    ours.is_some_and(|(_, plugin)| *plugin != false && plugin["enabled"] != false)
}

/// Returns what a handler runs, if that is `workgate hook` and nothing else.
pub fn own_launch(handler: &Value) -> Option<Launch> {
    let launch = Launch::of(handler)?;
    let [program, subcommand, rest @ ..] = &launch.words[..] else {
        return None;
    };
    let is_plain = !rest
        .iter()
        .any(|word| word.contains([';', '&', '|', '<', '>', '`', '$']));
    let is_own = is_own_program(program) && subcommand == "hook" && is_plain;
    is_own.then_some(launch)
}

/// Says whether a name or a path is workgate's.
pub fn is_own_program(program: &str) -> bool {
    // Settings can come from any system.
    let name = PathRules::WINDOWS.program(program.into()).basename();
    name.view() == "workgate" || std::env::current_exe().is_ok_and(|own| own == Path::new(program))
}
