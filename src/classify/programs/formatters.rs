//! Formatters and rewriters: writes, unless they only check.

use super::row::Targets::{Cwd, Fixed, Trees, TreesOrCwd};
use super::row::{Row, custom, group, reads, writes};
use super::table::{Table, table};
use super::{Action, Invocation, Options, and_opaque, or_here, write_each};
use crate::classify::Kind;

#[rustfmt::skip]
pub const ROWS: Table = table![
    // Rust
    custom("rustfmt", rustfmt)
        .valued("--edition --style-edition --config --config-path --emit --color --print-config")
        .flags("-l -q --quiet -v --verbose")
        .opaque_when("--print-config")
        .unless("--check --print-config -V")
        .short_help(),
    group("taplo dprint", table![
        writes("fmt format", TreesOrCwd)
            .valued("-o --option --stdin-filepath")
            .flags("--diff")
            .unless("--check --stdin"),
        writes("init add", Cwd),
        reads("check lint validate get"),
    ]).valued("-c --config").flags("--verbose").short_help(),
    // Python
    writes("black", Trees)
        .valued("-l -t -c -W --line-length --target-version --config --exclude --extend-exclude --force-exclude \
            --include --code --stdin-filename --line-ranges --required-version --workers")
        .flags("-q --quiet -v --verbose -S -C --skip-* --fast --preview --color --no-*")
        .unless("--check --diff")
        .short_help(),
    writes("isort", Trees)
        .valued("-l -m -p -s -w --profile --line-length --settings-path --settings-file --sp --skip --skip-glob --src \
            --filename")
        .flags("-q --quiet -v --verbose --color --atomic")
        .unless("-c --check --check-only --diff --df -d --stdout --show-config --show-files")
        .short_help(),
    // `in-place` can be set in the config.
    writes("autopep8 autoflake docformatter", Trees)
        .valued("--max-line-length --select --ignore --exclude")
        .flags("-r --recursive -a --aggressive --remove-*")
        .when("-i --in-place")
        .or_opaque()
        .short_help(),
    writes("yapf", Trees).valued("--style -e --exclude -l").flags("-r --recursive -d --diff -p").when("-i --in-place"),
    writes("pyupgrade reorder-python-imports add-trailing-comma", Trees).flags("--py*"),
    writes("2to3", Trees).valued("-f -x").flags("-n -l").when("-w --write -W"),
    // JavaScript
    writes("prettier", Trees)
        .valued("--config --ignore-path --parser --plugin --log-level --print-width --tab-width --trailing-comma \
            --arrow-parens --end-of-line --prose-wrap --quote-props --cache-location --stdin-filepath \
            --find-config-path --file-info")
        .flags("-c --check -l --list-different -u --ignore-unknown --single-quote --use-tabs --cache --no-* -v")
        .opaque_when("--cache-location")
        .when("-w --write")
        .short_help(),
    writes("oxfmt", TreesOrCwd)
        .valued("-c --config --ignore-path --stdin-filepath")
        .flags("--write")
        .unless("--check --list-different --stdin-filepath")
        .short_help(),
    writes("sort-package-json", TreesOrCwd).unless("-c --check --stdin"),
    // Go
    writes("gofmt gofumpt goimports golines", Trees).valued("-r -local -m").flags("-l -d -s -e -extra").when("-w"),
    // R. Go has a live reloader of this name.
    group("air", table![writes("format", Trees).valued("--stdin-file-path --log-level").unless("--check")]),
    // Ruby and PHP
    writes("rufo", Trees).unless("-c --check"),
    group("php-cs-fixer", table![
        writes("fix", TreesOrCwd).valued("--config --rules --format").flags("--diff -v").unless("--dry-run"),
    ]).short_help(),
    writes("pint", TreesOrCwd).valued("--config --preset").flags("-v --dirty").unless("--test --bail").short_help(),
    writes("phpcbf", TreesOrCwd),
    group("rector", table![writes(". process", TreesOrCwd).unless("-n --dry-run")]).valued("-c --config").short_help(),
    // Java, Kotlin and Scala
    writes("google-java-format", Trees).flags("-a --aosp -n --dry-run --set-exit-if-changed").when("-i -r --replace"),
    writes("ktfmt", Trees).flags("--kotlinlang-style --google-style --set-exit-if-changed").unless("-n --dry-run"),
    writes("scalafmt", TreesOrCwd).valued("-c --config --mode").unless("--test --check --list --stdout --stdin -v"),
    // C and Swift
    writes("clang-format", TreesOrCwd)
        .valued("-style --style -assume-filename --assume-filename --files")
        .flags("-Werror --Werror --verbose --dump-config")
        .when("-i")
        .unless("-n --dry-run"),
    writes("astyle", Trees).flags("-n --style").unless("--dry-run"),
    writes("indent", Trees).unless("-st --standard-output -o").output("-o"),
    // Given files and no more, it writes others beside them.
    writes("uncrustify", Trees)
        .valued("-c -l -f")
        .when("--replace --no-backup")
        .or_opaque()
        .unless("-f --check")
        .output("-o"),
    custom("swiftformat", swiftformat)
        .valued("--config --exclude --output --swift-version --swiftversion --stdin-path --stdinpath --rules --enable \
            --disable --indent --reporter")
        .flags("--quiet --verbose --lenient --strict")
        .unless("--lint --dryrun --dry-run --inferoptions --infer-options --ruleinfo --rule-info --options")
        .output("--report"),
    SWIFT_FORMAT,
    // Others
    writes("shfmt", Trees)
        .valued("-i -ln --filename")
        .flags("-l -d -s -p -bn -ci -sr -kp -fn --diff")
        .when("-w --write"),
    writes("stylua mdformat nixfmt alejandra", Trees)
        .valued("-f --config-path --stdin-filepath --column-width --indent-type --indent-width --wrap --width")
        .flags("-q --quiet -v --verbose")
        .unless("-c --check"),
    writes("fish_indent", Trees).flags("-c --check").when("-w --write"),
    writes("yamlfmt", Trees).valued("-conf").unless("-lint -dry -in"),
    group("terraform tofu", table![
        writes("fmt", TreesOrCwd).flags("-diff -list -recursive").unless("-check -write=false"),
        writes("init", Fixed(".terraform.lock.hcl")).when("-upgrade --upgrade").or_opaque(),
        group("providers", table![writes("lock", Fixed(".terraform.lock.hcl"))]),
    ]).flags("-no-color").folder("-chdir").short_help(),
    // Rewriters
    writes("comby", Cwd).flags("-diff -stdout").when("-i -in-place").folder("-d -directory"),
    custom("fastmod", |call| write_each(Kind::Tree, or_here(call.options.operands_from(2))))
        .valued("-e --extensions -g --glob")
        .flags("-m -i -F --accept-all")
        .folder("-d --dir"),
    group("ast-grep", table![
        writes("new", Cwd),
        writes("run scan", TreesOrCwd).flags("--json --stdin").when("-U --update-all -i --interactive"),
        writes("*", TreesOrCwd).when("-U --update-all -i --interactive").or_opaque(),
    ]).valued("-p -r -l -c -A -B -C --pattern --rewrite --lang --config --rule --globs").short_help(),
];

#[rustfmt::skip]
pub const SWIFT_FORMAT: Row = group("swift-format", table![
    reads("lint dump-configuration"),
    writes("format *", TreesOrCwd).when("-i --in-place"),
]).valued("--configuration").flags("-r --recursive -p --parallel -s --strict");

/// Returns what `rustfmt` writes. It follows `mod` lines, so it may change more files than it is
/// given.
fn rustfmt(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if rustfmt_only_prints(options) || options.operands.is_empty() {
        return Vec::new();
    }
    and_opaque(write_each(Kind::File, &options.operands))
}

pub fn rustfmt_only_prints(options: &Options) -> bool {
    let emits = options.value("--emit").is_some_and(|emit| emit != "files");
    emits || options.has("--check -V --version -h --help")
}

/// Returns what `swiftformat` writes. It has names for its standard streams.
fn swiftformat(call: &Invocation) -> Vec<Action> {
    let mut paths = match call.options.value("--output") {
        Some(output) => vec![output],
        None => call.options.operands.clone(),
    };
    paths.retain(|path| *path != "stdin" && *path != "stdout");
    write_each(Kind::Tree, paths)
}
