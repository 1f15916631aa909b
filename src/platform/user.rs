//! The user's folders and PATH.

use super::system::folders::{self, NOWHERE, SHARED_TEMP, temp};
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(super) struct Folders {
    pub home: PathBuf,
    pub config: PathBuf,
    pub state: PathBuf,
}

static FOLDERS: LazyLock<Option<Folders>> = LazyLock::new(folders::of_user);

pub fn home() -> &'static Path {
    FOLDERS
        .as_ref()
        .map_or(Path::new(NOWHERE), |folders| &folders.home)
}

pub fn is_home(folder: &Path) -> bool {
    folder == home() || super::canonical(home()).is_ok_and(|home| home == folder)
}

pub fn user_config() -> Option<PathBuf> {
    Some(FOLDERS.as_ref()?.config.join("workgate/config.toml"))
}

pub fn user_state() -> Option<PathBuf> {
    Some(FOLDERS.as_ref()?.state.join("workgate"))
}

/// Returns the path in an environment variable. An empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

/// Returns the user's own temporary folder, and those of the whole system.
pub fn temp_folders() -> impl Iterator<Item = PathBuf> {
    let shared = SHARED_TEMP.iter().map(PathBuf::from);
    [temp()].into_iter().chain(shared)
}

/// Returns the current folder. It may have been deleted, and then only the shell remembers it.
pub fn working_folder() -> PathBuf {
    let folder = env::current_dir().ok().or_else(|| path_variable("PWD"));
    folder.unwrap_or_else(|| NOWHERE.into())
}

/// Returns the program that a name or an absolute path would run.
pub fn on_path(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which_all(program)
        .ok()?
        .find(|path| path.is_absolute())
}

/// Returns the word by which an agent's shell can run workgate.
pub fn own_command() -> String {
    if on_path("workgate").is_none()
        && let Ok(program) = env::current_exe()
    {
        return shell_words::quote(&program.to_string_lossy()).into_owned();
    }
    "workgate".into()
}
