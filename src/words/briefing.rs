//! What the agent is told at the start of a session, and of a request.

use super::shell::own_command;
use super::{named, start_command};
use crate::model::call::Dialect;
use crate::model::work::{ActiveWork, Summary};
use crate::policy::config::Config;

/// Returns what an agent is told as its session starts: how to use workgate, and what work there
/// is.
pub fn briefing(
    active: Option<&ActiveWork>,
    unfinished: &[Summary],
    config: &Config,
    dialect: Dialect,
) -> String {
    let start = start_command(config, dialect);
    let workgate = own_command(dialect);
    let mut text = format!(
        "This project uses workgate. Reading is free; before you change files or the repository, \
         run: {start}. Record reasons: {workgate} note \"<why>\". \
         When done: {workgate} end \"<outcome>\". If asked to commit: {workgate} commit"
    );
    if let Some(work) = active {
        text += &format!("\n{}", is_open(work));
    } else if !unfinished.is_empty() {
        let names = unfinished.iter().map(named).collect::<Vec<_>>().join(", ");
        text += &format!("\nUnfinished: {names}. To continue one, run: {workgate} resume N");
    }
    text
}

/// Returns what an agent with work open is told at a new request.
pub fn reminder(work: &ActiveWork, config: &Config, dialect: Dialect) -> String {
    let start = start_command(config, dialect);
    if config.spans_one_request {
        let id = work.id;
        let workgate = own_command(dialect);
        return format!(
            "Work {} is parked. If this request continues it, run: {workgate} resume {id}. \
             If it is a new task, run: {start}",
            named(&work.summary())
        );
    }
    format!("{} If this is a new task, run: {start}", is_open(work))
}

fn is_open(work: &ActiveWork) -> String {
    format!("Work {} is open.", named(&work.summary()))
}
