//! The uncommitted changes that a discard would take along with the work's own.

use super::{ENOUGH, Guard};
use crate::classify::workgate::{Chosen, Restoring};
use crate::hook::take_scope::{self, TakeScope};
use crate::hook::undo;
use crate::model::effects::{Changes, Disposal, Kind, Take};
use crate::model::moment;
use crate::model::path::{Place, ProjectPath};
use crate::model::target::Target;
use crate::model::text::Text;
use crate::model::work::Summary;
use crate::platform;
use crate::policy::plan::{Act, Lost, WhyForbidden};
use crate::review::obstacle::Why;
use crate::review::{Choice, Journal, Point, Side};
use crate::store::{FileId, StepId, Touchers};
use crate::weave::Party;
use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::collections::{BTreeMap, BTreeSet};

impl Guard<'_> {
    /// Notes what a git command that discards or stashes would take.
    pub(super) fn take(&mut self, take: &Take) -> Result<()> {
        let mut scope = TakeScope::of(take, self.context).context("it is not in the project")?;
        // In `git checkout NAME`, that is mostly a branch.
        let checkout = scope.checkout.clone();
        scope.patterns.retain(|pattern| {
            pattern
                .known()
                .is_none_or(|path| checkout.join(path).symlink_metadata().is_ok())
        });
        if scope.patterns.is_empty() {
            return Ok(());
        }

        let journal = self.caught_up(&checkout)?;
        let mount = journal
            .mount_of(&checkout, &scope.folder)?
            .context("it is not in git")?;
        scope.exclude(take, &mount);
        let mut entries = journal.uncommitted_entries(&checkout, |path| {
            path.is_within(&mount) && scope.may_enter(path)
        })?;
        // The files that no work has touched are the likeliest, should time run out.
        entries.sort_by_key(|(_, entry)| entry.touchers != Touchers::NOBODY);

        if take.changes == Changes::Repositories {
            return self.repositories_in(&scope, &mount);
        }
        for (path, entry) in entries.into_iter().take_while(|_| journal.has_time()) {
            let file = FileId {
                path,
                checkout: self.context.project.id_of(&checkout),
            };
            if entry.version.is_ignored() {
                if take.changes == Changes::Ignored && !self.is_protected(&scope, &file.path) {
                    self.ignored(&scope, &file.path)?;
                }
            } else if scope.takes_in(&file.path)
                && let Some(sides) = journal.taken(&file, take, &mount)?
            {
                let is_clean = take.disposal == Disposal::Discarded
                    && matches!(
                        take.changes,
                        Changes::Untracked | Changes::UntrackedAmongTracked
                    );
                if !(is_clean && self.is_protected(&scope, &file.path)) && self.lost.len() < ENOUGH
                {
                    let authors = journal.authors(&file, sides, &self.context.call.session)?;
                    self.lose_changes(&journal, &file.path, authors)?;
                    self.versions.push(entry.version.to_string());
                }
            }
        }
        Ok(())
    }

    /// Says whether `git clean` is to remove a protected file, or a folder with one in it, and if
    /// so forbids the call.
    fn is_protected(&mut self, scope: &TakeScope, path: &ProjectPath) -> bool {
        let target = Target {
            checkout: scope.checkout.clone(),
            path: path.to_text(),
            kind: Kind::Remove,
            exact: !scope.checkout.join(platform::native(path)).is_dir(),
            by: "git clean".into(),
            program: "git".into(),
        };
        let is_protected = self.context.config.protect.is_aimed_at(&target) && !scope.spares(path);
        if is_protected {
            self.forbidden
                .push(Act::Forbidden(target, WhyForbidden::Protected));
        }
        is_protected
    }

    /// Notes the uncommitted changes that `workgate restore` would take back.
    pub(super) fn restore(&mut self, asked: &Restoring, folder: &Text) -> Result<()> {
        let point = point_of(asked).context("the point is not known")?;
        let checkout = take_scope::place(folder.child(&".".into()), self.context)
            .context("it is not in the project")?
            .checkout;
        let journal = self.caught_up(&checkout)?;
        let choice = self.choice(&asked.paths, folder);

        let mut since: BTreeMap<ProjectPath, BTreeSet<Party>> = BTreeMap::new();
        for (_, step) in journal.steps_since(point, &checkout)? {
            for file in step.files {
                if !choice.takes(&file.path) {
                    continue;
                }
                let parties = since.entry(file.path).or_default();
                if file.owners.is_empty() {
                    parties.insert(Party::Person);
                }
                for owner in &file.owners {
                    let work = owner.work.filter(|_| owner.is_certain);
                    parties.insert(work.map_or(Party::Unknown, Party::Work));
                }
            }
        }

        let dirty = journal.uncommitted_entries(&checkout, |path| since.contains_key(path))?;
        for (path, entry) in dirty
            .into_iter()
            .filter(|(_, entry)| !entry.version.is_ignored())
            .take_while(|_| journal.has_time())
        {
            let file = FileId {
                path,
                checkout: self.context.project.id_of(&checkout),
            };
            let authors =
                journal.authors(&file, [Side::Head, Side::Disk], &self.context.call.session)?;
            self.lose_changes(&journal, &file.path, &authors & &since[&file.path])?;
            self.versions.push(entry.version.to_string());
        }
        Ok(())
    }

    /// Notes what `workgate undo --force` would take along, which is what is in the way without
    /// `--force`.
    pub(super) fn forced_undo(&mut self, chosen: &Chosen, folder: &Text) -> Result<()> {
        let journal = self.caught_up(&self.context.project.checkout)?;
        let works =
            undo::works(self.context, &journal, chosen).context("its works are not known")?;
        let mut choice = Choice {
            with_uncertain: chosen.with_uncertain,
            ..self.choice(&chosen.places, folder)
        };
        if chosen.is_last {
            choice = journal.last_request_to_undo(&works[0], &choice)?;
        }
        let undo = journal.plan_undo(&Vec::from_iter(&works), &choice, false)?;
        for obstacle in undo.obstacles {
            if let Why::ChangedSince(party @ (Party::Person | Party::Unknown)) = obstacle.why {
                self.lose_changes(&journal, &obstacle.path, [party].into())?;
            }
        }
        Ok(())
    }

    /// Returns the files that a command's places choose. A hunk stands for its file, and a place
    /// that is not known for all files.
    fn choice(&self, places: &[String], folder: &Text) -> Choice {
        let places = places.iter().map(|word| {
            let without_line = word
                .rsplit_once(':')
                .filter(|(_, line)| line.parse::<usize>().is_ok());
            let path = self.context.config.paths.join(
                folder.view(),
                without_line.map_or(word.as_str(), |(file, _)| file),
            );
            Some(Place {
                path: take_scope::place(path, self.context)?.path.known()?.into(),
                line: None,
            })
        });
        Choice {
            places: places.collect::<Option<_>>().unwrap_or_default(),
            ..Choice::default()
        }
    }

    /// Notes that these authors' changes to a file would go. Those of the call's own works are no
    /// loss.
    fn lose_changes(
        &mut self,
        journal: &Journal,
        path: &ProjectPath,
        authors: BTreeSet<Party>,
    ) -> Result<()> {
        for party in authors {
            match party {
                Party::Work(id) if self.own_works.contains(&id) => {
                    self.own.insert(path.clone());
                }
                Party::Work(id) => {
                    let title = journal.life(id)?.title;
                    self.lose(path, Lost::ChangesOf(Summary { id, title }));
                }
                Party::Unknown => self.lose(path, Lost::UncertainChanges),
                Party::Person | Party::Git => self.lose(path, Lost::PersonsChanges),
            }
        }
        Ok(())
    }
}

/// Returns the point that `workgate restore` is asked to go back to.
fn point_of(asked: &Restoring) -> Option<Point> {
    if let Some(step) = asked.before.as_ref().and_then(|step| step.parse().ok()) {
        return Some(Point::Before(StepId(step)));
    }
    moment::parse(asked.at.as_ref()?, Timestamp::now(), &TimeZone::system()).map(Point::At)
}
