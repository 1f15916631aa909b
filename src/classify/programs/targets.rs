//! The paths that a row's `Targets` stand for.

use super::git_writes::{changes_checkout, changes_repository};
use super::row::{Row, Targets};
use super::{Action, HERE, Options, write_below, write_each};
use crate::classify::Kind;
use crate::model::text::{Text, TextRef};

impl Row {
    /// Returns the writes that `targets` stands for, given these options.
    pub fn written(&self, targets: Targets, options: &Options) -> Vec<Action> {
        let (changed, removed) = if options.has(self.recursive) {
            (Kind::Tree, Kind::Remove)
        } else {
            (Kind::File, Kind::Entry)
        };
        let operands = &options.operands;
        match targets {
            Targets::Operands => write_each(changed, operands),
            Targets::Names => write_each(removed, operands),
            Targets::Operand(index) => write_each(changed, options.operand(index)),
            Targets::AfterFirst => write_each(changed, options.operands_from(1)),
            Targets::TreesOrCwd if operands.is_empty() => vec![write_below(HERE)],
            Targets::Trees | Targets::TreesOrCwd => {
                write_each(Kind::Tree, operands.iter().map(formatted_tree))
            }
            Targets::CwdIfOperands if operands.is_empty() => vec![Action::Opaque],
            Targets::Cwd | Targets::CwdIfOperands => vec![write_below(HERE)],
            Targets::CwdOrAbsolute => cwd_or_absolute(options),
            Targets::Below(index) => vec![write_below(options.operand(index).unwrap_or(HERE))],
            Targets::Fixed(path) => write_each(Kind::Tree, [path]),
            Targets::Repository => changes_repository(),
            Targets::Checkout => changes_checkout(),
        }
    }
}

/// Returns a write to the first operand if it is an absolute path, or else below the working
/// folder.
pub fn cwd_or_absolute(options: &Options) -> Vec<Action> {
    match options.operand(0).filter(TextRef::is_absolute) {
        Some(path) => write_each(Kind::Tree, [formatted_tree(&path)]),
        None => vec![write_below(HERE)],
    }
}

/// Returns the paths that a formatter's operand stands for. Formatters expand quoted globs
/// themselves, and Go's tools take `./...` for a tree.
fn formatted_tree(operand: &TextRef) -> Text {
    match operand.split_last_name() {
        Some((folder, name)) if name == "..." => folder.globbed(),
        _ => operand.globbed(),
    }
}
