//! What a removal or an overwrite would destroy that the record has no copy of.

use super::Guard;
use crate::hook::take_scope::TakeScope;
use crate::model::path::ProjectPath;
use crate::model::target::Target;
use crate::model::text::Hole;
use crate::model::version::{Version, WhyUnread};
use crate::platform::{self, FileKind, Stat};
use crate::policy::plan::Lost;
use crate::policy::precious;
use crate::repo::checkout::{Checkout, LARGEST_READ};
use crate::store::FileId;
use anyhow::Result;
use jiff::Timestamp;
use std::path::{Path, PathBuf};

/// The most entries of an ignored folder that are examined.
const MOST_LISTED: usize = 500;

/// Says whether a write may destroy something that has no copy. It costs one system call at most.
pub fn may_destroy(target: &Target) -> bool {
    let Some(path) = target.path.known().map(ProjectPath::from) else {
        return target.deletes() && !target.path.has_hole(Hole::Anything);
    };
    let stat = (target.deletes() || target.overwrites())
        .then(|| Stat::at(&on_disk(&target.checkout, &path)));
    stat.and_then(Result::ok)
        .flatten()
        .is_some_and(|stat| match stat.kind {
            FileKind::Folder => target.removes_tree(),
            _ => stat.size > LARGEST_READ || precious::is_precious(&path),
        })
}

fn on_disk(checkout: &Path, path: &ProjectPath) -> PathBuf {
    checkout.join(platform::native(path))
}

/// Says whether a path leads through a name right inside `folder` that begins with a dot.
fn is_hidden_in(folder: &ProjectPath, path: &ProjectPath) -> bool {
    path.below(folder)
        .is_some_and(|rest| rest.starts_with(b"."))
}

impl Guard<'_> {
    /// Notes what a removal or an overwrite would destroy.
    pub(super) fn write(&mut self, target: &Target) -> Result<()> {
        let root = &target.checkout;
        let mut checkout = Checkout::new(root);
        let scope = TakeScope {
            checkout: root.clone(),
            folder: ProjectPath::default(),
            patterns: vec![target.path.clone()],
            left_out: Vec::new(),
            excludes: None,
        };

        let known = target.path.known().map(ProjectPath::from);
        if let Some(path) = known.filter(|path| !path.is_root()) {
            let parent = path.parent().unwrap_or_default();
            let is_folder = on_disk(root, &path).is_dir();
            if path.names().last() == Some(b".git") {
                return self.repository(root, &parent);
            }
            if checkout.ignores_in(&parent)?.ignores(&path, is_folder)? {
                return self.removed_ignored(&mut checkout, &scope, &path);
            }
            if !is_folder {
                let is_large = matches!(
                    checkout.read_now(&path)?.version,
                    Version::Unread(WhyUnread::TooLarge, _)
                );
                return if is_large {
                    self.large(root, &path)
                } else {
                    Ok(())
                };
            }
        }

        // The shell's `*` passes over a name that begins with a dot.
        let hidden_below = target
            .path
            .split_at_first_hole()
            .filter(|(_, rest)| rest.leading_hole() == Some(Hole::InName))
            .map(|(folder, _)| ProjectPath::from(folder.trim_end_matches('/')));
        let entries = self.caught_up(root)?.uncommitted_entries(root, |path| {
            scope.may_enter(path)
                && !hidden_below
                    .as_ref()
                    .is_some_and(|folder| is_hidden_in(folder, path))
        })?;
        for (path, entry) in entries {
            match entry.version {
                Version::Unread(WhyUnread::Ignored, _) => {
                    self.removed_ignored(&mut checkout, &scope, &path)?
                }
                Version::Unread(WhyUnread::TooLarge, _) if scope.takes_in(&path) => {
                    self.large(root, &path)?
                }
                _ => {}
            }
        }
        self.repositories_in(&scope, &ProjectPath::default())
    }

    /// Notes what would go with an ignored file or folder, unless it lies in ignored build output.
    fn removed_ignored(
        &mut self,
        checkout: &mut Checkout,
        scope: &TakeScope,
        path: &ProjectPath,
    ) -> Result<()> {
        for folder in path.folders().filter(precious::is_output) {
            if checkout
                .ignores_in(&folder.parent().unwrap_or_default())?
                .ignores(&folder, true)?
            {
                return Ok(());
            }
        }
        if scope.takes_in(path) && !precious::is_output(path) {
            self.repository(&checkout.root, path)?;
        }
        self.ignored(scope, path)
    }

    /// Notes the precious files in an ignored file or folder.
    pub(super) fn ignored(&mut self, scope: &TakeScope, top: &ProjectPath) -> Result<()> {
        let root = &scope.checkout;
        let mut paths = vec![top.clone()];
        for index in 0..MOST_LISTED {
            let Some(path) = paths.get(index).cloned() else {
                break;
            };
            match Stat::at(&on_disk(root, &path))? {
                Some(Stat {
                    kind: FileKind::Folder,
                    ..
                }) if !precious::is_output(&path) => {
                    let entries = on_disk(root, &path).read_dir()?.flatten().take(MOST_LISTED);
                    paths.extend(entries.map(|entry| {
                        path.join(platform::path_to_bytes(entry.file_name().as_ref()))
                    }));
                }
                Some(
                    stat @ Stat {
                        kind: FileKind::File(_),
                        size: 1..,
                        ..
                    },
                ) if precious::is_precious(&path) && scope.takes_in(&path) => {
                    let is_scratch = precious::is_database(&path)
                        && self.is_newer_than_work(&on_disk(root, &path));
                    if !is_scratch && !self.is_all_own(root, &path, &stat)? {
                        self.lose(&path, Lost::Ignored);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Notes the loss of a file that is too large to copy, unless it is all this session's.
    fn large(&mut self, root: &Path, path: &ProjectPath) -> Result<()> {
        if let Some(stat) = Stat::at(&on_disk(root, path))?
            && !self.is_all_own(root, path, &stat)?
        {
            self.lose(path, Lost::TooLarge);
        }
        Ok(())
    }

    /// Notes the loss of the repositories in scope that the last scan found inside the one at
    /// `mount`.
    pub(super) fn repositories_in(&mut self, scope: &TakeScope, mount: &ProjectPath) -> Result<()> {
        let snapshot = self
            .context
            .store
            .snapshot(&self.context.project.id_of(&scope.checkout))?;
        let tops = snapshot
            .full_scan
            .iter()
            .flat_map(|scan| &scan.positions)
            .map(|(top, _)| top);
        tops.filter(|top| *top != mount && top.is_within(mount) && scope.takes_in(top))
            .try_for_each(|top| self.repository(&scope.checkout, top))
    }

    /// Notes the loss of a repository at `top`, if there is one. A submodule's history is
    /// elsewhere, and a clone that was made during the work is the agent's.
    fn repository(&mut self, root: &Path, top: &ProjectPath) -> Result<()> {
        let git_folder = on_disk(root, top).join(".git");
        if !on_disk(root, top).is_symlink()
            && git_folder.is_dir()
            && !self.is_newer_than_work(&git_folder)
        {
            self.lose(top, Lost::Repository);
        }
        Ok(())
    }

    /// Says whether a file was created since the call's work was started.
    fn is_newer_than_work(&self, file: &Path) -> bool {
        let born = file
            .symlink_metadata()
            .and_then(|metadata| metadata.created())
            .ok()
            .and_then(|born| Timestamp::try_from(born).ok());
        let started = self
            .own_works
            .first()
            .and_then(|id| self.journal().life(*id).ok()?.started);
        born.zip(started)
            .is_some_and(|(born, started)| born >= started)
    }

    /// Says whether this session made a file that was never read, and nobody else has changed it.
    fn is_all_own(&self, root: &Path, path: &ProjectPath, stat: &Stat) -> Result<bool> {
        let file = FileId {
            path: path.clone(),
            checkout: self.context.project.id_of(root),
        };
        let steps = self.context.store.steps_of(&file, |steps| {
            steps
                .last()
                .is_some_and(|step| !step.change.before.is_unread())
        })?;

        let mut reached = stat.stamp;
        for step in steps {
            let is_own = step
                .owners
                .iter()
                .any(|owner| owner.session == self.context.call.session);
            match (step.change.before, step.change.after) {
                (_, Version::Unread(_, stamp)) if !is_own || stamp != reached => break,
                (Version::Unread(_, stamp), Version::Unread(..)) => reached = stamp,
                (_, after) => return Ok(after.is_unread()),
            }
        }
        Ok(false)
    }
}
