//! `workgate move`.

use crate::stage::{Stage, numbers};
use serde_json::json;

/// Returns a stage on which `one` and `two` may be work 1's or work 2's, and `src/three` work 2's
/// or work 3's.
fn with_uncertain_changes() -> Stage {
    let stage = Stage::new();
    for session in ["A", "B", "C"] {
        stage.start(session, &session.to_lowercase());
    }
    for (session, files) in [("A", "one two"), ("C", "src/three")] {
        let tests = stage.begin(stage.line(session, "check"));
        stage.call("B", &format!("gen {files}"));
        tests.finish();
    }
    stage
}

#[test]
fn uncertain_changes_go_to_a_candidate_or_to_the_person() {
    let stage = with_uncertain_changes();
    assert_eq!(
        stage.person("workgate move uncertain me -- two"),
        "Moved from uncertain to the person: two\n"
    );
    assert_eq!(
        stage.person("workgate move uncertain 1"),
        "Moved from uncertain to work 1: one\n"
    );
    stage.person("cd src && workgate move uncertain 1 -- three");
    stage.assert_files(json!({"a": ["one", "src/three"], "b": [], "c": []}));
    assert!(
        stage
            .person("workgate show 2")
            .contains("1 file from uncertain to work 1")
    );
    assert!(stage.edit("B", "a.txt", "2", "two").is_empty());
    assert!(stage.call("B", "echo more >> one").contains("work 1"));
    assert_eq!(stage.shell("workgate move uncertain 1").code, 1);
}

#[test]
fn whatever_tells_of_an_uncertain_change_names_the_move_that_settles_it() {
    let stage = with_uncertain_changes();
    for command in [
        "log",
        "show 1",
        "history",
        "blame one",
        "blame one:1",
        "diff 1",
        "commit 1",
        "undo 1",
    ] {
        let ran = stage.shell(&format!("workgate {command}"));
        assert!(
            (ran.out + &ran.err).contains("workgate move uncertain"),
            "{command}"
        );
    }
}

#[test]
fn an_agent_moves_only_what_it_is_a_candidate_for() {
    let stage = with_uncertain_changes();
    assert!(
        stage
            .attempt("A", "workgate move uncertain 1 -- src/three")
            .has_failed
    );
    stage.call("A", "workgate move uncertain me");
    assert_eq!(
        stage.each("uncertain"),
        json!({"a": [], "b": ["src/three"], "c": ["src/three"]})
    );
}

#[test]
fn a_new_title_shows_everywhere_and_changes_nothing_else() {
    let stage = Stage::working("");
    stage.call("A", "workgate park later && workgate start other");
    assert_eq!(
        stage.person("workgate retitle 2 Better one"),
        "Retitled work 2: Better one\n"
    );
    stage.call("A", "workgate retitle 1 First");
    let reminder = stage
        .announce("A", "UserPromptSubmit", json!({"prompt": "go"}))
        .to_string();
    assert!(reminder.contains("Better one"), "{reminder}");
    assert!(stage.refusal("B", "touch x").contains("work 1 \"First\""));
    assert_eq!(
        stage.each("state"),
        json!({"First": "parked", "Better one": "open"})
    );
    assert_eq!(stage.json("status")["parked"][0]["why"], "later");
    assert_eq!(stage.shell("workgate retitle 1 ' '").code, 1);
}

#[test]
fn a_whole_work_goes_to_another_with_its_renames_and_its_listed_writes() {
    let stage = Stage::working("");
    stage.call(
        "A",
        "git mv b.txt moved.txt && gen moved.txt a.txt && workgate end",
    );
    stage.work("other", "gen src/c.txt");
    stage.person("workgate move 1 2 -- moved.txt");
    stage.assert_files(json!({"w": ["a.txt"], "other": ["b.txt", "moved.txt", "src/c.txt"]}));
    stage.person("workgate move 1 2");
    assert_eq!(stage.each("changes")["w"], json!([]));
    assert_eq!(stage.person("workgate commit 2 >&2 && git status -s"), "");
    assert!(
        stage
            .person("workgate show 1")
            .contains("from work 1 to work 2")
    );
}

#[test]
fn the_last_request_becomes_a_work_of_its_own() {
    for (is_agent, states) in [
        (false, json!({"w": "open", "new": "ended"})),
        (true, json!({"w": "parked", "new": "open"})),
    ] {
        let stage = Stage::with_three_requests();
        let line = "workgate move 1 new --title new --last";
        if is_agent {
            stage.call("A", line)
        } else {
            stage.person(line)
        };
        stage.assert_files(json!({"w": ["a.txt", "first", "second"], "new": ["a.txt", "third"]}));
        assert_eq!(stage.each("state"), states);
        assert_eq!(stage.changed_lines("2 -- a.txt"), ["-second", "+third"]);
    }
}

#[test]
fn one_hunk_goes_from_owner_to_owner_and_every_command_follows() {
    let stage = Stage::new();
    stage.work(
        "one",
        "sed -i 's/^2$/top/; s/^15$/middle/; s/^28$/botom/' a.txt",
    );
    stage.call(
        "one",
        "workgate resume 1 && sed -i s/botom/bottom/ a.txt && workgate end",
    );
    let tree = stage.tree();
    let steps = stage.json("history").as_array().unwrap().len();
    stage.person("workgate move 1 me -- a.txt:28 && workgate move 1 new --title two -- a.txt:15 && workgate prune");
    assert_eq!(
        [stage.changed_lines("1"), stage.changed_lines("2")],
        [["-2", "+top"], ["-15", "+middle"]]
    );
    let blame = stage.json("blame a.txt");
    assert_eq!(
        [1, 14, 27].map(|line| blame[line]["work"].as_u64()),
        [Some(1), Some(2), None]
    );
    assert_eq!(stage.json("status")["unowned"], json!(["a.txt"]));

    stage.person("workgate move me 2 -- a.txt");
    assert_eq!(
        (
            stage.tree(),
            stage.json("history").as_array().unwrap().len()
        ),
        (tree, steps)
    );
    stage.person("workgate commit 2 && workgate undo 1 && git diff --exit-code");
    assert_eq!(
        stage.committed("a.txt"),
        numbers(&[("15", "middle"), ("28", "bottom")])
    );
}

#[test]
fn an_agent_takes_nothing_that_is_anothers_or_the_persons() {
    let stage = Stage::new();
    stage.work("theirs", "gen a.txt");
    stage.start("A", "w");
    stage.person("gen b.txt");
    for line in [
        "workgate move 1 2",
        "workgate move me 2",
        "workgate move 1 new --title mine",
    ] {
        assert!(
            stage
                .attempt("A", line)
                .output
                .contains("that this session made"),
            "{line}"
        );
    }
    stage.assert_files(json!({"theirs": ["a.txt"], "w": []}));
}
