//! What recent commits changed, as `git log` tells it.

use super::program::{GitProgram, git};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::repo::git::Git;
use crate::repo::head::Commit;
use crate::review::git_log::{GitLog, LoggedChange, Tips};
use anyhow::{Context, Result};
use jiff::Timestamp;

/// The options that fix the log's format, which the person's config must not change.
const RAW: [&str; 7] = [
    "--raw",
    "-z",
    "--no-abbrev",
    "--root",
    "--no-color",
    "--no-show-signature",
    "--format=%H",
];

/// A reader of history that runs `git log`.
pub struct ProcessLog;

impl GitLog for ProcessLog {
    fn changes_since(
        &self,
        repository: &Git,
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
        let log = log(repository, since).args(order);
        let log = log.args(["--no-renames", "--no-follow", "-c", &tips]);
        let paths: Vec<_> = paths.iter().map(|path| repository.own_path(path)).collect();
        parse(repository, &log.paths(&paths).output()?)
    }

    fn moves_since(
        &self,
        repository: &Git,
        since: Timestamp,
        path: &ProjectPath,
    ) -> Result<Vec<LoggedChange>> {
        let log = log(repository, since).args(["--follow", "--diff-filter=R", "HEAD"]);
        parse(
            repository,
            &log.paths([&repository.own_path(path)]).output()?,
        )
    }

    fn start_of_history(&self, repository: &Git, since: Timestamp) -> Result<Option<Commit>> {
        let since = format!("--max-age={}", since.as_second());
        let list = git(&repository.top, "rev-list").args(["--first-parent", "--parents", &since]);
        let commits = list.args(["--ignore-missing", "HEAD", "--"]).line()?;
        let oldest = commits.lines().last();
        let start = oldest.map(|line| line.split(' ').nth(1).unwrap_or(line));
        start.map(|hex| hex.to_owned().try_into()).transpose()
    }
}

fn log(repository: &Git, since: Timestamp) -> GitProgram {
    let since = format!("--max-age={}", since.as_second());
    git(&repository.top, "log")
        .args(RAW)
        .args(["--ignore-missing", &since])
}

/// Reads the changes out of a log that was printed with `RAW`.
fn parse(repository: &Git, output: &[u8]) -> Result<Vec<LoggedChange>> {
    let mut changes = Vec::new();
    let mut heading = None;
    let mut fields = output.split(|&byte| byte == 0);
    while let Some(field) = fields.next() {
        let field = std::str::from_utf8(field)?.trim_start();
        if let Some(entry) = field.strip_prefix(':') {
            let commit = heading.context("git log names no commit")?;
            let (change, is_move) = change_of(entry).context("git log has an odd line")?;
            let moved_from = is_move
                .then(|| next_path(repository, &mut fields))
                .flatten();
            changes.extend(next_path(repository, &mut fields).map(|path| LoggedChange {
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

/// Takes the next field as a path, and returns it if it is in the project.
fn next_path<'f>(
    repository: &Git,
    fields: &mut impl Iterator<Item = &'f [u8]>,
) -> Option<ProjectPath> {
    repository.project_path(&fields.next()?.into())
}

/// Returns the change in an entry of the raw log, and whether it is a rename. An entry has the
/// modes of the parents and the result, then their ids, then a letter.
fn change_of(entry: &str) -> Option<(Change, bool)> {
    let words: Vec<&str> = entry.trim_start_matches(':').split(' ').collect();
    let (letter, words) = words.split_last()?;
    let (modes, ids) = words.split_at(words.len() / 2);

    let change = Change {
        before: version_of(modes.first()?, ids.first()?),
        after: version_of(modes.last()?, ids.last()?),
    };
    Some((change, letter.starts_with('R')))
}

/// Returns the version with this mode and id. Anything but a blob counts as absent.
fn version_of(mode: &str, id: &str) -> Version {
    match Version::try_from(format!("{mode} {id}")) {
        Ok(blob @ Version::Blob(..)) => blob,
        _ => Version::Absent,
    }
}
