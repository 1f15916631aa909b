//! The commands that change the shell's own state.

use super::walk::Walker;
use crate::classify::options::Options;
use crate::model::text::{self, TextRef};

impl Walker<'_> {
    /// Returns what the builtin prints, or `None` if `name` is not one.
    pub fn builtin(&mut self, name: &str, args: &[String], stdin: Option<&str>) -> Option<String> {
        let views: Vec<TextRef> = args.iter().map(TextRef::from).collect();
        let after = |valued: &str| -> Vec<&str> {
            let options = Options::scan_in_order(&views, &[valued]);
            options.operands.iter().map(|it| it.marked()).collect()
        };
        let operands = || after("");
        match name {
            "cd" | "chdir" => {
                let folder = match operands().first() {
                    None => self.state.get("HOME"),
                    Some(&"-") => self.state.get("OLDPWD"),
                    Some(&folder) => Some(folder.into()),
                };
                self.state.enter(&folder.unwrap_or_else(text::unknown));
            }
            "pushd" => {
                let folder = operands()
                    .first()
                    .map(|&folder| folder.into())
                    .or_else(|| self.state.folder_stack.pop());
                self.state.folder_stack.push(self.state.folder.clone());
                self.state.enter(&folder.unwrap_or_else(text::unknown));
            }
            "popd" => {
                if let Some(folder) = self.state.folder_stack.pop() {
                    self.state.enter(&folder);
                }
            }
            "pwd" => return Some(format!("{}\n", self.state.folder)),
            "unset" => operands()
                .iter()
                .for_each(|name| self.state.set(name, vec![String::new()])),
            "set" => {
                if let Some(dashes) = args.iter().position(|arg| arg == "--") {
                    self.state.set("@", args[dashes + 1..].to_vec());
                }
            }
            "shift" => {
                let count = args
                    .first()
                    .map_or(Ok(1), |count| count.parse::<usize>())
                    .ok();
                let rest = self
                    .state
                    .list("@")
                    .zip(count)
                    .and_then(|(all, count)| all.get(count..).map(Into::into));
                self.state.restore("@", rest);
            }
            "read" => {
                let names = after("-d -n -N -p -t -u -i");
                match names[..] {
                    [name] => self.state.set(name, vec![text::any_of(lines(stdin))]),
                    _ => names
                        .iter()
                        .for_each(|name| self.state.set(name, vec![text::unknown()])),
                }
            }
            "mapfile" | "readarray" => {
                let names = after("-d -n -O -s -u -C -c");
                self.state.set(
                    names.first().unwrap_or(&"MAPFILE"),
                    lines(stdin).map(String::from).collect(),
                );
            }
            "printf" if args.first().is_some_and(|arg| arg == "-v") => {
                let printed = self.run(&[&["printf".into()], args.get(2..)?].concat(), None);
                self.state.set(&args[1], vec![printed]);
            }
            "eval" => return Some(self.script(&args.join(" "), stdin)),
            "trap" => {
                if let [script, _, ..] = operands()[..] {
                    self.perhaps(|walker| walker.apart(|walker| walker.script(script, None)));
                }
            }
            "command" | "builtin" if !Options::scan_in_order(&views, &[]).has("-v -V") => {
                let argv = &args[args.len() - operands().len()..];
                return Some(self.deeper(|walker| walker.run_program(argv, stdin)));
            }
            _ => return None,
        }
        Some(String::new())
    }

    /// Runs text as shell code in the current shell.
    pub fn script(&mut self, script: &str, stdin: Option<&str>) -> String {
        if script.contains(text::UNKNOWN) {
            self.effects.note_opaque(&self.source, "shell");
        }
        self.deeper(|walker| walker.walk_text(script, stdin))
    }
}

fn lines(stdin: Option<&str>) -> impl Iterator<Item = &str> {
    stdin
        .unwrap_or(text::UNKNOWN_TEXT)
        .split(['\n', '\0'])
        .filter(|line| !line.is_empty())
}
