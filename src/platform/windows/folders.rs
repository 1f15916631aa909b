//! Where a user's own files are.

use crate::platform::user::{Folders, path_variable};
use directories::BaseDirs;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Stands in for a folder that cannot be found out.
pub const NOWHERE: &str = r"C:\nonexistent";
pub const SHARED_TEMP: &[&str] = &[];

/// Returns the user's folders. The variables come first, as they do for the harnesses.
pub fn of_user() -> Option<Folders> {
    let folder = |variable, known: fn(&BaseDirs) -> &Path| {
        path_variable(variable).or_else(|| Some(known(&BaseDirs::new()?).into()))
    };
    Some(Folders {
        home: folder("USERPROFILE", BaseDirs::home_dir)?,
        config: folder("APPDATA", BaseDirs::config_dir)?,
        state: folder("LOCALAPPDATA", BaseDirs::data_local_dir)?,
    })
}

/// Returns the user's own temporary folder, as `%TEMP%` names it.
pub fn temp() -> PathBuf {
    path_variable("TEMP").unwrap_or_else(env::temp_dir)
}

/// Returns the least that a program needs, to run as a user with this home and nothing in it.
pub fn scratch_environment(home: &Path) -> Vec<(&'static str, OsString)> {
    let own = ["USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name, home.into()));
    let system = env::var_os("SystemRoot").map(|root| ("SystemRoot", root));
    own.into_iter().chain(system).collect()
}
