//! `workgate undo` loses nothing, and always leaves a way back.

use crate::stage::{Stage, numbers};
use serde_json::json;

#[test]
fn a_place_undoes_one_file_or_one_hunk() {
    let stage = Stage::new();
    stage.work("w", "sed -i 's/^2$/two/; s/^20$/twenty/' a.txt b.txt");
    stage.person("workgate undo 1 -- b.txt a.txt:20");
    assert_eq!(
        [stage.read("a.txt"), stage.read("b.txt")],
        [numbers(&[("2", "two")]), numbers(&[])]
    );
    assert_eq!(
        stage.person("workgate commit 1 >&2 && git status --short"),
        ""
    );
}

#[test]
fn with_no_number_it_steps_back() {
    let stage = Stage::new();
    stage.work("one", "sed -i s/^2$/one/ a.txt");
    stage.work("two", "sed -i s/one/two/ a.txt");
    stage.work("nothing", "true");
    stage.person("workgate undo && workgate undo");
    assert_eq!(stage.read("a.txt"), numbers(&[]));
    assert!(
        stage
            .shell_in(None, "workgate undo")
            .err
            .contains("no work is left to undo")
    );
}

#[test]
fn an_agent_steps_back_through_its_own_sessions_works_only() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "one");
    stage.work("other", "sed -i s/^9$/other/ a.txt");
    stage.call("A", "workgate start two && gen b.txt");
    stage.call("A", "workgate start revert");
    stage.call("A", "workgate undo");
    stage.call("A", "workgate undo");
    assert_eq!(stage.uncommitted(), json!([[2, ["a.txt"]]]));
    assert_eq!(stage.each("files")["revert"], json!(["a.txt", "b.txt"]));
    assert!(stage.attempt("A", "workgate undo").has_failed);
}

#[test]
fn an_agents_undo_of_its_open_work_has_a_way_back() {
    let stage = Stage::working("");
    stage.save("A", "an hour's work", "precious\n");
    let said = stage.attempt("A", "workgate undo").output;
    assert_eq!(stage.person("git status --short && gen a.txt"), "");
    stage.call("A", said.rsplit_once("run: ").unwrap().1);
    assert_eq!(stage.read("an hour's work"), "precious\n");
    assert_eq!(stage.uncommitted(), json!([[1, ["an hour's work"]]]));
    assert_ne!(stage.read("a.txt"), numbers(&[]));
}

#[test]
fn the_persons_undo_is_their_own_though_an_agents_waits_at_a_prompt() {
    let stage = Stage::working("");
    stage.call("A", "gen new");
    let _waiting = stage.begin(stage.line("A", "workgate undo 1"));
    assert!(
        stage
            .person("workgate undo 1")
            .ends_with("run: workgate undo 2\n")
    );
}

#[test]
fn a_file_that_was_moved_in_from_where_nothing_is_recorded_is_left() {
    for (line, left) in [
        ("git mv src lib", "lib/local.db"),
        ("mv ../outside .", "outside"),
        ("opaque 'mv src/local.db .'", "local.db"),
    ] {
        let stage =
            Stage::working("echo /src/local.db > .gitignore && gen src/local.db ../outside");
        stage.let_files_age();
        stage.call("A", &format!("{line} && gen a.txt"));
        let ran = stage.shell_in(None, "workgate undo 1");
        assert!(
            ran.code == 1 && ran.err.contains(&format!("left {left}: moved here")),
            "{ran:?}"
        );
        assert_eq!(
            stage.person("git status --short -uall | grep -v gitignore"),
            format!("?? {left}\n")
        );
    }
}

#[test]
fn the_persons_lines_come_back_from_a_file_that_the_work_made_and_removed() {
    let stage = Stage::working("");
    stage.save("A", "notes", "template\n");
    stage.write("notes", "template\nmine\n");
    stage.call("A", "rm notes");
    stage.person("workgate undo 1");
    assert_eq!(stage.read("notes"), "mine\n");
}

#[test]
fn a_private_file_stays_private_through_a_rename_or_a_rewrite() {
    for line in [
        "mv key key.old",
        "opaque 'cat key a.txt > new; mv new key'",
        "mv key other && gen other",
    ] {
        let stage = Stage::working("seq 100 > key && chmod 600 key");
        stage.call("A", line);
        stage.person("umask 022 && workgate undo 1");
        assert_eq!(stage.permissions("key"), "600", "{line}");
    }
}

#[test]
fn a_large_new_file_is_left_and_blocks_nothing() {
    let stage = Stage::new();
    stage.work("w", "seq 999999 > large; gen a.txt");
    let ran = stage.shell_in(None, "workgate undo 1");
    assert!(
        ran.code == 1 && ran.err.contains("left large: over 4 MiB"),
        "{ran:?}"
    );
    assert_eq!(stage.person("git status --short"), "?? large\n");
}

#[test]
fn what_the_work_staged_is_unstaged_and_no_more() {
    let stage = Stage::working("gen b.txt && git add b.txt");
    stage.call("A", "git mv a.txt z.txt && gen new src/c.txt && git add -A");
    assert_eq!(
        stage.person("workgate undo 1 >&2 && git status --short"),
        "M  b.txt\n"
    );
}
