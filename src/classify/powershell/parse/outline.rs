//! Reads statements and expressions, to find the commands, strings and variables in them.

use super::{Reader, ends_word, is_in_name, is_newline};
use crate::classify::options::lists;
use crate::classify::powershell::ast::Node;
use crate::model::text::Hole;

const KEYWORDS: &str = "if foreach for while do switch try trap function filter param begin \
    process end return exit throw break continue class enum using";
/// The keywords that go on with the statement before them, even from a new line.
const CONTINUING_KEYWORDS: &str = "elseif else catch finally until";
/// The keywords that a statement follows.
const LEADING_KEYWORDS: &str = "return exit throw";

/// Code with numbered placeholders: `$1` for a value, and `x1` for a command.
#[derive(Default)]
pub struct Outline {
    pub text: String,
    pub lifted: Vec<Option<Node>>,
}

impl Outline {
    fn lift(&mut self, prefix: char, node: Node) {
        self.text += &format!("{prefix}{}", self.lifted.len());
        self.lifted.push(Some(node));
    }

    /// Adds a placeholder that stands for a value.
    pub fn lift_value(&mut self, node: Node) {
        self.lift('$', node);
    }

    fn lift_command(&mut self, node: Node) {
        let is_background = matches!(&node, Node::Command(command) if command.is_background);
        self.lift('x', node);
        if is_background {
            self.text.push(';');
        }
    }
}

/// What is inside a pair of brackets.
#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Code,
    Table,
    Switch,
    /// The parameters of a function or a script block.
    Parameters,
}

/// What a word without quotes would be, if it came next.
#[derive(Clone, Copy, PartialEq)]
enum Expected {
    /// A keyword or a command.
    Statement,
    /// A command, even if it is spelled `foreach`.
    Command,
    /// A table's key, or a pattern in a `switch`.
    Key,
    /// An operator, a member or a number.
    Other,
}

/// Where the reader is, among the statements of one pair of brackets.
struct Position {
    within: Within,
    expected: Expected,
    /// The keyword that the next bracket may belong to.
    keyword: Option<String>,
}

impl Position {
    fn awaits_parameters(&self) -> bool {
        let keyword = self.keyword.as_deref();
        matches!(keyword, Some("param" | "function" | "filter"))
    }

    fn start_statement(&mut self) {
        self.expected = match self.within {
            Within::Code => Expected::Statement,
            Within::Table | Within::Switch => Expected::Key,
            Within::Parameters => Expected::Other,
        };
    }
}

impl<'s> Reader<'s> {
    /// Reads through the `closer`, or without one, to the end.
    pub(super) fn read_up_to(&mut self, closer: Option<char>, within: Within, out: &mut Outline) {
        let mut position = Position {
            within,
            expected: Expected::Other,
            keyword: None,
        };
        position.start_statement();
        loop {
            if self.skip_blanks() {
                out.text.push(' ');
            }
            match self.peek() {
                next if next == closer => {
                    self.next();
                    return;
                }
                None | Some(')' | '}' | ']') => return self.reject(),
                Some(_) => self.read_token(&mut position, out),
            }
        }
    }

    fn read_token(&mut self, position: &mut Position, out: &mut Outline) {
        let expected = std::mem::replace(&mut position.expected, Expected::Other);
        let is_statement = matches!(expected, Expected::Statement | Expected::Command);
        if let Some(value) = self.string_or_variable() {
            out.lift_value(value);
        } else if self.is_at_type() {
            match self.type_or_attribute() {
                // An attribute, such as `[CmdletBinding()]`.
                attribute if attribute.contains('(') => position.expected = expected,
                type_literal => out.text += type_literal,
            }
        } else if self.rest.starts_with('(') && position.awaits_parameters() {
            self.read_parameters(position, out);
        } else if self.is_at_bracket() || self.rest.starts_with('[') {
            self.read_brackets_in(position, out);
        } else if let Some(stage) = self.redirects_as_stage() {
            out.text.push('|');
            out.lift_command(stage);
        } else if expected != Expected::Other && self.is_at(CONTINUING_KEYWORDS) {
            out.text.truncate(out.text.trim_end().len());
            self.read_keyword(position, out);
        } else if expected == Expected::Key && self.is_at_key() {
            let key = self.take_while(|c| !ends_word(c) && c != '=');
            out.lift_value(Node::Literal(key.into()));
        } else if expected == Expected::Statement && self.is_at(KEYWORDS) {
            self.read_keyword(position, out);
        } else if is_statement && self.is_at_command() {
            out.lift_command(self.command());
            position.start_statement();
        } else if let Some(number) = self.number() {
            out.lift_value(Node::Literal(number.into()));
        } else {
            self.read_sign(expected, position, out);
        }
    }

    /// Reads a number, which is lifted as the grammar takes the likes of `100/[int]$a` for a
    /// command's name.
    fn number(&mut self) -> Option<&'s str> {
        let start = self.rest;
        if self.peek().is_some_and(|c| c.is_ascii_digit()) {
            self.take_while(is_in_name);
        }
        if self.is_at_fraction() {
            self.next();
            self.take_while(is_in_name);
        }
        Some(self.read_since(start)).filter(|number| !number.is_empty())
    }

    fn is_at_fraction(&self) -> bool {
        self.rest.starts_with('.') && self.peek_second().is_some_and(|c| c.is_ascii_digit())
    }

    /// Copies a separator, an operator or a member's name.
    fn read_sign(&mut self, expected: Expected, position: &mut Position, out: &mut Outline) {
        let is_apart = out.text.ends_with(' ');
        let start = self.rest;
        let is_word = !self.take_while(is_in_name).is_empty();
        if !is_word && !["&&", "||", "..", "?."].iter().any(|pair| self.eat(pair)) {
            self.next();
        }

        let sign = self.read_since(start);
        match sign {
            // It differs from `.` only on null, and the grammar lacks it.
            "?." => return out.text.push('.'),
            "," if position.within == Within::Parameters => return out.text.push(';'),
            "\n" | "\r" if position.within == Within::Parameters => return out.text.push(' '),
            "\r" if self.rest.starts_with('\n') => return position.expected = expected,
            "|" | "&&" | "||" => position.expected = Expected::Command,
            "=" => position.expected = Expected::Statement,
            _ if is_apart && sign.eq_ignore_ascii_case("in") => {
                position.expected = Expected::Statement
            }
            _ if sign.starts_with(is_newline) && expected == Expected::Command => {
                position.expected = expected
            }
            _ if sign == ";" || sign.starts_with(is_newline) => position.start_statement(),
            _ => {}
        }
        out.text += sign;
    }

    fn next_word(&self) -> &str {
        self.rest.split(ends_word).next().unwrap_or_default()
    }

    fn is_at(&self, keywords: &str) -> bool {
        lists(keywords, &self.next_word().to_lowercase())
    }

    fn read_keyword(&mut self, position: &mut Position, out: &mut Outline) {
        let keyword = self.take_while(is_in_name).to_lowercase();
        out.text += &keyword;
        if lists(LEADING_KEYWORDS, &keyword) {
            position.expected = Expected::Statement;
        }
        position.keyword = Some(keyword);
    }

    fn is_at_key(&self) -> bool {
        self.rest.starts_with(|c| is_in_name(c) || "*.".contains(c))
    }

    fn is_at_command(&self) -> bool {
        match self.peek() {
            Some('&') => !self.rest.starts_with("&&"),
            Some('.') => !self.is_at_fraction(),
            Some('0'..='9') => !starts_with_number(self.next_word()),
            Some(c) => is_in_name(c) || "/\\%?~".contains(c) || Hole::marked_by(c).is_some(),
            None => false,
        }
    }

    /// Says whether a type or an attribute comes next. An index cannot start with a word.
    fn is_at_type(&self) -> bool {
        self.rest.starts_with('[') && self.peek_second().is_some_and(char::is_alphabetic)
    }

    fn type_or_attribute(&mut self) -> &'s str {
        let start = self.rest;
        let mut open = 0;
        while let Some(c) = self.next() {
            match c {
                '[' => open += 1,
                ']' if open == 1 => break,
                ']' => open -= 1,
                _ => {}
            }
        }
        self.read_since(start)
    }

    /// Reads a list of parameters. The grammar takes `$a = 1, $b` for one parameter. So they are
    /// read as statements, and it sees a single placeholder.
    fn read_parameters(&mut self, position: &mut Position, out: &mut Outline) {
        out.text.extend(self.next());
        out.lift_value(self.statements(')', Within::Parameters));
        out.text.push(')');
        if position
            .keyword
            .take()
            .is_some_and(|keyword| keyword == "param")
        {
            out.text.push(';');
            position.start_statement();
        }
    }

    /// Reads a pair of brackets in a statement, and adds the `;` that the grammar wants after each
    /// arm of a `switch`.
    fn read_brackets_in(&mut self, position: &mut Position, out: &mut Outline) {
        if !self.rest.starts_with('{') {
            return self.read_brackets(Within::Code, out);
        }

        let within = match position.keyword.take().as_deref() {
            Some("switch") => Within::Switch,
            _ => Within::Code,
        };
        let is_pattern = out.text.trim_end().ends_with(['{', ';']);
        self.read_brackets(within, out);
        if position.within == Within::Switch && !is_pattern {
            out.text.push(';');
        }
        if !self.rest.starts_with('.') {
            position.start_statement();
        }
    }
}

/// Says whether a word starts with a number. `7z` is a command, while `7kb`, `0x7` and `1..7` are
/// not.
fn starts_with_number(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let suffix = rest.split(|c| !is_in_name(c)).next().unwrap_or_default();
    let suffix = suffix.to_lowercase();
    suffix.is_empty() || suffix.starts_with(['x', 'e']) || lists("kb mb gb tb pb l d", &suffix)
}
