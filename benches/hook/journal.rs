//! What a long record costs.

use crate::Programs;
use crate::project::{Project, file_name};
use crate::screen::Screen;
use crate::timing::{heading, medians, ms, ms_beside, row};

const FILES: usize = 1000;
/// Each work makes this many edits, in three files.
const EDITS: usize = 20;

pub fn run(programs: &Programs) {
    let with_works = |workgate, count| {
        let project = Project::new(workgate, FILES);
        record_works(&project, count);
        project
    };
    let (released, short, long) = std::thread::scope(|scope| {
        let released = scope.spawn(|| with_works(&programs.released, 5000));
        let (short, long) = (
            with_works(&programs.workgate, 10),
            with_works(&programs.workgate, 5000),
        );
        (released.join().unwrap(), short, long)
    });
    heading(&[
        "Command",
        "With 10 works",
        "With 5000",
        "Released, with 5000",
    ]);
    let compare = |name: &str, rounds, trial: &dyn Fn(&Project) -> f64| {
        let [short, long, released] = medians(
            rounds,
            [&|| trial(&short), &|| trial(&long), &|| trial(&released)],
        );
        row(&[name, &ms(short), &ms(long), &ms(released)]);
    };
    compare("a read", 500, &|project| {
        project.hook(&project.bash("idle", "ls")).time
    });
    compare("a refusal", 500, &|project| {
        project.hook(&project.bash("idle", "rm x")).saying("deny")
    });
    let file = file_name("src", 2);
    for (words, expected) in [
        (&["log"][..], "Change 9"),
        (&["status"], "Uncommitted"),
        (&["show", "3"], "commit"),
        (&["diff", "3"], "+// 2"),
        (&["blame", &file], "// 2"),
    ] {
        compare(&format!("`{}`", words[0]), 10, &|project| {
            project.workgate(words).saying(expected)
        });
    }
    let history = |project: &Project| project.workgate(&["history", &file]).saying("Change 2");
    let [of_short, of_long] = medians(10, [&|| history(&short), &|| history(&long)]);
    row(&["`history PATH`", &ms(of_short), &ms(of_long), ""]);

    let review = |project: &Project| Screen::open(project, "unseen").first_frame;
    let [of_short, of_long] = medians(10, [&|| review(&short), &|| review(&long)]);
    row(&[
        "`review`, to its first frame",
        &ms(of_short),
        &ms(of_long),
        "",
    ]);

    for project in [&short, &long, &released] {
        project.declare("later", "workgate start Later");
    }
    compare(
        "both hooks of an edit where others' work is committed",
        100,
        &|project| project.edit("later", &file, &format!("// {}\n", project.serial())),
    );
    compare("a session's start that prunes", 5, &|project| {
        std::fs::remove_file(project.root.join(".git/workgate/pruned")).ok();
        project.announce("idle", "SessionStart").time
    });
    let migrated = released.with_program(&programs.workgate);
    row(&[
        "the first command after an upgrade",
        "",
        &ms(migrated.workgate(&["show", "3"]).saying("commit")),
        "",
    ]);

    println!();
    wide_diff(programs);
    println!();
    long_work(programs);
}

/// The works are committed, but for the last session's.
fn record_works(project: &Project, count: usize) {
    for number in 0..count {
        let session = format!("s{}", number / 5);
        project.announce(&session, "UserPromptSubmit");
        project.declare(&session, &format!("workgate start Change {number}"));
        for edit in 0..EDITS {
            let path = file_name("src", (number + edit % 3) % FILES);
            let text = std::fs::read_to_string(project.root.join(&path)).unwrap();
            project.edit(&session, &path, &format!("{text}// {number} {edit}\n"));
        }
        project.declare(&session, "workgate end Done");
        if number % 5 == 4 && number + 1 < count {
            project.announce(&session, "SessionEnd");
            project.commit();
        }
    }
}

fn wide_diff(programs: &Programs) {
    let project = Project::new(&programs.workgate, FILES);
    project.declare("wide", "workgate start Wide");
    let rewrite = || project.fill("src", FILES, "second");
    project.perform(&project.bash("wide", "make"), rewrite);

    let last_line = "+// second src 999";
    let by_git = || project.run(&["git", "diff"], "").saying(last_line);
    let ours = || project.workgate(&["diff", "1"]).saying(last_line);
    let [by_git, ours] = medians(20, [&by_git, &ours]);
    heading(&["A change to", "`git diff`", "`workgate diff`"]);
    row(&["1000 files", &ms(by_git), &ms_beside(ours, by_git)]);
}

fn long_work(programs: &Programs) {
    let project = Project::new(&programs.workgate, FILES);
    project.declare("long", "workgate start Long");
    for round in 0..100 {
        let rewrite = || project.fill("src", FILES, &round.to_string());
        project.perform(&project.bash("long", "make"), rewrite);
    }
    project.commit();
    project.declare("short", "workgate start Short");

    heading(&["Both hooks of", "A new work", "One with 100000 changes"]);
    let compare = |name: &str, trial: &dyn Fn(&str, u32) -> f64| {
        let [short, long] = medians(100, [&|| trial("short", 2), &|| trial("long", 1)]);
        row(&[name, &ms(short), &ms_beside(long, short)]);
    };
    compare("`resume`", &|session, id| {
        project.declare(session, "workgate park");
        project.declare(session, &format!("workgate resume {id}"))
    });
    compare("an edit", &|session, _| {
        project.edit(session, session, &project.serial().to_string())
    });
}
