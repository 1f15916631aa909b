//! Changes are found by content, shown, and taken back.

use crate::scratch::Scratch;
use serde_json::json;
use std::fs::{self, File};

#[test]
fn a_scripts_changes_are_filed_even_if_it_sets_the_time_back() {
    let scratch = Scratch::new();
    scratch.write(".workgate/config.toml", "scan_budget = '5m'");
    scratch.write(".gitignore", "/build\n");
    for path in ["same", "gone", "deep/er/é.txt"] {
        scratch.write(path, "old\n");
    }
    // More than one batch of a folder's listing.
    for number in 0..700 {
        scratch.write(&format!("many/{number:0>40}"), "");
    }

    scratch.start("A", "w");
    scratch.perform(scratch.bash("A", "generate"), || {
        let file = scratch.project.join("deep/er/é.txt");
        let then = file.metadata().unwrap().modified().unwrap();
        scratch.write("deep/er/é.txt", "new\n");
        let opened = File::options().write(true).open(file).unwrap();
        opened.set_modified(then).unwrap();

        scratch.write("same", "old\n");
        scratch.write("build/out", "ignored\n");
        fs::remove_file(scratch.project.join("gone")).unwrap();
        fs::remove_dir_all(scratch.project.join("many")).unwrap();
    });
    let work = scratch.json(&["show"]);
    let files = work["files"].as_array().unwrap();
    assert_eq!(files[..2], ["deep/er/é.txt", "gone"]);
    assert_eq!(files.len(), 702);
}

#[test]
fn one_of_two_works_in_a_file_is_shown_and_undone_alone() {
    let scratch = Scratch::new();
    scratch.write("src/a.txt", "1\r\n2\r\n3\r\n");
    scratch.start("A", "top");
    scratch.save("A", "src/a.txt", "one\r\n2\r\n3\r\n");
    scratch.save("A", "src/new/b.txt", "b\n");
    scratch.start("A", "bottom");
    scratch.save("A", "src/a.txt", "one\r\n2\r\nthree\r\n");

    let patch = scratch.workgate(&["diff", "2"]);
    assert!(
        patch.starts_with("diff --git a/src/a.txt b/src/a.txt\n"),
        "{patch}"
    );
    assert!(patch.ends_with("\n-3\r\n+three\r\n"), "{patch}");
    scratch.workgate(&["undo", "1"]);
    assert_eq!(scratch.read("src/a.txt"), "1\r\n2\r\nthree\r\n");
    assert!(!scratch.project.join("src/new").exists());
    assert_eq!(
        scratch.json(&["show", "3"])["files"],
        json!(["src/a.txt", "src/new/b.txt"])
    );
}
