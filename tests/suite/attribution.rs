//! Whose a change is, among sessions, subagents and the person.

use crate::scratch::with;
use crate::stage::Stage;
use serde_json::json;

/// Returns a stage with work `a` open in session `A`, and work `b` in session `B`.
fn two_sessions() -> Stage {
    let stage = Stage::new();
    stage.start("A", "a");
    stage.start("B", "b");
    stage
}

#[test]
fn only_a_lasting_change_of_content_is_a_works_file() {
    let stage = Stage::working("");
    stage.call("A", "opaque 'cp a.txt t && mv t a.txt && touch b.txt'");
    stage.save("A", "try.py", "pass\n");
    stage.save("A", "b.txt", "debug\n");
    stage.call("A", "rm try.py && git checkout -q -- b.txt");
    stage.call("A", "rm -f none; false && echo x > never; echo x > real");
    stage.assert_files(json!({"w": ["real"]}));
}

#[test]
fn what_the_person_does_between_calls_is_theirs() {
    let stage = Stage::working("");
    stage.person("rm src/c.txt && gen a.txt mine");
    stage.call("A", "gen src/new.txt");
    stage.assert_files(json!({"w": ["src/new.txt"]}));
}

#[test]
fn a_call_that_names_a_pattern_wins_over_one_that_only_ran_meanwhile() {
    let stage = two_sessions();
    let tests = stage.begin(stage.line("A", "check"));
    let rename = stage.begin(stage.line("B", "sed -i s/1/one/ src/*.txt"));
    let rename = rename.run();
    tests.run().finish();
    rename.finish();
    stage.assert_files(json!({"a": [], "b": ["src/c.txt"]}));
}

#[test]
fn of_two_scripts_only_what_changes_while_both_run_is_uncertain() {
    let stage = two_sessions();
    let generate = stage.begin(stage.line("B", "gen early")).run();
    let tests = stage.begin(stage.line("A", "check"));
    stage.write("during", "by either\n");
    tests.run().finish();
    generate.finish();
    assert_eq!(stage.each("files"), json!({"a": [], "b": ["early"]}));
    assert_eq!(
        stage.each("uncertain"),
        json!({"a": ["during"], "b": ["during"]})
    );
}

#[test]
fn a_call_that_never_ran_neither_takes_nor_hides_a_change() {
    let stage = two_sessions();
    stage.begin(stage.saving("B", "a.txt", "never\n"));
    stage.begin(stage.line("B", "check"));
    stage.call("A", "gen a.txt");
    stage.announce("B", "SessionEnd", json!({"reason": "other"}));
    stage.call("A", "gen b.txt");
    stage.assert_files(json!({"a": ["a.txt", "b.txt"], "b": []}));
}

#[test]
fn a_long_call_keeps_its_changes_while_others_come_and_go() {
    let stage = two_sessions();
    let slow = stage.begin(stage.line("A", "opaque 'rm src/c.txt; gen slow'"));
    for number in 0..20 {
        stage.save("B", "b.txt", &format!("{number}\n"));
    }
    let slow = slow.run();
    stage.announce("C", "SessionStart", json!({"source": "startup"}));
    slow.finish();
    stage.assert_files(json!({"a": ["slow", "src/c.txt"], "b": ["b.txt"]}));
}

#[test]
fn a_command_in_the_background_claims_only_what_it_names() {
    let stage = Stage::working("");
    let call = stage.begin(stage.line("A", "check; echo done > report"));
    let call = call.finish_with(json!({"backgroundTaskId": "b1"}));
    stage.person("gen a.txt");
    call.run();
    let prompt = "<task-notification>b1 completed</task-notification>";
    stage.announce("A", "UserPromptSubmit", json!({"prompt": prompt}));
    stage.assert_files(json!({"w": ["report"]}));
}

/// Writes a file as the subagent `a1` of session `A`.
fn save_as_subagent(stage: &Stage, path: &str) {
    let payload = with(stage.saving("A", path, "x"), json!({"agent_id": "a1"}));
    stage.begin(payload).run().finish();
}

#[test]
fn a_subagent_keeps_its_work_until_it_is_given_a_new_task() {
    let stage = Stage::working("");
    let parent_call = |name, input| with(stage.tool(name, input), json!({"session_id": "A"}));
    let launch = stage.begin(parent_call("Agent", json!({"prompt": "write"})));
    launch.finish_with(json!({"status": "async_launched", "agentId": "a1"}));
    stage.call("A", "workgate start next");
    save_as_subagent(&stage, "first");
    let message = parent_call("SendMessage", json!({"to": "its name", "message": "more"}));
    stage
        .begin(message)
        .finish_with(json!({"pin": {"id": "a1"}}));
    save_as_subagent(&stage, "second");
    stage.assert_files(json!({"w": ["first"], "next": ["second"]}));
}

#[test]
fn resume_adopts_unfiled_changes_and_leaves_none_for_the_next_start() {
    let stage = Stage::working("");
    for line in ["workgate park", "gen out", "workgate resume 1"] {
        stage.call("A", line);
    }
    stage.call("A", "workgate end && workgate start next");
    stage.assert_files(json!({"w": ["out"], "next": []}));
}

#[test]
fn an_ended_work_stays_as_it_was() {
    let stage = Stage::new();
    let line = "workgate start one && touch one && workgate end";
    stage.begin(stage.line("A", line)).run();
    stage.assert_files(json!({"one": ["one"]}));
    stage.call("A", "check");
    stage.assert_files(json!({"one": ["one"]}));
}

#[test]
fn a_work_command_takes_effect_only_if_it_ran() {
    let stage = Stage::working("");
    for line in [
        "[[ -f done ]] && workgate end",
        "cd nowhere && workgate end",
        "check 1 && workgate end passed && workgate start next",
    ] {
        assert!(stage.attempt("A", line).has_failed);
        assert_eq!(stage.each("state"), json!({"w": "open"}), "{line}");
    }
    stage.begin(stage.line("A", "workgate start denied && git push"));
    stage.save("A", "a.txt", "fixed\n");
    stage.call(
        "A",
        "gen b.txt && workgate end && workgate start next && touch new",
    );
    stage.assert_files(json!({"w": ["a.txt", "b.txt"], "next": ["new"]}));
}

#[test]
fn the_remedy_on_its_own_works_though_its_command_never_runs() {
    let stage = Stage::new();
    stage.announce("A", "SessionStart", json!({"source": "startup"}));
    stage.call("A", "check");
    stage.begin(stage.line("A", "workgate start w"));
    stage.save("A", "a.txt", "fixed\n");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn a_scan_that_ran_out_of_time_is_tried_again() {
    let stage =
        Stage::working("mkdir .workgate; echo 'scan_budget = \"1ns\"' > .workgate/config.toml");
    stage.call("A", "gen a.txt");
    stage.write(".workgate/config.toml", "");
    stage.start("B", "later");
    stage.call("B", "gen b.txt");
    assert_eq!(stage.each("files")["later"], json!(["b.txt"]));
}

/// Sends session `A` a notification about the background task `id`.
fn notify(stage: &Stage, id: &str, rest: &str) {
    let prompt = format!("<task-notification>\n<task-id>{id}</task-id>\n{rest}");
    stage.announce("A", "UserPromptSubmit", json!({"prompt": prompt}));
}

#[test]
fn a_monitor_is_watched_until_the_notice_of_its_own_end() {
    let stage = Stage::working("");
    let monitor = stage.tool("Monitor", json!({"command": "check; gen > a.txt 2> b.txt"}));
    let monitor = stage.begin(with(monitor, json!({"session_id": "A"})));
    monitor.finish_with(json!({"taskId": "m1"}));
    notify(&stage, "m1", "<event>one</event>");
    notify(
        &stage,
        "a1",
        "<status>completed</status><result>m1 goes on</result>",
    );
    stage.write("a.txt", "by the monitor\n");
    notify(&stage, "m1", "<status>completed</status><event>two</event>");
    stage.write("b.txt", "by the person\n");
    stage.call("A", "check");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn scans_that_truly_run_at_once_give_no_named_write_to_another_work() {
    let stage = &two_sessions();
    stage.start("C", "tests");
    std::thread::scope(|scope| {
        scope.spawn(|| (0..15).for_each(|n| stage.save("A", "a.txt", &format!("{n}\n"))));
        scope.spawn(|| (0..15).for_each(|n| drop(stage.call("B", &format!("echo {n} >> b.txt")))));
        scope.spawn(|| (0..15).for_each(|_| drop(stage.call("C", "check"))));
    });
    stage.assert_files(json!({"a": ["a.txt"], "b": ["b.txt"], "tests": []}));
}

#[test]
fn what_an_agents_init_writes_is_filed() {
    let stage = Stage::working("");
    stage.call("A", "workgate init claude --shared");
    stage.assert_files(json!({"w": [".claude/settings.json"]}));
}

#[test]
fn a_plain_push_passes_after_end_and_is_no_change_of_the_next_work() {
    let stage = Stage::working("git init -q --bare ../remote && git remote add origin ../remote");
    stage.call("A", "gen a.txt && workgate end && workgate commit");
    stage.call("A", "git push -qu origin HEAD");
    for line in [
        "git push -f",
        "git push origin +main",
        "git push origin :main",
        "git push -d origin main",
    ] {
        assert!(stage.refusal("A", line).contains("resume 1"), "{line}");
    }
    assert!(stage.is_refused(stage.line("B", "git push")));
    stage.call("A", "workgate start next");
    assert_eq!(stage.each("changes")["next"], json!([]));
}

#[test]
fn a_sandboxs_mount_points_and_an_editors_files_are_not_changes() {
    let stage = Stage::working("");
    let call = stage.begin(stage.line("A", "opaque ': > .keep; : > empty; chmod 444 empty'"));
    stage.person(
        "mkdir .claude && touch .bashrc .claude/agents && chmod 444 .bashrc .claude/agents \
         && gen src/.DS_Store .a.txt.swp '#a.txt#'",
    );
    call.run().finish();
    stage.assert_files(json!({"w": [".keep", "empty"]}));
}
