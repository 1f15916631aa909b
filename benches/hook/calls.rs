//! Single calls in a small project, beside the released build.

use crate::Programs;
use crate::project::Project;
use crate::timing::{Trial, heading, medians, ms, ms_beside, row};
use serde_json::{Value, json};

const READ: &str = "git log --oneline | grep -i fix | head -5";
const WRITE: &str = "sed -i 's/a/b/' src/main.rs";
const PYTHON: &str = r#"python3 -c 'import json; print(json.load(open("a.json")))'"#;

struct Pair {
    ours: Project,
    released: Project,
}

pub fn run(programs: &Programs) {
    let pair = Pair {
        ours: Project::new(&programs.workgate, 100),
        released: Project::new(&programs.released, 100),
    };
    heading(&["Call", "/bin/true", "Released", "workgate", "Peak memory"]);
    // A refusal offers unfinished work, and so has to read the journal.
    for project in [&pair.ours, &pair.released] {
        project.declare("earlier", "workgate start Earlier && workgate park");
    }
    pair.one_hook("read", 1000, "{}", |project| project.bash("idle", READ));
    pair.one_hook("refusal", 1000, "resume 1", |project| {
        project.bash("idle", WRITE)
    });
    pair.one_hook("inline Python", 500, "{}", |project| {
        project.bash("idle", PYTHON)
    });
    pair.idle_hook();
    pair.edits();
    pair.harmless_writes();
    for megabytes in [1, 10] {
        let line = "    let total = items.iter().map(\"price\").sum();\n";
        let text = line.repeat(megabytes * 20_000);
        let input = json!({"file_path": "big", "content": text});
        let write = |project: &Project| project.call("idle", "Write", input.clone());
        pair.one_hook(&format!("{megabytes} MB Write"), 40, "to big", write);
        let heredoc =
            |project: &Project| project.bash("idle", &format!("cat > big <<'EOF'\n{text}EOF"));
        pair.one_hook(&format!("{megabytes} MB heredoc"), 40, "to big", heredoc);
    }
    println!();
    loops(&pair.ours);
    if !programs.peers.is_empty() {
        println!();
        peers(&pair.ours, &programs.peers);
    }
}

impl Pair {
    fn one_hook(&self, name: &str, rounds: usize, answer: &str, call: impl Fn(&Project) -> Value) {
        let memory = self.ours.peak_megabytes(&call(&self.ours));
        let trial = |project: &Project| project.hook(&call(project)).saying(answer);
        self.compare(name, rounds, &format!("{memory:.1} MB"), trial);
    }

    /// The released build has no such hook, so its read stands beside it.
    fn idle_hook(&self) {
        let released = || {
            self.released
                .hook(&self.released.bash("idle", READ))
                .saying("{}")
        };
        let ours = || self.ours.announce("idle", "PostToolBatch").saying("{}");
        self.row(
            "a hook with nothing to do, beside a read",
            1000,
            "",
            &released,
            &ours,
        );
    }

    /// Calls that the guard must not slow, as they discard nothing.
    fn harmless_writes(&self) {
        self.compare(
            "both hooks of `rm` and `>` on own files",
            500,
            "",
            |project| {
                project.edit(
                    "working",
                    "src/old.tmp",
                    &format!("old {}", project.serial()),
                );
                project.perform(
                    &project.bash("working", "rm src/old.tmp && date > src/out.txt"),
                    || {
                        std::fs::remove_file(project.root.join("src/old.tmp")).unwrap();
                        project.write("src/out.txt", &project.serial().to_string());
                    },
                )
            },
        );
    }

    fn edits(&self) {
        for project in [&self.ours, &self.released] {
            project.declare("working", "workgate start Benchmark --scope 'src/**'");
        }
        let lines = "let total = price * count;\n".repeat(380);
        let edit = |project: &Project| {
            let text = format!("// {}\n{lines}", project.serial());
            project.edit_in_batch("working", "src/main.rs", &text)
        };
        self.compare("both hooks of an edit to 10 KB", 500, "", |project| {
            edit(project).0
        });
        let with_batch = || {
            let (both, batch) = edit(&self.ours);
            both + batch
        };
        self.row(
            "the same with the batch's end, a third hook",
            500,
            "",
            &|| edit(&self.released).0,
            &with_batch,
        );
        let shown = self.ours.workgate(&["show", "2"]);
        shown.saying("src/main.rs");
    }

    fn compare(&self, name: &str, rounds: usize, memory: &str, trial: impl Fn(&Project) -> f64) {
        self.row(name, rounds, memory, &|| trial(&self.released), &|| {
            trial(&self.ours)
        });
    }

    fn row(&self, name: &str, rounds: usize, memory: &str, released: Trial, ours: Trial) {
        let nothing = || self.ours.run(&["/bin/true"], "").time;
        let [nothing, released, ours] = medians(rounds, [&nothing, released, ours]);
        let ours = ms_beside(ours, released);
        row(&[name, &ms(nothing), &ms(released), &ours, memory]);
    }
}

/// The time should grow as the items do.
fn loops(project: &Project) {
    const COUNTS: [usize; 3] = [250, 1000, 4000];
    heading(&["A loop with a branch, over", "250 items", "1000", "4000"]);
    let names = |count, between| {
        Vec::from_iter((0..count).map(|number| format!("'n{number}'"))).join(between)
    };
    let in_bash = COUNTS.map(|count| {
        format!(
            "for n in {}; do b+=($n); if [ -e $n ]; then a+=($n); fi; done",
            names(count, " ")
        )
    });
    let in_powershell = COUNTS.map(|count| {
        let body = "if (Test-Path $n) { $t[$n] = 1; $a += $n }";
        format!(
            "$t = @{{}}; $a = @(); foreach ($n in {}) {{ {body} }}",
            names(count, ",")
        )
    });
    for (tool, lines) in [("Bash", in_bash), ("PowerShell", in_powershell)] {
        let calls = lines.map(|line| project.call("idle", tool, json!({"command": line})));
        let time = |place: usize| project.hook(&calls[place]).saying("{}");
        let [few, more, many] = medians(20, [&|| time(0), &|| time(1), &|| time(2)]).map(ms);
        row(&[tool, &few, &more, &many]);
    }
}

fn peers(project: &Project, peers: &[Vec<String>]) {
    heading(&["Peer, on the read", "workgate", "The peer"]);
    let call = project.bash("idle", READ);
    for peer in peers {
        let argv: Vec<&str> = peer.iter().map(String::as_str).collect();
        let ours = || project.hook(&call).saying("{}");
        let theirs = || project.run(&argv, &call.to_string()).time;
        let [ours, theirs] = medians(100, [&ours, &theirs]);
        let name = argv[0].rsplit('/').next().unwrap();
        row(&[name, &ms(ours), &ms_beside(theirs, ours)]);
    }
}
