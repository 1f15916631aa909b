//! The person may save while a call runs, so a change is certain only if the call can be expected
//! to make it.

use crate::stage::Stage;
use serde_json::{Value, json};

/// Returns a work's certain and uncertain files, if the person runs `change` while the agent's
/// `line` runs for `seconds`.
fn filed(line: &str, seconds: u64, change: &str) -> [Value; 2] {
    let stage = Stage::working(
        "gen lib.rs main.py src/old.py && git add -A && git commit -qm more && gen b.txt",
    );
    let call = stage.begin(stage.line("A", line));
    stage.person(change);
    call.report_with(json!({"duration_ms": seconds * 1000}));
    ["files", "uncertain"].map(|field| stage.each(field)["w"].take())
}

#[test]
fn a_save_during_a_checker_is_uncertain_however_quick_it_is() {
    for line in [
        "pytest -q",
        "python3 -m pytest",
        "uv run mypy .",
        ".venv/bin/pytest",
        "npx tsc --noEmit",
        "pnpm vitest run",
        "cargo +nightly test --all",
        "cargo clippy",
        "go test ./...",
        "node --test",
        "gcc-13 -c a.c",
        "ssh host make",
        "./prepare.sh && timeout 9 jest | tail",
    ] {
        assert_eq!(
            filed(line, 1, "gen thesis.md"),
            [json!([]), json!(["thesis.md"])],
            "{line}"
        );
    }
}

#[test]
fn a_script_or_a_task_is_certain_of_a_change_only_if_it_is_quick() {
    for line in ["./generate.sh", "npm test", "make"] {
        assert_eq!(
            filed(line, 9, "gen out"),
            [json!(["out"]), json!([])],
            "{line}"
        );
        assert_eq!(
            filed(line, 10, "gen out"),
            [json!([]), json!(["out"])],
            "{line}"
        );
    }
}

#[test]
fn a_slow_call_is_certain_of_the_kinds_of_file_that_it_makes() {
    for (line, change, files) in [
        (
            "cargo fmt && cargo test",
            "gen lib.rs Cargo.lock",
            json!(["Cargo.lock", "lib.rs"]),
        ),
        (
            "cargo test",
            "mkdir snapshots && gen snapshots/a.txt",
            json!(["snapshots/a.txt"]),
        ),
        (
            "npm install left-pad",
            "gen package.json package-lock.json",
            json!(["package-lock.json", "package.json"]),
        ),
        ("black . && pytest", "gen main.py", json!(["main.py"])),
        (
            "rm -r src && pytest",
            "rm -r src",
            json!(["src/c.txt", "src/old.py"]),
        ),
        ("git stash && pytest", "git stash -q", json!(["b.txt"])),
    ] {
        assert_eq!(
            filed(line, 90, &format!("{change} && gen a.txt")),
            [files, json!(["a.txt"])],
            "{line}"
        );
    }
}

/// Makes a call that changes `my file` and reports a minute's run. Returns what the agent is told.
fn slow_call(stage: &Stage) -> String {
    let call = stage.begin(stage.line("A", "gen 'my file'")).run();
    call.report_with(json!({"duration_ms": 60_000})).told
}

#[test]
fn the_agent_is_told_once_how_to_claim_an_uncertain_change() {
    let stage = Stage::working("");
    let told = slow_call(&stage);
    assert_eq!(slow_call(&stage), "");
    stage.call("A", told.rsplit_once(": ").unwrap().1);
    stage.assert_files(json!({"w": ["my file"]}));
}

#[test]
fn anothers_test_run_casts_no_doubt_on_a_quick_script() {
    let stage = Stage::working("");
    stage.start("B", "tests");
    let tests = stage.begin(stage.line("B", "pytest"));
    stage.call("A", "gen out");
    stage.assert_files(json!({"w": ["out"], "tests": []}));
    tests.finish();
    stage.assert_files(json!({"w": ["out"], "tests": []}));
}

#[test]
fn the_persons_stash_during_a_test_run_does_not_empty_the_work() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    let tests = stage.begin(stage.line("A", "pytest"));
    stage.person("git stash -q");
    tests.finish();
    stage.person("git stash pop -q");
    assert_eq!(stage.changed_lines("1"), ["-2", "+two"]);
}
