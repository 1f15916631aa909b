//! File tools whose harness changes the path after the hook has run.

use crate::scratch::*;
use serde_json::{Value, json};

/// Returns the paths that `explain` says a call writes, sorted and joined by spaces.
fn writes(scratch: &Scratch, payload: &Value) -> String {
    let ran = scratch.run(&["explain", "--json"], payload.to_string().as_bytes());
    let verdict: Value = serde_json::from_str(&ran.out).unwrap();
    let writes = verdict["writes"].as_array().unwrap().iter();
    let mut paths: Vec<&str> = writes
        .map(|write| write["path"].as_str().unwrap())
        .collect();
    paths.sort_unstable();
    paths.join(" ")
}

/// Returns the payload of a tool call as Gemini CLI sends it.
fn in_gemini(scratch: &Scratch, tool: &str, input: Value) -> Value {
    let event = json!({"hook_event_name": "BeforeTool"});
    with(scratch.tool(tool, input), event)
}

#[test]
fn gemini_drops_an_at_sign_unless_a_name_has_it() {
    let scratch = Scratch::new();
    scratch.write("@types/a", "");
    for (given, meant) in [
        ("@src/c", "src/c"),
        ("@/src/c", "src/c"),
        ("sr\0c/c", "src/c"),
        ("@types/b", "@types/b"),
    ] {
        let payload = in_gemini(&scratch, "write_file", json!({"file_path": given}));
        assert_eq!(writes(&scratch, &payload), meant);
    }
}

#[test]
fn gemini_finds_a_file_to_change_by_the_end_of_its_path() {
    let scratch = Scratch::new();
    for path in ["db/old/schema", "db/a", "src/a", "b", "src/b"] {
        scratch.write(path, "x");
    }
    for (given, old, meant) in [
        ("schema", "x", "db/old/schema"),
        ("ld/schema", "x", "db/old/schema"),
        ("schema", "", "schema"),
        ("a", "x", "db/a src/a"),
        ("b", "x", "b"),
    ] {
        let input = json!({"file_path": given, "old_string": old});
        assert_eq!(
            writes(&scratch, &in_gemini(&scratch, "replace", input)),
            meant
        );
    }
}

const PLANS: &str = "docs/plans";

/// Returns the refusal, if any, of Gemini CLI's write to `path` while its plans go in [`PLANS`].
fn plan_refusal(scratch: &Scratch, path: &str) -> Option<String> {
    let mut hook = scratch.command(WORKGATE);
    hook.args(["hook", "gemini"])
        .env("GEMINI_PLANS_DIR", scratch.project.join(PLANS));
    let payload = in_gemini(scratch, "write_file", json!({"file_path": path}));
    let answer = finish(hook, payload.to_string().as_bytes()).out;
    let answer: Value = serde_json::from_str(&answer).unwrap();
    answer["reason"].as_str().map(String::from)
}

#[test]
fn gemini_can_always_write_its_plan() {
    let scratch = Scratch::new();
    let plans = scratch.project.join(PLANS);
    assert_eq!(plan_refusal(&scratch, "docs/plans/a.md"), None);
    assert_eq!(
        plan_refusal(&scratch, "docs/plans/a.py"),
        no_work("docs/plans/a.py")
    );
    assert!(
        plan_refusal(&scratch, "a.md")
            .unwrap()
            .ends_with(plans.to_str().unwrap())
    );

    scratch.sh("mkdir -p docs/plans; touch README.md");
    assert_eq!(plan_refusal(&scratch, "a.md"), None);
    assert!(
        plan_refusal(&scratch, "README.md").is_some()
            && plan_refusal(&scratch, "src/a.md").is_some()
    );
}

#[test]
fn qwen_trims_a_path_and_takes_out_the_shells_escapes() {
    let scratch = Scratch::new();
    let marks =
        json!({"timestamp": "now", "permission_mode": "yolo", "transcript_path": "chats/a"});
    let payload = scratch.tool("edit", json!({"file_path": r" src/\(a\)\ b "}));
    assert_eq!(writes(&scratch, &with(payload, marks)), "src/(a) b");
}

#[test]
fn pi_and_opencode_are_followed_to_the_file_that_they_mean() {
    let scratch = Scratch::new();
    let url = format!("file://{}/a%20b#top", scratch.project.display());
    let patch = "*** Begin Patch\n*** Add File:a b \n+x\n*** End Patch";
    for (harness, tool, input, meant) in [
        ("pi", "write", json!({"path": "@a\u{A0}b"}), "a b"),
        ("pi", "edit", json!({"path": "~/project/a"}), "a"),
        ("pi", "write", json!({"path": url}), "a b"),
        (
            "pi",
            "bash",
            json!({"command": "touch a", "workdir": "/"}),
            "a",
        ),
        ("pi", "powershell", json!({"command": "ni a"}), "a"),
        ("opencode", "write", json!({"path": "~/project/a"}), "a"),
        ("opencode", "write", json!({"filePath": "~/a"}), "~/a"),
        (
            "opencode",
            "shell",
            json!({"command": "touch a", "workdir": "~/project/src"}),
            "src/a",
        ),
        (
            "opencode",
            "apply_patch",
            json!({"patchText": patch}),
            "a b",
        ),
        ("opencode", "files_write_file", json!({"path": "a"}), "a"),
        ("copilot", "my-files-write_file", json!({"path": "a"}), "a"),
    ] {
        let payload = scratch.tool(tool, input).to_string();
        let answer = scratch.run(&["hook", harness], payload.as_bytes()).out;
        let answer = serde_json::from_str(&answer).unwrap();
        assert_eq!(refusal(&answer), no_work(meant), "{harness}: {payload}");
    }
}
