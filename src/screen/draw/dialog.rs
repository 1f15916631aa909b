//! The boxes that stand in front of the screen.

use super::pane;
use super::text::prose;
use crate::model::wording::{fitted, printable};
use crate::screen::dialog::Dialog;
use crate::screen::keys::{self, Legend};
use crate::screen::theme::{ACCENT, BOLD, CHOSEN, DIM, PLAIN};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, List, ListState, Padding, Paragraph};

const MOST_COLUMNS: u16 = 76;
/// The columns that the border and the padding take, on both sides together.
const MARGINS: u16 = 4;

/// Returns the keys that a dialog takes.
pub fn legend_of(dialog: &Dialog) -> Legend {
    match dialog {
        Dialog::Message {
            operation: Some(_), ..
        } => &[("y", "yes"), ("n", "no"), ("↓↑", "scroll")],
        Dialog::Message { .. } => &[("esc", "close"), ("↓↑", "scroll")],
        Dialog::Help => &[("esc", "close")],
        Dialog::Prompt { .. } => &[("enter", "done"), ("esc", "cancel")],
        Dialog::Recipients { .. } => &[("↓↑", "choose"), ("enter", "move"), ("esc", "cancel")],
    }
}

/// Dims an area, and draws a dialog in its middle.
pub fn draw(frame: &mut Frame, dialog: &mut Dialog, area: Rect) {
    frame.buffer_mut().set_style(area, DIM);
    let width = usize::from(area.width.min(MOST_COLUMNS).saturating_sub(MARGINS));
    match dialog {
        Dialog::Help => {
            let lines = help();
            let inner = open_box(frame, "Keys", lines.len(), area);
            frame.render_widget(Paragraph::new(lines), inner);
        }
        Dialog::Message {
            title,
            text,
            scroll,
            ..
        } => {
            let lines = Vec::from_iter(text.lines().flat_map(|line| prose(line, PLAIN, width, "")));
            let inner = open_box(frame, title, lines.len(), area);
            *scroll = (*scroll).min(lines.len().saturating_sub(inner.height.into()));
            frame.render_widget(Paragraph::new(lines[*scroll..].to_vec()), inner);
        }
        Dialog::Prompt { title, input, .. } => {
            let inner = open_box(frame, title, 1, area);
            let scroll = input.visual_scroll(width.saturating_sub(1));
            let [left, cursor] = [scroll, input.visual_cursor().saturating_sub(scroll)]
                .map(|columns| u16::try_from(columns).unwrap_or(0));
            frame.render_widget(
                Paragraph::new(printable(input.value())).scroll((0, left)),
                inner,
            );
            frame.set_cursor_position((inner.x + cursor, inner.y));
        }
        Dialog::Recipients {
            title,
            choices,
            chosen,
        } => {
            let inner = open_box(frame, title, choices.len(), area);
            *chosen = (*chosen).min(choices.len() - 1);
            let list = List::new(choices.iter().map(|(_, name)| fitted(name, width)))
                .highlight_style(CHOSEN);
            frame.render_stateful_widget(
                list,
                inner,
                &mut ListState::default().with_selected(Some(*chosen)),
            );
        }
    }
}

/// Draws an empty box for so many lines in the middle of an area, and returns the room in it.
fn open_box(frame: &mut Frame, title: &str, lines: usize, area: Rect) -> Rect {
    let height = u16::try_from(lines + 2).unwrap_or(u16::MAX);
    let area = area.centered(Constraint::Max(MOST_COLUMNS), Constraint::Max(height));
    let title = format!(
        " {} ",
        fitted(title, area.width.saturating_sub(MARGINS).into())
    );
    let block = pane(true)
        .title(Span::styled(title, BOLD))
        .padding(Padding::horizontal(1));
    let inner = block.inner(area);
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inner
}

fn help() -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (place, (key, meaning)) in keys::HELP_ON_MOVING.iter().enumerate() {
        let (other_key, other_meaning) =
            keys::HELP_ON_ACTING.get(place).copied().unwrap_or_default();
        lines.push(Line::from(vec![
            Span::styled(format!("{key:<13}"), ACCENT.bold()),
            Span::raw(format!("{meaning:<23}")),
            Span::styled(format!("{other_key:<7}"), ACCENT.bold()),
            Span::raw(other_meaning),
        ]));
    }
    lines.push(Line::default());
    lines.push(Line::raw(
        "A key acts on what the bar marks: a hunk, a file (on its name), or a",
    ));
    lines.push(Line::raw(
        "whole work (in the list). The mouse scrolls and chooses.",
    ));
    lines
}
