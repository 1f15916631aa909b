//! npm and its kin. Each has a few subcommands of its own, and then those that they share.

use super::packages::{is_project_tool, scaffold_in};
use super::row::Targets::{Below, Cwd, TreesOrCwd};
use super::row::{Row, checker, custom, group, opaque, reads, writes};
use super::table::{Table, table};
use super::wrappers::{run_package, run_words};
use super::{
    Action, HERE, Invocation, Options, and_opaque, interpreters, linters, owned, prepend, within,
    write_below, write_each,
};
use crate::classify::Kind;
use crate::model::text::TextRef;

#[rustfmt::skip]
pub const ROWS: Table = table![
    group("npm", NPM)
        .valued("-w --workspace -L --location --loglevel --registry --cache --userconfig --tag --scope --otp --depth \
            --omit --include --only --before --min-release-age --install-strategy --save-prefix --cpu --os --libc \
            --audit-level --script-shell --logs-dir --proxy --https-proxy --cafile --lockfile-version --preid -m \
            --message --access --user-agent --node-options --globalconfig --noproxy --allow-git --allow-scripts")
        .flags(FLAGS)
        .folder("-C --prefix")
        .short_help(),
    group("pnpm", PNPM)
        .valued("-F --filter --filter-prod --location --loglevel --registry --reporter --store-dir --lockfile-dir \
            --virtual-store-dir --modules-dir --node-linker --package-import-method --allow-build --save-prefix \
            --depth --cpu --os --libc --audit-level")
        .flags(FLAGS)
        .folder("-C --dir --prefix")
        .short_help(),
    // Its first version does as it is told if `-h` comes after an operand.
    group("yarn", YARN)
        .valued("--registry --cache-folder --modules-folder --global-folder --mutex --network-timeout --mode --proxy \
            --https-proxy --depth --pattern --level")
        .flags(FLAGS)
        .folder("--cwd"),
    group("bun", BUN)
        .valued("-F --filter --config --registry --cache-dir --backend --linker --omit --env-file --cpu --os")
        .flags(FLAGS)
        .folder("--cwd")
        .short_help(),
];

const FLAGS: &str = "-s --silent -q --quiet --verbose -v --json -l --long -p --parseable -a --all \
    -y --yes -f --force -g --global -r --recursive -w --workspace-root --workspaces --if-present \
    -D -E -O -P -S --save* --dev --prod --production --exact --optional --peer --offline \
    --prefer-* --ignore-scripts --legacy-peer-deps --frozen-lockfile --dry-run --no-*";
const CHANGES_NOTHING_HERE: &str = "-g --global --location=global --dry-run";
const SET_CONFIG: Row = writes("set delete rm edit fix", Cwd)
    .when("--location=project -L=project")
    .or_opaque();

#[rustfmt::skip]
const NPM: Table = table![
    custom("add in inst isntall it install-test", install).unless(CHANGES_NOTHING_HERE),
    custom("shrinkwrap", change_package),
    custom("link ln", install).when("--save -S -D --save-dev").or_opaque(),
    Row { names: "set", ..SET_CONFIG },
    // It stays in the working folder, whatever the prefix.
    custom("exec x", exec).valued("-C --prefix --package -c --call").in_order(),
    reads(". ls ll la view v show explain search root bin prefix whoami query"),
    group("*", SHARED),
];

#[rustfmt::skip]
const PNPM: Table = table![
    custom("link ln it install-test", install).unless(CHANGES_NOTHING_HERE),
    custom("patch-remove set-script approve-builds", change_package),
    reads(". ls ll la view v show search root bin prefix whoami"),
    group("*", SHARED),
];

#[rustfmt::skip]
const YARN: Table = table![
    custom("workspace", |call| run_words(&prepend("yarn", call.options.operands_from(1)))).in_order(),
    custom("upgrade-interactive", change_package),
    group("set plugin", table![writes("version resolution import remove", Cwd)]),
    opaque(".").unless("-v"),
    reads("bin versions"),
    group("*", SHARED),
];

#[rustfmt::skip]
const BUN: Table = table![
    custom("a", change_package).unless(CHANGES_NOTHING_HERE),
    writes("init", Below(0)).flags("-m --minimal --react"),
    custom("c", create).valued("--template"),
    custom("link patch", change_package).when("--save --commit").or_opaque(),
    writes("fmt", TreesOrCwd).unless("--check"),
    group("pm", table![reads(". ls bin whoami view hash untrusted"), writes("trust migrate", Cwd), group("*", SHARED)]),
    checker("test"),
    // It upgrades itself.
    opaque("upgrade"),
    custom(".", interpreters::node).flags("--eval --print").unless("-v --revision"),
    group("*", SHARED).flags("-e --eval --print"),
];

#[rustfmt::skip]
const SHARED: Table = table![
    custom("install i", install).flags("--package-lock-only --lockfile-only").unless(CHANGES_NOTHING_HERE),
    custom("add remove rm r un uninstall update up u upgrade import patch-commit", change_package)
        .flags("--latest")
        .unless(CHANGES_NOTHING_HERE),
    custom("dedupe ddp", change_package).unless("--dry-run --check"),
    custom("unlink", install).unless(CHANGES_NOTHING_HERE),
    custom("init create", create).valued("--template"),
    custom("version", version).valued("--new-version"),
    group("audit", table![writes("fix", Cwd).unless("--dry-run"), writes(". signatures", Cwd).when("--fix")]),
    group("pkg", table![custom("set delete fix", change_manifest), reads("get")]),
    group("config c", table![SET_CONFIG, reads("get list ls")]),
    custom("pack", pack).valued("--pack-destination --destination --out --filename"),
    custom("exec x dlx", exec).valued("-p --package -c --call").in_order(),
    reads("list info outdated why help licenses"),
    custom("run run-script *", script_or_program).in_order(),
];

/// Moves the actions to an unknown folder if they are for a workspace, whose folder is not in the
/// call.
fn in_package(call: &Invocation, actions: Vec<Action>) -> Vec<Action> {
    let options = &call.options;
    // npm's `-w` names a workspace, while pnpm's takes no value and means the root.
    let is_named = options.value("-w -F --filter --workspace").is_some();
    if is_named || options.has("-r --recursive --workspaces") {
        vec![within(TextRef::UNKNOWN, actions)]
    } else {
        actions
    }
}

fn change_package(call: &Invocation) -> Vec<Action> {
    if call.options.has("--no-save --save=false") {
        return vec![Action::Opaque];
    }
    in_package(call, vec![write_below(HERE)])
}

fn change_manifest(call: &Invocation) -> Vec<Action> {
    in_package(call, write_each(Kind::File, ["package.json"]))
}

/// Returns what `install` does. With packages named, it adds them.
fn install(call: &Invocation) -> Vec<Action> {
    const LOCKS: &str = "--package-lock-only --lockfile-only --fix-lockfile --mode=update-lockfile";
    let options = &call.options;
    let locks = options.has(LOCKS) && !options.has("--frozen-lockfile");
    if options.operands.is_empty() && !locks {
        return vec![Action::Opaque];
    }
    change_package(call)
}

/// Returns what `create` writes. The first operand names the template.
fn create(call: &Invocation) -> Vec<Action> {
    vec![scaffold_in(call.options.operands_from(1))]
}

fn version(call: &Invocation) -> Vec<Action> {
    const BUMPS: &str =
        "--new-version --major --minor --patch --premajor --preminor --prepatch --prerelease";
    if call.options.operands.is_empty() && !call.options.has(BUMPS) {
        return vec![Action::Opaque];
    }
    change_package(call)
}

/// Returns what `pack` does. It runs the package's scripts first, even in a dry run.
fn pack(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    and_opaque(match options.value("--out --filename") {
        _ if options.has("--dry-run") => Vec::new(),
        Some(file) => write_each(Kind::File, [file]),
        None => call.fills_folder("--pack-destination --destination"),
    })
}

fn exec(call: &Invocation) -> Vec<Action> {
    in_package(call, run_package(call))
}

/// Returns what running a script or a program by name does. `pnpm prettier -w .` runs a package's
/// program, unless a script has that name. A script may do anything, and is a fixer if it is told
/// to fix.
fn script_or_program(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("-e --eval --print") || (call.name == "bun" && options.has("-p")) {
        return interpreters::node(call);
    }

    let mut actions = Vec::new();
    if options
        .operand(0)
        .is_some_and(|name| is_project_tool(name) || name == "rimraf")
    {
        actions.push(Action::Run(owned(&options.operands)));
    } else if let [script, args @ ..] = &options.operands[..]
        && linters::script_is_told_to_fix(*script, args)
    {
        actions.push(write_below(HERE));
    }

    // npm takes its own options from after the script's name too.
    let late_options = Options::scan(&options.operands, &["--prefix"]);
    let folder = late_options.value("--prefix").unwrap_or(HERE);
    vec![within(folder, in_package(call, and_opaque(actions)))]
}
