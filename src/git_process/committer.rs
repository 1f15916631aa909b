//! Making a commit of given contents, whatever the index and the working tree contain.
//!
//! `git commit` runs on an index of its own, so its hooks and its signing work as ever. The real
//! index gets the same changes first. So a kill leaves them staged, which is harmless, and never
//! leaves an index that would take the commit back.
//!
//! For another branch, git is also given a HEAD of its own, as a linked worktree has.

use super::index::{self, Entries};
use super::program::{GitProgram, git, git_with};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Version};
use crate::platform;
use crate::repo::git::Git;
use crate::repo::head::Commit;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use tempfile::TempDir;

/// The refs that mean that the next commit would conclude what git has begun.
const UNDER_WAY: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
const REBASE_FOLDERS: [&str; 2] = ["rebase-merge", "rebase-apply"];
const TIP_MOVED: &str = "another commit was made meanwhile; try again";
/// The setting that turns split indexes off. Git would let one expire that only the real index
/// uses.
const WHOLE_INDEX: &str = "core.splitIndex=false";

/// A branch that is not checked out.
#[derive(Clone)]
pub struct Branch {
    pub name: String,
    /// Where the branch starts if it is new. By default that is HEAD.
    pub onto: Option<String>,
}

/// A maker of commits in one repository, on HEAD or on another branch.
#[derive(Clone)]
pub struct Committer {
    pub git: Arc<Git>,
    /// The commit's parent, or `None` for a first commit.
    pub tip: Option<Commit>,
    /// The branch, if it is not HEAD's, and whether it has yet to be made.
    branch: Option<(Branch, bool)>,
}

/// One file of a commit.
#[derive(Clone, PartialEq)]
pub struct Update {
    pub path: ProjectPath,
    pub committed: Version,
    /// The version for the index: the committed change, with whatever else was staged in the file.
    pub staged: Version,
}

/// What `git commit` is given.
pub struct CommitInput<'o> {
    /// The files to change. Git must have the contents of their versions.
    pub updates: &'o [Update],
    /// The submodules to change, each with the commit that it is at, or none to remove it.
    pub submodules: &'o [(ProjectPath, Option<ContentId>)],
    pub message: &'o str,
    pub flags: &'o [&'static str],
}

/// A commit that has been made, and can yet be corrected.
pub struct NewCommit<'c> {
    scratch: ScratchIndex<'c>,
    pub commit: Commit,
    /// The tree that git was given, which its hooks may have changed.
    pub input_tree: Commit,
}

impl Committer {
    /// Finds the tip to commit on. It fails if the branch has a bad name, is checked out, or does
    /// not start from `onto`.
    pub fn new(git: Arc<Git>, branch: Option<Branch>) -> Result<Self> {
        let mut committer = Self {
            git,
            tip: None,
            branch: None,
        };
        let Some(branch) = branch else {
            committer.tip = resolve(committer.run("rev-list"), &["HEAD"])?;
            return Ok(committer);
        };

        let name = &branch.name;
        let reference = format!("refs/heads/{}", branch.name);
        let is_valid = committer
            .run("check-ref-format")
            .args([&reference])
            .output()
            .is_ok();
        ensure!(
            is_valid && !name.starts_with('-') && name != "HEAD",
            "{name} is no name for a branch"
        );
        let worktrees = committer
            .run("worktree")
            .args(["list", "--porcelain"])
            .line()?;
        ensure!(
            !worktrees
                .lines()
                .any(|line| line == format!("branch {reference}")),
            "{name} is checked out; to commit to it, run this there without -b"
        );

        committer.tip = resolve(committer.run("rev-list"), &[&reference])?;
        let is_new = committer.tip.is_none();
        match &branch.onto {
            Some(onto) => {
                let start = resolve(committer.run("rev-list"), &[&format!("{onto}^{{commit}}")])?;
                let start = start.with_context(|| format!("git knows no commit {onto}"))?;

                ensure!(
                    is_new || committer.is_ancestor(start, &reference),
                    "{name} is there already, and does not start from {onto}; to add to it, leave out --onto"
                );
                committer.tip.get_or_insert(start);
            }
            None if is_new => committer.tip = resolve(committer.run("rev-list"), &["HEAD"])?,
            None => {}
        }
        committer.branch = Some((branch, is_new));
        Ok(committer)
    }

    pub fn is_on_head(&self) -> bool {
        self.branch.is_none()
    }

    fn run(&self, subcommand: &'static str) -> GitProgram {
        git(&self.git.top, subcommand)
    }

    /// Says whether a ref's history has a commit.
    fn is_ancestor(&self, commit: Commit, reference: &str) -> bool {
        self.run("merge-base")
            .args(["--is-ancestor", &String::from(commit), reference])
            .output()
            .is_ok()
    }

    /// Returns what git has begun and a commit would get mixed up in, such as "a merge".
    pub fn what_is_under_way(&self) -> Result<Option<&'static str>> {
        if REBASE_FOLDERS
            .iter()
            .any(|name| self.git.folders.own.join(name).exists())
        {
            return Ok(Some("a rebase"));
        }
        let is_merging =
            self.git.has_conflicts()? || resolve(self.run("rev-list"), &UNDER_WAY)?.is_some();
        Ok(is_merging.then_some("a merge"))
    }

    /// Makes a commit. If that fails, the branches and the index are as they were.
    pub fn commit(&self, input: &CommitInput) -> Result<NewCommit<'_>> {
        let scratch = ScratchIndex::new(self)?;
        let input_tree = scratch.fill(input)?;
        let paths = input.updates.iter().map(|update| &update.path);
        let earlier = Entries::of(&self.git, paths)?;
        if self.is_on_head() {
            index::stage(
                &self.git,
                input
                    .updates
                    .iter()
                    .map(|update| (&update.path, update.staged)),
            )?;
        }

        match scratch.commit(input, input_tree) {
            Ok(commit) => Ok(NewCommit {
                scratch,
                commit,
                input_tree,
            }),
            Err(fault) => {
                let undone = if self.is_on_head() {
                    earlier.put_back()
                } else {
                    scratch.drop_new_branch()
                };
                undone.with_context(|| format!("{fault:#}, and not all could be put back"))?;
                bail!("{fault:#}, so nothing was committed")
            }
        }
    }
}

/// Returns the latest commit among those of these names that exist. Only git itself can read every
/// kind of ref store.
fn resolve(rev_list: GitProgram, names: &[&str]) -> Result<Option<Commit>> {
    let list = rev_list.args(["-1", "--ignore-missing", "--end-of-options"]);
    let hex = list.args(names).args(["--"]).line()?;
    (!hex.is_empty()).then(|| hex.try_into()).transpose()
}

/// The index, and for another branch the HEAD, that one commit is made with.
struct ScratchIndex<'c> {
    committer: &'c Committer,
    /// The folder for both. It is inside the git folder, so that config which depends on that
    /// folder's path applies.
    folder: TempDir,
}

impl<'c> ScratchIndex<'c> {
    fn new(committer: &'c Committer) -> Result<Self> {
        let common = &committer.git.folders.common;
        let folder = TempDir::with_prefix_in("workgate-commit-", common)
            .with_context(|| format!("cannot write in {}", common.display()))?;
        let scratch = Self { committer, folder };
        if let Some((branch, _)) = &committer.branch {
            fs::write(scratch.file("commondir"), platform::path_to_bytes(common))?;
            fs::write(scratch.file("HEAD"), "ref: refs/heads/.invalid\n")?;
            fs::create_dir(scratch.file("reftable"))?;
            scratch
                .run("symbolic-ref")
                .args(["HEAD", &format!("refs/heads/{}", branch.name)])
                .output()?;
        }
        Ok(scratch)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn run(&self, subcommand: &'static str) -> GitProgram {
        self.run_with(&[], subcommand)
    }

    fn run_with(&self, settings: &[&str], subcommand: &'static str) -> GitProgram {
        let top = &self.committer.git.top;
        let program = git_with(top, &[settings, &[WHOLE_INDEX]].concat(), subcommand)
            .on_index(&self.file("index"));
        if self.committer.is_on_head() {
            program
        } else {
            program.in_git_folder(self.folder.path(), top)
        }
    }

    /// Fills the index with the tip and the input's changes, and returns its tree.
    fn fill(&self, input: &CommitInput) -> Result<Commit> {
        let Committer { git, tip, .. } = self.committer;
        // From a copy, git and its hooks need not read every file again. A split one has a part
        // that only its own git folder finds.
        let real = git.repository().index_path();
        if real.exists() {
            fs::copy(real, self.file("index"))?;
            let unsplit =
                git_with(&git.top, &[WHOLE_INDEX], "update-index").on_index(&self.file("index"));
            unsplit.args(["--no-split-index"]).output()?;
        }

        let source = match tip {
            Some(tip) => vec!["--reset".into(), String::from(*tip)],
            None => vec!["--empty".into()],
        };
        self.run("read-tree").args(source).output()?;

        let mut lines = index::lines(
            git,
            input
                .updates
                .iter()
                .map(|update| (&update.path, update.committed)),
        );
        lines.extend(index::submodule_lines(git, input.submodules));
        index::update(self.run("update-index"), &lines)?;
        self.run("write-tree").line()?.try_into()
    }

    /// Runs `git commit`, after making the branch if it is new. It fails if the tip has moved.
    fn commit(&self, input: &CommitInput, input_tree: Commit) -> Result<Commit> {
        let Committer { tip, branch, .. } = self.committer;
        if let (Some((branch, true)), Some(tip)) = (branch, tip) {
            self.committer
                .run("branch")
                .args(["--no-track", &branch.name, &String::from(*tip)])
                .output()?;
        }
        ensure!(self.resolve("HEAD")? == *tip, TIP_MOVED);

        fs::write(self.file("message"), input.message)?;
        // A title may begin with `#`.
        let commit = self.run("commit").args(input.flags).args([
            "--quiet",
            "--cleanup=whitespace",
            "--file",
        ]);
        commit.args([self.file("message")]).run_on_terminal()?;

        let made = self.resolve("HEAD")?.context("git made no commit")?;
        // One that slipped in just before would be reverted by ours.
        if let Some(parent) = self.resolve("HEAD^")?
            && Some(parent) != *tip
            && self.run("rev-parse").args(["HEAD^{tree}"]).line()? == String::from(input_tree)
        {
            self.run("update-ref")
                .args(["HEAD".into(), String::from(parent), String::from(made)])
                .output()?;
            bail!(TIP_MOVED);
        }
        Ok(made)
    }

    fn resolve(&self, name: &str) -> Result<Option<Commit>> {
        resolve(self.run("rev-list"), &[name])
    }

    /// Deletes the branch that was made for a failed commit, unless it has moved since.
    fn drop_new_branch(&self) -> Result<()> {
        let Committer {
            tip: Some(tip),
            branch: Some((branch, true)),
            ..
        } = self.committer
        else {
            return Ok(());
        };
        if self.resolve("HEAD")? == Some(*tip) {
            let delete = [
                "-d".into(),
                format!("refs/heads/{}", branch.name),
                String::from(*tip),
            ];
            self.committer.run("update-ref").args(delete).output()?;
        }
        Ok(())
    }
}

impl NewCommit<'_> {
    /// Gives some files other versions in the commit. The hooks have had their turn, and don't run
    /// again.
    pub fn correct<'p>(
        &mut self,
        versions: impl IntoIterator<Item = (&'p ProjectPath, Version)>,
    ) -> Result<()> {
        let scratch = &self.scratch;
        ensure!(scratch.resolve("HEAD")? == Some(self.commit), TIP_MOVED);
        index::update(
            scratch.run("update-index"),
            &index::lines(&scratch.committer.git, versions),
        )?;

        let no_hooks = format!("core.hooksPath={}", scratch.file("no-hooks").display());
        let amend = [
            "--quiet",
            "--amend",
            "--no-edit",
            "--allow-empty",
            "--cleanup=verbatim",
        ];
        scratch
            .run_with(&[&no_hooks], "commit")
            .args(amend)
            .run_on_terminal()?;
        self.commit = scratch.resolve("HEAD")?.context("git made no commit")?;
        Ok(())
    }
}
