//! The commands that change the shell's own state.

use super::walk::Walker;
use crate::classify::options::Options;
use crate::classify::runner::{self, Shell, Stdin};
use crate::model::text::{Text, TextRef};

impl Walker<'_> {
    /// Returns what the builtin prints, or `None` if `name` is not one.
    pub fn run_builtin(&mut self, name: &str, args: &[TextRef], stdin: Stdin) -> Option<Text> {
        match name {
            "cd" | "chdir" => self.cd(args),
            "pushd" => self.pushd(args),
            "popd" => self.popd(),
            "unset" => self.set_each(&operands(args), Text::default()),
            "set" => self.set_arguments(args),
            "shift" => self.shift(args),
            "read" => self.read(args, stdin),
            "mapfile" | "readarray" => self.mapfile(args, stdin),
            "trap" => self.trap(args),
            "setopt" => self.setopt(args),
            "printf" => match args {
                [flag, variable, rest @ ..] if *flag == "-v" => self.print_into(*variable, rest),
                _ => return None,
            },
            "pwd" => return Some(self.state.folder.view() + "\n"),
            "eval" => return Some(self.eval(Text::joined(args, " ").view(), stdin)),
            "command" | "builtin" => return self.bypass_functions(args, stdin),
            _ => return None,
        }
        Some(Text::default())
    }

    fn cd(&mut self, args: &[TextRef]) {
        let folder = match operands(args).first() {
            // It replaces the first word in the working folder by the second.
            Some(_) if self.state.is_zsh && operands(args).len() == 2 => {
                self.differs_from_bash = true;
                Text::unknown()
            }
            None => self.state.get_or_unknown("HOME"),
            Some(&folder) if folder == "-" => self.state.get_or_unknown("OLDPWD"),
            Some(folder) => folder.into(),
        };
        self.enter(folder.view());
    }

    fn pushd(&mut self, args: &[TextRef]) {
        let state = &mut self.state;
        let folder = match operands(args).first() {
            Some(folder) => folder.into(),
            None => state.folder_stack.pop().unwrap_or_else(Text::unknown),
        };
        state.folder_stack.push(state.folder.clone());
        self.enter(folder.view());
    }

    fn popd(&mut self) {
        if let Some(folder) = self.state.folder_stack.pop() {
            self.enter(folder.view());
        }
    }

    fn set_each(&mut self, names: &[TextRef], value: Text) {
        for name in names.iter().filter_map(|name| name.known()) {
            self.state.set(name, value.clone());
        }
    }

    fn set_arguments(&mut self, args: &[TextRef]) {
        if let Some(dashes) = args.iter().position(|arg| *arg == "--") {
            self.state.set_list("@", &args[dashes + 1..]);
        }
    }

    fn shift(&mut self, args: &[TextRef]) {
        let count: Option<usize> = match args.first() {
            Some(count) => count.known().and_then(|count| count.parse().ok()),
            None => Some(1),
        };
        let rest = match (self.state.list("@"), count) {
            (Some(all), Some(count)) => all.get(count..).map(Into::into),
            _ => None,
        };
        self.state.restore("@", rest);
    }

    fn read(&mut self, args: &[TextRef], stdin: Stdin) {
        let options = Options::scan_in_order(args, &["-d -n -N -p -t -u -i"]);
        let is_array = options.has("-a -A");
        let names = options.operands;
        let value = match names[..] {
            [_] if !is_array => Text::any_of(lines(stdin)),
            _ => Text::unknown(),
        };
        self.set_each(&names, value);
    }

    fn mapfile(&mut self, args: &[TextRef], stdin: Stdin) {
        let options = Options::scan_in_order(args, &["-d -n -O -s -u -C -c"]);
        let name = options.operand(0).unwrap_or("MAPFILE".into());
        if let Some(name) = name.known() {
            self.state.set_list(name, lines(stdin));
        }
    }

    fn trap(&mut self, args: &[TextRef]) {
        let [script, _signal, ..] = operands(args)[..] else {
            return;
        };
        self.conditionally(|walker| walker.in_subshell(|walker| walker.eval(script, None)));
    }

    fn print_into(&mut self, variable: TextRef, args: &[TextRef]) {
        let printed = self.run(&[&["printf".into()], args].concat(), None);
        self.set_each(&[variable], printed);
    }

    /// Runs `command` or `builtin`, which skip the shell's functions. Returns `None` for
    /// `command -v`, which only looks a name up and is left to the tables.
    fn bypass_functions(&mut self, args: &[TextRef], stdin: Stdin) -> Option<Text> {
        let options = Options::scan_in_order(args, &[]);
        if options.has("-v -V") {
            return None;
        }
        Some(runner::nested(self, |walker| {
            runner::run_program(walker, &options.operands, stdin)
        }))
    }
}

fn operands<'a>(args: &[TextRef<'a>]) -> Vec<TextRef<'a>> {
    Options::scan_in_order(args, &[]).operands
}

fn lines(stdin: Stdin<'_>) -> impl Iterator<Item = TextRef<'_>> {
    stdin.unwrap_or(TextRef::UNKNOWN).records()
}
