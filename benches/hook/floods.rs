//! A script that makes very many files, every one of which must be filed.

use crate::Programs;
use crate::project::{Project, afterwards};
use crate::timing::{heading, medians, ms, ms_beside, row};
use serde_json::Value;

/// The first is copied, and the second is too large for that.
const SIZES: [usize; 2] = [5_000, 40_000];

pub fn run(programs: &Programs) {
    heading(&[
        "A script unpacks",
        "Both hooks",
        "`status`",
        "`git add -A && git commit`",
        "`commit`",
    ]);
    for files in SIZES {
        let hooks = || flooded(programs, files).1;
        let by_git = || flooded(programs, files).0.commit();
        let ours = || {
            let (project, _) = flooded(programs, files);
            project
                .workgate(&["commit"])
                .saying(&format!("{files} files"))
        };
        let [hooks, by_git, ours] = medians(3, [&hooks, &by_git, &ours]);

        let (project, _) = flooded(programs, files);
        let shown = project.workgate(&["show", "1", "--json"]).printed;
        let work: Value = serde_json::from_str(&shown).unwrap();
        assert_eq!(work["files"].as_array().unwrap().len(), files);
        let [status] = medians(
            5,
            [&|| {
                project
                    .workgate(&["status"])
                    .saying(&format!("{files} files"))
            }],
        );
        row(&[
            &format!("{files} files"),
            &ms(hooks),
            &ms(status),
            &ms(by_git),
            &ms_beside(ours, by_git),
        ]);
    }
}

/// Returns a project in which that has happened, and the time of the call's hooks.
fn flooded(programs: &Programs, files: usize) -> (Project, f64) {
    let project = Project::new(&programs.workgate, 100);
    project.declare("working", "workgate start Unpack");
    let call = project.bash("working", "make");
    let before = project.hook(&call).saying("{}");
    project.fill("node_modules", files, "first");
    let after = project.hook(&afterwards(&call)).saying("node_modules/ has");
    (project, before + after)
}
