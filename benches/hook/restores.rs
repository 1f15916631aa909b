//! Bringing a wrecked tree back, beside git.

use crate::Programs;
use crate::project::Project;
use crate::timing::{heading, medians, ms, ms_beside, row};
use serde_json::Value;

const FILES: usize = 1000;

pub fn run(programs: &Programs) {
    let [by_git, ours] = [(); 2].map(|()| Project::new(&programs.workgate, FILES));
    ours.declare("working", "workgate start Wreck");
    let git = || {
        by_git.fill("src", FILES, "wrecked");
        by_git.run(&["git", "restore", "."], "").time
    };
    let restore = || {
        ours.perform(&ours.bash("working", "make"), || {
            ours.fill("src", FILES, "wrecked")
        });
        let steps: Value =
            serde_json::from_str(&ours.workgate(&["history", "-n", "1", "--json"]).printed)
                .unwrap();
        let time = ours
            .workgate(&["restore", "--before", &steps[0]["step"].to_string()])
            .saying("Restored");
        assert_eq!(ours.run(&["git", "status", "--porcelain"], "").printed, "");
        time
    };
    let [git, restore] = medians(9, [&git, &restore]);
    heading(&["To bring back", "`git restore`", "`workgate restore`"]);
    row(&[
        &format!("{FILES} files"),
        &ms(git),
        &ms_beside(restore, git),
    ]);
}
