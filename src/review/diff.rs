//! A work's net change, file by file, as it goes into a patch.

use super::edit::{self, Edit, LineCounts};
use super::net::Trace;
use super::selection::{Remark, Remarks, Selection};
use super::work::Journal;
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode};
use anyhow::Result;
use std::collections::HashMap;
use std::path::Path;

pub struct FileDiff {
    pub path: ProjectPath,
    /// Where it was, if it was moved and not changed.
    pub moved_from: Option<ProjectPath>,
    /// More than one if others changed the same lines in between.
    pub edits: Vec<Edit>,
}

pub struct Diff {
    pub files: Vec<FileDiff>,
    /// From the repository's top to the project, since git names files from there.
    pub prefix: ProjectPath,
    pub hash: gix::hash::Kind,
}

impl FileDiff {
    /// `None` for a binary file.
    pub fn line_counts(&self) -> Option<LineCounts> {
        edit::count_lines(&self.edits)
    }
}

impl Journal<'_> {
    /// Files that have no contents are added to what the selection leaves out.
    pub fn diff(&self, selection: &mut Selection) -> Result<Diff> {
        let Selection {
            worktree,
            traces,
            left_out,
        } = selection;
        self.diff_with(worktree, traces, left_out, |trace, edits| {
            self.rebased_on_head(trace, edits)
        })
    }

    /// Returns the changes as they were made, with the lines that were around them then.
    pub(super) fn diff_of(
        &self,
        worktree: &Path,
        traces: &[Trace],
        left_out: &mut Remarks,
    ) -> Result<Diff> {
        self.diff_with(worktree, traces, left_out, |_, edits| edits)
    }

    fn diff_with(
        &self,
        worktree: &Path,
        traces: &[Trace],
        left_out: &mut Remarks,
        rebase: impl Fn(&Trace, Vec<Edit>) -> Vec<Edit>,
    ) -> Result<Diff> {
        let mut files = Vec::new();
        for trace in traces {
            match trace.edits(&self.contents) {
                Ok(edits) if edits.is_empty() => {}
                Ok(edits) => files.push(FileDiff {
                    path: trace.path.clone(),
                    moved_from: None,
                    edits: rebase(trace, edits),
                }),
                Err(_) if !trace.is_net_change(&self.contents) => {}
                Err(why) => left_out.add(Remark::Missing(why), trace.path),
            }
        }
        let root = ProjectPath::default();
        let mut checkout = self.contents.checkout(worktree);
        let prefix = checkout.git_in(&root)?.map(|git| git.own_path(&root));
        let hash = checkout.content_id(&root, b"")?.kind();
        Ok(Diff {
            files: with_moves(files, hash)?,
            prefix: prefix.unwrap_or_default(),
            hash,
        })
    }

    /// So that others' uncommitted lines are not even its context, and it applies to a clean tree.
    fn rebased_on_head(&self, trace: &Trace, edits: Vec<Edit>) -> Vec<Edit> {
        let Trace { worktree, path, .. } = *trace;
        let rebase = || {
            let [edit] = &edits[..] else { return None };
            let committed = self.contents.checkout(worktree).committed(path).ok()??;
            if matches!(trace.runs()[..], [run] if committed == run.before || committed == run.after)
            {
                return None;
            }
            edit.rebased(self.contents.get(worktree, path, committed).ok()?)
        };
        rebase().map_or(edits, |edit| vec![edit])
    }
}

/// A file that went, and one that came with the same contents, become one.
fn with_moves(mut files: Vec<FileDiff>, hash: gix::hash::Kind) -> Result<Vec<FileDiff>> {
    let mut removed: HashMap<(Mode, ContentId), Vec<usize>> = HashMap::new();
    let mut added = Vec::new();
    for (index, file) in files.iter().enumerate() {
        match &file.edits[..] {
            [
                Edit {
                    before: Some(blob),
                    after: None,
                },
            ] if !blob.bytes.is_empty() => {
                let key = (blob.mode, blob.id(hash)?);
                removed.entry(key).or_default().push(index);
            }
            [
                Edit {
                    before: None,
                    after: Some(blob),
                },
            ] => added.push((index, (blob.mode, blob.id(hash)?))),
            _ => {}
        }
    }
    for (index, key) in added.into_iter().rev() {
        if let Some(source) = removed.get_mut(&key).and_then(Vec::pop) {
            files[index].moved_from = Some(files[source].path.clone());
            files[index].edits.clear();
            files[source].edits.clear();
        }
    }
    files.retain(|file| file.moved_from.is_some() || !file.edits.is_empty());
    Ok(files)
}
