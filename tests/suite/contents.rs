//! What counts as a file's content, what is copied, and for how long.

use crate::stage::Stage;
use serde_json::json;

const NONE: [&str; 0] = [];

#[test]
fn the_executable_bit_and_a_links_target_are_content() {
    let stage = Stage::working("ln -s a.txt moved && ln -s a.txt same && gen ../outside");
    stage.call("A", "opaque 'chmod +x a.txt; chmod g+w b.txt'");
    stage.call("A", "opaque 'ln -sf b.txt moved; ln -sf a.txt same'");
    stage.call("A", "opaque 'ln -s ../outside out; mkfifo pipe'");
    stage.call("A", "opaque 'rm -r src; ln -s .. src'");
    stage.assert_files(json!({"w": ["a.txt", "moved", "out", "src", "src/c.txt"]}));
    assert_eq!(stage.copies_of("made by"), NONE);
}

#[cfg(not(target_os = "macos"))]
#[test]
fn names_that_are_not_utf_8_are_told_apart() {
    let stage = Stage::working("");
    stage.call("A", r#"opaque 'gen $(printf "x\376 x\377 y\377")'"#);
    stage.call("A", r#"opaque 'rm $(printf "x\376 y\377")'"#);
    let files = stage.each("files")["w"].take();
    assert_eq!(files.as_array().unwrap().len(), 1, "{files}");
    assert!(files[0].as_str().unwrap().starts_with('x'), "{files}");
}

#[test]
fn line_endings_that_git_converts_are_no_change() {
    let stage = Stage::working(
        "git config core.autocrlf true && git switch -qc other && gen b.txt \
         && git commit -qam other && git switch -q main",
    );
    stage.call("A", "rm a.txt && git checkout -q a.txt && git merge other");
    assert!(stage.read("a.txt").contains('\r') && stage.read("b.txt").contains('\r'));
    stage.call("A", r"printf 'new\r\n' >> src/c.txt");
    stage.assert_files(json!({"w": ["src/c.txt"]}));
}

#[test]
fn a_filtered_or_large_file_is_listed_by_name_and_the_hook_runs_nothing() {
    let stage = Stage::new();
    stage.person(
        "echo '*.psd filter=spy' > .gitattributes && git config core.fsmonitor spy \
         && for key in clean smudge process; do git config filter.spy.$key spy; done",
    );
    for name in ["spy", "git"] {
        stage.program(name, r#"touch "$HOME/ran""#);
    }
    stage.start("A", "w");
    stage.save("A", "named.psd", "unread\r\n");
    stage.call(
        "A",
        "opaque 'echo unread | tee art.psd big; truncate -s 4097K big'",
    );
    assert!(!stage.home.join("ran").exists());
    stage.person("rm ~/bin/git");
    stage.assert_files(json!({"w": ["art.psd", "big", "named.psd"]}));
    assert_eq!(stage.copies_of("unread"), NONE);
}

#[test]
fn ignored_files_are_never_copied_and_are_listed_only_where_a_call_names_them() {
    let stage = Stage::working(
        r#"echo '*.tmp' > ~/'my ignores' && git config core.excludesFile "$HOME/my ignores" \
           && printf '.env\nout/\n*.{a,b}\n' > .gitignore && echo secret > .env && gen late"#,
    );
    assert!(stage.is_refused(stage.saving("A", ".env", "secret 2\n")));
    stage.save("A", ".env", "secret 2\n");
    stage.call("A", "opaque 'mkdir out; echo secret | tee x.tmp out/x'");
    stage.call("A", "gen x.a");
    stage.person("echo late >> .gitignore");
    stage.call("A", "opaque 'echo secret > late'");
    stage.assert_files(json!({"w": [".env", "x.a"]}));
    assert_eq!(stage.copies_of("secret"), NONE);
}

#[test]
fn a_file_that_only_stops_being_ignored_has_not_changed() {
    let stage = Stage::working(
        r"printf '*.log\n*.tmp\nout/\n' > .gitignore && mkdir out && gen a.log out/x forced.tmp",
    );
    stage.let_files_age();
    stage.save("A", ".gitignore", "*.tmp\n");
    stage.call("A", "check");
    stage.call("A", "git add -f forced.tmp && git commit -qm forced");
    stage.assert_files(json!({"w": [".gitignore"]}));
    stage.call("A", "gen forced.tmp out/x");
    stage.assert_files(json!({"w": [".gitignore", "forced.tmp", "out/x"]}));
}

#[test]
fn a_copy_is_made_once_and_is_no_more_readable_than_its_original() {
    let stage = Stage::working("");
    stage.call(
        "A",
        "opaque 'umask 022; echo public | tee one two; mkdir -m 700 shut; echo inside > shut/x; \
         umask 077; echo private > key'",
    );
    assert_eq!(stage.copies_of("public"), ["644"]);
    assert_eq!(stage.copies_of("private"), ["600"]);
    assert_eq!(stage.copies_of("inside"), ["600"]);
    let copies = stage.person("find .git/workgate/contents -type f | grep -c ''");
    assert_eq!(copies, "3\n", "an unchanged file needs no copy");
}

#[test]
fn with_keep_at_zero_nothing_is_copied_and_changes_are_still_filed() {
    let stage = Stage::working("mkdir .workgate && echo 'keep = \"0s\"' > .workgate/config.toml");
    stage.call("A", "gen a.txt b.txt");
    stage.call("A", "git checkout -q b.txt");
    stage.assert_files(json!({"w": ["a.txt"]}));
    assert_eq!(stage.copies_of("made by"), NONE);
}
