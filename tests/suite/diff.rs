//! `workgate diff`.

use crate::stage::{Stage, numbers};

#[test]
fn it_holds_only_its_own_work_and_applies_without_the_others() {
    let stage = Stage::sharing_a_file();
    assert_eq!(stage.changed_lines("1"), ["-2", "+two", "-4", "+four"]);
    assert_eq!(stage.changed_lines("2"), ["-7", "+seven"]);
    stage.person("git reset -q --hard && workgate diff 2 | git apply");
    assert_eq!(stage.read("a.txt"), numbers(&[("7", "seven")]));
}

#[test]
fn it_leaves_out_what_the_person_and_upstream_did_in_between() {
    let stage = Stage::working(
        "git switch -qc upstream && sed -i s/^15$/theirs/ a.txt && git commit -qam theirs \
         && git switch -q main",
    );
    stage.edit("A", "a.txt", "2", "two");
    stage.call("A", "git commit -qam mine && git rebase -q upstream");
    stage.person("sed -i s/^20$/person/ a.txt");
    stage.call("A", "opaque 'sed -i s/^29$/last/ a.txt'");
    assert_eq!(stage.changed_lines("1"), ["-2", "+two", "-29", "+last"]);
}

#[test]
fn where_others_changed_the_same_line_in_between_it_comes_in_pieces() {
    let stage = Stage::sharing_a_file();
    stage.edit("A", "a.txt", "seven", "SEVEN");
    stage.edit("B", "a.txt", "SEVEN", "Seven");
    assert_eq!(
        stage.changed_lines("2"),
        ["-7", "+seven", "-SEVEN", "+Seven"]
    );
    let warning = stage.shell_in(None, "workgate diff 2").err;
    assert!(
        warning.contains("a.txt: shown in several pieces"),
        "{warning}"
    );
}

#[test]
fn git_applies_every_kind_of_change_both_ways() {
    let stage = Stage::with_every_kind_of_change();
    let before = stage.person("git rev-parse HEAD^{tree}");
    let after = stage.tree();
    stage.person("workgate diff 1 > ../patch && git reset -q --hard && git clean -qfd");
    stage.person("git apply --cached ../patch");
    assert_eq!(stage.person("git write-tree"), after);
    stage.person("git apply --cached -R ../patch");
    assert_eq!(stage.person("git write-tree"), before);
}

#[test]
fn it_is_the_patch_that_git_writes() {
    let stage = Stage::working(r"sed -i '3s/^/fn f() /' a.txt && git commit -qam more");
    stage.call(
        "A",
        r"sed -i '1d;9s/$/x/;16s/$/y/;24s/$/z/' a.txt && printf end >> a.txt",
    );
    stage.call(
        "A",
        "gen 'é 1' 'a b' && mv b.txt d.txt && chmod +x src/c.txt",
    );
    let gits = stage.person("git add -A && git diff --cached --full-index");
    assert_eq!(stage.person("workgate diff"), gits);
}

#[test]
fn it_can_be_counted_and_narrowed() {
    let stage = Stage::working("");
    stage.call(
        "A",
        r"gen a.txt && sed -i 1,2d src/c.txt && mv b.txt d.txt && printf '\0' > e",
    );
    let expected = "\
a.txt      +1      -0
d.txt      moved   from b.txt
e          binary
src/c.txt  +0      -2
4 files, +1 -2
";
    let stat = stage.person("workgate diff --stat");
    assert_eq!(stat, expected);
    assert_eq!(stage.changed_lines("-- src"), ["-1", "-2"]);
    let from_inside = stage.person("cd src && workgate diff 1 --stat -- c.txt");
    assert_eq!(from_inside, "src/c.txt  +0  -2\n1 file, +0 -2\n");
}

#[test]
fn it_says_what_it_leaves_out() {
    let stage = Stage::working("echo .env > .gitignore");
    stage.start("B", "other");
    stage.call("A", "echo secret > .env && truncate -s 5M big");
    let other = stage.begin(stage.line("B", "check"));
    stage.call("A", "opaque 'echo 31 >> b.txt'");
    other.run().finish();

    let ran = stage.shell_in(None, "workgate diff 1");
    let expected = "\
workgate: work 1 has no change to show
workgate: left out b.txt: uncertain, as others may have made these changes (`workgate move uncertain N` settles that, and --uncertain takes them in)
workgate: left out .env: ignored, so no contents were kept
workgate: left out big: over 4 MiB, so no contents were kept
";
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "", expected));
    assert_eq!(stage.changed_lines("1 --uncertain"), ["+31"]);
}

#[test]
fn in_a_crlf_checkout_it_has_gits_line_endings() {
    let stage = Stage::working("git config core.autocrlf true && rm a.txt && git checkout -q .");
    stage.call("A", "sed -i s/^12/twelve/ a.txt");
    assert_eq!(
        stage.person("workgate diff"),
        stage.person("git diff --full-index")
    );
}

#[test]
fn in_a_project_that_is_a_subfolder_it_names_files_as_git_does() {
    let mut stage = Stage::new();
    stage.enter("src");
    stage.write(".workgate/config.toml", "");
    stage.start("A", "w");
    stage.edit("A", "c.txt", "2", "two");
    assert_eq!(
        stage.person("workgate diff"),
        stage.person("git diff --full-index")
    );
}

#[test]
fn a_work_in_two_worktrees_is_taken_one_at_a_time() {
    let stage = Stage::working("git worktree add -q ../side");
    stage.edit("A", "a.txt", "2", "here");
    stage.edit("A", "../side/a.txt", "9", "there");
    assert_eq!(stage.changed_lines("1"), ["-2", "+here"]);
    assert_eq!(stage.changed_lines("1 --project ../side"), ["-9", "+there"]);
    let warning = stage.shell_in(None, "workgate diff 1").err;
    assert!(
        warning.contains("left out a.txt: in the worktree"),
        "{warning}"
    );
}

#[test]
fn an_agents_default_is_its_own_last_work() {
    let stage = Stage::sharing_a_file();
    stage.call("A", "workgate end");
    let patch = stage.attempt("A", "workgate diff").output;
    assert_eq!(patch, stage.person("workgate diff 1"));
}

#[test]
fn a_terminal_gets_colour_through_gits_pager_and_no_escapes_from_the_file() {
    let stage = Stage::working("git config core.pager 'sed s/^/paged:/'");
    stage.edit("A", "a.txt", "2", "\ttwo\x1b[2J");
    let shown = stage.on_terminal("workgate diff 1");
    assert!(
        shown.contains("paged:\x1b[32m+\ttwo\\u{1b}[2J\x1b[0m"),
        "{shown:?}"
    );
    let shown = stage.on_terminal("GIT_PAGER=no-such-pager NO_COLOR=1 workgate diff 1");
    assert!(shown.contains("\n-2\r\n"), "{shown:?}");
}
