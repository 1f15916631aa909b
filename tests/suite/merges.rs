//! `undo` and `commit` on seeded random histories, against git's own merge.

use crate::stage::{Stage, numbers};
use fastrand::Rng;

const SESSIONS: [&str; 3] = ["A", "B", "C"];

/// A stage on which three works and the person have taken random turns on `a.txt`.
struct SharedFile {
    stage: Stage,
    /// Each work's steps, from one text to the next.
    steps: [Vec<(String, String)>; 3],
}

impl SharedFile {
    fn new(seed: u64) -> Self {
        let stage = Stage::new();
        let mut rng = Rng::with_seed(seed);
        let mut steps = [const { Vec::new() }; 3];
        for session in SESSIONS {
            stage.start(session, session);
        }

        for turn in 0..rng.usize(3..9) {
            let before = stage.read("a.txt");
            let after = changed(&before, turn, &mut rng);
            // Each work goes first once, and the fourth is the person.
            let who = if turn < 3 { turn } else { rng.usize(..4) };
            let Some(session) = SESSIONS.get(who) else {
                // A change to a work's own lines would amend it, of which git knows nothing.
                if keeps_written_lines(&before, &after) {
                    stage.write("a.txt", after);
                }
                continue;
            };
            if rng.bool() {
                stage.save(session, "a.txt", &after);
            } else {
                stage.write("../next", &after);
                stage.call(session, "opaque 'cat ../next > a.txt'");
            }
            steps[who].push((before, after));
        }
        Self { stage, steps }
    }

    /// Returns `text` after git has merged each `[from, to]` change into it, or `None` on a
    /// conflict.
    fn merged_by_git<'s>(
        &self,
        text: String,
        changes: impl Iterator<Item = [&'s String; 2]>,
    ) -> Option<String> {
        self.stage.write("../text", text);
        for [from, to] in changes {
            self.stage.write("../from", from);
            self.stage.write("../to", to);
            let merge = self
                .stage
                .shell_in(None, "cd .. && git merge-file text from to");
            if merge.code != 0 {
                return None;
            }
        }
        Some(self.stage.read("../text"))
    }
}

/// Says whether each run of lines that an earlier turn wrote in `before` is still whole in `after`.
fn keeps_written_lines(before: &str, after: &str) -> bool {
    let lines = Vec::from_iter(before.lines());
    lines
        .split(|line| !line.starts_with("turn"))
        .all(|run| after.contains(&run.join("\n")))
}

fn has_line(text: &str, wanted: &str) -> bool {
    text.lines().any(|line| line == wanted)
}

/// Returns `text` with some lines replaced, added or removed. No two lines are alike, so each says
/// whose it is.
fn changed(text: &str, turn: usize, rng: &mut Rng) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let at = rng.usize(..lines.len());
    let (removed, added) = rng
        .choice([(1, 1), (0, 1), (1, 0), (2, 1), (1, 3)])
        .unwrap();
    let new = (0..added).map(|line| format!("turn {turn} line {line}"));
    lines.splice(at..lines.len().min(at + removed), new);
    lines.join("\n") + "\n"
}

/// Asserts that `text` has just the lines of `start` after these changes, in any order. That must
/// hold even where git sees a conflict and workgate does not.
fn assert_has_just(text: &str, start: &str, changes: &[[&String; 2]], context: &str) {
    let mut expected: Vec<&str> = start.lines().collect();
    for [from, to] in changes {
        expected.retain(|line| !has_line(from, line) || has_line(to, line));
        expected.extend(to.lines().filter(|line| !has_line(from, line)));
    }
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    expected.sort_unstable();
    assert_eq!(lines, expected, "{context}");
}

/// Returns the seeds to play: 25, or as many as `MERGE_SEEDS` says.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MERGE_SEEDS").map_or(25, |count| count.parse().unwrap())
}

#[test]
fn undo_agrees_with_git() {
    let (mut done, mut refused) = (0, 0);
    for seed in seeds() {
        let history = SharedFile::new(seed);
        let stage = &history.stage;
        let all = stage.read("a.txt");
        for (index, steps) in history.steps.iter().enumerate() {
            let context = format!("seed {seed}, work {}", index + 1);
            let back: Vec<_> = steps
                .iter()
                .rev()
                .map(|(before, after)| [after, before])
                .collect();
            let by_git = history.merged_by_git(all.clone(), back.iter().copied());
            let ran = stage.shell_in(None, &format!("workgate undo {}", index + 1));
            let text = stage.read("a.txt");
            if let Some(by_git) = by_git {
                assert_eq!(text, by_git, "{context}: {ran:?}");
            }

            if ran.code == 0 {
                assert_has_just(&text, &all, &back, &context);
                done += 1;
            } else {
                assert_eq!((ran.code, &text), (1, &all), "{context}");
                refused += 1;
            }
            stage.write("a.txt", &all);
        }
    }
    println!("{done} undone, {refused} refused");
    assert!(
        done > refused && refused > 0,
        "{done} undone, {refused} refused"
    );
}

#[test]
fn commit_agrees_with_git() {
    let (mut done, mut refused) = (0, 0);
    for seed in seeds() {
        let history = SharedFile::new(seed);
        let stage = &history.stage;
        let all = stage.read("a.txt");
        let mut order = [0, 1, 2];
        Rng::with_seed(seed).shuffle(&mut order);
        let mut head = numbers(&[]);
        for index in order {
            let context = format!("seed {seed}, work {}", index + 1);
            let steps: Vec<_> = history.steps[index]
                .iter()
                .map(|(before, after)| [before, after])
                .collect();
            let by_git = history.merged_by_git(head.clone(), steps.iter().copied());
            let ran = stage.shell_in(None, &format!("workgate commit {}", index + 1));
            let text = stage.person("git show HEAD:a.txt");
            // Others may have put back all that it did, and then there is nothing to commit.
            if let Some(by_git) = by_git.filter(|_| !ran.err.contains("no longer has")) {
                assert_eq!(text, by_git, "{context}: {ran:?}");
            }

            if ran.code == 0 {
                assert_has_just(&text, &head, &steps, &context);
                done += 1;
            } else {
                assert_eq!(text, head, "{context}");
                refused += 1;
            }
            assert_eq!(stage.read("a.txt"), all, "{context}");
            assert_eq!(stage.person("git show :a.txt"), text, "{context}");
            head = text;
        }
    }
    println!("{done} committed, {refused} refused");
    assert!(
        done > refused && refused > 0,
        "{done} committed, {refused} refused"
    );
}
