//! A lineage with its contents read and woven, and the way between that weave and git's versions.

use super::commit_log::CommitLog;
use super::contents::{Blob, Missing};
use super::lineage::{Focus, Lineage, Link, Revision};
use super::work::Journal;
use crate::model::version::{Mode, Version, WhyUnread};
use crate::model::work::WorkId;
use crate::platform::Stat;
use crate::repo::head::Commit;
use crate::weave::{
    Body, Committed, Fate, File, Means, Party, Pick, Presence, Provenance, Shares, Weave,
};
use anyhow::Result;
use std::collections::BTreeMap;
use std::ops::Range;

/// The most versions that are read of a run of one party's edits. They are evenly spread.
const MOST_OF_A_RUN: usize = 32;

/// How finely a file is woven.
#[derive(Clone, Copy)]
pub enum Grain<'g> {
    /// By lines, though a long run of one party's edits is only sampled.
    Lines,
    /// By lines, and with every version, however long a run of one party's edits is.
    Steps,
    /// By lines only if it takes them to tell the steps apart, or to find these versions.
    AsNeeded(&'g [&'g Revision]),
}

/// A file's lineage, and the weave of its contents.
pub struct WovenFile<'j> {
    journal: &'j Journal<'j>,
    pub lineage: Lineage<'j>,
    pub weave: Weave,
    /// For each version of the weave, the links that led to it.
    pub spans: Vec<Range<usize>>,
    /// For each version, why its lines are not known, if they are not.
    pub missing: Vec<Option<Missing>>,
    /// The works whose steps could not be told from others', for want of contents.
    pub lost: BTreeMap<WorkId, Missing>,
    /// Whether each version counts as one line, so that none is read.
    is_whole: bool,
}

impl<'j> WovenFile<'j> {
    /// Reads a lineage's versions, as finely as `grain` asks, and weaves them.
    pub fn new(journal: &'j Journal, lineage: Lineage<'j>, focus: Focus, grain: Grain) -> Self {
        let steps: Vec<Provenance> = lineage
            .links
            .iter()
            .map(|link| provenance_of(link, focus))
            .collect();
        let wanted = match grain {
            Grain::Lines | Grain::Steps => &[],
            Grain::AsNeeded(wanted) => wanted,
        };
        let first = lineage.revision(0);
        let is_whole = matches!(grain, Grain::AsNeeded(_))
            && steps.iter().all(|step| {
                step.party == steps[0].party && (step.means == Means::Editing || steps.len() == 1)
            })
            && wanted
                .iter()
                .all(|&revision| *revision == first || lineage.is_now(revision));

        let mut woven = Self {
            journal,
            lineage,
            weave: Weave::new(None),
            spans: vec![Range::default()],
            missing: Vec::new(),
            lost: BTreeMap::new(),
            is_whole,
        };
        let (file, missing) = woven.read(&first);
        (woven.weave, woven.missing) = (Weave::new(file.as_ref()), vec![missing]);
        if steps.iter().any(|step| step.means != Means::Editing)
            && journal.starts_uncommitted(&woven.lineage)
        {
            woven.weave.begin_uncommitted();
        }

        let most_of_a_run = if matches!(grain, Grain::Steps) {
            usize::MAX
        } else {
            MOST_OF_A_RUN
        };
        woven.add_steps(&steps, wanted, most_of_a_run);
        woven
    }

    /// Weaves the steps in. One whose version is passed over, or can't be read, joins the next.
    fn add_steps(&mut self, steps: &[Provenance], wanted: &[&Revision], most_of_a_run: usize) {
        let mut start = 0;
        let mut place = 0;
        let mut why_joined = None;
        for run in steps.chunk_by(|one, next| one == next && one.means == Means::Editing) {
            let stride = run.len().div_ceil(most_of_a_run);
            for left in (0..run.len()).rev() {
                let revision = self.lineage.links[place].after();
                place += 1;
                let is_needed =
                    place == steps.len() || (!self.is_whole && wanted.contains(&&revision));
                if !is_needed && (self.is_whole || left % stride != 0) {
                    continue;
                }
                if !is_needed && !self.journal.has_time() {
                    why_joined = Some(Missing::Unread(WhyUnread::Late));
                    continue;
                }

                let (file, missing) = self.read(&revision);
                if missing.is_some() && !is_needed {
                    why_joined = missing;
                    continue;
                }

                let mut provenance = steps[place - 1].clone();
                let joined = &steps[start..place];
                if let Some(why) = why_joined.take()
                    && joined.iter().any(|other| other.party != provenance.party)
                {
                    let works = joined.iter().filter_map(|other| other.party.work());
                    self.lost.extend(works.map(|work| (work, why)));
                    (provenance.party, provenance.means) = (Party::Unknown, Means::Editing);
                }

                self.weave.push(provenance, file.as_ref());
                self.spans.push(start..place);
                self.missing.push(missing);
                start = place;
            }
        }
    }

    /// Returns a revision as a file for the weave, and why its lines are not known, if they are
    /// not.
    fn read(&self, revision: &Revision) -> (Option<File>, Option<Missing>) {
        let Revision { path, version } = revision.clone();
        let mode = match version {
            Version::Absent => return (None, None),
            Version::Blob(mode, _) => mode,
            Version::Unread(..) => Mode::File,
        };
        let mut body = Body::Whole(version);
        let mut missing = None;
        match (!self.is_whole).then(|| self.journal.read(&self.lineage, revision)) {
            Some(Ok(Some(blob))) if blob.is_text() && mode != Mode::Link => {
                body = Body::Text(blob.bytes.into())
            }
            Some(Err(why)) => missing = Some(why),
            _ => {}
        }
        (Some(File { path, mode, body }), missing)
    }

    /// Returns the lines that a version has, whether or not it is on the timeline.
    pub fn locate(&mut self, revision: &Revision) -> Result<Presence> {
        let mut ends = self.spans.iter().map(|span| span.end);
        if let Some(version) = ends.rposition(|end| self.lineage.revision(end) == *revision) {
            return Ok(self.weave.at(version));
        }
        let (file, missing) = self.read(revision);
        if self.lineage.is_now(revision) || self.is_now_to_git(revision, missing.is_some())? {
            return Ok(self.weave.now().clone());
        }
        Ok(self.weave.locate(file.as_ref()))
    }

    /// Says whether the index has the working file as this version. A filter or a rule for line
    /// endings may have made it another than the one on the timeline.
    fn is_now_to_git(
        &self,
        Revision { path, version }: &Revision,
        is_unreadable: bool,
    ) -> Result<bool> {
        let mut checkout = self.journal.contents.checkout(self.lineage.worktree);
        let (Some(git), Some(stat)) = (checkout.git_of(path)?, Stat::at(&checkout.file(path))?)
        else {
            return Ok(false);
        };
        let staged = if is_unreadable {
            git.staged_if_alike(path, &stat)?
        } else {
            git.staged_if_untouched(path, &stat)?
        };
        Ok(staged == Some(*version)
            && self.journal.contents.is_still(
                self.lineage.worktree,
                path,
                self.lineage.now().version,
            )?)
    }

    /// Returns what git has of the file, as far as it takes to tell what amends the works.
    pub fn beside(&mut self, tip: &Revision, log: &CommitLog) -> Result<Committed> {
        let mut git = Committed {
            tip: self.locate(tip)?,
            commits: Vec::new(),
        };
        let mut after_a_work = self
            .lineage
            .links
            .iter()
            .skip_while(|link| link.step.owners.is_empty());
        if after_a_work.any(|link| link.party(Focus::default()) == Party::Person) {
            git.commits = self.locate_commits(log)?.1;
        }
        Ok(git)
    }

    /// Returns what git has of the file, as `beside` does, and enough commits to tell the fates of
    /// the works' lines. The tip alone is often enough.
    pub fn for_fates(
        &mut self,
        tip: &Revision,
        works: &[WorkId],
        log: &CommitLog,
    ) -> Result<Committed> {
        let mut git = self.beside(tip, log)?;
        let fates = Shares::new(&self.weave, &git).fates(Pick::of(works));
        if git.commits.is_empty() && fates.iter().any(|fate| *fate != Fate::Pending) {
            git.commits = self.locate_commits(log)?.1;
        }
        Ok(git)
    }

    /// Returns the commits that changed the file, and its lines before and after each.
    pub fn locate_commits(&mut self, log: &CommitLog) -> Result<(Vec<LoggedCommit>, Vec<Sides>)> {
        let (mut commits, mut versions) = (Vec::new(), Vec::new());
        let mut changes = log.changes_to(self.journal, &self.lineage)?;
        let first = self.lineage.revision(0);
        // Those that only led up to the first version are older than any of its steps.
        let start = changes
            .iter()
            .position(|(_, before, after)| *before == first || *after == first);
        changes.drain(..start.map_or(0, |start| start + usize::from(changes[start].2 == first)));
        for (logged, before, after) in changes {
            commits.push(logged);
            versions.push((self.locate(&before)?, self.locate(&after)?));
        }
        Ok((commits, versions))
    }

    /// Returns the version that some lines make. Its contents can then be read like any other's.
    pub fn revision(&self, presence: &Presence) -> Result<Revision> {
        let Some(File { path, mode, body }) = self.weave.file(presence) else {
            return Ok(Revision {
                version: Version::Absent,
                ..self.lineage.now()
            });
        };
        let version = match body {
            Body::Whole(version) => version,
            Body::Text(text) => {
                let blob = Blob {
                    mode,
                    bytes: text.into(),
                };
                self.journal
                    .contents
                    .remember(self.lineage.worktree, &path, blob)?
            }
        };
        Ok(Revision { path, version })
    }

    /// Returns why a work's lines cannot be told from others', if they cannot.
    pub fn why_lost(&self, works: &[WorkId]) -> Option<Missing> {
        works.iter().find_map(|work| self.lost.get(work)).copied()
    }
}

/// A file's lines before and after a commit.
type Sides = (Presence, Presence);

/// A commit, after its place in the log.
pub type LoggedCommit = (usize, Commit);

fn provenance_of(link: &Link, focus: Focus) -> Provenance {
    Provenance {
        party: link.party(focus),
        means: link.means(),
        branch: link.step.branch.clone(),
    }
}
