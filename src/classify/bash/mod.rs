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

use super::runner::Shell;
use super::{Context, Effects};
use crate::model::text::Text;

pub fn classify(script: Text, context: Context) -> Effects {
    // A thread adds a fifth to the hook's time. Most commands are short and flat, and are done
    // within a small budget.
    if let Some(effects) = walk::effects_if_small(script.view(), &context) {
        return effects;
    }
    // The parser's own limits have holes: some input takes it minutes, and
    // `time time time …` or `f() f() f() …` makes it recurse without end.
    super::guarded(move || walk::effects_of(script.view(), &context))
}

/// For another shell to start.
pub fn shell(context: &Context) -> impl Shell {
    walk::Walker::new(context, 0)
}
