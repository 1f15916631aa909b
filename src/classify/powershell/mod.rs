//! PowerShell: parse, then walk the tree with the session's state.
//!
//! Cmdlets and .NET calls have tables here. Programs go to the runner, as they do from bash.

mod ast;
mod binding;
mod cmdlets;
mod dotnet;
mod expressions;
mod parse;
mod paths;
mod run;
mod state;
mod value;
mod walk;

use super::runner::{Recorder, Shell};
use super::{Effects, Environment};
use crate::model::limits;
use crate::model::text::Text;
use walk::Walker;

/// Returns the effects of a PowerShell script.
pub fn classify(script: Text, environment: Environment) -> Effects {
    super::guarded(move || {
        let recorder = Recorder::with_budget(limits::EXPANDED_BYTES);
        let mut walker = Walker::new(&environment, recorder);
        walker.walk(&parse::parse(script.view()));
        walker.recorder.finish()
    })
}

/// Returns a new PowerShell, for another shell to run a script in.
pub fn shell(environment: &Environment) -> impl Shell {
    Walker::new(environment, Recorder::default())
}
