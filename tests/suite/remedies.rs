//! No dead ends: a refusal names what is in the way, and the command that it prints does work.

use crate::stage::{Stage, numbers};

/// Asserts that a line is refused with `said` and changes nothing, and then runs the command that
/// the refusal ends with.
#[track_caller]
fn follow(stage: &Stage, line: &str, said: &str) {
    let before = stage.checkout_state();
    let ran = stage.shell_in(None, line);
    assert!(ran.code == 1 && ran.err.contains(said), "{ran:?}");
    assert_eq!(stage.checkout_state(), before);

    let (_, remedy) = ran.err.rsplit_once("run: ").unwrap();
    let folder = line.split_once("workgate").unwrap().0;
    stage.person(&format!("{folder}{remedy}"));
}

/// Returns a stage on which works 1, 3 and 4 each rewrite one line in turn, and work 2 stands
/// apart.
fn three_deep() -> Stage {
    let stage = Stage::new();
    stage.work("first", "sed -i s/^2$/v1/ a.txt");
    stage.work("apart", "sed -i s/^20$/apart/ a.txt");
    stage.work("second", "sed -i s/v1/v2/ a.txt");
    stage.work("third", "sed -i s/v2/v3/ a.txt");
    stage
}

#[test]
fn a_commit_is_sent_to_all_that_it_builds_on() {
    for options in ["", "-b side"] {
        let stage = three_deep();
        follow(
            &stage,
            &format!("workgate commit 4 {options}"),
            "a.txt:2: it builds on work 3 \"second\"",
        );
        assert_eq!(
            stage.person("git log --all --topo-order --format=%s HEAD"),
            "third\nsecond\nfirst\nfirst\n"
        );
    }
}

#[test]
fn an_undo_is_sent_to_all_that_builds_on_it_and_past_the_person() {
    let stage = three_deep();
    stage.person("sed -i s/v3/mine/ a.txt");
    follow(
        &stage,
        "workgate undo 1",
        "a.txt:2: work 3 \"second\" has built on it",
    );
    assert_eq!(stage.read("a.txt"), numbers(&[("20", "apart")]));
    stage.person("workgate undo 5");
    assert_eq!(
        stage.read("a.txt"),
        numbers(&[("2", "mine"), ("20", "apart")])
    );
}

#[test]
fn works_that_build_on_each_other_go_in_one_commit() {
    let stage = Stage::sharing_a_file();
    stage.edit("B", "a.txt", "two", "zwei");
    stage.edit("A", "a.txt", "seven", "sept");
    follow(&stage, "workgate commit 1", "it builds on work 2");
    assert_eq!(
        stage.person("git log -1 --format=%s && git status --short"),
        "top; bottom\n"
    );
}

#[test]
fn a_work_that_only_removes_anothers_lines_builds_on_it() {
    let stage = Stage::new();
    stage.work("add", "sed -i '2s/$/\\\nhelper/; s/^20$/feature/' a.txt");
    stage.work("tidy", "sed -i /helper/d a.txt");
    follow(&stage, "workgate commit 2", "it builds on work 1");
    assert_eq!(
        stage.person("git log --format=%s && git status --short"),
        "tidy\nadd\nfirst\n"
    );
}

#[test]
fn what_no_work_can_settle_is_left_to_git_from_any_folder_and_with_any_name() {
    let stage = Stage::working("echo mine > \"it's new\"");
    stage.call(
        "A",
        "echo over > \"it's new\" && seq 999999 > large && gen a.txt",
    );
    stage.person("gen large");
    follow(&stage, "cd src && workgate commit 1", "large: over 4 MiB");
    assert_eq!(
        stage.person("workgate commit 1 >&2 && git status --short"),
        ""
    );
}

#[test]
fn what_is_in_a_files_way_is_moved_aside() {
    let stage = Stage::new();
    stage.work("w", "rm b.txt");
    stage.person("mkdir b.txt && gen b.txt/mine");
    follow(&stage, "workgate undo 1", "b.txt/mine is in its way");
    stage.person("workgate undo 1 && test -f b.txt && test -f b.txt.aside/mine");
}

#[test]
fn a_submodule_is_brought_back_by_git() {
    let stage = Stage::new();
    stage.repository("../lib", "");
    stage.person("git submodule add -q ../lib lib && git commit -qm lib");
    stage.work("w", "git rm -q lib");
    follow(&stage, "workgate undo 1", "it belongs in the submodule lib");
    assert_eq!(
        stage.person("git status --short && ls -A lib"),
        ".git\na.txt\nb.txt\nsrc\n"
    );
}
