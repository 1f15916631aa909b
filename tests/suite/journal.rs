//! What is filed, and reading it back.

use crate::scratch::*;
use crate::stage::cut_like;
use serde_json::{Value, json};

/// Returns a project whose state is the format 1 sample, which every later version must open.
fn stored_sample() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "mkdir .workgate && cp -R '{}' .workgate/state",
        fixture("state-v1").display()
    ));
    scratch
}

#[test]
fn the_stored_format_1_opens_whole() {
    let scratch = stored_sample();
    let mut expected: Value =
        serde_json::from_str(&std::fs::read_to_string(fixture("state-v1.log.json")).unwrap())
            .unwrap();
    for work in expected.as_array_mut().unwrap() {
        work["uncertain"] = json!([]);
        work["commits"] = json!([]);
    }
    assert_eq!(cut_like(&scratch.json("log"), &expected), expected);
    let status = scratch.json("status");
    assert_eq!(
        (
            &status["on"],
            &status["unfiled"],
            status["switches"].as_array().unwrap().len()
        ),
        (&json!(true), &json!(["notes.txt"]), 3)
    );
    assert_eq!(scratch.ask("touch src/x"), None);
    assert_eq!(
        scratch.sh("workgate start Next --session s2"),
        "Started work 4: Next\nIt adopts 1 unfiled change: notes.txt\n"
    );
}

#[test]
fn log_and_show_are_aligned_and_plain_off_a_terminal() {
    let scratch = stored_sample();
    assert_eq!(
        scratch.sh("workgate log web; workgate show 1; workgate show 1 --markdown"),
        std::fs::read_to_string(fixture("state-v1.txt")).unwrap()
    );
    assert_eq!(
        scratch.sh("cd src && workgate log ../web/menu.css"),
        scratch.sh("workgate log web")
    );
    assert_eq!(
        scratch.sh("workgate log src/none"),
        "No work changed src/none.\n"
    );
}

#[test]
fn a_terminal_gets_colour_unless_it_is_unwanted_and_a_closed_pipe_is_no_error() {
    let scratch = stored_sample();
    assert!(scratch.on_terminal("workgate log").contains("\x1b["));
    assert!(
        !scratch
            .on_terminal("NO_COLOR=1 workgate log")
            .contains('\x1b')
    );
    assert_eq!(
        scratch.shell("set -o pipefail; { sleep 0.1; workgate log; } | true"),
        Ran {
            code: 0,
            out: String::new(),
            err: String::new()
        }
    );
}

/// Returns a write of session `s1` as `show --json` lists it, but with no time.
fn listed_write(
    scratch: &Scratch,
    path: &str,
    shape: &str,
    program: &str,
    agent: Option<&str>,
) -> Value {
    json!({
        "path": path, "shape": shape, "program": program, "at": null, "session": "s1",
        "harness": "claude", "agent": agent, "worktree": scratch.project, "branch": "main",
    })
}

#[test]
fn a_write_is_filed_with_its_program_and_without_its_text() {
    let scratch = Scratch::new();
    scratch.sh("workgate start A");
    scratch.ask("TOKEN=hunter2 curl -H 'Key: hunter2' https://example.com > src/data; git commit -m hunter2");
    scratch.hook(&with(
        scratch.tool("Write", json!({"file_path": "b", "content": "hunter2"})),
        json!({"agent_id": "a1"}),
    ));
    let mut changes = scratch.json("show")["changes"].take();
    for change in changes.as_array_mut().unwrap() {
        assert!(change["at"].take().is_string());
    }
    let expected = [
        listed_write(&scratch, "src/data", "path", "curl", None),
        listed_write(&scratch, ".git", "repository", "git", None),
        listed_write(&scratch, "b", "path", "Write", Some("a1")),
    ];
    assert_eq!(changes, json!(expected));
    assert_eq!(scratch.shell("grep -r hunter2 .git/workgate").code, 1);
}

#[test]
fn users_text_stays_text() {
    let scratch = Scratch::new();
    let title = "# <b>[a](b)\n\x1b[2J`x` \u{9b}";
    scratch.run(&["start", title, "--session", "s1"], b"");
    scratch.hook(&scratch.tool("Write", json!({"file_path": "a`b\n\x1b"})));
    assert_eq!(scratch.json("show")["title"], title);
    let printed =
        scratch.sh("TERM=xterm CLICOLOR_FORCE=1 workgate show; workgate status; workgate log; workgate log --json");
    assert!(
        !printed.contains("\x1b[2J") && !printed.contains('\u{9b}'),
        "{printed}"
    );
    let markdown = r"## \# &lt;b&gt;\[a\](b) \\u{1b}\[2J\`x\` \\u{9b}".to_owned()
        + "\n\n### Files\n\n"
        + r"- `` a`b\n\u{1b} ``"
        + "\n";
    assert_eq!(scratch.sh("workgate show --markdown"), markdown);
}

#[test]
fn status_reads_model_and_context_use_from_the_transcripts() {
    let scratch = Scratch::new();
    let usage = json!({"input_tokens": 100, "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 30000, "output_tokens": 7});
    let reply = json!({"type": "assistant", "message": {"model": "opus", "usage": usage}});
    scratch.write(
        "../claude.jsonl",
        format!("{reply}\n{reply}\n{{\"type\":\"user\"}}\n{{\"torn"),
    );
    let claude = json!({"transcript_path": scratch.home.join("claude.jsonl"), "context_window": {"context_window_size": 200_000}});
    scratch.hook(&with(
        scratch.bash("ls"),
        json!({"session_id": "s2", "turn_id": "t", "transcript_path": fixture("transcripts/codex-main.jsonl")}),
    ));
    scratch.tick();
    scratch.hook(&with(scratch.bash("workgate start A"), claude));
    let table = "SESSION  HARNESS  MODEL          CONTEXT    SEEN\n\
                 s1       claude   opus           32k (16%)  just now\n  work 1  A\n\
                 s2       codex    gpt-6.3-astra  50k (19%)  just now\n";
    assert_eq!(
        scratch.sh("workgate status"),
        format!("The gate is on in {}\n\n{table}", scratch.project.display())
    );
    scratch.hook(&with(
        scratch.event("SessionEnd"),
        json!({"session_id": "s2"}),
    ));
    assert_eq!(
        scratch.json("status")["sessions"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn a_name_in_pull_request_text_calls_nobody_in() {
    let scratch = Scratch::new();
    scratch.sh("workgate start '1. Ask @ops (@org/team) or a@b.c - soon'");
    assert_eq!(
        scratch.sh("workgate show --markdown"),
        "## 1\\. Ask `@ops` `(@org/team)` or a@b.c - soon\n"
    );
}
