//! `workgate diff`.

use super::global_args::GlobalArgs;
use super::output::{self, BAD, BOLD, CALM, Cell, DIM, GOOD, PLAIN, paint_source, table};
use super::{pager, pick, review_args};
use crate::model::wording::{counted, first_few};
use crate::review::patch::{LineKind, PatchLine, patch};
use crate::review::{Diff, FileDiff, Remarks};
use crate::store::StepId;
use anyhow::{Result, ensure};
use std::io::{self, IsTerminal};
use std::path::Path;

pub fn diff(global: &GlobalArgs, args: &review_args::Diff) -> Result<()> {
    let project = global.project_with_journal()?;
    let choice = pick::choice(global, &args.chosen, &project)?;
    global.reading(&project, |journal| {
        pick::catch_up_or_warn(global, journal);
        let (name, diff, left_out) = match args.step.map(StepId) {
            Some(step) => {
                ensure!(
                    choice.places.iter().all(|place| place.line.is_none()),
                    "--step takes paths, but no lines"
                );
                let mut left_out = Remarks::default();
                let diff = journal.diff_of_step(step, &choice, &mut left_out)?;
                (format!("step {step}"), diff, left_out)
            }
            None => {
                let works = pick::works(global, journal, &args.chosen.ids)?;
                let works = Vec::from_iter(&works);
                let mut selection = journal.select(&works, &choice)?;
                let diff = journal.diff(&works, &mut selection)?;
                let name = pick::name_of(selection.works);
                let name = if works.len() > 1 {
                    format!("the sum of {name}")
                } else {
                    name
                };
                (name, diff, selection.left_out)
            }
        };

        if diff.files.is_empty() {
            output::warn(&format!("{name} has no change to show"));
        } else if args.stat {
            output::print(&summary(&diff))?;
        } else {
            print_patch(&patch(&diff)?, &project.checkout)?;
            warn_of_pieces(&diff);
        }
        pick::warn_of(&left_out);
        Ok(())
    })
}

/// Prints a patch: coloured and paged on a terminal, and byte for byte anywhere else.
fn print_patch(lines: &[PatchLine], folder: &Path) -> Result<()> {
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

fn painted(line: &PatchLine) -> Option<String> {
    let style = match line.kind {
        LineKind::Header => BOLD,
        LineKind::HunkHeader => CALM,
        LineKind::Context => PLAIN,
        LineKind::Removed => BAD,
        LineKind::Added => GOOD,
        LineKind::Encoded => return None,
    };
    Some(paint_source(style, &line.text))
}

fn warn_of_pieces(diff: &Diff) {
    let by_path = diff.files.chunk_by(|one, next| one.path == next.path);
    let paths: Vec<_> = by_path
        .filter(|pieces| pieces.len() > 1)
        .map(|pieces| &pieces[0].path)
        .collect();
    if !paths.is_empty() {
        let paths = first_few(&paths);
        output::warn(&format!(
            "{paths}: shown in several pieces, as others changed the same lines in between"
        ));
    }
}

fn summary(diff: &Diff) -> String {
    let rows: Vec<_> = diff.files.iter().map(summary_row).collect();
    let (mut added, mut removed) = (0, 0);
    for counts in diff.files.iter().filter_map(FileDiff::line_counts) {
        added += counts.added;
        removed += counts.removed;
    }
    let files = counted(
        diff.files
            .chunk_by(|one, next| one.path == next.path)
            .count(),
        "file",
    );
    format!("{}{files}, +{added} -{removed}", table("", &rows))
}

fn summary_row(file: &FileDiff) -> Vec<Cell> {
    [vec![(PLAIN, file.path.to_string())], size_of(file)].concat()
}

/// Returns two cells that count a file's added and removed lines, or say that it moved or is
/// binary.
pub fn size_of(file: &FileDiff) -> Vec<Cell> {
    match (&file.moved_from, file.line_counts()) {
        (Some(from), _) if file.before == file.after => {
            vec![(DIM, "moved".into()), (DIM, format!("from {from}"))]
        }
        (_, None) => vec![(DIM, "binary".into()), (DIM, String::new())],
        (_, Some(counts)) => vec![
            (GOOD, format!("+{}", counts.added)),
            (BAD, format!("-{}", counts.removed)),
        ],
    }
}
