//! Where Git for Windows keeps its system config. gix would run git to find out, and the hook
//! starts no process.

use std::path::{Path, PathBuf};

/// The config's paths from a folder above the program: in the usual installations, and behind
/// Scoop's shim.
const PLACES: [&str; 2] = ["etc/gitconfig", "apps/git/current/etc/gitconfig"];
/// How deep the program can be in its installation, as in `mingw64/bin/git.exe`.
const MOST_LEVELS: usize = 3;

/// Returns the system config of the installation that the git at `program` belongs to.
pub fn system_config(program: &Path) -> Option<PathBuf> {
    let folders = program.ancestors().skip(1).take(MOST_LEVELS);
    let mut files = folders.flat_map(|folder| PLACES.map(|place| folder.join(place)));
    files.find(|file| file.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_found_from_each_of_an_installations_programs() {
        let top = tempfile::tempdir().unwrap();
        let git = top.path().join("scoop/apps/git/current");
        std::fs::create_dir_all(git.join("etc")).unwrap();
        std::fs::write(git.join("etc/gitconfig"), "").unwrap();
        for program in [
            git.join("cmd/git.exe"),
            git.join("mingw64/bin/git.exe"),
            top.path().join("scoop/shims/git.exe"),
        ] {
            assert_eq!(system_config(&program), Some(git.join("etc/gitconfig")));
        }
        assert_eq!(
            system_config(&top.path().join("some/other/bin/git.exe")),
            None
        );
    }
}
