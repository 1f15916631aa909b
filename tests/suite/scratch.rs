//! A scratch home with a project in it, and ways to run workgate there.

use serde_json::{Value, json};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use tempfile::TempDir;

/// The path of the binary under test.
pub const WORKGATE: &str = env!("CARGO_BIN_EXE_workgate");

/// The path of the user's config file, relative to the home folder.
pub const USER_CONFIG: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/workgate/config.toml"
} else {
    ".config/workgate/config.toml"
};

/// Returns the folder where `.ci/exfat` has mounted a volume that ignores case and has no links, if
/// it has. Scratch homes then go there.
pub fn volume() -> Option<PathBuf> {
    std::env::var_os("SCRATCH_VOLUME").map(PathBuf::from)
}

/// Returns the full path of a file or folder under `fixtures/`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures")
        .join(path)
}

/// Returns the refusal of a write to `target` with no work open. It is always `Some`, so that it
/// compares with the result of [`refusal`].
pub fn no_work(target: &str) -> Option<String> {
    let remedy = "Run: workgate start \"<what you are about to do>\", then try again.";
    Some(format!(
        "No work is open, so this write to {target} did not run. {remedy}"
    ))
}

/// Returns the reason for which the hook's answer refuses a call, or `None` if the call passes.
pub fn refusal(answer: &Value) -> Option<String> {
    answer["hookSpecificOutput"]["permissionDecisionReason"]
        .as_str()
        .map(String::from)
}

/// Returns the text that the hook's answer adds to the agent's context, which may be empty.
pub fn told(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
}

/// Returns a JSON object with the top-level `fields` added to it or replaced.
pub fn with(mut payload: Value, fields: Value) -> Value {
    payload
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    payload
}

/// The result of a process that has ended.
#[derive(Debug, PartialEq)]
pub struct Ran {
    /// The exit status, or -1 if a signal ended the process.
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Runs a command to its end with this input, and returns its status and output.
pub fn finish(mut command: Command, stdin: &[u8]) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The program may well exit without reading it all.
    child.stdin.take().unwrap().write_all(stdin).ok();
    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8_lossy(&output.stdout).into_owned(),
        err: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A temporary home folder with an empty git repository in it, removed on drop.
///
/// Its methods take paths relative to the project, and act as session `s1` where they need one.
pub struct Scratch {
    _folders: (TempDir, Option<TempDir>),
    pub home: PathBuf,
    /// The folder in which commands run, at first `~/project`.
    pub project: PathBuf,
    /// The folder that commands get as `TMPDIR`, outside the home.
    pub temp: PathBuf,
    /// The number of tool payloads made so far, which gives each its own id.
    calls: AtomicU32,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let on_volume = volume().map(|volume| tempfile::tempdir_in(volume).unwrap());
        let home = on_volume.as_ref().map_or(&*top, TempDir::path).join("home");
        let temp = top.join("temp");
        let scratch = Self {
            project: home.join("project"),
            home,
            temp,
            _folders: (folder, on_volume),
            calls: AtomicU32::new(0),
        };

        for folder in [
            &scratch.temp,
            &scratch.home.join("bin"),
            &scratch.project.join("src"),
        ] {
            fs::create_dir_all(folder).unwrap();
        }

        if volume().is_some() {
            let wrapper = format!("#!/bin/sh\nexec '{WORKGATE}' \"$@\"\n");
            scratch.write("../bin/workgate", wrapper);
        } else {
            std::os::unix::fs::symlink(WORKGATE, scratch.home.join("bin/workgate")).unwrap();
        }

        scratch.write(
            "../.gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
        );
        scratch.sh("git init -q --template=");
        scratch
    }

    /// Returns a new scratch project with this text as its `.workgate/config.toml`.
    pub fn with_config(config: &str) -> Self {
        let scratch = Self::new();
        scratch.write(".workgate/config.toml", config);
        scratch
    }

    /// Writes a file, and makes the folders that it needs.
    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    /// Runs statements on the project's database.
    #[track_caller]
    pub fn sql(&self, statements: &str) {
        self.database().execute_batch(statements).unwrap();
    }

    /// Returns the number that a query gives.
    #[track_caller]
    pub fn count(&self, query: &str) -> i64 {
        self.database()
            .query_row(query, [], |row| row.get(0))
            .unwrap()
    }

    fn database(&self) -> rusqlite::Connection {
        let path = self.project.join(".git/workgate/timeline.db");
        assert!(path.exists(), "there is no database");
        rusqlite::Connection::open(path).unwrap()
    }

    /// Moves all that is on record `days` into the past.
    pub fn age_record(&self, days: i64) {
        let nanoseconds = days * 86_400 * 1_000_000_000;
        for table in ["events", "steps", "listed"] {
            self.sql(&format!("UPDATE {table} SET at = at - {nanoseconds}"));
        }
        self.sql(&format!(
            "UPDATE works SET touched = touched - {nanoseconds}"
        ));

        self.sh(r#"for file in .git/workgate/sessions/*.json; do
            sed 's/"work_touched":"[^"]*",//' "$file" > ~/aged && cat ~/aged > "$file"; done"#);

        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days);
        let then = then.strftime("%Y%m%d%H%M");
        self.sh(&format!(
            "find .git/workgate -type f -exec touch -t {then} {{}} +"
        ));
    }

    /// Asserts that each change on the timeline begins where the file's last one ended.
    #[track_caller]
    pub fn assert_no_gaps(&self) {
        let gaps = "SELECT count(*) FROM (
            SELECT before, lag(after, 1, before) OVER (PARTITION BY path, checkout ORDER BY step) AS last
            FROM changes) WHERE before != last";
        assert_eq!(self.count(gaps), 0, "the timeline has gaps");
    }

    /// Returns a command that runs in the project, with only the scratch home's environment.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(&self.project)
            .env("HOME", &self.home)
            .env("TMPDIR", &self.temp)
            .env("SHELL", "/bin/bash")
            .env("TZ", "UTC");
        command.env("PATH", format!("{}/bin:/usr/bin:/bin", self.home.display()));
        command
    }

    /// Runs a line as the agent's shell would, in session `s1`.
    pub fn shell(&self, line: &str) -> Ran {
        let mut bash = self.command("bash");
        bash.args(["-c", line]).env("CLAUDE_CODE_SESSION_ID", "s1");
        finish(bash, b"")
    }

    /// Runs a line in session `s1`, asserts that it succeeds, and returns its standard output.
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        let ran = self.shell(line);
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
        ran.out
    }

    /// Runs a line on a terminal, in no session, and returns what the person sees. It must succeed.
    #[track_caller]
    pub fn on_terminal(&self, line: &str) -> String {
        let line = shell_words::quote(line);
        let script = if cfg!(target_os = "linux") {
            format!("script -qec {line} /dev/null")
        } else {
            format!("script -q /dev/null sh -c {line}")
        };
        let shown = self.sh(&format!(
            "unset CLAUDE_CODE_SESSION_ID; TERM=xterm {script}"
        ));
        // BSD's `script` echoes the end of its input.
        shown.replace("^D\x08\x08", "")
    }

    /// Runs `workgate ARGS --json` in session `s1`, and returns the parsed output.
    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.sh(&format!("workgate {args} --json"))).unwrap()
    }

    /// Runs workgate with these arguments and this input, with no shell and no session.
    pub fn run(&self, args: &[&str], stdin: &[u8]) -> Ran {
        let mut workgate = self.command(WORKGATE);
        workgate.args(args);
        finish(workgate, stdin)
    }

    /// Returns the payload of a hook event in session `s1`.
    pub fn event(&self, name: &str) -> Value {
        json!({"session_id": "s1", "cwd": self.project, "hook_event_name": name})
    }

    /// Returns the `PreToolUse` payload of a new call to a tool.
    pub fn tool(&self, name: &str, input: Value) -> Value {
        let id = format!("call-{}", self.calls.fetch_add(1, Ordering::Relaxed));
        with(
            self.event("PreToolUse"),
            json!({"tool_name": name, "tool_input": input, "tool_use_id": id}),
        )
    }

    /// Returns the `PreToolUse` payload of a new call to the Bash tool.
    pub fn bash(&self, command: &str) -> Value {
        self.tool("Bash", json!({"command": command}))
    }

    /// Returns the `PreToolUse` payload of a new call to the PowerShell tool.
    pub fn powershell(&self, command: &str) -> Value {
        self.tool("PowerShell", json!({"command": command}))
    }

    /// Sends a payload to the hook, and returns its answer. The hook must exit 0, with no error.
    #[track_caller]
    pub fn hook(&self, payload: &Value) -> Value {
        let ran = self.run(&["hook"], payload.to_string().as_bytes());
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{ran:?}");
        serde_json::from_str(&ran.out).unwrap()
    }

    /// Returns the hook's refusal of a Bash command, if any. The command is not run.
    #[track_caller]
    pub fn ask(&self, command: &str) -> Option<String> {
        refusal(&self.hook(&self.bash(command)))
    }

    /// Returns the hook's refusal, if any, of a Bash command whose payload also has `fields`.
    #[track_caller]
    pub fn ask_with(&self, command: &str, fields: Value) -> Option<String> {
        refusal(&self.hook(&with(self.bash(command), fields)))
    }

    /// Makes a whole shell call as a harness does, and returns the hook's answer after it. The hook
    /// must let the call through, but its command may fail.
    #[track_caller]
    pub fn perform(&self, payload: &Value) -> Value {
        assert_eq!(refusal(&self.hook(payload)), None);
        self.tick();
        self.shell(payload["tool_input"]["command"].as_str().unwrap());
        self.after(payload)
    }

    /// Sends the `PostToolUse` event of a call, and returns the hook's answer.
    #[track_caller]
    pub fn after(&self, payload: &Value) -> Value {
        let answer = self.hook(&with(
            payload.clone(),
            json!({"hook_event_name": "PostToolUse"}),
        ));
        self.tick();
        answer
    }

    /// Waits for the clock that stamps files, which on some kernels moves only every few
    /// milliseconds.
    pub fn tick(&self) {
        std::thread::sleep(std::time::Duration::from_millis(12));
    }
}
