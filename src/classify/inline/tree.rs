//! Evaluates a syntax tree just far enough to know which paths reach which calls.
//!
//! Python's and JavaScript's grammars name few nodes alike and none misleadingly, so one walk serves both. Control
//! flow is ignored: every statement is visited, in order.

use super::calls::Dialect;
use super::value::Value;
use crate::classify::Limit;
use crate::classify::action::{Action, Surroundings};
use crate::classify::options::lists;
use crate::model::{limits, text};
use std::collections::{HashMap, HashSet};
use tree_sitter::{Node, Parser};

pub struct Evaluator<'a> {
    pub dialect: &'a Dialect,
    pub around: Surroundings<'a>,
    pub actions: Vec<Action>,
    /// Where the code has moved to, relative to where it started.
    pub folder: String,
    source: &'a str,
    argv: Value,
    variables: HashMap<&'a str, Value>,
    functions: HashMap<&'a str, Node<'a>>,
    called: HashSet<usize>,
    running: Vec<usize>,
    depth: usize,
    steps_left: usize,
    past_limit: Option<Limit>,
}

pub fn actions(
    dialect: &Dialect,
    source: &str,
    argv: &[&str],
    around: Surroundings,
) -> Vec<Action> {
    let mut parser = Parser::new();
    parser
        .set_language(&(dialect.grammar)())
        .expect("the grammar suits this version of tree-sitter");
    let tree = parser
        .parse(source, None)
        .expect("parsing is never cancelled");
    let mut evaluator = Evaluator {
        dialect,
        around,
        actions: Vec::new(),
        folder: ".".into(),
        source,
        argv: Value::List(argv.iter().map(|&arg| Value::Text(arg.into())).collect()),
        variables: HashMap::new(),
        functions: HashMap::new(),
        called: HashSet::new(),
        running: Vec::new(),
        depth: 0,
        steps_left: limits::CODE_STEPS_PER_BYTE * source.len().max(1),
        past_limit: None,
    };
    if tree.root_node().has_error() || source.trim() == text::UNKNOWN_TEXT {
        evaluator.actions.push(Action::Opaque);
    }
    evaluator.eval(tree.root_node());
    // A function that is never called by name may be a method or a callback.
    let mut uncalled: Vec<Node> = evaluator.functions.values().copied().collect();
    uncalled.sort_by_key(Node::start_byte);
    for function in uncalled {
        if !evaluator.called.contains(&function.id()) {
            evaluator.run_function(function, &[], &Value::Pairs(Vec::new()));
        }
    }
    evaluator
        .actions
        .extend(evaluator.past_limit.map(Action::PastLimit));
    evaluator.actions
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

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
        if self.depth >= limits::CODE_DEPTH || self.steps_left == 0 {
            self.past_limit.get_or_insert(if self.steps_left == 0 {
                Limit::CodeSteps
            } else {
                Limit::CodeDepth
            });
        }
        if self.past_limit.is_some() {
            return Value::unknown();
        }
        self.depth += 1;
        let value = self.eval_kind(node);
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

    fn eval_kind(&mut self, node: Node<'a>) -> Value {
        let source = self.source(node);
        match node.kind() {
            "identifier" => self
                .variables
                .get(source)
                .cloned()
                .unwrap_or_else(|| self.resolve(source.into())),
            "import" => Value::Name("import".into()),
            "property_identifier" | "integer" | "number" | "true" | "false" => {
                Value::Text(source.into())
            }
            "string_content" | "string_fragment" | "escape_sequence" => {
                Value::text(text::unescape(source))
            }
            "string_start" | "string_end" => Value::Text(String::new()),
            "string" | "template_string" | "concatenated_string" => {
                let pieces = self.eval_children(node).into_iter();
                pieces.fold(Value::Text(String::new()), |text, piece| {
                    text.combine(&piece, |a, b| format!("{a}{b}"))
                })
            }
            "interpolation"
            | "template_substitution"
            | "parenthesized_expression"
            | "await"
            | "await_expression" => self
                .eval_children(node)
                .into_iter()
                .next()
                .unwrap_or_else(Value::unknown),
            "list" | "tuple" | "set" | "array" | "expression_list" => {
                Value::List(self.eval_children(node))
            }
            "dictionary" | "object" => Value::Pairs(
                children(node)
                    .into_iter()
                    .map(|pair| self.pair(pair))
                    .collect(),
            ),
            "conditional_expression" | "ternary_expression" | "boolean_operator" => {
                let mut choices = self.eval_children(node);
                let condition = if node.kind() == "ternary_expression" {
                    0
                } else {
                    1
                };
                if choices.len() == 3 {
                    choices.remove(condition);
                }
                Value::OneOf(choices)
            }
            "binary_operator"
            | "binary_expression"
            | "augmented_assignment"
            | "augmented_assignment_expression" => self.binary(node),
            "attribute" | "member_expression" => {
                let object = self.eval_field(node, "object");
                self.member(
                    object,
                    field(node, "attribute property").map_or("", |name| self.source(name)),
                )
            }
            "subscript" | "subscript_expression" => {
                let (object, index) = (
                    self.eval_field(node, "value object"),
                    self.eval_field(node, "subscript index"),
                );
                let key = index.texts().concat();
                match (&object, key.parse()) {
                    (Value::Name(_), _) => self.member(object, &key),
                    (_, Ok(index)) => object.item(index),
                    (Value::List(_), _)
                        if field(node, "subscript").is_some_and(|it| it.kind() == "slice") =>
                    {
                        let from_second = field(node, "subscript")
                            .is_some_and(|slice| self.source(slice) == "1:");
                        let Value::List(items) = object else {
                            return object;
                        };
                        Value::List(items.into_iter().skip(usize::from(from_second)).collect())
                    }
                    _ => object
                        .get(&key)
                        .cloned()
                        .unwrap_or_else(|| object.element()),
                }
            }
            "call" | "call_expression" | "new_expression" => self.call(node),
            "assignment" | "assignment_expression" | "variable_declarator" | "named_expression" => {
                let target = field(node, "left name");
                match (target, field(node, "right value")) {
                    (Some(name), Some(value)) if is_function(value) => {
                        self.functions.insert(self.source(name), value);
                    }
                    (Some(target), Some(value)) => {
                        let value = self.eval(value);
                        self.bind(target, value.clone());
                        return value;
                    }
                    _ => {}
                }
                Value::unknown()
            }
            _ => {
                self.statement(node);
                Value::unknown()
            }
        }
    }

    fn statement(&mut self, node: Node<'a>) {
        match node.kind() {
            "as_pattern" => {
                let value = node
                    .named_child(0)
                    .map_or_else(Value::unknown, |value| self.eval(value));
                field(node, "alias")
                    .and_then(|alias| alias.named_child(0))
                    .inspect(|&name| self.bind(name, value));
            }
            "for_statement" | "for_in_statement" | "for_in_clause"
                if field(node, "right").is_some() =>
            {
                let element = self.eval_field(node, "right").element();
                field(node, "left").inspect(|&target| self.bind(target, element));
                self.eval_field(node, "body");
            }
            // The loop comes last in the text, and first in time.
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => {
                children(node)
                    .into_iter()
                    .skip(1)
                    .for_each(|clause| drop(self.eval(clause)));
                self.eval_field(node, "body");
            }
            "function_definition" | "function_declaration" => {
                let replaced = field(node, "name")
                    .and_then(|name| self.functions.insert(self.source(name), node));
                if let Some(earlier) =
                    replaced.filter(|earlier| !self.called.contains(&earlier.id()))
                {
                    self.run_function(earlier, &[], &Value::Pairs(Vec::new()));
                }
            }
            _ if is_function(node) => self.run_function(node, &[], &Value::Pairs(Vec::new())),
            "import_statement" | "import_from_statement" => self.import(node),
            _ => drop(self.eval_children(node)),
        }
    }

    fn pair(&mut self, node: Node<'a>) -> (Value, Value) {
        match (node.kind(), field(node, "name")) {
            ("keyword_argument", Some(name)) => (
                Value::Text(self.source(name).into()),
                self.eval_field(node, "value"),
            ),
            ("pair", _) => (self.eval_field(node, "key"), self.eval_field(node, "value")),
            _ => (Value::unknown(), self.eval(node)),
        }
    }

    fn binary(&mut self, node: Node<'a>) -> Value {
        let (left, right) = (
            self.eval_field(node, "left"),
            self.eval_field(node, "right"),
        );
        let operator = field(node, "operator").map_or("", |operator| self.source(operator));
        let value = match (operator, &left, &right) {
            ("+" | "+=", Value::List(a), Value::List(b)) => Value::List([a.as_slice(), b].concat()),
            ("+" | "+=", Value::List(a), _) => {
                Value::List([a.as_slice(), &[Value::unknown()]].concat())
            }
            ("+" | "+=", ..) => left.combine(&right, |a, b| format!("{a}{b}")),
            ("/" | "/=", ..) => left.combine(&right, text::join),
            ("%", ..) => left.map(|format| super::calls::up_to(format, '%')),
            ("||" | "??", ..) => Value::OneOf(vec![left, right]),
            _ => Value::unknown(),
        };
        if node.kind().starts_with("augmented") {
            field(node, "left").inspect(|&target| self.bind(target, value.clone()));
        }
        value
    }

    fn resolve(&self, name: String) -> Value {
        let variable = |prefix| {
            name.strip_prefix(prefix)
                .filter(|rest: &&str| *rest != "get")
        };
        match variable("os.environ.").or(variable("process.env.")) {
            Some(variable) => {
                Value::Text((self.around.variable)(variable).unwrap_or_else(text::unknown))
            }
            None if name == "sys.argv" || name == "process.argv" => self.argv.clone(),
            None if name == "sys.executable" => Value::Text("python".into()),
            None if name == "__dirname" => Value::Text(".".into()),
            None => Value::Name(name.replace("fs.promises", "fs")),
        }
    }

    fn member(&self, object: Value, name: &str) -> Value {
        match (object, name) {
            (Value::Name(module), _) => self.resolve(format!("{module}.{name}")),
            (path, "parent") => path.map(text::dirname),
            // A temporary file stands for its path. Its `name` is that path, while a `Path`'s is the last part.
            (path, "name")
                if path
                    .texts()
                    .iter()
                    .all(|path| path.ends_with(super::calls::TEMPORARY)) =>
            {
                path
            }
            (object, _) => object.get(name).cloned().unwrap_or_else(Value::unknown),
        }
    }

    fn bind(&mut self, target: Node<'a>, value: Value) {
        match target.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                drop(self.variables.insert(self.source(target), value))
            }
            "object_pattern" => {
                for property in children(target) {
                    let name = self.source(field(property, "key").unwrap_or(property));
                    self.bind(
                        field(property, "value").unwrap_or(property),
                        self.member(value.clone(), name),
                    );
                }
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "array_pattern" => {
                children(target)
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, part)| self.bind(part, value.item(index)));
            }
            _ => drop(self.eval_children(target)),
        }
    }

    fn import(&mut self, node: Node<'a>) {
        let from = field(node, "module_name source")
            .map(|module| self.source(module).trim_matches(['"', '\'']));
        let from = from.map(|module| self.load(module));
        let mut pending = children(node);
        pending.retain(|child| Some(*child) != field(node, "module_name source"));
        while let Some(part) = pending.pop() {
            let name = field(part, "name").unwrap_or(part);
            let value = match (part.kind(), &from) {
                ("dotted_name" | "aliased_import" | "import_specifier", Some(module)) => {
                    self.member(module.clone(), self.source(name))
                }
                ("dotted_name" | "aliased_import", None) => self.load(self.source(name)),
                ("identifier", Some(module)) => module.clone(),
                _ => {
                    pending.extend(children(part));
                    continue;
                }
            };
            self.variables
                .insert(self.source(field(part, "alias").unwrap_or(name)), value);
        }
    }

    /// Importing a module runs it, so any but the well-known ones makes the code opaque.
    pub fn load(&mut self, module: &str) -> Value {
        let module = module
            .trim_start_matches("node:")
            .replace("fs/promises", "fs")
            .replace("fs-extra", "fs");
        if !lists(
            self.dialect.inert_modules,
            module.split('.').next().unwrap_or_default(),
        ) && !module.ends_with(".json")
        {
            self.actions.push(Action::Opaque);
        }
        Value::Name(module)
    }

    fn call(&mut self, node: Node<'a>) -> Value {
        let Some(callee) = field(node, "function constructor") else {
            return Value::unknown();
        };
        let method = field(callee, "attribute property").map(|name| self.source(name));
        let receiver = if method.is_some() {
            self.eval_field(callee, "object")
        } else {
            self.eval(callee)
        };
        let (mut positional, mut keywords) = (Vec::new(), Vec::new());
        let arguments = field(node, "arguments");
        let is_list =
            arguments.is_some_and(|list| matches!(list.kind(), "argument_list" | "arguments"));
        for argument in if is_list {
            arguments.map(children).unwrap_or_default()
        } else {
            Vec::from_iter(arguments)
        } {
            let callback = self
                .functions
                .get(self.source(argument))
                .copied()
                .or(Some(argument).filter(|it| is_function(*it)));
            match callback {
                Some(callback) => {
                    self.run_function(callback, &[receiver.element()], &Value::Pairs(Vec::new()))
                }
                None if argument.kind() == "keyword_argument" => keywords.push(self.pair(argument)),
                None => positional.push(self.eval(argument)),
            }
        }
        // JavaScript passes its options as an object, last.
        let keywords = match positional.last() {
            Some(options @ Value::Pairs(_)) if keywords.is_empty() => options.clone(),
            _ => Value::Pairs(keywords),
        };
        if let Some(&function) = self.functions.get(self.source(callee)) {
            self.run_function(function, &positional, &keywords);
            return Value::unknown();
        }
        if let (Some("append" | "push"), Value::List(items), Some(list)) =
            (method, &receiver, field(callee, "object"))
        {
            self.bind(list, Value::List([items.as_slice(), &positional].concat()));
        }
        self.known_call(receiver, method, positional, &keywords)
    }

    fn run_function(&mut self, function: Node<'a>, positional: &[Value], keywords: &Value) {
        if self.running.contains(&function.id()) {
            return;
        }
        self.called.insert(function.id());
        self.running.push(function.id());
        let outer = self.variables.clone();
        let parameters = field(function, "parameters")
            .map_or(Vec::from_iter(field(function, "parameter")), children);
        for (index, parameter) in parameters.into_iter().enumerate() {
            let typed = parameter
                .named_child(0)
                .filter(|_| parameter.kind() == "typed_parameter");
            let name = field(parameter, "name left").or(typed).unwrap_or(parameter);
            let given = positional
                .get(index)
                .or(keywords.get(self.source(name)))
                .cloned();
            let value = given.unwrap_or_else(|| self.eval_field(parameter, "value right"));
            self.bind(name, value);
        }
        self.eval_field(function, "body");
        self.variables = outer;
        self.running.pop();
    }
}

fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "lambda" | "arrow_function" | "function_expression" | "method_definition"
    )
}
