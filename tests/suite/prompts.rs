//! Time at a permission prompt is the person's.

use crate::interruptions::{failed, started};
use crate::scratch::with;
use crate::stage::{Stage, numbers};
use serde_json::{Value, json};
use std::time::Duration;

/// Sends a call's payload to Codex's hook as this event.
fn codex(stage: &Stage, payload: &Value, event: &str) {
    let fields = json!({"hook_event_name": event, "turn_id": "t", "prompt_id": null});
    let payload = with(payload.clone(), fields).to_string();
    assert_eq!(stage.run(&["hook", "codex"], payload.as_bytes()).err, "");
}

/// Returns the line of a Codex transcript which says that a call has ended with `status`.
fn completed(call: &Value, status: &str) -> Value {
    let item =
        json!({"id": call["tool_use_id"], "status": status, "duration": {"secs": 0, "nanos": 1}});
    json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
}

#[test]
fn what_is_made_changed_or_removed_at_a_prompt_is_the_persons() {
    let stage = Stage::working("");
    let call = stage.begin(stage.in_turn("gen a.txt")).ask();
    stage.person("gen mine b.txt && rm src/c.txt");
    stage.let_files_age();
    stage.log(&[started(&call)]);
    call.run().finish();
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn with_only_a_duration_to_go_by_the_last_seconds_of_a_prompt_are_uncertain() {
    let stage = Stage::working("");
    let call = stage.begin(stage.in_turn("check")).ask();
    stage.person("gen mine");
    std::thread::sleep(Duration::from_millis(1100));
    call.report_with(json!({"duration_ms": 1}));
    assert_eq!(stage.each("files"), json!({"w": []}));
}

#[test]
fn a_call_that_is_turned_down_claims_nothing() {
    let stage = Stage::working("");
    let command = stage.begin(stage.in_turn("sed -i 1d a.txt")).ask();
    stage.begin(stage.saving("A", "b.txt", "never")).ask();
    stage.person("gen a.txt b.txt");
    stage.log(&[failed(&command, json!({"toolDenialBeforeRun": true}))]);
    stage.announce(
        "A",
        "UserPromptSubmit",
        json!({"prompt": "I did it", "prompt_id": "p2"}),
    );
    stage.assert_files(json!({"w": []}));
}

#[test]
fn a_call_that_stands_at_a_prompt_casts_no_doubt_on_anothers_change() {
    let stage = Stage::working("");
    stage.start("B", "other");
    stage.begin(stage.in_turn("check")).ask();
    stage.log(&[json!({"type": "call-started", "toolUseId": "earlier"})]);
    stage.call("B", "gen a.txt");
    stage.let_files_age();
    stage.assert_files(json!({"w": [], "other": ["a.txt"]}));
}

#[test]
fn the_persons_edit_to_the_very_file_is_theirs_whatever_its_line_endings() {
    for (mark, ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let stage = Stage::working("");
        let on_disk = |changes| format!("{mark}{}", numbers(changes).replace('\n', ending));
        stage.write("a.txt", on_disk(&[]));
        let input = json!({"file_path": stage.project.join("a.txt"), "content": on_disk(&[("2", "two"), ("25", "mine")])});
        let call = stage.begin(with(stage.tool("Edit", input), json!({"session_id": "A"})));
        call.ask().run().finish_with(
            json!({"originalFile": numbers(&[("25", "mine")]), "staleRecovered": true}),
        );
        stage.person("workgate undo 1");
        assert_eq!(stage.read("a.txt"), on_disk(&[("25", "mine")]));
    }
}

#[test]
fn the_persons_edit_to_a_file_that_codex_is_to_patch_is_theirs() {
    let stage = Stage::working("");
    let patch =
        "*** Begin Patch\n*** Update File: a.txt\n@@\n 1\n-2\n+two\n@@\n 8\n-9\n 10\n*** End Patch";
    let call = with(stage.in_turn(patch), json!({"tool_name": "apply_patch"}));
    codex(&stage, &call, "PreToolUse");
    codex(&stage, &call, "PermissionRequest");
    stage.person("sed -i 's/^25$/mine/; s/^2$/two/; /^9$/d' a.txt");
    codex(&stage, &call, "PostToolUse");
    assert_eq!(stage.changed_lines("1"), ["-2", "+two", "-9"]);
}

#[test]
fn codex_says_only_in_its_transcript_whether_esc_met_a_prompt_or_a_command() {
    let stage = Stage::working("");
    let declined = stage.in_turn("sed -i 1d a.txt");
    codex(&stage, &declined, "PreToolUse");
    codex(&stage, &declined, "PermissionRequest");
    stage.person("gen a.txt");
    stage.log(&[completed(&declined, "declined")]);
    codex(&stage, &declined, "Interrupt");

    let running = stage.in_turn("gen b.txt");
    codex(&stage, &running, "PreToolUse");
    stage.person("gen b.txt");
    codex(&stage, &running, "Interrupt");
    stage.person("gen mine");
    stage.assert_files(json!({"w": ["b.txt"]}));
}

#[test]
fn a_work_command_that_is_turned_down_has_no_effect() {
    let stage = Stage::working("");
    for line in [
        "workgate end done",
        "workgate start next",
        "workgate note why",
    ] {
        let call = stage.begin(stage.line("A", line)).ask();
        stage.save("A", "a.txt", line);
        call.end_batch();
        stage.save("A", "b.txt", line);
    }
    stage.assert_files(json!({"w": ["a.txt", "b.txt"]}));
    assert_eq!(stage.each("events")["w"].as_array().unwrap().len(), 1);
}

#[test]
fn a_work_command_counts_for_a_write_that_is_checked_along_with_it() {
    let stage = Stage::working("");
    let start = stage.begin(stage.line("A", "workgate start next && workgate note why"));
    let save = stage.begin(stage.saving("A", "a.txt", "new"));
    assert_eq!(
        start.run().report_with(json!({})).output,
        "Parked work 1: w\nStarted work 2: next\nNoted on work 2: next\n"
    );
    save.run().finish();
    stage.assert_files(json!({"w": [], "next": ["a.txt"]}));
    assert_eq!(stage.each("events")["next"].as_array().unwrap().len(), 2);
}
