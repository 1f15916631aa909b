//! The user's folders, PATH, and reading files that anyone may have saved or replaced.

#[cfg(unix)]
#[path = "unix/mod.rs"]
mod system;
pub mod worker;

use directories::BaseDirs;
use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

static FOLDERS: LazyLock<Option<BaseDirs>> = LazyLock::new(BaseDirs::new);

pub fn home() -> &'static Path {
    FOLDERS
        .as_ref()
        .map_or(Path::new("/nonexistent"), BaseDirs::home_dir)
}

pub fn is_home(folder: &Path) -> bool {
    folder == home() || home().canonicalize().is_ok_and(|home| home == folder)
}

pub fn user_config() -> Option<PathBuf> {
    Some(FOLDERS.as_ref()?.config_dir().join("workgate/config.toml"))
}

pub fn user_state() -> Option<PathBuf> {
    FOLDERS.as_ref().map(|folders| {
        folders
            .state_dir()
            .unwrap_or(folders.data_local_dir())
            .join("workgate")
    })
}

/// A variable that names a path. An empty one counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

pub fn temp() -> PathBuf {
    path_variable("TMPDIR").unwrap_or_else(|| "/tmp".into())
}

pub fn working_folder() -> PathBuf {
    env::current_dir()
        .ok()
        .or_else(|| path_variable("PWD"))
        .unwrap_or_else(|| "/nonexistent".into())
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders
        .map(|folder| folder.join(program))
        .find(|candidate| is_executable(candidate))
}

/// How an agent's shell can run workgate.
pub fn own_command() -> String {
    let off_path = on_path("workgate")
        .is_none()
        .then(env::current_exe)
        .and_then(Result::ok);
    off_path.map_or("workgate".into(), |program| {
        shell_words::quote(&program.to_string_lossy()).into_owned()
    })
}

/// Opens a regular file. A FIFO in its place would otherwise hang the hook.
pub fn open_regular(path: &Path, options: &mut OpenOptions, flags: i32) -> io::Result<File> {
    let file = options.custom_flags(flags | libc::O_NONBLOCK).open(path)?;
    match file.metadata()?.is_file() {
        true => Ok(file),
        false => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "not a regular file",
        )),
    }
}

pub fn open_to_read(path: &Path) -> io::Result<File> {
    open_regular(path, File::options().read(true), 0)
}

/// `None` if there is no such file. A byte-order mark picks the encoding.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    let mut bytes = Vec::new();
    match open_to_read(path) {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            return Ok(None);
        }
        file => file?.read_to_end(&mut bytes)?,
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(Some(text.into_owned())),
        _ => Err(io::Error::new(
            io::ErrorKind::InvalidData,
            "it is not UTF-8 text",
        )),
    }
}
