//! What a program or a piece of inline code does, as data.
//!
//! The tables and the evaluators only describe. A wrapper returns "run this" and an interpreter
//! "evaluate this", so that they call neither each other nor a shell.

use super::{Kind, Limit};
use crate::model::call::Dialect;
use crate::model::effects::{Changes, Disposal, Excludes};
use crate::model::path_rules::PathRules;
use crate::model::text::{Hole, Text, TextRef};

/// The working folder, as a program would be given it.
pub const HERE: TextRef = TextRef::literal(".");

/// One thing that a program does. Paths are as the program was given them, relative to its working
/// folder.
#[derive(Debug, PartialEq)]
pub enum Action {
    Write(Kind, Text),
    /// Writes `path`, or `path/name` if that is a folder.
    WriteInto {
        kind: Kind,
        path: Text,
        name: Text,
    },
    /// Stages, commits, stashes or discards the uncommitted changes in these paths, or with no
    /// paths, in the whole repository.
    Take {
        changes: Changes,
        disposal: Disposal,
        paths: Vec<Text>,
        left_out: Vec<Text>,
        excludes: Option<Excludes>,
    },
    /// Runs code that the call does not show.
    Opaque,
    /// Marks the opaque code as a checker: a test, a type check, a compiler, a wait or a remote
    /// command.
    Check,
    Print(Text),
    /// Prints what it is fed, or some of its lines.
    PrintInput,
    /// Runs a program with its arguments.
    Run(Vec<Text>),
    /// Shell code, with `$0`, `$1` and so on.
    Script {
        dialect: Dialect,
        text: Text,
        args: Vec<Text>,
    },
    /// Code in another language, with the arguments that it sees.
    Evaluate {
        language: Language,
        code: Code,
        argv: Vec<Text>,
    },
    /// Actions in another folder, or with more environment variables.
    Within {
        folder: Text,
        variables: Vec<(Text, Text)>,
        actions: Vec<Action>,
    },
    PastLimit(Limit),
}

/// A language, other than a shell's, whose inline code is evaluated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
}

/// Where an interpreter finds its code.
#[derive(Debug, PartialEq)]
pub enum Code {
    Given(Text),
    /// Standard input, which can be too large to copy.
    Input,
}

/// What a program can see besides its arguments.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// The program's input, or `None` if nothing is piped or redirected to it.
    pub stdin: Option<TextRef<'a>>,
    pub folder: TextRef<'a>,
    /// Looks up a variable, and returns `None` if the call does not set it.
    pub variable: &'a dyn Fn(&str) -> Option<Text>,
    pub scratch_variables: &'a [&'static str],
    pub checkout: &'a str,
    pub paths: PathRules,
}

impl Surroundings<'_> {
    pub fn variable_or_unknown(&self, name: &str) -> Text {
        match (self.variable)(name) {
            Some(value) => value,
            None if self.scratch_variables.contains(&name) => {
                scratch_folder(self.variable_or_unknown("TMPDIR").view())
            }
            None => Text::unknown(),
        }
    }
}

/// Returns what stands for the folder in one of a harness's scratch variables.
pub fn scratch_folder(temp: TextRef) -> Text {
    temp.nest(Hole::Anything)
}

/// Returns an action that writes files of unknown names into a folder.
pub fn write_below<'a>(folder: impl Into<TextRef<'a>>) -> Action {
    Action::Write(Kind::Tree, folder.into().join(Hole::Anything))
}

/// Returns an action that performs `actions` in another folder.
pub fn within(folder: impl Into<Text>, actions: Vec<Action>) -> Action {
    Action::Within {
        folder: folder.into(),
        variables: Vec::new(),
        actions,
    }
}

/// Returns an action that runs `text` as bash.
pub fn script(text: impl Into<Text>) -> Action {
    Action::Script {
        dialect: Dialect::Bash,
        text: text.into(),
        args: Vec::new(),
    }
}
