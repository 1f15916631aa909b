//! What one harness does unlike the others.

use crate::payloads::{captured, denial};
use crate::scratch::*;
use serde_json::{Value, json};

#[test]
fn gemini_gets_its_own_shape_of_refusal() {
    let scratch = Scratch::new();
    let in_subfolder = json!({"tool_input": {"command": "touch x", "dir_path": "src"}});
    for (payload, target) in [
        (captured(&scratch, "gemini/BeforeTool.write_file"), "w.txt"),
        (captured(&scratch, "gemini/BeforeTool.replace"), "a.txt"),
        (
            with(
                captured(&scratch, "gemini/BeforeTool.run_shell_command"),
                in_subfolder,
            ),
            "src/x",
        ),
    ] {
        assert_eq!(
            scratch.hook(&payload),
            json!({"decision": "deny", "reason": no_work(target)})
        );
    }
}

/// Returns the payload fields of a Codex call whose transcript is that of a sample thread.
fn codex_thread(thread: &str) -> Value {
    let transcript = fixture(&format!("transcripts/codex-{thread}.jsonl"));
    json!({"turn_id": "t", "transcript_path": transcript})
}

#[test]
fn a_codex_child_without_an_agent_id_is_known_by_its_transcript() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.hook(&with(scratch.bash("touch x"), codex_thread("child"))),
        json!({})
    );
    assert_eq!(
        scratch.hook(&with(scratch.bash("touch x"), codex_thread("main"))),
        denial("x")
    );
}

#[test]
fn copilot_is_known_behind_claude_codes_entries_and_gets_its_words_at_the_top() {
    let scratch = Scratch::new();
    let start = captured(&scratch, "copilot/SessionStart").to_string();
    let answer = scratch.run(&["hook", "claude"], start.as_bytes()).out;
    assert!(answer.starts_with(r#"{"additionalContext":"This project uses workgate."#));
    assert_eq!(scratch.json("status")["sessions"][0]["harness"], "copilot");

    let mut without_args = scratch.command(WORKGATE);
    without_args.env("COPILOT_PROJECT_DIR", &scratch.project);
    let write = captured(&scratch, "copilot/PreToolUse.Write").to_string();
    let answer = finish(without_args, write.as_bytes()).out;
    assert_eq!(answer, format!("{}\n", denial("n.txt")));
}

#[test]
fn qwens_prompt_after_each_tool_is_no_new_request() {
    let scratch = Scratch::new();
    let prompt = captured(&scratch, "qwen/UserPromptSubmit");
    let session = prompt["session_id"].as_str().unwrap();
    scratch.run(&["start", "One", "--session", session], b"");
    let after_tool = captured(&scratch, "qwen/UserPromptSubmit.after-tool");
    assert_eq!(scratch.hook(&after_tool), json!({}));
    assert!(told(&scratch.hook(&prompt)).starts_with("Work 1 \"One\" is open."));
}

/// Returns the refusal, if any, of a command from a Copilot CLI session, which may have a parent.
fn ask_copilot(
    scratch: &Scratch,
    session: &str,
    parent: Option<&str>,
    command: &str,
) -> Option<String> {
    let ids = json!({"session_id": session, "parent_agent_id": parent});
    let payload = with(scratch.bash(command), ids).to_string();
    let answer = scratch.run(&["hook", "copilot"], payload.as_bytes()).out;
    refusal(&serde_json::from_str(&answer).unwrap())
}

#[test]
fn a_subagent_with_a_session_of_its_own_works_under_the_first_ones_at_any_depth() {
    let scratch = Scratch::new();
    assert_eq!(
        ask_copilot(&scratch, "top", None, "workgate start Top"),
        None
    );
    assert_eq!(
        ask_copilot(&scratch, "other", None, "workgate start Other"),
        None
    );
    assert_eq!(ask_copilot(&scratch, "child", Some("top"), "ls"), None);
    let said = ask_copilot(&scratch, "grandchild", Some("child"), "workgate end").unwrap();
    assert!(said.contains("Work 1 is your parent's"), "{said}");

    assert_eq!(
        ask_copilot(&scratch, "grandchild", Some("child"), "workgate note Why"),
        None
    );
    scratch.sh("CLAUDE_CODE_SESSION_ID=used-nowhere-else workgate note Why");
    let shown = scratch.sh("CLAUDE_CODE_SESSION_ID=grandchild workgate show");
    assert_eq!(
        (shown.contains("Top"), shown.matches("Why").count()),
        (true, 1)
    );
    assert_eq!(
        scratch.json("status")["sessions"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn a_program_that_is_not_gated_passes_in_silence_and_leaves_no_trace() {
    let scratch = Scratch::new();
    let patch = json!({"input": "*** Begin Patch\n*** Add File: x\n+x\n*** End Patch"});
    let in_vs_code = json!({"timestamp": "now", "transcript_path": "/h/transcripts/s1.jsonl"});
    let in_droid = json!({"transcript_path": "/h/.factory/sessions/-p/s1.jsonl"});
    for (title, payload, marks) in [
        (
            "Cursor",
            scratch.event("preToolUse"),
            json!({"cursor_version": "3"}),
        ),
        (
            "VS Code",
            scratch.tool("apply_patch", patch),
            in_vs_code.clone(),
        ),
        ("VS Code", scratch.event("SessionStart"), in_vs_code),
        (
            "Droid",
            scratch.tool("Edit", json!({"file_path": "x"})),
            in_droid,
        ),
        (
            "Droid",
            scratch.tool("Execute", json!({"command": "rm x"})),
            json!({}),
        ),
        (
            "Cline",
            json!({"tool_call": {"name": "editor"}}),
            json!({"taskId": "t"}),
        ),
    ] {
        let payload = with(payload, marks).to_string();
        let ran = scratch.run(&["hook", "claude"], payload.as_bytes());
        assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "{}\n", ""), "{title}");
        assert_eq!(
            scratch.run(&["explain"], payload.as_bytes()).err,
            format!("workgate: this payload is from {title}, which is not gated\n")
        );
    }
    assert!(!scratch.project.join(".git/workgate").exists());
}
