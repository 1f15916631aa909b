//! Random histories in one checkout, with the journal compared to what really happened.
//!
//! Time is virtual: calls overlap as their durations say, but nothing waits. `HISTORY_SEED` plays
//! other histories, though in ones so short the uncertain share strays by several points.

use crate::stage::{Call, Stage, kill_hook};
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::{Duration, Instant};

const FOLDERS: [&str; 8] = ["m0", "m1", "m2", "m3", "m4", "m5", "m6", "m7"];
const PULL: &str = "git add -A; git commit -qm c; git pull -q --no-rebase --no-edit ../up main";

/// A work's title and a path.
type Pair = (String, String);
/// A file's bytes, or `None` if it does not exist.
type Contents = Option<Vec<u8>>;

/// A simulated agent.
struct Session<'s> {
    name: &'static str,
    /// The title of its active work.
    work: String,
    /// The folders in which its active work changes files.
    folders: [&'static str; 2],
    /// The number of calls until it starts another work.
    calls_left: u32,
    next: Next<'s>,
    /// The virtual time at which `next` is due, in seconds.
    due: f64,
    is_in_script: bool,
    /// Whether a hook of its latest call was killed.
    has_lost_hook: bool,
    /// The files that its latest call changed, paired with its own work and with each work that had
    /// a call running then.
    at_stake: Vec<Pair>,
}

/// What a session does next.
enum Next<'s> {
    Begin,
    /// Running a call, which then goes on for this many seconds after its write.
    Run(Call<'s>, f64),
    Finish(Call<'s>),
    /// A new request, after the person has turned a call down and so ended the turn.
    Prompt,
}

/// The simulation, with its own record of what really happened.
struct History<'s> {
    stage: &'s Stage,
    random: Rng,
    serial: u32,
    /// The source of randomness for killing hooks, if any are to be killed. It is apart from
    /// `random`, so that kills do not alter the story.
    killer: Option<Rng>,
    /// How long the last hook that was not killed took.
    hook_time: Duration,
    /// What each work first found in a file, and last left there.
    truth: BTreeMap<Pair, (Contents, Contents)>,
    /// The files that the person saved while a work's script ran, which no hook can tell from the
    /// script's changes.
    undecidable: BTreeSet<Pair>,
    /// The files at which the journal can only guess: a call whose hook died leaves no more trace
    /// than the person does, and a formatter takes all that changes in the folder that it names.
    guessed: BTreeSet<Pair>,
    /// The input of each work's running call.
    running: BTreeMap<String, Value>,
}

/// How the journal compares with what really happened.
#[derive(Debug)]
struct Score {
    /// The number of pairs of a work and a file that it really left changed.
    changed: usize,
    /// The real changes that the journal does not list.
    missing: Vec<Pair>,
    /// The changes that the journal lists and that did not happen.
    wrong: Vec<Pair>,
    /// The real changes that the journal lists only as uncertain.
    uncertain: Vec<Pair>,
}

impl<'s> History<'s> {
    fn new(stage: &'s Stage) -> Self {
        for folder in FOLDERS {
            for number in 0..12 {
                let text = format!("# {folder} {number}\n");
                stage.write(&format!("{folder}/f{number}.py"), text);
            }
        }
        stage.program("prune", r#"rm -f "$@""#);
        stage.program("black", r##"set -- "$1"/*.py; echo "# $$" >> "$1""##);
        stage.person("git add -A && git commit -qm files && git clone -q . ../up");
        let seed = std::env::var("HISTORY_SEED").map_or(1, |seed| seed.parse().unwrap());
        Self {
            stage,
            random: Rng::with_seed(seed),
            serial: 0,
            killer: None,
            hook_time: Duration::ZERO,
            truth: BTreeMap::new(),
            undecidable: BTreeSet::new(),
            guessed: BTreeSet::new(),
            running: BTreeMap::new(),
        }
    }

    /// Returns a random number in a range.
    fn between(&mut self, least: f64, most: f64) -> f64 {
        least + self.random.f64() * (most - least)
    }

    /// Reads every file that the sessions may change.
    fn contents(&self) -> BTreeMap<String, Vec<u8>> {
        let mut contents = BTreeMap::new();
        for folder in FOLDERS {
            for file in fs::read_dir(self.stage.project.join(folder)).unwrap() {
                let file = file.unwrap();
                let name = format!("{folder}/{}", file.file_name().display());
                contents.insert(name, fs::read(file.path()).unwrap());
            }
        }
        contents
    }

    /// Returns the path of a random file in a folder.
    fn file_in(&mut self, folder: &str) -> String {
        let mut names: Vec<_> = self.contents().into_keys().collect();
        names.retain(|name| name.starts_with(folder));
        self.random.choice(names).unwrap()
    }

    /// Sends a payload to the hook, and with a `killer`, sometimes kills the hook. The call goes on
    /// either way, as it does in a harness.
    fn send(&mut self, session: &mut Session, payload: &Value) {
        let share = self.killer.as_mut().map(|killer| killer.f64() * 6.0);
        if let Some(share) = share.filter(|share| *share < 1.0) {
            session.has_lost_hook = true;
            return kill_hook(self.stage, payload, self.hook_time.mul_f64(share * 1.5));
        }
        let began = Instant::now();
        assert!(!self.stage.is_refused(payload.clone()), "{payload}");
        self.hook_time = began.elapsed();
    }

    fn next_work(&mut self, session: &mut Session) {
        self.serial += 1;
        session.work = format!("{}{}", session.name, self.serial);
        session.folders = [(); 2].map(|()| self.random.choice(FOLDERS).unwrap());
        session.calls_left = self.random.u32(6..20);
        let start = format!("workgate end; workgate start {}", session.work);
        self.prompt(session);
        self.stage.call(session.name, &start);
    }

    fn prompt(&self, session: &Session) {
        let prompt = json!({"prompt": "go on"});
        self.stage
            .announce(session.name, "UserPromptSubmit", prompt);
    }

    /// Begins a random call. Returns what the session does next, and in how many seconds.
    fn begin(&mut self, session: &mut Session) -> (Next<'s>, f64) {
        if session.calls_left == 0 {
            self.next_work(session);
        }
        session.calls_left -= 1;
        self.serial += 1;

        let stage = self.stage;
        let serial = self.serial;
        let name = session.name;
        let folder = self.random.choice(session.folders).unwrap();
        let old = self.file_in(folder);
        let new = format!("{folder}/n{serial}.py");
        let save = |path| stage.saving(name, path, &format!("{serial}\n"));
        let line = |line: &str| stage.line(name, line);
        let (payload, took, is_script) = match self.random.u32(0..90) {
            0..36 => (save(&old), 0.05, false),
            36..42 => (save(&new), 0.05, false),
            42..49 => (line(&format!("cat {old}")), 0.1, false),
            49..65 => (line("check"), self.between(5.0, 60.0), true),
            65..69 => (
                line(&format!("gen {old} {new}")),
                self.between(1.0, 15.0),
                true,
            ),
            69..70 => (line(&format!("prune {old}")), 2.0, true),
            70..73 => (line(&format!("black {folder}")), 2.0, true),
            73..76 => (line(&format!("echo {serial} >> {old}")), 0.1, false),
            76..78 => (line(&format!("mv {old} {new}")), 0.1, false),
            78..80 => (line(&format!("touch -c {old}")), 0.1, false),
            80..84 => (line("git add -A && git commit -qm c"), 0.3, false),
            84..86 => (line("git stash -q && git stash pop -q"), 0.5, false),
            86..88 => {
                stage.person("cd ../up && gen a.txt b.txt && git commit -qam up");
                (line(PULL), 1.0, false)
            }
            _ => {
                self.send(session, &save(&old));
                return (Next::Prompt, 5.0);
            }
        };

        session.has_lost_hook = false;
        self.send(session, &payload);
        self.running
            .insert(session.work.clone(), payload["tool_input"].clone());
        session.is_in_script = is_script;
        let moment = self.between(0.0, took);
        (Next::Run(Call::of(stage, payload), took - moment), moment)
    }

    /// Runs a call, and notes what it really changed.
    fn run(&mut self, session: &mut Session, call: Call<'s>) -> Call<'s> {
        let before = self.contents();
        eprintln!("{} runs {}", session.work, call.input());
        let call = call.run();
        let after = self.contents();
        for name in before.keys().chain(after.keys()) {
            let (before, after) = (before.get(name).cloned(), after.get(name).cloned());
            if before != after {
                let known = self.truth.entry((session.work.clone(), name.clone()));
                known.or_insert((before, None)).1 = after;
                self.note_rivals(session, name);
            }
        }
        call
    }

    /// Notes the works whose running calls could be taken for the cause of a change to `name`.
    fn note_rivals(&mut self, session: &mut Session, name: &str) {
        let (folder, _) = name.split_once('/').unwrap();
        for (work, input) in &self.running {
            session.at_stake.push((work.clone(), name.into()));
            if *work != session.work && input["command"] == format!("black {folder}") {
                let both = [work, &session.work].map(|title| (title.clone(), name.into()));
                self.guessed.extend(both);
            }
        }
    }

    /// Does what a session has to do next, and schedules what follows.
    fn step(&mut self, session: &mut Session<'s>) {
        let (next, wait) = match std::mem::replace(&mut session.next, Next::Begin) {
            Next::Begin => self.begin(session),
            Next::Run(call, rest) => (Next::Finish(self.run(session, call)), rest),
            Next::Finish(call) => {
                self.send(session, &call.report(json!({})));
                self.running.remove(&session.work);
                let at_stake = std::mem::take(&mut session.at_stake);
                if session.has_lost_hook {
                    self.guessed.extend(at_stake);
                }
                session.is_in_script = false;
                (Next::Begin, self.between(3.0, 15.0))
            }
            Next::Prompt => {
                self.prompt(session);
                (Next::Begin, self.between(3.0, 15.0))
            }
        };
        session.next = next;
        session.due += wait;
    }

    /// Overwrites a random file as the person.
    fn person_saves(&mut self, sessions: &[Session], now: f64) {
        let folder = self.random.choice(FOLDERS).unwrap();
        let name = self.file_in(folder);
        self.stage.write(&name, format!("saved at {now}\n"));
        for session in sessions.iter().filter(|session| session.is_in_script) {
            self.undecidable
                .insert((session.work.clone(), name.clone()));
        }
    }

    /// Plays the named sessions until about `calls` calls are made, and scores the journal.
    fn play(mut self, names: &[&'static str], has_person: bool, calls: u32) -> Score {
        let mut sessions = Vec::new();
        for name in names {
            self.stage.announce(name, "SessionStart", json!({}));
            sessions.push(Session {
                name,
                work: String::new(),
                folders: [""; 2],
                calls_left: 0,
                next: Next::Begin,
                due: 0.0,
                is_in_script: false,
                has_lost_hook: false,
                at_stake: Vec::new(),
            });
        }

        let mut next_save = if has_person { 30.0 } else { f64::INFINITY };
        loop {
            // Past the last call, a session only finishes what it has begun.
            let due = sessions
                .iter_mut()
                .filter(|session| self.serial < calls || !matches!(session.next, Next::Begin));
            let Some(session) = due.min_by(|a, b| a.due.total_cmp(&b.due)) else {
                break;
            };
            if session.due <= next_save {
                self.step(session);
            } else {
                self.person_saves(&sessions, next_save);
                next_save += self.between(0.0, 180.0);
            }
        }

        for name in names {
            self.stage.announce(name, "SessionEnd", json!({}));
        }
        self.stage.assert_no_gaps();
        self.score()
    }

    /// Returns each pair of a work and a path that the journal lists in one field.
    fn listed(&self, field: &str) -> BTreeSet<Pair> {
        let lists: BTreeMap<String, Vec<String>> =
            serde_json::from_value(self.stage.each(field)).unwrap();
        let mut pairs = BTreeSet::new();
        for (work, paths) in lists {
            pairs.extend(paths.into_iter().map(|path| (work.clone(), path)));
        }
        pairs
    }

    fn score(&self) -> Score {
        let files = self.listed("files");
        let uncertain = self.listed("uncertain");
        let files = &files - &self.guessed;
        let net = self.truth.iter().filter(|(_, (first, last))| first != last);
        let changed: BTreeSet<Pair> = net.map(|(pair, _)| pair.clone()).collect();
        let changed = &changed - &self.guessed;
        let unlisted = changed.difference(&files).cloned();
        let (uncertain, missing) = unlisted.partition(|pair| uncertain.contains(pair));

        let mut wrong = Vec::from_iter(files);
        wrong.retain(|pair| !self.truth.contains_key(pair) && !self.undecidable.contains(pair));
        Score {
            changed: changed.len(),
            missing,
            wrong,
            uncertain,
        }
    }
}

#[test]
fn the_record_of_one_session_is_exact() {
    let score = History::new(&Stage::new()).play(&["A"], false, 80);
    assert!(score.changed > 20, "{score:?}");
    let faults = [score.missing, score.wrong, score.uncertain];
    assert_eq!(faults, [[], [], []]);
}

#[test]
fn three_sessions_and_a_person_leave_little_in_doubt() {
    let score = History::new(&Stage::new()).play(&["A", "B", "C"], true, 160);
    assert!(score.changed > 40, "{score:?}");
    assert!(score.missing.len() * 200 <= score.changed, "{score:?}");
    assert!(score.wrong.len() * 200 <= score.changed, "{score:?}");
    assert!(
        score.uncertain.len() * 100 <= score.changed * 15,
        "{score:?}"
    );
}

#[test]
fn a_hook_that_is_killed_costs_the_journal_no_more_than_its_own_call() {
    let stage = Stage::new();
    let mut history = History::new(&stage);
    history.killer = Some(history.random.fork());
    let score = history.play(&["A", "B"], false, 100);
    assert!(score.changed > 15, "{score:?}");
    assert_eq!([score.missing, score.wrong], [[], []]);
    let ran = stage.shell("workgate log && workgate status");
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
}
