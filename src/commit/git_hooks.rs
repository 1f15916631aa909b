//! Making a drafted commit, and living with what git's hooks do meanwhile.
//!
//! A hook may fix files, and stage them whole with others' lines in them. Its fixes are filed under
//! the work, and the work is then drafted again, which tells the fixes from the strays.

use super::draft::{Destination, Draft, draft_commit};
use super::staging::{store_updates, submodules_of};
use crate::git_process::committer::{CommitInput, Committer, NewCommit, Update};
use crate::git_process::index;
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::observe::Observer;
use crate::repo::git::Git;
use crate::repo::head::Commit;
use crate::review::{Choice, GIT_HOOK, Journal, Work};
use crate::store::{Author, Ownership, PERSON};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

/// One commit that is to be made.
pub struct CommitRequest<'r> {
    pub works: &'r [&'r Work],
    pub choice: &'r Choice,
    pub destination: &'r Destination,
    pub message: &'r str,
    /// The flags for `git commit`.
    pub flags: &'r [&'static str],
}

/// A commit that was made, and what git's hooks did to it.
pub struct CommitOutcome {
    pub commit: Commit,
    /// The files that a hook changed in the commit.
    pub fixed: Vec<ProjectPath>,
    /// The files that a hook staged with others' changes, which were taken out again.
    pub strays: Vec<ProjectPath>,
}

/// Makes a drafted commit. If a hook fixes files and then fails, it calls `on_retry` and tries once
/// more.
pub fn commit(
    journal: &Journal,
    draft: &Draft,
    request: &CommitRequest,
    on_retry: impl Fn(),
) -> Result<CommitOutcome> {
    let fault = match attempt(journal, draft, request) {
        Ok(outcome) => return Ok(outcome),
        Err(fault) => fault,
    };
    match draft_commit(journal, request.works, request.choice, request.destination) {
        Ok(fixed)
            if fixed.obstacles.is_empty()
                && !fixed.updates.is_empty()
                && !have_same_contents(&fixed, draft) =>
        {
            on_retry();
            attempt(journal, &fixed, request)
        }
        _ => Err(fault),
    }
}

/// Makes the commit once, and deals with what the hooks changed.
fn attempt(journal: &Journal, draft: &Draft, request: &CommitRequest) -> Result<CommitOutcome> {
    let (worktree, committer) = draft
        .repository
        .as_ref()
        .context("there is nothing to commit")?;
    let updates = store_updates(journal, worktree, &committer.git, &draft.updates)?;
    let submodules = submodules_of(journal, worktree, committer, &updates)?;
    let made = committer.commit(&CommitInput {
        updates: &updates,
        submodules: &submodules,
        message: request.message,
        flags: request.flags,
    });

    let mut altered = Vec::new();
    if let Ok(made) = &made {
        altered = journal
            .contents
            .checkout(worktree)
            .trees_of(&committer.git)
            .differences(Some(made.input_tree), Some(made.commit))?;
    }
    let shared = shared_files(journal, draft, &altered, worktree, committer)?;
    let files = updates.iter().map(|update| &update.path).chain(&altered);
    file_fixes(journal, request.works[0], worktree, files)?;

    let mut made = made?;
    let mut outcome = CommitOutcome {
        commit: made.commit,
        fixed: Vec::new(),
        strays: Vec::new(),
    };
    if !altered.is_empty() {
        let altered_commit = AlteredCommit {
            worktree,
            committer,
            updates: &updates,
            altered: &altered,
            shared: &shared,
        };
        outcome = remove_strays(journal, &mut made, &altered_commit, request).context("the commit is made, but what a git hook changed in it could not be checked; see: git show")?;
    }

    if committer.is_on_head() {
        index::refresh(&committer.git)
            .context("the commit is made, but the index could not be refreshed")?;
    }
    journal.forget_what_was_read();
    Ok(outcome)
}

/// Returns those of the altered files that had more on disk than was to be committed, with what
/// they had.
fn shared_files(
    journal: &Journal,
    draft: &Draft,
    altered: &[ProjectPath],
    worktree: &Path,
    committer: &Committer,
) -> Result<BTreeMap<ProjectPath, Version>> {
    let mut shared = BTreeMap::new();
    for path in altered {
        let planned = match draft
            .updates
            .binary_search_by(|update| update.path.cmp(path))
        {
            Ok(place) => draft.updates[place].committed,
            Err(_) => version_in(journal, worktree, &committer.git, committer.tip, path)?,
        };
        // It was read before the hooks ran. With no scan, nothing says that the file was clean.
        let was = journal.contents.snapshot(worktree)?.version_of(path);
        if was != Some(planned) {
            shared.insert(path.clone(), was.unwrap_or(Version::Absent));
        }
    }
    Ok(shared)
}

/// Records what has just changed in these files as a work's.
fn file_fixes<'p>(
    journal: &Journal,
    work: &Work,
    worktree: &Path,
    files: impl Iterator<Item = &'p ProjectPath>,
) -> Result<()> {
    let mut changed = BTreeSet::new();
    for path in files {
        let was = journal.contents.snapshot(worktree)?.version_of(path);
        if was.is_some() && was != Some(journal.contents.version_now(worktree, path)?) {
            changed.insert(path.clone());
        }
    }
    if !changed.is_empty() {
        let session = work.life.last_session().unwrap_or(PERSON).into();
        let author = Author {
            session,
            call: GIT_HOOK.into(),
            program: GIT_HOOK.into(),
            ..Author::default()
        };
        let (store, config) = (journal.store, journal.config);
        Observer { store, config }.file_under(
            Ownership {
                part: None,
                work: Some(work.life.id),
                is_certain: true,
                author,
            },
            worktree,
            changed,
        )?;
    }
    journal.forget_what_was_read();
    Ok(())
}

/// Takes others' changes out of a commit that a hook has altered, and has the index follow it.
fn remove_strays(
    journal: &Journal,
    made: &mut NewCommit,
    altered_commit: &AlteredCommit,
    request: &CommitRequest,
) -> Result<CommitOutcome> {
    let AlteredCommit {
        worktree,
        committer,
        updates,
        altered,
        shared,
    } = *altered_commit;
    let git = &committer.git;

    let redrafted = if shared.is_empty() {
        Vec::new()
    } else {
        redraft(journal, altered_commit, request)?
    };

    let (mut corrections, mut staged, mut fixed) = (Vec::new(), Vec::new(), Vec::new());
    for path in altered {
        let intended = version_in(journal, worktree, git, Some(made.input_tree), path)?;
        let found = version_in(journal, worktree, git, Some(made.commit), path)?;
        let update = updates.iter().find(|update| update.path == *path);
        let again = redrafted.iter().find(|update| update.path == *path);
        let now = journal.contents.version_now(worktree, path)?;

        // A hook that left the working file alone, and did not stage it, has fixed only what it was
        // given.
        let may_stray = shared
            .get(path)
            .is_some_and(|was| *was != now || found == now || now.is_unread());
        let right = if may_stray {
            again.map_or(intended, |again| again.committed)
        } else {
            found
        };
        corrections.extend((right != found).then_some((path, right)));
        fixed.extend((right != intended).then(|| path.clone()));
        if update.map_or(git.staged(path)?, |update| update.staged) == intended {
            staged.push((path, right));
        } else {
            staged.extend(again.map(|again| (path, again.staged)));
        }
    }

    let strays = corrections
        .iter()
        .map(|(path, _)| (*path).clone())
        .collect();
    if !corrections.is_empty() {
        made.correct(corrections)?;
    }
    if committer.is_on_head() {
        index::stage(git, staged)?;
    }
    Ok(CommitOutcome {
        commit: made.commit,
        fixed,
        strays,
    })
}

/// Returns the updates that the commit would have had, had the hooks' fixes come before it.
fn redraft(
    journal: &Journal,
    altered_commit: &AlteredCommit,
    request: &CommitRequest,
) -> Result<Vec<Update>> {
    let mut destination = request.destination.clone();
    destination.rewound = Some(altered_commit.committer.clone());
    let works = request
        .works
        .iter()
        .map(|work| journal.work(work.life.id))
        .collect::<Result<Vec<Work>>>()?;
    let mut draft = draft_commit(
        journal,
        &Vec::from_iter(&works),
        request.choice,
        &destination,
    )?;
    draft
        .updates
        .retain(|update| altered_commit.shared.contains_key(&update.path));
    store_updates(
        journal,
        altered_commit.worktree,
        &altered_commit.committer.git,
        &draft.updates,
    )
}

/// A commit that a hook has altered.
#[derive(Clone, Copy)]
struct AlteredCommit<'h> {
    worktree: &'h Path,
    committer: &'h Committer,
    updates: &'h [Update],
    /// The files in which the commit differs from what git was given.
    altered: &'h [ProjectPath],
    /// The altered files that had more on disk than was to be committed, with what they had.
    shared: &'h BTreeMap<ProjectPath, Version>,
}

/// Returns a file's version in a commit or a tree.
fn version_in(
    journal: &Journal,
    worktree: &Path,
    git: &Arc<Git>,
    commit: Option<Commit>,
    path: &ProjectPath,
) -> Result<Version> {
    journal
        .contents
        .checkout(worktree)
        .trees_of(git)
        .version(commit, path)
}

fn have_same_contents(one: &Draft, other: &Draft) -> bool {
    let [one, other] = [one, other].map(|draft| {
        draft
            .updates
            .iter()
            .map(|update| (&update.path, update.committed))
    });
    one.eq(other)
}
