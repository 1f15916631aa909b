//! What real harnesses sent, and what else may arrive on stdin.

use crate::scratch::*;
use serde_json::{Value, json};
use std::fs;

/// Returns a payload from `fixtures/payloads`, with its paths moved to the scratch home.
pub fn captured(scratch: &Scratch, name: &str) -> Value {
    let text = fs::read_to_string(fixture(&format!("payloads/{name}.json"))).unwrap();
    serde_json::from_str(&text.replace("/home/dev", scratch.home.to_str().unwrap())).unwrap()
}

/// Returns the hook's whole answer to a write to `target` with no work open, in Claude Code's
/// shape.
pub fn denial(target: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": no_work(target)}})
}

#[test]
fn captured_writes_are_refused_with_their_targets() {
    let scratch = Scratch::new();
    for (name, target) in [
        ("claude/PreToolUse.Bash", "out.txt"),
        ("claude/PreToolUse.Edit", "a.txt"),
        ("claude/PreToolUse.Monitor", "mon.txt"),
        ("claude/PreToolUse.NotebookEdit", "n.ipynb"),
        ("claude/PreToolUse.PowerShell", "f"),
        ("claude/PreToolUse.Write", "new.txt"),
        ("claude/PreToolUse.mcp__demo__write_file", "m.txt"),
        ("codex/PreToolUse.apply_patch", "web/x.py"),
        ("codex/PreToolUse.apply_patch-crlf", "crlf"),
        ("codex/PreToolUse.apply_patch-env-local", "e1"),
        ("codex/PreToolUse.apply_patch-header-as-context", "u7"),
        ("codex/PreToolUse.apply_patch-heredoc-cd", "sub/hd2.txt"),
        (
            "codex/PreToolUse.apply_patch-heredoc-cd.inner",
            "sub/hd2.txt",
        ),
        ("codex/PreToolUse.apply_patch-indent-after-add", "ia, u9"),
        ("codex/PreToolUse.apply_patch-outer-ws", "ws1"),
        (
            "codex/PreToolUse.apply_patch-update-move",
            "a.txt, b.txt, out.txt",
        ),
        ("codex/PreToolUse.apply_patch-wrap-sq", "w1"),
        ("codex/PreToolUse.code-mode.Bash", "sub/cm.txt"),
        ("codex/PreToolUse.exec_command", "out.txt"),
        ("codex/PreToolUse.exec_command-workdir", "sub/w.txt"),
        ("codex/PreToolUse.mcp-write", "m.txt"),
        ("copilot/PreToolUse.Bash", "out.txt"),
        ("copilot/PreToolUse.Edit", "a.txt"),
        (
            "copilot/PreToolUse.Edit.apply_patch",
            "new.txt, a.txt, moved.txt and 1 more",
        ),
        ("copilot/PreToolUse.Write", "n.txt"),
        ("qwen/PreToolUse.edit", "a.txt"),
        ("qwen/PreToolUse.monitor", "mon"),
        ("qwen/PreToolUse.notebook_edit", "n.ipynb"),
        ("qwen/PreToolUse.run_shell_command.folder", "sub/s2.txt"),
        ("qwen/PreToolUse.write_file", "n.txt"),
    ] {
        assert_eq!(
            scratch.hook(&captured(&scratch, name)),
            denial(target),
            "{name}"
        );
    }
}

#[test]
fn every_other_captured_payload_passes_in_silence() {
    let scratch = Scratch::new();
    let claude = "PreToolUse.Agent PreToolUse.Bash.after-cd PreToolUse.Bash.main-with-agent-flag PreToolUse.Read \
        PreToolUse.Bash.subagent.worktree PreToolUse.Write.auto-memory PreToolUse.Write.plan-file \
        PreToolUse.Write.subagent PreToolUse.mcp__demo__read_file PostToolUse.Write PostToolUseFailure.Bash Stop \
        UserPromptSubmit.task-notification SessionEnd.other";
    let codex = "PreToolUse.child-v2.Bash PreToolUse.ephemeral PreToolUse.exec_command-escalated PreToolUse.update_plan Stop";
    let gemini = "BeforeTool.read_file BeforeTool.run_shell_command BeforeTool.run_shell_command.dir_path AfterTool.read_file";
    for (harness, names) in [
        ("claude", claude),
        ("codex", codex),
        ("gemini", gemini),
        (
            "copilot",
            "PreToolUse.Read PreToolUse.Agent PreToolUse.Bash.subagent",
        ),
        ("qwen", "PreToolUse.read_file PreToolUse.agent"),
    ] {
        for name in names.split(' ') {
            assert_eq!(
                scratch.hook(&captured(&scratch, &format!("{harness}/{name}"))),
                json!({}),
                "{name}"
            );
        }
    }
}

#[test]
fn a_session_start_tells_which_harness_sent_it() {
    for name in [
        "claude/SessionStart.startup",
        "codex/SessionStart.startup",
        "gemini/SessionStart",
        "qwen/SessionStart",
    ] {
        let scratch = Scratch::new();
        assert!(
            told(&scratch.hook(&captured(&scratch, name)))
                .starts_with("This project uses workgate.")
        );
        assert_eq!(
            scratch.json("status")["sessions"][0]["harness"],
            name.split('/').next().unwrap()
        );
    }
}

#[test]
fn claude_code_and_codex_understand_each_others_tools() {
    let scratch = Scratch::new();
    let patch = "*** Begin Patch\n*** Add File: src/x\n+x\n*** End Patch";
    for payload in [
        scratch.tool("MultiEdit", json!({"file_path": "src/x", "edits": []})),
        scratch.tool("apply_patch", json!({"input": patch})),
        scratch.tool("exec_command", json!({"cmd": "touch x", "workdir": "src"})),
        scratch.tool(
            "shell",
            json!({"command": ["bash", "-lc", "touch 'src/x'"]}),
        ),
        scratch.tool("shell", json!({"command": ["apply_patch", patch]})),
        scratch.tool("shell_command", json!({"command": "touch src/x"})),
        scratch.tool(
            "mcp__serena__replace_symbol_body",
            json!({"relative_path": "src/x"}),
        ),
    ] {
        for harness in ["claude", "codex"] {
            let ran = scratch.run(&["hook", harness], payload.to_string().as_bytes());
            assert_eq!(ran.out, format!("{}\n", denial("src/x")), "{payload}");
        }
    }
    assert_eq!(
        scratch.hook(&scratch.tool("shell", json!({"command": ["echo", ">", "x"]}))),
        json!({})
    );
}

#[test]
fn tool_input_that_cannot_be_read_passes() {
    let scratch = Scratch::new();
    for input in [
        json!({"nothing": 1}),
        json!("a string"),
        json!({}),
        json!(null),
        json!({"command": 7, "file_path": []}),
    ] {
        for tool in ["Bash", "Write", "apply_patch"] {
            let ran = scratch.run(
                &["hook"],
                scratch.tool(tool, input.clone()).to_string().as_bytes(),
            );
            assert_eq!((ran.code, ran.out.as_str()), (0, "{}\n"));
        }
    }
}

#[test]
fn bad_input_passes_with_one_line_that_names_the_cause() {
    let scratch = Scratch::new();
    let write = scratch.bash("touch x").to_string();
    for (args, stdin, cause) in [
        (
            "hook",
            "",
            "the payload is empty: expected a JSON object on stdin",
        ),
        ("hook", "[]", "the payload is not a JSON object"),
        (
            "hook",
            "{\"cwd\":",
            "cannot read the payload's JSON: EOF while parsing a value at line 1 column 7",
        ),
        (
            "hook",
            r#"{"hook_event_name":"Sneeze"}"#,
            "unknown event \"Sneeze\"",
        ),
        (
            "hook",
            r#"{"toolName":"bash"}"#,
            "the payload has no tool_name",
        ),
        (
            "hook emacs",
            &write,
            "invalid value 'emacs' for '[HARNESS]'",
        ),
        (
            "hook claude --loudly",
            &write,
            "unexpected argument '--loudly' found",
        ),
        (
            "--loudly hook",
            &write,
            "unexpected argument '--loudly' found",
        ),
    ] {
        let ran = scratch.run(&args.split(' ').collect::<Vec<_>>(), stdin.as_bytes());
        assert_eq!(
            ran,
            Ran {
                code: 0,
                out: "{}\n".into(),
                err: format!("workgate: {cause}\n")
            }
        );
    }
}

#[test]
fn a_payload_that_was_saved_again_gives_the_same_answer() {
    let scratch = Scratch::new();
    let pretty = format!("\u{FEFF}{:#}\n", scratch.bash("touch é")).replace('\n', "\r\n");
    for saved in [
        pretty.clone().into_bytes(),
        pretty.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        pretty.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(
            scratch.run(&["hook"], &saved).out,
            format!("{}\n", denial("é"))
        );
    }
}

#[test]
fn a_payload_typed_by_hand_needs_only_the_tool() {
    let scratch = Scratch::new();
    let payload =
        json!({"cwd": "", "model": 7, "tool_name": "Bash", "tool_input": {"command": "touch x"}});
    assert_eq!(scratch.hook(&payload), denial("x"));
    scratch.run(&["start", "By hand"], b"");
    assert_eq!(scratch.hook(&payload), json!({}));
}

#[test]
fn on_a_terminal_it_says_how_to_use_it_and_why_it_decided() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .on_terminal("workgate hook")
            .contains("Usage: workgate hook < payload.json")
    );
    scratch.write("../payload.json", scratch.bash("touch x").to_string());
    let said = scratch.on_terminal("workgate hook < ../payload.json > /dev/null");
    assert_eq!(
        said.trim(),
        format!(
            "workgate: refuse: no work is open (project {})",
            scratch.project.display()
        )
    );
}

#[test]
fn half_a_surrogate_pair_is_a_replacement_character() {
    let scratch = Scratch::new();
    let payload = scratch.bash("touch 'NAME'").to_string();
    let payload = payload.replace("NAME", r"\ud83d-\ud83d\ude00-\\ud83d-\uDE00");
    let ran = scratch.run(&["hook"], payload.as_bytes());
    assert_eq!(
        ran.out,
        format!("{}\n", denial("\u{FFFD}-😀-\\ud83d-\u{FFFD}"))
    );
}

#[test]
fn a_tool_is_opaque_unless_it_is_known_to_be_harmless() {
    let scratch = Scratch::new();
    for (tool, expected) in [
        ("FutureEditor", "opaque"),
        ("Edit", "opaque"),
        ("Agent", "read"),
        ("multi_agent_v1wait_agent", "read"),
        ("read_many_files", "read"),
    ] {
        let payload = scratch.tool(tool, json!({})).to_string();
        let ran = scratch.run(&["explain", "--json"], payload.as_bytes());
        let verdict: Value = serde_json::from_str(&ran.out).unwrap();
        assert_eq!(verdict["effect"], expected, "{tool}");
    }
}

#[test]
fn the_debug_log_has_each_calls_decision_and_time_but_not_its_command() {
    let scratch = Scratch::new();
    let log = scratch.home.join("log");
    for payload in [
        scratch.bash("ls secret"),
        scratch.bash("rm secret"),
        json!([]),
    ] {
        let mut hook = scratch.command(WORKGATE);
        hook.arg("hook").env("WORKGATE_DEBUG_LOG", &log);
        finish(hook, payload.to_string().as_bytes());
    }
    let text = fs::read_to_string(log).unwrap();
    assert!(!text.contains("secret"), "{text}");
    let lines = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let lines = lines.inspect(|entry| assert!(entry["ms"].is_number() && entry["at"].is_string()));
    assert_eq!(
        Value::from_iter(lines.map(|entry| json!([
            entry["session"],
            entry["decision"],
            entry["why"]
        ]))),
        json!([
            ["s1", "pass", "it changes nothing in the project"],
            ["s1", "refuse", "no work is open"],
            [null, "unchecked", "the payload is not a JSON object"],
        ])
    );
}
