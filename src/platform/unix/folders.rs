//! Where a user's own files are.

use crate::platform::user::{Folders, path_variable};
use directories::BaseDirs;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Stands in for a folder that cannot be found out.
pub const NOWHERE: &str = "/nonexistent";
pub const SHARED_TEMP: &[&str] = &["/tmp", "/var/tmp"];

pub fn of_user() -> Option<Folders> {
    let base = BaseDirs::new()?;
    Some(Folders {
        home: base.home_dir().into(),
        config: base.config_dir().into(),
        state: base.state_dir().unwrap_or(base.data_local_dir()).into(),
    })
}

/// Returns the user's own temporary folder.
pub fn temp() -> PathBuf {
    path_variable("TMPDIR").unwrap_or_else(|| SHARED_TEMP[0].into())
}

/// Returns the least that a program needs, to run as a user with this home and nothing in it.
pub fn scratch_environment(home: &Path) -> Vec<(&'static str, OsString)> {
    vec![("HOME", home.into())]
}
