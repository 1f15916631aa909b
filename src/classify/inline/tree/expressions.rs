//! The values of literals, operators and subscripts.

use super::functions::is_function;
use super::{Evaluator, Value, children, field};
use crate::model::text::{Text, TextRef};
use tree_sitter::Node;

impl<'a> Evaluator<'a> {
    /// Evaluates an expression. Returns `None` for a node that has no value worth knowing.
    pub(super) fn expression(&mut self, node: Node<'a>) -> Option<Value> {
        let source = self.source(node);
        let value = match node.kind() {
            "identifier" => self.lookup(source),
            "import" => Value::Name("import".into()),
            "property_identifier" | "integer" | "number" | "true" | "false" => {
                Value::Text(source.into())
            }
            "string_content" | "string_fragment" | "escape_sequence" => {
                Value::text(TextRef::from(source).unescaped())
            }
            "string_start" | "string_end" => Value::Text(Text::default()),
            "string" | "template_string" | "concatenated_string" => self.string(node),
            "interpolation"
            | "template_substitution"
            | "parenthesized_expression"
            | "await"
            | "await_expression" => self.inner(node),
            "list" | "tuple" | "set" | "array" | "expression_list" => {
                Value::List(self.eval_children(node))
            }
            "dictionary" | "object" => {
                let pairs = children(node).into_iter().map(|pair| self.pair(pair));
                Value::Pairs(pairs.collect())
            }
            "ternary_expression" => self.choice(node, 0),
            "conditional_expression" | "boolean_operator" => self.choice(node, 1),
            "binary_operator" | "binary_expression" => self.binary(node),
            "augmented_assignment" | "augmented_assignment_expression" => self.update(node),
            "attribute" | "member_expression" => self.attribute(node),
            "subscript" | "subscript_expression" => self.subscript(node),
            "call" | "call_expression" | "new_expression" => self.call(node),
            "assignment" | "assignment_expression" | "variable_declarator" | "named_expression" => {
                self.assignment(node)
            }
            _ => return None,
        };
        Some(value)
    }

    fn string(&mut self, node: Node<'a>) -> Value {
        let mut string = Value::Text(Text::default());
        for piece in self.eval_children(node) {
            string = string.concat(&piece);
        }
        string
    }

    fn inner(&mut self, node: Node<'a>) -> Value {
        let first = self.eval_children(node).into_iter().next();
        first.unwrap_or_else(Value::unknown)
    }

    /// Evaluates `a or b`, or a choice of two by the condition at this position.
    fn choice(&mut self, node: Node<'a>, condition_at: usize) -> Value {
        let mut choices = self.eval_children(node);
        if choices.len() == 3 {
            choices.remove(condition_at);
        }
        Value::OneOf(choices)
    }

    pub(super) fn pair(&mut self, node: Node<'a>) -> (Value, Value) {
        match (node.kind(), field(node, "name")) {
            ("keyword_argument", Some(name)) => {
                let key = Value::Text(self.source(name).into());
                (key, self.eval_field(node, "value"))
            }
            ("pair", _) => (self.eval_field(node, "key"), self.eval_field(node, "value")),
            _ => (Value::unknown(), self.eval(node)),
        }
    }

    fn binary(&mut self, node: Node<'a>) -> Value {
        let left = self.eval_field(node, "left");
        let right = self.eval_field(node, "right");
        match field(node, "operator").map(|operator| self.source(operator)) {
            Some("+" | "+=") => add(left, right),
            Some("/" | "/=") => left.combine(&right, |folder, path| folder.join(path)),
            Some("%") => left.map(|format| format.unknown_from("%")),
            Some("||" | "??") => Value::OneOf(vec![left, right]),
            _ => Value::unknown(),
        }
    }

    /// Evaluates `name += value` and the like.
    fn update(&mut self, node: Node<'a>) -> Value {
        let value = self.binary(node);
        if let Some(target) = field(node, "left") {
            self.bind(target, value.clone());
        }
        value
    }

    fn assignment(&mut self, node: Node<'a>) -> Value {
        let (Some(target), Some(right)) = (field(node, "left name"), field(node, "right value"))
        else {
            return Value::unknown();
        };
        if is_function(right) {
            self.functions.insert(self.source(target), right);
            return Value::unknown();
        }
        let value = self.eval(right);
        self.bind(target, value.clone());
        value
    }

    fn attribute(&mut self, node: Node<'a>) -> Value {
        let object = self.eval_field(node, "object");
        match field(node, "attribute property") {
            Some(name) => self.member(object, self.source(name)),
            None => Value::unknown(),
        }
    }

    fn subscript(&mut self, node: Node<'a>) -> Value {
        let object = self.eval_field(node, "value object");
        let keys = self.eval_field(node, "subscript index").texts();
        let key = Text::joined(&keys, "");
        let key = key.marked();
        if matches!(object, Value::Name(_)) {
            return self.member(object, key);
        }
        if let Ok(index) = key.parse() {
            return object.item(index);
        }
        let slice = field(node, "subscript").filter(|index| index.kind() == "slice");
        match (&object, slice) {
            (Value::List(_), Some(slice)) => {
                object.items_from(self.source(slice).trim_end_matches(':'))
            }
            _ => object.get(key).cloned().unwrap_or_else(|| object.element()),
        }
    }
}

fn add(left: Value, right: Value) -> Value {
    let Value::List(mut items) = left else {
        return left.concat(&right);
    };
    match right {
        Value::List(more) => items.extend(more),
        _ => items.push(Value::unknown()),
    }
    Value::List(items)
}
