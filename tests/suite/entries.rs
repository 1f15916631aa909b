//! What the installed commands do when a shell runs them, with the binary there or gone.

use crate::scratch::*;
use crate::setup::{LOCAL, ROOT, gate_command, settings};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// Returns the answer of an entry's command to a write. The command must exit 0.
fn answer_of(scratch: &Scratch, command: &str) -> Value {
    let mut hook = scratch.command("sh");
    hook.args(["-c", command]);
    let ran = finish(hook, scratch.bash("touch x").to_string().as_bytes());
    assert_eq!(ran.code, 0, "{command}: {ran:?}");
    serde_json::from_str(&ran.out).unwrap_or_default()
}

#[test]
fn an_entry_whose_program_is_missing_blocks_nothing_and_says_how_to_install() {
    let scratch = Scratch::new();
    scratch.sh("workgate init claude; workgate init claude --shared; rm ~/bin/workgate");
    let plugin = format!("{ROOT}/hooks/hooks.json");
    for path in [LOCAL, ".claude/settings.json", &plugin] {
        for (event, groups) in settings(&scratch, path)["hooks"].as_object().unwrap() {
            let answer = answer_of(&scratch, groups[0]["hooks"][0]["command"].as_str().unwrap());
            let said = answer["systemMessage"].as_str().unwrap_or_default();
            let says_how = said.to_lowercase().contains("install");
            assert_eq!(says_how, event == "PreToolUse", "{path}: {event}");
        }
    }
}

#[test]
fn an_entry_whose_path_is_gone_falls_back_to_path() {
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "mkdir ~/1.0; cp '{WORKGATE}' ~/1.0; ~/1.0/workgate init claude; rm -r ~/1.0"
    ));
    let answer = answer_of(&scratch, &gate_command(&scratch, LOCAL));
    assert_eq!(refusal(&answer), no_work("x"));
    assert!(scratch.sh("workgate doctor").contains("only through PATH"));
}

#[test]
fn the_entries_of_the_first_release_are_still_ours() {
    let scratch = Scratch::new();
    let gemini = ".gemini/settings.json";
    for (path, event, command) in [
        (
            ".claude/settings.json",
            "PreToolUse",
            "workgate hook claude",
        ),
        (gemini, "BeforeTool", "workgate hook gemini || exit 1"),
    ] {
        let group = json!({"hooks": [{"type": "command", "command": command}]});
        scratch.write(path, json!({"hooks": {event: [group]}}).to_string());
    }
    let report = scratch.shell("workgate doctor").out;
    assert_eq!(report.matches("refuses a sample write").count(), 2);
    assert!(report.contains("denies every tool to a teammate"));
    assert_eq!(scratch.sh("workgate uninstall >&2; ls -A"), ".git\nsrc\n");
}

/// Returns the events for which `hooks/NAME.json` has entries.
fn events(scratch: &Scratch, name: &str) -> BTreeSet<String> {
    let file = settings(scratch, &format!("{ROOT}/hooks/{name}.json"));
    file["hooks"].as_object().unwrap().keys().cloned().collect()
}

/// Returns the answer of the plugin's entry to a write.
fn plugin_answer(scratch: &Scratch) -> Value {
    let command = gate_command(scratch, &format!("{ROOT}/hooks/hooks.json"));
    let mut hook = scratch.command("sh");
    hook.args(["-c", &command]).env("CLAUDE_PLUGIN_ROOT", ROOT);
    let ran = finish(hook, scratch.bash("touch x").to_string().as_bytes());
    serde_json::from_str(&ran.out).unwrap()
}

#[test]
fn the_plugin_has_both_harnesses_events_and_says_when_the_binary_is_missing() {
    let scratch = Scratch::new();
    assert_eq!(
        events(&scratch, "hooks"),
        &events(&scratch, "claude") | &events(&scratch, "codex")
    );
    assert_eq!(
        settings(&scratch, &format!("{ROOT}/.claude-plugin/plugin.json"))["version"],
        env!("CARGO_PKG_VERSION")
    );
    assert_eq!(refusal(&plugin_answer(&scratch)), no_work("x"));
    scratch.sh("rm ~/bin/workgate");
    assert!(
        plugin_answer(&scratch)["systemMessage"]
            .as_str()
            .unwrap()
            .contains("cannot find the workgate binary")
    );
}
