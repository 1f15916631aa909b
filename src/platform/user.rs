//! The user's folders and PATH.

use super::system::files::is_executable;
use directories::BaseDirs;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static FOLDERS: LazyLock<Option<BaseDirs>> = LazyLock::new(BaseDirs::new);

pub fn home() -> &'static Path {
    let folders = FOLDERS.as_ref();
    folders.map_or(Path::new(super::system::NOWHERE), BaseDirs::home_dir)
}

pub fn is_home(folder: &Path) -> bool {
    folder == home() || home().canonicalize().is_ok_and(|home| home == folder)
}

pub fn user_config() -> Option<PathBuf> {
    Some(FOLDERS.as_ref()?.config_dir().join("workgate/config.toml"))
}

pub fn user_state() -> Option<PathBuf> {
    let folders = FOLDERS.as_ref()?;
    let state = folders.state_dir().unwrap_or(folders.data_local_dir());
    Some(state.join("workgate"))
}

/// A variable that names a path. An empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

/// The user's own temporary folder.
pub fn temp() -> PathBuf {
    path_variable("TMPDIR").unwrap_or_else(|| super::system::SHARED_TEMP[0].into())
}

/// That, and those of the whole system.
pub fn temp_folders() -> impl Iterator<Item = PathBuf> {
    let shared = super::system::SHARED_TEMP.map(PathBuf::from);
    [temp()].into_iter().chain(shared)
}

/// The folder may have been deleted, and then only the shell remembers it.
pub fn working_folder() -> PathBuf {
    let folder = env::current_dir().ok().or_else(|| path_variable("PWD"));
    folder.unwrap_or_else(|| super::system::NOWHERE.into())
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join(program))
        .find(|candidate| is_executable(candidate))
}

/// How an agent's shell can run workgate.
pub fn own_command() -> String {
    if on_path("workgate").is_none()
        && let Ok(program) = env::current_exe()
    {
        return shell_words::quote(&program.to_string_lossy()).into_owned();
    }
    "workgate".into()
}
