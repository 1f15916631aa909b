//! A kill or a full disk at each named point of the writes loses nothing that was on record.

use crate::copies::noise;
use crate::layout::sources;
use crate::migration::{assert_has_moved, assert_opens_as, with_format_1, with_format_2};
use crate::scratch::{Ran, refusal};
use crate::screen::assert_gives_terminal_back;
use crate::stage::Stage;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;

// The failure points that each kind of operation reaches.
const BEFORE_A_CALL: [&str; 4] = ["copy", "transaction", "snapshot", "replace-file"];
const AFTER_A_CALL: [&str; 4] = ["copy", "transaction", "snapshot", "remove-call"];
const A_WORK_COMMAND: [&str; 2] = ["transaction", "replace-file"];
const AN_UNDO: [&str; 3] = ["transaction", "swap-file", "snapshot"];
const A_PRUNING: [&str; 3] = ["copy", "drop-copy", "transaction"];
const A_FRAME: &str = "frame";
const A_MIGRATION: [&str; 5] = [
    "build-database",
    "replace-file",
    "clear-old-state",
    "install-database",
    "end-migration",
];

/// Runs `line` with a kill, and with a full disk, each time that it reaches each of `points`.
///
/// Each run begins with the stage as it is now, and `check` then judges what is left.
#[track_caller]
fn fail_at_each(stage: &Stage, points: &[&str], line: &str, check: impl Fn(&Ran)) {
    stage.person("cp -a . ../original");
    for (point, failure) in points
        .iter()
        .flat_map(|point| [(point, "kill"), (point, "full")])
    {
        // After the first few, one time is much like the next.
        for time in (1..4).chain((4..).step_by(5)) {
            stage.person("find . -mindepth 1 -delete && cp -a ../original/. .");
            let plan = format!("{point} {failure} {time}");
            let ran = stage.shell_in(None, &format!("WORKGATE_FAIL='{plan}' {line}"));
            let reached = format!("reached the failure point {point}");
            if !ran.err.contains(&reached) {
                assert!(time > 1, "{point} was never reached: {ran:?}");
                break;
            }
            eprintln!("after {plan}");
            assert_eq!(ran.code == 137, failure == "kill", "{ran:?}");
            check(&ran);
        }
    }
}

/// Saves a payload, and returns a line that runs the hook on it.
fn hook_line(stage: &Stage, payload: &Value) -> String {
    stage.write("../payload", payload.to_string());
    "workgate hook claude < ../payload".into()
}

/// Returns a stage and the patches of its three steps. Work 1 is open, and has made three versions
/// of a file, which are compressed against each other.
fn with_a_record() -> (Stage, String) {
    let stage = Stage::working("");
    let mut lines = noise(500, 1);
    for number in 0..3 {
        lines[number] = format!("edit {number}\n");
        stage.save("A", "big", &lines.concat());
    }
    let record = first_steps(&stage);
    (stage, record)
}

/// Returns the patches of steps 1 to 3, and asserts that the record reads with no warning.
#[track_caller]
fn first_steps(stage: &Stage) -> String {
    let ran = stage.shell_in(
        None,
        "for step in 1 2 3; do workgate diff --step $step; done; workgate log > /dev/null",
    );
    assert_eq!(ran.err, "");
    ran.out
}

/// Asserts that the first steps still match `record`, that `changes` more file changes follow them,
/// and that new work is still recorded.
#[track_caller]
fn assert_goes_on(stage: &Stage, record: &str, changes: i64) {
    assert!(first_steps(stage) == record);
    stage.call("A", "workgate start next && echo next > b.txt");
    assert_eq!(stage.each("files")["next"], json!(["b.txt"]));
    assert_eq!(stage.count("SELECT count(*) FROM changes"), 3 + changes + 1);
    stage.assert_no_gaps();
    stage.person("workgate prune");
    assert_eq!(
        stage.person("find .git/workgate/contents -type f ! -name '*.zst'"),
        ""
    );
}

#[test]
fn in_the_hook_before_a_call() {
    let (stage, record) = with_a_record();
    stage.person("echo mine >> big");
    let line = hook_line(&stage, &stage.line("A", "check"));
    fail_at_each(&stage, &BEFORE_A_CALL, &line, |ran| {
        assert!(ran.code == 137 || refusal(&serde_json::from_str(&ran.out).unwrap()).is_none());
        assert_goes_on(&stage, &record, 1);
        stage.person("rm big");
        assert!(stage.person("workgate diff --step 4").ends_with("+mine\n"));
    });
}

#[test]
fn in_the_hook_after_a_call() {
    let (stage, record) = with_a_record();
    let call = stage.begin(stage.line("A", "gen big a.txt")).run();
    let line = hook_line(&stage, &call.report(json!({})));
    fail_at_each(&stage, &AFTER_A_CALL, &line, |ran| {
        assert_goes_on(&stage, &record, 2);
        if ran.code != 137 {
            assert!(ran.out.contains("no storage space"), "{ran:?}");
            let owned = stage.count("SELECT count(*) FROM owners WHERE work = 1");
            assert_eq!(owned, 5, "a hook that lived knew whose they were");
        }
    });
}

#[test]
fn in_a_work_command() {
    let (stage, record) = with_a_record();
    fail_at_each(
        &stage,
        &A_WORK_COMMAND,
        "workgate start second --session A",
        |ran| {
            assert_ne!(ran.code, 0);
            let states = stage.each("state");
            assert!(states["second"] != "open", "{states}");
            assert_goes_on(&stage, &record, 0);
        },
    );
}

#[test]
fn in_an_undo_which_can_then_be_finished_or_put_back() {
    let stage = Stage::working("");
    let clean = stage.tree();
    stage.call("A", "opaque 'rm b.txt; gen a.txt new' && workgate end");
    let changed = stage.tree();
    // In a copy, every file has to be read again. That is not what is to fail.
    let line = "sh -c 'env -u WORKGATE_FAIL workgate status > /dev/null; sleep 0.03; \
        env -u WORKGATE_FAIL workgate status > /dev/null; workgate undo 1'";
    fail_at_each(&stage, &AN_UNDO, line, |_| {
        stage.shell_in(None, "workgate undo 2");
        assert_eq!(stage.tree(), changed);
        stage.person("workgate undo 1");
        assert_eq!(stage.tree(), clean);
        stage.assert_no_gaps();
    });
}

#[test]
fn in_a_pruning() {
    let (stage, _) = with_a_record();
    stage.call("A", "workgate end && workgate start later && gen big");
    let last = stage.person("workgate diff 2");
    stage.person("rm big && workgate status");
    stage.sql("UPDATE steps SET at = 0 WHERE id <= 3; UPDATE works SET touched = 0 WHERE id = 1");
    fail_at_each(&stage, &A_PRUNING, "workgate prune", |_| {
        assert!(stage.person("workgate diff 2") == last);
        stage.person("workgate prune");
        assert!(stage.person("workgate diff 2") == last);
        assert_eq!(
            stage
                .person("find .git/workgate/contents -type f")
                .lines()
                .count(),
            2
        );
    });
}

#[test]
fn in_the_move_from_format_1() {
    let stage = with_format_1();
    fail_at_each(&stage, &A_MIGRATION, "workgate log", |_| {
        assert_has_moved(&stage)
    });
}

#[test]
fn in_the_move_from_format_2() {
    let stage = with_format_2();
    fail_at_each(&stage, &A_MIGRATION, "workgate log", |_| {
        assert_opens_as(&stage, "state-v2.log.json");
        assert!(!stage.shell("workgate doctor").out.contains("has state"));
    });
}

#[test]
fn in_the_move_into_git() {
    let stage = Stage::working("mv .git ../git && mkdir .workgate");
    stage.call("A", "gen a.txt");
    let before = stage.person("workgate diff 1");
    stage.person("mv ../git .git");
    fail_at_each(&stage, &A_MIGRATION[1..], "workgate log", |_| {
        assert_eq!(stage.person("workgate diff 1"), before);
        assert_eq!(stage.each("state"), json!({"w": "open"}));
    });
}

#[test]
fn an_error_or_a_panic_in_the_review_screen_gives_the_terminal_back() {
    assert_gives_terminal_back(&format!("{A_FRAME} full 2"), "j", "status 1");
    assert_gives_terminal_back(&format!("{A_FRAME} panic 2"), "j", "a test asked for this");
}

#[test]
fn every_point_in_the_source_is_tried() {
    let mut named = BTreeSet::new();
    for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let text = std::fs::read_to_string(file).unwrap();
        let calls = text.split("failure_point(\"").skip(1);
        named.extend(calls.map(|call| call.split('"').next().unwrap().to_owned()));
    }
    let tried = [
        &BEFORE_A_CALL[..],
        &AFTER_A_CALL,
        &A_WORK_COMMAND,
        &AN_UNDO,
        &A_PRUNING,
        &A_MIGRATION,
        &[A_FRAME],
    ];
    assert_eq!(
        named,
        tried.concat().into_iter().map(String::from).collect()
    );
}
