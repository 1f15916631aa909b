//! `init`, `uninstall` and the installer's messages.

use crate::scratch::*;
use serde_json::{Value, json};

/// The path of Claude Code's personal settings in a project.
pub const LOCAL: &str = ".claude/settings.local.json";
/// The root of workgate's own source tree.
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Reads a JSON settings file.
pub fn settings(scratch: &Scratch, path: &str) -> Value {
    serde_json::from_str(&scratch.read(path)).unwrap()
}

/// Returns the command of the first `PreToolUse` hook in a settings file.
pub fn gate_command(scratch: &Scratch, path: &str) -> String {
    settings(scratch, path)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap()
        .into()
}

/// Returns the name and contents of each file in the home that is not empty, except workgate's
/// state.
fn every_file(scratch: &Scratch) -> String {
    scratch.sh("cd ~; find . -type f ! -path '*/.git/workgate/*' -size +0 | sort | while read -r f; do echo \"$f\"; cat \"$f\"; done")
}

#[test]
fn init_installs_a_command_that_works_from_a_path_with_spaces() {
    let scratch = Scratch::new();
    let said = scratch.sh(&format!(
        "mkdir ~/\"it's here\"; cp '{WORKGATE}' ~/it*/; rm ~/bin/workgate; ~/it*/workgate init claude codex"
    ));
    assert!(
        said.contains("trust") && !scratch.home.join(".codex/config.toml").exists(),
        "{said}"
    );
    for path in [LOCAL, ".codex/hooks.json"] {
        let mut hook = scratch.command("sh");
        hook.args(["-c", &gate_command(&scratch, path)]);
        assert!(
            finish(hook, scratch.bash("touch x").to_string().as_bytes())
                .out
                .contains("deny")
        );
    }
    let rules = settings(&scratch, LOCAL)["permissions"]["allow"].to_string();
    let is_allowed = |command| rules.contains(&format!("Bash(workgate {command} *)"));
    assert_eq!(["start", "diff", "blame"].map(is_allowed), [true; 3]);
    assert_eq!(
        ["off", "uninstall", "undo", "commit"].map(is_allowed),
        [false; 4]
    );
    assert_eq!(scratch.sh("git status --porcelain"), "");
}

#[test]
fn init_is_idempotent_and_uninstall_restores_every_byte() {
    let theirs = json!({"z": 1, "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "workgate-audit hook"}]}], "SessionEnd": []},
        "permissions": {"allow": ["Bash(ls *)", "Bash(workgate status *)"]}, "a": "é"});
    for original in [
        None,
        Some("{}\n".into()),
        Some(" \n".into()),
        Some(theirs.to_string()),
        Some(r#"{ "permissions": {"deny": ["Read(.env)"]}, "n": 1e3, "s": "\u00e9" }"#.into()),
        Some(format!("{theirs:#}\n")),
        Some(
            format!("{theirs:#}")
                .replace("  ", "\t")
                .replace('\n', "\r\n"),
        ),
    ] {
        for (flag, path) in [
            ("", LOCAL),
            ("--shared", ".claude/settings.json"),
            ("--user", "../.claude/settings.json"),
        ] {
            let scratch = Scratch::new();
            if let Some(text) = &original {
                scratch.write(path, text);
            }
            let before = every_file(&scratch);
            assert!(
                scratch
                    .sh(&format!("workgate init claude --dry-run {flag}"))
                    .contains("hook claude")
            );
            assert_eq!(every_file(&scratch), before);

            scratch.sh(&format!(
                "workgate init claude codex gemini {flag}; workgate start A"
            ));
            let installed = every_file(&scratch);
            assert_eq!(
                scratch.read(path).contains(scratch.home.to_str().unwrap()),
                flag != "--shared"
            );
            assert!(
                scratch
                    .sh(&format!("workgate init claude codex gemini {flag}"))
                    .starts_with("The hook is already set up.")
            );
            assert_eq!(every_file(&scratch), installed);

            scratch.sh("workgate uninstall");
            assert_eq!(every_file(&scratch), before, "{flag}");
            assert_eq!(scratch.json("show")["title"], "A");
        }
    }
}

#[test]
fn settings_with_a_byte_order_mark_are_saved_as_plain_utf8() {
    let text = "{\"model\": \"é🙂\"}\r\n";
    let marked = format!("\u{FEFF}{text}");
    for original in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.clone().into_bytes(),
    ] {
        let scratch = Scratch::new();
        scratch.write(LOCAL, &original);

        scratch.sh("workgate init claude");
        assert_eq!(settings(&scratch, LOCAL)["model"], "é🙂");

        scratch.sh("workgate uninstall");
        assert_eq!(scratch.read(LOCAL), text);
    }
}

#[test]
fn init_keeps_a_link_and_its_targets_permissions() {
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "mkdir .claude; echo '{{}}' > ~/dotfile; chmod 640 ~/dotfile; ln -s ~/dotfile {LOCAL}; workgate init claude"
    ));
    assert!(
        scratch.project.join(LOCAL).is_symlink()
            && scratch.read("../dotfile").contains("hook claude")
    );
    assert!(scratch.sh("ls -l ~/dotfile").starts_with("-rw-r-----"));
}

#[test]
fn a_file_that_cannot_be_merged_is_left_and_the_other_harnesses_are_set_up() {
    for broken in [
        "{ // mine\n}",
        "[]",
        r#"{"hooks": []}"#,
        r#"{"hooks": {"PreToolUse": 1}}"#,
    ] {
        let scratch = Scratch::new();
        scratch.write(".codex/hooks.json", broken);
        let ran = scratch.shell("workgate init codex gemini");
        assert!(
            ran.code == 1 && ran.err.contains("hooks.json") && ran.err.contains("left as it is"),
            "{ran:?}"
        );
        assert_eq!(scratch.read(".codex/hooks.json"), broken);
        assert!(
            scratch
                .read(".gemini/settings.json")
                .contains("hook gemini")
        );
    }
}

/// Returns a group of hooks that runs one command for the Bash tool.
fn bash_group(command: &str) -> Value {
    json!({"matcher": "Bash", "hooks": [{"type": "command", "command": command}]})
}

#[test]
fn an_older_entry_is_updated_where_it_stands() {
    let scratch = Scratch::new();
    scratch.write(
        ".codex/hooks.json",
        json!({"hooks": {"PreToolUse": [bash_group("a"), bash_group("/old/workgate hook"), bash_group("b")]}})
            .to_string(),
    );
    scratch.sh("workgate init codex --shared");
    let ours =
        json!({"hooks": [{"type": "command", "command": "workgate hook codex", "timeout": 10}]});
    assert_eq!(
        settings(&scratch, ".codex/hooks.json")["hooks"]["PreToolUse"],
        json!([bash_group("a"), ours, bash_group("b")])
    );
    assert!(
        scratch
            .sh("workgate uninstall")
            .contains("Codex will ask you to trust them again")
    );
}

#[test]
fn init_sets_up_what_it_finds_and_excludes_no_tracked_file() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .shell("PATH=~/bin workgate init")
            .err
            .contains("found no harness here. Name the ones you use, of: claude codex")
    );
    scratch.write(".gemini/settings.json", "{}");
    assert!(
        scratch
            .sh("git add .gemini; ln -s \"$(command -v git)\" ~/bin; PATH=~/bin workgate init")
            .contains("is tracked by git")
    );
    assert_eq!(
        scratch.sh("ls -A; ls .git | grep -c info || true"),
        ".gemini\n.git\nsrc\n0\n"
    );
}

#[test]
fn the_installer_names_a_missing_or_old_cargo() {
    let scratch = Scratch::new();
    scratch
        .sh("for tool in sed cut sort head dirname; do ln -s \"$(command -v $tool)\" ~/bin; done");
    let install = format!("PATH=~/bin '{ROOT}/install.sh'");
    assert!(
        scratch
            .shell(&install)
            .err
            .starts_with("install.sh: cargo was not found.")
    );
    scratch.sh("printf '#!/bin/sh\\necho cargo 1.9.0\\n' > ~/bin/cargo; chmod +x ~/bin/cargo");
    assert!(
        scratch
            .shell(&install)
            .err
            .starts_with("install.sh: cargo 1.9.0 is too old")
    );
}

#[test]
fn completions_and_help_cover_the_commands() {
    let scratch = Scratch::new();
    assert!(["bash", "zsh", "fish"].iter().all(|shell| {
        scratch
            .sh(&format!("workgate completions {shell}"))
            .contains("resume")
    }));
    assert!(scratch.sh("workgate --help").contains("Examples:"));
}

#[test]
fn comments_stay_where_the_harness_allows_them() {
    let scratch = Scratch::new();
    let path = ".gemini/settings.json";
    scratch.write(
        path,
        "// mine\n{\n  \"general\": {\"vimMode\": true} // why\n}\n",
    );
    scratch.sh("workgate init gemini");
    let start = "// mine\n{\n  \"general\": {\"vimMode\": true}, // why\n  \"hooks\": {\n";
    assert!(scratch.read(path).starts_with(start));

    scratch.write(path, scratch.read(path).replace("true}", "false}"));
    scratch.sh("workgate uninstall");
    assert_eq!(
        scratch.read(path),
        "// mine\n{\n  \"general\": {\"vimMode\": false} // why\n}\n"
    );
}

#[test]
fn uninstall_goes_on_past_a_broken_file_and_names_the_hooks_that_it_leaves() {
    let scratch = Scratch::new();
    scratch.sh(&format!("workgate init claude gemini; echo , >> {LOCAL}"));
    let entry = "[[hooks.PreToolUse]]\nhooks = [{type = 'command', command = 'workgate hook'}]";
    scratch.write(".codex/config.toml", entry);
    let ran = scratch.shell("workgate uninstall");
    assert!(ran.code == 1 && ran.err.contains(LOCAL), "{ran:?}");
    assert!(ran.out.contains("config.toml, which you must take out"));
    assert!(!scratch.project.join(".gemini").exists());
}

#[test]
fn a_bare_uninstall_says_when_it_takes_the_user_wide_hook() {
    let scratch = Scratch::new();
    scratch.sh("workgate init claude; workgate init claude --user");
    assert!(
        scratch
            .sh("workgate uninstall")
            .contains("still run the hook")
    );
    assert!(
        scratch
            .sh("workgate uninstall")
            .contains("your user-wide hook")
    );
    assert!(!scratch.sh("workgate uninstall").contains("user"));
}

#[test]
fn personal_settings_go_to_each_worktree_and_doctor_misses_them_in_a_new_one() {
    let scratch = Scratch::new();
    scratch.sh("git commit -q --allow-empty -m one; git worktree add -q ../old");
    scratch.sh("workgate init claude gemini; git worktree add -q ../new");
    assert_eq!(
        scratch.sh("cd ../old; git status -s; ls -A"),
        ".gemini\n.git\n"
    );
    assert!(scratch.sh("workgate doctor").contains("is not set up in"));
    let in_new = scratch.shell("cd ../new; workgate doctor");
    assert!(in_new.code == 1 && in_new.out.contains("but not here"));
    let status =
        scratch.sh("workgate uninstall claude >&2; cd ../new; workgate status | head -n 1");
    assert!(
        status.contains("not set up") && status.ends_with("/new\n"),
        "{status}"
    );
    let in_subfolder = scratch.shell("git worktree remove ../new; cd src; workgate doctor");
    assert!(
        in_subfolder.out.contains("is not loaded"),
        "{in_subfolder:?}"
    );
    assert!(!in_subfolder.out.contains("but not here"));
    assert_eq!(scratch.sh("workgate uninstall >&2; ls -A ../old"), ".git\n");
}

#[test]
fn a_plugin_is_one_file_that_names_the_program_and_never_replaces_someone_elses() {
    let scratch = Scratch::new();
    let pi = ".pi/extensions/workgate.ts";
    let opencode = ".opencode/plugins/workgate.ts";
    scratch.write(opencode, "mine");
    assert_eq!(scratch.shell("workgate init opencode pi").code, 1);
    let plugin = scratch.read(pi);
    let program = format!(
        "const PROGRAM = {};",
        json!(scratch.home.join("bin/workgate"))
    );
    assert!(plugin.contains(&program) && !plugin.contains("./gate"));

    assert!(!scratch.sh("workgate doctor").contains("may not load"));
    scratch.write(pi, plugin + "}");
    assert!(scratch.sh("workgate doctor").contains("may not load"));
    assert!(
        scratch
            .shell("cd src; workgate doctor")
            .out
            .contains("is not loaded")
    );

    assert_eq!(
        scratch.sh("workgate uninstall >&2; ls -A"),
        ".git\n.opencode\nsrc\n"
    );
    assert_eq!(scratch.read(opencode), "mine");
}

#[test]
fn uninstall_gives_back_an_exclude_file_with_no_last_newline() {
    let scratch = Scratch::new();
    scratch.write(".git/info/exclude", "mine");
    assert_eq!(
        scratch.sh("workgate init claude gemini >&2; git status -s"),
        ""
    );
    scratch.sh("workgate uninstall");
    assert_eq!(scratch.read(".git/info/exclude"), "mine");
}

#[test]
fn uninstall_leaves_no_folder_that_passes_for_a_harness() {
    let scratch = Scratch::new();
    scratch.sh("workgate init --user claude codex gemini opencode copilot qwen pi");
    scratch.sh("workgate uninstall");
    let ran = scratch.shell("PATH=~/bin workgate init");
    assert!(ran.err.contains("found no harness"), "{ran:?}");
}

#[test]
fn init_says_when_git_ignores_a_file_that_is_to_be_shared() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", ".claude/\n");
    let ran = scratch.shell("workgate init gemini; workgate init claude gemini --shared");
    let claude = scratch.project.join(".claude/settings.json");
    assert_eq!(
        ran.err,
        format!(
            "workgate: git ignores {}. To share it, add it with: git add --force\n",
            claude.display()
        )
    );
}

#[test]
fn a_teammates_init_leaves_the_committed_hooks_and_uninstall_says_whose_they_are() {
    let scratch = Scratch::new();
    let all = "claude codex gemini opencode copilot qwen pi";
    scratch.sh(&format!(
        "workgate init --shared {all}; git add -A; git commit -qm hooks"
    ));
    let said = scratch.sh(&format!("workgate init {all}"));
    assert_eq!(said.matches("has the team's hook").count(), 6, "{said}");
    assert_eq!(scratch.sh("git status -s"), "");

    let said = scratch.sh("workgate uninstall");
    assert_eq!(
        said.matches("takes the hook from everyone").count(),
        7,
        "{said}"
    );
}
