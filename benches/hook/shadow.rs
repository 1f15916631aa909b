//! Recording a call, beside a shadow git repository. That is how other tools keep checkpoints.

use crate::Programs;
use crate::project::{Project, file_name};
use crate::timing::{heading, medians, ms, ms_beside, row};

/// Git on a repository outside the project, whose working tree is the project.
const SHADOW: [&str; 3] = ["git", "--git-dir=../shadow", "--work-tree=."];

pub fn run(programs: &Programs) {
    heading(&[
        "To record, among 10000 files",
        "Both hooks",
        "A shadow repository",
    ]);
    let project = Project::new(&programs.workgate, 10_000);
    project.declare("working", "workgate start Record");
    project.run(&["git", "init", "-q", "--bare", "../shadow"], "");
    checkpoint(&project);

    let path = file_name("src", 0);
    compare(&project, "an edit", &path, || {
        project.edit("working", &path, &project.serial().to_string())
    });
    compare(&project, "a script", &path, || {
        let call = project.bash("working", "make");
        project.perform(&call, || {
            project.write(&path, &project.serial().to_string())
        })
    });
}

/// Prints a row. Each trial has a change to `path` of its own to record.
fn compare(project: &Project, name: &str, path: &str, by_hooks: impl Fn() -> f64) {
    let [ours, theirs] = medians(
        50,
        [&by_hooks, &|| {
            project.write(path, &format!("shadow {}", fastrand::u64(..)));
            checkpoint(project)
        }],
    );
    row(&[name, &ms(ours), &ms_beside(theirs, ours)]);
}

/// Takes one checkpoint, and returns how long that took.
fn checkpoint(project: &Project) -> f64 {
    let added = project.run(&[&SHADOW[..], &["add", "-A"]].concat(), "");
    let written = project.run(&[&SHADOW[..], &["write-tree"]].concat(), "");
    added.time + written.time
}
