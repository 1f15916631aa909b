//! What a row of the program tables can say.

use super::table::Table;
use super::{Action, Invocation};
use crate::classify::options::Syntax;

/// Among subcommands, the row of this name applies when none is given.
pub const NO_SUBCOMMAND: &str = ".";
/// Among subcommands, the row of this name takes all that have no row of their own.
pub const OTHER_SUBCOMMANDS: &str = "*";

/// Names and options are lists with spaces. An option that is in none of them makes a call opaque.
///
/// A group's options hold for its subcommands too, on either side of the subcommand's name,
/// unless the subcommand's row lists them anew.
#[derive(Clone, Copy)]
pub struct Row {
    pub names: &'static str,
    pub behaviour: Behaviour,
    pub valued: &'static str,
    pub flags: &'static str,
    pub output: &'static str,
    pub output_folder: &'static str,
    pub folder: &'static str,
    pub when: &'static str,
    pub unless: &'static str,
    pub recursive: &'static str,
    pub opaque_when: &'static str,
    pub in_order: bool,
    pub any_option: bool,
    pub short_help: bool,
    pub or_opaque: bool,
    pub checks: bool,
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
    Subcommands(Table),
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
    /// The same, but only if there are operands: `deno install x`, and not `deno install`.
    CwdIfOperands,
    /// The first operand if it is an absolute path. Any other may not be a path, and stands for `Cwd`.
    CwdOrAbsolute,
    /// Files below the operand at this position, or else below the working folder.
    Below(usize),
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
        flags: "",
        opaque_when: "",
        any_option: false,
        short_help: false,
        or_opaque: false,
        checks: false,
    }
}

pub const fn reads(names: &'static str) -> Row {
    row(names, Behaviour::Read)
}

pub const fn opaque(names: &'static str) -> Row {
    row(names, Behaviour::Opaque)
}

/// A test runner, type checker, compiler, wait or remote command, whatever its options.
pub const fn checker(names: &'static str) -> Row {
    opaque(names).any_option().checks()
}

pub const fn writes(names: &'static str, targets: Targets) -> Row {
    row(names, Behaviour::Write(targets))
}

pub const fn runs(names: &'static str, own_operands: usize) -> Row {
    row(names, Behaviour::Run(own_operands))
}

pub const fn group(names: &'static str, subcommands: Table) -> Row {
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

    /// Options without a value that change nothing about what gets written.
    pub const fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    /// No option is unknown: the program has none that writes, or its function sees to them.
    pub const fn any_option(self) -> Self {
        Self {
            any_option: true,
            ..self
        }
    }

    /// `-h` and `--help` mean help wherever they stand, even after an operand.
    pub const fn short_help(self) -> Self {
        Self {
            short_help: true,
            ..self
        }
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

    /// Without an option from `when` it is opaque, as its config may stand in for one.
    pub const fn or_opaque(self) -> Self {
        Self {
            or_opaque: true,
            ..self
        }
    }

    /// Where it is opaque and writes nothing that it names, it is a checker.
    pub const fn checks(self) -> Self {
        Self {
            checks: true,
            ..self
        }
    }

    /// Options that run code, or write where the call does not show.
    pub const fn opaque_when(self, opaque_when: &'static str) -> Self {
        Self {
            opaque_when,
            ..self
        }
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

    /// The options that the row asks about, whether or not they take a value.
    pub fn conditions(&self) -> [&'static str; 4] {
        [self.when, self.unless, self.recursive, self.opaque_when]
    }
}
/// The options of these rows, of which the first has the last word.
pub fn syntax(rows: &[Row]) -> Syntax<'static> {
    let mut syntax = Syntax::default();
    for row in rows {
        syntax = syntax.valued(&row.options_with_values());
        syntax = syntax.flags(&[row.flags]);
    }
    for row in rows {
        syntax = syntax.flags(&row.conditions());
    }
    syntax
}
