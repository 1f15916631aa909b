//! The settings. docs/config.md says what each does.

use crate::classify::Override;
use crate::model::globs::Globs;
use crate::model::path_rules::PathRules;
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::time::Duration;

/// A project's settings.
#[derive(Debug)]
pub struct Config {
    pub only_warn: bool,
    pub reach: Reach,
    pub refuse_opaque: bool,
    pub refuse_overlap: bool,
    /// Each new request from the person parks the active work.
    pub spans_one_request: bool,
    pub idle: Duration,
    pub exempt: Globs,
    pub protect: Globs,
    pub title: Option<Regex>,
    pub commands: Vec<Override>,
    pub tools: BTreeMap<String, String>,
    /// A turn that changed files ends with a line for the person.
    pub summary: bool,
    pub scan: bool,
    pub scan_budget: Duration,
    pub keep: Duration,
    /// The most that the copies may take, in bytes.
    pub keep_size: u64,
    /// The path rules of the volume that the project is on. They are no setting, but patterns
    /// depend on them.
    pub paths: PathRules,
    /// What was dropped from the files, each with its place.
    pub problems: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            only_warn: false,
            reach: Reach::Main,
            refuse_opaque: false,
            refuse_overlap: false,
            spans_one_request: false,
            idle: Duration::from_hours(12),
            exempt: Globs::default(),
            protect: Globs::default(),
            title: None,
            commands: Vec::new(),
            tools: BTreeMap::new(),
            summary: true,
            scan: true,
            scan_budget: Duration::from_secs(2),
            keep: Duration::from_hours(30 * 24),
            keep_size: 1 << 30,
            paths: PathRules::default(),
            problems: Vec::new(),
        }
    }
}

impl Config {
    pub fn refuses_overlap(&self) -> bool {
        self.refuse_overlap && !self.only_warn
    }
}

/// Which agents the gate applies to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Main,
    Subagents,
    Both,
}

impl Reach {
    pub fn applies_to(self, is_subagent: bool) -> bool {
        match self {
            Self::Main => !is_subagent,
            Self::Subagents => is_subagent,
            Self::Both => true,
        }
    }
}
