//! PowerShell beyond the targets of its commands: who sends it, work commands, and remedies.

use crate::scratch::*;
use serde_json::{Value, json};

#[test]
fn explain_takes_a_line_for_powershell_when_told_so() {
    let scratch = Scratch::new();
    let line = "'Set-Content a.txt x'";
    let effect = |flag| scratch.json(&format!("explain {flag} {line}"))["effect"].clone();
    assert_eq!([effect("--powershell"), effect("")], ["write", "opaque"]);
}

/// To bash it is an unknown program, which passes.
const WRITE: &str = "Set-Content a.txt x";

fn codex_line(kind: &str, payload: Value) -> String {
    format!("{}\n", json!({"type": kind, "payload": payload}))
}

/// How the hook takes a call that Codex has logged like this, with a long session between.
fn is_powershell_in_codex(session_shell: Option<&str>, call_shell: Option<&str>) -> bool {
    let scratch = Scratch::new();
    let call = |id, shell| {
        let arguments = json!({"cmd": WRITE, "shell": shell}).to_string();
        let call = json!({"type": "function_call", "arguments": arguments, "call_id": id});
        codex_line("response_item", call)
    };
    let mut transcript = codex_line("session_meta", json!({}));
    if let Some(shell) = session_shell {
        let environments = json!({"environments": {"local": {"shell": shell}}});
        transcript += &codex_line(
            "world_state",
            json!({"state": {"environments": environments}}),
        );
    }
    transcript += &codex_line("turn_context", json!({}));
    transcript += &codex_line("response_item", json!({"output": "x".repeat(5 << 20)}));
    transcript += &call("earlier", Some("pwsh"));
    transcript += &call("this", call_shell);
    scratch.write("../rollout-1.jsonl", transcript);

    let path = scratch.home.join("rollout-1.jsonl");
    let fields = json!({"turn_id": "t", "tool_use_id": "this", "transcript_path": path});
    refusal(&scratch.hook(&with(scratch.bash(WRITE), fields))).is_some()
}

#[test]
fn codex_runs_the_shell_that_the_call_names_or_else_the_sessions() {
    for (session_shell, call_shell, is_powershell) in [
        (Some("powershell"), None, true),
        (Some("zsh"), None, false),
        (Some("powershell"), Some("/bin/bash"), false),
        (
            Some("bash"),
            Some(r"C:\Program Files\PowerShell\7\pwsh.exe"),
            true,
        ),
        (None, None, cfg!(windows)),
    ] {
        let found = is_powershell_in_codex(session_shell, call_shell);
        assert_eq!(found, is_powershell, "{session_shell:?} {call_shell:?}");
    }
}
