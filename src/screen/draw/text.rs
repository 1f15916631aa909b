//! Making lines for the screen out of text that may hold anything.

use crate::model::wording::{fitted, is_unprintable, printable};
use crate::screen::search;
use crate::screen::theme::FOUND;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::ops::Range;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const TAB_COLUMNS: usize = 4;

/// Wraps a text between its words, and marks what matches a query.
pub fn prose(text: &str, style: Style, width: usize, query: &str) -> Vec<Line<'static>> {
    let text = printable(&text.replace('\t', " "));
    let mut lines = Vec::new();
    for line in textwrap::wrap(&text, width.max(1)) {
        let marks = Vec::from_iter(
            search::matches(&line, query)
                .into_iter()
                .map(|range| (range, FOUND)),
        );
        lines.extend(wrapped(&line, style, &marks, width, usize::MAX));
    }
    lines
}

/// Wraps a text wherever a line is full, into at most so many lines. Each mark adds a style to some
/// bytes.
pub fn wrapped(
    text: &str,
    style: Style,
    marks: &[(Range<usize>, Style)],
    width: usize,
    most_lines: usize,
) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    let mut column = 0;
    for (place, character) in text.char_indices() {
        let shown = match character {
            '\t' => " ".repeat(TAB_COLUMNS - column % TAB_COLUMNS),
            _ if is_unprintable(character) => character.escape_default().to_string(),
            _ => character.to_string(),
        };
        if column > 0 && column + shown.width() > width && character.width() != Some(0) {
            if lines.len() + 1 >= most_lines {
                line = Line::styled(
                    format!(
                        "… and {} more bytes",
                        text.len() - place + line.to_string().len()
                    ),
                    style,
                );
                break;
            }
            lines.push(std::mem::take(&mut line));
            column = 0;
        }

        column += shown.width();
        let marked = marks.iter().filter(|(range, _)| range.contains(&place));
        let style = marked.fold(style, |style, (_, mark)| style.patch(*mark));
        match line.spans.last_mut().filter(|last| last.style == style) {
            Some(last) => last.content.to_mut().push_str(&shown),
            None => line.push_span(Span::styled(shown, style)),
        }
    }
    lines.push(line);
    lines
}

/// Returns a line with some spans at the left, and others at the right edge. The first give way if
/// there is no room for both.
pub fn spread(
    left: Vec<Span<'static>>,
    right: Vec<Span<'static>>,
    width: usize,
    filler: Span<'static>,
) -> Line<'static> {
    let mut room = width.saturating_sub(right.iter().map(Span::width).sum());
    let mut line = Line::default();
    for span in left {
        let text = if room == 0 {
            String::new()
        } else {
            fitted(&span.content, room)
        };
        room -= text.width().min(room);
        line.push_span(Span::styled(text, span.style));
    }
    line.push_span(Span::styled(filler.content.repeat(room), filler.style));
    line.extend(right);
    line
}
