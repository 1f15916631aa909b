//! Each way to lay out a repository has one journal, and nothing of it in the working tree.

use crate::stage::Stage;
use serde_json::json;

/// Does a work with an edit, a script, a commit and a pull. Asserts that it is recorded, and that
/// the record is in the folder `state`.
#[track_caller]
fn check_record(stage: &Stage, state: &str) {
    stage.person("git switch -qc other && gen b.txt && git commit -qam other && git switch -q -");
    let before = stage.person("ls -A");
    stage.start("A", "w");
    stage.save("A", "a.txt", "fixed\n");
    stage.call("A", "gen src/c.txt && git commit -qam fix");
    assert_eq!(stage.call("A", "git pull -q --rebase . other"), "");
    assert_eq!(stage.person("ls -A"), before);
    stage.person("git clean -qffdx -e .workgate");
    assert_eq!(stage.each("files"), json!({"w": ["a.txt", "src/c.txt"]}));
    stage.person(&format!("ls {state}/timeline.db"));
}

#[test]
fn an_ordinary_repository_keeps_the_state_in_its_git_folder() {
    check_record(&Stage::new(), ".git/workgate");
}

#[test]
fn a_separate_git_folder_holds_the_state() {
    let mut stage = Stage::new();
    stage.enter("../apart");
    stage.repository(".", "--separate-git-dir ../store");
    check_record(&stage, "../store/workgate");
}

#[test]
fn a_git_folder_may_be_a_link() {
    let stage = Stage::new();
    stage.person("mv .git ../store && ln -s ../store .git");
    check_record(&stage, "../store/workgate");
}

#[test]
fn a_repository_may_use_sha_256() {
    let mut stage = Stage::new();
    stage.enter("../long");
    stage.repository(".", "--object-format=sha256");
    check_record(&stage, ".git/workgate");
    assert_eq!(stage.works()[0]["changes"][0]["branch"], "main");
}

#[test]
#[ignore = "needs git 2.45 or later on PATH"]
fn with_reftable_there_is_no_branch_and_a_pull_is_never_certainly_the_works() {
    let mut stage = Stage::new();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut gits = std::env::split_paths(&path).map(|folder| folder.join("git"));
    let git = gits.find(|git| git.is_file()).unwrap();
    std::os::unix::fs::symlink(git, stage.home.join("bin/git")).unwrap();
    stage.enter("../table");
    stage.person("git init -q --ref-format=reftable");
    stage.repository(".", "");
    stage.person("git switch -qc other && gen b.txt && git commit -qam other && git switch -q -");
    stage.start("A", "w");
    stage.call("A", "gen a.txt");
    stage.call("A", "git commit -qam fix && git pull -q --rebase . other");
    assert_eq!(stage.each("files"), json!({"w": ["a.txt"]}));
    assert_eq!(stage.each("uncertain"), json!({"w": ["b.txt"]}));
    assert_eq!(stage.works()[0]["changes"][0]["branch"], json!(null));
}

#[test]
fn a_project_in_a_subfolder_has_a_journal_of_its_own() {
    let mut stage = Stage::new();
    stage.person(
        "mkdir -p app/.workgate && cp -R *.txt src app && git add -A && git commit -qm app",
    );
    stage.enter("app");
    check_record(&stage, "../.git/workgate/projects/*");
    stage.enter("..");
    assert_eq!(stage.each("files"), json!({}));
}

#[test]
fn worktrees_of_a_bare_repository_share_one_gate_and_journal() {
    let mut stage = Stage::new();
    stage.enter("../top");
    stage.person(
        "git clone -q --bare ../project .bare && echo 'gitdir: ./.bare' > .git \
         && git worktree add -q main main && git worktree add -q feature",
    );
    stage.enter("feature");
    check_record(&stage, "../.bare/workgate");
    stage.enter("../main");
    assert!(stage.is_refused(stage.saving("B", "../feature/a.txt", "x")));
    stage.person("git worktree remove ../feature");
    stage.assert_files(json!({"w": ["a.txt", "src/c.txt"]}));
}

#[test]
fn a_script_in_another_worktree_is_filed_and_making_one_is_no_change() {
    let stage = Stage::working("git worktree add -q ../beside");
    stage.call("A", "cd ../beside && gen out");
    stage.call("A", "git worktree add -q inside");
    stage.call("A", "cd inside && gen a.txt");
    stage.assert_files(json!({"w": ["a.txt", "out"]}));
}

#[test]
fn jj_marks_a_root_and_no_tools_metadata_is_project_work() {
    let mut stage = Stage::new();
    stage.enter("../jj");
    stage.person("mkdir .jj .hg deep");
    stage.enter("deep");
    stage.start("A", "w");
    stage.call("A", "gen ../.jj/state ../.hg/dirstate out");
    stage.enter("..");
    stage.assert_files(json!({"w": ["deep/out"]}));
}

#[test]
fn an_empty_folder_stays_empty_and_its_work_follows_it_into_git() {
    let mut stage = Stage::new();
    stage.enter("../fresh");
    stage.start("A", "w");
    stage.call("A", "git clone -q ../project .");
    stage.save("A", "a.txt", "mine\n");
    stage.assert_files(json!({"w": ["a.txt"]}));
    assert!(stage.state().join("timeline.db").exists());
    assert_eq!(
        stage.person("find ~ -path '*/workgate/projects/*' -type f"),
        ""
    );
}

#[test]
fn a_session_in_a_parent_folder_captures_no_later_project() {
    let mut stage = Stage::new();
    stage.enter("../code");
    stage.start("Z", "old");
    stage.enter("new");
    stage.start("A", "w");
    stage.call("A", "gen early");
    stage.call("A", "git init -q");
    stage.save("A", "late", "x");
    stage.assert_files(json!({"w": ["early", "late"]}));
}

#[test]
fn another_projects_protected_files_are_protected_from_outside() {
    let stage = Stage::working("");
    stage.repository("../lib", "");
    stage.write("../lib/.workgate/config.toml", "protect = [\"src\"]\n");
    assert!(stage.is_refused(stage.saving("A", "../lib/src/c.txt", "x")));
    assert!(!stage.is_refused(stage.saving("A", "../lib/a.txt", "x")));
}

#[test]
fn a_repository_that_its_parent_ignores_is_scanned_once_a_call_works_in_it() {
    let stage = Stage::new();
    stage.person("echo repos > .gitignore && git add -A && git commit -qm ignore");
    stage.repository("repos/one", "");
    stage.repository("repos/other", "");
    stage.person("echo .env > repos/one/.gitignore && gen repos/loose repos/one/src/c.txt");
    stage.start("A", "w");
    stage.edit("A", "repos/one/a.txt", "2", "two");
    stage.call(
        "A",
        "cd repos/one && gen b.txt new .env ../loose ../other/a.txt",
    );
    stage.call("A", "gen repos/one/later");
    stage.assert_files(
        json!({"w": ["repos/one/a.txt", "repos/one/b.txt", "repos/one/later", "repos/one/new"]}),
    );
    stage.person("workgate undo 1");
    assert_eq!(
        stage.person("git -C repos/one status -s"),
        " M src/c.txt\n?? .gitignore\n"
    );
}
