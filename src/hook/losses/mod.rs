//! The guard: what a call would destroy that is not its open work's.
//!
//! Such a call is refused once. That costs a turn, so the agent's own changes and build output are
//! never asked about, and a call that destroys nothing is not examined at all.

mod discards;
mod no_copy;

pub use no_copy::may_destroy;

use super::Context;
use crate::classify::workgate::{Chosen, Restoring};
use crate::model::digest;
use crate::model::effects::{Changes, Disposal, Take};
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::Text;
use crate::model::work::{Request, WorkId};
use crate::policy::plan::{Act, Loss, Lost, Plan};
use crate::review::Journal;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The time for finding losses. What is not found by then goes unsaid.
const TIME: Duration = Duration::from_secs(1);
/// The most files that a refusal needs.
const ENOUGH: usize = 50;

/// A part of a call that may destroy something.
pub enum Hazard {
    Take(Take),
    /// A write that deletes or overwrites.
    Write(Target),
    /// `workgate restore`, with the folder that it runs in.
    Restore(Restoring, Text),
    /// `workgate undo --force`, with the folder that it runs in.
    ForcedUndo(Chosen, Text),
}

/// Collects what one call's hazards would destroy.
struct Guard<'c> {
    context: &'c Context<'c>,
    /// The work that is open, and any that the call resumes.
    own_works: Vec<WorkId>,
    scanned: BTreeSet<PathBuf>,
    lost: Vec<(ProjectPath, Lost)>,
    /// The files in which the call's own works would lose changes.
    own: BTreeSet<ProjectPath>,
    /// The versions of the changed files that are lost, since a later change is asked about again.
    versions: Vec<String>,
    forbidden: Vec<Act>,
}

/// Adds to a plan what its hazards would destroy, and the writes that they make forbidden.
pub fn add_to(plan: &mut Plan, hazards: Vec<Hazard>, context: &Context) {
    let Context {
        call,
        store,
        config,
        ..
    } = context;
    let session = store.session(&call.session).unwrap_or_default();
    let resumed = plan
        .work_commands()
        .filter_map(|command| match command.request {
            Some(Request::Resume { id }) => Some(id),
            _ => None,
        });
    let open = session.work_of(call.agent.as_deref()).map(|work| work.id);
    let mut guard = Guard {
        context,
        own_works: open.into_iter().chain(resumed).collect(),
        scanned: BTreeSet::new(),
        lost: Vec::new(),
        own: BTreeSet::new(),
        versions: Vec::new(),
        forbidden: Vec::new(),
    };

    let mut saved = Saved::default();
    let mut is_stash = false;
    for hazard in &hazards {
        // A fault in the record is no reason to stand in the call's way.
        let _: Result<()> = match hazard {
            Hazard::Take(take) if take.disposal == Disposal::Discarded && !saved.covers(take) => {
                guard.take(take)
            }
            Hazard::Take(take) => {
                saved.note(take);
                let is_refused = take.disposal == Disposal::Stashed && config.refuses_overlap();
                is_stash |= is_refused;
                if is_refused { guard.take(take) } else { Ok(()) }
            }
            Hazard::Write(target) => guard.write(target),
            Hazard::Restore(asked, folder) => guard.restore(asked, folder),
            Hazard::ForcedUndo(chosen, folder) => guard.forced_undo(chosen, folder),
        };
    }

    plan.acts.append(&mut guard.forbidden);
    if !guard.lost.is_empty() {
        let what = format!(
            "loss {:?} {open:?} {:?} {:?}",
            call.agent, guard.lost, guard.versions
        );
        let mark = digest(&[&call.session, &call.gist, &what]);
        plan.acts.push(Act::Loss(Loss {
            files: guard.lost,
            own: guard.own.into_iter().collect(),
            is_stash,
            was_refused: store.is_marked_as_told(&mark),
            mark,
        }));
    }
}

/// What the line has stashed or committed so far, which a discard after that cannot lose.
#[derive(Default)]
struct Saved {
    is_all_staged: bool,
    tracked: bool,
    untracked: bool,
}

impl Saved {
    fn note(&mut self, take: &Take) {
        let is_whole = take.left_out.is_empty()
            && take
                .paths
                .iter()
                .all(|path| path.folded() == take.folder.folded());
        match (take.disposal, take.changes) {
            _ if !is_whole => {}
            (Disposal::Staged, changes) => self.is_all_staged |= changes == Changes::All,
            (_, Changes::Staged) if !self.is_all_staged => {}
            (Disposal::Stashed | Disposal::Committed, changes) => {
                self.tracked = true;
                self.untracked |= self.is_all_staged || changes == Changes::All;
            }
            _ => {}
        }
    }

    /// Says whether all that a discard would take has been saved.
    fn covers(&self, take: &Take) -> bool {
        match take.changes {
            Changes::Tracked | Changes::Staged | Changes::Unstaged => self.tracked,
            Changes::Untracked | Changes::UntrackedAmongTracked => self.untracked,
            Changes::All
            | Changes::Ignored
            | Changes::Repositories
            | Changes::InSubmodules { .. } => false,
        }
    }
}

impl<'c> Guard<'c> {
    /// Returns the journal, once it has what is in a checkout now.
    fn caught_up(&mut self, checkout: &Path) -> Result<Journal<'c>> {
        if self.scanned.insert(checkout.into()) {
            self.context.observer().scan_for_verdict(checkout)?;
        }
        Ok(self.journal())
    }

    fn journal(&self) -> Journal<'c> {
        let Context {
            store,
            project,
            config,
            ..
        } = self.context;
        Journal::open(store, project, config).within(TIME)
    }

    fn lose(&mut self, path: &ProjectPath, lost: Lost) {
        let entry = (path.clone(), lost);
        if !self.lost.contains(&entry) {
            self.lost.push(entry);
        }
    }
}
