//! The tables against pwsh's own account of its cmdlets.

use super::{FAMILIES, Row};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::process::Command;

/// A script that prints, for each name that pwsh knows, the cmdlet behind it and all but its common
/// parameters.
const QUERY: &str = r"
    $common = [Management.Automation.Cmdlet]::CommonParameters
    $found = @{}
    foreach ($name in $env:NAMES.Split(' ')) {
        $alias = Get-Alias ([WildcardPattern]::Escape($name)) -ErrorAction Ignore
        $found[$name] = @{ cmdlet = $alias ? $alias.Definition : $name; parameters = @() }
    }
    foreach ($command in Get-Command $env:BOUND.Split(' ') -ErrorAction Ignore) {
        $own = $command.Parameters.Values | Where-Object Name -NotIn $common
        $found[$command.Name].parameters = @($own | ForEach-Object { @{
            spellings = @($_.Name) + $_.Aliases -join '|'
            is_switch = $_.SwitchParameter
            positions = @($_.ParameterSets.Values.Position)
        } })
    }
    $found | ConvertTo-Json -Depth 5
";

#[derive(Deserialize)]
struct Facts {
    cmdlet: String,
    parameters: Vec<ParameterFacts>,
}

#[derive(Deserialize)]
struct ParameterFacts {
    spellings: String,
    is_switch: bool,
    positions: Vec<i64>,
}

fn names(row: &Row) -> Vec<&'static str> {
    row.names.split_whitespace().collect()
}

fn list(words: &str) -> Vec<&str> {
    words.split_whitespace().collect()
}

fn binds_parameters(row: &Row) -> bool {
    !row.signature.positional.is_empty()
}

fn ask_pwsh(rows: &[Row]) -> BTreeMap<String, Facts> {
    let all: Vec<&str> = rows.iter().flat_map(names).collect();
    let bound = rows.iter().filter(|row| binds_parameters(row));
    let bound: Vec<&str> = bound
        .map(|row| names(row)[0])
        .filter(|name| name.contains('-'))
        .collect();
    let home = tempfile::tempdir().unwrap();
    let mut pwsh = Command::new("pwsh");
    pwsh.args(["-NoProfile", "-Command", QUERY]).env_clear();
    pwsh.env("PATH", env::var_os("PATH").unwrap())
        .env("HOME", home.path());
    pwsh.env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    pwsh.env("NAMES", all.join(" "))
        .env("BOUND", bound.join(" "));
    serde_json::from_slice(&pwsh.output().expect("pwsh is on PATH").stdout).unwrap()
}

/// Returns the parameters that a row lacks or has wrong. A row may list more than pwsh does, since
/// some parameters exist only on Windows.
fn faults_in(row: &Row, facts: &Facts) -> Vec<String> {
    let positional = list(row.signature.positional);
    let mut faults = Vec::new();
    for parameter in &facts.parameters {
        let spellings = parameter.spellings.as_str();
        let is_right = match positional.iter().position(|listed| *listed == spellings) {
            Some(position) => parameter.positions.contains(&(position as i64)),
            None if parameter.is_switch => list(row.signature.switches).contains(&spellings),
            None => list(row.signature.named).contains(&spellings),
        };
        if !is_right {
            faults.push(format!("{} has {spellings}", facts.cmdlet));
        }
    }
    faults
}

#[test]
fn no_name_is_in_the_tables_twice() {
    let mut seen = BTreeSet::new();
    for row in FAMILIES.concat() {
        for name in names(&row)
            .into_iter()
            .chain(row.shared_names.split_whitespace())
        {
            assert!(seen.insert(name.to_lowercase()), "{name}");
        }
    }
}

#[test]
#[ignore = "needs pwsh on PATH"]
fn with_pwsh_aliases_and_parameters_are_as_it_says() {
    let rows = FAMILIES.concat();
    let facts = ask_pwsh(&rows);
    let mut faults = Vec::new();
    for row in &rows {
        for name in names(row) {
            let cmdlet = facts[name].cmdlet.as_str();
            if !names(row).contains(&cmdlet) && cmdlet != row.shared_names {
                faults.push(format!("{name} is {cmdlet}"));
            }
            faults.extend(faults_in(row, &facts[name]));
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(facts["Copy-Item"].parameters.len() > 10);
}
