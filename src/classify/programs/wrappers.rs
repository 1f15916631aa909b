//! Programs that run another.

use super::packages::{is_project_tool, scaffold_in};
use super::python_packages::{UV_FLAGS, UV_VALUED};
use super::row::Targets::{Below, Cwd, CwdIfOperands, Fixed};
use super::row::{custom, group, opaque, reads, runs, writes};
use super::table::{Table, table};
use super::{
    Action, HERE, Invocation, and_opaque, lists, owned, prepend, script, split_before, write_each,
};
use crate::classify::Kind;
use crate::model::text::{Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    runs("nohup noglob nocorrect unbuffer chronic busybox toybox torsocks fakeroot cross-env", 0),
    runs("setsid", 0).flags("-f -w"),
    runs("exec", 0).valued("-a").flags("-c -l"),
    runs("nice", 0).valued("-n --adjustment"),
    runs("ionice", 0).valued("-c -n --class --classdata"),
    runs("stdbuf", 0).valued("-i -o -e"),
    runs("xvfb-run", 0).valued("-n -s --server-args").flags("-a --auto-servernum").output("-e -f"),
    runs("timeout", 1).valued("-s --signal -k --kill-after").flags("-v --foreground --preserve-status"),
    runs("taskset chrt", 1).flags("-c -f -r -b -i -o"),
    runs("sudo doas", 0)
        .valued("-u -g -h -p -C -r -t -T -U --user --group")
        .flags("-E --preserve-env -H -n -S -k -v")
        .folder("-D --chdir")
        .unless("-l --list"),
    runs("time", 0).valued("-f --format").flags("-p -v -l -h -a").output("-o --output"),
    runs("strace ltrace", 0).valued("-e -p -s -P -u -E").flags("-f -c -t -T -y -q").output("-o --output"),
    // Its other tools leave a file in the working folder.
    runs("valgrind", 0).flags("-q --leak-check --track-origins --error-exitcode").output("--log-file"),
    custom("env", env).valued("-u --unset -S --split-string -P").flags("-i -v --null").folder("-C --chdir").in_order(),
    custom("flock", flock).valued("-w -E --timeout --conflict-exit-code").flags("-n -s -x -u -o --nonblock").in_order(),
    custom("watch", |call| vec![script(Text::joined(&call.options.operands, " "))])
        .valued("-n --interval")
        .flags("-d -t -c -g -e")
        .in_order(),
    custom("hyperfine", hyperfine)
        .valued("-w -r -m -M -n -p -s -c --warmup --runs --min-runs --max-runs --prepare --setup --cleanup")
        .flags("-N -i --show-output")
        .output("--export-json --export-markdown --export-csv"),
    custom("su runuser", command_option).valued("-c --command"),
    custom("script", typescript).valued("-c --command -t").flags("-a -e -f -F -k -q -r").unless("-p").in_order(),
    custom("npx bunx pnpx", run_package)
        .valued("-p --package -c --call -w --workspace --registry")
        .flags("-y --yes -q --quiet --silent --no --no-install --bun --offline --prefer-offline")
        .in_order(),
    custom("uvx", run_package).valued(UV_VALUED).flags(UV_FLAGS).folder("--directory").in_order(),
    group("corepack", table![
        writes("use up", Fixed("package.json")),
        opaque("install enable disable pack prepare cache"),
        runs("*", 0),
    ]),
    group("dotenv", table![writes("set unset", Fixed(".env")), runs("run", 0), runs("*", 0)]).valued("-e -f -v"),
    group("mise rtx", table![
        custom("exec x", after_dashes).valued("-c --command"),
        writes("use u unuse unset fmt", Fixed("mise.toml")).flags("--pin").unless("-g --global -n --dry-run --check"),
        writes("set", CwdIfOperands).unless("-g --global"),
        reads("ls list current which where env version doctor").flags("--json"),
    ]).flags("-q --quiet -y --yes").folder("-C --cd").short_help(),
    group("doppler op infisical dotenvx", table![
        custom("run", after_dashes).valued("--command -p --project -c --config -f --env --env-file"),
    ]),
    group("asdf rbenv pyenv nodenv fnm", table![
        runs("exec", 0),
        writes("local set", CwdIfOperands).unless("-u --home"),
        reads("version versions which list current"),
    ]),
    group("direnv", table![runs("exec", 1)]),
    group("conda mamba micromamba", table![
        runs("run", 0).flags("--no-capture-output --live-stream").folder("--cwd"),
        reads("list info search").flags("--json -e --envs"),
    ]).valued("-n -p --name --prefix"),
    group("rustup", table![runs("run", 1), reads("show which")]),
    group("rtk", table![
        runs("proxy err test summary", 0),
        custom("lint", rtk_lint).any_option(),
        reads("read gain smart json deps log").any_option(),
        runs("*", 0),
    ]).flags("-u --ultra-compact -v --verbose"),
    group("nix", table![
        custom("develop shell", nix).any_option().in_order(),
        group("flake", table![writes("update lock", Fixed("flake.lock")), writes("init", Cwd), writes("new", Below(0))]),
        writes("fmt", Cwd),
    ]),
    opaque("source . tmux"),
    // macOS
    runs("caffeinate", 0).valued("-t -w").flags("-d -i -m -s -u"),
    runs("arch", 0).valued("-arch -d -e").flags("-arm64 -arm64e -x86_64 -x86_64h -i386 -c -h"),
    runs("xcrun", 0).valued("-sdk --sdk --toolchain").flags("-r --run -l -n").unless("-f --find -find --show-sdk-path"),
    runs("sandbox-exec", 0).valued("-f -n -p -D"),
];

/// Runs `NAME=value… program args…`.
pub fn run_words(words: &[TextRef]) -> Vec<Action> {
    let variables: Vec<(Text, Text)> = words.iter().map_while(as_setting).collect();
    let actions = vec![Action::Run(owned(&words[variables.len()..]))];
    if variables.is_empty() {
        return actions;
    }
    vec![Action::Within {
        folder: HERE.into(),
        variables,
        actions,
    }]
}

/// Runs the operands as a command, for a wrapper that may first write, or run code of the
/// project's.
pub fn run_words_and_more(call: &Invocation) -> Vec<Action> {
    and_opaque(run_words(&call.options.operands))
}

fn as_setting(word: &TextRef) -> Option<(Text, Text)> {
    let (name, value) = word.split_once("=")?;
    (!name.has_separator()).then(|| (name.into(), value.into()))
}

/// Returns the words, less the first if it is `unwanted`.
fn without_leading<'l, 'a>(unwanted: &str, words: &'l [TextRef<'a>]) -> &'l [TextRef<'a>] {
    match words {
        [first, rest @ ..] if *first == unwanted => rest,
        _ => words,
    }
}

fn env(call: &Invocation) -> Vec<Action> {
    let split = match call.options.value("-S --split-string") {
        Some(line) => shell_words::split(line.marked()).unwrap_or_default(),
        None => Vec::new(),
    };
    let mut words: Vec<TextRef> = split.iter().map(TextRef::from).collect();
    words.extend(without_leading("-", &call.options.operands));
    run_words(&words)
}

fn flock(call: &Invocation) -> Vec<Action> {
    let ran = match call.options.operands_from(1) {
        [] => return Vec::new(),
        [flag, text] if *flag == "-c" || *flag == "--command" => vec![script(text)],
        command => run_words(command),
    };
    let mut actions = write_each(Kind::File, call.options.operand(0));
    actions.extend(ran);
    actions
}

fn command_option(call: &Invocation) -> Vec<Action> {
    match call.options.value("-c --command --call") {
        Some(line) => vec![script(line)],
        None => vec![Action::Opaque],
    }
}

/// Returns what `script` does. GNU: `script -c COMMAND FILE`, in any order. BSD:
/// `script FILE COMMAND…`.
fn typescript(call: &Invocation) -> Vec<Action> {
    let log = call.options.operand(0).unwrap_or("typescript".into());
    let mut actions = write_each(Kind::File, [log]);
    actions.extend(match call.options.operands_from(1) {
        [] => command_option(call),
        [option, line] if lists("-c --command", option) => vec![script(line)],
        command => run_words(command),
    });
    actions
}

/// Returns what `rtk lint` runs: eslint, unless it is given another linter's name.
fn rtk_lint(call: &Invocation) -> Vec<Action> {
    match call.args {
        [linter, ..] if is_project_tool(*linter) => and_opaque(run_words(call.args)),
        args => and_opaque(run_words(&prepend("eslint", args))),
    }
}

fn after_dashes(call: &Invocation) -> Vec<Action> {
    match call.options.dashes_at {
        Some(at) => run_words(call.options.operands_from(at)),
        None => command_option(call),
    }
}

/// Returns what `nix develop` or `nix shell` does. It may write a lock file, and runs the shell's
/// hook.
fn nix(call: &Invocation) -> Vec<Action> {
    match split_before(call.args, |arg| *arg == "-c" || *arg == "--command") {
        (_, [_, command @ ..]) => and_opaque(vec![Action::Run(owned(command))]),
        _ => vec![Action::Opaque],
    }
}

/// Runs the program that has a package's own name: `npx @biomejs/biome@1 check`.
pub fn run_package(call: &Invocation) -> Vec<Action> {
    let Some((&package, args)) = call.options.operands.split_first() else {
        return command_option(call);
    };
    let is_scoped = package.starts_with("@");
    let program = if is_scoped {
        package.after_last("/")
    } else {
        package
    };
    if program.starts_with("create-") {
        return vec![scaffold_in(args)];
    }
    run_words(&prepend(program, without_leading("--", args)))
}

fn hyperfine(call: &Invocation) -> Vec<Action> {
    let timed = call.options.operands.iter().copied();
    let preparations = call.options.values("-p -s -c --prepare --setup --cleanup");
    timed.chain(preparations).map(script).collect()
}
