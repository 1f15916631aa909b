//! A flood of new files crowds out nothing, stalls nothing, and is told of once.

use crate::scratch::told;
use crate::stage::Stage;
use serde_json::json;

/// A script that makes 1,200 files and a link in `web/node_modules`.
const UNPACK: &str = "for p in 1 2 3 4; do mkdir -p web/node_modules/$p; for f in $(seq 300); do \
    echo package-$p-$f > web/node_modules/$p/$f; done; done; ln -s 1/1 web/node_modules/bin";

/// Returns a stage with work open, `keep_size` set to `size`, and the program `unpack`.
fn with_room(size: &str) -> Stage {
    let stage = Stage::working(&format!(
        "mkdir .workgate && echo 'keep_size = \"{size}\"' > .workgate/config.toml && git add -A && git commit -qm config"
    ));
    stage.program("unpack", UNPACK);
    stage
}

#[test]
fn one_that_does_not_fit_is_recorded_by_name_and_the_files_beside_it_are_copied() {
    let stage = with_room("8MiB");
    stage.person("unpack && mkdir web/src zeta && echo mine | tee web/src/draft zeta/draft");
    let said = stage.call("A", "check");
    assert!(
        said.contains("web/node_modules/ has 1201 new files. They are too many"),
        "{said}"
    );
    assert!(!told(&stage.announce("B", "SessionStart", json!({}))).contains("node_modules"));
    assert_eq!(stage.copies_of("package-"), [""; 0]);

    stage.call("A", "opaque 'rm -r web/src zeta'");
    stage.save("A", "web/node_modules/1/1", "patched\n");
    stage.person("workgate undo 1");
    let restored =
        ["web/src/draft", "zeta/draft", "web/node_modules/1/1"].map(|path| stage.read(path));
    assert_eq!(restored, ["mine\n", "mine\n", "package-1-1\n"]);
}

#[test]
fn a_few_large_files_are_a_flood_too() {
    let stage = Stage::working(
        "mkdir data && cd data && for n in $(seq 100); do truncate -s 4000000 $n; done",
    );
    let ran = stage.shell_in(None, "workgate status");
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    stage.person("mv data more");
    let ran = stage.shell_in(None, "workgate status");
    assert!(ran.err.contains("more/ has 100 new files"), "{ran:?}");
    assert!(
        stage
            .shell_in(None, "find .git/workgate/contents -type f")
            .out
            .is_empty()
    );
}

#[test]
fn it_is_listed_and_committed_whether_or_not_it_was_copied() {
    for room in ["8MiB", "1GiB"] {
        let stage = with_room(room);
        assert!(
            stage
                .call("A", "unpack && gen a.txt")
                .contains("add the folder to .gitignore")
        );
        assert_eq!(stage.uncommitted()[0][1].as_array().unwrap().len(), 1202);
        stage.person("workgate commit");
        assert_eq!(stage.person("git rev-parse HEAD^{tree}"), stage.tree());
        assert_eq!(
            (stage.person("git status --short"), stage.uncommitted()),
            (String::new(), json!([]))
        );
    }
}

#[test]
fn once_there_is_room_it_is_copied_and_can_be_undone() {
    let stage = with_room("8MiB");
    stage.call("A", "unpack");
    let ran = stage.shell_in(None, "workgate undo 1");
    assert!(
        ran.code == 1 && ran.err.contains("among too many new files"),
        "{ran:?}"
    );

    stage.write(".workgate/config.toml", "scan_budget = '1m'");
    stage.announce("B", "SessionStart", json!({}));
    stage.person("workgate undo 1 && test ! -e web");
    stage.assert_no_gaps();
}
