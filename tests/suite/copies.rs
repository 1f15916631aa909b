//! The copies last, take little room, and give a file back as it was on disk.

use crate::stage::{Stage, numbers};

/// Returns seeded random lines, which compress poorly.
pub fn noise(lines: usize, seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..lines)
        .map(|_| format!("{:032x}\n", random.u128(..)))
        .collect()
}

/// A line that makes git drop every object that no ref or index entry reaches.
const FORGET_ALL: &str = "git reflog expire --expire=now --all && git gc -q --prune=now";

#[test]
fn no_git_gc_takes_what_was_only_staged() {
    let stage = Stage::working("echo staged >> a.txt && sleep 0.05 && git add a.txt");
    stage.call("A", "opaque 'echo new > a.txt' && git add -A");
    stage.person(&format!("{FORGET_ALL} && workgate undo 1"));
    assert_eq!(stage.read("a.txt"), numbers(&[]) + "staged\n");
}

#[test]
fn both_sides_of_a_change_outlive_the_commits_that_had_them() {
    let stage =
        Stage::working("echo before > a.txt && git commit -qam before && sleep 0.05 && git status");
    stage.call(
        "A",
        "opaque 'echo after > a.txt; sleep 0.05' && git commit -qam after",
    );
    stage.person(&format!("git reset -q --hard HEAD~2 && {FORGET_ALL}"));
    let patch = stage.person("workgate diff 1");
    assert!(patch.ends_with("-before\n+after\n"), "{patch}");
}

#[test]
fn many_small_edits_of_a_large_file_take_little_room_and_each_can_be_read() {
    let mut lines = noise(10_000, 1);
    let stage = Stage::new();
    stage.write("big.txt", lines.concat());
    stage.person("git add -A && git commit -qm big");
    for number in 0..20 {
        lines[number * 400] = format!("edit {number}\n");
        stage.call("A", &format!("workgate start w{number}"));
        stage.save("A", "big.txt", &lines.concat());
    }
    // One whole copy is about 170, and each edit may take a block and a folder.
    assert!(
        stage.stored_kilobytes() < 400,
        "{}",
        stage.stored_kilobytes()
    );
    for number in [0, 7, 8, 19] {
        let patch = stage.person(&format!("workgate diff {}", number + 1));
        assert!(patch.contains(&format!("\n+edit {number}\n")), "{patch}");
    }
}

#[test]
fn a_copy_that_does_not_fit_leaves_nothing_behind_and_is_made_later() {
    let stage = Stage::working("");
    stage.write("data", noise(20_000, 1).concat());
    stage.write("../payload", stage.line("A", "check").to_string());
    let answer = stage.person("ulimit -f 200; workgate hook claude < ../payload");
    assert!(answer.contains("could not be copied"), "{answer}");
    assert_eq!(stage.person("find .git/workgate/contents -type f"), "");

    let text = stage.read("data");
    stage.call("A", "opaque 'rm data'");
    stage.person("workgate undo 1");
    assert!(stage.read("data") == text);
}

#[test]
fn a_damaged_copy_is_never_used_and_is_made_again() {
    let stage = Stage::working("");
    stage.save("A", "new", "text\n");
    stage.person("for copy in .git/workgate/contents/*/*; do echo junk > $copy; done");
    stage.call("A", "workgate start again && cp new other");
    stage.person("rm new other");
    assert!(stage.person("workgate diff 1").ends_with("+text\n"));
}

#[test]
fn a_copy_does_not_depend_on_one_that_its_readers_cannot_read() {
    let mut lines = noise(1000, 1);
    let stage = Stage::working("");
    stage.write("../text", lines.concat());
    stage.call("A", "umask 077; cp ../text file");
    lines[0] = "public\n".into();
    stage.write("../text", lines.concat());
    stage.call("A", "chmod 644 file; cat ../text > file");
    assert_eq!(stage.copies_of("public"), ["644"]);
}

#[test]
fn undo_gives_back_the_bytes_and_permissions_that_were_on_disk() {
    let files = [
        ("mixed", "a\r\nb\nc\n"),
        ("crlf", "a\r\nb\r\n"),
        ("gone", "x\r\n"),
        ("key", "secret\n"),
    ];
    let stage = Stage::new();
    stage.person("echo '* text=auto' > .gitattributes");
    for (name, text) in files {
        stage.write(name, text);
    }
    stage.person("chmod 600 key");
    stage.start("A", "w");
    stage.call(
        "A",
        "echo other | tee mixed crlf && rm gone && mv key key.old",
    );
    stage.person("umask 022; workgate undo 1");
    for (name, text) in files {
        assert_eq!(stage.read(name), text);
    }
    assert_eq!(stage.permissions("key"), "600");
    stage.person("umask 022; workgate undo 2");
    assert_eq!(stage.permissions("key.old"), "600");
}

#[test]
fn what_a_filter_made_of_a_file_is_never_taken_for_the_file() {
    let stage = Stage::working(
        "git config filter.pointer.clean 'echo pointer' && mkdir art && echo real > art/a.psd \
         && echo '*.psd filter=pointer' > art/.gitattributes && sleep 0.05 && git add -A && git commit -qm art",
    );
    stage.call("A", "rm -r art");
    let ran = stage.shell_in(None, "workgate undo 1");
    assert!(
        ran.code == 1 && ran.err.contains("art/a.psd: filtered"),
        "{ran:?}"
    );
}
