//! Other version control, and forge clients.
//!
//! Only what changes the checkout is a write; a comment on a PR is not.

use super::row::Targets::{Checkout, Cwd, Repository};
use super::row::{custom, group, reads, runs, writes};
use super::table::{Table, table};
use super::{Action, Invocation, git_writes, write_each};
use crate::classify::Kind;

#[rustfmt::skip]
pub const ROWS: Table = table![
    // These are the options of the many subcommands that only talk to the forge.
    group("gh glab", GH)
        .valued("-R -X -H -F -f -q -b -t -L --repo --json --jq --template --method --header --field --raw-field \
            --input --hostname --cache --title --body --body-file --notes --notes-file --description --base --head \
            --branch --commit --ref --label --assignee --author --reviewer --milestone --project --owner --state \
            --status --search --limit --sort --order --workflow --event --user --job --attempt --interval --created \
            --language --filename --reason --color --target")
        .flags("-a -c -d -e -i -j -l -m -n -p -r -s -u -v -w -y -A -B -S --all --web --yes --draft --fill --comments \
            --comment --approve --request-changes --add-* --remove-* --edit-last --undo --paginate --slurp --silent \
            --include --verbose --log --log-failed --failed --exit-status --watch --required --fail-fast --compact \
            --name-only --patch --generate-notes --prerelease --latest --force --dry-run")
        .short_help(),
    group("jj", JJ)
        .valued("--at-op --at-operation --color --config --config-file")
        .flags("--ignore-working-copy --ignore-immutable --quiet --no-pager -V")
        .opaque_when("--config --config-file")
        .folder("-R --repository")
        .short_help(),
    group("hg sl svn", table![
        reads(". status st log diff di cat blame annotate info list ls summary heads paths root id identify \
            incoming outgoing help version")
            .valued("-r -c -l -T --rev --change --limit --template")
            .flags("-a -m -n -p -u -G --stat --patch --graph --git --summarize --xml"),
        writes("add remove rm delete mv move rename cp copy commit ci update up revert merge rebase push import \
            backout graft amend addremove forget shelve unshelve propset ps propdel pd switch", Checkout)
            .valued("-m -r")
            .unless("-n --dry-run"),
    ]).flags("-q --quiet -v --verbose").folder("-R --cwd").short_help(),
];

#[rustfmt::skip]
const GH: Table = table![
    group("pr mr", table![
        writes("checkout co", Checkout).flags("-f --detach"),
        writes("merge close", Checkout)
            .valued("-c -A --subject --comment --match-head-commit")
            .flags("--squash --merge --rebase --auto --disable-auto --admin")
            .when("-d --delete-branch")
            .unless("-R --repo"),
        reads(". create new list ls status checks comment note diff edit lock unlock ready reopen revert review \
            update-branch view")
            .flags("-f"),
    ]),
    writes("co", Checkout),
    group("issue", table![
        writes("develop", Checkout).valued("-n --name").flags("--list").when("-c --checkout --worktree"),
        reads(". create new list ls status close comment note delete edit lock unlock pin unpin reopen transfer view"),
    ]),
    group("repo gist", table![
        custom("clone", |call| git_writes::clone(call.options.operands_before_dashes())).valued("-u"),
        custom("sync", |call| write_each(Kind::Checkout, call.options.operands.is_empty().then_some(".")))
            .valued("-s --source"),
        writes("fork create new", Checkout)
            .valued("-d -g -h -l -p --gitignore --homepage --license --org --fork-name")
            .flags("--public --private --internal")
            .when("-c --clone -r --remote -s --source --push"),
        writes("set-default", Repository).unless("-v --view"),
        // The remote follows the new name.
        writes("rename", Repository).unless("-R --repo"),
        reads("read-file").flags("--clobber").output("-o --output"),
        reads(". list ls view edit delete archive unarchive read-dir gitignore license"),
    ]),
    group("run release", table![
        custom("download", download)
            .valued("-D --dir -O --output -p --pattern -n --name -A --archive")
            .flags("--clobber --skip-existing"),
        reads(". list ls view watch rerun cancel create edit delete delete-asset upload verify verify-asset"),
    ]),
    group("skill", table![
        writes("install add update", Cwd).valued("--agent --scope --pin").folder("--dir").unless("--scope=user"),
        reads(". list preview search"),
    ]),
    group("auth search label workflow project org ruleset secret variable cache config", table![
        reads(". list ls view get set create edit delete status token switch run enable disable check code commits \
            issues prs repos item-list item-add item-edit field-list"),
    ]),
    reads(". api status browse version help"),
];

#[rustfmt::skip]
const JJ: Table = table![
    reads(". log show diff status st evolog evolution-log obslog interdiff root help version")
        .valued("-r -n -T -f -t --revisions --limit --template --from --to --context")
        .flags("-p -s -w -b -G --patch --summary --stat --types --name-only --git --color-words --no-graph --reversed"),
    writes("new edit next prev commit ci describe desc squash split rebase restore abandon absorb duplicate revert \
        backout undo redo", Checkout)
        .valued("-m -r -d --message"),
    writes("resolve", Checkout).unless("-l --list"),
    writes("arrange bisect diffedit fix parallelize simplify-parents metaedit sign unsign", Checkout).in_order(),
    group("bookmark b branch tag op operation workspace sparse file config", table![
        reads(". list l log show diff root annotate get g path p search")
            .valued("-r -n -T --revision --limit --template")
            .flags("-a -p --all --all-remotes --no-graph --user --repo"),
        writes("advance a create c delete d forget f move m rename r set s track t untrack abandon integrate restore \
            revert undo add update-stale edit e reset chmod unset u", Checkout)
            .valued("-r")
            .unless("--user"),
    ]),
    group("git", table![
        reads("fetch root").valued("-b --branch --remote").flags("--tracked --all-remotes"),
        custom("init", git_writes::init).valued("--git-repo").flags("--colocate --no-colocate"),
        custom("clone", |call| git_writes::clone(&call.options.operands))
            .valued("-b --branch --remote --depth --fetch-tags")
            .flags("--colocate --no-colocate"),
        group("remote colocation", table![
            reads("list status"),
            writes("add remove rename set-url enable disable", Repository),
        ]),
        writes("push import export", Repository).valued("-b -c -r --bookmark").flags("--all").unless("--dry-run"),
    ]),
    group("util", table![runs("exec", 0), reads("completion config-schema markdown-help"), writes("gc", Repository)]),
];

fn download(call: &Invocation) -> Vec<Action> {
    match call.options.value("-O --output") {
        Some(file) => write_each(Kind::File, [file]),
        None => call.fills_folder("-D --dir"),
    }
}
