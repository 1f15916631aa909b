//! Hostile conditions: the hook keeps its promises, and nothing stored is lost.

use crate::scratch::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const DATABASE: &str = ".git/workgate/timeline.db";
const SESSION: &str = ".git/workgate/sessions/s1.json";

/// Returns the hook's answer to a command when it can write nothing.
fn on_full_disk(scratch: &Scratch, command: &str) -> Value {
    // A limit on file size fails writes as a full disk does, and binds root too.
    let mut hook = scratch.command("sh");
    hook.args(["-c", "ulimit -f 0; exec workgate hook"]);
    let ran = finish(hook, scratch.bash(command).to_string().as_bytes());
    serde_json::from_str(&ran.out).unwrap()
}

#[test]
fn when_nothing_can_be_written_a_write_passes_with_one_warning() {
    let scratch = Scratch::new();
    scratch.sh("workgate start A; workgate end");
    let answer = on_full_disk(&scratch, "touch x");
    assert!(
        refusal(&answer).is_none() && told(&answer).contains("writes pass with no work open"),
        "{answer}"
    );
    assert_eq!(
        on_full_disk(&scratch, "workgate start B && touch x"),
        json!({})
    );
    assert!(refusal(&on_full_disk(&scratch, "workgate off")).is_some());
    assert_eq!(scratch.json("log")[0]["state"], "ended");
    assert_eq!(scratch.json("log").as_array().unwrap().len(), 1);
}

#[test]
fn a_held_lock_is_waited_for_only_so_long_and_the_write_is_still_listed() {
    let scratch = Scratch::new();
    scratch.ask("workgate start A");
    let lock = std::fs::File::open(scratch.project.join(".git/workgate/lock")).unwrap();
    lock.lock().unwrap();
    assert_eq!(scratch.hook(&scratch.bash("ls")), json!({}));
    let answer = scratch.hook(&scratch.bash("touch x"));
    assert!(
        refusal(&answer).is_none() && told(&answer).contains("another process has held"),
        "{answer}"
    );
    assert_eq!(scratch.json("show")["files"], json!(["x"]));
}

#[test]
fn a_damaged_gate_file_is_set_aside_and_the_work_can_be_resumed() {
    for damage in [
        "printf '{\"vers' > $f",
        ": > $f",
        "rm $f; mkfifo $f",
        "rm $f; mkdir $f",
        "ln -sf ~/victim $f",
    ] {
        let scratch = Scratch::new();
        scratch.sh(&format!(
            "workgate start A; echo precious > ~/victim; f={SESSION}; {damage}"
        ));
        let answer = scratch.hook(&scratch.bash("touch x"));
        assert!(
            refusal(&answer).unwrap().ends_with("resume 1")
                && told(&answer).contains("is set aside as"),
            "{damage}: {answer}"
        );
        assert_eq!(
            scratch.hook(&scratch.bash("workgate resume 1 && touch x")),
            json!({})
        );
        assert_eq!(
            scratch
                .sh(&format!("ls -d {SESSION}.damaged-* | wc -l; cat ~/victim"))
                .trim_start(),
            "1\nprecious\n"
        );
    }
}

#[test]
fn nothing_is_written_through_a_link() {
    for name in [
        "",
        "/timeline.db",
        "/timeline.db-wal",
        "/timeline.db-shm",
        "/snapshots",
        "/sessions",
        "/lock",
        "/calls",
    ] {
        let scratch = Scratch::new();
        scratch.ask("workgate start A && touch x");
        scratch.sh(&format!(
            "mkdir ~/outside; mv .git/workgate{name} ~/outside/it; ln -s ~/outside/it .git/workgate{name}"
        ));
        let listing = "cd ~/outside; find . | sort; find . -type f | sort | xargs cksum";
        let before = scratch.sh(listing);
        scratch.perform(&scratch.bash("workgate start B && touch y && sh -c ./none"));
        scratch.shell("workgate note N; workgate off");
        assert_eq!(scratch.sh(listing), before, "{name}");
    }
}

#[test]
fn a_damaged_database_is_set_aside_and_open_work_stays_open() {
    for damage in [
        "echo junk > $f; : > $f-wal",
        ": > $f",
        "rm $f; mkfifo $f",
        "rm $f; mkdir $f",
        "ln -sf ~/victim $f",
        "head -c 6000 $f > ~/start; cat ~/start > $f; : > $f-wal",
    ] {
        let scratch = Scratch::new();
        scratch.sh("workgate start A; workgate start B; echo precious > ~/victim");
        scratch.sh(&format!("f={DATABASE}; {damage}"));
        let call = scratch.bash("touch x");
        let answer = scratch.hook(&call);
        let is_told = told(&answer).contains("is set aside as");
        assert!(refusal(&answer).is_none() && is_told, "{damage}: {answer}");

        scratch.sh("touch x");
        scratch.after(&call);
        assert_eq!(scratch.json("show 2")["files"], json!(["x"]), "{damage}");
        assert_eq!(
            scratch.sh(&format!(
                "workgate start C; test -e {DATABASE}.damaged-*[0-9]; cat ~/victim"
            )),
            "Parked work 2: B\nStarted work 3: C\nprecious\n"
        );
    }
}

#[test]
fn a_command_that_finds_the_database_damaged_says_so() {
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "workgate start A; echo junk > {DATABASE}; : > {DATABASE}-wal"
    ));
    let ran = scratch.shell("workgate log");
    assert!(
        ran.code == 0 && ran.err.contains("is set aside as"),
        "{ran:?}"
    );
    assert_eq!(scratch.json("log")[0]["state"], "open");
}

#[test]
fn a_database_from_a_newer_version_is_left_alone_and_locks_nobody_out() {
    let scratch = Scratch::new();
    scratch.sh("workgate start A; workgate end");
    scratch.sql("PRAGMA user_version = 4");
    let answer = scratch.hook(&scratch.bash("touch x"));
    let is_told = told(&answer).contains("from a newer workgate");
    assert!(refusal(&answer).is_none() && is_told, "{answer}");
    assert_eq!(scratch.shell("workgate start B").code, 1);
    assert_eq!(scratch.count("SELECT count(*) FROM works"), 1);
}

#[test]
fn a_read_a_refusal_and_the_start_of_an_edit_open_no_database() {
    let scratch = Scratch::new();
    scratch.hook(&scratch.event("SessionStart"));
    scratch.perform(&scratch.bash("workgate start A && workgate start B && touch x"));
    scratch.sh(&format!("echo junk > {DATABASE}; : > {DATABASE}-wal"));
    assert_eq!(scratch.perform(&scratch.bash("ls")), json!({}));
    assert_eq!(scratch.hook(&scratch.bash("echo >> x")), json!({}));
    let other = with(scratch.bash("touch new"), json!({"session_id": "s2"}));
    assert!(
        refusal(&scratch.hook(&other))
            .unwrap()
            .ends_with("resume 1")
    );
    assert_eq!(scratch.read(DATABASE), "junk\n");
}

#[test]
fn state_from_a_newer_version_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write(SESSION, r#"{"version": 4}"#);
    assert!(told(&scratch.hook(&scratch.bash("touch x"))).contains("from a newer workgate"));
    assert_eq!(
        (
            scratch.shell("workgate start A").code,
            scratch.read(SESSION).as_str()
        ),
        (1, r#"{"version": 4}"#)
    );
}

/// Asserts that the hook has nothing to say to a command in the session with this number.
#[track_caller]
fn assert_passes_in(scratch: &Scratch, session: u32, command: &str) {
    let fields = json!({"session_id": format!("s{session}")});
    assert_eq!(
        scratch.hook(&with(scratch.bash(command), fields)),
        json!({})
    );
}

#[test]
fn thirty_two_sessions_at_once_share_no_number_and_lose_no_write() {
    let scratch = Scratch::new();
    std::thread::scope(|threads| {
        for session in 0..32 {
            let scratch = &scratch;
            threads.spawn(move || {
                assert_passes_in(scratch, session, &format!("workgate start T{session}"));
                for file in 0..4 {
                    assert_passes_in(scratch, session, &format!("touch T{session}-{file}"));
                }
            });
        }
    });

    let works = scratch.json("log");
    assert_eq!(
        works
            .as_array()
            .unwrap()
            .iter()
            .map(|work| work["id"].as_u64().unwrap())
            .collect::<Vec<_>>(),
        Vec::from_iter(1..=32)
    );
    for work in works.as_array().unwrap() {
        assert_eq!(
            work["files"],
            json!([0, 1, 2, 3].map(|file| format!("{}-{file}", work["title"].as_str().unwrap())))
        );
    }
}

#[test]
fn any_text_is_a_session_id_of_its_own() {
    let scratch = Scratch::new();
    let ids = [
        "../../x",
        "..",
        "/etc/x",
        "a/b",
        "a_b",
        "a\nb",
        "é",
        &"x".repeat(5000),
    ];
    for id in ids {
        let call = |command| scratch.ask_with(command, json!({"session_id": id}));
        assert_eq!(
            (call("touch x"), call("workgate start A"), call("touch x")),
            (no_work("x"), None, None),
            "{id}"
        );
    }
    let sessions = scratch.json("status")["sessions"].take();
    assert_eq!(
        BTreeSet::from_iter(
            sessions
                .as_array()
                .unwrap()
                .iter()
                .map(|session| session["id"].as_str().unwrap())
        ),
        ids.into()
    );
    assert_eq!(
        scratch.sh("ls -A; ls .git/workgate/sessions | wc -l | tr -d ' '"),
        ".git\nsrc\n8\n"
    );
}

#[test]
fn odd_bytes_in_a_path_stay_on_one_line() {
    let scratch = Scratch::new();
    assert_eq!(scratch.ask("touch $'a\\nb\\x1b'"), no_work(r"a\nb\u{1b}"));
    let payload = [
        b"{\"tool_name\":\"Write\",\"tool_input\":{\"file_path\":\"a".as_slice(),
        b"\xff\"}}",
    ]
    .concat();
    assert_eq!(
        refusal(&serde_json::from_str(&scratch.run(&["hook"], &payload).out).unwrap()),
        no_work("a\u{FFFD}")
    );
}

#[test]
fn a_project_that_is_deleted_under_the_hook_is_not_made_again() {
    let scratch = Scratch::new();
    scratch.write("../payload.json", scratch.bash("touch x").to_string());
    let answer = scratch
        .sh("workgate start A > /dev/null; rm -rf ~/project; workgate hook < ~/payload.json");
    assert_eq!(
        (
            refusal(&serde_json::from_str(&answer).unwrap()),
            scratch.project.exists()
        ),
        (no_work("x"), false)
    );
}

#[test]
fn a_rule_file_that_never_ends_is_not_read() {
    for name in ["src/.gitignore", "src/.gitattributes"] {
        for (make, is_told) in [
            ("ln -s /dev/zero", false),
            ("mkfifo ~/fifo; ln -s ~/fifo", false),
            ("mkfifo", true),
        ] {
            let scratch = Scratch::new();
            scratch.sh(&format!("echo x > src/a; {make} {name}"));
            let answer = scratch.hook(&scratch.event("SessionStart"));
            let fault = format!("{name} is not a regular file");
            assert_eq!(told(&answer).contains(&fault), is_told, "{make}: {answer}");
        }
    }
}

#[test]
fn a_rule_file_outside_the_worktree_that_never_ends_is_not_read() {
    for name in [
        ".git/info/exclude",
        ".git/info/attributes",
        "../.config/git/ignore",
        "../.config/git/attributes",
        "../configured-ignore",
        "../configured-attributes",
    ] {
        for (make, is_told) in [
            ("ln -s /dev/null", false),
            ("ln -s /dev/zero", true),
            ("mkfifo", true),
        ] {
            let scratch = Scratch::new();
            if name.contains("configured") {
                scratch.sh("git config core.excludesFile '~/configured-ignore'");
                scratch.sh("git config core.attributesFile '~/configured-attributes'");
            }
            scratch.sh(&format!(
                "echo x > src/a; mkdir -p .git/info ~/.config/git; rm -f {name}; {make} {name}"
            ));
            let answer = scratch.hook(&scratch.event("SessionStart"));
            let fault = format!("{} is not a regular file", name.trim_start_matches("../"));
            assert_eq!(told(&answer).contains(&fault), is_told, "{make}: {answer}");
        }
    }
}
