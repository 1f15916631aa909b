//! Where zsh runs a script otherwise than bash, and what to make of one that either may run.

use super::ast::Node;
use super::walk::Walker;
use crate::classify::runner::{self, Stdin};
use crate::classify::{Effect, Effects, Write};
use crate::model::text::{Hole, Text, TextRef};
use std::collections::HashSet;

impl Walker<'_> {
    /// Walks a pipeline's last stage. zsh runs it in the shell itself, so what it sets is kept.
    pub fn last_stage_in_zsh(&mut self, stage: &Node, stdin: Stdin) -> Text {
        let before = self.state.clone();
        let printed = runner::nested(self, |walker| walker.walk(stage, stdin));
        self.differs_from_bash |= !self.state.has_same_folder_and_variables(&before);
        printed
    }

    /// Runs `setopt`, of which only `shwordsplit` matters. Case and underscores count for nothing
    /// in an option's name.
    pub fn setopt(&mut self, options: &[TextRef]) {
        let mut names = options
            .iter()
            .map(|name| name.marked().replace('_', "").to_lowercase());
        self.state.splits_words |= names.any(|name| name == "shwordsplit");
    }
}

/// Applies one of the modifiers `:h`, `:t`, `:r` and `:e`.
pub fn modified(path: Text, letter: char) -> Text {
    let extension = path
        .view()
        .rsplit_once(".")
        .filter(|(_, extension)| extension.is_known() && !extension.has_separator());
    match (letter, extension) {
        ('h', _) => path.dirname(),
        ('t', _) => path.basename(),
        ('r', Some((stem, _))) => stem.into(),
        ('e', Some((_, extension))) => extension.into(),
        ('r', None) if path.is_known() => path,
        ('r', None) => path.sibling(Hole::InName),
        _ => Hole::InName.into(),
    }
}

/// Returns zsh's effects, and what bash would do besides. Of a write that only bash would make,
/// the folder is kept, and not the name.
pub fn or_bash(zsh: Effects, bash: Effects) -> Effects {
    let mut bash_runs = between_own_commands(bash.list).into_iter();
    let mut effects = Vec::new();
    for (mut own, command) in between_own_commands(zsh.list) {
        // If they differ in their work commands too, the rest comes at the end.
        let count = if command.is_some() { 1 } else { usize::MAX };
        let others = bash_runs
            .by_ref()
            .take(count)
            .flat_map(|(effects, _)| effects);
        own.extend(only_in_bash(&own, others));
        effects.append(&mut own);
        effects.extend(command);
    }
    Effects {
        list: effects,
        background: zsh.background || bash.background,
        checks: zsh.checks || bash.checks,
        only_own_commands: zsh.only_own_commands && bash.only_own_commands,
    }
}

/// Returns the effects of bash's that zsh's lack, with the name of each file written made unknown.
fn only_in_bash(zsh: &[Effect], bash: impl Iterator<Item = Effect>) -> Vec<Effect> {
    let written: HashSet<&Text> = zsh.iter().filter_map(path_written).collect();
    let extra = bash.filter_map(|effect| match effect {
        Effect::Write(write) if written.contains(&write.path) => None,
        Effect::Write(write) if write.path.is_known() => Some(Effect::Write(Write {
            path: write.path.sibling(Hole::InName),
            ..write
        })),
        effect => (!zsh.contains(&effect)).then_some(effect),
    });
    extra.collect()
}

fn path_written(effect: &Effect) -> Option<&Text> {
    match effect {
        Effect::Write(write) => Some(&write.path),
        _ => None,
    }
}

/// Returns each run of effects, with the workgate command after it. The last has none.
fn between_own_commands(effects: Vec<Effect>) -> Vec<(Vec<Effect>, Option<Effect>)> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    for effect in effects {
        match effect {
            Effect::Workgate(_) => runs.push((std::mem::take(&mut run), Some(effect))),
            _ => run.push(effect),
        }
    }
    runs.push((run, None));
    runs
}
