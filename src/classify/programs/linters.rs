//! Linters: reads, unless they are told to fix. One that its config can tell so is opaque.

use super::row::Targets::{Cwd, Fixed, TreesOrCwd};
use super::row::{custom, group, opaque, reads, writes};
use super::table::{Table, table};
use super::{Action, HERE, and_opaque, lists, write_below, write_each};
use crate::classify::Kind;
use crate::model::text::TextRef;

const FIXING: &str = "--fix -fix --write --in-place --inplace";

#[rustfmt::skip]
pub const ROWS: Table = table![
    group("ruff", RUFF)
        .valued("--config --color --select --ignore --extend-select --extend-ignore --per-file-ignores --fixable \
            --unfixable --exclude --extend-exclude --line-length --target-version --output-format --stdin-filename \
            --range")
        .flags("-q --quiet -s --silent -v --verbose -V -n --no-cache --isolated --preview --force-exclude")
        .short_help(),
    writes("eslint eslint_d oxlint standard tslint", TreesOrCwd)
        .valued("-c --config --ext --rule -f --format --max-warnings --ignore-pattern --ignore-path --parser \
            --stdin-filename --print-config --fix-type --suppress-rule -A -W -D -p --project --tsconfig")
        .flags("--quiet --color --no-* --fix-dry-run --deny-warnings --type-aware --report-unused-disable-directives \
            -v")
        .when("--fix --fix-suggestions --fix-dangerously --init --suppress-all --suppress-rule --prune-suppressions")
        .opaque_when("--suppress-all --suppress-rule --prune-suppressions")
        .unless("--stdin")
        .output("-o --output-file")
        .short_help(),
    writes("stylelint xo", TreesOrCwd)
        .valued("-c --config -f --formatter -i --ignore-path --ignore-pattern --max-warnings --stdin-filename")
        .when("--fix")
        .or_opaque()
        .unless("--stdin")
        .output("-o --output-file"),
    group("biome", table![
        writes("check lint format migrate", TreesOrCwd)
            .flags("--unsafe")
            .when("--write --fix --apply --apply-unsafe --suppress")
            .unless("--stdin-file-path"),
        writes("init", Fixed("biome.json")),
        reads(". ci version explain rage search"),
    ])
        .valued("--config-path --only --skip --max-diagnostics --reporter --diagnostic-level --colors --since --reason \
            --stdin-file-path")
        .flags("--verbose --staged --changed --error-on-warnings --no-errors-on-unmatched")
        .output("--reporter-file")
        .short_help(),
    group("golangci-lint", table![
        writes("run", TreesOrCwd).when("--fix").or_opaque().checks(),
        writes("fmt", TreesOrCwd).unless("-d --diff --stdin"),
        writes("migrate", Cwd),
        reads(". version help linters formatters"),
    ]).valued("-c -E -D --config --enable --disable --timeout --build-tags --new-from-rev").flags("-v").short_help(),
    writes("rubocop standardrb", TreesOrCwd)
        .valued("-c -f -r -s --config --format --only --except --require --stdin")
        .when("-a -A -x --fix --fix-unsafely --auto-correct --autocorrect --auto-correct-all --autocorrect-all \
            --safe-auto-correct --fix-layout --auto-gen-config --regenerate-todo --generate-todo --init")
        .or_opaque()
        .unless("-s --stdin")
        .output("-o --out")
        .short_help(),
    writes("ktlint", TreesOrCwd).when("-F --format").or_opaque().unless("--stdin"),
    custom("clang-tidy", |call| write_each(Kind::File, call.options.operands_before_dashes()))
        .valued("-p -checks --checks -config --config --header-filter")
        .flags("--quiet")
        .when("-fix --fix -fix-errors --fix-errors --fix-notes")
        .output("-export-fixes --export-fixes"),
    group("swiftlint", table![
        writes("autocorrect", TreesOrCwd),
        writes("lint analyze *", TreesOrCwd).when("--fix --autocorrect").or_opaque().unless("--use-stdin"),
    ])
        .valued("--config --reporter --baseline")
        .flags("--strict --quiet")
        .output("--output --write-baseline")
        .short_help(),
    writes("markdownlint", TreesOrCwd)
        .valued("-c --config -i --ignore")
        .flags("-q")
        .when("-f --fix")
        .output("-o --output"),
    writes("markdownlint-cli2", TreesOrCwd).valued("--config").when("--fix").or_opaque(),
    writes("codespell", TreesOrCwd).valued("-L -S -I -q --skip").when("-w --write-changes").or_opaque().short_help(),
    writes("typos", TreesOrCwd)
        .valued("-c --config --exclude --format")
        .flags("--diff --files --hidden -q --quiet")
        .when("-w --write-changes")
        .output("--dump-config")
        .short_help(),
    group("buf", table![
        writes("format", TreesOrCwd).flags("-d --diff --exit-code").when("-w --write").output("-o --output"),
        writes("generate", Cwd).folder("-o --output"),
        group("dep mod config", table![writes("update prune init migrate", Cwd)]),
        reads("lint breaking").valued("--against"),
    ]).valued("--path --config").short_help(),
    group("sqlfluff", table![writes("fix format", TreesOrCwd), reads("lint").output("--write-output")])
        .valued("-d --dialect --config")
        .short_help(),
    // Its config can name a file for the report.
    opaque("flake8").output("--output-file").checks(),
    reads("shellcheck yamllint pyflakes pycodestyle govulncheck").any_option(),
    reads("hadolint actionlint staticcheck").valued("-c --config -f -format -checks").flags("-color -oneline"),
    reads("pyright").valued("-p --project --pythonversion").flags("--outputjson --warnings --verbose"),
];

#[rustfmt::skip]
const RUFF: Table = table![
    writes("format", TreesOrCwd).unless("--check --diff --stdin-filename"),
    reads("rule config linter version help clean analyze").flags("--all"),
    // Even with `--no-fix`, the config's `fix-only` holds.
    writes("check *", TreesOrCwd)
        .flags("--unsafe-fixes --show-fixes --statistics --exit-zero")
        .when("--fix --fix-only --add-noqa --add-ignore --config=fix=true --config=fix-only=true")
        .or_opaque()
        .unless("--diff --show-files --show-settings --stdin-filename")
        .output("-o --output-file"),
];

/// Returns what a program without a row does. It is opaque, and a fixer too if it is told to fix.
pub fn unknown_program(args: &[TextRef]) -> Vec<Action> {
    let fixes = is_told_to_fix(args, FIXING);
    and_opaque(Vec::from_iter(fixes.then(|| write_below(HERE))))
}

/// Says whether a package's script is told to fix files. To any script but a linter's, `--apply` is
/// more likely about a database.
pub fn script_is_told_to_fix(script: TextRef, args: &[TextRef]) -> bool {
    let is_linter = lists("lint format fmt check", script.before_first(":"));
    is_told_to_fix(args, FIXING) || (is_linter && is_told_to_fix(args, "--apply --apply-unsafe"))
}

/// Says whether one of the `fixing` options is given, with nothing that holds it back or points
/// elsewhere.
fn is_told_to_fix(args: &[TextRef], fixing: &str) -> bool {
    let stays_here = !args.iter().any(TextRef::is_absolute);
    has_any(args, fixing) && !has_any(args, "--dry-run --check --diff --help -h") && stays_here
}

fn has_any(args: &[TextRef], options: &str) -> bool {
    args.iter().any(|arg| lists(options, arg))
}
