//! What PowerShell remembers from one command to the next.

use super::ast::Block;
use super::value::{FALSE, Item, TRUE, Value};
use crate::classify::action::scratch_folder;
use crate::classify::{Environment, runner};
use crate::model::text::{Hole, Text};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const ENVIRONMENT: &str = "env:";
/// The scopes whose variables are the same in every function.
const OUTER_SCOPES: [&str; 2] = ["global:", "script:"];
const OWN_SCOPES: [&str; 3] = ["local:", "private:", "using:"];

/// Variables for folders, and where Windows keeps those by default. That is enough to tell that
/// they are outside a project.
const BELOW_HOME: [(&str, &str); 2] = [
    ("env:appdata", "AppData/Roaming"),
    ("env:localappdata", "AppData/Local"),
];
const ON_SYSTEM_DRIVE: [(&str, &str); 4] = [
    ("env:programfiles", "/Program Files"),
    ("env:programdata", "/ProgramData"),
    ("env:systemroot", "/Windows"),
    ("env:windir", "/Windows"),
];

/// A session's location, variables and functions, with names in lower case. It is cheap to clone,
/// since each branch takes a copy.
#[derive(Clone)]
pub struct State {
    /// The location in the file system, where programs run.
    pub folder: Text,
    /// Whether the current location is on a drive such as `HKCU:`, where relative paths name no
    /// files.
    pub is_off_disk: bool,
    /// Where relative paths start for .NET. `Set-Location` does not change it.
    pub process_folder: Text,
    pub previous_folder: Text,
    pub folder_stack: Vec<Text>,
    variables: Rc<BTreeMap<String, Rc<Value>>>,
    /// The variables that have been set in an outer scope.
    shared: Rc<BTreeSet<String>>,
    pub functions: Rc<BTreeMap<String, Rc<Block>>>,
    /// Whether this path ended in `exit`, `return` or the like.
    pub exited: bool,
}

impl State {
    pub fn new(environment: &Environment) -> Self {
        let mut state = Self {
            folder: environment.folder.as_str().into(),
            is_off_disk: false,
            process_folder: environment.folder.as_str().into(),
            previous_folder: Text::unknown(),
            folder_stack: Vec::new(),
            variables: Rc::default(),
            shared: Rc::default(),
            functions: Rc::default(),
            exited: false,
        };

        let home = Text::from(environment.home.as_str());
        for name in ["home", "env:home", "env:userprofile"] {
            state.set(name, home.clone().into());
        }
        for name in ["env:temp", "env:tmp", "env:tmpdir"] {
            state.set(name, environment.temp.as_str().into());
        }
        for name in &environment.scratch_variables {
            let folder = scratch_folder((&environment.temp).into());
            state.set(&format!("env:{}", name.to_lowercase()), folder.into());
        }
        for (name, folder) in BELOW_HOME {
            state.set(name, home.nest(folder).into());
        }
        for (name, folder) in ON_SYSTEM_DRIVE {
            state.set(name, folder.into());
        }
        let profile = home.nest("Documents/PowerShell/") + Hole::InName + ".ps1";
        state.set("profile", profile.into());
        state
    }

    /// Returns a variable's value, or `None` if it is unknown.
    pub fn get(&self, name: &str) -> Option<Value> {
        match unscoped(name) {
            "null" => Some(Value::default()),
            "true" => Some(TRUE.into()),
            "false" => Some(FALSE.into()),
            "pid" => Some(Value::some_name()),
            "pwd" => Some(Item::File(self.folder.clone()).into()),
            "psitem" => self.get("_"),
            name => self.variables.get(name).map(|value| Value::clone(value)),
        }
    }

    pub fn set(&mut self, name: &str, value: Value) {
        if OUTER_SCOPES.iter().any(|scope| name.starts_with(scope)) {
            Rc::make_mut(&mut self.shared).insert(unscoped(name).into());
        }
        Rc::make_mut(&mut self.variables).insert(unscoped(name).into(), value.into());
    }

    /// Returns the name by which PowerShell knows an environment variable.
    pub fn environment_name(name: &str) -> String {
        format!("{ENVIRONMENT}{}", name.to_lowercase())
    }

    pub fn exported_variables(&self) -> Vec<(String, Text)> {
        let exported = self.variables.iter().filter_map(|(name, value)| {
            let name = name.strip_prefix(ENVIRONMENT)?;
            Some((name.to_uppercase(), value.text()))
        });
        exported.collect()
    }

    /// Forgets the variables that were a function's own. `outer` is the state before its call.
    pub fn leave_scope(&mut self, outer: State) {
        let inner = std::mem::replace(&mut self.variables, outer.variables);
        for (name, value) in inner.iter() {
            if name.starts_with(ENVIRONMENT) || self.shared.contains(name) {
                Rc::make_mut(&mut self.variables).insert(name.clone(), value.clone());
            }
        }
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
        runner::merge_folder(&mut self.process_folder, other.process_folder, checkout);
        self.is_off_disk &= other.is_off_disk;
        for (name, theirs) in other.variables.iter() {
            let merged = match self.variables.get(name) {
                Some(ours) if Rc::ptr_eq(ours, theirs) => continue,
                Some(ours) => Value::clone(ours).or(theirs),
                None => Value::clone(theirs),
            };
            self.set(name, merged);
        }
        Rc::make_mut(&mut self.shared).extend(Rc::unwrap_or_clone(other.shared));
        Rc::make_mut(&mut self.functions).extend(Rc::unwrap_or_clone(other.functions));
    }
}

/// Returns a name without its scope, such as `global:`.
pub fn unscoped(name: &str) -> &str {
    let mut scopes = OUTER_SCOPES.iter().chain(&OWN_SCOPES);
    scopes
        .find_map(|scope| name.strip_prefix(scope))
        .unwrap_or(name)
}
