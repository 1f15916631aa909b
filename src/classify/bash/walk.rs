//! Walks a script in the order in which it runs, keeping the shell's state.
//!
//! Every branch is walked. Commands are taken to succeed, except the one before a `||` or in a condition. Each step
//! returns what it prints, so that `$(mktemp -d)` and `find /tmp/x | xargs rm` can be followed.

use super::ast::{Assignment, Link, Node, Part, Redirect, RedirectKind, Value};
use super::parse::{is_tame, parse};
use super::state::State;
use crate::classify::{Context, Effects, Kind, Limit, Step, Write};
use crate::model::{limits, text};
use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

pub struct Walker<'a> {
    pub context: &'a Context,
    pub state: State,
    pub effects: Effects,
    /// The simple command being run, and its program.
    pub source: String,
    pub program: String,
    pub ran_program: bool,
    /// Inside a branch that may not be taken.
    pub in_branch: bool,
    pub functions_running: Vec<Rc<Node>>,
    /// The writes since the last work command, so that a loop reports each once.
    pub seen: HashSet<Write>,
    pub depth: usize,
    bytes_left: usize,
    only_if_small: bool,
    past_limit: bool,
}

pub fn effects_of(script: &str, context: &Context) -> Effects {
    Walker::after(script, context, false).effects
}

/// `None` if the script needs more than a moment and a little stack.
pub fn effects_if_small(script: &str, context: &Context) -> Option<Effects> {
    Some(Walker::after(script, context, true))
        .filter(|walker| !walker.past_limit)
        .map(|walker| walker.effects)
}

impl<'a> Walker<'a> {
    fn after(script: &str, context: &'a Context, only_if_small: bool) -> Self {
        let mut walker = Walker {
            context,
            state: State::new(context),
            effects: Effects::default(),
            source: String::new(),
            program: String::new(),
            ran_program: false,
            in_branch: false,
            functions_running: Vec::new(),
            seen: HashSet::new(),
            depth: 0,
            bytes_left: if only_if_small {
                16 << 10
            } else {
                limits::EXPANDED_BYTES
            },
            only_if_small,
            past_limit: false,
        };
        walker.walk_text(script, None);
        walker
    }

    pub fn walk_text(&mut self, script: &str, stdin: Option<&str>) -> String {
        if self.only_if_small && !is_tame(script) {
            self.exceed(Limit::Time);
            return String::new();
        }
        self.walk(&parse(script), stdin)
    }

    /// Returns what the node prints. `stdin` is what it is fed, where that is known.
    pub fn walk(&mut self, node: &Node, stdin: Option<&str>) -> String {
        if !self.spend(64) {
            return String::new();
        }
        match node {
            Node::Command {
                assignments,
                words,
                source,
            } => {
                let mut argv = self.fields(words);
                if argv.is_empty() {
                    self.assign(assignments);
                    return String::new();
                }
                let outer: Vec<_> = assignments
                    .iter()
                    .map(|each| (&each.name, self.state.list(&each.name)))
                    .collect();
                self.assign(assignments);
                self.source.clone_from(source);
                let printed = self.run(&argv, stdin);
                outer
                    .into_iter()
                    .for_each(|(name, values)| self.state.restore(name, values));
                self.state.last_argument = argv.pop().map(|last| [last].into());
                return printed;
            }
            Node::Redirected { body, redirects } => return self.redirected(body, redirects, stdin),
            Node::Sequence(nodes) => {
                return nodes.iter().map(|node| self.walk(node, stdin)).collect();
            }
            Node::Chain(links) => return self.chain(links, stdin),
            Node::Pipeline(stages) => {
                let feed = |fed: Option<String>, stage| {
                    Some(self.subshell(stage, fed.as_deref().or(stdin)))
                };
                return stages.iter().fold(None, feed).unwrap_or_default();
            }
            Node::Subshell(body) => return self.subshell(body, stdin),
            Node::Background(body) => {
                self.effects.background = true;
                return self.subshell(body, stdin);
            }
            Node::If {
                condition,
                then,
                otherwise,
            } => {
                let folder = self.state.folder.clone();
                self.walk(condition, stdin);
                let mut failed = self.state.clone();
                failed.folder = folder;
                let (taken, printed) = self.branch(then, self.state.clone(), stdin);
                let (other, also_printed) = self.branch(otherwise, failed, stdin);
                self.state = taken;
                self.state.merge(other, &self.context.checkout);
                return printed + &also_printed;
            }
            Node::Case(arms) => {
                let ends = arms
                    .iter()
                    .map(|arm| self.branch(arm, self.state.clone(), stdin).0)
                    .collect::<Vec<_>>();
                ends.into_iter()
                    .for_each(|end| self.state.merge(end, &self.context.checkout));
                return text::unknown();
            }
            Node::For { name, words, body } => {
                let values = self.fields(words);
                let pass = |value| {
                    self.state.set(name, vec![value]);
                    let printed = self.walk(body, stdin);
                    self.state.exited = false;
                    printed
                };
                return values.into_iter().map(pass).collect();
            }
            Node::Declare(assignments) => self.assign(assignments),
            Node::Function { name, body } => {
                Rc::make_mut(&mut self.state.functions).insert(name.clone(), body.clone());
            }
            Node::Words(words) => words.iter().for_each(|word| drop(self.value(word))),
            Node::Exit => self.state.exited = true,
            Node::SyntaxError => self.effects.note_opaque("a syntax error", "shell"),
            Node::PastLimit(limit) => self.exceed(*limit),
        }
        String::new()
    }

    pub fn subshell(&mut self, body: &Node, stdin: Option<&str>) -> String {
        self.apart(|walker| walker.walk(body, stdin))
    }

    /// Runs `step` one level deeper, and forgets what it does to the state.
    pub fn apart(&mut self, step: impl FnOnce(&mut Self) -> String) -> String {
        let outer = self.state.clone();
        let printed = self.deeper(step);
        self.state = outer;
        printed
    }

    pub fn deeper(&mut self, step: impl FnOnce(&mut Self) -> String) -> String {
        if self.depth >= limits::DEPTH {
            self.exceed(Limit::Depth);
            return String::new();
        }
        self.depth += 1;
        let printed = step(self);
        self.depth -= 1;
        if self.spend(printed.len()) {
            printed
        } else {
            String::new()
        }
    }

    /// Runs a `step` that the real shell may skip.
    pub fn perhaps(&mut self, step: impl FnOnce(&mut Self) -> String) -> String {
        let was_in_branch = std::mem::replace(&mut self.in_branch, true);
        let printed = step(self);
        self.in_branch = was_in_branch;
        printed
    }

    /// Walks a branch from `start`, and returns the state in which it ends.
    fn branch(&mut self, body: &Node, start: State, stdin: Option<&str>) -> (State, String) {
        let outer = std::mem::replace(&mut self.state, start);
        let printed = self.perhaps(|walker| walker.walk(body, stdin));
        (std::mem::replace(&mut self.state, outer), printed)
    }

    fn chain(&mut self, links: &[(Link, Node)], stdin: Option<&str>) -> String {
        let mut printed = String::new();
        let mut folder_on_failure = self.state.folder.clone();
        for (link, node) in links {
            if *link == Link::And {
                folder_on_failure.clone_from(&self.state.folder);
                printed += &self.walk(node, stdin);
                continue;
            }
            let mut failed = self.state.clone();
            failed.folder.clone_from(&folder_on_failure);
            let (end, _) = self.branch(node, failed, stdin);
            self.state.merge(end, &self.context.checkout);
        }
        // `test && exit` may well go on.
        self.state.exited = false;
        printed
    }

    fn assign(&mut self, assignments: &[Assignment]) {
        for Assignment {
            name,
            value,
            append,
        } in assignments
        {
            let earlier = self
                .state
                .list(name)
                .filter(|_| *append)
                .unwrap_or_default();
            let values = match value {
                Value::Scalar(word) => vec![earlier.concat() + &self.value(word)],
                Value::Array(words) => [earlier.to_vec(), self.fields(words)].concat(),
            };
            self.state.set(name, values);
        }
    }

    fn redirected(&mut self, body: &Node, redirects: &[Redirect], stdin: Option<&str>) -> String {
        let mut fed = None;
        let mut diverted = false;
        for Redirect {
            kind,
            descriptor,
            word,
            source,
        } in redirects
        {
            if matches!(kind, RedirectKind::Read | RedirectKind::Text) {
                let input = match (kind, &word[..]) {
                    (_, [Part::Process(process)]) => self.subshell(process, None).into(),
                    (RedirectKind::Text, [Part::Literal(heredoc)]) => Cow::from(heredoc),
                    (RedirectKind::Text, _) => self.value(word).into(),
                    _ => {
                        self.value(word);
                        text::UNKNOWN_TEXT.into()
                    }
                };
                fed = if descriptor.unwrap_or(0) == 0 {
                    Some(input)
                } else {
                    fed
                };
                continue;
            }
            diverted |= descriptor.unwrap_or(1) == 1;
            for path in self.fields(std::slice::from_ref(word)) {
                let is_descriptor = path
                    .chars()
                    .all(|c| c.is_ascii_digit() || c == '-' || c == text::UNKNOWN);
                if *kind == RedirectKind::Write || !is_descriptor {
                    self.source.clone_from(source);
                    self.program = program_of(body);
                    self.write(Kind::File, &path, None);
                }
            }
        }
        let printed = self.walk(body, fed.as_deref().or(stdin));
        if diverted { String::new() } else { printed }
    }

    pub fn write(&mut self, kind: Kind, path: &str, name_inside: Option<String>) {
        if path.is_empty() || !self.spend(path.len() + self.state.folder.len()) {
            return;
        }
        let path = text::join(&self.state.folder, path);
        let write = Write {
            kind,
            path: path.into(),
            name_inside: name_inside.map(Into::into),
            by: self.source.clone(),
            program: self.program.clone(),
        };
        if self.seen.insert(write.clone()) {
            self.effects.steps.push(Step::Write(write));
        }
        if self.effects.steps.len() >= limits::WRITES {
            self.exceed(Limit::Writes);
        }
    }

    /// Counts expanded text against its limit, and says whether the walk may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        if self.bytes_left == 0 {
            self.exceed(Limit::Expansion);
        }
        !self.past_limit
    }

    pub fn exceed(&mut self, limit: Limit) {
        if !std::mem::replace(&mut self.past_limit, true) {
            self.effects.steps.push(Step::PastLimit(limit));
        }
    }
}

/// The name that the journal gives to the program behind a redirect.
fn program_of(node: &Node) -> String {
    match node {
        Node::Command { words, .. } => match words.first().map(Vec::as_slice) {
            Some([Part::Bare(name)]) if !name.is_empty() => text::basename(name),
            _ => "shell".into(),
        },
        _ => "shell".into(),
    }
}
