//! For how long contents are kept, and in how much room.

use crate::copies::noise;
use crate::stage::{Stage, numbers};
use serde_json::json;

const NONE: [&str; 0] = [];

/// Returns a stage with this config committed, and work `w` open in session `A`.
fn with_config(config: &str) -> Stage {
    let stage = Stage::new();
    stage.write(".workgate/config.toml", config);
    stage.person("git add -A && git commit -qm config");
    stage.start("A", "w");
    stage
}

/// Returns seeded random text that takes about 100 KiB once it is compressed.
fn data(seed: u64) -> String {
    noise(6000, seed).concat()
}

/// Says whether the contents that a work's diff needs can still be read.
fn has_contents(stage: &Stage, work: u64) -> bool {
    let ran = stage.shell_in(None, &format!("workgate diff {work} --stat"));
    assert_eq!(ran.code, 0, "{ran:?}");
    !ran.err.contains("the contents are gone")
}

#[test]
fn contents_go_long_after_their_last_use_unless_they_are_uncommitted() {
    let stage = with_config("idle = '60d'");
    let texts = ["ended", "parked", "recent", "dirty", "mine"];
    let kept = || texts.map(|text| stage.copies_of(&format!("text-{text}")).len());
    stage.call("A", "echo text-ended > a.txt && workgate end");
    stage.call("A", "workgate start parked && echo text-parked > b.txt");
    stage.call("A", "workgate start recent && echo text-recent > new");
    stage.call("A", "workgate start dirty && echo text-dirty >> src/c.txt");
    stage.person(
        "git checkout -q a.txt b.txt && rm new && echo text-mine > mine && sed -i 1d src/c.txt",
    );
    stage.call("A", "check");
    stage.age_record(40);
    stage.call("B", "workgate resume 3 && workgate end");
    stage.announce("C", "SessionStart", json!({}));
    assert_eq!(kept(), [0, 0, 1, 2, 1]);
    assert_eq!(stage.each("state")["dirty"], "open");

    stage.age_record(70);
    stage.announce("D", "SessionStart", json!({}));
    assert_eq!(kept(), [0, 0, 0, 2, 1]);
    assert_eq!(stage.person("ls .git/workgate/sessions"), "D.json\n");
    assert_eq!(stage.each("files")["w"], json!(["a.txt"]));
    stage.person("workgate undo 4");
    assert_eq!(stage.read("src/c.txt"), numbers(&[])[2..]);
}

/// Starts a work that saves `data(number)` in a new file and runs `then`, with `#` as the file.
fn save_data(stage: &Stage, number: u64, then: &str) {
    let file = format!("f{number}");
    stage.call("A", &format!("workgate start w{number}"));
    stage.save("A", &file, &data(number));
    stage.call("A", &then.replace('#', &file));
}

#[test]
fn past_its_size_what_is_committed_goes_first_then_the_oldest_and_never_the_uncommitted() {
    let stage = Stage::new();
    stage.write(".workgate/config.toml", "keep_size = '750KiB'");
    save_data(&stage, 1, "check");
    save_data(&stage, 2, "rm #");
    for number in 3..=7 {
        save_data(&stage, number, "git add # && git commit -qm data");
    }
    save_data(&stage, 8, "rm #");
    assert!(stage.stored_kilobytes() < 800);
    // Without git's own copies, only ours are left to read.
    assert_eq!(stage.copies_of(&data(2)[..32]).len(), 1);
    assert_eq!(stage.copies_of(&data(3)[..32]), NONE);
    assert!(has_contents(&stage, 3));

    for number in 9..=16 {
        save_data(&stage, number, "rm #");
        assert!(
            stage.stored_kilobytes() < 900,
            "{}",
            stage.stored_kilobytes()
        );
    }
    let kept = [1, 2, 16].map(|number| stage.copies_of(&data(number)[..32]).len());
    assert_eq!(kept, [1, 0, 1]);
    assert!(
        stage
            .shell("workgate doctor")
            .out
            .contains(" MiB of 0.7 MiB")
    );
}

#[test]
fn the_versions_between_a_works_first_and_last_do_not_outgrow_the_store() {
    let stage = with_config("keep_size = '500KiB'");
    stage.write("data", data(0));
    for seed in 1..10 {
        stage.save("A", "data", &data(seed));
    }
    assert!(
        stage.stored_kilobytes() < 650,
        "{}",
        stage.stored_kilobytes()
    );
    stage.person("workgate undo 1");
    assert!(stage.read("data") == data(0));
}

#[test]
fn an_uncommitted_change_that_is_unfiled_can_be_undone_however_old_it_is() {
    let stage = Stage::new();
    stage.person("echo mine > draft");
    stage.call("A", "gen draft");
    stage.age_record(40);
    stage.person("workgate prune");
    stage.start("A", "w");
    stage.person("workgate undo 1");
    assert_eq!(stage.read("draft"), "mine\n");
}

#[test]
fn dropping_a_version_leaves_its_successors_readable_and_small() {
    let stage = Stage::new();
    let mut lines = noise(6000, 1);
    for number in 1..=20 {
        if number == 6 {
            stage.person("rm big");
            stage.call("A", "check");
            stage.age_record(40);
            // The next version is still compressed against an old one.
            stage.write("big", lines.concat());
        }
        lines[number * 100] = format!("edit {number}\n");
        stage.call("A", &format!("workgate start w{number}"));
        stage.save("A", "big", &lines.concat());
    }
    stage.person("rm big && workgate prune");
    assert!(
        stage.stored_kilobytes() < 300,
        "{}",
        stage.stored_kilobytes()
    );
    let readable: Vec<u64> = (1..=20)
        .filter(|work| has_contents(&stage, *work))
        .collect();
    // Work 5 was parked only as work 6 began.
    assert_eq!(readable, Vec::from_iter(5..=20));
}

#[test]
fn the_person_can_take_a_secret_out_and_an_agent_cannot() {
    let stage = Stage::working("mkdir keys && echo TOKEN-0 > keys/old");
    stage.save("A", "keys/new", "TOKEN-1\n");
    stage.save("A", "keys/new", "TOKEN-2\n");
    stage.save("A", "keys.txt", "harmless\n");
    stage.call("A", "cp keys/new twin");
    assert!(
        stage
            .refusal("A", "workgate prune keys")
            .contains("workgate prune")
    );

    let ran = stage.shell_in(None, "workgate prune keys");
    assert!(
        ran.out.starts_with("Dropped 2 copies") && ran.err.contains("also in twin"),
        "{ran:?}"
    );
    stage.person("workgate prune keys twin");
    stage.call("A", "check");
    assert_eq!(stage.copies_of("TOKEN"), NONE);
    assert_eq!(stage.copies_of("harmless").len(), 1);
}

#[test]
fn a_file_that_has_become_ignored_loses_its_copies_and_a_removed_one_does_not() {
    let stage = Stage::working(
        "mkdir private && echo secret-0 | tee .env private/key && echo my-draft > draft",
    );
    stage.save("A", ".env", "secret-1\n");
    stage.call(
        "A",
        "rm draft && printf '.env\\nprivate/\\ndraft\\n' > .gitignore",
    );
    stage.announce("B", "SessionStart", json!({}));
    assert_eq!(stage.copies_of("secret"), NONE);
    assert_eq!(stage.copies_of("my-draft").len(), 1);

    stage.person(": > .gitignore");
    stage.let_files_age();
    stage.call("A", "workgate start wipe && opaque 'rm -r .env private'");
    stage.person("workgate undo 2");
    assert_eq!(
        stage.read(".env") + &stage.read("private/key"),
        "secret-1\nsecret-0\n"
    );
}

#[test]
fn the_copies_of_a_damaged_timeline_stay_for_whoever_recovers_it() {
    let stage = Stage::working("");
    stage.call("A", "echo lost > new");
    stage.person("rm new; cd .git/workgate && echo junk > timeline.db && : > timeline.db-wal");
    stage.person("workgate prune");
    assert_eq!(stage.copies_of("lost").len(), 1);
    stage.age_record(40);
    stage.person("workgate prune");
    assert_eq!(stage.copies_of("lost"), NONE);
}

#[test]
fn pruning_at_the_same_time_loses_nothing_that_is_being_recorded() {
    let stage = &Stage::working("");
    let mut lines = noise(1000, 1);
    std::thread::scope(|scope| {
        scope.spawn(|| stage.person("for n in $(seq 25); do workgate prune || exit; done"));
        for number in 0..15 {
            lines[number] = format!("edit {number}\n");
            stage.save("A", "file", &lines.concat());
        }
    });
    stage.person("rm file");
    for step in 1..=stage.count("SELECT max(id) FROM steps") {
        assert_eq!(
            stage
                .shell_in(None, &format!("workgate diff --step {step}"))
                .err,
            ""
        );
    }
}

#[test]
fn a_size_that_is_none_is_an_error_that_names_its_line() {
    let stage = Stage::new();
    stage.write(".workgate/config.toml", "\nkeep_size = 'plenty'");
    let ran = stage.shell_in(None, "workgate prune");
    let said = "config.toml:2: `keep_size`: \"plenty\" is not a size";
    assert!(ran.code == 1 && ran.err.contains(said), "{ran:?}");
}
