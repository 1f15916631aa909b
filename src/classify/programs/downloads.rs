//! Downloaders.

use super::row::{Row, custom, group, reads};
use super::{Action, Invocation, write_below, write_each};
use crate::classify::Kind;
use crate::model::text;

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
    custom("aria2c", |call| vec![write_below(call.options.value("-d --dir").unwrap_or("."))])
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
fn remote_name(url: &str) -> String {
    let path = url.split_once("://").map_or(url, |(_, rest)| rest);
    let name = path
        .split_once('/')
        .map(|(_, path)| path.rsplit('/').next().unwrap_or(path));
    name.filter(|name| !name.is_empty() && !name.contains('?'))
        .map_or(text::WILD.into(), text::basename)
}

fn curl(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let urls = options
        .operands
        .iter()
        .filter(|_| options.has("-O --remote-name --remote-name-all"));
    let names = urls.map(|url| {
        if options.has("-J --remote-header-name") {
            text::WILD.into()
        } else {
            remote_name(url)
        }
    });
    let files = options
        .values("-o --output")
        .filter(|file| *file != "-")
        .map(String::from)
        .chain(names);
    write_each(
        Kind::File,
        files.map(|file| text::join(options.value("--output-dir").unwrap_or("."), &file)),
    )
}

fn wget(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let folder = options.value("-P --directory-prefix").unwrap_or(".");
    match options.value("-O --output-document") {
        Some(file) => write_each(Kind::File, [file]),
        None if options
            .has("-r -m -p -i -x --recursive --mirror --input-file --content-disposition") =>
        {
            vec![write_below(folder)]
        }
        None => write_each(
            Kind::File,
            options
                .operands
                .iter()
                .map(|url| text::join(folder, &remote_name(url))),
        ),
    }
}

fn httpie(call: &Invocation) -> Vec<Action> {
    let downloaded = call
        .options
        .has("-d --download")
        .then_some(text::UNKNOWN_TEXT);
    write_each(Kind::File, call.options.value("-o --output").or(downloaded))
}

fn from_cloud(call: &Invocation) -> Vec<Action> {
    write_each(
        Kind::Tree,
        call.options
            .operands_from(1)
            .last()
            .filter(|destination| !destination.contains(':')),
    )
}
