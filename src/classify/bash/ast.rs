//! Shell syntax, reduced to what decides which programs run, where, and with which words.

use crate::classify::Limit;
use crate::model::text::Text;
use std::rc::Rc;

/// A command, or a construct that is made of commands.
#[derive(Debug)]
pub enum Node {
    Command {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
        source: String,
    },
    /// `export`, `local`, `declare` and the like.
    Declare(Vec<Assignment>),
    Redirected {
        body: Box<Node>,
        redirects: Vec<Redirect>,
    },
    Sequence(Vec<Node>),
    /// `a && b || c`. The first link counts as `And`.
    Chain(Vec<(Link, Node)>),
    Pipeline(Vec<Node>),
    Subshell(Box<Node>),
    Background(Box<Node>),
    /// An `if`, `while` or `until`. One pass through a loop's body shows what it writes.
    If {
        condition: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    /// The arms of a `case`, of which one runs, or none.
    Case(Vec<Node>),
    For {
        name: String,
        words: Vec<Word>,
        body: Box<Node>,
    },
    Function {
        name: String,
        body: Rc<Node>,
    },
    /// Words that matter only for the commands inside them, as in `[[ … ]]`.
    Words(Vec<Word>),
    Exit,
    /// Code that cannot be read, and what to call it.
    Unreadable(&'static str),
    PastLimit(Limit),
}

/// The operator before a command in a chain: `&&` or `||`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    And,
    Or,
}

/// `name=value`, or with `append`, `name+=value`.
#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: AssignedValue,
    pub append: bool,
}

/// The right side of an assignment.
#[derive(Debug)]
pub enum AssignedValue {
    Scalar(Word),
    Array(Vec<Word>),
    /// `name[index]=word`.
    Element(Word),
}

/// One redirect of a command, such as `2> log`.
#[derive(Debug)]
pub struct Redirect {
    pub kind: RedirectKind,
    pub descriptor: Option<i32>,
    pub word: Word,
    pub source: String,
}

/// What a redirect does with its word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RedirectKind {
    Write,
    /// `>>` or `<>`, which keep what is there.
    Append,
    /// `>&word` joins descriptors if the word is a number, and else writes a file.
    WriteOrJoin,
    Read,
    /// A heredoc or here-string.
    Text,
}

/// A shell word before expansion.
pub type Word = Vec<Part>;

/// A piece of a word: some text, or one expansion.
#[derive(Debug)]
pub enum Part {
    /// Unquoted text, where globs, braces and `~` are live.
    Bare(Text),
    Literal(Text),
    DoubleQuoted(Word),
    Variable {
        name: String,
        operation: Operation,
    },
    /// `$(…)` or backticks.
    Output(Node),
    /// `<(…)` or `>(…)`.
    Process(Node),
    /// An expansion whose value is not worked out, with the expansions inside it.
    Unknown(Word),
    /// What zsh makes of text that bash reads otherwise.
    Zsh(Word),
}

/// What a parameter expansion does with its variable.
#[derive(Debug)]
pub enum Operation {
    First,
    /// `$@` or `${name[@]}`.
    All,
    Index(usize),
    /// `${name:-word}`; with `assign`, `${name:=word}`.
    Default {
        word: Word,
        assign: bool,
    },
    /// `${name%pattern}`.
    WithoutSuffix(Text),
    WithoutPrefix(Text),
    /// `${name##*/}`.
    Basename,
    /// `${name/old/new}`, which is taken to stay in its folder.
    Edited,
    /// zsh's `:h`, `:t`, `:r` and `:e`, by their letters.
    Modified(String),
}
