//! What keeps a commit or an undo from being made.

use super::contents::Missing;
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::weave::{Conflict, Party};
use std::ops::Range;

/// Something in one file that keeps a commit or an undo from being made.
#[derive(Clone, PartialEq)]
pub struct Obstacle {
    pub path: ProjectPath,
    /// Where in the file as it is now, counting from 1. It is empty for the file as a whole.
    pub lines: Range<usize>,
    pub why: Why,
}

/// The reason for an obstacle.
#[derive(Clone, PartialEq)]
pub enum Why {
    /// The commit needs a change that git lacks. `None` if that is on no step.
    BuildsOn(Option<Party>),
    /// A later change needs what the undo would take out.
    ChangedSince(Party),
    /// The index has a version that the change does not fit.
    StagedOtherwise,
    Missing(Missing),
    /// This path is in git's commit where the file must go.
    TakenInGit(ProjectPath),
    /// This path is on disk where the file must go.
    TakenOnDisk(ProjectPath),
    /// The file moved along with its repository, from the one folder to the other.
    MovedRepository(ProjectPath, ProjectPath),
    /// The file belongs in this submodule, which has been moved or removed.
    InMissingSubmodule(ProjectPath),
}

impl Obstacle {
    pub fn of_file(path: &ProjectPath, why: Why) -> Self {
        Self {
            path: path.clone(),
            lines: 0..0,
            why,
        }
    }

    /// Returns an obstacle for each conflict, joining those that follow each other with one reason.
    pub fn of_conflicts(
        path: &ProjectPath,
        conflicts: &[Conflict],
        why: fn(Option<Party>) -> Why,
    ) -> Vec<Self> {
        let mut obstacles: Vec<Self> = conflicts
            .iter()
            .map(|conflict| Self {
                path: path.clone(),
                lines: conflict.lines.clone(),
                why: why(conflict.party),
            })
            .collect();
        obstacles.sort_by_key(|obstacle| obstacle.lines.start);
        obstacles.dedup_by(|next, last| {
            let goes_on = next.why == last.why && next.lines.start <= last.lines.end;
            if goes_on {
                last.lines.end = last.lines.end.max(next.lines.end);
            }
            goes_on
        });
        obstacles
    }

    /// Returns the work that is in the way, if one is.
    pub fn work(&self) -> Option<WorkId> {
        match self.why {
            Why::BuildsOn(party) => party?.work(),
            Why::ChangedSince(party) => party.work(),
            _ => None,
        }
    }
}
