//! The commits of a work, and the sizes of its files, in `show`.

use crate::stage::Stage;
use serde_json::{Value, json};

/// Returns the commit hashes of some revisions, as a JSON list.
fn hashes(stage: &Stage, revisions: &str) -> Value {
    json!(Vec::from_iter(
        stage.person(&format!("git rev-parse {revisions}")).lines()
    ))
}

#[test]
fn each_work_has_the_commits_that_bring_its_lines() {
    let stage = Stage::sharing_a_file();
    assert_eq!(stage.each("commits"), json!({"top": [], "bottom": []}));
    stage.person("workgate commit 1");
    stage.edit("A", "a.txt", "four", "vier");
    stage.person("sed -i s/^20$/mine/ a.txt && git commit -qam all");
    stage.person("sed -i s/vier/later/ a.txt && git commit -qam later");
    let top = hashes(&stage, "HEAD~2 HEAD~");
    let bottom = hashes(&stage, "HEAD~");
    assert_eq!(stage.each("commits"), json!({"top": top, "bottom": bottom}));
}

#[test]
fn they_are_found_on_another_branch_and_after_a_rebase_or_a_squash() {
    let stage = Stage::working("git branch -M main && git switch -qc topic");
    stage.call("A", "sed -i s/^2$/two/ a.txt && git commit -qam one");
    stage.call("A", "rm b.txt && git commit -qam two");
    stage.person("git switch -q main && gen a.txt && git commit -qam other");
    assert_eq!(stage.each("commits")["w"], hashes(&stage, "topic~ topic"));
    stage.person("git rebase -q main topic");
    assert_eq!(stage.each("commits")["w"], hashes(&stage, "topic~ topic"));
    stage.person("git switch -q main && git merge -q --squash topic && git commit -qm both");
    assert_eq!(stage.each("commits")["w"], hashes(&stage, "main"));
}

#[test]
fn discarded_work_is_in_no_later_commit_of_its_file() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage.person("git checkout a.txt && sed -i s/^2$/mine/ a.txt && git commit -qam mine");
    stage.person("git revert --no-edit HEAD");
    assert_eq!(stage.each("commits")["w"], json!([]));
}

#[test]
fn a_merge_holds_the_work_that_resolved_it_and_no_other() {
    let stage = Stage::working("git switch -qc side");
    stage.call("A", "sed -i s/^2$/side/ a.txt && git commit -qam side");
    stage.person("git switch -q - && sed -i s/^2$/main/ a.txt && git commit -qam main");
    stage.person("git merge side; true");
    stage.start("A", "resolve");
    stage.call("A", "seq 30 | sed s/^2$/both/ > a.txt");
    stage.person("git commit -qam merged");
    let w = hashes(&stage, "side");
    let resolve = hashes(&stage, "HEAD");
    assert_eq!(stage.each("commits"), json!({"w": w, "resolve": resolve}));
}

#[test]
fn without_git_they_are_not_known() {
    let stage = Stage::working("");
    stage.call("A", "gen a.txt");
    let ran = stage.shell_in(None, "PATH=~/bin workgate show --json");
    assert!(ran.err.contains("the commits are not known"), "{ran:?}");
    assert!(ran.out.contains("\"commits\": null"), "{ran:?}");
}

#[test]
fn show_has_sizes_and_the_pull_request_text_has_only_what_git_would_see() {
    let stage = Stage::working("echo .env > .gitignore");
    stage.call(
        "A",
        "sed -i '2d;3s/$/x/' a.txt && mv b.txt c.txt && echo key > .env",
    );
    stage.call("A", "touch scratch && workgate commit && rm scratch");
    let shown = stage.person("workgate show");
    let hash = &stage.person("git rev-parse HEAD")[..10];
    assert!(shown.contains(&format!("commit   {hash}\n")), "{shown}");
    let files = "4 files\n  \
        .env                      echo\n  \
        a.txt  +1     -2          sed\n  \
        b.txt  moved  to c.txt    mv\n  \
        c.txt  moved  from b.txt  mv\n";
    assert!(shown.ends_with(files), "{shown}");
    assert_eq!(
        stage.person("workgate show --markdown"),
        "## w\n\n### Files\n\n- `a.txt`\n- `b.txt`\n- `c.txt`\n"
    );
}
