//! Each line stays with its work, through neighbours, renames, amendments and discards.

use crate::commit::assert_refuses;
use crate::stage::{Stage, numbers};
use serde_json::json;

/// Returns the added and removed lines of `workgate diff WORKS`, joined on one line.
fn changed_lines(stage: &Stage, works: &str) -> String {
    stage.person(&format!(
        "workgate diff {works} | grep '^[-+][^-+]' | xargs echo"
    ))
}

#[test]
fn two_appends_are_committed_in_either_order_once_and_undone_alone() {
    for (first, second) in [(1, 2), (2, 1)] {
        let stage = Stage::new();
        stage.work("one", "echo by-1 >> a.txt");
        stage.work("two", "echo by-2 >> a.txt");
        stage.person(&format!("workgate undo {second}"));
        assert_eq!(stage.read("a.txt"), numbers(&[]) + &format!("by-{first}\n"));
        stage.person(&format!("workgate undo 3 && workgate commit {first}"));
        assert_eq!(stage.uncommitted(), json!([[second, ["a.txt"]]]));
        assert_refuses(
            &stage,
            &format!("workgate commit {first}"),
            "nothing to commit",
        );
        assert_eq!(
            stage.person(&format!(
                "workgate commit {second} >&2 && git status --short"
            )),
            ""
        );
    }
}

#[test]
fn what_a_later_work_took_back_is_committed_in_order_and_never_after_that_work() {
    for order in ["1 2", "2 1"] {
        let stage = Stage::new();
        stage.work(
            "debug",
            "sed -i s/^2$/debug/ a.txt; sed -i s/^2$/one/ b.txt",
        );
        stage.work("tidy", "sed -i s/debug/2/ a.txt; sed -i s/^9$/two/ b.txt");
        stage.person(&format!(
            "for work in {order}; do workgate commit $work || exit; done"
        ));
        let touched = stage.person("git log --format=%s HEAD~2.. -- a.txt");
        assert_eq!(touched, if order == "1 2" { "tidy\ndebug\n" } else { "" });
        assert_eq!(stage.person("git status --short"), "");
        assert_refuses(&stage, "workgate commit 1 2", "nothing to commit");
    }
}

#[test]
fn the_persons_changes_amend_a_work_only_until_it_is_committed() {
    let stage = Stage::new();
    stage.work("w", "sed -i 's/^2$/tpyo/; 25s/$/\\\nTOKEN/' a.txt");
    stage.person("sed -i '/TOKEN/d; s/tpyo/typo/; s/^3$/mine/' a.txt");
    assert_eq!(changed_lines(&stage, "1"), "-2 +typo\n");
    assert!(
        stage
            .person("workgate commit 1 2>&1")
            .contains("as you amended it in a.txt")
    );
    assert_eq!(stage.committed("a.txt"), numbers(&[("2", "typo")]));

    stage.person("sed -i s/typo/later/ a.txt");
    assert_eq!(stage.json("status")["unowned"], json!(["a.txt"]));
    assert_eq!(stage.uncommitted(), json!([]));
    stage.person("git commit -qam later");
    assert_eq!(changed_lines(&stage, "1"), "-2 +typo\n");
}

#[test]
fn a_rename_is_followed_whoever_makes_it_and_in_however_many_calls() {
    for calls in [
        &[][..],
        &["mv a.txt z.txt"],
        &["cp a.txt z.txt", "rm a.txt"],
    ] {
        let stage = Stage::new();
        stage.work("edit", "sed -i s/^2$/two/ a.txt");
        stage.work("more", "sed -i s/^9$/nine/ a.txt");
        stage.start("R", "rename");
        for call in calls {
            stage.call("R", call);
        }
        stage.person("[ -e z.txt ] || mv a.txt z.txt");
        assert_eq!(stage.json("blame z.txt")[1]["work"], 1, "{calls:?}");
        stage.person("workgate undo 1 && workgate commit 2");
        let nine = numbers(&[("9", "nine")]);
        assert_eq!(
            [stage.read("z.txt"), stage.committed("a.txt")],
            [&*nine; 2],
            "{calls:?}"
        );
    }
}

#[test]
fn a_rename_can_be_committed_or_undone_apart_from_the_edits_around_it() {
    let stage = Stage::new();
    stage.work("before", "sed -i s/^2$/two/ a.txt");
    stage.work("rename", "mv a.txt z.txt");
    stage.work("after", "sed -i s/^9$/nine/ z.txt");
    stage.person("workgate undo 2");
    assert_eq!(stage.uncommitted(), json!([[1, ["a.txt"]], [3, ["a.txt"]]]));
    stage.person("workgate undo 4 && workgate commit 2");
    assert_eq!(stage.committed("z.txt"), numbers(&[]));
    assert_eq!(
        stage.person("workgate commit --all >&2 && git status --short"),
        ""
    );
}

#[test]
fn lines_that_come_back_have_their_old_owner() {
    for (away, back) in [
        ("git stash -q", "git stash pop -q"),
        ("git checkout -q .", "workgate undo 2"),
    ] {
        let stage = Stage::new();
        stage.work("feature", "sed -i s/^2$/two/ a.txt");
        stage.start("B", "away");
        if away.contains("checkout") {
            stage.refusal("B", away);
        }
        stage.call("B", away);
        assert_eq!(stage.each("standing")["feature"], "absent");
        assert_eq!(changed_lines(&stage, "1"), "-2 +two\n");
        stage.work(
            "meanwhile",
            "sed -i s/^9$/nine/ a.txt && git commit -qam nine",
        );
        stage.start("C", "back");
        stage.call("C", back);
        assert_eq!(stage.json("blame a.txt")[1]["work"], 1, "{back}");
        assert_eq!(stage.uncommitted(), json!([[1, ["a.txt"]]]), "{back}");
    }
}

#[test]
fn the_persons_stash_after_another_works_commit_is_a_discard() {
    let stage = Stage::sharing_a_file();
    stage.person("workgate commit 2 && git stash -q");
    assert_eq!(
        stage.each("standing"),
        json!({"top": "absent", "bottom": "committed"})
    );
    assert_eq!(changed_lines(&stage, "1"), "-2 +two -4 +four\n");
}

#[test]
fn each_work_has_a_standing() {
    let stage = Stage::new();
    for (line, title) in (1..).zip(["committed", "uncommitted", "undone"]) {
        stage.work(title, &format!("sed -i s/^{line}$/{title}/ a.txt"));
    }
    stage.work("absent", "gen b.txt");
    stage.work("empty", "true");
    stage.person("workgate commit 1 && workgate undo 3 && git checkout -q b.txt");
    for work in &stage.works()[..5] {
        assert_eq!(work["standing"], work["title"]);
    }
}

#[test]
fn a_patch_has_one_base() {
    let stage = Stage::new();
    stage.work("first", "sed -i s/^2$/first/ a.txt b.txt && cp ?.txt ..");
    stage.work(
        "second",
        "sed -i s/first/second/ a.txt; sed -i s/^4$/second/ b.txt",
    );
    stage.work("third", "sed -i s/^6$/third/ a.txt b.txt");
    stage.person("workgate diff 3 | git apply --cached --check");
    assert_eq!(changed_lines(&stage, "1 2 -- a.txt"), "-2 +second\n");
    stage.person("workgate diff 2 > ../patch && cp ../?.txt . && git apply ../patch");
}

#[test]
fn blame_credits_no_work_from_a_branch_that_was_left_and_does_one_from_another_worktree() {
    let mut stage = Stage::new();
    stage.work("kept", "echo same >> a.txt && git commit -qam kept");
    stage.person("git switch -qc left HEAD~");
    stage.work("dropped", "echo same >> a.txt && git commit -qam dropped");
    stage.person("git switch -q - && git worktree add -q ../side");
    assert_eq!(stage.json("blame a.txt")[30]["work"], 1);

    stage.enter("../side");
    stage.work("aside", "sed -i s/^2$/two/ b.txt && git commit -qam aside");
    stage.enter("../project");
    stage.work("here", "sed -i s/^9$/nine/ b.txt && git commit -qam here");
    stage.person("git merge -q --no-edit side");
    let blamed = stage.json("blame b.txt");
    assert_eq!([&blamed[1]["work"], &blamed[8]["work"]], [3, 4]);
}

#[test]
fn status_names_the_changes_that_are_no_works() {
    let stage = Stage::sharing_a_file();
    assert_eq!(stage.json("status")["unowned"], json!([]));
    stage.person("gen a.txt new && rm b.txt");
    assert_eq!(
        stage.json("status")["unowned"],
        json!(["a.txt", "b.txt", "new"])
    );
}

#[test]
fn a_work_stays_undone_when_the_one_that_it_built_on_is_undone_too() {
    let stage = Stage::new();
    stage.work("one", "sed -i s/^20$/first/ a.txt");
    stage.work("two", "sed -i s/first/second/ a.txt");
    stage.person("workgate undo 2 && workgate undo 1");
    assert_refuses(&stage, "workgate undo 2", "nothing of work 2 to undo");
    stage.person("workgate undo 4 && workgate undo 3");
    assert_eq!(stage.read("a.txt"), numbers(&[("20", "second")]));
    stage.person("workgate undo 2");
    assert_eq!(stage.read("a.txt"), numbers(&[("20", "first")]));
}

#[test]
fn an_undo_that_is_undone_leaves_the_work_beneath_it_whole() {
    let stage = Stage::new();
    stage.work("one", "sed -i s/^5$/first/ a.txt");
    stage.work("two", "sed -i s/first/second/ a.txt");
    stage.person("workgate undo 2 && workgate undo 3");
    for (work, line) in [(1, "first"), (2, "second")] {
        stage.person(&format!("workgate commit {work}"));
        assert_eq!(stage.committed("a.txt"), numbers(&[("5", line)]));
    }
}
