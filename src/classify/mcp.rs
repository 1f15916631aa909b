//! What MCP tools do, by their names and path arguments.

use super::Kind::{self, Entry, File, Remove};
use super::{Context, Effects};
use crate::model::text::TextRef;
use serde_json::Value;

/// Editing tools of the reference filesystem server, Desktop Commander, Serena, JetBrains
/// and the text editor server.
#[rustfmt::skip]
const WRITERS: &[(&str, Kind)] = &[
    ("write_file edit_file create_directory edit_block write_pdf", File),
    ("create_text_file replace_content replace_regex replace_symbol_body rename_symbol", File),
    ("insert_after_symbol insert_before_symbol insert_at_line replace_lines delete_lines", File),
    ("create_new_file create_new_file_with_text replace_text_in_file replace_file_text_by_path", File),
    ("replace_specific_text reformat_file rename_refactoring", File),
    ("append_text_file_contents insert_text_file_contents delete_text_file_contents patch_text_file_contents", File),
    ("delete_file", Entry),
    ("move_file", Remove),
];
const PATH_ARGUMENTS: &str =
    "path file_path filePath relative_path pathInProject source destination";
const READERS: &str = "read_file read_text_file read_media_file read_multiple_files \
    list_directory list_directory_with_sizes directory_tree search_files get_file_info \
    list_allowed_directories list_dir find_file find_symbol find_referencing_symbols \
    get_symbols_overview search_for_pattern get_file_text_by_path";

pub fn classify(name: &str, input: &Value, context: &Context, effects: &mut Effects) {
    let Some((arguments, kind)) = as_writer(name, input, context) else {
        if !is_among(READERS, name) {
            effects.add_opaque_tool(name, context);
        }
        return;
    };
    let paths = strings_at(arguments, input);
    if paths.is_empty() {
        effects.add_opaque_tool(name, context);
    }
    let home = TextRef::from(&context.home);
    for path in paths {
        let path = context.paths.separated(path);
        let path = match path.view().split_first_name() {
            Some((first, rest)) if first == "~" => home.join(rest),
            _ => path,
        };
        effects.add_tool_write(name, kind, context.reach(&path));
    }
}

/// For a tool that writes, the names of its path arguments and what it does to them.
fn as_writer<'c>(name: &str, input: &Value, context: &'c Context) -> Option<(&'c str, Kind)> {
    if let Some(argument) = context.tools.get(name) {
        return Some((argument, File));
    }
    // A namesake that takes a repository, as GitHub's `delete_file` does, works on a remote one.
    if input.get("repo").is_some() {
        return None;
    }
    let (_, kind) = WRITERS.iter().find(|(tools, _)| is_among(tools, name))?;
    Some((PATH_ARGUMENTS, *kind))
}

fn is_among(tools: &str, full_name: &str) -> bool {
    // Gemini CLI joins the server's name to the tool's with one underscore, and others with two.
    let joint = if full_name.starts_with("mcp__") {
        "__"
    } else {
        "_"
    };
    let mut servers = tools
        .split(' ')
        .filter_map(|tool| full_name.strip_suffix(tool));
    servers.any(|server| server.ends_with(joint))
}

fn strings_at<'i>(arguments: &str, input: &'i Value) -> Vec<&'i str> {
    let mut strings = Vec::new();
    for argument in arguments.split(' ') {
        match input.get(argument) {
            Some(Value::String(one)) => strings.push(one.as_str()),
            Some(Value::Array(many)) => strings.extend(many.iter().filter_map(Value::as_str)),
            _ => {}
        }
    }
    strings
}
