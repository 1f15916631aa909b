//! Python's package and project managers.

use super::row::Targets::{Below, Cwd, CwdIfOperands, Fixed};
use super::row::{custom, group, opaque, reads, runs, writes};
use super::table::{Table, table};
use super::wrappers::{run_words, run_words_and_more};
use super::{Action, HERE, Invocation, and_opaque, prepend, write_below};
use crate::model::text::TextRef;

#[rustfmt::skip]
pub const ROWS: Table = table![
    group("uv", UV).valued(UV_VALUED).flags(UV_FLAGS).folder("--directory").short_help(),
    group("poetry", POETRY)
        .valued("-P --project")
        .flags("-q --quiet -v --verbose -V -n --no-* --ansi")
        .folder("-C --directory")
        .short_help(),
    // Even to list packages, these may make an environment or a lock file.
    group("pdm pipenv rye hatch pixi", table![
        custom("run", run_words_and_more).valued("-e --environment").in_order(),
        writes("add a remove rm uninstall update upgrade lock fmt import", Cwd)
            .folder("--project --manifest-path")
            .unless("--dry-run --check"),
        writes("install version pin use", CwdIfOperands)
            .valued("-E -G -L -r -e --group --without --python --environment --categories")
            .unless("--dry-run"),
        writes("new init", Below(0)).valued("-c --channel --python --format"),
        group("task", table![writes("add remove alias", Cwd)]),
        opaque("export").output("-o --output"),
    ]).flags("-q --quiet -v --verbose").short_help(),
    group("pip pipx", table![
        reads(". list show freeze check index help debug inspect")
            .valued("--format --exclude")
            .flags("-o --outdated -e --editable -f --files -l --local --user --all --not-required --short --json"),
        runs("run", 0).valued("--spec"),
        opaque("install").output_folder("-t --target"),
        writes("download", Cwd).valued("-r --platform --python-version").flags("--no-deps").folder("-d --dest"),
        writes("lock", Fixed("pylock.toml")).valued("-r -e").unless("-o --output").output("-o --output"),
    ]).flags("-q --quiet -v --verbose -V --no-* --disable-pip-version-check").output("--log").short_help(),
    writes("pip-compile", Cwd)
        .flags("-q --quiet -U --upgrade --generate-hashes --strip-extras")
        .unless("-n --dry-run -o --output-file")
        .output("-o --output-file")
        .short_help(),
];

pub const UV_VALUED: &str = "-p --python --project --cache-dir --color --config-file --index \
    --default-index -i --index-url --extra-index-url -f --find-links --extra --no-extra --group \
    --only-group --no-group --package --exclude-newer --resolution --prerelease --link-mode \
    --python-version --python-platform --format --output-format --env-file -w --with \
    --with-editable --with-requirements --from";
pub const UV_FLAGS: &str = "-q --quiet -v --verbose -V -n --no-* --all-* --only-dev --dev \
    --offline --refresh --frozen --locked --active --isolated --system --managed-python";

/// The subcommands of uv. `--project` moves what uv itself writes, and not the commands that it
/// runs.
#[rustfmt::skip]
const UV: Table = table![
    custom("run", uv_run).flags("-m --module").in_order(),
    group("tool", table![runs("run", 0), reads("list dir")]),
    writes("add remove", Cwd)
        .valued("-r --requirements --optional --rev --tag --branch")
        .flags("--editable --raw")
        .folder("--project")
        .output("--script")
        .unless("--script"),
    writes("lock", Cwd)
        .valued("-P --upgrade-package --script")
        .flags("-U --upgrade")
        .folder("--project")
        .unless("--dry-run --check --check-exists --locked --frozen"),
    custom("format", uv_format).folder("--project").unless("--check --diff"),
    writes("sync", Cwd).when("-U --upgrade -P --upgrade-package").or_opaque().folder("--project").unless("--dry-run"),
    custom("version", uv_version).valued("--bump").flags("--short").folder("--project").unless("--dry-run"),
    writes("init", Below(0))
        .valued("--name --description --vcs --build-backend --author-from")
        .flags("--app --lib --bare --package --script"),
    // They bring the lock file up to date first.
    opaque("export tree").valued("-d --depth").unless("--frozen --locked").output("-o --output-file"),
    group("pip", table![
        reads("list show freeze tree check").flags("-e --editable --outdated"),
        reads("compile").flags("-U --upgrade --universal --generate-hashes").output("-o --output-file"),
    ]),
    group("python", table![writes("pin", CwdIfOperands).unless("--global"), reads("list find dir")]),
    reads(". help"),
];

#[rustfmt::skip]
const POETRY: Table = table![
    runs("run", 0),
    writes("add remove update lock init", Cwd)
        .valued("-G --group -E --extras")
        .flags("-D --dev --lock")
        .folder("-P --project")
        .unless("--dry-run --check"),
    writes("version", CwdIfOperands).flags("-s --short").folder("-P --project").unless("--dry-run"),
    writes("new", Below(0)).valued("--name --python").flags("--src --flat"),
    group("source", table![writes("add remove", Cwd).folder("-P --project"), reads("show")]),
    custom("config", poetry_config).flags("--local --list --unset").folder("-P --project"),
    reads(". show list check about search").flags("-t --tree -o --outdated -l --latest --lock --strict"),
    reads("export").valued("-f --format").flags("--without-hashes").output("-o --output"),
];

fn uv_run(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let words = match options.verb() {
        _ if options.has("-m --module") => prepend("python", &prepend("-m", &options.operands)),
        Some("-") => prepend("python", &options.operands),
        _ => options.operands.clone(),
    };
    let leaves_lock_alone = options.has("--frozen --locked --no-sync --no-project");
    if leaves_lock_alone {
        run_words(&words)
    } else {
        and_opaque(run_words(&words))
    }
}

/// Runs `uv format` as `ruff format`. What follows `--` is for ruff.
fn uv_format(call: &Invocation) -> Vec<Action> {
    let args: Vec<TextRef> = prepend("format", &call.options.operands);
    run_words(&prepend("ruff", &args))
}

fn uv_version(call: &Invocation) -> Vec<Action> {
    if call.options.operands.is_empty() && !call.options.has("--bump") {
        return Vec::new();
    }
    vec![write_below(HERE)]
}

fn poetry_config(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let sets = options.operands.len() > 1 || options.has("--unset");
    if sets && options.has("--local") {
        return vec![write_below(HERE)];
    }
    Vec::new()
}
