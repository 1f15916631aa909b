//! Runs one command: a function here, and anything else through the shared runner.

use super::ast::Node;
use super::walk::Walker;
use crate::classify::runner::{self, Recorder, Shell, Stdin};
use crate::classify::{Environment, Limit, powershell};
use crate::model::call::Dialect;
use crate::model::text::{Hole, Text, TextRef};
use std::rc::Rc;

impl Walker<'_> {
    /// Runs a command's expanded words, and returns what it prints.
    pub fn run(&mut self, argv: &[TextRef], stdin: Stdin) -> Text {
        let name = argv.first().and_then(|name| name.known());
        match name.and_then(|name| self.state.functions.get(name)) {
            Some(body) => self.call_function(body.clone(), &argv[1..], stdin),
            None => runner::run_program(self, argv, stdin),
        }
    }

    fn call_function(&mut self, body: Rc<Node>, args: &[TextRef], stdin: Stdin) -> Text {
        let running = self.functions_running.iter();
        let args = match running.filter(|other| Rc::ptr_eq(other, &body)).count() {
            0 => Some(args.iter().map(Text::from).collect()),
            // One more pass, with unknown arguments, covers every further level of a recursion.
            1 => None,
            _ => return Text::unknown(),
        };

        let outer_args = self.state.list("@");
        self.state.restore("@", args);
        self.functions_running.push(body.clone());
        let printed = runner::nested(self, |walker| walker.walk(&body, stdin));
        self.functions_running.pop();
        self.state.restore("@", outer_args);
        self.state.exited = false;
        printed
    }

    /// Runs text as shell code in the current shell.
    pub fn eval(&mut self, script: TextRef, stdin: Stdin) -> Text {
        if script.has_hole(Hole::Anything) {
            let by = self.recorder.origin.source.clone();
            self.recorder.opaque_shell_code(&by, &self.state.folder);
        }
        runner::nested(self, |walker| walker.walk_text(script, stdin))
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

    /// Returns where a path leads from the working folder. Git Bash shows the user's temporary
    /// folder as `/tmp`.
    fn reach(&self, path: TextRef) -> Text {
        let Environment { paths, temp, .. } = self.environment();
        match path.strip_prefix("/tmp") {
            Some(rest) if paths.is_windows && path.is_within("/tmp") => {
                paths.text((Text::from(temp.as_str()) + rest).marked())
            }
            _ => paths.join(self.folder().view(), path),
        }
    }

    fn enter(&mut self, folder: TextRef) {
        self.state.move_to(self.reach(folder));
    }

    fn variable(&self, name: &str) -> Option<Text> {
        self.state.get(name)
    }

    fn set_variable(&mut self, name: &str, value: Text) {
        self.state.set(name, value);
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

    fn builtin(&mut self, name: &str, args: &[TextRef], stdin: Stdin) -> Option<Text> {
        self.run_builtin(name, args, stdin)
    }

    fn start_script(
        &mut self,
        dialect: Dialect,
        script: TextRef,
        args: Vec<Text>,
        stdin: Stdin,
    ) -> Text {
        match dialect {
            Dialect::Bash | Dialect::Zsh | Dialect::BashOrZsh => {
                self.state.set_dialect(dialect);
                self.run_script(script, args, stdin)
            }
            // Its parser has no quick test of what is short and flat.
            Dialect::PowerShell if self.only_short_and_flat => {
                self.recorder.exceed(Limit::Time);
                Text::default()
            }
            Dialect::PowerShell => {
                let child = powershell::shell(self.environment);
                runner::run_in_child(self, child, script, args, stdin)
            }
        }
    }

    fn run_script(&mut self, script: TextRef, args: Vec<Text>, stdin: Stdin) -> Text {
        let mut args = args.into_iter();
        self.state.set_list("0", args.next());
        self.state.set_list("@", args);
        self.eval(script, stdin)
    }
}
