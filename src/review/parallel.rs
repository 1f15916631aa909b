//! Reading a long record on every core. Each thread has a journal of its own.

use super::work::Journal;
use crate::store::Store;
use anyhow::Result;
use std::{panic, thread};

/// The fewest items for which a thread is worth starting.
const LEAST_FOR_A_THREAD: usize = 50;
const MOST_THREADS: usize = 8;

impl Journal<'_> {
    /// Returns what `read` gives for each item, in their order. Many items are shared among
    /// threads.
    pub fn read_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        read: impl Fn(&Journal, &I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = items.len().div_ceil(cores.min(MOST_THREADS));
        let mut shares = items.chunks(share.max(LEAST_FOR_A_THREAD));
        let own_share = shares.next().unwrap_or_default();

        let project = self.project;
        let config = self.config;
        let deadline = self.deadline;
        let git_log = self.git_log;
        let unrecorded = &self.unrecorded.borrow().clone();
        let read_on_thread = |items| {
            let store = Store::of(project);
            let journal = Journal {
                git_log,
                deadline,
                ..Journal::open(&store, project, config)
            };
            journal.unrecorded.replace(unrecorded.clone());
            let found = read_all(&journal, items, &read)?;
            drop(journal);
            anyhow::Ok((found, store.into_damage()))
        };
        thread::scope(|scope| {
            let threads: Vec<_> = shares
                .map(|share| scope.spawn(move || read_on_thread(share)))
                .collect();
            let mut all = read_all(self, own_share, &read)?;
            for thread in threads {
                let ended = thread.join();
                let (found, damage) =
                    ended.unwrap_or_else(|payload| panic::resume_unwind(payload))?;
                all.extend(found);
                self.store.add_damage(damage);
            }
            Ok(all)
        })
    }
}

fn read_all<I, T>(
    journal: &Journal,
    items: &[I],
    read: impl Fn(&Journal, &I) -> Result<T>,
) -> Result<Vec<T>> {
    items.iter().map(|item| read(journal, item)).collect()
}
