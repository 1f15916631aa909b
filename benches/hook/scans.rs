//! The scans of a whole checkout, beside `git status`.

use crate::Programs;
use crate::project::{Project, afterwards, file_name};
use crate::timing::{heading, medians, ms, ms_beside, row};
use serde_json::Value;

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

/// A script that makes very many files, every one of which must be filed.
pub fn run_floods(programs: &Programs) {
    heading(&["A script unpacks", "Both hooks", "For each file"]);
    for files in [5_000, 50_000] {
        let trial = || {
            let project = Project::new(&programs.workgate, 100);
            project.declare("working", "workgate start Unpack");
            let unpack = || project.fill("vendor", files, "first");
            let time = project.perform(&project.bash("working", "make"), unpack);
            let shown = project.workgate(&["show", "1", "--json"]).printed;
            let work: Value = serde_json::from_str(&shown).unwrap();
            assert_eq!(work["files"].as_array().unwrap().len(), files);
            time
        };
        let [time] = medians(3, [&trial]);
        let each = format!("{:.0} µs", time * 1000.0 / files as f64);
        row(&[&format!("{files} files"), &ms(time), &each]);
    }
}
