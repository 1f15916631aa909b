//! Putting the hook into harnesses' settings, taking it out, and checking that it works.
//!
//! `init` and `uninstall` only plan updates, so that a dry run shows just what a real one does.
//! What to do for each harness comes from the harness.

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

/// The file updates that `init` or `uninstall` would make, and what it has to say.
#[derive(Default)]
pub struct SetupPlan {
    pub updates: Vec<FileUpdate>,
    /// What the person still has to do, or should know.
    pub advice: Vec<String>,
    /// The errors for the files that are left as they are. One is no reason to leave the other
    /// files.
    pub failures: Vec<anyhow::Error>,
    to_commit: Vec<PathBuf>,
}

impl SetupPlan {
    /// Returns a warning for each file to be committed that git ignores. Git can only be asked once
    /// the updates are made, as they may change what it ignores.
    pub fn warnings_afterwards(&self) -> Vec<String> {
        let ignored = self
            .to_commit
            .iter()
            .filter(|path| git_exclude::is_ignored(path));
        let warnings = ignored.map(|path| {
            format!(
                "git ignores {}. To share it, add it with: git add --force",
                path.display()
            )
        });
        warnings.collect()
    }

    fn advise(&mut self, advice: impl Into<String>) {
        let advice = advice.into();
        if !self.advice.contains(&advice) {
            self.advice.push(advice);
        }
    }
}
