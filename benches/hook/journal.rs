//! What a long record costs.

use crate::Programs;
use crate::project::{Project, file_name};
use crate::timing::{heading, medians, ms, ms_beside, row};

const FILES: usize = 1000;

pub fn run(programs: &Programs) {
    let new = Project::new(&programs.workgate, FILES);
    record_works(&new, 10);
    let old = Project::new(&programs.workgate, FILES);
    record_works(&old, 5000);
    heading(&["Command", "With 10 works", "With 5000"]);
    let compare = |name: &str, rounds, trial: &dyn Fn(&Project) -> f64| {
        let [new, old] = medians(rounds, [&|| trial(&new), &|| trial(&old)]);
        row(&[name, &ms(new), &ms(old)]);
    };
    compare("a read", 500, &|it| it.hook(&it.bash("idle", "ls")).time);
    compare("`log`", 10, &|it| it.workgate(&["log"]).saying("Change 9"));
    compare("`status`", 10, &|it| {
        it.workgate(&["status"]).saying("Uncommitted")
    });
    compare("`show`", 10, &|it| {
        it.workgate(&["show", "3"]).saying("commit")
    });
    compare("`diff`", 10, &|it| {
        it.workgate(&["diff", "3"]).saying("+// 2")
    });
    let file = file_name("src", 2);
    compare("`blame`", 10, &|it| {
        it.workgate(&["blame", &file]).saying("// 2")
    });
    for project in [&new, &old] {
        project.declare("later", "workgate start Later");
    }
    let text = |it: &Project| format!("// {}\n", it.serial());
    let name = "both hooks of an edit where others' work is committed";
    compare(name, 100, &|it| it.edit("later", &file, &text(it)));

    println!();
    wide_diff(programs);
    println!();
    long_work(programs);
}

/// Each changes a line in each of three files. They are committed, but for the last session's.
fn record_works(project: &Project, count: usize) {
    for number in 0..count {
        let session = format!("s{}", number / 5);
        project.announce(&session, "UserPromptSubmit");
        project.declare(&session, &format!("workgate start Change {number}"));
        for file in [number, number + 1, number + 2] {
            let path = file_name("src", file % FILES);
            let text = std::fs::read_to_string(project.root.join(&path)).unwrap();
            project.edit(&session, &path, &format!("{text}// {number}\n"));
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
