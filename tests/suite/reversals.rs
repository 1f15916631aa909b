//! Nothing is final, whatever has happened: seeded random histories, restored and sorted anew.
//!
//! `HISTORY_SEED` plays others.

use crate::stage::Stage;
use fastrand::Rng;
use serde_json::Value;
use std::collections::BTreeMap;

const FILES: [&str; 3] = ["a.txt", "b.txt", "src/c.txt"];
const SESSIONS: [&str; 2] = ["A", "B"];

fn seeds() -> impl Iterator<Item = Rng> {
    let first = std::env::var("HISTORY_SEED").map_or(1, |seed| seed.parse().unwrap());
    (first..first + 3).map(Rng::with_seed)
}

fn with_two_sessions() -> Stage {
    let stage = Stage::new();
    for session in SESSIONS {
        stage.start(session, session);
    }
    stage
}

/// Returns each file's name, kind, executable bit and checksum, and each link's target.
fn everything(stage: &Stage) -> String {
    stage.person(
        r#"find . -name .git -prune -o ! -type d -print | sort | while read -r file; do
             if [ -L "$file" ]; then echo "$file -> $(readlink "$file")"; continue; fi
             [ -x "$file" ] && printf 'executable '; cksum "$file"
           done"#,
    )
}

/// Returns a random line that changes files, or moves them through git.
fn random_line(random: &mut Rng, serial: usize) -> String {
    let names = ["a.txt", "b.txt", "src/c.txt", "new", "deep/er/new"];
    let [file, other] = [(); 2].map(|()| random.choice(names).unwrap());
    match random.u32(0..16) {
        0..4 => format!(
            "[ -L {file} ] || sed -i '{}s/$/ {serial}/' {file}",
            random.u32(1..30)
        ),
        4 => format!("mkdir -p deep/er src; rm -f {file}; printf 'a\\r\\n\\0{serial}' > {file}"),
        5 => format!("mkdir -p deep/er src; rm -f {file}; seq {serial} > {file}"),
        6 => format!("rm {file}"),
        7 => format!("mv {file} {other}"),
        8 => format!("chmod +x {file}"),
        9 => format!("ln -sf b.txt {other}"),
        10 => "git add -A && git commit -qm more".into(),
        11 => "git stash -qu".into(),
        12 => "git stash pop -q || git reset -q".into(),
        13 => "git checkout -q . && git clean -qfd".into(),
        14 => format!("git add -A; git commit -qm left; git switch -qc b{serial} HEAD~"),
        _ => "rm -r src deep".into(),
    }
}

#[test]
fn restore_gives_exactly_what_was_there_before_any_step() {
    for mut random in seeds() {
        let stage = with_two_sessions();
        let mut trees_before = Vec::new();
        let mut steps = 0;
        for serial in 1..=30 {
            let found = everything(&stage);
            let line = random_line(&mut random, serial);
            let session = random.choice(SESSIONS).unwrap();
            let who = random.u32(0..4);
            eprintln!("{who} {session}: {line}");
            if who == 0 {
                stage.shell_in(None, &line);
            } else {
                let start = if who == 1 {
                    format!("workgate start w{serial}; ")
                } else {
                    String::new()
                };
                stage.attempt(
                    session,
                    &format!("{start}opaque {}", shell_words::quote(&line)),
                );
            }

            let now = stage.json("history").as_array().unwrap().len();
            assert!(
                now > steps || everything(&stage) == found,
                "no step for: {line}"
            );
            trees_before.extend((now > steps).then_some((steps + 1, found)));
            steps = now;
        }

        assert!(trees_before.len() >= 8, "{trees_before:?}");
        random.shuffle(&mut trees_before);
        for (step, found) in trees_before {
            let ran = stage.shell_in(None, &format!("workgate restore --before {step} -- ."));
            assert_eq!(everything(&stage), found, "step {step}: {ran:?}");
        }
    }
}

/// Returns the file, number and owner of each new line, by its text, as `blame` has them.
fn blamed(stage: &Stage) -> BTreeMap<String, (&'static str, usize, Option<u64>)> {
    let mut owners = BTreeMap::new();
    for file in FILES {
        let blame = stage.json(&format!("blame {file}"));
        for (place, text) in stage.read(file).lines().enumerate() {
            if !text.starts_with("new") {
                continue;
            }
            assert_eq!(blame[place]["maybe"], Value::Null);
            owners.insert(
                text.into(),
                (file, place + 1, blame[place]["work"].as_u64()),
            );
        }
    }
    owners
}

/// Has the two sessions and the person replace 24 random lines, no two of them neighbours.
fn edit_random_lines(stage: &Stage, random: &mut Rng) {
    let mut places = Vec::from_iter(
        FILES
            .into_iter()
            .flat_map(|file| (1..=30).step_by(2).map(move |line| (file, line))),
    );
    random.shuffle(&mut places);

    for (serial, hunks) in places.chunks(3).take(8).enumerate() {
        let edits = hunks.iter().map(|(file, line)| {
            format!(
                "sed -i 's/^{line}$/new {serial} {line} {}/' {file}",
                file.replace('/', "-")
            )
        });
        let line = Vec::from_iter(edits).join(" && ");
        let author = random.choice([Some("A"), Some("B"), Some("B"), None]);
        match author.unwrap() {
            Some(session) => stage.call(session, &line),
            None => stage.person(&line),
        };
    }
}

#[test]
fn any_moves_leave_the_files_alone_and_every_line_with_one_owner() {
    for mut random in seeds() {
        let stage = with_two_sessions();
        edit_random_lines(&stage, &mut random);
        let files = everything(&stage);
        let mut works = 2;
        let mut owners = blamed(&stage);

        for _ in 0..8 {
            let (text, (file, line, from)) = random.choice(owners.clone()).unwrap();
            let mut others = Vec::from_iter((1..=works + 1).map(Some).chain([None]));
            others.retain(|owner| *owner != from);
            let to = random.choice(others).unwrap();
            let [source, mut recipient] =
                [from, to].map(|owner| owner.map_or("me".into(), |id| id.to_string()));
            if to > Some(works) {
                recipient = "new --title split".into();
                works += 1;
            }

            let reach = random.u32(0..5);
            let place = match reach {
                0 => String::new(),
                1 => format!("-- {file}"),
                _ => format!("-- {file}:{line}"),
            };
            eprintln!("move {source} {recipient} {place}");
            stage.person(&format!("workgate move {source} {recipient} {place}"));

            for (other_text, (other_file, _, owner)) in &mut owners {
                let is_in_reach =
                    reach == 0 || (reach == 1 && *other_file == file) || *other_text == text;
                if *owner == from && is_in_reach {
                    *owner = to;
                }
            }
            assert_eq!(blamed(&stage), owners);
            assert_eq!(everything(&stage), files);
        }

        for id in 1..=works {
            let mut added = stage.changed_lines(&id.to_string());
            added.retain(|line| line.starts_with('+'));
            added.sort();
            let own = owners.iter().filter(|(_, (.., owner))| *owner == Some(id));
            assert_eq!(
                added,
                Vec::from_iter(own.map(|(text, _)| format!("+{text}")))
            );
        }
    }
}
