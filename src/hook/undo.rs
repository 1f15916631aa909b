//! What an agent's `workgate undo` would write, so that it is judged and filed like any write.

use super::Context;
use crate::classify::workgate::Chosen;
use crate::model::effects::{Kind, Write};
use crate::model::limits;
use crate::model::text::Text;
use crate::model::work::Number;
use crate::platform;
use crate::repo::project::Project;
use crate::review::{Choice, Journal, UNDO, Work};
use std::path::PathBuf;

/// Returns the writes of an undo. Where its files cannot be told, it may write any. `folder` is
/// where it looks for the project.
pub fn writes(context: &Context, chosen: &Chosen, folder: &Text) -> Vec<Write> {
    let files = own_project(context, folder).and_then(|project| files(context, &project, chosen));
    let Some(files) = files else {
        return vec![whole_checkout(context, UNDO, folder)];
    };
    let writes = files
        .iter()
        .map(|file| Write::by_tool(UNDO, Kind::Entry, platform::path_to_text(file)));
    writes.collect()
}

/// Returns a write to all of the checkout that `folder` is in.
pub fn whole_checkout(context: &Context, program: &str, folder: &Text) -> Write {
    let checkout =
        own_project(context, folder).map(|project| platform::path_to_text(&project.checkout));
    Write::by_tool(
        program,
        Kind::Tree,
        checkout.unwrap_or_else(|| folder.clone()),
    )
}

fn own_project(context: &Context, folder: &Text) -> Option<Project> {
    let project = Project::find(&platform::path_from_text(folder.known()?));
    project.is_same(&context.project).then_some(project)
}

/// Returns the files that an undo would write, if they can be told and are not too many.
fn files(context: &Context, project: &Project, chosen: &Chosen) -> Option<Vec<PathBuf>> {
    let journal = Journal::open(&context.store, project, &context.config);
    let works = works(context, &journal, chosen)?;
    let choice = Choice {
        with_uncertain: chosen.with_uncertain,
        ..Choice::default()
    };
    let selection = journal.select(&Vec::from_iter(&works), &choice).ok()?;
    let names = selection
        .files
        .iter()
        .flat_map(|(lineage, _)| lineage.names());
    let files: Vec<PathBuf> = names
        .map(|name| selection.worktree.join(platform::native(name)))
        .collect();
    let can_be_named = files.iter().all(|file| file.to_str().is_some());
    (can_be_named && (1..limits::WRITES).contains(&files.len())).then_some(files)
}

/// Returns the works that an undo is about, if the call shows which.
pub fn works(context: &Context, journal: &Journal, chosen: &Chosen) -> Option<Vec<Work>> {
    let works = chosen.numbers.iter().map(|number| match *number {
        Number::Given(id) => journal.work(id).ok(),
        Number::Omitted => {
            let session = context.store.session(&context.call.session).ok()?;
            let work = journal.work(journal.default_id(&session).ok()?).ok()?;
            // It steps back from such a work to one that only git's log may tell.
            Some(work).filter(|work| !work.has_nothing_of_its_own())
        }
        Number::Unknown => None,
    });
    works.collect()
}
