//! What a tool call does, as far as its text shows.

use super::limits::Limit;
use super::text::Text;

/// All that the classifier found in one tool call.
#[derive(Debug, Default, PartialEq)]
pub struct Effects {
    /// The effects, in the order in which the command line has them.
    pub list: Vec<Effect>,
    /// Whether some of the call goes on after it returns.
    pub background: bool,
    /// Whether the call runs a checker, which takes its time and is not meant to change the
    /// project.
    pub checks: bool,
    /// The line runs nothing but workgate commands: one or more, each with known arguments, and
    /// joined by `&&`, `;` or newlines. They may have redirects, whose writes are steps as usual.
    pub only_own_commands: bool,
}

/// One thing that a call does.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Write(Write),
    Take(Take),
    Opaque(Opaque),
    Workgate(OwnCommand),
    PastLimit(Limit),
}

/// A change that a call makes to a path, before that is placed in a project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Write {
    pub kind: Kind,
    /// The path written, which is absolute and may have holes.
    pub path: Text,
    /// The name written inside `path`, should that turn out to be a folder (`cp a b`).
    pub name_inside: Option<Text>,
    /// The part of the call that makes the write. It can hold secrets, so it is shown and never
    /// stored.
    pub by: String,
    pub program: String,
}

impl Write {
    /// Returns a write that is put down to a tool's name, and not to a part of a command line.
    pub fn by_tool(tool: &str, kind: Kind, path: Text) -> Self {
        Self {
            kind,
            path,
            name_inside: None,
            by: tool.into(),
            program: tool.into(),
        }
    }
}

/// The way in which a write changes its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Creates or changes one file or folder, through any link.
    File,
    /// Writes one file as `File` does, and keeps nothing of what the file had.
    Overwrite,
    /// Removes or replaces one name, and not what it links to.
    Entry,
    /// Changes a file, or any of the files below a folder.
    Tree,
    /// Takes away a name and all below it.
    Remove,
    /// Takes away some of what is below a folder, ignored files included.
    Sweep,
    /// Changes the repository that holds the folder: index, refs, config, a forced push.
    Repository,
    /// Sends that repository's commits, and takes nothing from the remote.
    Push,
    /// Changes that repository and its working files.
    Checkout,
}

/// A git command that acts on whatever uncommitted changes it finds, whoever made them.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    pub changes: Changes,
    pub disposal: Disposal,
    /// The folder in which the command runs, which is absolute and may have holes.
    pub folder: Text,
    /// The absolute paths that the command names. With none, it takes from the whole repository.
    pub paths: Vec<Text>,
    /// The absolute paths that it leaves out, as `:!docs` does.
    pub left_out: Vec<Text>,
    pub excludes: Option<Excludes>,
}

/// The ignore rules that `git clean -e` adds, and how they sort the files of one `Take`.
#[derive(Clone, Debug, PartialEq)]
pub struct Excludes {
    /// Lines as in a `.gitignore` at the repository's top.
    pub patterns: Vec<String>,
    /// Whether the command removes what is ignored, as with `-X`, and not the rest.
    pub takes_ignored: bool,
    /// Whether it removes a file that no pattern matches.
    pub takes_unmatched: bool,
}

/// The uncommitted changes that a git command acts on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Changes {
    All,
    Tracked,
    Staged,
    /// The changes to tracked files that are not staged.
    Unstaged,
    Untracked,
    /// Untracked files, except in folders that hold no tracked file.
    UntrackedAmongTracked,
    Ignored,
    /// The repositories that are nested in this one, and no submodules.
    Repositories,
    /// The changes inside this repository's submodules.
    InSubmodules {
        with_untracked: bool,
    },
}

/// What a command does with the changes that it takes. The gravest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disposal {
    Staged,
    Committed,
    Stashed,
    /// Removed along with their file, by `rm` or the like.
    Removed,
    Discarded,
}

/// A part of the call that runs code which the call does not show. It stands for all that
/// follow it in the same folder, up to the next workgate command.
#[derive(Clone, Debug, PartialEq)]
pub struct Opaque {
    pub by: String,
    pub program: String,
    /// The folder in which the code runs, which is absolute and may have holes.
    pub folder: Text,
}

/// A run of workgate itself.
#[derive(Debug, PartialEq)]
pub struct OwnCommand {
    pub args: Vec<Text>,
    pub folder: Text,
    /// Whether the command's arguments are known, and no test decides whether it runs.
    pub certain: bool,
    /// Whether anything but a workgate command comes before it, even a `cd`, a test or a wrapper.
    pub follows_program: bool,
}
