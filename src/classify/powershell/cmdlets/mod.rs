//! What cmdlets do with their parameters.
//!
//! A row that binds parameters lists them all, since a name may be cut short only while it is the
//! start of no other. A test holds the rows to pwsh's own account of them.

mod flow;
mod names;
mod readers;
#[cfg(test)]
mod tests;
mod writers;

use super::binding::{Bound, EvaluatedArgument, Signature};
use super::paths::with_wildcards;
use super::value::Value;
use super::walk::Walker;

const FAMILIES: &[&[Row]] = &[readers::ROWS, names::ROWS, writers::ROWS, flow::ROWS];

/// What one cmdlet takes and does. Names are space-separated lists.
#[derive(Clone, Copy)]
struct Row {
    /// The cmdlet, and then its aliases.
    names: &'static str,
    /// Aliases on Windows that are programs elsewhere. The arguments tell which is meant.
    shared_names: &'static str,
    signature: Signature<'static>,
    behaviour: Behaviour,
}

#[derive(Clone, Copy)]
enum Behaviour {
    /// Changes no file, and outputs something unknown.
    Read,
    /// Changes no file, and outputs nothing.
    Silent,
    /// Outputs what it is fed, or some of it.
    Filter,
    /// Does what the function says.
    Custom(Function),
    /// Writes what the function says. It is also opaque if its arguments do not fit, as its targets
    /// may be misread.
    Write(Function),
    /// Runs other code. The function decides when the script blocks that it is given run.
    Control(Function),
}

/// A function that stands in for a cmdlet, and returns its output.
type Function = fn(&mut Walker, &Bound) -> Value;

const fn row(names: &'static str, behaviour: Behaviour) -> Row {
    let signature = Signature {
        positional: "",
        named: "",
        switches: "",
    };
    Row {
        names,
        shared_names: "",
        signature,
        behaviour,
    }
}

const fn custom(names: &'static str, function: Function) -> Row {
    row(names, Behaviour::Custom(function))
}

const fn writes(names: &'static str, function: Function) -> Row {
    row(names, Behaviour::Write(function))
}

impl Row {
    const fn shared_names(mut self, names: &'static str) -> Self {
        self.shared_names = names;
        self
    }

    const fn positional(mut self, parameters: &'static str) -> Self {
        self.signature.positional = parameters;
        self
    }

    const fn named(mut self, parameters: &'static str) -> Self {
        self.signature.named = parameters;
        self
    }

    const fn switches(mut self, parameters: &'static str) -> Self {
        self.signature.switches = parameters;
        self
    }
}

/// Runs a cmdlet and returns its output, or `None` if `name` with these arguments is no cmdlet.
pub fn run(
    walker: &mut Walker,
    name: &str,
    arguments: &[EvaluatedArgument],
    input: Option<&Value>,
) -> Option<Value> {
    let name = without_module(name);
    let mut rows = FAMILIES.iter().copied().flatten();
    let row = rows.find(|row| is_among(row.names, name) || is_among(row.shared_names, name))?;
    let mut bound = Bound::new(row.signature, arguments, input.cloned());
    if bound.has_unbound_argument && is_among(row.shared_names, name) {
        return None;
    }

    walker.recorder.note_other();
    if bound.is_on("WhatIf") {
        return Some(Value::default());
    }
    if !matches!(row.behaviour, Behaviour::Control(_)) {
        run_blocks_for_input(walker, &mut bound);
    }

    walker.recorder.origin.program = name.into();
    Some(match row.behaviour {
        Behaviour::Read => Value::unknown(),
        Behaviour::Silent => Value::default(),
        Behaviour::Filter => bound.get_or_input("InputObject"),
        Behaviour::Custom(function) | Behaviour::Control(function) => function(walker, &bound),
        Behaviour::Write(function) => {
            if bound.has_unbound_argument {
                walker.opaque_command();
            }
            function(walker, &bound)
        }
    })
}

fn without_module(name: &str) -> &str {
    match name.split_once('\\') {
        Some((module, cmdlet)) if module.starts_with("Microsoft.PowerShell.") => cmdlet,
        _ => name,
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names
        .split_ascii_whitespace()
        .any(|listed| listed.eq_ignore_ascii_case(name))
}

/// Runs the script blocks among the arguments for each input item, as in `Where-Object { … }` or
/// `Rename-Item -NewName { … }`.
fn run_blocks_for_input(walker: &mut Walker, bound: &mut Bound) {
    let Some(input) = &bound.input else {
        return;
    };
    let source = walker.recorder.origin.source.clone();
    for value in bound.values.values_mut().chain([&mut bound.rest]) {
        *value = walker.run_blocks_for(value, input);
    }
    walker.recorder.origin.source = source;
}

impl Bound<'_> {
    /// Returns what `-Path` or `-LiteralPath` names, if either is given.
    fn given_paths(&self) -> Option<Value> {
        let with_wildcards = self
            .get("Path")
            .or(self.get("FilePath"))
            .map(with_wildcards);
        with_wildcards.or_else(|| self.get("LiteralPath").cloned())
    }

    /// Returns the paths that are given by a parameter, or else those that are piped in.
    fn paths(&self) -> Value {
        self.given_paths()
            .or_else(|| self.input.as_ref().map(with_wildcards))
            .unwrap_or_default()
    }
}
