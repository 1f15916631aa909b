//! `workgate status` for a person. Lists are filled to 80 columns, and no name is cut short.

use super::{Hook, LiveSession, Mode, Parked, Status, Uncommitted};
use crate::cli::output::{BAD, BOLD, Cell, DIM, GOOD, NOTABLE, PLAIN, ago, paint, table, width};
use crate::cli::show::state;
use crate::model::wording::{counted, printable};
use crate::words::time::local_time;
use std::collections::BTreeMap;

const COLUMNS: usize = 80;
const MOST_LISTED: usize = 20;
const MOST_LINES_OF_FILES: usize = 3;
/// About where a work's files begin, after its number and its state.
const INDENT_OF_FILES: usize = 16;
const LEAST_OF_ID: usize = 8;

pub fn of(status: &Status) -> String {
    let parts = [
        gate(status),
        uncommitted(status),
        unowned(status),
        parked(&status.parked),
        unfiled(status),
        sessions(&status.sessions),
    ];
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

fn gate(status: &Status) -> String {
    let (style, state) = match status.off_until {
        _ if status.on && status.hook == Hook::NotSetUp => (BAD, "not set up".into()),
        _ if status.on && status.hook == Hook::NeverFired => (NOTABLE, "set up".into()),
        _ if status.on && status.mode == Mode::Warn => (GOOD, "on, and only warns,".into()),
        _ if status.on => (GOOD, "on".into()),
        Some(until) => (BAD, format!("off until {}", local_time(until))),
        None => (BAD, "off".into()),
    };
    let folder = match status.hook {
        Hook::NotSetUp => &status.checkout,
        Hook::NeverFired | Hook::Fired => &status.project,
    };
    let state = paint(style, &state);
    let folder = printable(folder);

    let mut text = format!("The gate is {state} in {folder}\n");
    text += match status.hook {
        Hook::NotSetUp => "No harness runs the hook here. To add it, run: workgate init\n",
        Hook::NeverFired => {
            "No session has run the hook yet. If one should have, run: workgate doctor\n"
        }
        Hook::Fired => "",
    };
    if status.scan_gave_up {
        text += "Scanning for changed files ran out of time, and is paused for a while.\n";
    }
    text
}

/// Returns the table of sessions. Each has a line, and another for its work.
fn sessions(sessions: &[LiveSession]) -> String {
    if sessions.is_empty() {
        return "No session is active, and no work is open.\n".into();
    }
    let heading = ["SESSION", "HARNESS", "MODEL", "CONTEXT", "SEEN"];
    let mut rows = vec![heading.map(|name| (DIM, name.to_owned())).to_vec()];
    rows.extend(
        sessions
            .iter()
            .map(|session| session_row(session, sessions)),
    );
    let listing = table("", &rows);
    let works = sessions.iter().map(|session| session.work.as_ref());
    let mut text = String::new();
    for (line, work) in listing.lines().zip([None].into_iter().chain(works)) {
        text += &format!("{line}\n");
        let Some(work) = work else { continue };
        let mut title = work.title.clone();
        if !work.scope.is_empty() {
            title += &format!(" [{}]", work.scope.join(" "));
        }
        let row = vec![(BOLD, format!("work {}", work.id)), (PLAIN, title)];
        text += &table("  ", &[row]);
    }
    text
}

fn session_row(session: &LiveSession, all: &[LiveSession]) -> Vec<Cell> {
    let seen = if session.exited {
        (NOTABLE, "exited".into())
    } else {
        or_dash(session.last_seen.map(ago))
    };
    vec![
        (PLAIN, short_id(&session.id, all)),
        or_dash(session.harness.clone()),
        or_dash(session.model.clone()),
        or_dash(context(session)),
        seen,
    ]
}

fn or_dash(text: Option<String>) -> Cell {
    (PLAIN, text.unwrap_or("-".into()))
}

/// Returns as much of an id as tells it from the others, for `--session`.
fn short_id(id: &str, all: &[LiveSession]) -> String {
    for length in LEAST_OF_ID..id.len() {
        let start: String = id.chars().take(length).collect();
        if all
            .iter()
            .all(|other| other.id == id || !other.id.starts_with(&start))
        {
            return start;
        }
    }
    id.into()
}

fn context(session: &LiveSession) -> Option<String> {
    let tokens = session.context_tokens?;
    let mut text = format!("{}k", tokens / 1000);
    if let Some(window @ 1..) = session.context_window {
        text += &format!(" ({:.0}%)", tokens as f64 * 100.0 / window as f64);
    }
    Some(text)
}

fn uncommitted(status: &Status) -> String {
    let mut by_worktree: BTreeMap<&str, Vec<&Uncommitted>> = BTreeMap::new();
    for change in &status.uncommitted {
        by_worktree
            .entry(&change.worktree)
            .or_default()
            .push(change);
    }

    let mut parts = Vec::new();
    for (worktree, changes) in by_worktree {
        let mut heading = "Uncommitted".to_owned();
        if worktree != status.project {
            heading += &format!(" in {worktree}");
        }
        let rows: Vec<_> = changes.into_iter().flat_map(uncommitted_rows).collect();
        parts.push(format!("{}\n{}", paint(BOLD, &heading), table("  ", &rows)));
    }
    parts.join("\n")
}

/// Returns the row that names a work, and those below it with its branch and its files.
fn uncommitted_rows(change: &Uncommitted) -> Vec<Vec<Cell>> {
    let mut rows = vec![vec![
        (BOLD, change.work.to_string()),
        state(change.state),
        (PLAIN, change.title.clone()),
    ]];

    let branch = change
        .branch
        .iter()
        .map(|branch| (GOOD, format!("on {branch}")));
    let files = filled(&change.files, COLUMNS - INDENT_OF_FILES);
    for cell in branch.chain(files.into_iter().map(|line| (DIM, line))) {
        rows.push(vec![(DIM, String::new()), (DIM, String::new()), cell]);
    }
    rows
}

/// Returns a few lines with as many whole names as fit, and the count if those are not all.
fn filled(files: &[String], columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for file in files {
        let is_last_line = lines.len() == MOST_LINES_OF_FILES;
        match lines.last_mut() {
            Some(line) if width(line) + width(file) + 2 <= columns => *line += &format!("  {file}"),
            _ if is_last_line => {
                lines.push(format!("… {} in all", counted(files.len(), "file")));
                break;
            }
            _ => lines.push(file.clone()),
        }
    }
    lines
}

fn unowned(status: &Status) -> String {
    let files: Vec<String> = status
        .unowned
        .iter()
        .filter(|file| !status.unfiled.contains(*file))
        .cloned()
        .collect();
    let rows = filled(&files, COLUMNS - 2)
        .into_iter()
        .map(|line| vec![(DIM, line)]);
    list(paint(BOLD, "Uncommitted, and in no work"), rows.collect())
}

fn parked(parked: &[Parked]) -> String {
    let rows = parked.iter().rev().map(parked_row);
    list(paint(BOLD, "Parked"), rows.collect())
}

fn parked_row(parked: &Parked) -> Vec<Cell> {
    let why = parked.why.as_ref().map(|why| format!(" ({why})"));
    let text = format!("{}{}", parked.title, why.unwrap_or_default());
    vec![(BOLD, parked.work.to_string()), (PLAIN, text)]
}

fn unfiled(status: &Status) -> String {
    let count = paint(NOTABLE, &counted(status.unfiled.len(), "unfiled change"));
    let heading = format!("{count}, which the session's next `workgate start` adopts:");
    let rows = status
        .unfiled
        .iter()
        .map(|path| vec![(PLAIN, path.clone())]);
    list(heading, rows.collect())
}

fn list(heading: String, mut rows: Vec<Vec<Cell>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    if rows.len() > MOST_LISTED {
        rows.truncate(MOST_LISTED);
        rows.push(vec![(DIM, "… (--json lists all)".into())]);
    }
    format!("{heading}\n{}", table("  ", &rows))
}
