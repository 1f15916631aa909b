//! Walks a script in the order in which it runs, keeping the shell's state.
//!
//! Every branch is walked. Commands are taken to succeed, except the one before a `||` or in a
//! condition. Each step returns what it prints, so that `$(mktemp -d)` and
//! `find /tmp/x | xargs rm` can be followed.

use super::ast::{AssignedValue, Assignment, Link, Node, Word};
use super::parse::{is_short_and_flat, parse};
use super::state::State;
use crate::classify::runner::{BYTES_PER_ITEM, Recorder, Shell, Stdin};
use crate::classify::{Environment, Limit};
use crate::model::call::Dialect;
use crate::model::limits;
use crate::model::text::{Text, TextRef};
use std::mem;
use std::rc::Rc;

/// The bytes that a small walk may expand. They are spent within a moment, and on little stack.
const SMALL_BUDGET: usize = 16 << 10;

/// How much work a walk may do: little enough for the hook's own thread, or up to the limits.
#[derive(Clone, Copy, PartialEq)]
pub enum Budget {
    Small,
    Full,
}

/// A stand-in for bash or zsh, which records a script's effects without running it.
pub struct Walker<'a> {
    pub environment: &'a Environment,
    pub state: State,
    pub recorder: Recorder,
    pub functions_running: Vec<Rc<Node>>,
    /// Whether to give up before parsing anything that could be slow or deep.
    pub only_short_and_flat: bool,
    /// Whether the walk has followed a rule of zsh's where bash has another.
    pub differs_from_bash: bool,
}

impl<'a> Walker<'a> {
    pub fn new(environment: &'a Environment, dialect: Dialect, budget: Budget) -> Self {
        Self {
            environment,
            state: State::new(environment, dialect),
            recorder: Recorder::with_budget(match budget {
                Budget::Small => SMALL_BUDGET,
                Budget::Full => limits::EXPANDED_BYTES,
            }),
            functions_running: Vec::new(),
            only_short_and_flat: budget == Budget::Small,
            differs_from_bash: false,
        }
    }

    /// Parses and walks a script, and returns what it prints.
    pub fn walk_text(&mut self, script: TextRef, stdin: Stdin) -> Text {
        if self.only_short_and_flat && !is_short_and_flat(script) {
            self.recorder.exceed(Limit::Time);
            return Text::default();
        }
        if self.state.is_zsh && script.contains(">!") {
            // To zsh it is `>|`, whatever follows.
            self.differs_from_bash = true;
            return self.walk(&parse(script.replace(">!", "> ").view(), true), stdin);
        }
        self.walk(&parse(script, self.state.is_zsh), stdin)
    }

    /// Walks a node, and returns what it prints.
    pub fn walk(&mut self, node: &Node, stdin: Stdin) -> Text {
        if !self.recorder.spend(BYTES_PER_ITEM) {
            return Text::default();
        }
        self.note_kind(node);
        match node {
            Node::Command {
                assignments,
                words,
                source,
            } => self.command(assignments, words, source, stdin),
            Node::Redirected { body, redirects } => self.redirected(body, redirects, stdin),
            Node::Sequence(nodes) => self.sequence(nodes, stdin),
            Node::Chain(links) => self.chain(links, stdin),
            Node::Pipeline(stages) => self.pipeline(stages, stdin),
            Node::Subshell(body) => self.subshell(body, stdin),
            Node::Background(body) => {
                self.recorder.note_background();
                self.subshell(body, stdin)
            }
            Node::If {
                condition,
                then,
                otherwise,
            } => self.if_else(condition, then, otherwise, stdin),
            Node::Case(arms) => self.case(arms, stdin),
            Node::For { name, words, body } => self.for_each(name, words, body, stdin),
            silent => {
                self.walk_silent(silent);
                Text::default()
            }
        }
    }

    /// Tells the recorder of all that is more than a list of commands.
    fn note_kind(&mut self, node: &Node) {
        match node {
            Node::Command { .. } | Node::Redirected { .. } | Node::Sequence(_) | Node::Chain(_) => {
            }
            Node::Pipeline(_) | Node::Subshell(_) | Node::Background(_) => {
                self.recorder.note_structure()
            }
            _ => self.recorder.note_other(),
        }
    }

    /// Walks a node that prints nothing.
    fn walk_silent(&mut self, node: &Node) {
        match node {
            Node::Declare(assignments) => self.assign(assignments),
            Node::Function { name, body } => {
                Rc::make_mut(&mut self.state.functions).insert(name.clone(), body.clone());
            }
            Node::Words(words) => {
                for word in words {
                    self.value(word);
                }
            }
            Node::Exit => self.state.exited = true,
            Node::Unreadable(what) => self.recorder.opaque_shell_code(what, &self.state.folder),
            Node::PastLimit(limit) => self.recorder.exceed(*limit),
            _ => {}
        }
    }

    fn command(
        &mut self,
        assignments: &[Assignment],
        words: &[Word],
        source: &str,
        stdin: Stdin,
    ) -> Text {
        let mut fields = self.fields(words);
        if fields.is_empty() {
            self.recorder.note_other();
            self.assign(assignments);
            return Text::default();
        }

        // Assignments before a command hold only for that command.
        let names = assignments.iter().map(|assignment| &assignment.name);
        let outer: Vec<_> = names.map(|name| (name, self.state.list(name))).collect();
        self.assign(assignments);

        source.clone_into(&mut self.recorder.origin.source);
        let argv: Vec<TextRef> = fields.iter().map(Text::view).collect();
        let printed = self.run(&argv, stdin);

        for (name, values) in outer {
            self.state.restore(name, values);
        }
        self.state.last_argument = fields.pop().map(|last| [last].into());
        printed
    }

    fn assign(&mut self, assignments: &[Assignment]) {
        for assignment in assignments {
            let name = &assignment.name;
            let earlier = match self.state.list(name) {
                Some(earlier) if assignment.append && earlier.len() > limits::KNOWN_ITEMS => {
                    [Text::any_of(earlier.iter())].into()
                }
                Some(earlier) if assignment.append => earlier,
                _ => Rc::default(),
            };
            match &assignment.value {
                AssignedValue::Scalar(word) => {
                    let mut value = Text::joined(&earlier, "");
                    value.append(self.value(word));
                    self.state.set(name, value);
                }
                AssignedValue::Array(words) => {
                    let added = self.fields(words);
                    self.state
                        .set_list(name, earlier.iter().cloned().chain(added));
                }
                // Which one it replaces is not followed, so each may be any.
                AssignedValue::Element(word) => {
                    let value = self.value(word);
                    let any = Text::any_of(earlier.iter().chain([&value]));
                    self.state.set(name, any);
                }
            }
        }
    }

    fn sequence(&mut self, nodes: &[Node], stdin: Stdin) -> Text {
        let mut printed = Text::default();
        for node in nodes {
            printed.append(self.walk(node, stdin));
        }
        printed
    }

    fn chain(&mut self, links: &[(Link, Node)], stdin: Stdin) -> Text {
        let mut printed = Text::default();
        let mut folder_on_failure = self.state.folder.clone();
        for (link, node) in links {
            match link {
                Link::And => {
                    folder_on_failure = self.state.folder.clone();
                    printed.append(self.walk(node, stdin));
                }
                Link::Or => {
                    let failed = self.state.back_in(&folder_on_failure);
                    let (end, _) = self.branch(node, failed, stdin);
                    self.state.merge(end, &self.environment.checkout);
                }
            }
        }
        // `test && exit` may well go on.
        self.state.exited = false;
        printed
    }

    fn pipeline(&mut self, stages: &[Node], stdin: Stdin) -> Text {
        let mut piped: Option<Text> = None;
        for (place, stage) in (1..).zip(stages) {
            let input = piped.as_ref().map(Text::view).or(stdin);
            piped = Some(if self.state.is_zsh && place == stages.len() {
                self.last_stage_in_zsh(stage, input)
            } else {
                self.subshell(stage, input)
            });
        }
        piped.unwrap_or_default()
    }

    pub fn subshell(&mut self, body: &Node, stdin: Stdin) -> Text {
        self.in_subshell(|walker| walker.walk(body, stdin))
    }

    /// Walks the commands of `$(…)` or `<(…)`, which count as coming before the one that they are
    /// in.
    pub fn substitution(&mut self, body: &Node) -> Text {
        self.recorder.note_other();
        self.subshell(body, None)
    }

    fn if_else(&mut self, condition: &Node, then: &Node, otherwise: &Node, stdin: Stdin) -> Text {
        let folder = self.state.folder.clone();
        self.walk(condition, stdin);
        let failed = self.state.back_in(&folder);
        let (after_then, mut printed) = self.branch(then, self.state.clone(), stdin);
        let (after_else, also_printed) = self.branch(otherwise, failed, stdin);

        self.state = after_then;
        self.state.merge(after_else, &self.environment.checkout);
        printed.append(also_printed);
        printed
    }

    fn case(&mut self, arms: &[Node], stdin: Stdin) -> Text {
        let start = self.state.clone();
        for arm in arms {
            let (end, _) = self.branch(arm, start.clone(), stdin);
            self.state.merge(end, &self.environment.checkout);
        }
        Text::unknown()
    }

    fn for_each(&mut self, name: &str, words: &[Word], body: &Node, stdin: Stdin) -> Text {
        let mut printed = Text::default();
        for value in self.fields(words) {
            self.state.set(name, value);
            printed.append(self.walk(body, stdin));
            self.state.exited = false;
        }
        printed
    }

    /// Walks a branch from `start`, and returns the state in which it ends and what it prints.
    fn branch(&mut self, body: &Node, start: State, stdin: Stdin) -> (State, Text) {
        let outer = mem::replace(&mut self.state, start);
        let printed = self.conditionally(|walker| walker.walk(body, stdin));
        let end = mem::replace(&mut self.state, outer);
        (end, printed)
    }
}
