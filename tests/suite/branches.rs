//! `workgate commit -b`: one task out of a shared checkout, as a branch.

use crate::commit::assert_refuses;
use crate::stage::{Stage, numbers};
use serde_json::json;

/// Returns a text that changes with HEAD, its reflog, the index, a working file or a name in
/// `.git`.
fn repository_state(stage: &Stage) -> String {
    stage.person("git status --porcelain=v2 --branch && git reflog && ls .git") + &stage.tree()
}

#[test]
fn the_work_goes_to_the_branch_and_nothing_else_moves() {
    let stage = Stage::sharing_a_file();
    stage.call("B", "workgate end");
    stage.git_hook("commit-msg", "git branch --show-current >> \"$1\"");
    let before = repository_state(&stage);
    stage.person("workgate commit 2 -b fix/bottom");
    assert_eq!(repository_state(&stage), before);
    assert_eq!(
        stage.person("git show fix/bottom:a.txt"),
        numbers(&[("7", "seven")])
    );
    assert!(
        stage
            .person("git log --format=%B HEAD..fix/bottom")
            .contains("fix/bottom")
    );

    let tip = stage.person("git rev-parse fix/bottom");
    assert_eq!(stage.each("commits")["bottom"], json!([tip.trim()]));
    assert_eq!(stage.each("standing")["bottom"], "uncommitted");
    assert_eq!(
        stage.json("status")["uncommitted"][1]["branch"],
        "fix/bottom"
    );
    assert_refuses(
        &stage,
        "workgate commit 2 -b fix/bottom",
        "nothing to commit",
    );
    assert_refuses(
        &stage,
        "workgate commit --all",
        "left out work 2, which is on fix/bottom",
    );

    stage.edit("A", "a.txt", "20", "twenty");
    stage.person("workgate commit 1 -b fix/bottom");
    assert_eq!(
        stage.person("git show fix/bottom:a.txt"),
        stage.read("a.txt")
    );
}

#[test]
fn it_can_start_from_upstream_unless_that_has_changed_the_same_lines() {
    let stage = Stage::new();
    stage.person("git switch -qc up && sed -i '1d; s/^9$/up/' a.txt && git commit -qam up && git switch -q -");
    stage.work("fits", "sed -i s/^10$/ten/ a.txt");
    stage.work("clashes", "sed -i s/^9$/nine/ a.txt");
    stage.person("workgate commit 1 -b one --onto up");
    assert_eq!(
        stage.person("git show one:a.txt"),
        numbers(&[("9", "up"), ("10", "ten")])[2..]
    );
    assert_refuses(
        &stage,
        "workgate commit 2 -b two --onto up",
        "a.txt:9: the work found these lines otherwise",
    );
}

#[test]
fn a_commit_that_fails_leaves_no_branch() {
    let stage = Stage::sharing_a_file();
    stage.git_hook("pre-commit", "false");
    let current = stage.person("git branch --show-current");
    for (options, said) in [
        ("new", "git commit failed"),
        (current.trim(), "is checked out"),
        ("'a b'", "no name for a branch"),
        ("new --onto none", "git knows no commit none"),
    ] {
        assert_refuses(&stage, &format!("workgate commit 1 -b {options}"), said);
        assert_eq!(
            stage.person("git branch --format='%(refname:short)'"),
            current
        );
    }
}
