//! What the agent is told at the start of a session, and of a request.

use super::start_command;
use crate::model::wording::brief_title;
use crate::model::work::{ActiveWork, Summary};
use crate::platform::own_command;
use crate::policy::config::Config;

const MOST_OFFERED: usize = 2;

pub fn briefing(active: Option<&ActiveWork>, unfinished: &[Summary], config: &Config) -> String {
    let (start, workgate) = (start_command(config), own_command());
    let mut text = format!(
        "This project uses workgate. Reading is free; before you change files or the repository, \
         run: {start}. When done, run: {workgate} end \"<outcome>\"."
    );
    if let Some(work) = active {
        text += &format!("\n{}", is_open(work));
    } else if !unfinished.is_empty() {
        let name = |work: &Summary| format!("{} {}", work.id, brief_title(&work.title));
        let names: Vec<String> = unfinished.iter().take(MOST_OFFERED).map(name).collect();
        let names = names.join(", ");
        text += &format!("\nUnfinished: {names}. To continue one, run: {workgate} resume N");
    }
    text
}

pub fn reminder(work: &ActiveWork, config: &Config) -> String {
    let start = start_command(config);
    format!("{} If this is a new task, run: {start}", is_open(work))
}

fn is_open(work: &ActiveWork) -> String {
    format!("Work {} {} is open.", work.id, brief_title(&work.title))
}
