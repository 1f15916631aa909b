//! Archivers and compressors.

use super::row::Targets::Cwd;
use super::row::{Row, custom, writes};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, lists, within, write_below, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("tar bsdtar jar", any_style_of_tar).any_option(),
    custom("gzip gunzip pigz unpigz bzip2 bunzip2 pbzip2 xz unxz lzma unlzma lzip compress uncompress", compress)
        .valued("-S --suffix -T --threads -p -b -F --format")
        .flags("-d --decompress --uncompress -z -k --keep -f --force -r --recursive -q --quiet -v --verbose -n -N -e \
            --best --fast")
        .unless("-c --stdout --to-stdout -l --list -t --test -V -L")
        .short_help(),
    // `-q` is left unknown: it takes a value in brotli alone.
    custom("zstd unzstd lz4 unlz4 brotli", compress)
        .valued("-D -T?")
        .flags("-d --decompress -z -k --keep -f --force -r -m --multiple -v --quiet --ultra --long")
        .unless("-c --stdout -l --list -t --test -V -o --output")
        .opaque_when("--rm")
        .output("-o --output")
        .short_help(),
    custom("zip", zip)
        .valued("-n -t -P -O --out")
        .flags("-r -q -v -j -u -f -d -g -y -x -i -X -D -e -@ -m --move --exclude --include")
        .unless("--show-files -L"),
    writes("unzip", Cwd).valued("-P").flags("-o -n -q -j -u -f -a -x -C").folder("-d").unless("-l -p -c -t -v -z -Z"),
    custom("7z 7za 7zr 7zz rar unrar", seven_zip).valued("-o? -p? -x? -i? -m? -t? -s? -a? -b? -r?").flags("-y"),
    custom("cpio", cpio)
        .valued("-F -O -I -H -R -E -C --file --format --owner")
        .flags("-i --extract -o --create -p --pass-through -d --make-directories -m -u -v -c -a -l -B --null --quiet")
        .folder("-D --directory")
        .unless("-t --list --to-stdout"),
    custom("ar", ar).any_option().in_order(),
];

/// The row for tar, once its options have dashes. To BSD's tar, `-H` and `-L` take no value.
#[rustfmt::skip]
const TAR: Row = custom("tar", tar)
    .valued("-f -C -T -X -I -b -K -N -V --file --directory --cd --files-from --exclude --exclude-from --include \
        --transform --strip-components --use-compress-program --to-command --owner --group --mode --mtime --format \
        --sort")
    .flags("-c -r -u -A -x -t -d --create --append --update --concatenate --delete --extract --get --list --diff \
        -z -j -J -Z -a --gzip --bzip2 --xz --zstd -v --verbose -p -m -k -o -h -H -L -O --to-stdout --null \
        --wildcards --overwrite --numeric-owner --exclude-vcs --remove-files --one-top-level --no-*")
    .opaque_when("-I --use-compress-program --to-command")
    .output("-g --listed-incremental --index-file");

fn any_style_of_tar(call: &Invocation) -> Vec<Action> {
    let args = tar_args_with_dashes(call.args);
    let args: Vec<TextRef> = args.iter().map(Text::view).collect();
    TAR.apply(call.name, &args, call.surroundings)
}

fn tar(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mut actions = Vec::new();
    // `-C` moves the members, but not the archive.
    let mut in_folder = Vec::new();
    if options.has("-x --extract --get") && !options.has("-O --to-stdout --to-command") {
        in_folder = call.fills_folder("--one-top-level");
    } else if options.has("-c -r -u -A --create --append --update --concatenate --delete") {
        actions = write_each(Kind::File, options.value("-f --file"));
        if options.has("--remove-files") {
            in_folder = write_each(Kind::Remove, &options.operands);
        }
    }

    let mut folder = Text::from(HERE);
    for inner in options.values("-C --directory --cd") {
        folder = folder.join(inner);
    }
    actions.push(within(folder, in_folder));
    actions
}

/// Respells tar's old style with dashes. In `tar czf a.tgz`, each letter that takes a value takes
/// the next word.
fn tar_args_with_dashes(args: &[TextRef]) -> Vec<Text> {
    let mut rest = args.iter().peekable();
    let mut respelled = Vec::new();
    if let Some(letters) = rest.next_if(|first| !first.starts_with("-")) {
        for letter in letters.marked().chars() {
            let option = Text::from(format!("-{letter}"));
            let takes_value = lists(TAR.valued, &option) || lists(TAR.output, &option);
            respelled.push(option);
            if takes_value {
                respelled.extend(rest.next().map(Text::from));
            }
        }
    }
    respelled.extend(rest.map(Text::from));
    respelled
}

/// Returns what a compressor writes. Each file is replaced by its compressed or expanded form, next
/// to it.
fn compress(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let names_output = call.name.ends_with("lz4") && !options.has("-m --multiple -r");
    if let Some(output) = options.operand(1).filter(|_| names_output) {
        return write_each(Kind::File, [output]);
    }
    if options.has("-r --recursive") {
        return write_each(Kind::Tree, &options.operands);
    }

    let keeps_by_default = lists("zstd unzstd lz4 unlz4 brotli", call.name);
    let keeps = options.has("-k --keep") || (keeps_by_default && !options.has("--rm"));
    let expands = call.name.contains("un") || options.has("-d --decompress --uncompress");

    let mut touched = Vec::new();
    for &file in options.operands.iter().filter(|file| **file != "-") {
        if !keeps {
            touched.push(file.into());
        }
        touched.push(match file.rsplit_once(".") {
            Some((stem, extension)) if expands && !extension.has_separator() => stem + Hole::InName,
            _ => file + "." + Hole::InName,
        });
    }
    write_each(Kind::File, touched)
}

fn zip(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if call.args.iter().any(|arg| *arg == "-sf") {
        return Vec::new();
    }
    let mut actions = match options.value("-O --out").or(options.operand(0)) {
        Some(archive) if archive != "-" && !archive.basename().contains(".") => {
            write_each(Kind::File, [archive + ".zip"])
        }
        archive => write_each(Kind::File, archive),
    };
    if options.has("-m --move") {
        actions.extend(write_each(Kind::Remove, options.operands_from(1)));
    }
    actions
}

fn seven_zip(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("-s=o") {
        return Vec::new();
    }
    match options.verb() {
        Some("x" | "e") => {
            // To rar, `-o+` and `-o-` are switches, and the folder is the last operand.
            let by_option = options.value("-o").filter(|folder| folder.len() > 1);
            let last = options.operands_from(2).last().copied();
            let by_operand = last.filter(TextRef::ends_with_separator);
            vec![write_below(by_option.or(by_operand).unwrap_or(HERE))]
        }
        Some("a" | "u" | "d" | "rn") => {
            let mut actions = write_each(Kind::File, options.operand(1));
            if options.has("-s=del") {
                actions.extend(write_each(Kind::Remove, options.operands_from(2)));
            }
            actions
        }
        Some("l" | "t" | "i" | "h" | "v") => Vec::new(),
        _ => vec![Action::Opaque],
    }
}

fn cpio(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("-p --pass-through") {
        options.operands.iter().map(write_below).collect()
    } else if options.has("-i --extract") {
        vec![write_below(HERE)]
    } else {
        write_each(Kind::File, options.value("-O -F --file"))
    }
}

fn ar(call: &Invocation) -> Vec<Action> {
    match call.args {
        [operation, ..] if operation.contains("x") => vec![write_below(HERE)],
        [operation, archive, ..] if !operation.contains_any(&['t', 'p']) => {
            write_each(Kind::File, [archive])
        }
        [operation, _, ..] if !operation.starts_with("--") => Vec::new(),
        _ => vec![Action::Opaque],
    }
}
