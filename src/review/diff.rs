//! Some works' net change, file by file, as it goes into a patch.
//!
//! A patch has one base. That is HEAD if all of it fits there, and else what the works found.

use super::commit_log::CommitLog;
use super::contents::{Blob, Missing};
use super::git_log::Tips;
use super::lineage::{Focus, Lineage, Revision};
use super::remarks::Remark;
use super::selection::Selection;
use super::work::{Journal, Work};
use super::woven::{Grain, WovenFile};
use crate::model::path::ProjectPath;
use crate::weave::diff::{Hunk, hunks};
use crate::weave::{Committed, Fate, Pick, Shares};
use anyhow::Result;
use std::path::Path;

/// The changed files of a patch.
pub struct Diff {
    /// The changed files. One is there more than once if others rewrote the same lines in between.
    pub files: Vec<FileDiff>,
    /// The path from the repository's top to the project, since git names files from there.
    pub prefix: ProjectPath,
    pub hash: gix::hash::Kind,
}

/// One file before and after a change. A side is `None` where the file is not there.
#[derive(Clone)]
pub struct FileDiff {
    pub path: ProjectPath,
    pub moved_from: Option<ProjectPath>,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

/// How many lines a change adds and removes.
#[derive(Clone, Copy, Default)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

impl FileDiff {
    /// Returns the contents before and after. A file that is not there has none.
    pub fn bytes(&self) -> [&[u8]; 2] {
        [&self.before, &self.after].map(|blob| blob.as_ref().map_or(&[][..], |blob| &blob.bytes))
    }

    pub fn is_text(&self) -> bool {
        self.before.iter().chain(&self.after).all(Blob::is_text)
    }

    pub fn hunks(&self) -> Vec<Hunk> {
        let [before, after] = self.bytes();
        hunks(before, after)
    }

    /// Counts the added and removed lines, or returns `None` for a binary file.
    pub fn line_counts(&self) -> Option<LineCounts> {
        let hunks = self.is_text().then(|| self.hunks())?;
        Some(LineCounts {
            added: hunks.iter().map(|hunk| hunk.after.len()).sum(),
            removed: hunks.iter().map(|hunk| hunk.before.len()).sum(),
        })
    }
}

/// One file's change, on each of the two bases.
struct Bases<'j> {
    lineage: Lineage<'j>,
    /// The file in HEAD, without and with the change. `None` if the change does not fit there.
    on_head: Option<(Revision, Revision)>,
    /// The file as the works found and left it, in one pair or several.
    as_made: Result<Vec<(Revision, Revision)>, Missing>,
}

impl Journal<'_> {
    /// Returns some works' net change. Files that have no contents are added to what the selection
    /// leaves out.
    pub fn diff(&self, works: &[&Work], selection: &mut Selection) -> Result<Diff> {
        for path in &selection.unrecorded {
            selection
                .left_out
                .add(Remark::Missing(Missing::NotRecorded), path);
        }
        let log = CommitLog::new(works.iter().copied(), Tips::Head);
        let mut files = self.files_of_diff(selection, &log, false)?;
        if files.is_empty() {
            // It may have stashed or discarded all that it did, and that is worth seeing.
            files = self.files_of_diff(selection, &log, true)?;
        }
        self.as_diff(selection.worktree, files)
    }

    /// Returns the selected files' changes: on HEAD if all fit there, and else as they were made.
    pub(super) fn files_of_diff(
        &self,
        selection: &mut Selection,
        log: &CommitLog,
        with_discarded: bool,
    ) -> Result<Vec<FileDiff>> {
        let mut all = Vec::new();
        for (lineage, lines) in &selection.files {
            let pick = Pick {
                lines,
                with_discarded,
                ..Pick::of(&selection.works)
            };
            all.push(self.bases(lineage.clone(), selection.focus(), pick, log)?);
        }

        let fits_head = all.iter().all(|file| file.on_head.is_some());
        let mut files = Vec::new();
        for Bases {
            lineage,
            on_head,
            as_made,
        } in all
        {
            let pairs = if fits_head {
                Ok(Vec::from_iter(on_head))
            } else {
                as_made
            };
            let pieces = pairs.and_then(|pairs| {
                let changed = pairs.into_iter().filter(|(before, after)| before != after);
                changed
                    .map(|(before, after)| {
                        file_diff(before, after, |revision| self.read(&lineage, revision))
                    })
                    .collect::<Result<Vec<_>, _>>()
            });
            match pieces {
                Ok(pieces) => files.extend(pieces),
                Err(why) => selection
                    .left_out
                    .add(Remark::Missing(why), &lineage.now().path),
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }

    /// Works out one file's change on each of the two bases.
    fn bases<'j>(
        &'j self,
        mut lineage: Lineage<'j>,
        focus: Focus,
        pick: Pick,
        log: &CommitLog,
    ) -> Result<Bases<'j>> {
        let head = self.in_head(&lineage)?;
        let committed = lineage.committed_works(&head);
        let is_committed = lineage
            .links
            .iter()
            .filter(|link| focus.takes(link))
            .all(|link| link.works().any(|work| committed.contains(&work)));
        lineage.start_at(focus, &head, self);
        if is_committed && pick.lines.is_empty() {
            lineage.end_at(focus);
        }

        let is_cut_short =
            is_committed && lineage.links.last().is_some_and(|last| focus.takes(last));
        let wanted = if is_cut_short {
            Vec::new()
        } else {
            vec![&head]
        };
        let grain = if pick.lines.is_empty() {
            Grain::AsNeeded(&wanted)
        } else {
            Grain::Lines
        };
        let mut woven = WovenFile::new(self, lineage, focus, grain);
        let git = if is_cut_short {
            Committed {
                tip: woven.weave.now().clone(),
                commits: Vec::new(),
            }
        } else {
            woven.beside(&head, log)?
        };

        let shares = Shares::new(&woven.weave, &git);

        let mut on_head = None;
        if !is_committed && !pick.with_discarded && woven.why_lost(focus.works).is_none() {
            let applied = shares.apply(pick, goes_on_head);
            if applied.conflicts.is_empty() && shares.fits_tip(pick) {
                on_head = Some((woven.revision(&git.tip)?, woven.revision(&applied.version)?));
            }
        }

        let mut as_made = Vec::new();
        let pairs = shares
            .as_made(pick)
            .map_or_else(|| shares.runs(focus.works), |pair| vec![pair]);
        for (before, after) in pairs {
            as_made.push((woven.revision(&before)?, woven.revision(&after)?));
        }
        let as_made = woven.why_lost(focus.works).map_or(Ok(as_made), Err);
        Ok(Bases {
            lineage: woven.lineage,
            on_head,
            as_made,
        })
    }

    pub(super) fn as_diff(&self, worktree: &Path, files: Vec<FileDiff>) -> Result<Diff> {
        let root = ProjectPath::default();
        let mut checkout = self.contents.checkout(worktree);
        let prefix = checkout.git_in(&root)?.map(|git| git.own_path(&root));
        Ok(Diff {
            files,
            prefix: prefix.unwrap_or_default(),
            hash: checkout.content_id(&root, b"")?.kind(),
        })
    }
}

/// Says whether a line with this fate belongs in a patch against HEAD.
fn goes_on_head(fate: Fate) -> bool {
    matches!(
        fate,
        Fate::Pending | Fate::Rewritten | Fate::Cancelled(_) | Fate::Discarded | Fate::Undone
    )
}

/// Reads two revisions of a file, and returns them as a change.
pub(super) fn file_diff(
    before: Revision,
    after: Revision,
    read: impl Fn(&Revision) -> Result<Option<Blob>, Missing>,
) -> Result<FileDiff, Missing> {
    let (old, new) = (read(&before)?, read(&after)?);
    let is_moved = old.is_some() && new.is_some() && before.path != after.path;
    Ok(FileDiff {
        path: if new.is_some() {
            after.path
        } else {
            before.path.clone()
        },
        moved_from: is_moved.then_some(before.path),
        before: old,
        after: new,
    })
}
