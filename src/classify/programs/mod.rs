//! What programs do with their arguments. Each family has a table, and each odd program a function.
//!
//! A row lists only the options that change what gets written. A wrapper returns "run this" as data, so nothing here
//! calls the shell.

mod archives;
mod awk;
mod downloads;
mod files;
mod find;
mod forges;
mod formatters;
mod git;
mod interpreters;
mod packages;
mod printers;
mod readers;
mod row;
mod sed;
#[cfg(test)]
mod tests;
mod text_tools;
mod wrappers;

use super::Kind;
use super::action::{Action, Surroundings, script, within, write_below};
use super::options::{Options, lists};
use crate::model::text;
use row::Row;

/// The commonest first, as the search is linear.
const FAMILIES: &[&[Row]] = &[
    readers::ROWS,
    printers::ROWS,
    git::ROWS,
    files::ROWS,
    text_tools::ROWS,
    find::ROWS,
    interpreters::ROWS,
    wrappers::ROWS,
    packages::ROWS,
    formatters::ROWS,
    forges::ROWS,
    archives::ROWS,
    downloads::ROWS,
];

pub struct Invocation<'a> {
    pub name: &'a str,
    pub args: &'a [String],
    pub options: Options<'a>,
    pub around: Surroundings<'a>,
}

impl Invocation<'_> {
    /// The arguments from the first operand on, for a row whose options are in order.
    fn rest(&self) -> &[String] {
        &self.args[self.args.len() - self.options.operands.len()..]
    }

    fn subcommand(&self, rows: &'static [Row]) -> Vec<Action> {
        let mut rest = self.rest();
        // rustup's `+nightly` comes before the subcommand.
        if rest.first().is_some_and(|word| word.starts_with('+')) {
            rest = &rest[1..];
        }
        let (name, args) = rest
            .split_first()
            .map_or((".", rest), |(name, args)| (name, args));
        match (row::find(rows, name), row::find(rows, "*")) {
            (Some(row), _) => row.apply(name, args, self.around),
            (None, Some(row)) => row.apply(self.name, rest, self.around),
            (None, None) => vec![Action::Opaque],
        }
    }
}

pub fn actions(path: &str, args: &[String], around: Surroundings) -> Vec<Action> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("/", path));
    let is_local = !folder.starts_with('/') && text::is_known(folder);
    match lookup(file) {
        Some((name, row)) if !is_local => row.apply(name, args, around),
        // `node_modules/.bin/prettier` is that program, but `scripts/install` is not.
        Some((name, row)) if folder.ends_with("bin") || name.ends_with('w') => row
            .apply(name, args, around)
            .into_iter()
            .chain([Action::Opaque])
            .collect(),
        _ => vec![Action::Opaque],
    }
}

/// Also finds `prettier@3`, `python3.12`, `clang-format-18`, and GNU tools as macOS names them: `gsed`.
fn lookup(file: &str) -> Option<(&str, &'static Row)> {
    let unversioned = file
        .split('@')
        .next()?
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    let gnu = file.strip_prefix('g').filter(|name| lists(GNU_NAMES, name));
    let mut names = [
        Some(file),
        (unversioned != file).then_some(unversioned),
        gnu,
    ]
    .into_iter()
    .flatten();
    names.find_map(|name| {
        Some((
            name,
            FAMILIES.iter().find_map(|rows| row::find(rows, name))?,
        ))
    })
}

const GNU_NAMES: &str = "sed awk tar find xargs grep cp mv rm ln install mkdir touch chmod sort split tee timeout patch";

/// `-` is standard output to nearly every program.
fn write_each(kind: Kind, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Action> {
    paths
        .into_iter()
        .filter(|path| path.as_ref() != "-")
        .map(|path| Action::Write(kind, path.as_ref().into()))
        .collect()
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn print_lines(lines: impl IntoIterator<Item = String>) -> Vec<Action> {
    vec![Action::Print(
        lines.into_iter().map(|line| line + "\n").collect(),
    )]
}
