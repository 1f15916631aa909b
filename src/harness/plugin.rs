//! The plugins in `hooks/`, for harnesses that run no command themselves.
//!
//! A plugin sends payloads in Claude Code's shape, with its own harness's tools in them.

use super::{Check, Finding, HookFile, Launch, OwnFile, Profile, Trial, settings};
use std::path::{Path, PathBuf};

const GATE: &str = include_str!("../../hooks/gate.ts");
const PROGRAM_LINE: &str = "const PROGRAM = ";

/// The source of one harness's plugin.
pub struct Plugin {
    pub profile: &'static Profile,
    pub source: &'static str,
}

impl Plugin {
    /// Returns the plugin with `gate.ts` inlined, since a harness would take a second file in the
    /// folder for a plugin too.
    pub fn file(&self, path: PathBuf) -> OwnFile {
        let gate = format!("\n{}", GATE.replace("\nexport ", "\n"));
        let lines = self.source.split_inclusive('\n');
        let text = lines.map(|line| if imports_gate(line) { &gate } else { line });
        OwnFile {
            path,
            text: text.collect(),
        }
    }

    pub fn hook(&self, path: PathBuf) -> HookFile {
        HookFile::Own(self.file(path))
    }

    /// Returns doctor's checks of the plugin in each of these places. `at_root` is loaded only by a
    /// start at the project's root.
    pub fn examine(&self, in_project: &[PathBuf], users: &Path, at_root: &Path) -> Vec<Check> {
        let mut checks = Vec::new();
        for path in in_project.iter().filter(|path| *path != users) {
            checks.extend(self.examine_file(path, false));
        }
        checks.extend(self.examine_file(users, true));
        if checks.is_empty() {
            let unloaded = self.installed(at_root).map(|_| at_root);
            checks.push(Check::Found(Finding::not_set_up(self.profile, unloaded)));
        }
        checks
    }

    fn installed(&self, path: &Path) -> Option<String> {
        let text = settings::read_text(path).ok()?;
        self.file(path.into()).is_ours(&text).then_some(text)
    }

    fn examine_file(&self, path: &Path, is_users: bool) -> Vec<Check> {
        let Some(text) = self.installed(path) else {
            return Vec::new();
        };
        let program = program_in(&text).unwrap_or_else(|| "workgate".into());
        let init = self.profile.init_command(&program, is_users);
        let is_current = text
            .lines()
            .eq(self.file(path.into()).running(&program).lines());

        let mut checks = vec![Check::Try(Trial {
            file: Some(path.into()),
            objection: None,
            fix: if program == "workgate" {
                "put workgate on PATH".into()
            } else {
                init.clone()
            },
            launch: Launch {
                words: vec![program, "hook".into(), self.profile.name.into()],
                falls_back: true,
            },
        })];
        if !is_current {
            let message = format!(
                "{} is edited or from another version, and may not load",
                path.display()
            );
            checks.push(Check::Found(Finding::remark(message, init)));
        }
        checks
    }
}

fn imports_gate(line: &str) -> bool {
    line.ends_with("\"./gate.ts\";\n")
}

fn program_in(text: &str) -> Option<String> {
    let literal = text
        .lines()
        .find_map(|line| line.strip_prefix(PROGRAM_LINE))?;
    serde_json::from_str(literal.trim_end_matches(';')).ok()
}
