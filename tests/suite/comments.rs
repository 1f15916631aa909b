//! The person's comments and rejections reach the agent whose work it is, once.

use crate::scratch::{told, with};
use crate::stage::{Stage, cut_like};
use serde_json::json;

/// Sends a session a new request, and returns the `workgate:` lines that the agent is told.
fn prompt(stage: &Stage, session: &str) -> String {
    let answer = stage.announce(session, "UserPromptSubmit", json!({"prompt": "go on"}));
    String::from_iter(
        told(&answer)
            .lines()
            .filter(|line| line.starts_with("workgate:")),
    )
}

#[test]
fn a_comment_reaches_the_lines_agent_once_with_its_place() {
    let stage = Stage::sharing_a_file();
    stage.person("cd src && workgate comment ../a.txt:7 Use a constant");
    assert_eq!(prompt(&stage, "A"), "");
    assert_eq!(
        prompt(&stage, "B"),
        "workgate: the person comments on work 2, at a.txt:7 (“seven”): Use a constant"
    );
    assert_eq!(prompt(&stage, "B"), "");
    let expected = json!([{"kind": "comment", "path": "a.txt", "line": 7, "text": "Use a constant", "heard": true}]);
    assert_eq!(
        cut_like(&stage.json("show 2")["comments"], &expected),
        expected
    );
    assert!(
        stage
            .person("workgate show 2")
            .contains("heard  a.txt:7: Use a constant")
    );
}

#[test]
fn it_comes_with_a_read_or_a_refusal_also_for_earlier_work_but_never_to_a_subagent() {
    let stage = Stage::sharing_a_file();
    stage.call("A", "workgate start next && workgate end");
    stage.person("workgate comment a.txt:2 first");
    assert_eq!(
        stage.send(&with(stage.line("A", "ls"), json!({"agent_id": "a1"}))),
        json!({})
    );
    assert_eq!(stage.announce("A", "PostToolBatch", json!({})), json!({}));
    assert!(told(&stage.send(&stage.line("A", "ls"))).ends_with(": first"));
    stage.person("workgate comment --work 1 . $'- second\\e[2J'");
    assert!(
        stage
            .refusal("A", "touch x")
            .ends_with("comments on work 1: - second\\u{1b}[2J")
    );
}

#[test]
fn after_its_session_it_is_offered_and_waits_for_whoever_resumes_the_work() {
    let stage = Stage::new();
    stage.work("fix", "gen a.txt");
    stage.announce("fix", "SessionEnd", json!({}));
    assert!(
        stage
            .person("workgate comment a.txt Add a test")
            .contains("session is over")
    );
    let briefing = |session| told(&stage.announce(session, "SessionStart", json!({}))).to_owned();
    assert!(briefing("B").contains("comments on work 1 \"fix\""));
    assert!(
        stage
            .call("B", "workgate resume 1")
            .ends_with("at a.txt: Add a test")
    );
    assert!(!briefing("C").contains("comments"));
    assert!(!prompt(&stage, "fix").contains("Add a test"));
}

#[test]
fn a_comment_that_is_for_nobody_says_why() {
    let stage = Stage::sharing_a_file();
    for (words, why) in [
        ("a.txt:1 x", "no work on record wrote a.txt:1"),
        ("a.txt x", "works 1 and 2 wrote a.txt"),
        ("a.txt:31 x", "has no line 31"),
        ("gone:1 x", "there is no file gone"),
        ("a.txt:2 ' '", "empty"),
        ("a.txt:2 $(seq 2000)", "4000 characters"),
        ("--work 9 a.txt:2 x", "9"),
    ] {
        let ran = stage.shell(&format!("workgate comment {words}"));
        assert!(ran.code == 1 && ran.err.contains(why), "{words}: {ran:?}");
    }
    assert!(
        stage
            .refusal("A", "workgate comment a.txt:7 x")
            .contains("person")
    );
}

#[test]
fn a_rejection_is_told_once_unless_it_is_taken_back_in_time() {
    let stage = Stage::sharing_a_file();
    stage.person("workgate undo 1 -- a.txt:2 && workgate undo 3");
    assert_eq!(prompt(&stage, "A"), "");
    stage.person("workgate undo 1 -- a.txt:4");
    let heard = prompt(&stage, "A");
    assert!(
        heard.contains("rejected changes of work 1, which are now undone, in a.txt:4."),
        "{heard}"
    );
    assert_eq!(heard.matches("workgate:").count(), 1);
    stage.person("workgate undo 5");
    assert!(prompt(&stage, "A").contains("put back what they had rejected of work 1, in a.txt:4."));
    assert_eq!(prompt(&stage, "A") + &prompt(&stage, "B"), "");
}

#[test]
fn a_rejection_waits_for_a_resume_too_but_is_not_offered() {
    let stage = Stage::new();
    stage.work("fix", "gen a.txt");
    stage.announce("fix", "SessionEnd", json!({}));
    stage.person("workgate undo 1");
    assert!(!told(&stage.announce("B", "SessionStart", json!({}))).contains("fix"));
    assert!(stage.call("B", "workgate resume 1").contains("rejected"));
}
