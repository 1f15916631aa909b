//! Putting users' text into a line for a terminal or an agent.

use std::fmt::Display;
use unicode_width::UnicodeWidthStr;

/// Escapes what could move the cursor, recolour the screen, reorder the line or start a new one.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Returns a text that is printable, and cut to `most_chars` characters and an ellipsis.
pub fn shortened(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text),
    }
}

/// Returns a text that is printable, and cut to that many columns.
pub fn fitted(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.width() <= columns {
        return text;
    }
    let ends = text.char_indices().map(|(end, _)| end);
    let end = ends.take_while(|&end| text[..end].width() < columns).last();
    format!("{}…", &text[..end.unwrap_or(0)])
}

/// Puts untrusted text in quotes, so that it cannot end its own quotation.
pub fn quoted(text: &str) -> String {
    format!("“{}”", printable(text).replace(['“', '”'], "\""))
}

/// Returns a title in quotes, cut so that no briefing grows with it.
pub fn brief_title(title: &str) -> String {
    const MOST_WORDS: usize = 10;
    let mut gaps = title.match_indices(char::is_whitespace);
    let first_words = match gaps.nth(MOST_WORDS - 1) {
        Some((end, _)) => format!("{}…", &title[..end]),
        None => title.into(),
    };
    format!("\"{}\"", shortened(&first_words, 80))
}

/// Lists the first three items and counts the rest, as in "a, b, c and 4 more".
pub fn first_few(items: &[impl Display]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<String> = items
        .iter()
        .take(SHOWN)
        .map(|item| shortened(&item.to_string(), 200))
        .collect();
    match items.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Returns a count with its noun, such as "1 file" or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// Formats a size, as in "12.3 MiB". One unit for all sizes makes them easy to compare.
pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytesize::ByteSize(bytes).as_mib())
}
