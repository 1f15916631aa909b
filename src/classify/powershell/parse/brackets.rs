//! Reads what is in brackets, and the members that follow a value in an argument.

use super::outline::{Outline, Within};
use super::{Reader, is_in_name};
use crate::classify::powershell::ast::Node;

impl Reader<'_> {
    /// Says whether a bracket that starts a value comes next.
    pub(super) fn is_at_bracket(&self) -> bool {
        let openers = ["(", "{", "$(", "@(", "@{"];
        openers.iter().any(|opener| self.rest.starts_with(opener))
    }

    pub(super) fn read_brackets(&mut self, within: Within, out: &mut Outline) {
        // A table's entries read as assignments.
        if self.eat("@{") {
            let entries = entries_in(self.statements('}', Within::Table));
            return out.lift_value(Node::Table(entries));
        }
        out.text += self.take_while(|c| c == '$' || c == '@');
        let closer = match self.peek() {
            Some('{') => '}',
            Some('[') => ']',
            _ => ')',
        };
        out.text.extend(self.next());
        self.nested(|reader| reader.read_up_to(Some(closer), within, out));
        if self.fault.is_none() {
            out.text.push(closer);
        }
    }

    /// Parses what comes before `closer` by itself.
    pub(super) fn statements(&mut self, closer: char, within: Within) -> Node {
        let mut outline = Outline::default();
        self.nested(|reader| reader.read_up_to(Some(closer), within, &mut outline));
        self.grammar.parse(outline)
    }

    /// Parses the pair of brackets that comes next, such as a `$(…)` in a string.
    pub(super) fn bracketed(&mut self) -> Node {
        let mut outline = Outline::default();
        self.read_brackets(Within::Code, &mut outline);
        self.grammar.parse(outline)
    }

    pub(super) fn is_at_member(&self) -> bool {
        match self.peek() {
            Some('.') => self.peek_second().is_some_and(is_in_name),
            Some('[') => true,
            _ => false,
        }
    }

    /// Reads an argument that starts with `object`, with any members, calls and indexes that
    /// follow.
    pub(super) fn with_members(&mut self, object: Node) -> Node {
        if !self.is_at_member() {
            return object;
        }
        let mut outline = Outline::default();
        outline.lift_value(object);
        while self.is_at_member() {
            if self.eat(".") {
                outline.text.push('.');
                outline.text += self.take_while(is_in_name);
            }
            if self.rest.starts_with(['(', '{', '[']) {
                self.read_brackets(Within::Code, &mut outline);
            }
        }
        self.grammar.parse(outline)
    }
}

fn entries_in(assignments: Node) -> Vec<(Node, Node)> {
    match assignments {
        Node::Sequence(nodes) => nodes.into_iter().flat_map(entries_in).collect(),
        Node::Assignment { target, value, .. } => vec![(*target, *value)],
        fault => vec![(fault, Node::NOTHING)],
    }
}
