//! Plays a transcript against the real binary, and writes down what it prints.
//!
//! | A line | Is |
//! | --- | --- |
//! | `you$ LINE` | The person's command, which no hook sees |
//! | `claude> LINE`, `codex> LINE` | That agent's shell call, between its hooks |
//! | `claude> Edit FILE` | A file tool, which makes the next of the player's edits |
//! | `claude> (Stop)` | Any other event |
//!
//! All other lines are output, and are replaced by what is printed this time.

use crate::scratch::{refusal, told};
use crate::stage::{Call, Stage};
use regex_lite::Regex;
use serde_json::{Value, json};
use std::collections::{HashSet, VecDeque};
use std::path::Path;

/// Each agent's harness and session.
const AGENTS: [(&str, &str); 2] = [
    ("claude", "c6978068-3216-4ed7-a510-111ef06558a4"),
    ("codex", "019b6f41-52d0-7c13-9d4e-b27c30a1e5f8"),
];

/// What differs from run to run: times, commits' ids, and sizes on disk.
const CHANGING: &str = r"\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?|\b[0-9a-f]{10}\b|[\d.]+ [KM]iB";

pub struct Player {
    pub stage: Stage,
    /// Whether to leave out what an agent's commands print, unless they fail or commit.
    pub is_brief: bool,
    /// For each `Edit` that is yet to run, some text and what takes its place.
    pub edits: VecDeque<(&'static str, &'static str)>,
    started: HashSet<&'static str>,
}

impl Player {
    /// Returns a player in `~/shop`, a small committed project.
    pub fn new() -> Self {
        let mut stage = Stage::new();
        stage.enter("../shop");
        stage.write("README.md", "# Shop\n");
        stage.write("prices.csv", "tea,4\ncoffee,3\n");
        stage.write("server.py", "PORT = 80\n\n\ndef connect(database):\n    retries = 1\n    return database.open(retries)\n");
        stage.write("migrations/001.sql", "CREATE TABLE prices (name, price);\n");
        stage.write("export.sh", "sed 's/,/: /' prices.csv > prices.yaml\n");
        stage.write("tune.sh", "sed -i 's/retries = 1/retries = 5/' server.py\n");
        stage.write("reset.sh", "git checkout -q . && git clean -qf\n");
        stage.person("sh export.sh && git init -q && git add -A && git commit -qm Shop");
        Self {
            stage,
            is_brief: false,
            edits: VecDeque::new(),
            started: HashSet::new(),
        }
    }

    /// Returns the transcript's commands, each with what it printed.
    pub fn play(&mut self, transcript: &str) -> String {
        let mut played = String::new();
        let mut follows_gap = false;
        for line in transcript.lines() {
            if let Some(output) = self.run(line) {
                let gap = if follows_gap { "\n" } else { "" };
                played += &format!("{gap}{line}\n{output}");
            }
            follows_gap = line.is_empty();
        }
        played.replace(self.stage.home.to_str().unwrap(), "~")
    }

    /// Runs a line and returns its output, if it is a command.
    fn run(&mut self, line: &str) -> Option<String> {
        if let Some(command) = line.strip_prefix("you$ ") {
            let ran = self.stage.shell_in(None, &format!("exec 2>&1; {command}"));
            return Some(match ran.code {
                0 => ran.out,
                code => format!("{}[exit {code}]\n", ran.out),
            });
        }
        let (name, command) = line.split_once("> ")?;
        let (harness, session) = AGENTS.into_iter().find(|(harness, _)| *harness == name)?;
        self.stage.harness = harness;
        if self.started.insert(session) && command != "(SessionStart)" {
            self.stage.announce(session, "SessionStart", json!({}));
        }
        Some(match command.strip_prefix('(') {
            Some(event) => said_by(&self.stage.announce(
                session,
                event.trim_end_matches(')'),
                json!({}),
            )),
            None => self.call(session, command),
        })
    }

    fn call(&mut self, session: &str, command: &str) -> String {
        let edited = command.strip_prefix("Edit ");
        let payload = match edited {
            Some(path) => {
                let (old, new) = self.edits[0];
                self.stage
                    .saving(session, path, &self.stage.read(path).replace(old, new))
            }
            None => self.stage.line(session, command),
        };
        let before = self.stage.send(&payload);
        if refusal(&before).is_some() {
            return said_by(&before);
        }
        if edited.is_some() {
            self.edits.pop_front();
        }

        self.stage.tick();
        let call = Call::of(&self.stage, payload).run().finish();
        self.stage.tick();
        let is_routine = !call.has_failed && !command.starts_with("workgate commit");
        let output = if self.is_brief && is_routine {
            ""
        } else {
            &call.output
        };
        said_by(&before) + &as_lines([output.trim_end(), &call.told])
    }
}

/// Returns what a hook's answer says to the agent, and then to the person.
fn said_by(answer: &Value) -> String {
    let for_person = answer["systemMessage"]
        .as_str()
        .map(|text| format!("(to you) {text}"));
    as_lines([
        &refusal(answer).unwrap_or_default(),
        told(answer),
        &for_person.unwrap_or_default(),
    ])
}

fn as_lines<const N: usize>(texts: [&str; N]) -> String {
    texts
        .into_iter()
        .filter(|text| !text.is_empty())
        .map(|text| format!("{text}\n"))
        .collect()
}

/// Fails unless a file has this text, but for what differs from run to run. `UPDATE_EXPECT=1` rewrites it.
pub fn assert_file_has(file: &Path, text: &str) {
    let changing = Regex::new(CHANGING).unwrap();
    let saved = std::fs::read_to_string(file).unwrap();
    if changing.replace_all(&saved, "") != changing.replace_all(text, "") {
        expect_test::expect_file![file].assert_eq(text);
    }
}
