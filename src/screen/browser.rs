//! A list of items, the rows of the chosen one, and the person's place among those.

use super::item::{Item, ItemId};
use crate::model::path::ProjectPath;
use crate::review::hunks::{DiffSign, FileHunks, ShownHunk, ShownLine};
use ratatui::widgets::ListState;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

/// One row of an item's page, by its places among the item's files, hunks and lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Row {
    Heading(usize),
    InFile(usize, Part),
}

/// A row's place within its file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Name,
    /// A hunk and one of its lines, or with no line, its header.
    InHunk(usize, Option<usize>),
}

/// What a key acts on.
#[derive(Clone, Copy, PartialEq)]
pub enum ActionTarget {
    Item,
    File(usize),
    Hunk(usize, usize),
}

/// A place in a page, told so that it can be found again when the page has changed.
struct Bookmark {
    /// The file, or `None` for a place in the heading.
    path: Option<ProjectPath>,
    /// The id and line of a hunk.
    hunk: Option<(u64, Option<usize>)>,
    /// How many rows the place is below the start of its hunk or heading.
    offset: usize,
    /// How many rows the place is below the top of the view.
    below_top: usize,
}

/// A list of items, the rows of the chosen one, and the person's place among those.
#[derive(Default)]
pub struct Browser {
    pub items: Vec<Item>,
    pub chosen: usize,
    pub list: ListState,
    /// Whether the keys go to the page, and not the list.
    pub is_in_page: bool,
    pub rows: Vec<Row>,
    pub cursor: usize,
    /// The first row in view.
    pub top: usize,
    /// The last row that the next frame should bring into view.
    pub wanted_in_view: usize,
    bookmarks: BTreeMap<ItemId, Bookmark>,
}

impl ActionTarget {
    /// Says whether a row is part of the target.
    pub fn has(self, row: Row) -> bool {
        match (self, row) {
            (Self::Item, _) => true,
            (Self::File(file), Row::InFile(other, _)) => file == other,
            (Self::Hunk(file, hunk), Row::InFile(other, Part::InHunk(other_hunk, _))) => {
                (file, hunk) == (other, other_hunk)
            }
            _ => false,
        }
    }
}

/// Returns the rows of an item's page. They are in order, so one can be found by bisection.
pub fn rows_of(item: &Item) -> Vec<Row> {
    let mut rows = Vec::from_iter((0..item.heading.len()).map(Row::Heading));
    for (file, FileHunks { hunks, .. }) in item.files().iter().enumerate() {
        rows.push(Row::InFile(file, Part::Name));
        for (hunk, ShownHunk { line, lines, .. }) in hunks.iter().enumerate() {
            let header = line.map(|_| None);
            rows.extend(
                header
                    .into_iter()
                    .chain((0..lines.len()).map(Some))
                    .map(|line| Row::InFile(file, Part::InHunk(hunk, line))),
            );
        }
    }
    rows
}

impl Browser {
    pub fn item(&self) -> Option<&Item> {
        self.items.get(self.chosen)
    }

    /// Returns the file, hunk and line that the cursor is in, as far as it is in any.
    pub fn under_cursor(&self) -> (Option<&FileHunks>, Option<&ShownHunk>, Option<&ShownLine>) {
        let (Some(item), Some(&Row::InFile(file, part))) =
            (self.item(), self.rows.get(self.cursor))
        else {
            return (None, None, None);
        };
        let file = &item.files()[file];
        match part {
            Part::Name => (Some(file), None, None),
            Part::InHunk(hunk, line) => (
                Some(file),
                Some(&file.hunks[hunk]),
                line.map(|line| &file.hunks[hunk].lines[line]),
            ),
        }
    }

    pub fn target(&self) -> ActionTarget {
        match self.rows.get(self.cursor).filter(|_| self.is_in_page) {
            Some(&Row::InFile(file, Part::InHunk(hunk, _)))
                if self
                    .under_cursor()
                    .1
                    .is_some_and(|hunk| hunk.line.is_some()) =>
            {
                ActionTarget::Hunk(file, hunk)
            }
            Some(&Row::InFile(file, _)) => ActionTarget::File(file),
            _ => ActionTarget::Item,
        }
    }

    /// Returns the target's files, each with the target's hunks in it.
    pub fn targeted(&self) -> Vec<(&FileHunks, &[ShownHunk])> {
        let files = self.item().map(Item::files).unwrap_or_default();
        match self.target() {
            ActionTarget::Item => files.iter().map(|file| (file, &file.hunks[..])).collect(),
            ActionTarget::File(file) => vec![(&files[file], &files[file].hunks)],
            ActionTarget::Hunk(file, hunk) => vec![(&files[file], &files[file].hunks[hunk..=hunk])],
        }
    }

    /// Returns a number that changes whenever the target does, but not when it only shifts.
    pub fn target_digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.item().map(|item| item.id).hash(&mut hasher);
        for (file, hunks) in self.targeted() {
            file.path.hash(&mut hasher);
            hunks.iter().for_each(|hunk| hunk.id.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Takes items that were read afresh. `open` must follow.
    pub fn replace(&mut self, items: Vec<Item>) {
        self.leave();
        let id = self.item().map(|item| item.id);
        let same = items.iter().position(|item| Some(item.id) == id);
        self.chosen = same
            .unwrap_or(self.chosen)
            .min(items.len().saturating_sub(1));
        self.is_in_page &= same.is_some();
        self.items = items;
    }

    /// Notes the place in the chosen item, before another is chosen.
    pub fn leave(&mut self) {
        let (Some(id), Some(&row)) = (self.item().map(|item| item.id), self.rows.get(self.cursor))
        else {
            return;
        };
        let start = match row {
            Row::Heading(_) => 0,
            Row::InFile(file, Part::InHunk(hunk, _)) => self.start_of(file, hunk),
            Row::InFile(..) => self.cursor,
        };
        let (file, hunk, _) = self.under_cursor();
        let bookmark = Bookmark {
            path: file.map(|file| file.path.clone()),
            hunk: hunk.map(|hunk| (hunk.id, hunk.line)),
            offset: self.cursor - start,
            below_top: self.cursor.saturating_sub(self.top),
        };
        self.bookmarks.insert(id, bookmark);
        self.rows.clear();
    }

    /// Lays out the chosen item, and goes to where the person left it, or else to its first unseen
    /// hunk.
    pub fn open(&mut self) {
        self.rows = self.item().map(rows_of).unwrap_or_default();
        (self.cursor, self.top) = (0, 0);
        if let Some(bookmark) = self.item().and_then(|item| self.bookmarks.get(&item.id)) {
            self.cursor = self.find(bookmark).min(self.rows.len().saturating_sub(1));
            self.top = self.cursor.saturating_sub(bookmark.below_top);
        } else if let Some(&(row, _)) = self
            .hunk_starts()
            .iter()
            .find(|(_, is_seen)| !is_seen)
            .or(self.hunk_starts().first())
        {
            self.cursor = row;
        }
        self.wanted_in_view = self.cursor;
    }

    /// Returns the row that a bookmark stands for in the page as it is now.
    fn find(&self, bookmark: &Bookmark) -> usize {
        let (files, Some(path)) = (self.items[self.chosen].files(), &bookmark.path) else {
            return bookmark
                .offset
                .min(self.items[self.chosen].heading.len() - 1);
        };

        let file = match files.binary_search_by(|file| file.path.cmp(path)) {
            Ok(file) => file,
            Err(next) => {
                let file = next.min(files.len().saturating_sub(1));
                return self.start_of(
                    file,
                    files
                        .get(file)
                        .and_then(|file| file.own_hunks().next())
                        .map_or(0, |(hunk, _)| hunk),
                );
            }
        };
        let (hunks, Some((id, line))) = (&files[file].hunks, bookmark.hunk) else {
            return self
                .rows
                .partition_point(|row| *row < Row::InFile(file, Part::Name));
        };

        // One that has changed is about where it was. After one that has gone, the next is.
        let same = hunks
            .iter()
            .position(|hunk| hunk.id == id)
            .or_else(|| hunks.iter().position(|hunk| hunk.line == line));
        let hunk = same
            .or_else(|| hunks.iter().position(|hunk| hunk.line > line))
            .unwrap_or(hunks.len() - 1);
        self.start_of(file, hunk)
            + same.map_or(0, |_| {
                bookmark
                    .offset
                    .min(hunks[hunk].lines.len() - usize::from(line.is_none()))
            })
    }

    /// Returns the first row of a hunk.
    fn start_of(&self, file: usize, hunk: usize) -> usize {
        self.rows
            .partition_point(|row| *row < Row::InFile(file, Part::InHunk(hunk, None)))
    }

    /// Returns the first row of each hunk, and whether the hunk has been seen.
    pub fn hunk_starts(&self) -> Vec<(usize, bool)> {
        let files = self
            .item()
            .map(Item::files)
            .unwrap_or_default()
            .iter()
            .enumerate();
        files
            .flat_map(|(place, file)| {
                file.own_hunks()
                    .map(move |(hunk, lines)| (self.start_of(place, hunk), lines.is_seen()))
            })
            .collect()
    }

    /// Moves the cursor to a row, and keeps a margin around it in view.
    pub fn go_to(&mut self, row: usize) {
        const MARGIN: usize = 2;
        self.cursor = row.min(self.rows.len().saturating_sub(1));
        self.top = self.top.min(self.cursor.saturating_sub(MARGIN));
        self.wanted_in_view = self.cursor + MARGIN;
    }

    /// Goes to a row in the page, and brings all of its hunk into view if that fits.
    pub fn jump_to(&mut self, row: usize) {
        self.is_in_page = true;
        self.go_to(row);
        let target = self.target();
        self.wanted_in_view =
            self.cursor + self.rows[self.cursor..].partition_point(|row| target.has(*row));
    }

    /// Moves the view and the cursor together.
    pub fn scroll(&mut self, rows: isize) {
        let last = self.rows.len().saturating_sub(1);
        self.top = self.top.saturating_add_signed(rows).min(last);
        self.cursor = self.cursor.saturating_add_signed(rows).min(last);
        self.wanted_in_view = self.cursor;
    }

    /// Marks the target as seen or not. Returns the ids of the hunks that this changed, by their
    /// files.
    pub fn mark_seen(&mut self, is_seen: bool) -> Vec<(ProjectPath, u64)> {
        let mut changed = Vec::new();
        for (file, hunks) in self.targeted() {
            changed.extend(
                hunks
                    .iter()
                    .filter(|hunk| hunk.is_seen() != is_seen)
                    .map(|hunk| (file.path.clone(), hunk.id)),
            );
        }
        self.set_seen(&changed, is_seen);
        changed
    }

    /// Marks some hunks, given by file and id, as seen or not in every item.
    pub fn set_seen(&mut self, hunks: &[(ProjectPath, u64)], is_seen: bool) {
        let hunks = BTreeSet::from_iter(hunks.iter().map(|(path, id)| (path, *id)));
        let files = self
            .items
            .iter_mut()
            .flat_map(|item| item.files.iter_mut().flatten());
        for file in files {
            let meant = file
                .hunks
                .iter_mut()
                .filter(|hunk| hunks.contains(&(&file.path, hunk.id)));
            for line in meant.flat_map(|hunk| &mut hunk.lines) {
                line.is_seen = is_seen && line.sign != DiffSign::Context;
            }
        }
    }
}
