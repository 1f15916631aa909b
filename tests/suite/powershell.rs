//! PowerShell beyond the targets of its commands: who sends it, work commands, and remedies.

use crate::cases::cases;
use crate::pwsh::Pwsh;
use crate::scratch::*;
use serde_json::{Value, json};
use workgate::classify::{Environment, classify};
use workgate::model::call::{Dialect, Tool};
use workgate::model::effects::Effect;
use workgate::model::limits::Limit;

#[test]
fn explain_takes_a_line_for_powershell_when_told_so() {
    let scratch = Scratch::new();
    let line = "'Set-Content a.txt x'";
    let effect = |flag| scratch.json(&format!("explain {flag} {line}"))["effect"].clone();
    assert_eq!([effect("--powershell"), effect("")], ["write", "opaque"]);
}

/// A write in PowerShell. To bash it is an unknown program, which passes.
const WRITE: &str = "Set-Content a.txt x";

/// Returns one line of a Codex transcript.
fn codex_line(kind: &str, payload: Value) -> String {
    format!("{}\n", json!({"type": kind, "payload": payload}))
}

/// Returns the transcript line of a Codex call that runs [`WRITE`], and may name its shell.
fn codex_call(id: &str, shell: Option<&str>) -> String {
    let arguments = json!({"cmd": WRITE, "shell": shell}).to_string();
    let call = json!({"type": "function_call", "arguments": arguments, "call_id": id});
    codex_line("response_item", call)
}

/// Says whether the hook reads a call as PowerShell, if Codex's transcript names these shells for
/// the session and for the call. A long session lies between the two.
fn is_powershell_in_codex(session_shell: Option<&str>, call_shell: Option<&str>) -> bool {
    let scratch = Scratch::new();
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
    transcript += &codex_call("earlier", Some("pwsh"));
    transcript += &codex_call("this", call_shell);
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

/// Returns the hook's refusal of a PowerShell command, if any. The command is not run.
fn ask(scratch: &Scratch, command: &str) -> Option<String> {
    refusal(&scratch.hook(&scratch.powershell(command)))
}

/// Makes a whole PowerShell call as a harness does, and returns its output.
#[track_caller]
fn perform(scratch: &Scratch, pwsh: &mut Pwsh, command: &str) -> String {
    let payload = scratch.powershell(command);
    assert_eq!(refusal(&scratch.hook(&payload)), None);
    scratch.tick();
    let output = pwsh.run(command);
    scratch.after(&payload);
    output
}

/// Returns the command that a refusal says to run.
fn remedy_in(answer: &Value) -> String {
    let refusal = refusal(answer).unwrap();
    let (_, remedy) = refusal.split_once("Run: ").unwrap();
    remedy.split(", then try again").next().unwrap().into()
}

#[test]
#[ignore = "needs pwsh on PATH"]
fn with_pwsh_the_remedies_run_as_they_are_printed() {
    let scratch = Scratch::new();
    let mut pwsh = Pwsh::start(&scratch);
    // Off the PATH, and in a folder that needs quotes.
    let program = scratch.home.join("my 'tools'/workgate");
    std::fs::create_dir(program.parent().unwrap()).unwrap();
    std::fs::copy(WORKGATE, &program).unwrap();
    scratch.sh("rm ~/bin/workgate");
    let write = "Set-Content \"it's,a.txt\" x";
    let mut hook = scratch.command(program.to_str().unwrap());
    hook.arg("hook");
    let answer = finish(hook, scratch.powershell(write).to_string().as_bytes()).out;
    let start = remedy_in(&serde_json::from_str(&answer).unwrap());

    let started = perform(&scratch, &mut pwsh, &format!("{start} --scope docs"));
    assert_eq!(started, "Started work 1: <what you are about to do>");
    let widen = remedy_in(&scratch.hook(&scratch.powershell(write)));
    perform(&scratch, &mut pwsh, &widen);
    assert_eq!(ask(&scratch, write), None);
}

#[test]
fn a_line_of_only_work_commands_is_applied_by_the_hook() {
    for line in [
        "workgate start One",
        "& workgate start 'One' 2>&1",
        "& \"$HOME\\bin\\workgate\" start \"One\" 2>$null; workgate note why # because",
    ] {
        let scratch = Scratch::new();
        assert_eq!(ask(&scratch, line), None);
        assert_eq!(scratch.json("show")["title"], "One", "{line}");
    }
}

#[test]
fn a_work_command_counts_for_its_line_only_if_it_is_sure_to_run() {
    for (line, passes) in [
        ("workgate start One; Set-Content a x", true),
        ("workgate start One && Set-Content a x", true),
        (
            "workgate start One | Out-Null; if ($?) { Set-Content a x }",
            true,
        ),
        ("Set-Content a x; workgate start One", false),
        ("if ($x) { workgate start One }; Set-Content a x", false),
        ("git status || workgate start One; Set-Content a x", false),
        ("workgate start $title; Set-Content a x", false),
        ("workgate start One; workgate end; Set-Content a x", false),
        ("& workgate off", false),
        ("Start-Process workgate off", false),
    ] {
        assert_eq!(ask(&Scratch::new(), line).is_none(), passes, "{line}");
    }
}

#[test]
#[ignore = "needs pwsh on PATH"]
fn with_pwsh_work_commands_take_effect_once_and_only_if_they_run() {
    let scratch = Scratch::new();
    let mut pwsh = Pwsh::start(&scratch);
    for line in [
        "workgate start Fix a, b and c,d",
        "workgate note \"it's `\"why`\"\"; Set-Content made x",
        "if (Test-Path missing) { workgate end Early }",
        "if (Test-Path made) { & workgate end Done }",
    ] {
        perform(&scratch, &mut pwsh, line);
    }
    let works = scratch.json("log");
    let mut summaries = Vec::new();
    for work in works.as_array().unwrap() {
        let events = work["events"].as_array().unwrap().len();
        summaries.push(json!([
            work["title"],
            work["outcome"],
            work["files"],
            events
        ]));
    }
    assert_eq!(
        summaries,
        [json!(["Fix a, b and c,d", "Done", ["made"], 3])]
    );
}

#[test]
fn a_damaged_line_neither_crashes_nor_loops() {
    let mut random = fastrand::Rng::with_seed(1);
    let signs: Vec<char> = "(){}[]'\"`$@,;|&<>#.:-=\n“é".chars().collect();
    for case in cases("powershell/run") {
        for _ in 0..8 {
            let mut chars: Vec<char> = case.command.chars().collect();
            chars.insert(random.usize(..chars.len()), *random.choice(&signs).unwrap());
            chars.remove(random.usize(..chars.len()));
            chars.truncate(random.usize(1..2 * chars.len()));
            let script = String::from_iter(chars);
            let tool = Tool::Shell {
                script: script.clone(),
                dialect: Dialect::PowerShell,
                background: false,
            };
            let found = classify(tool, Environment::default()).list;
            assert!(!found.contains(&Effect::PastLimit(Limit::Time)), "{script}");
        }
    }
}
