//! `workgate diff`.

use super::args::Chosen;
use super::global_args::GlobalArgs;
use super::output::{self, BAD, BOLD, CALM, Cell, DIM, GOOD, PLAIN, paint_source, table};
use super::paths::from_root;
use super::{pager, pick};
use crate::model::wording::{counted, first_few};
use crate::review::patch::{Line, LineKind, patch};
use crate::review::{Choice, Diff, FileDiff, Remarks};
use crate::store::StepId;
use anyhow::Result;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

pub fn diff(
    global: &GlobalArgs,
    chosen: &Chosen,
    step: Option<u64>,
    stat: bool,
    paths: &[PathBuf],
) -> Result<()> {
    let project = global.project_with_journal()?;
    let paths = paths.iter().map(|path| from_root(path, &project));
    let choice = Choice {
        with_uncertain: chosen.uncertain,
        paths: paths.collect::<Result<_>>()?,
    };
    global.reading(&project, |journal| {
        pick::catch_up_or_warn(global, journal, None);
        let (name, diff, left_out) = match step.map(StepId) {
            Some(step) => {
                let mut left_out = Remarks::default();
                let diff = journal.diff_of_step(step, &choice, &mut left_out)?;
                (format!("step {step}"), diff, left_out)
            }
            None => {
                let work = pick::work(global, journal, chosen.id)?;
                let mut selection = journal.select(&work, &choice);
                let diff = journal.diff(&mut selection)?;
                (format!("work {}", work.life.id), diff, selection.left_out)
            }
        };
        if diff.files.is_empty() {
            output::warn(&format!("{name} has no change to show"));
        } else if stat {
            output::print(&summary(&diff))?;
        } else {
            print_patch(&patch(&diff)?, &project.checkout)?;
            warn_of_pieces(&diff);
        }
        pick::warn_of(&left_out);
        Ok(())
    })
}

/// Only a terminal gets it changed in any way.
fn print_patch(lines: &[Line], folder: &Path) -> Result<()> {
    if io::stdout().is_terminal() {
        let shown = lines.iter().filter_map(painted);
        return pager::page(&shown.collect::<Vec<_>>().join("\n"), folder);
    }
    let mut bytes = Vec::new();
    for line in lines {
        bytes.extend(&line.text);
        bytes.push(b'\n');
    }
    output::print_bytes(&bytes)
}

fn painted(line: &Line) -> Option<String> {
    let style = match line.kind {
        LineKind::Header => BOLD,
        LineKind::Place => CALM,
        LineKind::Context => PLAIN,
        LineKind::Removed => BAD,
        LineKind::Added => GOOD,
        LineKind::Encoded => return None,
    };
    Some(paint_source(style, &line.text))
}

fn warn_of_pieces(diff: &Diff) {
    let in_pieces = diff.files.iter().filter(|file| file.edits.len() > 1);
    let paths: Vec<_> = in_pieces.map(|file| &file.path).collect();
    if !paths.is_empty() {
        let paths = first_few(&paths);
        output::warn(&format!(
            "{paths}: shown in several pieces, as others changed the same lines in between"
        ));
    }
}

fn summary(diff: &Diff) -> String {
    let row = |file: &FileDiff| [vec![(PLAIN, file.path.to_string())], size_of(file)].concat();
    let rows: Vec<_> = diff.files.iter().map(row).collect();
    let (mut added, mut removed) = (0, 0);
    for counts in diff.files.iter().filter_map(FileDiff::line_counts) {
        added += counts.added;
        removed += counts.removed;
    }
    let files = counted(diff.files.len(), "file");
    format!("{}{files}, +{added} -{removed}", table("", &rows))
}

/// The lines that are added, and those that are removed.
pub fn size_of(file: &FileDiff) -> Vec<Cell> {
    match (&file.moved_from, file.line_counts()) {
        (Some(from), _) => vec![(DIM, "moved".into()), (DIM, format!("from {from}"))],
        (None, None) => vec![(DIM, "binary".into()), (DIM, String::new())],
        (None, Some(counts)) => vec![
            (GOOD, format!("+{}", counts.added)),
            (BAD, format!("-{}", counts.removed)),
        ],
    }
}
