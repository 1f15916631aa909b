//! A life cycle that fits conversation: other work by number, and what is offered to whom.

use crate::scratch::told;
use crate::stage::Stage;
use serde_json::json;

#[test]
fn another_works_number_is_not_taken_for_an_outcome() {
    let stage = Stage::working("");
    stage.call("A", "workgate start next");
    for verb in ["end", "park"] {
        let call = stage.attempt("A", &format!("workgate {verb} 1"));
        let remedy = format!("run: workgate {verb} --work 1\n");
        assert!(
            call.has_failed && call.output.ends_with(&remedy),
            "{}",
            call.output
        );
    }
    assert_eq!(stage.each("state"), json!({"w": "parked", "next": "open"}));
    stage.call("A", "workgate end 404");
    assert_eq!(stage.each("outcome"), json!({"w": null, "next": "404"}));
}

#[test]
fn other_work_can_be_noted_on_and_ended_while_the_active_one_goes_on() {
    let stage = Stage::working("");
    stage.call("A", "workgate start next");
    stage.call(
        "A",
        "workgate note --work 1 why && workgate end --work=1 done && gen a.txt",
    );
    assert_eq!(stage.each("outcome"), json!({"w": "done", "next": null}));
    assert_eq!(stage.each("events")["w"][2]["text"], "why");
    stage.assert_files(json!({"w": [], "next": ["a.txt"]}));
    for (number, said) in [(1, "work 1 has ended already"), (9, "there is no work 9")] {
        let call = stage.attempt("A", &format!("workgate park --work {number}"));
        assert!(
            call.has_failed && call.output.contains(said),
            "{}",
            call.output
        );
    }
}

#[test]
fn a_person_names_the_work_and_need_not_pick_a_session() {
    let stage = Stage::sharing_a_file();
    assert_eq!(
        stage.person("workgate park --work 2 2>&1"),
        "Parked work 2: bottom\n"
    );
    assert_eq!(
        stage.each("state"),
        json!({"top": "open", "bottom": "parked"})
    );
    assert!(stage.is_refused(stage.line("B", "touch x")));
}

#[test]
fn a_session_that_loses_its_work_is_told_once_who_took_it() {
    let stage = Stage::sharing_a_file();
    stage.call("C", "workgate resume 1");
    let taken = "workgate: session C (claude) has taken over your work 1 \"top\".";
    assert_eq!([stage.call("A", "ls"), stage.call("A", "ls")], [taken, ""]);
    stage.person("workgate end --work 2");
    let refusal = stage.refusal("B", "touch x");
    assert!(
        refusal.ends_with("\nworkgate: the person has ended your work 2 \"bottom\"."),
        "{refusal}"
    );
}

/// Starts a session, and returns what its agent is told.
fn briefing(stage: &Stage, session: &str) -> String {
    told(&stage.announce(session, "SessionStart", json!({"source": "startup"}))).into()
}

/// Returns the two texts that may offer work: a new session's briefing, and a refusal.
fn offers(stage: &Stage) -> [String; 2] {
    [
        briefing(stage, &fastrand::u64(..).to_string()),
        stage.refusal("B", "touch x"),
    ]
}

#[test]
fn work_is_offered_only_once_no_live_session_holds_it() {
    let stage = Stage::working("");
    assert_eq!(
        offers(&stage).map(|text| text.contains("resume")),
        [false; 2]
    );
    stage.announce("A", "SessionEnd", json!({}));
    assert_eq!(
        offers(&stage).map(|text| text.contains("1 \"w\"")),
        [true; 2]
    );
    stage.call("B", "workgate resume 1");
    assert!(!stage.refusal("A", "touch x").contains("resume"));
}

#[test]
fn a_refusal_offers_the_last_work_and_the_parked_work() {
    let stage = Stage::working("");
    stage.call("A", "workgate start next && workgate end");
    let offers = "\nTo continue work 2 \"next\" instead, run: workgate resume 2\
        \nTo continue work 1 \"w\" instead, run: workgate resume 1";
    assert!(stage.refusal("A", "touch x").ends_with(offers));
}

#[test]
fn a_commit_after_the_end_is_pointed_at_that_work() {
    let stage = Stage::working("");
    stage.call("A", "gen a.txt && workgate end");
    assert_eq!(
        stage.refusal("A", "git switch -c topic && git commit -am fix"),
        "No work is open, so this write to the repository did not run. \
         To commit work 1 \"w\", run: workgate commit 1. \
         To do anything else for it, run: workgate resume 1, then try again.\n\
         For a new task, run: workgate start \"<what you are about to do>\""
    );
    for line in ["git pull", "touch x && git add x"] {
        assert!(
            !stage.refusal("A", line).contains("workgate commit"),
            "{line}"
        );
    }
}

#[test]
fn with_a_span_of_one_request_only_the_persons_next_request_parks_the_work() {
    let stage =
        Stage::working("mkdir .workgate && echo 'span = \"request\"' > .workgate/config.toml");
    let prompt = |fields| told(&stage.announce("A", "UserPromptSubmit", fields)).to_owned();
    prompt(json!({"prompt": "<task-notification>b1 completed</task-notification>"}));
    prompt(json!({"prompt": "Look into it", "agent_id": "helper"}));
    assert_eq!(stage.each("state")["w"], "open");

    let said = prompt(json!({"prompt": "Now something else"}));
    assert!(
        said.starts_with(
            "Work 1 \"w\" is parked. If this request continues it, run: workgate resume 1."
        ),
        "{said}"
    );
    assert!(stage.refusal("A", "touch x").contains("resume 1"));
    assert!(
        stage
            .person("workgate status")
            .contains("w (a new request came)")
    );
}
