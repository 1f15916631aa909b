//! What the agent is told of changes that were found after its call.
//!
//! A person may have saved a file meanwhile, so these do not say who changed it.

use super::{scope_command, shell, start_command};
use crate::model::call::Dialect;
use crate::model::text::Text;
use crate::model::wording::first_few;
use crate::model::work::WorkId;
use crate::policy::config::Config;

/// The most files that a command names, which is no more than the sentence before it does.
const MOST_NAMED: usize = 3;

pub fn protected(paths: &[Text]) -> String {
    let paths = first_few(paths);
    format!("workgate: protected files changed while this ran: {paths}. Tell the person.")
}

pub fn unfiled(paths: &[Text], config: &Config, dialect: Dialect) -> String {
    let paths = first_few(paths);
    let remedy = start_command(config, dialect);
    format!(
        "workgate: {paths} changed while this ran, with no work open. To file that, run: {remedy}"
    )
}

pub fn uncertain(paths: &[Text], work: WorkId, dialect: Dialect) -> String {
    let mut remedy = format!("{} move uncertain {work}", shell::own_command(dialect));
    if paths.len() <= MOST_NAMED {
        let words = Vec::from_iter(paths.iter().map(ToString::to_string));
        remedy += &format!(" -- {}", shell::arguments(dialect, &words));
    }
    format!(
        "workgate: {} changed while this ran, perhaps by someone else. If your command did that, run in the project's root: {remedy}",
        first_few(paths)
    )
}

pub fn out_of_scope(paths: &[Text], work: WorkId, dialect: Dialect) -> String {
    let remedy = scope_command(paths.iter().take(MOST_NAMED), dialect);
    let paths = first_few(paths);
    format!(
        "workgate: {paths} changed while this ran, outside the scope of work {work}. \
         If that was meant, run: {remedy}"
    )
}
