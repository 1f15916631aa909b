//! The modules keep to the order in docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(sources(&path));
        } else {
            files.push(path);
        }
    }
    files
}

fn documented_order() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    page.lines()
        .filter_map(|line| Some(line.strip_prefix("| `")?.split_once("/` |")?.0.to_owned()))
        .collect()
}

/// Returns the top-level modules that some code names. It lies `depth` modules below the crate's root.
fn modules_named(code: &str, depth: usize) -> Vec<String> {
    let code: String = code.split_whitespace().collect();
    let mut named = Vec::new();
    for root in ["crate::".into(), "super::".repeat(depth)] {
        for path in code.split(&root).skip(1) {
            named.extend(first_names(path));
        }
    }
    named
}

/// Returns the first name of a path, or that of each path in a group such as `{a::{b, c}, d}`.
fn first_names(path: &str) -> Vec<String> {
    let mut starts = vec![0];
    let mut open_braces = 0;
    for (at, character) in path.char_indices() {
        open_braces += i32::from(character == '{') - i32::from(character == '}');
        if open_braces == 0 {
            break;
        }
        if open_braces == 1 && matches!(character, '{' | ',') {
            starts.push(at + 1);
        }
    }
    starts
        .into_iter()
        .filter_map(|start| {
            path[start..]
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .next()
        })
        .filter(|name| !name.is_empty())
        .map(String::from)
        .collect()
}

/// Returns each file of a top-level module, with its code and its depth below the crate's root.
fn code_of(module: &str) -> Vec<(PathBuf, String, usize)> {
    let src = Path::new(ROOT).join("src");
    let mut found = Vec::new();
    for file in sources(&src.join(module)) {
        let code = fs::read_to_string(&file).unwrap();
        let depth = file.strip_prefix(&src).unwrap().components().count()
            - usize::from(file.ends_with("mod.rs"));
        found.push((file, code, depth));
    }
    found
}

#[test]
fn every_form_of_import_is_seen() {
    let code =
        "use crate::{a::{x, y},\n b}; use super::super::c::z; use super::near; crate::d::f(u, v)";
    assert_eq!(modules_named(code, 2), ["a", "b", "d", "c"]);
}

#[test]
fn each_module_uses_only_those_above_it() {
    let order = documented_order();
    let entries = fs::read_dir(Path::new(ROOT).join("src")).unwrap().flatten();
    assert_eq!(
        order.len(),
        entries.filter(|entry| entry.path().is_dir()).count()
    );

    let mut wrong = Vec::new();
    for (rank, module) in order.iter().enumerate() {
        for (file, code, depth) in code_of(module) {
            for used in modules_named(&code, depth) {
                if order[rank + 1..].contains(&used) {
                    wrong.push(format!("{} uses {used}", file.display()));
                }
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn nothing_that_the_hook_can_reach_starts_a_process() {
    let order = documented_order();
    let hook = order.iter().position(|module| module == "hook").unwrap();
    let mut wrong = Vec::new();
    for (file, code, _) in order[..=hook].iter().flat_map(|module| code_of(module)) {
        // `platform/` builds the command for a shell, and leaves it to the caller to run.
        let starts_one = [".spawn()", ".output()", ".status()"]
            .iter()
            .any(|call| code.contains(call));
        if starts_one && code.contains("process::") && !file.ends_with("tests.rs") {
            wrong.push(file);
        }
    }
    assert_eq!(wrong, Vec::<PathBuf>::new());
}
