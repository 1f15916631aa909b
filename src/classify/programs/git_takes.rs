//! Which uncommitted changes a git command takes along. Where its words do not show that, none.

use super::{Action, HERE, Invocation, within};
use crate::model::effects::{Changes, Disposal, Excludes};
use crate::model::text::{Hole, Text, TextRef};

/// The options with which the person or a file says what is taken.
const PICKED_ELSEWHERE: &str = "-p --patch --interactive --pathspec-from-file";

pub fn by_add(call: &Invocation) -> Option<Action> {
    let options = &call.options;
    let is_whole = options.has("-A --all -u --update");
    if options.has("-i -e --edit -N --intent-to-add --refresh")
        || (options.operands.is_empty() && !is_whole)
    {
        return None;
    }
    let changes = if options.has("-u --update") {
        Changes::Tracked
    } else {
        Changes::All
    };
    take(call, changes, Disposal::Staged, &options.operands)
}

pub fn by_commit(call: &Invocation) -> Option<Action> {
    let options = &call.options;
    if options.has("-a --all") || !options.operands.is_empty() {
        take(
            call,
            Changes::Tracked,
            Disposal::Committed,
            &options.operands,
        )
    } else if options.has("-o --only") {
        None
    } else {
        take(call, Changes::Staged, Disposal::Committed, &[])
    }
}

pub fn by_stash(call: &Invocation) -> Option<Action> {
    let options = &call.options;
    let paths = match options.verb() {
        _ if options.operands.is_empty() || options.dashes_at == Some(0) => &options.operands,
        Some("push") => options.operands_from(1),
        Some("save") => &[],
        _ => return None,
    };
    let changes = if options.has("-u --include-untracked -a --all") {
        Changes::All
    } else if options.has("-S --staged") {
        Changes::Staged
    } else if options.has("-k --keep-index") {
        Changes::Unstaged
    } else {
        Changes::Tracked
    };
    take(call, changes, Disposal::Stashed, paths)
}

pub fn by_reset(call: &Invocation) -> Option<Action> {
    discard_all_if(call, "--hard")
}

/// Returns what `git switch` discards. With no commit to go to, git leaves the files alone.
pub fn by_switch(call: &Invocation) -> Option<Action> {
    call.options.operand(0)?;
    discard_all_if(call, "-f --force --discard-changes")
}

pub fn by_restore(call: &Invocation) -> Option<Action> {
    let options = &call.options;
    let is_from_commit = options.has("-s --source -S --staged");
    discard(call, is_from_commit, &options.operands)
}

/// Returns what `git checkout` discards. Without `--`, a word may be a commit or a path. A branch's
/// name seldom matches a changed file.
pub fn by_checkout(call: &Invocation) -> Option<Action> {
    let options = &call.options;
    match options.dashes_at {
        Some(at) if options.operands.len() > at => discard(call, at > 0, options.operands_from(at)),
        _ if options.has("-f --force") && options.operands.len() < 2 => {
            discard_all_if(call, "-f --force")
        }
        None if !options.has("-b -B --orphan --detach -t --track") => {
            discard(call, false, &options.operands)
        }
        _ => None,
    }
}

pub fn by_clean(call: &Invocation) -> Vec<Action> {
    let options = &call.options;
    if options.has("-i") {
        return Vec::new();
    }
    let untracked = if options.has("-d") || !options.operands.is_empty() {
        Changes::Untracked
    } else {
        Changes::UntrackedAmongTracked
    };
    let kinds = [
        (untracked, !options.has("-X")),
        (Changes::Ignored, options.has("-x -X")),
        (Changes::Repositories, options.count("-f --force") > 1),
    ];
    // Unlike the other commands, it keeps to the working folder unless it is given a path.
    let mut paths = options.operands.clone();
    if paths.iter().all(|spec| excluded_path(spec).is_some()) {
        paths.push(HERE);
    }
    let takes_ignored = options.has("-X");
    let patterns = options
        .values("-e --exclude")
        .filter_map(|pattern| pattern.known());
    let patterns = Vec::from_iter(patterns.map(String::from));
    // With `-X` a pattern adds files, and without it a negated one does.
    let adds_files = patterns
        .iter()
        .any(|pattern| pattern.starts_with('!') != takes_ignored);

    let mut actions = Vec::new();
    for (changes, is_taken) in kinds {
        if is_taken || (adds_files && changes != Changes::Repositories) {
            let excludes = (!patterns.is_empty()).then(|| Excludes {
                patterns: patterns.clone(),
                takes_ignored,
                takes_unmatched: is_taken,
            });
            actions.extend(take_excluding(
                call,
                changes,
                Disposal::Discarded,
                &paths,
                excludes,
            ));
        }
    }
    actions
}

/// Returns what `git worktree remove` discards. Without `--force`, git keeps a worktree that has
/// changes.
pub fn by_worktree_removal(call: &Invocation) -> Option<Action> {
    let folder = call
        .options
        .operand(0)
        .filter(|_| call.options.has("-f --force"))?;
    let discard = take(call, Changes::All, Disposal::Discarded, &[])?;
    Some(within(folder, vec![discard]))
}

/// Returns what `git submodule deinit` or `update` discards. Without `--force`, git keeps a
/// submodule's changes.
pub fn by_submodule(call: &Invocation) -> Option<Action> {
    let changes = Changes::InSubmodules {
        with_untracked: call.name == "deinit",
    };
    take(call, changes, Disposal::Discarded, &call.options.operands)
        .filter(|_| call.options.has("-f --force"))
}

fn discard_all_if(call: &Invocation, options: &str) -> Option<Action> {
    take(call, Changes::Tracked, Disposal::Discarded, &[]).filter(|_| call.options.has(options))
}

/// Returns the action that discards the changes in `paths`. Files that are restored from the index
/// keep what is staged.
fn discard(call: &Invocation, is_from_commit: bool, paths: &[TextRef]) -> Option<Action> {
    let changes = if is_from_commit {
        Changes::Tracked
    } else {
        Changes::Unstaged
    };
    take(call, changes, Disposal::Discarded, paths).filter(|_| !paths.is_empty())
}

fn take(
    call: &Invocation,
    changes: Changes,
    disposal: Disposal,
    pathspecs: &[TextRef],
) -> Option<Action> {
    take_excluding(call, changes, disposal, pathspecs, None)
}

/// Returns the action that takes from some pathspecs, or `None` if the line does not show them.
fn take_excluding(
    call: &Invocation,
    changes: Changes,
    disposal: Disposal,
    pathspecs: &[TextRef],
    excludes: Option<Excludes>,
) -> Option<Action> {
    if call.options.has(PICKED_ELSEWHERE) {
        return None;
    }
    let left_out = Vec::from_iter(pathspecs.iter().filter_map(excluded_path));
    let named = Vec::from_iter(
        pathspecs
            .iter()
            .filter(|spec| excluded_path(spec).is_none()),
    );
    let paths = match named[..] {
        [] => Vec::new(),
        [only] if *only == ":/" => Vec::new(),
        // Other magic changes how a path is matched.
        _ if named.iter().any(|spec| spec.starts_with(":")) => return None,
        _ => Some(known_patterns(named)).filter(|paths| !paths.is_empty())?,
    };
    Some(Action::Take {
        changes,
        disposal,
        paths,
        left_out: known_patterns(&left_out),
        excludes,
    })
}

/// Returns the path of a pathspec that leaves something out.
fn excluded_path<'a>(pathspec: &TextRef<'a>) -> Option<TextRef<'a>> {
    [":!", ":^", ":(exclude)"]
        .into_iter()
        .find_map(|magic| pathspec.strip_prefix(magic))
}

fn known_patterns<'a>(pathspecs: impl IntoIterator<Item = &'a TextRef<'a>>) -> Vec<Text> {
    let known = pathspecs
        .into_iter()
        .filter(|spec| !spec.has_hole(Hole::Anything));
    known.map(pattern).collect()
}

/// Turns a pathspec's wildcards into holes. Git's own `*`, unlike the shell's, goes past a slash.
fn pattern(pathspec: &TextRef) -> Text {
    pathspec.replace("*", &Text::unknown()).globbed()
}
