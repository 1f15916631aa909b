//! Giving a hunk's lines their places in a strand. Some may be there already, from an earlier
//! version.

use super::diff::{Hunk, has_words, hunks_by_keys, hunks_of_tokens, pairs};
use super::{EditId, LineId, Origin, Presence, Weave};
use imara_diff::Token;
use std::ops::Range;

/// Which of a hunk's lines may be taken for lines that were in that place before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Revival {
    /// All of them or none, and only as they had come and gone together.
    Exact,
    /// Also some of them, among new ones.
    Any,
}

/// A single pass down a strand, which puts new lines in.
pub(super) struct Placer<'w> {
    pub weave: &'w mut Weave,
    strand: usize,
    /// The version that the hunks are against.
    presence: &'w Presence,
    /// That version's lines.
    pub present: Vec<LineId>,
    /// The place in the strand of each line in `present`.
    places: Vec<usize>,
    /// The strand as it will be, up to `passed` of its old lines.
    order: Vec<LineId>,
    passed: usize,
}

impl<'w> Placer<'w> {
    pub fn new(weave: &'w mut Weave, strand: usize, presence: &'w Presence) -> Self {
        let lines = weave.strands[strand].iter().copied().enumerate();
        let (places, present) = lines.filter(|(_, line)| presence.has(*line)).unzip();
        Self {
            weave,
            strand,
            presence,
            present,
            places,
            order: Vec::new(),
            passed: 0,
        }
    }

    /// Compares the version with other lines, as `git blame -w` would. A line that differs only in
    /// its whitespace is a hunk of its own, for which the flag is set.
    pub fn hunks(&self, tokens: &[Token]) -> Vec<(Hunk, bool)> {
        let before = self.weave.tokens_in(self.strand, self.presence);
        let hunks = self.hunks_but_for_spacing(&before, tokens);
        let respaced = pairs(&hunks, before.len())
            .into_iter()
            .filter(|&(from, to)| before[from] != tokens[to]);
        let respaced = respaced.map(|(from, to)| {
            (
                Hunk {
                    before: from..from + 1,
                    after: to..to + 1,
                },
                true,
            )
        });
        let mut all: Vec<_> = hunks
            .into_iter()
            .map(|hunk| (hunk, false))
            .chain(respaced)
            .collect();
        all.sort_by_key(|(hunk, _)| (hunk.before.start, hunk.after.start));
        all
    }

    fn hunks_but_for_spacing(&self, before: &[Token], after: &[Token]) -> Vec<Hunk> {
        let all = &self.weave.tokens;
        let mut hunks = hunks_by_keys(
            [before, after],
            [&all.keys(before), &all.keys(after)],
            |token| all.text(token),
        );
        for index in 0..hunks.len() {
            let top = index
                .checked_sub(1)
                .map_or(0, |above| hunks[above].before.end + 1);
            let bottom = hunks
                .get(index + 1)
                .map_or(before.len(), |below| below.before.start - 1);
            if hunks[index].after.is_empty() {
                hunks[index] = self.slide(&hunks[index], before, top..bottom);
            }
        }
        hunks
    }

    /// Moves a removal that could as well be a few lines up or down to where it cuts into the
    /// fewest blocks that came together. A diff can go only by the indentation.
    fn slide(&self, removal: &Hunk, tokens: &[Token], room: Range<usize>) -> Hunk {
        let (start, length) = (removal.before.start, removal.before.len());
        let up = (room.start..start)
            .rev()
            .take_while(|&top| tokens[top] == tokens[top + length]);
        let down = (start + 1..=room.end - length)
            .take_while(|&top| tokens[top - 1] == tokens[top - 1 + length]);
        let places = [start].into_iter().chain(up).chain(down);
        let best = places
            .min_by_key(|&top| {
                (
                    self.cuts(top) + self.cuts(top + length),
                    top.abs_diff(start),
                )
            })
            .unwrap_or(start);
        let at = removal.after.start + best - start;
        Hunk {
            before: best..best + length,
            after: at..at,
        }
    }

    /// Returns 1 if one edit wrote both the present line at this place and the one above it.
    fn cuts(&self, place: usize) -> usize {
        usize::from(
            place > 0
                && self.birth_at(place).is_some()
                && self.birth_at(place) == self.birth_at(place - 1),
        )
    }

    /// Returns the edit that first wrote the present line at this place.
    fn birth_at(&self, place: usize) -> Option<EditId> {
        self.weave.birth(*self.present.get(place)?)
    }

    /// Returns the lines that a hunk adds. Hunks must come in order.
    ///
    /// A new line goes right after those that it replaces, or else right after the line above. So
    /// an insertion never comes between an old line and what has replaced that.
    pub fn place(&mut self, hunk: &Hunk, tokens: &[Token], revival: Revival) -> Vec<LineId> {
        let tokens = &tokens[hunk.after.clone()];
        let (start, absent) = self.gap(hunk);
        let revived = match self.weave.spell(&absent, tokens, None) {
            Some(lines) => lines.into_iter().map(Some).collect(),
            None if revival == Revival::Any => self.weave.find_some(&absent, tokens),
            None => vec![None; tokens.len()],
        };
        let end_of_removed = hunk
            .before
            .clone()
            .last()
            .map_or(start, |last| self.places[last] + 1);
        let last_revived = revived.iter().rposition(Option::is_some);

        self.pass_to(start);
        let mut added = Vec::new();
        for (index, (&token, revived)) in tokens.iter().zip(revived).enumerate() {
            if let Some(line) = revived {
                while self.order.last() != Some(&line) {
                    self.pass_to(self.passed + 1);
                }
            } else {
                if last_revived < Some(index) {
                    self.pass_to(end_of_removed);
                }
                self.order.push(self.weave.add_line(token, Origin::Foreign));
            }
            added.extend(self.order.last());
        }
        self.pass_to(end_of_removed);
        added
    }

    /// Returns where the room between a hunk's neighbours starts, and the absent lines in it.
    fn gap(&self, hunk: &Hunk) -> (usize, Vec<LineId>) {
        let strand = &self.weave.strands[self.strand];
        let above = hunk.before.start.checked_sub(1);
        let start = above
            .map_or(0, |above| self.places[above] + 1)
            .max(self.passed);
        let end = self
            .places
            .get(hunk.before.end)
            .map_or(strand.len(), |end| *end);
        let lines = strand[start..end].iter().copied();
        (
            start,
            lines.filter(|&line| !self.presence.has(line)).collect(),
        )
    }

    /// Copies the strand's old lines into the new order, up to a place.
    fn pass_to(&mut self, place: usize) {
        let place = place.max(self.passed);
        self.order
            .extend(&self.weave.strands[self.strand][self.passed..place]);
        self.passed = place;
    }

    /// Replaces the strand with its new order.
    pub fn finish(mut self) {
        self.pass_to(self.weave.strands[self.strand].len());
        self.weave.strands[self.strand] = self.order;
    }
}

impl Weave {
    /// Finds those of `tokens` that are among `lines`. Unless all are, a match counts only if it is
    /// of a whole block that has words, since a bracket or a blank line is likely a look-alike.
    fn find_some(&self, lines: &[LineId], tokens: &[Token]) -> Vec<Option<LineId>> {
        let known: Vec<Token> = lines.iter().map(|&line| self.lines[line].token).collect();
        let hunks = hunks_of_tokens(&known, tokens, |token| self.tokens.text(token));
        let pairs = pairs(&hunks, known.len());
        let are_all_found = pairs.len() == tokens.len();

        let mut found = vec![None; tokens.len()];
        let mut rest = &pairs[..];
        let mut end = 0;
        for block in self.blocks(lines) {
            end += block.len();
            let matched;
            (matched, rest) = rest.split_at(rest.partition_point(|(from, _)| *from < end));
            let has_words = block.iter().any(|&line| has_words(self.text(line)));
            if are_all_found || (matched.len() == block.len() && has_words) {
                for &(from, to) in matched {
                    found[to] = Some(lines[from]);
                }
            }
        }
        found
    }
}
