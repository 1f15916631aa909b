//! Lowers statements.

use super::Lowering;
use crate::classify::bash::ast::{
    Assignment, Link, Node, Operation, Part, Redirect, RedirectKind, Value, Word,
};
use shuck_ast::{
    self as shuck, BinaryOp, BuiltinCommand, Command, CompoundCommand, ConditionalExpr, Stmt,
    StmtSeq,
};
use std::rc::Rc;

impl Lowering<'_> {
    pub(super) fn sequence(&self, sequence: &StmtSeq) -> Node {
        Node::Sequence(
            sequence
                .stmts
                .iter()
                .map(|statement| self.statement(statement))
                .collect(),
        )
    }

    pub(super) fn statement(&self, statement: &Stmt) -> Node {
        let mut node = self.command(&statement.command);
        if !statement.redirects.is_empty() {
            let redirects = statement
                .redirects
                .iter()
                .map(|each| self.redirect(each, &statement.command))
                .collect();
            node = Node::Redirected {
                body: Box::new(node),
                redirects,
            };
        }
        match statement.terminator {
            Some(shuck::StmtTerminator::Background(_)) => Node::Background(Box::new(node)),
            _ => node,
        }
    }

    fn command(&self, command: &Command) -> Node {
        match command {
            Command::Simple(simple) => Node::Command {
                assignments: simple
                    .assignments
                    .iter()
                    .map(|each| self.assignment(each))
                    .collect(),
                words: self.words([&simple.name].into_iter().chain(&simple.args)),
                source: self.excerpt(simple.span),
            },
            Command::Builtin(BuiltinCommand::Exit(shuck::ExitCommand { code, .. }))
            | Command::Builtin(BuiltinCommand::Return(shuck::ReturnCommand { code, .. })) => {
                Node::Sequence(vec![Node::Words(self.words(code)), Node::Exit])
            }
            Command::Builtin(_) => Node::Exit,
            Command::Decl(clause) => {
                let operands = clause.operands.iter().filter_map(|operand| match operand {
                    shuck::DeclOperand::Assignment(each) => {
                        Some(Node::Declare(vec![self.assignment(each)]))
                    }
                    shuck::DeclOperand::Dynamic(word) => Some(Node::Words(vec![self.word(word)])),
                    _ => None,
                });
                Node::Sequence(operands.collect())
            }
            Command::Binary(binary) => self.binary(binary),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => Node::Function {
                name: function
                    .header
                    .entries
                    .first()
                    .map(|entry| self.text(entry.word.span))
                    .unwrap_or("")
                    .into(),
                body: Rc::new(self.statement(&function.body)),
            },
            Command::AnonymousFunction(function) => self.statement(&function.body),
        }
    }

    /// Flattens the parser's left-nested chains, so that a long one is not a deep one.
    fn binary(&self, binary: &shuck::BinaryCommand) -> Node {
        let (left, right) = (self.statement(&binary.left), self.statement(&binary.right));
        let link = if binary.op == BinaryOp::Or {
            Link::Or
        } else {
            Link::And
        };
        match (binary.op, left) {
            (BinaryOp::Pipe | BinaryOp::PipeAll, Node::Pipeline(mut stages)) => {
                stages.push(right);
                Node::Pipeline(stages)
            }
            (BinaryOp::Pipe | BinaryOp::PipeAll, left) => Node::Pipeline(vec![left, right]),
            (_, Node::Chain(mut links)) => {
                links.push((link, right));
                Node::Chain(links)
            }
            (_, left) => Node::Chain(vec![(Link::And, left), (link, right)]),
        }
    }

    fn compound(&self, compound: &CompoundCommand) -> Node {
        let nothing = || Node::Sequence(Vec::new());
        let branch = |condition, then, otherwise| Node::If {
            condition: Box::new(self.sequence(condition)),
            then: Box::new(self.sequence(then)),
            otherwise: Box::new(otherwise),
        };
        let each = |name: &str, words, body| Node::For {
            name: name.into(),
            words,
            body: Box::new(self.sequence(body)),
        };
        let substitutions = |span| Node::Words(vec![self.expansions_in(self.text(span))]);
        match compound {
            CompoundCommand::If(it) => {
                let last = it
                    .else_branch
                    .as_ref()
                    .map_or_else(nothing, |body| self.sequence(body));
                let rest = it
                    .elif_branches
                    .iter()
                    .rfold(last, |rest, (condition, then)| {
                        branch(condition, then, rest)
                    });
                branch(&it.condition, &it.then_branch, rest)
            }
            CompoundCommand::While(it) => branch(&it.condition, &it.body, nothing()),
            CompoundCommand::Until(it) => branch(&it.condition, &it.body, nothing()),
            CompoundCommand::For(it) => {
                let arguments = || {
                    vec![vec![Part::Variable {
                        name: "@".into(),
                        operation: Operation::All,
                    }]]
                };
                let words = it
                    .words
                    .as_ref()
                    .map_or_else(arguments, |words| self.words(words));
                each(
                    it.targets
                        .first()
                        .map_or("", |target| self.text(target.span)),
                    words,
                    &it.body,
                )
            }
            CompoundCommand::Foreach(it) => each(&it.variable, self.words(&it.words), &it.body),
            CompoundCommand::Select(it) => each(&it.variable, self.words(&it.words), &it.body),
            CompoundCommand::Repeat(it) => self.sequence(&it.body),
            CompoundCommand::ArithmeticFor(it) => Node::Sequence(vec![
                substitutions(it.left_paren_span.merge(it.right_paren_span)),
                self.sequence(&it.body),
            ]),
            CompoundCommand::Case(it) => {
                let patterns = it
                    .cases
                    .iter()
                    .flat_map(|case| &case.patterns)
                    .map(|pattern| self.pattern(pattern));
                let words =
                    Node::Words([self.word(&it.word)].into_iter().chain(patterns).collect());
                Node::Sequence(vec![
                    words,
                    Node::Case(
                        it.cases
                            .iter()
                            .map(|case| self.sequence(&case.body))
                            .collect(),
                    ),
                ])
            }
            CompoundCommand::Subshell(body) => Node::Subshell(Box::new(self.sequence(body))),
            CompoundCommand::BraceGroup(body) => self.sequence(body),
            CompoundCommand::Arithmetic(it) => substitutions(it.span),
            CompoundCommand::Time(it) => it
                .command
                .as_ref()
                .map_or_else(nothing, |timed| self.statement(timed)),
            CompoundCommand::Conditional(it) => Node::Words(vec![self.test(&it.expression)]),
            CompoundCommand::Coproc(it) => Node::Background(Box::new(self.statement(&it.body))),
            CompoundCommand::Always(it) => Node::Sequence(vec![
                self.sequence(&it.body),
                self.sequence(&it.always_body),
            ]),
        }
    }

    fn test(&self, test: &ConditionalExpr) -> Word {
        match test {
            ConditionalExpr::Binary(it) => self
                .test(&it.left)
                .into_iter()
                .chain(self.test(&it.right))
                .collect(),
            ConditionalExpr::Unary(it) => self.test(&it.expr),
            ConditionalExpr::Parenthesized(it) => self.test(&it.expr),
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => self.word(word),
            ConditionalExpr::Pattern(pattern) => self.pattern(pattern),
            ConditionalExpr::VarRef(_) => Word::new(),
        }
    }

    fn assignment(&self, assignment: &shuck::Assignment) -> Assignment {
        let one_element = assignment.target.subscript.is_some();
        let value = match &assignment.value {
            shuck::AssignmentValue::Scalar(word) if one_element => {
                Value::Array(vec![self.word(word)])
            }
            shuck::AssignmentValue::Scalar(word) => Value::Scalar(self.word(word)),
            shuck::AssignmentValue::Compound(array) => {
                Value::Array(self.words(array.elements.iter().map(|element| &element.value().word)))
            }
        };
        Assignment {
            name: assignment.target.name.to_string(),
            value,
            append: assignment.append || one_element,
        }
    }

    fn redirect(&self, redirect: &shuck::Redirect, command: &Command) -> Redirect {
        use shuck::RedirectKind::*;
        let kind = match redirect.kind {
            Output | Clobber | Append | ReadWrite | OutputBoth => RedirectKind::Write,
            DupOutput => RedirectKind::WriteOrJoin,
            Input | DupInput => RedirectKind::Read,
            HereDoc | HereDocStrip | HereString => RedirectKind::Text,
        };
        let word = match (&redirect.target, command) {
            (shuck::RedirectTarget::Heredoc(heredoc), _) => self.heredoc(heredoc),
            // zsh's `>! file` is parsed as a redirect to `!` and one more argument.
            (shuck::RedirectTarget::Word(word), Command::Simple(simple))
                if self.text(word.span) == "!" =>
            {
                self.word(
                    simple
                        .args
                        .iter()
                        .find(|arg| arg.span.start.offset() > word.span.end.offset())
                        .unwrap_or(word),
                )
            }
            (shuck::RedirectTarget::Word(word), _) => self.word(word),
        };
        Redirect {
            kind,
            descriptor: redirect.fd,
            word,
            source: self.excerpt(redirect.span),
        }
    }
}
