//! Evaluates a syntax tree just far enough to know which paths reach which calls.
//!
//! Python's and JavaScript's grammars name few nodes alike and none misleadingly, so one walk
//! serves both. Control flow is ignored: every statement is visited, in order.

mod expressions;
mod functions;
mod names;

use super::calls::LanguageTable;
use super::value::Value;
use crate::classify::Limit;
use crate::classify::action::{Action, HERE, Surroundings};
use crate::model::limits;
use crate::model::text::{Text, TextRef};
use functions::is_function;
use std::collections::{HashMap, HashSet};
use tree_sitter::{Node, Parser};

/// The state of a walk over one piece of Python or JavaScript.
pub struct Evaluator<'a> {
    pub language: &'a LanguageTable,
    pub surroundings: Surroundings<'a>,
    pub actions: Vec<Action>,
    /// Where the code has moved to, relative to where it started.
    pub folder: Text,
    source: &'a str,
    argv: Value,
    variables: HashMap<&'a str, Value>,
    functions: HashMap<&'a str, Node<'a>>,
    /// The functions that have run, and those that are running, by the ids of their nodes.
    called: HashSet<usize>,
    running: Vec<usize>,
    depth: usize,
    steps_left: usize,
    past_limit: Option<Limit>,
}

/// Parses and evaluates some code, and returns what it does.
pub fn actions(
    language: &LanguageTable,
    source: TextRef,
    argv: &[Text],
    surroundings: Surroundings,
) -> Vec<Action> {
    let mut parser = Parser::new();
    parser
        .set_language(&(language.grammar)())
        .expect("the grammar suits this version of tree-sitter");
    let tree = parser
        .parse(source.marked(), None)
        .expect("parsing is never cancelled");

    let mut evaluator = Evaluator {
        language,
        surroundings,
        actions: Vec::new(),
        folder: HERE.into(),
        source: source.marked(),
        argv: Value::List(argv.iter().cloned().map(Value::Text).collect()),
        variables: HashMap::new(),
        functions: HashMap::new(),
        called: HashSet::new(),
        running: Vec::new(),
        depth: 0,
        steps_left: limits::CODE_STEPS_PER_BYTE * source.len().max(1),
        past_limit: None,
    };

    if tree.root_node().has_error() || source.trim(char::is_whitespace) == TextRef::UNKNOWN {
        evaluator.actions.push(Action::Opaque);
    }
    evaluator.eval(tree.root_node());
    evaluator.run_uncalled_functions();

    let mut actions = evaluator.actions;
    actions.extend(evaluator.past_limit.map(Action::PastLimit));
    actions
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

/// Returns the first of these fields that the node has. Each grammar has its own name for most.
fn field<'a>(node: Node<'a>, names: &str) -> Option<Node<'a>> {
    names
        .split(' ')
        .find_map(|name| node.child_by_field_name(name))
}

impl<'a> Evaluator<'a> {
    fn source(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn eval(&mut self, node: Node<'a>) -> Value {
        self.steps_left = self.steps_left.saturating_sub(1);
        if self.steps_left == 0 {
            self.past_limit.get_or_insert(Limit::CodeSteps);
        } else if self.depth >= limits::CODE_DEPTH {
            self.past_limit.get_or_insert(Limit::CodeDepth);
        }
        if self.past_limit.is_some() {
            return Value::unknown();
        }

        self.depth += 1;
        let value = self.expression(node).unwrap_or_else(|| {
            self.statement(node);
            Value::unknown()
        });
        self.depth -= 1;
        value.bounded()
    }

    fn eval_field(&mut self, node: Node<'a>, names: &str) -> Value {
        field(node, names).map_or_else(Value::unknown, |child| self.eval(child))
    }

    fn eval_children(&mut self, node: Node<'a>) -> Vec<Value> {
        children(node)
            .into_iter()
            .map(|child| self.eval(child))
            .collect()
    }

    fn statement(&mut self, node: Node<'a>) {
        match node.kind() {
            "as_pattern" => self.alias(node),
            "for_statement" | "for_in_statement" | "for_in_clause"
                if field(node, "right").is_some() =>
            {
                self.for_each(node)
            }
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => self.comprehension(node),
            "function_definition" | "function_declaration" => self.define(node),
            "import_statement" | "import_from_statement" => self.import(node),
            _ if is_function(node) => self.run_without_arguments(node),
            _ => {
                self.eval_children(node);
            }
        }
    }

    /// Evaluates `with value as name`.
    fn alias(&mut self, node: Node<'a>) {
        let value = node
            .named_child(0)
            .map_or_else(Value::unknown, |value| self.eval(value));
        if let Some(name) = field(node, "alias").and_then(|alias| alias.named_child(0)) {
            self.bind(name, value);
        }
    }

    fn for_each(&mut self, node: Node<'a>) {
        let element = self.eval_field(node, "right").element();
        if let Some(target) = field(node, "left") {
            self.bind(target, element);
        }
        self.eval_field(node, "body");
    }

    /// Evaluates a comprehension, whose loop comes last in the text and first in time.
    fn comprehension(&mut self, node: Node<'a>) {
        for clause in children(node).into_iter().skip(1) {
            self.eval(clause);
        }
        self.eval_field(node, "body");
    }
}
