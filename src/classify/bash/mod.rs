//! Shell scripts: parse, then walk the tree with the shell's state, expanding words on the way.

mod ast;
mod builtins;
mod expand;
mod fields;
mod parse;
mod redirects;
mod run;
mod state;
mod walk;

use super::{Context, Effects, Limit};
use crate::model::limits;
use crate::model::text::Text;
use crate::platform::worker::{self, Stopped};

pub fn classify(script: Text, context: Context) -> Effects {
    if script.len() > limits::COMMAND_BYTES {
        return Effects::past(Limit::CommandSize);
    }
    // A thread adds a fifth to the hook's time. Most commands are short and flat, and are done
    // within a small budget.
    if let Some(effects) = walk::effects_if_small(script.view(), &context) {
        return effects;
    }
    // The parser's own limits have holes: some input takes it minutes, and
    // `time time time …` or `f() f() f() …` makes it recurse without end.
    match worker::run(limits::TIME, move || {
        walk::effects_of(script.view(), &context)
    }) {
        Ok(effects) => effects,
        Err(Stopped::OutOfTime) => Effects::past(Limit::Time),
        Err(Stopped::OutOfStack) => Effects::past(Limit::Depth),
    }
}
