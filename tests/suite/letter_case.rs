//! Names that differ only in case. Most of this holds on any volume; `.ci/exfat` runs the rest.

use crate::commit::assert_refuses;
use crate::scratch::volume;
use crate::stage::{Stage, numbers};
use serde_json::json;

/// A line that lists the files in HEAD.
const COMMITTED: &str = "git ls-tree -r --name-only HEAD | xargs";
/// A line that lists the working files, as the disk spells them.
const ON_DISK: &str = "find * -type f | LC_ALL=C sort | xargs";

/// Waits out the cache of a FUSE volume, which remembers each spelling of a name for a second,
/// whatever has become of the file.
fn let_fuse_forget() {
    if volume().is_some() {
        std::thread::sleep(std::time::Duration::from_millis(1100));
    }
}

#[test]
fn a_change_of_case_is_a_rename_to_undo_restore_and_commit() {
    for (line, names) in [
        ("mv a.txt t; mv t A.txt", "A.txt b.txt src/c.txt\n"),
        (
            "cp a.txt t && rm a.txt && sleep 1.1 && cat t > A.txt && rm t",
            "A.txt b.txt src/c.txt\n",
        ),
        ("git mv a.txt A.txt", "A.txt b.txt src/c.txt\n"),
        ("opaque 'mv src t; mv t Src'", "Src/c.txt a.txt b.txt\n"),
    ] {
        let stage = Stage::working("");
        stage.call("A", line);
        for back in ["workgate undo 1", "workgate restore --before 1"] {
            let_fuse_forget();
            let said = stage.person(back);
            let_fuse_forget();
            assert_eq!(stage.person(ON_DISK), "a.txt b.txt src/c.txt\n", "{line}");
            assert_eq!(
                [stage.read("a.txt"), stage.read("src/c.txt")],
                [numbers(&[]), numbers(&[])]
            );
            stage.person(said.trim_end().rsplit_once("run: ").unwrap().1);
            assert_eq!(stage.person(ON_DISK), names, "{line}");
        }
        let_fuse_forget();
        stage.person("workgate commit 1");
        assert_eq!(stage.person(COMMITTED), names, "{line}");
        assert_eq!(stage.person("git status --short"), "", "{line}");
    }
}

#[test]
fn the_persons_change_of_case_is_no_part_of_a_work() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage.person("mv a.txt t && mv t A.txt && workgate commit 1");
    assert_eq!(
        stage.person("git show --name-status --format="),
        "M\ta.txt\n"
    );
    stage.person("workgate undo 1");
    assert_eq!(
        (stage.person(ON_DISK).as_str(), stage.read("A.txt")),
        ("A.txt b.txt src/c.txt\n", numbers(&[]))
    );
}

#[test]
#[ignore = "needs a volume that ignores case"]
fn a_file_is_not_put_back_over_another_that_has_its_name_in_another_case() {
    let stage = Stage::new();
    stage.work("remove", "rm a.txt");
    stage.person("echo mine > A.txt");
    assert_refuses(&stage, "workgate undo 1", "A.txt");
    assert_eq!(stage.read("A.txt"), "mine\n");
}

#[test]
#[ignore = "needs a volume that ignores case"]
fn git_keeps_its_own_spelling_of_a_file_or_a_folder() {
    let stage = Stage::working("mv a.txt t && mv t A.txt && mv src t && mv t SRC");
    assert_eq!(stage.json("status")["unowned"], json!([]));
    stage.edit("A", "A.txt", "2", "two");
    stage.edit("A", "SRC/c.txt", "2", "two");
    stage.save("A", "SRC/new.txt", "new\n");
    stage.assert_files(json!({"w": ["A.txt", "SRC/c.txt", "SRC/new.txt"]}));

    stage.person("workgate commit 1");
    assert_eq!(
        stage.person("git show --name-status --format="),
        "M\ta.txt\nM\tsrc/c.txt\nA\tsrc/new.txt\n"
    );
    assert_eq!(stage.person("git status --short"), "");
    assert_eq!(
        (stage.uncommitted(), &stage.json("status")["unowned"]),
        (json!([]), &json!([]))
    );
    assert_eq!(stage.json("show 1")["commits"].as_array().unwrap().len(), 1);
    stage.person("workgate undo 1");
    assert_eq!(
        (stage.person(ON_DISK).as_str(), stage.read("A.txt")),
        ("A.txt SRC/c.txt b.txt\n", numbers(&[]))
    );
}

#[test]
#[ignore = "needs a volume that ignores case"]
fn what_git_does_to_a_file_that_it_spells_otherwise_is_gits() {
    let stage = Stage::working(
        "git switch -qc other && gen src/c.txt && git commit -qam other && git switch -q main && mv src t && mv t SRC",
    );
    for line in [
        "git switch -q other && sleep 1.1",
        "git switch -q main && sleep 1.1",
    ] {
        let_fuse_forget();
        stage.call("A", line);
    }
    stage.assert_files(json!({"w": []}));
    stage.edit("A", "SRC/c.txt", "2", "two");
    let_fuse_forget();
    stage.call("A", "git commit -qam two");
    stage.assert_files(json!({"w": ["SRC/c.txt"]}));
    assert_eq!(stage.changed_lines("1"), ["-2", "+two"]);
}
