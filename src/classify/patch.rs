//! An `apply_patch`: its paths, and the way back from it.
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
use std::path::Path;

/// Returns each path that a patch writes, and how.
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
            "Add File" | "Move to" => Kind::Overwrite,
            "Update File" => Kind::File,
            "Delete File" => Kind::Entry,
            _ => continue,
        };
        in_update = matches!(header, "Update File" | "Move to");
        targets.push((kind, path));
    }
    targets
}

fn starts_update_of(line: &str, path: &str) -> bool {
    as_header(line.trim())
        .is_some_and(|(header, named)| header == "Update File" && is_same_file(named, path))
}

fn as_header(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("*** ")?.split_once(": ")
}

/// Returns the text that a patch turned into `text`, in the file at `path`. `None` unless the patch
/// updates that file, and each of its hunks can be found in just one place.
pub fn take_back(patch: &str, path: &str, text: &str) -> Option<String> {
    let section = patch
        .lines()
        .skip_while(|line| !starts_update_of(line, path))
        .skip(1);
    let section: Vec<&str> = section
        .take_while(|line| !line.starts_with("*** "))
        .collect();

    let mut lines: Vec<&str> = text.split('\n').collect();
    for hunk in section
        .split(|line| line.starts_with("@@"))
        .filter(|hunk| !hunk.is_empty())
    {
        let (before, after) = (side_of(hunk, '+'), side_of(hunk, '-'));
        let mut places = (0..lines.len()).filter(|&place| lines[place..].starts_with(&after));
        let (Some(place), None) = (places.next(), places.next()) else {
            return None;
        };
        lines.splice(place..place + after.len(), before);
    }
    (!section.is_empty()).then(|| lines.join("\n"))
}

/// Says whether a path that a patch names may be `path`. It may be absolute, or start in a
/// subfolder.
fn is_same_file(named: &str, path: &str) -> bool {
    let (named, path) = (Path::new(named.trim_start_matches("./")), Path::new(path));
    named.ends_with(path) || path.ends_with(named)
}

/// Returns a hunk's lines but for those with this sign.
fn side_of<'p>(hunk: &[&'p str], other_sign: char) -> Vec<&'p str> {
    let lines = hunk.iter().filter(|line| !line.starts_with(other_sign));
    lines
        .map(|line| line.get(1..).unwrap_or_default())
        .collect()
}
