//! A committed project in which several sessions and a person act, and their calls can overlap.

mod call;

pub use call::Call;

use crate::scratch::{Ran, Scratch, WORKGATE, finish, refusal, told, with};
use serde_json::{Map, Value, json};
use std::fs;
use std::io::Write;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

const GIT_CONFIG: &str = "[safe]\ndirectory = *\n[gc]\nauto = 0\n[maintenance]\nauto = false\n\
    [protocol \"file\"]\nallow = always\n";
/// A `sed` whose `-i` works alike with GNU's and BSD's, which agree only when they make backups.
const SED: &str = r#"export POSIXLY_CORRECT=1
[ "$1" = -i ] || exec /usr/bin/sed "$@"
shift && /usr/bin/sed -i.backup "$@" || exit
for word; do if [ -f "$word.backup" ]; then rm "$word.backup"; fi; done"#;
/// The group that every `user` is in.
pub const TEAM: u32 = 4321;

/// A scratch project with one commit: `a.txt`, `b.txt` and `src/c.txt`, each with the numbers 1 to
/// 30 as lines.
///
/// Three programs that the hook cannot see into are on PATH: `gen FILE...` adds a line to each
/// file, `check [STATUS]` writes nothing, and `opaque LINE` runs any line.
pub struct Stage {
    scratch: Scratch,
    /// The id of the user who runs the hooks and commands, if not the user who runs the tests.
    pub user: Option<u32>,
    /// The harness whose hook the calls go to.
    pub harness: &'static str,
}

impl Deref for Stage {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Stage {
    pub fn new() -> Self {
        let stage = Self {
            scratch: Scratch::new(),
            user: None,
            harness: "claude",
        };
        stage.write("../.gitconfig", stage.read("../.gitconfig") + GIT_CONFIG);
        stage.program("gen", r#"for file; do echo "made by $$" >> "$file"; done"#);
        stage.program("check", r#"exit "${1:-0}""#);
        stage.program("opaque", r#"eval "$1""#);
        stage.program("sed", SED);
        stage.repository(".", "");
        stage
    }

    /// Returns a stage on which the person has run `setup`, and session `A` has opened work `w`.
    pub fn working(setup: &str) -> Self {
        let stage = Self::new();
        stage.person(setup);
        stage.start("A", "w");
        stage
    }

    /// Makes a repository in `folder` with the three usual files committed. `options` go to `git
    /// init`.
    pub fn repository(&self, folder: &str, options: &str) {
        self.person(&format!(
            "mkdir -p {folder}/src && cd {folder} && git init -q --template= {options} \
             && seq 30 | tee a.txt b.txt src/c.txt && git add -A && git commit -qm first"
        ));
    }

    /// Makes `folder` the one in which sessions and commands start, and creates it if need be.
    pub fn enter(&mut self, folder: &str) {
        let folder = match folder.strip_prefix("../") {
            // The project may have been moved away.
            Some(beside) => self.project.with_file_name(beside),
            None => self.project.join(folder),
        };
        fs::create_dir_all(&folder).unwrap();
        self.scratch.project = folder.canonicalize().unwrap();
    }

    /// Puts a shell script with this name and body on PATH.
    pub fn program(&self, name: &str, body: &str) {
        // A file that this process writes could be open in another test's fork, and so not run.
        let mut shell = self.command("sh");
        shell.args(["-c", r#"cat > "$0" && chmod 755 "$0""#]);
        shell.arg(self.home.join("bin").join(name));
        let ran = finish(shell, format!("#!/bin/sh\n{body}\n").as_bytes());
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    /// Lets other users in, with a copy of workgate that they can reach.
    pub fn open_to_others(&self) {
        let top = self.home.parent().unwrap();
        fs::set_permissions(top, fs::Permissions::from_mode(0o755)).unwrap();
        self.person(&format!(
            "chmod 1777 $TMPDIR && rm ~/bin/workgate && cp '{WORKGATE}' ~/bin/"
        ));
    }

    /// Switches to an ordinary user if the tests run as root. Root can write anything, so a test of
    /// what cannot be written needs this.
    pub fn become_an_ordinary_user(&mut self) {
        if self.person("id -u") == "0\n" {
            self.open_to_others();
            self.person(&format!("chown -R 1234:{TEAM} ~"));
            self.user = Some(1234);
        }
    }

    fn as_user(&self, program: &str) -> Command {
        let mut command = self.command(program);
        if let Some(user) = self.user {
            command.uid(user).gid(TEAM);
        }
        command
    }

    /// Runs a line in bash, unseen by any hook, in a session or else as the person.
    pub fn shell_in(&self, session: Option<&str>, line: &str) -> Ran {
        let mut bash = self.as_user("bash");
        bash.args(["-c", line]);
        bash.envs(session.map(|id| ("CLAUDE_CODE_SESSION_ID", id)));
        finish(bash, b"")
    }

    /// Runs a line as the person, unseen by any hook, and returns its output. It must succeed.
    #[track_caller]
    pub fn person(&self, line: &str) -> String {
        let ran = self.shell_in(None, line);
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
        ran.out
    }

    /// Returns the command that runs the hook of the stage's harness.
    pub fn hook_command(&self) -> Command {
        let mut hook = self.as_user("workgate");
        hook.args(["hook", self.harness]);
        hook.env("CLAUDE_PROJECT_DIR", &self.project);
        hook
    }

    /// Sends a payload to the hook, and returns its answer. The hook must exit 0, with no error.
    #[track_caller]
    pub fn send(&self, payload: &Value) -> Value {
        let ran = finish(self.hook_command(), payload.to_string().as_bytes());
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{ran:?}");
        serde_json::from_str(&ran.out).unwrap()
    }

    /// Sends a session's event, such as `SessionStart`, with extra `fields`, and returns the
    /// answer.
    #[track_caller]
    pub fn announce(&self, session: &str, event: &str, fields: Value) -> Value {
        let event = with(self.event(event), json!({"session_id": session}));
        self.send(&with(event, fields))
    }

    /// Starts a session, and opens work in it. `title` is shell text, so it may hold options.
    #[track_caller]
    pub fn start(&self, session: &str, title: &str) {
        self.announce(session, "SessionStart", json!({"source": "startup"}));
        self.call(session, &format!("workgate start {title}"));
    }

    /// Returns the `PreToolUse` payload of a session's shell call.
    pub fn line(&self, session: &str, line: &str) -> Value {
        with(self.bash(line), json!({"session_id": session}))
    }

    /// Returns the `PreToolUse` payload of a session's call to the Write tool.
    pub fn saving(&self, session: &str, path: &str, text: &str) -> Value {
        let input = json!({"file_path": self.project.join(path), "content": text});
        with(self.tool("Write", input), json!({"session_id": session}))
    }

    /// Sends a call's payload, asserts that the hook lets it through, and returns the call, which
    /// has yet to run.
    #[track_caller]
    pub fn begin(&self, payload: Value) -> Call<'_> {
        let answer = self.send(&payload);
        assert_eq!(refusal(&answer), None, "{payload}");
        let mut call = Call::of(self, payload);
        call.told = told(&answer).into();
        call
    }

    /// Sends a call's payload, and says whether the hook refuses it. The call is not run.
    #[track_caller]
    pub fn is_refused(&self, payload: Value) -> bool {
        refusal(&self.send(&payload)).is_some()
    }

    /// Returns the hook's refusal of a session's line, and panics if there is none.
    #[track_caller]
    pub fn refusal(&self, session: &str, line: &str) -> String {
        refusal(&self.send(&self.line(session, line))).expect(line)
    }

    /// Makes a whole shell call, whose line may fail, and returns the finished call.
    #[track_caller]
    pub fn attempt(&self, session: &str, line: &str) -> Call<'_> {
        self.begin(self.line(session, line)).run().finish()
    }

    /// Makes a call that is refused once for what it destroys, then repeats it so that it runs.
    /// Returns the refusal.
    #[track_caller]
    pub fn insist(&self, session: &str, line: &str) -> String {
        let refusal = self.refusal(session, line);
        self.call(session, line);
        refusal
    }

    /// Makes a whole shell call, which must succeed, and returns what the hook told the agent.
    #[track_caller]
    pub fn call(&self, session: &str, line: &str) -> String {
        let call = self.attempt(session, line);
        assert!(!call.has_failed, "{line}: {}", call.output);
        call.told
    }

    /// Writes a file with a whole call to the Write tool.
    #[track_caller]
    pub fn save(&self, session: &str, path: &str, text: &str) {
        self.begin(self.saving(session, path, text)).run().finish();
    }

    /// Replaces the first line that reads `old`, with a whole call to the Write tool. Returns what
    /// the hook told the agent.
    #[track_caller]
    pub fn edit(&self, session: &str, path: &str, old: &str, new: &str) -> String {
        let text = replaced(&self.read(path), &[(old, new)]);
        let call = self.begin(self.saving(session, path, &text));
        call.run().finish().told
    }

    /// Returns a stage on which works 1 and 2, `top` in session `A` and `bottom` in `B`, have taken
    /// turns on `a.txt`. Work 1 has changed lines 2 and 4, and work 2 line 7.
    pub fn sharing_a_file() -> Self {
        let stage = Self::new();
        stage.start("A", "top");
        stage.start("B", "bottom");
        stage.edit("A", "a.txt", "2", "two");
        stage.edit("B", "a.txt", "7", "seven");
        stage.edit("A", "a.txt", "4", "four");
        stage
    }

    /// Starts and ends a work that runs `script` where the hook cannot see into it. The work has a
    /// session of its own, whose id is the title.
    #[track_caller]
    pub fn work(&self, title: &str, script: &str) {
        self.start(title, title);
        self.call(
            title,
            &format!("opaque {} && workgate end", shell_words::quote(script)),
        );
    }

    /// Returns the added and removed lines that `workgate diff ARGUMENTS` prints.
    pub fn changed_lines(&self, arguments: &str) -> Vec<String> {
        let diff = self.person(&format!("workgate diff {arguments}"));
        let lines = diff.lines().filter(|line| line.starts_with(['+', '-']));
        let changed = lines.filter(|line| !line.starts_with("+++") && !line.starts_with("---"));
        changed.map(String::from).collect()
    }

    /// Returns a stage on which work 1 has had three requests that each changed `a.txt` and made a
    /// file, and then a question that changed nothing.
    pub fn with_three_requests() -> Self {
        let stage = Self::working("");
        for (old, new) in [("2", "first"), ("20", "second"), ("second", "third")] {
            stage.announce("A", "UserPromptSubmit", json!({"prompt": new}));
            stage.edit("A", "a.txt", old, new);
            stage.call("A", &format!("gen {new}"));
        }
        stage.announce(
            "A",
            "UserPromptSubmit",
            json!({"prompt": "only a question"}),
        );
        stage
    }

    /// Writes the transcript that the payloads of [`Self::in_turn`] name.
    pub fn log(&self, lines: &[Value]) {
        self.write(
            "../transcript.jsonl",
            String::from_iter(lines.iter().map(|line| format!("{line}\n"))),
        );
    }

    /// Returns the payload of a shell call of session `A`, in a turn that has an id and a
    /// transcript.
    pub fn in_turn(&self, line: &str) -> Value {
        let transcript = self.project.join("../transcript.jsonl");
        with(
            self.line("A", line),
            json!({"prompt_id": "p1", "transcript_path": transcript}),
        )
    }

    /// Returns the contents of a file in HEAD.
    pub fn committed(&self, path: &str) -> String {
        self.person(&format!("git show HEAD:{path}"))
    }

    /// Installs a shell script as the git hook `name`.
    pub fn git_hook(&self, name: &str, body: &str) {
        self.program(name, body);
        self.person(&format!(
            "mkdir -p .git/hooks && mv ~/bin/{name} .git/hooks/"
        ));
    }

    /// Returns a stage on which work 1 has made every kind of change that git knows.
    pub fn with_every_kind_of_change() -> Self {
        let stage = Self::working(
            r"printf '\0old' > old.bin; ln -s a.txt link; ln -s a.txt was-link; seq 5 > was-file
              : > empty; printf 'no end' > open; mkdir was-folder; seq 6 > was-folder/f; seq 7 > to-folder
              git add -A && git commit -qm more",
        );
        stage.program(
            "upheaval",
            r#"set -e; seq 9999 | gzip > new.bin; printf '\0new' > old.bin; chmod +x a.txt; rm empty
               mkdir -p deep/er; mv b.txt deep/er/moved.txt; ln -sf open link; echo ' now' >> open
               rm was-link was-file; echo file > was-link; ln -s nowhere was-file; : > new-empty
               rm -r was-folder to-folder; echo x > was-folder; mkdir to-folder; echo y > to-folder/f
               sed -i '1d;9s/$/x/;30d' src/c.txt
               for name in 'a b' 'é "q"' -dash 'st*r' "$(printf 'new\nline')"; do printf -- "-- $name" > "./$name"; done
               [ "$(uname)" = Darwin ] || echo 'a Mac takes only UTF-8 names' > "$(printf 'x\377')""#,
        );
        stage.call("A", "upheaval");
        stage
    }

    /// Returns the hash of the working tree, as git would commit it.
    pub fn tree(&self) -> String {
        self.person("export GIT_INDEX_FILE=$(mktemp -u); git add -A && git write-tree")
    }

    /// Returns a text that changes whenever HEAD, the index or a working file does.
    pub fn checkout_state(&self) -> String {
        self.person("git status --porcelain=v2 --branch") + &self.tree()
    }

    /// Returns every work, as `workgate log --json` lists them.
    #[track_caller]
    pub fn works(&self) -> Vec<Value> {
        serde_json::from_str(&self.person("workgate log --json")).unwrap()
    }

    /// Returns an object that maps each work's title to one of its fields.
    #[track_caller]
    pub fn each(&self, field: &str) -> Value {
        let mut by_title = Map::new();
        for work in self.works() {
            by_title.insert(work["title"].as_str().unwrap().into(), work[field].clone());
        }
        by_title.into()
    }

    /// Returns `[number, files]` for each work that `workgate status` lists as uncommitted.
    pub fn uncommitted(&self) -> Value {
        let status: Value = serde_json::from_str(&self.person("workgate status --json")).unwrap();
        let rows = status["uncommitted"].as_array().unwrap().iter();
        rows.map(|row| json!([row["work"], row["files"]])).collect()
    }

    /// Asserts that the works, by title, have just these files, and no uncertain ones.
    #[track_caller]
    pub fn assert_files(&self, expected: Value) {
        assert_eq!(self.each("files"), expected);
        let uncertain = self.each("uncertain");
        let mut lists = uncertain.as_object().unwrap().values();
        assert!(
            lists.all(|list| *list == json!([])),
            "uncertain: {uncertain}"
        );
    }

    /// Returns the folder that holds the project's state.
    pub fn state(&self) -> PathBuf {
        self.project.join(".git/workgate")
    }

    /// Returns the permissions of each stored copy that contains `text`. The text must be in a
    /// small file, as a large one's copy may be compressed against another.
    pub fn copies_of(&self, text: &str) -> Vec<String> {
        let copies = self.shell_in(None, "find .git/workgate -type f").out;
        let mut permissions = Vec::new();
        for path in copies.lines() {
            let stored = fs::read(self.project.join(path)).unwrap();
            let contents = zstd::decode_all(&stored[..]).unwrap_or(stored);
            if String::from_utf8_lossy(&contents).contains(text) {
                permissions.push(self.permissions(path));
            }
        }
        permissions
    }

    /// Returns the disk space that the stored copies take, in KiB.
    pub fn stored_kilobytes(&self) -> u64 {
        let said = self.person("du -sk .git/workgate/contents");
        said.split_whitespace().next().unwrap().parse().unwrap()
    }

    /// Returns a file's permission bits in octal, such as `644`.
    pub fn permissions(&self, path: &str) -> String {
        let found = self.project.join(path).metadata().unwrap();
        format!("{:o}", found.permissions().mode() & 0o777)
    }

    /// Waits until a file that was just written is clearly older than the next call.
    pub fn let_files_age(&self) {
        std::thread::sleep(Duration::from_millis(40));
    }
}

/// Returns the text that each file of a stage begins with, after replacing each `(old, new)` line.
pub fn numbers(changes: &[(&str, &str)]) -> String {
    let lines = (1..=30).map(|number| format!("{number}\n"));
    replaced(&lines.collect::<String>(), changes)
}

/// Returns `text` with the first line that reads `old` replaced, for each `(old, new)` in turn.
#[track_caller]
fn replaced(text: &str, changes: &[(&str, &str)]) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    for (old, new) in changes {
        let at = lines.iter().position(|line| line == old).unwrap();
        lines[at] = new;
    }
    lines.join("\n") + "\n"
}

/// Starts the hook on a payload, and kills it once the time `after` has passed.
pub fn kill_hook(stage: &Stage, payload: &Value, after: Duration) {
    let mut hook = stage.hook_command();
    hook.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = hook.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(payload.to_string().as_bytes()).unwrap();
    drop(stdin);

    std::thread::sleep(after);
    child.kill().unwrap();
    child.wait().unwrap();
}

/// Returns `actual` with only the fields that `expected` has, since the JSON may gain others.
pub fn cut_like(actual: &Value, expected: &Value) -> Value {
    match (actual, expected) {
        (Value::Object(_), Value::Object(wanted)) => {
            let mut fields = Map::new();
            for (key, like) in wanted {
                fields.insert(key.clone(), cut_like(&actual[key], like));
            }
            fields.into()
        }
        (Value::Array(items), Value::Array(_)) => {
            let items = items.iter().enumerate();
            items
                .map(|(at, item)| cut_like(item, &expected[at]))
                .collect()
        }
        _ => actual.clone(),
    }
}
