//! Saying why a commit or an undo cannot be made: what is in the way, where, and a command that
//! works.

use super::global_args::GlobalArgs;
use super::review_args::Chosen;
use crate::model::call::Dialect;
use crate::model::path::ProjectPath;
use crate::model::wording::{brief_title, printable};
use crate::model::work::WorkId;
use crate::platform;
use crate::repo::resolve::resolve;
use crate::review::Journal;
use crate::review::obstacle::{Obstacle, Why};
use crate::weave::Party;
use crate::words::shell;
use anyhow::{Error, Result, anyhow};
use std::collections::BTreeSet;
use std::path::Path;

const DIALECT: Dialect = Dialect::usual(platform::PATHS);
const MOST_LISTED: usize = 20;

/// Returns the error that lists the obstacles between a heading and a remedy.
pub fn refusal<'o>(
    journal: &Journal,
    heading: &str,
    obstacles: impl Iterator<Item = &'o Obstacle>,
    remedy: &str,
) -> Result<Error> {
    let mut lines = Vec::new();
    for obstacle in obstacles {
        let line = format!("  {}: {}", place(obstacle), reason(journal, &obstacle.why)?);
        if !lines.contains(&line) {
            lines.push(line);
        }
        if lines.len() > MOST_LISTED {
            lines[MOST_LISTED] = "  and more".into();
            break;
        }
    }
    Ok(anyhow!("{heading}:\n{}\n{remedy}", lines.join("\n")))
}

fn place(Obstacle { path, lines, .. }: &Obstacle) -> String {
    let path = shown(path);
    match lines.len() {
        0 => path,
        1 => format!("{path}:{}", lines.start),
        _ => format!("{path}:{}-{}", lines.start, lines.end - 1),
    }
}

fn reason(journal: &Journal, why: &Why) -> Result<String> {
    Ok(match why {
        Why::BuildsOn(Some(Party::Work(id))) => {
            format!("it builds on {}, which is not committed", named(journal, *id)?)
        }
        Why::BuildsOn(Some(Party::Person)) => {
            "it builds on a change of yours that is not committed".into()
        }
        Why::BuildsOn(Some(Party::Unknown)) => {
            "it builds on an uncertain or unfiled change that is not committed (`workgate move` gives it an owner)".into()
        }
        Why::BuildsOn(Some(Party::Git) | None) => {
            "the work found these lines otherwise than git has them".into()
        }
        Why::ChangedSince(Party::Work(id)) => format!("{} has built on it since", named(journal, *id)?),
        Why::ChangedSince(Party::Person) => "you have changed it since".into(),
        Why::ChangedSince(Party::Git) => {
            "git has changed it since, as in a pull or a switch".into()
        }
        Why::ChangedSince(Party::Unknown) => {
            "an uncertain or unfiled change has built on it since (`workgate move` gives it an owner)".into()
        }
        Why::StagedOtherwise => "a staged change conflicts with it".into(),
        Why::Missing(why) => why.to_string(),
        Why::TakenInGit(other) => format!("git has {} in its way", shown(other)),
        Why::TakenOnDisk(other) => format!("{} is in its way", shown(other)),
        Why::InMissingSubmodule(folder) => format!(
            "it belongs in the submodule {}, which is not there",
            shown(folder)
        ),
        Why::MovedRepository(_, top) => {
            format!("it moved along with the repository {}", shown(top))
        }
    })
}

/// Returns a work's number and brief title.
fn named(journal: &Journal, id: WorkId) -> Result<String> {
    Ok(format!(
        "work {id} {}",
        brief_title(&journal.life(id)?.title)
    ))
}

fn shown(path: &ProjectPath) -> String {
    printable(&path.to_str_lossy())
}

/// Spells a `workgate` command for other works, but with the same places and project as were given.
pub fn workgate_line(
    global: &GlobalArgs,
    verb: &str,
    works: &[WorkId],
    flags: &[String],
    chosen: &Chosen,
) -> String {
    let mut words: Vec<String> = [verb.into()]
        .into_iter()
        .chain(works.iter().map(WorkId::to_string))
        .collect();
    words.extend(flags.iter().cloned());
    words.extend(chosen.uncertain.then(|| "--uncertain".into()));
    if let Some(project) = &global.project {
        words.extend(["--project".into(), project.to_string_lossy().into_owned()]);
    }
    words.extend((!chosen.places.is_empty()).then(|| "--".into()));
    words.extend(
        chosen
            .places
            .iter()
            .map(|place| place.to_string_lossy().into_owned()),
    );
    line("workgate", &words)
}

/// Spells a git command for some files of the repository whose top this is.
pub fn git_line(
    top: &Path,
    words: &[&str],
    worktree: &Path,
    files: &BTreeSet<&ProjectPath>,
) -> String {
    let is_elsewhere = resolve(&platform::working_folder()) != top;
    let folder = is_elsewhere.then(|| ["-C".into(), top.to_string_lossy().into_owned()]);
    let paths = files.iter().map(|path| typed_in(top, worktree, path));
    let words = words.iter().chain(&["--"]).map(ToString::to_string);
    line(
        "git",
        &Vec::from_iter(folder.into_iter().flatten().chain(words).chain(paths)),
    )
}

/// Spells a command. Flags go as they are, since PowerShell would have them quoted.
pub fn line(program: &str, words: &[String]) -> String {
    let spelled = words.iter().map(|word| {
        if is_flag(word) {
            word.clone()
        } else {
            shell::arguments(DIALECT, std::slice::from_ref(word))
        }
    });
    format!("{program} {}", Vec::from_iter(spelled).join(" "))
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.chars().all(|c| c == '-' || c.is_ascii_alphabetic())
}

pub fn and_then(first: &str, second: &str) -> String {
    shell::and_then(DIALECT, first, second)
}

/// Returns a file's path as it can be typed in the working folder.
pub fn typed(worktree: &Path, path: &ProjectPath) -> String {
    typed_in(&resolve(&platform::working_folder()), worktree, path)
}

fn typed_in(folder: &Path, worktree: &Path, path: &ProjectPath) -> String {
    let file = worktree.join(platform::native(path));
    let typed = file.strip_prefix(folder).unwrap_or(&file).to_string_lossy();
    if typed.starts_with(['-', ':']) {
        format!("./{typed}")
    } else {
        typed.into_owned()
    }
}
