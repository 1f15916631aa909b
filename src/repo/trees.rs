//! The files that commits hold.

use super::git::Git;
use super::head::Commit;
use crate::model::path::ProjectPath;
use crate::model::path_rules::PathRules;
use crate::model::version::{ContentId, Mode, Version};
use anyhow::Result;
use gix::ObjectId;
use gix::objs::tree::{EntryKind, EntryMode};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

type Tree = BTreeMap<Vec<u8>, (EntryMode, ObjectId)>;

/// A reader of the files in commits, which reads each tree once.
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

    /// Returns a file's version in a commit. With no commit, every file is absent.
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

    /// Returns the first folder or file on a path that a commit spells otherwise, and the whole
    /// path as the commit would have it. This is for a volume that takes several spellings of a
    /// name.
    pub fn other_spelling(
        &mut self,
        commit: Option<Commit>,
        path: &ProjectPath,
        rules: PathRules,
    ) -> Result<Option<[ProjectPath; 2]>> {
        let mut folder = self.root(commit)?;
        let mut spelled = ProjectPath::default();
        let mut first = None;
        for name in self.git.own_path(path).names() {
            let tree = self.tree(folder)?;
            let folded = fold(rules, name);
            let entry = tree
                .get_key_value(name)
                .or_else(|| tree.iter().find(|(other, _)| fold(rules, other) == folded));
            spelled = spelled.join(entry.map_or(name, |(other, _)| other));
            if entry.is_some_and(|(other, _)| other != name) {
                first.get_or_insert(spelled.clone());
            }
            folder = as_tree(entry.map(|(_, entry)| *entry));
        }

        let first = first.and_then(|first| self.git.project_path(&first));
        Ok(first.zip(self.git.project_path(&spelled)).map(Into::into))
    }

    /// Returns the project's files that differ between two commits.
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

fn fold(rules: PathRules, name: &[u8]) -> String {
    rules.fold(&String::from_utf8_lossy(name))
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
