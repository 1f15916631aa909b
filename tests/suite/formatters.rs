//! A formatter hook runs beside ours, and is part of the edit.

use crate::stage::{Call, Stage, numbers};
use serde_json::json;

const FORMAT: &str = "sed -i 's/^two$/two;/; s/^30$/30;/' a.txt";

/// Edits `a.txt`, reports the call, and formats the file. Returns the call, whose batch is still
/// open.
fn edit_and_format(stage: &Stage) -> Call<'_> {
    let call = stage.begin(stage.saving("A", "a.txt", &numbers(&[("2", "two")])));
    let call = call.run().report_with(json!({}));
    stage.person(FORMAT);
    call
}

#[test]
fn what_it_changes_until_the_batch_ends_is_the_works() {
    let stage = Stage::working("");
    edit_and_format(&stage).end_batch();
    stage.person("sed -i 's/^15$/mine/' a.txt");
    assert_eq!(stage.changed_lines("1"), ["-2", "+two;", "-30", "+30;"]);
    stage.person("workgate undo 1");
    assert_eq!(stage.read("a.txt"), numbers(&[("15", "mine")]));
}

#[test]
fn with_no_such_event_the_agents_next_one_ends_it() {
    for next in ["ls", "touch new"] {
        let stage = Stage::new();
        stage
            .begin(stage.line("A", "workgate start w"))
            .run()
            .report_with(json!({}));
        edit_and_format(&stage);
        stage.begin(stage.line("A", next));
        stage.person("sed -i 's/^15$/mine/' a.txt");
        assert_eq!(
            stage.changed_lines("1"),
            ["-2", "+two;", "-30", "+30;"],
            "{next}"
        );
    }
}

#[test]
fn only_the_named_files_count_and_only_for_seconds() {
    let stage = Stage::working("");
    let call = edit_and_format(&stage);
    stage.person("gen b.txt; sed -i 's/\"at\":\"20/\"at\":\"19/' .git/workgate/calls/*");
    call.end_batch();
    assert_eq!(stage.changed_lines("1 -- b.txt"), [""; 0]);
    assert_eq!(stage.each("changes")["w"].as_array().unwrap().len(), 1);
}

#[test]
fn another_agents_script_goes_before_it() {
    let stage = Stage::working("");
    stage.start("B", "other");
    stage
        .begin(stage.saving("A", "a.txt", "one\n"))
        .run()
        .report_with(json!({}));
    stage.call("B", "gen a.txt");
    stage.assert_files(json!({"w": ["a.txt"], "other": ["a.txt"]}));
}
