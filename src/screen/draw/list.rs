//! The list of works, or of steps.

use super::text::spread;
use super::{pane, size, tabs};
use crate::review::hunks::DiffSign;
use crate::screen::item::Item;
use crate::screen::state::Screen;
use crate::screen::theme::{ACCENT, ADDED, BOLD, CHOSEN, DIM, PLAIN};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::List;

/// Draws the list, and notes for the mouse which item is on each line.
pub fn draw(frame: &mut Frame, screen: &mut Screen, area: Rect) {
    let block = pane(!screen.browser().is_in_page).title(tabs(screen.view));
    let inner = block.inner(area);
    let browser = screen.browser_mut();
    let mut items = Vec::new();
    for (place, item) in browser.items.iter().enumerate() {
        let is_chosen = place == browser.chosen;
        let mut lines = lines_of(item, usize::from(inner.width).saturating_sub(3));
        for (number, line) in lines.iter_mut().enumerate() {
            if is_chosen && number == 0 && !browser.is_in_page {
                for span in &mut line.spans {
                    span.style = BOLD.patch(CHOSEN);
                }
            }
            line.spans
                .insert(0, Span::styled(if is_chosen { "┃ " } else { "  " }, ACCENT));
        }
        lines.push(Line::default());
        items.push(lines);
    }

    let heights = Vec::from_iter(items.iter().map(Vec::len));
    browser.list.select(Some(browser.chosen));
    frame.render_stateful_widget(List::new(items).block(block), area, &mut browser.list);
    let in_view = heights.into_iter().enumerate().skip(browser.list.offset());
    screen.drawn.items = in_view
        .flat_map(|(place, height)| vec![place; height])
        .take(inner.height.into())
        .collect();
    screen.drawn.list = inner;
}

/// Returns an item's lines in the list: its title, its size and progress, and its states.
fn lines_of(item: &Item, width: usize) -> Vec<Line<'static>> {
    let gap = Span::raw(" ");
    let number = Span::styled(format!("{} ", item.number), BOLD);
    let title = [
        number,
        Span::styled(
            item.title.clone(),
            if item.number.is_empty() { BOLD } else { PLAIN },
        ),
    ];
    let mut lines = vec![spread(
        title[usize::from(item.number.is_empty())..].to_vec(),
        Vec::new(),
        width,
        gap.clone(),
    )];

    let origin = Span::styled(format!("{} ", item.origin), DIM);
    let mut facts = Vec::from_iter((!item.origin.is_empty()).then_some(origin));
    let mut progress = Vec::new();
    if item.owner().is_some() {
        facts.extend(size(
            item.count(DiffSign::Added),
            item.count(DiffSign::Removed),
        ));
        progress.push(match item.unseen() {
            0 => Span::styled("✓ seen", ADDED),
            hunks => Span::styled(format!("{hunks} unseen"), ACCENT),
        });
    }
    lines.push(spread(facts, progress, width, gap.clone()));

    if !item.states.is_empty() {
        let states = item.states.iter().flat_map(|(style, text)| {
            [Span::styled(" · ", DIM), Span::styled(text.clone(), *style)]
        });
        lines.push(spread(states.skip(1).collect(), Vec::new(), width, gap));
    }
    lines
}
