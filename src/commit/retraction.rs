//! Taking back a commit that has just been made.

use crate::git_process::program::git;
use crate::review::Journal;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;

/// Where a branch and the index stand.
#[derive(PartialEq)]
pub struct Tip {
    folder: PathBuf,
    /// The branch's name, or `None` for whatever is checked out.
    branch: Option<String>,
    /// The ref's full name.
    name: String,
    commit: Option<String>,
    /// The index, as a tree.
    staged: Option<String>,
}

/// Returns where a branch stands, or with none, where HEAD and the index do.
pub fn tip(journal: &Journal, branch: Option<&str>) -> Tip {
    let folder = journal.project.checkout.clone();
    let name = match branch {
        Some(branch) => format!("refs/heads/{branch}"),
        None => git(&folder, "symbolic-ref")
            .args(["-q", "HEAD"])
            .line()
            .unwrap_or("HEAD".into()),
    };
    Tip {
        commit: git(&folder, "rev-parse")
            .args(["-q", "--verify", &name])
            .line()
            .ok(),
        staged: branch
            .is_none()
            .then(|| git(&folder, "write-tree").line().ok())
            .flatten(),
        branch: branch.map(String::from),
        folder,
        name,
    }
}

/// Takes back the one commit that led from `before` to `after`. No working file changes.
pub fn retract(journal: &Journal, before: &Tip, after: &Tip) -> Result<()> {
    const ELSEWHERE: &str =
        "the commit is not on this repository's branch, so take it back with git";
    let _turn = journal.store.turn_to_commit()?;
    let folder = &after.folder;
    let now = tip(journal, after.branch.as_deref());
    let made = after
        .commit
        .as_deref()
        .filter(|_| after.commit != before.commit)
        .context(ELSEWHERE)?;

    let parent = git(folder, "rev-parse")
        .args(["-q", "--verify", &format!("{made}^")])
        .line()
        .ok();
    let is_new_branch = before.commit.is_none() && before.branch.is_some();
    ensure!(
        (&now.name, &now.commit) == (&after.name, &after.commit)
            && (parent == before.commit || is_new_branch),
        "the branch has moved on since, so the commit stays"
    );
    let remote_branches = git(folder, "for-each-ref")
        .args(["--contains", made, "refs/remotes"])
        .line()?;
    ensure!(
        remote_branches.is_empty(),
        "the commit has been pushed, so it stays"
    );

    match (&after.branch, &before.commit) {
        // These refuse a branch that has been checked out since.
        (Some(branch), Some(earlier)) => git(folder, "branch")
            .args(["-f", "--", branch, earlier])
            .output()?,
        (Some(branch), None) => git(folder, "branch").args(["-D", "--", branch]).output()?,
        (None, earlier) => {
            let trees = after
                .staged
                .as_deref()
                .zip(before.staged.as_deref())
                .context("the index has a conflict")?;
            git(folder, "read-tree")
                .args(["-m", "-i", trees.0, trees.1])
                .output()?;
            let update = git(folder, "update-ref").args(["-m", "workgate review: take back"]);
            match earlier {
                Some(earlier) => update.args([&after.name, earlier, made]).output()?,
                None => update.args(["-d", &after.name, made]).output()?,
            }
        }
    };
    Ok(())
}
