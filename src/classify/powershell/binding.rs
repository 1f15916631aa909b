//! Matches a command's arguments to its parameters.

use super::ast::Form;
use super::value::{FALSE, Item, TRUE, Value};
use std::collections::BTreeMap;

/// The parameters that every cmdlet has.
pub const COMMON: Signature = Signature {
    positional: "",
    named: "ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction|proga \
        ErrorVariable|ev WarningVariable|wv InformationVariable|iv OutVariable|ov OutBuffer|ob \
        PipelineVariable|pv",
    switches: "Verbose|vb Debug|db",
};

/// A command's parameters, as space-separated lists. A parameter's aliases follow its name:
/// `LiteralPath|PSPath|LP`.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// In order. They can also be given by name.
    /// The positional parameters, in order. They can also be given by name.
    pub positional: &'a str,
    pub named: &'a str,
    pub switches: &'a str,
}

/// An argument, once it has been evaluated.
pub struct EvaluatedArgument<'a> {
    pub form: &'a Form,
    pub value: Value,
}

#[derive(Clone, Copy)]
struct ParameterSpec<'a> {
    spellings: &'a str,
    is_switch: bool,
}

impl<'a> ParameterSpec<'a> {
    fn name(self) -> &'a str {
        self.spellings.split('|').next().unwrap_or_default()
    }

    fn is_spelled(self, word: &str) -> bool {
        self.spellings
            .split('|')
            .any(|spelling| spelling.eq_ignore_ascii_case(word))
    }

    fn starts_with(self, word: &str) -> bool {
        let mut starts = self
            .spellings
            .split('|')
            .filter_map(|spelling| spelling.get(..word.len()));
        starts.any(|start| start.eq_ignore_ascii_case(word))
    }
}

impl<'a> Signature<'a> {
    fn parameters(self) -> Vec<ParameterSpec<'a>> {
        let lists = [
            (self.positional, false),
            (self.named, false),
            (self.switches, true),
        ];
        let mut parameters = Vec::new();
        for (list, is_switch) in lists {
            let words = list.split_whitespace();
            parameters.extend(words.map(|spellings| ParameterSpec {
                spellings,
                is_switch,
            }));
        }
        parameters
    }

    /// Returns the parameter that `word` names. A name may be cut short while it is the start of
    /// only one. The command's own come first.
    fn find(self, word: &str) -> Option<ParameterSpec<'a>> {
        let (own, common) = (self.parameters(), COMMON.parameters());
        if let Some(exact) = own
            .iter()
            .chain(&common)
            .find(|parameter| parameter.is_spelled(word))
        {
            return Some(*exact);
        }
        for mut candidates in [own, common] {
            candidates.retain(|parameter| parameter.starts_with(word));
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
    /// Whether some argument is not one that the command takes.
    pub has_unbound_argument: bool,
}

impl<'a> Bound<'a> {
    /// Binds arguments to the parameters of `signature`.
    pub fn new(
        signature: Signature<'a>,
        arguments: &[EvaluatedArgument],
        input: Option<Value>,
    ) -> Self {
        let mut bound = Self {
            input,
            ..Self::default()
        };
        let mut unnamed = Vec::new();
        let mut arguments = arguments.iter();
        while let Some(EvaluatedArgument { form, value }) = arguments.next() {
            match (form, &value.items[..]) {
                (Form::Name(word), _) => match signature.find(word) {
                    Some(parameter) if parameter.is_switch => bound.set(parameter, TRUE.into()),
                    Some(parameter) if let Some(next) = arguments.next() => {
                        bound.set(parameter, next.value.clone())
                    }
                    _ => bound.has_unbound_argument = true,
                },
                (Form::Named(word), _) => bound.set_named(signature, word, value),
                (Form::Splat, [Item::Table(table)]) => {
                    for (word, value) in table.iter() {
                        bound.set_named(signature, word, value);
                    }
                }
                (Form::Splat, items) => unnamed.extend(items.iter().cloned().map(Value::from)),
                (Form::Bare, _) if value.text().view() == "--" => {
                    unnamed.extend(arguments.by_ref().map(EvaluatedArgument::as_operand))
                }
                (Form::Bare, _) if value.text().starts_with("--") => {
                    bound.has_unbound_argument = true
                }
                _ => unnamed.push(value.clone()),
            }
        }
        bound.set_positional(signature, unnamed);
        bound
    }

    fn set(&mut self, parameter: ParameterSpec<'a>, value: Value) {
        self.values.insert(parameter.name(), value);
    }

    fn set_named(&mut self, signature: Signature<'a>, word: &str, value: &Value) {
        match signature.find(word) {
            Some(parameter) => self.set(parameter, value.clone()),
            None => self.has_unbound_argument = true,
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
        self.has_unbound_argument |= !self.rest.is_empty();
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// Returns the parameter's value, or else what is piped in.
    pub fn get_or_input(&self, name: &str) -> Value {
        let value = self.get(name).or(self.input.as_ref());
        value.cloned().unwrap_or_default()
    }

    /// Says whether a switch may be on. Its value may not be known: `-Recurse:$deep`.
    pub fn may_be_on(&self, switch: &str) -> bool {
        self.get(switch)
            .is_some_and(|value| value.text().view() != FALSE)
    }

    pub fn is_on(&self, switch: &str) -> bool {
        self.get(switch)
            .is_some_and(|value| value.text().view() == TRUE)
    }
}

impl EvaluatedArgument<'_> {
    /// Returns the argument as it counts after `--`, where what looks like a parameter is text.
    fn as_operand(&self) -> Value {
        match self.form {
            Form::Name(name) => format!("-{name}").as_str().into(),
            _ => self.value.clone(),
        }
    }
}
