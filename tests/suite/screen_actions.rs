//! What the review screen's keys do, that each can be taken back, and that agents may go on
//! meanwhile.

use crate::pty::{ESC, Pty};
use crate::stage::{Stage, numbers};
use serde_json::json;

/// The two lines that work 1 replaces in `a.txt`.
const BOTH: [(&str, &str); 2] = [("2", "two"), ("20", "twenty")];

/// Returns a stage on which work 1 is open, with two hunks in `a.txt`, and work 2 has ended, with
/// one in `b.txt`.
fn with_two_works() -> Stage {
    let stage = Stage::working("");
    stage.save("A", "a.txt", &numbers(&BOTH));
    stage.work("other", "sed -i s/^9$/nine/ b.txt");
    stage
}

/// Waits until the screen takes keys again. It ignores a key that follows at once on a change to
/// the key's target.
fn wait_until_keys_count() {
    std::thread::sleep(std::time::Duration::from_millis(1100));
}

#[test]
fn a_rejected_hunk_is_undone_and_the_agent_is_told() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    pty.keys("lJx").shows("Rejected a.txt:20.").lacks("twenty");
    assert_eq!(stage.read("a.txt"), numbers(&BOTH[..1]));
    let told = stage.call("A", "gen new");
    assert!(
        told.contains("a.txt:20") && told.contains("rejected"),
        "{told}"
    );
}

#[test]
fn a_rejection_of_a_hunk_a_file_or_a_work_is_taken_back() {
    let stage = with_two_works();
    stage.call("A", "gen new");
    let mut pty = Pty::review(&stage);
    let tree = stage.tree();
    for (keys, left) in [("lx", &BOTH[1..]), ("g]x", &[]), ("hxy", &[])] {
        pty.keys(keys);
        assert_eq!(stage.read("a.txt"), numbers(left), "{keys}");
        assert_eq!(stage.project.join("new").exists(), keys != "hxy");
        pty.keys("u").shows("Took back");
        assert_eq!(stage.tree(), tree, "{keys}");
    }
    assert_eq!(
        stage.uncommitted(),
        json!([[1, ["a.txt", "new"]], [2, ["b.txt"]]])
    );
    assert_eq!(
        stage.call("A", "gen new"),
        "",
        "what was taken back is not told"
    );
}

#[test]
fn a_rejection_leaves_what_is_committed_of_the_work() {
    let stage = with_two_works();
    stage.person("workgate commit 1 -- a.txt:2");
    Pty::review(&stage).lacks("+ two").keys("xy");
    assert_eq!(stage.read("a.txt"), numbers(&BOTH[..1]));
}

#[test]
fn a_rejection_does_not_take_the_persons_own_edit_unless_forced() {
    let stage = with_two_works();
    stage.person("sed -i s/^two$/mine/ a.txt");
    let mut pty = Pty::review(&stage);
    pty.keys("lx").shows("Here, X does that.");
    assert_eq!(stage.read("a.txt"), numbers(&[("2", "mine"), BOTH[1]]));
    pty.send(ESC).keys("X");
    assert_eq!(stage.read("a.txt"), numbers(&BOTH[1..]));
}

#[test]
fn the_persons_lines_that_a_work_removed_are_shown_and_come_back() {
    let stage = Stage::working("");
    let mine = numbers(&[("2", "mine"), ("20", "20\nmine too")]);
    stage.write("a.txt", &mine);
    stage.save("A", "a.txt", &numbers(&[("2", "two")]));
    Pty::review(&stage)
        .shows("- mine ")
        .shows("- mine too")
        .keys("xy");
    assert_eq!(stage.read("a.txt"), mine);
}

#[test]
fn a_hunk_moves_to_a_work_a_new_one_or_the_person_and_back() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    let tree = stage.tree();
    for (keys, to) in [
        ("m\r", Some("2")),
        ("mj\r--Split off\r", Some("3")),
        ("mjjj\r", None),
    ] {
        pty.keys("lgJ").keys(keys).shows("Moved from work 1");
        assert_eq!(stage.changed_lines("1"), ["-20", "+twenty"], "{keys}");
        if let Some(work) = to {
            assert_eq!(stage.changed_lines(work)[..2], ["-2", "+two"]);
        }
        pty.keys("u").shows("Took back the move.");
        assert_eq!(stage.changed_lines("1"), ["-2", "+two", "-20", "+twenty"]);
        assert_eq!(stage.changed_lines("2"), ["-9", "+nine"]);
    }
    assert_eq!(stage.json("show 3")["title"], "--Split off");
    assert_eq!(stage.tree(), tree);
}

#[test]
fn uncertain_changes_and_the_persons_are_moved_to_a_work() {
    let stage = Stage::working("");
    stage.person("workgate status && echo mine > mine && workgate status");
    stage.begin(stage.line("A", "gen a.txt")).run();
    stage.announce("A", "Stop", json!({}));
    let mut pty = Pty::review(&stage);
    pty.shows("maybe work 1")
        .keys("x")
        .shows("Press m")
        .keys("m\r")
        .lacks("Uncertain");
    pty.keys("Gm\r").lacks("Yours");
    stage.assert_files(json!({"w": ["a.txt", "mine"]}));
}

#[test]
fn a_comment_reaches_the_agent_unless_it_is_taken_back_first() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    pty.keys("lcNever mind\ru").shows("Took back the comment.");
    pty.keys("Jc")
        .send("\x1b[200~--in digits,\nplease\x1b[201~")
        .keys("\r");
    let told = stage.call("A", "gen new");
    assert!(
        told.contains("a.txt:20")
            && told.contains("--in digits, please")
            && !told.contains("Never"),
        "{told}"
    );
    pty.keys("u")
        .shows("the agent has already heard the comment");
}

#[test]
fn a_commit_is_taken_back_and_what_the_person_staged_stays() {
    let stage = with_two_works();
    stage.person("echo mine >> src/c.txt && git add src");
    let state = || stage.person("git log --all --format=%H%d; git status --short");
    let mut pty = Pty::review(&stage);
    let before = state();
    pty.keys("Cn");
    assert_eq!(state(), before);
    pty.keys("Cy").lacks("twenty");
    assert_eq!(
        stage.person("git show --format=%s --name-only"),
        "w\n\na.txt\n"
    );
    pty.keys("u").shows("Took back the commit.");
    assert_eq!(state(), before);

    pty.keys("gbtopic\r");
    assert_eq!(stage.person("git show topic:a.txt"), numbers(&BOTH));
    pty.keys("u");
    assert_eq!(state(), before);
    assert_eq!(stage.uncommitted(), json!([[1, ["a.txt"]], [2, ["b.txt"]]]));
}

#[test]
fn a_commit_that_has_been_built_on_or_pushed_stays() {
    for (line, why) in [
        ("git commit -qm later --allow-empty", "has moved on"),
        (
            "git update-ref refs/remotes/origin/main HEAD",
            "has been pushed",
        ),
    ] {
        let stage = with_two_works();
        let mut pty = Pty::review(&stage);
        pty.keys("Cy");
        let head = stage.person(&format!("{line} && git rev-parse HEAD"));
        pty.keys("u").wait_for(why);
        assert_eq!(stage.person("git rev-parse HEAD"), head);
    }
}

#[test]
fn a_step_is_restored_from_the_timeline_and_that_is_taken_back() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    let tree = stage.tree();
    pty.keys("t")
        .shows("+ nine")
        .keys("r")
        .shows("b.txt")
        .keys("y");
    assert_eq!(
        (stage.read("a.txt"), stage.read("b.txt")),
        (numbers(&BOTH), numbers(&[]))
    );
    pty.keys("u");
    assert_eq!(stage.tree(), tree);
}

#[test]
fn a_search_finds_a_line_of_a_step_that_was_never_opened_in_either_case() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "Ärger");
    stage.edit("A", "b.txt", "2", "two");
    let mut pty = Pty::review(&stage);
    pty.keys("t").shows("+ two");
    pty.keys("/ärger\r").shows("+ Ärger");
}

#[test]
fn the_editor_opens_at_the_line_and_what_it_saves_is_the_persons() {
    let stage = with_two_works();
    stage.program("edit", r#"echo "$1 $2" > ~/opened; echo mine >> "$3""#);
    let mut pty = Pty::drawn(&stage, "EDITOR='edit --wait' workgate review", (120, 24));
    pty.keys("lJe").shows("Yours");
    assert_eq!(stage.read("../opened"), "--wait +20\n");
    assert_eq!(stage.changed_lines("1"), ["-2", "+two", "-20", "+twenty"]);
}

#[test]
fn what_was_seen_is_remembered_by_content() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    pty.shows("3 hunks unseen")
        .keys(" u")
        .keys("l  ")
        .shows("You have seen all of work 1.");
    drop(pty);

    stage.edit("A", "a.txt", "10", "ten\nand more");
    stage.edit("A", "a.txt", "21", "grown");
    let mut pty = Pty::drawn(&stage, "workgate review", (80, 40));
    let mut marks = Vec::new();
    for header in pty.text().lines().filter(|line| line.contains("── +")) {
        let mark = header.rsplit('─').next().unwrap();
        marks.push(mark.trim_matches([' ', '│']).to_owned());
    }
    assert_eq!(marks, ["✓ seen", "unseen", "partly seen"]);
    pty.keys("l").shows("▶── +2 -1");
}

#[test]
fn it_follows_an_agent_and_keeps_the_persons_place() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    pty.keys("lJjjjjj").shows("▶ 20 + twenty");
    stage.edit("A", "a.txt", "10", "ten\nand more");
    pty.wait_for("▶ 21 + twenty").keys("x");
    assert_eq!(
        stage.read("a.txt"),
        numbers(&[BOTH[0], ("10", "ten\nand more")])
    );
}

#[test]
fn it_never_acts_on_a_hunk_that_has_changed_since_it_was_drawn() {
    let stage = with_two_works();
    let mut pty = Pty::review(&stage);
    pty.keys("lm");
    stage.edit("A", "a.txt", "two", "deux");
    pty.keys("\r")
        .shows("That has just changed")
        .shows("+ deux");
    assert_eq!(stage.changed_lines("2"), ["-9", "+nine"]);
    wait_until_keys_count();

    pty.keys("hC");
    stage.edit("A", "a.txt", "10", "unread");
    pty.keys("y").shows("That has just changed");
    assert_eq!(stage.person("git log --format=%s"), "first\n");
}

#[test]
fn a_command_refuses_what_changed_after_the_screen_last_looked() {
    let stage = with_two_works();
    stage.edit("A", "a.txt", "two", "deux");
    let tree = stage.tree();
    for command in ["undo 1", "commit 1", "move 1 2", "restore --before 1"] {
        let ran = stage.shell_in(None, &format!("workgate {command} --as-shown 2 -- a.txt"));
        assert!(
            ran.code == 1 && ran.err.contains("a.txt has just changed"),
            "{command}: {ran:?}"
        );
    }
    assert_eq!(stage.tree(), tree);
    stage.person("workgate undo 2 --as-shown 2");
}
