//! Matches a command's arguments to its parameters.

use super::ast::Form;
use super::value::{FALSE, Item, TRUE, Value};
use std::collections::BTreeMap;

/// Every cmdlet has these.
pub const COMMON: Signature = Signature {
    positional: "",
    named: "ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction|proga \
        ErrorVariable|ev WarningVariable|wv InformationVariable|iv OutVariable|ov OutBuffer|ob \
        PipelineVariable|pv",
    switches: "Verbose|vb Debug|db",
};

/// Lists with spaces. A parameter's aliases follow its name: `LiteralPath|PSPath|LP`.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// In order. They can also be given by name.
    pub positional: &'a str,
    pub named: &'a str,
    pub switches: &'a str,
}

/// An argument, once it has been evaluated.
pub struct Given<'a> {
    pub form: &'a Form,
    pub value: Value,
}

#[derive(Clone, Copy)]
struct Parameter<'a> {
    spellings: &'a str,
    is_switch: bool,
}

impl<'a> Parameter<'a> {
    fn name(self) -> &'a str {
        self.spellings.split('|').next().unwrap_or_default()
    }

    fn is_spelled(self, word: &str) -> bool {
        self.spellings
            .split('|')
            .any(|it| it.eq_ignore_ascii_case(word))
    }

    fn starts_with(self, word: &str) -> bool {
        let mut starts = self
            .spellings
            .split('|')
            .filter_map(|it| it.get(..word.len()));
        starts.any(|start| start.eq_ignore_ascii_case(word))
    }
}

impl<'a> Signature<'a> {
    fn parameters(self) -> Vec<Parameter<'a>> {
        let lists = [
            (self.positional, false),
            (self.named, false),
            (self.switches, true),
        ];
        let mut parameters = Vec::new();
        for (list, is_switch) in lists {
            let words = list.split_whitespace();
            parameters.extend(words.map(|spellings| Parameter {
                spellings,
                is_switch,
            }));
        }
        parameters
    }

    /// A name may be cut short while it is the start of only one. The command's own come first.
    fn find(self, word: &str) -> Option<Parameter<'a>> {
        let (own, common) = (self.parameters(), COMMON.parameters());
        if let Some(exact) = own.iter().chain(&common).find(|it| it.is_spelled(word)) {
            return Some(*exact);
        }
        for mut candidates in [own, common] {
            candidates.retain(|it| it.starts_with(word));
            match candidates[..] {
                [] => {}
                [only] => return Some(only),
                _ => return None,
            }
        }
        None
    }
}

/// A command's arguments, by the full names of its parameters.
#[derive(Default)]
pub struct Bound<'a> {
    pub values: BTreeMap<&'a str, Value>,
    /// What no parameter took.
    pub rest: Value,
    /// What is piped to it, if anything is.
    pub input: Option<Value>,
    /// Some argument is not one that the command takes.
    pub has_misfit: bool,
}

impl<'a> Bound<'a> {
    pub fn new(signature: Signature<'a>, arguments: &[Given], input: Option<Value>) -> Self {
        let mut bound = Self {
            input,
            ..Self::default()
        };
        let mut unnamed = Vec::new();
        let mut arguments = arguments.iter();
        while let Some(Given { form, value }) = arguments.next() {
            match (form, &value.items[..]) {
                (Form::Name(word), _) => match signature.find(word) {
                    Some(parameter) if parameter.is_switch => bound.set(parameter, TRUE.into()),
                    Some(parameter) if let Some(next) = arguments.next() => {
                        bound.set(parameter, next.value.clone())
                    }
                    _ => bound.has_misfit = true,
                },
                (Form::Named(word), _) => bound.set_named(signature, word, value),
                (Form::Splat, [Item::Table(table)]) => {
                    for (word, value) in table.iter() {
                        bound.set_named(signature, word, value);
                    }
                }
                (Form::Splat, items) => unnamed.extend(items.iter().cloned().map(Value::from)),
                (Form::Bare, _) if value.text().view() == "--" => {
                    unnamed.extend(arguments.by_ref().map(Given::as_operand))
                }
                (Form::Bare, _) if value.text().starts_with("--") => bound.has_misfit = true,
                _ => unnamed.push(value.clone()),
            }
        }
        bound.set_positional(signature, unnamed);
        bound
    }

    fn set(&mut self, parameter: Parameter<'a>, value: Value) {
        self.values.insert(parameter.name(), value);
    }

    fn set_named(&mut self, signature: Signature<'a>, word: &str, value: &Value) {
        match signature.find(word) {
            Some(parameter) => self.set(parameter, value.clone()),
            None => self.has_misfit = true,
        }
    }

    fn set_positional(&mut self, signature: Signature<'a>, unnamed: Vec<Value>) {
        let mut unnamed = unnamed.into_iter();
        let count = signature.positional.split_whitespace().count();
        for parameter in signature.parameters().into_iter().take(count) {
            let is_replaced = parameter.is_spelled("Path") && self.has("LiteralPath");
            if !is_replaced
                && !self.has(parameter.name())
                && let Some(value) = unnamed.next()
            {
                self.set(parameter, value);
            }
        }
        self.rest = unnamed.collect();
        self.has_misfit |= !self.rest.is_empty();
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// The parameter's value, or else what is piped in.
    pub fn get_or_input(&self, name: &str) -> Value {
        let value = self.get(name).or(self.input.as_ref());
        value.cloned().unwrap_or_default()
    }

    /// A switch can be given a value that is not known: `-Recurse:$deep`.
    pub fn may_be_on(&self, switch: &str) -> bool {
        self.get(switch).is_some_and(|it| it.text().view() != FALSE)
    }

    pub fn is_on(&self, switch: &str) -> bool {
        self.get(switch).is_some_and(|it| it.text().view() == TRUE)
    }
}

impl Given<'_> {
    /// After `--`, what looks like a parameter is text.
    fn as_operand(&self) -> Value {
        match self.form {
            Form::Name(name) => format!("-{name}").as_str().into(),
            _ => self.value.clone(),
        }
    }
}
