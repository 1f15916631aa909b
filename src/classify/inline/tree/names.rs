//! What names stand for: variables, members and imports.

use super::{Evaluator, Value, children, field};
use crate::classify::action::Action;
use crate::classify::inline::calls::temporary_name;
use crate::classify::options::lists;
use crate::model::text::Text;
use tree_sitter::Node;

impl<'a> Evaluator<'a> {
    pub(super) fn lookup(&self, name: &str) -> Value {
        match self.variables.get(name) {
            Some(value) => value.clone(),
            None => self.global(name),
        }
    }

    /// Returns what a full name, such as `os.environ.HOME`, stands for.
    fn global(&self, name: &str) -> Value {
        let in_environment = name
            .strip_prefix("os.environ.")
            .or(name.strip_prefix("process.env."));
        if let Some(variable) = in_environment
            && variable != "get"
        {
            return Value::Text(self.surroundings.variable_or_unknown(variable));
        }
        match name {
            "sys.argv" | "process.argv" => self.argv.clone(),
            "sys.executable" => Value::Text("python".into()),
            "__dirname" => Value::Text(".".into()),
            _ => Value::Name(name.replace("fs.promises", "fs")),
        }
    }

    pub(super) fn member(&self, object: Value, name: &str) -> Value {
        match (object, name) {
            (Value::Name(module), _) => self.global(&format!("{module}.{name}")),
            (path, "parent") => path.map(Text::dirname),
            // The `name` of a temporary file is its path, while a `Path`'s is the last part.
            (file, "name") if is_temporary(&file) => file,
            (object, _) => object.get(name).cloned().unwrap_or_else(Value::unknown),
        }
    }

    /// Assigns to a name, or to each name of a pattern.
    pub(super) fn bind(&mut self, target: Node<'a>, value: Value) {
        match target.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                self.variables.insert(self.source(target), value);
            }
            "object_pattern" => {
                for property in children(target) {
                    let key = field(property, "key").unwrap_or(property);
                    let member = self.member(value.clone(), self.source(key));
                    self.bind(field(property, "value").unwrap_or(property), member);
                }
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "array_pattern" => {
                for (index, part) in children(target).into_iter().enumerate() {
                    self.bind(part, value.item(index));
                }
            }
            _ => {
                self.eval_children(target);
            }
        }
    }

    pub(super) fn import(&mut self, node: Node<'a>) {
        let origin = field(node, "module_name source");
        let from = origin.map(|module| self.load(self.source(module).trim_matches(['"', '\''])));
        let mut pending = children(node);
        pending.retain(|child| Some(*child) != origin);
        while let Some(part) = pending.pop() {
            let name = field(part, "name").unwrap_or(part);
            let value = match (part.kind(), &from) {
                ("dotted_name" | "aliased_import" | "import_specifier", Some(module)) => {
                    self.member(module.clone(), self.source(name))
                }
                ("dotted_name" | "aliased_import", None) => self.load(self.source(name)),
                ("identifier", Some(module)) => module.clone(),
                _ => {
                    pending.extend(children(part));
                    continue;
                }
            };
            let alias = field(part, "alias").unwrap_or(name);
            self.variables.insert(self.source(alias), value);
        }
    }

    /// Imports a module. That runs it, so any but the well-known ones makes the code opaque.
    pub fn load(&mut self, module: &str) -> Value {
        let module = module
            .trim_start_matches("node:")
            .replace("fs/promises", "fs")
            .replace("fs-extra", "fs");
        let package = module.split('.').next().unwrap_or_default();
        let is_inert = lists(self.language.inert_modules, package) || module.ends_with(".json");
        if !is_inert {
            self.actions.push(Action::Opaque);
        }
        Value::Name(module)
    }
}

fn is_temporary(file: &Value) -> bool {
    let name = temporary_name();
    file.texts()
        .iter()
        .all(|path| path.view().strip_suffix(&name).is_some())
}
