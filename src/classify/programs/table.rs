//! A table of rows.
//!
//! Each pointer in static data is relocated whenever the program starts, and rows as data would
//! be a third of those pages. So a table has only each row's names, and a function that makes it.

use super::row::Row;
use crate::classify::options::lists;

pub type Table = &'static [TableEntry];

pub struct TableEntry {
    pub names: &'static str,
    pub row: fn() -> Row,
}

/// Makes a `Table` of rows.
macro_rules! table {
    ($($row:expr),* $(,)?) => {
        const { &[$($crate::classify::programs::table::TableEntry { names: $row.names, row: || $row }),*] }
    };
}
pub(super) use table;

/// Returns the row that has a name.
pub fn find(table: Table, name: &str) -> Option<Row> {
    // The substring search is only there to pass over most rows quickly.
    let entry = table
        .iter()
        .find(|entry| entry.names.contains(name) && lists(entry.names, name))?;
    Some((entry.row)())
}
