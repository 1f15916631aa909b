//! Code given on the command line or in a heredoc: its file-writing calls, and the commands that
//! it runs.

mod calls;
mod javascript;
mod one_liners;
mod python;
mod tree;
mod value;

use super::action::{Action, Language, Surroundings};
use crate::model::text::{Text, TextRef};

/// Returns what some code does when it is run with these arguments.
pub fn actions(
    language: Language,
    source: TextRef,
    argv: &[Text],
    surroundings: Surroundings,
) -> Vec<Action> {
    match language {
        Language::Python => tree::actions(&python::PYTHON, source, argv, surroundings),
        Language::JavaScript => {
            let source = javascript::without_types(source);
            tree::actions(&javascript::JAVASCRIPT, source.view(), argv, surroundings)
        }
        Language::Ruby => one_liners::actions(one_liners::RUBY, source, argv),
        Language::Perl => one_liners::actions(one_liners::PERL, source, argv),
    }
}
