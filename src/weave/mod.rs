//! The weave of a file: every line that it has had, in one order, with who added and who removed
//! each.
//!
//! Any version of the file is a choice among those lines, a [`Presence`]. So committing a work is
//! switching its lines on in HEAD's version, and undoing it is switching them off in the working
//! file's. No patch is ever fitted to a place that merely looks alike.
//!
//! A file's name and mode are lines too, each in a strand of its own. That makes a rename, a
//! `chmod` and a file's making or removal changes like any other.
//!
//! It is pure: `review/` reads the timeline and git, and hands the versions in.

mod apply;
mod blame;
mod build;
mod containment;
pub mod diff;
mod fate;
mod file;
mod locate;
mod outline;
mod place;
mod redo;
mod share;
mod split;
mod take_out;
#[cfg(test)]
mod tests;

pub use fate::Fate;
pub use file::{Body, File};
pub use outline::{Block, Outline};
pub use share::{Committed, Conflict, Pick, Shares};

use crate::model::work::WorkId;
use file::Tokens;
use imara_diff::Token;

/// The one whose step it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    Work(WorkId),
    Person,
    Git,
    /// Nobody in particular: the step is uncertain or unfiled.
    Unknown,
}

impl Party {
    pub fn work(self) -> Option<WorkId> {
        match self {
            Self::Work(id) => Some(id),
            _ => None,
        }
    }

    /// Says whether the party is one of these works.
    pub fn is_among(self, works: &[WorkId]) -> bool {
        self.work().is_some_and(|work| works.contains(&work))
    }
}

/// What made a step, as far as that decides whose its lines are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Means {
    Editing,
    /// A git command, which may discard lines or bring them back.
    GitCommand,
    /// `workgate undo` or `restore`.
    Undo,
    /// A git hook, during `workgate commit`.
    GitHook,
}

/// Where a step came from: who made it, by what means, and on which branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Provenance {
    pub party: Party,
    pub means: Means,
    pub branch: Option<String>,
}

/// The lines that one version of the file has.
#[derive(Clone, Debug, Default)]
pub struct Presence(Vec<bool>);

impl PartialEq for Presence {
    fn eq(&self, other: &Self) -> bool {
        (0..self.0.len().max(other.0.len())).all(|line| self.has(line) == other.has(line))
    }
}

impl Presence {
    fn has(&self, line: LineId) -> bool {
        self.0.get(line).is_some_and(|has| *has)
    }

    fn set(&mut self, line: LineId, is_present: bool) {
        if line >= self.0.len() {
            self.0.resize(line + 1, false);
        }
        self.0[line] = is_present;
    }

    fn flip(&mut self, line: LineId) {
        self.set(line, !self.has(line));
    }
}

type LineId = usize;
type EditId = usize;

/// The strands, as places in `Weave::strands`. A version has exactly one line of each of the first
/// two.
const NAME: usize = 0;
const MODE: usize = 1;
const BODY: usize = 2;

/// A line that some version of the file has had.
struct WeaveLine {
    token: Token,
    origin: Origin,
    /// The line's additions and removals, oldest first.
    events: Vec<LineEvent>,
}

/// Where a line came from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The first version.
    Base,
    Edit(EditId),
    /// A version in git. None on the timeline has the line.
    Foreign,
}

/// One addition or removal of a line.
#[derive(Clone, Copy, PartialEq)]
struct LineEvent {
    edit: EditId,
    adds: bool,
}

/// Some adjacent lines that a step removed, and those that it put in their place.
struct Edit {
    /// The version that its step led to.
    version: usize,
    strand: usize,
    role: Role,
    removed: Vec<LineId>,
    added: Vec<LineId>,
    /// The edit whose lines this one rewrote, or went in among.
    parent: Option<EditId>,
    /// For an insertion, the lines above and below it, if those had come together.
    between: Option<(LineId, LineId)>,
}

/// What an edit does to its lines.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Writes,
    /// A change to only the whitespace of one line.
    Respaces {
        indents: bool,
    },
    /// A taking back or bringing back of earlier edits, which has no claim on their lines.
    Reverts,
}

/// One version of the file, and where the step that led to it came from.
struct VersionNode {
    provenance: Provenance,
    /// The lines in which it differs from the one before.
    flipped: Vec<LineId>,
    /// A hash of its contents.
    digest: u64,
    /// The version that it goes on from: the one before, unless it went back to an earlier one.
    parent: usize,
}

/// Every line that a file has had, and the edits that added and removed each.
pub struct Weave {
    tokens: Tokens,
    lines: Vec<WeaveLine>,
    strands: [Vec<LineId>; 3],
    edits: Vec<Edit>,
    /// The versions, oldest first. The first is the file as it was found, and its provenance says
    /// only whether that was git's or the person's.
    versions: Vec<VersionNode>,
    now: Presence,
}

impl Weave {
    /// Notes that the first version is in no commit.
    pub fn begin_uncommitted(&mut self) {
        self.versions[0].provenance.party = Party::Person;
    }

    /// Returns the number of the latest version, which is how many steps there are.
    pub fn last(&self) -> usize {
        self.versions.len() - 1
    }

    /// Returns the lines of the latest version.
    pub fn now(&self) -> &Presence {
        &self.now
    }

    /// Returns the lines of the version with this number.
    pub fn at(&self, version: usize) -> Presence {
        let mut presence = self.now.clone();
        for later in &self.versions[version + 1..] {
            later.flipped.iter().for_each(|&line| presence.flip(line));
        }
        presence
    }

    /// Returns the party whose step led to a version.
    pub fn party_of(&self, version: usize) -> Party {
        self.versions[version].provenance.party
    }

    /// Returns the provenance of the step that made an edit.
    fn provenance_of(&self, edit: EditId) -> &Provenance {
        &self.versions[self.edits[edit].version].provenance
    }

    /// Returns every line, strand by strand.
    fn in_order(&self) -> impl Iterator<Item = LineId> {
        self.strands.iter().flatten().copied()
    }

    fn present_in(&self, strand: usize, presence: &Presence) -> impl Iterator<Item = LineId> {
        let lines = self.strands[strand].iter().copied();
        lines.filter(|&line| presence.has(line))
    }

    /// Says of each version whether the latest descends from it. A discard or a switch of branch
    /// leaves some behind.
    fn ancestry(&self) -> Vec<bool> {
        let mut is_ancestor = vec![false; self.versions.len()];
        let mut version = self.last();
        while !is_ancestor[version] {
            is_ancestor[version] = true;
            version = self.versions[version].parent;
        }
        is_ancestor
    }
}
