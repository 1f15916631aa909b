//! `workgate move`.

use crate::stage::Stage;
use serde_json::json;

/// `one` and `two` may be work 1's or work 2's, and `src/three` work 2's or work 3's.
fn with_uncertain_changes() -> Stage {
    let stage = Stage::new();
    for session in ["A", "B", "C"] {
        stage.start(session, &session.to_lowercase());
    }
    for (session, files) in [("A", "one two"), ("C", "src/three")] {
        let tests = stage.begin(stage.line(session, "check"));
        stage.call("B", &format!("gen {files}"));
        tests.finish();
    }
    stage
}

#[test]
fn uncertain_changes_go_to_a_candidate_or_to_the_person() {
    let stage = with_uncertain_changes();
    assert_eq!(
        stage.person("workgate move uncertain me -- two"),
        "Moved from uncertain to the person: two\n"
    );
    assert_eq!(
        stage.person("workgate move uncertain 1"),
        "Moved from uncertain to work 1: one\n"
    );
    stage.person("cd src && workgate move uncertain 1 -- three");
    stage.assert_files(json!({"a": ["one", "src/three"], "b": [], "c": []}));
    assert!(
        stage
            .person("workgate show 2")
            .contains("1 file from uncertain to work 1")
    );
    assert!(stage.edit("B", "a.txt", "2", "two").is_empty());
    assert!(stage.call("B", "echo more >> one").contains("work 1"));
    assert_eq!(stage.shell("workgate move uncertain 1").code, 1);
}

#[test]
fn an_agent_moves_only_what_it_is_a_candidate_for() {
    let stage = with_uncertain_changes();
    assert!(
        stage
            .attempt("A", "workgate move uncertain 1 -- src/three")
            .has_failed
    );
    stage.call("A", "workgate move uncertain me");
    assert_eq!(
        stage.each("uncertain"),
        json!({"a": [], "b": ["src/three"], "c": ["src/three"]})
    );
}

#[test]
fn a_new_title_shows_everywhere_and_changes_nothing_else() {
    let stage = Stage::working("");
    stage.call("A", "workgate park later && workgate start other");
    assert_eq!(
        stage.person("workgate retitle 2 Better one"),
        "Retitled work 2: Better one\n"
    );
    stage.call("A", "workgate retitle 1 First");
    let reminder = stage
        .announce("A", "UserPromptSubmit", json!({"prompt": "go"}))
        .to_string();
    assert!(reminder.contains("Better one"), "{reminder}");
    assert!(stage.refusal("B", "touch x").contains("work 1 \"First\""));
    assert_eq!(
        stage.each("state"),
        json!({"First": "parked", "Better one": "open"})
    );
    assert_eq!(stage.json("status")["parked"][0]["why"], "later");
    assert_eq!(stage.shell("workgate retitle 1 ' '").code, 1);
}
