//! Windows' shells and its own programs.

use super::cmd::cmd;
use super::row::{custom, reads};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, lists, within, write_below};
use crate::classify::Kind;
use crate::model::call::Dialect;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("pwsh powershell", powershell).any_option().in_order(),
    custom("cmd", cmd).any_option().in_order(),
    custom("robocopy", robocopy),
    custom("xcopy", xcopy),
    reads("findstr tasklist taskkill systeminfo ipconfig tracert chcp clip").any_option(),
];

/// pwsh's options that take a value, apart from those that give it code.
const VALUED: &str = "executionpolicy ep inputformat if outputformat of windowstyle \
    configurationname configurationfile custompipename settingsfile psconsolefile";

/// Splits a command line as Windows programs do: at spaces, except between double quotes.
pub fn windows_words(line: TextRef) -> Vec<Text> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    for c in line.marked().chars() {
        if c.is_whitespace() && !is_quoted {
            words.extend(word.take());
        } else if c == '"' {
            is_quoted = !is_quoted;
            word.get_or_insert_default();
        } else {
            word.get_or_insert_default().push(c);
        }
    }
    words.into_iter().chain(word).map(Text::from).collect()
}

/// The arguments of a program whose options are like `/s` or `/r:3`.
pub struct SwitchArgs {
    /// The switches, in lower case and without their values.
    switches: Vec<String>,
    pub paths: Vec<Text>,
}

impl SwitchArgs {
    pub fn scan(args: &[TextRef]) -> Self {
        let (mut switches, mut paths) = (Vec::new(), Vec::new());
        for arg in args {
            match switches_in(*arg) {
                Some(names) => switches.extend(names),
                None => paths.push(arg.replace("\\", "/")),
            }
        }
        Self { switches, paths }
    }

    pub fn has(&self, names: &str) -> bool {
        self.switches.iter().any(|switch| lists(names, switch))
    }
}

/// Returns the switches in an argument, or `None` for a path, which may start with a slash too.
/// Letters can be run together: `/s/q`.
fn switches_in(arg: TextRef) -> Option<Vec<String>> {
    // As text, `%TEMP%` begins like `/C:/`.
    if arg.contains(":/") {
        return None;
    }
    let names: Vec<TextRef> = arg
        .strip_prefix("/")?
        .before_first(":")
        .pieces(&['/'])
        .collect();
    let are_switches = match names[..] {
        [name] => !name.contains("\\"),
        _ => names.iter().all(|name| name.len() == 1),
    };
    let spelled = names
        .iter()
        .map(|name| format!("/{}", name.marked().to_lowercase()));
    are_switches.then(|| spelled.collect())
}

/// Returns what `pwsh` or `powershell` runs. Its options may be cut short, and what follows
/// `-Command` is all code.
fn powershell(call: &Invocation) -> Vec<Action> {
    let mut folder = HERE;
    let mut args = call.args;
    let actions = loop {
        let option = args.first().and_then(|arg| arg.known());
        let option = option.filter(|word| word.len() > 1 && word.starts_with('-'));
        let Some(option) = option.map(|word| word.trim_start_matches('-').to_lowercase()) else {
            // With no option before it, pwsh takes a word for a file, and Windows PowerShell for code.
            let is_code = call.name == "powershell" || args.is_empty() || args == ["-"];
            break if is_code {
                code(call, args)
            } else {
                vec![Action::Opaque]
            };
        };
        let is = |names: &str| {
            names
                .split_whitespace()
                .any(|name| name.starts_with(&option))
        };
        args = match &args[1..] {
            rest if is("command") => break code(call, rest),
            rest if is("commandwithargs cwa") => break code(call, &rest[..rest.len().min(1)]),
            [dash] if is("file") && *dash == "-" => break code(call, &[]),
            _ if is("file encodedcommand ec") => break vec![Action::Opaque],
            [] if is("version help ?") => break Vec::new(),
            rest if is("interactive sta") => rest,
            [_, rest @ ..] if is(VALUED) || is("version") => rest,
            [value, rest @ ..] if is("workingdirectory wd") => {
                folder = *value;
                rest
            }
            rest => rest,
        };
    };
    vec![within(folder.replace("\\", "/"), actions)]
}

fn code(call: &Invocation, words: &[TextRef]) -> Vec<Action> {
    let text = match (Text::joined(words, " "), call.surroundings.stdin) {
        (text, _) if !text.is_empty() && text.view() != "-" => text,
        (_, Some(stdin)) => stdin.into(),
        (_, None) => return vec![Action::Opaque],
    };
    vec![Action::Script {
        dialect: Dialect::PowerShell,
        text,
        args: Vec::new(),
    }]
}

fn robocopy(call: &Invocation) -> Vec<Action> {
    let args = SwitchArgs::scan(call.args);
    let mut actions: Vec<Action> = call.args.iter().filter_map(robocopy_log).collect();
    // A job file holds more arguments, or is written.
    if args.has("/job /save") {
        actions.push(Action::Opaque);
    }

    let mut paths = args
        .paths
        .iter()
        .filter(|path| robocopy_log(&path.view()).is_none());
    let (Some(source), Some(destination)) = (paths.next().cloned(), paths.next().cloned()) else {
        return actions;
    };
    if args.has("/l /quit /?") {
        return actions;
    }

    if args.has("/mov /move") {
        actions.push(Action::Write(Kind::Sweep, source));
    }
    if args.has("/mir /purge") {
        actions.push(Action::Write(Kind::Sweep, destination));
    } else {
        actions.push(write_below(&destination));
    }
    actions
}

fn robocopy_log(arg: &TextRef) -> Option<Action> {
    let (switch, file) = arg.split_once(":")?;
    // Git Bash needs the slash doubled.
    let name = switch.strip_prefix("/")?.trim_start(|c| c == '/');
    let is_log = lists("log log+ unilog unilog+", &name.marked().to_lowercase());
    is_log.then(|| Action::Write(Kind::File, file.replace("\\", "/")))
}

/// Returns what `xcopy` writes. Of a folder it copies the contents.
fn xcopy(call: &Invocation) -> Vec<Action> {
    let args = SwitchArgs::scan(call.args);
    if args.has("/l /?") || args.paths.is_empty() {
        return Vec::new();
    }
    vec![Action::WriteInto {
        kind: Kind::Tree,
        path: args.paths.get(1).cloned().unwrap_or(HERE.into()),
        name: Hole::Anything.into(),
    }]
}
