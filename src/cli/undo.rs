//! `workgate undo` and `workgate restore`.

use super::global_args::GlobalArgs;
use super::output::{self, Cell, DIM, PLAIN, table};
use super::pick::{self, name_of};
use super::refusal::{and_then, line, refusal, typed, workgate_line};
use super::review_args::{Restore, Undo};
use super::{FAILURE, SUCCESS, paths};
use crate::commit;
use crate::harness;
use crate::model::path::Place;
use crate::model::wording::printable;
use crate::model::work::WorkId;
use crate::repo::replace::Replacement;
use crate::review::obstacle::{Obstacle, Why};
use crate::review::rewrite::{Rewrite, WayBack};
use crate::review::{Choice, Journal, Point, RESTORE, UNDO, Work};
use crate::store::{PendingCall, StepFilter, StepId};
use crate::words::time::local_time;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeSet;
use std::path::Path;

/// The most files that the command for putting a rewrite back names. With more, it names none.
const MOST_NAMED: usize = 20;

/// The words by which a rewrite is filed and reported.
struct Wording {
    program: &'static str,
    /// The title of the work that the rewrite is filed as.
    title: String,
    done: String,
    would: String,
    nothing: String,
}

pub fn undo(global: &GlobalArgs, args: &Undo) -> Result<u8> {
    let project = global.project_with_journal()?;
    let mut choice = pick::choice(global, &args.chosen, &project)?;
    ensure!(
        !args.last || args.chosen.ids.len() < 2,
        "--last takes one work"
    );
    global.reading(&project, |journal| {
        pick::catch_up(global, journal)?;
        let mut works = pick::works(global, journal, &args.chosen.ids)?;
        if args.chosen.ids.is_empty() {
            let is_for_agent =
                !global.named_sessions().is_empty() || is_in_call(global, journal, UNDO)?;
            works = vec![journal.last_to_undo(works[0].life.id, is_for_agent)?];
        }
        journal.ensure_as_shown(&works, &choice)?;

        let ids: Vec<WorkId> = works.iter().map(|work| work.life.id).collect();
        let mut name = name_of(ids.iter().copied());
        if args.last {
            choice = journal.last_request_to_undo(&works[0], &choice)?;
            name = format!("the last request of {name}");
        }

        let rewrite = journal.plan_undo(&Vec::from_iter(&works), &choice, args.force)?;
        pick::warn_of(&rewrite.left_out);
        if !rewrite.obstacles.is_empty() {
            let heading = format!("{name} cannot be undone, so nothing was changed");
            let remedy = remedy(global, journal, args, &choice, &ids)?;
            return Err(refusal(
                journal,
                &heading,
                rewrite.obstacles.iter(),
                &remedy,
            )?);
        }

        let titles = Vec::from_iter(works.iter().map(|work| work.life.title.as_str())).join("; ");
        let wording = Wording {
            program: UNDO,
            title: format!("Undo {name}: {titles}"),
            done: format!("Undid {name}: {}", printable(&titles)),
            would: format!("Would undo {name}: {}", printable(&titles)),
            nothing: format!("the working tree has nothing of {name} to undo"),
        };
        let (status, undo) = carry_out(global, journal, &rewrite, wording, args.dry_run)?;
        if let Some(Err(fault)) =
            undo.map(|undo| journal.note_rejection(&works, &choice, &rewrite, undo))
        {
            output::warn(&printable(&format!(
                "the agent may not hear of this: {fault:#}"
            )));
        }
        Ok(status)
    })
}

pub fn restore(global: &GlobalArgs, args: &Restore) -> Result<u8> {
    let project = global.project_with_journal()?;
    let places = args.paths.iter().map(|path| {
        Ok(Place {
            path: paths::from_root(path, &project)?,
            line: None,
        })
    });
    let choice = Choice {
        places: places.collect::<Result<_>>()?,
        as_shown: global.as_shown,
        ..Choice::default()
    };
    global.reading(&project, |journal| {
        pick::catch_up(global, journal)?;
        journal.ensure_as_shown(&[], &choice)?;
        let (point, then) = match (args.at, StepId(args.before.unwrap_or_default())) {
            (Some(time), _) => (Point::At(time), local_time(time)),
            (None, step) => (Point::Before(step), format!("before step {step}")),
        };
        let rewrite = journal.plan_restore(point, &choice)?;

        let first = journal.history(&StepFilter {
            step: Some(StepId(1)),
            ..StepFilter::default()
        })?;
        if let (Some(time), [(_, first)]) = (args.at, &first[..])
            && time < first.at
            && !rewrite.replacements.is_empty()
        {
            output::warn(&format!(
                "the first step is from {}, so files go back to how they were first seen",
                local_time(first.at)
            ));
        }

        pick::warn_of(&rewrite.left_out);
        if let Some(remedy) = way_to_clear(&rewrite) {
            return Err(refusal(
                journal,
                "the files cannot be restored, so nothing was changed",
                rewrite.obstacles.iter(),
                &remedy,
            )?);
        }
        let wording = Wording {
            program: RESTORE,
            title: format!("Restore to {then}"),
            done: format!("Restored to {then}"),
            would: format!("Would restore to {then}"),
            nothing: format!("there is nothing to restore from {then}"),
        };
        Ok(carry_out(global, journal, &rewrite, wording, args.dry_run)?.0)
    })
}

/// Says whether this process may be a call's, by the session that its environment names.
fn may_be_in(global: &GlobalArgs, journal: &Journal, call: &PendingCall) -> bool {
    let harness = call.harness.as_deref().and_then(harness::named);
    let names_none = harness.is_some_and(|harness| harness.profile().session_variable.is_none());
    names_none
        || global.sessions_in(journal.store).contains(&call.session)
        || !harness::sessions_in_environment()
            .iter()
            .all(|id| journal.store.knows(id))
}

fn is_in_call(global: &GlobalArgs, journal: &Journal, program: &str) -> Result<bool> {
    journal.is_watched(program, |call| may_be_in(global, journal, call))
}

/// Applies a rewrite, or in a dry run lists it. Returns the exit status, and the work that the
/// rewrite is filed as, if it is the person's.
fn carry_out(
    global: &GlobalArgs,
    journal: &Journal,
    rewrite: &Rewrite,
    wording: Wording,
    dry_run: bool,
) -> Result<(u8, Option<WorkId>)> {
    for line in rewrite.left.lines() {
        output::warn(&format!("left {line}"));
    }
    if rewrite.replacements.is_empty() {
        bail!(if rewrite.left.is_empty() {
            wording.nothing
        } else {
            "nothing was changed".into()
        });
    }

    let mut files = table("  ", &Vec::from_iter(rewrite.replacements.iter().map(row)));
    if rewrite.worktree != journal.project.checkout {
        files += &format!("in {}\n", printable(&rewrite.worktree.to_string_lossy()));
    }
    let status = if rewrite.left.is_empty() {
        SUCCESS
    } else {
        FAILURE
    };
    if dry_run {
        return output::print(&format!("{}\n{files}", wording.would)).map(|()| (status, None));
    }

    let is_watched = is_in_call(global, journal, wording.program)?;
    let (way_back, own) =
        match journal.carry_out(rewrite, wording.program, wording.title, is_watched)? {
            WayBack::Undo(own) => (format!("workgate undo {own}"), Some(own)),
            WayBack::RestoreBefore(step) => {
                let mut words = vec!["restore".into(), "--before".into(), step.to_string()];
                if rewrite.replacements.len() <= MOST_NAMED {
                    words.push("--".into());
                    words.extend(
                        rewrite
                            .replacements
                            .iter()
                            .map(|file| typed(rewrite.worktree, &file.path)),
                    );
                }
                (printable(&line("workgate", &words)), None)
            }
        };

    if let Err(fault) = commit::unstage(journal, rewrite) {
        output::warn(&printable(&format!(
            "the index still has the change, see git status: {fault:#}"
        )));
    }
    output::print(&format!(
        "{}\n{files}To put it back, run: {way_back}",
        wording.done
    ))?;
    Ok((status, own))
}

fn row(Replacement { path, old, new, .. }: &Replacement) -> Vec<Cell> {
    let what = match (old, new) {
        (None, _) => "restored",
        (_, None) => "removed",
        _ => "changed",
    };
    vec![(DIM, what.into()), (PLAIN, path.to_string())]
}

/// Returns a command that does undo these works, having checked that by planning it.
fn remedy(
    global: &GlobalArgs,
    journal: &Journal,
    args: &Undo,
    choice: &Choice,
    asked: &[WorkId],
) -> Result<String> {
    let mut ids = BTreeSet::from_iter(asked.iter().copied());
    let mut is_forced = args.force;
    let rewrite = loop {
        let works = ids
            .iter()
            .map(|id| journal.work(*id))
            .collect::<Result<Vec<Work>>>()?;
        let choice = Choice {
            request: choice.request.filter(|_| ids.len() == 1),
            ..choice.clone()
        };
        let rewrite = journal.plan_undo(&Vec::from_iter(&works), &choice, is_forced)?;
        let count = ids.len();
        ids.extend(rewrite.obstacles.iter().filter_map(Obstacle::work));
        if ids.len() > count {
            continue;
        }
        if is_forced || !rewrite.obstacles.iter().any(yields_to_force) {
            break rewrite;
        }
        is_forced = true;
    };

    let mut flags = Vec::from_iter(is_forced.then(|| "--force".into()));
    let mut later = Vec::from_iter(ids.iter().rev().copied());
    let undo = if args.last {
        // `--last` takes one work, so those in the way go first.
        later.retain(|id| !asked.contains(id));
        let first = workgate_line(global, "undo", &later, &flags, &args.chosen);
        flags.push("--last".into());
        let own = workgate_line(global, "undo", asked, &flags, &args.chosen);
        if later.is_empty() {
            own
        } else {
            and_then(&first, &own)
        }
    } else {
        workgate_line(global, "undo", &later, &flags, &args.chosen)
    };

    Ok(match way_to_clear(&rewrite) {
        Some(remedy) => remedy,
        None if !rewrite.obstacles.is_empty() => format!(
            "To see the file's versions, and restore one, run: {}",
            line(
                "workgate",
                &[
                    "history".into(),
                    typed(rewrite.worktree, &rewrite.obstacles[0].path)
                ]
            )
        ),
        None => format!("To take those changes out too, run: {undo}"),
    })
}

fn yields_to_force(obstacle: &Obstacle) -> bool {
    matches!(obstacle.why, Why::ChangedSince(_))
}

/// Returns how to move the first thing that is in a file's way.
fn way_to_clear(rewrite: &Rewrite) -> Option<String> {
    rewrite
        .obstacles
        .iter()
        .find_map(|obstacle| way_around(obstacle, rewrite.worktree))
}

/// Returns the advice for an obstacle that can be moved, or brought back.
fn way_around(obstacle: &Obstacle, worktree: &Path) -> Option<String> {
    match &obstacle.why {
        Why::TakenOnDisk(other) => {
            let top = if other.is_within(&obstacle.path) {
                &obstacle.path
            } else {
                other
            };
            let top = typed(worktree, top);
            let command = line("mv", &[top.clone(), top + ".aside"]);
            Some(format!(
                "To move that aside, and then try again, run: {command}"
            ))
        }
        Why::InMissingSubmodule(folder) => {
            let modules = typed(worktree, &".gitmodules".into());
            let folder = typed(worktree, folder);
            let restore = ["--source=HEAD", "-SW", "--", &modules, &folder].map(String::from);
            let fill = ["--init", "--", &folder].map(String::from);
            let command = and_then(
                &line("git restore", &restore),
                &line("git submodule update", &fill),
            );
            Some(format!(
                "If it was moved, move it back with git mv. Otherwise, to bring it back, run: {command}"
            ))
        }
        Why::MovedRepository(from, to) => {
            let command = line("git mv", &[typed(worktree, to), typed(worktree, from)]);
            Some(format!(
                "To move that back, and then try again, run: {command}"
            ))
        }
        _ => None,
    }
}
