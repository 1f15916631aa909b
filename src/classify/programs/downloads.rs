//! Downloaders.

use super::files::copy_tree_into;
use super::row::Targets::Cwd;
use super::row::{custom, group, reads, writes};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, lists, write_below, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("curl", curl)
        .valued("-o --output --output-dir -A -b -C -d -e -E -F -H -K -m -P -Q -r -T -u -U -w -x -X -y -Y -z --url \
            --header --data --data-raw --data-binary --data-urlencode --form --json --request --user --user-agent \
            --referer --cookie --max-time --connect-timeout --retry --retry-delay --write-out --resolve --proxy \
            --noproxy --cacert --cert --key --proto --range --upload-file --unix-socket")
        .flags("-s --silent -S --show-error -f --fail --fail-with-body -L --location -i --include -I --head -k \
            --insecure -v --verbose -G --get -g -N -n -q -V -# --compressed --create-dirs --http* --tlsv* --no-* \
            -O --remote-name --remote-name-all -J --remote-header-name")
        .opaque_when("-K")
        .output("-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save"),
    custom("wget", wget)
        .valued("-O --output-document -P --directory-prefix -e -i -t -T -w -U -l -A -R -D -I -X -n --header --tries \
            --timeout --user-agent --post-data --input-file")
        .flags("-q --quiet -v -c --continue -N -S -r -m -p -x -k --recursive --mirror --content-disposition --no-*")
        .opaque_when("-e")
        .unless("--spider -V")
        .output("-o -a --output-file --append-output --save-cookies")
        .short_help(),
    writes("aria2c", Cwd).folder("-d --dir").unless("--dry-run -S").short_help(),
    custom("http https xh", httpie)
        .valued("-o --output -a --auth -p --print")
        .flags("-d --download -j --json -f --form -h --headers -b --body -v -F --follow --ignore-stdin"),
    group("aws", table![
        group("s3", table![
            custom("cp mv sync", cloud_copy).valued("--exclude --include").flags("--delete --quiet").unless("--dryrun"),
            reads("ls").flags("--human-readable --summarize"),
        ]).flags("--recursive"),
    ]).valued("--profile --region --endpoint-url"),
    group("gsutil rclone", table![
        custom("cp mv rsync copy copyto move moveto sync", cloud_copy).unless("--dry-run"),
        reads("ls cat").flags("-l"),
    ]).flags("-m -r -R -q -v -P --progress"),
    group("adb", table![custom("pull", from_device).flags("-a"), reads("devices version").flags("-l")])
        .valued("-s -t -H -P -L")
        .flags("-d -e"),
];

/// Returns the file that a URL is saved as.
fn remote_name(url: TextRef) -> Text {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    match address.rsplit_once("/") {
        Some((_, name)) if !name.is_empty() && !name.contains("?") => name.basename(),
        _ => Hole::InName.into(),
    }
}

fn curl(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let named = options.values("-o --output").filter(|file| *file != "-");
    let mut files: Vec<Text> = named.map(Text::from).collect();
    if options.has("-O --remote-name --remote-name-all") {
        let server_names = options.has("-J --remote-header-name");
        for url in options.values("--url").chain(options.operands.clone()) {
            files.push(if server_names {
                Hole::InName.into()
            } else {
                remote_name(url)
            });
        }
    }
    let folder = call.folder_given_by("--output-dir");
    write_each(Kind::File, files.iter().map(|file| folder.join(file)))
}

fn wget(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if let Some(file) = options.value("-O --output-document") {
        return write_each(Kind::File, [file]);
    }
    let folder = call.folder_given_by("-P --directory-prefix");
    if options.has("-r -m -p -i -x --recursive --mirror --input-file --content-disposition") {
        return vec![write_below(folder)];
    }
    let names = options.operands.iter().copied().map(remote_name);
    write_each(Kind::File, names.map(|name| folder.join(&name)))
}

fn httpie(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let downloaded = options.has("-d --download").then_some(TextRef::UNKNOWN);
    write_each(Kind::File, options.value("-o --output").or(downloaded))
}

fn cloud_copy(call: &Invocation) -> Vec<Action> {
    let [sources @ .., destination] = &call.options.operands[..] else {
        return Vec::new();
    };

    let mut actions = Vec::new();
    if lists("mv move moveto", call.name) {
        actions = write_each(
            Kind::Remove,
            sources.iter().filter(|path| call.is_local(**path)),
        );
    }
    actions.extend(write_each(
        Kind::Tree,
        Some(destination).filter(|path| call.is_local(**path)),
    ));
    actions
}

fn from_device(call: &Invocation) -> Vec<Action> {
    match &call.options.operands[..] {
        [] => Vec::new(),
        [source] => vec![copy_tree_into(HERE, *source)],
        [sources @ .., destination] => sources
            .iter()
            .map(|source| copy_tree_into(*destination, *source))
            .collect(),
    }
}
