//! Properties over seeded random input.

use crate::cases::cases;
use crate::commands::judged;
use crate::scratch::*;
use fastrand::Rng;
use serde_json::{Value, json};
use shell_words::quote;

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Returns the commands of the shell cases that write and are valid bash.
fn writes() -> Vec<String> {
    let mut writes = Vec::new();
    for case in cases("run").into_iter().chain(cases("judge-only")) {
        let is_write = !["read", "opaque"].contains(&case.expected.as_str());
        let is_valid = !case.command.contains("if then") && !case.command.contains("unclosed");
        if is_write && is_valid {
            writes.push(case.command);
        }
    }
    writes
}

#[test]
fn a_write_stays_a_write_inside_any_wrapper_or_compound() {
    // `@` stands for the inner command as it is, and `#` for the inner command in quotes.
    let around = [
        "( @\n)",
        "{ @\n}",
        "true && { @\n}",
        "false || { @\n}",
        "if ls; then @\nfi",
        "for i in 1; do @\ndone",
        "while ls; do @\ndone",
        "case a in a) @\n;; esac",
        "v=$( @\n)",
        "echo \"$( @\n)\"",
        "cat <( @\n)",
        "{ @\n} | cat",
        "g() { @\n}; g",
        "{ @\n} &",
        "bash -c #",
        "eval #",
        "sudo env A=1 timeout 5 sh -c #",
        "echo # | sh",
        "xargs sh -c #",
        "bash <<< #",
        "nohup zsh -lc #",
    ];
    let scratch = Scratch::new();
    let writes = writes();
    let rng = &mut Rng::with_seed(1);
    for _ in 0..600 {
        let depth = rng.usize(1..4);
        let mut wrapped = pick(rng, &writes).clone();
        for _ in 0..depth {
            let outer = *pick(rng, &around);
            wrapped = if outer.contains('@') {
                outer.replace('@', &wrapped)
            } else {
                outer.replace('#', &quote(&wrapped))
            };
        }
        assert!(scratch.ask(&wrapped).is_some(), "{wrapped}");
    }
}

#[test]
fn quoting_a_command_into_echo_makes_it_a_read() {
    let scratch = Scratch::new();
    let writes = writes();
    let rng = &mut Rng::with_seed(2);
    for _ in 0..300 {
        let command = pick(rng, &writes);
        let in_double_quotes: String = command
            .chars()
            .flat_map(|c| ["\\\"$`".contains(c).then_some('\\'), Some(c)])
            .flatten()
            .collect();
        let echo = format!("echo {} \"{in_double_quotes}\"", quote(command));
        assert_eq!(judged(&scratch, &echo), ["read"], "{echo}");
    }
}

#[test]
fn the_hook_always_exits_0_with_one_object_in_the_schema() {
    let scratch = Scratch::new();
    let writes = writes();
    let rng = &mut Rng::with_seed(3);
    let junk = [
        json!(null),
        json!(7),
        json!(""),
        json!([]),
        json!({"a": 1}),
        json!("\0"),
        json!("SessionStart"),
        json!("PostToolUse"),
    ];
    let signs = [
        '\'', '"', '`', '$', '(', ')', '{', '\\', '<', '\n', 'é', '\0',
    ];
    let fields = [
        "session_id",
        "hook_event_name",
        "tool_name",
        "tool_input",
        "agent_id",
        "transcript_path",
    ];

    for _ in 0..600 {
        let mut command: Vec<char> = pick(rng, &writes).chars().collect();
        for _ in 0..rng.usize(..4) {
            command.insert(rng.usize(..=command.len()), *pick(rng, &signs));
        }
        let mut payload = scratch.bash(&String::from_iter(command));
        if rng.bool() {
            payload[*pick(rng, &fields)] = pick(rng, &junk).clone();
        }
        let mut bytes = payload.to_string().into_bytes();
        if rng.u8(..8) == 0 {
            bytes.truncate(rng.usize(..bytes.len()));
        }

        let ran = scratch.run(&["hook", "codex"], &bytes);
        let answer: Value = serde_json::from_str(&ran.out).unwrap();
        let denial = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": refusal(&answer)});
        let context = json!({"hookEventName": payload["hook_event_name"], "additionalContext": told(&answer)});
        let allowed = [
            json!({}),
            json!({"hookSpecificOutput": denial}),
            json!({"hookSpecificOutput": context}),
        ];
        assert!(
            ran.code == 0 && allowed.contains(&answer),
            "{payload}: {ran:?}"
        );
    }
}

/// A simple model of the work life cycle, with two sessions.
#[derive(Default)]
struct Model {
    /// Each work's title, and whether it ended.
    works: Vec<(String, bool)>,
    /// The index of each session's active work.
    active: [Option<usize>; 2],
}

impl Model {
    fn is_unfinished(&self, index: usize) -> bool {
        self.works.get(index).is_some_and(|(_, ended)| !ended)
    }

    /// Takes a work from whichever session has it active.
    fn deactivate(&mut self, index: usize) {
        self.active = self.active.map(|work| work.filter(|work| *work != index));
    }

    /// Applies a work command to the model, and says whether it succeeds.
    fn apply(&mut self, session: usize, verb: &str, word: &str) -> bool {
        let current = self.active[session];
        let wanted = word.parse::<usize>().unwrap() - 1;
        match (verb, current) {
            ("start", Some(index)) if self.works[index].0 == word => {}
            ("start", _) => {
                self.active[session] = Some(self.works.len());
                self.works.push((word.into(), false));
            }
            ("end --work" | "park --work", _) if self.is_unfinished(wanted) => {
                self.deactivate(wanted);
                self.works[wanted].1 = verb == "end --work";
            }
            ("end" | "park", _) if self.is_unfinished(wanted) && current != Some(wanted) => {
                return false;
            }
            ("resume", _) if wanted < self.works.len() => {
                self.deactivate(wanted);
                self.active[session] = Some(wanted);
                self.works[wanted].1 = false;
            }
            ("end" | "park", Some(index)) => {
                self.active[session] = None;
                self.works[index].1 = verb == "end";
            }
            ("note", Some(_)) => {}
            _ => return false,
        }
        true
    }

    /// Returns `[title, state]` for each work.
    fn log(&self) -> Vec<Value> {
        let mut log = Vec::new();
        for (index, (title, ended)) in self.works.iter().enumerate() {
            let state = if self.active.contains(&Some(index)) {
                "open"
            } else if *ended {
                "ended"
            } else {
                "parked"
            };
            log.push(json!([title, state]));
        }
        log
    }
}

#[test]
fn any_order_of_work_commands_matches_a_simple_model() {
    let verbs = [
        "start",
        "end",
        "park",
        "note",
        "resume",
        "end --work",
        "park --work",
    ];
    for seed in 0..4 {
        let scratch = Scratch::new();
        let mut model = Model::default();
        let rng = &mut Rng::with_seed(seed);
        for _ in 0..50 {
            let session = rng.usize(..2);
            let verb = *pick(rng, &verbs);
            let word = rng.usize(1..5).to_string();
            let id = format!("s{session}");
            let ask = |command: &str| scratch.ask_with(command, json!({"session_id": id}));

            if rng.bool() {
                assert_eq!(ask(&format!("workgate {verb} {word}")), None);
            }
            let args = Vec::from_iter(verb.split(' ').chain([&*word, "--session", &id]));
            assert_eq!(
                scratch.run(&args, b"").code == 0,
                model.apply(session, verb, &word),
                "seed {seed}"
            );
            assert_eq!(
                ask("touch x").is_none(),
                model.active[session].is_some(),
                "seed {seed}"
            );

            let log: Value =
                serde_json::from_str(&scratch.run(&["log", "--json"], b"").out).unwrap();
            let works = log.as_array().unwrap().iter();
            assert_eq!(
                Vec::from_iter(works.map(|work| json!([work["title"], work["state"]]))),
                model.log(),
                "seed {seed}"
            );
        }
    }
}
