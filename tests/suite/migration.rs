//! State from an earlier format or place moves in whole, and the stored formats go on opening.

use crate::scratch::fixture;
use crate::stage::{Stage, cut_like};
use serde_json::{Value, json};

/// Reads a JSON fixture.
fn expected(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

/// Copies the sample state of format 1 into `.workgate/state`.
fn put_format_1(stage: &Stage) {
    let sample = fixture("state-v1");
    stage.person(&format!(
        "mkdir -p .workgate/state && cp -R '{}'/. .workgate/state \
         && echo '*' > .workgate/state/.gitignore",
        sample.display()
    ));
}

/// Returns a stage with the sample state of format 1, not yet migrated.
pub fn with_format_1() -> Stage {
    let stage = Stage::new();
    put_format_1(&stage);
    stage
}

/// Asserts that the works match the fixture `log`, and that `status` has the sample's unfiled
/// change and no warning.
#[track_caller]
pub fn assert_opens_as(stage: &Stage, log: &str) {
    let expected = expected(log);
    assert_eq!(cut_like(&stage.works().into(), &expected), expected);
    let status = stage.shell_in(None, "workgate status --json");
    assert_eq!(status.err, "");
    let status: Value = serde_json::from_str(&status.out).unwrap();
    assert_eq!(status["unfiled"], json!(["notes.txt"]));
}

/// Asserts that the sample of format 1 opens whole, and has left nothing in the working tree.
#[track_caller]
pub fn assert_has_moved(stage: &Stage) {
    assert_opens_as(stage, "state-v1.log.json");
    assert_eq!(stage.person("ls -A"), ".git\na.txt\nb.txt\nsrc\n");
}

#[test]
fn format_1_moves_whole_with_open_work_still_open() {
    let stage = with_format_1();
    let write = stage.begin(stage.saving("s1", "a.txt", "new\n"));
    assert_has_moved(&stage);
    write.run().finish();
    let files = stage.each("files");
    assert_eq!(
        files["Fix the login redirect"],
        json!(["a.txt", "src/auth.rs"])
    );
}

#[test]
fn several_processes_can_move_it_at_once() {
    let stage = with_format_1();
    let stage = &stage;
    std::thread::scope(|scope| {
        for session in ["s1", "x", "y", "z"] {
            scope.spawn(move || {
                let answer = stage.announce(session, "SessionStart", json!({}));
                assert_eq!(answer["systemMessage"], Value::Null);
            });
        }
    });
    assert_has_moved(stage);
}

#[test]
fn what_an_old_program_writes_later_is_kept_and_doctor_names_it() {
    let stage = with_format_2();
    let before = stage.works();
    put_format_1(&stage);
    stage.person("mkdir .git/workgate/work && echo old > .git/workgate/work/9.jsonl");
    let listing = "find .workgate .git/workgate/work -type f -exec cksum {} + | sort";
    let left = stage.person(listing);
    stage.announce("s1", "SessionStart", json!({}));
    assert_eq!((stage.works(), stage.person(listing)), (before, left));

    let said = stage.shell("workgate doctor").out;
    for place in [".workgate/state has state", ".git/workgate/work has state"] {
        assert!(said.contains(place), "{said}");
    }
}

#[test]
fn state_that_git_tracks_is_never_obeyed_or_moved() {
    let mut stage = with_format_1();
    for (folder, version) in [("state", 1), ("state/2", 3)] {
        let off = json!({"version": version, "at": "2027-01-01T00:00:00Z", "on": false});
        stage.write(&format!(".workgate/{folder}/off.json"), off.to_string());
    }
    stage.person("git add -Af && git commit -qm state && git clone -q . ../clone");
    stage.enter("../clone");
    for _ in 0..2 {
        assert!(stage.is_refused(stage.saving("s1", "a.txt", "x")));
        assert_eq!(stage.each("state"), json!({}));
    }
    assert_eq!(stage.person("git status --porcelain --ignored"), "");
}

#[test]
fn outside_git_it_stays_in_the_project_and_later_follows_it_into_git() {
    let stage = with_format_1();
    stage.person("rm -rf .git");
    stage.announce("s1", "SessionStart", json!({}));
    assert_eq!(stage.person("ls -A .workgate/state"), ".gitignore\n2\n");
    assert_opens_as(&stage, "state-v1.log.json");

    stage.person("git init -q");
    assert_opens_as(&stage, "state-v1.log.json");
    stage.announce("s1", "SessionStart", json!({}));
    assert_has_moved(&stage);
}

#[test]
fn a_damaged_line_costs_only_itself_and_its_log_is_kept() {
    let stage = with_format_2();
    stage.person(r#"printf '{"version":2,"at' >> .git/workgate/changes/1.jsonl"#);
    let ran = stage.shell("workgate log");
    assert!(ran.err.contains("1.jsonl was damaged"), "{ran:?}");
    assert_opens_as(&stage, "state-v2.log.json");
    let kept = stage.person("tail -c 16 .git/workgate/changes/1.jsonl.damaged-*");
    assert_eq!(kept, r#"{"version":2,"at"#);
    assert!(!stage.shell("workgate doctor").out.contains("has state"));
}

#[test]
fn work_from_format_2_can_be_diffed_blamed_and_undone() {
    let stage = with_format_2();
    stage.person("seq 30 | sed 's/^/line /' > src/c.txt && git commit -qam lines");
    let patch = stage.person("workgate diff 2 | tee ../patch");
    assert!(patch.contains("+++ b/src/c.txt"), "{patch}");
    stage.person("git apply ../patch");
    let blamed = stage.json("blame src/c.txt");
    let lines = blamed.as_array().unwrap().iter();
    assert_eq!(lines.filter(|line| line["work"] == 2).count(), 1);
    stage.person("workgate undo 2");
    assert_eq!(stage.person("git status --short"), "");
}

#[test]
fn pruning_compresses_the_copies_of_format_2() {
    let stage = with_format_2();
    let before = stage.person("workgate diff 1 && workgate diff 3");
    stage.person("workgate prune");
    assert_eq!(
        stage.person("find .git/workgate/contents -type f ! -name '*.zst'"),
        ""
    );
    assert_eq!(stage.person("workgate diff 1 && workgate diff 3"), before);
}

/// Returns the number of file changes that meet an SQL condition on them and their steps.
fn count_changes(stage: &Stage, condition: &str) -> i64 {
    stage.count(&format!(
        "SELECT count(*) FROM changes JOIN steps ON id = step WHERE {condition}"
    ))
}

#[test]
fn the_gaps_of_format_2_become_the_persons_steps_and_an_uncertain_change_is_one() {
    let stage = with_format_2();
    stage.works();
    stage.assert_no_gaps();
    assert_eq!(count_changes(&stage, "cause = 'person'"), 1);
    assert_eq!(
        count_changes(
            &stage,
            "cause = 'person' AND CAST(path AS TEXT) = 'list.txt'"
        ),
        1
    );
    assert_eq!(
        count_changes(&stage, "CAST(path AS TEXT) = 'parser.out'"),
        1
    );
}

#[test]
fn where_nothing_can_be_written_a_command_asks_to_be_run_once_with_leave_to_write() {
    let mut stage = with_format_2();
    stage.become_an_ordinary_user();
    stage.person("chmod -R a-w .git/workgate");
    let ran = stage.shell_in(None, "workgate log");
    assert!(
        ran.code == 1 && ran.err.contains("once with leave to write"),
        "{ran:?}"
    );
    stage.person("chmod -R u+w .git/workgate");
    assert_opens_as(&stage, "state-v2.log.json");
}

/// Returns a stage with the sample state of format 2, not yet migrated.
pub fn with_format_2() -> Stage {
    let stage = Stage::new();
    let sample = fixture("state-v2");
    stage.person(&format!("cp -R '{}' .git/workgate", sample.display()));
    stage
}

#[test]
fn the_stored_format_2_opens_whole() {
    let stage = with_format_2();
    assert_opens_as(&stage, "state-v2.log.json");
    stage.person("chmod +x a.txt");
    assert_eq!(stage.uncommitted(), json!([[3, ["a.txt"]]]));
    assert!(!stage.is_refused(stage.saving("s1", "a.txt", "x")));
    assert_eq!(
        stage.person("workgate start Next --session s3"),
        "Started work 4: Next\nIt adopts 1 unfiled change: notes.txt\n"
    );
    // The person changed this file between two edits that cancel out. Only the contents show that.
    assert_eq!(
        stage.each("files")["Restyle the menu"],
        json!(["web/menu.css"])
    );
    stage.person("rm -r .git/workgate/contents");
    let files = stage.each("files");
    assert_eq!(
        files["Restyle the menu"],
        json!(["list.txt", "web/menu.css"])
    );
}

#[test]
fn the_stored_format_3_opens_whole() {
    let stage = Stage::new();
    stage.write(".workgate/config.toml", "idle = '100y'\nkeep = '100y'");
    let sample = fixture("state-v3");
    stage.person(&format!("cp -R '{}' .git/workgate", sample.display()));
    assert_opens_as(&stage, "state-v3.log.json");
    assert!(!stage.is_refused(stage.saving("s1", "a.txt", "x")));

    let steps = stage.json("history");
    let causes = steps.as_array().unwrap().iter().map(|step| &step["cause"]);
    assert_eq!(
        Vec::from_iter(causes)[..8],
        [
            "call", "person", "call", "call", "call", "call", "call", "workgate"
        ]
    );
    // The second version is compressed against the first.
    assert!(
        stage
            .person("workgate diff --step 5")
            .ends_with("\n+last\n")
    );
    stage.person("workgate undo 5");
    assert_eq!(stage.read("table.txt").lines().count(), 1501);
}

#[test]
fn events_fields_and_harnesses_from_a_later_release_are_passed_over() {
    let stage = with_format_2();
    stage.person(
        r#"cd .git/workgate \
        && sed -i 's/^{"version":2,/&"later":{"x":[1]},/; s/"shape":/"later":1,&/g' \
            sessions/* work/* changes/* unfiled/* \
        && sed -i 's/"claude"/"later"/' sessions/* unfiled/* changes/3.jsonl \
        && echo '{"version":2,"event":"later"}' | tee -a work/* changes/* unfiled/* \
        && mkdir later && touch later/x"#,
    );
    let mut expected = expected("state-v2.log.json");
    let works = expected.as_array_mut().unwrap();
    let third = works.iter_mut().find(|work| work["id"] == 3).unwrap();
    for change in third["changes"].as_array_mut().unwrap() {
        change["harness"] = "later".into();
    }
    assert_eq!(cut_like(&stage.works().into(), &expected), expected);
    let ran = stage.shell("workgate log && workgate show 3 && workgate status");
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    assert_eq!(stage.call("s1", "touch new"), "");
}

#[test]
fn work_from_format_1_says_that_it_has_no_contents() {
    let stage = with_format_1();
    for file in stage.works()[0]["files"].as_array().unwrap() {
        stage.write(file.as_str().unwrap(), "not committed");
    }
    for (command, code) in [("diff", 0), ("undo", 1), ("commit", 1)] {
        let ran = stage.shell_in(None, &format!("workgate {command} 1"));
        assert_eq!((ran.code, &*ran.out), (code, ""), "{ran:?}");
        assert!(
            ran.err.contains("by name only, with no contents"),
            "{ran:?}"
        );
    }
}
