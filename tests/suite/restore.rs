//! `workgate restore`.

use crate::stage::{Stage, numbers};

#[test]
fn it_puts_files_as_they_were_whoever_changed_them_since_and_can_be_undone() {
    let stage = Stage::new();
    stage.work("one", "sed -i s/^2$/two/ a.txt");
    let then = stage.tree();
    stage.work("wreck", "rm -r src; gen a.txt new");
    stage.person("gen b.txt");
    let now = stage.tree();
    assert!(
        stage
            .person("workgate restore --before 2 --dry-run")
            .starts_with("Would restore")
    );
    let said = stage.person("workgate restore --before 2");
    assert_eq!(stage.tree(), then);
    stage.person(said.rsplit_once("run: ").unwrap().1);
    assert_eq!(stage.tree(), now);
}

#[test]
fn it_crosses_a_move_by_git_only_for_files_that_are_named() {
    let stage = Stage::new();
    stage.person("git switch -qc up && gen b.txt && git commit -qam up && git switch -q -");
    stage.work("w", "gen a.txt");
    let ran = stage.shell_in(None, "git merge -q up && workgate restore --before 1");
    assert!(
        ran.code == 1 && ran.err.contains("git moved files in step 2"),
        "{ran:?}"
    );
    stage.person("workgate restore --before 1 -- a.txt");
    assert_eq!(
        (stage.read("a.txt"), stage.person("git status --short")),
        (numbers(&[]), String::new())
    );
}

#[test]
fn an_agents_is_a_write() {
    let stage = Stage::new();
    stage.work("w", "gen a.txt");
    assert!(stage.is_refused(stage.line("B", "workgate restore --before 1")));
    stage.call("B", "workgate restore --before 1 --dry-run");
}

#[test]
fn it_goes_back_to_a_time_with_no_work_ever_opened_and_outside_git() {
    for setup in ["true", "rm -rf .git && mkdir .workgate"] {
        let stage = Stage::new();
        stage.person(setup);
        stage.announce("A", "SessionStart", serde_json::json!({}));
        stage.person("echo good > a.txt && workgate status");
        stage.let_files_age();
        let then = jiff::Timestamp::now();
        stage.let_files_age();
        stage.call("A", "opaque 'rm -r src; echo bad | tee a.txt new'");
        let said = stage.person(&format!("workgate restore --at {then}"));
        assert_eq!(
            stage.person("cat a.txt; ls . src"),
            "good\n.:\na.txt\nb.txt\nsrc\n\nsrc:\nc.txt\n"
        );
        stage.person(said.rsplit_once("run: ").unwrap().1);
        let ran = stage.shell("workgate restore --at 2001-01-01 -- a.txt");
        assert!(ran.err.contains("how they were first seen"), "{ran:?}");
        assert_eq!(
            [stage.read("a.txt"), stage.read("new")],
            [numbers(&[]), "bad\n".into()]
        );
    }
}

#[test]
fn what_a_work_itself_had_discarded_comes_back_to_its_old_owners() {
    for wreck in [
        "git checkout -q . && git clean -qf",
        "rm a.txt b.txt new mine",
    ] {
        let stage = Stage::working("sed -i '9s/$/ mine/;20d' b.txt; gen mine");
        stage.call("A", "sed -i s/^2$/two/ a.txt && echo made > new");
        stage.call("A", &format!("opaque '{wreck}' && workgate end"));
        stage.person("workgate restore --before 2");
        assert_eq!(
            stage.uncommitted(),
            serde_json::json!([[1, ["a.txt", "new"]]]),
            "{wreck}"
        );
        assert_eq!(
            stage.json("status")["unowned"],
            serde_json::json!(["b.txt", "mine"])
        );
        assert_eq!(
            stage.json("blame b.txt")[8]["work"],
            serde_json::Value::Null
        );
        stage.person("workgate commit --all");
        assert_eq!(stage.person("git status -s"), " M b.txt\n?? mine\n");
        stage.person("workgate undo 1");
        assert_eq!(stage.read("a.txt"), numbers(&[]));
    }
}
