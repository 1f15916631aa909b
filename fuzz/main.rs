//! Coverage-guided fuzzing of the code that reads an agent's text. Use `fuzz/run`.
#![no_main]

use std::sync::LazyLock;
use workgate::classify::action::Surroundings;
use workgate::classify::options::Options;
use workgate::classify::{Context, Step, classify, patch, programs};
use workgate::model::call::Tool;

static TARGET: LazyLock<fn(&str)> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
        Ok("words") => words,
        Ok("options") => options,
        Ok("patch") => patch,
        _ => panic!("FUZZ_TARGET must be words, options or patch"),
    });

libfuzzer_sys::fuzz_target!(|text: &str| TARGET(text));

/// Parsing, expansion and the walk. Whatever the script, each target is an absolute path.
fn words(script: &str) {
    let [folder, checkout, home, temp] = ["/h/p", "/h/p", "/h", "/tmp"].map(String::from);
    let context = Context {
        folder,
        checkout,
        home,
        temp,
        ..Context::default()
    };
    for step in classify(
        Tool::Shell {
            script: script.into(),
            background: false,
        },
        context,
    )
    .steps
    {
        assert!(
            !matches!(&step, Step::Write(write) if !write.path.marked().starts_with('/')),
            "{step:?}"
        );
    }
}

/// The scanner, and each program's use of it. In order, the operands are the end of the arguments, unchanged.
fn options(line: &str) {
    let argv: Vec<String> = line.split(' ').map(|word| word.replace('␣', " ")).collect();
    let operands = Options::scan(&argv[1..], &["-o -i? --out"], true).operands;
    assert_eq!(operands, argv[argv.len() - operands.len()..]);
    programs::actions(
        &argv[0],
        &argv[1..],
        Surroundings {
            stdin: Some(line),
            variable: &|_| None,
            checkout: "/h/p",
        },
    );
}

/// A header at the start of a line is always found, and line endings make no difference.
fn patch(text: &str) {
    let whole = format!("{text}\n*** Delete File: last");
    assert_eq!(
        patch::targets(&whole).last().map(|(_, path)| *path),
        Some("last")
    );
    assert_eq!(
        patch::targets(&whole),
        patch::targets(&whole.replace('\n', "\r\n"))
    );
}
