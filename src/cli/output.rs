//! Printing: colour on a terminal, aligned columns, and times that are easy to read.

use crate::model::wording::printable;
use crate::store::{Store, age};
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use jiff::Timestamp;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const CALM: Style = AnsiColor::Cyan.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

pub fn print(text: &str) -> Result<()> {
    print_bytes(&rendered(text)?)
}

/// Returns a text as it is to be printed, with one newline at its end. Colour is dropped unless
/// this is a terminal and NO_COLOR is unset.
pub fn rendered(text: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let colour = anstream::AutoStream::choice(&io::stdout());
    let mut stream = anstream::AutoStream::new(&mut bytes, colour);
    writeln!(stream, "{}", text.trim_end_matches('\n'))?;
    Ok(bytes)
}

/// Writes bytes to stdout. A closed pipe is no error.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => Ok(printed?),
    }
}

/// Writes a line to stderr, after `workgate: `.
pub fn warn(line: &str) {
    warn_as_is(&format!("workgate: {line}"));
}

pub fn warn_as_is(line: &str) {
    let line = format!("{line}\n");
    io::stderr().write_all(line.as_bytes()).ok();
}

pub fn warn_of_damage(store: &Store) {
    for report in store.take_damage() {
        warn(&printable(&report));
    }
}

/// Returns a value as pretty JSON, with DEL and the C1 controls escaped too, since a terminal would
/// obey them.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let mut text = String::new();
    for c in serde_json::to_string_pretty(value)?.chars() {
        if c.is_control() && c != '\n' {
            text += &format!("\\u{:04x}", u32::from(c));
        } else {
            text.push(c);
        }
    }
    Ok(text)
}

/// Returns a text in a style, with what is unprintable escaped.
pub fn paint(style: Style, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("{style}{}{style:#}", printable(text))
}

/// Paints a line of a file, keeping its tabs, which are its indentation.
pub fn paint_source(style: Style, line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let parts: Vec<String> = line.split('\t').map(printable).collect();
    format!("{style}{}{style:#}", parts.join("\t"))
}

/// A table's cell: a text, and its style.
pub type Cell = (Style, String);

pub fn width(text: &str) -> usize {
    printable(text).width()
}

/// Aligns the cells in columns. A row's last cell does not widen its column.
pub fn table(indent: &str, rows: &[Vec<Cell>]) -> String {
    const GAP: usize = 2;
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for ((_, text), widest) in row.iter().zip(&mut widths).rev().skip(1) {
            *widest = width(text).max(*widest);
        }
    }

    let mut table = String::new();
    for row in rows {
        let mut line = indent.to_owned();
        for ((style, text), widest) in row.iter().zip(&widths) {
            line += &paint(*style, text);
            line += &" ".repeat(widest.saturating_sub(width(text)) + GAP);
        }
        table += line.trim_end();
        table.push('\n');
    }
    table
}

pub fn ago(time: Timestamp) -> String {
    match age(time).as_secs() {
        0..60 => "just now".into(),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}
