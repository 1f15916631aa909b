//! The line that the person sees at the end of a turn. The harnesses fold `start` and `end` away.

use super::named;
use crate::model::turn::{Turn, WorkSize};
use crate::model::wording::{counted, first_few};

/// Returns the line that sums up a turn, or `None` if the turn changed nothing.
pub fn summary(turn: &Turn) -> Option<String> {
    let mut parts: Vec<String> = turn.works.iter().map(size).collect();
    if !turn.unfiled.is_empty() {
        parts.push(format!(
            "changed with no work open: {}",
            first_few(&turn.unfiled)
        ));
    }
    if let Some((files, step)) = &turn.discarded {
        parts.push(format!(
            "stashed or discarded: {} (workgate restore --before {step})",
            first_few(files)
        ));
    }
    (!parts.is_empty()).then(|| format!("workgate: {}", parts.join("; ")))
}

fn size(
    WorkSize {
        work,
        files,
        lines,
        uncertain,
    }: &WorkSize,
) -> String {
    let mut text = format!("work {}, {}", named(work), counted(*files, "file"));
    if let Some((added, removed)) = lines {
        text += &format!(", +{added} -{removed}");
    }
    if !uncertain.is_empty() {
        text += &format!(
            "; uncertain: {} (workgate move uncertain {}, or me)",
            first_few(uncertain),
            work.id
        );
    }
    text
}
