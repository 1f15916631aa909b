//! Putting the hook into harnesses' settings, taking it out, and checking that it works.
//!
//! `init` and `uninstall` only plan edits, so that a file that cannot be parsed stops them before any is touched.

mod codex_trust;
mod doctor;
mod edit;
mod entries;
mod git_exclude;
mod loaded;
mod trial;

use crate::harness::{claude, codex};
use crate::model::call::Harness;
use crate::platform;
use crate::repo::project::{self, Project};
use anyhow::{Context, Result};
pub use doctor::{Level, doctor};
pub use edit::Edit;
use edit::Settings;
use entries::Kept;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Personal,
    Shared,
    User,
}

fn settings_file(harness: Harness, reach: Reach, project: &Project) -> PathBuf {
    match (harness, reach) {
        (Harness::Claude, Reach::Personal) => project.root.join(".claude/settings.local.json"),
        (Harness::Claude, Reach::Shared) => project.checkout.join(".claude/settings.json"),
        (Harness::Claude, Reach::User) => claude::user_folder().join("settings.json"),
        (Harness::Codex, Reach::User) => codex::user_folder().join("hooks.json"),
        // A linked worktree uses the main checkout's.
        (Harness::Codex, _) => project.root.join(".codex/hooks.json"),
        (Harness::Gemini, Reach::User) => platform::path_variable("GEMINI_CLI_HOME")
            .unwrap_or(platform::home().into())
            .join(".gemini/settings.json"),
        (Harness::Gemini, _) => project.checkout.join(".gemini/settings.json"),
    }
}

pub fn is_found(harness: Harness, project: &Project) -> bool {
    let has_folder = |reach| {
        settings_file(harness, reach, project)
            .parent()
            .is_some_and(Path::is_dir)
    };
    platform::on_path(harness.word()).is_some()
        || has_folder(Reach::User)
        || has_folder(Reach::Personal)
}

/// A link on PATH outlives the versioned folder that a package manager points it to.
fn own_path() -> Result<String> {
    let program = std::env::current_exe().context("cannot tell where workgate is")?;
    let link = platform::on_path("workgate")
        .filter(|link| link.canonicalize().is_ok_and(|target| target == program));
    link.unwrap_or(program)
        .into_os_string()
        .into_string()
        .ok()
        .context("workgate's path is not UTF-8, so JSON cannot hold it")
}

/// In a linked worktree, Codex loads the main checkout's hooks only if the worktree has a `.codex/` of its own.
const CODEX_PLACEHOLDER: &str = "# Added by workgate init: Codex loads the hooks here only if this folder exists.\n/.gitignore\n";

fn codex_placeholders(project: &Project) -> Result<Vec<Edit>> {
    project::linked_worktrees(&project.root)
        .iter()
        .map(|tree| Edit::unchanged(&tree.join(".codex/.gitignore")))
        .collect()
}

/// The edits, and what the person still has to do.
pub fn init(
    harnesses: &[Harness],
    reach: Reach,
    project: &Project,
) -> Result<(Vec<Edit>, Vec<String>)> {
    let program = if reach == Reach::Shared {
        "workgate".into()
    } else {
        shell_words::quote(&own_path()?).into_owned()
    };
    let mut spellings = vec!["workgate".to_owned()];
    spellings.extend(
        Some(platform::own_command())
            .filter(|command| command != "workgate" && reach != Reach::Shared),
    );
    let (mut edits, mut advice) = (Vec::new(), Vec::new());
    let mut exclude = git_exclude::Exclude::of(&project.root)?;
    for &harness in harnesses {
        let path = settings_file(harness, reach, project);
        let mut settings = Settings::read(&path)?;
        if !entries::has_own(&settings.json) {
            edits.extend(Kept::of(&settings).record(&path)?);
        }
        entries::add(&mut settings.json, harness, &program, &spellings)
            .with_context(|| format!("{} was left as it is", path.display()))?;
        edits.push(settings.into_edit(false)?);
        if harness == Harness::Codex && reach != Reach::User {
            let lacking = codex_placeholders(project)?
                .into_iter()
                .filter(|edit| !edit.path.with_file_name("").exists());
            edits.extend(lacking.map(|edit| Edit {
                after: Some(CODEX_PLACEHOLDER.into()),
                ..edit
            }));
        }
        match reach {
            Reach::Personal if git_exclude::is_tracked(&path) => {
                advice.push(format!(
                    "{} is tracked by git and now holds a path from this machine. For entries to commit, use --shared.",
                    path.display()
                ));
            }
            Reach::Personal => exclude.iter_mut().for_each(|exclude| exclude.add(&path)),
            Reach::Shared => exclude.iter_mut().for_each(|exclude| exclude.remove(&path)),
            Reach::User => {}
        }
        advice.extend(trust_advice(harness, reach).into_iter().map(String::from));
    }
    edits.extend(exclude.map(git_exclude::Exclude::into_edit));
    advice.push("To check that the gate works, run: workgate doctor".into());
    Ok((edits, advice))
}

fn trust_advice(harness: Harness, reach: Reach) -> Vec<&'static str> {
    let codex = "Codex skips a hook that you have not trusted, without a word. \
        Start codex here, and trust the folder and the hooks when it asks (or later, with /hooks).";
    match (harness, reach) {
        (Harness::Claude, _) | (Harness::Gemini, Reach::User) => Vec::new(),
        (Harness::Codex, Reach::Personal) => vec![
            codex,
            "For Codex, run this again after you add a git worktree.",
        ],
        (Harness::Codex, _) => vec![codex],
        (Harness::Gemini, _) => {
            vec!["Gemini CLI runs a project's hooks only in a folder that you trust."]
        }
    }
}

/// With no reach named, this takes out the project's entries, or if it has none, the user's.
pub fn uninstall(
    harnesses: &[Harness],
    reach: Option<Reach>,
    project: &Project,
) -> Result<(Vec<Edit>, Vec<String>)> {
    let files = |reaches: &[Reach]| {
        let mut files: Vec<_> = harnesses
            .iter()
            .flat_map(|&it| {
                reaches
                    .iter()
                    .map(move |&reach| (it, settings_file(it, reach, project)))
            })
            .collect();
        files.dedup();
        files.retain(|(_, path)| {
            platform::read_text(path).map_or(true, |text| {
                text.is_some_and(|text| text.contains("workgate"))
            })
        });
        let read = files
            .into_iter()
            .map(|(harness, path)| Ok((harness, Settings::read(&path)?)));
        read.filter(|read| {
            read.as_ref()
                .map_or(true, |(_, settings)| entries::has_own(&settings.json))
        })
        .collect::<Result<Vec<_>>>()
    };
    let mut advice = Vec::new();
    let mut chosen = reach.map_or_else(
        || files(&[Reach::Personal, Reach::Shared]),
        |reach| files(&[reach]),
    )?;
    if reach.is_none() && chosen.is_empty() {
        chosen = files(&[Reach::User])?;
    } else if reach != Some(Reach::User)
        && files(&[Reach::User]).is_ok_and(|files| !files.is_empty())
    {
        advice
            .push("Your user settings still run the hook. To take it out there, run: workgate uninstall --user".into());
    }
    let mut edits = Vec::new();
    let mut exclude = git_exclude::Exclude::of(&project.root)?;
    for (harness, mut settings) in chosen {
        if settings.path == settings_file(Harness::Codex, Reach::Personal, project) {
            let own = codex_placeholders(project)?
                .into_iter()
                .filter(|edit| edit.before.as_deref() == Some(CODEX_PLACEHOLDER));
            edits.extend(own.map(|edit| Edit {
                after: None,
                ..edit
            }));
        }
        let (kept, forget) = Kept::recall(&settings.path)?;
        if entries::remove(&mut settings.json, &kept) && harness == Harness::Codex {
            advice.push(
                "Other Codex hooks have moved up, so Codex will ask you to trust them again."
                    .into(),
            );
        }
        exclude
            .iter_mut()
            .for_each(|exclude| exclude.remove(&settings.path));
        edits.extend([settings.into_edit(!kept.file)?].into_iter().chain(forget));
    }
    edits.extend(exclude.map(git_exclude::Exclude::into_edit));
    advice.extend(
        project
            .root
            .join(".workgate")
            .exists()
            .then(|| "The journal stays in .workgate/.".into()),
    );
    Ok((edits, advice))
}
