//! Putting the hook into harnesses' settings, taking it out, and checking that it works.
//!
//! `init` and `uninstall` only plan edits, so that a dry run shows just what a real one does. What
//! to do for each harness comes from the harness.

mod doctor;
mod file_update;
mod git_exclude;
mod init;
mod merge;
mod places;
mod preexisting;
mod splice;
mod stand_in;
mod trial;
mod uninstall;

pub use doctor::{Section, doctor};
pub use file_update::FileUpdate;
pub use init::init;
pub use places::{is_found, is_set_up};
pub use uninstall::uninstall;

use std::path::PathBuf;

#[derive(Default)]
pub struct SetupPlan {
    pub edits: Vec<FileUpdate>,
    /// What the person still has to do, or should know.
    pub advice: Vec<String>,
    /// Of files that are left as they are. One of them is no reason to leave the others.
    pub failures: Vec<anyhow::Error>,
    to_commit: Vec<PathBuf>,
}

impl SetupPlan {
    /// Git can only be asked once the edits are made, as they may change what it ignores.
    pub fn warnings_afterwards(&self) -> Vec<String> {
        let ignored = self
            .to_commit
            .iter()
            .filter(|it| git_exclude::is_ignored(it));
        let warning = |path: &PathBuf| {
            format!(
                "git ignores {}. To share it, add it with: git add --force",
                path.display()
            )
        };
        ignored.map(warning).collect()
    }

    fn advise(&mut self, advice: impl Into<String>) {
        let advice = advice.into();
        if !self.advice.contains(&advice) {
            self.advice.push(advice);
        }
    }
}
