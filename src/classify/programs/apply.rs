//! How a row is applied to a program's arguments.
//!
//! A call with an unknown option is opaque. It may be a write as well, and whether the option takes
//! a value decides of what, so the line is read both ways.

use super::row::{self, Behaviour, NO_SUBCOMMAND, OTHER_SUBCOMMANDS, Row};
use super::table::{self, Table};
use super::wrappers::run_words;
use super::{Action, Invocation, Surroundings, lists, lookup, within, write_below, write_each};
use crate::classify::Kind;
use crate::classify::options::{Options, Reading, Syntax};
use crate::model::text::{Hole, TextRef};

/// The most unknown options that are guessed to take a value. Each costs another reading of the
/// line.
const MOST_GUESSES: usize = 4;
const UNKNOWN_SUBCOMMAND: Row = row::opaque(OTHER_SUBCOMMANDS);

impl Row {
    /// Returns what the row's program does with these arguments.
    pub fn apply(&self, name: &str, args: &[TextRef], surroundings: Surroundings) -> Vec<Action> {
        let is_group = matches!(self.behaviour, Behaviour::Subcommands(_));
        let args = match args {
            // rustup's `+nightly` comes before all else.
            [toolchain, rest @ ..] if is_group && toolchain.starts_with("+") => rest,
            _ => args,
        };
        let application = Application {
            rows: &[*self],
            syntax: row::syntax(&[*self]),
            earlier: &Options::default(),
            name,
            args,
            surroundings,
        };
        application.actions()
    }
}

/// One row, being applied to one command line.
struct Application<'a> {
    /// The row, and then the groups that led to it.
    rows: &'a [Row],
    syntax: Syntax<'static>,
    /// The options that were given to those groups.
    earlier: &'a Options<'a>,
    name: &'a str,
    args: &'a [TextRef<'a>],
    surroundings: Surroundings<'a>,
}

impl<'a> Application<'a> {
    fn row(&self) -> &Row {
        &self.rows[0]
    }

    fn actions(&self) -> Vec<Action> {
        let plain = self.read(0);
        if self.asks_for_help(&plain) {
            return self.help(&plain);
        }
        if !self.has_unknown(&plain) || self.names_subcommand(&plain) {
            return self.actions_given(plain);
        }

        let mut guesses: Vec<usize> = (0..=MOST_GUESSES).collect();
        // A command is the first word that fits, while a target is one that nothing else explains.
        if !self.row().in_order {
            guesses.reverse();
        }
        let found = guesses.into_iter().find_map(|count| self.guessing(count));
        found.unwrap_or_else(|| self.actions_given(plain))
    }

    fn read(&self, most_guesses: usize) -> Options<'a> {
        let reading = Reading {
            syntax: &self.syntax,
            in_order: self.row().in_order,
            most_guesses,
        };
        Options::read(self.args, reading)
    }

    /// Returns the actions if this many unknown options take a value, and the line then makes
    /// sense.
    fn guessing(&self, count: usize) -> Option<Vec<Action>> {
        let options = self.read(count);
        if options.guesses < count {
            return None;
        }
        let is_guess = count > 0;
        if is_guess && !self.row().in_order && options.guessed_only_settings(&self.syntax) {
            return Some(self.actions_given(options));
        }
        if is_guess && options.operands.is_empty() {
            return None;
        }
        let actions = self.actions_given(options);
        actions
            .iter()
            .any(tells_more_than_opaque)
            .then_some(actions)
    }

    fn has_unknown(&self, options: &Options) -> bool {
        !self.row().any_option && options.unknown(&self.syntax).next().is_some()
    }

    fn names_subcommand(&self, options: &Options) -> bool {
        options
            .verb()
            .is_some_and(|verb| has_subcommand(self.row(), verb))
    }

    fn has_short_help(&self) -> bool {
        self.rows.iter().any(|row| row.short_help)
    }

    /// Says whether the line asks for help or the version. A row lists any such option that means
    /// something else to its program.
    fn asks_for_help(&self, options: &Options) -> bool {
        // A word of its own, as a letter in a bundle may be part of an unknown option's value.
        let is_given = |word: &str| {
            options.has(word) && self.args.contains(&word.into()) && !self.syntax.knows(word)
        };
        let ends_with_version = self.args.last().is_some_and(|last| *last == "--version");
        let has_no_operands = options.operands.is_empty() && !self.row().any_option;
        let may_be_short = self.has_short_help() || has_no_operands;
        is_given("--help")
            || (is_given("--version") && ends_with_version)
            || (is_given("-h") && may_be_short)
    }

    /// Returns the actions of a line that asks for help. Not every program stops for it: BSD's
    /// `rm a --help` removes `a`. And an unknown option may take it for a value.
    fn help(&self, options: &Options) -> Vec<Action> {
        let mut unknown = options.unknown(&self.syntax);
        let is_plain = unknown.all(|name| lists("-h --help --version", name));
        if self.args.len() == 1 || (self.has_short_help() && is_plain) {
            Vec::new()
        } else {
            vec![Action::Opaque]
        }
    }

    fn actions_given(&self, options: Options<'a>) -> Vec<Action> {
        let call = Invocation {
            name: self.name,
            args: self.args,
            options: options.after(self.earlier),
            surroundings: self.surroundings,
        };
        let options = &call.options;
        let mut actions = match self.row().behaviour {
            Behaviour::Subcommands(rows) => return self.subcommand(rows, options),
            _ if options.has(self.row().unless) => Vec::new(),
            _ if !self.row().when.is_empty() && !options.has(self.row().when) => {
                self.switched_off(options)
            }
            Behaviour::Read => Vec::new(),
            Behaviour::Opaque => vec![Action::Opaque],
            Behaviour::Write(targets) => self.row().written(targets, options),
            Behaviour::Run(own_operands) => run_words(options.operands_from(own_operands)),
            Behaviour::Custom(function) => function(&call),
        };

        for row in self.rows {
            actions.extend(write_each(Kind::File, options.values(row.output)));
            actions.extend(options.values(row.output_folder).map(write_below));
        }

        let runs_code = self.rows.iter().any(|row| options.has(row.opaque_when));
        if runs_code || self.has_unknown(options) {
            actions.push(Action::Opaque);
        }
        let is_only_opaque =
            !actions.is_empty() && actions.iter().all(|action| *action == Action::Opaque);
        if is_only_opaque && self.rows.iter().any(|row| row.checks) {
            actions.push(Action::Check);
        }
        self.in_folders(options, actions)
    }

    /// Returns the actions of a row that is given none of its `when` options. An unknown word may
    /// be the very option that switches it on: `eslint $flags`.
    fn switched_off(&self, options: &Options) -> Vec<Action> {
        let mut operands = options.operands_before_dashes().iter();
        if self.row().or_opaque || operands.any(|word| word.leading_hole() == Some(Hole::Anything))
        {
            vec![Action::Opaque]
        } else {
            Vec::new()
        }
    }

    /// Moves the actions into the folders that the options name. Each folder is relative to the one
    /// before, so the last is innermost.
    fn in_folders(&self, options: &Options, mut actions: Vec<Action>) -> Vec<Action> {
        let all = self
            .rows
            .iter()
            .flat_map(|row| row.folder.split_whitespace());
        let names: Vec<&str> = all
            .filter(|name| !lists(self.row().valued, *name))
            .collect();
        let folders: Vec<TextRef> = options.values(&names.join(" ")).collect();
        for folder in folders.into_iter().rev() {
            actions = vec![within(folder, actions)];
        }
        actions
    }

    /// Applies the row that the first operand picks.
    fn subcommand(&self, table: Table, options: &Options) -> Vec<Action> {
        let words = &options.operands[..];
        let (verb, rest) = match words {
            [verb, rest @ ..] => (verb.known(), rest),
            [] => (Some(NO_SUBCOMMAND), words),
        };
        let named = verb.and_then(|verb| Some((table::find(table, verb)?, verb, rest)));
        let (row, name, args) = named.unwrap_or_else(|| {
            let other = table::find(table, OTHER_SUBCOMMANDS).unwrap_or(UNKNOWN_SUBCOMMAND);
            (other, self.name, words)
        });

        let rows = [&[row], self.rows].concat();
        let application = Application {
            rows: &rows,
            syntax: row::syntax(&rows),
            earlier: options,
            name,
            args,
            surroundings: self.surroundings,
        };
        application.actions()
    }
}

fn has_subcommand(group: &Row, verb: &str) -> bool {
    let Behaviour::Subcommands(table) = group.behaviour else {
        return false;
    };
    let others = table::find(table, OTHER_SUBCOMMANDS);
    table::find(table, verb).is_some() || others.is_some_and(|group| has_subcommand(&group, verb))
}

fn tells_more_than_opaque(action: &Action) -> bool {
    match action {
        Action::Opaque | Action::Check | Action::Print(_) | Action::PrintInput => false,
        Action::Within { actions, .. } => actions.iter().any(tells_more_than_opaque),
        Action::Run(argv) => {
            let program = argv.first().map(|path| path.basename());
            program.is_some_and(|name| lookup(name.view()).is_some())
        }
        _ => true,
    }
}
