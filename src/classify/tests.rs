//! What the effects say besides their writes, which the cases in `fixtures/commands` cover.

use super::{Effect, Effects, Environment, classify};
use crate::model::call::{Dialect, Tool};
use crate::model::limits;
use crate::model::path_rules::PathRules;

fn environment() -> Environment {
    Environment {
        folder: "/h/p".into(),
        checkout: "/h/p".into(),
        home: "/h".into(),
        temp: "/tmp".into(),
        ..Environment::default()
    }
}

fn shell_tool(dialect: Dialect, script: &str) -> Tool {
    Tool::Shell {
        script: script.into(),
        dialect,
        background: false,
    }
}

fn effects(script: &str) -> Effects {
    classify(shell_tool(Dialect::Bash, script), environment())
}

/// Returns each opaque effect, as `program in folder`.
fn opaque_steps(effects: Effects) -> Vec<String> {
    let shown = effects.list.into_iter().filter_map(|effect| match effect {
        Effect::Opaque(opaque) => Some(format!("{} in {}", opaque.program, opaque.folder)),
        _ => None,
    });
    shown.collect()
}

/// Says whether the script's last workgate command follows something else.
fn follows_program(script: &str) -> bool {
    let mut found = effects(script).list.into_iter().rev();
    let last = found.find_map(|effect| match effect {
        Effect::Workgate(command) => Some(command.follows_program),
        _ => None,
    });
    last.expect(script)
}

#[test]
fn an_opaque_program_has_the_folder_that_it_runs_in() {
    for (script, expected) in [
        ("gen x", "gen in /h/p"),
        ("cd ../wt && gen x", "gen in /h/wt"),
        ("cd $somewhere && gen x", "gen in /h/p/*"),
        ("make -C ../wt -C src all", "make in /h/wt/src"),
        ("env -C ../wt gen x", "gen in /h/wt"),
        ("npm --prefix ../wt test", "npm in /h/wt"),
        ("cd ../wt && eval \"$x\"", "shell in /h/wt"),
    ] {
        assert_eq!(opaque_steps(effects(script)), [expected], "{script}");
    }
}

#[test]
fn an_opaque_tool_runs_in_the_folder_of_the_call() {
    let tool = Tool::Mcp {
        name: "Other".into(),
        input: serde_json::json!({}),
    };
    assert_eq!(
        opaque_steps(classify(tool, environment())),
        ["Other in /h/p"]
    );
}

#[test]
fn an_opaque_step_stands_for_later_ones_in_its_folder_up_to_a_work_command() {
    let script = "a; b; (cd ../wt; c; d); e; workgate end; f";
    assert_eq!(
        opaque_steps(effects(script)),
        ["a in /h/p", "c in /h/wt", "f in /h/p"]
    );
}

#[test]
fn the_folder_of_an_opaque_step_is_bounded() {
    let found = effects(&format!("cd {}; gen", "a".repeat(2 * limits::PATH_BYTES))).list;
    let [Effect::Opaque(opaque)] = &found[..] else {
        panic!("{found:?}");
    };
    assert_eq!(opaque.folder.len(), limits::PATH_BYTES);
}

#[test]
fn a_list_of_plain_workgate_commands_is_only_own_commands() {
    for script in [
        "workgate end",
        "workgate end && workgate start 'A b'; workgate status\nworkgate log",
        "~/bin/workgate start A 2>&1 >/dev/null # why",
    ] {
        assert!(effects(script).only_own_commands, "{script}");
    }
}

#[test]
fn a_line_with_anything_else_is_not_only_own_commands() {
    for script in [
        "",
        "> x",
        "workgate end; ls",
        "workgate end; cd src",
        "workgate end; [[ -f x ]]",
        "workgate end || workgate park",
        "workgate status | workgate note x",
        "workgate end &",
        "(workgate end)",
        "workgate start \"$title\"",
        "workgate start *",
        "workgate end; )",
        &"workgate status;".repeat(limits::OWN_COMMANDS + 1),
    ] {
        assert!(!effects(script).only_own_commands, "{script}");
    }
}

#[test]
fn a_workgate_command_follows_whatever_else_comes_before_it() {
    for script in [
        "cargo test && workgate end",
        "[[ -f done ]] && workgate end",
        "[ -f done ] && workgate end",
        "(( 0 )) && workgate end",
        "cd nowhere && workgate end",
        "x=1; workgate end",
        "export X && workgate end",
        "> x && workgate end",
        "exit; workgate end",
        "! workgate status && workgate end",
        "f() { workgate end; }; f",
        "for x in a; do workgate end; done",
        "env -C nowhere workgate end",
        "sh -c 'workgate end'",
        "workgate start \"$(pwd)\"",
        "workgate note x < <(workgate status)",
    ] {
        assert!(follows_program(script), "{script}");
        assert!(!effects(script).only_own_commands, "{script}");
    }
}

#[test]
fn a_workgate_command_follows_nothing_if_only_its_own_kind_comes_before() {
    for script in [
        "workgate end && cargo test",
        "workgate end 2>&1 | tail -1",
        "workgate note x; workgate end",
    ] {
        assert!(!follows_program(script), "{script}");
    }
}

/// Returns each write's path on Windows, and `workgate` for each of our own commands.
fn on_windows(dialect: Dialect, script: &str) -> String {
    let environment = Environment {
        folder: "/C:/p".into(),
        checkout: "/C:/p".into(),
        home: "/C:/h".into(),
        temp: "/C:/t".into(),
        paths: PathRules::WINDOWS,
        ..Environment::default()
    };
    let found = classify(shell_tool(dialect, script), environment).list;
    let shown = found.into_iter().filter_map(|effect| match effect {
        Effect::Write(write) => {
            let name = write.name_inside.unwrap_or_default();
            Some(write.path.child(&name).to_string())
        }
        Effect::Workgate(_) => Some("workgate".into()),
        _ => None,
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_take_is_bounded_by_its_absolute_paths() {
    let half = "a".repeat(limits::PATH_BYTES / 2);
    let has_take = |path: &str| {
        let found = effects(&format!("cd {half}; git add {path}")).list;
        found.iter().any(|effect| matches!(effect, Effect::Take(_)))
    };
    assert!(has_take("b"));
    assert!(!has_take(&half));
    assert!(has_take("b :!c"));
    assert!(!has_take(&format!("b :!{half}")));
}

#[test]
fn git_bash_takes_windows_paths_and_programs() {
    for (script, expected) in [
        (r"echo > 'D:\a\b'", "/D:/a/b"),
        ("echo > /c/p/a", "/C:/p/a"),
        (r"cd 'D:\a\b' && cd .. && touch c", "/D:/a/c"),
        (r"cp 'D:\a\b.txt' src/", "/C:/p/src/b.txt"),
        (r#"touch /tmp/a "$TEMP\b" ~/c"#, "/C:/t/a /C:/t/b /C:/h/c"),
        ("ls 2>NUL", "/dev/null"),
        ("aws s3 cp s3://b/a D:/a; scp a host:b", "/D:/a"),
        (r"'C:\Program Files\Git\usr\bin\RM.EXE' a", "/C:/p/a"),
        ("npx.cmd prettier --write a", "/C:/p/a"),
        (r"'C:\my tools\workgate.exe' off", "workgate"),
        (r#"python -c 'open(r"D:\a", "w")'"#, "/D:/a"),
    ] {
        assert_eq!(on_windows(Dialect::Bash, script), expected, "{script}");
    }
}

#[test]
fn powershell_takes_windows_paths_and_programs() {
    for (script, expected) in [
        (r"'x' > d:\a\b", "/D:/a/b"),
        (r"cd D:\a\b; cd ..; New-Item c, \top", "/D:/a/c /D:/top"),
        (r"cd HKCU:\Software; New-Item a, D:\b", "/D:/b"),
        (r"Copy-Item \\server\share\a.txt src", "/C:/p/src/a.txt"),
        (r"ni $env:TEMP\a, Temp:\b, ~\c", "/C:/t/a /C:/t/b /C:/h/c"),
        (r"ni (Join-Path D:\ a), FileSystem::D:\b", "/D:/a /D:/b"),
        (r"gci D:\a *.txt | del", "/D:/a/*.txt"),
        (
            r"[IO.File]::Delete([IO.Path]::Combine($PWD, 'D:\a'))",
            "/D:/a",
        ),
        ("git status 2>NUL", "/dev/null"),
        (r"curl.exe -o $env:TEMP\a https://example.com", "/C:/t/a"),
        (r"& 'C:\my tools\WorkGate.exe' off", "workgate"),
        (r"PowerShell.exe -Command 'del D:\a'", "/D:/a"),
        (r"CMD /C 'copy a %TEMP%'", "/C:/t/a"),
        (r"bash -c 'touch a'", "/C:/p/a"),
    ] {
        let found = on_windows(Dialect::PowerShell, script);
        assert_eq!(found, expected, "{script}");
    }
}
