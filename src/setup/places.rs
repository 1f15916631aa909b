//! Where a harness's hook goes, and whether it is there.

use super::git_exclude::is_tracked;
use crate::harness::{self, Check, Harness, Installation, Level};
use crate::platform;
use crate::repo::project::Project;

/// Says whether the person seems to use this harness.
pub fn is_found(harness: &dyn Harness, project: &Project) -> bool {
    let personal = harness.installation(Level::Personal, project);
    platform::on_path(harness.profile().name).is_some()
        || harness.user_folder().is_dir()
        || personal.hook.path().with_file_name("").is_dir()
}

/// Says whether any harness that starts at the top of this checkout finds the hook.
pub fn is_set_up(project: &Project) -> bool {
    let mut all = harness::ALL.iter();
    all.any(|harness| has_hook(&harness.examine(project, &project.checkout)))
}

pub fn has_hook(checks: &[Check]) -> bool {
    checks.iter().any(|check| matches!(check, Check::Try(_)))
}

/// Returns a harness's installations at a level. Most harnesses read only the worktree in which
/// they start, so personal settings go to each. What git tracks in another worktree is that
/// branch's business.
pub fn installations(harness: &dyn Harness, level: Level, project: &Project) -> Vec<Installation> {
    let mut all = vec![harness.installation(level, project)];
    if level != Level::Personal {
        return all;
    }
    for other in project.other_checkouts() {
        let installation = harness.installation(level, &other);
        let path = installation.hook.path();
        if all.iter().all(|known| known.hook.path() != path) && !is_tracked(path) {
            all.push(installation);
        }
    }
    all
}
