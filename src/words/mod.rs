//! The words that the hook and the work commands say to agents and people.
//!
//! Every word costs the user tokens, and a person may see only a refusal's first line.

pub mod briefing;
pub mod changes;
pub mod comment;
mod loss;
pub mod notice;
pub mod outside_changes;
pub mod overlap;
pub mod refusal;
pub mod shell;
pub mod time;
pub mod turn;
pub mod work;

use crate::model::call::Dialect;
use crate::model::globs;
use crate::model::text::Text;
use crate::model::wording::{brief_title, quoted};
use crate::model::work::Summary;
use crate::policy::config::Config;
use shell::own_command;

/// Work that a session could take up, in place of starting more. No other live session has it open.
pub struct Offers {
    /// What the session itself last parked or ended.
    pub last: Option<Summary>,
    /// The work that has not ended, the newest first.
    pub unfinished: Vec<Summary>,
}

/// Returns a work's number and its title.
fn named(work: &Summary) -> String {
    format!("{} {}", work.id, brief_title(&work.title))
}

fn start_command(config: &Config, dialect: Dialect) -> String {
    let mut command = format!(
        "{} start \"<what you are about to do>\"",
        own_command(dialect)
    );
    if let Some(pattern) = &config.title {
        command += &format!(
            " (the title must match the repository's pattern {})",
            quoted(pattern.as_str())
        );
    }
    command
}

fn scope_command<'t>(paths: impl Iterator<Item = &'t Text>, dialect: Dialect) -> String {
    let mut patterns: Vec<String> = paths.map(globs::covering).collect();
    patterns.dedup();
    let patterns = shell::arguments(dialect, &patterns);
    format!("{} scope {patterns}", own_command(dialect))
}
