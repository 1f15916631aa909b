//! What the agent is told of changes that were found after its call.
//!
//! A person may have saved a file meanwhile, so these do not say who changed it.

use super::{scope_command, start_command};
use crate::model::call::Dialect;
use crate::model::text::Text;
use crate::model::wording::first_few;
use crate::model::work::WorkId;
use crate::policy::config::Config;

pub fn protected(paths: &[Text]) -> String {
    let paths = first_few(paths);
    format!("workgate: protected files changed while this ran: {paths}. Tell the person.")
}

pub fn unfiled(paths: &[Text], config: &Config, dialect: Dialect) -> String {
    let (paths, remedy) = (first_few(paths), start_command(config, dialect));
    format!(
        "workgate: {paths} changed while this ran, with no work open. To file that, run: {remedy}"
    )
}

pub fn out_of_scope(paths: &[Text], work: WorkId, dialect: Dialect) -> String {
    let (remedy, paths) = (
        scope_command(paths.iter().take(3), dialect),
        first_few(paths),
    );
    format!(
        "workgate: {paths} changed while this ran, outside the scope of work {work}. \
         If that was meant, run: {remedy}"
    )
}
