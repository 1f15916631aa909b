//! `workgate show`.

use super::args::Format;
use super::diff::size_of;
use super::global_args::GlobalArgs;
use super::markdown;
use super::output::{self, BOLD, Cell, DIM, GOOD, NOTABLE, PLAIN, paint, table};
use super::pick;
use super::works::{WithCommits, standing_cell, with_commits};
use crate::model::comment::Comment;
use crate::model::wording::counted;
use crate::review::{Choice, Diff, Journal, ShownChange, Work};
use crate::store::{EventKind, Life, Shape, State};
use crate::words::time::local_time;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn show(
    global: &GlobalArgs,
    id: Option<u64>,
    markdown: bool,
    format: Format,
) -> Result<String> {
    global.reading(&global.project_with_journal()?, |journal| {
        pick::catch_up_or_warn(global, journal);
        let work = pick::work(global, journal, id)?;
        if markdown {
            return Ok(markdown::of(&work));
        }
        let shown = with_commits(journal, std::slice::from_ref(&work)).remove(0);
        if format.json {
            output::json(&shown)
        } else {
            as_text(journal, &shown)
        }
    })
}

pub fn state(state: State) -> Cell {
    match state {
        State::Open => (GOOD, "open".into()),
        State::Parked => (NOTABLE, "parked".into()),
        State::Ended => (DIM, "ended".into()),
    }
}

fn as_text(journal: &Journal, shown: &WithCommits) -> Result<String> {
    let work = shown.work;
    let mut text = story(shown, &journal.project.root);
    let diff = journal.diff(&[work], &mut journal.select(&[work], &Choice::default())?)?;
    if !shown.comments.is_empty() {
        text += &format!(
            "\n{}\n{}",
            paint(BOLD, "Your comments"),
            table("  ", &Vec::from_iter(shown.comments.iter().map(comment)))
        );
    }

    let heading = paint(BOLD, &counted(work.files.len(), "file"));
    text += &format!(
        "\n{heading}\n{}",
        table("  ", &files(work, false, &sizes(&diff)))
    );
    if !work.uncertain.is_empty() {
        let heading = paint(NOTABLE, &format!("{} uncertain", work.uncertain.len()));
        text += &format!(
            "\n{heading}: others may have made these. To settle it, run: workgate move uncertain {}, or: workgate move uncertain me\n",
            work.life.id
        );
        text += &table("  ", &files(work, true, &Sizes::new()));
    }
    Ok(text)
}

/// Returns a work's heading, facts and events: who did it, when and why.
pub fn story(shown: &WithCommits, root: &Path) -> String {
    let life = &shown.work.life;
    let heading = paint(BOLD, &format!("Work {}: {}", life.id, life.title));
    let (style, state) = state(life.state);
    let facts = table("  ", &facts(shown, root));
    let events = table("  ", &events(life));
    let (standing_style, standing) = standing_cell(shown.standing);
    format!(
        "{heading}  {}  {}\n{facts}\n{events}",
        paint(style, &state),
        paint(standing_style, &standing)
    )
}

fn facts(WithCommits { work, commits, .. }: &WithCommits, root: &Path) -> Vec<Vec<Cell>> {
    let mut branches = BTreeSet::new();
    let mut worktrees = BTreeSet::new();
    let mut sessions = BTreeSet::new();
    for write in &work.writes {
        let location = &write.location;
        let author = &write.owner.author;
        branches.extend(location.branch.clone());
        if Path::new(&location.worktree) != root {
            worktrees.insert(location.worktree.clone());
        }
        sessions.insert(match &author.harness {
            Some(harness) => format!("{} ({harness})", author.session),
            None => author.session.clone(),
        });
    }

    let facts = [
        ("scope", work.life.scope.clone()),
        ("branch", Vec::from_iter(branches)),
        ("worktree", Vec::from_iter(worktrees)),
        ("session", Vec::from_iter(sessions)),
        (
            "commit",
            commits
                .iter()
                .flatten()
                .map(|commit| commit.short())
                .collect(),
        ),
    ];
    let known = facts.into_iter().filter(|(_, values)| !values.is_empty());
    known
        .map(|(name, values)| vec![(DIM, name.into()), (PLAIN, values.join(", "))])
        .collect()
}

fn events(life: &Life) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    for entry in &life.events {
        let (verb, detail) = match entry.event.clone() {
            EventKind::Started { .. } => ("started", None),
            EventKind::Noted { text } => ("note", Some(text)),
            EventKind::Scoped { globs } => ("scope", Some(format!("+ {}", globs.join(" ")))),
            EventKind::Parked { why } => ("parked", why),
            EventKind::Moved { from, to, files } => (
                "moved",
                Some(format!("{} from {from} to {to}", counted(files, "file"))),
            ),
            EventKind::Retitled { title } => ("retitled", Some(title)),
            EventKind::Resumed => ("resumed", None),
            EventKind::Ended { outcome } => ("ended", outcome),
        };
        let mut lines = detail.as_deref().unwrap_or_default().lines();
        let first = (PLAIN, lines.next().unwrap_or_default().into());
        rows.push(vec![
            (DIM, local_time(entry.at)),
            (PLAIN, verb.into()),
            first,
        ]);
        rows.extend(lines.map(|line| ["", "", line].map(|text| (PLAIN, text.into())).to_vec()));
    }
    rows
}

fn comment(comment: &Comment) -> Vec<Cell> {
    let state = if comment.heard {
        (DIM, "heard".into())
    } else {
        (NOTABLE, "waiting".into())
    };
    vec![
        (DIM, local_time(comment.at)),
        state,
        (PLAIN, comment.message.to_string()),
    ]
}

type Sizes = BTreeMap<String, Vec<Cell>>;

fn sizes(diff: &Diff) -> Sizes {
    let mut sizes = Sizes::new();
    for file in &diff.files {
        sizes.insert(file.path.to_string(), size_of(file));
        if let Some(from) = &file.moved_from {
            let cells = ["moved".into(), format!("to {}", file.path)];
            sizes.insert(from.to_string(), cells.map(|text| (DIM, text)).to_vec());
        }
    }
    sizes
}

/// Returns a row for each of a work's files, or its uncertain ones, with the programs that changed
/// it. What is no single file comes last.
fn files(work: &Work, uncertain: bool, sizes: &Sizes) -> Vec<Vec<Cell>> {
    let net = if uncertain {
        &work.uncertain
    } else {
        &work.files
    };
    let net: BTreeSet<String> = net.iter().map(ToString::to_string).collect();
    let mut programs: BTreeMap<(bool, String), BTreeSet<String>> = BTreeMap::new();
    for change in work
        .changes()
        .filter(|change| change.uncertain == uncertain)
    {
        let name = match change.shape {
            Shape::Path if !net.contains(&change.path) => continue,
            Shape::Path => change.path.clone(),
            Shape::Pattern if change.path == "**" => "(not scanned)".into(),
            Shape::Pattern => change.path.clone(),
            Shape::Repository => "(the repository)".into(),
        };
        let comes_last = change.shape != Shape::Path;
        programs
            .entry((comes_last, name))
            .or_default()
            .insert(author(&change));
    }

    let blanks = if sizes.is_empty() { 0 } else { 2 };
    let mut rows = Vec::new();
    for ((_, name), by) in programs {
        let size = sizes.get(&name).cloned();
        let size = size.unwrap_or_else(|| vec![(DIM, String::new()); blanks]);
        let by = Vec::from_iter(by).join(", ");
        rows.push([vec![(PLAIN, name)], size, vec![(DIM, by)]].concat());
    }
    rows
}

fn author(change: &ShownChange) -> String {
    match change.agent {
        Some(_) => format!("{} (subagent)", change.program),
        None => change.program.into(),
    }
}
