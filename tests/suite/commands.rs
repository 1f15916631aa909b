//! The shell cases under `fixtures/commands`, against the gate and against real bash.

use crate::scratch::{Scratch, finish, fixture};
use globset::Glob;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const PROJECT: &str = r#"
    printf 'a\nb\n' > a.txt; printf 'b\na\n' > b.txt; echo 'fn main( ){}' > src/main.rs; echo 'x=( 1 )' > src/app.py
    echo packed > packed; tar cf pack.tar packed; zip -q pack.zip packed; mv packed c.txt; gzip c.txt
    git add -A; git commit -qm one; git switch -qc other; echo c >> a.txt; git commit -qam two; git switch -q main
    git diff main other > fix.patch; mkdir docs
"#;

pub struct Case {
    pub expected: String,
    pub command: String,
}

pub fn cases(folder: &str) -> Vec<Case> {
    fn spellings(command: &str) -> Vec<String> {
        let Some((head, (words, tail))) = command
            .split_once('«')
            .and_then(|(head, rest)| Some((head, rest.split_once('»')?)))
        else {
            return vec![command.replace('⏎', "\n")];
        };
        words
            .split(' ')
            .flat_map(|word| spellings(&format!("{head}{word}{tail}")))
            .collect()
    }
    let files: BTreeSet<_> = fs::read_dir(fixture("commands").join(folder))
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    let text: String = files
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    let lines = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split_once(" <- ").expect(line));
    lines
        .flat_map(|(expected, command)| {
            spellings(command).into_iter().map(|command| Case {
                expected: expected.into(),
                command,
            })
        })
        .collect()
}

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.sh(PROJECT);
    scratch
}

/// The effect, or for a write, its targets.
pub fn judged(scratch: &Scratch, command: &str) -> Vec<String> {
    let ran = scratch.run(
        &["explain", "--json"],
        scratch.bash(command).to_string().as_bytes(),
    );
    let explained: Value =
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{command}: {ran:?}"));
    let mut paths: Vec<String> = explained["writes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["path"].as_str().unwrap().into())
        .collect();
    paths.dedup();
    if paths.is_empty() {
        vec![explained["effect"].as_str().unwrap().into()]
    } else {
        paths
    }
}

/// The scratch project itself lies in the system's temporary folder, which the cases mean to be elsewhere.
fn contained(scratch: &Scratch, command: &str) -> String {
    command.replace("/tmp/", &format!("{}/", scratch.temp.display()))
}

#[test]
fn each_case_has_the_targets_that_it_states() {
    let scratch = project();
    let mut wrong = Vec::new();
    for Case { expected, command } in cases("run").into_iter().chain(cases("judge-only")) {
        let found = judged(&scratch, &contained(&scratch, &command));
        if found != shell_words::split(&expected).unwrap() {
            wrong.push(format!(
                "{command:?}: expected {expected}, found {}",
                found.join(" ")
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each file's mode and contents. Of the repository, only what the design counts: refs, HEAD, config and the index.
fn snapshot(scratch: &Scratch) -> BTreeMap<String, (u32, Vec<u8>)> {
    fn add(path: &Path, root: &Path, files: &mut BTreeMap<String, (u32, Vec<u8>)>) {
        for entry in fs::read_dir(path)
            .into_iter()
            .flatten()
            .map(Result::unwrap)
            .filter(|entry| entry.path() != root.join(".git"))
        {
            let (path, found) = (entry.path(), entry.metadata().unwrap());
            let contents = if found.is_file() {
                fs::read(&path).unwrap()
            } else {
                Vec::new()
            };
            files.insert(
                path.strip_prefix(root).unwrap().to_string_lossy().into(),
                (found.mode(), contents),
            );
            if found.is_dir() {
                add(&path, root, files);
            }
        }
    }
    let mut files = BTreeMap::new();
    add(&scratch.project, &scratch.project, &mut files);
    if scratch.project.exists() {
        files.insert(
            ".git".into(),
            (
                0,
                scratch
                    .shell("git show-ref; git ls-files -s; cat .git/HEAD .git/config")
                    .out
                    .into(),
            ),
        );
    }
    files
}

fn predicts(target: &str, changed: &str) -> bool {
    let glob = Glob::new(&target.replace('{', "[{]").replace('}', "[}]"))
        .unwrap()
        .compile_matcher();
    let at_or_below = Path::new(changed)
        .ancestors()
        .any(|path| glob.is_match(path));
    target == "." || target == ".git" || at_or_below || Path::new(target).starts_with(changed)
}

#[test]
fn real_bash_changes_no_file_that_was_not_predicted() {
    let scratch = project();
    let pristine = snapshot(&scratch);
    let top = scratch.home.parent().unwrap();
    scratch.sh("cp -a ~ ../../pristine");
    let (mut unpredicted, mut wrote) = (Vec::new(), 0);
    for Case { command, .. } in cases("run")
        .into_iter()
        .filter(|case| case.expected != "opaque")
    {
        let command = contained(&scratch, &command);
        let predicted = judged(&scratch, &command);
        let mut bash = scratch.command("timeout");
        bash.args(["20", "bash", "-c", &command])
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_EDITOR", "true");
        finish(bash, b"");
        let after = snapshot(&scratch);
        let changed: BTreeSet<&String> = pristine
            .keys()
            .chain(after.keys())
            .filter(|path| pristine.get(*path) != after.get(*path))
            .collect();
        let missed = changed
            .iter()
            .filter(|path| !predicted.iter().any(|target| predicts(target, path)));
        unpredicted
            .extend(missed.map(|path| {
                format!("{command:?} changed {path}, and {predicted:?} was predicted")
            }));
        wrote += usize::from(!changed.is_empty());
        if std::env::var_os("DEV").is_some() && changed.is_empty() && predicted != ["read"] {
            println!("IDLE {command:?}");
        }
        let mut restore = scratch.command("sh");
        restore.current_dir(top).args([
            "-c",
            "rm -rf home temp && cp -a pristine home && mkdir temp",
        ]);
        assert_eq!(finish(restore, b"").code, 0);
    }
    assert!(unpredicted.is_empty(), "{}", unpredicted.join("\n"));
    assert!(
        wrote > 150,
        "only {wrote} cases changed a file, so the oracle is not running them"
    );
}
