//! The paths of an `apply_patch`.
//!
//! ```text
//! patch  = "*** Begin Patch" section* "*** End Patch"
//! add    = "*** Add File: " path ("+" line)*
//! delete = "*** Delete File: " path
//! update = "*** Update File: " path ["*** Move to: " path] (("@@" | " " | "+" | "-") line)*
//! ```
//!
//! A header may be indented, except inside an update, where an indented line is context. Other
//! lines are skipped, which covers the heredoc wrapper that Codex allows. Paths are literal.

use super::Kind;

pub fn targets(patch: &str) -> Vec<(Kind, &str)> {
    let mut targets = Vec::new();
    let mut in_update = false;
    for line in patch.lines() {
        let line = if in_update {
            line.trim_end()
        } else {
            line.trim()
        };
        let Some((header, path)) = as_header(line) else {
            continue;
        };
        let kind = match header {
            "Add File" | "Update File" | "Move to" => Kind::File,
            "Delete File" => Kind::Entry,
            _ => continue,
        };
        in_update = matches!(header, "Update File" | "Move to");
        targets.push((kind, path));
    }
    targets
}

fn as_header(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("*** ")?.split_once(": ")
}
