//! What an agent is told when others have changed its files, or its branch, under it.

use crate::model::path::ProjectPath;
use crate::model::wording::{first_few, quoted};
use crate::model::work::WorkId;

pub fn taken_back(work: WorkId, files: &[ProjectPath]) -> String {
    format!(
        "workgate: changes of your work {work} have been undone or discarded by someone else, in {}. \
         Read those files again, and do not redo that unless you are asked to.",
        first_few(files)
    )
}

/// Tells that the checkout has been switched to another branch. An empty name stands for no branch.
pub fn switched(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|name| {
        if name.is_empty() {
            "a detached HEAD".into()
        } else {
            quoted(name)
        }
    });
    format!(
        "workgate: this checkout has been switched from {from} to {to}. Files may differ from what you read."
    )
}
