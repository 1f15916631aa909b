//! A row of the program tables, and how it is applied.

use super::wrappers::run_words;
use super::{Action, HERE, Invocation, Surroundings, within, write_below, write_each};
use crate::classify::Kind;
use crate::classify::options::{Options, lists};
use crate::model::text::{Text, TextRef};

/// Among subcommands, the row of this name applies when none is given.
pub const NO_SUBCOMMAND: &str = ".";
/// Among subcommands, the row of this name takes all that have no row of their own.
pub const OTHER_SUBCOMMANDS: &str = "*";

/// Names and options are lists with spaces.
#[derive(Clone, Copy)]
pub struct Row {
    pub names: &'static str,
    pub behaviour: Behaviour,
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
pub enum Behaviour {
    Read,
    /// Runs code that the command line does not show.
    Opaque,
    Write(Targets),
    /// Runs the command that follows this many operands.
    Run(usize),
    /// The first operand picks a row.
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

const fn row(names: &'static str, behaviour: Behaviour) -> Row {
    let in_order = matches!(behaviour, Behaviour::Run(_) | Behaviour::Subcommands(_));
    Row {
        names,
        behaviour,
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
    row(names, Behaviour::Read)
}

pub const fn opaque(names: &'static str) -> Row {
    row(names, Behaviour::Opaque)
}

pub const fn writes(names: &'static str, targets: Targets) -> Row {
    row(names, Behaviour::Write(targets))
}

pub const fn runs(names: &'static str, own_operands: usize) -> Row {
    row(names, Behaviour::Run(own_operands))
}

pub const fn group(names: &'static str, subcommands: &'static [Row]) -> Row {
    row(names, Behaviour::Subcommands(subcommands))
}

pub const fn custom(names: &'static str, function: fn(&Invocation) -> Vec<Action>) -> Row {
    row(names, Behaviour::Custom(function))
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

    pub fn apply(&self, name: &str, args: &[TextRef], around: Surroundings) -> Vec<Action> {
        let options = self.scan(args);
        let asks_version =
            options.has("--version") && args.last().is_some_and(|last| *last == "--version");
        if asks_version || options.has("--help") {
            return Vec::new();
        }
        let call = Invocation {
            name,
            args,
            options,
            around,
        };
        let options = &call.options;
        let mut actions = Vec::new();
        if self.is_active(options) {
            actions = self.main_actions(&call);
        }
        actions.extend(write_each(Kind::File, options.values(self.output)));
        actions.extend(options.values(self.output_folder).map(write_below));

        // Each folder is relative to the one before, so the last is innermost.
        let folders: Vec<TextRef> = options.values(self.folder).collect();
        for folder in folders.into_iter().rev() {
            actions = vec![within(folder, actions)];
        }
        actions
    }

    fn scan<'a>(&self, args: &[TextRef<'a>]) -> Options<'a> {
        let valued = self.options_with_values();
        if self.in_order {
            Options::scan_in_order(args, &valued)
        } else {
            Options::scan(args, &valued)
        }
    }

    fn is_active(&self, options: &Options) -> bool {
        let switched_on = self.when.is_empty() || options.has(self.when);
        switched_on && !options.has(self.unless)
    }

    fn main_actions(&self, call: &Invocation) -> Vec<Action> {
        match self.behaviour {
            Behaviour::Read => Vec::new(),
            Behaviour::Opaque => vec![Action::Opaque],
            Behaviour::Write(targets) => self.written(targets, &call.options),
            Behaviour::Run(own_operands) => run_words(call.options.operands_from(own_operands)),
            Behaviour::Subcommands(rows) => call.subcommand(rows, &call.options.operands),
            Behaviour::Custom(function) => function(call),
        }
    }

    fn written(&self, targets: Targets, options: &Options) -> Vec<Action> {
        let (changed, removed) = if options.has(self.recursive) {
            (Kind::Tree, Kind::Remove)
        } else {
            (Kind::File, Kind::Entry)
        };
        let operands = &options.operands;
        match targets {
            Targets::Operands => write_each(changed, operands),
            Targets::Names => write_each(removed, operands),
            Targets::Operand(index) => write_each(changed, options.operand(index)),
            Targets::AfterFirst => write_each(changed, options.operands_from(1)),
            Targets::TreesOrCwd if operands.is_empty() => vec![write_below(HERE)],
            Targets::Trees | Targets::TreesOrCwd => {
                write_each(Kind::Tree, operands.iter().map(formatted_tree))
            }
            Targets::CwdIfOperands if operands.is_empty() => vec![Action::Opaque],
            Targets::Cwd | Targets::CwdIfOperands => vec![write_below(HERE)],
            Targets::Fixed(path) => write_each(Kind::Tree, [path]),
            Targets::Repository => write_each(Kind::Repository, [HERE]),
            Targets::Checkout => write_each(Kind::Checkout, [HERE]),
        }
    }
}

/// Formatters expand quoted globs themselves, and Go's tools take `./...` for a tree.
fn formatted_tree(operand: &TextRef) -> Text {
    match operand.split_last_name() {
        Some((folder, name)) if name == "..." => folder.globbed(),
        _ => operand.globbed(),
    }
}

pub fn find(rows: &'static [Row], name: &str) -> Option<&'static Row> {
    // The substring search is only there to pass over most rows quickly.
    rows.iter()
        .find(|row| row.names.contains(name) && lists(row.names, name))
}
