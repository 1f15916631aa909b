//! What an agent's `workgate undo` would write, so that it is judged and filed like any write.

use super::Context;
use crate::classify::workgate::Chosen;
use crate::model::effects::{Kind, Write};
use crate::model::limits;
use crate::model::text::Text;
use crate::model::work::Number;
use crate::platform;
use crate::repo::project::Project;
use crate::review::undo::PROGRAM;
use crate::review::{Choice, Journal};
use std::path::PathBuf;

/// Where its files cannot be told, it may write any. `folder` is where it looks for the project.
pub fn writes(context: &Context, chosen: Chosen, folder: &Text) -> Vec<Write> {
    let write = |kind, path| Write::by_tool(PROGRAM, kind, path);
    let text = platform::path_to_text;
    let project = folder
        .known()
        .map(|it| Project::find(&platform::path_from_text(it)));
    let Some(project) = project.filter(|it| it.is_same(&context.project)) else {
        return vec![write(Kind::Tree, folder.clone())];
    };
    match files(context, &project, chosen) {
        Some(files) => files
            .iter()
            .map(|it| write(Kind::Entry, text(it)))
            .collect(),
        None => vec![write(Kind::Tree, text(&project.checkout))],
    }
}

fn files(context: &Context, project: &Project, chosen: Chosen) -> Option<Vec<PathBuf>> {
    let Context {
        call,
        store,
        config,
        ..
    } = context;
    let journal = Journal::open(store, project, config);
    let id = match chosen.number {
        Number::Given(id) => id,
        Number::Omitted => journal
            .default_id(&store.session(&call.session).ok()?)
            .ok()?,
        Number::Unknown => return None,
    };
    let work = journal.work(id).ok()?;
    let selection = journal.select(&work, &Choice::all(chosen.with_uncertain));
    let paths = selection
        .traces
        .iter()
        .map(|trace| platform::native(trace.path));
    let files: Vec<PathBuf> = paths.map(|path| selection.worktree.join(path)).collect();
    let can_be_named = files.iter().all(|file| file.to_str().is_some());
    (can_be_named && (1..limits::WRITES).contains(&files.len())).then_some(files)
}
