//! Whole-process time and memory, as Markdown tables. Use `benches/run`.

mod calls;
mod copies;
mod floods;
mod journal;
mod project;
mod restores;
mod scans;
mod screen;
mod shadow;
mod timing;

use std::path::PathBuf;

pub struct Programs {
    pub workgate: PathBuf,
    /// The build to compare with.
    pub released: PathBuf,
    /// Other hooks, each with its arguments.
    pub peers: Vec<Vec<String>>,
}

type Group = (&'static str, fn(&Programs));

const GROUPS: [Group; 8] = [
    ("calls", calls::run),
    ("scans", scans::run),
    ("shadow", shadow::run),
    ("floods", floods::run),
    ("copies", copies::run),
    ("restores", restores::run),
    ("screen", screen::run),
    ("journal", journal::run),
];

fn main() {
    let args: Vec<String> = std::env::args().filter(|arg| arg != "--bench").collect();
    let [_, workgate, released, rest @ ..] = &args[..] else {
        return println!("use benches/run");
    };
    let (groups, peers): (Vec<_>, Vec<_>) = rest
        .iter()
        .partition(|arg| GROUPS.iter().any(|(name, _)| name == arg));
    let programs = Programs {
        workgate: workgate.into(),
        released: released.into(),
        peers: peers
            .into_iter()
            .map(|peer| shell_words::split(peer).unwrap())
            .collect(),
    };
    for (name, run) in GROUPS {
        if groups.is_empty() || groups.iter().any(|wanted| *wanted == name) {
            run(&programs);
            println!();
        }
    }
}
