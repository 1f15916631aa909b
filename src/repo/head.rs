//! Where HEAD is, how it got there, and what its commits hold.

use super::git::Git;
use crate::model::path::ProjectPath;
use crate::model::path_rules::PathRules;
use crate::model::version::{ContentId, Mode, Version};
use crate::platform::{self, Stat};
use anyhow::Result;
use gix::ObjectId;
use gix::objs::tree::{EntryKind, EntryMode};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{Read, Seek, SeekFrom};
use std::rc::Rc;
use std::sync::Arc;

/// How the reflog's messages begin, for a commit that brings a change of its own.
const AUTHORING: [&str; 4] = ["commit", "cherry-pick", "revert", "am:"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// `None` before the first commit, and with a reftable.
    pub head: Option<Commit>,
    /// What is being merged in, while conflicts are resolved.
    pub merging: Option<Commit>,
    /// The tree that git made of a merge or a rebase that has stopped, conflict markers and all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto_merge: Option<Commit>,
    reflog_bytes: u64,
    /// With a reftable, all that can be known is whether any ref has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reftable_stamp: Option<u64>,
    /// Differs when a sparse checkout has been widened or narrowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Commit(pub ObjectId);

impl Position {
    pub fn is_in_reftable(&self) -> bool {
        self.reftable_stamp.is_some()
    }
}

impl Commit {
    pub fn short(self) -> String {
        self.0.to_hex_with_len(10).to_string()
    }
}

impl From<Commit> for String {
    fn from(commit: Commit) -> Self {
        commit.0.to_string()
    }
}

impl TryFrom<String> for Commit {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> Result<Self> {
        Ok(Self(ObjectId::from_hex(hex.as_bytes())?))
    }
}

pub struct LocalBranch {
    pub name: String,
    pub tip: Commit,
    /// When that was made, since 1970.
    pub seconds: i64,
}

/// HEAD went from one commit to another.
pub struct HeadMove {
    pub from: Option<Commit>,
    pub to: Option<Commit>,
    pub kind: MoveKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MoveKind {
    /// A new commit was made.
    Authored,
    /// The clean files went along, as in a pull, a switch or a rebase.
    Checkout,
    /// They may have, or not, as in a reset.
    Unclear,
}

impl Git {
    pub fn position(&self) -> Position {
        let repository = self.repository();
        let head = repository.head_id().ok().map(|id| Commit(id.detach()));
        let merging = self.first_id_in("MERGE_HEAD");
        // A cherry-pick leaves one too, but what that brings is the call's own.
        let has_stopped = merging.is_some() || self.folders.own.join("rebase-merge").exists();
        let reflog = self.folders.own.join("logs/HEAD").metadata();
        Position {
            head,
            merging,
            auto_merge: has_stopped
                .then(|| self.first_id_in("AUTO_MERGE"))
                .flatten(),
            reflog_bytes: reflog.map_or(0, |file| file.len()),
            reftable_stamp: self.reftable_stamp(),
            left_out: self.left_out(),
        }
    }

    /// Returns the local branches that are not where HEAD is. With a reftable, it finds none.
    pub fn other_branches(&self) -> &[LocalBranch] {
        self.branches
            .get_or_init(|| self.read_other_branches().unwrap_or_default())
    }

    fn read_other_branches(&self) -> Result<Vec<LocalBranch>> {
        let repository = self.repository();
        let head = repository.head_id().ok();
        let mut branches = Vec::new();
        for branch in repository.references()?.local_branches()?.flatten() {
            if let Some(tip) = branch.try_id().filter(|tip| Some(*tip) != head) {
                branches.push(LocalBranch {
                    name: branch.name().shorten().to_string(),
                    tip: Commit(tip.detach()),
                    seconds: repository.find_commit(tip)?.time()?.seconds,
                });
            }
        }
        Ok(branches)
    }

    fn first_id_in(&self, file: &str) -> Option<Commit> {
        let text = platform::read_text(&self.folders.own.join(file)).ok()??;
        text.lines().next()?.to_owned().try_into().ok()
    }

    fn reftable_stamp(&self) -> Option<u64> {
        let tables = Stat::at(&self.folders.own.join("reftable/tables.list")).ok()??;
        Some(tables.stamp.0)
    }

    /// Where the reflog does not tell, one commit that is no older than `since` counts as made.
    pub fn moves(&self, from: &Position, to: &Position, since: Timestamp) -> Vec<HeadMove> {
        let logged = self
            .logged_moves(from.reflog_bytes, since)
            .unwrap_or_default();
        let mut reached = from.head;
        let mut moves = Vec::new();
        for mut step in logged {
            step.from = reached;
            reached = step.to;
            moves.push(step);
        }
        if reached != to.head {
            let is_new = to
                .head
                .is_some_and(|it| self.is_new_child(it, reached, since));
            moves.push(HeadMove {
                from: reached,
                to: to.head,
                kind: if is_new {
                    MoveKind::Authored
                } else {
                    MoveKind::Checkout
                },
            });
        }
        moves
    }

    fn logged_moves(&self, from_byte: u64, since: Timestamp) -> Result<Vec<HeadMove>> {
        let mut reflog = platform::open_to_read(&self.folders.own.join("logs/HEAD"))?;
        reflog.seek(SeekFrom::Start(from_byte))?;
        let mut lines = Vec::new();
        reflog.read_to_end(&mut lines)?;
        // A submodule that is filled again brings back the log of its earlier life.
        let may_be_old = from_byte == 0 && !self.mount.is_root();
        let mut moves = Vec::new();
        for line in gix::refs::file::log::iter::forward(&lines) {
            let line = line?;
            if may_be_old && line.signature.seconds() < since.as_second() {
                continue;
            }
            let commit = |id: ObjectId| (!id.is_null()).then_some(Commit(id));
            moves.push(HeadMove {
                from: commit(line.previous_oid()),
                to: commit(line.new_oid()),
                kind: kind_of(line.message),
            });
        }
        Ok(moves)
    }

    fn is_new_child(&self, commit: Commit, parent: Option<Commit>, since: Timestamp) -> bool {
        let repository = self.repository();
        let Ok(commit) = repository.find_commit(commit.0) else {
            return false;
        };
        let parents = commit.parent_ids().map(|id| Commit(id.detach()));
        let is_new = commit
            .time()
            .is_ok_and(|it| it.seconds >= since.as_second());
        is_new && parents.eq(parent)
    }
}

fn kind_of(message: &[u8]) -> MoveKind {
    let starts_with = |start: &str| message.starts_with(start.as_bytes());
    if starts_with("reset") || starts_with("commit (merge)") {
        MoveKind::Unclear
    } else if AUTHORING.into_iter().any(starts_with) {
        MoveKind::Authored
    } else {
        MoveKind::Checkout
    }
}

type Tree = BTreeMap<Vec<u8>, (EntryMode, ObjectId)>;

/// Looks files up in commits, reading each tree once.
pub struct Trees {
    git: Arc<Git>,
    repository: gix::Repository,
    roots: HashMap<Commit, ObjectId>,
    trees: HashMap<ObjectId, Rc<Tree>>,
}

impl Trees {
    pub fn new(git: Arc<Git>) -> Self {
        Self {
            repository: git.repository(),
            git,
            roots: HashMap::new(),
            trees: HashMap::new(),
        }
    }

    /// With no commit, every file is absent.
    pub fn version(&mut self, commit: Option<Commit>, path: &ProjectPath) -> Result<Version> {
        Ok(as_version(self.entry(commit, path)?))
    }

    pub fn has_submodule(&mut self, commit: Option<Commit>, path: &ProjectPath) -> Result<bool> {
        let entry = self.entry(commit, path)?;
        Ok(entry.is_some_and(|(mode, _)| mode.is_commit()))
    }

    fn entry(
        &mut self,
        commit: Option<Commit>,
        path: &ProjectPath,
    ) -> Result<Option<(EntryMode, ObjectId)>> {
        let mut folder = self.root(commit)?;
        let mut found = None;
        for name in self.git.own_path(path).names() {
            found = self.tree(folder)?.get(name).copied();
            folder = as_tree(found);
        }
        Ok(found)
    }

    /// For a volume that takes several spellings of a name, returns the first folder or file on a
    /// path that a commit spells otherwise, and the whole path as the commit would have it.
    pub fn other_spelling(
        &mut self,
        commit: Option<Commit>,
        path: &ProjectPath,
        rules: PathRules,
    ) -> Result<Option<[ProjectPath; 2]>> {
        let fold = |name: &[u8]| rules.fold(&String::from_utf8_lossy(name));
        let (mut folder, mut spelled, mut first) =
            (self.root(commit)?, ProjectPath::default(), None);
        for name in self.git.own_path(path).names() {
            let (tree, folded) = (self.tree(folder)?, fold(name));
            let entry = tree
                .get_key_value(name)
                .or_else(|| tree.iter().find(|(other, _)| fold(other) == folded));
            spelled = spelled.join(entry.map_or(name, |(other, _)| other));
            if entry.is_some_and(|(other, _)| other != name) {
                first.get_or_insert(spelled.clone());
            }
            folder = as_tree(entry.map(|(_, entry)| *entry));
        }
        let first = first.and_then(|first| self.git.project_path(&first));
        Ok(first.zip(self.git.project_path(&spelled)).map(Into::into))
    }

    /// The project's files that differ between two commits.
    pub fn differences(
        &mut self,
        from: Option<Commit>,
        to: Option<Commit>,
    ) -> Result<Vec<ProjectPath>> {
        let roots = (self.root(from)?, self.root(to)?);
        self.differences_below(ProjectPath::default(), roots)
    }

    /// Returns the files that a commit has below a path, if that is a folder.
    pub fn files_below(
        &mut self,
        commit: Option<Commit>,
        path: &ProjectPath,
    ) -> Result<Vec<ProjectPath>> {
        let tree = as_tree(self.entry(commit, path)?);
        self.differences_below(self.git.own_path(path), (None, tree))
    }

    fn differences_below(
        &mut self,
        folder: ProjectPath,
        (from, to): (Option<ObjectId>, Option<ObjectId>),
    ) -> Result<Vec<ProjectPath>> {
        let mut paths = Vec::new();
        let mut folders = vec![(folder, from, to)];
        while let Some((folder, from, to)) = folders.pop() {
            let (from, to) = (self.tree(from)?, self.tree(to)?);
            for name in from.keys().chain(to.keys()).collect::<BTreeSet<_>>() {
                let (from, to) = (from.get(name).copied(), to.get(name).copied());
                if as_version(from) != as_version(to) {
                    paths.extend(self.git.project_path(&folder.join(name)));
                }
                if as_tree(from) != as_tree(to) {
                    folders.push((folder.join(name), as_tree(from), as_tree(to)));
                }
            }
        }
        Ok(paths)
    }

    /// Returns the contents on both sides of what a commit changed, and its first parent.
    pub fn changed_by(&mut self, commit: Commit) -> Result<(Vec<ContentId>, Option<Commit>)> {
        let parent = self.parent_of(commit)?;
        let mut contents = Vec::new();
        for path in self.differences(parent, Some(commit))? {
            contents.extend(self.version(parent, &path)?.id());
            contents.extend(self.version(Some(commit), &path)?.id());
        }
        Ok((contents, parent))
    }

    pub fn parent_of(&self, commit: Commit) -> Result<Option<Commit>> {
        let commit = self.repository.find_commit(commit.0)?;
        Ok(commit.parent_ids().next().map(|id| Commit(id.detach())))
    }

    /// Returns when a commit was made, in seconds since 1970.
    pub fn time_of(&self, commit: Commit) -> Result<i64> {
        Ok(self.repository.find_commit(commit.0)?.time()?.seconds)
    }

    fn root(&mut self, commit: Option<Commit>) -> Result<Option<ObjectId>> {
        let Some(commit) = commit else {
            return Ok(None);
        };
        if !self.roots.contains_key(&commit) {
            let root = self.repository.find_object(commit.0)?.peel_to_tree()?.id;
            self.roots.insert(commit, root);
        }
        Ok(self.roots.get(&commit).copied())
    }

    fn tree(&mut self, id: Option<ObjectId>) -> Result<Rc<Tree>> {
        let Some(id) = id else {
            return Ok(Rc::default());
        };
        if !self.trees.contains_key(&id) {
            let mut tree = Tree::new();
            for entry in self.repository.find_tree(id)?.decode()?.entries {
                tree.insert(entry.filename.to_vec(), (entry.mode, entry.oid.to_owned()));
            }
            self.trees.insert(id, tree.into());
        }
        Ok(self.trees[&id].clone())
    }
}

fn as_tree(entry: Option<(EntryMode, ObjectId)>) -> Option<ObjectId> {
    let (mode, id) = entry?;
    mode.is_tree().then_some(id)
}

fn as_version(entry: Option<(EntryMode, ObjectId)>) -> Version {
    match entry.map(|(mode, id)| (mode.kind(), id)) {
        Some((EntryKind::Blob, id)) => Version::Blob(Mode::File, id),
        Some((EntryKind::BlobExecutable, id)) => Version::Blob(Mode::Executable, id),
        Some((EntryKind::Link, id)) => Version::Blob(Mode::Link, id),
        _ => Version::Absent,
    }
}
