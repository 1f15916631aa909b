//! `workgate init`.

use super::file_update::{FileUpdate, Settings};
use super::git_exclude::{self, Exclude};
use super::preexisting::Preexisting;
use super::{SetupPlan, merge, places, stand_in};
use crate::harness::{Harness, HookFile, Installation, Level, Merge, OwnFile, settings};
use crate::platform;
use crate::repo::project::Project;
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Plans the updates that set up the hook for these harnesses.
pub fn init(harnesses: &[&dyn Harness], level: Level, project: &Project) -> Result<SetupPlan> {
    let program = match level {
        Level::Shared => "workgate".into(),
        Level::Personal | Level::User => own_path()?,
    };
    let mut plan = SetupPlan::default();
    let mut exclude = Exclude::of(&project.root)?;
    let installations = harnesses
        .iter()
        .flat_map(|harness| places::installations(*harness, level, project));
    for installation in installations {
        let path = installation.hook.path();
        if level == Level::Personal && has_teams_hook(&installation.hook) {
            let path = path.display();
            plan.advise(format!(
                "{path} has the team's hook, and was left as it is."
            ));
            continue;
        }
        match updates(&installation, &program, level) {
            Ok(updates) => plan.updates.extend(updates),
            Err(failure) => {
                plan.failures.push(failure);
                continue;
            }
        }

        if level == Level::Personal
            && let Some(entries) = &installation.stand_in
        {
            add_stand_ins(entries, path, &program, &mut plan);
        }

        match (level, &mut exclude) {
            (Level::Personal, _) if git_exclude::is_tracked(path) => plan.advise(format!(
                "{} is tracked by git and now holds a path from this machine. \
                 For entries to commit, use --shared.",
                path.display()
            )),
            (Level::Personal, Some(exclude)) => exclude.add(path),
            (Level::Shared, Some(exclude)) => {
                exclude.remove(path);
                plan.to_commit.push(path.into());
            }
            _ => {}
        }
        for advice in installation.advice {
            plan.advise(advice);
        }
    }
    plan.updates.extend(exclude.map(Exclude::into_update));
    plan.advise("To check that the gate works, run: workgate doctor");
    Ok(plan)
}

/// Plans the stand-in entries for the project's `hook`, and explains them if they are new.
fn add_stand_ins(entries: &Merge, hook: &Path, program: &str, plan: &mut SetupPlan) {
    match stand_in::add(entries, hook, program) {
        Ok(updates) if updates.iter().all(|update| update.before == update.after) => {}
        Ok(updates) => {
            plan.updates.extend(updates);
            let path = entries.path.display();
            plan.advise(format!("The entries in {path} act only in new worktrees of the projects where you ran init."));
        }
        Err(failure) => plan.failures.push(failure),
    }
}

/// Says whether a hook is committed and works here, and so needs no path from this machine.
fn has_teams_hook(hook: &HookFile) -> bool {
    let runs_from_path = match hook {
        HookFile::Merged(merge) => {
            Settings::read(merge).is_ok_and(|settings| merge::runs(&settings.json, "workgate"))
        }
        HookFile::Own(file) => {
            settings::read_text(&file.path).is_ok_and(|text| file.runs_from_path(&text))
        }
    };
    runs_from_path
        && platform::on_path("workgate").is_some()
        && git_exclude::is_tracked(hook.path())
}

/// Returns workgate's path. A link on PATH is preferred, as it outlives the versioned folder that a
/// package manager points it to.
fn own_path() -> Result<String> {
    let program = std::env::current_exe().context("cannot tell where workgate is")?;
    let link = platform::on_path("workgate")
        .filter(|link| link.canonicalize().ok() == program.canonicalize().ok());
    let path = link.unwrap_or(program);
    let text = path.to_str().map(String::from);
    text.context("workgate's path is not UTF-8, so JSON cannot hold it")
}

fn updates(installation: &Installation, program: &str, level: Level) -> Result<Vec<FileUpdate>> {
    let mut updates = match &installation.hook {
        HookFile::Merged(merge) => merged(merge, program, level)?,
        HookFile::Own(file) => vec![own_file(file, program)?],
    };
    for placeholder in &installation.placeholders {
        if !placeholder.path.with_file_name("").exists() {
            updates.push(own_file(placeholder, program)?);
        }
    }
    Ok(updates)
}

fn merged(merge: &Merge, program: &str, level: Level) -> Result<Vec<FileUpdate>> {
    let mut updates = Vec::new();
    let mut settings = Settings::read(merge)?;
    if !merge::has_own_entries(&settings.json) {
        updates.extend(Preexisting::in_settings(&settings, merge).note(&merge.path)?);
    }

    let mut spellings = vec!["workgate".to_owned()];
    if level != Level::Shared {
        spellings.push(platform::own_command());
        spellings.dedup();
    }
    merge::add(&mut settings.json, merge, program, &spellings)
        .with_context(|| format!("{} was left as it is", merge.path.display()))?;
    updates.push(settings.into_update()?);
    Ok(updates)
}

fn own_file(file: &OwnFile, program: &str) -> Result<FileUpdate> {
    let mut update = FileUpdate::unchanged(&file.path)?;
    ensure!(
        update.before.as_ref().is_none_or(|text| file.is_ours(text)),
        "{} is not workgate's, and was left as it is",
        file.path.display()
    );
    update.after = Some(file.running(program));
    Ok(update)
}
