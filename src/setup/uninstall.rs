//! `workgate uninstall`.

use super::file_update::{FileUpdate, NO_SETTINGS, Settings};
use super::git_exclude::{self, Exclude};
use super::preexisting::Preexisting;
use super::{SetupPlan, merge, places, stand_in};
use crate::harness::{Check, Harness, HookFile, Installation, Level, Merge};
use crate::repo::project::Project;
use anyhow::{Error, Result};
use std::collections::HashSet;

const TOOK_USERS: &str = "This project has no hook of its own, so that is your user-wide hook, \
    which gates every project. To put it back, run: workgate init --user";
const LEFT_USERS: &str = "Your user settings still run the hook. \
    To take it out there, run: workgate uninstall --user";

/// Plans the updates that take the hook out. With no level named, that is the project's hooks, or
/// if it has none, the user's.
pub fn uninstall(
    harnesses: &[&dyn Harness],
    level: Option<Level>,
    project: &Project,
) -> Result<SetupPlan> {
    let mut plan = SetupPlan::default();
    let levels = level.map_or(vec![Level::Personal, Level::Shared], |level| vec![level]);
    let mut chosen = installed(harnesses, &levels, project, &mut plan.failures);
    if level.is_none() && chosen.is_empty() && plan.failures.is_empty() {
        chosen = installed(harnesses, &[Level::User], project, &mut plan.failures);
        if !chosen.is_empty() {
            plan.advise(TOOK_USERS);
        }
    } else if level != Some(Level::User)
        && !installed(harnesses, &[Level::User], project, &mut Vec::new()).is_empty()
    {
        plan.advise(LEFT_USERS);
    }

    let mut exclude = Exclude::of(&project.root)?;
    for installation in &chosen {
        if let Err(failure) = remove(installation, &mut plan) {
            plan.failures.push(failure);
            continue;
        }
        let path = installation.hook.path();
        if let Some(exclude) = &mut exclude {
            exclude.remove(path);
        }
        if git_exclude::is_tracked(path) {
            let path = path.display();
            plan.advise(format!(
                "{path} is tracked by git, so committing this takes the hook from everyone."
            ));
        }
    }
    plan.updates.extend(exclude.map(Exclude::into_update));

    for harness in harnesses {
        mention_hooks_elsewhere(*harness, project, &mut plan);
    }
    let state = project.state_folder();
    if state.exists() {
        plan.advise(format!("The journal stays in {}.", state.display()));
    }
    Ok(plan)
}

/// Returns the installations that are there. Two levels may share a file, which then counts once.
fn installed(
    harnesses: &[&dyn Harness],
    levels: &[Level],
    project: &Project,
    failures: &mut Vec<Error>,
) -> Vec<Installation> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for harness in harnesses {
        let installations = levels
            .iter()
            .flat_map(|&level| places::installations(*harness, level, project));
        for installation in installations {
            if !seen.insert(installation.hook.path().to_owned()) {
                continue;
            }
            match is_there(&installation.hook) {
                Ok(true) => found.push(installation),
                Ok(false) => {}
                Err(failure) => failures.push(failure),
            }
        }
    }
    found
}

/// Tells the person of the hooks that `init` never writes: a plugin's, or one in a file of another
/// kind.
fn mention_hooks_elsewhere(harness: &dyn Harness, project: &Project, plan: &mut SetupPlan) {
    let levels = [Level::Personal, Level::Shared, Level::User];
    let ours = levels.map(|level| harness.installation(level, project));
    for check in harness.examine(project, &project.checkout) {
        let Check::Try(trial) = check else { continue };
        if ours
            .iter()
            .all(|installation| Some(installation.hook.path()) != trial.file.as_deref())
        {
            let title = harness.profile().title;
            let hook = trial.name();
            plan.advise(format!(
                "{title} still has {hook}, which you must take out yourself."
            ));
        }
    }
}

fn is_there(hook: &HookFile) -> Result<bool> {
    let text = FileUpdate::unchanged(hook.path())?
        .before
        .unwrap_or_default();
    Ok(match hook {
        HookFile::Own(file) => file.is_ours(&text),
        // A file that never mentions us need not be valid.
        HookFile::Merged(_) if !text.contains("workgate") => false,
        HookFile::Merged(merge) => merge::has_hook(&Settings::read(merge)?.json),
    })
}

fn remove(installation: &Installation, plan: &mut SetupPlan) -> Result<()> {
    for placeholder in &installation.placeholders {
        let update = FileUpdate::unchanged(&placeholder.path)?;
        if update.before.as_ref() == Some(&placeholder.text) {
            plan.updates.push(update.removing());
        }
    }
    match &installation.hook {
        HookFile::Own(file) => plan
            .updates
            .push(FileUpdate::unchanged(&file.path)?.removing()),
        HookFile::Merged(merge) => unmerge(merge, installation.if_others_move, plan)?,
    }
    if let Some(entries) = &installation.stand_in {
        let (forget, are_unused) = stand_in::release(entries, installation.hook.path())?;
        plan.updates.extend(forget);
        if are_unused {
            unmerge(entries, installation.if_others_move, plan)?;
        }
    }
    Ok(())
}

/// Plans the removal of our entries from a settings file, and of the file if `init` made it.
fn unmerge(merge: &Merge, if_others_move: Option<&str>, plan: &mut SetupPlan) -> Result<()> {
    let mut settings = Settings::read(merge)?;
    let (before, forget) = Preexisting::recall(&merge.path)?;
    let others_moved = merge::remove(&mut settings.json, merge, &before);
    if let Some(advice) = if_others_move.filter(|_| others_moved) {
        plan.advise(advice);
    }

    let mut update = settings.into_update()?;
    let is_empty = update
        .after
        .as_deref()
        .is_some_and(|text| text.trim() == NO_SETTINGS.trim());
    let was_made_by_init = is_empty && !before.empty_file && !merge.path.is_symlink();
    update.after = update.after.filter(|_| !was_made_by_init);
    before.restore(&mut update);
    plan.updates.push(update);
    plan.updates.extend(forget);
    Ok(())
}
