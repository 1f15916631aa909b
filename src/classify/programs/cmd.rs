//! `cmd /c`, and the commands that are built into it.

use super::files::copy_tree_into;
use super::windows::{SwitchArgs, windows_words};
use super::{Action, HERE, Invocation, Surroundings, lists, within, write_each};
use crate::classify::{Kind, Limit};
use crate::model::limits;
use crate::model::text::{Hole, Text, TextRef};

const READERS: &str = "echo echo. dir type set rem cls ver vol title pause exit assoc path \
    setlocal endlocal popd";

pub fn cmd(call: &Invocation) -> Vec<Action> {
    // Git Bash needs the slash doubled.
    let run_switch = call
        .args
        .iter()
        .position(|arg| is_keyword(arg, "/c /k //c //k"));
    let Some(at) = run_switch else {
        return vec![Action::Opaque];
    };
    let line = match &call.args[at + 1..] {
        [only] => only.into(),
        words => Text::joined(&Vec::from_iter(words.iter().map(quoted)), " "),
    };
    let line = with_variables(line.view(), call.surroundings);
    run_all(&commands(line.view()), 0)
}

/// Says whether a word, in any case, is in a space-separated list.
fn is_keyword(word: &TextRef, keywords: &str) -> bool {
    lists(keywords, &word.marked().to_lowercase())
}

fn quoted(word: &TextRef) -> Text {
    if word.contains(" ") {
        Text::from("\"") + word + "\""
    } else {
        word.into()
    }
}

/// Fills in each `%NAME%`.
fn with_variables(mut rest: TextRef, surroundings: Surroundings) -> Text {
    let mut line = Text::default();
    while let Some((head, tail)) = rest.split_once("%")
        && let Some((name, after)) = tail.split_once("%")
    {
        line.push(head);
        if name.is_empty() || name.contains(" ") {
            line.push("%");
            rest = tail;
            continue;
        }
        line.append(variable(&name.marked().to_uppercase(), surroundings));
        rest = after;
        if line.len() > limits::COMMAND_BYTES {
            return Text::unknown();
        }
    }
    line + rest
}

/// Returns the value of `%NAME%`. Away from Windows, bash has the temporary and home folders under
/// other names.
fn variable(name: &str, surroundings: Surroundings) -> Text {
    (surroundings.variable)(name).unwrap_or_else(|| match name {
        "CD" => surroundings.folder.into(),
        "TEMP" | "TMP" => surroundings.variable_or_unknown("TMPDIR"),
        "USERPROFILE" => surroundings.variable_or_unknown("HOME"),
        _ => Text::unknown(),
    })
}

#[derive(Default)]
struct Command {
    /// The command's text, with its quotes and without its redirects.
    line: String,
    outputs: Vec<Text>,
}

/// Splits a line at `&`, `|` and brackets. Every command is taken to run.
fn commands(line: TextRef) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut command = Command::default();
    let mut is_quoted = false;
    let mut chars = line.marked().chars();
    while let Some(c) = chars.next() {
        is_quoted ^= c == '"';
        match c {
            _ if is_quoted => command.line.push(c),
            '^' => command.line.extend(chars.next()),
            '&' | '|' | '(' | ')' | '\n' => commands.push(std::mem::take(&mut command)),
            '>' | '<' => {
                if command.line.ends_with(" 1") || command.line.ends_with(" 2") {
                    command.line.pop();
                }
                let (target, rest) = redirect_target(chars.as_str());
                command.outputs.extend(target.filter(|_| c == '>'));
                chars = rest.chars();
            }
            _ => command.line.push(c),
        }
    }
    commands.push(command);
    commands
}

/// Returns the file that follows a `>` or `<`, if it is one, and the rest of the line.
fn redirect_target(after_sign: &str) -> (Option<Text>, &str) {
    let rest = after_sign.trim_start_matches(['>', ' ']);
    if let Some(stream) = rest.strip_prefix('&') {
        return (None, stream.trim_start_matches(['1', '2']));
    }
    let (target, rest) = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => rest.split_at(
            rest.find([' ', '&', '|', '>', '<', ')'])
                .unwrap_or(rest.len()),
        ),
    };
    let is_file = !target.eq_ignore_ascii_case("nul");
    (
        is_file.then(|| TextRef::from(target).replace("\\", "/")),
        rest,
    )
}

/// Returns what the commands do. `depth` is how many times the folder has changed.
fn run_all(mut commands: &[Command], depth: usize) -> Vec<Action> {
    if depth > limits::DEPTH {
        return vec![Action::PastLimit(Limit::Depth)];
    }
    let mut actions = Vec::new();
    while let Some(command) = commands.split_off_first() {
        actions.extend(write_each(Kind::File, &command.outputs));
        let words = windows_words(command.line.as_str().into());
        let words: Vec<TextRef> = words.iter().map(Text::view).collect();
        let words = without_conditions(&words);
        let Some((name, args)) = words.split_first() else {
            continue;
        };

        let name = name.marked().trim_start_matches('@').to_lowercase();
        let args = SwitchArgs::scan(args);
        if lists("cd chdir pushd", &name) && !args.paths.is_empty() {
            // It takes a name with spaces even without quotes.
            let folder = Text::joined(&args.paths, " ");
            let end = match name.as_str() {
                "pushd" => until_popd(commands),
                _ => commands.len(),
            };
            let (there, after) = commands.split_at(end);
            actions.push(within(folder, run_all(there, depth + 1)));
            commands = after;
            continue;
        }
        actions.extend(built_in(&name, &args).unwrap_or_else(|| program(words)));
    }
    actions
}

/// Returns how many of the commands run before the `popd` that undoes a `pushd`.
fn until_popd(commands: &[Command]) -> usize {
    let mut pushed = 1;
    for (index, command) in commands.iter().enumerate() {
        let name = command.line.split_whitespace().next().unwrap_or_default();
        match name.to_lowercase().as_str() {
            "pushd" => pushed += 1,
            "popd" => pushed -= 1,
            _ => {}
        }
        if pushed == 0 {
            return index;
        }
    }
    commands.len()
}

/// Passes over the likes of `if not exist a`, `else` and `call`.
fn without_conditions<'l, 'a>(mut words: &'l [TextRef<'a>]) -> &'l [TextRef<'a>] {
    let mut in_condition = false;
    loop {
        words = match words {
            [word, rest @ ..] if is_keyword(word, "if not /i") => {
                in_condition = true;
                rest
            }
            [word, rest @ ..] if is_keyword(word, "else call do") => rest,
            [word, _, rest @ ..]
                if in_condition && is_keyword(word, "exist defined errorlevel") =>
            {
                rest
            }
            [word, rest @ ..] if in_condition && word.contains("==") => rest,
            _ => return words,
        };
    }
}

fn program(words: &[TextRef]) -> Vec<Action> {
    let mut argv = super::owned(words);
    argv[0] = argv[0].replace("\\", "/");
    vec![Action::Run(argv)]
}

fn built_in(name: &str, args: &SwitchArgs) -> Option<Vec<Action>> {
    let paths: Vec<Text> = args.paths.iter().map(with_wildcards).collect();
    let is_deep = args.has("/s");
    Some(match (name, &paths[..]) {
        ("del" | "erase", _) if is_deep => write_each(Kind::Remove, paths.iter().map(at_any_depth)),
        // Given a folder, it removes the files in it.
        ("del" | "erase", _) => write_each(Kind::Remove, paths),
        ("rd" | "rmdir", _) if is_deep => write_each(Kind::Remove, paths),
        ("rd" | "rmdir", _) => write_each(Kind::Entry, paths),
        ("md" | "mkdir", _) => write_each(Kind::File, paths),
        ("mklink", _) => write_each(Kind::Entry, paths.first()),
        ("copy", [source]) => vec![copy_tree_into(HERE, source.view())],
        ("copy", [source, .., target]) => vec![copy_tree_into(target.view(), source.view())],
        ("move", [source, target @ ..]) => vec![
            Action::Write(Kind::Remove, source.clone()),
            copy_tree_into(target.first().map_or(HERE, Text::view), source.view()),
        ],
        ("ren" | "rename", [source, name]) => vec![
            Action::Write(Kind::Remove, source.clone()),
            Action::Write(Kind::Tree, source.sibling(name)),
        ],
        // Unlike their namesakes on Unix, these can write.
        ("sort", _) if args.has("/o /output") => vec![Action::Opaque],
        ("expand", _) => vec![Action::Opaque],
        ("cd" | "chdir" | "copy" | "move" | "ren" | "rename", _) => Vec::new(),
        _ if lists(READERS, name) => Vec::new(),
        _ => return None,
    })
}

/// Turns `*` and `?` into holes. cmd has no `[a-z]`.
fn with_wildcards(path: &Text) -> Text {
    path.replace("*", Hole::InName).replace("?", Hole::InName)
}

fn at_any_depth(path: &Text) -> Text {
    if path.is_known() && !path.basename().contains(".") {
        return path.clone();
    }
    path.sibling(Hole::Folders).nest(&path.basename())
}
