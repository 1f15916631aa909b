//! `workgate commit` takes nothing that `git add` would not, and keeps the index whole.

use crate::commit::assert_refuses;
use crate::stage::{Stage, numbers};

/// Returns the names of the files that the last commit changed, one to a line.
fn last_commit(stage: &Stage) -> String {
    stage.person("git show --format= --name-only")
}

#[test]
fn what_is_ignored_by_now_or_flagged_in_the_index_is_left_out() {
    let stage = Stage::working(
        "git update-index --skip-worktree b.txt && git update-index --assume-unchanged src/c.txt",
    );
    stage.call("A", "gen .env a.txt b.txt src/c.txt");
    stage.call("A", "echo .env > .gitignore");
    let said = stage.person("workgate commit 2>&1");
    assert!(said.contains("left out .env: ignored by now"), "{said}");
    assert!(
        said.contains("left out b.txt, src/c.txt: git is told to pass over"),
        "{said}"
    );
    assert_eq!(last_commit(&stage), ".gitignore\na.txt\n");
    assert_eq!(
        stage.person("git ls-files -v b.txt src"),
        "S b.txt\nh src/c.txt\n"
    );
}

#[test]
fn a_filter_that_came_after_the_change_applies_even_to_a_shared_file() {
    let stage = Stage::new();
    stage.work("key", "echo secret > key; sed -i s/^2$/secret/ a.txt");
    stage.work("more", "sed -i s/^9$/more/ a.txt");
    stage.person(
        "git config filter.hide.clean 'tr a-z A-Z' && echo '* filter=hide' > .gitattributes",
    );
    stage.person("workgate commit 1");
    assert_eq!(
        [stage.committed("key"), stage.committed("a.txt")],
        ["SECRET\n".into(), numbers(&[("2", "SECRET")])]
    );
}

#[test]
fn the_index_is_left_fresh_and_a_split_one_whole() {
    let stage = Stage::working(
        "git config core.splitIndex true && git config splitIndex.sharedIndexExpire now \
         && git config splitIndex.maxPercentChange 0 && git update-index --split-index",
    );
    stage.call("A", "gen a.txt");
    stage.person("workgate commit -b side && workgate commit");
    assert_eq!(
        stage.person("git diff-index --name-only HEAD && git status --short"),
        ""
    );
}

#[test]
fn it_waits_for_a_rebase_that_has_stopped() {
    let stage = Stage::working(
        "gen b.txt && git commit -qam more && GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -qi HEAD~ 2>&1",
    );
    stage.call("A", "gen a.txt");
    assert_refuses(&stage, "workgate commit", "middle of a rebase");
}

#[test]
fn a_submodule_comes_and_goes_with_its_lines_in_gitmodules() {
    let stage = Stage::new();
    stage.repository("../lib", "");
    stage.work("add", "git submodule add -q ../lib lib");
    stage.person("workgate commit 1");
    assert_eq!(last_commit(&stage), ".gitmodules\nlib\n");
    stage.work("remove", "git rm -q lib");
    assert_eq!(
        stage.person("workgate commit 2 >&2 && git status --short"),
        ""
    );
}

#[test]
fn a_file_in_a_folders_place_takes_no_removal_of_the_persons() {
    let stage = Stage::working("rm -r src b.txt");
    stage.call("A", "gen src && mkdir b.txt && gen b.txt/new");
    assert_refuses(
        &stage,
        "workgate commit",
        "src: git has src/c.txt in its way",
    );
    assert_refuses(
        &stage,
        "workgate commit",
        "b.txt/new: git has b.txt in its way",
    );
}

#[test]
fn a_file_that_is_never_read_can_be_committed_by_one_work_after_another() {
    for runner in ["opaque", "bash -c"] {
        let stage = Stage::working(
            "git config filter.hide.clean 'tr a-z A-Z' && echo 'key filter=hide' > .gitattributes",
        );
        for (work, word) in [(1, "one"), (2, "two")] {
            let line = format!("echo {word} > key; seq {work} 900000 > large");
            stage.call("A", &format!("{runner} '{line}'"));
            stage.call("A", &format!("workgate start after {word}"));
            stage.person(&format!("workgate commit {work}"));
        }
        assert_eq!(stage.committed("key"), "TWO\n");
        assert!(stage.committed("large").starts_with("2\n"));
        assert_eq!(stage.person("git status -s key large"), "");
    }
}

#[test]
fn a_file_that_goes_in_without_some_lines_is_not_said_to_be_left_out() {
    for (line, said) in [
        ("workgate undo 1", ""),
        (
            "git checkout -q a.txt",
            "workgate: left out a.txt: only the lines that the working tree no longer has\n",
        ),
    ] {
        let stage = Stage::working("");
        stage.edit("A", "a.txt", "2", "two");
        stage.person(line);
        stage.edit("A", "a.txt", "20", "twenty");
        assert_eq!(stage.shell_in(None, "workgate commit 1").err, said);
        assert_eq!(stage.committed("a.txt"), numbers(&[("20", "twenty")]));
    }
}
