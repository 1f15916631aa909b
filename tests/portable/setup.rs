//! `init`, `doctor` and `uninstall`, for a program whose path has a space and a quote.

use crate::scratch::Scratch;
use serde_json::Value;
use std::fs;

/// Returns a scratch project whose workgate binary is in a folder with a space and a quote.
fn installed() -> Scratch {
    let mut scratch = Scratch::new();
    let folder = scratch.home.join("Jo's tools");
    let program = folder.join(scratch.program.file_name().unwrap());
    fs::create_dir(folder).unwrap();
    // A copy that this process writes could be open in another test's fork, and so not run.
    let linked = fs::hard_link(&scratch.program, &program);
    linked
        .or_else(|_| fs::copy(&scratch.program, &program).map(drop))
        .unwrap();
    scratch.program = program;
    scratch
}

/// Returns what `doctor` says of each hook that it tries, without the name of its file.
fn trials(scratch: &Scratch) -> Vec<String> {
    let report = scratch.run(&["doctor", "--json"], "").stdout;
    let report: Value = serde_json::from_slice(&report).unwrap();

    let mut results = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        let message = finding["message"].as_str().unwrap_or_default();
        if let Some(rest) = message.strip_prefix("the hook in ") {
            let (_, result) = rest
                .split_once(".json ")
                .or(rest.split_once(".ts "))
                .unwrap();
            results.push(result.into());
        }
    }
    results
}

#[test]
fn what_init_writes_works_and_uninstall_takes_it_out() {
    let scratch = installed();
    for level in [&[][..], &["--shared"]] {
        let all = [
            "claude", "codex", "gemini", "opencode", "copilot", "qwen", "pi",
        ];
        scratch.workgate(&[&["init"], &all[..], level].concat());
        assert_eq!(trials(&scratch), ["refuses a sample write"; 7]);
        scratch.workgate(&["uninstall"]);
        assert_eq!(fs::read_dir(&scratch.project).unwrap().count(), 1);
    }
}

#[test]
fn personal_settings_are_kept_out_of_git() {
    let scratch = Scratch::new();
    scratch.workgate(&["init", "claude"]);
    let exclude = scratch.read(".git/info/exclude");
    assert!(
        exclude.contains("\n/.claude/settings.local.json\n"),
        "{exclude}"
    );
}

#[test]
fn doctor_knows_an_entry_that_was_written_for_another_system() {
    let scratch = Scratch::new();
    let (command, why) = if cfg!(windows) {
        (
            "'C:/a b/workgate' hook codex",
            "PowerShell takes a quoted path",
        )
    } else {
        (
            "& 'C:/a b/workgate.exe' hook codex",
            "it is written for Windows",
        )
    };
    let handler = serde_json::json!({"type": "command", "command": command});
    let hooks = serde_json::json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}});
    scratch.write(".codex/hooks.json", &hooks.to_string());
    let said = trials(&scratch).concat();
    assert!(said.starts_with(&format!("does not work: {why}")), "{said}");
}
