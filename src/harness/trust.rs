//! Whether a harness trusts a folder enough to run its hooks. To grant that is the person's
//! business.

use super::{Finding, Syntax, settings};
use crate::repo::resolve::resolve;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// Reads a harness's file of trust decisions. One that cannot be read holds none.
pub fn decisions_in(file: &Path) -> Value {
    settings::read_json(file, Syntax::WithComments).unwrap_or_default()
}

/// Returns the decision about the nearest folder that holds `start`.
pub fn nearest(decisions: impl Iterator<Item = (PathBuf, bool)>, start: &Path) -> Option<bool> {
    let resolved = decisions.map(|(folder, trusts)| (resolve(&folder), trusts));
    let above = resolved.filter(|(folder, _)| start.starts_with(folder));
    let nearest = above.max_by_key(|(folder, trusts)| (folder.components().count(), !trusts));
    nearest.map(|(_, trusts)| trusts)
}

/// Returns the decision about `start` in a `trustedFolders.json`, as Gemini CLI and Qwen Code keep
/// it.
pub fn by_trusted_folders(file: &Path, start: &Path) -> Option<bool> {
    let decisions = decisions_in(file);
    let decisions = decisions.as_object()?.iter();
    nearest(
        decisions.filter_map(|(folder, level)| decision(folder, level)),
        start,
    )
}

/// Returns the folder that a row of `trustedFolders.json` is about, and whether it is trusted.
fn decision(folder: &str, level: &Value) -> Option<(PathBuf, bool)> {
    match level.as_str()? {
        "TRUST_FOLDER" => Some((folder.into(), true)),
        "TRUST_PARENT" => Some((Path::new(folder).parent()?.into(), true)),
        "DO_NOT_TRUST" => Some((folder.into(), false)),
        _ => None,
    }
}

/// Returns doctor's finding on a folder's trust. With no decision yet, the harness asks at its next
/// start.
pub fn finding(trusts: Option<bool>, program: &str) -> Finding {
    let fix = format!("start {program} here, and trust the folder");
    match trusts {
        Some(true) => Finding::ok("this folder is trusted"),
        Some(false) => Finding::problem("this folder is not trusted, so the hook is skipped", fix),
        None => Finding::remark(
            "until you trust this folder, a headless run may skip the hook",
            fix,
        ),
    }
}
