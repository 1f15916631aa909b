//! The weave, on any history of one file. It must give back every version, and blame every line.

use crate::model::version::Mode;
use crate::model::work::WorkId;
use crate::weave::{Body, Committed, Fate, File, Means, Party, Pick, Provenance, Shares, Weave};

const WORKS: [WorkId; 3] = [WorkId(1), WorkId(2), WorkId(3)];
/// Few lines, so that many look alike. Some differ only in whitespace, and the last has no end.
const LINES: [&str; 12] = [
    "a\n", "b\n", "c\n", "d\n", "e\n", "f\n", "}\n", "\n", "  a\n", "a \n", "b\r\n", "c",
];

/// Plays a history with four bytes to a step: who, where, and two lines to put there.
pub fn play(input: &[u8]) {
    let mut versions = vec![Some(Draft {
        name: "f",
        mode: Mode::File,
        lines: LINES[..6].to_vec(),
    })];
    let mut weave = Weave::new(file_of(&versions[0]).as_ref());
    for &[who, place, first, second] in input.as_chunks().0.iter().take(24) {
        let next = next_version(&versions, place, [first, second]);
        weave.push(provenance(who), file_of(&next).as_ref());
        versions.push(next);
    }

    for (number, version) in versions.iter().enumerate() {
        assert_eq!(weave.file(&weave.at(number)), file_of(version));
    }
    let now = file_of(&versions[weave.last()]);
    if let Some(File {
        body: Body::Text(text),
        ..
    }) = &now
    {
        assert_eq!(weave.blame().len(), crate::weave::diff::lines(text).len());
    }

    // HEAD is one of the versions, with a change from elsewhere.
    let &[.., chosen, place, first, second] = input else {
        return;
    };
    let known = &versions[..=usize::from(chosen) % versions.len()];
    let head = file_of(&next_version(known, place, [first, second]));
    let tip = weave.locate(head.as_ref());
    assert_eq!(weave.file(&tip), head);
    let git = Committed {
        commits: vec![(weave.at(0), tip.clone())],
        tip,
    };
    ask_about_each_work(&weave, &git);
}

/// Commits, undoes and outlines each work. A work with nothing pending must leave HEAD as it is.
fn ask_about_each_work(weave: &Weave, git: &Committed) {
    let shares = Shares::new(weave, git);
    for work in WORKS {
        let works = [work];
        let pick = Pick::of(&works);
        let applied = shares.apply(pick, Fate::is_uncommitted);
        if applied.conflicts.is_empty() {
            let committed = weave.file(&applied.version);
            if !shares.fates(pick).into_iter().any(Fate::is_uncommitted) {
                assert_eq!(committed, weave.file(&git.tip));
            }
        }
        for is_forced in [false, true] {
            let taken_out = shares.take_out(pick, is_forced);
            if taken_out.conflicts.is_empty() {
                weave.file(&taken_out.version);
                shares.unstage(&taken_out, &git.tip);
            }
        }
        shares.outline_of_work(work);
        shares.runs(&works);
    }
}

/// One version of the file.
#[derive(Clone)]
struct Draft {
    name: &'static str,
    mode: Mode,
    lines: Vec<&'static str>,
}

fn file_of(version: &Option<Draft>) -> Option<File> {
    version.as_ref().map(|draft| File {
        path: draft.name.into(),
        mode: draft.mode,
        body: Body::Text(draft.lines.concat().into()),
    })
}

/// Returns the version after the last. The highest places stand for changes to the whole file.
fn next_version(versions: &[Option<Draft>], place: u8, new: [u8; 2]) -> Option<Draft> {
    let latest = versions.iter().flatten().next_back();
    let mut draft = latest.expect("the first version is a file").clone();
    match place {
        255 => return None,
        254 => draft.name = if draft.name == "f" { "g" } else { "f" },
        253 => draft.mode = Mode::Executable,
        240.. => return versions[usize::from(new[0]) % versions.len()].clone(),
        _ => {
            let start = usize::from(place / 4) % (draft.lines.len() + 1);
            let end = draft.lines.len().min(start + usize::from(place % 4));
            let added = new
                .iter()
                .filter_map(|line| LINES.get(usize::from(line % 16)));
            draft.lines.splice(start..end, added.copied());
        }
    }
    Some(draft)
}

fn provenance(who: u8) -> Provenance {
    let party = match who % 6 {
        0 => Party::Person,
        1 => Party::Git,
        2 => Party::Unknown,
        work => Party::Work(WORKS[usize::from(work - 3)]),
    };
    let means = match who / 6 % 8 {
        0 => Means::GitCommand,
        1 => Means::Undo,
        2 => Means::GitHook,
        _ => Means::Editing,
    };
    Provenance {
        party,
        means,
        branch: (who >= 224).then(|| "side".into()),
    }
}
