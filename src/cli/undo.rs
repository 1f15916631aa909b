//! `workgate undo`.

use super::args::Chosen;
use super::global_args::GlobalArgs;
use super::output::{Cell, DIM, PLAIN, table};
use super::pick;
use crate::model::wording::printable;
use crate::repo::replace::Replacement;
use crate::review::Choice;
use anyhow::{Result, ensure};

pub fn undo(global: &GlobalArgs, chosen: &Chosen, dry_run: bool) -> Result<String> {
    global.reading(&global.project_with_journal()?, |journal| {
        pick::catch_up(global, journal, None)?;
        let work = pick::work(global, journal, chosen.id)?;
        let selection = journal.select(&work, &Choice::all(chosen.uncertain));
        pick::warn_of(&selection.left_out);
        let undo = journal.plan_undo(&work.life, &selection)?;
        let (id, title) = (work.life.id, printable(&work.life.title));
        ensure!(
            !undo.replacements.is_empty(),
            "the working tree has nothing of work {id} to undo"
        );

        let rows: Vec<_> = undo.replacements.iter().map(row).collect();
        let mut files = table("  ", &rows);
        if undo.worktree != journal.project.checkout {
            files += &format!("in {}\n", printable(&undo.worktree.to_string_lossy()));
        }
        if dry_run {
            return Ok(format!("Would undo work {id}: {title}\n{files}"));
        }
        let filed_as = journal.undo(&undo, &work.life)?;
        let way_back = filed_as.map(|own| format!("To put it back, run: workgate undo {own}"));
        Ok(format!(
            "Undid work {id}: {title}\n{files}{}",
            way_back.unwrap_or_default()
        ))
    })
}

fn row(Replacement { path, old, new, .. }: &Replacement) -> Vec<Cell> {
    let what = match (old, new) {
        (None, _) => "restored",
        (_, None) => "removed",
        _ => "changed",
    };
    vec![(DIM, what.into()), (PLAIN, path.to_string())]
}
