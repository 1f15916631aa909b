//! `workgate blame`.

use crate::stage::Stage;
use serde_json::{Map, Value, json};

/// Returns an object that maps the number of each line that a work wrote to that work's number.
#[track_caller]
fn blamed(stage: &Stage, file: &str) -> Value {
    let said = stage.person(&format!("workgate blame {file} --json"));
    let lines: Vec<Value> = serde_json::from_str(&said).unwrap();
    let known = lines.iter().filter(|line| !line["work"].is_null());
    Map::from_iter(known.map(|line| (line["line"].to_string(), line["work"].clone()))).into()
}

#[test]
fn it_follows_lines_through_edits_commits_and_a_rebase() {
    let stage = Stage::sharing_a_file();
    assert_eq!(blamed(&stage, "a.txt"), json!({"2": 1, "4": 1, "7": 2}));
    stage.person(
        "git switch -qc topic && git commit -qam all && git switch -q - && sed -i 1d b.txt \
         && gen a.txt && git commit -qam other && git rebase -q HEAD topic",
    );
    stage.write(
        "a.txt",
        "zero\n".to_owned() + &stage.read("a.txt").replace("four", "mine"),
    );
    assert_eq!(blamed(&stage, "a.txt"), json!({"3": 1, "8": 2}));
}

#[test]
fn the_last_to_write_a_line_has_it_and_what_was_put_back_is_nobodys() {
    let stage = Stage::sharing_a_file();
    stage.edit("A", "a.txt", "9", "nine");
    stage.edit("B", "a.txt", "seven", "sieben");
    stage.edit("A", "a.txt", "nine", "9");
    stage.edit("B", "a.txt", "two", "zwei");
    assert_eq!(blamed(&stage, "a.txt"), json!({"2": 2, "4": 1, "7": 2}));
}

#[test]
fn moving_a_file_is_not_writing_it() {
    let stage = Stage::sharing_a_file();
    stage.start("C", "move");
    stage.call("C", "mv a.txt one.txt");
    stage.call("C", "mv one.txt two.txt && sed -i s/^9$/nine/ two.txt");
    let expected = json!({"2": 1, "4": 1, "7": 2, "9": 3});
    assert_eq!(blamed(&stage, "two.txt"), expected);
    stage.person("git add -A && git commit -qm all && git mv two.txt src/ && git commit -qm moved");
    assert_eq!(blamed(&stage, "src/two.txt"), expected);
}

#[test]
fn it_lists_every_line_and_tells_the_story_of_one() {
    let stage = Stage::working(r"printf 'old\r\n' > f:1 && rm -rf .git");
    stage.call("A", r"printf '\tnew \033[2J\r\n' >> f:1");
    stage.call("A", "workgate note because && workgate end done");
    let listing = "     1  old\n1 w  2  \tnew \\u{1b}[2J\n";
    assert_eq!(stage.person("workgate blame f:1"), listing);
    let story = stage.person("workgate blame f:1:2");
    assert!(
        story.starts_with("2  \tnew \\u{1b}[2J\n\nWork 1: w  ended  uncommitted\n"),
        "{story}"
    );
    assert!(story.contains("note     because\n"), "{story}");
    let nobodys = "1  old\n\nNo work on record wrote this line.\n";
    assert_eq!(stage.person("workgate blame f:1:1"), nobodys);
}

#[test]
fn a_terminal_gets_colour_and_the_pager() {
    let stage = Stage::sharing_a_file();
    let seen = stage.on_terminal("GIT_PAGER='sed s/^/paged:/' workgate blame a.txt");
    assert!(seen.contains("paged:\x1b[1m2 bottom"), "{seen:?}");
}

#[test]
fn an_uncertain_line_is_no_works() {
    let stage = Stage::sharing_a_file();
    let first = stage.begin(stage.line("A", "gen b.txt"));
    let second = stage.begin(stage.line("B", "check"));
    let _ = [first.run(), second.run()].map(|call| call.finish());
    let said = stage.person("workgate blame b.txt:31 --json");
    let expected = json!([{"line": 31, "work": null, "maybe": [1, 2]}]);
    assert_eq!(serde_json::from_str::<Value>(&said).unwrap(), expected);
}

#[test]
fn it_says_what_it_cannot_tell() {
    let stage = Stage::sharing_a_file();
    stage.person(r"rm -r .git/workgate/contents && printf '\0' > binary");
    for (target, code, said) in [
        (
            "a.txt",
            0,
            "the lines of work 1, 2 cannot be told: the contents are gone",
        ),
        ("a.txt:31", 1, "a.txt has no line 31; it has 30 lines"),
        ("missing", 1, "there is no file missing"),
        ("binary", 1, "binary is binary"),
    ] {
        let ran = stage.shell_in(None, &format!("workgate blame {target}"));
        assert!(ran.code == code && ran.err.contains(said), "{ran:?}");
    }
}
