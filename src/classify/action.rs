//! What a program or a piece of inline code does, as data.

use super::{Kind, Limit};
use crate::model::text;

/// Paths are as the program was given them, relative to its working folder.
#[derive(Debug, PartialEq)]
pub enum Action {
    Write(Kind, String),
    /// Writes `path`, or `path/name` if that is a folder.
    WriteInto {
        kind: Kind,
        path: String,
        name: String,
    },
    Opaque,
    Print(String),
    /// Prints what it is fed, or some of its lines.
    PrintInput,
    Run(Vec<String>),
    /// Shell code, with `$0`, `$1` and so on.
    Script {
        text: String,
        args: Vec<String>,
    },
    /// Code in another language, with the arguments that it sees.
    Evaluate {
        language: Language,
        code: Code,
        argv: Vec<String>,
    },
    Within {
        folder: String,
        variables: Vec<(String, String)>,
        actions: Vec<Action>,
    },
    PastLimit(Limit),
}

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
    Given(String),
    /// On standard input, which can be too large to copy.
    Input,
}

#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub stdin: Option<&'a str>,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    pub checkout: &'a str,
}

/// Writes files of unknown names into a folder.
pub fn write_below(folder: &str) -> Action {
    Action::Write(Kind::Tree, text::join(folder, text::UNKNOWN_TEXT))
}

pub fn within(folder: &str, actions: Vec<Action>) -> Vec<Action> {
    vec![Action::Within {
        folder: folder.into(),
        variables: Vec::new(),
        actions,
    }]
}

pub fn script(text: &str) -> Action {
    Action::Script {
        text: text.into(),
        args: Vec::new(),
    }
}
