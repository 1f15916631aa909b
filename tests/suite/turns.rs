//! The line that the person sees at the end of a turn.

use crate::stage::Stage;
use serde_json::json;

/// Ends the turn of session `A`, and returns the line for the person, which may be empty. Asserts
/// that the hook's answer has nothing else.
fn end_turn(stage: &Stage) -> String {
    let answer = stage.announce("A", "Stop", json!({}));
    assert!(
        answer
            .as_object()
            .unwrap()
            .keys()
            .all(|key| key == "systemMessage")
    );
    answer["systemMessage"].as_str().unwrap_or_default().into()
}

#[test]
fn a_turn_that_changed_files_names_each_work_once() {
    let stage = Stage::working("");
    stage.start("B", "other");
    stage.edit("A", "a.txt", "2", "two");
    stage.edit("B", "a.txt", "9", "nine");
    assert_eq!(end_turn(&stage), "workgate: work 1 \"w\", 1 file, +1 -1");
    stage.call("A", "check");
    assert_eq!(end_turn(&stage), "");

    stage.call(
        "A",
        "echo >> b.txt && workgate start $'new\\e[2J' && gen new && workgate end",
    );
    stage.call("A", "gen loose");
    let line = end_turn(&stage);
    assert!(
        line.starts_with("workgate: work 1 \"w\", 2 files, +2 -1; work 3 \"new")
            && !line.contains('\u{1b}'),
        "{line}"
    );
    assert!(
        line.ends_with("1 file, +1 -0; changed with no work open: loose"),
        "{line}"
    );
}

#[test]
fn it_tells_of_what_is_uncertain_or_discarded_and_of_the_way_back() {
    let stage = Stage::working("gen b.txt");
    let mine = stage.read("b.txt");
    stage.call("A", "git stash -q");
    stage.call("A", "git stash pop -q");
    stage.call("A", "git rm -q a.txt");
    assert_eq!(end_turn(&stage), "workgate: work 1 \"w\", 1 file, +0 -30");

    let tests = stage.begin(stage.line("A", "pytest"));
    stage.person("gen thesis.md");
    tests.finish();
    stage.insist("A", "git checkout -q b.txt");
    let line = end_turn(&stage);
    assert!(line.contains("; uncertain: thesis.md (workgate move uncertain 1, or me); stashed or discarded: b.txt ("), "{line}");
    stage.person(line.rsplit_once('(').unwrap().1.trim_end_matches(')'));
    assert_eq!(stage.read("b.txt"), mine);
}

#[test]
fn the_config_turns_it_off() {
    let stage = Stage::working("mkdir .workgate && echo 'summary = false' > .workgate/config.toml");
    stage.edit("A", "a.txt", "2", "two");
    assert_eq!(end_turn(&stage), "");
}
