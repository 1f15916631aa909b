//! What many small edits of a large file take.

use crate::Programs;
use crate::project::Project;
use crate::timing::{heading, medians, ms, row};

const EDITS: usize = 1000;

pub fn run(programs: &Programs) {
    heading(&[
        "1000 one-line edits of 1 MB",
        "The store",
        "Both hooks",
        "`show`",
    ]);
    for (name, workgate) in [
        ("Released", &programs.released),
        ("workgate", &programs.workgate),
    ] {
        let project = Project::new(workgate, 100);
        // Like a lock file, about half of it does not compress.
        let mut random = fastrand::Rng::with_seed(1);
        let mut line = || format!("checksum = \"{:032x}\"\n", random.u128(..));
        let mut lines: Vec<String> = (0..22_000).map(|_| line()).collect();
        project.write("big.lock", &lines.concat());
        project.commit();
        project.declare("working", "workgate start Edit");

        let mut times = Vec::new();
        for edit in 0..EDITS {
            lines[edit * 20] = line();
            times.push(project.edit("working", "big.lock", &lines.concat()));
        }
        times.sort_by(f64::total_cmp);
        let [show] = medians(3, [&|| project.workgate(&["show", "1"]).saying("+1000")]);
        let used = project.run(&["du", "-sk", ".git/workgate"], "").printed;
        let kibibytes: f64 = used.split_whitespace().next().unwrap().parse().unwrap();
        row(&[
            name,
            &format!("{:.1} MiB", kibibytes / 1024.0),
            &ms(times[EDITS / 2]),
            &ms(show),
        ]);
    }
}
