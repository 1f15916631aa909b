//! The move from formats 1 and 2, with one file damaged. It must succeed, and lose at most the work
//! whose file that was.

use super::sample::{self, Files};
use crate::repo::project::Project;
use crate::store::Store;
use anyhow::Result;
use std::fs;
use std::sync::LazyLock;
use tempfile::TempDir;

/// How many works each sample has.
const WORKS: usize = 3;
/// Each format's fixture, and where its state lies in a project.
const FORMATS: [(&str, &str); 2] = [
    ("state-v1", ".workgate/state"),
    ("state-v2", ".git/workgate"),
];

static SAMPLES: LazyLock<[(TempDir, Files); 2]> = LazyLock::new(|| {
    FORMATS.map(|(fixture, state)| make_sample(fixture, state).expect("the sample is made"))
});

/// The input's first byte picks the format, and the rest the damage.
pub fn move_damaged(input: &[u8]) {
    let [format, damage @ ..] = input else {
        return;
    };
    let (folder, files) = &SAMPLES[usize::from(format % 2)];
    for (_, state) in FORMATS {
        fs::remove_dir_all(folder.path().join(state)).ok();
    }
    sample::put_back(files).unwrap();
    sample::damage(files, damage).unwrap();

    let project = Project::find(folder.path());
    let store = Store::of(&project);
    store.move_in().expect("the state is moved in");
    assert!(store.work_ids().unwrap().len() >= WORKS - 1);
    sample::read_all(&project).ok();
}

fn make_sample(fixture: &str, state: &str) -> Result<(TempDir, Files)> {
    let folder = sample::project_with(fixture, state)?;
    let files = sample::files_in(&folder.path().join(state))?;
    Ok((folder, files))
}
