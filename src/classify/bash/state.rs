//! What a shell remembers from one command to the next.

use super::ast::Node;
use crate::classify::Context;
use crate::model::text;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

/// Cheap to clone, since each subshell and branch takes a copy.
#[derive(Clone, Default)]
pub struct State {
    pub folder: String,
    pub folder_stack: Vec<String>,
    /// `$_`.
    pub last_argument: Option<Rc<[String]>>,
    /// A plain variable is a list of one. The positional parameters are `@`.
    variables: Rc<BTreeMap<String, Rc<[String]>>>,
    pub functions: Rc<BTreeMap<String, Rc<Node>>>,
    /// This path ended in `exit`, `return`, `break` or `continue`.
    pub exited: bool,
}

impl State {
    pub fn new(context: &Context) -> Self {
        let mut state = Self {
            folder: context.folder.clone(),
            ..Self::default()
        };
        state.set("HOME", vec![context.home.clone()]);
        state.set("TMPDIR", vec![context.temp.clone()]);
        state
    }

    pub fn list(&self, name: &str) -> Option<Rc<[String]>> {
        match name.parse::<usize>() {
            Ok(position @ 1..) => self
                .variables
                .get("@")
                .map(|all| [all.get(position - 1).cloned().unwrap_or_default()].into()),
            _ if name == "_" => self.last_argument.clone(),
            _ if name == "PWD" => Some([self.folder.clone()].into()),
            _ => self.variables.get(name).cloned(),
        }
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.list(name)
            .map(|values| values.first().cloned().unwrap_or_default())
    }

    pub fn set(&mut self, name: &str, values: Vec<String>) {
        self.restore(name, Some(values.into()));
    }

    /// `None` makes the variable unknown.
    pub fn restore(&mut self, name: &str, values: Option<Rc<[String]>>) {
        let variables = Rc::make_mut(&mut self.variables);
        match values {
            Some(values) => variables.insert(name.into(), values),
            None => variables.remove(name),
        };
    }

    pub fn enter(&mut self, path: &str) {
        let folder = text::fold(&text::join(&self.folder, path));
        let previous = std::mem::replace(&mut self.folder, folder);
        self.set("OLDPWD", vec![previous]);
    }

    /// Keeps what is true whether this path or the other was taken. Of two folders, one in the checkout wins.
    pub fn merge(&mut self, other: State, checkout: &str) {
        if self.exited {
            *self = other;
            return;
        }
        if other.exited {
            return;
        }
        match [&self.folder, &other.folder].map(|folder| Path::new(folder).starts_with(checkout)) {
            [true, false] => {}
            [false, true] => self.folder = other.folder,
            _ => {
                self.folder = text::fold(&text::either(
                    &format!("{}/", self.folder),
                    &format!("{}/", other.folder),
                ))
            }
        }
        for (name, theirs) in other.variables.iter() {
            match self.variables.get(name) {
                Some(ours) if ours == theirs => {}
                Some(ours) => self.set(name, vec![text::any_of(ours.iter().chain(theirs.iter()))]),
                None => self.restore(name, Some(theirs.clone())),
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            Rc::make_mut(&mut self.functions).extend(Rc::unwrap_or_clone(other.functions));
        }
    }
}
