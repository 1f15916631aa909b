//! `workgate status`: what is uncommitted, what is parked, and who is at work.

use crate::scratch::Scratch;
use crate::stage::Stage;
use serde_json::json;

#[test]
fn a_change_is_uncommitted_while_it_is_in_the_working_tree_and_not_in_head() {
    let stage = Stage::sharing_a_file();
    stage.call(
        "B",
        "sed -i 9d b.txt && rm src/c.txt && gen new && truncate -s 5M big",
    );
    let second = json!([2, ["a.txt", "b.txt", "big", "new", "src/c.txt"]]);
    let both = json!([[1, ["a.txt"]], second]);
    assert_eq!(stage.uncommitted(), both);
    stage.person("sed -i s/two/TWO/ a.txt && gen b.txt new");
    assert_eq!(stage.uncommitted(), both);

    stage.person("git stash -q -- a.txt b.txt src");
    assert_eq!(stage.uncommitted(), json!([[2, ["big", "new"]]]));
    stage.person("git stash pop -q && workgate diff 1 | git apply --cached && git commit -qm 1");
    assert_eq!(stage.uncommitted(), json!([second]));
    stage.person("git add -A && git commit -qm all && sed -i s/seven/mine/ a.txt && gen b.txt new");
    assert_eq!(stage.uncommitted(), json!([]));
}

#[test]
fn adopted_changes_and_many_edits_count() {
    let stage = Stage::new();
    stage.call("A", "gen b.txt");
    stage.start("A", "w");
    for line in 1..30 {
        stage.edit("A", "a.txt", &line.to_string(), "changed");
    }
    assert_eq!(stage.uncommitted(), json!([[1, ["a.txt", "b.txt"]]]));
}

#[test]
fn only_settled_changes_are_forgotten_with_age() {
    let stage = Stage::working("");
    stage.call("A", "gen a.txt b.txt && git commit -qm a a.txt");
    stage.age_record(8);
    stage.announce("B", "SessionStart", json!({}));
    assert_eq!(stage.uncommitted(), json!([[1, ["b.txt"]]]));
    assert_eq!(
        stage.count("SELECT count(*) FROM owners WHERE NOT is_settled"),
        1
    );
}

#[test]
fn it_shows_sessions_uncommitted_changes_by_worktree_and_parked_work() {
    let stage = Stage::working("git worktree add -q ../side");
    let [first, second] = ["0199aaaa-1111-7000", "0199aaaa-2222-7000"];
    stage.call("A", "gen a.txt b.txt && workgate park 'needs review'");
    stage.announce("A", "SessionEnd", json!({}));
    stage.start(first, "Menu --scope src");
    stage.edit(first, "../side/src/c.txt", "1", "one");
    stage.announce(first, "SessionEnd", json!({}));
    stage.tick();
    stage.start(second, "Docs");
    stage.person("gen mine");
    let expected = "\
The gate is on in ~/project

Uncommitted
  1  parked  w
             a.txt  b.txt

Uncommitted in ~/side
  2  open  Menu
           src/c.txt

Uncommitted, and in no work
  mine

Parked
  1  w (needs review)

SESSION     HARNESS  MODEL  CONTEXT  SEEN
0199aaaa-2  claude   -      -        just now
  work 3  Docs
0199aaaa-1  claude   -      -        exited
  work 2  Menu [src]
";
    let shown = stage.person("workgate status");
    assert_eq!(shown.replace(stage.home.to_str().unwrap(), "~"), expected);
}

#[test]
fn it_cuts_no_name_short() {
    let mut stage = Stage::new();
    let long = "很长的-name-".repeat(12);
    stage.repository(&long, "");
    stage.enter(&long);
    for session in [format!("{long}1"), format!("{long}2")] {
        stage.announce(&session, "SessionStart", json!({"model": long}));
        stage.call(
            &session,
            &format!("workgate start {long} && workgate park {long}"),
        );
        stage.call(&session, &format!("workgate start {long} && gen {long}"));
    }
    stage.call("idle", &format!("gen src/{long}"));
    let shown = stage.person("workgate status");
    assert_eq!(
        (shown.matches(&long).count(), shown.contains('…')),
        (16, false),
        "{shown}"
    );
}

/// Asserts that `status` has `hook` as the hook's state in its JSON, and begins with `text`.
#[track_caller]
fn assert_hook_status(scratch: &Scratch, hook: &str, text: &str) {
    assert_eq!(scratch.json("status")["hook"], hook);
    let status = scratch.sh("workgate status");
    assert!(status.starts_with(text), "{status}");
}

#[test]
fn the_gate_is_said_to_be_on_only_once_a_hook_has_fired() {
    let scratch = Scratch::new();
    assert_hook_status(&scratch, "not_set_up", "The gate is not set up in");
    scratch.sh("workgate init claude; workgate start 'By hand'");
    assert_hook_status(&scratch, "never_fired", "The gate is set up in");
    scratch.hook(&scratch.event("SessionEnd"));
    assert_hook_status(&scratch, "fired", "The gate is on in");
    scratch.sh("workgate uninstall");
    assert_hook_status(&scratch, "not_set_up", "The gate is not set up in");
}
