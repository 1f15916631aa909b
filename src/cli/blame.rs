//! `workgate blame`.

use super::args::Format;
use super::global_args::GlobalArgs;
use super::output::{self, BOLD, Cell, DIM, NOTABLE, PLAIN, paint, paint_source, width};
use super::paths::{file_and_line, from_root};
use super::works::with_commits;
use super::{pager, pick, show};
use crate::model::wording::{counted, first_few, fitted};
use crate::model::work::WorkId;
use crate::review::Journal;
use crate::review::blame::BlamedLine;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const TITLE_COLUMNS: usize = 24;

pub fn blame(global: &GlobalArgs, target: &Path, format: Format) -> Result<()> {
    let project = global.project_with_journal()?;
    let (file, number) = file_and_line(target);
    let path = from_root(file, &project)?;
    global.reading(&project, |journal| {
        pick::catch_up_or_warn(global, journal);
        let blame = journal.blame(&path)?;
        let mut lines = &blame.lines[..];
        if let Some(number) = number {
            let line = lines.iter().find(|line| line.line == number);
            let count = counted(lines.len(), "line");
            let line =
                line.with_context(|| format!("{path} has no line {number}; it has {count}"))?;
            lines = std::slice::from_ref(line);
        }

        if format.json {
            output::print(&output::json(&lines)?)?;
        } else if number.is_some() {
            output::print(&why(journal, &lines[0])?)?;
        } else if !lines.is_empty() {
            pager::page(&listing(journal, lines)?, &project.checkout)?;
        }
        if !format.json && lines.iter().any(|line| !line.maybe.is_empty()) {
            output::print(&format!("\n{}", pick::UNCERTAIN_ADVICE))?;
        }
        for (why, works) in &blame.unknown {
            let works = first_few(&Vec::from_iter(works));
            output::warn(&format!("the lines of work {works} cannot be told: {why}"));
        }
        Ok(())
    })
}

fn source(line: &BlamedLine) -> String {
    let text = line.text.strip_suffix(b"\n").unwrap_or(&line.text);
    paint_source(PLAIN, text.strip_suffix(b"\r").unwrap_or(text))
}

fn listing(journal: &Journal, lines: &[BlamedLine]) -> Result<String> {
    let mut titles = BTreeMap::new();
    for id in BTreeSet::from_iter(lines.iter().filter_map(|line| line.work)) {
        titles.insert(id, format!("{id} {}", journal.life(id)?.title));
    }
    let labels: Vec<Cell> = lines.iter().map(|line| label(line, &titles)).collect();
    let widest = labels
        .iter()
        .map(|(_, label)| width(label))
        .max()
        .unwrap_or(0);
    let digits = lines.len().to_string().len();

    let mut text = String::new();
    for (line, (style, label)) in lines.iter().zip(&labels) {
        let gap = " ".repeat(widest - width(label));
        let number = paint(DIM, &format!("{:digits$}", line.line));
        text += &format!(
            "{}{gap}  {number}  {}\n",
            paint(*style, label),
            source(line)
        );
    }
    Ok(text)
}

/// Returns the cell that says which work wrote a line, or may have.
fn label(line: &BlamedLine, titles: &BTreeMap<WorkId, String>) -> Cell {
    match line.work {
        Some(id) => (BOLD, fitted(&titles[&id], TITLE_COLUMNS)),
        None if line.maybe.is_empty() => (DIM, String::new()),
        None => (
            NOTABLE,
            fitted(&format!("maybe {}", candidates(line)), TITLE_COLUMNS),
        ),
    }
}

/// Returns the works that may have written a line, as in "2 or 3".
fn candidates(line: &BlamedLine) -> String {
    let numbers: Vec<String> = line.maybe.iter().map(ToString::to_string).collect();
    numbers.join(" or ")
}

/// Returns one line of a file, with the story of the work that wrote it.
fn why(journal: &Journal, line: &BlamedLine) -> Result<String> {
    let why = match line.work {
        Some(id) => {
            let work = [journal.work(id)?];
            show::story(&with_commits(journal, &work)[0], &journal.project.root)
        }
        None if line.maybe.is_empty() => "No work on record wrote this line.".into(),
        None => format!(
            "It is uncertain who wrote this line: maybe work {}.",
            candidates(line)
        ),
    };
    let number = paint(DIM, &line.line.to_string());
    Ok(format!("{number}  {}\n\n{why}", source(line)))
}
