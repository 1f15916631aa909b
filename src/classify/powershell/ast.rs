//! The little of PowerShell's syntax that decides what runs, and with which arguments.
//!
//! Statements have values as expressions do, so one type holds both.

use crate::classify::Limit;
use crate::model::text::Text;
use std::rc::Rc;

/// A statement or an expression. The names of variables, types, members and operators are in lower
/// case.
#[derive(Debug, PartialEq)]
pub enum Node {
    Literal(Text),
    /// A string with variables or subexpressions in it.
    Interpolated(Vec<Node>),
    Variable(String),
    Type(String),
    /// `a, b` or `@(…)`.
    Array(Vec<Node>),
    Table(Vec<(Node, Node)>),
    Block(Rc<Block>),
    /// `$a.name`, `$a[name]` or `[a]::name`.
    Member {
        object: Box<Node>,
        name: Box<Node>,
    },
    Method {
        object: Box<Node>,
        name: String,
        args: Vec<Node>,
    },
    Cast {
        type_name: String,
        value: Box<Node>,
    },
    Operation {
        operator: String,
        operands: Vec<Node>,
    },
    Assignment {
        target: Box<Node>,
        operator: String,
        value: Box<Node>,
    },
    Command(Box<Command>),
    Sequence(Vec<Node>),
    Pipeline(Vec<Node>),
    /// An `if`, or any other code that may be skipped, such as a loop's body.
    If {
        condition: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    ForEach {
        variable: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    Function {
        name: String,
        block: Rc<Block>,
    },
    /// `return`, `exit`, `throw`, `break` or `continue`, with what it outputs.
    Exit(Box<Node>),
    /// Code that the parser could not read.
    Rejected,
    PastLimit(Limit),
}

impl Node {
    pub const NOTHING: Self = Self::Sequence(Vec::new());

    /// Returns an `if` with no `else`.
    pub fn when(condition: Self, then: Self) -> Self {
        Self::If {
            condition: condition.into(),
            then: then.into(),
            otherwise: Self::NOTHING.into(),
        }
    }

    /// Returns a node that may or may not run `body`.
    pub fn optional(body: Self) -> Self {
        Self::when(Self::NOTHING, body)
    }
}

/// A script block, or the body of a function.
#[derive(Debug, PartialEq)]
pub struct Block {
    pub parameters: Vec<Parameter>,
    pub body: Node,
}

/// A parameter that a script block or a function declares.
#[derive(Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub is_switch: bool,
    pub default: Option<Node>,
}

/// A call of a cmdlet, function, script block or program.
#[derive(Debug, PartialEq)]
pub struct Command {
    pub name: Node,
    pub arguments: Vec<Argument>,
    pub redirects: Vec<Redirect>,
    /// Whether it is run with `.`, so the variables that it sets stay.
    pub is_dotted: bool,
    pub is_background: bool,
    /// The start of the command's text, for showing to a person.
    pub source: String,
}

/// One argument of a command, before it is evaluated.
#[derive(Debug, PartialEq)]
pub struct Argument {
    pub form: Form,
    pub value: Node,
}

/// How an argument is spelled, which cmdlets and programs each take in their own way.
#[derive(Debug, PartialEq)]
pub enum Form {
    /// `-Name`, which has no value of its own.
    Name(String),
    /// `-Name:value`.
    Named(String),
    /// A word without quotes.
    Bare,
    /// A quoted string, a variable or an expression.
    Value,
    /// `a,b`, or with `is_spaced`, `a, b`.
    List { is_spaced: bool },
    /// `@name`.
    Splat,
    /// A script block, with the code in it.
    Code(Text),
}

/// A redirect of one of a command's streams to a file.
#[derive(Debug, PartialEq)]
pub struct Redirect {
    pub path: Node,
    /// Whether it takes the output, and not only errors or warnings.
    pub takes_output: bool,
    pub appends: bool,
    pub source: String,
}
