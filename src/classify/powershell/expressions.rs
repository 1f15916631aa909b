//! Operators, members, casts and assignments, as far as they make paths.

use super::ast::Node;
use super::paths::with_slashes;
use super::value::{Item, Table, Value};
use super::walk::Walker;
use crate::classify::options::lists;
use crate::classify::{Kind, runner};
use crate::model::limits;
use crate::model::text::{Hole, Text, TextRef};
use std::rc::Rc;

/// The types to which a cast keeps all that is known of a value.
const PLAIN_TYPES: &str = "string string[] array object object[] int hashtable ordered \
    pscustomobject psobject scriptblock";

impl Walker<'_> {
    pub fn table(&mut self, entries: &[(Node, Node)]) -> Value {
        let mut table = Table::new();
        for (key, value) in entries {
            let (key, value) = (self.walk(key), self.walk(value));
            table.extend(key.name().map(|key| (key, value)));
        }
        Item::Table(table.into()).into()
    }

    pub fn member(&mut self, object: &Node, name: &Node) -> Value {
        let value = self.walk(object);
        let name = self.walk(name).name();
        match (object, name) {
            (Node::Type(type_name), Some(name)) => self.static_property(type_name, &name),
            (_, Some(name)) => member_of(&value, &name),
            (_, None) => any_element(&value),
        }
    }

    pub fn cast(&mut self, type_name: &str, value: &Node) -> Value {
        let value = self.walk(value);
        self.converted(type_name, value)
    }

    fn converted(&self, type_name: &str, value: Value) -> Value {
        match type_name.trim_start_matches("system.") {
            "void" => Value::default(),
            "io.fileinfo" | "io.directoryinfo" => self.as_files(&value),
            name if lists(PLAIN_TYPES, name) => Value {
                is_array: value.is_array || name == "array" || name.ends_with("[]"),
                ..value
            },
            _ => Value::unknown(),
        }
    }

    /// Returns the files that paths name for .NET, which starts from the process's folder.
    pub fn as_files(&self, paths: &Value) -> Value {
        let paths = paths.items.iter().filter(|item| **item != Item::Object);
        paths
            .map(|path| self.resolve(&self.state.process_folder, path.text().view()))
            .map(Item::File)
            .collect()
    }

    pub fn operation(&mut self, operator: &str, operands: &[Node]) -> Value {
        let operands: Vec<Value> = operands.iter().map(|operand| self.walk(operand)).collect();
        match (operator, &operands[..]) {
            (",", [only]) => Value {
                is_array: true,
                ..only.clone()
            },
            ("+", [left, right]) => sum(left, right),
            ("??", [left, right]) => left.clone().or(right),
            ("-f", [format, args]) => self.formatted(&format.text(), args),
            ("-join", [items, separator]) if items.is_array => match separator.text().known() {
                Some(separator) => Text::joined(&items.texts(), separator).into(),
                None => Value::unknown(),
            },
            ("-replace", [paths, args]) => {
                let pattern = member_of(args, "0")
                    .text()
                    .replace("\\.", ".")
                    .replace("$", "");
                paths.map_text(|path| with_name_changed(path, &pattern))
            }
            ("-" | "*" | "/" | "%" | ".." | "+", _) => Value::some_name(),
            _ => Value::unknown(),
        }
    }

    /// Fills in a format string, as in `'{0}/{1:D2}.txt' -f $folder, $number`.
    pub fn formatted(&mut self, format: &Text, args: &Value) -> Value {
        let mut text = Text::default();
        let mut rest = format.view();
        while let Some((head, tail)) = rest.split_once("{")
            && let Some((field, tail)) = tail.split_once("}")
        {
            let position = field.known().and_then(|field| field.parse::<usize>().ok());
            let arg = position.and_then(|position| args.items.get(position));
            let arg = arg.map_or_else(Text::unknown, Item::text);
            if !self.recorder.spend(arg.len()) {
                break;
            }
            text = text + head + &arg;
            rest = tail;
        }
        (text + rest).into()
    }

    pub fn assignment(&mut self, target: &Node, operator: &str, value: &Node) {
        let value = self.walk(value);
        let value = match operator {
            "=" => value,
            "+=" => sum(&self.walk(target), &value).bounded(),
            "??=" => self.walk(target).or(&value),
            _ => Value::some_name(),
        };
        self.assign(target, value);
    }

    fn assign(&mut self, target: &Node, value: Value) {
        match target {
            Node::Variable(name) => self.state.set(name, value),
            Node::Cast {
                type_name,
                value: target,
            } => self.assign(target, self.converted(type_name, value)),
            Node::Array(targets) => {
                for (position, target) in targets.iter().enumerate() {
                    self.assign(target, member_of(&value, &position.to_string()));
                }
            }
            Node::Member { object, name } => {
                let name = self.walk(name).name();
                self.assign_member(object, name, value);
            }
            _ => {}
        }
    }

    fn assign_member(&mut self, object: &Node, name: Option<String>, value: Value) {
        if matches!(object, Node::Type(_)) && name.as_deref() == Some("currentdirectory") {
            return self.set_process_folder(&value);
        }

        let mut changed = self.walk(object);
        if changed.is_array {
            return self.assign(object, changed.or(&value));
        }
        for item in &mut changed.items {
            match (&mut *item, &name) {
                (Item::Table(table), Some(_)) if table.len() >= limits::KNOWN_ITEMS => {
                    *item = Item::Text(Text::unknown());
                }
                (Item::Table(table), Some(name)) => {
                    Rc::make_mut(table).insert(name.clone(), value.clone());
                }
                (Item::File(file), Some(name)) if is_stored_on_disk(name) => {
                    self.set_origin(&format!(".{name}"));
                    runner::write(self, Kind::File, file, None);
                }
                _ => {}
            }
        }
        if let Node::Variable(variable) = object {
            self.state.set(variable, changed);
        }
    }

    pub fn set_process_folder(&mut self, path: &Value) {
        self.state.process_folder = self.as_files(path).text().folded();
    }
}

fn is_stored_on_disk(property: &str) -> bool {
    let times = "lastwritetime lastaccesstime creationtime";
    let others = "attributes isreadonly unixfilemode";
    lists(times, property.trim_end_matches("utc")) || lists(others, property)
}

/// Returns `left + right`. The left operand decides whether `+` adds numbers, joins text or makes a
/// longer list.
fn sum(left: &Value, right: &Value) -> Value {
    let is_text = left.items.iter().all(|item| matches!(item, Item::Text(_)));
    if left.is_array || left.is_empty() || !is_text {
        return Value::from_iter([left.clone(), right.clone()]);
    }
    let right = right.text();
    left.map_text(|left| {
        if is_number(left) && is_number(&right) {
            Hole::InName.into()
        } else {
            left.view() + &right
        }
    })
}

/// Returns what is known of an absolute path once `old` in it is replaced: its folder, if `old` is
/// not there.
pub fn with_name_changed(path: &Text, old: &Text) -> Text {
    let path = with_slashes(path.view());
    match old
        .known()
        .filter(|old| old.chars().all(is_literal_in_name))
    {
        Some(old) if path.is_absolute() && !path.dirname().contains(old) => {
            path.sibling(Hole::InName)
        }
        _ => Text::unknown(),
    }
}

fn is_literal_in_name(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
}

fn is_number(text: &Text) -> bool {
    text.known().is_some_and(|text| text.parse::<f64>().is_ok())
}

/// Returns a value's member, or its item at a position. A member of a list is that member of each
/// item.
pub fn member_of(value: &Value, name: &str) -> Value {
    if let Ok(position) = name.parse::<usize>() {
        // An item with a hole may stand for many.
        let is_exact = value.is_array && value.texts().iter().all(Text::is_known);
        let item = value.items.get(position).filter(|_| is_exact);
        return item.map_or_else(|| any_element(value), |item| item.clone().into());
    }
    if lists("count length", name) {
        return Value::some_name();
    }

    if value.is_empty() {
        return Value::unknown();
    }
    value
        .items
        .iter()
        .map(|item| member_of_item(item, name))
        .collect()
}

fn member_of_item(item: &Item, name: &str) -> Value {
    match item {
        Item::Table(table) if name == "keys" => {
            table.keys().map(|key| Text::from(key.as_str())).collect()
        }
        Item::Table(table) if name == "values" => table.values().cloned().collect(),
        Item::Table(table) => table.get(name).cloned().unwrap_or_else(Value::unknown),
        Item::File(path) => property_of_file(path.view(), name),
        _ => Value::unknown(),
    }
}

fn any_element(value: &Value) -> Value {
    match &value.items[..] {
        [] => Value::unknown(),
        [Item::Table(table)] if !value.is_array => {
            Value::unknown().or(&table.values().cloned().collect())
        }
        items => items.iter().cloned().collect(),
    }
}

/// Returns a property of the `FileInfo` for a path, such as `basename`.
pub fn property_of_file(path: TextRef, property: &str) -> Value {
    let path = with_slashes(path);
    let name = path.basename();
    let stem = name.view().rsplit_once(".").map(|(stem, _)| stem);
    match property {
        "fullname" | "path" | "pspath" | "providerpath" => path.into(),
        "name" | "pschildname" => name.into(),
        "basename" => stem.map_or(name.clone(), Text::from).into(),
        "extension" if stem.is_some() => (Text::from(".") + name.view().after_last(".")).into(),
        "extension" => Value::some_name(),
        "directoryname" | "psparentpath" => path.dirname().into(),
        "directory" | "parent" => Item::File(path.dirname()).into(),
        _ => Value::unknown(),
    }
}
