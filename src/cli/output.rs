//! Printing: colour on a terminal, aligned columns, and times that are easy to read.

use crate::model::wording::printable;
use crate::store::{Journal, age};
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Colour is dropped unless this is a terminal and NO_COLOR is unset. A closed pipe is no error.
pub fn print(text: &str) -> Result<()> {
    match writeln!(anstream::stdout(), "{}", text.trim_end_matches('\n')) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => Ok(printed?),
    }
}

pub fn warn(line: &str) {
    io::stderr()
        .write_all(format!("workgate: {line}\n").as_bytes())
        .ok();
}

pub fn warn_of_damage(journal: &Journal) {
    journal
        .take_damage()
        .iter()
        .for_each(|report| warn(&printable(report)));
}

/// JSON leaves DEL and the C1 controls as they are, and a terminal would obey them.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let escaped = |c: char| {
        if c.is_control() && c != '\n' {
            format!("\\u{:04x}", c as u32)
        } else {
            c.into()
        }
    };
    Ok(serde_json::to_string_pretty(value)?
        .chars()
        .map(escaped)
        .collect())
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub type Cell = (Style, String);

pub fn table(indent: &str, rows: &[Vec<Cell>]) -> String {
    let width = |(_, text): &Cell| printable(text).width();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column: usize| {
        rows.iter()
            .filter(|row| row.len() > column + 1)
            .map(|row| width(&row[column]))
            .max()
    };
    let widths: Vec<usize> = (0..columns)
        .map(|column| widest(column).unwrap_or(0))
        .collect();
    let line = |row: &Vec<Cell>| {
        let padded = |(cell, widest): (&Cell, &usize)| {
            paint(cell.0, &cell.1) + &" ".repeat(widest.saturating_sub(width(cell)))
        };
        format!(
            "{indent}{}\n",
            row.iter()
                .zip(&widths)
                .map(padded)
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end()
        )
    };
    rows.iter().map(line).collect()
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}

pub fn ago(time: Timestamp) -> String {
    match age(time).as_secs() {
        0..60 => "just now".into(),
        seconds @ 60..3600 => format!("{} min ago", seconds / 60),
        seconds @ 3600..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}
