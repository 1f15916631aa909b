//! What a call does that the gate has a view on, in the order of its line.

use crate::model::effects::{Disposal, Opaque};
use crate::model::limits::Limit;
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::work::{Number, Request, Summary, Verb};
use std::collections::BTreeMap;

/// The acts of one call, and what else the hook must know of it.
#[derive(Debug, Default)]
pub struct Plan {
    pub acts: Vec<Act>,
    /// Some of it goes on after the call returns.
    pub background: bool,
    /// It runs a checker, such as tests.
    pub checks: bool,
    /// A work command runs in a folder from which it would not find the project.
    pub leaves_project: bool,
    /// It is a file tool or a patch.
    pub is_edit: bool,
    /// It runs no program but workgate.
    pub only_own_commands: bool,
    /// It runs a review command after something that may write.
    pub reviews_own_writes: bool,
}

/// One thing in a call that the rule has a view on.
#[derive(Debug)]
pub enum Act {
    Write(Target),
    Forbidden(Target, WhyForbidden),
    Overlap(Overlap),
    Loss(Loss),
    PastLimit(Limit),
    Opaque(Opaque),
    Work(WorkCommand),
    /// `workgate commit`, with the repository as its target.
    Commit(Target, Number),
    /// `workgate off`, `prune` or `uninstall`, which are the person's alone.
    PersonsCommand(&'static str),
}

/// Another session's work, with the files of its uncommitted changes that the call writes or takes.
#[derive(Debug)]
pub struct Overlap {
    pub work: Summary,
    pub files: Vec<ProjectPath>,
    /// What the call does with those changes, or `None` if it only writes to the files.
    pub disposal: Option<Disposal>,
}

/// What the call would destroy that is not its open work's.
#[derive(Debug)]
pub struct Loss {
    pub files: Vec<(ProjectPath, Lost)>,
    /// The files in which it would discard only the open work's changes, or those too.
    pub own: Vec<ProjectPath>,
    pub is_stash: bool,
    /// The name under which it is noted that this call has been refused for this loss.
    pub mark: String,
    pub was_refused: bool,
}

/// What is lost with a file. Its `Debug` text goes into a loss's stored mark.
#[derive(Clone, Debug, PartialEq)]
pub enum Lost {
    PersonsChanges,
    ChangesOf(Summary),
    UncertainChanges,
    Ignored,
    TooLarge,
    Repository,
}

impl Loss {
    /// Says whether it takes uncommitted changes, which the record has a copy of.
    pub fn takes_changes(&self) -> bool {
        self.files.iter().any(|(_, lost)| lost.is_changes())
    }
}

impl Lost {
    pub fn is_changes(&self) -> bool {
        matches!(
            self,
            Self::PersonsChanges | Self::ChangesOf(_) | Self::UncertainChanges
        )
    }
}

/// A work command in a call's line.
#[derive(Debug)]
pub struct WorkCommand {
    pub verb: Verb,
    /// What it asks for, or `None` if some of its words are not known.
    pub request: Option<Request>,
    pub timing: Timing,
}

/// Where a work command stands in its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    /// Nothing but work commands comes before it.
    Leading,
    /// It runs if what comes before it succeeds.
    Following,
    /// The hook cannot know whether it runs, or with which words.
    Unforeseen,
}

/// Why a write is the person's, whatever work is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhyForbidden {
    /// It is to workgate's config or state.
    Own,
    /// It is to workgate's config or state in another project.
    OthersOwn,
    /// It takes away the git folder, which has the record in it.
    Record,
    /// `git clean` would remove a protected file.
    Protected,
    /// It is to a file that another project protects.
    OthersProtected,
}

impl Plan {
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.acts.iter().filter_map(Act::target)
    }

    pub fn work_commands(&self) -> impl Iterator<Item = &WorkCommand> {
        self.acts.iter().filter_map(|act| match act {
            Act::Work(command) => Some(command),
            _ => None,
        })
    }

    pub fn first_opaque(&self) -> Option<&Opaque> {
        self.acts.iter().find_map(|act| match act {
            Act::Opaque(opaque) => Some(opaque),
            _ => None,
        })
    }

    /// Returns the first limit that the call is past, if there is one.
    pub fn limit(&self) -> Option<Limit> {
        self.acts.iter().find_map(Act::limit)
    }

    /// Marks as unforeseen every work command that follows one that is.
    pub fn settle_timing(&mut self) {
        let mut order_is_known = true;
        for act in &mut self.acts {
            let Act::Work(command) = act else { continue };
            order_is_known &= command.timing != Timing::Unforeseen;
            if !order_is_known {
                command.timing = Timing::Unforeseen;
            }
        }
    }

    /// Returns how many of the work commands the hook applies itself, before the call.
    ///
    /// They take effect only if they run, since the person may turn the call down. But unless the
    /// hook `will_hear` of the call again, it applies those that are sure to run, and those that
    /// the writes after them depend on.
    pub fn early_commands(&self, will_hear: bool) -> usize {
        if will_hear {
            return 0;
        }
        if self.only_own_commands && self.acts.iter().all(Act::is_work_command) {
            return self.acts.len();
        }

        let last_write = self.acts.iter().rposition(|act| !act.is_work_command());
        let (mut seen, mut early) = (0, 0);
        for (index, act) in self.acts.iter().enumerate() {
            let Act::Work(command) = act else { continue };
            seen += 1;
            let is_needed = command.verb.opens() && last_write > Some(index);
            match command.timing {
                Timing::Leading => early = seen,
                Timing::Following if is_needed => early = seen,
                Timing::Following | Timing::Unforeseen => {}
            }
        }
        early
    }
}

impl Overlap {
    /// Merges overlaps into one for each work and disposal. Of what befalls one file, the gravest
    /// stands for the rest.
    pub fn merged<'o>(overlaps: impl Iterator<Item = &'o Self>) -> Vec<Self> {
        let mut gravest = BTreeMap::new();
        for Self {
            work,
            files,
            disposal,
        } in overlaps
        {
            for file in files {
                let (_, so_far) = gravest.entry((work.id, file)).or_insert((work, *disposal));
                *so_far = (*disposal).max(*so_far);
            }
        }

        let mut merged = BTreeMap::new();
        for ((id, file), (work, disposal)) in gravest {
            let overlap = merged.entry((id, disposal)).or_insert(Self {
                work: work.clone(),
                files: Vec::new(),
                disposal,
            });
            overlap.files.push(file.clone());
        }
        merged.into_values().collect()
    }
}

impl Act {
    fn is_work_command(&self) -> bool {
        matches!(self, Self::Work(_))
    }

    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Write(target) | Self::Forbidden(target, _) | Self::Commit(target, _) => {
                Some(target)
            }
            _ => None,
        }
    }

    pub fn limit(&self) -> Option<Limit> {
        match self {
            Self::PastLimit(limit) => Some(*limit),
            _ => None,
        }
    }
}
