//! Invariants of the tables themselves.

#[path = "../../../tests/suite/cases.rs"]
mod cases;

use super::row::{Behaviour, NO_SUBCOMMAND, OTHER_SUBCOMMANDS, Row};
use super::table::Table;
use super::{FAMILIES, git, lookup, printers};
use crate::classify::{Effect, Environment, Override, classify};
use crate::model::call::{Dialect, Tool};
use cases::{Case, cases};
use std::collections::HashSet;

fn rows_of(table: Table) -> Vec<Row> {
    table.iter().map(|entry| (entry.row)()).collect()
}

fn top_level() -> Vec<Row> {
    FAMILIES.iter().flat_map(|family| rows_of(family)).collect()
}

/// Returns every table: the programs, and each group's subcommands.
fn tables() -> Vec<Vec<Row>> {
    let mut pending = vec![top_level(), rows_of(git::SUBCOMMANDS)];
    let mut tables = Vec::new();
    while let Some(table) = pending.pop() {
        for row in &table {
            if let Behaviour::Subcommands(rows) = row.behaviour {
                pending.push(rows_of(rows));
            }
        }
        tables.push(table);
    }
    tables
}

fn can_write(row: &Row) -> bool {
    let is_printer = printers::ROWS
        .iter()
        .any(|printer| printer.names == row.names);
    let [_, output, output_folder, _] = row.options_with_values();
    match row.behaviour {
        Behaviour::Write(_) => true,
        Behaviour::Custom(_) if !is_printer => true,
        Behaviour::Subcommands(rows) => rows_of(rows).iter().any(can_write),
        _ => !output.is_empty() || !output_folder.is_empty(),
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
        let lists = [
            &row.options_with_values()[..],
            &row.conditions(),
            &[row.flags],
        ]
        .concat();
        for option in lists.join(" ").split_whitespace() {
            assert!(option.starts_with('-'), "{}: {option}", row.names);
        }
    }
}

#[test]
fn a_group_leaves_its_conditions_to_its_subcommands() {
    for row in tables().concat() {
        if matches!(row.behaviour, Behaviour::Subcommands(_)) {
            assert_eq!([row.when, row.unless], ["", ""], "{}", row.names);
        }
    }
}

/// Returns each way to reach a row, as the words that lead to it.
fn routes() -> Vec<(String, Row)> {
    let mut pending = vec![
        (String::new(), top_level()),
        ("git".into(), rows_of(git::SUBCOMMANDS)),
    ];
    let mut routes = Vec::new();
    while let Some((start, table)) = pending.pop() {
        for row in table {
            let name = row.names.split(' ').next().unwrap();
            let is_word = start.is_empty() || !matches!(name, NO_SUBCOMMAND | OTHER_SUBCOMMANDS);
            let words = if is_word {
                format!("{start} {name}")
            } else {
                start.clone()
            };
            if let Behaviour::Subcommands(rows) = row.behaviour {
                pending.push((words.clone(), rows_of(rows)));
            }
            routes.push((words, row));
        }
    }
    routes
}

fn is_read(command: &str) -> bool {
    effects_given(command, None).is_empty()
}

#[test]
fn an_unknown_option_is_no_read_unless_the_row_takes_any() {
    let checked = routes().into_iter().filter(|(_, row)| !row.any_option);
    let mut commands: Vec<String> = checked.map(|(words, _)| words + " --novel").collect();
    commands.retain(|command| is_read(command));
    assert_eq!(commands, [""; 0]);
}

#[test]
fn an_unknown_subcommand_is_no_read() {
    let groups = routes()
        .into_iter()
        .filter(|(_, row)| matches!(row.behaviour, Behaviour::Subcommands(_)));
    let mut commands: Vec<String> = groups.map(|(words, _)| words + " novel").collect();
    commands.retain(|command| is_read(command));
    commands.sort();
    // To these it is a ref or a file.
    assert_eq!(
        commands,
        [
            " swift format novel",
            " swift-format novel",
            "git reflog novel"
        ]
    );
}

/// Returns the effects of a command, if the config says this of one of its programs.
fn effects_given(command: &str, declared: Option<Override>) -> Vec<Effect> {
    let environment = Environment {
        folder: "/home/project".into(),
        checkout: "/home/project".into(),
        home: "/home".into(),
        temp: "/tmp".into(),
        overrides: Vec::from_iter(declared),
        ..Environment::default()
    };
    let tool = Tool::Shell {
        dialect: Dialect::Bash,
        script: command.into(),
        background: false,
    };
    classify(tool, environment).list
}

fn writes_given(command: &str, declared: Option<Override>) -> Vec<Effect> {
    let mut found = effects_given(command, declared);
    found.retain(|effect| matches!(effect, Effect::Write(_)));
    found
}

#[derive(Debug, PartialEq)]
enum Role {
    OnlyMentioned,
    Runs,
    Writes,
}

/// Returns the part that a program plays in a command. A declaration in the config replaces a
/// program's row, so it makes a difference only where that program runs.
fn role_of(program: &str, command: &str) -> Role {
    let declared = |writes| {
        let words = vec![program.into()];
        writes_given(command, Some(Override { words, writes }))
    };
    let as_reader = declared(false);
    if as_reader == declared(true) {
        Role::OnlyMentioned
    } else if as_reader == writes_given(command, None) {
        Role::Runs
    } else {
        Role::Writes
    }
}

#[test]
fn a_case_covers_only_the_programs_that_it_runs() {
    assert_eq!(role_of("rm", "echo rm > x"), Role::OnlyMentioned);
    assert_eq!(role_of("install", "npm install x"), Role::OnlyMentioned);
    assert_eq!(role_of("sed", "sed p a > x"), Role::Runs);
    assert_eq!(role_of("rm", "ls | xargs rm"), Role::Writes);
}

#[test]
fn every_program_that_can_write_has_a_case_that_does_and_one_that_does_not() {
    let mut seen_writing = HashSet::new();
    let mut seen_not_writing = HashSet::new();
    for Case { expected, command } in ["run", "judge-only"].into_iter().flat_map(cases) {
        let expects_write = !matches!(expected.as_str(), "read" | "opaque");
        for word in command.split(|c| " \n/;()'\"".contains(c)) {
            let Some((name, _)) = lookup(word.into()) else {
                continue;
            };
            match role_of(word, &command) {
                Role::Writes if expects_write => seen_writing.insert(name.to_owned()),
                Role::Writes | Role::Runs if !expects_write => {
                    seen_not_writing.insert(name.to_owned())
                }
                _ => continue,
            };
        }
    }
    let mut lacking = Vec::new();
    for row in top_level().into_iter().filter(can_write) {
        for name in row.names.split_whitespace() {
            if !seen_writing.contains(name) {
                lacking.push(format!("{name} has no case that writes"));
            }
            if !seen_not_writing.contains(name) {
                lacking.push(format!("{name} has no case that does not write"));
            }
        }
    }
    assert!(lacking.is_empty(), "{}", lacking.join("\n"));
}
