//! Parses an outline, and converts the grammar's tree. No other module names the parser crate.

use super::outline::Outline;
use crate::classify::Limit;
use crate::classify::powershell::ast::{Block, Node, Parameter};
use crate::model::limits;
use std::rc::Rc;
use tree_sitter::{Node as SyntaxNode, Parser};

/// The parser of outlines.
pub struct Grammar(Parser);

impl Grammar {
    pub fn new() -> Self {
        let mut parser = Parser::new();
        let language = tree_sitter_pwsh::LANGUAGE.into();
        parser
            .set_language(&language)
            .expect("the grammar fits the runtime");
        Self(parser)
    }

    /// Parses an outline, and puts the lifted nodes back in place of their placeholders.
    pub fn parse(&mut self, outline: Outline) -> Node {
        let Some(tree) = self.0.parse(&outline.text, None) else {
            return Node::Rejected;
        };
        let mut lowering = Lowering { outline, depth: 0 };
        if !tree.root_node().has_error() {
            return lowering.lower(tree.root_node());
        }
        let mut nodes = lowering.before_error(tree.root_node());
        nodes.push(Node::Rejected);
        Node::Sequence(nodes)
    }
}

struct Lowering {
    outline: Outline,
    depth: usize,
}

impl Lowering {
    /// Lowers the whole statements that come before the first error.
    fn before_error(&mut self, parent: SyntaxNode) -> Vec<Node> {
        let mut nodes = Vec::new();
        for child in children(parent) {
            let is_list = child.kind() == "statement_list";
            let is_statement = child.kind() == "pipeline" || child.kind().ends_with("_statement");
            if child.has_error() || !(is_list || is_statement) {
                if is_list {
                    nodes.extend(self.before_error(child));
                }
                break;
            }
            nodes.push(self.lower(child));
        }
        nodes
    }

    fn lower(&mut self, syntax: SyntaxNode) -> Node {
        if self.depth >= limits::CODE_DEPTH {
            return Node::PastLimit(Limit::CodeDepth);
        }
        self.depth += 1;
        let parts = children(syntax);
        let node = self
            .statement(syntax, &parts)
            .or_else(|| self.expression(syntax, &parts))
            .unwrap_or_else(|| self.sequence(&parts));
        self.depth -= 1;
        node
    }

    fn lower_all(&mut self, parts: &[SyntaxNode]) -> Vec<Node> {
        parts.iter().map(|&part| self.lower(part)).collect()
    }

    fn boxed(&mut self, syntax: SyntaxNode) -> Box<Node> {
        self.lower(syntax).into()
    }

    /// Lowers nodes into a sequence. A lone one stands for itself, as most of the grammar's nodes
    /// only wrap others.
    fn sequence(&mut self, parts: &[SyntaxNode]) -> Node {
        match parts {
            [only] => self.lower(*only),
            _ => Node::Sequence(self.lower_all(parts)),
        }
    }

    fn text(&self, syntax: SyntaxNode) -> String {
        self.outline.text[syntax.byte_range()].trim().to_lowercase()
    }

    /// Takes what a placeholder stands for.
    fn lifted(&mut self, placeholder: SyntaxNode) -> Node {
        let text = self.text(placeholder);
        let index = text
            .strip_prefix(['$', 'x'])
            .and_then(|digits| digits.parse().ok());
        let slot = index.and_then(|index: usize| self.outline.lifted.get_mut(index));
        slot.and_then(Option::take).unwrap_or(Node::Rejected)
    }

    fn variable_name(&mut self, placeholder: SyntaxNode) -> Option<String> {
        match self.lifted(placeholder) {
            Node::Variable(name) => Some(name),
            _ => None,
        }
    }

    fn statement(&mut self, syntax: SyntaxNode, parts: &[SyntaxNode]) -> Option<Node> {
        Some(match (syntax.kind(), parts) {
            ("command", _) => self.lifted(syntax),
            ("pipeline" | "assignment_value", [_, _, ..]) => self.chain(parts),
            ("pipeline_chain", [_, _, ..]) => Node::Pipeline(self.lower_all(parts)),
            ("assignment_expression", &[target, operator, value]) => Node::Assignment {
                target: self.boxed(target),
                operator: self.text(operator),
                value: self.boxed(value),
            },
            ("if_statement", _) => self.if_else(parts),
            ("while_statement", &[condition, body]) => {
                Node::when(self.lower(condition), self.lower(body))
            }
            ("for_statement", [head @ .., body]) => {
                let head = head
                    .iter()
                    .map(|&clause| Node::optional(self.lower(clause)));
                Node::when(Node::Sequence(head.collect()), self.lower(*body))
            }
            ("foreach_statement", &[.., variable, items, body]) => Node::ForEach {
                variable: self.variable_name(variable)?,
                items: self.boxed(items),
                body: self.boxed(body),
            },
            ("switch_statement", &[.., items, body]) => Node::ForEach {
                variable: "_".into(),
                items: self.boxed(items),
                body: self.boxed(body),
            },
            ("switch_clause", &[pattern, body]) => {
                Node::when(self.lower(pattern), self.lower(body))
            }
            ("catch_clause" | "trap_statement", &[.., body]) => Node::optional(self.lower(body)),
            ("function_statement", [name, rest @ ..]) => Node::Function {
                name: self.text(*name),
                block: self.block(rest),
            },
            ("flow_control_statement", _) => Node::Exit(self.sequence(parts).into()),
            ("class_statement" | "enum_statement", _) => Node::Rejected,
            ("param_block" | "using_statement", _) => Node::NOTHING,
            _ => return None,
        })
    }

    /// Lowers `a && b || c`. Commands are taken to succeed, so only what follows `||` may be
    /// skipped.
    fn chain(&mut self, parts: &[SyntaxNode]) -> Node {
        let mut nodes = Vec::new();
        let mut follows_or = false;
        for &part in parts {
            if part.kind() == "pipeline_chain_tail" {
                follows_or = self.text(part) == "||";
            } else if follows_or {
                nodes.push(Node::optional(self.lower(part)));
            } else {
                nodes.push(self.lower(part));
            }
        }
        Node::Sequence(nodes)
    }

    fn if_else(&mut self, parts: &[SyntaxNode]) -> Node {
        let mut flat = Vec::new();
        for &part in parts {
            match part.kind() {
                "elseif_clauses" => flat.extend(children(part).into_iter().flat_map(children)),
                _ => flat.push(part),
            }
        }

        let (arms, last) = flat.as_chunks();
        if arms.len() > limits::CODE_DEPTH {
            return Node::PastLimit(Limit::CodeDepth);
        }
        let mut node = self.sequence(last);
        for &[condition, then] in arms.iter().rev() {
            node = Node::If {
                condition: self.boxed(condition),
                then: self.boxed(then),
                otherwise: node.into(),
            };
        }
        node
    }

    fn block(&mut self, parts: &[SyntaxNode]) -> Rc<Block> {
        let mut parameters = Vec::new();
        let mut body = Vec::new();
        let mut pending: Vec<SyntaxNode> = parts.iter().rev().copied().collect();
        while let Some(part) = pending.pop() {
            match part.kind() {
                "script_block"
                | "param_block"
                | "function_parameter_declaration"
                | "parameter_list" => pending.extend(children(part).into_iter().rev()),
                "script_parameter" => parameters = parameters_in(self.lower(part)),
                _ => body.push(part),
            }
        }
        let body = self.sequence(&body);
        Rc::new(Block { parameters, body })
    }

    fn expression(&mut self, syntax: SyntaxNode, parts: &[SyntaxNode]) -> Option<Node> {
        Some(match (syntax.kind(), parts) {
            ("variable", _) => self.lifted(syntax),
            ("simple_name", _) => Node::Literal(self.text(syntax).into()),
            ("type_literal", _) => Node::Type(self.type_name(syntax)),
            ("array_literal_expression" | "array_expression", _) => {
                Node::Array(self.lower_all(parts))
            }
            ("script_block_expression", _) => Node::Block(self.block(parts)),
            ("member_access" | "element_access", &[object, name]) => Node::Member {
                object: self.boxed(object),
                name: self.boxed(name),
            },
            ("invocation_expression", &[object, name, args]) => {
                self.method(object, self.text(name), args)
            }
            ("invocation_foreach_expression", &[object, args]) => {
                self.method(object, "foreach".into(), args)
            }
            ("invocation_where_expression", &[object, args]) => {
                self.method(object, "where".into(), args)
            }
            ("cast_expression", &[type_literal, value]) => Node::Cast {
                type_name: self.type_name(type_literal),
                value: self.boxed(value),
            },
            ("ternary_expression" | "ternary_argument_expression", _) => self.if_else(parts),
            (kind, &[target]) if kind.contains("crement") => Node::Assignment {
                target: self.boxed(target),
                operator: "++".into(),
                value: Node::NOTHING.into(),
            },
            ("expression_with_unary_operator", [_]) if syntax.child_count() == 2 => {
                Node::Operation {
                    operator: self.text(syntax.child(0)?),
                    operands: self.lower_all(parts),
                }
            }
            (kind, &[left, .., right]) if kind.ends_with("_expression") => {
                self.binary(left, self.text(syntax.child(1)?), right)
            }
            _ => return None,
        })
    }

    fn binary(&mut self, left: SyntaxNode, operator: String, right: SyntaxNode) -> Node {
        let (left, mut right) = (self.lower(left), self.lower(right));
        if matches!(operator.as_str(), "-and" | "-or" | "??") {
            right = Node::optional(right);
        }
        Node::Operation {
            operator,
            operands: vec![left, right],
        }
    }

    fn type_name(&self, type_literal: SyntaxNode) -> String {
        let text = self.text(type_literal);
        text[1..text.len() - 1].into()
    }

    /// Lowers a method call. `args` is a list in brackets, or a lone script block as in
    /// `$a.Where{ … }`.
    fn method(&mut self, object: SyntaxNode, name: String, args: SyntaxNode) -> Node {
        let args = match args.kind() {
            "argument_list" => children(args).into_iter().flat_map(children).collect(),
            _ => vec![args],
        };
        Node::Method {
            object: self.boxed(object),
            name,
            args: self.lower_all(&args),
        }
    }
}

fn children(syntax: SyntaxNode) -> Vec<SyntaxNode> {
    let mut cursor = syntax.walk();
    let named = syntax.named_children(&mut cursor);
    named
        .filter(|child| child.kind() != "empty_statement")
        .collect()
}

/// Returns the parameters that are declared. Each is a variable, perhaps with casts before it and
/// an assignment after it.
fn parameters_in(declarations: Node) -> Vec<Parameter> {
    match declarations {
        Node::Sequence(nodes) => nodes.into_iter().flat_map(parameters_in).collect(),
        declaration => Vec::from_iter(parameter(declaration)),
    }
}

fn parameter(declaration: Node) -> Option<Parameter> {
    Some(match declaration {
        Node::Variable(name) => Parameter {
            name,
            is_switch: false,
            default: None,
        },
        Node::Cast { type_name, value } => Parameter {
            is_switch: type_name == "switch",
            ..parameter(*value)?
        },
        Node::Assignment { target, value, .. } => Parameter {
            default: Some(*value),
            ..parameter(*target)?
        },
        _ => return None,
    })
}
