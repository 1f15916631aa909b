//! Shells and interpreters: where their code comes from.

use super::row::Targets::{Below, Cwd, CwdIfOperands, TreesOrCwd};
use super::row::{checker, custom, group, writes};
use super::sed::edited_in_place;
use super::table::{Table, table};
use super::wrappers::run_words;
use super::{
    Action, HERE, Invocation, Options, and_opaque, lists, owned, prepend, write_below, write_each,
};
use crate::classify::Kind;
use crate::classify::action::{Code, Language};
use crate::model::call::Dialect;
use crate::model::text::{Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("sh bash zsh dash ksh ash", shell)
        .valued("-o -O --rcfile --init-file")
        .flags("-c -s -e -u -x -v -f -a -h -l -E --login --noprofile --norc --posix")
        .opaque_when("--rcfile --init-file")
        .unless("-n")
        .in_order(),
    custom("python pypy py", python)
        .valued("-W -X")
        .flags("-c -m -u -b -q -s -B -E -I -O -P -S")
        .unless("-V")
        .in_order(),
    custom("node nodejs tsx ts-node", node)
        .valued("-r --require --import --loader --input-type --env-file")
        .flags("-e -p --eval --print --no-warnings --no-deprecation --experimental-strip-types")
        .opaque_when("-r --require --import --loader")
        .unless("-v -c --check")
        .in_order(),
    custom("perl", perl)
        .valued("-e -E -i? -I -M? -m? -F? -x? -C? -V?")
        .flags("-n -p -l -a -s -w -W -T -g")
        // Its `BEGIN` blocks run even so.
        .opaque_when("-c")
        .unless("-v -c")
        .in_order(),
    custom("ruby", perl)
        .valued("-e -i? -I -r -F? -E -x? -W?")
        .flags("-n -p -l -a -w")
        .folder("-C")
        .unless("-c")
        .in_order(),
    custom("php", php).valued("-d -c").unless("-l -v -m -i").in_order(),
    group("deno", table![
        checker("test check"),
        custom("eval", |call| evaluate(Language::JavaScript, call.options.operand(0).map(given), &[])).flags("-p"),
        writes("fmt", TreesOrCwd).valued("--ext --line-width --indent-width").flags("--ignore").unless("--check"),
        writes("lint", TreesOrCwd).flags("--json --compact --ignore").when("--fix"),
        writes("add remove uninstall update bump-version", Cwd).unless("-g --global --dry-run"),
        writes("install i", CwdIfOperands).unless("-g --global -e --entrypoint").opaque_when("-e --entrypoint"),
        writes("outdated", Cwd).when("-u --update").or_opaque(),
        writes("init", Below(0)).flags("--lib --serve --empty"),
    ]).valued("-c --config").flags("-q --quiet").short_help(),
];

/// Python's modules that do what the program of the same name does.
const PROGRAM_MODULES: &str = "black isort ruff autopep8 yapf autoflake pyupgrade pip uv poetry \
    pdm pipenv hatch pipx alembic flask cookiecutter mdformat sqlfluff docformatter pytest unittest \
    nose2 mypy pylint flake8";

fn names_stdin(script: &TextRef) -> bool {
    *script == "-" || *script == "/dev/stdin"
}

fn shell(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let operands = without_plus_options(&options.operands);
    let (text, args) = match (operands, call.surroundings.stdin) {
        ([text, args @ ..], _) if options.has("-c") => (*text, args.to_vec()),
        ([flag, text, args @ ..], _) if *flag == "-c" => (*text, args.to_vec()),
        ([script, args @ ..], Some(stdin)) if names_stdin(script) => (stdin, prepend("sh", args)),
        (args, Some(stdin)) if args.is_empty() || options.has("-s") => (stdin, prepend("sh", args)),
        _ => return vec![Action::Opaque],
    };
    vec![Action::Script {
        dialect: if call.name == "zsh" {
            Dialect::Zsh
        } else {
            Dialect::Bash
        },
        text: text.into(),
        args: owned(&args),
    }]
}

/// Skips any leading `+e` or `+o name`, which turn a shell's options off.
fn without_plus_options<'l, 'a>(mut operands: &'l [TextRef<'a>]) -> &'l [TextRef<'a>] {
    loop {
        operands = match operands {
            [flag, _, rest @ ..] if *flag == "+o" => rest,
            [flag, rest @ ..] if flag.starts_with("+") => rest,
            _ => return operands,
        };
    }
}

fn given(source: TextRef) -> Code {
    Code::Given(source.into())
}

fn piped(call: &Invocation) -> Option<Code> {
    call.surroundings.stdin.map(|_| Code::Input)
}

/// Returns the action that evaluates `code`. Code that is in neither the arguments nor the input is
/// opaque.
fn evaluate(language: Language, code: Option<Code>, argv: &[TextRef]) -> Vec<Action> {
    let Some(code) = code else {
        return vec![Action::Opaque];
    };
    vec![Action::Evaluate {
        language,
        code,
        argv: owned(argv),
    }]
}

fn python(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    match &options.operands[..] {
        [source, args @ ..] if options.has("-c") => {
            evaluate(Language::Python, Some(given(*source)), &prepend("-c", args))
        }
        [module, args @ ..] if options.has("-m") => python_module(*module, args),
        [script, args @ ..] if script.basename().view() == "manage.py" => {
            and_opaque(run_words(&prepend("manage.py", args)))
        }
        [script, ..] if !names_stdin(script) => vec![Action::Opaque],
        argv => evaluate(Language::Python, piped(call), argv),
    }
}

fn python_module(module: TextRef, args: &[TextRef]) -> Vec<Action> {
    let is_archiver = lists("zipfile tarfile", module);
    match args {
        _ if module == "json.tool" => {
            write_each(Kind::File, Options::scan(args, &["--indent"]).operand(1))
        }
        [flag, archive, ..] if is_archiver && *flag == "-c" => write_each(Kind::File, [archive]),
        [flag, _, rest @ ..] if is_archiver && *flag == "-e" => {
            vec![write_below(rest.first().unwrap_or(&HERE))]
        }
        _ if module == "django" => run_words(&prepend("django-admin", args)),
        _ if module == "pre_commit" => run_words(&prepend("pre-commit", args)),
        _ if lists(PROGRAM_MODULES, module) => vec![Action::Run(owned(&prepend(module, args)))],
        _ => vec![Action::Opaque],
    }
}

pub fn node(call: &Invocation) -> Vec<Action> {
    const EVALUATES: &str = "-e -p --eval --print";
    let options = &call.options;
    let reads_stdin = options.operand(0).is_none_or(|script| script == "-");
    let (code, args) = match (options.value(EVALUATES), &options.operands[..]) {
        (Some(source), args) => (Some(given(source)), args),
        (None, [source, args @ ..]) if options.has(EVALUATES) => (Some(given(*source)), args),
        (None, args) if reads_stdin && !options.has("--test") => (piped(call), args),
        (None, [script, args @ ..]) if is_package_program(script) => {
            let file = script.basename();
            return run_words(&prepend(file.view().before_first("."), args));
        }
        _ if options.has("--test") => return vec![Action::Opaque, Action::Check],
        _ => return vec![Action::Opaque],
    };
    // `process.argv` starts with the path of node itself.
    evaluate(Language::JavaScript, code, &prepend(TextRef::UNKNOWN, args))
}

fn is_package_program(script: &TextRef) -> bool {
    script.has_folder_ending("node_modules") && script.has_folder_ending("bin")
}

/// Returns what `php` runs. PHP's tools are scripts, and are often started through it.
fn php(call: &Invocation) -> Vec<Action> {
    let Some((script, args)) = call.options.operands.split_first() else {
        return vec![Action::Opaque];
    };
    let file = script.basename();
    let program = match file.view().before_first(".phar") {
        // Symfony's `bin/console` names its generators as Laravel does.
        name if name == "console" => "artisan".into(),
        name => name,
    };
    if !lists("artisan composer pint php-cs-fixer phpcbf rector", program) {
        return vec![Action::Opaque];
    }
    and_opaque(run_words(&prepend(program, args)))
}

/// Returns what `perl` or `ruby` does. Ruby took these options from Perl.
fn perl(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let language = match call.name {
        "perl" => Language::Perl,
        _ => Language::Ruby,
    };
    let lines: Vec<TextRef> = options.values("-e -E").collect();
    let (code, files) = match &options.operands[..] {
        files if !lines.is_empty() => (Some(Code::Given(Text::joined(&lines, "\n"))), files),
        [script, files @ ..] if *script != "-" => (None, files),
        _ => (piped(call), options.operands_from(1)),
    };
    let mut actions = evaluate(language, code, files);
    if let Some(backup_suffix) = options.value("-i") {
        actions.extend(edited_in_place(files, backup_suffix));
    }
    actions
}
