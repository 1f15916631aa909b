//! Reading a long record on every core. Each thread has a journal of its own.

use super::work::Journal;
use crate::store::Store;
use anyhow::Result;
use std::{panic, thread};

/// A thread is not worth starting for fewer.
const LEAST_FOR_A_THREAD: usize = 50;
const MOST_THREADS: usize = 8;

impl Journal<'_> {
    /// What `read` gives for each item, in their order.
    pub fn read_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        read: impl Fn(&Journal, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let read_all = |journal: &Journal, items: &[I]| -> Result<Vec<T>> {
            items.iter().map(|item| read(journal, item)).collect()
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = items.len().div_ceil(cores.min(MOST_THREADS));
        let mut shares = items.chunks(share.max(LEAST_FOR_A_THREAD));
        let own_share = shares.next().unwrap_or_default();

        let (project, config, deadline) = (self.project, self.config, self.deadline);
        let git_log = self.git_log;
        let unrecorded = &self.unrecorded.borrow().clone();
        let help = |items| {
            let store = Store::of(project);
            let journal = Journal {
                git_log,
                deadline,
                ..Journal::open(&store, project, config)
            };
            journal.unrecorded.replace(unrecorded.clone());
            let found = read_all(&journal, items)?;
            drop(journal);
            anyhow::Ok((found, store.into_damage()))
        };
        thread::scope(|scope| {
            let helpers: Vec<_> = shares.map(|it| scope.spawn(move || help(it))).collect();
            let mut all = read_all(self, own_share)?;
            for helper in helpers {
                let ended = helper.join();
                let (found, damage) = ended.unwrap_or_else(|it| panic::resume_unwind(it))?;
                all.extend(found);
                self.store.add_damage(damage);
            }
            Ok(all)
        })
    }
}
