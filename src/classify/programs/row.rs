//! A row of the program tables, and how it is applied.

use super::{Action, Invocation, Surroundings, within};
use crate::classify::Kind;
use crate::classify::options::{Options, lists};

#[derive(Clone, Copy)]
pub struct Row {
    pub names: &'static str,
    pub does: Does,
    valued: &'static str,
    output: &'static str,
    output_folder: &'static str,
    folder: &'static str,
    pub when: &'static str,
    pub unless: &'static str,
    recursive: &'static str,
    in_order: bool,
}

#[derive(Clone, Copy)]
pub enum Does {
    Read,
    /// Runs code that the command line does not show.
    Opaque,
    Write(Targets),
    /// Runs the command that follows this many operands.
    Run(usize),
    /// The first operand picks a row; the one named `*` takes all others, and `.` stands for none.
    Subcommands(&'static [Row]),
    Custom(fn(&Invocation) -> Vec<Action>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Targets {
    Operands,
    /// The operands are removed.
    Names,
    /// The operand at this position.
    Operand(usize),
    AfterFirst,
    /// Files or whole folders; with none, the program filters its input.
    Trees,
    TreesOrCwd,
    /// Files somewhere below the working folder.
    Cwd,
    /// The same, but only if there are operands: `npm install x`, and not `npm install`.
    CwdIfOperands,
    /// This file or folder, in the working folder.
    Fixed(&'static str),
    Repository,
    Checkout,
}

const fn row(names: &'static str, does: Does) -> Row {
    let in_order = matches!(does, Does::Run(_) | Does::Subcommands(_));
    Row {
        names,
        does,
        in_order,
        valued: "",
        output: "",
        output_folder: "",
        folder: "",
        when: "",
        unless: "",
        recursive: "",
    }
}

pub const fn reads(names: &'static str) -> Row {
    row(names, Does::Read)
}

pub const fn opaque(names: &'static str) -> Row {
    row(names, Does::Opaque)
}

pub const fn writes(names: &'static str, targets: Targets) -> Row {
    row(names, Does::Write(targets))
}

pub const fn runs(names: &'static str, own_operands: usize) -> Row {
    row(names, Does::Run(own_operands))
}

pub const fn group(names: &'static str, subcommands: &'static [Row]) -> Row {
    row(names, Does::Subcommands(subcommands))
}

pub const fn custom(names: &'static str, function: fn(&Invocation) -> Vec<Action>) -> Row {
    row(names, Does::Custom(function))
}

impl Row {
    /// Options that take a value, which would otherwise be mistaken for an operand.
    pub const fn valued(self, valued: &'static str) -> Self {
        Self { valued, ..self }
    }

    /// Options that name a file to write.
    pub const fn output(self, output: &'static str) -> Self {
        Self { output, ..self }
    }

    /// Options that name a folder to write into.
    pub const fn output_folder(self, output_folder: &'static str) -> Self {
        Self {
            output_folder,
            ..self
        }
    }

    /// Options that change the working folder.
    pub const fn folder(self, folder: &'static str) -> Self {
        Self { folder, ..self }
    }

    /// It only reads, but for these options.
    pub const fn when(self, when: &'static str) -> Self {
        Self { when, ..self }
    }

    /// With one of these options it only reads.
    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }

    /// Options that extend a write to all below its target.
    pub const fn recursive(self, recursive: &'static str) -> Self {
        Self { recursive, ..self }
    }

    /// The first operand ends the options.
    pub const fn in_order(self) -> Self {
        Self {
            in_order: true,
            ..self
        }
    }

    pub fn options_with_values(&self) -> [&'static str; 4] {
        [self.valued, self.output, self.output_folder, self.folder]
    }

    pub fn apply(&self, name: &str, args: &[String], around: Surroundings) -> Vec<Action> {
        let options = Options::scan(args, &self.options_with_values(), self.in_order);
        if options.has("--help")
            || (options.has("--version") && args.last().is_some_and(|last| last == "--version"))
        {
            return Vec::new();
        }
        let call = Invocation {
            name,
            args,
            options,
            around,
        };
        let options = &call.options;
        let active = (self.when.is_empty() || options.has(self.when)) && !options.has(self.unless);
        let mut actions = if active {
            self.main_actions(&call)
        } else {
            Vec::new()
        };
        actions.extend(super::write_each(Kind::File, options.values(self.output)));
        actions.extend(options.values(self.output_folder).map(super::write_below));
        let folders: Vec<&str> = options.values(self.folder).collect();
        folders
            .into_iter()
            .rfold(actions, |actions, folder| within(folder, actions))
    }

    fn main_actions(&self, call: &Invocation) -> Vec<Action> {
        match self.does {
            Does::Read => Vec::new(),
            Does::Opaque => vec![Action::Opaque],
            Does::Write(targets) => self.written(targets, &call.options),
            Does::Run(own_operands) => {
                super::wrappers::run_words(call.options.operands_from(own_operands))
            }
            Does::Subcommands(rows) => call.subcommand(rows),
            Does::Custom(function) => function(call),
        }
    }

    fn written(&self, targets: Targets, options: &Options) -> Vec<Action> {
        let (changed, removed) = if options.has(self.recursive) {
            (Kind::Tree, Kind::Remove)
        } else {
            (Kind::File, Kind::Entry)
        };
        let operands = &options.operands[..];
        let (kind, paths): (Kind, &[&str]) = match &targets {
            Targets::Operands => (changed, operands),
            Targets::Names => (removed, operands),
            Targets::Operand(index) => (changed, operands.get(*index..=*index).unwrap_or_default()),
            Targets::AfterFirst => (changed, options.operands_from(1)),
            Targets::TreesOrCwd | Targets::Trees if !operands.is_empty() => (Kind::Tree, operands),
            Targets::Trees => return Vec::new(),
            Targets::CwdIfOperands if operands.is_empty() => return vec![Action::Opaque],
            Targets::TreesOrCwd | Targets::Cwd | Targets::CwdIfOperands => {
                return vec![super::write_below(".")];
            }
            Targets::Fixed(path) => (Kind::Tree, std::slice::from_ref(path)),
            Targets::Repository => (Kind::Repository, &["."]),
            Targets::Checkout => (Kind::Checkout, &["."]),
        };
        // Formatters expand quoted globs themselves, and Go's tools take `./...` for a tree.
        let spell =
            |path: &str| crate::model::text::from_glob(path.strip_suffix("/...").unwrap_or(path));
        match targets {
            Targets::Trees | Targets::TreesOrCwd => {
                super::write_each(kind, paths.iter().map(|path| spell(path)))
            }
            _ => super::write_each(kind, paths),
        }
    }
}

pub fn find(rows: &'static [Row], name: &str) -> Option<&'static Row> {
    rows.iter()
        .find(|row| row.names.contains(name) && lists(row.names, name))
}
