//! What an agent is told of another session's uncommitted work.

use super::named;
use super::shell::{self, own_command};
use crate::model::call::Dialect;
use crate::model::effects::Disposal;
use crate::model::wording::first_few;
use crate::policy::plan::Overlap;

/// Returns what to say of an overlap that was let through, with its remedy.
pub fn warning(overlap: &Overlap, dialect: Dialect) -> String {
    let workgate = own_command(dialect);
    let id = overlap.work.id;
    let advice = match overlap.disposal {
        None => format!("Keep those changes, and to commit only yours, run: {workgate} commit"),
        Some(Disposal::Staged) => format!(
            "Unless that was asked for, run in the project's root: git restore --staged{}; \
             then commit only yours with: {workgate} commit",
            shell::only(&overlap.files, dialect).unwrap_or(" .".into())
        ),
        Some(Disposal::Committed) => format!(
            "Unless that was asked for, take the commit back before any push: {}",
            shell::and_then(dialect, "git reset HEAD~", &format!("{workgate} commit"))
        ),
        Some(Disposal::Stashed) => "To put them back, run: git stash pop".into(),
        Some(Disposal::Removed) => format!(
            "Unless that was asked for, bring them back by running in the project's root: {workgate} undo{}",
            shell::only(&overlap.files, dialect).unwrap_or_default()
        ),
        Some(Disposal::Discarded) => format!(
            "To put them back, run in the project's root: {workgate} diff {id}{} | git apply",
            shell::only(&overlap.files, dialect).unwrap_or_default()
        ),
    };
    format!("workgate: this {}. {advice}", what_it_does(overlap))
}

/// Returns the refusal of a call for its overlaps, of which there must be at least one.
pub fn refusal(overlaps: &[Overlap], dialect: Dialect) -> String {
    let workgate = own_command(dialect);
    let first = &overlaps[0];
    let remedy = match first.disposal {
        None | Some(Disposal::Removed) => format!(
            "Keep to other files, or work in a worktree of your own (git worktree add), \
             or ask for that work to be committed first: {workgate} commit {}",
            first.work.id
        ),
        Some(Disposal::Staged | Disposal::Committed) => {
            format!("To commit only yours, run: {workgate} commit, or name only your own paths.")
        }
        Some(Disposal::Stashed | Disposal::Discarded) => format!(
            "Name only your own paths, or take yours out with: {workgate} undo, \
             or work in a worktree of your own (git worktree add)."
        ),
    };
    let mut text = format!("This {}, so it did not run. {remedy}", what_it_does(first));
    for other in overlaps.iter().skip(1).take(2) {
        text += &format!("\nIt also {}.", what_it_does(other));
    }
    text
}

fn what_it_does(
    Overlap {
        work,
        files,
        disposal,
    }: &Overlap,
) -> String {
    let work = named(work);
    let files = first_few(files);
    let verb = match disposal {
        None => {
            return format!(
                "writes to {files}, where another session's work {work} has uncommitted changes"
            );
        }
        Some(Disposal::Removed) => {
            return format!(
                "removes {files}, where another session's work {work} has uncommitted changes"
            );
        }
        Some(Disposal::Staged) => "stages",
        Some(Disposal::Committed) => "commits",
        Some(Disposal::Stashed) => "stashes",
        Some(Disposal::Discarded) => "discards",
    };
    format!("{verb} the uncommitted changes of another session's work {work} in {files}")
}
