//! Coverage-guided fuzzing of the code that reads an agent's text, the store, or a file's history.
//! Use `fuzz/run`.
#![no_main]

use std::sync::LazyLock;
use workgate::classify::action::Surroundings;
use workgate::classify::options::Options;
use workgate::classify::{Environment, classify, patch, programs};
use workgate::fuzz::{migration, store, weave};
use workgate::model::call::{Dialect, Tool};
use workgate::model::effects::Effect;
use workgate::model::path_rules::PathRules;
use workgate::model::text::TextRef;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &String::from_utf8_lossy(bytes);
    match TARGET.as_str() {
        "words" => words(text, Dialect::Bash),
        "powershell" => words(text, Dialect::PowerShell),
        "options" => options(text),
        "patch" => patch(text),
        "store" => store::read_damaged(bytes),
        "weave" => weave::play(bytes),
        "migration" => migration::move_damaged(bytes),
        other => panic!("there is no fuzz target {other:?}"),
    }
});

/// Parsing, expansion and the walk. Whatever the script, each target is an absolute path.
fn words(script: &str, dialect: Dialect) {
    let [folder, checkout, home, temp] = ["/h/p", "/h/p", "/h", "/tmp"].map(String::from);
    let environment = Environment {
        folder,
        checkout,
        home,
        temp,
        ..Environment::default()
    };
    let tool = Tool::Shell {
        dialect,
        script: script.into(),
        background: false,
    };
    for effect in classify(tool, environment).list {
        assert!(
            !matches!(&effect, Effect::Write(write) if !write.path.is_absolute()),
            "{effect:?}"
        );
    }
}

/// The scanner, and each program's use of it. In order, the operands are the end of the arguments,
/// unchanged.
fn options(line: &str) {
    let argv: Vec<String> = line.split(' ').map(|word| word.replace('␣', " ")).collect();
    let argv: Vec<TextRef> = argv.iter().map(TextRef::from).collect();
    let operands = Options::scan_in_order(&argv[1..], &["-o -i? --out"]).operands;
    assert_eq!(operands, argv[argv.len() - operands.len()..]);
    let around = Surroundings {
        stdin: Some(line.into()),
        folder: "/h/p".into(),
        variable: &|_| None,
        scratch_variables: &[],
        checkout: "/h/p",
        paths: PathRules::default(),
    };
    programs::actions(argv[0], &argv[1..], around);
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
