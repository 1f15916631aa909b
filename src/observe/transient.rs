//! A transient stash: git, or one of its hooks, takes a file's changes away and puts them back
//! within one call. If a scan falls in between, neither half is anybody's change.

use super::judge::Judge;
use super::scan::Scan;
use crate::model::path::ProjectPath;
use crate::store::{PendingChange, Store};
use anyhow::Result;
use std::collections::BTreeMap;

/// Returns the changes that wait for a call which runs git, and that a scan has found taken back.
pub fn stashes(
    scan: &Scan,
    judge: &Judge,
    store: &Store,
) -> Result<BTreeMap<ProjectPath, PendingChange>> {
    let mut stashes = BTreeMap::new();
    for claimant in &judge.claimants {
        if !(claimant.call.runs_git() && scan.has_changes()) {
            continue;
        }
        for earlier in store.changes_awaiting(&claimant.call.key)? {
            let result = scan
                .results
                .get(&earlier.file.path)
                .filter(|_| earlier.checkout == scan.id);
            if result.is_some_and(|result| result.changes == [earlier.file.change.reversed()]) {
                stashes.insert(earlier.file.path.clone(), earlier);
            }
        }
    }
    Ok(stashes)
}
