//! Stand-ins: entries in the user's settings that gate the worktrees which a harness makes by
//! itself.
//!
//! They do nothing in a project that has no hook of its own. All projects share them, so a note in
//! the user's state lists those, and the last to be uninstalled takes them out.

use super::file_update::{FileUpdate, Settings};
use super::merge;
use super::preexisting::Preexisting;
use crate::harness::{Merge, settings};
use crate::model::digest;
use crate::platform;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Returns the updates that add stand-ins for the project's `hook`. A user-wide hook leaves no
/// need.
pub fn add(stand_in: &Merge, hook: &Path, program: &str) -> Result<Vec<FileUpdate>> {
    let mut settings = Settings::read(stand_in)?;
    if merge::has_hook(&settings.json) {
        return Ok(Vec::new());
    }

    let mut updates = Vec::new();
    if !merge::has_own_entries(&settings.json) {
        updates.extend(Preexisting::in_settings(&settings, stand_in).note(&stand_in.path)?);
    }
    merge::add_stand_ins(&mut settings.json, stand_in, program)
        .with_context(|| format!("{} was left as it is", stand_in.path.display()))?;
    updates.push(settings.into_update()?);
    if let Some((mut hooks, note)) = noted_hooks(stand_in)? {
        hooks.insert(hook.into());
        updates.push(noting(note, &hooks)?);
    }
    Ok(updates)
}

/// Returns the update that forgets a project's `hook`, and says whether the stand-ins can then go.
pub fn release(stand_in: &Merge, hook: &Path) -> Result<(Option<FileUpdate>, bool)> {
    let Some((mut hooks, note)) = noted_hooks(stand_in)? else {
        return Ok((None, false));
    };
    hooks.retain(|other| {
        other != hook && settings::read_text(other).is_ok_and(|text| text.contains("workgate"))
    });
    let are_there = Settings::read(stand_in)
        .is_ok_and(|found| merge::has_own_entries(&found.json) && !merge::has_hook(&found.json));
    Ok((Some(noting(note, &hooks)?), hooks.is_empty() && are_there))
}

/// Returns the hooks of the projects that use the stand-ins, and the note that lists them.
fn noted_hooks(stand_in: &Merge) -> Result<Option<(BTreeSet<PathBuf>, FileUpdate)>> {
    let Some(state) = platform::user_state() else {
        return Ok(None);
    };
    let name = digest(&[&stand_in.path.to_string_lossy()]);
    let note = FileUpdate::unchanged(&state.join(format!("setup/stand-in-{name}.json")))?;
    let hooks = serde_json::from_str(note.before.as_deref().unwrap_or_default());
    Ok(Some((hooks.unwrap_or_default(), note)))
}

fn noting(mut note: FileUpdate, hooks: &BTreeSet<PathBuf>) -> Result<FileUpdate> {
    note.after = (!hooks.is_empty()).then_some(serde_json::to_string_pretty(hooks)? + "\n");
    Ok(note)
}
