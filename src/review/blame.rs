//! Which work wrote each line of a file as it is now.

use super::contents::Missing;
use super::lineage::{Depth, Focus, Lineage, Link};
use super::work::Journal;
use super::woven::{Grain, WovenFile};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::repo::trees::Trees;
use crate::store::{Cause, FileId, FileStep};
use crate::weave::Party;
use crate::weave::diff::lines;
use anyhow::{Result, bail, ensure};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The work that wrote each line of a file.
pub struct Blame {
    pub lines: Vec<BlamedLine>,
    /// Works that changed the file, and whose lines cannot be told.
    pub unknown: BTreeMap<Missing, BTreeSet<WorkId>>,
}

/// One line of a file, and the work that wrote it.
#[derive(Serialize)]
pub struct BlamedLine {
    /// The line's number, counting from 1.
    pub line: usize,
    pub work: Option<WorkId>,
    /// The works that may have written the line, if its change is uncertain.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub maybe: BTreeSet<WorkId>,
    #[serde(skip)]
    pub text: Vec<u8>,
}

impl Journal<'_> {
    /// Returns the work that wrote each line of a working file.
    pub fn blame(&self, path: &ProjectPath) -> Result<Blame> {
        let (text, version) = self.text_of(path)?;
        let lines = (1..).zip(lines(&text)).map(|(line, text)| BlamedLine {
            line,
            work: None,
            maybe: BTreeSet::new(),
            text: text.to_vec(),
        });
        let mut blame = Blame {
            lines: lines.collect(),
            unknown: BTreeMap::new(),
        };

        if let Some(lineage) = self.whole_lineage(path, version)? {
            blame.credit(&WovenFile::new(
                self,
                lineage,
                Focus::default(),
                Grain::Lines,
            ));
        }
        let listed = self.store.works_that_only_named(path)?;
        if !listed.is_empty() {
            blame.unknown.insert(Missing::NotRecorded, listed);
        }
        Ok(blame)
    }

    /// Returns a working file's text and version. It fails for a file that has no lines.
    fn text_of(&self, path: &ProjectPath) -> Result<(Vec<u8>, Version)> {
        let root = &self.project.checkout;
        let version = self.contents.checkout(root).read_now(path)?.version;
        match self.contents.get(root, path, version) {
            Ok(Some(blob)) => {
                ensure!(blob.is_text(), "{path} is binary, so it has no lines");
                Ok((blob.bytes, version))
            }
            Ok(None) => bail!("there is no file {path}"),
            Err(why) => bail!("{path}: {why}"),
        }
    }

    /// Returns all the steps that can have written a file's lines, up to this version.
    ///
    /// Lines also come by way of git: from other worktrees, and under a name that only git knows
    /// of. Those steps are put in by their times, with a move by git across each gap.
    fn whole_lineage(&self, path: &ProjectPath, version: Version) -> Result<Option<Lineage<'_>>> {
        let mut links = self.links_anywhere(path)?;
        let first = links.first().map(Link::before);
        if first
            .as_ref()
            .is_none_or(|first| first.version != Version::Absent)
        {
            for name in self.names_in_git(first.as_ref().map_or(path, |first| &first.path))? {
                links.splice(..0, self.links_anywhere(&name)?);
            }
        }
        let Some(last) = links.last() else {
            return Ok(None);
        };

        // A switch of branch may leave the file as it was, and yet with other lines' history.
        let mut end = move_by_git(last, path, version);
        end.step.branch = self.contents.checkout(&self.project.checkout).branch();

        let mut joined: Vec<Link> = Vec::new();
        for link in links {
            if let Some(last) = joined.last().filter(|last| last.after() != link.before())
                && !link.step.change.before.is_unread()
            {
                let mut gap = move_by_git(last, &link.from, link.step.change.before);
                gap.step.branch = link.step.branch.clone();
                joined.push(gap);
            }
            joined.push(link);
        }
        joined.push(end);
        Ok(Some(Lineage {
            name_in_git: None,
            worktree: &self.project.checkout,
            links: joined,
            alias: None,
            is_ignored: false,
        }))
    }

    /// Returns the steps of a file in this checkout, and the works' steps in the others, oldest
    /// first.
    fn links_anywhere(&self, path: &ProjectPath) -> Result<Vec<Link>> {
        let own = self.project.id_of(&self.project.checkout);
        let mut links: Vec<Link> = Vec::new();
        let mut checkouts = self.store.checkouts_with(path)?;
        checkouts.retain(|checkout| *checkout != own);
        for checkout in [own.clone()].into_iter().chain(checkouts) {
            let is_own = checkout == own;
            let lineage = self.lineage(
                &FileId {
                    path: path.clone(),
                    checkout,
                },
                Depth::AllNames,
            )?;
            let found = lineage.into_iter().flat_map(|lineage| lineage.links);
            if is_own {
                links.extend(found);
                continue;
            }
            for link in found.filter(|link| link.works().next().is_some()) {
                let place = links.iter().rposition(|other| other.step.id < link.step.id);
                links.insert(place.map_or(0, |place| place + 1), link);
            }
        }
        Ok(links)
    }

    /// Returns the names that git says a file has had since the record began, the latest first.
    fn names_in_git(&self, path: &ProjectPath) -> Result<Vec<ProjectPath>> {
        let git = self
            .contents
            .checkout(&self.project.checkout)
            .git_of(path)?;
        let first = self.store.work_ids()?.first().map(|id| self.life(*id));
        let since = first.transpose()?.and_then(|life| life.started);
        let (Some(git), Some(log), Some(since)) = (git, self.git_log, since) else {
            return Ok(Vec::new());
        };

        // Following a file takes git far longer than seeing that it already had this name.
        let start = log.start_of_history(&git, since)?;
        if start.is_none() || Trees::new(git.clone()).version(start, path)? != Version::Absent {
            return Ok(Vec::new());
        }
        Ok(log
            .moves_since(&git, since, path)?
            .into_iter()
            .filter_map(|moved| moved.moved_from)
            .collect())
    }
}

/// Returns a made-up step in which git takes the file from the link `last` to another version.
fn move_by_git(last: &Link, to: &ProjectPath, after: Version) -> Link {
    let step = FileStep {
        cause: Cause::Git,
        change: Change {
            before: last.step.change.after,
            after,
        },
        form_before: Default::default(),
        owners: Vec::new(),
        ..last.step.clone()
    };
    Link {
        step,
        from: last.to.clone(),
        to: to.clone(),
    }
}

impl Blame {
    /// Fills in each line's work from the weave.
    fn credit(&mut self, woven: &WovenFile) {
        for (work, why) in &woven.lost {
            self.unknown.entry(*why).or_default().insert(*work);
        }
        for (line, version) in self.lines.iter_mut().zip(woven.weave.blame()) {
            let links = &woven.lineage.links[woven.spans[version].clone()];
            let works: BTreeSet<WorkId> = links.iter().flat_map(Link::works).collect();
            // After contents that are gone, every line looks new.
            if let Some(why) = version
                .checked_sub(1)
                .and_then(|before| woven.missing[before])
            {
                if !works.is_empty() {
                    self.unknown.entry(why).or_default().extend(works);
                }
            } else if let Party::Work(work) = woven.weave.party_of(version) {
                line.work = Some(work);
            } else if works.iter().all(|work| !woven.lost.contains_key(work)) {
                line.maybe = works;
            }
        }
    }
}
