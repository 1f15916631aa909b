//! Drawing a frame. Every text that is not ours goes through `text.rs`, which escapes control
//! codes.

mod dialog;
mod list;
mod page;
mod text;
mod words;

use super::item::Item;
use super::keys::{self, Legend};
use super::state::{Screen, View};
use super::theme::{ACCENT, ADDED, BOLD, DIM, PLAIN, REMOVED};
use crate::model::wording::{counted, fitted};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

/// The width that both panes need. With less, the page takes it all while the keys go to it.
const COLUMNS_FOR_BOTH: u16 = 100;

/// Draws the whole screen.
pub fn screen(frame: &mut Frame, screen: &mut Screen) {
    let [body, notice, legend] =
        Layout::vertical([Fill(1), Length(1), Length(1)]).areas(frame.area());
    screen.drawn = Default::default();
    if screen.browser().items.is_empty() {
        empty(frame, screen, body);
    } else {
        let is_list_hidden = screen.browser().is_in_page && body.width < COLUMNS_FOR_BOTH;
        let width = if is_list_hidden {
            0
        } else {
            (body.width / 3).clamp(32, 44).min(body.width / 2)
        };
        let [list, page] = Layout::horizontal([Length(width), Fill(1)]).areas(body);
        list::draw(frame, screen, list);
        page::draw(frame, screen, page);
    }

    frame.render_widget(notice_line(screen, notice.width.into()), notice);
    let keys = screen.dialog.as_ref().map_or_else(
        || (legend_of(screen), keys::ALWAYS),
        |dialog| (dialog::legend_of(dialog), &[][..]),
    );
    frame.render_widget(legend_line(keys, legend.width.into()), legend);
    if let Some(dialog) = &mut screen.dialog {
        dialog::draw(frame, dialog, body);
    }
}

/// Returns a pane's border.
fn pane(has_focus: bool) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(if has_focus { ACCENT } else { DIM })
}

/// Returns the title that names the two views. The view that is not shown has its key before it.
fn tabs(view: View) -> Line<'static> {
    let mut line = Line::default();
    for (tab, name) in [(View::Works, " Works "), (View::Timeline, " Timeline ")] {
        if tab == view {
            line.push_span(Span::styled(name, BOLD.not_dim()));
        } else {
            line.extend([
                Span::styled(" t", ACCENT.bold().not_dim()),
                Span::styled(name, DIM),
            ]);
        }
        line.push_span("─");
    }
    line
}

/// Returns the counts of added and removed lines, those that are not nought.
fn size(added: usize, removed: usize) -> Vec<Span<'static>> {
    let counts = [(added, '+', ADDED), (removed, '-', REMOVED)]
        .into_iter()
        .filter(|(count, ..)| *count > 0);
    counts
        .map(|(count, sign, style)| Span::styled(format!("{sign}{count} "), style))
        .collect()
}

/// Draws advice in place of an empty list.
fn empty(frame: &mut Frame, screen: &Screen, area: Rect) {
    let (title, advice) = match screen.view {
        _ if !screen.is_set_up => (
            "No harness runs the hook here yet.",
            "Leave with q, run workgate init, and give your agent a task.",
        ),
        View::Works => (
            "Nothing is uncommitted.",
            "Give your agent a task, and its changes will show up here. For past ones, press t.",
        ),
        View::Timeline => (
            "No change has been seen yet.",
            "Give your agent a task, and each of its steps will show up here.",
        ),
    };
    let block = pane(true).title(tabs(screen.view)).padding(Padding::new(
        2,
        2,
        area.height.saturating_sub(6) / 2,
        0,
    ));
    let mut lines = vec![Line::styled(title, BOLD), Line::default()];
    lines.extend(text::prose(
        advice,
        PLAIN,
        block.inner(area).width.into(),
        "",
    ));
    frame.render_widget(Paragraph::new(lines).centered().block(block), area);
}

/// Returns the line that says what was last done, or else how much is unseen.
fn notice_line(screen: &Screen, width: usize) -> Line<'static> {
    if !screen.notice.is_empty() {
        return Line::styled(fitted(&format!(" {}", screen.notice), width), BOLD);
    }
    let summary = match screen.works.items.iter().map(Item::unseen).sum() {
        _ if screen.view == View::Timeline || screen.works.items.is_empty() => String::new(),
        0 => " All seen".into(),
        hunks => format!(" {} unseen", counted(hunks, "hunk")),
    };
    Line::styled(summary, DIM)
}

fn legend_of(screen: &Screen) -> Legend {
    match screen.view {
        _ if screen.browser().items.is_empty() => keys::IN_EMPTY,
        View::Timeline => keys::IN_TIMELINE,
        View::Works if screen.works.is_in_page => keys::IN_PAGE,
        View::Works => keys::IN_LIST,
    }
}

/// Returns a line with as many of the `first` keys as fit beside the `last`.
fn legend_line((first, last): (Legend, Legend), width: usize) -> Line<'static> {
    let mut lines = (0..=first.len())
        .rev()
        .map(|count| keys_line(&first[..count], last));
    lines
        .find(|line| line.width() <= width + 1)
        .unwrap_or_else(|| keys_line(&[], last))
}

fn keys_line(first: Legend, last: Legend) -> Line<'static> {
    let mut line = Line::default();
    for (key, meaning) in first.iter().chain(last) {
        line.push_span(Span::styled(format!(" {key}"), ACCENT.bold()));
        line.push_span(Span::raw(format!(" {meaning} ")));
    }
    line
}
