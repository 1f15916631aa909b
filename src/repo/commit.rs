//! Making a commit of given contents, whatever the index and the working tree hold.
//!
//! `git commit` runs on an index of its own, so its hooks and its signing work as ever. The real
//! index gets the same changes first. So a kill leaves them staged, which is harmless, and never
//! leaves an index that would take the commit back.

use super::git::Git;
use super::head::Commit;
use super::program::{GitProgram, git};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Version};
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::sync::Arc;

/// While one of these is there, the next commit would conclude what git has begun.
const UNDER_WAY: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
const HEAD_MOVED: &str = "another commit was made meanwhile; try again";

pub struct Committer {
    pub git: Arc<Git>,
    /// What the commit is made on. `None` for the first.
    pub head: Option<Commit>,
}

/// One file of a commit. Git has the contents of its versions.
pub struct Update {
    pub path: ProjectPath,
    pub committed: Version,
    /// With whatever else was staged in the file.
    pub staged: Version,
}

pub struct Made {
    pub commit: Commit,
    pub is_changed_by_hook: bool,
}

impl Committer {
    pub fn new(git: Arc<Git>) -> Result<Self> {
        let mut committer = Self { git, head: None };
        committer.head = committer.resolve(&["HEAD"])?;
        Ok(committer)
    }

    fn run(&self, subcommand: &'static str) -> GitProgram {
        git(&self.git.top, subcommand)
    }

    /// The latest of these that exists. Only git itself can read every kind of ref store.
    fn resolve(&self, names: &[&str]) -> Result<Option<Commit>> {
        let list = self.run("rev-list").args(["-1", "--ignore-missing"]);
        let hex = list.args(names).args(["--"]).line()?;
        (!hex.is_empty()).then(|| hex.try_into()).transpose()
    }

    pub fn is_mid_merge(&self) -> Result<bool> {
        Ok(self.git.has_conflicts()? || self.resolve(&UNDER_WAY)?.is_some())
    }

    pub fn store(&self, bytes: &[u8]) -> Result<ContentId> {
        let repository = self.git.repository();
        let stored = repository.write_blob(bytes).map(|it| it.detach());
        stored.with_context(|| format!("cannot write to {}", self.git.folders.common.display()))
    }

    /// Stores working files, through git's filters, with one process for them all.
    pub fn store_files<'p>(
        &self,
        paths: impl Iterator<Item = &'p ProjectPath>,
    ) -> Result<Vec<ContentId>> {
        let mut lines = Vec::new();
        for path in paths {
            let own = self.git.own_path(path);
            lines.extend(gix::quote::ansi_c::quote(own.as_bytes().into()).iter());
            lines.push(b'\n');
        }
        if lines.is_empty() {
            return Ok(Vec::new());
        }
        let store = self.run("hash-object").args(["-w", "--stdin-paths"]);
        let ids = store.fed(&lines)?.line()?;
        ids.lines()
            .map(|hex| Ok(ContentId::from_hex(hex.as_bytes())?))
            .collect()
    }

    /// If it fails, HEAD and the index are as they were.
    pub fn commit(&self, updates: &[Update], message: &str) -> Result<Made> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        let own_index = scratch.path().join("index");
        let tree = self.fill(&own_index, updates)?;
        let message_file = scratch.path().join("message");
        std::fs::write(&message_file, message)?;

        let staged = updates.iter().map(|it| (&it.path, it.staged));
        self.stage(&self.index(), staged)?;
        let commit = match self.commit_from(&own_index, &tree, &message_file) {
            Ok(commit) => commit,
            Err(fault) => {
                let unstaged = self.unstage(updates);
                unstaged.with_context(|| format!("{fault:#}, and the work is left staged"))?;
                bail!("{fault:#}, so nothing was committed");
            }
        };

        let is_changed_by_hook = self.tree_of(commit)? != tree;
        if is_changed_by_hook {
            let follow = self.run("read-tree").args(["-m", "-i", &tree, "HEAD"]);
            follow
                .output()
                .context("the commit is made, but the index lacks what a git hook changed in it")?;
        }
        Ok(Made {
            commit,
            is_changed_by_hook,
        })
    }

    fn index(&self) -> std::path::PathBuf {
        self.git.repository().index_path()
    }

    /// With HEAD and the updates. Returns its tree.
    fn fill(&self, index: &Path, updates: &[Update]) -> Result<String> {
        // From a copy, git and its hooks need not read every file again.
        if self.index().exists() {
            std::fs::copy(self.index(), index)?;
        }
        let source = match self.head {
            Some(head) => vec!["--reset".into(), String::from(head)],
            None => vec!["--empty".into()],
        };
        self.run("read-tree")
            .on_index(index)
            .args(source)
            .output()?;
        self.stage(index, updates.iter().map(|it| (&it.path, it.committed)))?;
        self.run("write-tree").on_index(index).line()
    }

    fn stage<'p>(
        &self,
        index: &Path,
        versions: impl IntoIterator<Item = (&'p ProjectPath, Version)>,
    ) -> Result<()> {
        let no_id = self.git.repository().object_hash().null();
        let mut lines = Vec::new();
        for (path, version) in versions {
            lines.extend(match version {
                Version::Blob(mode, id) => format!("{} {id}\t", mode.octal()).into_bytes(),
                _ => format!("0 {no_id}\t").into_bytes(),
            });
            lines.extend(self.git.own_path(path).as_bytes());
            lines.push(0);
        }
        let update = self.run("update-index").args(["-z", "--index-info"]);
        update.on_index(index).fed(&lines)?.output().map(drop)
    }

    /// Goes by the index as it was first read.
    fn unstage(&self, updates: &[Update]) -> Result<()> {
        let (mut earlier, mut announced) = (Vec::new(), Vec::new());
        for Update { path, .. } in updates {
            if self.git.is_only_announced(path)? {
                announced.push(self.git.own_path(path));
                earlier.push((path, Version::Absent));
            } else {
                earlier.push((path, self.git.staged(path)?));
            }
        }
        self.stage(&self.index(), earlier)?;
        if !announced.is_empty() {
            self.run("add").args(["-N"]).paths(&announced).output()?;
        }
        Ok(())
    }

    fn commit_from(&self, index: &Path, tree: &str, message_file: &Path) -> Result<Commit> {
        ensure!(self.resolve(&["HEAD"])? == self.head, HEAD_MOVED);
        let commit = self.run("commit").on_index(index);
        // A title may begin with `#`.
        let commit = commit.args(["--quiet", "--cleanup=whitespace", "--file"]);
        commit.args([message_file]).run_aloud()?;

        let made = self.resolve(&["HEAD"])?.context("git made no commit")?;
        // One that slipped in just before would be reverted by ours.
        if let Some(parent) = self.resolve(&["HEAD^"])?
            && Some(parent) != self.head
            && self.tree_of(made)? == tree
        {
            let back = ["HEAD".into(), String::from(parent), String::from(made)];
            self.run("update-ref").args(back).output()?;
            bail!(HEAD_MOVED);
        }
        Ok(made)
    }

    fn tree_of(&self, commit: Commit) -> Result<String> {
        let tree = format!("{}^{{tree}}", commit.0);
        self.run("rev-parse").args([tree]).line()
    }
}
