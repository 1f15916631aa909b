//! The entries in Codex's user settings that gate the worktrees which it makes by itself.

use crate::scratch::{refusal, with};
use crate::stage::Stage;
use serde_json::{Value, json};

/// Says whether the user's entry refuses a write in `folder`, when it is run as Codex would run it.
fn is_refused_in(stage: &Stage, folder: &str) -> bool {
    let settings: Value = serde_json::from_str(&stage.read("../.codex/hooks.json")).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let fields = json!({"cwd": stage.project.join(folder), "turn_id": "t"});
    stage.write(
        "../payload",
        with(stage.bash("touch x"), fields).to_string(),
    );
    let answer = stage.person(&format!("cd {folder} && {command} < ~/payload"));
    refusal(&serde_json::from_str(&answer).unwrap()).is_some()
}

#[test]
fn they_gate_only_the_new_worktrees_of_projects_that_ran_init() {
    let stage = Stage::new();
    stage.repository("../other", "");
    stage.person("workgate init codex && git worktree add -q ../tree && git -C ../other worktree add -q ../others-tree");
    let refused = [".", "../tree", "../tree/src", "../other", "../others-tree"]
        .map(|folder| is_refused_in(&stage, folder));
    assert_eq!(refused, [false, true, true, false, false]);
    assert!(!stage.person("ls -A ../other/.git").contains("workgate"));
    assert!(
        stage
            .shell("cd ../other && workgate doctor")
            .out
            .contains("nothing is gated")
    );
}

#[test]
fn the_last_project_to_be_uninstalled_takes_them_out() {
    let stage = Stage::new();
    let own = "{\n  \"hooks\": {}\n}\n";
    stage.write("../.codex/hooks.json", own);
    stage.repository("../other", "");
    stage.person("workgate init codex && git worktree add -q ../tree && cd ../other && workgate init codex && workgate uninstall && workgate uninstall");
    assert!(is_refused_in(&stage, "../tree"));
    stage.person("workgate uninstall");
    assert_eq!(stage.read("../.codex/hooks.json"), own);
}

#[test]
fn a_user_wide_hook_takes_their_place_and_stays() {
    let stage = Stage::new();
    stage.person("workgate init codex && workgate init codex --user && workgate init codex && workgate uninstall");
    assert!(is_refused_in(&stage, "."));
}
