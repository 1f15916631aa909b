//! The rule, and which project it applies to.

use crate::scratch::*;
use serde_json::{Value, json};

#[test]
fn with_no_work_open_writes_are_refused_and_the_rest_passes() {
    let scratch = Scratch::new();
    assert_eq!(
        refusal(&scratch.hook(&scratch.tool("Edit", json!({"file_path": "x.py"})))),
        no_work("x.py")
    );
    assert_eq!(scratch.ask("git commit -m x"), no_work("the repository"));
    assert_eq!(
        scratch.ask("touch a b c d e"),
        no_work("a, b, c and 2 more")
    );
    assert_eq!(scratch.ask("workgate status > out.txt"), no_work("out.txt"));
    for command in [
        "cat x.py | grep y",
        "make > /dev/null",
        "python3 tests/x.py 2>&1 | tail -1",
        "mkdir -p .workgate && echo x >> .workgate/notes.md",
        "echo x > /tmp/elsewhere/memory.md",
        "workgate start \"x\" >/dev/null",
    ] {
        assert_eq!(scratch.hook(&scratch.bash(command)), json!({}), "{command}");
    }
}

#[test]
fn what_is_the_persons_is_refused_even_with_work_open_and_to_subagents() {
    let scratch =
        Scratch::with_config("protect = ['db/migrations/**', 'Cargo.lock']\nmode = 'warn'");
    scratch.sh("workgate start Work; mkdir -p db/migrations");
    for command in [
        "echo x > .workgate/config.toml",
        "rm .workgate/state/sessions/s1.json",
        "rm -rf .workgate",
        "rm -rf .workgate/*",
        "mv .workgate /tmp/x",
        "rm -rf ../project",
        "rm -rf .[a-z]*",
        "find . -type f -delete",
        "rsync -a --delete /tmp/x/ .",
        "workgate off --for 5m",
        "true && sudo ~/bin/workgate uninstall",
        "touch db/migrations/1.sql",
        "sed -i s/a/b/ db/*/1.sql",
        "prettier --write db/migrations",
        "rm -r db",
        "git rm -r db",
        "git mv db other",
        "find . -name '*.toml' -delete",
        "echo x > .git/workgate/off.json",
        "rm -r .git/workgate",
        &format!("touch ~/'{USER_CONFIG}'"),
        "workgate off --for \"$(date +%d)m\"",
        "rm *.lock",
    ] {
        let said = scratch.ask_with(command, json!({"agent_id": "a1"}));
        assert!(
            said.is_some_and(|said| said.to_lowercase().contains("ask the person")),
            "{command}"
        );
    }
    for command in [
        "git clean -fdx",
        "git stash --all",
        "find . -name '*.json' -delete",
        "git clean -fd",
        "git clean -fdx src",
        "rm -rf src/*",
        "rm \"$unknown\"",
        "find . -name '*.pyc' -delete",
        "cargo fmt && git add -A",
        "prettier --write .",
        "cat db/migrations/1.sql",
        "workgate off --help; workgate uninstall --dry-run",
        "git rm -r .",
        "find . -name '*.json' ! -path './.workgate/*' -delete",
    ] {
        assert_eq!(scratch.ask(command), None, "{command}");
    }
}

#[test]
fn links_are_followed_for_contents_and_not_for_names() {
    let scratch = Scratch::new();
    scratch.sh(
        "ln -s project/src ../way-in; ln -s project/new ../dangling; ln -s \"$TMPDIR\" way-out",
    );
    assert_eq!(scratch.ask("touch ../way-in/x"), no_work("src/x"));
    assert_eq!(scratch.ask("touch ../way-in/../x"), no_work("x"));
    assert_eq!(scratch.ask("echo > ../dangling"), no_work("new"));
    assert_eq!(scratch.ask("rm way-out"), no_work("way-out"));
    assert_eq!(scratch.ask("touch way-out/x; rm ../way-in"), None);
}

/// Returns the payload of a command that runs in the worktree `~/tree`.
fn in_tree(scratch: &Scratch, command: &str) -> Value {
    let fields = json!({"cwd": scratch.home.join("tree")});
    with(scratch.bash(command), fields)
}

#[test]
fn worktrees_share_the_journal_and_are_gated_from_either_side() {
    let scratch = Scratch::new();
    scratch.sh("git commit -q --allow-empty -m one; git worktree add -qb topic ../tree; git worktree add -q .claude/worktrees/w");
    assert_eq!(scratch.ask("touch ../tree/x"), no_work("x"));
    assert_eq!(scratch.ask("touch .claude/worktrees/w/y"), no_work("y"));
    assert_eq!(
        refusal(&scratch.hook(&in_tree(&scratch, "touch ../project/x"))),
        no_work("x")
    );

    scratch.sh("cd ../tree && workgate start Work");
    assert_eq!(scratch.hook(&in_tree(&scratch, "touch src/x")), json!({}));
    let change = &scratch.json("show")["changes"][0];
    assert_eq!(
        (&change["path"], &change["branch"], &change["worktree"]),
        (
            &json!("src/x"),
            &json!("topic"),
            &json!(scratch.home.join("tree"))
        )
    );
    assert!(!scratch.home.join("tree/.workgate").exists());
}

#[test]
fn the_project_comes_from_the_harnesss_own_folder() {
    let scratch = Scratch::new();
    let outside = with(
        scratch.bash("touch here ~/project/x"),
        json!({"cwd": scratch.temp}),
    );
    assert_eq!(
        refusal(&scratch.hook(&with(outside.clone(), json!({"turn_id": "t"})))),
        no_work("x")
    );

    let mut hook = scratch.command(WORKGATE);
    hook.args(["hook", "claude"])
        .current_dir("/")
        .env("CLAUDE_PROJECT_DIR", scratch.project.join("src"));
    assert_eq!(
        refusal(&serde_json::from_str(&finish(hook, outside.to_string().as_bytes()).out).unwrap()),
        no_work("x")
    );
}

#[test]
fn state_in_the_home_folder_captures_nothing_below_it() {
    let scratch = Scratch::new();
    let project = scratch.sh("mkdir ~/.workgate ~/plain; cd ~/plain; workgate explain --json ls");
    assert_eq!(
        serde_json::from_str::<Value>(&project).unwrap()["project"],
        json!(scratch.home.join("plain"))
    );
}

#[test]
fn a_project_that_does_not_exist_is_judged_and_never_made() {
    let scratch = Scratch::new();
    let missing = scratch.temp.join("missing");
    let ask = |command| scratch.ask_with(command, json!({"cwd": missing}));
    assert_eq!(
        (ask("workgate start x"), ask("touch x")),
        (None, no_work("x"))
    );
    assert_eq!(scratch.sh("ls -A \"$TMPDIR\""), "");
}

fn write_in_plan_mode(scratch: &Scratch, path: &str) -> Value {
    let payload = scratch.tool("Write", json!({"file_path": path}));
    with(payload, json!({"permission_mode": "plan"}))
}

#[test]
fn plans_in_the_project_are_the_harnesss_own() {
    let scratch = Scratch::new();
    scratch.write(".claude/settings.json", r#"{"plansDirectory": "./notes"}"#);
    assert_eq!(
        scratch.hook(&write_in_plan_mode(&scratch, "notes/idea.md")),
        json!({})
    );
    assert_eq!(
        refusal(&scratch.hook(&write_in_plan_mode(&scratch, "README.md"))),
        no_work("README.md")
    );
}

#[test]
fn off_the_path_the_remedy_names_the_binary_in_full() {
    let scratch = Scratch::new();
    scratch.sh("rm ~/bin/workgate");
    assert!(
        scratch
            .ask("touch x")
            .unwrap()
            .contains(&format!("Run: {} start", shell_words::quote(WORKGATE)))
    );
}

#[test]
fn explain_shows_each_write_with_its_cause_and_changes_nothing() {
    let scratch = Scratch::new();
    let command = "make && sed -i s/a/b/ src/a.rs > log; workgate start x";
    assert_eq!(
        scratch.json(&format!("explain '{command}'")),
        json!({
            "decision": "refuse",
            "why": "no work is open",
            "effect": "write",
            "project": scratch.project,
            "session": "s1",
            "writes": [{"path": "log", "by": "> log"}, {"path": "src/a.rs", "by": "sed -i s/a/b/ src/a.rs > log"}],
            "opaque": "make",
            "refusal": no_work("log, src/a.rs"),
        })
    );
    assert!(
        scratch
            .sh("workgate explain ls")
            .starts_with("decision  pass\nwhy       it changes nothing in the project\n")
    );
    assert!(!scratch.project.join(".git/workgate").exists());
}

#[test]
fn claude_codes_memory_in_the_project_is_not_project_work() {
    let scratch = Scratch::new();
    let settings = json!({"autoMemoryDirectory": "~/project/notes"});
    scratch.write(".claude/settings.local.json", settings.to_string());
    assert_eq!(
        scratch.ask("touch notes/a.md .claude/agent-memory/x/MEMORY.md"),
        None
    );
    assert_eq!(scratch.ask("touch notes/a.rs"), no_work("notes/a.rs"));
    assert_eq!(scratch.ask("touch a.md"), no_work("a.md"));
}

#[test]
fn only_an_rsync_that_deletes_takes_the_config_with_it() {
    let scratch = Scratch::with_config("scan = true");
    scratch.sh("workgate start A --session s1");
    let options = ["--del", "--delete-after", "--delay-updates"];
    let commands = options.map(|option| format!("rsync -a {option} /tmp/x/ ./"));
    let refused = commands.map(|command| scratch.ask(&command).is_some());
    assert_eq!(refused, [true, true, false]);
}
