//! `workgate prune`.

use super::global_args::GlobalArgs;
use super::paths::from_root;
use super::{output, pick};
use crate::model::wording::{first_few, mebibytes};
use anyhow::Result;
use std::path::PathBuf;

pub fn prune(global: &GlobalArgs, paths: &[PathBuf]) -> Result<String> {
    let project = global.project_with_journal()?;
    let paths = paths.iter().map(|path| from_root(path, &project));
    let paths = paths.collect::<Result<Vec<_>>>()?;
    global.reading(&project, |journal| {
        if !journal.store.exists() {
            return Ok("Nothing is on record here.".into());
        }
        pick::catch_up(global, journal)?;
        let pruned = journal.prune(&paths, None)?;
        if !pruned.alike.is_empty() {
            let alike = first_few(&Vec::from_iter(pruned.alike));
            output::warn(&format!(
                "kept what is also in {alike}, uncommitted; to drop that too, name those"
            ));
        }
        if pruned.unreadable > 0 {
            output::warn(&format!(
                "left {} private to other users",
                copies(pruned.unreadable)
            ));
        }
        Ok(format!(
            "Dropped {}, {}. The copies now take {} of {}.",
            copies(pruned.copies),
            mebibytes(pruned.bytes),
            mebibytes(journal.store.size().copies),
            mebibytes(journal.config.keep_size)
        ))
    })
}

fn copies(count: usize) -> String {
    format!("{count} {}", if count == 1 { "copy" } else { "copies" })
}
