//! `workgate commit`.

use crate::stage::{Stage, numbers};
use serde_json::json;

/// Asserts that a line fails with `said` in its error, and leaves HEAD, the index and the files as
/// they were.
#[track_caller]
pub fn assert_refuses(stage: &Stage, line: &str, said: &str) {
    let before = stage.checkout_state();
    let ran = stage.shell_in(None, line);
    assert!(ran.code == 1 && ran.err.contains(said), "{ran:?}");
    assert_eq!(stage.checkout_state(), before);
}

#[test]
fn each_work_is_committed_alone_from_a_shared_file() {
    let stage = Stage::sharing_a_file();
    stage.person("sed -i s/^20$/mine/ a.txt && gen b.txt && git add b.txt");
    let all = stage.tree();
    let said = stage.person("workgate commit 2");
    let hash = &stage.person("git rev-parse HEAD")[..10];
    assert_eq!(
        said,
        format!("Committed work 2 as {hash}, 1 file: bottom\n")
    );
    assert_eq!(stage.committed("a.txt"), numbers(&[("7", "seven")]));
    stage.person("workgate commit 1");
    let both = numbers(&[("2", "two"), ("4", "four"), ("7", "seven")]);
    assert_eq!(stage.committed("a.txt"), both);
    assert_eq!(stage.person("git status --short"), " M a.txt\nM  b.txt\n");
    assert_eq!(stage.tree(), all);
    assert_refuses(&stage, "workgate commit 1", "work 1 has nothing to commit");
}

#[test]
fn the_message_is_the_title_the_outcome_and_the_notes() {
    let stage = Stage::new();
    stage.start("A", "'#12 $(fix) it'");
    stage.call(
        "A",
        "gen a.txt && workgate note $'why\\n# not' && workgate note two",
    );
    stage.call("A", "workgate end Fixed && workgate commit");
    let message = || stage.person("git log -1 --format=%B");
    assert_eq!(
        message(),
        "#12 $(fix) it\n\nFixed\n\n- why\n  # not\n- two\n\n"
    );
    stage.call("A", "workgate resume 1 && gen b.txt");
    stage.call("A", "workgate commit -m Own -m '- words'");
    assert_eq!(message(), "Own\n\n- words\n\n");
}

#[test]
fn every_kind_of_change_is_committed() {
    let stage = Stage::with_every_kind_of_change();
    stage.person("workgate commit");
    assert_eq!(stage.person("git rev-parse HEAD^{tree}"), stage.tree());
    assert_eq!(stage.person("git status --short"), "");
}

#[test]
fn what_else_is_staged_in_the_same_file_stays_staged() {
    let stage = Stage::working("sed -i s/^20$/mine/ a.txt && git add a.txt");
    stage.edit("A", "a.txt", "2", "two");
    stage.person("git add a.txt");
    stage.edit("A", "a.txt", "two", "deux");
    stage.person("gen a.txt && workgate commit");
    assert_eq!(stage.committed("a.txt"), numbers(&[("2", "deux")]));
    let staged = numbers(&[("2", "deux"), ("20", "mine")]);
    assert_eq!(stage.person("git show :a.txt"), staged);
}

#[test]
fn only_what_is_left_is_committed_after_an_earlier_commit_and_a_pull() {
    let stage = Stage::sharing_a_file();
    stage.person("workgate commit 1 && git stash -q && sed -i s/^25$/up/ a.txt");
    stage.person("git commit -qam upstream && git stash pop -q");
    stage.edit("A", "a.txt", "two", "2");
    stage.edit("A", "a.txt", "four", "vier");
    stage.person("workgate commit 1");
    let expected = numbers(&[("4", "vier"), ("25", "up")]);
    assert_eq!(stage.committed("a.txt"), expected);
}

#[test]
fn work_that_builds_on_uncommitted_work_waits_for_it() {
    let stage = Stage::sharing_a_file();
    stage.edit("B", "a.txt", "two", "zwei");
    assert_refuses(
        &stage,
        "workgate commit 2",
        "a.txt:2: it builds on work 1 \"top\"",
    );
    stage.person("workgate commit 1 && workgate commit 2");
    assert_eq!(stage.person("git status --short"), "");
}

#[test]
fn a_staged_change_to_the_same_lines_is_not_overwritten() {
    let stage = Stage::working("sed -i s/^2$/staged/ a.txt && git add a.txt && seq 30 > a.txt");
    stage.edit("A", "a.txt", "2", "two");
    assert_refuses(
        &stage,
        "workgate commit",
        "a.txt: a staged change conflicts",
    );
}

#[test]
fn a_change_that_was_discarded_is_left_out() {
    let stage = Stage::working("");
    stage.call("A", "sed -i s/^2$/two/ a.txt b.txt");
    stage.person("git checkout a.txt && gen a.txt");
    let said = stage.person("workgate commit 2>&1");
    assert!(
        said.contains("left out a.txt: the working tree no longer"),
        "{said}"
    );
    assert_eq!(stage.person("git show --format= --name-only"), "b.txt\n");
}

#[test]
fn it_does_not_conclude_a_merge() {
    let stage = Stage::working(
        "git switch -qc side && gen b.txt && git commit -qam side && git switch -q - \
         && git merge -q --no-ff --no-commit side",
    );
    stage.call("A", "gen a.txt");
    assert_refuses(&stage, "workgate commit", "middle of a merge");
}

#[test]
fn it_passes_the_gate_for_the_sessions_own_work_only() {
    let stage = Stage::sharing_a_file();
    stage.call("A", "workgate end");
    for line in [
        "workgate commit 2",
        "workgate commit $N",
        "workgate commit --session B",
    ] {
        assert!(stage.is_refused(stage.line("A", line)), "{line}");
    }
    assert!(stage.is_refused(stage.line("C", "workgate commit")));
    stage.call("A", "workgate commit");
    assert_eq!(stage.person("git log -1 --format=%s"), "top\n");
    stage.assert_files(json!({"top": ["a.txt"], "bottom": ["a.txt"]}));
}

#[test]
fn it_takes_in_what_its_own_line_has_just_changed() {
    let stage = Stage::working("");
    stage.call("A", "gen a.txt && workgate commit && gen b.txt");
    assert_eq!(stage.person("git status --short"), " M b.txt\n");
    stage.assert_files(json!({"w": ["a.txt", "b.txt"]}));
}

#[test]
fn large_filtered_and_crlf_files_are_committed_as_git_would() {
    let stage = Stage::working(
        r"git config filter.upper.clean 'tr a-z A-Z' && git config core.autocrlf true
          echo '*.up filter=upper' > .gitattributes && git add -A && git commit -qm rules
          rm a.txt && git checkout -q a.txt",
    );
    stage.call(
        "A",
        r"seq 999999 > large && echo text > f.up && sed -i $'s/^2\r/two\r/' a.txt",
    );
    stage.person("workgate commit");
    assert_eq!(stage.person("git rev-parse HEAD^{tree}"), stage.tree());
    assert_eq!(stage.committed("f.up"), "TEXT\n");
    assert_eq!(stage.committed("a.txt"), numbers(&[("2", "two")]));
}

#[test]
fn a_large_file_that_another_changed_too_cannot_be_told_apart() {
    let stage = Stage::working("");
    stage.call("A", "seq 999999 > large");
    stage.person("gen large");
    assert_refuses(&stage, "workgate commit", "large: over 4 MiB");
}

#[test]
fn it_makes_a_first_commit_and_one_in_each_repository() {
    let stage = Stage::working("rm -rf .git && git init -q");
    stage.repository("inner", "");
    stage.call("A", "gen new inner/a.txt");
    let said = stage.person("workgate commit 2>&1");
    assert!(
        said.contains("left out inner/a.txt: in the repository"),
        "{said}"
    );
    assert_eq!(stage.person("git ls-tree -r --name-only HEAD"), "new\n");
    assert_eq!(
        stage.person("cd inner && workgate commit >&2 && git status --short"),
        ""
    );
}

#[test]
fn it_commits_in_the_works_own_worktree_and_from_a_subfolder_project() {
    let mut stage = Stage::new();
    stage.person("git worktree add -q ../side && mkdir src/.workgate ../side/src/.workgate");
    stage.enter("../side/src");
    stage.start("A", "w");
    stage.call("A", "gen c.txt");
    stage.enter("../../project/src");
    assert!(stage.person("workgate commit").ends_with("/home/side\n"));
    assert_eq!(
        stage.person("git diff --name-only HEAD side"),
        "src/c.txt\n"
    );
}

#[test]
fn outside_git_it_says_so() {
    let stage = Stage::working("rm -rf .git");
    stage.call("A", "gen a.txt");
    let ran = stage.shell_in(None, "workgate commit");
    assert!(
        ran.code == 1 && ran.err.contains("not in a git repository"),
        "{ran:?}"
    );
}

#[test]
fn a_new_line_keeps_its_place_though_another_work_has_removed_its_neighbour() {
    let stage = Stage::working("");
    stage.start("B", "other");
    stage.edit("A", "a.txt", "25", "25\nnew");
    stage.call("B", "sed -i /^26$/d a.txt");
    stage.edit("A", "a.txt", "8", "eight");
    stage.person("workgate commit 1");
    let expected = numbers(&[("8", "eight"), ("25", "25\nnew")]);
    assert_eq!(stage.person("git show HEAD:a.txt"), expected);
}

#[test]
fn with_no_number_it_takes_the_latest_work_and_names_no_session() {
    let stage = Stage::sharing_a_file();
    stage.call("A", "workgate end");
    stage.call("B", "workgate end");
    stage.announce("B", "SessionEnd", json!({}));
    let ran = stage.shell_in(None, "workgate commit");
    assert!(ran.out.starts_with("Committed work 2"), "{ran:?}");
    assert_eq!(ran.err, "");
}

#[test]
fn a_work_counts_as_committed_though_an_earlier_one_changed_the_next_line() {
    let stage = Stage::new();
    stage.start("A", "first");
    stage.start("B", "second");
    stage.edit("A", "a.txt", "2", "two");
    stage.edit("B", "a.txt", "3", "three");
    stage.person("workgate commit 2");
    assert_eq!(stage.committed("a.txt"), numbers(&[("3", "three")]));
    assert_eq!(stage.uncommitted(), json!([[1, ["a.txt"]]]));
    assert_refuses(&stage, "workgate commit 2", "work 2 has nothing to commit");
    let head = stage.person("git rev-parse HEAD");
    assert_eq!(
        stage.each("commits"),
        json!({"first": [], "second": [head.trim()]})
    );

    stage.person("workgate commit 1");
    assert_eq!(stage.person("git status --short"), "");
}

#[test]
fn several_works_are_committed_one_by_one_in_an_order_that_works() {
    let stage = Stage::new();
    stage.start("top", "top");
    stage.work("base", "sed -i s/^2$/v1/ a.txt");
    stage.edit("top", "a.txt", "v1", "v2");
    let plan =
        "Would commit work 2, 1 file: base\n  a.txt\nWould commit work 1, 1 file: top\n  a.txt\n";
    assert_eq!(stage.person("workgate commit 1 2 --dry-run"), plan);
    assert_refuses(
        &stage,
        "workgate commit 1 2 -m both",
        "-m is for one commit",
    );
    stage.person("workgate commit 1 2");
    assert_eq!(
        stage.person("git log --format=%s && git status --short"),
        "top\nbase\nfirst\n"
    );
}

#[test]
fn all_leaves_out_open_work_and_commits_the_rest_even_if_some_cannot_be() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "half");
    stage.work("above", "sed -i s/half/whole/ a.txt");
    stage.work("apart", "gen b.txt");
    let ran = stage.shell_in(None, "gen src/c.txt && workgate commit --all");
    assert!(
        ran.code == 1 && ran.err.contains("left out work 1, which is open"),
        "{ran:?}"
    );
    assert!(
        ran.err
            .contains("work 2 cannot be committed alone, and is left"),
        "{ran:?}"
    );
    assert_eq!(
        stage.person("git log --format=%s && git status --short"),
        "apart\nfirst\n M a.txt\n M src/c.txt\n"
    );
}

#[test]
fn a_place_takes_one_hunk_and_the_rest_can_follow() {
    let stage = Stage::new();
    stage.work(
        "w",
        "sed -i '2s/$/\\\nnew/; 15d; s/^28$/bottom/' a.txt; gen b.txt",
    );
    assert_refuses(&stage, "workgate commit 1 -- a.txt:9", "nothing to commit");
    stage.person("workgate commit 1 -- a.txt:28");
    assert_eq!(stage.committed("a.txt"), numbers(&[("28", "bottom")]));
    assert_eq!(stage.each("standing")["w"], "partly");
    stage.person("cd src && workgate commit 1 -- ../a.txt:16");
    assert_eq!(
        stage.committed("a.txt"),
        numbers(&[("28", "bottom")]).replace("\n15\n", "\n")
    );
    assert_eq!(
        stage.person("workgate commit 1 >&2 && git status --short"),
        ""
    );
}

#[test]
fn the_default_message_is_wrapped_keeps_the_outcome_after_a_resume_and_can_be_signed_off() {
    let stage = Stage::working("");
    let url = format!("https://example.com/{}", "long-".repeat(20));
    stage.call(
        "A",
        &format!(
            "gen a.txt && workgate end '{}{url}'",
            "seven letters ".repeat(7)
        ),
    );
    stage.call("A", "workgate resume 1 && workgate commit -s");
    let message = stage.person("git log -1 --format=%b");
    let widths: Vec<usize> = message.lines().take(4).map(str::len).collect();
    assert_eq!(widths, [69, 27, url.len(), 0], "{message}");
    assert!(message.contains("\nSigned-off-by: "), "{message}");
}

#[test]
fn it_says_when_the_branch_is_another_and_when_a_line_has_a_neighbour() {
    let stage = Stage::working("git switch -qc topic");
    stage.edit("A", "a.txt", "2", "two");
    stage.work("next", "sed -i s/^3$/three/ a.txt");
    let said = stage.person("git switch -qc other && workgate commit 1 2>&1");
    assert!(
        said.contains("work 1 began on topic, and goes to other"),
        "{said}"
    );
    assert!(
        said.contains("in a.txt, work 1 stands right next to lines of work 2"),
        "{said}"
    );
}

#[test]
fn where_gits_folder_is_read_only_it_says_what_to_do() {
    let mut stage = Stage::working("");
    stage.call("A", "gen a.txt");
    stage.become_an_ordinary_user();
    let ran = stage.shell_in(
        None,
        "chmod -R a-w .git; workgate commit 1 --dry-run && workgate commit 1; chmod -R u+w .git",
    );
    assert!(
        ran.out.starts_with("Would commit") && ran.err.contains("ask to run this outside it"),
        "{ran:?}"
    );
}
