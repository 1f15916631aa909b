//! What an agent is told when a call would destroy what is not its own.

use super::named;
use super::shell::{self, own_command};
use crate::model::call::Dialect;
use crate::model::wording::first_few;
use crate::policy::config::Config;
use crate::policy::plan::{Loss, Lost};

pub fn refusal(loss: &Loss, config: &Config, dialect: Dialect) -> String {
    let insisting = if loss.takes_changes() && config.refuses_overlap() {
        "If they are meant to go, ask the person."
    } else {
        "If that is what the person wants, run the same call again."
    };
    format!(
        "This would {}, so it did not run. {}\n{insisting}",
        what_it_does(loss),
        narrower(loss, dialect)
    )
}

/// Returns what warn mode says in place of the refusal.
pub fn warning(loss: &Loss) -> String {
    format!(
        "workgate: this call was let through, and will {}. Tell the person.",
        what_it_does(loss)
    )
}

fn what_it_does(loss: &Loss) -> String {
    let verb = if loss.is_stash { "stash" } else { "discard" };
    let changes = listed(loss, true)
        .map(|files| format!("{verb} uncommitted changes that are not your work's, in {files}"));
    let uncopied =
        listed(loss, false).map(|files| format!("destroy {files}, of which there is no copy"));
    Vec::from_iter(changes.into_iter().chain(uncopied)).join(", and ")
}

/// Lists the files that lose changes, or else those that have no copy.
fn listed(loss: &Loss, are_changes: bool) -> Option<String> {
    let files = loss
        .files
        .iter()
        .filter(|(_, lost)| lost.is_changes() == are_changes);
    let files = Vec::from_iter(files.map(|(path, lost)| format!("{path} ({})", whose(lost))));
    (!files.is_empty()).then(|| first_few(&files))
}

fn whose(lost: &Lost) -> String {
    match lost {
        Lost::PersonsChanges => "the person's".into(),
        Lost::ChangesOf(work) => format!("work {}", named(work)),
        Lost::UncertainChanges => "perhaps the person's".into(),
        Lost::Ignored => "ignored by git".into(),
        Lost::TooLarge => "uncommitted and too large to copy".into(),
        Lost::Repository => "a repository of its own".into(),
    }
}

/// Returns advice on how to do without the loss.
fn narrower(loss: &Loss, dialect: Dialect) -> String {
    if !loss.takes_changes() {
        return "Leave that alone, or move it aside first.".into();
    }
    if loss.own.is_empty() {
        return "Your work has no changes there.".into();
    }
    let only = shell::only(&loss.own, dialect).unwrap_or_default();
    format!(
        "To take back only yours, run in the project's root: {} undo{only}",
        own_command(dialect)
    )
}
