//! From PowerShell text to our own tree.
//!
//! The grammar, tree-sitter-pwsh, is good at statements and operators, but rejects or misreads many
//! arguments and strings: `git checkout -- a`, `-m"x"`, `1> log`, `"a\"`. So the reader lifts
//! commands, strings and variables out of the text, and the grammar sees an outline of the rest:
//!
//! ```text
//! if (Test-Path $p) { $n += "a" }   ->   if (x0) { $1 += $2 }
//! ```

mod brackets;
mod commands;
mod outline;
mod strings;
mod tree;

use super::ast::Node;
use crate::classify::Limit;
use crate::model::limits;
use crate::model::text::TextRef;
use outline::{Outline, Within};

/// Parses a script. What cannot be parsed becomes a node that says so.
pub fn parse(source: TextRef) -> Node {
    let mut reader = Reader {
        rest: source.marked(),
        depth: 0,
        fault: None,
        grammar: tree::Grammar::new(),
    };
    let mut outline = Outline::default();
    reader.read_up_to(None, Within::Code, &mut outline);
    let parsed = reader.grammar.parse(outline);
    match reader.fault {
        Some(fault) => Node::Sequence(vec![parsed, fault]),
        None => parsed,
    }
}

struct Reader<'s> {
    /// What is yet to be read.
    rest: &'s str,
    /// How many brackets are open.
    depth: usize,
    /// Why the reading stopped early.
    fault: Option<Node>,
    grammar: tree::Grammar,
}

impl<'s> Reader<'s> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn peek_second(&self) -> Option<char> {
        self.rest.chars().nth(1)
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.take(next.len_utf8());
        Some(next)
    }

    fn take(&mut self, bytes: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'s str {
        let end = self.rest.find(|c| !fits(c));
        self.take(end.unwrap_or(self.rest.len()))
    }

    /// Passes over `text` if it is next.
    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest.starts_with(text);
        if is_next {
            self.take(text.len());
        }
        is_next
    }

    /// Returns what has been read since `rest` was `earlier`.
    fn read_since(&self, earlier: &'s str) -> &'s str {
        &earlier[..earlier.len() - self.rest.len()]
    }

    /// Passes over spaces, comments and line continuations, and says whether there were any.
    fn skip_blanks(&mut self) -> bool {
        let start = self.rest;
        loop {
            self.take_while(|c| c.is_whitespace() && !is_newline(c));
            if self.eat("<#") {
                self.take_through("#>");
            } else if self.eat("#") {
                self.take_while(|c| !is_newline(c));
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return self.rest.len() < start.len();
            }
        }
    }

    /// Passes over the text through `end`, and returns what came before `end`.
    fn take_through(&mut self, end: &str) -> &'s str {
        let Some((taken, rest)) = self.rest.split_once(end) else {
            self.reject();
            return "";
        };
        self.rest = rest;
        taken
    }

    fn reject(&mut self) {
        self.stop(Node::Rejected);
    }

    fn stop(&mut self, fault: Node) {
        self.fault.get_or_insert(fault);
        self.rest = "";
    }

    /// Reads the inside of a bracket, unless that is past the limit.
    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth >= limits::DEPTH {
            return self.stop(Node::PastLimit(Limit::Depth));
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }
}

fn is_newline(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Says whether a character ends a word that has no quotes.
fn ends_word(c: char) -> bool {
    c.is_whitespace() || "(){};,|&".contains(c)
}
