//! Runs one command: a script block, a function, a cmdlet, or a program through the shared runner.

use super::ast::{Block, Command, Form, Node, Parameter};
use super::binding::{Bound, EvaluatedArgument, Signature};
use super::cmdlets;
use super::parse::parse;
use super::paths::{with_slashes, with_wildcards};
use super::state::State;
use super::value::{FALSE, Item, Value};
use super::walk::Walker;
use crate::classify::runner::{self, Recorder, Shell, Stdin};
use crate::classify::{Environment, Kind, bash};
use crate::model::call::Dialect;
use crate::model::text::{Hole, Text, TextRef};
use std::rc::Rc;

impl Walker<'_> {
    /// Runs a command with `input` piped to it, and returns its output.
    pub fn command(&mut self, command: &Command, input: Option<Value>) -> Value {
        let name = self.walk(&command.name);
        let mut arguments = Vec::new();
        for argument in &command.arguments {
            let value = self.walk(&argument.value);
            arguments.push(EvaluatedArgument {
                form: &argument.form,
                value,
            });
        }

        let is_diverted = self.redirect(command, &name);
        command.source.clone_into(&mut self.recorder.origin.source);
        if command.is_background {
            self.recorder.note_background();
            self.recorder.note_structure();
        }

        let output = match self.block_named(&name) {
            Some(block) if command.is_dotted => self.call(&block, &arguments, input),
            Some(block) => self.call_in_own_scope(&block, &arguments, input),
            None => self.run(&name.text(), &arguments, input),
        };
        if is_diverted {
            Value::default()
        } else {
            output
        }
    }

    /// Records a command's redirects, and says whether its output goes to a file.
    fn redirect(&mut self, command: &Command, name: &Value) -> bool {
        let mut is_diverted = false;
        for redirect in &command.redirects {
            let path = self.walk(&redirect.path);
            self.recorder.origin.source.clone_from(&redirect.source);
            self.recorder.origin.program = with_slashes(name.text().view()).basename().to_string();
            let kind = if redirect.appends {
                Kind::File
            } else {
                Kind::Overwrite
            };
            self.write_all(kind, &with_wildcards(&path));
            is_diverted |= redirect.takes_output;
        }
        is_diverted
    }

    fn block_named(&self, name: &Value) -> Option<Rc<Block>> {
        match &name.items[..] {
            [Item::Block(block)] => Some(block.clone()),
            _ => self.state.functions.get(&name.name()?).cloned(),
        }
    }

    fn run(&mut self, name: &Text, arguments: &[EvaluatedArgument], input: Option<Value>) -> Value {
        if let Some(name) = name.known()
            && let Some(output) = cmdlets::run(self, name, arguments, input.as_ref())
        {
            return output;
        }

        let mut words = vec![self.with_home(with_slashes(name.view()))];
        for argument in arguments {
            words.extend(self.words(argument));
        }
        let output = self.run_program(&words, input.as_ref());
        // A command from a module or a profile may well run the script blocks that it is given.
        if name.contains("-") && !name.has_separator() {
            for argument in arguments {
                self.run_blocks_for(&argument.value, &Value::unknown());
            }
        }
        output
    }

    pub fn run_program(&mut self, words: &[Text], input: Option<&Value>) -> Value {
        let argv: Vec<TextRef> = words.iter().map(Text::view).collect();
        let stdin = input.map(Value::lines);
        let stdin = stdin.as_ref().map(Text::view);
        // One level down, since the runner takes the outermost shell's output to go unread.
        let printed = runner::nested(self, |walker| runner::run_program(walker, &argv, stdin));
        Value::from_printed(&printed)
    }

    /// Returns what a program is given for an argument.
    fn words(&self, EvaluatedArgument { form, value }: &EvaluatedArgument) -> Vec<Text> {
        match form {
            Form::Name(name) => vec![Text::from("-") + name],
            Form::Named(name) => vec![Text::from("-") + name + ":" + &value.text()],
            Form::Bare => vec![self.with_home(value.text().globbed())],
            Form::Value | Form::Splat => value.texts(),
            Form::List { is_spaced: false } => vec![Text::joined(&value.texts(), ",")],
            Form::List { is_spaced: true } => {
                let mut words = value.texts();
                for word in words.iter_mut().rev().skip(1) {
                    word.push(",");
                }
                words
            }
            Form::Code(code) => vec![code.clone()],
        }
    }

    /// Runs each script block in `value` for each of `items`, and gives their output in its place.
    pub fn run_blocks_for(&mut self, value: &Value, items: &Value) -> Value {
        let mut output = Value::default();
        for item in &value.items {
            if let Item::Table(table) = item {
                // As in `Select-Object @{ Name = 'a'; Expression = { … } }`.
                let blocks = table
                    .values()
                    .filter(|entry| matches!(entry.items[..], [Item::Block(_)]));
                for block in blocks {
                    self.run_blocks_for(block, items);
                }
            }
            output.append(match item {
                Item::Block(block) => {
                    self.for_each("_", items, |walker| walker.call(block, &[], None))
                }
                other => other.clone().into(),
            });
        }
        output
    }

    /// Calls a script block with a list of arguments, as `$block.Invoke(…)` or `-ArgumentList`
    /// does.
    pub fn invoke(&mut self, block: &Rc<Block>, args: Value) -> Value {
        let splat = EvaluatedArgument {
            form: &Form::Splat,
            value: args,
        };
        self.call_in_own_scope(block, &[splat], None)
    }

    fn call_in_own_scope(
        &mut self,
        block: &Rc<Block>,
        arguments: &[EvaluatedArgument],
        input: Option<Value>,
    ) -> Value {
        let outer = self.state.clone();
        let output = self.call(block, arguments, input);
        self.state.leave_scope(outer);
        output
    }

    fn call(
        &mut self,
        block: &Rc<Block>,
        arguments: &[EvaluatedArgument],
        input: Option<Value>,
    ) -> Value {
        self.recorder.note_other();
        let running = self.blocks_running.iter();
        match running.filter(|other| Rc::ptr_eq(other, block)).count() {
            0 => self.bind_parameters(&block.parameters, arguments, input),
            // One more pass, with unknown arguments, covers every further level of a recursion.
            1 => {
                for parameter in &block.parameters {
                    self.state.set(&parameter.name, Value::unknown());
                }
            }
            _ => return Value::unknown(),
        }

        self.blocks_running.push(block.clone());
        let output = self.walk_nested(&block.body);
        self.blocks_running.pop();
        self.state.exited = false;
        output
    }

    fn bind_parameters(
        &mut self,
        declared: &[Parameter],
        given: &[EvaluatedArgument],
        input: Option<Value>,
    ) {
        let positional = names_of(declared.iter().filter(|parameter| !parameter.is_switch));
        let switches = names_of(declared.iter().filter(|parameter| parameter.is_switch));
        let signature = Signature {
            positional: &positional,
            named: "",
            switches: &switches,
        };
        let bound = Bound::new(signature, given, input);

        for parameter in declared {
            let value = match (bound.get(&parameter.name), &parameter.default) {
                (Some(value), _) => value.clone(),
                (None, Some(default)) => self.walk(default),
                (None, None) if parameter.is_switch => FALSE.into(),
                // It may be the one that takes the pipeline.
                (None, None) => bound.input.clone().unwrap_or_default(),
            };
            self.state.set(&parameter.name, value);
        }

        if let Some(input) = bound.input {
            self.state.set("input", input.clone());
            self.state.set("_", input);
        }
        if !given.is_empty() {
            let args = Value {
                is_array: true,
                ..bound.rest
            };
            self.state.set("args", args);
        }
    }

    fn walk_nested(&mut self, node: &Node) -> Value {
        let mut output = Value::default();
        runner::nested(self, |walker| {
            output = walker.walk(node);
            Text::default()
        });
        output
    }

    /// Runs text as PowerShell in the current session.
    pub fn eval(&mut self, script: TextRef) -> Value {
        if script.has_hole(Hole::Anything) {
            self.opaque_command();
        }
        self.walk_nested(&parse(script))
    }

    /// Names a part of the script that is no command as the origin of what follows.
    pub fn set_origin(&mut self, call: &str) {
        self.recorder.origin.source = runner::excerpt(call);
        self.recorder.origin.program = "PowerShell".into();
    }
}

impl Shell for Walker<'_> {
    fn environment(&self) -> &Environment {
        self.environment
    }

    fn recorder(&mut self) -> &mut Recorder {
        &mut self.recorder
    }

    fn folder(&self) -> &Text {
        &self.state.folder
    }

    fn enter(&mut self, folder: TextRef) {
        self.state.is_off_disk = false;
        self.set_location(folder);
    }

    fn variable(&self, name: &str) -> Option<Text> {
        let value = self.state.get(&State::environment_name(name))?;
        Some(value.text())
    }

    fn set_variable(&mut self, name: &str, value: Text) {
        self.state.set(&State::environment_name(name), value.into());
    }

    fn exported_variables(&self) -> Vec<(String, Text)> {
        self.state.exported_variables()
    }

    fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Text) -> Text {
        let outer = self.state.clone();
        let printed = runner::nested(self, step);
        self.state = outer;
        printed
    }

    /// Returns `None`: cmdlets take more than words, so they are tried before the runner is.
    fn builtin(&mut self, _name: &str, _args: &[TextRef], _stdin: Stdin) -> Option<Text> {
        None
    }

    fn start_script(
        &mut self,
        dialect: Dialect,
        script: TextRef,
        args: Vec<Text>,
        stdin: Stdin,
    ) -> Text {
        let environment = self.environment;
        match dialect {
            Dialect::Bash | Dialect::Zsh | Dialect::BashOrZsh => {
                runner::run_in_child(self, bash::shell(environment, dialect), script, args, stdin)
            }
            Dialect::PowerShell => {
                runner::run_in_child(self, super::shell(environment), script, args, stdin)
            }
        }
    }

    fn run_script(&mut self, script: TextRef, _args: Vec<Text>, stdin: Stdin) -> Text {
        self.state.process_folder = self.state.folder.clone();
        if let Some(stdin) = stdin {
            self.state.set("input", Value::from_printed(&stdin.into()));
        }
        self.eval(script).lines()
    }
}

/// Returns the parameters' names as a space-separated list.
fn names_of<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> String {
    let names: Vec<&str> = parameters
        .map(|parameter| parameter.name.as_str())
        .collect();
    names.join(" ")
}
