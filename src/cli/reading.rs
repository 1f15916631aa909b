//! `workgate log` and `workgate show`.

use super::args::Format;
use super::output::{self, BOLD, Cell, DIM, GOOD, NOTABLE, PLAIN, local_time, paint, table};
use super::place::Place;
use crate::model::wording::{counted, printable};
use crate::model::work::WorkId;
use crate::repo::config;
use crate::repo::project::{self, Project};
use crate::store::{Change, Event, Journal, Shape, State, Switch, Work};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub fn log(place: &Place, path: Option<&Path>, format: Format) -> Result<String> {
    let project = place.project()?;
    let (config, journal) = (
        config::load_strictly(&project.root)?,
        Journal::of(&project.root),
    );
    let wanted = path.map(|path| from_root(path, &project)).transpose()?;
    let mut works: Vec<Work> = journal
        .work_ids()
        .into_iter()
        .map(|id| journal.work(id, config.idle))
        .collect::<Result<_>>()?;
    works.retain(|work| {
        wanted.as_ref().is_none_or(|wanted| {
            work.files
                .iter()
                .any(|file| Path::new(file).starts_with(wanted))
        })
    });
    let switches = if path.is_none() {
        journal.switches()?
    } else {
        Vec::new()
    };
    output::warn_of_damage(&journal);
    if format.json {
        return output::json(&works);
    }
    let work_rows = works.iter().map(|work| (work.started, work_row(work)));
    let mut rows: Vec<_> = work_rows
        .chain(
            switches
                .iter()
                .map(|switch| (Some(switch.at), switch_row(switch))),
        )
        .collect();
    rows.sort_by_key(|(time, _)| std::cmp::Reverse(*time));
    Ok(match path {
        _ if !rows.is_empty() => table(
            "",
            &rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>(),
        ),
        Some(path) => format!("No work changed {}.", printable(&path.to_string_lossy())),
        None => "The journal is empty.".into(),
    })
}

/// A path is relative to the working folder, or from outside the project, to its root.
fn from_root(path: &Path, project: &Project) -> Result<PathBuf> {
    let inside = |path: &Path| {
        let resolved = path.file_name().map_or_else(
            || project::resolve(path),
            |name| project::resolve(&path.with_file_name("")).join(name),
        );
        Some(
            resolved
                .strip_prefix(project.checkout_of(&resolved)?)
                .ok()?
                .to_owned(),
        )
    };
    inside(path)
        .or_else(|| inside(&project.root.join(path)))
        .with_context(|| format!("{} is outside the project", path.display()))
}

fn state(work: &Work) -> Cell {
    match work.state {
        State::Open => (GOOD, "open".into()),
        State::Parked => (NOTABLE, "parked".into()),
        State::Ended => (DIM, "ended".into()),
    }
}

fn work_row(work: &Work) -> Vec<Cell> {
    let started = work.started.map(local_time).unwrap_or_default();
    vec![
        (BOLD, work.id.to_string()),
        state(work),
        (DIM, started),
        (DIM, counted(work.files.len(), "file")),
        (PLAIN, work.title.clone()),
    ]
}

fn switch_row(switch: &Switch) -> Vec<Cell> {
    let until = switch
        .until
        .map(|until| format!(" until {}", local_time(until)))
        .unwrap_or_default();
    let what = format!(
        "the gate was switched {}{until}",
        if switch.on { "on" } else { "off" }
    );
    [
        "-".into(),
        String::new(),
        local_time(switch.at),
        String::new(),
        what,
    ]
    .map(|text| (DIM, text))
    .to_vec()
}

pub fn show(place: &Place, id: Option<WorkId>, markdown: bool, format: Format) -> Result<String> {
    let project = place.project()?;
    let (config, journal) = (
        config::load_strictly(&project.root)?,
        Journal::of(&project.root),
    );
    let active = || {
        Some(
            journal
                .session(&place.session(&journal, |_| false).ok()?)
                .ok()?
                .work?
                .id,
        )
    };
    let id = id
        .or_else(active)
        .or_else(|| journal.work_ids().pop())
        .context("the journal is empty")?;
    let work = journal.work(id, config.idle)?;
    output::warn_of_damage(&journal);
    match (markdown, format.json) {
        (true, _) => Ok(super::markdown::of(&work)),
        (_, true) => output::json(&work),
        _ => Ok(as_text(&work, &project.root)),
    }
}

fn as_text(work: &Work, root: &Path) -> String {
    let (style, state) = state(work);
    let mut text = format!(
        "{}  {}\n",
        paint(BOLD, &format!("Work {}: {}", work.id, work.title)),
        paint(style, &state)
    );
    let listed = |pick: &dyn Fn(&Change) -> Option<String>| {
        Vec::from_iter(BTreeSet::from_iter(work.changes.iter().filter_map(pick)))
    };
    let facts = [
        ("scope", work.scope.clone()),
        ("branch", listed(&|change| change.branch.clone())),
        (
            "worktree",
            listed(&|change| {
                Some(change.worktree.clone()).filter(|worktree| Path::new(worktree) != root)
            }),
        ),
        (
            "session",
            listed(&|change| Some(format!("{} ({})", change.session, change.harness.as_ref()?))),
        ),
    ];
    let facts = facts.into_iter().filter(|(_, values)| !values.is_empty());
    text += &table(
        "  ",
        &facts
            .map(|(name, values)| vec![(DIM, name.into()), (PLAIN, values.join(", "))])
            .collect::<Vec<_>>(),
    );

    let mut events = Vec::new();
    for entry in &work.events {
        let (verb, detail) = match &entry.event {
            Event::Started { .. } => ("started", None),
            Event::Noted { text } => ("note", Some(text.clone())),
            Event::Scoped { globs } => ("scope", Some(format!("+ {}", globs.join(" ")))),
            Event::Parked { why } => ("parked", why.clone()),
            Event::Resumed => ("resumed", None),
            Event::Ended { outcome } => ("ended", outcome.clone()),
            Event::Allowed(_) | Event::Changed(_) => continue,
        };
        let mut lines = detail.as_deref().unwrap_or_default().lines();
        events.push(vec![
            (DIM, local_time(entry.at)),
            (PLAIN, verb.into()),
            (PLAIN, lines.next().unwrap_or_default().into()),
        ]);
        events.extend(lines.map(|line| {
            vec![
                (PLAIN, String::new()),
                (PLAIN, String::new()),
                (PLAIN, line.into()),
            ]
        }));
    }
    text += &format!("\n{}", table("  ", &events));

    let mut programs: BTreeMap<(bool, &str), BTreeSet<String>> = BTreeMap::new();
    for change in &work.changes {
        let by = if change.agent.is_some() {
            format!("{} (subagent)", change.program)
        } else {
            change.program.clone()
        };
        let name = if change.shape == Shape::Repository {
            "(the repository)"
        } else {
            &change.path
        };
        programs
            .entry((change.shape != Shape::Path, name))
            .or_default()
            .insert(by);
    }
    let rows = programs
        .into_iter()
        .map(|((_, path), by)| vec![(PLAIN, path.into()), (DIM, Vec::from_iter(by).join(", "))]);
    text + &format!(
        "\n{}\n{}",
        paint(BOLD, &counted(work.files.len(), "file")),
        table("  ", &rows.collect::<Vec<_>>())
    )
}
