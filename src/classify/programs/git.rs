//! git. A write changes the index, HEAD, refs, config or working files, or is a push. Fetching is not one.

use super::row::Targets::{Checkout, Repository};
use super::row::{Row, custom, group, opaque, reads, writes};
use super::{Action, Invocation, lists, print_lines, within, write_below, write_each};
use crate::classify::Kind;
use crate::model::text;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    custom("git", git).valued("-c --git-dir --work-tree --namespace --config-env").folder("-C").in_order(),
];

#[rustfmt::skip]
pub const SUBCOMMANDS: &[Row] = &[
    reads("diff log show whatchanged range-diff diff-tree diff-index diff-files").output("--output"),
    reads(". status blame annotate grep shortlog describe name-rev cat-file ls-files ls-tree ls-remote rev-list fetch"),
    reads("show-ref show-branch show-index for-each-ref merge-base merge-tree cherry patch-id count-objects var help"),
    reads("check-attr check-ignore check-mailmap check-ref-format verify-commit verify-tag verify-pack stripspace"),
    reads("version column request-pull fmt-merge-msg get-tar-commit-id fast-export pack-redundant last-modified repo"),
    custom("rev-parse", rev_parse),
    writes("add stage", Repository).unless("-n --dry-run"),
    writes("commit", Repository).valued("-m -F -C -c -t --message --file").unless("--dry-run --short --porcelain"),
    writes("push send-pack prune prune-packed", Repository).valued("-o --push-option").unless("-n --dry-run"),
    writes("update-ref update-index gc repack pack-refs maintenance commit-tree write-tree mktree mktag", Repository),
    writes("fast-import unpack-objects index-pack update-server-info commit-graph multi-pack-index replay \
        backfill", Repository),
    writes("switch merge rebase cherry-pick revert am read-tree merge-index merge-one-file mergetool", Checkout)
        .valued("-m -X -s -x -c")
        .unless("--show-current-patch --dry-run"),
    writes("pull filter-branch filter-repo subtree quiltimport", Checkout).unless("--dry-run --analyze"),
    writes("clang-format", Checkout).unless("--diff --diffstat"),
    writes("fsck", Repository).when("--lost-found"),
    writes("hash-object", Repository).when("-w"),
    custom("reset", |call| vec![changes(call.options.has("--hard --merge --keep"))]),
    custom("checkout restore", checkout).valued("-b -B -s --source --orphan"),
    custom("rm mv", remove_or_move).unless("-n --dry-run"),
    custom("clean", clean).valued("-e --exclude").unless("-n --dry-run"),
    custom("apply", apply).valued("-p -C --directory --include --exclude"),
    custom("branch tag replace", list_or_change).valued("-m? --sort --format --points-at --column? --color?"),
    custom("config", config).valued("-f --file --blob --type --default --comment"),
    custom("symbolic-ref", |call| repository_if(call.options.operands.len() > 1 || call.options.has("-d --delete")))
        .valued("-m"),
    custom("init", |call| write_each(Kind::File, [text::join(call.options.operand(0).unwrap_or("."), ".git")]))
        .valued("-b --initial-branch --template --separate-git-dir"),
    custom("clone", |call| clone(&call.options.operands))
        .valued("-b -o -c -j -u --branch --origin --config --depth --filter --reference --template --jobs \
            --shallow-since"),
    custom("format-patch", into_output_folder)
        .valued("-o --output-directory")
        .unless("--stdout --output")
        .output("--output"),
    custom("checkout-index", checkout_index)
        .valued("--prefix"),
    custom("merge-file", |call| write_each(Kind::File, call.options.operand(0))).valued("-L").unless("-p --stdout"),
    custom("interpret-trailers", |call| write_each(Kind::File, &call.options.operands))
        .valued("--trailer")
        .when("--in-place"),
    custom("bugreport diagnose mailsplit", into_output_folder)
        .valued("-o --output-directory"),
    reads("archive").output("-o --output"),
    custom("stash", stash).valued("-m --message"),
    group("remote", &[reads(". show get-url update"), writes("*", Repository).unless("-n --dry-run")]),
    group("worktree", &[reads(". list"), writes("*", Repository).unless("-n --dry-run")]),
    group("notes", &[reads(". list show get-ref"), writes("*", Repository).unless("-n --dry-run")]).valued("--ref"),
    group("reflog", &[writes("expire delete drop write", Repository).unless("-n --dry-run"), reads("*")]),
    group("refs", &[writes("migrate optimize", Repository).unless("--dry-run"), reads("*")]),
    group("rerere", &[reads("status diff remaining"), writes("*", Repository)]),
    group("bisect", &[reads(". log view visualize terms help"), writes("*", Checkout)]),
    group("sparse-checkout", &[reads(". list check-rules"), writes("*", Checkout)]),
    group("submodule", &[reads(". status summary"), custom("foreach", foreach).in_order(), writes("*", Checkout)]),
    group("bundle", &[
        custom("create", |call| write_each(Kind::File, call.options.operand(0))),
        writes("unbundle", Repository),
        reads("*"),
    ]),
    group("lfs", &[
        reads(". ls-files status env version fetch locks logs pointer"),
        custom("track", |call| repository_if(!call.options.operands.is_empty())),
        writes("*", Checkout).unless("--dry-run"),
    ]),
    opaque("for-each-repo difftool credential send-email daemon instaweb hook gui citool"),
];

/// `--git-dir` and its kin move the repository that a command changes.
fn git(call: &Invocation) -> Vec<Action> {
    let setting = |option, variable| {
        call.options
            .value(option)
            .map(String::from)
            .or_else(|| (call.around.variable)(variable))
    };
    let git_dir = setting("--git-dir", "GIT_DIR");
    let work_tree = setting("--work-tree", "GIT_WORK_TREE");
    let own_index = call
        .options
        .operand(0)
        .filter(|name| lists("add read-tree update-index write-tree", name));
    let index = own_index.and_then(|_| (call.around.variable)("GIT_INDEX_FILE"));
    let moved = |action| match (action, &index, &git_dir) {
        (Action::Write(Kind::Repository | Kind::Checkout, _), Some(index), _) => {
            write_each(Kind::File, [index])
        }
        (Action::Write(Kind::Repository, _), _, Some(git_dir)) => {
            write_each(Kind::Repository, [git_dir])
        }
        (Action::Write(Kind::Checkout, folder), _, _) => write_each(
            Kind::Checkout,
            [
                git_dir.as_ref().unwrap_or(&folder),
                work_tree.as_ref().unwrap_or(&folder),
            ],
        ),
        (other, _, _) => vec![other],
    };
    if call.rest().get(1).is_some_and(|arg| arg == "-h") {
        return Vec::new();
    }
    call.subcommand(SUBCOMMANDS)
        .into_iter()
        .flat_map(moved)
        .collect()
}

fn changes(working_files: bool) -> Action {
    Action::Write(
        if working_files {
            Kind::Checkout
        } else {
            Kind::Repository
        },
        ".".into(),
    )
}

fn repository_if(condition: bool) -> Vec<Action> {
    condition.then(|| changes(false)).into_iter().collect()
}

fn rev_parse(call: &Invocation) -> Vec<Action> {
    let folder = (call.around.variable)("PWD").unwrap_or_default();
    let in_checkout = std::path::Path::new(&folder).starts_with(call.around.checkout);
    match call.options.has("--show-toplevel") {
        true => print_lines([if in_checkout {
            call.around.checkout.into()
        } else {
            folder
        }]),
        false => Vec::new(),
    }
}

/// Pathspecs as targets. Those with magic, such as `:/`, could be anything.
fn with_paths(kind: Kind, pathspecs: &[&str]) -> Vec<Action> {
    let paths = pathspecs.iter().map(|path| {
        if path.starts_with(':') {
            text::unknown()
        } else {
            text::from_glob(path)
        }
    });
    write_each(kind, paths)
        .into_iter()
        .chain([changes(false)])
        .collect()
}

fn checkout(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    match (call.name, options.dashes_at) {
        ("restore", _) if options.has("-S --staged") && !options.has("-W --worktree") => {
            vec![changes(false)]
        }
        ("restore", _) => with_paths(Kind::Tree, &options.operands),
        (_, Some(at)) if options.operands.len() > at => {
            with_paths(Kind::Tree, options.operands_from(at))
        }
        _ => vec![changes(true)],
    }
}

fn remove_or_move(call: &Invocation) -> Vec<Action> {
    // These touch only tracked files, so `git rm -r .` leaves the ignored state.
    let kind = if call
        .options
        .operands
        .iter()
        .any(|path| text::components(path).next().is_none())
        && call.name == "rm"
    {
        Kind::Tree
    } else {
        Kind::Remove
    };
    match &call.options.operands[..] {
        _ if call.options.has("--cached") => vec![changes(false)],
        [sources @ .., destination] if call.name == "mv" => {
            let moved = sources
                .iter()
                .map(|source| super::files::copy_into(destination, source, true));
            moved.chain(with_paths(kind, sources)).collect()
        }
        paths => with_paths(kind, paths),
    }
}

fn clean(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let spares_state = options
        .values("-e --exclude")
        .any(|pattern| pattern.trim_matches(['/', '*']) == ".workgate");
    let kind = if options.has("-X") || (options.has("-x") && !spares_state) {
        Kind::Sweep
    } else {
        Kind::Tree
    };
    let whole = |path: &&str| {
        path.starts_with(':')
            .then(|| call.around.checkout.to_owned())
    };
    let paths = if options.operands.is_empty() {
        &["."]
    } else {
        &options.operands[..]
    };
    write_each(
        kind,
        paths
            .iter()
            .map(|path| whole(path).unwrap_or_else(|| text::from_glob(path))),
    )
}

fn apply(call: &Invocation) -> Vec<Action> {
    let reports =
        call.options.has("--check --stat --numstat --summary") && !call.options.has("--apply");
    if reports {
        Vec::new()
    } else {
        vec![changes(!call.options.has("--cached"))]
    }
}

/// With a name they create, unless an option makes the name a filter.
fn list_or_change(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let filters = options
        .has("-l --list --contains --no-contains --merged --no-merged --points-at --verify")
        || options.has(if call.name == "tag" {
            "-n -v"
        } else {
            "-a -r --all --remotes"
        });
    let edits = "-d -D -m -M -c -C -u --delete --move --copy --set-upstream-to --unset-upstream --edit-description";
    repository_if(options.has(edits) || (!filters && !options.operands.is_empty()))
}

fn config(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let edits = match options.operand(0) {
        _ if options.has(
            "--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list",
        ) =>
        {
            false
        }
        Some("get" | "list") => false,
        Some("set" | "unset" | "edit" | "rename-section" | "remove-section") => true,
        _ => {
            options.operands.len() > 1
                || options.has("--unset --unset-all --remove-section -e --edit")
        }
    };
    match options.value("-f --file") {
        Some(file) if edits => write_each(Kind::File, [file]),
        _ => repository_if(edits && !options.has("--global --system")),
    }
}

fn stash(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    match options.operand(0).filter(|_| options.dashes_at != Some(0)) {
        Some("list" | "show") => Vec::new(),
        Some("drop" | "clear" | "store" | "create") => vec![changes(false)],
        _ if options.has("-a --all") && options.dashes_at.is_none() => {
            vec![changes(true), Action::Write(Kind::Sweep, ".".into())]
        }
        _ => vec![changes(true)],
    }
}

pub fn clone(operands: &[&str]) -> Vec<Action> {
    let named = |url: &str| {
        text::basename(url.rsplit(':').next().unwrap_or(url))
            .trim_end_matches(".git")
            .to_owned()
    };
    match operands {
        [] => Vec::new(),
        [url] => write_each(Kind::Tree, [named(url)]),
        [.., folder] => write_each(Kind::Tree, [folder]),
    }
}

fn foreach(call: &Invocation) -> Vec<Action> {
    within(
        text::UNKNOWN_TEXT,
        vec![super::script(&call.options.operands.join(" "))],
    )
}

fn checkout_index(call: &Invocation) -> Vec<Action> {
    vec![Action::Write(
        Kind::Tree,
        format!(
            "{}{}",
            call.options.value("--prefix").unwrap_or_default(),
            text::UNKNOWN
        ),
    )]
}

fn into_output_folder(call: &Invocation) -> Vec<Action> {
    vec![write_below(
        call.options.value("-o --output-directory").unwrap_or("."),
    )]
}
