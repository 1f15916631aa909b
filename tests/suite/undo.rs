//! `workgate undo`.

use crate::scratch::refusal;
use crate::stage::{Stage, numbers};
use serde_json::json;

/// Asserts that `undo 1`, as a dry run and for real, fails with `said` in its error, and leaves the
/// files and the journal as they were.
#[track_caller]
fn assert_refuses(stage: &Stage, said: &str) {
    let before = (stage.tree(), stage.works());
    for line in ["workgate undo 1 --dry-run", "workgate undo 1"] {
        let ran = stage.shell_in(None, line);
        assert!(ran.code == 1 && ran.err.contains(said), "{ran:?}");
    }
    assert_eq!((stage.tree(), stage.works()), before);
}

#[test]
fn it_takes_out_one_work_and_is_a_work_that_can_be_undone() {
    let stage = Stage::sharing_a_file();
    stage.call("A", "rm b.txt && mkdir new && gen new/file.txt");
    stage.person("sed -i s/^20$/mine/ a.txt && git add src a.txt");
    let all = stage.tree();
    let files = "  changed   a.txt\n  restored  b.txt\n  removed   new/file.txt\n";
    let said = stage.person("workgate undo 1 --dry-run");
    assert_eq!(said, format!("Would undo work 1: top\n{files}"));
    assert_eq!(stage.tree(), all);

    let said = stage.person("workgate undo 1");
    let way_back = "To put it back, run: workgate undo 3\n";
    assert_eq!(said, format!("Undid work 1: top\n{files}{way_back}"));
    let expected = numbers(&[("7", "seven"), ("20", "mine")]);
    assert_eq!(stage.read("a.txt"), expected);
    assert_eq!(stage.person("ls -A"), ".git\na.txt\nb.txt\nsrc\n");
    assert_eq!(stage.person("git show :a.txt"), expected);
    assert_eq!(stage.each("state")["Undo work 1: top"], "ended");
    assert_refuses(&stage, "nothing of work 1 to undo");

    stage.person("workgate undo 3");
    assert_eq!(stage.tree(), all);
}

#[test]
fn every_kind_of_change_goes_and_comes_back() {
    let stage = Stage::with_every_kind_of_change();
    let after = stage.tree();
    stage.person("workgate undo 1");
    assert_eq!(stage.person("git status --porcelain --ignored"), "");
    stage.person("workgate undo 2");
    assert_eq!(stage.tree(), after);
}

#[test]
fn it_works_after_a_squash_and_once_the_worktree_is_gone() {
    let mut stage = Stage::new();
    stage.person("git worktree add -q ../side");
    stage.enter("../side");
    stage.start("A", "w");
    stage.edit("A", "a.txt", "2", "two");
    stage.enter("../project");
    let said = stage.person("workgate undo 1 --dry-run");
    assert!(said.ends_with("/home/side\n"), "{said}");
    stage.person(
        "git -C ../side commit -qam side && sed -i s/^9$/nine/ a.txt && git commit -qam main \
         && git merge -q --squash side && git commit -qm all && git worktree remove ../side",
    );
    stage.person("workgate undo 1");
    assert_eq!(stage.read("a.txt"), numbers(&[("9", "nine")]));
}

#[test]
fn in_a_copy_of_the_project_it_leaves_the_original_alone() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage.person("cp -a . ../copy && cd ../copy && workgate undo 1");
    assert_eq!(stage.read("../copy/a.txt"), numbers(&[]));
    assert_eq!(stage.read("a.txt"), numbers(&[("2", "two")]));
}

#[test]
fn it_works_outside_git_and_brings_back_what_a_script_deleted() {
    let stage = Stage::working("rm -rf .git");
    stage.call("A", "opaque 'rm b.txt; gen a.txt'");
    stage.person("workgate diff > ../patch && workgate undo 1");
    assert_eq!(
        [stage.read("a.txt"), stage.read("b.txt")],
        [numbers(&[]), numbers(&[])]
    );
    stage.person("git apply ../patch && test ! -e b.txt && grep made a.txt");
}

#[test]
fn a_conflict_names_every_file_and_changes_none() {
    let stage = Stage::working("");
    stage.call("A", "sed -i s/^2$/two/ a.txt b.txt src/c.txt && gen new");
    stage.person("sed -i s/two/mine/ b.txt && gen new");
    assert_refuses(
        &stage,
        "workgate: work 1 cannot be undone, so nothing was changed:\n\
         workgate:   b.txt:2: you have changed it since\n\
         workgate:   new:2: you have changed it since\n\
         workgate: To take those changes out too, run: workgate undo 1 --force\n",
    );
}

#[test]
fn a_file_with_no_contents_is_left_and_named_and_blocks_no_other() {
    let stage = Stage::working("echo .env > .gitignore && gen draft");
    stage.call("A", "echo key > .env && gen a.txt && rm draft");
    let ran = stage.shell_in(None, "workgate undo 1 --dry-run");
    assert!(
        ran.code == 0 && ran.err.contains("left out .env: ignored"),
        "{ran:?}"
    );
    stage.person("rm -r .git/workgate/contents");
    let ran = stage.shell_in(None, "workgate undo 1");
    assert!(
        ran.code == 1 && ran.err.contains("left draft: the contents are gone"),
        "{ran:?}"
    );
    assert!(
        ran.out.starts_with("Undid work 1: w\n  changed  a.txt\n"),
        "{ran:?}"
    );
    assert_eq!(
        (stage.read("a.txt"), stage.read(".env")),
        (numbers(&[]), "key\n".into())
    );
}

#[test]
fn it_never_writes_through_a_link_or_over_a_folder() {
    let stage = Stage::working("mkdir ../outside");
    stage.call("A", "rm -r src b.txt && gen a.txt");
    stage.person("ln -s ../outside src && mv a.txt ../outside && ln -s ../outside/a.txt .");
    stage.person("mkdir b.txt && gen b.txt/mine");
    assert_refuses(&stage, "src/c.txt: src is in its way");
    assert_refuses(&stage, "b.txt: b.txt/mine is in its way");
    assert_refuses(&stage, "a.txt:1: you have changed it");
    assert_eq!(stage.person("ls ../outside"), "a.txt\n");
}

#[test]
fn files_keep_their_line_endings_and_permissions() {
    for (setup, restored) in [
        ("git config core.autocrlf true", "\r\n"),
        ("echo '* text=auto' > .gitattributes", "\n"),
    ] {
        let stage = Stage::working(&format!(
            r"{setup}; sed -i $'s/$/\r/' a.txt; chmod 640 a.txt"
        ));
        stage.call("A", "sed -i s/^12/twelve/ a.txt src/c.txt && rm b.txt");
        stage.person("workgate undo 1");
        assert_eq!(stage.read("a.txt"), numbers(&[]).replace('\n', "\r\n"));
        assert_eq!(stage.read("b.txt"), numbers(&[]).replace('\n', restored));
        assert_eq!(stage.read("src/c.txt"), numbers(&[]));
        assert_eq!(stage.permissions("a.txt"), "640");
    }
}

#[test]
fn a_file_that_cannot_be_written_puts_the_others_back() {
    let mut stage = Stage::working("");
    stage.call("A", "gen a.txt src/c.txt new && rm b.txt");
    stage.become_an_ordinary_user();
    let before = stage.tree();
    let ran = stage.shell_in(
        None,
        "chmod 555 src; workgate undo 1; s=$?; chmod 755 src; exit $s",
    );
    assert!(
        ran.code == 1 && ran.err.contains("cannot write src/c.txt"),
        "{ran:?}"
    );
    assert_eq!(stage.tree(), before);
    assert_eq!(stage.each("files")["Undo work 1: w"], json!([]));
}

#[test]
fn a_script_that_runs_meanwhile_is_not_taken_for_its_author() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage.start("B", "build");
    let build = stage.begin(stage.line("B", "gen b.txt"));
    stage.person("workgate undo 1");
    build.run().finish();
    stage.assert_files(json!({"w": ["a.txt"], "build": ["b.txt"], "Undo work 1: w": ["a.txt"]}));
}

#[test]
fn an_agents_undo_is_a_write_to_the_works_files() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    let refused = |line| refusal(&stage.send(&stage.line("B", line))).unwrap_or_default();
    assert!(refused("workgate undo 1").contains("write to a.txt"));
    assert!(refused("cd src && workgate undo $(cat n)").contains("No work is open"));
    assert_eq!(refused("workgate undo 1 --dry-run; workgate diff 1"), "");
    stage.start("B", "narrow --scope src");
    assert!(refused("workgate undo 1").contains("workgate scope a.txt"));

    stage.call("B", "workgate start revert && workgate undo 1");
    stage.assert_files(json!({"w": ["a.txt"], "narrow": [], "revert": ["a.txt"]}));
    assert_eq!(stage.read("a.txt"), numbers(&[]));
    stage.person("workgate undo 3");
    assert_eq!(stage.read("a.txt"), numbers(&[("2", "two")]));
}

#[test]
fn it_sees_what_its_own_line_has_just_changed() {
    let stage = Stage::working("");
    let shown = stage
        .attempt("A", "gen a.txt && workgate diff --stat")
        .output;
    assert_eq!(shown, "a.txt  +1  -0\n1 file, +1 -0\n");
    stage.call("A", "gen b.txt && workgate undo");
    assert_eq!(stage.person("git status --porcelain"), "");
    stage.assert_files(json!({"w": []}));
}

#[test]
fn last_steps_back_one_request_at_a_time_for_the_person_or_the_agent() {
    for is_agent in [false, true] {
        let stage = Stage::with_three_requests();
        for (lines, files) in [
            (&[("2", "first"), ("20", "second")][..], "first\nsecond\n"),
            (&[("2", "first")], "first\n"),
            (&[], ""),
        ] {
            if is_agent {
                stage.call("A", "workgate undo --last");
            } else {
                stage.person("workgate undo --last");
            }
            assert_eq!(
                (stage.read("a.txt"), stage.person("git ls-files -o")),
                (numbers(lines), files.into())
            );
        }
        assert_eq!(stage.shell("workgate undo 1 --last").code, 1);
    }
}

#[test]
fn what_is_left_after_last_can_be_committed() {
    let stage = Stage::with_three_requests();
    stage.person("workgate undo --last && workgate commit 1");
    assert_eq!(stage.person("git status -s"), "");
}

#[test]
fn last_names_a_way_past_later_work() {
    let stage = Stage::with_three_requests();
    stage.work("later", "sed -i s/third/later/ a.txt");
    let refusal = stage.shell("workgate undo 1 --last").err;
    stage.person(refusal.rsplit_once("run: ").unwrap().1);
    assert_eq!(
        stage.read("a.txt"),
        numbers(&[("2", "first"), ("20", "second")])
    );
}
