//! git. A write changes the index, HEAD, refs, config or working files, or is a push. Fetching is
//! not one.

use super::files::copy_tree_into;
use super::git_takes as takes;
use super::row::Targets::{Checkout, Repository};
use super::row::{Row, custom, group, opaque, reads, writes};
use super::{Action, HERE, Invocation, or_here, print_lines, script, within, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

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
    custom("add stage", |call| taking(takes::by_add(call), changes_repository())).unless("-n --dry-run"),
    custom("commit", |call| taking(takes::by_commit(call), changes_repository()))
        .valued("-m -F -C -c -t -S? -u? --message --file --author --date --fixup --squash --trailer --cleanup \
            --template --reuse-message --reedit-message")
        .unless("--dry-run --short --porcelain"),
    writes("push send-pack prune prune-packed", Repository).valued("-o --push-option").unless("-n --dry-run"),
    writes("update-ref update-index gc repack pack-refs maintenance commit-tree write-tree mktree mktag", Repository),
    writes("fast-import unpack-objects index-pack update-server-info commit-graph multi-pack-index replay \
        backfill", Repository),
    custom("switch", |call| taking(takes::by_switch(call), changes_checkout())).valued("-c -C"),
    writes("merge rebase cherry-pick revert am read-tree merge-index merge-one-file mergetool", Checkout)
        .valued("-m -X -s -x -c")
        .unless("--show-current-patch --dry-run"),
    writes("pull filter-branch filter-repo subtree quiltimport", Checkout).unless("--dry-run --analyze"),
    writes("clang-format", Checkout).unless("--diff --diffstat"),
    writes("fsck", Repository).when("--lost-found"),
    writes("hash-object", Repository).when("-w"),
    custom("reset", reset),
    custom("checkout restore", checkout).valued("-b -B -s --source --orphan"),
    custom("rm mv", remove_or_move).unless("-n --dry-run"),
    custom("clean", clean).valued("-e --exclude").unless("-n --dry-run"),
    custom("apply", apply).valued("-p -C --directory --include --exclude"),
    custom("branch tag replace", list_or_change).valued("-m? --sort --format --points-at --column? --color?"),
    custom("config", config).valued("-f --file --blob --type --default --comment"),
    custom("symbolic-ref", |call| repository_if(call.options.operands.len() > 1 || call.options.has("-d --delete")))
        .valued("-m"),
    custom("init", |call| write_each(Kind::File, [call.options.operand(0).unwrap_or(HERE).join(".git")]))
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

fn git(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.operand(1).is_some_and(|arg| arg == "-h") {
        return Vec::new();
    }
    let places = Places::of(call);
    let actions = call.subcommand(SUBCOMMANDS, &options.operands);
    actions
        .into_iter()
        .flat_map(|action| places.redirect(action))
        .collect()
}

/// Where `--git-dir` and its kin have moved the parts of the repository.
struct Places {
    git_dir: Option<Text>,
    work_tree: Option<Text>,
    /// Only for a subcommand that changes nothing else.
    index: Option<Text>,
}

impl Places {
    fn of(call: &Invocation) -> Self {
        let variable = call.around.variable;
        let option = |name| call.options.value(name).map(Text::from);
        let index = match call.options.verb() {
            Some("add" | "read-tree" | "update-index" | "write-tree") => variable("GIT_INDEX_FILE"),
            _ => None,
        };
        Self {
            git_dir: option("--git-dir").or_else(|| variable("GIT_DIR")),
            work_tree: option("--work-tree").or_else(|| variable("GIT_WORK_TREE")),
            index,
        }
    }

    fn redirect(&self, action: Action) -> Vec<Action> {
        let is_moved = self.git_dir.is_some() || self.work_tree.is_some() || self.index.is_some();
        if is_moved && matches!(action, Action::Take(..)) {
            return Vec::new();
        }
        let Action::Write(kind @ (Kind::Repository | Kind::Checkout), folder) = &action else {
            return vec![action];
        };
        if let Some(index) = &self.index {
            return write_each(Kind::File, [index]);
        }
        let mut folders = vec![self.git_dir.as_ref().unwrap_or(folder)];
        if *kind == Kind::Checkout {
            folders.push(self.work_tree.as_ref().unwrap_or(folder));
        }
        write_each(*kind, folders)
    }
}

fn changes_repository() -> Vec<Action> {
    write_each(Kind::Repository, [HERE])
}

fn changes_checkout() -> Vec<Action> {
    write_each(Kind::Checkout, [HERE])
}

fn taking(take: Option<Action>, writes: Vec<Action>) -> Vec<Action> {
    take.into_iter().chain(writes).collect()
}

fn repository_if(condition: bool) -> Vec<Action> {
    if condition {
        changes_repository()
    } else {
        Vec::new()
    }
}

fn rev_parse(call: &Invocation) -> Vec<Action> {
    let around = call.around;
    if !call.options.has("--show-toplevel") {
        Vec::new()
    } else if around.folder.is_within(around.checkout) {
        print_lines([around.checkout])
    } else {
        print_lines([around.folder])
    }
}

fn reset(call: &Invocation) -> Vec<Action> {
    if call.options.has("--hard --merge --keep") {
        taking(takes::by_reset(call), changes_checkout())
    } else {
        changes_repository()
    }
}

/// `None` for a pathspec with magic, such as `:/`.
fn pathspec(spec: &TextRef) -> Option<Text> {
    (!spec.starts_with(":")).then(|| spec.globbed())
}

/// Changes what the pathspecs name, and the index.
fn with_paths(kind: Kind, pathspecs: &[TextRef]) -> Vec<Action> {
    let path = |spec| pathspec(spec).unwrap_or_else(Text::unknown);
    let mut actions = write_each(kind, pathspecs.iter().map(path));
    actions.extend(changes_repository());
    actions
}

fn checkout(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let only_index = options.has("-S --staged") && !options.has("-W --worktree");
    match (call.name, options.dashes_at) {
        ("restore", _) if only_index => changes_repository(),
        ("restore", _) => taking(
            takes::by_restore(call),
            with_paths(Kind::Tree, &options.operands),
        ),
        (_, Some(at)) if options.operands.len() > at => taking(
            takes::by_checkout(call),
            with_paths(Kind::Tree, options.operands_from(at)),
        ),
        _ => taking(takes::by_checkout(call), changes_checkout()),
    }
}

fn remove_or_move(call: &Invocation) -> Vec<Action> {
    if call.options.has("--cached") {
        return changes_repository();
    }
    let paths = &call.options.operands[..];
    if call.name == "mv"
        && let [sources @ .., destination] = paths
    {
        let copies = sources
            .iter()
            .map(|&source| copy_tree_into(*destination, source));
        return copies.chain(with_paths(Kind::Remove, sources)).collect();
    }
    // It touches only tracked files, so `git rm -r .` does not remove the folder itself.
    let takes_whole_folder = paths.iter().any(|path| path.names().next().is_none());
    if takes_whole_folder {
        with_paths(Kind::Tree, paths)
    } else {
        with_paths(Kind::Remove, paths)
    }
}

fn clean(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let path = |spec| pathspec(spec).unwrap_or_else(|| call.around.checkout.into());
    let removals = write_each(Kind::Tree, or_here(&options.operands).iter().map(path));
    taking(takes::by_clean(call), removals)
}

fn apply(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("--check --stat --numstat --summary") && !options.has("--apply") {
        Vec::new()
    } else if options.has("--cached") {
        changes_repository()
    } else {
        changes_checkout()
    }
}

/// With a name they create, unless an option makes the name a filter.
fn list_or_change(call: &Invocation) -> Vec<Action> {
    const EDITS: &str = "-d -D -m -M -c -C -u --delete --move --copy --set-upstream-to \
        --unset-upstream --edit-description";
    const FILTERS: &str =
        "-l --list --contains --no-contains --merged --no-merged --points-at --verify";
    let options = &call.options;
    let own_filters = match call.name {
        "tag" => "-n -v",
        _ => "-a -r --all --remotes",
    };
    let filters = options.has(FILTERS) || options.has(own_filters);
    let creates = !filters && !options.operands.is_empty();
    repository_if(creates || options.has(EDITS))
}

fn config(call: &Invocation) -> Vec<Action> {
    const QUERIES: &str =
        "--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list";
    const EDITS: &str = "--unset --unset-all --remove-section -e --edit";
    let options = &call.options;
    let edits = match options.verb() {
        Some("get" | "list") => false,
        Some("set" | "unset" | "edit" | "rename-section" | "remove-section") => true,
        _ => options.operands.len() > 1 || options.has(EDITS),
    };
    if !edits || options.has(QUERIES) {
        return Vec::new();
    }
    match options.value("-f --file") {
        Some(file) => write_each(Kind::File, [file]),
        None => repository_if(!options.has("--global --system")),
    }
}

fn stash(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let only_paths = options.dashes_at == Some(0);
    match options.verb() {
        Some("list" | "show") if !only_paths => Vec::new(),
        Some("drop" | "clear" | "store" | "create") if !only_paths => changes_repository(),
        _ => taking(takes::by_stash(call), changes_checkout()),
    }
}

pub fn clone(operands: &[TextRef]) -> Vec<Action> {
    match operands {
        [] => Vec::new(),
        [url] => {
            let name = url.after_last(":").basename();
            let mut folder = name.view();
            while let Some(stem) = folder.strip_suffix(".git") {
                folder = stem;
            }
            write_each(Kind::Tree, [folder])
        }
        [.., folder] => write_each(Kind::Tree, [folder]),
    }
}

fn foreach(call: &Invocation) -> Vec<Action> {
    let line = Text::joined(&call.options.operands, " ");
    vec![within(Hole::Anything, vec![script(line)])]
}

fn checkout_index(call: &Invocation) -> Vec<Action> {
    let prefix = call.options.value("--prefix").unwrap_or_default();
    write_each(Kind::Tree, [prefix + Hole::Anything])
}

fn into_output_folder(call: &Invocation) -> Vec<Action> {
    call.fills_folder("-o --output-directory")
}
