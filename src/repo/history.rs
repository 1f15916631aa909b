//! What recent commits changed, as `git log` tells it.

use super::git::Git;
use super::head::Commit;
use super::program::{GitProgram, git};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use anyhow::{Context, Result};
use jiff::Timestamp;

/// The person's config must not change what is printed.
const RAW: [&str; 7] = [
    "--raw",
    "-z",
    "--no-abbrev",
    "--root",
    "--no-color",
    "--no-show-signature",
    "--format=%H",
];

/// Whose history to read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tips {
    Head,
    Branches,
    Commit(Commit),
}

/// One file of one commit.
pub struct LoggedChange {
    pub commit: Commit,
    pub path: ProjectPath,
    pub moved_from: Option<ProjectPath>,
    /// From its first parent.
    pub change: Change,
}

impl Git {
    /// Oldest first. With no `paths`, all. A merge has only the files that differ from every parent.
    pub fn changes_since(
        &self,
        since: Timestamp,
        tips: Tips,
        paths: &[ProjectPath],
    ) -> Result<Vec<LoggedChange>> {
        let tips = match tips {
            Tips::Head => "HEAD".into(),
            Tips::Branches => "--branches".into(),
            Tips::Commit(commit) => String::from(commit),
        };
        let order = ["--reverse", "--topo-order", "--full-history"];
        let log = self.log(since).args(order);
        let log = log.args(["--no-renames", "--no-follow", "-c", &tips]);
        let paths: Vec<_> = paths.iter().map(|path| self.own_path(path)).collect();
        self.parse(&log.paths(&paths).output()?)
    }

    /// The moves by which a file came to its name.
    pub fn moves_since(&self, since: Timestamp, path: &ProjectPath) -> Result<Vec<LoggedChange>> {
        let log = self
            .log(since)
            .args(["--follow", "--diff-filter=R", "HEAD"]);
        self.parse(&log.paths([&self.own_path(path)]).output()?)
    }

    /// What HEAD's line had come to by then, or else its first commit. `None` with no commits since.
    pub fn start_of_history(&self, since: Timestamp) -> Result<Option<Commit>> {
        let since = format!("--max-age={}", since.as_second());
        let list = git(&self.top, "rev-list").args(["--first-parent", "--parents", &since]);
        let commits = list.args(["--ignore-missing", "HEAD", "--"]).line()?;
        let oldest = commits.lines().last();
        let start = oldest.map(|line| line.split(' ').nth(1).unwrap_or(line));
        start.map(|hex| hex.to_owned().try_into()).transpose()
    }

    fn log(&self, since: Timestamp) -> GitProgram {
        let since = format!("--max-age={}", since.as_second());
        git(&self.top, "log")
            .args(RAW)
            .args(["--ignore-missing", &since])
    }

    fn parse(&self, output: &[u8]) -> Result<Vec<LoggedChange>> {
        let mut changes = Vec::new();
        let mut heading = None;
        let mut fields = output.split(|&byte| byte == 0);
        while let Some(field) = fields.next() {
            let field = std::str::from_utf8(field)?.trim_start();
            if let Some(entry) = field.strip_prefix(':') {
                let commit = heading.context("git log names no commit")?;
                let (change, is_move) = change_of(entry).context("git log has an odd line")?;
                let mut next_path = || self.project_path(&fields.next()?.into());
                let moved_from = is_move.then(&mut next_path).flatten();
                changes.extend(next_path().map(|path| LoggedChange {
                    commit,
                    path,
                    moved_from,
                    change,
                }));
            } else if !field.is_empty() {
                heading = Some(field.to_owned().try_into()?);
            }
        }
        Ok(changes)
    }
}

/// An entry has the modes of the parents and the result, then their ids, then a letter.
fn change_of(entry: &str) -> Option<(Change, bool)> {
    let words: Vec<&str> = entry.trim_start_matches(':').split(' ').collect();
    let (letter, words) = words.split_last()?;
    let (modes, ids) = words.split_at(words.len() / 2);
    let version = |mode: &str, id: &str| match Version::try_from(format!("{mode} {id}")) {
        Ok(blob @ Version::Blob(..)) => blob,
        _ => Version::Absent,
    };
    let change = Change {
        before: version(modes.first()?, ids.first()?),
        after: version(modes.last()?, ids.last()?),
    };
    Some((change, letter.starts_with('R')))
}
