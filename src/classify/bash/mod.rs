//! Bash and zsh: parse, then walk the tree with the shell's state, expanding words on the way.

mod ast;
mod builtins;
mod expand;
mod fields;
mod parse;
mod redirects;
mod run;
mod state;
mod walk;
mod zsh;

use super::runner::Shell;
use super::{Effect, Effects, Environment};
use crate::model::call::Dialect;
use crate::model::text::{Text, TextRef};
use walk::{Budget, Walker};

/// Returns the effects of a bash or zsh script.
pub fn classify(script: Text, dialect: Dialect, environment: Environment) -> Effects {
    // A thread adds a fifth to the hook's time. Most commands are short and flat, and are done
    // within a small budget.
    let small = effects_of(script.view(), dialect, &environment, Budget::Small);
    let is_past_limit = small
        .list
        .iter()
        .any(|step| matches!(step, Effect::PastLimit(_)));
    if !is_past_limit {
        return small;
    }

    // The parser's own limits have holes: some input takes it minutes, and
    // `time time time …` or `f() f() f() …` makes it recurse without end.
    super::guarded(move || effects_of(script.view(), dialect, &environment, Budget::Full))
}

fn effects_of(
    script: TextRef,
    dialect: Dialect,
    environment: &Environment,
    budget: Budget,
) -> Effects {
    let mut walker = Walker::new(environment, dialect, budget);
    walker.walk_text(script, None);
    let effects = walker.recorder.finish();
    if walker.differs_from_bash && dialect == Dialect::BashOrZsh {
        return zsh::or_bash(
            effects,
            effects_of(script, Dialect::Bash, environment, budget),
        );
    }
    effects
}

/// Returns a new bash or zsh, for another shell to run a script in.
pub fn shell(environment: &Environment, dialect: Dialect) -> impl Shell {
    Walker::new(environment, dialect, Budget::Full)
}
