//! What the commits since some work began have done to its files. Git runs once for each
//! repository.

use super::git_log::Tips;
use super::lineage::{Lineage, Revision};
use super::work::{Journal, Work};
use super::woven::LoggedCommit;
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::repo::git::Git;
use anyhow::Result;
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Mutex;

/// The most files to name to git. For more, it is asked about all, lest its command line be too
/// long.
const MOST_NAMED: usize = 100;

/// One repository's changes to each file, oldest first.
#[derive(Default)]
struct Changes {
    by_path: HashMap<ProjectPath, Vec<(LoggedCommit, Change)>>,
    is_of_all_files: bool,
}

/// The commits since some works began, read from git when first asked for.
pub struct CommitLog {
    tips: Tips,
    since: Timestamp,
    /// The files that are likely to be asked about.
    paths: BTreeSet<ProjectPath>,
    repositories: Mutex<HashMap<PathBuf, Changes>>,
}

impl CommitLog {
    pub fn new<'w>(works: impl IntoIterator<Item = &'w Work>, tips: Tips) -> Self {
        let mut since = Timestamp::now();
        let mut paths = BTreeSet::new();
        for work in works {
            since = work.began().map_or(since, |began| since.min(began));
            if paths.len() <= MOST_NAMED {
                paths.extend(work.writes.iter().map(|write| write.path.clone()));
            }
        }
        Self {
            tips,
            since,
            paths,
            repositories: Mutex::default(),
        }
    }

    /// Returns each commit that changed a file, oldest first, with the file before and after it.
    pub fn changes_to(
        &self,
        journal: &Journal,
        lineage: &Lineage,
    ) -> Result<Vec<(LoggedCommit, Revision, Revision)>> {
        let names = Vec::from_iter(
            lineage
                .names()
                .into_iter()
                .map(|name| lineage.spelled_for_git(name)),
        );
        let Some(git) = journal
            .contents
            .checkout(lineage.worktree)
            .git_of(names[0])?
        else {
            return Ok(Vec::new());
        };

        let mut repositories = self.repositories.lock().expect("a panic ends the process");
        let are_foreseen =
            self.paths.len() <= MOST_NAMED && names.iter().all(|name| self.paths.contains(name));
        if repositories
            .get(&git.top)
            .is_none_or(|known| !known.is_of_all_files && !are_foreseen)
        {
            repositories.insert(git.top.clone(), self.read(journal, &git, !are_foreseen)?);
        }

        let mut by_commit: BTreeMap<usize, (LoggedCommit, BTreeMap<&ProjectPath, Change>)> =
            BTreeMap::new();
        for &name in &names {
            let of_name = repositories[&git.top].by_path.get(name);
            for (logged, change) in of_name.into_iter().flatten() {
                let (_, changes) = by_commit
                    .entry(logged.0)
                    .or_insert((*logged, BTreeMap::new()));
                changes.insert(name, *change);
            }
        }

        let mut found = Vec::new();
        for (logged, changes) in by_commit.into_values() {
            let before = lineage.find(|name| {
                Ok(changes
                    .get(name)
                    .map_or(Version::Absent, |change| change.before))
            })?;
            let after = lineage.find(|name| {
                Ok(changes
                    .get(name)
                    .map_or(Version::Absent, |change| change.after))
            })?;
            found.push((logged, before, after));
        }
        Ok(found)
    }

    /// Asks git what the commits changed in one repository.
    fn read(&self, journal: &Journal, git: &Git, is_of_all_files: bool) -> Result<Changes> {
        let inside = self
            .paths
            .iter()
            .filter(|path| !is_of_all_files && path.is_within(&git.mount) && **path != git.mount);
        let named: Vec<ProjectPath> = inside.cloned().collect();
        let mut changes = Changes {
            is_of_all_files,
            ..Changes::default()
        };

        let log = journal
            .git_log
            .map(|log| log.changes_since(git, self.since, self.tips, &named))
            .transpose()?
            .unwrap_or_default();
        let commits = log
            .chunk_by(|one, next| one.commit == next.commit)
            .enumerate();
        for (place, files) in commits {
            for file in files {
                let of_file = changes.by_path.entry(file.path.clone()).or_default();
                of_file.push(((place, file.commit), file.change));
            }
        }
        Ok(changes)
    }
}
