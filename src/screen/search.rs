//! Finding text in the items. A query with no capital letter matches either case.

use super::backend::Backend;
use super::browser::{Browser, Part, Row, rows_of};
use super::item::Item;
use anyhow::Result;
use std::borrow::Cow;
use std::ops::Range;

/// Returns where a query is in a text.
pub fn matches(text: &str, query: &str) -> Vec<Range<usize>> {
    if query.is_empty() {
        return Vec::new();
    }
    let is_exact = query.chars().any(char::is_uppercase);
    let text = if is_exact {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().map(lower_case).collect())
    };
    text.match_indices(query)
        .map(|(start, _)| start..start + query.len())
        .collect()
}

/// Returns a letter's lower case, if that has as many bytes, so that no match moves.
fn lower_case(letter: char) -> char {
    let lower = letter.to_lowercase().next();
    lower
        .filter(|lower| lower.len_utf8() == letter.len_utf8())
        .unwrap_or(letter)
}

/// Returns the next item and row with a match, going round past the last item or the first. It
/// reads the files of each step that it comes to.
pub fn next(
    browser: &mut Browser,
    backend: &Backend,
    query: &str,
    is_forwards: bool,
) -> Result<Option<(usize, usize)>> {
    let count = browser.items.len();
    for distance in (0..=count).filter(|_| count > 0) {
        let offset = if is_forwards {
            distance
        } else {
            count - distance
        };
        let place = (browser.chosen + offset) % count;
        let item = &mut browser.items[place];
        backend.fill(item)?;
        let rows = rows_of(item);
        let range = match distance {
            0 if is_forwards && browser.is_in_page => browser.cursor + 1..rows.len(),
            0 if !is_forwards => 0..browser.cursor,
            _ => 0..rows.len(),
        };
        let mut found = range.filter(|&row| has_match(item, rows[row], query));
        let row = if is_forwards {
            found.next()
        } else {
            found.next_back()
        };
        if let Some(row) = row {
            return Ok(Some((place, row)));
        }
    }
    Ok(None)
}

/// Says whether a row has a match. What the list says of an item counts as part of its first row.
fn has_match(item: &Item, row: Row, query: &str) -> bool {
    match row {
        Row::Heading(0) => {
            contains(&item.title, query)
                || contains(&item.heading[0].1, query)
                || item.states.iter().any(|(_, text)| contains(text, query))
        }
        Row::Heading(line) => contains(&item.heading[line].1, query),
        Row::InFile(file, Part::Name) => contains(&item.files()[file].path.to_str_lossy(), query),
        Row::InFile(file, Part::InHunk(hunk, Some(line))) => {
            contains(&item.files()[file].hunks[hunk].lines[line].text, query)
        }
        Row::InFile(..) => false,
    }
}

fn contains(text: &str, query: &str) -> bool {
    !matches(text, query).is_empty()
}
