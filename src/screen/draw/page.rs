//! The chosen item's notes, files and hunks. Only the rows in view are laid out, so a frame costs
//! the same in a diff of any length.

use super::text::{prose, spread, wrapped};
use super::{pane, size, words};
use crate::model::wording::fitted;
use crate::review::hunks::{DiffSign, FileHunks, ShownHunk};
use crate::screen::browser::{ActionTarget, Browser, Part, Row};
use crate::screen::item::Item;
use crate::screen::search;
use crate::screen::state::Screen;
use crate::screen::theme::{
    ACCENT, ADDED, BOLD, CHANGED_WORDS, DIM, FOUND, NOTABLE, PLAIN, REMOVED,
};
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Scrollbar, ScrollbarOrientation, ScrollbarState};

/// What it takes to lay out the chosen item's rows.
struct Page<'p> {
    browser: &'p Browser,
    item: &'p Item,
    query: &'p str,
    /// The columns that are left beside the gutter.
    width: usize,
    height: usize,
}

/// Draws the page, and notes for the mouse which row is on each line.
pub fn draw(frame: &mut Frame, screen: &mut Screen, area: Rect) {
    let browser = screen.browser();
    let Some(item) = browser.item() else { return };
    let block = pane(browser.is_in_page).title(title(browser, item, area.width.into()));
    let inner = block.inner(area);
    let page = Page {
        browser,
        item,
        query: &screen.query,
        width: usize::from(inner.width).saturating_sub(2),
        height: inner.height.into(),
    };

    let top = page.top();
    let (mut lines, mut rows) = (Vec::new(), Vec::new());
    for row in (top..browser.rows.len()).take(page.height) {
        lines.extend(page.with_gutter(row));
        rows.resize(lines.len(), row);
    }
    let has_more = top > 0 || lines.len() > page.height || top + page.height < browser.rows.len();
    frame.render_widget(Paragraph::new(lines).block(block), area);

    if has_more && !inner.is_empty() {
        let bar = Scrollbar::new(ScrollbarOrientation::VerticalRight)
            .begin_symbol(None)
            .end_symbol(None)
            .track_symbol(None)
            .thumb_symbol("┃");
        let mut state = ScrollbarState::new(browser.rows.len())
            .position(browser.cursor)
            .viewport_content_length(page.height);
        frame.render_stateful_widget(bar, area.inner(Margin::new(0, 1)), &mut state);
    }
    screen.browser_mut().top = top;
    (screen.drawn.page, screen.drawn.rows) = (inner, rows);
}

/// Returns a title that names the item, and the file that the cursor is in, whose own row may be
/// out of view.
fn title(browser: &Browser, item: &Item, width: usize) -> Line<'static> {
    let mut name = item.name();
    name[..1].make_ascii_uppercase();
    let file = browser
        .under_cursor()
        .0
        .filter(|_| browser.is_in_page)
        .map(|file| format!(" · {}", file.path));
    Line::styled(
        format!(
            " {} ",
            fitted(&(name + &file.unwrap_or_default()), width.saturating_sub(4))
        ),
        BOLD.not_dim(),
    )
}

impl Page<'_> {
    /// Returns the first row to show. It moves no further than it takes to show the cursor, and
    /// leaves no room unused.
    fn top(&self) -> usize {
        let Browser {
            rows,
            cursor,
            top,
            wanted_in_view,
            ..
        } = self.browser;
        let last = rows.len().saturating_sub(1);
        (*top)
            .min(self.top_for(last))
            .max(self.top_for((*wanted_in_view).clamp(*cursor, last)))
            .min(*cursor)
    }

    /// Returns the earliest top from which a row is still all in view.
    fn top_for(&self, bottom: usize) -> usize {
        let mut height = 0;
        let fitting = (0..=bottom).rev().take_while(|&row| {
            height += self.lines_of(self.browser.rows[row]).len();
            height <= self.height
        });
        fitting.last().unwrap_or(bottom)
    }

    /// Returns a row's lines, each after the mark of the cursor or the target.
    fn with_gutter(&self, place: usize) -> Vec<Line<'static>> {
        let browser = self.browser;
        let row = self.browser.rows[place];
        let is_targeted = browser.target() != ActionTarget::Item && browser.target().has(row);
        // A file's row begins with an empty line.
        let first = usize::from(matches!(row, Row::InFile(_, Part::Name)));
        let mut lines = self.lines_of(row);
        for (number, line) in lines.iter_mut().enumerate() {
            let mark = match number {
                _ if number == first && browser.is_in_page && place == browser.cursor => "▶",
                _ if number >= first && is_targeted => "┃",
                _ => " ",
            };
            line.spans.insert(0, Span::styled(mark, ACCENT));
        }
        lines
    }

    fn lines_of(&self, row: Row) -> Vec<Line<'static>> {
        match row {
            Row::Heading(line) => {
                let (style, text) = &self.item.heading[line];
                prose(text, *style, self.width, self.query)
            }
            Row::InFile(file, part) => {
                let file = &self.item.files()[file];
                match part {
                    Part::Name => self.name(file),
                    Part::InHunk(hunk, None) => vec![self.header(&file.hunks[hunk])],
                    Part::InHunk(hunk, Some(line)) => self.line(file, &file.hunks[hunk], line),
                }
            }
        }
    }

    fn name(&self, file: &FileHunks) -> Vec<Line<'static>> {
        let path = file.path.to_string();
        let marks = Vec::from_iter(
            search::matches(&path, self.query)
                .into_iter()
                .map(|range| (range, FOUND)),
        );
        let mut lines = vec![Line::default()];
        lines.extend(wrapped(&path, BOLD, &marks, self.width, self.height));
        lines
    }

    /// Returns the rule above a hunk, with its size and whether it has been seen.
    fn header(&self, hunk: &ShownHunk) -> Line<'static> {
        let mut facts = vec![Span::styled("── ", DIM)];
        facts.extend(size(
            hunk.count(DiffSign::Added),
            hunk.count(DiffSign::Removed),
        ));
        let gone = hunk
            .changes()
            .filter(|line| line.sign == DiffSign::Added && line.number.is_none())
            .count();
        if gone > 0 {
            facts.push(Span::styled(format!("· {gone} changed since "), NOTABLE));
        }
        let state = if self.item.owner().is_none() {
            None
        } else if hunk.is_seen() {
            Some(Span::styled(" ✓ seen", ADDED))
        } else if hunk.changes().any(|line| line.is_seen) {
            Some(Span::styled(" partly seen", ACCENT))
        } else {
            Some(Span::styled(" unseen", ACCENT))
        };
        spread(
            facts,
            Vec::from_iter(state),
            self.width,
            Span::styled("─", DIM),
        )
    }

    /// Returns one line of a hunk, numbered and wrapped.
    fn line(&self, file: &FileHunks, hunk: &ShownHunk, place: usize) -> Vec<Line<'static>> {
        let line = &hunk.lines[place];
        let (sign, mut style) = match line.sign {
            DiffSign::Context => (' ', PLAIN),
            DiffSign::Removed => ('-', REMOVED),
            DiffSign::Added => ('+', ADDED),
            DiffSign::Remark => {
                return prose(
                    &line.text,
                    if line.is_seen { DIM } else { NOTABLE },
                    self.width,
                    self.query,
                );
            }
        };

        let text = without_ending(hunk, place);
        let mut marks = Vec::from_iter(
            search::matches(text, self.query)
                .into_iter()
                .map(|range| (range, FOUND)),
        );
        if line.is_seen {
            style = style.dim();
        } else {
            marks.extend(
                words::changed(hunk, place)
                    .into_iter()
                    .map(|range| (range, CHANGED_WORDS)),
            );
        }

        let highest = file
            .hunks
            .last()
            .and_then(|last| last.lines.iter().rev().find_map(|line| line.number));
        let digits = highest.unwrap_or_default().to_string().len().max(3);
        let width = self.width.saturating_sub(digits + 3);
        let mut lines = wrapped(text, style, &marks, width, self.height);
        if !line.text.ends_with('\n') && line.sign != DiffSign::Context {
            lines.push(Line::from(Span::styled("(no newline at the end)", DIM)));
        }

        for (part, shown) in lines.iter_mut().enumerate() {
            let number = line
                .number
                .filter(|_| part == 0)
                .map(|number| number.to_string())
                .unwrap_or_default();
            let sign = if part == 0 {
                Span::styled(format!(" {sign} "), style)
            } else {
                Span::styled(" ↪ ", DIM)
            };
            shown
                .spans
                .splice(..0, [Span::styled(format!("{number:>digits$}"), DIM), sign]);
        }
        lines
    }
}

/// Returns the text of a hunk's line without its ending. A carriage return is shown only if the
/// hunk's first and last changed lines differ in having one.
fn without_ending(hunk: &ShownHunk, place: usize) -> &str {
    let line = &hunk.lines[place];
    let mut changed = hunk
        .lines
        .iter()
        .filter(|line| line.sign != DiffSign::Context);
    let ends = [changed.next(), changed.next_back()]
        .map(|line| line.map(|line| line.text.ends_with("\r\n")));
    let text = line.text.strip_suffix('\n').unwrap_or(&line.text);
    match ends {
        [Some(first), Some(last)] if first != last && line.sign != DiffSign::Context => text,
        _ => text.strip_suffix('\r').unwrap_or(text),
    }
}
