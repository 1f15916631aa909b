//! File utilities.

use super::row::Targets::{AfterFirst, Names, Operand, Operands, Trees};
use super::row::{Row, custom, writes};
use super::{Action, Invocation, write_each};
use crate::classify::Kind;
use crate::model::text;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    writes("rm", Names).recursive("-r -R --recursive"),
    writes("rmdir unlink", Names),
    custom("trash trash-put rimraf del-cli", |call| write_each(Kind::Remove, &call.options.operands)),
    writes("mkdir mkfifo", Operands).valued("-m --mode"),
    writes("mknod", Operand(0)).valued("-m --mode"),
    writes("touch", Operands).valued("-d -r -t -A --date --reference --time"),
    writes("truncate", Operands).valued("-s -r --size --reference"),
    writes("fallocate", Operands).valued("-l -o --length --offset"),
    writes("shred", Operands).valued("-n -s --iterations --size --random-source"),
    writes("sponge", Operands),
    writes("link", Operand(1)),
    writes("strip", Operands).valued("-R -K -N").unless("-o").output("-o"),
    writes("chflags", AfterFirst).recursive("-R"),
    writes("setfacl", Operands)
        .valued("-m -x -M -X --modify --remove --set")
        .unless("--test")
        .recursive("-R --recursive"),
    writes("setfattr", Operands).valued("-n -v -x --name --value --remove"),
    writes("xattr", Trees).valued("-d -w").when("-w -d -c"),
    custom("tee", tee),
    custom("chmod chown chgrp chattr", change_mode).valued("--reference --from"),
    custom("cp mv ln ditto", copy).valued("-t --target-directory -S --suffix"),
    custom("install", install).valued("-t --target-directory -S --suffix -m --mode -o --owner -g --group"),
    custom("rsync", rsync)
        .valued("-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod \
            --chown --bwlimit --timeout --port --link-dest --max-size --min-size -T --temp-dir")
        .unless("-n --dry-run --list-only")
        .output("--log-file"),
    custom("scp", rsync).valued("-P -i -o -F -J -l -c -S"),
    custom("dd", |call| write_each(Kind::File, call.args.iter().filter_map(|arg| arg.strip_prefix("of=")))),
    custom("rename prename file-rename", rename).valued("-e -E").unless("-n --no-act --nono --dry-run"),
    custom("split", split)
        .valued("-a -b -C -l -n -t -p --suffix-length --bytes --line-bytes --lines --number --separator \
            --additional-suffix --filter"),
    custom("csplit", |call| numbered(call.options.value("-f --prefix").unwrap_or("xx")))
        .valued("-f --prefix -b --suffix-format -n --digits"),
];

/// A mode can look like an option: `chmod -x f`.
fn change_mode(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mode_is_option = options.has("--reference")
        || (call.name.starts_with("chm") && options.has("-r -w -x -X -s -t"));
    let mode_is_option = mode_is_option || (call.name == "chattr" && options.has("-a -i"));
    let kind = if options.has("-R --recursive") {
        Kind::Tree
    } else {
        Kind::File
    };
    write_each(kind, options.operands_from(usize::from(!mode_is_option)))
}

pub fn copy_into(destination: &str, source: &str, recursive: bool) -> Action {
    let name = text::basename(source);
    let kind = if recursive && text::is_known(&name) {
        Kind::Tree
    } else {
        Kind::File
    };
    Action::WriteInto {
        kind,
        path: destination.into(),
        name,
    }
}

fn copy(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let (destination, sources) = match (
        options.value("-t --target-directory"),
        &options.operands[..],
    ) {
        (Some(folder), sources) => (folder, sources),
        (None, sources @ [_]) if call.name == "ln" => (".", sources),
        // One word with a hole may stand for several.
        (None, sources @ [only]) if !text::is_known(only) => (*only, sources),
        (None, [sources @ .., destination]) => (*destination, sources),
        (None, []) => return Vec::new(),
    };
    let recursive =
        matches!(call.name, "mv" | "ditto") || options.has("-r -R -a --recursive --archive");
    let onto_name =
        options.has("-T --no-target-directory") || (call.name == "ln" && options.has("-n -h"));
    let copied = sources
        .iter()
        .map(|source| match copy_into(destination, source, recursive) {
            Action::WriteInto { path, .. } if onto_name && call.name != "cp" => {
                Action::Write(Kind::Entry, path)
            }
            Action::WriteInto { kind, path, .. } if onto_name => Action::Write(kind, path),
            Action::WriteInto { path, name, .. } if call.name == "ln" => Action::WriteInto {
                kind: Kind::Entry,
                path,
                name,
            },
            Action::WriteInto { kind, path, .. } if options.has("--parents") => {
                Action::Write(kind, format!("{path}/{source}"))
            }
            other => other,
        });
    let moved = if call.name == "mv" { sources } else { &[] };
    write_each(Kind::Remove, moved)
        .into_iter()
        .chain(copied)
        .collect()
}

fn install(call: &Invocation) -> Vec<Action> {
    if call.options.has("-d --directory") {
        write_each(Kind::File, &call.options.operands)
    } else {
        copy(call)
    }
}

fn rsync(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let is_local = |path: &&str| {
        !path
            .split('/')
            .next()
            .is_some_and(|first| first.contains(':'))
    };
    let Some((destination, sources)) = options.operands.split_last() else {
        return Vec::new();
    };
    let mut actions = Vec::new();
    for source in sources {
        if options.has("--remove-source-files") && is_local(source) {
            actions.push(Action::Write(Kind::Remove, (*source).into()));
        }
        let source = source.rsplit(':').next().unwrap_or(source);
        // A trailing slash stands for the folder's contents.
        let source = if source.ends_with('/') && call.name == "rsync" {
            "."
        } else {
            source
        };
        let deletes = call.args.iter().any(|arg| arg.starts_with("--del"));
        let spares_state = options
            .values("--exclude")
            .any(|pattern| pattern.contains(".workgate"));
        actions.extend(
            is_local(destination).then(|| match deletes && !spares_state {
                true => Action::WriteInto {
                    kind: Kind::Sweep,
                    path: (*destination).into(),
                    name: text::basename(source),
                },
                false => copy_into(destination, source, true),
            }),
        );
    }
    actions
}

/// Perl's takes an expression and then files; util-linux's takes two strings first.
fn rename(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let is_perl =
        |first: &str| first.contains(['/', '$', '|', '#', ':']) || options.operands.len() < 3;
    let skipped = if options.has("-e -E") {
        0
    } else {
        2 - usize::from(options.operand(0).is_none_or(is_perl))
    };
    let piped = call
        .around
        .stdin
        .unwrap_or_default()
        .split(['\n', '\0'])
        .collect::<Vec<_>>();
    let files = if options.operands.len() > skipped {
        options.operands_from(skipped)
    } else {
        &piped
    };
    let renamed = |file: &&str| {
        [
            (Kind::Entry, (*file).into()),
            (
                Kind::File,
                format!("{}/{}", text::dirname(file), text::WILD),
            ),
        ]
    };
    files
        .iter()
        .filter(|file| !file.is_empty())
        .flat_map(renamed)
        .map(|(kind, path)| Action::Write(kind, path))
        .collect()
}

fn split(call: &Invocation) -> Vec<Action> {
    let prints_one_chunk = call
        .options
        .value("-n --number")
        .is_some_and(|chunks| chunks.trim_start_matches(['l', 'r', '/']).contains('/'));
    let prefix = call.options.operand(1).unwrap_or("x");
    match call.options.value("--filter") {
        Some(filter) => vec![Action::Within {
            folder: ".".into(),
            variables: vec![("FILE".into(), format!("{prefix}{}", text::WILD))],
            actions: vec![super::script(filter)],
        }],
        None if prints_one_chunk => Vec::new(),
        None => numbered(prefix),
    }
}

fn numbered(prefix: &str) -> Vec<Action> {
    vec![Action::Write(Kind::File, format!("{prefix}{}", text::WILD))]
}

fn tee(call: &Invocation) -> Vec<Action> {
    write_each(Kind::File, &call.options.operands)
        .into_iter()
        .chain([Action::PrintInput])
        .collect()
}
