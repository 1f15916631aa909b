//! The state among several users, behind a sandbox, and behind a lock that another process holds.

use crate::stage::{Stage, TEAM};
use fs2::FileExt;
use serde_json::json;
use std::fs::File;

/// Returns a project that other users can enter, after running `setup` in it.
fn shared(setup: &str) -> Stage {
    let stage = Stage::new();
    stage.open_to_others();
    stage.person(setup);
    stage
}

#[test]
#[ignore = "needs root, to act as other users"]
fn as_root_a_session_locks_no_user_out() {
    let mut stage = shared(&format!("chown -R 1234:{TEAM} ~"));
    stage.start("R", "root");
    stage.call("R", "gen b.txt");
    stage.user = Some(1234);
    stage.start("U", "user");
    assert_eq!(stage.call("U", "gen a.txt"), "");
    assert_eq!(stage.call("U", "workgate resume 1 && gen b.txt new"), "");
    stage.assert_files(json!({"root": ["b.txt", "new"], "user": ["a.txt"]}));
    assert_eq!(stage.person("find .git/workgate ! -user 1234"), "");
}

#[test]
#[ignore = "needs root, to act as other users"]
fn as_root_teammates_who_share_a_checkout_share_its_journal() {
    let mut stage = shared(&format!("chown -R 1234:{TEAM} ~ && chmod -R g+w ."));
    for (user, session) in [(1235, "one"), (1236, "two"), (1234, "owner")] {
        stage.user = Some(user);
        stage.start(session, session);
        let line = format!("umask 002; gen a.txt {session}");
        let told = stage.call(session, &line);
        assert_eq!(told.is_empty(), session == "one", "{told}");
        assert!(
            told.lines().all(|line| line.contains("writes to a.txt")),
            "{told}"
        );
    }
    assert_eq!(stage.call("owner", "workgate resume 1 && gen b.txt"), "");
    stage.assert_files(json!({
        "one": ["a.txt", "b.txt", "one"], "two": ["a.txt", "two"], "owner": ["a.txt", "owner"],
    }));
}

/// Makes a whole call whose line runs while the state's lock cannot be opened, as in a sandbox.
/// Returns the line's output.
fn sandboxed(stage: &Stage, line: &str) -> String {
    let call = stage.begin(stage.line("A", line));
    stage.person("chmod -R a-w .git/workgate");
    stage.person("test ! -w .git/workgate/lock");
    let call = call.run();
    stage.person("chmod -R u+w .git/workgate");
    call.finish().output
}

#[test]
fn a_command_that_cannot_write_the_state_leaves_word_for_the_next_hook() {
    let mut stage = Stage::new();
    stage.become_an_ordinary_user();
    stage.start("A", "one");
    assert_eq!(sandboxed(&stage, "check 1 && workgate end"), "");
    assert_eq!(stage.each("state"), json!({"one": "open"}));

    let line = "gen a.txt && workgate end Passed && workgate start two && touch new";
    let said = sandboxed(&stage, line);
    assert_eq!(said, "Ended work 1: one\nStarted work 2: two\n");
    assert_eq!(stage.each("state"), json!({"one": "ended", "two": "open"}));
    assert_eq!(stage.each("outcome")["one"], "Passed");
    stage.assert_files(json!({"one": ["a.txt"], "two": ["new"]}));
    assert_eq!(stage.person("ls -A $TMPDIR"), "");
}

#[test]
fn a_start_that_cannot_write_the_state_says_what_it_adopts() {
    let mut stage = Stage::new();
    stage.become_an_ordinary_user();
    stage.call("A", "gen a.txt");
    assert_eq!(
        sandboxed(&stage, "workgate start one && workgate start two"),
        "Started work 1: one\nIt adopts 1 unfiled change: a.txt\nParked work 1: one\nStarted work 2: two\n"
    );
    stage.assert_files(json!({"one": ["a.txt"], "two": []}));
}

#[test]
fn a_move_works_where_the_state_cannot_be_written() {
    let mut stage = Stage::new();
    stage.become_an_ordinary_user();
    stage.start("A", "one");
    stage.begin(stage.line("A", "gen a.txt")).run();
    stage.announce("A", "Stop", json!({}));
    assert_eq!(
        sandboxed(&stage, "workgate move uncertain 1 -- a.txt"),
        "Moved from uncertain to work 1: a.txt\n"
    );
    stage.assert_files(json!({"one": ["a.txt"]}));
}

#[test]
fn a_lock_that_is_held_past_all_patience_loses_no_change() {
    let stage = Stage::working("");
    let began = std::time::Instant::now();
    let call = stage.begin(stage.line("A", "gen a.txt")).run();
    let lock = File::open(stage.state().join("lock")).unwrap();
    lock.lock_exclusive().unwrap();
    let duration = json!({"duration_ms": began.elapsed().as_millis()});
    let told = call.report_with(duration).end_batch().told;
    assert!(told.contains("another process has held"), "{told}");
    FileExt::unlock(&lock).unwrap();

    stage.call("A", "gen b.txt");
    stage.assert_files(json!({"w": ["a.txt", "b.txt"]}));
}

#[test]
fn the_record_can_be_read_where_nothing_can_be_written() {
    // SQLite's own shell removes the log and its index as it leaves.
    for is_log_removed in [false, true] {
        let mut stage = Stage::working("");
        stage.edit("A", "a.txt", "2", "two");
        if is_log_removed {
            assert_eq!(stage.count("SELECT count(*) FROM steps"), 1);
        }
        assert_eq!(
            stage.state().join("timeline.db-wal").exists(),
            !is_log_removed
        );
        stage.become_an_ordinary_user();
        stage.person("chmod -R a-w .git");
        let ran = stage.shell_in(None, "workgate log && workgate status && workgate diff 1");
        stage.person("chmod -R u+w .git");
        assert!(ran.out.contains("+two") && ran.err.is_empty(), "{ran:?}");
    }
}
