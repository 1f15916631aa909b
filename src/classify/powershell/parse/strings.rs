//! Reads strings, variables and words without quotes.

use super::{Reader, ends_word, is_in_name, is_newline};
use crate::classify::powershell::ast::Node;
use crate::model::text::Text;

/// The single quotes. PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: [char; 3] = ['\'', '‘', '’'];
const DOUBLE_QUOTES: [char; 3] = ['"', '“', '”'];

/// The parts of one string.
#[derive(Default)]
struct Parts(Vec<Node>);

impl Parts {
    fn push_text(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Node::Literal(last)) => last.push(text),
            _ => self.0.push(Node::Literal(text.into())),
        }
    }

    fn push_char(&mut self, c: char) {
        self.push_text(c.encode_utf8(&mut [0; 4]));
    }

    fn finish(mut self) -> Node {
        match &self.0[..] {
            [] => Node::Literal(Text::default()),
            [Node::Literal(_)] => self.0.remove(0),
            _ => Node::Interpolated(self.0),
        }
    }
}

impl Reader<'_> {
    pub(super) fn string_or_variable(&mut self) -> Option<Node> {
        self.string().or_else(|| self.variable())
    }

    pub(super) fn string(&mut self) -> Option<Node> {
        let mut parts = Parts::default();
        let is_string = self.read_here_string(&mut parts) || self.read_quoted(&mut parts);
        is_string.then(|| parts.finish())
    }

    pub(super) fn variable(&mut self) -> Option<Node> {
        let second = self.peek_second().filter(|_| self.rest.starts_with('$'))?;
        let name = match second {
            '{' => {
                self.take(2);
                self.take_through("}")
            }
            '?' | '$' | '^' => &self.take(2)[1..],
            _ if is_in_name(second) => {
                self.take(1);
                let start = self.rest;
                self.take_while(is_in_name);
                // As in `$env:PATH`.
                if self.rest.starts_with(':') && self.peek_second().is_some_and(is_in_name) {
                    self.take(1);
                    self.take_while(is_in_name);
                }
                self.read_since(start)
            }
            _ => return None,
        };
        Some(Node::Variable(name.to_lowercase()))
    }

    /// Reads a word that does not start with a quote. It may have quotes further on:
    /// `--format='%H %s'`.
    pub(super) fn bare_word(&mut self) -> Node {
        let mut parts = Parts::default();
        while self.peek().is_some_and(|c| !ends_word(c)) && !self.is_at_continuation() {
            if !self.read_quoted(&mut parts) {
                self.read_expandable(&mut parts);
            }
        }
        parts.finish()
    }

    fn is_at_continuation(&self) -> bool {
        self.rest.starts_with("`\n") || self.rest.starts_with("`\r\n")
    }

    fn read_quoted(&mut self, parts: &mut Parts) -> bool {
        let quotes = match self.peek() {
            Some(c) if SINGLE_QUOTES.contains(&c) => SINGLE_QUOTES,
            Some(c) if DOUBLE_QUOTES.contains(&c) => DOUBLE_QUOTES,
            _ => return false,
        };
        self.next();
        loop {
            if self.rest.is_empty() {
                self.reject();
                return true;
            } else if self.rest.starts_with(quotes) {
                self.next();
                // Two quotes stand for one.
                if !self.rest.starts_with(quotes) {
                    return true;
                }
                parts.push_char(self.next().unwrap_or_default());
            } else if quotes == SINGLE_QUOTES {
                parts.push_text(self.take_while(|c| !quotes.contains(&c)));
            } else {
                self.read_expandable(parts);
            }
        }
    }

    fn read_here_string(&mut self, parts: &mut Parts) -> bool {
        let is_verbatim = self.eat("@'");
        if !is_verbatim && !self.eat("@\"") {
            return false;
        }
        self.take_while(|c| c == ' ' || c == '\t' || c == '\r');

        // The newline that ends the header may also be the one before the closing mark.
        let mut body = Parts::default();
        if !self.rest.starts_with('\n') {
            self.reject();
        } else if is_verbatim {
            let text = self.take_through("\n'@");
            body.push_text(text.strip_suffix('\r').unwrap_or(text));
        } else {
            self.read_expandable_lines(&mut body);
        }

        if let Some(Node::Literal(first)) = body.0.first_mut() {
            *first = first.view().strip_prefix("\n").unwrap_or_default().into();
        }
        *parts = body;
        true
    }

    fn read_expandable_lines(&mut self, parts: &mut Parts) {
        while !self.eat("\n\"@") && !self.eat("\r\n\"@") {
            if self.rest.is_empty() {
                return self.reject();
            }
            self.read_expandable(parts);
            parts.push_text(self.take_while(|c| !is_newline(c) && c != '$' && c != '`'));
        }
    }

    /// Reads one variable, subexpression, escape or character.
    fn read_expandable(&mut self, parts: &mut Parts) {
        if self.rest.starts_with("$(") {
            let value = self.bracketed();
            parts.0.push(value);
        } else if let Some(variable) = self.variable() {
            parts.0.push(variable);
        } else if self.eat("`") {
            parts.push_char(self.next().map_or('`', escaped));
        } else if let Some(c) = self.next() {
            parts.push_char(c);
        }
    }
}

fn escaped(c: char) -> char {
    match c {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        _ => c,
    }
}
