//! Calls that no report comes for, or that the person types over. What they wrote is never lost.

use crate::scratch::with;
use crate::stage::{Call, Stage};
use jiff::Timestamp;
use serde_json::{Value, json};
use std::time::Duration;

/// Returns the transcript line which says that a call has just started.
pub fn started(call: &Call) -> Value {
    json!({"type": "call-started", "toolUseId": call.id(), "timestamp": Timestamp::now()})
}

/// Returns the transcript line which says that a call has just failed, with extra `fields`.
pub fn failed(call: &Call, fields: Value) -> Value {
    let result = json!({"type": "tool_result", "is_error": true, "tool_use_id": call.id()});
    with(
        json!({"type": "user", "message": {"content": [result]}, "timestamp": Timestamp::now()}),
        fields,
    )
}

/// Runs a call that the person stops with Esc. No report comes, and only the transcript says so.
fn run_until_esc(stage: &Stage, line: &str) {
    let call = stage.begin(stage.in_turn(line));
    let start = started(&call);
    let call = call.run();
    stage.log(&[
        start,
        failed(&call, json!({"toolCallEnded": "stopped_during_run"})),
    ]);
}

/// Sends session `A` a message from the person, with the id of its turn if there is one.
fn prompt(stage: &Stage, turn: Option<&str>) {
    stage.announce(
        "A",
        "UserPromptSubmit",
        json!({"prompt": "go on", "prompt_id": turn}),
    );
}

#[test]
fn what_a_command_wrote_before_esc_can_be_undone_at_once() {
    let stage = Stage::working("");
    run_until_esc(&stage, "echo named > new; gen a.txt");
    assert_eq!(stage.person("workgate undo >&2; git status -s"), "");
}

#[test]
fn what_the_person_saves_after_esc_is_theirs() {
    let stage = Stage::working("");
    run_until_esc(&stage, "gen a.txt");
    std::thread::sleep(Duration::from_millis(1100));
    stage.person("gen b.txt");
    prompt(&stage, Some("p2"));
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn with_no_word_in_the_transcript_the_changes_are_uncertain() {
    for turn in [None, Some("p2")] {
        let stage = Stage::working("");
        stage.begin(stage.in_turn("gen a.txt")).run();
        assert_eq!(stage.each("uncertain"), json!({"w": ["a.txt"]}));
        prompt(&stage, turn);
        stage.call("A", "check");
        stage.person("gen b.txt");
        assert_eq!(
            [stage.each("files"), stage.each("uncertain")],
            [json!({"w": []}), json!({"w": ["a.txt"]})]
        );
    }
}

#[test]
fn a_message_that_is_typed_during_a_script_loses_nothing() {
    for turn in [Some("p1"), None] {
        let stage = Stage::working("");
        stage.start("B", "other");
        let call = stage.begin(stage.in_turn("gen a.txt"));
        stage.person("gen b.txt");
        prompt(&stage, turn);
        let call = call.run();
        stage.call("B", "check");
        call.finish();
        stage.assert_files(json!({"w": ["a.txt", "b.txt"], "other": []}));
    }
}

#[test]
fn a_script_outlives_a_hook_that_was_killed_after_it() {
    let stage = Stage::working("");
    let call = stage.begin(stage.in_turn("opaque 'rm b.txt'"));
    stage.log(&[started(&call)]);
    call.run().end_batch();
    stage.assert_files(json!({"w": ["b.txt"]}));
}

#[test]
fn a_stopped_subagents_writes_are_filed() {
    let stage = Stage::working("");
    let call = stage.begin(with(stage.in_turn("gen a.txt"), json!({"agent_id": "a1"})));
    stage.write(
        "../transcript/subagents/agent-a1.jsonl",
        started(&call).to_string(),
    );
    call.run();
    let notice = "<task-notification>\n<task-id>a1</task-id>\n<status>killed</status>";
    stage.announce("A", "UserPromptSubmit", json!({"prompt": notice}));
    stage.person("gen b.txt");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn the_debug_log_gives_the_reason_for_each_filing() {
    let stage = Stage::working("");
    let call = stage.begin(stage.line("A", "gen a.txt > new")).run();
    stage.write("../report", call.report(json!({})).to_string());
    let log =
        stage.person("WORKGATE_DEBUG_LOG=~/log workgate hook claude < ../report >&2; cat ~/log");
    assert_eq!(
        serde_json::from_str::<Value>(&log).unwrap()["filings"],
        json!([
            {"path": "a.txt", "works": [1], "certain": true, "why": "the call can be expected to have made it"},
            {"path": "new", "works": [1], "certain": true, "why": "the call names it"},
        ])
    );
}
