//! What a shell remembers from one command to the next.

use super::ast::Node;
use crate::classify::{Environment, runner};
use crate::model::call::Dialect;
use crate::model::text::Text;
use std::collections::BTreeMap;
use std::rc::Rc;

/// A variable's values. A plain variable is a list of one.
pub type Values = Rc<[Text]>;

/// A shell's folder, variables, functions and options. It is cheap to clone, since each subshell
/// and branch takes a copy.
#[derive(Clone)]
pub struct State {
    pub folder: Text,
    pub folder_stack: Vec<Text>,
    /// `$_`.
    pub last_argument: Option<Values>,
    /// The known variables, with the positional parameters under `@`.
    variables: Rc<BTreeMap<String, Values>>,
    pub functions: Rc<BTreeMap<String, Rc<Node>>>,
    /// Whether this path ended in `exit`, `return`, `break` or `continue`.
    pub exited: bool,
    pub is_zsh: bool,
    /// Whether an unquoted variable is split at blanks. In zsh, that takes an option.
    pub splits_words: bool,
}

impl State {
    pub fn new(environment: &Environment, dialect: Dialect) -> Self {
        let mut state = Self {
            folder: environment.folder.as_str().into(),
            folder_stack: Vec::new(),
            last_argument: None,
            variables: Rc::default(),
            functions: Rc::default(),
            exited: false,
            is_zsh: false,
            splits_words: true,
        };
        state.set_dialect(dialect);
        state.set("HOME", environment.home.as_str().into());
        state.set("TMPDIR", environment.temp.as_str().into());
        if environment.paths.is_windows {
            state.set("USERPROFILE", environment.home.as_str().into());
            state.set("TEMP", environment.temp.as_str().into());
            state.set("TMP", environment.temp.as_str().into());
        }
        state
    }

    /// Takes on a dialect and its default options, as a shell that has just started does.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.is_zsh = dialect != Dialect::Bash;
        self.splits_words = !self.is_zsh;
    }

    /// Returns all of a variable's values, or `None` if it is unknown.
    pub fn list(&self, name: &str) -> Option<Values> {
        if let Ok(position @ 1..) = name.parse::<usize>() {
            // Past the end of a known list, a parameter is known to be empty.
            let argument = self.variables.get("@")?.get(position - 1);
            return Some([argument.cloned().unwrap_or_default()].into());
        }
        match name {
            "_" => self.last_argument.clone(),
            "PWD" => Some([self.folder.clone()].into()),
            _ => self.variables.get(name).cloned(),
        }
    }

    /// Returns a variable's first value, or `None` if it is unknown.
    pub fn get(&self, name: &str) -> Option<Text> {
        Some(self.list(name)?.first().cloned().unwrap_or_default())
    }

    pub fn get_or_unknown(&self, name: &str) -> Text {
        self.get(name).unwrap_or_else(Text::unknown)
    }

    pub fn set(&mut self, name: &str, value: Text) {
        self.set_list(name, [value]);
    }

    pub fn set_list(&mut self, name: &str, values: impl IntoIterator<Item = impl Into<Text>>) {
        self.restore(name, Some(values.into_iter().map(Into::into).collect()));
    }

    /// Sets a variable to what `list` returned. `None` makes the variable unknown.
    pub fn restore(&mut self, name: &str, values: Option<Values>) {
        let variables = Rc::make_mut(&mut self.variables);
        match values {
            Some(values) => variables.insert(name.into(), values),
            None => variables.remove(name),
        };
    }

    /// Returns the variables that a child process is given. Which ones are exported is not kept, so
    /// these are all of them.
    pub fn exported_variables(&self) -> Vec<(String, Text)> {
        let names = self.variables.keys();
        names
            .map(|name| (name.clone(), self.get_or_unknown(name)))
            .collect()
    }

    pub fn move_to(&mut self, folder: Text) {
        let previous = std::mem::replace(&mut self.folder, folder.folded());
        self.set("OLDPWD", previous);
    }

    /// Returns the state after a command that failed, so that any `cd` in it did not happen.
    pub fn back_in(&self, folder: &Text) -> Self {
        Self {
            folder: folder.clone(),
            ..self.clone()
        }
    }

    pub fn has_same_folder_and_variables(&self, other: &Self) -> bool {
        self.folder == other.folder
            && (Rc::ptr_eq(&self.variables, &other.variables) || self.variables == other.variables)
    }

    /// Keeps what is true whether this path or the other was taken.
    pub fn merge(&mut self, other: State, checkout: &str) {
        if self.exited {
            *self = other;
            return;
        }
        if other.exited {
            return;
        }
        runner::merge_folder(&mut self.folder, other.folder, checkout);
        for (name, theirs) in other.variables.iter() {
            match self.variables.get(name) {
                Some(ours) if ours == theirs => {}
                Some(ours) => self.set(name, Text::any_of(ours.iter().chain(theirs.iter()))),
                None => self.restore(name, Some(theirs.clone())),
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            Rc::make_mut(&mut self.functions).extend(Rc::unwrap_or_clone(other.functions));
        }
    }
}
