//! Shells and interpreters: where their code comes from.

use super::row::Targets::TreesOrCwd;
use super::row::{Row, custom, group, reads, writes};
use super::sed::edited_in_place;
use super::{Action, Invocation, lists, owned, write_each};
use crate::classify::Kind;
use crate::classify::action::{Code, Language};
use crate::model::text;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("sh bash zsh dash ksh ash", shell).valued("-o -O --rcfile --init-file").unless("-n").in_order(),
    custom("python pypy py", python).valued("-W -X").unless("-V").in_order(),
    custom("node nodejs tsx ts-node", node)
        .valued("-r --require --import --loader --input-type --env-file")
        .unless("-v -c --check")
        .in_order(),
    custom("perl", perl).valued("-e -E -i? -I -M? -m? -F? -x? -C? -d? -D? -V?").unless("-v -c").in_order(),
    custom("ruby", perl).valued("-e -i? -I -r -F? -E -x? -W?").folder("-C").unless("-c").in_order(),
    group("deno", &[
        custom("eval", |call| code(call, Language::JavaScript, call.options.operand(0), &[])),
        writes("fmt", TreesOrCwd).unless("--check"),
        writes("lint", TreesOrCwd).when("--fix"),
        super::packages::ADD_OR_REMOVE,
        reads("check info doc"),
    ]),
];

fn shell(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    // `+e` and `+o name` turn options off.
    let mut operands = &options.operands[..];
    while let [first, ..] = operands
        && first.starts_with('+')
    {
        operands = operands
            .get(1 + usize::from(*first == "+o")..)
            .unwrap_or_default();
    }
    let (text, args) = match (operands, call.around.stdin) {
        ([text, args @ ..], _) if options.has("-c") => (*text, owned(args)),
        (["-c", text, args @ ..], _) => (*text, owned(args)),
        (["-" | "/dev/stdin", args @ ..], Some(stdin)) => (stdin, owned(&[&["sh"], args].concat())),
        (args, Some(stdin)) if args.is_empty() || options.has("-s") => {
            (stdin, owned(&[&["sh"], args].concat()))
        }
        _ => return vec![Action::Opaque],
    };
    vec![Action::Script {
        text: text.into(),
        args,
    }]
}

fn code(call: &Invocation, language: Language, source: Option<&str>, argv: &[&str]) -> Vec<Action> {
    let code = match source {
        None => return vec![Action::Opaque],
        _ if source == call.around.stdin => Code::Input,
        Some(source) => Code::Given(source.into()),
    };
    let argv = owned(argv);
    vec![Action::Evaluate {
        language,
        code,
        argv,
    }]
}

fn python(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    match options.operands[..] {
        [source, ref args @ ..] if options.has("-c") => code(
            call,
            Language::Python,
            Some(source),
            &[&["-c"], args].concat(),
        ),
        [module, ref args @ ..] if options.has("-m") => python_module(module, args),
        [] | ["-" | "/dev/stdin", ..] => {
            code(call, Language::Python, call.around.stdin, &options.operands)
        }
        _ => vec![Action::Opaque],
    }
}

fn python_module(module: &str, args: &[&str]) -> Vec<Action> {
    match (module, args) {
        ("json.tool", _) => {
            let args = owned(args);
            write_each(
                Kind::File,
                super::Options::scan(&args, &["--indent"], false).operand(1),
            )
        }
        ("zipfile" | "tarfile", ["-c", archive, ..]) => write_each(Kind::File, [archive]),
        ("zipfile" | "tarfile", ["-e", _, rest @ ..]) => {
            vec![super::write_below(rest.first().unwrap_or(&"."))]
        }
        _ if lists(
            "black isort ruff autopep8 yapf autoflake pyupgrade pip uv poetry pdm pipenv",
            module,
        ) =>
        {
            vec![Action::Run(owned(&[&[module], args].concat()))]
        }
        _ => vec![Action::Opaque],
    }
}

pub fn node(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let evaluates = "-e -p --eval --print";
    let (source, args) = match (options.value(evaluates), &options.operands[..]) {
        (Some(source), args) => (Some(source), args),
        (None, [source, args @ ..]) if options.has(evaluates) => (Some(*source), args),
        (None, args @ ([] | ["-", ..])) if !options.has("--test") => (call.around.stdin, args),
        (None, [script, args @ ..])
            if script.contains("node_modules/") && script.contains("bin/") =>
        {
            let program = text::basename(script);
            return super::wrappers::run_words(
                &[&[program.split('.').next().unwrap_or(&program)], args].concat(),
            );
        }
        _ => (None, &[][..]),
    };
    code(
        call,
        Language::JavaScript,
        source,
        &[&[text::UNKNOWN_TEXT], args].concat(),
    )
}

/// Ruby took these options from Perl.
fn perl(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let language = if call.name == "perl" {
        Language::Perl
    } else {
        Language::Ruby
    };
    let lines: Vec<&str> = options.values("-e -E").collect();
    let given = (!lines.is_empty()).then(|| lines.join("\n"));
    let from_stdin = call
        .around
        .stdin
        .filter(|_| options.operand(0).is_none_or(|script| script == "-"));
    let files = options.operands_from(usize::from(given.is_none()));
    let mut actions = code(call, language, given.as_deref().or(from_stdin), files);
    if let Some(backup_suffix) = options.value("-i") {
        actions.extend(edited_in_place(files, backup_suffix));
    }
    actions
}
