//! `workgate init`.

use super::file_update::{FileUpdate, Settings};
use super::git_exclude::{self, Exclude};
use super::preexisting::Preexisting;
use super::{SetupPlan, merge, places, stand_in};
use crate::harness::{Harness, HookFile, Installation, Level, Merge, OwnFile, settings};
use crate::platform;
use crate::repo::project::Project;
use anyhow::{Context, Result, ensure};

pub fn init(harnesses: &[&dyn Harness], level: Level, project: &Project) -> Result<SetupPlan> {
    let program = match level {
        Level::Shared => "workgate".into(),
        Level::Personal | Level::User => own_path()?,
    };
    let mut plan = SetupPlan::default();
    let mut exclude = Exclude::of(&project.root)?;
    let installations = |harness: &&dyn Harness| places::installations(*harness, level, project);
    for installation in harnesses.iter().flat_map(installations) {
        let path = installation.hook.path();
        if level == Level::Personal && has_teams_hook(&installation.hook) {
            let path = path.display();
            plan.advise(format!(
                "{path} has the team's hook, and was left as it is."
            ));
            continue;
        }
        match edits(&installation, &program, level) {
            Ok(edits) => plan.edits.extend(edits),
            Err(failure) => {
                plan.failures.push(failure);
                continue;
            }
        }

        if let Some(entries) = installation
            .stand_in
            .as_ref()
            .filter(|_| level == Level::Personal)
        {
            match stand_in::add(entries, path, &program) {
                Ok(edits) if edits.iter().all(|edit| edit.before == edit.after) => {}
                Ok(edits) => {
                    plan.edits.extend(edits);
                    let path = entries.path.display();
                    plan.advise(format!("The entries in {path} act only in new worktrees of the projects where you ran init."));
                }
                Err(failure) => plan.failures.push(failure),
            }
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
    plan.edits.extend(exclude.map(Exclude::into_edit));
    plan.advise("To check that the gate works, run: workgate doctor");
    Ok(plan)
}

/// A committed hook that works here needs no path from this machine.
fn has_teams_hook(hook: &HookFile) -> bool {
    let runs_from_path = match hook {
        HookFile::Merged(merge) => {
            Settings::read(merge).is_ok_and(|it| merge::runs(&it.json, "workgate"))
        }
        HookFile::Own(file) => {
            settings::read_text(&file.path).is_ok_and(|it| file.runs_from_path(&it))
        }
    };
    runs_from_path
        && platform::on_path("workgate").is_some()
        && git_exclude::is_tracked(hook.path())
}

/// A link on PATH outlives the versioned folder that a package manager points it to.
fn own_path() -> Result<String> {
    let program = std::env::current_exe().context("cannot tell where workgate is")?;
    let link = platform::on_path("workgate")
        .filter(|link| link.canonicalize().ok() == program.canonicalize().ok());
    let path = link.unwrap_or(program);
    let text = path.to_str().map(String::from);
    text.context("workgate's path is not UTF-8, so JSON cannot hold it")
}

fn edits(installation: &Installation, program: &str, level: Level) -> Result<Vec<FileUpdate>> {
    let mut edits = match &installation.hook {
        HookFile::Merged(merge) => merged(merge, program, level)?,
        HookFile::Own(file) => vec![own_file(file, program)?],
    };
    for placeholder in &installation.placeholders {
        if !placeholder.path.with_file_name("").exists() {
            edits.push(own_file(placeholder, program)?);
        }
    }
    Ok(edits)
}

fn merged(merge: &Merge, program: &str, level: Level) -> Result<Vec<FileUpdate>> {
    let mut edits = Vec::new();
    let mut settings = Settings::read(merge)?;
    if !merge::has_own_entries(&settings.json) {
        edits.extend(Preexisting::in_settings(&settings, merge).note(&merge.path)?);
    }
    let mut spellings = vec!["workgate".to_owned()];
    if level != Level::Shared {
        spellings.push(platform::own_command());
        spellings.dedup();
    }
    merge::add(&mut settings.json, merge, program, &spellings)
        .with_context(|| format!("{} was left as it is", merge.path.display()))?;
    edits.push(settings.into_edit()?);
    Ok(edits)
}

fn own_file(file: &OwnFile, program: &str) -> Result<FileUpdate> {
    let mut edit = FileUpdate::unchanged(&file.path)?;
    ensure!(
        edit.before.as_ref().is_none_or(|text| file.is_ours(text)),
        "{} is not workgate's, and was left as it is",
        file.path.display()
    );
    edit.after = Some(file.running(program));
    Ok(edit)
}
