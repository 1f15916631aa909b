//! Filters and editors that can write a file.

use super::row::Targets::{AfterFirst, Operand, Operands};
use super::row::{custom, writes};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, and_opaque, awk, lists, sed, write_below, write_each};
use crate::classify::{Kind, patch};
use crate::model::text::TextRef;

#[rustfmt::skip]
pub const ROWS: Table = table![
    // `-l` is left unknown: it takes a value in GNU's, and none in BSD's.
    custom("sed", sed::sed)
        .valued("-e -f -i? -I? --expression --file --line-length")
        .flags("-n --quiet --silent -E -r --regexp-extended -s --separate -u --unbuffered -z --null-data -a -H \
            --in-place --posix --follow-symlinks --debug --sandbox"),
    custom("awk gawk mawk nawk", awk::awk)
        .valued("-F -v -f -i -e -E --field-separator --assign --file --include --source")
        .flags("--posix --csv --re-interval -b -M")
        .opaque_when("-i --include -f -E --file")
        .in_order(),
    custom("uniq", uniq)
        .valued("-f -s -w --skip-fields --skip-chars --check-chars")
        .flags("-c --count -d --repeated -D --all-repeated -i --ignore-case -u --unique -z --group"),
    custom("apply_patch applypatch", apply_patch),
    custom("patch", patch)
        .valued("-p -i -F -B -z -D -V -Y --strip --input --fuzz")
        .flags("-R --reverse -N --forward -f --force -t --batch -s --silent -l -u -b -E --binary --verbose --no-*")
        .folder("-d --directory")
        .unless("--dry-run -C --check -o --output")
        .output("-o --output -r --reject-file"),
    custom("ed red ex vi vim nvim", line_editor).valued("-c -p -u -i -S --cmd").flags("-s -e -E -n -N --headless"),
    custom("dos2unix unix2dos mac2unix unix2mac", line_endings)
        .valued("-c --convmode -i?")
        .flags("-n --newfile -k --keepdate -q --quiet -f --force -v")
        .unless("-i --info -O --to-stdout"),
    custom("yq", yq)
        .valued("-o -p -I --output-format --input-format --indent --from-file --expression --front-matter")
        .flags("-r -e -n -c -C -M -N -P -y -Y --unwrapScalar --exit-status --null-input --prettyPrint --no-*")
        .when("-i --inplace --in-place"),
    custom("sqlite3 duckdb", database)
        .valued("-cmd -init -separator -c")
        .flags("-header -column -csv -json -line -batch -bail")
        // Dot commands still write and run.
        .opaque_when("-readonly --readonly")
        .unless("-readonly --readonly"),
    custom("sd", |call| write_each(Kind::File, call.options.operands_from(2)))
        .valued("-f -n --flags --max-replacements")
        .flags("-F -s --fixed-strings")
        .unless("-p --preview")
        .short_help(),
    writes("xxd", Operand(1))
        .valued("-c -cols -g -groupsize -l -len -o -s -seek -n -name")
        .flags("-a -b -d -e -i -p -ps -plain -r -revert -u"),
    writes("recode", AfterFirst).flags("-f -v"),
    writes("nano pico emacs", Operands).opaque_when("--batch").unless("--batch -v --view"),
];

fn uniq(call: &Invocation) -> Vec<Action> {
    match call.options.operands[..] {
        [] => vec![Action::PrintInput],
        _ => write_each(Kind::File, call.options.operand(1)),
    }
}

fn apply_patch(call: &Invocation) -> Vec<Action> {
    let Some(body) = call.args.first().copied().or(call.surroundings.stdin) else {
        return Vec::new();
    };
    let targets = patch::targets(body.marked());
    if targets.is_empty() && !body.is_known() {
        return vec![write_below(HERE)];
    }
    targets
        .into_iter()
        .map(|(kind, path)| Action::Write(kind, path.into()))
        .collect()
}

fn patch(call: &Invocation) -> Vec<Action> {
    match call.options.operand(0) {
        Some(file) => write_each(Kind::File, [file]),
        None => vec![write_below(HERE)],
    }
}

/// Returns what an editor such as `ed` or `vim` does. It writes its files if its commands say so,
/// or cannot be seen.
fn line_editor(call: &Invocation) -> Vec<Action> {
    const SAVES: &str = "w W wq x wa wqa xa write update";
    let options = &call.options;
    let (pluses, files): (Vec<TextRef>, Vec<TextRef>) = options
        .operands
        .iter()
        .partition(|word| word.starts_with("+"));
    let scripts = options
        .values("-c --cmd")
        .chain(pluses)
        .chain(call.surroundings.stdin);

    let mut actions = Vec::new();
    for command in scripts.flat_map(|script| script.pieces(&['\n', '|'])) {
        let command = command.trim_start(is_in_line_range);
        let name = command.before_first(" ").trim_end(|c| c == '!');
        if !lists(SAVES, name) && command != TextRef::UNKNOWN {
            continue;
        }
        actions.extend(match command.split_once(" ") {
            Some((_, file)) if !file.is_empty() => write_each(Kind::File, [file]),
            _ => write_each(Kind::File, &files),
        });
    }
    and_opaque(actions)
}

/// Says whether a character may come before an editor's command, as in `:1,$w`.
fn is_in_line_range(c: char) -> bool {
    c.is_ascii_digit() || "+:,$% ".contains(c)
}

/// Returns what `dos2unix` and its kin write. With `-n`, the operands are pairs of input and
/// output.
fn line_endings(call: &Invocation) -> Vec<Action> {
    let operands = &call.options.operands;
    if call.options.has("-n --newfile") {
        return write_each(Kind::File, operands.iter().skip(1).step_by(2));
    }
    write_each(Kind::File, operands)
}

/// Returns what `yq -i` writes. The files follow the expression, which may be left out.
fn yq(call: &Invocation) -> Vec<Action> {
    let operands = match call.options.verb() {
        Some("e" | "eval" | "ea" | "eval-all") => call.options.operands_from(1),
        _ => &call.options.operands,
    };
    if operands.len() < 2 || call.options.has("--from-file --expression") {
        return write_each(Kind::File, operands);
    }
    write_each(Kind::File, &operands[1..])
}

fn database(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let Some(file) = options.operand(0).filter(|file| *file != ":memory:") else {
        return vec![Action::Opaque];
    };
    let mut scripts = options.operands_from(1).to_vec();
    scripts.extend(options.values("-cmd -c"));
    scripts.extend(call.surroundings.stdin);
    let mut statements = scripts.iter().flat_map(|sql| sql.pieces(&[';', '\n']));
    if statements.any(changes_database) {
        return write_each(Kind::File, [file]);
    }
    vec![Action::Opaque]
}

fn changes_database(statement: TextRef) -> bool {
    const VERBS: &str = "create insert update delete drop alter replace vacuum .import .restore";
    let verb = statement.marked().split_whitespace().next();
    verb.is_some_and(|verb| lists(VERBS, &verb.to_lowercase()))
}
