//! Programs that only read, apart from an option that names an output.

use super::files::copy_tree_into;
use super::row::{Row, checker, custom, group, opaque, reads};
use super::table::{Table, table};
use super::{Action, Invocation};

/// Returns a row for programs with no option that writes a file or runs another program.
const fn never_writes(names: &'static str) -> Row {
    reads(names).any_option()
}

#[rustfmt::skip]
pub const ROWS: Table = table![
    never_writes(": true false test [ sleep wait let getopts shopt setopt unsetopt alias unalias hash ulimit umask \
        jobs dirs"),
    never_writes("nl wc cut paste join comm rev fold fmt pr column col colrm expand unexpand numfmt tsort look"),
    never_writes("diff cmp colordiff difft zdiff zcmp jq gron bc expr factor yes cal ncal more most"),
    never_writes("od hexdump hd strings stat du df dust eza exa lsd dir vdir lsattr getfacl namei mdfind locate"),
    never_writes("md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum b3sum cksum sum base32 \
        basenc"),
    never_writes("zcat gzcat bzcat xzcat lzcat zgrep zegrep zfgrep bzgrep xzgrep zless zmore zipinfo zipgrep"),
    never_writes("date uname hostname whoami id groups users who w last logname tty stty tput clear uptime nproc free"),
    never_writes("printenv locale getconf getent type whereis whatis apropos tldr help uuidgen sync"),
    never_writes("ps pgrep pidof pstree top htop lsof fuser kill pkill killall vmstat iostat lscpu lsblk lsb_release \
        sw_vers"),
    never_writes("ping dig host nslookup whois traceroute netstat ifconfig dmesg sysctl pbcopy pbpaste"),
    never_writes("nm objdump readelf ldd otool size c++filt identify pdfinfo tokei apt-cache dpkg-query"),
    // These have a few such options.
    reads("file").any_option().opaque_when("-C --compile"),
    reads("ag ack bat batcat delta diff3").any_option().opaque_when("--pager --diff-program"),
    reads("man").any_option().opaque_when("-P --pager -H --html"),
    reads("history").any_option().opaque_when("-a -w"),
    reads("compgen").any_option().opaque_when("-C -F"),
    reads("ss").any_option().opaque_when("-D --diag"),
    reads("journalctl").any_option().opaque_when("--cursor-file --vacuum-files --vacuum-size --vacuum-time"),
    reads("mdls").valued("-name").flags("-raw"),
    reads("nc").valued("-w -p -q").flags("-z -v -l -n -u -N"),
    reads("base64").valued("-w -b --wrap --input").flags("-d -D --decode -i").output("-o --output"),
    reads("iconv").valued("-f -t --from-code --to-code").flags("-c -l -s").output("-o --output"),
    reads("sdiff").valued("-w -I").flags("-s -l -i -b -B -W").output("-o --output"),
    reads("info zstdcat").output("-o --output"),
    reads("less").flags("-R -r -S -N -F -X -i").output("-o -O --log-file --LOG-FILE"),
    reads("tree")
        .valued("-L -P -I -H -T --charset --filelimit")
        .flags("-a -d -f -i -l -p -s -h -t -r -n -C -D -F -J --du --dirsfirst --gitignore --noreport --prune")
        .output("-o"),
    reads("xmllint")
        .valued("--encode --xpath --schema")
        .flags("-noout --noout --format --html")
        .output("-o -output --output"),
    reads("cloc").flags("--exclude-* --include-* --by-file --vcs --json --quiet").output("--out --report-file"),
    reads("scc").valued("-i -f -s --exclude-dir").flags("--by-file").output("-o --output"),
    group("docker podman", table![
        reads("ps images logs inspect version info stats top port history")
            .valued("--format --filter --tail --since -n")
            .flags("-a --all -q --quiet -f --follow -t --no-trunc --no-stream"),
        custom("cp", container_copy).flags("-a -L -q"),
        checker("wait build pull push"),
        opaque("save export").output("-o --output"),
        group("compose", COMPOSE).valued(COMPOSE_OPTIONS),
    ]),
    group("docker-compose podman-compose", COMPOSE).valued(COMPOSE_OPTIONS),
    group("kubectl", table![
        reads("get describe logs version explain top")
            .valued("-o --output -l --selector --tail --since --sort-by")
            .flags("-A --all-namespaces -f --follow -w -p --previous --client --show-labels"),
        custom("cp", container_copy),
        checker("wait rollout exec port-forward"),
    ]).valued("-n --namespace -c --container --context --kubeconfig"),
    group("brew", table![
        reads("list ls info search outdated config deps .").flags("--prefix --cask --formula --json --versions"),
    ]),
];

const COMPOSE_OPTIONS: &str =
    "-f --file -p --project-name --profile --env-file --project-directory";
#[rustfmt::skip]
const COMPOSE: Table = table![
    reads("ps ls logs images top port version")
        .valued("--format --filter --status --tail --since --until -n")
        .flags("-a --all -q --quiet -f --follow -t --timestamps --no-color --no-log-prefix --no-trunc --services"),
];

fn container_copy(call: &Invocation) -> Vec<Action> {
    match call.options.operands[..] {
        [source, destination] if call.is_local(destination) && destination != "-" => {
            vec![copy_tree_into(destination, source.after_last(":"))]
        }
        _ => Vec::new(),
    }
}
