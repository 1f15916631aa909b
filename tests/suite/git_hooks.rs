//! `workgate commit`, and what git's hooks do meanwhile.

use crate::commit::assert_refuses;
use crate::stage::{Stage, numbers};
use serde_json::json;

const TRIM: &str = "sed -i 's/ *$//' a.txt";

/// Returns a stage on which works 1 and 2 and the person each have a line in `a.txt` that ends in
/// spaces.
fn untidy() -> Stage {
    let stage = Stage::new();
    stage.work("own", "sed -i 's/^2$/own  /' a.txt");
    stage.work("other", "sed -i 's/^9$/other  /' a.txt");
    stage.person("sed -i 's/^20$/mine  /' a.txt && gen b.txt");
    stage
}

#[test]
fn a_git_hook_sees_only_the_work_and_its_refusal_leaves_all_as_it_was() {
    let stage = Stage::working("gen b.txt && git add b.txt");
    stage.call("A", "gen a.txt new announced && git add -N announced");
    stage.git_hook("pre-commit", "git diff --cached --name-only; false");
    let said = "a.txt\nannounced\nnew\nworkgate: git commit failed, so nothing was committed";
    assert_refuses(&stage, "workgate commit", said);
}

#[test]
fn the_index_follows_what_a_git_hook_changes() {
    let stage = Stage::working("");
    stage.call("A", "gen a.txt");
    stage.git_hook("pre-commit", "gen a.txt b.txt && git add -u");
    let said = stage.person("workgate commit 2>&1");
    assert!(said.contains("a git hook changed"), "{said}");
    assert_eq!(stage.person("git status --short"), "");
}

#[test]
fn a_kill_leaves_the_work_staged_and_it_can_be_committed_again() {
    let stage = Stage::sharing_a_file();
    stage.git_hook("pre-commit", "rm $0; kill -9 $(cat ~/pid) $PPID");
    let ran = stage.shell_in(
        None,
        "sh -c 'echo $$ > ~/pid; exec workgate commit 2'; exit $?",
    );
    assert_eq!(ran.code, 137);
    assert_eq!(stage.person("git show :a.txt"), numbers(&[("7", "seven")]));
    stage.person("workgate commit 2");
    assert_eq!(stage.committed("a.txt"), numbers(&[("7", "seven")]));
}

#[test]
fn two_commits_at_once_take_turns() {
    let stage = Stage::sharing_a_file();
    stage.git_hook("pre-commit", "sleep 0.2");
    stage.person("workgate commit 1 & workgate commit 2 && wait $!");
    assert_eq!(stage.person("git status --short"), "");
    assert_eq!(stage.person("git rev-list --count HEAD"), "3\n");
}

#[test]
fn a_hook_that_stages_whole_files_brings_its_fixes_in_and_nobody_elses_lines() {
    let stage = untidy();
    stage.git_hook("pre-commit", &format!("{TRIM} && git add -u"));
    let said = stage.person("workgate commit 1 2>&1");
    assert!(
        said.contains("left out what a git hook staged of others' changes in a.txt, b.txt"),
        "{said}"
    );
    assert_eq!(stage.committed("a.txt"), numbers(&[("2", "own")]));
    assert_eq!(
        stage.person("git show --format= --name-only && git status --short"),
        "a.txt\n M a.txt\n M b.txt\n"
    );
    assert_eq!(
        stage.each("standing"),
        json!({"own": "committed", "other": "uncommitted"})
    );
    stage.person("workgate commit 2");
    assert_eq!(
        stage.committed("a.txt"),
        numbers(&[("2", "own"), ("9", "other")])
    );
    assert_eq!(stage.json("blame a.txt")[1]["work"], 1);
}

#[test]
fn a_hook_that_fixes_and_fails_is_got_past() {
    let stage = untidy();
    stage.git_hook(
        "pre-commit",
        &format!("git show :a.txt | grep -q ' $' || exit 0; {TRIM}; exit 1"),
    );
    stage.person("workgate commit 1");
    assert_eq!(stage.committed("a.txt"), numbers(&[("2", "own")]));
}

#[test]
fn a_hook_that_fixes_only_what_is_staged_keeps_its_fix() {
    let stage = untidy();
    let fixed = "$(git show :a.txt | sed 's/ *$//' | git hash-object -w --stdin)";
    stage.git_hook(
        "pre-commit",
        &format!("git update-index --cacheinfo 100644,{fixed},a.txt"),
    );
    stage.person("workgate commit 1");
    assert_eq!(stage.committed("a.txt"), numbers(&[("2", "own")]));
}

#[test]
fn no_verify_skips_the_hooks() {
    let stage = untidy();
    stage.git_hook("commit-msg", "false");
    assert_refuses(&stage, "workgate commit 1", "git commit failed");
    stage.person("workgate commit 1 --no-verify");
}

#[test]
fn a_hooks_passing_stash_is_nobodys_change() {
    for line in ["git commit -m x", "workgate end && workgate commit"] {
        let stage = Stage::working("");
        stage.start("B", "other");
        stage.start("C", "tests");
        stage.edit("B", "b.txt", "29", "bottom");
        let commit = stage.begin(stage.line("A", line));
        stage.shell_in(Some("A"), "workgate end");
        stage.person("git diff > ../patch && git checkout -q -- .");
        let tests = stage.begin(stage.line("C", "check"));
        stage.person("git apply ../patch");
        commit.finish();
        tests.finish();
        stage.assert_files(serde_json::json!({"w": [], "other": ["b.txt"], "tests": []}));
        assert_eq!(stage.changed_lines("2"), ["-29", "+bottom"]);
        stage.person("workgate undo 2 && git diff --exit-code");
    }
}
