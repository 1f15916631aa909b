//! What the calls in a language's table do.

use super::tree::Evaluator;
use super::value::Value;
use crate::classify::Kind;
use crate::classify::action::{Action, HERE, script, within, write_below};
use crate::classify::options::lists;
use crate::model::text::{Hole, Text};

/// What the evaluator needs to know of one language.
pub struct LanguageTable {
    pub grammar: fn() -> tree_sitter::Language,
    /// Modules that write only through the calls listed here.
    pub inert_modules: &'static str,
    /// The known calls, by full name. A method is named with a leading dot, and its receiver is its
    /// first argument.
    pub calls: &'static [(&'static str, Meaning)],
}

/// What a known call does.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// Writes the argument at this position.
    Write(Kind, usize),
    /// Writes the first argument, if the mode that follows says so.
    Open,
    /// Edits the first argument, if asked to with `inplace`.
    InPlace,
    Move,
    Copy(Kind),
    WriteBelow(usize),
    /// Runs a shell line, or a list of words.
    Run,
    /// Runs a program with a list of arguments.
    Spawn,
    ChangeFolder,
    Load,
    Opaque,
    // The rest only compute a value.
    /// A file object that lives in memory.
    Buffer,
    Join,
    Append,
    Same,
    /// Fills in `$NAME`.
    WithVariables,
    /// The items from a position on.
    Slice,
    Dirname,
    Sibling,
    WorkingFolder,
    Variable(&'static str),
    Environment,
    Temporary,
    /// A descriptor and a temporary file.
    TemporaryPair,
    /// A temporary folder whose path starts with the first argument.
    TemporaryAt,
    Glob,
    /// Lists the paths below the first argument.
    List,
    Walk,
    Format,
    Entries,
}

/// The keywords by which a path may be passed.
const PATH_KEYWORDS: &str = "file path filename name fname fp dst path_or_buf extract_dir fileobj";

/// Returns how the path of a temporary file ends.
pub fn temporary_name() -> Text {
    Text::from("tmp") + Hole::Anything
}

impl LanguageTable {
    fn meaning_of(&self, name: &str) -> Option<Meaning> {
        let (_, meaning) = self.calls.iter().find(|(names, _)| lists(names, name))?;
        Some(*meaning)
    }
}

/// The evaluated arguments of a call.
pub struct Arguments {
    pub positional: Vec<Value>,
    pub keywords: Value,
}

impl Arguments {
    pub const NONE: Self = Self {
        positional: Vec::new(),
        keywords: Value::NO_KEYWORDS,
    };

    /// Returns the path at this position, or else one that is passed by keyword.
    fn path(&self, index: usize) -> Option<&Value> {
        self.positional.get(index).or_else(|| {
            let mut names = PATH_KEYWORDS.split(' ');
            names.find_map(|name| self.keywords.get(name))
        })
    }

    fn path_or_unknown(&self, index: usize) -> Value {
        self.path(index).cloned().unwrap_or_else(Value::unknown)
    }
}

impl Evaluator<'_> {
    /// Carries out a call, if the language's table lists it, and returns its value.
    pub fn known_call(
        &mut self,
        receiver: Value,
        method: Option<&str>,
        mut args: Arguments,
    ) -> Value {
        let by_full_name = match (&receiver, method) {
            (Value::Name(module), Some(method)) => {
                self.language.meaning_of(&format!("{module}.{method}"))
            }
            (Value::Name(function), None) => self.language.meaning_of(function),
            _ => None,
        };
        if let Some(meaning) = by_full_name {
            return self.perform(meaning, &args);
        }

        if let Some(method) = method
            && let Some(meaning) = self.language.meaning_of(&format!(".{method}"))
            && !is_lookalike(&receiver, method, &args.positional)
        {
            args.positional.insert(0, receiver);
            return self.perform(meaning, &args);
        }
        Value::unknown()
    }

    fn perform(&mut self, meaning: Meaning, args: &Arguments) -> Value {
        let first = args.path_or_unknown(0);
        match meaning {
            Meaning::Write(kind, index) => {
                // With no path, `to_csv` and its kin return text.
                if let Some(path) = args.path(index) {
                    self.write(kind, path);
                }
            }
            Meaning::Open => self.open(&first, args),
            Meaning::InPlace => self.edit_in_place(&first, args),
            Meaning::Move => {
                self.write(Kind::Remove, &first);
                self.copy(Kind::Tree, &first, args);
            }
            Meaning::Copy(kind) => self.copy(kind, &first, args),
            Meaning::WriteBelow(index) => {
                let folders = args.path(index).map_or(vec![HERE.into()], Value::texts);
                self.act(folders.iter().map(write_below).collect());
            }
            Meaning::Run => self.run(&first, None, args),
            Meaning::Spawn => self.run(&first, args.positional.get(1), args),
            Meaning::ChangeFolder => self.folder = self.folder.join(&first.first_text()),
            Meaning::Opaque => self.actions.push(Action::Opaque),
            Meaning::Load => return self.load(first.first_text().marked()),
            Meaning::Temporary => return self.temporary(args),
            Meaning::TemporaryPair => {
                let descriptor = Value::Text("3".into());
                return Value::List(vec![descriptor, self.temporary(args)]);
            }
            Meaning::TemporaryAt => {
                let path = first.map(|prefix| prefix.view() + Hole::Anything);
                self.write(Kind::File, &path);
                return path;
            }
            _ => return self.compute(meaning, first, args),
        }
        Value::unknown()
    }

    /// Returns the value of a call that changes nothing.
    fn compute(&self, meaning: Meaning, first: Value, args: &Arguments) -> Value {
        match meaning {
            Meaning::Buffer => Value::Buffer,
            Meaning::Join => {
                let here = Value::Text(HERE.into());
                args.positional
                    .iter()
                    .fold(here, |path, part| path.combine(part, join))
            }
            Meaning::Append => {
                let parts = args.positional.iter().skip(1);
                parts.fold(first, |path, part| path.combine(part, |a, b| a.nest(b)))
            }
            Meaning::Same if matches!(first, Value::List(_) | Value::Pairs(_)) => first,
            Meaning::Same => first.map(|path| self.with_home(path)),
            Meaning::WithVariables => first.map(|path| self.with_variables(path)),
            Meaning::Slice => first.items_from(args.path_or_unknown(1).first_text().marked()),
            Meaning::Dirname => first.map(Text::dirname),
            Meaning::Sibling => first.map(|path| path.sibling(Hole::InName)),
            Meaning::WorkingFolder => Value::Text(self.surroundings.folder.join(&self.folder)),
            Meaning::Variable(name) => Value::Text(self.surroundings.variable_or_unknown(name)),
            Meaning::Environment => self.environment_variable(&first.first_text(), args),
            Meaning::Glob => list_of(first.map(Text::globbed)),
            Meaning::List => list_of(first.map(Text::any_descendant)),
            // Each step of a walk is a tuple, which starts with the folder.
            Meaning::Walk => list_of(list_of(first.map(|top| top.nest(Hole::Folders)))),
            Meaning::Format => first.map(|format| format.unknown_from("{")),
            Meaning::Entries => first.entries(),
            _ => Value::unknown(),
        }
    }

    /// Returns an environment variable's value. One that the call does not set has its default, if
    /// one is given.
    fn environment_variable(&self, name: &Text, args: &Arguments) -> Value {
        let name = name.known().unwrap_or_default();
        match ((self.surroundings.variable)(name), args.path(1)) {
            (None, Some(default)) => default.clone(),
            _ => Value::Text(self.surroundings.variable_or_unknown(name)),
        }
    }

    /// Fills in a path's `$NAME`. Only a variable that is the path's first name is worked out.
    fn with_variables(&self, path: &Text) -> Text {
        let Some((first, rest)) = path.view().split_first_name() else {
            return path.unknown_from("$");
        };
        let Some(name) = first.strip_prefix("$") else {
            return path.unknown_from("$");
        };
        let name = name.trim(|c| c == '{' || c == '}');
        let folder = self.surroundings.variable_or_unknown(name.marked());
        folder.nest(&rest.unknown_from("$"))
    }

    fn with_home(&self, path: &Text) -> Text {
        match path.view().strip_prefix("~") {
            Some(rest) => self.surroundings.variable_or_unknown("HOME") + rest,
            None => path.clone(),
        }
    }

    fn open(&mut self, path: &Value, args: &Arguments) {
        let Some(mode) = args.positional.get(1).or(args.keywords.get("mode")) else {
            return;
        };
        if mode.texts().iter().any(is_writing_mode) {
            self.write(Kind::File, path);
        }
    }

    fn edit_in_place(&mut self, files: &Value, args: &Arguments) {
        if args.keywords.get("inplace").is_none() {
            return;
        }
        match files {
            Value::List(_) => self.write(Kind::File, &files.element()),
            file => self.write(Kind::File, file),
        }
    }

    fn copy(&mut self, kind: Kind, source: &Value, args: &Arguments) {
        let name = source.first_text().basename();
        let destinations = args.path_or_unknown(1).texts();
        let copies = destinations.into_iter().map(|path| Action::WriteInto {
            kind,
            path,
            name: name.clone(),
        });
        self.act(copies.collect());
    }

    fn run(&mut self, command: &Value, words: Option<&Value>, args: &Arguments) {
        let command = args.keywords.get("args").unwrap_or(command);
        let actions = match words {
            Some(Value::List(words)) => vec![run_list([command].into_iter().chain(words))],
            _ => commands(command),
        };
        let folder = args
            .keywords
            .get("cwd")
            .map_or(HERE.into(), Value::first_text);
        self.act(vec![within(folder, actions)]);
    }

    fn temporary(&mut self, args: &Arguments) -> Value {
        let usual = Value::Text(self.surroundings.variable_or_unknown("TMPDIR"));
        let folder = args.keywords.get("dir").unwrap_or(&usual);
        let path = folder.map(|folder| folder.join(&temporary_name()));
        self.write(Kind::File, &path);
        path
    }

    fn write(&mut self, kind: Kind, path: &Value) {
        if is_stream(path) {
            return;
        }
        let paths = path.texts().into_iter().filter(|path| !is_descriptor(path));
        self.act(paths.map(|path| Action::Write(kind, path)).collect());
    }

    fn act(&mut self, actions: Vec<Action>) {
        self.actions.push(within(&self.folder, actions));
    }
}

/// Says whether a method only shares its name with one in the table.
fn is_lookalike(receiver: &Value, method: &str, args: &[Value]) -> bool {
    match (method, args) {
        // `str.replace` takes two arguments, and `DataFrame.rename` a dictionary.
        ("replace" | "rename", [only]) => matches!(only, Value::Pairs(_)),
        ("replace" | "rename", _) => true,
        // A database model has a `save` too, which takes no file's name.
        ("save", [path, ..]) => !path
            .texts()
            .iter()
            .all(|path| path.basename().contains(".")),
        ("save", []) => true,
        // `Image.open` is not `Path.open`.
        ("open", _) => matches!(receiver, Value::Name(_) | Value::Buffer),
        _ => false,
    }
}

/// Says whether a mode of `open` writes. `tarfile` adds its compression to the mode: `w:gz`.
fn is_writing_mode(mode: &Text) -> bool {
    let mode = mode.view().before_first(":").before_first("|");
    mode.len() <= 3 && mode.contains_any(&['w', 'a', 'x', '+'])
}

fn is_stream(file: &Value) -> bool {
    match file {
        Value::Buffer => true,
        Value::Name(name) => name.contains(".std") || name == "os.devnull",
        _ => false,
    }
}

fn is_descriptor(file: &Text) -> bool {
    file.known().is_some_and(|file| file.parse::<u8>().is_ok())
}

fn join(folder: &Text, path: &Text) -> Text {
    if folder.view() == HERE {
        path.clone()
    } else {
        folder.join(path)
    }
}

fn run_list<'a>(words: impl IntoIterator<Item = &'a Value>) -> Action {
    let argv = words.into_iter().map(|word| Text::any_of(&word.texts()));
    Action::Run(argv.collect())
}

fn commands(command: &Value) -> Vec<Action> {
    match command {
        Value::List(words) => vec![run_list(words)],
        Value::OneOf(choices) => choices.iter().flat_map(commands).collect(),
        line => line.texts().into_iter().map(script).collect(),
    }
}

fn list_of(item: Value) -> Value {
    Value::List(vec![item])
}
