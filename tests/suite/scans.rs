//! The scan after a call, which finds the changes that its command line did not show.

use crate::scratch::*;
use serde_json::{Value, json};

/// Returns a project with this config and a few files, in which a session has started.
fn started(config: &str) -> Scratch {
    let scratch = Scratch::with_config(config);
    scratch.sh("mkdir docs old; touch src/a src/b docs/c old/d; echo 'target/' > .gitignore");
    scratch.hook(&scratch.event("SessionStart"));
    scratch.tick();
    scratch
}

/// Returns the payload of a call that runs `code` from a file outside the project, so that the
/// command line shows nothing.
fn script(scratch: &Scratch, code: &str) -> Value {
    scratch.write("../script.sh", code);
    scratch.bash("sh ../script.sh")
}

#[test]
fn unseen_changes_are_told_once_left_in_place_and_adopted_by_the_next_start() {
    let scratch = started("");
    let call = script(
        &scratch,
        "echo x > src/a; touch new; rm -f docs/c; touch -t 200101010000 src/a",
    );
    let said = "workgate: docs/c, new, src/a changed while this ran, with no work open. To file that, run: workgate start \"<what you are about to do>\"";
    assert_eq!(
        scratch.perform(&call),
        json!({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": said}})
    );
    assert_eq!(scratch.after(&call), json!({}));
    assert_eq!(scratch.perform(&script(&scratch, "true")), json!({}));
    assert_eq!(
        (
            scratch.read("src/a").as_str(),
            &scratch.json("status")["unfiled"]
        ),
        ("x\n", &json!(["docs/c", "new", "src/a"]))
    );

    assert_eq!(
        scratch.sh("workgate start A"),
        "Started work 1: A\nIt adopts 3 unfiled changes: docs/c, new, src/a\n"
    );
    assert_eq!(
        (
            &scratch.json("show")["files"],
            &scratch.json("status")["unfiled"]
        ),
        (&json!(["docs/c", "new", "src/a"]), &json!([]))
    );
}

#[test]
fn with_work_open_they_are_filed_and_only_the_out_of_bounds_are_told() {
    let scratch = started("protect = ['old']");
    scratch.sh("workgate start A --scope src");
    assert_eq!(
        scratch.perform(&script(&scratch, "date > src/a")),
        json!({})
    );
    assert_eq!(
        told(&scratch.perform(&script(&scratch, "date | tee docs/c old/d"))),
        "workgate: protected files changed while this ran: old/d. Tell the person.\n\
         workgate: docs/c changed while this ran, outside the scope of work 1. If that was meant, run: workgate scope docs/c"
    );
    assert_eq!(
        scratch.json("show")["files"],
        json!(["docs/c", "old/d", "src/a"])
    );
}

#[test]
fn a_write_with_unknown_targets_is_listed_by_its_real_files() {
    let scratch = started("");
    scratch.perform(&scratch.bash("workgate start A && rm src/* && mv old new && workgate end"));
    assert_eq!(
        scratch.json("show")["files"],
        json!(["new/d", "old/d", "src/a", "src/b"])
    );
}

#[test]
fn it_does_not_cry_wolf() {
    let scratch = started("exempt = ['*.log']");
    scratch
        .sh("echo x > src/a; rm docs/c; touch between; git commit -q --allow-empty -m one; git worktree add -q inner");
    scratch.tick();
    let call = script(
        &scratch,
        "mkdir target; touch target/x x.log .workgate/notes.md .git/x inner/x",
    );
    assert_eq!(scratch.perform(&call), json!({}));

    scratch.sh("workgate start A --session s2");
    let call = script(&scratch, "true");
    scratch.hook(&call);
    scratch.perform(&with(
        scratch.bash("touch theirs; rm src/b"),
        json!({"session_id": "s2"}),
    ));
    assert_eq!(scratch.after(&call), json!({}));
    assert_eq!(scratch.json("status")["unfiled"], json!([]));
}

#[test]
fn the_baseline_follows_writes_that_needed_no_scan() {
    let scratch = started("");
    scratch.perform(&scratch.bash("workgate start A && touch src/new && rm src/a && workgate end"));
    scratch.perform(&script(&scratch, "rm src/new"));
    assert_eq!(scratch.json("status")["unfiled"], json!(["src/new"]));
}

/// Asserts that the hook does not notice files that change during a call.
fn assert_no_scan_after(scratch: &Scratch, call: Value) {
    scratch.hook(&call);
    scratch.tick();
    scratch.sh("date | tee src/a ~/x");
    assert_eq!(scratch.after(&call), json!({}));
}

#[test]
fn a_read_the_home_folder_and_a_config_key_each_mean_no_scan() {
    let scratch = started("");
    assert_no_scan_after(&scratch, scratch.bash("cat src/a"));
    assert_no_scan_after(
        &scratch,
        with(scratch.bash("make"), json!({"cwd": scratch.home})),
    );
    let scratch = started("scan = false");
    assert_no_scan_after(&scratch, scratch.bash("make"));
}

#[test]
fn a_write_that_never_ran_is_not_listed() {
    let scratch = started("");
    scratch.sh("workgate start A");
    scratch.ask("touch turned-down");
    assert_eq!(
        scratch.json("show")["files"],
        json!(["turned-down"]),
        "with only PreToolUse, what was let through is listed"
    );

    scratch.perform(&scratch.bash("date > src/a; false && touch src/b docs/never"));
    let failed = scratch.tool("Edit", json!({"file_path": "docs/c"}));
    scratch.hook(&failed);
    scratch.hook(&with(
        failed,
        json!({"hook_event_name": "PostToolUseFailure"}),
    ));
    assert_eq!(scratch.json("show")["files"], json!(["src/a"]));
}

#[test]
fn a_hook_that_is_installed_twice_files_once() {
    let scratch = started("");
    scratch.sh("workgate start A");
    let call = scratch.bash("touch x");
    scratch.hook(&call);
    assert_eq!(scratch.perform(&call), scratch.after(&call));
    assert_eq!(scratch.json("show")["changes"].as_array().unwrap().len(), 1);
}

#[test]
fn past_its_budget_it_says_so_once_notes_the_gap_and_tries_again_later() {
    let scratch = started("");
    scratch.sh("workgate start A");
    scratch.write(".workgate/config.toml", "scan_budget = '1ns'");
    let call = script(&scratch, "touch x");
    assert!(told(&scratch.hook(&call)).contains("It is tried again later"));
    assert_eq!(scratch.perform(&call), json!({}));
    assert_eq!(scratch.json("status")["scan_gave_up"], true);
    assert!(scratch.sh("workgate show").contains("(not scanned)  sh"));

    scratch.write(".workgate/config.toml", "");
    scratch.perform(&script(&scratch, "touch y"));
    assert_eq!(scratch.json("show")["files"], json!(["y"]));
    assert_eq!(scratch.json("status")["scan_gave_up"], false);
}
