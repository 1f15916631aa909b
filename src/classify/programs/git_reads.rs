//! The subcommands of git that only read, with their usual options.

use super::row::{Row, custom, reads};
use super::table::{Table, table};
use super::{Action, Invocation, print_lines};

/// The options for picking commits and for showing differences, which many subcommands share.
#[rustfmt::skip]
pub const HISTORY: Row =
    reads("diff log show whatchanged shortlog rev-list range-diff diff-tree diff-index diff-files")
        .valued("-n -S -G -L -I -O -U? -M? -C? -B? -l? --max-count --skip --grep --author --committer --since --after \
            --until --before --date --diff-filter")
        .flags("-p -u -s -r -t -m -c -g -i -w -b -a -e -E -F -P -R -W -D --patch --raw --stat* --numstat --shortstat \
            --dirstat --summary --compact-summary --name-only --name-status --cached --staged --check --exit-code \
            --unified --function-context --word-diff* --color* --ignore-* --find-* --minimal --patience --histogram \
            --diff-algorithm --diff-merges --cc --binary --text --full-index --full-diff --relative --submodule \
            --src-prefix --dst-prefix --merge-base --pickaxe-regex --pickaxe-all --oneline --pretty --format --graph \
            --decorate* --abbrev* --relative-date --parents --children --source --notes --show-signature --all \
            --branches --tags --remotes --glob --exclude --not --reflog --walk-reflogs --stdin --merges --first-parent \
            --follow --reverse --topo-order --date-order --author-date-order --ancestry-path --full-history \
            --simplify-* --left-right --left-only --right-only --cherry* --boundary --min-parents --max-parents \
            --all-match --invert-grep --regexp-ignore-case --extended-regexp --fixed-strings --perl-regexp --count \
            --objects --root --numbered --email --no-*")
        .output("--output");

#[rustfmt::skip]
pub const ROWS: Table = table![
    HISTORY,
    reads("status")
        .valued("-u? -M?")
        .flags("-s --short -b --branch --long --porcelain --null --untracked-files --ignored --ignore-submodules \
            --show-stash --ahead-behind --renames --column --no-*"),
    custom("rev-parse", rev_parse)
        .flags("--verify --short --abbrev-ref --symbolic --symbolic-full-name --show-* --is-* --git-dir --git-path \
            --git-common-dir --absolute-git-dir --path-format --all --branches --tags --remotes"),
    reads("blame annotate")
        .valued("-L -S -C? -M? --date --since --contents --ignore-rev --ignore-revs-file")
        .flags("-b -c -e -f -l -n -p -s -t -w --porcelain --line-porcelain --incremental --root --reverse --abbrev \
            --first-parent --show-* --color-*"),
    reads("grep")
        .valued("-e -f -m -A -B -C --max-count --max-depth --context --after-context --before-context --threads")
        .flags("-a -c -h -i -l -n -o -p -r -w -E -F -G -H -I -L -P -W --cached --untracked --no-* --ignore-case \
            --invert-match --word-regexp --extended-regexp --fixed-strings --perl-regexp --line-number --column \
            --count --name-only --files-with-matches --files-without-match --only-matching --full-name --heading \
            --break --color --and --or --not --all-match --function-context --recurse-submodules"),
    reads("ls-files ls-tree")
        .valued("-x -X --exclude --exclude-from --format --with-tree")
        .flags("-c -d -f -i -k -l -m -o -r -s -t -u --cached --deleted --modified --others --ignored --stage \
            --unmerged --directory --eol --exclude-standard --error-unmatch --recurse-submodules --deduplicate --long \
            --name-only --name-status --object-only --full-name --full-tree --abbrev"),
    reads("ls-remote show-ref for-each-ref")
        .valued("--sort --format --count --points-at --exclude")
        .flags("-b -d -h -s -t --heads --head --branches --tags --refs --symref --get-url --exit-code --verify \
            --exists --hash --dereference --abbrev --contains --no-contains --merged --no-merged"),
    reads("describe name-rev")
        .valued("--match --exclude --refs --candidates")
        .flags("--all --tags --long --always --abbrev --contains --dirty --exact-match --first-parent --name-only"),
    reads("cat-file").flags("-e -p -s -t --batch --batch-check --batch-all-objects --buffer --unordered"),
    reads("merge-base").flags("-a --all --octopus --independent --is-ancestor --fork-point"),
    reads("merge-tree").valued("--merge-base").flags("--write-tree --name-only --messages --no-messages"),
    reads("check-attr check-ignore check-mailmap check-ref-format")
        .flags("-a --all -n --non-matching --stdin --no-index --cached --branch"),
    reads("archive").valued("--format --prefix --add-file --remote").flags("-l --list").output("-o --output"),
    reads("fast-export").flags("--all --no-data").output("--export-marks"),
    reads("count-objects").flags("-H --human-readable"),
    reads(". help version var show-branch show-index cherry patch-id verify-commit verify-tag verify-pack stripspace \
        column request-pull fmt-merge-msg get-tar-commit-id pack-redundant last-modified repo")
        .flags("-a --all"),
];

fn rev_parse(call: &Invocation) -> Vec<Action> {
    let surroundings = call.surroundings;
    if !call.options.has("--show-toplevel") {
        Vec::new()
    } else if surroundings.folder.is_within(surroundings.checkout) {
        print_lines([surroundings.checkout])
    } else {
        print_lines([surroundings.folder])
    }
}
