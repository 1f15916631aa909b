//! `doctor` must agree with the harnesses.

use crate::scratch::*;
use crate::setup::LOCAL;
use serde_json::{Value, json};

/// Returns the message of each problem that `doctor` finds. Asserts that each has a fix, and that
/// the exit status says whether there are any.
fn problems(scratch: &Scratch) -> Vec<String> {
    let ran = scratch.run(&["doctor", "--json"], b"");
    let report: Value = serde_json::from_str(&ran.out).unwrap();

    let mut found: Vec<String> = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        if finding["level"] == "problem" {
            assert!(finding["fix"].is_string());
            found.push(finding["message"].as_str().unwrap().into());
        }
    }
    assert_eq!(ran.code, i32::from(!found.is_empty()));
    found
}

/// Returns a line that applies a `sed` script to Claude Code's local settings.
fn edit(change: &str) -> String {
    format!("sed '{change}' {LOCAL} > ~/edited && mv ~/edited {LOCAL}")
}

#[test]
fn doctor_finds_each_way_in_which_the_gate_is_dead() {
    for (damage, problem) in [
        ("workgate uninstall".into(), "no harness runs the hook here"),
        (edit("1s|$| // comment|"), "not valid JSON"),
        (edit("1s|$| \"model\": 4,|"), "`model` must be a string"),
        (edit("1s|$| \"disableAllHooks\": true,|"), "all hooks are disabled"),
        ("rm ~/bin/workgate".into(), "cannot run"),
        (edit("s|hook claude|hook gemini|"), "let a sample write through"),
        (edit("s|\"hooks\": \\[|\"matcher\": \"Bash\", &|"), "leaves Write, Edit ungated"),
        ("workgate init codex".into(), "this folder is not trusted"),
        (
            "mkdir .codex; printf '\\357\\273\\277{\"description\": \"workgate\"}' > .codex/hooks.json".into(),
            "byte-order mark",
        ),
        ("workgate off".into(), "the gate is off"),
        ("mkdir .workgate; echo 'mod = 1' > .workgate/config.toml".into(), "did you mean `mode`?"),
        ("touch .git/workgate".into(), "the state cannot be written"),
    ] {
        let scratch = Scratch::new();
        scratch.sh("workgate init claude");
        assert_eq!(problems(&scratch), [""; 0]);
        scratch.sh(&damage);
        let found = problems(&scratch);
        assert!(found.iter().any(|found| found.contains(problem)), "{damage}: {found:?}");
    }
}

#[test]
fn doctor_runs_no_hook_but_its_own_and_says_when_that_last_fired() {
    let scratch = Scratch::new();
    let others = [
        "touch ~/ran",
        "touch ~/ran; workgate hook",
        "workgate hook; touch ~/ran",
        "workgate hook $(touch ~/ran)",
    ]
    .map(|command| json!({"hooks": [{"type": "command", "command": command}]}));
    scratch.write(LOCAL, json!({"hooks": {"PreToolUse": others}}).to_string());
    assert!(
        scratch
            .sh("workgate init claude; workgate doctor")
            .contains("has not fired")
    );
    scratch.ask("ls");
    assert!(
        scratch
            .sh("workgate doctor")
            .contains("the hook last fired")
    );
    assert!(!scratch.home.join("ran").exists());
}

#[test]
fn doctor_reads_a_matcher_as_each_harness_does() {
    let codex = ".codex/hooks.json";
    let gemini = ".gemini/settings.json";
    for (harness, file, matcher, gates) in [
        ("claude", LOCAL, "Bash, Write, Edit", true),
        ("claude", LOCAL, "Bas|Write|Edit", false),
        ("codex", codex, "Bash|apply_patch", true),
        ("codex", codex, "Bash,apply_patch", false),
        ("gemini", gemini, "shell|write|replace", true),
        (
            "gemini",
            gemini,
            "run_shell_command,write_file,replace",
            false,
        ),
    ] {
        let scratch = Scratch::new();
        scratch.sh(&format!("workgate init {harness}"));
        let with_matcher = format!(r#""matcher": "{matcher}", "hooks": ["#);
        scratch.write(
            file,
            scratch.read(file).replace(r#""hooks": ["#, &with_matcher),
        );
        let found = problems(&scratch).concat();
        assert_eq!(found.contains("ungated"), !gates, "{matcher}: {found}");
    }
}

/// Returns the `hooks` of a settings file that has one handler for one event.
fn hooks(event: &str, handler: Value) -> Value {
    json!({event: [{"hooks": [handler]}]})
}

#[test]
fn doctor_knows_how_codex_and_gemini_switch_a_hook_off() {
    let with_args = json!({"type": "command", "command": "workgate", "args": ["hook", "codex"]});
    let named = json!({"type": "command", "command": "workgate hook gemini", "name": "gate"});
    let codex = json!({"hooks": hooks("PreToolUse", with_args)});
    let gemini =
        json!({"hooks": hooks("BeforeTool", named), "hooksConfig": {"disabled": ["gate"]}});
    for (file, text, problem) in [
        (
            ".codex/config.toml",
            "features.codex_hooks = false".into(),
            "all hooks are disabled",
        ),
        (
            ".codex/hooks.json",
            codex.to_string(),
            "ignores a hook's `args`",
        ),
        (
            ".gemini/settings.json",
            gemini.to_string(),
            "the hook is disabled",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.sh("workgate init codex gemini");
        assert!(!problems(&scratch).concat().contains(problem));
        scratch.write(file, text);
        assert!(problems(&scratch).concat().contains(problem), "{file}");
    }
}

#[test]
fn doctor_goes_by_the_nearest_decision_to_trust_a_folder() {
    let scratch = Scratch::new();
    scratch.sh("workgate init gemini");
    assert!(scratch.sh("workgate doctor").contains("until you trust"));
    let home = scratch.home.display();
    let project = scratch.project.display();
    for (decisions, is_trusted) in [
        (json!({home.to_string(): "TRUST_FOLDER"}), true),
        (json!({format!("{project}/src"): "TRUST_PARENT"}), true),
        (
            json!({home.to_string(): "TRUST_FOLDER", project.to_string(): "DO_NOT_TRUST"}),
            false,
        ),
    ] {
        scratch.write("../.gemini/trustedFolders.json", decisions.to_string());
        let report = scratch.shell("workgate doctor");
        let says_so = report.out.contains("this folder is trusted");
        assert_eq!(
            (says_so, report.code == 0),
            (is_trusted, is_trusted),
            "{decisions}"
        );
    }
}

#[test]
fn the_fix_for_an_entry_is_to_write_it_again_at_its_own_level() {
    for (flag, path) in [
        ("--user", "../.claude/settings.json"),
        ("--shared", ".claude/settings.json"),
    ] {
        let scratch = Scratch::new();
        let handler = json!({"type": "command", "command": "workgate hook claude"});
        let group = json!({"matcher": "Edit", "hooks": [handler]});
        scratch.write(path, json!({"hooks": {"PreToolUse": [group]}}).to_string());
        let fix = format!("workgate init claude {flag}");
        let said = scratch.shell("workgate doctor").out;
        assert!(said.contains(&fix), "{said}");
        scratch.sh(&fix);
        assert_eq!(problems(&scratch), [""; 0]);
    }
}
