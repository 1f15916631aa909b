//! Who changed each file lately. The hook can ask that of one file, and read no work's log.
//!
//! It repeats the certain steps of the logs, in small files that are picked by the path's digest.

use super::record::{self, Line, line_of};
use super::{Filing, Locked, Store};
use crate::model::digest;
use crate::model::path::ProjectPath;
use crate::model::version::Change;
use crate::model::work::WorkId;
use anyhow::Result;
use gix::bstr::ByteSlice;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

const FOLDER: &str = "touches";
/// A file is written afresh, with its lines joined, each time that it doubles from this size.
const FIRST_JOIN_BYTES: u64 = 4 << 10;

/// What one work did to one file of one worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub path: ProjectPath,
    pub worktree: String,
    pub work: WorkId,
    /// The one that changed it last, and when.
    pub session: String,
    pub at: Timestamp,
    pub runs: Vec<Change>,
}

impl Line for Touch {}

fn file_for(path: &ProjectPath) -> String {
    format!("{FOLDER}/{}.jsonl", &digest(&[&path.to_str_lossy()])[14..])
}

pub(super) fn is_file(name: &str) -> bool {
    name.split('/').next() == Some(FOLDER)
}

/// The lines of one file, for works that have been given other numbers.
pub(super) fn renumbered(lines: &[u8], numbers: &HashMap<WorkId, WorkId>) -> Vec<u8> {
    let renumber = |line: &[u8]| {
        let mut touch: Touch = serde_json::from_slice(line).ok()?;
        touch.work = *numbers.get(&touch.work)?;
        line_of(&touch).ok()
    };
    record::lines(lines)
        .filter_map(renumber)
        .flatten()
        .collect()
}

/// One for each file and work.
fn joined(touches: Vec<Touch>) -> Vec<Touch> {
    let mut joined: BTreeMap<_, Touch> = BTreeMap::new();
    for mut touch in touches {
        let key = (touch.path.clone(), touch.worktree.clone(), touch.work);
        if let Some(Touch { mut runs, .. }) = joined.remove(&key) {
            touch.runs.iter().for_each(|step| step.join_to(&mut runs));
            touch.runs = runs;
        }
        joined.insert(key, touch);
    }
    joined
        .into_values()
        .filter(|it| !it.runs.is_empty())
        .collect()
}

impl Store {
    /// Those of one path stand together.
    pub fn touches(&self) -> Result<Vec<Touch>> {
        let mut touches = Vec::new();
        for part in self.touch_parts()? {
            touches.extend(self.touches_in_part(&part)?);
        }
        Ok(touches)
    }

    /// All of one path's touches are in one part.
    pub fn touch_parts(&self) -> Result<Vec<String>> {
        self.list(FOLDER, ".jsonl")
    }

    pub fn touches_in_part(&self, part: &str) -> Result<Vec<Touch>> {
        Ok(joined(self.read_log(&format!("{FOLDER}/{part}.jsonl"))?))
    }

    pub fn touches_of(&self, path: &ProjectPath) -> Result<Vec<Touch>> {
        let (name, quoted) = (file_for(path), serde_json::to_vec(path)?);
        let all = self.read(&name)?.unwrap_or_default();
        // Searching is far quicker than decoding.
        let lines = all
            .lines_with_terminator()
            .filter(|it| it.contains_str(&quoted));
        let mut touches: Vec<Touch> = self.decode_log(&name, &gix::bstr::concat(lines))?;
        touches.retain(|touch| touch.path == *path);
        Ok(joined(touches))
    }

    /// Takes the lock for one small file at a time.
    pub fn forget_touches(&self, touches: &[Touch]) -> Result<()> {
        for of_one_file in touches.chunk_by(|a, b| file_for(&a.path) == file_for(&b.path)) {
            let name = file_for(&of_one_file[0].path);
            self.lock()?.rewrite_touches(&name, of_one_file)?;
        }
        Ok(())
    }
}

impl Locked<'_> {
    pub(super) fn add_touches(&self, work: WorkId, filing: &Filing) -> Result<()> {
        let mut additions: BTreeMap<String, Vec<u8>> = BTreeMap::new();
        for written in filing.writes.iter().filter(|it| !it.uncertain) {
            let Some(step) = written.step.filter(|step| !step.is_ignored()) else {
                continue;
            };
            let lines = additions.entry(file_for(&written.path)).or_default();
            lines.extend(line_of(&Touch {
                path: written.path.clone(),
                worktree: filing.worktree.clone(),
                work,
                session: filing.session.clone(),
                at: filing.at,
                runs: vec![step],
            })?);
        }
        for (name, lines) in additions {
            let earlier_size = self.disk.append(&name, &lines)?;
            let size = earlier_size + lines.len() as u64;
            if earlier_size > 0 && size >= earlier_size.next_power_of_two().max(FIRST_JOIN_BYTES) {
                self.rewrite_touches(&name, &[])?;
            }
        }
        Ok(())
    }

    fn rewrite_touches(&self, name: &str, without: &[Touch]) -> Result<()> {
        let mut lines = Vec::new();
        for touch in joined(self.read_log(name)?) {
            if !without.contains(&touch) {
                lines.extend(line_of(&touch)?);
            }
        }
        self.disk.replace(name, &lines)
    }
}
