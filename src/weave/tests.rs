//! Stories with a known end, and seeded properties.

use super::*;
use crate::model::version::Mode;
use fastrand::Rng;
use std::collections::BTreeSet;

const PERSON: u64 = 0;

/// Returns a file with one word to a line, so that it fits in a string. `_` is a space.
fn file(words: &str) -> File {
    text_file(
        &words
            .split_whitespace()
            .map(|word| word.replace('_', " ") + "\n")
            .collect::<String>(),
    )
}

fn text_file(text: &str) -> File {
    File {
        path: "f".into(),
        mode: Mode::File,
        body: Body::Text(text.into()),
    }
}

fn provenance(party: u64, means: Means) -> Provenance {
    let party = if party == PERSON {
        Party::Person
    } else {
        Party::Work(WorkId(party))
    };
    Provenance {
        party,
        means,
        branch: None,
    }
}

fn woven(first: &str, steps: &[(u64, &str)]) -> Weave {
    let mut weave = Weave::new(Some(&file(first)));
    for (party, words) in steps {
        weave.push(provenance(*party, Means::Editing), Some(&file(words)));
    }
    weave
}

type Outcome = Result<File, Vec<Option<Party>>>;

fn outcome(weave: &Weave, version: &Presence, conflicts: &[Conflict]) -> Outcome {
    let mut parties: Vec<_> = conflicts.iter().map(|conflict| conflict.party).collect();
    parties.dedup();
    if parties.is_empty() {
        Ok(weave.file(version).unwrap())
    } else {
        Err(parties)
    }
}

fn blocked_by(party: u64) -> Outcome {
    Err(vec![Some(provenance(party, Means::Editing).party)])
}

fn beside(weave: &mut Weave, head: &File) -> Committed {
    let tip = weave.locate(Some(head));
    Committed {
        commits: vec![(weave.at(0), tip.clone())],
        tip,
    }
}

fn is_due(fate: Fate) -> bool {
    matches!(fate, Fate::Pending | Fate::Rewritten | Fate::Cancelled(_))
}

fn commit(weave: &mut Weave, head: &File, work: u64) -> Outcome {
    let git = beside(weave, head);

    let applied = Shares::new(weave, &git).apply(Pick::of(&[WorkId(work)]), is_due);
    outcome(weave, &applied.version, &applied.conflicts)
}

fn undo(weave: &Weave, works: &[u64], is_forced: bool) -> Outcome {
    let git = Committed {
        tip: weave.at(0),
        commits: Vec::new(),
    };
    let works: Vec<WorkId> = works.iter().copied().map(WorkId).collect();
    let taken_out = Shares::new(weave, &git).take_out(Pick::of(&works), is_forced);
    outcome(weave, &taken_out.version, &taken_out.conflicts)
}

#[test]
fn neighbours_are_independent() {
    let mut weave = woven("a b", &[(1, "a B"), (2, "a new B"), (3, "a new B end")]);
    assert_eq!(undo(&weave, &[1], false), Ok(file("a new b end")));
    assert_eq!(commit(&mut weave, &file("a b"), 3), Ok(file("a b end")));
    assert_eq!(
        commit(&mut weave, &file("a b end"), 2),
        Ok(file("a new b end"))
    );
}

#[test]
fn a_work_builds_on_one_whose_lines_it_rewrites_removes_or_goes_in_among() {
    for second in ["a x Y z", "a x z", "a x new y z"] {
        let mut weave = woven("a z", &[(1, "a x y z"), (2, second)]);
        assert_eq!(undo(&weave, &[1], true), blocked_by(2), "{second}");
        assert_eq!(undo(&weave, &[1, 2], false), Ok(file("a z")));
        assert_eq!(
            commit(&mut weave, &file("a z"), 2),
            blocked_by(1),
            "{second}"
        );
        assert_eq!(commit(&mut weave, &file("a z"), 1), Ok(file("a x y z")));
        assert_eq!(commit(&mut weave, &file("a x y z"), 2), Ok(file(second)));
        assert_eq!(commit(&mut weave, &file(second), 1), Ok(file(second)));
    }
}

#[test]
fn no_line_is_left_alone_where_all_around_it_was_removed() {
    let mut weave = woven("a b c d e", &[(1, "a b d e"), (2, "a e")]);
    assert_eq!(undo(&weave, &[1], false), blocked_by(2));
    assert_eq!(commit(&mut weave, &file("a b c d e"), 2), blocked_by(1));
}

#[test]
fn the_person_amends_only_the_lines_of_a_work_that_are_not_committed() {
    let mut weave = woven("a b c", &[(1, "a tpyo c secret"), (PERSON, "a typo mine")]);
    assert_eq!(undo(&weave, &[1], false), blocked_by(PERSON));
    let mut weave_of_two = woven("a b c d", &[(1, "a tpyo c d"), (PERSON, "a typo mine d")]);
    assert_eq!(
        commit(&mut weave_of_two, &file("a b c d"), 1),
        Ok(file("a typo c d"))
    );
    assert_eq!(undo(&weave_of_two, &[1], true), Ok(file("a b mine d")));
    let committed = file("a tpyo c secret");
    assert_eq!(commit(&mut weave, &committed, 1), Ok(committed));
}

#[test]
fn spacing_takes_no_blame_and_only_indentation_blocks_an_undo() {
    let spaced = woven("a b c", &[(1, "a x__=_1 c"), (2, "a_ x_=_1 c_")]);
    assert_eq!(
        (spaced.blame(), undo(&spaced, &[1], false)),
        (vec![0, 1, 0], Ok(file("a_ b c_")))
    );
    let indented = woven("a b c", &[(1, "a x c"), (2, "a if __x c")]);
    assert_eq!(
        (indented.blame(), undo(&indented, &[1], false)),
        (vec![0, 2, 1, 0], blocked_by(2))
    );
}

#[test]
fn lines_that_come_back_have_their_old_owners_and_lines_typed_again_do_not() {
    for (means, owner) in [
        (Means::GitCommand, 1),
        (Means::Undo, 1),
        (Means::Editing, 4),
    ] {
        let mut weave = woven("a b c d", &[(1, "a X c d")]);
        weave.push(provenance(2, Means::GitCommand), Some(&file("a b c d")));
        weave.push(provenance(3, Means::Editing), Some(&file("a b c d e")));
        weave.push(provenance(4, means), Some(&file("a X c d e")));
        assert_eq!(weave.blame(), [0, owner, 0, 0, 3], "{means:?}");
        let committed = if owner == 1 { "a X c d" } else { "a b c d" };
        assert_eq!(commit(&mut weave, &file("a b c d"), 1), Ok(file(committed)));
    }
}

#[test]
fn a_version_from_elsewhere_takes_a_change_unless_it_has_rewritten_the_same_line() {
    let mut weave = woven("a b c d", &[(1, "a b C d")]);
    assert_eq!(
        commit(&mut weave, &file("top a B c d"), 1),
        Ok(file("top a B C d"))
    );
    assert_eq!(commit(&mut weave, &file("a b other d"), 1), Err(vec![None]));
}

/// A line whose owners are known.
struct Known {
    text: String,
    added_by: Option<u64>,
    removed_by: Option<u64>,
}

fn function(number: usize, added_by: Option<u64>) -> impl Iterator<Item = Known> {
    let body = "    x = get()\n    if not x:\n        return None\n    log(x)\n    return x\n\n";
    let lines: Vec<String> = format!("def f{number}():\n{body}")
        .split_inclusive('\n')
        .map(String::from)
        .collect();
    lines.into_iter().map(move |text| Known {
        text,
        added_by,
        removed_by: None,
    })
}

fn is_among(party: Option<u64>, parties: &BTreeSet<u64>) -> bool {
    party.is_some_and(|party| parties.contains(&party))
}

fn is_untouched(line: &Known) -> bool {
    line.added_by.is_none() && line.removed_by.is_none()
}

/// Returns the file as it would be had only these parties made their changes.
fn view(lines: &[Known], parties: &BTreeSet<u64>) -> File {
    let present = lines.iter().filter(|line| {
        (line.added_by.is_none() || is_among(line.added_by, parties))
            && !is_among(line.removed_by, parties)
    });
    text_file(&present.map(|line| line.text.as_str()).collect::<String>())
}

/// Makes a change that touches nobody else's lines, or none. Nothing goes in where lines were
/// removed, since which came first could not be known.
fn change_own_lines(lines: &mut Vec<Known>, party: u64, serial: usize, rng: &mut Rng) {
    let at = rng.usize(..lines.len());
    let is_start = lines[at].text.starts_with("def");
    let follows_removal = lines[..at]
        .last()
        .is_some_and(|line| line.removed_by.is_some());
    let new_line = Known {
        text: format!("    step{serial}()\n"),
        added_by: Some(party),
        removed_by: None,
    };
    match rng.u8(..3) {
        _ if lines[at].removed_by.is_some() || follows_removal => {}
        0 if is_start && lines[at..].iter().take(7).all(is_untouched) => {
            lines[at..at + 7]
                .iter_mut()
                .for_each(|line| line.removed_by = Some(party));
        }
        _ if is_start => drop(lines.splice(at..at, function(100 + serial, Some(party)))),
        _ if !is_untouched(&lines[at]) || lines[at].text == "\n" => {}
        0 => lines.insert(at, new_line),
        1 => lines[at].removed_by = Some(party),
        _ => {
            lines[at].removed_by = Some(party);
            lines.insert(at + 1, new_line);
        }
    }
}

#[test]
fn among_functions_that_look_alike_each_work_is_undone_alone_and_committed_in_any_order() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut lines: Vec<Known> = (0..rng.usize(3..6))
            .flat_map(|number| function(number, None))
            .collect();
        let all = BTreeSet::from([PERSON, 1, 2, 3]);
        let mut committed = BTreeSet::new();
        let mut weave = Weave::new(Some(&view(&lines, &all)));
        for serial in 0..rng.usize(4..14) {
            let party = rng.u64(..4);
            change_own_lines(&mut lines, party, serial, &mut rng);
            weave.push(provenance(party, Means::Editing), Some(&view(&lines, &all)));
        }
        let mut works = [1, 2, 3];
        rng.shuffle(&mut works);
        for work in works {
            let others = &all - &BTreeSet::from([work]);
            assert_eq!(
                undo(&weave, &[work], false),
                Ok(view(&lines, &others)),
                "seed {seed}"
            );
            let head = view(&lines, &committed);
            committed.insert(work);
            let next = view(&lines, &committed);
            assert_eq!(
                commit(&mut weave, &head, work).as_ref(),
                Ok(&next),
                "seed {seed}"
            );
            assert_eq!(
                commit(&mut weave, &next, work),
                Ok(next),
                "twice, seed {seed}"
            );
        }
    }
}

/// Returns a text of few different lines, with a random stretch replaced.
fn mutated(words: &[char], rng: &mut Rng) -> Vec<char> {
    let start = rng.usize(..=words.len());
    let end = (start + rng.usize(..3)).min(words.len());
    let new: Vec<char> = (0..rng.usize(..4)).map(|_| rng.char('a'..='h')).collect();
    [&words[..start], &new, &words[end..]].concat()
}

fn file_of(words: &[char]) -> File {
    text_file(
        &words
            .iter()
            .flat_map(|word| [*word, '\n'])
            .collect::<String>(),
    )
}

#[test]
fn whatever_the_steps_the_weave_has_every_version_and_finds_any_other() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut versions = vec![Vec::from_iter("abcdef".chars())];
        let mut weave = Weave::new(Some(&file_of(&versions[0])));
        for _ in 0..12 {
            let from = if rng.u8(..4) == 0 {
                rng.usize(..versions.len())
            } else {
                versions.len() - 1
            };
            versions.push(mutated(&versions[from], &mut rng));
            let means = rng
                .choice([Means::Editing, Means::GitCommand, Means::Undo])
                .unwrap();
            weave.push(
                provenance(rng.u64(..4), means),
                Some(&file_of(&versions[weave.last() + 1])),
            );
        }
        for (number, words) in versions.iter().enumerate() {
            assert_eq!(
                weave.file(&weave.at(number)),
                Some(file_of(words)),
                "seed {seed}"
            );
            let other = file_of(&mutated(words, &mut rng));
            let located = weave.locate(Some(&other));
            assert_eq!(weave.file(&located), Some(other), "seed {seed}");
        }
        assert_eq!(weave.blame().len(), versions[12].len());
    }
}

#[test]
fn works_that_follow_one_another_are_committed_in_order_and_undone_in_reverse() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut versions = vec![Vec::from_iter("abcdef".chars())];
        let mut weave = Weave::new(Some(&file_of(&versions[0])));
        for work in 1..=4 {
            let mut words = versions[versions.len() - 1].clone();
            for _ in 0..rng.usize(1..4) {
                words = mutated(&words, &mut rng);
                weave.push(provenance(work, Means::Editing), Some(&file_of(&words)));
            }
            versions.push(words);
        }
        let files: Vec<File> = versions.iter().map(|words| file_of(words)).collect();
        // Where the file has been the same twice, only git's log can tell which of them HEAD is.
        let repeats = (1..=weave.last()).any(|one| {
            (0..one).any(|other| {
                weave.file(&weave.at(one)) == weave.file(&weave.at(other)) && one > other + 1
            })
        });
        for work in 1..=4 {
            let (before, after) = (&files[work as usize - 1], &files[work as usize]);
            assert_eq!(
                undo(&weave, &Vec::from_iter(work..=4), false).as_ref(),
                Ok(before),
                "seed {seed}"
            );
            if !repeats {
                assert_eq!(
                    commit(&mut weave, before, work).as_ref(),
                    Ok(after),
                    "seed {seed}, work {work}"
                );
            }
        }
    }
}

/// Returns, for each of four works, what a commit and an undo would give, and its fates.
fn prospects(weave: &mut Weave, head: &File) -> Vec<(Outcome, Outcome, BTreeSet<Fate>)> {
    let git = beside(weave, head);
    let mut prospects = Vec::new();
    for work in 1..=4 {
        let fates = Shares::new(weave, &git).fates(Pick::of(&[WorkId(work)]));
        prospects.push((
            commit(weave, head, work),
            undo(weave, &[work], false),
            fates,
        ));
    }
    prospects
}

#[test]
fn undos_that_are_undone_leave_every_work_as_it_was() {
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let mut unused = 'g'..;
        let mut words = Vec::from_iter("abcdef".chars());
        let head = file_of(&words);
        let mut weave = Weave::new(Some(&head));
        // Where one work removes just what another put in, undoing the first and redoing the second
        // look alike.
        let mut insertions = Vec::new();
        let mut is_ambiguous = false;
        for work in 1..=4 {
            let start = rng.usize(..=words.len());
            let end = (start + rng.usize(..3)).min(words.len());
            let new = Vec::from_iter(unused.by_ref().take(rng.usize(..3)));
            let old = Vec::from_iter(words.splice(start..end, new.clone()));
            is_ambiguous |= new.is_empty() && insertions.contains(&old);
            insertions.push(new);
            weave.push(provenance(work, Means::Editing), Some(&file_of(&words)));
        }

        let mut way_back = Vec::new();
        for party in 5..9 {
            let now = weave.file(weave.now());
            if let Ok(undone) = undo(&weave, &[rng.u64(1..=4)], false)
                && !is_ambiguous
            {
                way_back.push((now, prospects(&mut weave, &head)));
                weave.push(provenance(party, Means::Undo), Some(&undone));
            }
        }
        for (party, (file, earlier)) in (9..).zip(way_back.into_iter().rev()) {
            weave.push(provenance(party, Means::Undo), file.as_ref());
            assert_eq!(prospects(&mut weave, &head), earlier, "seed {seed}");
        }
    }
}
