//! Programs whose output matters, because a later command takes it for a path or for code.

use super::row::{Row, custom};
use super::{Action, Invocation, print_lines};
use crate::classify::Kind;
use crate::model::text::{self, DEEP, UNKNOWN};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("echo print", echo).in_order(),
    custom("printf", printf).in_order(),
    custom("cat tac", pass_on),
    custom("head tail", pass_on).valued("-n -c --lines --bytes"),
    custom("grep egrep fgrep rg", grep)
        .valued("-e -f -m -A -B -C -g -t -T --regexp --file --glob --type --include --exclude --exclude-dir"),
    custom("sort shuf", pass_on).valued("-k -t -S -T -n? -i?").output("-o --output"),
    custom("tr", tr),
    custom("seq", seq).valued("-f -s --format --separator"),
    custom("ls", ls),
    custom("dirname", |call| print_lines(call.options.operands.iter().map(|path| text::dirname(path)))),
    custom("basename", basename),
    custom("realpath readlink", realpath),
    custom("which command builtin", which),
    custom("mktemp", mktemp).valued("-p --suffix"),
];

fn echo(call: &Invocation) -> Vec<Action> {
    let is_flag = |arg: &&String| {
        arg.strip_prefix('-')
            .is_some_and(|flags| flags.chars().all(|c| "neE".contains(c)))
    };
    let flags: Vec<&String> = call.args.iter().take_while(is_flag).collect();
    let has = |letter| flags.iter().any(|flag| flag.contains(letter));
    let line = call.args[flags.len()..].join(" ");
    let line = if has('e') {
        text::unescape(&line)
    } else {
        line
    };
    vec![Action::Print(if has('n') { line } else { line + "\n" })]
}

fn printf(call: &Invocation) -> Vec<Action> {
    let Some((format, mut values)) = call.options.operands.split_first() else {
        return Vec::new();
    };
    let format = text::unescape(format);
    if format.len().saturating_mul(values.len()) > 1 << 20 {
        return Vec::new();
    }
    let mut printed = String::new();
    loop {
        let values_before = values.len();
        let mut rest = format.as_str();
        while let Some((before, after)) = rest.split_once('%') {
            printed.push_str(before);
            let end = after
                .find(|c: char| c.is_ascii_alphabetic() || c == '%')
                .map_or(after.len(), |at| at + 1);
            let (conversion, after) = after.split_at(end);
            let value = if conversion == "%" {
                "%"
            } else {
                values.split_off_first().copied().unwrap_or_default()
            };
            match conversion {
                "%" | "s" | "d" => printed.push_str(value),
                "b" => printed.push_str(&text::unescape(value)),
                "q" => printed.push_str(&shell_words::quote(value)),
                _ => printed.push(UNKNOWN),
            }
            rest = after;
        }
        printed.push_str(rest);
        if values.is_empty() || values.len() == values_before {
            return vec![Action::Print(printed)];
        }
    }
}

/// Prints some of the lines that it is fed.
fn pass_on(call: &Invocation) -> Vec<Action> {
    if call.options.operands.iter().all(|operand| *operand == "-") {
        vec![Action::PrintInput]
    } else {
        Vec::new()
    }
}

/// Names keep their folders when only the separators between them are changed.
fn tr(call: &Invocation) -> Vec<Action> {
    let only_separators = |set: &&str| {
        text::unescape(set)
            .trim_matches([' ', '\n', '\r', '\0'])
            .is_empty()
    };
    if call.options.operands.iter().all(only_separators) {
        vec![Action::PrintInput]
    } else {
        Vec::new()
    }
}

fn seq(call: &Invocation) -> Vec<Action> {
    let format = call.options.value("-f --format").unwrap_or_default();
    print_lines([format!(
        "{}{}",
        format.split('%').next().unwrap_or_default(),
        text::WILD
    )])
}

fn grep(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let files = options.operands_from(usize::from(!options.has("-e -f --regexp --file --files")));
    if !options.has("-l -L --files --files-with-matches --files-without-match") {
        return if files.is_empty() && !options.has("-o -c -n -r -R") {
            vec![Action::PrintInput]
        } else {
            Vec::new()
        };
    }
    let suffix = if call.name == "rg" || options.has("-r -R --recursive") {
        format!("/{DEEP}/{UNKNOWN}")
    } else {
        "".into()
    };
    print_lines(
        if files.is_empty() { &["."] } else { files }
            .iter()
            .map(|file| format!("{file}{suffix}")),
    )
}

/// Given a folder, `ls` prints bare names. Only what a glob names keeps its folder.
fn ls(call: &Invocation) -> Vec<Action> {
    let operands = &call.options.operands;
    let keeps_folder = |path: &&str| call.options.has("-d") || path.contains(text::WILD);
    if operands.is_empty() || !operands.iter().all(keeps_folder) {
        return Vec::new();
    }
    print_lines(operands.iter().map(|&path| path.into()))
}

fn basename(call: &Invocation) -> Vec<Action> {
    let Some(name) = call.options.operand(0).map(text::basename) else {
        return Vec::new();
    };
    print_lines([call
        .options
        .operand(1)
        .and_then(|suffix| name.strip_suffix(suffix))
        .unwrap_or(&name)
        .into()])
}

fn realpath(call: &Invocation) -> Vec<Action> {
    if call.options.has("--relative-to")
        || (call.name == "readlink" && !call.options.has("-f -e -m"))
    {
        return Vec::new();
    }
    let folder = (call.around.variable)("PWD").unwrap_or_default();
    print_lines(
        call.options
            .operands
            .iter()
            .map(|path| text::join(&folder, path)),
    )
}

fn mktemp(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let template = options.operand(0).unwrap_or("tmp.");
    let name = format!(
        "{}{UNKNOWN}",
        template.split("XXX").next().unwrap_or(template)
    );
    let path = match options.value("-p --tmpdir") {
        Some(folder) => text::join(folder, &name),
        None if options.operands.is_empty() || options.has("-t --tmpdir") => text::join(
            &(call.around.variable)("TMPDIR").unwrap_or_else(text::unknown),
            &name,
        ),
        None => name,
    };
    let made = (!options.has("-u --dry-run")).then(|| Action::Write(Kind::File, path.clone()));
    made.into_iter().chain(print_lines([path])).collect()
}

fn which(call: &Invocation) -> Vec<Action> {
    print_lines(
        call.options
            .operands
            .iter()
            .map(|name| format!("{UNKNOWN}/{name}")),
    )
}
