//! An agent is told, once, when someone else takes back its changes or switches its branch.

use crate::scratch::told;
use crate::stage::Stage;
use serde_json::json;

/// Sends session `A` a new request, and returns what its agent is told.
fn prompt(stage: &Stage) -> String {
    told(&stage.announce("A", "UserPromptSubmit", json!({"prompt": "go on"}))).into()
}

/// Returns a stage on which the open work has changed one line of `a.txt`.
fn after_an_edit() -> Stage {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage
}

#[test]
fn it_hears_once_that_its_work_was_taken_back() {
    for line in [
        "workgate restore --before 1",
        "git checkout -q .",
        "git stash -q",
        "rm a.txt",
    ] {
        let stage = after_an_edit();
        stage.person(line);
        assert!(
            prompt(&stage)
                .contains("work 1 have been undone or discarded by someone else, in a.txt"),
            "{line}"
        );
        assert!(
            !(prompt(&stage) + &stage.call("A", "gen b.txt")).contains("a.txt"),
            "{line}"
        );
    }
}

#[test]
fn in_the_middle_of_a_turn_it_hears_after_its_next_call() {
    let stage = after_an_edit();
    stage.start("B", "other");
    stage.insist("B", "git reset -q --hard");
    stage.call("B", "gen own && workgate status && rm own");
    assert!(stage.call("A", "ls").contains("in a.txt"));
    assert_eq!(stage.call("B", "ls"), "");
}

#[test]
fn it_hears_nothing_of_its_own_discard_an_amendment_or_a_commit() {
    for line in [
        "sed -i s/two/2.0/ a.txt",
        "git commit -qam two",
        "git stash -q && workgate status && git stash pop",
    ] {
        let stage = after_an_edit();
        stage.person(line);
        assert!(!prompt(&stage).contains("a.txt"), "{line}");
    }
    let stage = after_an_edit();
    assert!(!(stage.call("A", "git checkout -q .") + &prompt(&stage)).contains("a.txt"));
}

#[test]
fn it_hears_once_of_a_switch_of_branch_that_is_not_its_own() {
    let stage = after_an_edit();
    assert_eq!(stage.call("A", "git switch -qc own"), "");
    stage.person("git switch -qc theirs");
    assert!(
        stage
            .call("A", "ls")
            .contains("switched from “own” to “theirs”")
    );
    assert!(!prompt(&stage).contains("switched"));
}
