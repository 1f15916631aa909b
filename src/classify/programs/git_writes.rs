//! What git's odd subcommands write.

use super::files::copy_tree_into;
use super::git_takes as takes;
use super::{Action, HERE, Invocation, lists, or_here, script, within, write_each};
use crate::classify::Kind;
use crate::model::text::{Hole, Text, TextRef};

pub fn changes_repository() -> Vec<Action> {
    write_each(Kind::Repository, [HERE])
}

pub fn changes_checkout() -> Vec<Action> {
    write_each(Kind::Checkout, [HERE])
}

/// Returns what `git push` does. One that forces or deletes counts as a change to the repository. A
/// refspec forces with a leading `+`, and deletes with a leading `:`.
pub fn push(call: &Invocation) -> Vec<Action> {
    const TAKING: &str = "-f --force --force-with-lease -d --delete --mirror --prune";
    let mut operands = call.options.operands.iter();
    if call.options.has(TAKING)
        || operands.any(|word| word.starts_with("+") || word.starts_with(":"))
    {
        return changes_repository();
    }
    write_each(Kind::Push, [HERE])
}

/// Returns the actions that take uncommitted changes, followed by `writes`.
pub fn taking(take: impl IntoIterator<Item = Action>, writes: Vec<Action>) -> Vec<Action> {
    take.into_iter().chain(writes).collect()
}

pub fn repository_if(condition: bool) -> Vec<Action> {
    if condition {
        changes_repository()
    } else {
        Vec::new()
    }
}

pub fn init(call: &Invocation) -> Vec<Action> {
    let folder = call.options.operand(0).unwrap_or(HERE);
    write_each(Kind::File, [folder.join(".git")])
}

pub fn fetch(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let refspecs = options.operands_from(1);
    if options.has("--set-upstream") || refspecs.iter().any(fills_local_branch) {
        return changes_repository();
    }
    if refspecs.iter().all(TextRef::is_known) {
        Vec::new()
    } else {
        vec![Action::Opaque]
    }
}

/// Says whether a refspec fetches into a local branch. After the colon, a name is a branch's unless
/// it says what else it is.
fn fills_local_branch(refspec: &TextRef) -> bool {
    let Some((_, destination)) = refspec.split_once(":") else {
        return false;
    };
    match destination.strip_prefix("refs/") {
        Some(name) => name.starts_with("heads/") || name.starts_with("*"),
        None => !destination.is_empty() && !lists("remotes tags", destination.before_first("/")),
    }
}

pub fn reset(call: &Invocation) -> Vec<Action> {
    if call.options.has("--hard --merge --keep") {
        taking(takes::by_reset(call), changes_checkout())
    } else {
        changes_repository()
    }
}

/// Returns the paths that a pathspec matches, or `None` for one with magic, such as `:/`.
fn pathspec(spec: &TextRef) -> Option<Text> {
    (!spec.starts_with(":")).then(|| spec.globbed())
}

/// Changes what the pathspecs name, and the index.
fn with_paths(kind: Kind, pathspecs: &[TextRef]) -> Vec<Action> {
    let paths = pathspecs
        .iter()
        .map(|spec| pathspec(spec).unwrap_or_else(Text::unknown));
    let mut actions = write_each(kind, paths);
    actions.extend(changes_repository());
    actions
}

pub fn checkout(call: &Invocation) -> Vec<Action> {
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

pub fn remove_or_move(call: &Invocation) -> Vec<Action> {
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

pub fn clean(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    let paths = or_here(&options.operands)
        .iter()
        .map(|spec| pathspec(spec).unwrap_or_else(|| call.surroundings.checkout.into()));
    let removals = write_each(Kind::Tree, paths);
    taking(takes::by_clean(call), removals)
}

pub fn apply(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("--check --stat --numstat --summary") && !options.has("--apply") {
        Vec::new()
    } else if options.has("--cached") {
        changes_repository()
    } else {
        changes_checkout()
    }
}

/// Returns what `git branch`, `tag` or `replace` writes. With a name they create, unless an option
/// makes the name a filter.
pub fn list_or_change(call: &Invocation) -> Vec<Action> {
    const EDITS: &str = "-d -D -m -M -c -C -u --delete --move --copy --set-upstream-to \
        --unset-upstream --edit-description --delete-merged";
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

pub fn config(call: &Invocation) -> Vec<Action> {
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

pub fn stash(call: &Invocation) -> Vec<Action> {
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

pub fn foreach(call: &Invocation) -> Vec<Action> {
    let line = Text::joined(&call.options.operands, " ");
    vec![within(Hole::Anything, vec![script(line)])]
}

pub fn checkout_index(call: &Invocation) -> Vec<Action> {
    let prefix = call.options.value("--prefix").unwrap_or_default();
    write_each(Kind::Tree, [prefix + Hole::Anything])
}

pub fn into_output_folder(call: &Invocation) -> Vec<Action> {
    call.fills_folder("-o --output-directory")
}
