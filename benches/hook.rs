//! Whole-process time and memory. Use `benches/run`.
//!
//! Each round runs `/bin/true`, workgate and every peer once, so that they all meet the same machine noise.

use serde_json::{Value, json};
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

struct Bench {
    workgate: String,
    peers: Vec<Vec<String>>,
    /// With workgate on it, as after an install.
    path: String,
    home: PathBuf,
    project: PathBuf,
}

impl Bench {
    fn project(&mut self, name: &str) {
        self.project = self.home.join(name);
        fs::create_dir_all(self.project.join(".git")).unwrap();
        fs::write(self.project.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
    }

    fn event(&self, event: &str, session: &str, tool: &str, input: Value) -> String {
        let payload = json!({"session_id": session, "cwd": self.project, "hook_event_name": event,
            "tool_name": tool, "tool_input": input, "tool_use_id": "call"});
        payload.to_string()
    }

    fn bash(&self, session: &str, command: &str) -> String {
        self.event("PreToolUse", session, "Bash", json!({"command": command}))
    }

    /// Milliseconds from spawn to exit, and what it printed.
    fn run(&self, argv: &[String], payload: &str) -> (f64, String) {
        let mut command = Command::new(&argv[0]);
        command
            .args(&argv[1..])
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home);
        command
            .env("CLAUDE_PROJECT_DIR", &self.project)
            .env("PATH", &self.path);
        let began = Instant::now();
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect(&argv[0]);
        // `/bin/true` exits without reading.
        child
            .stdin
            .take()
            .unwrap()
            .write_all(payload.as_bytes())
            .ok();
        let mut printed = String::new();
        child
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut printed)
            .unwrap();
        child.wait().unwrap();
        (began.elapsed().as_secs_f64() * 1000.0, printed)
    }

    fn hook(&self) -> Vec<String> {
        vec![self.workgate.clone(), "hook".into(), "claude".into()]
    }

    /// `before` is sent first, untimed. `expected` must be in the answer, so that the right path is being timed.
    fn time(&self, name: &str, rounds: usize, before: Option<&str>, payload: &str, expected: &str) {
        let prepare = || before.map(|payload| self.run(&self.hook(), payload));
        let programs = [
            vec![vec!["/bin/true".into()], self.hook()],
            self.peers.clone(),
        ]
        .concat();
        let mut times = vec![Vec::new(); programs.len()];
        for round in 0..rounds {
            prepare();
            // A slow peer leaves the caches cold for whatever runs next, so that falls to each program in turn.
            for index in (0..programs.len()).map(|index| {
                if index < 2 {
                    (index + round) % 2
                } else {
                    index
                }
            }) {
                if index < 2 || round % 10 == 0 {
                    let (time, printed) = self.run(&programs[index], payload);
                    assert!(
                        index != 1 || printed.contains(expected),
                        "{name}: {printed}"
                    );
                    times[index].push(time);
                }
            }
        }
        let medians: Vec<f64> = times
            .iter_mut()
            .map(|times| {
                let middle = times.len() / 2;
                *times.select_nth_unstable_by(middle, f64::total_cmp).1
            })
            .collect();
        prepare();
        let cells: String = medians[1..]
            .iter()
            .map(|time| format!(" {time:.2} ms ({:.1}×) |", time / medians[0]))
            .collect();
        println!(
            "| {name} | {:.2} ms | {} |{cells}",
            medians[0],
            self.peak_memory(payload)
        );
    }

    /// Through GNU time, since a child's own peak starts at that of the process that spawned it.
    fn peak_memory(&self, payload: &str) -> String {
        let report = self.home.join("memory");
        if !Path::new("/usr/bin/time").exists() {
            return "-".into();
        }
        let time = ["/usr/bin/time", "-f", "%M", "-o", report.to_str().unwrap()].map(String::from);
        self.run(&[&time[..], &self.hook()].concat(), payload);
        format!(
            "{:.1} MB",
            fs::read_to_string(report)
                .unwrap()
                .trim()
                .parse::<f64>()
                .unwrap()
                / 1000.0
        )
    }

    fn everyday_calls(&self, suffix: &str) {
        self.run(
            &self.hook(),
            &self.bash("working", "workgate start Benchmark --scope 'src/**'"),
        );
        for (name, session, command, expected) in [
            (
                "read",
                "idle",
                "git log --oneline | grep -i fix | head -5",
                "{}",
            ),
            ("opaque", "idle", "cargo test 2>&1 | tail -20", "{}"),
            ("refusal", "idle", "sed -i 's/a/b/' src/main.rs", "deny"),
            (
                "filed write",
                "working",
                "sed -i 's/a/b/' src/main.rs",
                "{}",
            ),
        ] {
            self.time(
                &format!("{name}{suffix}"),
                1000,
                None,
                &self.bash(session, command),
                expected,
            );
        }
    }
}

fn main() {
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let Some(workgate) = args.next() else {
        return println!("use benches/run");
    };
    let home = tempfile::tempdir().unwrap();
    let peers: Vec<Vec<String>> = args
        .map(|peer| shell_words::split(&peer).unwrap())
        .collect();
    let names: String = peers
        .iter()
        .map(|peer| format!(" {} |", peer[0].rsplit('/').next().unwrap()))
        .collect();
    println!(
        "| Call | /bin/true | Peak memory | workgate |{names}\n|{}",
        " --- |".repeat(4 + peers.len())
    );
    let path = format!(
        "{}:{}",
        Path::new(&workgate).with_file_name("").display(),
        std::env::var("PATH").unwrap()
    );
    let mut bench = Bench {
        workgate,
        peers,
        path,
        home: home.path().into(),
        project: PathBuf::new(),
    };

    bench.project("small");
    bench.everyday_calls("");
    bench.peers.clear();
    let python = bench.bash(
        "idle",
        "python3 -c 'import json; print(json.load(open(\"a.json\")))'",
    );
    bench.time("inline Python", 500, None, &python, "{}");
    let edit = |event| {
        bench.event(
            event,
            "working",
            "Edit",
            json!({"file_path": "src/main.rs"}),
        )
    };
    bench.time(
        "after an edit",
        500,
        Some(&edit("PreToolUse")),
        &edit("PostToolUse"),
        "{}",
    );
    for megabytes in [1, 10] {
        let text =
            "    let total = items.iter().map(\"price\").sum();\n".repeat(megabytes * 20_000);
        let write = bench.event(
            "PreToolUse",
            "idle",
            "Write",
            json!({"file_path": "big", "content": text}),
        );
        bench.time(
            &format!("{megabytes} MB Write"),
            60,
            None,
            &write,
            "write to big",
        );
        let heredoc = bench.bash("idle", &format!("cat > big <<'EOF'\n{text}EOF"));
        bench.time(
            &format!("{megabytes} MB heredoc"),
            60,
            None,
            &heredoc,
            "write to big",
        );
    }

    bench.project("busy");
    (0..10_000).for_each(|n| {
        drop(bench.run(
            &bench.hook(),
            &bench.bash(&format!("s{n}"), "workgate start Old && touch x"),
        ))
    });
    bench.everyday_calls(", 10,000 works and sessions");

    for files in [10_000, 100_000] {
        bench.project(&format!("files-{files}"));
        for n in 0..files {
            let folder = bench
                .project
                .join(format!("package-{}/module-{}", n / 500, n / 20));
            fs::create_dir_all(&folder)
                .and_then(|()| fs::write(folder.join(format!("file-{n}.rs")), ""))
                .unwrap();
        }
        fs::write(
            bench.project.join(".gitignore"),
            "/target\n*.log\nnode_modules/\n",
        )
        .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(50));
        let make = |event| bench.event(event, "idle", "Bash", json!({"command": "make"}));
        bench.time(
            &format!("check after a call, {files} files"),
            20,
            Some(&make("PreToolUse")),
            &make("PostToolUse"),
            "{}",
        );
        assert!(bench.project.join(".workgate/state/baselines").exists());
    }
}
