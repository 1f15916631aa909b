//! Programs whose output matters, because a later command takes it for a path or for code.

use super::row::custom;
use super::table::{Table, table};
use super::{Action, Invocation, is_bundle_of, or_here, print_lines, split_before};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("echo print", echo).any_option().in_order(),
    custom("printf", printf).any_option().in_order(),
    custom("cat tac", pass_on).any_option(),
    custom("head tail", pass_on).valued("-n -c --lines --bytes").any_option(),
    custom("grep egrep fgrep rg", grep)
        .valued("-e -f -m -A -B -C -g -t -T --regexp --file --glob --type --include --exclude --exclude-dir")
        .opaque_when("--pre --hostname-bin")
        .any_option(),
    custom("shuf", pass_on).valued("-n -i --head-count --random-source").flags("-e -r -z").output("-o --output"),
    custom("sort", pass_on)
        .valued("-k -t -S -T --key --field-separator --buffer-size --parallel")
        .flags("-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --numeric-sort --human-numeric-sort --version-sort \
            --general-numeric-sort --random-sort --reverse --unique --stable --ignore-case --zero-terminated --check")
        .output("-o --output"),
    custom("tr", tr).any_option(),
    custom("seq", seq).valued("-f -s --format --separator").any_option(),
    custom("ls", ls).any_option(),
    custom("dirname", |call| print_lines(call.options.operands.iter().map(TextRef::dirname))).any_option(),
    custom("basename", basename).any_option(),
    custom("realpath readlink", realpath).any_option(),
    custom("which command builtin", which).any_option(),
    custom("mktemp", mktemp).valued("-p --suffix").flags("-d --directory -u --dry-run -q --quiet -t --tmpdir"),
];

/// The most bytes that `printf` is followed for, as it repeats its format for each value. Past
/// that, what it prints is unknown.
const MOST_PRINTED: usize = 1 << 20;

fn echo(call: &Invocation) -> Vec<Action> {
    let (flags, words) = split_before(call.args, |arg| !is_bundle_of(arg, "neE"));
    let mut line = Text::joined(words, " ");
    if flags.iter().any(|flag| flag.contains("e")) {
        line = line.unescaped();
    }
    if !flags.iter().any(|flag| flag.contains("n")) {
        line.push("\n");
    }
    vec![Action::Print(line)]
}

fn printf(call: &Invocation) -> Vec<Action> {
    let Some((format, mut values)) = call.options.operands.split_first() else {
        return Vec::new();
    };
    let format = format.unescaped();
    if format.len().saturating_mul(values.len()) > MOST_PRINTED {
        return Vec::new();
    }
    let mut printed = Text::default();
    loop {
        let values_before = values.len();
        printed.append(fill_format(format.marked(), &mut values));
        if values.is_empty() || values.len() == values_before {
            return vec![Action::Print(printed)];
        }
    }
}

/// Fills in a format once, and takes the values that it uses off the list.
fn fill_format(mut format: &str, values: &mut &[TextRef]) -> Text {
    let mut filled = Text::default();
    while let Some((before, after)) = format.split_once('%') {
        filled.push(before);
        let letter = after.find(|c: char| c.is_ascii_alphabetic() || c == '%');
        let (conversion, after) = after.split_at(letter.map_or(after.len(), |at| at + 1));
        format = after;
        if conversion == "%" {
            filled.push("%");
            continue;
        }
        let value = values.split_off_first().copied().unwrap_or_default();
        match conversion {
            "s" | "d" => filled.push(value),
            "b" => filled.push(&value.unescaped()),
            "q" => filled.push(&*shell_words::quote(value.marked())),
            _ => filled.push(Hole::Anything),
        }
    }
    filled + format
}

fn prints_input_if(condition: bool) -> Vec<Action> {
    if condition {
        vec![Action::PrintInput]
    } else {
        Vec::new()
    }
}

/// Prints some of the lines that it is fed.
fn pass_on(call: &Invocation) -> Vec<Action> {
    prints_input_if(call.options.operands.iter().all(|file| *file == "-"))
}

/// Returns what `tr` prints. Names keep their folders when only the separators between them are
/// changed.
fn tr(call: &Invocation) -> Vec<Action> {
    prints_input_if(call.options.operands.iter().all(has_only_separators))
}

fn has_only_separators(set: &TextRef) -> bool {
    set.unescaped()
        .view()
        .trim(|c| " \n\r\0".contains(c))
        .is_empty()
}

fn seq(call: &Invocation) -> Vec<Action> {
    let format = call.options.value("-f --format").unwrap_or("%g".into());
    print_lines([format.before_first("%") + Hole::InName])
}

fn grep(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let files = if options.has("-e -f --regexp --file --files") {
        &options.operands
    } else {
        options.operands_from(1)
    };
    if !options.has("-l -L --files --files-with-matches --files-without-match") {
        return prints_input_if(files.is_empty() && !options.has("-o -c -n -r -R"));
    }
    let searched = or_here(files);
    if call.name == "rg" || options.has("-r -R --recursive") {
        return print_lines(searched.iter().map(TextRef::any_descendant));
    }
    print_lines(searched)
}

/// Returns what `ls` prints. Given a folder, it prints bare names, so only what a glob names keeps
/// its folder.
fn ls(call: &Invocation) -> Vec<Action> {
    let operands = &call.options.operands;
    let keeps_folders =
        call.options.has("-d") || operands.iter().all(|path| path.has_hole(Hole::InName));
    if operands.is_empty() || !keeps_folders {
        return Vec::new();
    }
    print_lines(operands)
}

fn basename(call: &Invocation) -> Vec<Action> {
    let Some(path) = call.options.operand(0) else {
        return Vec::new();
    };
    let name = path.basename();
    let suffix = call.options.operand(1);
    let stem = suffix.and_then(|suffix| name.view().strip_suffix(suffix));
    print_lines([stem.unwrap_or(name.view())])
}

fn realpath(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let prints_link = call.name == "readlink" && !options.has("-f -e -m");
    if prints_link || options.has("--relative-to") {
        return Vec::new();
    }
    let folder = call.surroundings.folder;
    print_lines(options.operands.iter().map(|path| folder.join(path)))
}

fn mktemp(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let template = options.operand(0).unwrap_or("tmp.".into());
    let name = template.before_first("XXX") + Hole::Anything;
    let in_temp = options.operands.is_empty() || options.has("-t --tmpdir");
    let path = match options.value("-p --tmpdir") {
        Some(folder) => folder.join(&name),
        None if in_temp => call.surroundings.variable_or_unknown("TMPDIR").join(&name),
        None => name,
    };

    let mut actions = Vec::new();
    if !options.has("-u --dry-run") {
        actions.push(Action::Write(Kind::File, path.clone()));
    }
    actions.extend(print_lines([path]));
    actions
}

fn which(call: &Invocation) -> Vec<Action> {
    let names = call.options.operands.iter();
    print_lines(names.map(|name| TextRef::UNKNOWN.nest(name)))
}
