//! Filters, editors and converters that can write a file.

use super::row::Targets::{AfterFirst, Operand, Operands, Trees, TreesOrCwd};
use super::row::{Row, custom, reads, writes};
use super::{Action, Invocation, awk, lists, sed, write_below, write_each};
use crate::classify::{Kind, patch};
use crate::model::text;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("sed", sed::sed).valued("-e -f -l -i? -I? --expression --file --line-length"),
    custom("awk gawk mawk nawk", awk::awk)
        .valued("-F -v -f -i -e -E --field-separator --assign --file --include --source")
        .in_order(),
    custom("uniq", uniq).valued("-f -s -w --skip-fields --skip-chars --check-chars"),
    custom("apply_patch applypatch", apply_patch),
    custom("patch", patch)
        .valued("-p -i -r -F -B -z -D -V -Y --strip --input -o --output")
        .folder("-d --directory")
        .unless("--dry-run -C --check"),
    custom("ed red ex vi vim nvim", line_editor).valued("-c -p -u -i -S --cmd"),
    custom("dos2unix unix2dos mac2unix unix2mac", line_endings)
        .valued("-c --convmode")
        .unless("-i --info -O --to-stdout"),
    custom("yq", yq)
        .valued("-o -p -I --output-format --input-format --indent --from-file")
        .when("-i --inplace --in-place"),
    custom("sqlite3 duckdb", database).valued("-cmd -init -separator -c").unless("-readonly --readonly"),
    custom("sd", |call| write_each(Kind::File, call.options.operands_from(2)))
        .valued("-f -n --flags")
        .unless("-p --preview"),
    custom("convert magick ffmpeg", converter).valued("-i -version?").unless("-version"),
    writes("xxd", Operand(1)).valued("-c -cols -g -groupsize -l -len -o -s -seek -n -name"),
    writes("recode", AfterFirst),
    writes("nano pico emacs", Operands).unless("--batch -v --view"),
    writes("mogrify optipng jpegoptim", Trees).valued("-resize -format -quality"),
    writes("ast-grep", TreesOrCwd).valued("-p -r -l --pattern --rewrite --lang").when("-U --update-all"),
    reads("pandoc").valued("-f -t -V -M").output("-o --output"),
    reads("dot neato").valued("-T -K -G -N -E").output("-o"),
    reads("openssl").output("-out -keyout"),
    reads("gpg age").output("-o --output"),
    reads("msgfmt").output("-o --output-file"),
    custom("ssh-keygen", |call| write_each(Kind::File, call.options.value("-f")))
        .valued("-f -t -b -C -N -P")
        .unless("-l -y -e -F"),
];

fn uniq(call: &Invocation) -> Vec<Action> {
    match call.options.operands[..] {
        [] => vec![Action::PrintInput],
        _ => write_each(Kind::File, call.options.operand(1)),
    }
}

fn apply_patch(call: &Invocation) -> Vec<Action> {
    let body = call
        .args
        .first()
        .map(String::as_str)
        .or(call.around.stdin)
        .unwrap_or_default();
    let targets = patch::targets(body);
    if targets.is_empty() && !text::is_known(body) {
        return vec![write_below(".")];
    }
    targets
        .into_iter()
        .map(|(kind, path)| Action::Write(kind, path.into()))
        .collect()
}

fn patch(call: &Invocation) -> Vec<Action> {
    match call
        .options
        .value("-o --output")
        .or(call.options.operand(0))
    {
        Some(file) => write_each(Kind::File, [file]),
        None => vec![write_below(".")],
    }
}

/// Writes its files if its commands say so, or cannot be seen.
fn line_editor(call: &Invocation) -> Vec<Action> {
    let (pluses, files): (Vec<&str>, Vec<&str>) = call
        .options
        .operands
        .iter()
        .partition(|word| word.starts_with('+'));
    let given = call
        .options
        .values("-c --cmd")
        .chain(pluses)
        .chain(call.around.stdin);
    let mut actions = Vec::new();
    for command in given.flat_map(|commands| commands.split(['\n', '|'])) {
        let command =
            command.trim_start_matches(|c: char| c.is_ascii_digit() || "+:,$% ".contains(c));
        let (name, file) = command.split_once(' ').unwrap_or((command, ""));
        if lists(
            "w W wq x wa wqa xa write update",
            name.trim_end_matches('!'),
        ) || command == text::UNKNOWN_TEXT
        {
            actions.extend(write_each(
                Kind::File,
                if file.is_empty() {
                    files.clone()
                } else {
                    vec![file]
                },
            ));
        }
    }
    actions.push(Action::Opaque);
    actions
}

/// With `-n`, the operands are pairs of input and output.
fn line_endings(call: &Invocation) -> Vec<Action> {
    let pairs = usize::from(call.options.has("-n --newfile"));
    write_each(
        Kind::File,
        call.options.operands.iter().skip(pairs).step_by(1 + pairs),
    )
}

fn yq(call: &Invocation) -> Vec<Action> {
    let has_subcommand = call
        .options
        .operand(0)
        .is_some_and(|first| lists("e eval ea eval-all", first));
    let operands = call.options.operands_from(usize::from(has_subcommand));
    write_each(Kind::File, operands.get(1).or(operands.first()))
}

fn database(call: &Invocation) -> Vec<Action> {
    let Some(file) = call.options.operand(0).filter(|file| *file != ":memory:") else {
        return vec![Action::Opaque];
    };
    let given = call
        .options
        .operands_from(1)
        .iter()
        .copied()
        .chain(call.options.values("-cmd -c"))
        .chain(call.around.stdin);
    let mut statements = given
        .flat_map(|sql| sql.split([';', '\n']))
        .filter_map(|sql| sql.split_whitespace().next());
    let changes = |verb: &str| {
        lists(
            "create insert update delete drop alter replace vacuum .import .restore",
            &verb.to_lowercase(),
        )
    };
    if statements.any(changes) {
        write_each(Kind::File, [file])
    } else {
        vec![Action::Opaque]
    }
}

/// The last argument is the output, unless it names a stream such as `info:` or `pipe:1`.
fn converter(call: &Invocation) -> Vec<Action> {
    let is_output =
        |last: &&String| !last.contains(':') && !last.starts_with('-') && last.contains('.');
    let only_reads =
        call.options.operand(0) == Some("identify") || call.options.operands.is_empty();
    write_each(
        Kind::File,
        call.args.last().filter(is_output).filter(|_| !only_reads),
    )
}
