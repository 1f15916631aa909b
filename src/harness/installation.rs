//! How a harness is made to run the hook. This is only a description, which `setup/` carries out.

use super::{Launcher, Syntax};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

pub const AGAIN_FOR_WORKTREES: &str = "Run this again after you add a git worktree.";

/// The flag of an entry that acts only in the worktrees where its project's own hook is not loaded.
pub const STAND_IN: &str = "--stand-in";

/// Whose settings get the hook.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// This person's, for this project.
    Personal,
    /// The project's, to be committed.
    Shared,
    /// This person's, for every project.
    User,
}

/// The files that make one harness run the hook, and the advice that goes with them.
pub struct Installation {
    pub hook: HookFile,
    /// Files that only make their folder exist. `init` writes one where the folder is missing.
    pub placeholders: Vec<OwnFile>,
    /// Entries in the user's settings, for the worktrees that the harness makes by itself.
    pub stand_in: Option<Merge>,
    /// What the person still has to do.
    pub advice: Vec<&'static str>,
    /// What the person must know if taking the hook out moves other hooks up.
    pub if_others_move: Option<&'static str>,
}

impl Installation {
    /// Returns the installation for a harness that reads only the worktree in which it starts.
    pub fn per_worktree(hook: HookFile, level: Level) -> Self {
        match level {
            Level::Personal => Self::from(hook).advising(AGAIN_FOR_WORKTREES),
            Level::Shared | Level::User => hook.into(),
        }
    }

    pub fn advising(mut self, advice: &'static str) -> Self {
        self.advice.push(advice);
        self
    }
}

impl From<HookFile> for Installation {
    fn from(hook: HookFile) -> Self {
        Self {
            hook,
            placeholders: Vec::new(),
            stand_in: None,
            advice: Vec::new(),
            if_others_move: None,
        }
    }
}

/// The file that holds the hook.
pub enum HookFile {
    Merged(Merge),
    /// A plugin.
    Own(OwnFile),
}

impl HookFile {
    pub fn path(&self) -> &Path {
        match self {
            Self::Merged(merge) => &merge.path,
            Self::Own(file) => &file.path,
        }
    }
}

/// A file that is wholly workgate's.
pub struct OwnFile {
    pub path: PathBuf,
    /// The contents. The first line marks the file as ours, and the first `"workgate"` stands for
    /// the program.
    pub text: String,
}

impl OwnFile {
    /// Returns the contents, with `program` as the one to run.
    pub fn running(&self, program: &str) -> String {
        self.text
            .replacen("\"workgate\"", &json!(program).to_string(), 1)
    }

    /// Says whether `found`, of whichever release, names no path for the program.
    pub fn runs_from_path(&self, found: &str) -> bool {
        let naming = self.text.lines().find(|line| line.contains("\"workgate\""));
        found.lines().any(|line| Some(line) == naming)
    }

    pub fn is_ours(&self, found: &str) -> bool {
        found.lines().next() == self.text.lines().next()
    }
}

/// Entries in a settings file that is someone else's.
pub struct Merge {
    pub path: PathBuf,
    /// Settings that hold only our entries. The first event is the one that gates.
    pub template: &'static str,
    pub syntax: Syntax,
    pub launcher: Launcher,
    pub allow_rules: Option<AllowRules>,
}

/// Returns each event of a template, with its one group of one handler.
pub fn events(template: &str) -> Map<String, Value> {
    let mut file: Value = serde_json::from_str(template).expect("a template is JSON");
    let hooks = file["hooks"].as_object_mut();
    std::mem::take(hooks.expect("a template has hooks"))
}

impl Merge {
    pub fn events(&self) -> Map<String, Value> {
        events(self.template)
    }
}

/// The list in the settings that lets a command run without a prompt.
#[derive(Clone, Copy)]
pub struct AllowRules {
    pub section: &'static str,
    pub key: &'static str,
    /// What a rule has before its command, for each of the shell tools, and after it.
    pub prefixes: &'static [&'static str],
    pub suffix: &'static str,
}
