//! Lowers the parser's statements to our nodes.

use super::Lowering;
use super::parameters::variable;
use crate::classify::bash::ast::{
    AssignedValue, Assignment, Link, Node, Part, Redirect, RedirectKind, Word,
};
use shuck_ast::{
    self as shuck, BinaryOp, BuiltinCommand, Command, CompoundCommand, ConditionalExpr, Stmt,
    StmtSeq,
};
use std::rc::Rc;

const NOTHING: Node = Node::Sequence(Vec::new());
/// Syntax that changes nothing which is followed here, but is more than a plain command.
const OTHER: Node = Node::Words(Vec::new());

impl Lowering<'_> {
    pub(super) fn sequence(&self, sequence: &StmtSeq) -> Node {
        let nodes = sequence.stmts.iter().map(|each| self.statement(each));
        Node::Sequence(nodes.collect())
    }

    pub(super) fn statement(&self, statement: &Stmt) -> Node {
        let mut node = self.command(&statement.command);
        let (ranges, redirects): (Vec<_>, Vec<_>) = statement
            .redirects
            .iter()
            .partition(|redirect| self.ends_number_range(redirect));
        if !ranges.is_empty() {
            node = Node::Sequence(vec![node, self.number_range()]);
        }
        if !redirects.is_empty() {
            let redirects = redirects.into_iter();
            node = Node::Redirected {
                body: Box::new(node),
                redirects: redirects.map(|redirect| self.redirect(redirect)).collect(),
            };
        }
        if statement.negated {
            node = Node::Sequence(vec![OTHER, node]);
        }
        match statement.terminator {
            Some(shuck::StmtTerminator::Background(_)) => Node::Background(Box::new(node)),
            _ => node,
        }
    }

    fn command(&self, command: &Command) -> Node {
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Builtin(BuiltinCommand::Exit(shuck::ExitCommand { code, .. }))
            | Command::Builtin(BuiltinCommand::Return(shuck::ReturnCommand { code, .. })) => {
                Node::Sequence(vec![Node::Words(self.words(code)), Node::Exit])
            }
            Command::Builtin(_) => Node::Exit,
            Command::Decl(clause) => {
                let nodes = clause
                    .operands
                    .iter()
                    .filter_map(|operand| self.declared(operand));
                Node::Sequence([OTHER].into_iter().chain(nodes).collect())
            }
            Command::Binary(binary) => self.binary(binary),
            Command::Compound(compound) => self.compound(compound),
            Command::Function(function) => {
                let name = function.header.entries.first();
                let name = name.map(|entry| self.text(entry.word.span));
                Node::Function {
                    name: name.unwrap_or_default().into(),
                    body: Rc::new(self.statement(&function.body)),
                }
            }
            Command::AnonymousFunction(function) => self.statement(&function.body),
        }
    }

    fn simple(&self, command: &shuck::SimpleCommand) -> Node {
        let assignments = command
            .assignments
            .iter()
            .map(|assignment| self.assignment(assignment));
        Node::Command {
            assignments: assignments.collect(),
            words: self.words([&command.name].into_iter().chain(&command.args)),
            source: self.excerpt(command.span),
        }
    }

    fn declared(&self, operand: &shuck::DeclOperand) -> Option<Node> {
        match operand {
            shuck::DeclOperand::Assignment(assignment) => {
                Some(Node::Declare(vec![self.assignment(assignment)]))
            }
            shuck::DeclOperand::Dynamic(word) => Some(Node::Words(vec![self.word(word)])),
            _ => None,
        }
    }

    /// Lowers a pipe, `&&` or `||`. The parser's left-nested chains are flattened, so that a long
    /// one is not a deep one.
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
        match compound {
            CompoundCommand::If(command) => self.if_chain(command),
            CompoundCommand::While(command) => {
                self.branch(&command.condition, &command.body, NOTHING)
            }
            CompoundCommand::Until(command) => {
                self.branch(&command.condition, &command.body, NOTHING)
            }
            CompoundCommand::For(command) => self.for_loop(command),
            CompoundCommand::Foreach(command) => {
                self.each(&command.variable, self.words(&command.words), &command.body)
            }
            CompoundCommand::Select(command) => {
                self.each(&command.variable, self.words(&command.words), &command.body)
            }
            CompoundCommand::Repeat(command) => {
                Node::Sequence(vec![OTHER, self.sequence(&command.body)])
            }
            CompoundCommand::ArithmeticFor(command) => {
                let heading = command.left_paren_span.merge(command.right_paren_span);
                Node::Sequence(vec![
                    self.substitutions(heading),
                    self.sequence(&command.body),
                ])
            }
            CompoundCommand::Case(command) => self.case(command),
            CompoundCommand::Subshell(body) => Node::Subshell(Box::new(self.sequence(body))),
            CompoundCommand::BraceGroup(body) => self.sequence(body),
            CompoundCommand::Arithmetic(command) => self.substitutions(command.span),
            CompoundCommand::Time(command) => match &command.command {
                Some(timed) => self.statement(timed),
                None => NOTHING,
            },
            CompoundCommand::Conditional(command) => {
                Node::Words(vec![self.test(&command.expression)])
            }
            CompoundCommand::Coproc(command) => {
                Node::Background(Box::new(self.statement(&command.body)))
            }
            CompoundCommand::Always(command) => Node::Sequence(vec![
                self.sequence(&command.body),
                self.sequence(&command.always_body),
            ]),
        }
    }

    /// Lowers arithmetic to the command substitutions inside it.
    fn substitutions(&self, span: shuck::Span) -> Node {
        Node::Words(vec![self.expansions_in(self.text(span))])
    }

    fn branch(&self, condition: &StmtSeq, then: &StmtSeq, otherwise: Node) -> Node {
        Node::If {
            condition: Box::new(self.sequence(condition)),
            then: Box::new(self.sequence(then)),
            otherwise: Box::new(otherwise),
        }
    }

    /// Lowers an `if`. Each `elif` is an `if` in the `else` of the one before.
    fn if_chain(&self, command: &shuck::IfCommand) -> Node {
        let mut otherwise = match &command.else_branch {
            Some(body) => self.sequence(body),
            None => NOTHING,
        };
        for (condition, then) in command.elif_branches.iter().rev() {
            otherwise = self.branch(condition, then, otherwise);
        }
        self.branch(&command.condition, &command.then_branch, otherwise)
    }

    fn each(&self, name: &str, words: Vec<Word>, body: &StmtSeq) -> Node {
        Node::For {
            name: name.into(),
            words,
            body: Box::new(self.sequence(body)),
        }
    }

    fn for_loop(&self, command: &shuck::ForCommand) -> Node {
        let name = command.targets.first().map(|target| self.text(target.span));
        let words = match &command.words {
            // zsh deals the words out among several names.
            Some(words) if command.targets.len() > 1 => vec![vec![Part::Unknown(
                self.words(words).into_iter().flatten().collect(),
            )]],
            Some(words) => self.words(words),
            None => vec![vec![variable("@")]],
        };
        self.each(name.unwrap_or_default(), words, &command.body)
    }

    fn case(&self, command: &shuck::CaseCommand) -> Node {
        let mut words = vec![self.word(&command.word)];
        let mut arms = Vec::new();
        for arm in &command.cases {
            words.extend(arm.patterns.iter().map(|pattern| self.pattern(pattern)));
            arms.push(self.sequence(&arm.body));
        }
        Node::Sequence(vec![Node::Words(words), Node::Case(arms)])
    }

    /// Returns all the words of a `[[ … ]]`, as one.
    fn test(&self, test: &ConditionalExpr) -> Word {
        match test {
            ConditionalExpr::Binary(binary) => {
                let mut word = self.test(&binary.left);
                word.extend(self.test(&binary.right));
                word
            }
            ConditionalExpr::Unary(unary) => self.test(&unary.expr),
            ConditionalExpr::Parenthesized(group) => self.test(&group.expr),
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => self.word(word),
            ConditionalExpr::Pattern(pattern) => self.pattern(pattern),
            ConditionalExpr::VarRef(_) => Word::new(),
        }
    }

    fn assignment(&self, assignment: &shuck::Assignment) -> Assignment {
        let one_element = assignment.target.subscript.is_some();
        let value = match &assignment.value {
            shuck::AssignmentValue::Scalar(word) if one_element => {
                AssignedValue::Element(self.word(word))
            }
            shuck::AssignmentValue::Scalar(word) => AssignedValue::Scalar(self.word(word)),
            shuck::AssignmentValue::Compound(array) => AssignedValue::Array(
                self.words(array.elements.iter().map(|element| &element.value().word)),
            ),
        };
        Assignment {
            name: assignment.target.name.to_string(),
            value,
            append: assignment.append || one_element,
        }
    }

    fn redirect(&self, redirect: &shuck::Redirect) -> Redirect {
        use shuck::RedirectKind::*;
        let kind = match redirect.kind {
            Output | Clobber | OutputBoth => RedirectKind::Write,
            Append | ReadWrite => RedirectKind::Append,
            DupOutput => RedirectKind::WriteOrJoin,
            Input | DupInput => RedirectKind::Read,
            HereDoc | HereDocStrip | HereString => RedirectKind::Text,
        };
        let word = match &redirect.target {
            shuck::RedirectTarget::Heredoc(heredoc) => self.heredoc(heredoc),
            shuck::RedirectTarget::Word(word) => self.word(word),
        };
        Redirect {
            kind,
            descriptor: redirect.fd,
            word,
            source: self.excerpt(redirect.span),
        }
    }
}
