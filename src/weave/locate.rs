//! Finding which lines a version has that need not be on the timeline, such as HEAD's.
//!
//! Such a version is nearly always made of whole edits, so it is first spelled out of blocks. A
//! diff alone could match the lines of one function with those of another that looks alike.

use super::place::{Placer, Revival};
use super::{File, LineId, Origin, Presence, Weave, WeaveLine};
use fnv::FnvHashMap;
use imara_diff::Token;
use std::collections::BTreeMap;

/// One way to spell the start of a text.
#[derive(Clone, Copy)]
struct Spelling {
    /// How many blocks the spelling has, or lacks, against what was expected; then how late those
    /// came, since commits tend to follow the order of the steps.
    surprises: (usize, usize),
    /// The last block, as a place in a list that has each block taken and the one before it.
    last: Option<usize>,
}

impl Weave {
    /// Returns the lines that a version has. Those that the weave lacks are added, as nobody's.
    ///
    /// No step may be added after this.
    pub fn locate(&mut self, file: Option<&File>) -> Presence {
        let tokens = self.tokens.of_file(file);
        if let Some(version) = self.version_with(&tokens, None) {
            return self.at(version);
        }
        let first = self.at(0);
        let mut found = Presence::default();
        for (strand, tokens) in tokens.iter().enumerate() {
            let spelled = self.spell(&self.strands[strand], tokens, Some(&first));
            for line in spelled.unwrap_or_else(|| self.compare(strand, tokens)) {
                found.set(line, true);
            }
        }
        found
    }

    /// Splits lines into the runs that have always come and gone together.
    pub(super) fn blocks<'l>(&self, lines: &'l [LineId]) -> impl Iterator<Item = &'l [LineId]> {
        lines.chunk_by(|&one, &next| {
            let (one, next) = (&self.lines[one], &self.lines[next]);
            one.origin == next.origin && one.events == next.events
        })
    }

    /// Picks whole blocks of `lines` that read as `tokens`, if any do.
    ///
    /// With `expected`, the pick is the most like that, and has every line that no step has
    /// touched.
    pub(super) fn spell(
        &self,
        lines: &[LineId],
        tokens: &[Token],
        expected: Option<&Presence>,
    ) -> Option<Vec<LineId>> {
        let last_places: FnvHashMap<Token, usize> = lines
            .iter()
            .map(|&line| self.lines[line].token)
            .zip(0..)
            .collect();
        let mut taken: Vec<(&[LineId], Option<usize>)> = Vec::new();
        // By how much of the text they spell.
        let mut spellings = BTreeMap::from([(
            0,
            Spelling {
                surprises: (0, 0),
                last: None,
            },
        )]);
        let mut passed = 0;

        for block in self.blocks(lines) {
            passed += block.len();
            let first = &self.lines[block[0]];
            let is_expected = expected.is_some_and(|expected| expected.has(block[0]));
            let is_required =
                is_expected && first.origin == Origin::Base && first.events.is_empty();

            let mut next = BTreeMap::new();
            for (length, Spelling { surprises, last }) in spellings {
                let fits = tokens[length..]
                    .iter()
                    .copied()
                    .take(block.len())
                    .eq(block.iter().map(|&line| self.lines[line].token));
                if fits {
                    taken.push((block, last));
                    let surprises = count_surprise(surprises, !is_expected, first);
                    let last = Some(taken.len() - 1);
                    keep_better(
                        &mut next,
                        length + block.len(),
                        Spelling { surprises, last },
                    );
                }

                let can_go_on = tokens
                    .get(length)
                    .is_none_or(|wanted| last_places.get(wanted) >= Some(&passed));
                if can_go_on && !is_required {
                    let surprises = count_surprise(surprises, is_expected, first);
                    keep_better(&mut next, length, Spelling { surprises, last });
                }
            }
            spellings = next;
        }

        let backwards =
            std::iter::successors(spellings.get(&tokens.len())?.last, |&block| taken[block].1);
        let blocks: Vec<&[LineId]> = backwards.map(|block| taken[block].0).collect();
        Some(blocks.into_iter().rev().flatten().copied().collect())
    }

    /// Finds a strand's lines by a diff against the version that is most like it.
    fn compare(&mut self, strand: usize, tokens: &[Token]) -> Vec<LineId> {
        let nearest = self.at(self.nearest_version(strand, tokens));
        let mut placer = Placer::new(self, strand, &nearest);
        let mut lines = Vec::new();
        let mut next = 0;
        for (hunk, _) in placer.hunks(tokens) {
            lines.extend(&placer.present[next..hunk.before.start]);
            lines.extend(placer.place(&hunk, tokens, Revival::Any));
            next = hunk.before.end;
        }
        lines.extend(&placer.present[next..]);
        placer.finish();
        lines
    }

    /// Returns the version that has the fewest lines too many and too few, in whatever order.
    fn nearest_version(&self, strand: usize, tokens: &[Token]) -> usize {
        let mut presence = self.at(0);
        let mut surplus = vec![0_isize; self.tokens.count()];
        for token in tokens {
            surplus[token.0 as usize] -= 1;
        }
        for token in self.tokens_in(strand, &presence) {
            surplus[token.0 as usize] += 1;
        }

        let mut distance = 0;
        let mut nearest = (0, 0);
        for (number, version) in self.versions.iter().enumerate() {
            for &line in &version.flipped {
                presence.flip(line);
                let count = &mut surplus[self.lines[line].token.0 as usize];
                distance -= count.abs();
                *count += if presence.has(line) { 1 } else { -1 };
                distance += count.abs();
            }
            nearest = nearest.min((distance, number));
        }
        nearest.1
    }
}

/// Returns a spelling's surprises, counting the block that starts with `line` if it is one.
fn count_surprise(
    (count, lateness): (usize, usize),
    is_surprise: bool,
    line: &WeaveLine,
) -> (usize, usize) {
    let edit = line.events.first().map_or(0, |event| event.edit);
    if is_surprise {
        (count + 1, lateness + edit)
    } else {
        (count, lateness)
    }
}

fn keep_better(spellings: &mut BTreeMap<usize, Spelling>, length: usize, spelling: Spelling) {
    let best = spellings.entry(length).or_insert(spelling);
    if spelling.surprises < best.surprises {
        *best = spelling;
    }
}
