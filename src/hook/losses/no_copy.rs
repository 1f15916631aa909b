//! What a removal or an overwrite would destroy that the record has no copy of.

use super::Guard;
use crate::hook::reach::TakeScope;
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

/// Of an ignored folder, no more entries than this are looked at.
const MOST_LISTED: usize = 500;

/// Says whether a write is worth looking into, at the cost of one system call at most.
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

impl Guard<'_> {
    pub(super) fn write(&mut self, target: &Target) -> Result<()> {
        let (root, mut checkout) = (&target.checkout, Checkout::new(&target.checkout));
        let reach = TakeScope {
            checkout: root.clone(),
            folder: ProjectPath::default(),
            patterns: vec![target.path.clone()],
        };
        if let Some(path) = target
            .path
            .known()
            .map(ProjectPath::from)
            .filter(|path| !path.is_root())
        {
            let (parent, is_folder) = (
                path.parent().unwrap_or_default(),
                on_disk(root, &path).is_dir(),
            );
            if path.names().last() == Some(b".git") {
                return self.repository(root, &parent);
            }
            if checkout.ignores_in(&parent)?.ignores(&path, is_folder)? {
                return self.removed_ignored(&mut checkout, &reach, &path);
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
        let is_hidden = |path: &ProjectPath| {
            hidden_below
                .as_ref()
                .and_then(|folder| path.below(folder))
                .is_some_and(|rest| rest.starts_with(b"."))
        };
        for (path, entry) in self
            .caught_up(root)?
            .uncommitted_entries(root, |path| reach.may_enter(path) && !is_hidden(path))?
        {
            match entry.version {
                Version::Unread(WhyUnread::Ignored, _) => {
                    self.removed_ignored(&mut checkout, &reach, &path)?
                }
                Version::Unread(WhyUnread::TooLarge, _) if reach.takes_in(&path) => {
                    self.large(root, &path)?
                }
                _ => {}
            }
        }
        self.repositories_in(&reach, &ProjectPath::default())
    }

    fn removed_ignored(
        &mut self,
        checkout: &mut Checkout,
        reach: &TakeScope,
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
        if reach.takes_in(path) && !precious::is_output(path) {
            self.repository(&checkout.root, path)?;
        }
        self.ignored(reach, path)
    }

    /// Looks for precious files in an ignored file or folder.
    pub(super) fn ignored(&mut self, reach: &TakeScope, top: &ProjectPath) -> Result<()> {
        let root = &reach.checkout;
        let mut paths = vec![top.clone()];
        for place in 0..MOST_LISTED {
            let Some(path) = paths.get(place).cloned() else {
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
                ) if precious::is_precious(&path) && reach.takes_in(&path) => {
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

    fn large(&mut self, root: &Path, path: &ProjectPath) -> Result<()> {
        if let Some(stat) = Stat::at(&on_disk(root, path))?
            && !self.is_all_own(root, path, &stat)?
        {
            self.lose(path, Lost::TooLarge);
        }
        Ok(())
    }

    /// Looks at the repositories that the last scan found inside the one at `mount`.
    pub(super) fn repositories_in(&mut self, reach: &TakeScope, mount: &ProjectPath) -> Result<()> {
        let snapshot = self
            .context
            .store
            .snapshot(&self.context.project.id_of(&reach.checkout))?;
        let tops = snapshot
            .full_scan
            .iter()
            .flat_map(|scan| &scan.positions)
            .map(|(top, _)| top);
        tops.filter(|top| *top != mount && top.is_within(mount) && reach.takes_in(top))
            .try_for_each(|top| self.repository(&reach.checkout, top))
    }

    /// A submodule's history is elsewhere, and a clone that was made during the work is the agent's.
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

    fn is_newer_than_work(&self, file: &Path) -> bool {
        let born = file
            .symlink_metadata()
            .and_then(|found| found.created())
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
        let mut reached = stat.stamp;
        for step in self.context.store.steps_of(&file, |steps| {
            steps
                .last()
                .is_some_and(|step| !step.change.before.is_unread())
        })? {
            let is_own = step
                .owners
                .iter()
                .any(|filed| filed.session == self.context.call.session);
            match (step.change.before, step.change.after) {
                (_, Version::Unread(_, stamp)) if !is_own || stamp != reached => break,
                (Version::Unread(_, stamp), Version::Unread(..)) => reached = stamp,
                (_, after) => return Ok(after.is_unread()),
            }
        }
        Ok(false)
    }
}
