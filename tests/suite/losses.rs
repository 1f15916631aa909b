//! The guard: a call that would destroy what is not its work's is refused once.

use crate::scratch::{refusal, with};
use crate::stage::{Stage, numbers};
use serde_json::json;

/// A script that commits ignore rules, and makes some files that they match.
const IGNORED: &str = "printf '%s\\n' .env build data '*.log' '*.db' > .gitignore && git add -A && git commit -qm rules \
    && mkdir build data && gen .env build/out.o build/test.db run.log data/app.db";

/// Asserts that the hook lets a line of session `A` through. The line is not run.
#[track_caller]
fn assert_passes(stage: &Stage, line: &str) {
    assert_eq!(refusal(&stage.send(&stage.line("A", line))), None, "{line}");
}

#[test]
fn a_discard_of_the_persons_changes_is_refused_once_with_a_narrower_command() {
    for line in [
        "git checkout -q .",
        "git reset -q --hard",
        "git restore a.txt b.txt",
        "git switch -qf -c other HEAD",
    ] {
        let stage = Stage::working("gen b.txt");
        stage.edit("A", "a.txt", "2", "two");
        stage.person("sed -i s/^20$/mine/ a.txt");
        let said = stage.refusal("A", line);
        assert!(
            said.contains("b.txt (the person's)") && said.contains("a.txt (the person's)"),
            "{said}"
        );
        stage.call(
            "A",
            said.lines().next().unwrap().rsplit_once(": ").unwrap().1,
        );
        assert_eq!(stage.read("a.txt"), numbers(&[("20", "mine")]));

        // That was another state, so it is asked about again.
        stage.insist("A", line);
        assert_eq!(stage.person("git status -s"), "");
    }
}

#[test]
fn it_names_earlier_work_and_holds_for_a_subagent() {
    let stage = Stage::working("");
    stage.call("A", "gen new && workgate start next");
    let subagent = with(stage.line("A", "git clean -fd"), json!({"agent_id": "a1"}));
    assert!(
        refusal(&stage.send(&subagent))
            .unwrap()
            .contains("new (work 1 \"w\")")
    );
    assert!(!stage.is_refused(subagent));
    assert_passes(&stage, "workgate resume 1 && git clean -fd");
}

#[test]
fn its_own_changes_and_what_is_safe_elsewhere_are_never_asked_about() {
    let stage = Stage::working(&format!(
        "{IGNORED} && gen b.txt mine src/c.txt && git add src && git branch b2"
    ));
    stage.call(
        "A",
        "gen a.txt scratch.db; echo A=1 > src/.env; git init -q clone; truncate -s 5M large",
    );
    for line in [
        "git checkout -- a.txt src",
        "git checkout b2",
        "git stash && git reset --hard",
        "git add . && git commit -m x && git clean -fd",
        "git clean -fdx build run.log",
        "rm -rf build run.log scratch.db clone large",
        "rm build/test.db",
        "echo B=2 > src/.env",
        "echo PORT=1 >> .env",
        "sed -i s/a/b/ .env",
        "mv .env .env.old",
        "cp -n a.txt .env",
        "[ -e .env ] || cp a.txt .env",
        "rm b.txt mine",
        "rm -rf *.log *nv",
        "find . -name '*.log' -delete",
        "rm data/*.tmp",
        "rm -f .git/index.lock",
    ] {
        assert_passes(&stage, line);
    }
}

#[test]
fn destroying_what_has_no_copy_is_refused_once() {
    let stage = Stage::new();
    stage.person(&format!("{IGNORED} && truncate -s 5M src/film.mov"));
    stage.repository("lib/inner", "");
    stage.let_files_age();
    stage.start("A", "w");
    for (line, lost) in [
        ("cp a.txt .env", ".env"),
        ("echo > .env", ".env"),
        ("date | tee .env", ".env"),
        ("mv a.txt .env", ".env"),
        ("rm .env*", ".env"),
        ("git clean -fdX", ".env"),
        ("find . -name '*.db' -delete", "app.db"),
        ("rm -r data", "data/app.db"),
        ("rm data/*", "data/app.db"),
        ("git clean -fx data/app.db", "data/app.db"),
        ("rm -rf src", "src/film.mov"),
        (": > src/film.mov", "src/film.mov"),
        ("rm -rf lib", "lib/inner"),
        ("rm -rf lib/inner/.git", "lib/inner"),
        ("git clean -ffd lib", "lib/inner"),
    ] {
        let said = stage.refusal("A", line);
        assert!(
            said.contains(lost) && said.contains("no copy"),
            "{line}: {said}"
        );
        assert_passes(&stage, line);
    }
    assert!(stage.is_refused(stage.saving("A", ".env", "x")));
    for (line, is_refused) in [
        ("Remove-Item -Recurse data", true),
        ("Set-Content .env x", true),
        ("'x' > .env", true),
        ("Copy-Item a.txt .env", true),
        ("Add-Content .env x", false),
        ("'x' >> .env", false),
        ("Move-Item .env old", false),
    ] {
        assert_eq!(
            stage.is_refused(with(stage.powershell(line), json!({"session_id": "A"}))),
            is_refused,
            "{line}"
        );
    }
}

/// Git's own dry run says what each line would remove.
#[test]
fn a_clean_that_leaves_some_out_is_refused_for_just_what_it_would_remove() {
    let stage = Stage::new();
    stage.person(&format!("{IGNORED} && gen notes.txt src/draft.txt"));
    stage.let_files_age();
    stage.start("A", "w");
    for options in [
        "-dx -e .env",
        "-dx -e node_modules",
        "-dx -e .env -e data/ --exclude='*.txt'",
        "-dx -e '*.txt' -e '!notes.txt' -e '*.db'",
        "-d -e notes.txt",
        "-d -e /draft.txt",
        "-d -e src -e '!.env'",
        "-dX -e '!.env'",
        "-dX -e notes.txt",
        "-dx ':!data'",
        "-dx . ':(exclude).env' ':!*.txt'",
    ] {
        let removed = stage.person(&format!("git clean -n {options}"));
        let said = refusal(&stage.send(&stage.line("A", &format!("git clean -f {options}"))));
        let first_line = said
            .iter()
            .flat_map(|said| said.lines())
            .next()
            .unwrap_or_default();
        for path in [".env", "data/", "notes.txt", "src/draft.txt"] {
            assert_eq!(
                first_line.contains(path),
                removed.contains(path),
                "{path}, {options}: {said:?}"
            );
        }
    }
}

#[test]
fn a_forced_submodule_command_is_refused_for_the_changes_inside_it() {
    let stage = Stage::new();
    stage.repository("../lib", "");
    stage.person(
        "git submodule add -q ../lib lib && git commit -qm lib && gen b.txt lib/a.txt lib/new",
    );
    stage.repository("nested", "");
    stage.person("gen nested/a.txt");
    stage.start("A", "w");
    for (line, lost) in [
        ("deinit -f lib", &["lib/a.txt", "lib/new"][..]),
        ("deinit --force --all", &["lib/a.txt", "lib/new"]),
        ("update -f", &["lib/a.txt"]),
        ("update -f src", &[]),
        ("deinit lib", &[]),
    ] {
        let said = refusal(&stage.send(&stage.line("A", &format!("git submodule {line}"))))
            .unwrap_or_default();
        for path in ["lib/a.txt", "lib/new", "b.txt", "nested"] {
            assert_eq!(said.contains(path), lost.contains(&path), "{line}: {said}");
        }
    }
}

#[test]
fn only_the_person_may_take_away_the_git_folder_or_clean_a_protected_file() {
    let stage = Stage::working(
        "mkdir .workgate && echo 'protect = [\"*.sql\"]' > .workgate/config.toml && git add -A && gen src/new.sql",
    );
    for line in [
        "rm -rf .git && git init",
        "mv .git ../old",
        "rm -rf .git*",
        "rm -r .git/*",
        "cd src && rm -rf ../.git/",
    ] {
        for _ in 0..2 {
            assert!(
                stage.refusal("A", line).contains("take away .git"),
                "{line}"
            );
        }
    }
    for _ in 0..2 {
        assert!(
            stage
                .refusal("A", "git clean -fd")
                .contains("protects this path, so this write to src/new.sql")
        );
    }
}

#[test]
fn an_agents_restore_or_forced_undo_is_a_discard() {
    let stage = Stage::working("");
    stage.edit("A", "a.txt", "2", "two");
    stage.edit("A", "b.txt", "2", "two");
    assert_passes(&stage, "workgate restore --before 1 --dry-run");
    stage.person("sed -i s/two/mine/ a.txt");
    for line in [
        "workgate restore --before 1",
        "workgate restore --at 1h -- a.txt",
        "workgate undo --force",
    ] {
        assert!(
            stage.refusal("A", line).contains("a.txt (the person's)"),
            "{line}"
        );
    }
    stage.call("A", "workgate undo --force");
    stage.call("A", "workgate restore --before 4 -- b.txt");
}

#[test]
fn forcing_a_worktree_away_is_a_discard() {
    let stage = Stage::working("git worktree add -q ../tree && gen ../tree/unfinished");
    assert_passes(&stage, "git worktree remove ../tree");
    assert!(
        stage
            .insist("A", "git worktree remove --force ../tree")
            .contains("unfinished (the person's)")
    );
}

#[test]
fn the_config_makes_it_refuse_every_time_or_only_tell() {
    let stage = Stage::working("mkdir .workgate; gen b.txt");
    stage.write(".workgate/config.toml", "overlap = 'refuse'");
    for line in ["git checkout .", "git checkout .", "git stash", "git stash"] {
        assert!(
            stage.refusal("A", line).contains("b.txt (the person's)"),
            "{line}"
        );
    }
    stage.write(".workgate/config.toml", "mode = 'warn'");
    assert!(
        stage
            .call("A", "git checkout -q .")
            .contains("will discard uncommitted changes")
    );
}

#[test]
fn a_removal_is_called_one_and_has_a_way_back() {
    let stage = Stage::working("");
    stage.work("other", "gen src/c.txt");
    let theirs = stage.read("src/c.txt");
    let told = stage.call("A", "rm -rf src");
    assert!(
        told.starts_with("workgate: this removes src/c.txt, where"),
        "{told}"
    );
    stage.call("A", told.rsplit_once(": ").unwrap().1);
    assert_eq!(stage.read("src/c.txt"), theirs);
}
