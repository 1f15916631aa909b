//! The hook answers, lets nobody be locked out, and loses nothing.

use crate::scratch::Scratch;
use serde_json::json;
use std::fs::{self, File};
use std::time::Duration;

#[test]
fn a_read_passes_and_a_write_passes_only_while_work_is_open() {
    let scratch = Scratch::new();
    let write = || scratch.refusal(&scratch.saving("A", scratch.project.join("a.txt")));
    assert_eq!(scratch.hook(&scratch.bash("A", "cat a.txt")), json!({}));
    assert!(write().starts_with("No work is open, so this write to a.txt did not run."));
    scratch.start("A", "w");
    assert_eq!(write(), "");
    scratch.workgate(&["end", "--session", "A"]);
    assert_ne!(write(), "");
}

#[test]
fn bad_input_gets_an_empty_answer_and_one_line() {
    let output = Scratch::new().run(&["hook"], "{");
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(0), &b"{}\n"[..])
    );
    assert_eq!(String::from_utf8_lossy(&output.stderr).lines().count(), 1);
}

#[test]
fn a_command_that_overflows_the_parsers_stack_counts_as_a_write() {
    let scratch = Scratch::new();
    let refusal = scratch.refusal(&scratch.bash("A", &"time ".repeat(400_000)));
    assert!(refusal.contains("limit"), "{refusal}");
}

#[test]
fn sessions_that_write_at_once_lose_nothing() {
    let scratch = &Scratch::new();
    let sessions = ["A", "B", "C", "D"];
    std::thread::scope(|scope| {
        for session in sessions {
            scope.spawn(move || {
                scratch.start(session, session);
                for file in 1..=3 {
                    scratch.save(session, &format!("{session}/{file}"), session);
                }
            });
        }
    });
    let works = scratch.json(&["log"]);
    assert_eq!(works.as_array().unwrap().len(), sessions.len());
    for work in works.as_array().unwrap() {
        let own = [1, 2, 3].map(|file| format!("{}/{file}", work["title"].as_str().unwrap()));
        assert_eq!(work["files"], json!(own));
    }
}

#[test]
fn a_gate_file_is_replaced_though_a_reader_has_it_open() {
    let scratch = Scratch::new();
    scratch.start("A", "first");
    let reader = File::open(scratch.project.join(".git/workgate/sessions/A.json")).unwrap();
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_millis(500));
        drop(reader);
    });
    scratch.workgate(&["start", "second", "--session", "A"]);
    assert_eq!(
        scratch.json(&["status"])["sessions"][0]["work"]["title"],
        "second"
    );
}

#[test]
fn a_folder_in_a_gate_files_place_is_set_aside() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.project.join(".git/workgate/sessions/A.json")).unwrap();
    let answer = scratch.hook(&scratch.bash("A", "workgate start w"));
    assert!(answer.to_string().contains("is set aside"), "{answer}");
    scratch.save("A", "a.txt", "text");
}
