//! Weaving a file's steps in, one by one.

use super::diff::{Hunk, indentation};
use super::file::Tokens;
use super::place::{Placer, Revival};
use super::{
    Edit, EditId, File, LineEvent, LineId, Means, Origin, Party, Presence, Provenance, Role,
    VersionNode, Weave, WeaveLine,
};
use imara_diff::Token;
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

/// What a step does in one place, before it is an edit.
struct Piece {
    strand: usize,
    removed: Vec<LineId>,
    added: Vec<LineId>,
    role: Role,
    neighbours: Option<(LineId, LineId)>,
}

impl Piece {
    fn lines(&self) -> impl Iterator<Item = LineId> {
        self.removed.iter().chain(&self.added).copied()
    }
}

impl Provenance {
    /// Says whether lines that the step brings back keep their old owners.
    fn may_revert(&self) -> bool {
        matches!(self.means, Means::GitCommand | Means::Undo)
            || matches!(self.party, Party::Person | Party::Git)
    }
}

impl Weave {
    /// Starts a weave from a file's first version, which is `None` if the file was not there.
    pub fn new(first: Option<&File>) -> Self {
        let mut weave = Self {
            tokens: Tokens::default(),
            lines: Vec::new(),
            strands: Default::default(),
            edits: Vec::new(),
            versions: Vec::new(),
            now: Presence::default(),
        };
        let tokens = weave.tokens.of_file(first);
        for (strand, tokens) in tokens.iter().enumerate() {
            for &token in tokens {
                let line = weave.add_line(token, Origin::Base);
                weave.strands[strand].push(line);
                weave.now.set(line, true);
            }
        }

        let provenance = Provenance {
            party: Party::Git,
            means: Means::Editing,
            branch: None,
        };
        weave.versions.push(VersionNode {
            provenance,
            flipped: Vec::new(),
            digest: digest(&tokens),
            parent: 0,
        });
        weave
    }

    pub(super) fn add_line(&mut self, token: Token, origin: Origin) -> LineId {
        let events = Vec::new();
        self.lines.push(WeaveLine {
            token,
            origin,
            events,
        });
        self.lines.len() - 1
    }

    /// Adds a step that leaves the file as `after`.
    pub fn push(&mut self, provenance: Provenance, after: Option<&File>) {
        let tokens = self.tokens.of_file(after);
        let earlier = self
            .version_with(&tokens, Some(&provenance.branch))
            .filter(|_| provenance.may_revert());
        let mut pieces = match earlier {
            Some(earlier) => self.pieces_back_to(&self.at(earlier)),
            None => (0..)
                .zip(&tokens)
                .flat_map(|(strand, tokens)| self.pieces_to(strand, tokens, &provenance))
                .collect(),
        };

        let discarded = if provenance.party == Party::Person {
            self.works_taken_back(&pieces)
        } else {
            BTreeSet::new()
        };
        for piece in &mut pieces {
            if earlier.is_some() || self.reverts(piece, &provenance, &discarded) {
                piece.role = Role::Reverts;
            }
        }

        self.versions.push(VersionNode {
            provenance,
            flipped: pieces.iter().flat_map(Piece::lines).collect(),
            digest: digest(&tokens),
            parent: earlier.unwrap_or(self.last()),
        });
        for piece in pieces {
            self.add_edit(piece);
        }
    }

    /// Returns the latest version with these contents, preferring one that is on `branch`.
    pub(super) fn version_with(
        &self,
        tokens: &[Vec<Token>; 3],
        branch: Option<&Option<String>>,
    ) -> Option<usize> {
        let digest = digest(tokens);
        let same =
            (0..self.versions.len()).filter(|&number| self.versions[number].digest == digest);
        let found =
            same.max_by_key(|&number| Some(&self.versions[number].provenance.branch) == branch)?;
        let presence = self.at(found);
        (0..3)
            .all(|strand| self.tokens_in(strand, &presence) == tokens[strand])
            .then_some(found)
    }

    pub(super) fn tokens_in(&self, strand: usize, presence: &Presence) -> Vec<Token> {
        self.present_in(strand, presence)
            .map(|line| self.lines[line].token)
            .collect()
    }

    /// Returns the pieces that turn the latest version into an earlier one.
    fn pieces_back_to(&self, earlier: &Presence) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (strand, lines) in self.strands.iter().enumerate() {
            for run in lines.split(|&line| self.now.has(line) && earlier.has(line)) {
                let piece = Piece {
                    strand,
                    removed: run
                        .iter()
                        .copied()
                        .filter(|&line| self.now.has(line))
                        .collect(),
                    added: run
                        .iter()
                        .copied()
                        .filter(|&line| earlier.has(line))
                        .collect(),
                    role: Role::Writes,
                    neighbours: None,
                };
                if !piece.removed.is_empty() || !piece.added.is_empty() {
                    pieces.push(piece);
                }
            }
        }
        pieces
    }

    /// Finds what turns a strand into `tokens`, and puts the new lines in their places.
    fn pieces_to(
        &mut self,
        strand: usize,
        tokens: &[Token],
        provenance: &Provenance,
    ) -> Vec<Piece> {
        let revival = if provenance.may_revert() {
            Revival::Any
        } else {
            Revival::Exact
        };
        let now = self.now.clone();
        let mut placer = Placer::new(self, strand, &now);
        let mut pieces = Vec::new();
        for (hunk, is_respacing) in placer.hunks(tokens) {
            let parts = if is_respacing {
                let old = placer.weave.text(placer.present[hunk.before.start]);
                let new = placer.weave.tokens.text(tokens[hunk.after.start]);
                let indents = indentation(old) != indentation(new);
                vec![(hunk, Role::Respaces { indents })]
            } else {
                placer
                    .weave
                    .split_by_author(&placer.present, hunk, provenance.party)
            };
            for (hunk, role) in parts {
                let above = hunk
                    .before
                    .start
                    .checked_sub(1)
                    .map(|above| placer.present[above]);
                let below = placer.present.get(hunk.before.end).copied();
                pieces.push(Piece {
                    strand,
                    removed: placer.present[hunk.before.clone()].to_vec(),
                    added: placer.place(&hunk, tokens, revival),
                    role,
                    neighbours: above.zip(below),
                });
            }
        }
        placer.finish();
        pieces
    }

    /// Splits the person's hunk where it passes from one author's lines to another's, so that each
    /// part can amend its own work. That takes knowing which new line stands for which old one.
    fn split_by_author(&self, present: &[LineId], hunk: Hunk, party: Party) -> Vec<(Hunk, Role)> {
        let (removed, added) = (hunk.before.len(), hunk.after.len());
        if party != Party::Person || removed == 0 || ![0, removed].contains(&added) {
            return vec![(hunk, Role::Writes)];
        }
        let mut parts = Vec::new();
        let mut from = hunk.before.start;
        let mut to = hunk.after.start;
        for run in
            present[hunk.before].chunk_by(|&one, &next| self.author_of(one) == self.author_of(next))
        {
            let (before, after) = (from..from + run.len(), to..to + run.len().min(added));
            (from, to) = (before.end, after.end);
            parts.push((Hunk { before, after }, Role::Writes));
        }
        parts
    }

    fn author_of(&self, line: LineId) -> Option<Party> {
        self.birth(line).map(|edit| self.provenance_of(edit).party)
    }

    /// Returns the edit that first wrote a line, if any did.
    pub(super) fn birth(&self, line: LineId) -> Option<EditId> {
        match self.lines[line].origin {
            Origin::Edit(edit) => Some(edit),
            Origin::Base | Origin::Foreign => None,
        }
    }

    /// Says whether a piece only takes back, or brings back, what earlier edits did.
    fn reverts(&self, piece: &Piece, provenance: &Provenance, discarded: &BTreeSet<Party>) -> bool {
        let mut lines = piece.lines();
        if provenance.party != Party::Person {
            return provenance.may_revert()
                && lines.all(|line| !self.lines[line].events.is_empty());
        }
        // Anything else that the person does to a work's lines amends it.
        lines.all(|line| {
            self.is_taken_back(line)
                || self
                    .last_party(line)
                    .is_some_and(|party| discarded.contains(&party))
        })
    }

    /// Returns the party that last added or removed a line.
    fn last_party(&self, line: LineId) -> Option<Party> {
        Some(
            self.provenance_of(self.lines[line].events.last()?.edit)
                .party,
        )
    }

    /// Returns the works whose whole change to the file the pieces take back, with nothing in its
    /// place.
    fn works_taken_back(&self, pieces: &[Piece]) -> BTreeSet<Party> {
        let plain = pieces.iter().filter(|piece| {
            piece
                .added
                .iter()
                .all(|&line| !self.lines[line].events.is_empty())
        });
        let flipped: BTreeSet<LineId> = plain.flat_map(Piece::lines).collect();
        let mut parties: BTreeSet<Party> = flipped
            .iter()
            .filter_map(|&line| self.last_party(line))
            .collect();
        for line in (0..self.lines.len()).filter(|line| !flipped.contains(line)) {
            let party = self.last_party(line);
            // A line that it wrote and then removed is no part of its change.
            if let Some(party) =
                party.filter(|_| self.now.has(line) || self.author_of(line) != party)
            {
                parties.remove(&party);
            }
        }
        parties.retain(|party| party.work().is_some());
        parties
    }

    /// Says whether a line is as it is because a discard took an edit back.
    fn is_taken_back(&self, line: LineId) -> bool {
        let latest_first = self.lines[line].events.iter().rev();
        let discards = latest_first.take_while(|event| self.discards(event.edit));
        discards.count() % 2 == 1
    }

    /// Says whether an edit is a revert by anyone but git.
    pub(super) fn discards(&self, edit: EditId) -> bool {
        self.edits[edit].role == Role::Reverts && self.provenance_of(edit).party != Party::Git
    }

    /// Records a piece as an edit of the latest step, and applies it to the current version.
    fn add_edit(&mut self, piece: Piece) {
        let edit = self.edits.len();
        let version = self.last();
        let (parent, between) = self.surroundings(&piece);
        let Piece {
            strand,
            removed,
            added,
            role,
            ..
        } = piece;
        let removals = removed.iter().map(|&line| (line, false));
        let events: Vec<_> = removals
            .chain(added.iter().map(|&line| (line, true)))
            .collect();
        self.edits.push(Edit {
            version,
            strand,
            role,
            removed,
            added,
            parent,
            between,
        });

        // A stash that is popped never was, so the lines are no part of either work's change.
        let cancels = self.discards(edit) && self.provenance_of(edit).means != Means::Undo;
        for (id, adds) in events {
            let is_cancelled = cancels && self.is_taken_back(id);
            let line = &mut self.lines[id];
            if is_cancelled {
                line.events.pop();
            } else {
                line.events.push(LineEvent { edit, adds });
            }
            if line.origin == Origin::Foreign {
                line.origin = Origin::Edit(edit);
            }
            self.now.set(id, adds);
        }
    }

    /// Returns an edit's `parent` and `between`.
    fn surroundings(&self, piece: &Piece) -> (Option<EditId>, Option<(LineId, LineId)>) {
        let (Some((above, below)), []) = (piece.neighbours, &piece.removed[..]) else {
            let births = piece.removed.iter().filter_map(|&line| self.birth(line));
            return (births.max(), None);
        };
        let (mut one, mut other) = (self.birth(above), self.birth(below));
        let are_base = one.is_none() && other.is_none();
        // A parent is older than its child, so this climbs to the first step that both come from.
        while let (Some(first), Some(second)) = (one, other) {
            if self.edits[first].version == self.edits[second].version {
                return (one, piece.neighbours);
            }
            let younger = if first > second { &mut one } else { &mut other };
            *younger = self.edits[first.max(second)].parent;
        }
        (None, piece.neighbours.filter(|_| are_base))
    }
}

fn digest(tokens: &[Vec<Token>; 3]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    tokens.hash(&mut hasher);
    hasher.finish()
}
