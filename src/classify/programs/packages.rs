//! Package managers and build tools.
//!
//! Changing what is declared is a write; building or installing it is not.

use super::row::Targets::{Cwd, CwdIfOperands, Fixed, TreesOrCwd};
use super::row::{Row, custom, group, opaque, reads, runs, writes};
use super::wrappers::{run_package, run_words};
use super::{
    Action, HERE, Invocation, Options, and_opaque, formatters, interpreters, lists, owned, prepend,
    within, write_below, write_each,
};
use crate::classify::Kind;
use crate::model::text::TextRef;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    group("cargo", CARGO).valued("-Z --config --color").folder("-C"),
    group("go", GO).folder("-C"),
    custom("npm pnpm yarn bun", node_packages)
        .valued("-w? -F --filter --workspace --loglevel --registry")
        .folder("-C --dir --prefix --cwd")
        .in_order(),
    group("uv", UV).folder("--directory --project"),
    group("poetry pdm pipenv rye hatch pixi", PYTHON_PROJECTS).folder("-C --directory"),
    group("pip pipx", &[
        reads("list show freeze check index help debug inspect"),
        runs("run", 0).valued("--spec"),
        opaque("install").output_folder("-t --target"),
        custom("download", |call| call.fills_folder("-d --dest")).valued("-d --dest"),
    ]),
    writes("pip-compile", Cwd).unless("-n --dry-run -o --output-file").output("-o --output-file"),
    group("bundle bundler", &[
        runs("exec", 0),
        writes("add remove update lock init binstubs", Cwd).unless("--print"),
        reads("list show info outdated check version"),
    ]),
    group("rails", &[writes("generate g destroy d", Cwd).unless("-p --pretend"), custom("new", scaffold)]),
    writes("ncu npm-check-updates", Cwd).when("-u --upgrade"),
    group("pre-commit", &[writes("autoupdate", Fixed(".pre-commit-config.yaml"))]),
    group("composer", &[
        writes("require remove update init", Cwd).unless("--dry-run"),
        reads("show outdated validate"),
    ]),
    group("dotnet", &[
        writes("add remove new", Cwd).unless("--dry-run --list"),
        writes("format", Cwd).unless("--verify-no-changes"),
    ]),
    group("mix", &[
        writes("format", TreesOrCwd).unless("--check-formatted --dry-run"),
        writes("deps.update deps.unlock", Cwd),
    ]),
    custom("mvn mvnw gradle gradlew", java_build).folder("-p --project-dir").unless("--dry-run"),
    opaque("make gmake ninja").valued("-f -I -o -W").folder("-C --directory"),
];

pub const ADD_OR_REMOVE: Row =
    writes("add remove rm uninstall", Cwd).unless("-g --global --dry-run --no-save");

#[rustfmt::skip]
const CARGO: &[Row] = &[
    custom("fmt", cargo_fmt).valued("--manifest-path"),
    custom("add remove rm update upgrade fix generate-lockfile set-version vendor", manifest_folder)
        .valued("--manifest-path -p -F")
        .unless("--dry-run -n"),
    custom("clippy", |call| if call.options.has("--fix") { manifest_folder(call) } else { vec![Action::Opaque] })
        .valued("--manifest-path"),
    custom("new init", scaffold).valued("--name --edition --vcs --registry"),
    writes("sort", Cwd).unless("-c --check"),
    writes("machete", Cwd).when("--fix"),
    group("insta", &[writes("accept review", Cwd), writes("test", Cwd).when("--accept")]),
    reads(". tree metadata search info version help pkgid locate-project verify-project"),
];

#[rustfmt::skip]
const GO: &[Row] = &[
    writes("fmt fix", Cwd).valued("-mod").unless("-n -diff"),
    writes("get", Fixed("go.mod")).unless("-n").valued("-tags"),
    group("mod work", &[
        writes("tidy init vendor use sync", Cwd).valued("-go").unless("-diff"),
        writes("edit", Fixed("go.mod")).valued("-go").unless("-print -json"),
        reads("graph why verify download"),
    ]),
    custom("run tool", go_program).in_order(),
    reads(". env version list doc vet help"),
];

#[rustfmt::skip]
pub const NODE: &[Row] = &[
    ADD_OR_REMOVE,
    custom("install i in", install).unless("-g --global --dry-run --no-save"),
    writes("un r unlink update up upgrade dedupe import patch-commit", Cwd).unless("-g --global --dry-run --no-save"),
    custom("init create", |call| vec![scaffold_in(call.options.operands_from(1))]),
    writes("version", CwdIfOperands),
    group("audit", &[writes("fix", Cwd).unless("--dry-run"), reads("*")]),
    group("pkg", &[writes("set delete fix", Fixed("package.json")), reads("*")]),
    custom("pack", |call| call.fills_folder("--pack-destination"))
        .valued("--pack-destination")
        .unless("--dry-run"),
    custom("exec x dlx", run_package).valued("-p --package -c --call -w --workspace").in_order(),
    custom("workspace", |call| run_words(&prepend("yarn", call.options.operands_from(1)))).in_order(),
    reads("ls list ll la view info show outdated why explain search root bin prefix whoami help licenses"),
    custom("run *", script_or_program).in_order(),
];

#[rustfmt::skip]
const UV: &[Row] = &[
    custom("run", uv_run)
        .in_order()
        .valued("-p -w --python --with --with-requirements --extra --group --package --env-file --index")
        .folder("--directory"),
    group("tool", &[runs("run", 0).valued("--from --with -p --python"), reads("list dir")]),
    writes("add remove lock format", Cwd)
        .folder("--directory --project")
        .output("--script")
        .unless("--script --dry-run --check --check-exists --diff"),
    custom("sync", uv_sync).unless("--dry-run"),
    writes("version", Cwd).when("--bump").unless("--dry-run"),
    custom("init", scaffold).valued("-p --python --name"),
    reads("export tree help").output("-o --output-file"),
    group("pip", &[reads("list show freeze tree check"), reads("compile").output("-o --output-file")]),
    group("python", &[writes("pin", CwdIfOperands).unless("--global"), reads("list find dir")]),
];

#[rustfmt::skip]
const PYTHON_PROJECTS: &[Row] = &[
    runs("run", 0),
    writes("add remove uninstall update upgrade lock init fmt", Cwd).unless("--dry-run --check"),
    writes("install version", CwdIfOperands)
        .valued("-E -G -r -e --extras --with --without --only --group --python")
        .unless("--dry-run"),
    custom("new", scaffold),
    reads("show list check graph export").output("-o --output"),
];

fn manifest_folder(call: &Invocation) -> Vec<Action> {
    match call.options.value("--manifest-path") {
        Some(manifest) => vec![write_below(&manifest.dirname())],
        None => vec![write_below(HERE)],
    }
}

/// `cargo fmt` hands what follows `--` to rustfmt.
fn cargo_fmt(call: &Invocation) -> Vec<Action> {
    let only_checks = |arg| lists("--check stdout --emit=stdout -h", arg);
    if call.args.iter().any(only_checks) {
        return Vec::new();
    }
    manifest_folder(call)
}

fn scaffold(call: &Invocation) -> Vec<Action> {
    vec![scaffold_in(&call.options.operands)]
}

pub fn scaffold_in(args: &[TextRef]) -> Action {
    let folder = args.iter().find(|arg| !arg.starts_with("-"));
    write_below(folder.unwrap_or(&HERE))
}

fn node_packages(call: &Invocation) -> Vec<Action> {
    const FOLDER_OPTIONS: &str = "--prefix --cwd --dir -C";
    let options = &call.options;
    if call.name == "bun" && options.has("-e -p --eval --print") {
        return interpreters::node(call);
    }
    let asks_version = options.has("-v") && options.operands.is_empty();
    if asks_version || options.has("-g --global") {
        return Vec::new();
    }

    let mut words = &options.operands[..];
    let mut in_workspace = options.has("-F --filter --workspace -r --recursive");
    // npm's `-w` names a workspace, while pnpm's takes no value.
    let workspace_follows =
        call.name == "npm" && options.value("-w").is_some_and(|name| name.is_empty());
    if workspace_follows && let [_, rest @ ..] = words {
        words = rest;
        in_workspace = true;
    }

    // The row has seen to a folder before the subcommand, but one after it counts too.
    let late_folder = if options.has(FOLDER_OPTIONS) {
        None
    } else {
        Options::scan(call.args, &[FOLDER_OPTIONS]).value(FOLDER_OPTIONS)
    };
    let folder = match late_folder {
        Some(folder) => folder,
        None if in_workspace => TextRef::UNKNOWN,
        None => HERE,
    };
    let words = Options::scan_in_order(words, &[]).operands;
    vec![within(folder, call.subcommand(NODE, &words))]
}

/// With packages named, it adds them.
fn install(call: &Invocation) -> Vec<Action> {
    let mut is_value = false;
    for arg in call.args {
        if !is_value && !arg.starts_with("-") {
            return vec![write_below(HERE)];
        }
        is_value = install_option_takes_value(arg);
    }
    vec![Action::Opaque]
}

/// These tools have hundreds of options with values, and few flags that go with adding.
fn install_option_takes_value(word: &TextRef) -> bool {
    const FLAGS: &str = "--dev --exact --optional --peer --force --silent --offline --verbose \
        --legacy-peer-deps --ignore-scripts --prefer-offline --workspace-root --package-lock-only \
        --lockfile-only --";
    if !word.starts_with("--") {
        return lists("-w -F -C", word);
    }
    let is_flag = word.starts_with("--save") || word.starts_with("--no-") || lists(FLAGS, word);
    !is_flag && !word.contains("=")
}

fn uv_run(call: &Invocation) -> Vec<Action> {
    let operands = &call.options.operands;
    match call.options.verb() {
        Some("-") => run_words(&prepend("python", operands)),
        _ => run_words(operands),
    }
}

fn is_formatter(name: TextRef) -> bool {
    let row = name
        .known()
        .and_then(|name| super::row::find(formatters::ROWS, name));
    row.is_some()
}

/// `go run mvdan.cc/gofumpt@latest -w .`
fn go_program(call: &Invocation) -> Vec<Action> {
    let Some((package, args)) = call.options.operands.split_first() else {
        return Vec::new();
    };
    let name = package.before_first("@").basename();
    if package.starts_with(".") || !is_formatter(name.view()) {
        return vec![Action::Opaque];
    }
    run_words(&prepend(&name, args))
}

/// `pnpm prettier -w .` runs a package's program, unless a script has that name. A script may do
/// anything, and is a fixer if it is told to fix.
fn script_or_program(call: &Invocation) -> Vec<Action> {
    let is_program = |name| is_formatter(name) || name == "rimraf";
    let mut actions = Vec::new();
    if call.options.operand(0).is_some_and(is_program) {
        actions.push(Action::Run(owned(&call.options.operands)));
    } else if call.args.iter().any(|arg| lists("--fix --write", arg)) {
        actions.push(write_below(HERE));
    }
    and_opaque(actions)
}

fn java_build(call: &Invocation) -> Vec<Action> {
    const FIXERS: &str = "spotlessApply ktlintFormat googleJavaFormat rewriteRun wrapper \
        spotless:apply fmt:format formatter:format spring-javaformat:apply rewrite:run \
        versions:set versions:use-latest-versions versions:use-latest-releases \
        versions:update-properties archetype:generate";
    // Gradle puts a subproject before the task: `:app:spotlessApply`.
    let fixes = |goal: &TextRef| lists(FIXERS, goal) || lists(FIXERS, goal.after_last(":"));
    if call.options.operands.iter().any(fixes) || call.options.has("--write-locks") {
        return and_opaque(write_each(Kind::Tree, [TextRef::UNKNOWN]));
    }
    vec![Action::Opaque]
}

fn uv_sync(call: &Invocation) -> Vec<Action> {
    if call.options.has("-U --upgrade -P --upgrade-package") {
        return vec![write_below(HERE)];
    }
    vec![Action::Opaque]
}
