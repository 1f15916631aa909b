//! Writing a move's new owners.

use super::Moves;
use crate::model::moves::ChangeOwner;
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::model::work::WorkId;
use crate::review::Journal;
use crate::store::{
    self, Author, EventKind, FileChange, FileId, LifeEvent, Locked, Ownership, PERSON,
    SnapshotUpdate, StepFilter, Touchers,
};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// The program that a change of the person's is put down to, once it is a work's.
const BY_HAND: &str = "by hand";

impl Journal<'_> {
    /// Gives the changes to a work, or with none, to the person, in one transaction.
    pub fn carry_out_move(
        &self,
        store: &Locked,
        moves: &Moves,
        to: Option<WorkId>,
        mover: &str,
    ) -> Result<()> {
        let mut refiled = Vec::new();
        let mut works: BTreeMap<WorkId, BTreeSet<&ProjectPath>> = BTreeMap::new();
        for of_step in Vec::from_iter(&moves.parts).chunk_by(|(one, _), (next, _)| one.0 == next.0)
        {
            let (&(id, _), _) = of_step[0];
            let filter = StepFilter {
                step: Some(id),
                ..StepFilter::default()
            };
            let Some((_, step)) = self.store.steps(&filter)?.pop() else {
                continue;
            };
            for ((_, file), parts) in of_step {
                let Ok(place) = step
                    .files
                    .binary_search_by(|change| change.path.cmp(&file.path))
                else {
                    continue;
                };
                let change = &step.files[place];
                let losers = change
                    .owners
                    .iter()
                    .filter(|owner| !owner.is_certain)
                    .filter_map(|owner| owner.work);
                for work in losers.filter(|_| moves.from == ChangeOwner::Uncertain) {
                    works.entry(work).or_default().insert(&file.path);
                }
                self.keep_versions(file, parts)?;
                refiled.push((id, file, refile(change, parts, moves.from, to)));
            }
        }
        for work in moves.from.work().into_iter().chain(to) {
            works.insert(work, moves.files().into_iter().collect());
        }

        // First, as it is safe to say of any file, and a kill may come between the two.
        forget_touchers(store, &moves.parts.keys().map(|(_, file)| file).collect())?;
        store.transaction(|transaction| {
            store.count_copies(transaction)?;
            for (step, file, change) in &refiled {
                transaction.replace_owners(*step, &file.checkout, change)?;
            }
            if let ChangeOwner::Work(from) = moves.from {
                moves
                    .listed
                    .iter()
                    .try_for_each(|path| transaction.move_listed(path, from, to))?;
            }
            for (work, files) in &works {
                let event = EventKind::Moved {
                    from: moves.from,
                    to: to.map_or(ChangeOwner::Person, ChangeOwner::Work),
                    files: files.len(),
                };
                transaction.add_event(*work, &LifeEvent::now(mover, event))?;
            }
            Ok(())
        })?;
        store.end_copying();
        Ok(())
    }

    /// Copies the versions that were put together to split a change.
    fn keep_versions(&self, file: &FileId, parts: &[Change]) -> Result<()> {
        let original = self
            .contents
            .checkout(self.contents.worktree(&file.checkout))
            .file(&file.path);
        for part in parts {
            if let Some((id, bytes)) = part
                .after
                .id()
                .and_then(|id| Some((id, self.contents.remembered(id)?)))
            {
                self.store.keep(id, &bytes, part.before.id(), &original)?;
            }
        }
        Ok(())
    }
}

/// Returns a change with the owners that it has once some parts of it are moved.
fn refile(
    file: &FileChange,
    moved: &[Change],
    from: ChangeOwner,
    to: Option<WorkId>,
) -> FileChange {
    let mut parts: Vec<(Change, Vec<Ownership>)> = Vec::new();
    for (change, owners) in store::parts(
        file.change,
        file.owners.iter().map(|owner| (owner.part, owner.clone())),
    ) {
        let pieces = match moved.iter().find(|moved| moved.before == change.before) {
            Some(&first) => {
                let rest = Change {
                    before: first.after,
                    ..change
                };
                vec![(first, new_owners(&owners, from, to)), (rest, owners)]
            }
            None => vec![(change, owners)],
        };
        let changed = pieces
            .into_iter()
            .filter(|(piece, _)| piece.before != piece.after);
        for (piece, mut owners) in changed {
            owners.iter_mut().for_each(|owner| owner.part = None);
            match parts.last_mut() {
                Some((last, same)) if *same == owners => last.after = piece.after,
                _ => parts.push((piece, owners)),
            }
        }
    }

    let owners = parts.into_iter().flat_map(|(part, owners)| {
        let part = Some(part).filter(|part| *part != file.change);
        owners
            .into_iter()
            .map(move |owner| Ownership { part, ..owner })
    });
    FileChange {
        owners: owners.collect(),
        ..FileChange::unowned(file.path.clone(), file.change)
    }
}

/// Returns the owners that a part has once it is moved.
fn new_owners(owners: &[Ownership], from: ChangeOwner, to: Option<WorkId>) -> Vec<Ownership> {
    let (own, others): (Vec<_>, Vec<_>) = owners
        .iter()
        .cloned()
        .partition(|owner| owner.work == from.work().or(to));
    // A work that was only a candidate hands on no more than that.
    if from.work().is_some() && owners.iter().any(|owner| !owner.is_certain) {
        let is_new = to.is_some() && others.iter().all(|other| other.work != to);
        let handed_on = own
            .into_iter()
            .filter(|_| is_new)
            .map(|owner| Ownership { work: to, ..owner });
        return handed_on.chain(others.iter().cloned()).collect();
    }

    let author = own
        .into_iter()
        .chain(others)
        .next()
        .map_or_else(by_hand, |owner| owner.author);
    Vec::from_iter(to.map(|_| Ownership {
        work: to,
        is_certain: true,
        author,
        part: None,
    }))
}

/// Returns the author of a change that the person made by hand.
fn by_hand() -> Author {
    Author {
        session: PERSON.into(),
        program: BY_HAND.into(),
        ..Author::default()
    }
}

/// Marks some files in the snapshot as touched by anybody. The snapshot says who has touched each
/// file, so that the hook need not ask the database.
pub fn forget_touchers(store: &Locked, files: &BTreeSet<&FileId>) -> Result<()> {
    for checkout in BTreeSet::from_iter(files.iter().map(|file| &file.checkout)) {
        let snapshot = store.snapshot(checkout)?;
        let mut update = SnapshotUpdate::default();
        for file in files.iter().filter(|file| file.checkout == *checkout) {
            if let Some(mut entry) = snapshot.get(&file.path) {
                entry.touchers = Touchers::ANYBODY;
                update.entries.insert(file.path.clone(), entry);
            }
        }
        store.update_snapshot(checkout, &snapshot, &update, None)?;
    }
    Ok(())
}
