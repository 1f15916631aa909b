//! What git moves is nobody's. What a call commits, stashes or discards is its work's.

use crate::stage::Stage;
use serde_json::json;

/// A script after which the branch `other` has changed `b.txt` and added `theirs`, and main has
/// changed `src/c.txt`.
const DIVERGED: &str = "git switch -qc other && sed -i 1s/.*/theirs/ b.txt && gen theirs \
    && git add -A && git commit -qm other && git switch -q main \
    && gen src/c.txt && git commit -qam main && git remote add origin .";
/// A script in which both branches go on to change `b.txt` so that it conflicts, and `a.txt` so
/// that git can merge it.
const CONFLICTING: &str = "git switch -q other && gen a.txt && git commit -qam more \
    && git switch -q main && sed -i 1s/.*/ours/ a.txt b.txt && git commit -qam ours";

/// Returns a stage with work open, after the person has run [`DIVERGED`] and `then`.
fn diverged(then: &str) -> Stage {
    Stage::working(&format!("{DIVERGED} && {then}"))
}

#[test]
fn what_a_pull_brings_is_nobodys_and_raises_no_alarm() {
    let stage = diverged("mkdir .workgate && echo 'protect = [\"b.txt\"]' > .workgate/config.toml");
    stage.save("A", "a.txt", "fixed\n");
    let line = "git commit -qam fix && git pull -q --rebase origin other";
    assert_eq!(stage.call("A", line), "");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn a_pull_with_autostash_leaves_the_persons_changes_theirs() {
    let stage = diverged("gen a.txt");
    stage.call("A", "git pull -q --rebase --autostash origin other");
    stage.assert_files(json!({"w": []}));
}

#[test]
fn a_pull_with_autostash_into_a_dirty_file_is_not_certainly_the_works() {
    let stage = diverged("gen b.txt");
    stage.call("A", "git pull -q --rebase --autostash origin other");
    assert_eq!(stage.each("files"), json!({"w": []}));
}

#[test]
fn a_visit_to_another_branch_changes_nothing() {
    let stage = diverged("gen a.txt");
    stage.call("A", "git stash -q");
    stage.assert_files(json!({"w": ["a.txt"]}));
    for line in ["git switch other", "git switch main", "git stash pop"] {
        stage.call("A", line);
    }
    stage.assert_files(json!({"w": []}));
}

#[test]
fn what_a_line_commits_and_then_leaves_behind_is_still_its_works() {
    let stage = diverged("true");
    stage.call("A", "gen a.txt && git commit -qam fix && git switch other");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn a_cherry_pick_and_a_revert_are_the_works_own_changes() {
    let stage = diverged("true");
    stage.call("A", "git cherry-pick other");
    stage.call("A", "workgate start back && git revert --no-edit HEAD~");
    stage.assert_files(json!({"w": ["b.txt", "theirs"], "back": ["src/c.txt"]}));
}

#[test]
fn rewriting_commits_takes_no_credit_for_what_they_hold() {
    let stage = diverged("gen b.txt && git commit -qam more && gen staged && git add staged");
    stage.call("A", "gen a.txt && git commit -qa --amend -m amended");
    stage.assert_files(json!({"w": ["a.txt"]}));
    stage.call("A", "git reset --soft HEAD~2 && git commit -qm squashed");
    stage.call("A", "git reset -q HEAD~");
    stage.call("A", "git add -A && git commit -qm again");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn a_hard_reset_files_only_the_uncommitted_changes_that_it_discards() {
    let stage = diverged("gen a.txt");
    stage.insist("A", "git reset -q --hard other");
    stage.assert_files(json!({"w": ["a.txt"]}));
}

#[test]
fn a_squashed_merge_is_the_works_and_a_true_one_is_not() {
    let stage = diverged("git branch before");
    stage.call("A", "git merge -q --no-edit other && git switch -q before");
    stage.call("A", "workgate start squash");
    stage.call("A", "git merge -q --squash other && git commit -qm all");
    stage.assert_files(json!({"w": [], "squash": ["b.txt", "theirs"]}));
}

#[test]
fn of_a_merge_with_conflicts_only_the_resolution_is_the_works() {
    let stage = diverged(CONFLICTING);
    assert!(stage.attempt("A", "git merge other").has_failed);
    stage.call("A", "git merge --abort");
    stage.assert_files(json!({"w": []}));

    assert!(stage.attempt("A", "git merge other").has_failed);
    stage.save("A", "b.txt", "resolved\n");
    stage.call("A", "git commit -qam merged");
    stage.assert_files(json!({"w": ["b.txt"]}));
}

#[test]
fn what_git_merged_cleanly_in_a_file_with_a_conflict_is_not_the_works() {
    let stage = Stage::working(
        "git switch -qc up && sed -i 's/^2$/theirs/; s/^25$/teammate/' a.txt && git commit -qam up \
         && git switch -q - && sed -i 's/^2$/ours/' a.txt && git commit -qam ours",
    );
    assert!(stage.attempt("A", "git merge up").has_failed);
    stage.call("A", "sed -i '/^[<=>]/d' a.txt");
    stage.call("A", "git commit -qam merged");
    let diff = stage.person("workgate diff 1");
    assert!(
        diff.contains("\n-=======") && !diff.contains("teammate"),
        "{diff}"
    );
    stage.person("workgate undo 1 && grep -q teammate a.txt");
}

#[test]
fn of_a_rebase_with_conflicts_only_the_resolution_is_the_works() {
    let stage = diverged(CONFLICTING);
    assert!(stage.attempt("A", "git rebase other").has_failed);
    stage.assert_files(json!({"w": []}));
    stage.call("A", "git rebase --abort");
    stage.assert_files(json!({"w": []}));

    assert!(stage.attempt("A", "git rebase other").has_failed);
    stage.save("A", "b.txt", "resolved\n");
    stage.call("A", "git add -A && GIT_EDITOR=true git rebase --continue");
    stage.assert_files(json!({"w": ["b.txt"]}));
}

#[test]
fn files_that_are_never_read_are_still_nobodys_when_git_moves_them() {
    let stage = Stage::working(
        "echo '*.psd filter=lfs' > .gitattributes && git add -A && git commit -qm rules \
         && git switch -qc other && truncate -s 5M big && gen art.psd \
         && git add -A && git commit -qm big && git switch -q main",
    );
    stage.call("A", "git switch -q other");
    stage.assert_files(json!({"w": []}));
    stage.call("A", "gen big art.psd");
    stage.call("A", "git commit -qam more && workgate start back");
    stage.call("A", "git switch -q --detach HEAD~");
    stage.call("A", "git switch -q main");
    stage.assert_files(json!({"w": ["art.psd", "big"], "back": []}));
}

#[test]
fn narrowing_or_widening_a_sparse_checkout_changes_no_file() {
    let stage = Stage::working(
        "mkdir docs web && gen docs/d web/w && git add -A && git commit -qm more \
         && git sparse-checkout set src",
    );
    for line in ["add docs", "set docs", "disable"] {
        stage.call("A", &format!("git sparse-checkout {line}"));
        stage.assert_files(json!({"w": []}));
    }
    stage.call("A", "opaque 'rm web/w docs/d'");
    stage.call("A", "git checkout -q -- web/w");
    stage.assert_files(json!({"w": ["docs/d"]}));
}

#[test]
fn what_git_fills_a_submodule_with_is_nobodys() {
    let stage = Stage::new();
    stage.repository("../lib", "");
    stage.person(
        "git submodule add -q ../lib lib && git commit -qm lib && git submodule deinit -q lib \
         && cd ../lib && gen b.txt && git commit -qam newer",
    );
    stage.start("A", "w");
    for line in ["update --init", "update --remote", "update", "deinit lib"] {
        stage.call("A", &format!("git submodule {line}"));
        assert_eq!(stage.each("files"), json!({"w": []}), "{line}");
    }
    stage.call("A", "git submodule update --init");
    stage.call("A", "gen lib/a.txt");
    stage.assert_files(json!({"w": ["lib/a.txt"]}));
    let found = stage.person("cd lib && workgate log a.txt --json");
    assert!(found.contains("lib/a.txt"), "{found}");
}

#[test]
fn a_nested_clone_is_new_to_the_project_but_what_it_pulls_is_nobodys() {
    let stage = Stage::working("");
    stage.repository("../lib", "");
    stage.call("A", "git clone -q ../lib lib && workgate start next");
    stage.person("cd ../lib && gen b.txt && git commit -qam newer");
    stage.call("A", "git -C lib pull -q && gen lib/a.txt");
    let cloned = ["lib/a.txt", "lib/b.txt", "lib/src/c.txt"];
    stage.assert_files(json!({"w": cloned, "next": ["lib/a.txt"]}));
}

#[test]
fn a_submodule_that_goes_with_its_branch_and_comes_back_is_nobodys() {
    let stage = Stage::new();
    stage.repository("../lib", "");
    stage.person(
        "git branch plain && git submodule add -q ../lib lib && cd lib && gen a.txt \
         && GIT_COMMITTER_DATE='2020-01-01 12:00' git commit -qam old \
         && cd .. && git commit -qam lib",
    );
    stage.start("A", "w");
    for branch in ["plain", "main"] {
        stage.call("A", &format!("git switch --recurse-submodules {branch}"));
        stage.assert_files(json!({"w": []}));
    }
    stage.call("A", "git rm -q lib && git commit -qm gone");
    let removed = [".gitmodules", "lib/a.txt", "lib/b.txt", "lib/src/c.txt"];
    stage.assert_files(json!({"w": removed}));
}

#[test]
fn commits_that_leave_a_file_as_it_was_do_not_change_it() {
    let stage = diverged("true");
    for line in [
        "git cherry-pick other && git revert --no-edit HEAD",
        "git update-index --chmod=+x b.txt && git commit -qm executable",
        "git rm -q --cached a.txt && git commit -qm untracked",
    ] {
        stage.call("A", line);
        assert_eq!(stage.each("files"), json!({"w": []}), "{line}");
    }
}
