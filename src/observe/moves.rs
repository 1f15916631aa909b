//! Telling what git did to a file from what a call or the person did, by following HEAD between two
//! scans.

use super::scan::{Scan, ScanResult};
use crate::model::path::ProjectPath;
use crate::model::path_rules::PathRules;
use crate::model::version::{Change, Version};
use crate::platform;
use crate::repo::checkout::Checkout;
use crate::repo::git::Git;
use crate::repo::head::{Commit, HeadMove, MoveKind, Position};
use crate::repo::trees::Trees;
use crate::store::{FullScan, Snapshot};
use anyhow::Result;
use jiff::Timestamp;
use std::collections::BTreeSet;

/// Takes what git did out of the changes of each result.
///
/// `watched_since` is when the oldest call began that may have run git. With none, the person did.
pub fn explain(
    checkout: &mut Checkout,
    snapshot: &Snapshot,
    scan: &mut Scan,
    watched_since: Option<Timestamp>,
) -> Result<()> {
    let Some(earlier) = scan.earlier_full_scan.clone() else {
        return Ok(());
    };
    let is_full = scan.full_scan.is_some();
    let positions = scan
        .full_scan
        .as_ref()
        .unwrap_or(&earlier)
        .positions
        .clone();
    for (mount, _) in positions {
        let Some(git) = checkout.git_in(&mount)? else {
            continue;
        };
        let Some(from) = position_before(&earlier, &git) else {
            continue;
        };
        let to = match &scan.full_scan {
            Some(full_scan) => full_scan.position(&mount).cloned().unwrap_or_default(),
            None => git.position(),
        };
        if from == to {
            continue;
        }

        let mut head = HeadHistory {
            git: &git,
            moves: git.moves(&from, &to, watched_since.unwrap_or_else(Timestamp::now)),
            is_watched: watched_since.is_some(),
            trees: Trees::new(git.clone()),
            from,
            to,
        };
        if !is_full {
            // An earlier scan may have filed what these brought, and only a full one moves on.
            head.moves
                .retain(|head_move| head_move.kind != MoveKind::Authored);
        }
        if head.to.is_in_reftable() {
            doubt_what_is_staged(checkout, &git, scan)?;
        } else {
            follow(checkout, snapshot, &mut head, scan)?;
            for (below, _) in &earlier.positions {
                if head.drops_submodule(below).unwrap_or(false) {
                    excuse_removals(scan, below);
                }
            }
        }
    }
    excuse_emptied_submodules(checkout, &earlier, scan)
}

/// Takes the removal of an emptied submodule's files for git's doing. `git submodule deinit` leaves
/// an empty folder, and the project is the same project without it.
fn excuse_emptied_submodules(
    checkout: &mut Checkout,
    earlier: &FullScan,
    scan: &mut Scan,
) -> Result<()> {
    for (mount, _) in earlier.positions.iter().filter(|(top, _)| !top.is_root()) {
        let entries = checkout.file(mount).read_dir();
        if entries.is_ok_and(|mut entries| entries.next().is_none())
            && let Some(parent) = checkout.git_of(mount)?
            && parent.has_submodule(mount)?
        {
            excuse_removals(scan, mount);
        }
    }
    Ok(())
}

/// Takes the removal of the files below a folder for git's doing.
fn excuse_removals(scan: &mut Scan, folder: &ProjectPath) {
    for (path, result) in &mut scan.results {
        if path.below(folder).is_some() && result.entry.version == Version::Absent {
            result.changes.clear();
        }
    }
}

/// Returns where a repository's HEAD was at the earlier scan. Returns `None` for one that has been
/// cloned into the project since, whose files are all new there.
fn position_before(earlier: &FullScan, git: &Git) -> Option<Position> {
    let is_submodule = git.top.join(".git").is_file();
    let is_filled_by_git = git.mount.is_root() || is_submodule;
    let known = earlier.position(&git.mount).cloned();
    known.or(is_filled_by_git.then(Position::default))
}

/// Says whether a path belongs to this repository, and not to another in the checkout.
fn is_in(checkout: &mut Checkout, git: &Git, path: &ProjectPath) -> Result<bool> {
    Ok(checkout
        .git_of(path)?
        .is_some_and(|owner| owner.mount == git.mount))
}

/// Marks as doubtful the files that match the index. Where HEAD cannot be read, they may have come
/// with a pull.
fn doubt_what_is_staged(checkout: &mut Checkout, git: &Git, scan: &mut Scan) -> Result<()> {
    for (path, result) in &mut scan.results {
        if is_in(checkout, git, path)? {
            result.is_doubtful = git.staged(path)? == result.entry.version;
        }
    }
    Ok(())
}

/// Takes what one repository's HEAD moves explain out of the changes to its files.
fn follow(
    checkout: &mut Checkout,
    snapshot: &Snapshot,
    head: &mut HeadHistory,
    scan: &mut Scan,
) -> Result<()> {
    // On a volume that ignores case, git may have a name for a file that the disk has never had.
    let rules = platform::path_rules(&checkout.root);
    let mut paths = BTreeSet::new();
    if head.is_watched {
        for path in head.committed_paths() {
            let on_disk = platform::respelled(&checkout.root, &path)
                .filter(|_| !is_known(&path, snapshot, scan));
            paths.insert(on_disk.unwrap_or(path));
        }
    }
    for (path, result) in &scan.results {
        if !result.changes.is_empty() && is_in(checkout, head.git, path)? {
            paths.insert(path.clone());
        }
    }

    for path in paths {
        let other = head
            .other_spelling(&path, rules)
            .filter(|other| !is_known(other, snapshot, scan));
        let name = other.unwrap_or(path.clone());
        let result = scan
            .results
            .entry(path.clone())
            .or_insert_with(|| ScanResult::unchanged(snapshot.get(&path)));
        let after = result.entry.version;
        let before = result.changes.first().map_or(after, |change| change.before);

        // What was never read cannot be compared with a commit.
        if matches!(after, Version::Unread(..)) {
            continue;
        }
        if matches!(before, Version::Unread(..)) {
            if head.brings(&name, after).unwrap_or(false) {
                result.changes.clear();
            }
            continue;
        }
        match head.changes_of(&name, Change { before, after }) {
            Ok(changes) if head.is_watched || is_direct(&changes, after) => {
                result.changes = changes
            }
            Ok(_) => {}
            // The commit that it came from has been pruned, and it is as HEAD has it.
            Err(_)
                if !head.is_watched
                    && head.trees.version(head.to.head, &name).ok() == Some(after) =>
            {
                result.changes.clear()
            }
            Err(_) => result.is_doubtful = true,
        }
    }
    Ok(())
}

/// Says whether this scan or an earlier one has met a path.
fn is_known(path: &ProjectPath, snapshot: &Snapshot, scan: &Scan) -> bool {
    snapshot.get(path).is_some() || scan.results.contains_key(path)
}

/// Says whether the changes lead straight to what is there now.
///
/// Between calls, HEAD may have moved before the file was last scanned by itself. A longer way
/// would then go through versions that it has not had since.
fn is_direct(changes: &[Change], now: Version) -> bool {
    match changes {
        [] => true,
        [only] => only.after == now,
        _ => false,
    }
}

/// How a repository's HEAD moved from one scan to the next.
struct HeadHistory<'g> {
    git: &'g Git,
    from: Position,
    to: Position,
    moves: Vec<HeadMove>,
    /// A call was under way.
    is_watched: bool,
    trees: Trees,
}

impl HeadHistory<'_> {
    /// Returns the paths that new commits changed. A scan alone may miss them, as a call may change
    /// a file, commit it, and switch to a branch where it is as before.
    fn committed_paths(&mut self) -> BTreeSet<ProjectPath> {
        let authored = self
            .moves
            .iter()
            .filter(|head_move| head_move.kind == MoveKind::Authored);
        let differences =
            authored.flat_map(|head_move| self.trees.differences(head_move.from, head_move.to));
        differences.flatten().collect()
    }

    /// Says whether git went to a commit that lacks a submodule which was at `mount`.
    fn drops_submodule(&mut self, mount: &ProjectPath) -> Result<bool> {
        let is_inside = *mount != self.git.mount && mount.below(&self.git.mount).is_some();
        for head_move in self
            .moves
            .iter()
            .filter(|head_move| head_move.kind != MoveKind::Authored)
        {
            if is_inside
                && self.trees.has_submodule(head_move.from, mount)?
                && !self.trees.has_submodule(head_move.to, mount)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the name that git has for a file, where that differs only in a way that the volume
    /// ignores.
    fn other_spelling(&mut self, path: &ProjectPath, rules: PathRules) -> Option<ProjectPath> {
        let commits = [self.to.head, self.from.head]
            .into_iter()
            .filter(|_| rules.ignores_case || rules.ignores_form);
        let mut found =
            commits.filter_map(|commit| self.trees.other_spelling(commit, path, rules).ok()?);
        found.next().map(|[_, whole]| whole)
    }

    /// Says whether git alone would have changed a file to `after`. If so the file was clean,
    /// whether or not it was read.
    fn brings(&mut self, path: &ProjectPath, after: Version) -> Result<bool> {
        let before = self.trees.version(self.from.head, path)?;
        Ok(before != after && self.changes_of(path, Change { before, after })?.is_empty())
    }

    /// Returns what git made of a file in a merge that has stopped, with any conflict markers. Only
    /// their resolution is a change, as in `git show --remerge-diff`.
    fn merged_by_git(
        &mut self,
        tree: Option<Commit>,
        path: &ProjectPath,
    ) -> Result<Option<Version>> {
        tree.map(|tree| self.trees.version(Some(tree), path))
            .transpose()
    }

    /// Returns the changes that are left of what a scan saw, once git's are taken out.
    fn changes_of(&mut self, path: &ProjectPath, seen: Change) -> Result<Vec<Change>> {
        let merged_before = self.merged_by_git(self.from.auto_merge, path)?;
        let merged_after = self.merged_by_git(self.to.auto_merge, path)?;
        let mut version_in = |commit| self.trees.version(commit, path);
        let mut file = FileHistory::new(seen);
        let was_theirs =
            self.from.merging.is_some() && version_in(self.from.merging)? == seen.before;
        if was_theirs || merged_before == Some(seen.before) {
            file.move_to(version_in(self.from.head)?);
        }

        for head_move in &self.moves {
            file.follow(
                head_move.kind,
                version_in(head_move.from)?,
                version_in(head_move.to)?,
            );
        }

        if self.to.merging.is_some() && file.has_been(version_in(self.to.head)?) {
            file.explained.push(version_in(self.to.merging)?);
        }
        if file.has_been(version_in(self.to.head)?) {
            file.explained.extend(merged_after);
        }
        if self.from.left_out != self.to.left_out {
            file.explained.push(version_in(self.to.head)?);
        }
        Ok(file.end())
    }
}

/// How one file changed from one scan to the next.
struct FileHistory {
    seen: Change,
    current: Version,
    /// What it could be now with no further change by the call.
    explained: Vec<Version>,
    changes: Vec<Change>,
}

impl FileHistory {
    fn new(seen: Change) -> Self {
        Self {
            seen,
            current: seen.before,
            explained: vec![seen.before],
            changes: Vec::new(),
        }
    }

    fn has_been(&self, version: Version) -> bool {
        self.explained.contains(&version)
    }

    fn move_to(&mut self, version: Version) {
        self.current = version;
        self.explained.push(version);
    }

    fn change_to(&mut self, after: Version) {
        let before = self.current;
        self.changes.push(Change { before, after });
        self.move_to(after);
    }

    /// Follows HEAD from a commit where the file is `old` to one where it is `new`.
    fn follow(&mut self, kind: MoveKind, old: Version, new: Version) {
        let was_clean = self.has_been(old);
        let was_touched = self.seen.before != self.seen.after;
        match kind {
            _ if old == new => {}
            MoveKind::Checkout if was_clean => self.move_to(new),
            MoveKind::Unclear if was_clean => self.explained.push(new),
            _ if self.has_been(new) => {}
            // If it was dirty and is as it was, only a part of it was committed.
            MoveKind::Authored if was_clean || was_touched => {
                // Whatever else it is after this, the call made it so.
                self.explained.clear();
                self.change_to(new);
            }
            // Git moves no dirty file, so its changes were stashed or discarded first.
            MoveKind::Checkout if was_touched => {
                self.change_to(old);
                self.move_to(new);
            }
            _ => {}
        }
    }

    /// Returns the changes that git did not make.
    fn end(mut self) -> Vec<Change> {
        if !self.has_been(self.seen.after) {
            self.change_to(self.seen.after);
        }
        // As after `git rm --cached`, where only the index ever differed.
        if let [there, back] = self.changes[..]
            && (there.before, there.after) == (back.after, back.before)
        {
            self.changes.clear();
        }
        self.changes
    }
}
