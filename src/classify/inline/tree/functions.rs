//! Calls, and the functions that the code defines itself.

use super::{Evaluator, Value, children, field};
use crate::classify::inline::calls::Arguments;
use tree_sitter::Node;

/// Says whether a node is a function that is written as a value.
pub fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "lambda" | "arrow_function" | "function_expression" | "method_definition"
    )
}

/// Returns a call's arguments. A template or a generator can stand in place of the list.
fn argument_nodes(call: Node<'_>) -> Vec<Node<'_>> {
    match field(call, "arguments") {
        Some(list) if matches!(list.kind(), "argument_list" | "arguments") => children(list),
        only => Vec::from_iter(only),
    }
}

fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    match field(function, "parameters") {
        Some(list) => children(list),
        None => Vec::from_iter(field(function, "parameter")),
    }
}

fn parameter_name(parameter: Node<'_>) -> Node<'_> {
    let name = match parameter.kind() {
        "typed_parameter" => parameter.named_child(0),
        _ => field(parameter, "name left"),
    };
    name.unwrap_or(parameter)
}

impl<'a> Evaluator<'a> {
    pub(super) fn define(&mut self, function: Node<'a>) {
        let Some(name) = field(function, "name") else {
            return;
        };
        // Methods of two classes can share a name, and this is the last chance to see the first.
        if let Some(earlier) = self.functions.insert(self.source(name), function) {
            self.run_if_uncalled(earlier);
        }
    }

    pub(super) fn call(&mut self, node: Node<'a>) -> Value {
        let Some(callee) = field(node, "function constructor") else {
            return Value::unknown();
        };
        let method = field(callee, "attribute property").map(|name| self.source(name));
        let receiver = match method {
            Some(_) => self.eval_field(callee, "object"),
            None => self.eval(callee),
        };
        let args = self.arguments(node, &receiver);

        if let Some(&function) = self.functions.get(self.source(callee)) {
            self.run_function(function, &args);
            return Value::unknown();
        }
        if let Some("append" | "push") = method
            && let Value::List(items) = &receiver
            && let Some(list) = field(callee, "object")
        {
            self.bind(list, Value::List([&items[..], &args.positional].concat()));
        }
        self.known_call(receiver, method, args)
    }

    /// Evaluates a call's arguments. A function among them is run on the receiver's elements, as by
    /// `forEach`.
    fn arguments(&mut self, call: Node<'a>, receiver: &Value) -> Arguments {
        let mut positional = Vec::new();
        let mut keywords = Vec::new();
        for argument in argument_nodes(call) {
            if let Some(callback) = self.as_function(argument) {
                let element = Arguments {
                    positional: vec![receiver.element()],
                    ..Arguments::NONE
                };
                self.run_function(callback, &element);
            } else if argument.kind() == "keyword_argument" {
                keywords.push(self.pair(argument));
            } else {
                positional.push(self.eval(argument));
            }
        }

        // JavaScript passes its options as an object, last.
        let keywords = match positional.last() {
            Some(options @ Value::Pairs(_)) if keywords.is_empty() => options.clone(),
            _ => Value::Pairs(keywords),
        };
        Arguments {
            positional,
            keywords,
        }
    }

    fn as_function(&self, node: Node<'a>) -> Option<Node<'a>> {
        let named = self.functions.get(self.source(node)).copied();
        named.or(is_function(node).then_some(node))
    }

    /// Runs each function that was never called by name, as it may be a method or a callback.
    pub(super) fn run_uncalled_functions(&mut self) {
        let mut functions: Vec<Node> = self.functions.values().copied().collect();
        functions.sort_by_key(Node::start_byte);
        for function in functions {
            self.run_if_uncalled(function);
        }
    }

    fn run_if_uncalled(&mut self, function: Node<'a>) {
        if !self.called.contains(&function.id()) {
            self.run_without_arguments(function);
        }
    }

    pub(super) fn run_without_arguments(&mut self, function: Node<'a>) {
        self.run_function(function, &Arguments::NONE);
    }

    fn run_function(&mut self, function: Node<'a>, args: &Arguments) {
        if self.running.contains(&function.id()) {
            return;
        }
        self.called.insert(function.id());
        self.running.push(function.id());

        let outer = self.variables.clone();
        for (index, parameter) in parameters(function).into_iter().enumerate() {
            let name = parameter_name(parameter);
            let by_keyword = args.keywords.get(self.source(name));
            let value = match args.positional.get(index).or(by_keyword) {
                Some(given) => given.clone(),
                None => self.eval_field(parameter, "value right"),
            };
            self.bind(name, value);
        }
        self.eval_field(function, "body");

        self.variables = outer;
        self.running.pop();
    }
}
