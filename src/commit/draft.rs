//! What one commit of some works would contain, and what stands in its way. Nothing is changed
//! here.

use crate::git_process::committer::{Branch, Committer, Update};
use crate::model::path::ProjectPath;
use crate::model::version::Version;
use crate::model::work::WorkId;
use crate::repo::git::Git;
use crate::review::commit_log::CommitLog;
use crate::review::contents::Missing;
use crate::review::git_log::Tips;
use crate::review::lineage::{Focus, Lineage, Revision};
use crate::review::obstacle::{Obstacle, Why};
use crate::review::woven::{Grain, WovenFile};
use crate::review::{Assessment, Choice, Journal, Remark, Remarks, Standing, Work};
use crate::weave::{Committed, Fate, Pick, Shares};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where commits go.
#[derive(Clone)]
pub struct Destination {
    /// The branch to commit to. With none, commits go to HEAD.
    pub branch: Option<Branch>,
    /// The folder whose repository comes first, where there are several.
    pub here: PathBuf,
    /// What the commits that are only planned have changed.
    pub(super) planned: BTreeMap<ProjectPath, Update>,
    /// A repository as it was before its latest commit, for drafting that again.
    pub(super) rewound: Option<Committer>,
}

impl Destination {
    pub fn new(branch: Option<Branch>, here: PathBuf) -> Self {
        Self {
            branch,
            here,
            planned: BTreeMap::new(),
            rewound: None,
        }
    }
}

/// What one commit would contain, and what stands in its way.
#[derive(Default)]
pub struct Draft {
    pub works: Vec<WorkId>,
    /// The worktree and its committer. `None` if there is nothing to commit, and nothing in the
    /// way.
    pub repository: Option<(PathBuf, Committer)>,
    /// The files that the commit changes. Git need not have their contents yet.
    pub updates: Vec<Update>,
    pub obstacles: Vec<Obstacle>,
    pub left_out: Remarks,
    /// The files that go in as the person amended them.
    pub amended: Vec<ProjectPath>,
    /// The other works that have lines right next to these, and where.
    pub neighbours: BTreeMap<WorkId, Vec<ProjectPath>>,
}

/// A file, woven and set beside what git has of it.
struct DraftFile<'j> {
    woven: WovenFile<'j>,
    lines: Vec<usize>,
    git: Committed,
    tip: Revision,
    /// The file in the index. `None` where the commit goes to another branch, which leaves the
    /// index alone.
    staged: Option<Revision>,
}

/// The files of one repository.
#[derive(Default)]
struct Group<'j> {
    files: Vec<(Lineage<'j>, Vec<usize>)>,
    unrecorded: Vec<ProjectPath>,
}

/// Drafts one commit of some works, in one repository. Their files in others are left out.
pub fn draft_commit(
    journal: &Journal,
    works: &[&Work],
    choice: &Choice,
    destination: &Destination,
) -> Result<Draft> {
    let mut selection = journal.select(works, choice)?;
    let worktree = selection.worktree;

    let files = std::mem::take(&mut selection.files);
    let unrecorded = std::mem::take(&mut selection.unrecorded);
    let groups = group_by_repository(journal, worktree, files, unrecorded)?;

    let mut left_out = std::mem::take(&mut selection.left_out);
    let mut drafts = Vec::new();
    for (top, (git, group)) in groups {
        let committer = match &destination.rewound {
            Some(rewound) if rewound.git.top == top => rewound.clone(),
            Some(_) => continue,
            None => Committer::new(git, destination.branch.clone())?,
        };
        let mut drafter = Drafter {
            journal,
            worktree,
            focus: selection.focus(),
            committer: &committer,
            planned: &destination.planned,
            left_out: &mut left_out,
            draft: Draft::default(),
            cancelling: Vec::new(),
        };
        drafter.add_all(works, group)?;
        let mut draft = drafter.draft;
        if !draft.updates.is_empty() || !draft.obstacles.is_empty() {
            draft.repository = Some((worktree.into(), committer));
            drafts.push((top, draft));
        }
    }

    let nearest = drafts
        .iter()
        .rposition(|(top, _)| destination.here.starts_with(top));
    let draft = if drafts.is_empty() {
        Draft::default()
    } else {
        drafts.remove(nearest.unwrap_or(0)).1
    };
    for (top, other) in drafts {
        let paths = other.updates.iter().map(|update| &update.path);
        for path in paths.chain(other.obstacles.iter().map(|obstacle| &obstacle.path)) {
            left_out.add(Remark::InRepository(top.clone()), path);
        }
    }

    if let Some((_, committer)) = &draft.repository
        && let Some(what) = committer.what_is_under_way()?
    {
        ensure!(
            destination.branch.is_some(),
            "git is in the middle of {what}, so nothing was committed; finish that first, or see: git status"
        );
    }
    Ok(Draft {
        works: selection.works,
        left_out,
        ..draft
    })
}

/// Sorts files by the top of the repository that each is in.
fn group_by_repository<'j>(
    journal: &Journal,
    worktree: &Path,
    files: Vec<(Lineage<'j>, Vec<usize>)>,
    unrecorded: BTreeSet<ProjectPath>,
) -> Result<BTreeMap<PathBuf, (Arc<Git>, Group<'j>)>> {
    let mut groups = BTreeMap::new();
    for (lineage, lines) in files {
        let git = repository_of(journal, worktree, &lineage.now().path)?;
        let (_, group) = groups
            .entry(git.top.clone())
            .or_insert((git, Group::default()));
        group.files.push((lineage, lines));
    }
    for path in unrecorded {
        let git = repository_of(journal, worktree, &path)?;
        let (_, group) = groups
            .entry(git.top.clone())
            .or_insert((git, Group::default()));
        group.unrecorded.push(path);
    }
    Ok(groups)
}

/// Returns the repository that a file is in, or fails if it is in none.
fn repository_of(journal: &Journal, worktree: &Path, path: &ProjectPath) -> Result<Arc<Git>> {
    let git = journal.contents.checkout(worktree).git_of(path)?;
    git.with_context(|| format!("{} is not in a git repository", worktree.display()))
}

/// The builder of the draft for one repository.
struct Drafter<'d> {
    journal: &'d Journal<'d>,
    worktree: &'d Path,
    focus: Focus<'d>,
    committer: &'d Committer,
    planned: &'d BTreeMap<ProjectPath, Update>,
    left_out: &'d mut Remarks,
    draft: Draft,
    /// Where the works take back others' uncommitted changes. That counts if it is all that they
    /// do.
    cancelling: Vec<Obstacle>,
}

impl<'d> Drafter<'d> {
    /// Adds a repository's files to the draft.
    fn add_all(&mut self, works: &[&Work], group: Group<'d>) -> Result<()> {
        for path in &group.unrecorded {
            if self.journal.contents.version_now(self.worktree, path)? != self.in_tip(path)? {
                self.block(path, Why::Missing(Missing::NotRecorded));
            }
        }

        let log = CommitLog::new(
            works.iter().copied(),
            self.committer.tip.map_or(Tips::Head, Tips::Commit),
        );
        let mut files = Vec::new();
        let mut whole = Assessment::default();
        for (lineage, lines) in group.files {
            if let Some(file) = self.weave_file(lineage, lines, &log)? {
                let fates =
                    Shares::new(&file.woven.weave, &file.git).fates(Pick::of(self.focus.works));
                whole.fates.extend(fates);
                files.push(file);
            }
        }

        let due = self.due_fates(&whole)?;
        for file in files {
            self.add(file, &due)?;
        }
        if self.draft.updates.is_empty()
            && self.draft.obstacles.is_empty()
            && whole.standing() == Standing::Uncommitted
        {
            self.draft.obstacles = std::mem::take(&mut self.cancelling);
        }
        self.draft
            .updates
            .sort_by(|one, other| one.path.cmp(&other.path));
        self.find_what_is_in_the_way()
    }

    /// Adds an obstacle that concerns a whole file.
    fn block(&mut self, path: &ProjectPath, why: Why) {
        self.draft.obstacles.push(Obstacle::of_file(path, why));
    }

    /// Returns a file's version in the tip, as the planned commits will leave it.
    fn in_tip(&self, path: &ProjectPath) -> Result<Version> {
        match self.planned.get(path) {
            Some(update) => Ok(update.committed),
            None => self
                .journal
                .contents
                .checkout(self.worktree)
                .trees_of(&self.committer.git)
                .version(self.committer.tip, path),
        }
    }

    /// Returns a file's version in the index, as the planned commits will leave it.
    fn in_index(&self, path: &ProjectPath) -> Result<Version> {
        match self.planned.get(path) {
            Some(update) => Ok(update.staged),
            None if self.committer.git.is_intent_to_add(path)? => self.in_tip(path),
            None => self.committer.git.staged(path),
        }
    }

    /// Weaves a file and sets it beside git's versions. Returns `None` for a file that `git add`
    /// would pass over.
    fn weave_file(
        &mut self,
        mut lineage: Lineage<'d>,
        lines: Vec<usize>,
        log: &CommitLog,
    ) -> Result<Option<DraftFile<'d>>> {
        let path = lineage.now().path;
        let tip = lineage.find(|name| self.in_tip(name))?;
        let is_flagged = self.committer.git.is_flagged(&path)? && !lineage.is_now(&tip);
        if lineage.is_ignored || is_flagged {
            let remark = if is_flagged {
                Remark::Flagged
            } else {
                Remark::IgnoredByNow
            };
            self.left_out.add(remark, &path);
            return Ok(None);
        }

        let staged = self
            .committer
            .is_on_head()
            .then(|| lineage.find(|path| self.in_index(path)))
            .transpose()?;
        lineage.start_at(self.focus, &tip, self.journal);
        let wanted: Vec<&Revision> = staged.iter().chain([&tip]).collect();
        let grain = if lines.is_empty() {
            Grain::AsNeeded(&wanted)
        } else {
            Grain::Lines
        };
        let mut woven = WovenFile::new(self.journal, lineage, self.focus, grain);
        let git = woven.for_fates(&tip, self.focus.works, log)?;
        Ok(Some(DraftFile {
            woven,
            lines,
            git,
            tip,
            staged,
        }))
    }

    /// Returns the fates of the lines that go in. What a later work took back does, so that the
    /// commit is the work as it was made, unless either of the two has been committed without it.
    fn due_fates(&self, whole: &Assessment) -> Result<BTreeSet<Fate>> {
        let mut due = BTreeSet::from([Fate::Pending, Fate::Rewritten]);
        if !matches!(whole.standing(), Standing::Uncommitted | Standing::Partly) {
            return Ok(due);
        }
        for &fate in &whole.fates {
            let Fate::Cancelled(later) = fate else {
                continue;
            };
            let later = later.map(|id| self.journal.work(id)).transpose()?;
            let assessments = self.journal.assess(&Vec::from_iter(&later))?;
            if !assessments.iter().any(|later| later.has(Fate::Committed)) {
                due.insert(fate);
            }
        }
        Ok(due)
    }

    /// Adds one file's update to the draft, or else what is in its way.
    fn add(&mut self, file: DraftFile, due: &BTreeSet<Fate>) -> Result<()> {
        let DraftFile {
            mut woven,
            lines,
            git,
            tip,
            staged,
        } = file;
        let path = woven.lineage.now().path;
        let works = self.focus.works;
        if let Some(why) = woven.why_lost(works) {
            let committed = woven.lineage.committed_works(&tip);
            if git.tip != *woven.weave.now()
                && works
                    .iter()
                    .any(|work| woven.lost.contains_key(work) && !committed.contains(work))
            {
                self.block(&path, Why::Missing(why));
            }
            return Ok(());
        }

        let in_index = staged
            .as_ref()
            .map(|staged| woven.locate(staged))
            .transpose()?;
        let shares = Shares::new(&woven.weave, &git);
        let pick = Pick {
            lines: &lines,
            ..Pick::of(works)
        };
        let applied = shares.apply(pick, |fate| due.contains(&fate));
        let fates = shares.fates(pick);
        let is_discarded = fates.contains(&Fate::Discarded);
        if applied.is_change() && is_discarded {
            self.left_out.add(Remark::PartlyDiscarded, &path);
        } else if !applied.is_change() && (is_discarded || fates.contains(&Fate::Undone)) {
            self.left_out.add(Remark::Discarded, &path);
        }

        self.cancelling.extend(Obstacle::of_conflicts(
            &path,
            &applied.cancels,
            Why::BuildsOn,
        ));
        if !applied.conflicts.is_empty() {
            let why_unknown = woven.missing.iter().flatten().next().filter(|_| {
                applied
                    .conflicts
                    .iter()
                    .all(|conflict| conflict.party.is_none())
            });
            self.draft.obstacles.extend(match why_unknown {
                Some(why) => vec![Obstacle::of_file(&path, Why::Missing(*why))],
                None => Obstacle::of_conflicts(&path, &applied.conflicts, Why::BuildsOn),
            });
            return Ok(());
        }

        let committed = woven.revision(&applied.version)?;
        if !applied.is_change() || committed == tip {
            return Ok(());
        }
        if !woven.lineage.is_now(&committed)
            && let Err(why) = self.journal.read(&woven.lineage, &committed)
        {
            self.block(&path, Why::Missing(why));
            return Ok(());
        }

        let restaged = match in_index.map(|in_index| shares.carry_over(&applied, &in_index)) {
            None => committed.clone(),
            Some(Some(version)) => woven.revision(&version)?,
            Some(None) => {
                self.block(&path, Why::StagedOtherwise);
                return Ok(());
            }
        };

        for name in woven.lineage.names() {
            let [was, committed, was_staged, staged] =
                [&tip, &committed, staged.as_ref().unwrap_or(&tip), &restaged]
                    .map(|revision| revision.under(name));
            if was != committed || was_staged != staged {
                self.draft.updates.push(Update {
                    path: woven.lineage.spelled_for_git(name).clone(),
                    committed,
                    staged,
                });
            }
        }

        self.draft
            .amended
            .extend(applied.is_amended.then(|| path.clone()));
        for work in applied.neighbours {
            self.draft
                .neighbours
                .entry(work)
                .or_default()
                .push(path.clone());
        }
        Ok(())
    }

    /// Adds an obstacle for each new file whose place is taken in the tip. Git would make room by
    /// removing a folder of its name, or a file in its folder's place.
    fn find_what_is_in_the_way(&mut self) -> Result<()> {
        let updates = &self.draft.updates;
        let git = &self.committer.git;
        let tip = self.committer.tip;
        let mut folders = BTreeSet::new();
        let mut obstacles = Vec::new();
        let written = updates
            .iter()
            .filter(|update| update.committed != Version::Absent);
        for Update { path, .. } in written {
            let mut others = self
                .journal
                .contents
                .checkout(self.worktree)
                .trees_of(git)
                .files_below(tip, path)?;
            others.extend(
                path.folders()
                    .take_while(|folder| *folder != git.mount && folders.insert(folder.clone())),
            );
            for other in others {
                let is_updated = updates
                    .binary_search_by(|update| update.path.cmp(&other))
                    .is_ok();
                if !is_updated && self.in_tip(&other)? != Version::Absent {
                    obstacles.push(Obstacle::of_file(path, Why::TakenInGit(other)));
                    break;
                }
            }
        }
        self.draft.obstacles.extend(obstacles);
        Ok(())
    }
}
