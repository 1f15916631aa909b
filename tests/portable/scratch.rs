//! A scratch home with an empty repository in it, whose path has a space.

use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

/// A temporary home folder with a project in it, removed on drop. Its methods take paths relative
/// to the project.
pub struct Scratch {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    /// The workgate binary that is run.
    pub program: PathBuf,
    /// The number of tool payloads made so far, which gives each its own id.
    calls: AtomicU32,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let home = Path::new(top.to_str().unwrap().trim_start_matches(r"\\?\")).join("home");
        let scratch = Self {
            _folder: folder,
            project: home.join("My project"),
            home,
            program: env!("CARGO_BIN_EXE_workgate").into(),
            calls: AtomicU32::new(0),
        };
        // Cargo names it from the machine that built it, with no drive under wine.
        let program = std::path::absolute(&scratch.program).unwrap();
        for folder in [".git/objects", ".git/refs", "../temp"] {
            fs::create_dir_all(scratch.project.join(folder)).unwrap();
        }
        scratch.write(".git/HEAD", "ref: refs/heads/main\n");
        Self { program, ..scratch }
    }

    /// Writes a file, and makes the folders that it needs.
    pub fn write(&self, path: &str, text: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// Runs workgate in the project with this input, and only the scratch home's environment.
    pub fn run(&self, args: &[&str], stdin: &str) -> Output {
        let mut command = Command::new(&self.program);
        command.args(args).current_dir(&self.project).env_clear();
        for name in ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"] {
            command.env(name, &self.home);
        }
        for name in ["TMPDIR", "TEMP", "TMP"] {
            command.env(name, self.home.join("temp"));
        }
        command.env("PATH", self.program.parent().unwrap());
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));

        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = piped.stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).ok();
        child.wait_with_output().unwrap()
    }

    /// Runs a workgate command, asserts that it succeeds, and returns what it prints.
    #[track_caller]
    pub fn workgate(&self, args: &[&str]) -> String {
        let output = self.run(args, "");
        assert!(output.status.success(), "{args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a workgate command with `--json`, and returns the parsed output.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.workgate(&[args, &["--json"]].concat())).unwrap()
    }

    /// Sends a payload to the hook, and returns its answer. The hook must exit 0, with no error.
    #[track_caller]
    pub fn hook(&self, payload: &Value) -> Value {
        let output = self.run(&["hook", "claude"], &payload.to_string());
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Returns the payload of a session's hook event.
    pub fn event(&self, session: &str, name: &str) -> Value {
        json!({"session_id": session, "cwd": self.project, "hook_event_name": name})
    }

    /// Returns the `PreToolUse` payload of a new call to a tool.
    pub fn call(&self, session: &str, tool: &str, input: Value) -> Value {
        let mut payload = self.event(session, "PreToolUse");
        let id = self.calls.fetch_add(1, Ordering::Relaxed);
        payload["tool_use_id"] = id.to_string().into();
        payload["tool_name"] = tool.into();
        payload["tool_input"] = input;
        payload
    }

    /// Returns the `PreToolUse` payload of a new call to the Bash tool.
    pub fn bash(&self, session: &str, command: &str) -> Value {
        self.call(session, "Bash", json!({"command": command}))
    }

    /// Returns the `PreToolUse` payload of a new call to the Write tool.
    pub fn saving(&self, session: &str, path: impl AsRef<Path>) -> Value {
        self.call(session, "Write", json!({"file_path": path.as_ref()}))
    }

    /// Returns the hook's refusal of a call, or an empty string if the call passes.
    #[track_caller]
    pub fn refusal(&self, call: &Value) -> String {
        let answer = self.hook(call);
        let reason = answer["hookSpecificOutput"]["permissionDecisionReason"].as_str();
        reason.unwrap_or_default().into()
    }

    /// Runs the hook before and after a call that does `act`, and asserts that it has nothing to
    /// say.
    #[track_caller]
    pub fn perform(&self, mut call: Value, act: impl FnOnce()) {
        assert_eq!(self.hook(&call), json!({}));
        act();
        call["hook_event_name"] = "PostToolUse".into();
        assert_eq!(self.hook(&call), json!({}));
    }

    /// Starts a session, and has the hook apply `workgate start ARGUMENTS` in it.
    #[track_caller]
    pub fn start(&self, session: &str, arguments: &str) {
        self.hook(&self.event(session, "SessionStart"));
        self.perform(
            self.bash(session, &format!("workgate start {arguments}")),
            || (),
        );
    }

    /// Writes a file with a whole call to the Write tool.
    #[track_caller]
    pub fn save(&self, session: &str, path: &str, text: &str) {
        let call = self.saving(session, self.project.join(path));
        self.perform(call, || self.write(path, text));
    }
}
