//! git. A write changes the index, HEAD, refs, config or working files, or is a push. Fetching is
//! one only into a local branch.

use super::git_reads;
use super::git_takes as takes;
use super::git_writes::*;
use super::row::Targets::{Checkout, Operand, Operands, Repository};
use super::row::{Row, custom, group, reads, writes};
use super::table::{Table, table};
use super::{Action, Invocation, write_each};
use crate::classify::Kind;
use crate::model::text::Text;

#[rustfmt::skip]
pub const ROWS: Table = table![
    custom("git", git)
        .valued("-c --git-dir --work-tree --namespace --config-env --attr-source")
        .flags("-v -p -P --paginate --no-pager --no-optional-locks --no-replace-objects --no-lazy-fetch --no-advice \
            --bare --literal-pathspecs --glob-pathspecs --noglob-pathspecs --icase-pathspecs --html-path --man-path")
        .opaque_when("-c --config-env")
        .folder("-C")
        .short_help()
        .in_order(),
];

/// A group apart from git's own row, as `-C` and `-c` mean other things after the subcommand.
const COMMANDS: Row = group("git", SUBCOMMANDS)
    .flags("-q --quiet -v --verbose -z --progress --no-progress --end-of-options")
    .short_help();

const PUSH_VALUED: &str = "-o --push-option --repo --expire";
const PUSH_FLAGS: &str = "-u --set-upstream -f --force --force-with-lease --force-if-includes -d \
    --delete --all --tags --follow-tags --mirror --prune --atomic --no-verify --porcelain";

#[rustfmt::skip]
pub const SUBCOMMANDS: Table = table![
    custom("add stage", |call| taking(takes::by_add(call), changes_repository()))
        .flags("-A --all -u --update -f --force -N --intent-to-add --renormalize --refresh --sparse --ignore-errors \
            --ignore-missing --chmod")
        .unless("-n --dry-run"),
    custom("commit", |call| taking(takes::by_commit(call), changes_repository()))
        .valued("-m -F -C -c -t -S? -u? --message --file --author --date --fixup --squash --trailer --cleanup \
            --template --reuse-message --reedit-message")
        .flags("-a --all -o --only -i --include -n --no-verify -s --signoff --amend --no-edit --allow-empty \
            --allow-empty-message --gpg-sign --no-gpg-sign --reset-author --branch --untracked-files")
        .unless("--dry-run --short --porcelain --long -z --null"),
        custom("push", push).valued(PUSH_VALUED).flags(PUSH_FLAGS).unless("-n --dry-run"),
    writes("send-pack prune prune-packed", Repository).valued(PUSH_VALUED).flags(PUSH_FLAGS).unless("-n --dry-run"),
writes("update-ref update-index gc repack pack-refs commit-tree write-tree mktree mktag fast-import \
        update-server-info replay backfill", Repository)
        .valued("-m -p -F")
        .flags("-d --add --remove --refresh --all --prune"),
    writes("unpack-objects index-pack", Repository).unless("-n --verify"),
    custom("switch", |call| taking(takes::by_switch(call), changes_checkout()))
        .valued("-c -C --create --force-create --orphan")
        .flags("-d --detach -f --force --discard-changes -t --track --no-track -m --merge"),
    writes("merge rebase cherry-pick revert am pull", Checkout)
        .valued("-m -X -s -x --onto --strategy --strategy-option")
        .flags("-n -i -r --continue --abort --skip --quit --no-edit --no-commit --squash --ff --no-ff --ff-only \
            --rebase --no-rebase --autostash --autosquash")
        .unless("--show-current-patch --dry-run"),
    writes("read-tree", Checkout).flags("-m -u -i --reset --empty --prefix").unless("-n --dry-run"),
    writes("merge-index merge-one-file mergetool filter-branch subtree quiltimport", Checkout).unless("--tool-help"),
    writes("filter-repo", Checkout).unless("--dry-run --analyze"),
    group("history", table![writes("drop fixup reword split", Checkout).unless("-n --dry-run")]),
    writes("clang-format", Checkout).flags("--staged --cached").unless("--diff --diffstat"),
    writes("fsck", Repository)
        .flags("--full --strict --unreachable --dangling --no-dangling --no-reflogs --connectivity-only --name-objects")
        .when("--lost-found"),
    writes("hash-object", Repository).valued("-t --path").flags("--stdin --stdin-paths --no-filters").when("-w"),
    custom("fetch", fetch)
        .valued("-j --jobs --depth --deepen --shallow-since --shallow-exclude --filter")
        .flags("--all -m --multiple -a --append -f --force -t --tags -n --no-tags -p --prune --unshallow --atomic \
            --refetch --porcelain --recurse-submodules --no-recurse-submodules --no-write-fetch-head --set-upstream")
        .unless("--dry-run --prefetch"),
    custom("reset", reset).flags("--soft --mixed --hard --merge --keep"),
    custom("checkout restore", checkout)
        .valued("-b -B -s --source --orphan --conflict")
        .flags("-f --force -d --detach -t --track --no-track -m --merge --ours --theirs -S --staged -W --worktree"),
    custom("rm mv", remove_or_move).flags("-r -f --force -k --cached --ignore-unmatch --sparse").unless("-n --dry-run"),
    custom("clean", clean).valued("-e --exclude").flags("-f --force -d -x -X").unless("-n --dry-run"),
    custom("apply", apply)
        .valued("-p -C --directory --include --exclude --whitespace")
        .flags("--check --stat --numstat --summary --apply --cached --index --3way -R --reverse --reject --recount \
            --ignore-whitespace --ignore-space-change --unidiff-zero --allow-empty"),
    custom("branch tag replace", list_or_change)
        .valued("-m? --sort --format --points-at --forked")
        .flags("-a --all -r --remotes -l --list -n -i --ignore-case --contains --no-contains --merged --no-merged \
            --show-current --verify --column --no-column --color --no-color --abbrev --no-abbrev --omit-empty \
            -d -D -M -c -C -u -f --force --delete --move --copy --set-upstream-to --unset-upstream --track"),
    custom("config", config)
        .valued("-f --file --blob -t --type --default --comment --value --url")
        .flags("--global --system --local --worktree --get --get-all --get-regexp --get-urlmatch --get-color \
            --get-colorbool -l --list --all --regexp --null --name-only --show-origin --show-scope --show-names \
            --bool --int --path --includes --add --replace-all --unset --unset-all --remove-section"),
    custom("symbolic-ref", |call| repository_if(call.options.operands.len() > 1 || call.options.has("-d --delete")))
        .valued("-m")
        .flags("--short -d --delete"),
    custom("init init-db", init)
        .valued("-b --initial-branch --template --object-format --ref-format")
        .flags("--bare --shared")
        .output("--separate-git-dir"),
    custom("clone", |call| clone(&call.options.operands))
        .valued("-b -o -c -j -u --branch --origin --config --depth --filter --reference --reference-if-able \
            --template --jobs --shallow-since --shallow-exclude --revision --ref-format --bundle-uri --server-option")
        .flags("-n -l -s --local --shared --bare --mirror --sparse --single-branch --recursive --recurse-submodules \
            --shallow-submodules --remote-submodules --also-filter-submodules --reject-shallow --dissociate --tags \
            --no-*")
        .output("--separate-git-dir"),
    custom("format-patch", into_output_folder)
        .valued("-o --output-directory --subject-prefix --base")
        .flags("-n -N -k -s -p --root --cover-letter --binary --no-stat --no-signature")
        .unless("--stdout --output")
        .output("--output"),
    custom("checkout-index", checkout_index).valued("--prefix").flags("-a --all -f --force -u"),
    writes("merge-file", Operand(0))
        .valued("-L --marker-size --diff-algorithm")
        .flags("--diff3 --zdiff3 --ours --theirs --union")
        .unless("-p --stdout"),
    writes("interpret-trailers", Operands)
        .valued("--trailer --where --if-exists --if-missing")
        .flags("--parse --unfold --only-trailers --only-input --trim-empty --no-divider")
        .when("--in-place"),
    custom("bugreport diagnose mailsplit", into_output_folder).valued("-o --output-directory"),
    custom("stash", stash)
        .valued("-m --message")
        .flags("-u --include-untracked -a --all -k --keep-index -S --staged --index -p --patch --stat --numstat \
            --name-only --name-status --oneline --format --date --no-color"),
    group("remote", table![
        reads(". show get-url update").flags("-n -p --prune --push --all"),
        writes("add rename remove rm set-head set-branches set-url prune", Repository).unless("-n --dry-run"),
    ]),
    group("worktree", table![
        reads(". list").flags("--porcelain"),
        custom("remove", |call| taking(takes::by_worktree_removal(call), changes_repository())).flags("-f --force"),
        writes("add lock move prune repair unlock", Repository)
            .valued("-b -B --reason --expire")
            .flags("-f --force -d --detach")
            .unless("-n --dry-run"),
    ]),
    group("notes", table![
        reads(". list show get-ref"),
        writes("add copy append edit merge remove prune", Repository).valued("-m -F").unless("-n --dry-run"),
    ]).valued("--ref"),
    // Any other word is a ref, whose log it shows.
    group("reflog", table![
        writes("expire delete drop write", Repository).unless("-n --dry-run"),
        Row { names: "*", ..git_reads::HISTORY },
    ]),
    group("refs", table![
        writes("migrate optimize create update delete rename", Repository).unless("--dry-run"),
        reads("list exists verify"),
    ]),
    group("maintenance commit-graph multi-pack-index", table![
        reads("is-needed verify"),
        writes("run start stop register unregister write compact expire repack", Repository),
    ]),
    group("rerere", table![reads("status diff remaining"), writes(". clear forget gc", Repository)]),
    // Any word may have been named as a term, and `start` takes `-h` for a path.
    group("bisect", table![reads(". log view visualize terms help"), writes("*", Checkout).flags("-h").in_order()]),
    group("sparse-checkout", table![
        reads(". list check-rules"),
        writes("init set add reapply disable clean", Checkout).unless("-n --dry-run"),
    ]),
    group("submodule", table![
        reads(". status summary"),
        custom("foreach", foreach).in_order(),
        writes("add init set-branch set-url sync absorbgitdirs", Checkout),
        custom("deinit update", |call| taking(takes::by_submodule(call), changes_checkout()))
            .flags("-f --force --all --init --remote"),
    ]).flags("--recursive --cached"),
    group("bundle", table![
        writes("create", Operand(0)).valued("--version").flags("--all --branches --tags"),
        writes("unbundle", Repository),
        reads("verify list-heads"),
    ]),
    group("lfs", table![
        reads(". ls-files status env version fetch locks logs pointer").flags("-l -s -n --all --json"),
        custom("track", |call| repository_if(!call.options.operands.is_empty())),
        group("migrate", table![reads("info"), writes("import export", Checkout)]),
        writes("install uninstall update untrack checkout pull push prune dedup", Checkout).unless("--dry-run"),
    ]),
    group("*", git_reads::ROWS),
];

fn git(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let paths = RepositoryPaths::of(call);
    let actions = COMMANDS.apply("git", &options.operands, call.surroundings);
    actions
        .into_iter()
        .flat_map(|action| paths.redirect(action))
        .collect()
}

/// Where `--git-dir` and its kin have moved the parts of the repository.
struct RepositoryPaths {
    git_dir: Option<Text>,
    work_tree: Option<Text>,
    /// The index file, but only for a subcommand that changes nothing else.
    index: Option<Text>,
}

impl RepositoryPaths {
    fn of(call: &Invocation) -> Self {
        let variable = call.surroundings.variable;
        let git_dir = call.options.value("--git-dir").map(Text::from);
        let work_tree = call.options.value("--work-tree").map(Text::from);
        let index = match call.options.verb() {
            Some("add" | "read-tree" | "update-index" | "write-tree") => variable("GIT_INDEX_FILE"),
            _ => None,
        };
        Self {
            git_dir: git_dir.or_else(|| variable("GIT_DIR")),
            work_tree: work_tree.or_else(|| variable("GIT_WORK_TREE")),
            index,
        }
    }

    /// Moves an action on the repository to the paths where its parts are.
    fn redirect(&self, action: Action) -> Vec<Action> {
        let is_moved = self.git_dir.is_some() || self.work_tree.is_some() || self.index.is_some();
        if is_moved && matches!(action, Action::Take { .. }) {
            return Vec::new();
        }

        let Action::Write(kind @ (Kind::Repository | Kind::Push | Kind::Checkout), folder) =
            &action
        else {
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
