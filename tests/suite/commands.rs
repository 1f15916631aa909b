//! The shell cases under `fixtures/commands`, against the gate and against real bash, zsh and pwsh.

use crate::cases::{Case, cases};
use crate::pwsh::Pwsh;
use crate::scratch::{Scratch, finish};
use globset::Glob;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use workgate::classify::{Environment, classify};
use workgate::model::call::{Dialect, Tool};
use workgate::model::effects::{Effect, Kind};

/// A script that makes the files, archives and branches that the cases use.
const PROJECT: &str = r#"
    printf 'a\nb\n' > a.txt; printf 'b\na\n' > b.txt; echo 'fn main( ){}' > src/main.rs; echo 'x=( 1 )' > src/app.py
    echo packed > packed; tar cf pack.tar packed; zip -q pack.zip packed; mv packed c.txt; gzip c.txt
    git add -A; git commit -qm one; git switch -qc other; echo c >> a.txt; git commit -qam two; git switch -q main
    git diff main other > fix.patch; mkdir docs
"#;

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(PROJECT);
    scratch
}

/// Returns the write targets that `workgate explain` finds in a bash command, or else its effect.
pub fn judged(scratch: &Scratch, command: &str) -> Vec<String> {
    judged_in(Dialect::Bash, scratch, command)
}

/// Returns the write targets that `workgate explain` finds in any shell's command, or else its
/// effect.
fn judged_in(dialect: Dialect, scratch: &Scratch, command: &str) -> Vec<String> {
    let payload = match dialect {
        Dialect::PowerShell => scratch.powershell(command),
        _ => scratch.bash(command),
    };
    let shell = match dialect {
        Dialect::Zsh => "/bin/zsh",
        Dialect::BashOrZsh => "/usr/bin/fish",
        _ => "/bin/bash",
    };
    let mut explain = scratch.command("workgate");
    explain.args(["explain", "--json"]).env("SHELL", shell);
    let ran = finish(explain, payload.to_string().as_bytes());
    let explained: Value =
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{command}: {ran:?}"));

    let mut paths: Vec<String> = Vec::new();
    for write in explained["writes"].as_array().unwrap() {
        paths.push(write["path"].as_str().unwrap().into());
    }
    paths.dedup();
    if paths.is_empty() {
        vec![explained["effect"].as_str().unwrap().into()]
    } else {
        paths
    }
}

/// Returns the command with `/tmp/` replaced by the scratch temporary folder. The scratch project
/// itself lies in the system's temporary folder, which the cases mean to be elsewhere.
fn with_scratch_temp(scratch: &Scratch, command: &str) -> String {
    command.replace("/tmp/", &format!("{}/", scratch.temp.display()))
}

#[test]
fn each_case_has_the_targets_that_it_states() {
    check_targets(Dialect::Bash, &["run", "judge-only"]);
}

#[test]
fn each_zsh_case_has_the_targets_that_it_states() {
    check_targets(Dialect::Zsh, &["zsh"]);
}

#[test]
fn each_powershell_case_has_the_targets_that_it_states() {
    check_targets(
        Dialect::PowerShell,
        &["powershell/run", "powershell/judge-only"],
    );
}

/// Asserts that each case in these folders is classified as it states.
fn check_targets(dialect: Dialect, folders: &[&str]) {
    let scratch = project();
    let mut wrong = Vec::new();
    for Case { expected, command } in folders.iter().flat_map(|folder| cases(folder)) {
        let found = judged_in(dialect, &scratch, &with_scratch_temp(&scratch, &command));
        if found != shell_words::split(&expected).unwrap() {
            wrong.push(format!(
                "{command:?}: expected {expected}, found {}",
                found.join(" ")
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The mode and contents of each file, by its path in the project.
type Snapshot = BTreeMap<String, (u32, Vec<u8>)>;

const REPOSITORY: &str = ".git";

/// Reads the project's files. Of the repository it takes only what the gate counts: refs, HEAD,
/// config and the index.
fn snapshot(scratch: &Scratch) -> Snapshot {
    let mut files = Snapshot::new();
    if !scratch.project.exists() {
        return files;
    }
    add_folder(&scratch.project, &scratch.project, &mut files);
    let repository = scratch.shell("git show-ref; git ls-files -s; cat .git/HEAD .git/config");
    files.insert(REPOSITORY.into(), (0, repository.out.into()));
    files
}

fn add_folder(folder: &Path, root: &Path, files: &mut Snapshot) {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        let name = path.strip_prefix(root).unwrap().to_string_lossy();
        if name == REPOSITORY {
            continue;
        }
        let found = path.symlink_metadata().unwrap();
        let contents = if found.is_file() {
            fs::read(&path).unwrap()
        } else {
            Vec::new()
        };
        files.insert(name.into(), (found.mode(), contents));
        if found.is_dir() {
            add_folder(&path, root, files);
        }
    }
}

/// What workgate expects a command to write.
struct Prediction {
    targets: Vec<String>,
    /// Whether the command is classified as changing working files through git, as `git switch`
    /// does.
    changes_checkout: bool,
}

impl Prediction {
    fn of(dialect: Dialect, scratch: &Scratch, command: &str) -> Self {
        Self {
            targets: judged_in(dialect, scratch, command),
            changes_checkout: changes_checkout(dialect, scratch, command),
        }
    }

    /// Says whether a change to this path was predicted.
    fn covers(&self, changed: &str) -> bool {
        self.targets.iter().any(|target| match target.as_str() {
            "." => true,
            REPOSITORY => changed == REPOSITORY || self.changes_checkout,
            // No pattern for working files stands for the repository.
            _ => changed != REPOSITORY && is_on_path_of(target, changed),
        })
    }
}

/// Says whether a command changes working files through git. `explain` shows `.git` for both kinds
/// of git write, so this asks the classifier.
fn changes_checkout(dialect: Dialect, scratch: &Scratch, command: &str) -> bool {
    let project = scratch.project.display().to_string();
    let context = Environment {
        folder: project.clone(),
        checkout: project.clone(),
        home: scratch.home.display().to_string(),
        temp: scratch.temp.display().to_string(),
        ..Environment::default()
    };
    let tool = Tool::Shell {
        dialect,
        script: command.into(),
        background: false,
    };
    classify(tool, context)
        .list
        .iter()
        .any(|effect| match effect {
            Effect::Write(write) => write.kind == Kind::Checkout && write.path.is_within(&project),
            _ => false,
        })
}

/// Says whether `changed` is the target, something below it, or a folder made on the way to it.
fn is_on_path_of(target: &str, changed: &str) -> bool {
    let without_braces = target.replace('{', "[{]").replace('}', "[}]");
    let glob = Glob::new(&without_braces).unwrap().compile_matcher();
    let mut at_or_above = Path::new(changed).ancestors();
    at_or_above.any(|path| glob.is_match(path)) || Path::new(target).starts_with(changed)
}

/// Really runs a command in a shell, for at most 20 seconds.
fn run_in(shell: &str, scratch: &Scratch, command: &str) {
    let mut bash = scratch.command("timeout");
    bash.args(["20", shell, "-c", command]);
    bash.env("PATH", std::env::var_os("PATH").unwrap());
    bash.env("GIT_EDITOR", "true");
    finish(bash, b"");
}

/// Resets the scratch home from its pristine copy, and empties the temporary folder.
fn restore(scratch: &Scratch) {
    let mut shell = scratch.command("sh");
    shell.current_dir(scratch.home.parent().unwrap());
    shell.args([
        "-c",
        "rm -rf home temp && cp -a pristine home && mkdir temp",
    ]);
    assert_eq!(finish(shell, b"").code, 0);
}

/// Says whether a command is predicted to change the repository, and whether `a.txt`.
fn covered(scratch: &Scratch, command: &str) -> [bool; 2] {
    let prediction = Prediction::of(Dialect::Bash, scratch, command);
    [REPOSITORY, "a.txt"].map(|changed| prediction.covers(changed))
}

#[test]
fn a_predicted_repository_covers_working_files_only_for_a_checkout() {
    let scratch = project();
    assert_eq!(covered(&scratch, "git add a.txt"), [true, false]);
    assert_eq!(covered(&scratch, "git switch other"), [true, true]);
    assert_eq!(covered(&scratch, "rm -r *"), [false, true]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the cases run GNU's programs")]
fn real_bash_changes_no_file_that_was_not_predicted() {
    let scratch = project();
    check_predictions(Dialect::Bash, &scratch, cases("run"), |command| {
        run_in("bash", &scratch, command)
    });
}

/// Returns the cases that are about the shell itself, and not about a program.
fn shell_cases() -> Vec<Case> {
    let mut all = cases("zsh");
    all.extend(
        cases("run")
            .into_iter()
            .filter(|case| case.command.contains(['$', '>', '('])),
    );
    all
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "the cases run GNU's programs")]
fn real_zsh_changes_no_file_that_was_not_predicted() {
    let scratch = project();
    check_predictions(Dialect::Zsh, &scratch, shell_cases(), |command| {
        run_in("zsh", &scratch, command)
    });
}

/// Says whether a judgement is at least as wide as one target or effect of another.
fn is_covered_by(judgement: &[String], target: &str) -> bool {
    match target {
        "read" => true,
        "opaque" => judgement != ["read"],
        _ => judgement
            .iter()
            .any(|own| own == target || is_on_path_of(own, target)),
    }
}

/// Says whether a target is neither a pattern nor `opaque`.
fn is_name(target: &str) -> bool {
    !target.contains('*') && target != "opaque"
}

#[test]
fn where_the_shell_is_unknown_it_covers_both_and_names_only_what_zsh_writes() {
    let scratch = project();
    for Case { command, .. } in shell_cases() {
        let command = with_scratch_temp(&scratch, &command);
        let [bash, zsh, unknown] = [Dialect::Bash, Dialect::Zsh, Dialect::BashOrZsh]
            .map(|dialect| judged_in(dialect, &scratch, &command));
        assert!(
            bash.iter()
                .chain(&zsh)
                .all(|target| is_covered_by(&unknown, target)),
            "{command}: {bash:?} {zsh:?} {unknown:?}"
        );
        assert!(
            unknown
                .iter()
                .filter(|target| is_name(target))
                .all(|name| zsh.contains(name)),
            "{command}: {unknown:?}"
        );
    }
}

#[test]
#[ignore = "needs pwsh on PATH"]
fn with_pwsh_no_file_changes_that_was_not_predicted() {
    let scratch = project();
    let mut pwsh = Pwsh::start(&scratch);
    check_predictions(
        Dialect::PowerShell,
        &scratch,
        cases("powershell/run"),
        |command| {
            pwsh.run(command);
        },
    );
}

/// Runs each case that is not opaque with `run`, and asserts that it changes only what was
/// predicted.
fn check_predictions(
    dialect: Dialect,
    scratch: &Scratch,
    cases: Vec<Case>,
    mut run: impl FnMut(&str),
) {
    let pristine = snapshot(scratch);
    scratch.sh("cp -a ~ ../../pristine");

    let mut unpredicted = Vec::new();
    let mut wrote = 0;
    for case in cases.iter().filter(|case| case.expected != "opaque") {
        let command = with_scratch_temp(scratch, &case.command);
        let prediction = Prediction::of(dialect, scratch, &command);
        run(&command);

        let after = snapshot(scratch);
        let mut changed: BTreeSet<&String> = pristine.keys().chain(after.keys()).collect();
        changed.retain(|path| pristine.get(*path) != after.get(*path));
        if !changed.is_empty() {
            wrote += 1;
        }
        for path in changed.iter().filter(|path| !prediction.covers(path)) {
            let targets = &prediction.targets;
            unpredicted.push(format!("{command:?} changed {path}, not {targets:?}"));
        }
        restore(scratch);
    }

    assert!(unpredicted.is_empty(), "{}", unpredicted.join("\n"));
    assert!(
        wrote > cases.len() / 3,
        "only {wrote} cases changed a file, so the oracle is not running them"
    );
}
