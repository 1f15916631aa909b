//! Runs one command: a function, a builtin, workgate itself, or a program from the tables.

use super::walk::Walker;
use crate::classify::action::{Action, Code, Surroundings};
use crate::classify::{Kind, OwnCommand, Step};
use crate::classify::{inline, programs};
use crate::model::text::{self, Text, TextRef};
use std::rc::Rc;

impl Walker<'_> {
    pub fn run(&mut self, argv: &[String], stdin: Option<&str>) -> String {
        let Some((name, args)) = argv.split_first() else {
            return String::new();
        };
        let Some(body) = self.state.functions.get(name).cloned() else {
            return self.run_program(argv, stdin);
        };
        // One more pass, with unknown arguments, covers every further level of a recursion.
        let args = match self
            .functions_running
            .iter()
            .filter(|running| Rc::ptr_eq(running, &body))
            .count()
        {
            0 => Some(args.into()),
            1 => None,
            _ => return text::unknown(),
        };
        let outer_args = self.state.list("@");
        self.state.restore("@", args);
        self.functions_running.push(body.clone());
        let printed = self.deeper(|walker| walker.walk(&body, stdin));
        self.functions_running.pop();
        self.state.restore("@", outer_args);
        self.state.exited = false;
        printed
    }

    pub fn run_program(&mut self, argv: &[String], stdin: Option<&str>) -> String {
        let Some((path, args)) = argv.split_first() else {
            return String::new();
        };
        if let Some(printed) = self.builtin(path, args, stdin) {
            return printed;
        }
        self.program = text::display(&text::basename(path));
        if self.program == "workgate" {
            self.seen.clear();
            self.effects.steps.push(Step::Workgate(OwnCommand {
                args: args.iter().cloned().map(Into::into).collect(),
                folder: self.state.folder.clone().into(),
                certain: !self.in_branch && args.iter().all(|arg| text::is_known(arg)),
                follows_program: self.ran_program,
            }));
            return text::unknown();
        }
        let actions = self.overridden(argv).unwrap_or_else(|| {
            let around = Surroundings {
                stdin: stdin.map(TextRef::from),
                folder: TextRef::from(&self.state.folder),
                variable: &|name| self.state.get(name).map(Text::from),
                checkout: &self.context.checkout,
            };
            let args: Vec<TextRef> = args.iter().map(TextRef::from).collect();
            programs::actions(path.into(), &args, around)
        });
        let printed = self.perform(actions, stdin);
        self.ran_program = true;
        printed.unwrap_or_else(|| format!("{}\n", text::UNKNOWN))
    }

    /// The config's `[commands]`: the longest match decides.
    fn overridden(&self, argv: &[String]) -> Option<Vec<Action>> {
        let matching = self.context.overrides.iter().filter(|known| {
            known.words.split_first().is_some_and(|(name, args)| {
                text::basename(name) == text::basename(&argv[0]) && argv[1..].starts_with(args)
            })
        });
        let longest = matching.max_by_key(|known| (known.words.len(), known.writes))?;
        Some(
            longest
                .writes
                .then(|| Action::Write(Kind::Tree, ".".into()))
                .into_iter()
                .collect(),
        )
    }

    /// Returns what the actions print, if any of them says.
    fn perform(&mut self, actions: Vec<Action>, stdin: Option<&str>) -> Option<String> {
        let (source, program) = (self.source.clone(), self.program.clone());
        let mut all_printed: Option<String> = None;
        for action in actions {
            let printed = match action {
                Action::Print(printed) => printed.marked().into(),
                // Nothing reads the output of the outermost shell, and a heredoc can be large.
                Action::PrintInput if self.depth == 0 => continue,
                Action::PrintInput => stdin.unwrap_or(text::UNKNOWN_TEXT).into(),
                Action::Run(argv) => {
                    self.apart(|walker| walker.run_program(&strings(&argv), stdin))
                }
                Action::Script { text, args } => self.apart(|walker| {
                    let (text, args) = (text.marked(), strings(&args));
                    walker
                        .state
                        .set("0", args.first().cloned().into_iter().collect());
                    walker.state.set("@", args.into_iter().skip(1).collect());
                    walker.script(text, stdin.filter(|stdin| *stdin != text))
                }),
                Action::Within {
                    folder,
                    variables,
                    actions,
                } => self.apart(|walker| {
                    walker.state.enter(folder.marked());
                    variables.into_iter().for_each(|(name, value)| {
                        walker.state.set(name.marked(), vec![value.marked().into()])
                    });
                    walker.perform(actions, stdin).unwrap_or_else(text::unknown)
                }),
                Action::Evaluate {
                    language,
                    code,
                    argv,
                } => {
                    let code = match &code {
                        Code::Given(code) => code.marked(),
                        Code::Input => stdin.unwrap_or(text::UNKNOWN_TEXT),
                    };
                    let around = Surroundings {
                        stdin: stdin.map(TextRef::from),
                        folder: TextRef::from(&self.state.folder),
                        variable: &|name| self.state.get(name).map(Text::from),
                        checkout: &self.context.checkout,
                    };
                    let actions = inline::actions(language, code.into(), &argv, around);
                    let Some(printed) = self.perform(actions, stdin) else {
                        continue;
                    };
                    printed
                }
                Action::Write(kind, path) => {
                    self.write(kind, path.marked(), None);
                    continue;
                }
                Action::WriteInto { kind, path, name } => {
                    self.write(kind, path.marked(), Some(name.marked().into()));
                    continue;
                }
                Action::Opaque => {
                    self.effects.note_opaque(&source, &program);
                    continue;
                }
                Action::PastLimit(limit) => {
                    self.exceed(limit);
                    continue;
                }
            };
            all_printed = Some(match all_printed {
                Some(earlier) => earlier + &printed,
                None => printed,
            });
            self.source.clone_from(&source);
            self.program.clone_from(&program);
        }
        all_printed
    }
}

fn strings(texts: &[Text]) -> Vec<String> {
    texts.iter().map(|text| text.marked().into()).collect()
}
