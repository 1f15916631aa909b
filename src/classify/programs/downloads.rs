//! Downloaders.

use super::row::{Row, custom, group, reads};
use super::{Action, Invocation, write_below, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("curl", curl)
        .valued("-o --output --output-dir -A -b -C -d -e -E -F -H -K -m -P -Q -r -T -u -U -w -x -X -y -Y -z \
            --header --data --data-raw --data-binary --json --request --user --max-time --retry --write-out")
        .output("-D --dump-header -c --cookie-jar --trace --trace-ascii --stderr --etag-save"),
    custom("wget", wget)
        .valued("-O --output-document -P --directory-prefix -e -i -t -T -w -U -l -A -R -D -I -X -n --header --tries \
            --timeout --user-agent --post-data")
        .unless("--spider -V -h").output("-o -a --output-file --append-output --save-cookies"),
    custom("aria2c", |call| call.fills_folder("-d --dir"))
        .valued("-d --dir")
        .unless("--dry-run -S -h"),
    custom("http https xh", httpie).valued("-o --output -a"),
    group("aws", &[
        group("s3", &[
            custom("cp mv sync", from_cloud).valued("--exclude --include --profile --region").unless("--dryrun"),
            reads("ls"),
        ]),
    ]).valued("--profile --region"),
    group("gsutil rclone", &[custom("cp rsync copy copyto sync", from_cloud).unless("--dry-run"), reads("ls cat")]),
];

/// The file that a URL is saved as.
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
        for &url in &options.operands {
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

/// A destination without a colon is on this machine.
fn from_cloud(call: &Invocation) -> Vec<Action> {
    let destination = call.options.operands_from(1).last();
    write_each(Kind::Tree, destination.filter(|path| !path.contains(":")))
}
