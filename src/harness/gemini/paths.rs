//! Where a file tool's path leads. Gemini CLI corrects it after the hook has run.

use crate::harness::Object;
use crate::model::call::Tool;
use crate::platform;
use crate::repo::resolve::resolve;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// The most folders that are searched for a file. Gemini CLI searches 50, but skips the ignored
/// ones, which this search does not know.
const MOST_FOLDERS: usize = 2000;

/// Reads a call to a file tool, with each path that Gemini CLI may take it to mean.
pub fn file_tool(name: &str, input: &Object, folder: &Path) -> Option<Tool> {
    let name = name.to_owned();
    let path = without_mention_sign(input.text("file_path")?.replace('\0', ""), folder);
    let is_missing = !folder.join(&path).exists();
    if is_missing && may_be_plan(&path) {
        return Some(Tool::Opaque { name });
    }

    let mut paths = Vec::new();
    // With nothing to replace, it makes a new file.
    if is_missing && Path::new(&path).is_relative() && input.text("old_string").is_some() {
        paths = files_ending_in(&path, folder);
    }
    if paths.is_empty() {
        paths.push(path);
    }
    Some(Tool::File { name, paths })
}

/// Drops a leading `@` that is no part of a real name. People mention a file as `@src/a`, and
/// models copy that.
fn without_mention_sign(path: String, folder: &Path) -> String {
    let Some(rest) = path.strip_prefix('@') else {
        return path;
    };
    let first_name = path.split(['/', '\\']).next().unwrap_or_default();
    let is_real_name = first_name != "@" && folder.join(first_name).exists();
    let rest = rest.trim_start_matches(['/', '\\']);
    if is_real_name || rest.is_empty() || folder.join(&path).exists() {
        return path;
    }
    rest.into()
}

/// Returns the files below `top` whose paths end in `suffix`, the nearest first.
fn files_ending_in(suffix: &str, top: &Path) -> Vec<String> {
    let suffix = suffix.replace('\\', "/");
    let name = Path::new(&suffix).file_name().unwrap_or_default();
    let mut found = Vec::new();
    let mut folders = VecDeque::from([top.to_owned()]);
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = folders.pop_front() else {
            break;
        };
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let entry_name = entry.file_name();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend((entry_name == name).then(|| entry.path()));
            } else if entry_name != ".git" && entry_name != "node_modules" {
                folders.push_back(entry.path());
            }
        }
    }

    let found = found.iter().map(|path| path.to_string_lossy().into_owned());
    found
        .filter(|path| path.replace('\\', "/").ends_with(&suffix))
        .collect()
}

pub fn plans_folder() -> Option<PathBuf> {
    platform::path_variable("GEMINI_PLANS_DIR").map(|folder| resolve(&folder))
}

/// Says whether a path is a name that goes to the plans folder in plan mode. No payload says that
/// the mode is on, but the agent makes that folder as it enters it.
fn may_be_plan(path: &str) -> bool {
    let name = path.trim_start_matches("./").trim_start_matches("plans/");
    let stem = name.strip_suffix(".md");
    stem.is_some_and(|stem| stem.chars().all(is_plain))
        && plans_folder().is_some_and(|folder| folder.is_dir())
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}
