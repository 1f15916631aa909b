//! Which lines the person has seen. That goes by content, so a hunk stays seen when it shifts or
//! goes to another work, and of one that has grown, only the new lines are unseen.

use super::hunks::{DiffSign, FileHunks, ShownHunk, ShownLine};
use crate::model::path::ProjectPath;
use crate::store::{Seen, SeenHunk};
use fnv::FnvHashMap;
use std::collections::BTreeMap;

/// Marks the lines that have been seen.
pub fn recall<'f>(seen: &Seen, files: impl Iterator<Item = &'f mut FileHunks>) {
    let mut by_path: BTreeMap<&ProjectPath, Vec<&mut ShownHunk>> = BTreeMap::new();
    for FileHunks { path, hunks, .. } in files {
        by_path.entry(path).or_default().extend(hunks);
    }
    for (path, hunks) in by_path {
        if let Some(earlier) = seen.files.get(&path.to_string()) {
            recall_in_file(earlier, hunks);
        }
    }
}

/// Returns what there is to remember of these files. Whatever is no longer among them is forgotten.
pub fn remember<'f>(files: impl Iterator<Item = &'f FileHunks>) -> Seen {
    let mut seen = Seen::default();
    for file in files {
        let with_seen_lines = file
            .hunks
            .iter()
            .filter(|hunk| hunk.changes().any(|line| line.is_seen));
        for hunk in with_seen_lines {
            let lines = hunk
                .changes()
                .filter(|line| line.is_seen)
                .map(ShownLine::digest)
                .collect();
            seen.files
                .entry(file.path.to_string())
                .or_default()
                .push(SeenHunk { id: hunk.id, lines });
        }
    }
    seen
}

/// Marks the seen lines in one file's hunks, matching those to earlier hunks by id, or else by
/// their lines.
fn recall_in_file(earlier: &[SeenHunk], hunks: Vec<&mut ShownHunk>) {
    let mut unmatched: BTreeMap<u64, &SeenHunk> =
        earlier.iter().map(|hunk| (hunk.id, hunk)).collect();
    let mut changed = Vec::new();
    for hunk in hunks {
        match unmatched.remove(&hunk.id) {
            Some(same) => mark(hunk, &[same]),
            // A remark has the same words whatever the contents are.
            None => changed.extend(hunk.line.is_some().then_some(hunk)),
        }
    }

    let mut hunk_of_line = FnvHashMap::default();
    for hunk in unmatched.values() {
        hunk_of_line.extend(hunk.lines.iter().map(|line| (*line, hunk.id)));
    }
    for hunk in changed {
        let mut shared: BTreeMap<u64, usize> = BTreeMap::new();
        let earlier_ids = hunk
            .changes()
            .filter_map(|line| hunk_of_line.get(&line.digest()));
        for id in earlier_ids {
            *shared.entry(*id).or_default() += 1;
        }
        // An earlier hunk has become this one if at least half of it is here.
        shared.retain(|id, count| {
            unmatched
                .get(id)
                .is_some_and(|earlier| *count * 2 >= earlier.lines.len())
        });
        mark(
            hunk,
            &Vec::from_iter(shared.keys().filter_map(|id| unmatched.remove(id))),
        );
    }
}

/// Marks the lines of a hunk that earlier hunks had as seen. Each line that was seen vouches for
/// one line that is like it.
fn mark(hunk: &mut ShownHunk, earlier: &[&SeenHunk]) {
    let mut counts: FnvHashMap<u64, usize> = FnvHashMap::default();
    for line in earlier.iter().flat_map(|hunk| &hunk.lines) {
        *counts.entry(*line).or_default() += 1;
    }
    for line in hunk
        .lines
        .iter_mut()
        .filter(|line| line.sign != DiffSign::Context)
    {
        if let Some(count @ 1..) = counts.get_mut(&line.digest()) {
            *count -= 1;
            line.is_seen = true;
        }
    }
}
