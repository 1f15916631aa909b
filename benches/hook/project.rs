//! A scratch home with a git project in it, gated by one build of workgate.

use serde_json::{Value, json};
use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const GIT_CONFIG: &str = "[user]\nname = Test\nemail = test@example.com\n[gc]\nauto = 0\n";

pub struct Project {
    pub home: tempfile::TempDir,
    pub root: PathBuf,
    pub workgate: PathBuf,
    calls: Cell<u64>,
}

pub struct Ran {
    /// Milliseconds from spawn to exit.
    pub time: f64,
    pub printed: String,
}

impl Ran {
    /// The time, if it printed this, which shows that the right thing was timed.
    #[track_caller]
    pub fn saying(self, expected: &str) -> f64 {
        assert!(self.printed.contains(expected), "{}", self.printed);
        self.time
    }
}

impl Project {
    /// With that many small files, committed.
    pub fn new(workgate: &Path, files: usize) -> Self {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join(".gitconfig"), GIT_CONFIG).unwrap();
        let project = Self {
            root: home.path().join("project"),
            home,
            workgate: workgate.into(),
            calls: Cell::new(0),
        };
        project.write(".gitignore", "/target\n*.log\n");
        project.fill("src", files, "first");
        // Git reads a file again and again if it is as new as the index.
        std::thread::sleep(Duration::from_millis(1100));
        project.run(&["git", "init", "-q"], "");
        project.commit();
        project.announce("idle", "SessionStart");
        project
    }

    pub fn with_program(self, workgate: &Path) -> Self {
        Self {
            workgate: workgate.into(),
            ..self
        }
    }

    /// Commits everything, and returns how long git took.
    pub fn commit(&self) -> f64 {
        self.run(&["git", "add", "-A"], "").time
            + self.run(&["git", "commit", "-qm", "All"], "").time
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Twenty to a folder, and each with contents of its own.
    pub fn fill(&self, folder: &str, files: usize, version: &str) {
        for number in 0..files {
            let text = format!(
                "// {version} {folder} {number}\n{}",
                "fn f() {}\n".repeat(30)
            );
            self.write(&file_name(folder, number), &text);
        }
    }

    pub fn run(&self, argv: &[&str], stdin: &str) -> Ran {
        let bin = self.workgate.with_file_name("");
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(argv[0]);
        command
            .args(&argv[1..])
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", self.home.path())
            .env("CLAUDE_PROJECT_DIR", &self.root)
            .env("PATH", path)
            .env("SHELL", "/bin/bash")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let began = Instant::now();
        let mut child = command.spawn().expect(argv[0]);
        // `/bin/true` exits without reading.
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let time = began.elapsed().as_secs_f64() * 1000.0;
        assert!(output.status.success(), "{argv:?} failed");
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        Ran { time, printed }
    }

    pub fn workgate(&self, args: &[&str]) -> Ran {
        self.run(&[&[self.workgate.to_str().unwrap()], args].concat(), "")
    }

    fn hook_words(&self) -> [&str; 3] {
        [self.workgate.to_str().unwrap(), "hook", "claude"]
    }

    pub fn hook(&self, payload: &Value) -> Ran {
        self.run(&self.hook_words(), &payload.to_string())
    }

    /// Through GNU time, since a child's own peak starts at that of the process that spawned it.
    pub fn peak_megabytes(&self, payload: &Value) -> f64 {
        let report = self.home.path().join("memory");
        let time = ["/usr/bin/time", "-f", "%M", "-o", report.to_str().unwrap()];
        self.run(
            &[&time[..], &self.hook_words()].concat(),
            &payload.to_string(),
        );
        let kilobytes = fs::read_to_string(report).unwrap();
        kilobytes.trim().parse::<f64>().unwrap() / 1000.0
    }

    pub fn announce(&self, session: &str, event: &str) -> Ran {
        self.hook(&json!({"session_id": session, "cwd": self.root, "hook_event_name": event}))
    }

    pub fn call(&self, session: &str, tool: &str, input: Value) -> Value {
        self.calls.set(self.calls.get() + 1);
        json!({
            "session_id": session, "cwd": self.root, "hook_event_name": "PreToolUse",
            "tool_name": tool, "tool_input": input, "tool_use_id": format!("c{}", self.calls.get()),
        })
    }

    pub fn bash(&self, session: &str, command: &str) -> Value {
        self.call(session, "Bash", json!({"command": command}))
    }

    /// Returns the time of both hooks of a call that does `act`, and that of the batch's end after them.
    pub fn perform_in_batch(&self, call: &Value, act: impl FnOnce()) -> (f64, f64) {
        let before = self.hook(call).saying("{}");
        act();
        let after = self.hook(&afterwards(call)).saying("{}");
        let batch = json!({
            "session_id": call["session_id"], "cwd": self.root, "hook_event_name": "PostToolBatch",
            "tool_calls": [{"tool_use_id": call["tool_use_id"]}],
        });
        (before + after, self.hook(&batch).saying("{}"))
    }

    /// Returns the time of both hooks alone.
    pub fn perform(&self, call: &Value, act: impl FnOnce()) -> f64 {
        self.perform_in_batch(call, act).0
    }

    /// The hook applies a line of work commands that has left no word of having run.
    pub fn declare(&self, session: &str, line: &str) -> f64 {
        self.perform(&self.bash(session, line), || ())
    }

    pub fn edit_in_batch(&self, session: &str, path: &str, text: &str) -> (f64, f64) {
        let call = self.call(session, "Edit", json!({"file_path": self.root.join(path)}));
        self.perform_in_batch(&call, || self.write(path, text))
    }

    pub fn edit(&self, session: &str, path: &str, text: &str) -> f64 {
        self.edit_in_batch(session, path, text).0
    }

    /// Gives each call's contents a difference.
    pub fn serial(&self) -> u64 {
        self.calls.get()
    }
}

pub fn file_name(folder: &str, number: usize) -> String {
    let (package, module) = (number / 500, number / 20);
    format!("{folder}/package-{package}/module-{module}/file-{number}.rs")
}

pub fn afterwards(call: &Value) -> Value {
    let mut payload = call.clone();
    payload["hook_event_name"] = "PostToolUse".into();
    payload
}
