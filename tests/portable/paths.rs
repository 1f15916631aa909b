//! Whichever way a path is spelled, it leads where the system would take it.

use crate::scratch::Scratch;
use serde_json::json;

/// Says whether the project's volume ignores case. Set `TMPDIR` to such a volume to see that side
/// of these tests on Linux.
fn ignores_case(scratch: &Scratch) -> bool {
    scratch.project.join(".GIT").exists()
}

#[test]
fn the_project_is_known_in_any_case_that_the_volume_takes() {
    let scratch = Scratch::new();
    scratch.write("src/Main.rs", "");
    let refusal =
        scratch.refusal(&scratch.saving("A", scratch.home.join("MY PROJECT/SRC/main.RS")));
    let is_refused = refusal.contains("this write to src/Main.rs did not run");
    assert_eq!(is_refused, ignores_case(&scratch), "{refusal}");
}

#[test]
fn a_pattern_protects_in_any_case_that_the_volume_takes() {
    let scratch = Scratch::new();
    scratch.write(".workgate/config.toml", "protect = ['db']");
    scratch.start("A", "w");
    for path in ["DB/x", ".WorkGate/CONFIG.toml"] {
        let refusal = scratch.refusal(&scratch.saving("A", scratch.project.join(path)));
        assert_eq!(
            !refusal.is_empty(),
            ignores_case(&scratch),
            "{path}: {refusal}"
        );
    }
}

#[test]
fn a_program_is_known_with_the_ending_that_windows_gives_it() {
    let scratch = Scratch::new();
    for line in [
        "git.exe commit -m x",
        "workgate.exe off",
        "npm.cmd install left-pad",
    ] {
        assert_ne!(scratch.refusal(&scratch.bash("A", line)), "", "{line}");
    }
    assert_eq!(
        scratch.hook(&scratch.bash("A", "git.exe status")),
        json!({})
    );
}

/// Returns the payloads of two calls that write to a path: one by a file tool, and one by bash.
#[cfg(windows)]
fn writes_to(scratch: &Scratch, path: &str) -> [serde_json::Value; 2] {
    [
        scratch.saving("A", path),
        scratch.bash("A", &format!("touch '{path}'")),
    ]
}

#[cfg(windows)]
#[test]
fn every_spelling_of_a_windows_path_is_refused_and_filed_as_one_file() {
    let scratch = Scratch::new();
    let path = format!(r"{}\src\a.txt", scratch.project.display());
    let with_slashes = path.replace('\\', "/");
    let in_git_bash = format!("/{}{}", path[..1].to_lowercase(), &with_slashes[2..]);
    let spellings = [
        path.clone(),
        with_slashes,
        in_git_bash,
        format!(r"\\?\{path}"),
        path[2..].into(),
        r"src\a.txt".into(),
    ];
    for call in spellings.iter().flat_map(|path| writes_to(&scratch, path)) {
        let refusal = scratch.refusal(&call);
        assert!(
            refusal.contains("write to src/a.txt did"),
            "{call}: {refusal}"
        );
    }

    scratch.start("A", r"w --scope 'src\**'");
    for call in spellings.iter().flat_map(|path| writes_to(&scratch, path)) {
        let text = call.to_string();
        scratch.perform(call, || scratch.write("src/a.txt", &text));
    }
    let work = scratch.json(&["show"]);
    assert_eq!(work["files"], json!(["src/a.txt"]));
    assert_eq!(work["changes"].as_array().unwrap().len(), 12);
}

#[cfg(windows)]
#[test]
fn devices_other_drives_and_the_temporary_folder_are_outside() {
    let scratch = Scratch::new();
    for line in [
        "ls > NUL 2>/dev/null",
        r"touch 'Q:\a' /q/a",
        r#"touch "$TEMP\a" /tmp/a"#,
        r"cd .. && touch 'My project2\a'",
    ] {
        assert_eq!(scratch.hook(&scratch.bash("A", line)), json!({}), "{line}");
    }
}
