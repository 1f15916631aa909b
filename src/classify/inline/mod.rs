//! Code given on the command line or in a heredoc: its file-writing calls, and the commands that it runs.

mod calls;
mod javascript;
mod one_liners;
mod python;
mod tree;
mod value;

use super::action::{Action, Language, Surroundings};

pub fn actions(
    language: Language,
    source: &str,
    argv: &[&str],
    around: Surroundings,
) -> Vec<Action> {
    match language {
        Language::Python => tree::actions(&python::PYTHON, source, argv, around),
        Language::JavaScript => tree::actions(&javascript::JAVASCRIPT, source, argv, around),
        Language::Ruby | Language::Perl => one_liners::actions(language, source, argv),
    }
}
