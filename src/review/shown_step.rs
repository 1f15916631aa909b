//! A step as `history` and the review screen show it.

use crate::model::work::WorkId;
use crate::store::{Cause, Ownership, Step, StepId};
use jiff::Timestamp;
use serde::Serialize;
use std::collections::BTreeSet;

/// A step as it is shown, which is also the shape of its JSON.
#[derive(Serialize)]
pub struct ShownStep {
    pub step: StepId,
    pub at: Timestamp,
    pub cause: Cause,
    /// The work, if all of the step is certainly one work's.
    pub work: Option<WorkId>,
    /// The works that some of the step is or may be filed under, if `work` is not set.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub maybe: BTreeSet<WorkId>,
    pub program: Option<String>,
    pub request: Option<Timestamp>,
    pub worktree: String,
    pub branch: Option<String>,
    pub files: Vec<String>,
}

impl ShownStep {
    pub fn new((id, step): (StepId, Step)) -> Self {
        let owners: Vec<&Ownership> = step.files.iter().flat_map(|file| &file.owners).collect();
        let mut works: BTreeSet<WorkId> = owners.iter().filter_map(|owner| owner.work).collect();
        let is_one_works = works.len() == 1
            && owners.len() == step.files.len()
            && owners
                .iter()
                .all(|owner| owner.is_certain && owner.work.is_some() && owner.part.is_none());
        let programs =
            BTreeSet::from_iter(owners.iter().map(|owner| owner.author.program.as_str()));
        let programs = Vec::from_iter(programs).join(", ");
        Self {
            step: id,
            at: step.at,
            cause: step.cause,
            work: is_one_works.then(|| works.pop_first()).flatten(),
            maybe: works,
            program: Some(programs).filter(|programs| !programs.is_empty()),
            request: owners.iter().filter_map(|owner| owner.author.request).max(),
            files: step
                .files
                .iter()
                .map(|file| file.path.to_string())
                .collect(),
            worktree: step.location.worktree,
            branch: step.location.branch,
        }
    }

    /// Returns who made the step, in words. `title` is that of its work, if it has one.
    pub fn who(&self, title: &str) -> String {
        let maybe: Vec<String> = self.maybe.iter().map(ToString::to_string).collect();
        match (self.work, self.cause) {
            (Some(id), _) => format!("work {id}: {title}"),
            (None, Cause::Person) => "you".into(),
            (None, Cause::Git) => "git".into(),
            _ if !maybe.is_empty() => format!("maybe work {}", maybe.join(" or ")),
            _ if self.program.is_some() => "unfiled".into(),
            _ => "you, or a call that is under way".into(),
        }
    }
}
