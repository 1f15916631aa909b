//! Invariants of the tables themselves.

use super::row::{Behaviour, Row};
use super::{FAMILIES, git, printers};
use crate::classify::options::is_one_dash_word;
use std::collections::HashSet;
use std::fs;

fn top_level() -> Vec<Row> {
    FAMILIES.concat()
}

/// Every table: the programs, and each group's subcommands.
fn tables() -> Vec<Vec<Row>> {
    let mut tables = vec![
        top_level(),
        git::SUBCOMMANDS.to_vec(),
        super::packages::NODE.to_vec(),
    ];
    let mut next = 0;
    while let Some(table) = tables.get(next).cloned() {
        tables.extend(table.iter().filter_map(|row| {
            if let Behaviour::Subcommands(rows) = row.behaviour {
                Some(rows.to_vec())
            } else {
                None
            }
        }));
        next += 1;
    }
    tables
}

fn can_write(row: &Row) -> bool {
    match row.behaviour {
        Behaviour::Write(_) => true,
        Behaviour::Custom(_)
            if printers::ROWS
                .iter()
                .all(|printer| printer.names != row.names) =>
        {
            true
        }
        Behaviour::Subcommands(rows) => rows.iter().any(can_write),
        _ => row.options_with_values()[1..3]
            .iter()
            .any(|outputs| !outputs.is_empty()),
    }
}

#[test]
fn no_name_is_in_a_table_twice() {
    for table in tables() {
        let mut seen = HashSet::new();
        let twice: Vec<&str> = table
            .iter()
            .flat_map(|row| row.names.split_whitespace())
            .filter(|name| !seen.insert(*name))
            .collect();
        assert_eq!(twice, [""; 0]);
    }
}

#[test]
fn options_are_spelled_so_that_the_scanner_can_see_them() {
    for row in tables().concat() {
        let valued = row.options_with_values().join(" ");
        let bundles_letters = !valued.split_whitespace().any(is_one_dash_word);
        for option in [valued.as_str(), row.when, row.unless]
            .iter()
            .flat_map(|list| list.split_whitespace())
        {
            assert!(option.starts_with('-'), "{}: {option}", row.names);
            assert!(
                !(bundles_letters && is_one_dash_word(option)),
                "{}: {option} would be read as letters",
                row.names
            );
        }
    }
}

#[test]
fn every_program_that_can_write_has_a_case_that_does_and_one_that_does_not() {
    let folders = ["run", "judge-only"]
        .map(|folder| format!("{}/fixtures/commands/{folder}", env!("CARGO_MANIFEST_DIR")));
    let files = folders
        .iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let text: String = files
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    let mut covered = HashSet::new();
    for (expected, command) in text.lines().filter_map(|line| line.split_once(" <- ")) {
        covered.extend(
            command
                .split([' ', '«', '»', '/'])
                .map(|word| (word, !matches!(expected, "read" | "opaque"))),
        );
    }
    let writers = top_level()
        .into_iter()
        .filter(can_write)
        .flat_map(|row| row.names.split_whitespace());
    let lacking: Vec<&str> = writers
        .filter(|name| !covered.contains(&(name, true)) || !covered.contains(&(name, false)))
        .collect();
    assert_eq!(lacking, [""; 0]);
}
