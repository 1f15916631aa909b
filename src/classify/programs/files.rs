//! File utilities.

use super::row::Targets::{AfterFirst, Names, Operand, Operands};
use super::row::{custom, writes};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, script, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    writes("rm", Names)
        .flags("-f --force -i -I --interactive -d --dir -v --verbose -P -x --one-file-system --preserve-root --no-*")
        .recursive("-r -R --recursive"),
    writes("rmdir unlink", Names).flags("-p --parents -v --verbose --ignore-fail-on-non-empty"),
    custom("trash trash-put rimraf del-cli", |call| write_each(Kind::Remove, &call.options.operands))
        .flags("-f --force -r -v --verbose -g --glob"),
    writes("mkdir mkfifo", Operands).valued("-m --mode").flags("-p --parents -v --verbose"),
    writes("mknod", Operand(0)).valued("-m --mode"),
    writes("touch", Operands).valued("-d -r -t -A --date --reference --time").flags("-a -c -f -h -m --no-*"),
    writes("truncate", Operands).valued("-s -r --size --reference").flags("-c --no-create -o --io-blocks"),
    writes("fallocate", Operands).valued("-l -o --length --offset"),
    writes("shred", Operands)
        .valued("-n -s --iterations --size --random-source")
        .flags("-f --force -u --remove -v --verbose -x --exact -z --zero"),
    writes("sponge", Operands).flags("-a"),
    writes("link", Operand(1)),
    writes("strip", Operands).valued("-R -K -N").flags("-s -S -g -x -X -p --strip-*").unless("-o").output("-o"),
    writes("chflags", AfterFirst).flags("-f -h -v -H -L -P").recursive("-R"),
    writes("setfacl", Operands)
        .valued("-m -x -M -X --modify --remove --set")
        .flags("-b -d -k -n --default --remove-all")
        .unless("--test")
        .recursive("-R --recursive"),
    writes("setfattr", Operands).valued("-n -v -x --name --value --remove").flags("-h"),
    custom("xattr", attributes).flags("-l -p -r -s -v -x").when("-w -d -c"),
    custom("tee", tee).flags("-a --append -i --ignore-interrupts -p --output-error"),
    custom("chmod chown chgrp chattr", change_mode)
        .valued("--reference --from")
        .flags("-R --recursive -c --changes -f --silent --quiet -v --verbose -h --dereference --no-* -H -L -P \
            -r -w -x -X -s -t -a -i -I -C -E -N"),
    // To BSD's `cp` and `install`, `-S` takes no value.
    custom("cp", copy)
        .valued("-t --target-directory --suffix --sparse --no-preserve")
        .flags("-a --archive -r -R --recursive -f --force -i --interactive -n --no-* -l --link -s --symbolic-link -u \
            --update -v --verbose -p --preserve -d -H -L -P --dereference -T --parents -b --backup --reflink \
            --remove-destination --strip-trailing-slashes -x --one-file-system -c -S -X"),
    custom("mv ln", copy)
        .valued("-t --target-directory -S --suffix")
        .flags("-f --force -i --interactive -n --no-* -h -s --symbolic -r --relative -u --update -v --verbose -b \
            --backup --strip-trailing-slashes -T -F -L -P"),
    custom("ditto", copy).valued("--arch").flags("-c -k -x -z -v -V --keepParent --sequesterRsrc --rsrc --norsrc"),
    custom("install", install)
        .valued("-t --target-directory --suffix -m --mode -o --owner -g --group -B -f")
        .flags("-d --directory -D -b -c -C --compare -p -s --strip -S -T -U -v --verbose")
        .output("-M"),
    custom("rsync", rsync)
        .valued("-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod \
            --chown --bwlimit --timeout --port --link-dest --max-size --min-size --rsync-path --out-format --info -B")
        .flags("-a --archive -r --recursive -v --verbose -q --quiet -z --compress -c --checksum -u --update -i \
            --itemize-changes -h --human-readable -P --progress --partial --stats -R --relative -l -L -p -t -g -o -D \
            -H -A -X -S -W -x -m -d --del* --remove-source-files --ignore-existing --inplace --mkpath --no-*")
        .unless("-n --dry-run --list-only")
        .output("--log-file")
        .output_folder("-T --temp-dir"),
    custom("scp", rsync).valued("-P -i -o -F -J -l -c -S").flags("-r -p -q -v -C -O").opaque_when("-S"),
    custom("dd", |call| write_each(Kind::File, call.args.iter().filter_map(|arg| arg.strip_prefix("of=")))),
    custom("rename prename file-rename", rename)
        .valued("-e -E")
        .flags("-v --verbose -f --force")
        .unless("-n --no-act --nono --dry-run"),
    custom("split", split)
        .valued("-a -b -C -l -n -t -p --suffix-length --bytes --line-bytes --lines --number --separator \
            --additional-suffix --filter")
        .flags("-d -x -e -u --numeric-suffixes --verbose"),
    custom("csplit", |call| numbered(call.options.value("-f --prefix").unwrap_or("xx".into())))
        .valued("-f --prefix -b --suffix-format -n --digits")
        .flags("-k -s -z --quiet --silent --elide-empty-files --suppress-matched"),
];

/// Returns what `xattr` writes. The files follow the attribute's name and its value.
fn attributes(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let files = if options.has("-w") {
        options.operands_from(2)
    } else if options.has("-d") {
        options.operands_from(1)
    } else {
        &options.operands
    };
    write_each(Kind::Tree, files)
}

/// Returns what `chmod` and its kin write. A mode can look like an option: `chmod -x f`. macOS
/// needs none to edit an ACL: `chmod -N f`.
fn change_mode(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let mode_is_option = match call.name {
        "chmod" => options.has("--reference -r -w -x -X -s -t -C -E -N -i -I"),
        "chattr" => options.has("--reference -a -i"),
        _ => options.has("--reference"),
    };
    let files = match options.verb() {
        _ if mode_is_option => &options.operands,
        // An ACL's entry follows, after its position if there is a `#`.
        Some("+a" | "+ai") if call.name == "chmod" => options.operands_from(2),
        Some("+a#" | "=a#") => options.operands_from(3),
        _ => options.operands_from(1),
    };
    if options.has("-R --recursive") {
        write_each(Kind::Tree, files)
    } else {
        write_each(Kind::File, files)
    }
}

/// Copies a file or a whole folder to `destination`, or into it if that is a folder.
pub fn copy_tree_into(destination: TextRef, source: TextRef) -> Action {
    let name = source.basename();
    Action::WriteInto {
        kind: tree_if_known(&name),
        path: destination.into(),
        name,
    }
}

fn tree_if_known(name: &Text) -> Kind {
    if name.is_known() {
        Kind::Tree
    } else {
        Kind::File
    }
}

fn copy(call: &Invocation) -> Vec<Action> {
    let target_folder = call.options.value("-t --target-directory");
    let (destination, sources) = match (target_folder, &call.options.operands[..]) {
        (Some(folder), sources) => (folder, sources),
        (None, sources @ [_]) if call.name == "ln" => (HERE, sources),
        // One word with a hole may stand for several.
        (None, sources @ [only]) if !only.is_known() => (*only, sources),
        (None, [sources @ .., destination]) => (*destination, sources),
        (None, []) => return Vec::new(),
    };
    let mut actions = Vec::new();
    if call.name == "mv" {
        actions = write_each(Kind::Remove, sources);
    }
    for &source in sources {
        actions.push(copy_one(call, source, destination));
    }
    actions
}

fn copy_one(call: &Invocation, source: TextRef, destination: TextRef) -> Action {
    let options = &call.options;
    let links = call.name == "ln";
    let recursive =
        matches!(call.name, "mv" | "ditto") || options.has("-r -R -a --recursive --archive");
    let onto_name = options.has("-T --no-target-directory") || (links && options.has("-n -h"));
    // Only `cp` writes through a link that is already there.
    let replaces_name = links || (onto_name && call.name != "cp");

    let name = source.basename();
    let kind = if replaces_name {
        Kind::Entry
    } else if recursive {
        tree_if_known(&name)
    } else if options.has("-n --no-clobber -i --interactive -b --backup") {
        Kind::File
    } else {
        Kind::Overwrite
    };

    if onto_name {
        return Action::Write(kind, destination.into());
    }
    if options.has("--parents") && !links {
        return Action::Write(kind, destination.nest(source));
    }
    Action::WriteInto {
        kind,
        path: destination.into(),
        name,
    }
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
    let Some((&destination, sources)) = options.operands.split_last() else {
        return Vec::new();
    };
    let deletes = call
        .args
        .iter()
        .any(|arg| *arg == "--del" || arg.starts_with("--delete"));
    let spares_config = options
        .values("--exclude")
        .any(|pattern| pattern.contains(".workgate"));

    let mut actions = Vec::new();
    for &source in sources {
        if options.has("--remove-source-files") && call.is_local(source) {
            actions.push(Action::Write(Kind::Remove, source.into()));
        }
        if !call.is_local(destination) {
            continue;
        }
        let mut source = source.after_last(":");
        // A trailing slash stands for the folder's contents.
        if source.ends_with_separator() && call.name == "rsync" {
            source = HERE;
        }
        if deletes && !spares_config {
            actions.push(Action::WriteInto {
                kind: Kind::Sweep,
                path: destination.into(),
                name: source.basename(),
            });
        } else {
            actions.push(copy_tree_into(destination, source));
        }
    }
    actions
}

/// Returns what `rename` writes. Perl's takes an expression and then files; util-linux's takes two
/// strings first.
fn rename(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let named = match &options.operands[..] {
        all if options.has("-e -E") => all,
        [first, _, _, ..] if !first.contains_any(&['/', '$', '|', '#', ':']) => {
            options.operands_from(2)
        }
        _ => options.operands_from(1),
    };
    let files = match (named, call.surroundings.stdin) {
        ([], Some(piped)) => piped.records().collect(),
        _ => named.to_vec(),
    };
    let mut actions = Vec::new();
    for file in files.into_iter().filter(|file| !file.is_empty()) {
        actions.push(Action::Write(Kind::Entry, file.into()));
        actions.push(Action::Write(Kind::File, file.sibling(Hole::InName)));
    }
    actions
}

fn split(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let prefix = options.operand(1).unwrap_or("x".into());
    if let Some(filter) = options.value("--filter") {
        return vec![Action::Within {
            folder: HERE.into(),
            variables: vec![("FILE".into(), prefix + Hole::InName)],
            actions: vec![script(filter)],
        }];
    }

    // `-n l/2/5` prints the second chunk of five, while `-n l/5` writes them all.
    let chunks = options.value("-n --number");
    if chunks.is_some_and(|chunks| chunks.trim_start(|c| "lr/".contains(c)).contains("/")) {
        return Vec::new();
    }
    numbered(prefix)
}

fn numbered(prefix: TextRef) -> Vec<Action> {
    vec![Action::Write(Kind::File, prefix + Hole::InName)]
}

fn tee(call: &Invocation) -> Vec<Action> {
    let kind = if call.options.has("-a --append") {
        Kind::File
    } else {
        Kind::Overwrite
    };
    let mut actions = write_each(kind, &call.options.operands);
    actions.push(Action::PrintInput);
    actions
}
