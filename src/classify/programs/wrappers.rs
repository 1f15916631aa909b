//! Programs that run another.

use super::row::{Row, custom, group, opaque, reads, runs};
use super::{Action, Invocation, owned, script, write_each};
use crate::classify::Kind;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    runs("nohup setsid noglob nocorrect unbuffer chronic busybox toybox torsocks fakeroot corepack", 0),
    runs("exec", 0).valued("-a"),
    runs("nice", 0).valued("-n --adjustment"),
    runs("ionice", 0).valued("-c -n --class --classdata"),
    runs("stdbuf", 0).valued("-i -o -e"),
    runs("caffeinate", 0).valued("-t -w"),
    runs("xvfb-run", 0).valued("-n -s -e -f"),
    runs("cross-env", 0),
    runs("dotenv", 0).valued("-e -f -v"),
    runs("timeout", 1).valued("-s --signal -k --kill-after"),
    runs("taskset chrt", 1),
    runs("sudo doas", 0).valued("-u -g -h -p -C -r -t -T -U --user --group").folder("-D --chdir").unless("-l --list"),
    runs("time", 0).valued("-f --format").output("-o --output"),
    runs("strace ltrace", 0).valued("-e -p -s -P -u -E").output("-o --output"),
    runs("valgrind", 0).output("--log-file"),
    custom("env", env).valued("-u --unset -S --split-string -P").folder("-C --chdir").in_order(),
    custom("flock", flock).valued("-w -E --timeout --conflict-exit-code").in_order(),
    custom("watch", |call| vec![script(&call.options.operands.join(" "))]).valued("-n --interval").in_order(),
    custom("hyperfine", hyperfine)
        .valued("-w -r -m -M -n -p -s --warmup --runs --min-runs --max-runs --prepare --setup")
        .output("--export-json --export-markdown --export-csv"),
    custom("su runuser", command_option).valued("-c --command"),
    custom("script", typescript).valued("-c --command"),
    custom("npx bunx pnpx uvx", run_package)
        .valued("-p --package -c --call -w --workspace --from --with --python")
        .in_order(),
    group("mise rtx", &[
        custom("exec x", after_dashes).valued("-c --command"),
        custom("use u", |_| write_each(Kind::File, ["mise.toml"])).unless("-g --global -n --dry-run"),
        reads("ls list current which where env version doctor"),
    ]).folder("-C --cd"),
    group("doppler op infisical dotenvx", &[custom("run", after_dashes).valued("--command")]),
    group("asdf rbenv pyenv nodenv fnm", &[runs("exec", 0), reads("version versions which list current")]),
    group("direnv", &[runs("exec", 1)]),
    group("conda mamba micromamba", &[
        runs("run", 0).valued("-n -p --name --prefix").folder("--cwd"),
        reads("list info search"),
    ]),
    group("rustup", &[runs("run", 1), reads("show which")]),
    group("rtk", &[runs("proxy err test summary", 0), reads("read gain smart json deps log"), runs("*", 0)]),
    group("nix", &[custom("develop shell", nix).in_order()]),
    opaque("source ."),
];

/// Runs `NAME=value… program args…`.
pub fn run_words(words: &[&str]) -> Vec<Action> {
    let settings = words
        .iter()
        .map_while(|word| word.split_once('=').filter(|(name, _)| !name.contains('/')));
    let variables: Vec<_> = settings
        .map(|(name, value)| (name.into(), value.into()))
        .collect();
    let actions = vec![Action::Run(owned(&words[variables.len()..]))];
    if variables.is_empty() {
        actions
    } else {
        vec![Action::Within {
            folder: ".".into(),
            variables,
            actions,
        }]
    }
}

fn env(call: &Invocation) -> Vec<Action> {
    let split = call
        .options
        .value("-S --split-string")
        .and_then(|words| shell_words::split(words).ok())
        .unwrap_or_default();
    let operands = call
        .options
        .operands
        .strip_prefix(&["-"])
        .unwrap_or(&call.options.operands);
    run_words(
        &split
            .iter()
            .map(String::as_str)
            .chain(operands.iter().copied())
            .collect::<Vec<_>>(),
    )
}

fn flock(call: &Invocation) -> Vec<Action> {
    let ran = match call.options.operands_from(1) {
        [] => return Vec::new(),
        ["-c" | "--command", text] => vec![script(text)],
        command => run_words(command),
    };
    write_each(Kind::File, call.options.operand(0))
        .into_iter()
        .chain(ran)
        .collect()
}

fn command_option(call: &Invocation) -> Vec<Action> {
    vec![
        call.options
            .value("-c --command --call")
            .map_or(Action::Opaque, script),
    ]
}

/// GNU: `script -c COMMAND FILE`. BSD: `script FILE COMMAND…`.
fn typescript(call: &Invocation) -> Vec<Action> {
    let ran = match call.options.operands_from(1) {
        [] => command_option(call),
        _ => run_words(
            &call
                .args
                .iter()
                .map(String::as_str)
                .skip_while(|arg| arg.starts_with('-'))
                .skip(1)
                .collect::<Vec<_>>(),
        ),
    };
    write_each(
        Kind::File,
        [call.options.operand(0).unwrap_or("typescript")],
    )
    .into_iter()
    .chain(ran)
    .collect()
}

fn after_dashes(call: &Invocation) -> Vec<Action> {
    match call.options.dashes_at {
        Some(at) => run_words(call.options.operands_from(at)),
        None => command_option(call),
    }
}

fn nix(call: &Invocation) -> Vec<Action> {
    match call
        .args
        .iter()
        .position(|arg| arg == "-c" || arg == "--command")
    {
        Some(at) => vec![Action::Run(call.args[at + 1..].to_vec())],
        None => vec![Action::Opaque],
    }
}

/// A package runs the program of its own name: `npx @biomejs/biome@1 check`.
pub fn run_package(call: &Invocation) -> Vec<Action> {
    let Some((package, args)) = call.options.operands.split_first() else {
        return command_option(call);
    };
    let program = if package.starts_with('@') {
        package.rsplit('/').next().unwrap_or(package)
    } else {
        package
    };
    if program.starts_with("create-") {
        return vec![super::packages::scaffold_in(args)];
    }
    run_words(&[&[program], args.strip_prefix(&["--"]).unwrap_or(args)].concat())
}

fn hyperfine(call: &Invocation) -> Vec<Action> {
    call.options
        .operands
        .iter()
        .copied()
        .chain(call.options.values("-p -s --prepare --setup"))
        .map(script)
        .collect()
}
