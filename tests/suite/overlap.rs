//! Keeping agents in one checkout out of each other's way.

use crate::scratch::{refusal, told, with};
use crate::stage::Stage;
use serde_json::json;

/// Returns a stage with this `overlap` setting and two open works. `parser`, in session `A`, has
/// changed `a.txt` and `src/c.txt`, and made `new/file`. `docs`, in `B`, has changed `b.txt`.
fn shared(overlap: &str) -> Stage {
    let stage = Stage::new();
    stage.write(".workgate/config.toml", format!("overlap = '{overlap}'"));
    stage.person("git add -A && git commit -qm config");
    stage.start("A", "parser");
    stage.start("B", "docs");
    stage.call(
        "A",
        "sed -i s/^2$/two/ a.txt src/c.txt && mkdir new && gen new/file",
    );
    stage.call("B", "gen b.txt");
    stage
}

#[test]
fn a_work_is_told_once_of_another_by_whatever_means_it_writes() {
    let stage = shared("warn");
    assert_eq!(
        stage.edit("B", "a.txt", "20", "docs"),
        "workgate: this writes to a.txt, where another session's work 1 \"parser\" has \
         uncommitted changes. Keep those changes, and to commit only yours, run: workgate commit"
    );
    assert_eq!(stage.edit("B", "a.txt", "25", "docs"), "");
    assert_eq!(stage.call("B", "gen a.txt src/c.txt"), "");
    for (title, line, act) in [
        ("script", "gen src/c.txt", "writes to src/c.txt"),
        ("tidy", "rm -r new", "removes new/file"),
    ] {
        stage.call("B", &format!("workgate start {title}"));
        let told = stage.call("B", line);
        assert!(told.contains(&format!("{act}, where")), "{told}");
    }
    assert!(
        stage
            .edit("A", "a.txt", "two", "deux")
            .contains("work 2 \"docs\"")
    );
}

#[test]
fn nothing_is_said_of_committed_work_or_of_work_that_the_session_has_taken_up() {
    let stage = shared("refuse");
    stage.person("git commit -qm part a.txt && sed -i s/^9$/mine/ a.txt");
    assert_eq!(stage.edit("B", "a.txt", "20", "docs"), "");
    assert_eq!(
        stage.call("B", "workgate resume 1 && echo >> src/c.txt"),
        ""
    );
    assert_eq!(stage.call("B", "workgate start later && git add -A"), "");
}

#[test]
fn separate_worktrees_never_overlap() {
    let mut stage = shared("refuse");
    stage.person("git worktree add -q ../side");
    stage.enter("../side");
    stage.start("C", "aside");
    assert_eq!(
        stage.call("C", "echo >> a.txt && git add -A && git reset -q --hard"),
        ""
    );
}

/// Each line is really run, so git itself says whether it would have taken the work along.
#[test]
fn just_the_git_commands_that_would_take_the_work_along_are_refused() {
    #[rustfmt::skip]
    let lines = [
        "git add -A", "git add .", "git add -u", "git add :/", "git add new", "git add '*.txt'", "git add -u new",
        "git add b.txt", "git add b.*", "git add -n .", "git add -N .", "git -C src add .", "cd src && git add ../b.txt",
        "git commit -am x", "git commit -m x", "git commit -m x a.txt", "git commit --author a.txt -m x b.txt",
        "git add b.txt && git commit -m x", "git stash", "git stash -u", "git stash push b.txt", "git stash -- src",
        "git stash save b.txt", "git stash list", "git stash --staged", "git reset --hard", "git reset --soft HEAD",
        "git restore .", "git restore b.txt", "git restore -SW src", "git restore new", "git checkout -- .",
        "git checkout .", "git checkout HEAD -- src", "git checkout -f", "git checkout -b new", "git switch -c new",
        "git switch -fc other", "git switch -f --detach HEAD", "git checkout -fb other",
        "git clean -f", "git clean -fd", "git clean -fdX", "git clean -f new", "cd src && git clean -fd",
        "git clean -fd -e new", "git clean -fd -e old", "git clean -fdX -e file",
        "git add . ':!a.txt'", "git add . ':!a.txt' ':^src' ':(exclude)new'", "git restore -- . ':!*.txt'",
        "cd src && git checkout -- ':!c.txt'", "cd src && git add ':!c.txt'", "git clean -fd ':!new'",
        "cd src && git clean -fd ':!c.txt'",
    ];
    for staged in ["", "git add src/c.txt"] {
        let stage = shared("refuse");
        stage.person(staged);
        let state = "cat a.txt src/c.txt new/file; git diff --cached -- a.txt src new; git diff HEAD -- a.txt src";
        let before = stage.person(state);
        for line in lines {
            let copy =
                format!("rm -rf ../copy; cp -a . ../copy && cd ../copy && ({line}) >&2; {state}");
            let takes = stage.shell_in(None, &copy).out != before;
            let answer = refusal(&stage.send(&stage.line("B", line)));
            assert_eq!(answer.is_some(), takes, "{staged}: {line}: {answer:?}");
            assert!(answer.is_none_or(|said| said.contains("work 1 \"parser\"")));
        }
    }
}

#[test]
fn a_refused_agent_has_a_way_on() {
    let stage = shared("refuse");
    assert_eq!(
        stage.refusal("B", "git add -A && git commit -m docs"),
        "This commits the uncommitted changes of another session's work 1 \"parser\" in a.txt, \
         new/file, src/c.txt, so it did not run. \
         To commit only yours, run: workgate commit, or name only your own paths."
    );
    stage.call("B", "workgate commit");
    assert!(
        stage
            .refusal("B", "echo >> a.txt")
            .ends_with("first: workgate commit 1")
    );
    stage.call("A", "workgate commit");
    assert_eq!(stage.call("B", "echo >> a.txt"), "");
}

#[test]
fn what_an_agent_is_told_to_run_puts_the_work_back() {
    for line in [
        "git add -A",
        "git add -A && git commit -qm x",
        "git stash -u",
        "git reset --hard",
        "git clean -fd",
    ] {
        let stage = shared("warn");
        let status = || stage.person("git status --short -- a.txt src new && cat a.txt new/file");
        let before = status();
        if line.contains("reset") || line.contains("clean") {
            stage.refusal("B", line);
        }
        let said = stage.call("B", line);
        assert_eq!(said.lines().count(), 1, "{line}: {said}");
        let (_, advice) = said
            .split_once("root: ")
            .or(said.rsplit_once(": "))
            .unwrap();
        stage.call("B", advice.split("; then").next().unwrap());
        assert_eq!(status(), before, "{line}: {said}");
    }
}

/// Sends an event of a Gemini CLI shell call in session `G`, and returns what the agent is told.
fn send_as_gemini(stage: &Stage, event: &str, command: &str) -> String {
    let fields =
        json!({"hook_event_name": event, "session_id": "G", "tool_name": "run_shell_command"});
    let payload = with(stage.bash(command), fields).to_string();
    let answer = stage.run(&["hook", "gemini"], payload.as_bytes()).out;
    told(&serde_json::from_str(&answer).unwrap()).to_owned()
}

#[test]
fn where_the_agent_cannot_be_told_beforehand_it_is_told_afterwards() {
    let stage = shared("warn");
    send_as_gemini(&stage, "BeforeTool", "workgate start gemini");
    assert_eq!(send_as_gemini(&stage, "BeforeTool", "git add a.txt"), "");
    assert!(send_as_gemini(&stage, "AfterTool", "git add a.txt").contains("work 1 \"parser\""));
}

#[test]
fn start_says_who_else_is_at_work_in_the_checkout() {
    let mut stage = shared("warn");
    stage.announce("A", "SessionEnd", json!({}));
    assert_eq!(
        stage.attempt("C", "workgate start third").output,
        "Started work 3: third\nYou share this checkout with work 2 \"docs\". \
         Stage, stash or discard only your own files; `workgate commit` commits only yours.\n"
    );
    stage.person("git worktree add -q ../side");
    stage.enter("../side");
    assert_eq!(
        stage.attempt("D", "workgate start aside").output,
        "Started work 4: aside\n"
    );
}

#[test]
fn committing_another_sessions_work_by_its_number_is_an_overlap() {
    let what = "commits the uncommitted changes of another session's work 1 \"parser\"";
    let said = shared("warn").call("B", "workgate commit 1");
    assert!(said.contains(what), "{said}");

    let stage = shared("refuse");
    let said = stage.refusal("B", "workgate commit 1");
    assert!(said.contains(what), "{said}");
    assert_eq!(stage.call("B", "workgate commit 2"), "");
    stage.call("B", "workgate resume 1 && workgate commit 1");
    assert_eq!(stage.uncommitted(), json!([]));
}

#[test]
fn moving_the_project_or_a_worktree_changes_nothing() {
    let mut stage = shared("refuse");
    stage.person("git worktree add -q ../side");
    stage.call("A", "cd ../side && gen b.txt");
    stage.person("git worktree move ../side ../aside && cd .. && mv project moved");
    stage.enter("../moved");
    stage.person("git worktree repair");
    assert!(stage.refusal("B", "git reset --hard").contains("parser"));
    assert!(
        stage
            .refusal("B", "echo >> ../aside/b.txt")
            .contains("parser")
    );
    let places = stage.works()[0]["changes"].as_array().unwrap().clone();
    assert_eq!(places[0]["worktree"], json!(stage.project));
    assert_eq!(
        places.last().unwrap()["worktree"],
        json!(stage.home.join("aside"))
    );
}

#[test]
fn a_new_worktree_with_an_old_ones_name_is_another_checkout() {
    let stage = shared("refuse");
    stage.person("git worktree add -q ../side");
    stage.call("A", "cd ../side && opaque 'echo same >> b.txt'");
    stage.person("git worktree remove -f ../side && git worktree add -q ../side && echo same >> ../side/b.txt");
    assert_eq!(stage.call("B", "echo >> ../side/b.txt"), "");
}

#[test]
fn start_remembers_a_live_neighbour_however_much_was_started_since() {
    let stage = shared("warn");
    for number in 0..12 {
        stage.call("B", &format!("workgate start w{number}"));
    }
    let said = stage.attempt("C", "workgate start third").output;
    assert!(said.contains(", 1 \"parser\""), "{said}");
}

#[test]
fn lines_that_a_session_pops_from_the_stash_are_still_the_other_works() {
    let stage = shared("refuse");
    stage.person("git stash -q");
    stage.call("B", "git stash pop -q");
    assert!(stage.refusal("B", "echo >> a.txt").contains("parser"));
}
