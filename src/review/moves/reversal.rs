//! Taking back a move. Another move would not do, as it could take along what was there before.

use super::apply::forget_touchers;
use crate::model::moves::ChangeOwner;
use crate::model::path::ProjectPath;
use crate::review::Journal;
use crate::review::lineage::Depth;
use crate::store::{EventKind, FileChange, FileId, LifeEvent, PERSON, StepFilter, StepId};
use anyhow::{Result, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// The owners of some files' changes, at one moment.
pub struct Owners(BTreeMap<(StepId, FileId), FileChange>);

impl Journal<'_> {
    /// Returns the present owners of the changes to some files of this checkout, under all their
    /// names.
    pub fn owners_of<'p>(&self, paths: impl Iterator<Item = &'p ProjectPath>) -> Result<Owners> {
        let checkout = self.project.id_of(&self.project.checkout);
        let mut names = BTreeSet::new();
        for path in paths {
            let lineage = self.lineage(
                &FileId {
                    path: path.clone(),
                    checkout: checkout.clone(),
                },
                Depth::All,
            )?;
            names.extend(lineage.iter().flat_map(|lineage| lineage.names()).cloned());
        }

        let mut owners = BTreeMap::new();
        for path in names {
            let steps = self.store.steps(&StepFilter {
                path: Some(path),
                ..StepFilter::default()
            })?;
            let here = steps
                .into_iter()
                .filter(|(_, step)| step.location.checkout == checkout);
            for (id, step) in here {
                for change in step.files {
                    let file = FileId {
                        path: change.path.clone(),
                        checkout: checkout.clone(),
                    };
                    owners.insert((id, file), change);
                }
            }
        }
        Ok(Owners(owners))
    }

    /// Gives the changes whose owners differ between two moments their earlier owners again.
    pub fn move_back(
        &self,
        before: &Owners,
        after: &Owners,
        [from, to]: [ChangeOwner; 2],
    ) -> Result<()> {
        let store = self.store.lock()?;
        let moved = before.0.iter().filter(|(key, file)| {
            after
                .0
                .get(key)
                .is_some_and(|later| later.owners != file.owners)
        });
        let moved: Vec<_> = moved.collect();
        let files = BTreeSet::from_iter(moved.iter().map(|((_, file), _)| file));
        let now = self.owners_of(files.iter().map(|file| &file.path))?;
        ensure!(
            moved.iter().all(|(key, _)| now
                .0
                .get(key)
                .is_some_and(|file| file.owners == after.0[key].owners)),
            "those changes have been moved again since"
        );

        forget_touchers(&store, &files)?;
        let event = LifeEvent::now(
            PERSON,
            EventKind::Moved {
                from: to,
                to: from,
                files: files.len(),
            },
        );
        store.transaction(|transaction| {
            for ((step, file), change) in &moved {
                transaction.replace_owners(*step, &file.checkout, change)?;
            }
            [from, to]
                .into_iter()
                .filter_map(ChangeOwner::work)
                .try_for_each(|work| transaction.add_event(work, &event))
        })
    }
}
