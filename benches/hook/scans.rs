//! The scans of a whole checkout, beside `git status`.

use crate::Programs;
use crate::project::{Project, afterwards, file_name};
use crate::timing::{heading, medians, ms, ms_beside, row};

const GIT_STATUS: [&str; 3] = ["git", "status", "--porcelain"];

pub fn run(programs: &Programs) {
    heading(&["Checkout", "git status", "Both hooks", "Peak memory"]);
    for (files, rounds) in [(10_000, 100), (100_000, 20)] {
        let project = Project::new(&programs.workgate, files);
        project.declare("working", "workgate start Build");
        script_beside_git(&project, &format!("{files} files"), rounds);
    }
    let project = Project::new(&programs.workgate, 10_000);
    project.fill("node_modules", 50_000, "first");
    project.announce("working", "SessionStart");
    project.declare("working", "workgate start Build");
    // Git stops at the top of an untracked folder, and so cannot see changes in it.
    script_beside_git(&project, "10000 files, 50000 more untracked", 20);
}

/// An opaque call that changes one file.
fn script_beside_git(project: &Project, name: &str, rounds: usize) {
    let path = file_name("src", 0);
    let change = || project.write(&path, &project.serial().to_string());
    let git = || project.run(&GIT_STATUS, "").time;
    let script = || project.perform(&project.bash("working", "make"), change);
    let [git, script] = medians(rounds, [&git, &script]);
    project.workgate(&["show", "1"]).saying(&path);

    let call = project.bash("working", "make");
    let before = project.peak_megabytes(&call);
    change();
    let peak = before.max(project.peak_megabytes(&afterwards(&call)));
    let memory = format!("{peak:.1} MB");
    row(&[name, &ms(git), &ms_beside(script, git), &memory]);
}
