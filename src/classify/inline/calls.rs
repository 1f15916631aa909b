//! What the calls in a language's table do.

use super::tree::Evaluator;
use super::value::Value;
use crate::classify::Kind;
use crate::classify::action::{self, Action};
use crate::classify::options::lists;
use crate::model::text;

pub struct Dialect {
    pub grammar: fn() -> tree_sitter::Language,
    /// Modules that write only through the calls listed here.
    pub inert_modules: &'static str,
    /// By full name. A method, named with a leading dot, takes its receiver as the first argument.
    pub calls: &'static [(&'static str, Does)],
}

#[derive(Clone, Copy)]
pub enum Does {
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
    /// The rest only compute a value.
    Buffer,
    Join,
    Append,
    Same,
    Dirname,
    Sibling,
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

/// How the name of a temporary file ends.
pub const TEMPORARY: &str = "tmp\u{FDD0}";
const IN_MEMORY: &str = "a buffer";
/// The keywords by which a path may be passed.
const PATH_KEYWORDS: &str = "file path filename name fname fp dst path_or_buf extract_dir fileobj";

pub fn up_to(format: &str, placeholder: char) -> String {
    format
        .split_once(placeholder)
        .map_or(format.into(), |(head, _)| {
            format!("{head}{}", text::UNKNOWN)
        })
}

impl Evaluator<'_> {
    pub fn known_call(
        &mut self,
        receiver: Value,
        method: Option<&str>,
        mut args: Vec<Value>,
        keywords: &Value,
    ) -> Value {
        let find = |name: &str| {
            self.dialect
                .calls
                .iter()
                .find(|(names, _)| lists(names, name))
                .map(|(_, does)| *does)
        };
        let by_full_name = match (&receiver, method) {
            (Value::Name(module), Some(method)) => find(&format!("{module}.{method}")),
            (Value::Name(function), None) => find(function),
            _ => None,
        };
        if let Some(does) = by_full_name {
            return self.perform(does, &args, keywords);
        }
        let Some(method) = method else {
            return Value::unknown();
        };
        // `str.replace` takes two arguments and `Path.replace` one; `Image.open` is not `Path.open`.
        let is_lookalike = match method {
            "replace" | "rename" => args.len() != 1 || matches!(args[0], Value::Pairs(_)),
            // Only with a file's name: a database model has a `save` too.
            "save" => !args.first().is_some_and(|path| {
                path.texts()
                    .iter()
                    .all(|path| text::basename(path).contains('.'))
            }),
            "open" => matches!(receiver, Value::Name(_)),
            _ => false,
        };
        args.insert(0, receiver);
        find(&format!(".{method}"))
            .filter(|_| !is_lookalike)
            .map_or_else(Value::unknown, |does| self.perform(does, &args, keywords))
    }

    fn perform(&mut self, does: Does, args: &[Value], keywords: &Value) -> Value {
        let given = |index: usize| {
            args.get(index)
                .or_else(|| PATH_KEYWORDS.split(' ').find_map(|name| keywords.get(name)))
        };
        let arg = |index| given(index).cloned().unwrap_or_else(Value::unknown);
        let first = arg(0);
        let variable = |name: &str| (self.around.variable)(name).unwrap_or_else(text::unknown);
        match does {
            // With no path, `to_csv` and its kin return text.
            Does::Write(kind, index) => given(index)
                .into_iter()
                .for_each(|path| self.write(kind, path)),
            Does::Open => {
                let mode = args
                    .get(1)
                    .or(keywords.get("mode"))
                    .map(Value::texts)
                    .unwrap_or_default();
                let writes = |mode: &String| {
                    mode.split([':', '|'])
                        .next()
                        .is_some_and(|mode| mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']))
                };
                if mode.iter().any(writes) {
                    self.write(Kind::File, &first);
                }
            }
            Does::InPlace if keywords.get("inplace").is_none() => {}
            Does::InPlace if matches!(first, Value::List(_)) => {
                self.write(Kind::File, &first.element())
            }
            Does::InPlace => self.write(Kind::File, &first),
            Does::Move | Does::Copy(_) => {
                let kind = if let Does::Copy(kind) = does {
                    kind
                } else {
                    Kind::Tree
                };
                if matches!(does, Does::Move) {
                    self.write(Kind::Remove, &first);
                }
                let name = text::basename(&first.texts()[0]);
                let paths = arg(1).texts().into_iter();
                self.act(
                    paths
                        .map(|path| Action::WriteInto {
                            kind,
                            path,
                            name: name.clone(),
                        })
                        .collect(),
                );
            }
            Does::WriteBelow(index) => {
                let folders = given(index).map_or(vec![".".into()], Value::texts);
                self.act(
                    folders
                        .iter()
                        .map(|folder| action::write_below(folder))
                        .collect(),
                );
            }
            Does::Run | Does::Spawn => {
                let first = keywords.get("args").unwrap_or(&first);
                let commands = match (does, args.get(1)) {
                    (Does::Spawn, Some(Value::List(rest))) => {
                        commands(&Value::List([std::slice::from_ref(first), rest].concat()))
                    }
                    _ => commands(first),
                };
                let folder = keywords
                    .get("cwd")
                    .map_or(".".into(), |folder| folder.texts().swap_remove(0));
                self.act(action::within(&folder, commands));
            }
            Does::ChangeFolder => self.folder = text::join(&self.folder, &first.texts()[0]),
            Does::Opaque => self.actions.push(Action::Opaque),
            Does::Load => return self.load(&first.texts()[0]),
            Does::Join => {
                return args.iter().fold(Value::Text(".".into()), |path, part| {
                    path.combine(
                        part,
                        |a, b| if a == "." { b.into() } else { text::join(a, b) },
                    )
                });
            }
            Does::Append => {
                return args.iter().skip(1).fold(first, |path, part| {
                    path.combine(part, |a, b| format!("{a}/{b}"))
                });
            }
            Does::Same => {
                let home = variable("HOME");
                return match first {
                    Value::List(_) | Value::Pairs(_) => first,
                    _ => first.map(|path| {
                        path.strip_prefix('~')
                            .map_or(path.into(), |rest| format!("{home}{rest}"))
                    }),
                };
            }
            Does::Buffer => return Value::Name(IN_MEMORY.into()),
            Does::Dirname => return first.map(text::dirname),
            Does::Sibling => {
                return first.map(|path| format!("{}/{}", text::dirname(path), text::WILD));
            }
            Does::Variable("PWD") => {
                return Value::Text(text::join(&variable("PWD"), &self.folder));
            }
            Does::Variable(name) => return Value::Text(variable(name)),
            Does::Environment => {
                return (self.around.variable)(&first.texts()[0]).map_or(arg(1), Value::Text);
            }
            Does::Temporary | Does::TemporaryAt => {
                let folder = keywords
                    .get("dir")
                    .cloned()
                    .unwrap_or(Value::Text(variable("TMPDIR")));
                let path = match does {
                    Does::Temporary => folder.map(|folder| text::join(folder, TEMPORARY)),
                    _ => first.map(|prefix| format!("{prefix}{}", text::UNKNOWN)),
                };
                self.write(Kind::File, &path);
                return path;
            }
            Does::TemporaryPair => {
                return Value::List(vec![
                    Value::Text("3".into()),
                    self.perform(Does::Temporary, args, keywords),
                ]);
            }
            Does::Glob => return Value::List(vec![first.map(text::from_glob)]),
            Does::List => {
                return Value::List(vec![
                    first.map(|folder| format!("{folder}/{}/{}", text::DEEP, text::UNKNOWN)),
                ]);
            }
            Does::Walk => {
                return Value::List(vec![Value::List(vec![
                    first.map(|top| format!("{top}/{}", text::DEEP)),
                ])]);
            }
            Does::Format => return first.map(|format| up_to(format, '{')),
            Does::Entries => {
                let Value::Pairs(pairs) = first else {
                    return Value::unknown();
                };
                return Value::List(
                    pairs
                        .into_iter()
                        .map(|(key, value)| Value::List(vec![key, value]))
                        .collect(),
                );
            }
        }
        Value::unknown()
    }

    fn write(&mut self, kind: Kind, path: &Value) {
        // A number is a descriptor, and a stream such as `sys.stdout` is no file.
        if matches!(path, Value::Name(name) if name.contains(".std") || name == "os.devnull" || name == IN_MEMORY)
        {
            return;
        }
        let paths = path
            .texts()
            .into_iter()
            .filter(|path| path.parse::<u8>().is_err());
        self.act(paths.map(|path| Action::Write(kind, path)).collect());
    }

    fn act(&mut self, actions: Vec<Action>) {
        self.actions.extend(action::within(&self.folder, actions));
    }
}

fn commands(command: &Value) -> Vec<Action> {
    match command {
        Value::List(words) => vec![Action::Run(
            words
                .iter()
                .map(|word| text::any_of(word.texts()))
                .collect(),
        )],
        Value::OneOf(choices) => choices.iter().flat_map(commands).collect(),
        line => line
            .texts()
            .iter()
            .map(|line| action::script(line))
            .collect(),
    }
}
