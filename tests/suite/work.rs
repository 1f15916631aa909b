//! The work commands, by hand and through the hook.

use crate::scratch::*;
use serde_json::json;

/// Returns each work's title and state, as in `A parked, B open`.
fn states(scratch: &Scratch) -> String {
    let mut states = Vec::new();
    for work in scratch.json("log").as_array().unwrap() {
        let title = work["title"].as_str().unwrap();
        let state = work["state"].as_str().unwrap();
        states.push(format!("{title} {state}"));
    }
    states.join(", ")
}

#[test]
fn only_open_work_opens_the_gate_and_only_its_own_sessions() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.sh("workgate start Fix the bug"),
        "Started work 1: Fix the bug\n"
    );
    assert_eq!(
        scratch.sh("workgate start 'Fix the bug'"),
        "Continuing work 1: Fix the bug\n"
    );
    assert_eq!(scratch.ask("touch x"), None);
    assert_eq!(
        refusal(&scratch.hook(&with(scratch.bash("touch x"), json!({"session_id": "s2"})))),
        no_work("x")
    );
    assert_eq!(
        scratch.sh("workgate start B; workgate end"),
        "Parked work 1: Fix the bug\nStarted work 2: B\nEnded work 2: B\n"
    );
    assert_eq!(
        scratch.ask("touch x").unwrap(),
        no_work("x").unwrap()
            + "\nTo continue work 2 \"B\" instead, run: workgate resume 2\
            \nTo continue work 1 \"Fix the bug\" instead, run: workgate resume 1"
    );
    assert_eq!(scratch.sh("workgate resume 2"), "Resumed work 2: B\n");
    assert_eq!(states(&scratch), "Fix the bug parked, B open");
    assert_eq!(scratch.sh("git status --porcelain"), "");
}

#[test]
fn resume_carries_work_over_to_a_new_session() {
    let scratch = Scratch::new();
    scratch.sh("workgate start A --scope src; workgate resume 1 --session s2");
    assert!(scratch.ask("touch src/x").is_some());
    let work = scratch.json("show 1");
    assert_eq!(
        (&work["session"], &work["scope"]),
        (&json!("s2"), &json!(["src"]))
    );
}

#[test]
fn mistakes_are_errors_that_name_the_cause() {
    let scratch = Scratch::new();
    for (args, cause) in [
        (
            "end",
            "no work is open in this session. Run: workgate start \"<what you are about to do>\"",
        ),
        (
            "resume 9",
            "there is no work 9; `workgate log` lists what there is",
        ),
        (
            "start ' '",
            "the title is empty; say what you are about to do",
        ),
        (
            "start A --scope ../x",
            "\"../x\" is not a pattern inside the project",
        ),
        ("start A --project missing", "missing is not a folder"),
    ] {
        assert_eq!(
            scratch.shell(&format!("workgate {args}")),
            Ran {
                code: 1,
                out: String::new(),
                err: format!("workgate: {cause}\n")
            }
        );
    }
}

#[test]
fn the_hook_applies_work_commands_in_line_order() {
    let scratch = Scratch::new();
    assert_eq!(scratch.ask("touch x && workgate start A"), no_work("x"));
    assert_eq!(states(&scratch), "");
    assert_eq!(
        scratch.ask("cd src && workgate start A --scope src && touch x"),
        None
    );
    assert_eq!(scratch.ask("workgate scope docs && touch docs/y"), None);
    assert_eq!(
        scratch.ask("workgate end && touch x").unwrap(),
        no_work("x").unwrap() + "\nWhat follows `end` or `park` in the same line has no work open."
    );
    assert_eq!(
        scratch.ask("touch src/z; workgate end && workgate start B && touch b"),
        None
    );
    assert_eq!(states(&scratch), "A ended, B open");
    assert_eq!(
        (
            &scratch.json("show 1")["files"],
            &scratch.json("show 2")["files"]
        ),
        (&json!(["docs/y", "src/x", "src/z"]), &json!(["b"]))
    );
}

#[test]
fn a_command_that_the_hook_applied_only_prints_its_receipt() {
    let scratch = Scratch::new();
    let line = "workgate start A && workgate note '- a reason' && workgate end Done";
    let call = scratch.bash(line);
    // A hook that is installed twice sees each call twice.
    assert_eq!(
        (scratch.hook(&call), scratch.hook(&call)),
        (json!({}), json!({}))
    );
    assert_eq!(
        scratch.sh(line),
        "Started work 1: A\nNoted on work 1: A\nEnded work 1: A\n"
    );
    assert_eq!(scratch.json("show")["events"].as_array().unwrap().len(), 3);
    assert_eq!(scratch.sh("workgate start A"), "Started work 2: A\n");
}

#[test]
fn a_receipt_is_not_good_for_a_later_call() {
    let scratch = Scratch::new();
    assert_eq!(
        (scratch.ask("workgate start A"), scratch.ask("workgate end")),
        (None, None)
    );
    assert_eq!(scratch.sh("workgate start A"), "Started work 2: A\n");
}

#[test]
fn what_the_hook_cannot_foresee_is_left_to_the_command() {
    let scratch = Scratch::new();
    scratch.sh("workgate start A");
    for line in [
        "false && workgate end",
        "trap 'workgate end' EXIT",
        "true || workgate park",
        "workgate end \"$(date)\" && workgate start B",
    ] {
        assert_eq!(
            (scratch.ask(line), states(&scratch)),
            (None, "A open".into()),
            "{line}"
        );
    }
    scratch.perform(&scratch.bash("true && workgate end"));
    assert_eq!(states(&scratch), "A ended");
    let hint = "\nA work command counts for its own line only if it is unconditional and has literal arguments.";
    assert_eq!(
        scratch
            .ask("workgate start \"$(date)\" && touch x")
            .unwrap(),
        no_work("x").unwrap() + hint
    );
}

#[test]
fn a_subagent_cannot_put_down_its_parents_work() {
    let scratch = Scratch::new();
    let subagent = |command| scratch.ask_with(command, json!({"agent_id": "a1"}));
    scratch.sh("workgate start Old; workgate start A");
    for command in [
        "workgate end",
        "workgate end --session \"$CLAUDE_CODE_SESSION_ID\"",
        "true && workgate park",
        "workgate start B",
        "workgate resume 1",
        "workgate start \"$x\"",
    ] {
        assert!(
            subagent(command).is_some_and(|said| said.starts_with("Work 2 is your parent's")),
            "{command}"
        );
    }
    assert_eq!(
        subagent("workgate start A; workgate note Found; touch x"),
        None
    );
    scratch.sh("workgate end");
    assert_eq!(
        (subagent("workgate start Own"), subagent("workgate end")),
        (None, None)
    );
    assert_eq!(states(&scratch), "Old parked, A ended, Own ended");
}

#[test]
fn a_write_out_of_scope_is_refused_with_a_remedy_that_works() {
    let scratch = Scratch::new();
    scratch.sh("workgate start A --scope 'web/ui/**' --scope '*.md'");
    for command in [
        "mkdir -p web; touch web/ui/a docs/a.md",
        "cargo fmt",
        "git add -A && git commit -m x",
        "rm \"$unknown\"",
    ] {
        assert_eq!(scratch.ask(command), None, "{command}");
    }
    assert_eq!(
        scratch.ask("touch src/a.rs").unwrap(),
        "The scope of \"A\" is web/ui/**, *.md, so this write to src/a.rs did not run. Run: workgate scope src/a.rs, then try again."
    );
    scratch.sh("workgate start B --scope 'web/ui/**'");
    for command in [
        "touch 'app/[id]/it'\\''s {x}'",
        "touch -- -x",
        "sed -i s/a/b/ lib/*.rs",
        "black src",
        "rm -r web",
        "touch $'a\\nb'",
    ] {
        let said = scratch.ask(command).expect(command);
        let (_, advice) = said.split_once("Run: ").unwrap();
        let remedy = advice.strip_suffix(", then try again.").unwrap();
        assert_eq!(
            scratch.ask(&format!("{remedy} && {command}")),
            None,
            "{said}"
        );
    }
    assert_eq!(scratch.json("show")["events"][5]["globs"], json!(["web"]));
}

#[test]
fn idle_work_is_parked_and_offered_again() {
    let scratch = Scratch::with_config("idle = '1h'");
    scratch.sh("workgate start A");
    scratch.age_record(1);
    assert_eq!(states(&scratch), "A parked");
    assert!(
        scratch
            .ask("touch x")
            .unwrap()
            .ends_with("run: workgate resume 1")
    );
    assert_eq!(scratch.json("show")["events"][1]["why"], "idle for over 1h");
    assert_eq!(scratch.ask("workgate resume 1 && touch x"), None);
}

#[test]
fn off_lets_all_through_until_on_or_its_time_is_up() {
    let scratch = Scratch::new();
    scratch.sh("workgate off --for 1h");
    assert_eq!(
        (
            scratch.ask("touch x .workgate/config.toml"),
            &scratch.json("status")["on"]
        ),
        (None, &json!(false))
    );
    scratch.sh("workgate on");
    assert_eq!(scratch.ask("touch x"), no_work("x"));
    scratch.sh("workgate off --for 1ms; sleep 0.01");
    assert_eq!(scratch.ask("touch x"), no_work("x"));
    assert_eq!(
        scratch
            .sh("workgate log")
            .matches("the gate was switched")
            .count(),
        3
    );
}

/// Sends the hook a read from a session, so that the session counts as active.
fn read_in_session(scratch: &Scratch, session: &str) {
    scratch.hook(&with(scratch.bash("ls"), json!({"session_id": session})));
}

#[test]
fn a_command_finds_its_session() {
    let scratch = Scratch::new();
    read_in_session(&scratch, "s1");
    assert_eq!(
        scratch.run(&["start", "A"], b"").err,
        "workgate: using session s1, the only one that is active\n"
    );
    scratch.tick();
    read_in_session(&scratch, "s2");
    let several = "workgate: several sessions are active; pick one with --session ID:\nworkgate:   s2  no work open\nworkgate:   s1  \"A\"\n";
    assert_eq!(scratch.run(&["end"], b"").err, several);
    scratch.sh("CODEX_SESSION_ID=s2 workgate start Nested");
    assert_eq!(scratch.json("show 2")["session"], "s2");

    scratch.hook(&with(
        scratch.bash("workgate start 'No id in the shell'"),
        json!({"session_id": "s3"}),
    ));
    assert_eq!(
        scratch
            .run(&["start", "No id in the shell"], b"")
            .out
            .lines()
            .next(),
        Some("Started work 3: No id in the shell")
    );
}

#[test]
fn a_command_agrees_with_the_hook_inside_a_submodule_or_outside_the_project() {
    let scratch = Scratch::new();
    scratch.sh("git init -q vendor/lib");
    scratch.perform(&scratch.bash("cd vendor/lib && workgate start \"$(date +A)\""));
    scratch.perform(&scratch.bash("cd \"$TMPDIR\" && workgate start B"));
    assert_eq!(states(&scratch), "A parked, B open");
    assert_eq!(
        scratch
            .sh("find ~ \"$TMPDIR\" -name timeline.db | wc -l")
            .trim(),
        "1"
    );
}

#[test]
fn the_agent_is_briefed_shortly_and_once() {
    let scratch = Scratch::new();
    let long = "word ".repeat(200);
    scratch.sh(&format!(
        "workgate start 'A {long}'; workgate start 'B {long}'; workgate park"
    ));
    let after_clear = with(scratch.event("SessionStart"), json!({"session_id": "s2"}));
    let briefing = told(&scratch.hook(&after_clear)).to_owned();
    assert!(
        briefing.contains("Unfinished: 2 \"B word") && briefing.split_whitespace().count() < 80,
        "{briefing}"
    );
    assert_eq!(scratch.hook(&after_clear), json!({}));

    scratch.sh("workgate start C");
    assert!(
        told(&scratch.hook(&scratch.event("SessionStart"))).ends_with("\nWork 3 \"C\" is open.")
    );
    let reminder = "Work 3 \"C\" is open. If this is a new task, run: workgate start \"<what you are about to do>\"";
    assert_eq!(
        told(&scratch.hook(&scratch.event("UserPromptSubmit"))),
        reminder
    );
    assert_eq!(scratch.hook(&scratch.event("Stop")), json!({}));
    scratch.sh("workgate end");
    assert_eq!(scratch.hook(&scratch.event("UserPromptSubmit")), json!({}));
}
