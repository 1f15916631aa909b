//! Giving changes another owner. No file is touched, and no step changes.

mod apply;
mod reversal;

pub use reversal::Owners;

use super::lineage::{Depth, Focus, Lineage, Link};
use super::selection::Choice;
use super::work::Journal;
use super::woven::{Grain, WovenFile};
use crate::model::moves::{ChangeOwner, Move, Recipient};
use crate::model::path::ProjectPath;
use crate::model::version::{Change, Version};
use crate::model::work::WorkId;
use crate::store::{Cause, FileId, FileStep, FiledWrite, Session, StepId};
use crate::weave::{Committed, Shares};
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// What a move comes to.
pub struct Moves {
    from: ChangeOwner,
    /// For each file's change in a step, the parts of it that are moved.
    parts: BTreeMap<(StepId, FileId), Vec<Change>>,
    /// The paths that the work is only listed as having written.
    listed: BTreeSet<ProjectPath>,
}

impl Moves {
    /// Returns the paths that the move concerns, in order.
    pub fn files(&self) -> Vec<&ProjectPath> {
        let changed = self.parts.keys().map(|(_, file)| &file.path);
        Vec::from_iter(BTreeSet::from_iter(changed.chain(&self.listed)))
    }

    fn add(&mut self, step: StepId, file: FileId, part: Change) {
        self.parts.entry((step, file)).or_default().push(part);
    }
}

/// A filter for the steps that a move is about.
struct Picker<'p> {
    asked: &'p Move,
    choice: Choice,
    /// The session of the agent that asks, which may move only what it did, or may have.
    agent: Option<&'p str>,
}

impl Picker<'_> {
    fn takes(&self, step: &FileStep) -> bool {
        let mut owners = step.owners.iter();
        let is_from_source = match self.asked.from {
            ChangeOwner::Work(id) => owners.any(|owner| {
                owner.work == Some(id)
                    && self
                        .choice
                        .request
                        .is_none_or(|request| owner.request == request)
            }),
            ChangeOwner::Person => {
                step.cause != Cause::Git && owners.all(|owner| owner.work.is_none())
            }
            // With no place named, a work gets only what it is a candidate for.
            ChangeOwner::Uncertain => owners.any(|owner| match self.asked.to {
                Recipient::Work(id) if self.asked.places.is_empty() => {
                    !owner.is_certain && owner.work == Some(id)
                }
                _ => !owner.is_certain,
            }),
        };
        is_from_source
            && self
                .agent
                .is_none_or(|agent| step.owners.iter().any(|owner| owner.session == agent))
    }
}

impl Journal<'_> {
    /// Returns the changes that a move would give another owner, without writing anything.
    pub fn plan_move(&self, asked: &Move, mover: &Session) -> Result<Moves> {
        if let Recipient::Work(id) = asked.to {
            self.life(id)?;
            ensure!(
                asked.from != ChangeOwner::Work(id),
                "those changes are work {id}'s already"
            );
        }
        ensure!(
            (asked.from, &asked.to) != (ChangeOwner::Person, &Recipient::Person),
            "those changes are yours already"
        );

        let mut picker = Picker {
            asked,
            choice: Choice {
                places: asked.places.clone(),
                ..Choice::default()
            },
            agent: mover.is_agent().then_some(mover.id.as_str()),
        };
        let mut moves = Moves {
            from: asked.from,
            parts: BTreeMap::new(),
            listed: BTreeSet::new(),
        };

        let files = match asked.from {
            ChangeOwner::Work(id) => self.files_of_work(id, &mut picker, &mut moves)?,
            _ if asked.last => bail!("--last takes a work's number"),
            ChangeOwner::Uncertain => files_of(&self.store.uncertain()?),
            ChangeOwner::Person => self.files_of_person()?,
        };
        let mut seen = BTreeSet::new();
        for file in files {
            if !seen.contains(&file) {
                seen.extend(self.add_file(&file, &picker, &mut moves)?);
            }
        }

        if moves.files().is_empty() {
            let whose = match asked.from {
                _ if picker.agent.is_some() => " that this session made",
                ChangeOwner::Person => " that was made since workgate first looked",
                _ => "",
            };
            bail!("nothing was moved, as there is no such change{whose}; see: workgate status");
        }
        Ok(moves)
    }

    /// Returns the files that a work has changed. It also narrows `picker` to a request for
    /// `--last`, and adds to `moves` what the work has only listed.
    fn files_of_work(
        &self,
        id: WorkId,
        picker: &mut Picker,
        moves: &mut Moves,
    ) -> Result<BTreeSet<FileId>> {
        let mut work = self.work(id)?;
        if picker.asked.last {
            picker.choice.request = Some(work.requests().first().copied().flatten());
        }
        work.writes.retain(|write| {
            picker.choice.takes_request_of(write)
                && picker
                    .agent
                    .is_none_or(|agent| write.owner.author.session == agent)
        });
        let listed = work
            .writes
            .iter()
            .filter(|write| write.step.is_none() && !picker.asked.last);
        moves.listed = listed
            .map(|write| write.path.clone())
            .filter(|path| picker.choice.takes(path))
            .collect();
        Ok(files_of(&work.writes))
    }

    fn files_of_person(&self) -> Result<BTreeSet<FileId>> {
        let checkout = self.project.id_of(&self.project.checkout);
        let paths = self.unlike_head()?.into_iter();
        Ok(paths
            .map(|path| FileId {
                path,
                checkout: checkout.clone(),
            })
            .collect())
    }

    /// Adds what is picked of a file to `moves`, under all its names, and returns those names.
    fn add_file(&self, file: &FileId, picker: &Picker, moves: &mut Moves) -> Result<Vec<FileId>> {
        let depth = if picker.asked.from == ChangeOwner::Person {
            Depth::Uncommitted
        } else {
            Depth::All
        };
        let Some(mut lineage) = self.lineage(file, depth)? else {
            return Ok(Vec::new());
        };

        let names: Vec<FileId> = lineage
            .names()
            .into_iter()
            .map(|name| renamed(file, name))
            .collect();

        let lines = picker.choice.lines_of(&lineage.names());
        let first = lineage
            .links
            .iter()
            .position(|link| picker.takes(&link.step));
        let (Some(lines), Some(first)) = (lines, first) else {
            return Ok(names);
        };
        lineage.links.drain(..first);

        let picked = if lines.is_empty() {
            lineage
                .links
                .into_iter()
                .filter(|link| picker.takes(&link.step))
                .collect()
        } else {
            self.hunks(lineage, &lines, picker)?
        };
        for Link { step, from, to } in picked {
            if from == to {
                moves.add(step.id, renamed(file, &to), step.change);
                continue;
            }
            // On the timeline, a rename is a removal and a new file.
            let removal = Change {
                after: Version::Absent,
                ..step.change
            };
            let arrival = Change {
                before: Version::Absent,
                ..step.change
            };
            moves.add(step.id, renamed(file, &to), arrival);
            if let Some((_, id)) = self.other_half(&file.checkout, &to, &step)? {
                moves.add(id, renamed(file, &from), removal);
            }
        }
        Ok(names)
    }

    /// Returns the links that made the hunks at some lines, each cut short where it did more.
    fn hunks(&self, lineage: Lineage, lines: &[usize], picker: &Picker) -> Result<Vec<Link>> {
        let woven = WovenFile::new(self, lineage, Focus::default(), Grain::Steps);
        let path = woven.lineage.now().path;
        ensure!(
            woven.spans.len() > woven.lineage.links.len()
                && woven.missing.iter().all(Option::is_none),
            "some of the contents of {path} were not kept, so it can only be moved whole"
        );

        let links = &woven.lineage.links;
        let git = Committed::default();
        let splits = Shares::new(&woven.weave, &git)
            .split_off(lines, |version| picker.takes(&links[version - 1].step));
        let mut picked = Vec::new();
        for (version, halfway) in splits {
            let mut link = links[version - 1].clone();
            if let Some(halfway) = halfway {
                ensure!(
                    link.from == link.to,
                    "that hunk came along with the renaming of {}, so name the whole file",
                    link.from
                );
                ensure!(
                    !self.config.keep.is_zero(),
                    "with keep = \"0s\", {path} can only be moved whole"
                );
                link.step.change.after = woven.revision(&halfway)?.version;
            }
            picked.push(link);
        }
        Ok(picked)
    }
}

/// Returns the id of a file under another of its names.
fn renamed(file: &FileId, name: &ProjectPath) -> FileId {
    FileId {
        path: name.clone(),
        checkout: file.checkout.clone(),
    }
}

fn files_of(writes: &[FiledWrite]) -> BTreeSet<FileId> {
    let changes = writes.iter().filter(|write| write.step.is_some());
    changes
        .map(|write| FileId {
            path: write.path.clone(),
            checkout: write.location.checkout.clone(),
        })
        .collect()
}
