//! Archivers and compressors.

use super::row::{Row, custom};
use super::{Action, Invocation, Options, lists, within, write_below, write_each};
use crate::classify::Kind;
use crate::model::text;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("tar bsdtar jar", tar),
    custom("gzip gunzip pigz unpigz bzip2 bunzip2 pbzip2 xz unxz lzma unlzma lzip compress uncompress", compress)
        .valued("-S --suffix -T --threads -p -b -F --format")
        .unless("-c --stdout --to-stdout -l --list -t --test -h -V -L"),
    custom("zstd unzstd lz4 unlz4 brotli", compress)
        .valued("-o --output -D -T? -q?")
        .unless("-c --stdout -l --list -t --test -h -V"),
    custom("zip", zip).valued("-b -n -t -P -O --out").unless("--show-files -h -L"),
    custom("unzip", |call| vec![write_below(call.options.value("-d").unwrap_or("."))])
        .valued("-d -P")
        .unless("-l -p -c -t -v -z -Z -h"),
    custom("7z 7za 7zr 7zz rar unrar", seven_zip).valued("-o? -p? -x? -i? -m? -t? -s?"),
    custom("cpio", cpio)
        .valued("-F -O -I -H -R -E -C --file --format --owner")
        .folder("-D --directory")
        .unless("-t --list --to-stdout"),
    custom("ar", ar).in_order(),
];

const TAR_VALUED: &str = "-f -C -T -X -I -b -g -H -K -L -N -V --file --directory --files-from --exclude --exclude-from \
    --transform --strip-components --use-compress-program --listed-incremental --owner --group --mode --mtime";

fn tar(call: &Invocation) -> Vec<Action> {
    // In the old style, `tar czf a.tgz`, each letter that takes a value takes the next word.
    let mut rest = call.args.iter().cloned();
    let mut args = Vec::new();
    if call
        .args
        .first()
        .is_some_and(|first| !first.starts_with('-'))
    {
        for option in rest
            .next()
            .unwrap_or_default()
            .chars()
            .map(|letter| format!("-{letter}"))
        {
            let value = if lists(TAR_VALUED, &option) {
                rest.next()
            } else {
                None
            };
            args.extend([option].into_iter().chain(value));
        }
    }
    args.extend(rest);
    let options = Options::scan(&args, &[TAR_VALUED], false);
    let mut actions = write_each(Kind::File, options.value("-g --listed-incremental"));
    let mut in_folder = Vec::new();
    if options.has("-x --extract --get") && !options.has("-O --to-stdout --to-command") {
        in_folder.push(write_below("."));
    } else if options.has("-c -r -u -A --create --append --update --concatenate --delete") {
        actions.extend(write_each(Kind::File, options.value("-f --file")));
        in_folder.extend(write_each(
            Kind::Remove,
            options
                .operands
                .iter()
                .filter(|_| options.has("--remove-files")),
        ));
    }
    let folder = options
        .values("-C --directory")
        .fold(".".into(), |outer: String, inner| text::join(&outer, inner));
    actions.extend(within(&folder, in_folder));
    actions
}

/// Each file is replaced by its compressed or expanded form, next to it.
fn compress(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let is_lz4 = call.name.ends_with("lz4");
    if let Some(output) = options
        .value("-o --output")
        .or(options.operand(1).filter(|_| is_lz4))
    {
        return write_each(Kind::File, [output]);
    }
    if options.has("-r --recursive") {
        return write_each(Kind::Tree, &options.operands);
    }
    let keeps = options.has("-k --keep")
        || (lists("zstd unzstd lz4 unlz4 brotli", call.name) && !options.has("--rm"));
    let expands = call.name.contains("un") || options.has("-d --decompress --uncompress");
    let files = options.operands.iter().filter(|file| **file != "-");
    let touched = files.flat_map(|&file| {
        let stem = file
            .rsplit_once('.')
            .filter(|(_, extension)| expands && !extension.contains('/'));
        let result = stem.map_or(format!("{file}.{}", text::WILD), |(stem, _)| {
            format!("{stem}{}", text::WILD)
        });
        (!keeps)
            .then(|| file.to_owned())
            .into_iter()
            .chain([result])
    });
    write_each(Kind::File, touched)
}

fn zip(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if call.args.iter().any(|arg| arg == "-sf") {
        return Vec::new();
    }
    let archive = options
        .value("-O --out")
        .or(options.operand(0))
        .filter(|archive| *archive != "-");
    let archive = archive.map(|name| {
        if text::basename(name).contains('.') {
            name.into()
        } else {
            format!("{name}.zip")
        }
    });
    let moved = if options.has("-m --move") {
        options.operands_from(1)
    } else {
        &[]
    };
    write_each(Kind::File, archive)
        .into_iter()
        .chain(write_each(Kind::Remove, moved))
        .collect()
}

fn seven_zip(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let rar_folder = options
        .operands_from(2)
        .last()
        .copied()
        .filter(|last| last.ends_with('/'));
    match options.operand(0) {
        _ if options.value("-s") == Some("o") => Vec::new(),
        Some("x" | "e") => vec![write_below(
            options
                .value("-o")
                .filter(|o| o.len() > 1)
                .or(rar_folder)
                .unwrap_or("."),
        )],
        Some("a" | "u" | "d" | "rn") => write_each(Kind::File, options.operand(1)),
        _ => Vec::new(),
    }
}

fn cpio(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("-p --pass-through") {
        options
            .operands
            .iter()
            .map(|folder| write_below(folder))
            .collect()
    } else if options.has("-i --extract") {
        vec![write_below(".")]
    } else {
        write_each(Kind::File, options.value("-O -F --file"))
    }
}

fn ar(call: &Invocation) -> Vec<Action> {
    match call.args {
        [operation, ..] if operation.contains('x') => vec![write_below(".")],
        [operation, archive, ..] if !operation.contains(['t', 'p']) => {
            write_each(Kind::File, [archive])
        }
        _ => Vec::new(),
    }
}
