//! Giving changes another owner. No file is touched, and no step changes.

use super::work::Journal;
use crate::model::moves::{Holder, Move};
use crate::model::path::ProjectPath;
use crate::model::work::WorkId;
use crate::store::{
    Event, FileChange, FiledWrite, LifeEvent, Locked, Ownership, Session, SnapshotUpdate, StepId,
    Touchers,
};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// What a move comes to.
pub struct Moves {
    pub asked: Move,
    /// For each change, the candidate that it goes to, or else any.
    changes: BTreeMap<(StepId, ProjectPath), FiledWrite>,
    /// The works that lose or gain by it, each with the files.
    works: BTreeMap<WorkId, BTreeSet<ProjectPath>>,
}

impl Moves {
    pub fn files(&self) -> Vec<&ProjectPath> {
        Vec::from_iter(BTreeSet::from_iter(
            self.changes.keys().map(|(_, path)| path),
        ))
    }
}

impl Journal<'_> {
    /// An agent may move only the changes that its session is a candidate for. So may the person,
    /// for the work that is to get them, unless they name the files.
    pub fn plan_move(&self, asked: &Move, mover: &Session) -> Result<Moves> {
        ensure!(
            asked.from == Holder::Uncertain && asked.to != Holder::Uncertain,
            "only uncertain changes can be moved, to a work or to `me`"
        );
        let target = asked.to.work().map(|id| self.life(id)).transpose()?;
        let mut uncertain: BTreeMap<_, Vec<FiledWrite>> = BTreeMap::new();
        for write in self.store.uncertain()? {
            if let Some(step) = write.step.filter(|_| {
                asked.paths.is_empty() || asked.paths.iter().any(|path| write.path.is_within(path))
            }) {
                uncertain
                    .entry((step, write.path.clone()))
                    .or_default()
                    .push(write);
            }
        }

        let mut moves = Moves {
            asked: asked.clone(),
            changes: BTreeMap::new(),
            works: BTreeMap::new(),
        };
        for (change, candidates) in uncertain {
            let own = candidates
                .iter()
                .find(|write| target.is_some() && write.owner.work == asked.to.work());
            let is_movers = candidates
                .iter()
                .any(|write| write.owner.author.session == mover.id);
            if (mover.is_agent() && !is_movers)
                || (target.is_some() && own.is_none() && asked.paths.is_empty())
            {
                continue;
            }
            for work in candidates
                .iter()
                .filter_map(|write| write.owner.work)
                .chain(asked.to.work())
            {
                moves
                    .works
                    .entry(work)
                    .or_default()
                    .insert(change.1.clone());
            }
            moves
                .changes
                .insert(change, own.unwrap_or(&candidates[0]).clone());
        }
        ensure!(
            !moves.changes.is_empty(),
            "there is no such uncertain change to move; `workgate show` lists a work's"
        );
        Ok(moves)
    }
}

impl Moves {
    pub fn carry_out(&self, store: &Locked, mover: &Session) -> Result<()> {
        // First, as it is safe to say of any file, and a kill may come between the two.
        self.forget_touchers(store)?;
        let Move { from, to, .. } = self.asked;
        store.transaction(|transaction| {
            for ((step, path), write) in &self.changes {
                let Some(change) = write.change else { continue };
                let mut file = FileChange::unowned(path.clone(), change);
                file.owners.extend(to.work().map(|work| Ownership {
                    work: Some(work),
                    is_certain: true,
                    author: write.owner.author.clone(),
                }));
                transaction.replace_owners(*step, &write.location.checkout, &file)?;
            }
            for (work, files) in &self.works {
                transaction.add_event(
                    *work,
                    &LifeEvent::now(
                        &mover.id,
                        Event::Moved {
                            from,
                            to,
                            files: files.len(),
                        },
                    ),
                )?;
            }
            Ok(())
        })
    }

    /// The snapshot says who has touched each file, so that the hook need not ask the database.
    fn forget_touchers(&self, store: &Locked) -> Result<()> {
        let checkouts =
            BTreeSet::from_iter(self.changes.values().map(|write| &write.location.checkout));
        for checkout in checkouts {
            let (snapshot, mut update) = (store.snapshot(checkout)?, SnapshotUpdate::default());
            for path in self.files() {
                if let Some(mut entry) = snapshot.get(path) {
                    entry.touchers = Touchers::ANYBODY;
                    update.entries.insert(path.clone(), entry);
                }
            }
            store.update_snapshot(checkout, &snapshot, &update, None)?;
        }
        Ok(())
    }
}
