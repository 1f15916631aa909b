//! What programs do with their arguments.
//!
//! Each family has a table, and each odd program a function. A row lists the options that change
//! what gets written, and the usual ones that do not. Any other makes a call opaque.

mod apply;
mod archives;
mod awk;
mod checkers;
mod cmd;
mod converters;
mod downloads;
mod files;
mod find;
mod forges;
mod formatters;
mod generators;
mod git;
mod git_hooks;
mod git_reads;
mod git_takes;
mod git_writes;
mod interpreters;
mod linters;
mod node_packages;
pub mod output;
mod packages;
mod printers;
mod python_packages;
mod readers;
mod row;
mod sed;
mod table;
mod targets;
#[cfg(test)]
mod tests;
mod text_tools;
mod windows;
mod wrappers;

use super::Kind;
use super::action::{Action, HERE, Surroundings, script, within, write_below};
use super::options::{Options, lists};
use crate::model::text::{Text, TextRef};
use row::Row;
use table::Table;
pub use windows::windows_words;

/// The table of each family of programs, with the commonest first, as the search is linear.
const FAMILIES: &[Table] = &[
    readers::ROWS,
    printers::ROWS,
    git::ROWS,
    files::ROWS,
    text_tools::ROWS,
    find::ROWS,
    interpreters::ROWS,
    wrappers::ROWS,
    node_packages::ROWS,
    python_packages::ROWS,
    packages::ROWS,
    formatters::ROWS,
    linters::ROWS,
    checkers::ROWS,
    forges::ROWS,
    archives::ROWS,
    downloads::ROWS,
    converters::ROWS,
    generators::ROWS,
    git_hooks::ROWS,
    windows::ROWS,
];

/// The families whose programs are run with a version after their name. Elsewhere, `id3` is not
/// `id`.
const VERSIONED: &[Table] = &[
    interpreters::ROWS,
    node_packages::ROWS,
    python_packages::ROWS,
    packages::ROWS,
    formatters::ROWS,
    linters::ROWS,
    checkers::ROWS,
    converters::ROWS,
    generators::ROWS,
    git_hooks::ROWS,
];

/// The GNU tools that macOS installs with a `g` in front.
const GNU_NAMES: &str = "sed tar find xargs grep cp mv rm ln install mkdir touch \
    chmod sort split tee timeout patch";

/// The programs that a project keeps a copy of.
const PROJECT_SCRIPTS: &str = "gradlew mvnw manage.py artisan";

/// One run of a program or subcommand, with its options scanned as its row says.
pub struct Invocation<'a> {
    pub name: &'a str,
    pub args: &'a [TextRef<'a>],
    pub options: Options<'a>,
    pub surroundings: Surroundings<'a>,
}

impl<'a> Invocation<'a> {
    /// Returns the folder that one of these options names, or else the working folder.
    fn folder_given_by(&self, options: &str) -> TextRef<'a> {
        self.options.value(options).unwrap_or(HERE)
    }

    /// Says whether a path is on this machine. `./a:b` is, while `host:path` and `s3://bucket` are
    /// not.
    fn is_local(&self, path: TextRef) -> bool {
        let first_name = path.split_first_name().map_or(path, |(first, _)| first);
        !first_name.contains(":") || self.surroundings.paths.starts_with_drive(path)
    }

    /// Writes files of unknown names into the folder that one of these options names, or else into
    /// the working folder.
    fn fills_folder(&self, options: &str) -> Vec<Action> {
        vec![write_below(self.folder_given_by(options))]
    }
}

/// Returns what the program at `path` does with these arguments.
pub fn actions(path: TextRef, args: &[TextRef], surroundings: Surroundings) -> Vec<Action> {
    let (folder, file) = match path.split_last_name() {
        Some((folder, file)) => (Some(folder), file),
        None => (None, path),
    };
    let Some((name, row)) = lookup(file) else {
        return linters::unknown_program(args);
    };

    let local_folder = folder.filter(|folder| {
        folder.is_known() && (!folder.is_absolute() || folder.is_within(surroundings.checkout))
    });
    let Some(local_folder) = local_folder else {
        return row.apply(name, args, surroundings);
    };
    if is_virtual_environment(local_folder) {
        return row.apply(name, args, surroundings);
    }
    // `node_modules/.bin/prettier` and `./gradlew` are those programs; `scripts/install` is not.
    if local_folder.ends_with("bin") || lists(PROJECT_SCRIPTS, name) {
        return and_opaque(row.apply(name, args, surroundings));
    }
    linters::unknown_program(args)
}

/// Says whether a folder has the programs of a Python virtual environment, as `.venv/bin`,
/// `venv311/bin` and `env\Scripts` do.
fn is_virtual_environment(folder: TextRef) -> bool {
    let folder = folder.marked().to_lowercase();
    let mut names = folder.rsplit('/');
    matches!(names.next(), Some("bin" | "scripts"))
        && names
            .next()
            .is_some_and(|name| name.contains("venv") || name.ends_with("env"))
}

/// Returns a program's plain name and its row. It also finds `prettier@3`, `python3.12`,
/// `clang-format-18` and `gsed`.
fn lookup(file: TextRef<'_>) -> Option<(&str, Row)> {
    let file = file.before_first("@");
    find_in(FAMILIES, file)
        .or_else(|| find_in(VERSIONED, without_version(file)?))
        .or_else(|| find_in(FAMILIES, without_gnu_prefix(file)?))
}

/// Returns a program's name without the version at its end, if it has one.
fn without_version(file: TextRef<'_>) -> Option<TextRef<'_>> {
    let name = file.trim_end(|c| c.is_ascii_digit() || c == '.' || c == '-');
    (name != file).then_some(name)
}

/// Returns the usual name of a GNU tool that is installed with a `g` in front.
fn without_gnu_prefix(file: TextRef<'_>) -> Option<TextRef<'_>> {
    file.strip_prefix("g").filter(|name| lists(GNU_NAMES, name))
}

fn find_in<'n>(families: &[Table], name: TextRef<'n>) -> Option<(&'n str, Row)> {
    let name = name.known()?;
    let row = families.iter().find_map(|rows| table::find(rows, name))?;
    Some((name, row))
}

/// Returns a write to each path but `-`, which is standard output to nearly every program.
fn write_each(kind: Kind, paths: impl IntoIterator<Item = impl Into<Text>>) -> Vec<Action> {
    paths
        .into_iter()
        .map(Into::into)
        .filter(|path| path.view() != "-")
        .map(|path| Action::Write(kind, path))
        .collect()
}

fn and_opaque(mut actions: Vec<Action>) -> Vec<Action> {
    actions.push(Action::Opaque);
    actions
}

fn owned(words: &[TextRef]) -> Vec<Text> {
    words.iter().map(Text::from).collect()
}

fn prepend<'a>(first: impl Into<TextRef<'a>>, rest: &[TextRef<'a>]) -> Vec<TextRef<'a>> {
    [&[first.into()], rest].concat()
}

/// Splits a list before the first word that `ends` it.
fn split_before<'l, 'a>(
    words: &'l [TextRef<'a>],
    ends: impl Fn(&TextRef) -> bool,
) -> (&'l [TextRef<'a>], &'l [TextRef<'a>]) {
    words.split_at(words.iter().position(ends).unwrap_or(words.len()))
}

/// Says whether a word is a dash followed by nothing but these letters.
fn is_bundle_of(word: &TextRef, letters: &str) -> bool {
    word.strip_prefix("-")
        .is_some_and(|given| given.trim(|c| letters.contains(c)).is_empty())
}

fn or_here<'l, 'a>(folders: &'l [TextRef<'a>]) -> &'l [TextRef<'a>] {
    if folders.is_empty() { &[HERE] } else { folders }
}

fn print_lines(lines: impl IntoIterator<Item = impl Into<Text>>) -> Vec<Action> {
    let mut printed = Text::default();
    for line in lines {
        printed.append(line.into() + "\n");
    }
    vec![Action::Print(printed)]
}
