//! Carries out actions, for any shell.
//!
//! A front end parses its own language and keeps its own state. Once it has the words of a command
//! it calls `run_program`, which consults the config and the tables, follows wrappers and inline
//! code, and records the effects. What the runner needs in return is the `Shell` trait.

mod recorder;

use super::action::{Action, Code, HERE, Language, Surroundings};
use super::{Environment, Kind, Override, inline, programs};
use crate::model::call::Dialect;
use crate::model::effects::Take;
use crate::model::path_rules::PathRules;
use crate::model::text::{Text, TextRef};
pub use recorder::{BYTES_PER_ITEM, Recorder, excerpt};
use std::mem;

/// What a command is fed, if anything is piped or redirected to it.
pub type Stdin<'a> = Option<TextRef<'a>>;

/// The state that programs run in. Whatever runs returns what it prints.
pub trait Shell: Sized {
    fn environment(&self) -> &Environment;
    fn recorder(&mut self) -> &mut Recorder;

    /// Returns the absolute working folder.
    fn folder(&self) -> &Text;
    /// Returns where a path leads from the working folder.
    fn reach(&self, path: TextRef) -> Text {
        self.environment().paths.join(self.folder().view(), path)
    }
    /// Changes the working folder.
    fn enter(&mut self, folder: TextRef);
    /// Returns a variable's value, if it is known.
    fn variable(&self, name: &str) -> Option<Text>;
    fn set_variable(&mut self, name: &str, value: Text);
    /// Returns the variables that a child process is given.
    fn exported_variables(&self) -> Vec<(String, Text)>;

    /// Runs `step` through `nested`, and forgets what it does to the folder and the variables.
    fn in_subshell(&mut self, step: impl FnOnce(&mut Self) -> Text) -> Text;
    /// Runs a builtin, or returns `None` if the shell has none of this name.
    fn builtin(&mut self, name: &str, args: &[TextRef], stdin: Stdin) -> Option<Text>;
    /// Runs the code of an `Action::Script`, here or through `run_in_child`.
    fn start_script(
        &mut self,
        dialect: Dialect,
        script: TextRef,
        args: Vec<Text>,
        stdin: Stdin,
    ) -> Text;
    /// Runs code in its own dialect, as a shell that has just started.
    fn run_script(&mut self, script: TextRef, args: Vec<Text>, stdin: Stdin) -> Text;

    /// Runs a `step` that the real shell may skip.
    fn conditionally<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        let was_in_branch = mem::replace(&mut self.recorder().in_branch, true);
        let result = step(self);
        self.recorder().in_branch = was_in_branch;
        result
    }
}

/// Runs a builtin, workgate itself, or a program from the tables.
pub fn run_program(shell: &mut impl Shell, argv: &[TextRef], stdin: Stdin) -> Text {
    let Some((&word, args)) = argv.split_first() else {
        return Text::default();
    };
    let path = shell.environment().paths.program(word);
    let path = path.view();
    let program = path.basename();

    if program.view() == "workgate" {
        let folder = shell.folder().clone();
        shell.recorder().own_command(args, folder);
        return Text::unknown();
    }

    shell.recorder().note_other();
    if let Some(name) = word.known()
        && let Some(printed) = shell.builtin(name, args, stdin)
    {
        return printed;
    }

    shell.recorder().origin.program = program.to_string();
    let actions = match override_for(shell.environment(), &program, args) {
        Some(declared) if declared.writes => vec![Action::Write(Kind::Tree, HERE.into())],
        Some(_) => Vec::new(),
        None => with_surroundings(shell, stdin, |surroundings| {
            programs::actions(path, args, surroundings)
        }),
    };
    let printed = perform_all(shell, actions, stdin);
    printed.unwrap_or_else(|| Text::unknown() + "\n")
}

/// Runs a script in a new shell, which inherits the folder and the environment.
pub fn run_in_child(
    parent: &mut impl Shell,
    mut child: impl Shell,
    script: TextRef,
    args: Vec<Text>,
    stdin: Stdin,
) -> Text {
    child.enter(parent.folder().view());
    for (name, value) in parent.exported_variables() {
        child.set_variable(&name, value);
    }
    mem::swap(parent.recorder(), child.recorder());
    let printed = child.run_script(script, args, stdin);
    mem::swap(parent.recorder(), child.recorder());
    printed
}

/// Records a write to a path as it was given, relative to the working folder.
pub fn write(shell: &mut impl Shell, kind: Kind, path: &Text, name_inside: Option<Text>) {
    let bytes = path.len() + shell.folder().len();
    if path.is_empty() || !shell.recorder().spend(bytes) {
        return;
    }
    let path = shell.reach(path.view());
    let rules = shell.environment().paths;
    let name_inside = name_inside.map(|name| rules.last_name(name));
    shell.recorder().write(kind, path, name_inside);
}

/// Runs `step` one level deeper, unless that is past the limit.
pub fn nested<S: Shell>(shell: &mut S, step: impl FnOnce(&mut S) -> Text) -> Text {
    if !shell.recorder().descend() {
        return Text::default();
    }
    let printed = step(shell);
    shell.recorder().ascend();
    if !shell.recorder().spend(printed.len()) {
        return Text::default();
    }
    printed
}

/// Merges the working folders of two branches. One in the checkout wins, as that is where a write
/// would matter.
pub fn merge_folder(folder: &mut Text, other: Text, checkout: &str) {
    if folder.is_within(checkout) == other.is_within(checkout) {
        *folder = folder.either_folder(&other);
    } else if other.is_within(checkout) {
        *folder = other;
    }
}

/// Returns the longest entry of the config's `[commands]` that matches a command.
fn override_for<'c>(
    environment: &'c Environment,
    program: &Text,
    args: &[TextRef],
) -> Option<&'c Override> {
    let matching = environment
        .overrides
        .iter()
        .filter(|declared| declared.matches(program, args, environment.paths));
    matching.max_by_key(|declared| (declared.words.len(), declared.writes))
}

impl Override {
    fn matches(&self, program: &Text, args: &[TextRef], rules: PathRules) -> bool {
        let words: Vec<TextRef> = self.words.iter().map(TextRef::from).collect();
        let Some((path, leading_args)) = words.split_first() else {
            return false;
        };
        rules.program(*path).basename() == *program && args.starts_with(leading_args)
    }
}

fn with_surroundings(
    shell: &impl Shell,
    stdin: Stdin,
    describe: impl FnOnce(Surroundings) -> Vec<Action>,
) -> Vec<Action> {
    describe(Surroundings {
        stdin,
        folder: shell.folder().view(),
        variable: &|name| shell.variable(name),
        scratch_variables: &shell.environment().scratch_variables,
        checkout: &shell.environment().checkout,
        paths: shell.environment().paths,
    })
}

/// Performs the actions, and returns what they print, if any of them says.
fn perform_all(shell: &mut impl Shell, actions: Vec<Action>, stdin: Stdin) -> Option<Text> {
    let origin = shell.recorder().origin.clone();
    let mut all_printed: Option<Text> = None;
    for action in actions {
        if let Some(printed) = perform(shell, action, stdin) {
            all_printed.get_or_insert_default().append(printed);
            // It may have run other commands, which are not the origin of the next action.
            shell.recorder().origin.clone_from(&origin);
        }
    }
    all_printed
}

fn perform(shell: &mut impl Shell, action: Action, stdin: Stdin) -> Option<Text> {
    match action {
        Action::Write(kind, path) => write(shell, kind, &path, None),
        Action::WriteInto { kind, path, name } => write(shell, kind, &path, Some(name)),
        Action::Take {
            changes,
            disposal,
            paths,
            left_out,
            excludes,
        } => {
            let folder = shell.folder().clone();
            let [paths, left_out] = [paths, left_out]
                .map(|paths| Vec::from_iter(paths.iter().map(|path| shell.reach(path.view()))));
            shell.recorder().take(Take {
                changes,
                disposal,
                folder,
                paths,
                left_out,
                excludes,
            });
        }
        Action::Opaque => {
            let folder = shell.folder().clone();
            shell.recorder().opaque(folder);
        }
        Action::Check => shell.recorder().note_checker(),
        Action::PastLimit(limit) => shell.recorder().exceed(limit),
        // Nothing reads the output of the outermost shell, and a heredoc can be large.
        Action::PrintInput if shell.recorder().is_outermost() => {}
        Action::PrintInput => return Some(stdin.unwrap_or(TextRef::UNKNOWN).into()),
        Action::Print(printed) => return Some(printed),
        Action::Run(argv) => {
            let argv: Vec<TextRef> = argv.iter().map(Text::view).collect();
            return Some(shell.in_subshell(|shell| run_program(shell, &argv, stdin)));
        }
        Action::Script {
            dialect,
            text,
            args,
        } => {
            // A script that came on standard input has used it up.
            let stdin = stdin.filter(|stdin| *stdin != text.view());
            return Some(
                shell.in_subshell(|shell| shell.start_script(dialect, text.view(), args, stdin)),
            );
        }
        Action::Evaluate {
            language,
            code,
            argv,
        } => return evaluate(shell, language, &code, &argv, stdin),
        Action::Within {
            folder,
            variables,
            actions,
        } => {
            return Some(shell.in_subshell(|shell| {
                shell.enter(folder.view());
                set_variables(shell, variables);
                perform_all(shell, actions, stdin).unwrap_or_else(Text::unknown)
            }));
        }
    }
    None
}

fn evaluate(
    shell: &mut impl Shell,
    language: Language,
    code: &Code,
    argv: &[Text],
    stdin: Stdin,
) -> Option<Text> {
    let source = match code {
        Code::Given(source) => source.view(),
        Code::Input => stdin.unwrap_or(TextRef::UNKNOWN),
    };
    let actions = with_surroundings(shell, stdin, |surroundings| {
        inline::actions(language, source, argv, surroundings)
    });
    perform_all(shell, actions, stdin)
}

fn set_variables(shell: &mut impl Shell, variables: Vec<(Text, Text)>) {
    for (name, value) in variables {
        if let Some(name) = name.known() {
            shell.set_variable(name, value);
        }
    }
}
