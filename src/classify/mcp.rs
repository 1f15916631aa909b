//! What MCP tools do, by their names and path arguments.

use super::Kind::{self, Entry, File, Remove};
use super::{Context, Effects};
use crate::model::text;
use serde_json::Value;

/// Editing tools of the reference filesystem server, Desktop Commander, Serena, JetBrains and the text editor server.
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
const READERS: &str = "read_file read_text_file read_media_file read_multiple_files list_directory \
    list_directory_with_sizes directory_tree search_files get_file_info list_allowed_directories list_dir find_file \
    find_symbol find_referencing_symbols get_symbols_overview search_for_pattern get_file_text_by_path";

pub fn classify(name: &str, input: &Value, context: &Context, effects: &mut Effects) {
    // Gemini CLI joins the server's name to the tool's with one underscore, and the others with two.
    let joint = if name.starts_with("mcp__") { "__" } else { "_" };
    let lists = |tools: &str| {
        tools.split(' ').any(|tool| {
            name.strip_suffix(tool)
                .is_some_and(|it| it.ends_with(joint))
        })
    };
    let (arguments, kind) = match (
        context.tools.get(name),
        WRITERS.iter().find(|(names, _)| lists(names)),
    ) {
        (Some(argument), _) => (argument.as_str(), File),
        // A tool of the same name that takes a repository, as GitHub's `delete_file` does, works on a remote one.
        (None, Some(&(_, kind))) if input.get("repo").is_none() => (PATH_ARGUMENTS, kind),
        _ if lists(READERS) => return,
        _ => ("", File),
    };
    let values = arguments
        .split(' ')
        .filter_map(|argument| input.get(argument));
    let values = values.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
    });
    let paths: Vec<&str> = values.filter_map(Value::as_str).collect();
    if paths.is_empty() {
        effects.note_opaque(name, name);
    }
    for path in paths {
        let path = path
            .strip_prefix("~/")
            .map_or_else(|| path.to_owned(), |rest| text::join(&context.home, rest));
        effects.add_tool_write(name, kind, text::join(&context.folder, &path));
    }
}
