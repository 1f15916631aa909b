//! A scratch home with an empty repository in it, whose path has a space.

use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub program: PathBuf,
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

    pub fn write(&self, path: &str, text: &str) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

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

    /// What a command prints. It must succeed.
    #[track_caller]
    pub fn workgate(&self, args: &[&str]) -> String {
        let output = self.run(args, "");
        assert!(output.status.success(), "{args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.workgate(&[args, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn hook(&self, payload: &Value) -> Value {
        let output = self.run(&["hook", "claude"], &payload.to_string());
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn event(&self, session: &str, name: &str) -> Value {
        json!({"session_id": session, "cwd": self.project, "hook_event_name": name})
    }

    pub fn call(&self, session: &str, tool: &str, input: Value) -> Value {
        let mut payload = self.event(session, "PreToolUse");
        payload["tool_use_id"] = self
            .calls
            .fetch_add(1, Ordering::Relaxed)
            .to_string()
            .into();
        payload["tool_name"] = tool.into();
        payload["tool_input"] = input;
        payload
    }

    pub fn bash(&self, session: &str, command: &str) -> Value {
        self.call(session, "Bash", json!({"command": command}))
    }

    pub fn saving(&self, session: &str, path: impl AsRef<Path>) -> Value {
        self.call(session, "Write", json!({"file_path": path.as_ref()}))
    }

    /// Empty if the call passes.
    #[track_caller]
    pub fn refusal(&self, call: &Value) -> String {
        let answer = self.hook(call);
        let reason = answer["hookSpecificOutput"]["permissionDecisionReason"].as_str();
        reason.unwrap_or_default().into()
    }

    /// Both hooks of a call that does `act`. They must have nothing to say.
    #[track_caller]
    pub fn perform(&self, mut call: Value, act: impl FnOnce()) {
        assert_eq!(self.hook(&call), json!({}));
        act();
        call["hook_event_name"] = "PostToolUse".into();
        assert_eq!(self.hook(&call), json!({}));
    }

    #[track_caller]
    pub fn start(&self, session: &str, arguments: &str) {
        self.hook(&self.event(session, "SessionStart"));
        self.perform(
            self.bash(session, &format!("workgate start {arguments}")),
            || (),
        );
    }

    #[track_caller]
    pub fn save(&self, session: &str, path: &str, text: &str) {
        let call = self.saving(session, self.project.join(path));
        self.perform(call, || self.write(path, text));
    }
}
