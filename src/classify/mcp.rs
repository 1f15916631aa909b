//! What MCP tools do, by their names and path arguments.

use super::Kind::{self, Checkout, Entry, File, Remove, Repository};
use super::{Effects, Environment};
use crate::model::call::{Dialect, Tool};
use crate::model::text::{Text, TextRef};
use serde_json::Value;

/// What a known MCP tool does.
#[derive(Clone, Copy)]
enum Behaviour {
    Reads,
    /// Writes paths that start at the working folder.
    Writes(Kind),
    /// Writes paths that start at the project's root.
    Edits,
    /// Writes as `Edits` does, and also changes each file that uses the renamed symbol.
    Renames,
    RunsCommand,
}

#[rustfmt::skip]
const TOOLS: &[(&str, Behaviour)] = &[
    // The reference filesystem server, Desktop Commander and the text editor server.
    ("read_file read_text_file read_media_file read_multiple_files list_directory", Behaviour::Reads),
    ("list_directory_with_sizes directory_tree search_files get_file_info list_allowed_directories", Behaviour::Reads),
    ("write_file edit_file create_directory edit_block write_pdf", Behaviour::Writes(File)),
    ("append_text_file_contents insert_text_file_contents delete_text_file_contents patch_text_file_contents", Behaviour::Writes(File)),
    ("delete_file", Behaviour::Writes(Entry)),
    ("move_file", Behaviour::Writes(Remove)),
    ("start_process execute_command", Behaviour::RunsCommand),
    // Serena.
    ("list_dir find_file find_symbol find_referencing_symbols get_symbols_overview search_for_pattern", Behaviour::Reads),
    ("create_text_file replace_content replace_regex replace_symbol_body", Behaviour::Edits),
    ("insert_after_symbol insert_before_symbol insert_at_line replace_lines delete_lines", Behaviour::Edits),
    ("rename_symbol", Behaviour::Renames),
    ("execute_shell_command", Behaviour::RunsCommand),
    // JetBrains.
    ("get_file_text_by_path", Behaviour::Reads),
    ("create_new_file create_new_file_with_text replace_text_in_file replace_file_text_by_path", Behaviour::Edits),
    ("replace_specific_text reformat_file", Behaviour::Edits),
    ("rename_refactoring", Behaviour::Renames),
    ("execute_terminal_command", Behaviour::RunsCommand),
    // The reference git server.
    ("git_status git_diff_unstaged git_diff_staged git_diff git_log git_show git_branch", Behaviour::Reads),
    ("git_add git_commit git_reset git_create_branch git_init", Behaviour::Writes(Repository)),
    ("git_checkout git_merge", Behaviour::Writes(Checkout)),
];
const PATH_ARGUMENTS: &str =
    "path file_path filePath relative_path pathInProject source destination repo_path";

/// Returns the effects of an MCP tool. One that neither the config nor the table has is opaque.
pub fn classify(name: &str, input: &Value, environment: Environment) -> Effects {
    let mut effects = Effects::default();
    let (behaviour, arguments) = match environment.tools.get(name) {
        Some(argument) => (Some(Behaviour::Writes(File)), argument.as_str()),
        None => (known(name, input), PATH_ARGUMENTS),
    };
    let (kind, folder) = match behaviour {
        Some(Behaviour::Reads) => return effects,
        Some(Behaviour::Writes(kind)) => (kind, environment.folder.as_str().into()),
        Some(Behaviour::Edits | Behaviour::Renames) => (File, root(input, &environment)),
        Some(Behaviour::RunsCommand) if input["command"].is_string() => {
            return command(input, environment);
        }
        Some(Behaviour::RunsCommand) | None => {
            effects.add_opaque_tool(name, &environment);
            return effects;
        }
    };

    let paths = strings_at(arguments, input);
    for path in &paths {
        effects.add_tool_write(name, kind, reach(&folder, path, &environment));
    }
    // Git's hooks, too, may write anything.
    if paths.is_empty()
        || matches!(
            behaviour,
            Some(Behaviour::Renames | Behaviour::Writes(Repository))
        )
    {
        effects.add_opaque_tool(name, &environment);
    }
    effects
}

fn known(name: &str, input: &Value) -> Option<Behaviour> {
    let (_, behaviour) = TOOLS.iter().find(|(tools, _)| is_among(tools, name))?;
    match behaviour {
        Behaviour::Reads => Some(Behaviour::Reads),
        // A namesake that takes a repository, as GitHub's `delete_file` does, works on a remote one.
        _ if input.get("repo").is_some() => None,
        _ if input["dryRun"] == true => Some(Behaviour::Reads),
        _ => Some(*behaviour),
    }
}

/// Returns the project's root. An IDE may have several projects open, and is then told which.
fn root(input: &Value, environment: &Environment) -> Text {
    let named = input["projectPath"].as_str().unwrap_or(".");
    reach(&environment.checkout.as_str().into(), named, environment).folded()
}

fn reach(folder: &Text, path: &str, environment: &Environment) -> Text {
    let path = environment.paths.separated(path);
    let path = match path.view().split_first_name() {
        Some((first, rest)) if first == "~" => TextRef::from(&environment.home).join(rest),
        _ => path,
    };
    environment.paths.join(folder.view(), &path)
}

/// Returns the effects of a tool's shell command. The server runs it with the system's usual shell,
/// and outside the agent's working folder.
fn command(input: &Value, mut environment: Environment) -> Effects {
    let cwd = input["cwd"].as_str().unwrap_or(".");
    let folder = reach(&root(input, &environment), cwd, &environment).folded();
    environment.folder = folder.marked().into();
    let tool = Tool::Shell {
        script: input["command"].as_str().unwrap_or_default().into(),
        dialect: Dialect::usual(environment.paths),
        background: false,
    };
    super::classify(tool, environment)
}

fn is_among(tools: &str, full_name: &str) -> bool {
    // Harnesses that don't mark a server's name off with two underscores use one, or a hyphen.
    let joints: &[&str] = if full_name.starts_with("mcp__") {
        &["__"]
    } else {
        &["_", "-"]
    };
    let mut servers = tools
        .split(' ')
        .filter_map(|tool| full_name.strip_suffix(tool));
    servers.any(|server| joints.iter().any(|joint| server.ends_with(joint)))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::effects::Effect;
    use serde_json::json;

    /// Returns a tool's effects as text, for a call from a subfolder of the project.
    fn effects_of(tool: &str, input: Value) -> String {
        let environment = Environment {
            folder: "/p/sub".into(),
            checkout: "/p".into(),
            ..Environment::default()
        };

        let effects = classify(&format!("mcp__x__{tool}"), &input, environment).list;
        let shown = effects.into_iter().map(|effect| match effect {
            Effect::Write(write) => format!("{:?} {}", write.kind, write.path),
            _ => "opaque".into(),
        });
        Vec::from_iter(shown).join(", ")
    }

    #[test]
    fn each_kind_of_tool_has_its_own_effect_and_starting_folder() {
        for (tool, input, expected) in [
            ("edit_file", json!({"path": "a"}), "File /p/sub/a"),
            ("edit_file", json!({"path": "a", "dryRun": true}), ""),
            ("replace_regex", json!({"relative_path": "a"}), "File /p/a"),
            (
                "reformat_file",
                json!({"path": "a", "projectPath": "/q"}),
                "File /q/a",
            ),
            (
                "rename_symbol",
                json!({"relative_path": "a"}),
                "File /p/a, opaque",
            ),
            (
                "git_commit",
                json!({"repo_path": "/p"}),
                "Repository /p, opaque",
            ),
            ("git_log", json!({"repo_path": "/p"}), ""),
            (
                "execute_shell_command",
                json!({"command": "ls > a", "cwd": "b"}),
                "Overwrite /p/b/a",
            ),
            ("execute_terminal_command", json!({"command": "ls"}), ""),
            ("delete_file", json!({"path": "a", "repo": "r"}), "opaque"),
            ("unheard_of", json!({"dryRun": true}), "opaque"),
        ] {
            assert_eq!(effects_of(tool, input), expected, "{tool}");
        }
    }
}
