//! The timeline has every version of a file, whoever made it: `history` and `diff --step`.

use crate::stage::Stage;
use jiff::Timestamp;
use serde_json::{Value, json};
use std::time::Duration;

/// A script that makes the branch `other`, which adds a line to `b.txt`.
const OTHER: &str =
    "git switch -qc other && echo theirs >> b.txt && git commit -qam other && git switch -q main";

/// Returns the steps that `workgate history ARGUMENTS` lists.
#[track_caller]
fn steps(stage: &Stage, arguments: &str) -> Vec<Value> {
    serde_json::from_str(&stage.person(&format!("workgate history {arguments} --json"))).unwrap()
}

/// Returns `[cause, work, files]` for each step that `workgate history ARGUMENTS` lists.
#[track_caller]
pub fn history(stage: &Stage, arguments: &str) -> Value {
    let steps = steps(stage, arguments).into_iter();
    steps
        .map(|step| json!([step["cause"], step["work"], step["files"]]))
        .collect()
}

/// Returns the added and removed lines of a step.
#[track_caller]
fn changed_lines(stage: &Stage, step: u32) -> Vec<String> {
    stage.changed_lines(&format!("--step {step}"))
}

#[test]
fn it_has_the_calls_steps_the_persons_gits_and_an_undo() {
    let stage = Stage::working(OTHER);
    stage.edit("A", "a.txt", "2", "two");
    stage.person("echo mine >> a.txt");
    stage.call("A", "git merge -q --ff-only other");
    stage.person("workgate undo 1");
    let expected = json!([
        ["call", 1, ["a.txt"]],
        ["person", null, ["a.txt"]],
        ["git", null, ["b.txt"]],
        ["workgate", 2, ["a.txt"]],
    ]);
    assert_eq!(history(&stage, ""), expected);
    let lines = [1, 2, 3, 4].map(|step| changed_lines(&stage, step).join(" "));
    assert_eq!(lines, ["-2 +two", "+mine", "+theirs", "-two +2"]);
    stage.assert_no_gaps();

    stage.sql("UPDATE steps SET at = 0");
    assert_eq!(
        stage.person("workgate history"),
        "4  1970-01-01 00:00  work 2: Undo work 1: w  workgate undo  a.txt\n\
         3  1970-01-01 00:00  git                                    b.txt\n\
         2  1970-01-01 00:00  you                                    a.txt\n\
         1  1970-01-01 00:00  work 1: w               Write          a.txt\n"
    );
}

#[test]
fn what_the_person_has_git_move_is_gits_and_what_they_commit_is_theirs() {
    let stage = Stage::working(OTHER);
    stage.person(
        "git merge -q other && echo mine >> b.txt && gen a.txt && git commit -qm mine a.txt",
    );
    let expected = json!([
        ["git", null, ["b.txt"]],
        ["person", null, ["a.txt", "b.txt"]]
    ]);
    assert_eq!(history(&stage, ""), expected);
    assert_eq!(changed_lines(&stage, 1), ["+theirs"]);
}

#[test]
fn a_pull_that_an_edit_has_already_seen_is_not_gone_through_again() {
    let stage = Stage::working(OTHER);
    stage.person("git merge -q other");
    stage.edit("A", "b.txt", "2", "two");
    stage.person("echo mine >> b.txt");
    let causes = steps(&stage, "")
        .into_iter()
        .map(|step| step["cause"].clone());
    assert_eq!(Value::from_iter(causes), json!(["git", "call", "person"]));
    assert_eq!(changed_lines(&stage, 3), ["+mine"]);
}

#[test]
fn a_call_that_commits_and_switches_away_leaves_no_gap() {
    let stage = Stage::working(OTHER);
    stage.call(
        "A",
        "gen a.txt && git commit -qam fix && git switch -q other",
    );
    let expected = json!([["call", 1, ["a.txt"]], ["git", null, ["a.txt", "b.txt"]]]);
    assert_eq!(history(&stage, ""), expected);
    stage.assert_no_gaps();
}

#[test]
fn a_file_that_was_made_and_wiped_is_still_there_to_see() {
    let stage = Stage::working("");
    stage.save("A", "feature.py", "an hour of work\n");
    stage.call("A", "git clean -fdq");
    assert_eq!(steps(&stage, "feature.py").len(), 2);
    assert_eq!(changed_lines(&stage, 1), ["+an hour of work"]);
}

#[test]
fn the_persons_steps_are_dated_by_the_files() {
    let stage = Stage::working("");
    let times = ["gen a.txt", "rm src/c.txt"].map(|line| {
        stage.person(line);
        let saved = Timestamp::now();
        std::thread::sleep(Duration::from_millis(2200));
        saved
    });
    let steps = steps(&stage, "");
    assert_eq!(steps.len(), 2, "{steps:?}");
    for (step, saved) in steps.iter().zip(times) {
        assert!(
            step["at"].as_str().unwrap().parse::<Timestamp>().unwrap() <= saved,
            "{step}"
        );
    }
}

#[test]
fn a_step_knows_its_request() {
    let stage = Stage::working("");
    for _ in 0..2 {
        stage.announce("A", "UserPromptSubmit", json!({"prompt": "go on"}));
        stage.call("A", "gen a.txt");
        stage.call("A", "gen b.txt");
    }
    let requests = Vec::from_iter(
        steps(&stage, "")
            .iter()
            .map(|step| step["request"].to_string()),
    );
    assert!(
        requests[0] == requests[1] && requests[1] < requests[2] && requests[2] == requests[3],
        "{requests:?}"
    );
}

#[test]
fn a_change_that_waits_for_a_call_keeps_its_number_whoever_it_turns_out_to_be() {
    let stage = Stage::working("");
    let script = stage.begin(stage.line("A", "gen a.txt")).run();
    assert_eq!(history(&stage, ""), json!([["call", null, ["a.txt"]]]));
    script.finish();
    stage.begin(stage.saving("A", "b.txt", "never")).ask();
    stage.person("gen b.txt");
    assert!(
        stage
            .person("workgate history -n 1")
            .contains("you, or a call")
    );
    stage.announce("A", "UserPromptSubmit", json!({"prompt": "no"}));
    let expected = json!([["call", 1, ["a.txt"]], ["person", null, ["b.txt"]]]);
    assert_eq!(history(&stage, ""), expected);
}

/// Returns the files of each step that `workgate history ARGUMENTS` lists.
fn files(stage: &Stage, arguments: &str) -> Value {
    let steps = steps(stage, arguments);
    steps.iter().map(|step| step["files"].clone()).collect()
}

#[test]
fn it_is_narrowed_by_path_work_time_and_count() {
    let stage = Stage::working("");
    stage.call("A", "gen a.txt src/c.txt src.txt");
    stage.age_record(2);
    stage.start("B", "second");
    let first = stage.begin(stage.line("B", "gen b.txt"));
    let second = stage.begin(stage.line("C", "check"));
    let _ = [first.run(), second.run()].map(|call| call.finish());
    stage.call("B", "gen src/d.txt");

    assert_eq!(files(&stage, "src"), json!([["src/c.txt"], ["src/d.txt"]]));
    assert_eq!(files(&stage, "src -n 1"), json!([["src/d.txt"]]));
    assert_eq!(files(&stage, "--work 2"), json!([["b.txt"], ["src/d.txt"]]));
    assert_eq!(files(&stage, "--since 1d"), files(&stage, "-n 2"));
    assert_eq!(files(&stage, "-n 0"), json!([]));
    let uncertain = &steps(&stage, "b.txt")[0];
    assert_eq!(
        (&uncertain["work"], &uncertain["maybe"]),
        (&json!(null), &json!([2]))
    );
    assert_eq!(
        stage.person("workgate diff --step 1 --stat -- src"),
        "src/c.txt  +1  -0\n1 file, +1 -0\n"
    );
    for (line, said) in [
        ("diff --step 9", "there is no step 9"),
        ("history --work 9", "no work 9"),
    ] {
        let ran = stage.shell_in(None, &format!("workgate {line}"));
        assert!(ran.code == 1 && ran.err.contains(said), "{ran:?}");
    }
}

#[test]
fn where_nothing_can_be_written_it_catches_up_in_memory() {
    let mut stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage.become_an_ordinary_user();
    stage.person("echo mine >> a.txt && chmod -R a-w .git");
    let expected = json!([["call", 1, ["a.txt"]], ["person", null, ["a.txt"]]]);
    assert_eq!(history(&stage, ""), expected);
    assert_eq!(changed_lines(&stage, 2), ["+mine"]);
    stage.person("chmod -R u+w .git");
    assert_eq!(stage.count("SELECT count(*) FROM steps"), 1);
}

#[test]
fn an_ignored_file_is_on_it_only_where_a_call_names_it() {
    let stage = Stage::working("echo .env > .gitignore");
    stage.save("A", ".env", "one\n");
    stage.person("echo two > .env");
    assert!(stage.is_refused(stage.saving("A", ".env", "three\n")));
    stage.save("A", ".env", "three\n");
    assert_eq!(
        history(&stage, ""),
        json!([["call", 1, [".env"]], ["call", 1, [".env"]]])
    );
}

#[test]
fn a_command_begins_no_record() {
    let stage = Stage::new();
    assert_eq!(
        stage.person("workgate history"),
        "No such step is on the timeline.\n"
    );
    assert!(!stage.state().exists());
}
