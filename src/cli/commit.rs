//! `workgate commit`.

use super::args::Chosen;
use super::global_args::GlobalArgs;
use super::{output, pick};
use crate::model::wording::{counted, printable};
use crate::repo::project;
use crate::review::Choice;
use crate::review::commit::default_message;
use anyhow::Result;

pub fn commit(global: &GlobalArgs, chosen: &Chosen, paragraphs: &[String]) -> Result<String> {
    global.reading(&global.project_with_journal()?, |journal| {
        pick::catch_up(global, journal, None)?;
        let work = pick::work(global, journal, chosen.id)?;
        let _turn = journal.store.turn_to_commit()?;
        let mut selection = journal.select(&work, &Choice::all(chosen.uncertain));
        let here = project::resolve(&global.start());
        let draft = journal.draft_commit(&work.life, &mut selection, &here);
        pick::warn_of(&selection.left_out);
        let draft = draft?;

        let message = match paragraphs {
            [] => default_message(&work.life),
            _ => paragraphs.join("\n\n"),
        };
        let made = draft.committer.commit(&draft.updates, &message)?;
        if made.is_changed_by_hook {
            output::warn("a git hook changed what was committed; see: git show");
        }
        let mut text = format!(
            "Committed work {} as {}, {}: {}",
            work.life.id,
            made.commit.short(),
            counted(draft.updates.len(), "file"),
            printable(&work.life.title)
        );
        let top = &draft.committer.git.top;
        if !here.starts_with(top) {
            text += &format!("\nin {}", printable(&top.to_string_lossy()));
        }
        Ok(text)
    })
}
