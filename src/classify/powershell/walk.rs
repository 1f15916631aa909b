//! Walks a script in the order in which it runs, keeping the session's state.
//!
//! Every branch is walked, and commands are taken to succeed. Each step returns what it outputs, so
//! that `$t = New-TemporaryFile` and `Get-ChildItem $env:TEMP | Remove-Item` can be followed.

use super::ast::{Block, Node};
use super::state::{State, unscoped};
use super::value::{Item, Value};
use crate::classify::Environment;
use crate::classify::runner::{BYTES_PER_ITEM, Recorder, Shell};
use crate::model::text::Text;
use std::mem;
use std::rc::Rc;

/// A stand-in for PowerShell, which records a script's effects without running it.
pub struct Walker<'a> {
    pub environment: &'a Environment,
    pub state: State,
    pub recorder: Recorder,
    pub blocks_running: Vec<Rc<Block>>,
}

impl<'a> Walker<'a> {
    pub fn new(environment: &'a Environment, recorder: Recorder) -> Self {
        Self {
            environment,
            state: State::new(environment),
            recorder,
            blocks_running: Vec::new(),
        }
    }

    /// Walks a node, and returns what it outputs.
    pub fn walk(&mut self, node: &Node) -> Value {
        self.walk_fed(node, None)
    }

    /// Walks a node with `input` piped to it, and returns what it outputs.
    fn walk_fed(&mut self, node: &Node, input: Option<Value>) -> Value {
        if !self.recorder.spend(BYTES_PER_ITEM) {
            return Value::default();
        }
        self.note_kind(node);
        let value = match node {
            Node::Command(command) => self.command(command, input),
            _ => self.evaluate(node),
        };

        // These only pass on what has been paid for.
        let is_paid = matches!(
            node,
            Node::Sequence(_) | Node::Pipeline(_) | Node::If { .. }
        );
        if !is_paid && !self.recorder.spend(value.bytes()) {
            return Value::default();
        }
        value
    }

    /// Tells the recorder of all that is more than a list of commands with plain arguments.
    fn note_kind(&mut self, node: &Node) {
        match node {
            Node::Command(_)
            | Node::Sequence(_)
            | Node::Literal(_)
            | Node::Interpolated(_)
            | Node::Variable(_)
            | Node::Array(_) => {}
            Node::Pipeline(_) => self.recorder.note_structure(),
            _ => self.recorder.note_other(),
        }
    }

    fn evaluate(&mut self, node: &Node) -> Value {
        match node {
            Node::Literal(text) => text.clone().into(),
            Node::Interpolated(parts) => self.interpolated(parts),
            Node::Variable(name) => self.state.get(name).unwrap_or_else(Value::unknown),
            Node::Type(_) => Item::Object.into(),
            Node::Array(items) => Value {
                is_array: true,
                ..self.sequence(items)
            },
            Node::Table(entries) => self.table(entries),
            Node::Block(block) => Item::Block(block.clone()).into(),
            Node::Member { object, name } => self.member(object, name),
            Node::Method { object, name, args } => self.method(object, name, args),
            Node::Cast { type_name, value } => self.cast(type_name, value),
            Node::Operation { operator, operands } => self.operation(operator, operands),
            Node::Sequence(nodes) => self.sequence(nodes),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::If {
                condition,
                then,
                otherwise,
            } => self.if_else(condition, then, otherwise),
            Node::ForEach {
                variable,
                items,
                body,
            } => {
                let items = self.walk(items);
                self.for_each(variable, &items, |walker| walker.walk(body))
            }
            Node::Exit(output) => {
                let output = self.walk(output);
                self.state.exited = true;
                output
            }
            silent => {
                self.walk_silent(silent);
                Value::default()
            }
        }
    }

    /// Walks a node that outputs nothing.
    fn walk_silent(&mut self, node: &Node) {
        match node {
            Node::Assignment {
                target,
                operator,
                value,
            } => self.assignment(target, operator, value),
            Node::Function { name, block } => {
                let functions = Rc::make_mut(&mut self.state.functions);
                functions.insert(unscoped(name).into(), block.clone());
            }
            Node::Rejected => {
                let by = "PowerShell that could not be parsed";
                self.recorder.opaque_shell_code(by, &self.state.folder);
            }
            Node::PastLimit(limit) => self.recorder.exceed(*limit),
            _ => {}
        }
    }

    /// Records that the active command or call runs code that cannot be read, and returns what that
    /// may output.
    pub fn opaque_command(&mut self) -> Value {
        let by = self.recorder.origin.source.clone();
        self.recorder.opaque_shell_code(&by, &self.state.folder);
        Value::unknown()
    }

    fn interpolated(&mut self, parts: &[Node]) -> Value {
        let mut text = Text::default();
        for part in parts {
            text.append(self.walk(part).text());
        }
        text.into()
    }

    fn sequence(&mut self, nodes: &[Node]) -> Value {
        nodes.iter().map(|node| self.walk(node)).collect()
    }

    fn pipeline(&mut self, stages: &[Node]) -> Value {
        let mut piped = None;
        for stage in stages {
            piped = Some(self.walk_fed(stage, piped));
        }
        piped.unwrap_or_default()
    }

    fn if_else(&mut self, condition: &Node, then: &Node, otherwise: &Node) -> Value {
        self.walk(condition);
        let start = self.state.clone();
        let output = self.conditionally(|walker| walker.walk(then));
        let after_then = mem::replace(&mut self.state, start);
        let other_output = self.conditionally(|walker| walker.walk(otherwise));
        self.state.merge(after_then, &self.environment.checkout);
        output.or(&other_output)
    }

    /// Runs `body` with `variable` set to each item. With no items, it is still judged once.
    pub fn for_each(
        &mut self,
        variable: &str,
        items: &Value,
        mut body: impl FnMut(&mut Self) -> Value,
    ) -> Value {
        let outer_item = self.state.get("_").unwrap_or_else(Value::unknown);
        let unknown = Value::unknown();
        let items = if items.is_empty() { &unknown } else { items };
        let mut output = Value::default();
        for item in &items.items {
            self.state.set(variable, item.clone().into());
            output.append(self.conditionally(&mut body));
            self.state.exited = false;
        }
        self.state.set("_", outer_item);
        output
    }
}
