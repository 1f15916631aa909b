//! How a system writes paths, and which names a volume takes for the same.
//!
//! The rules are a value, so that every system's can be tested on any. As text, a path has one
//! form on all of them: `C:\a` is `/C:/a`, and `\\server\share\a` is `/UNC:/server/share/a`.

use super::text::{Text, TextRef};
use unicode_normalization::UnicodeNormalization;

const UNC: &str = "/UNC:";
const NULL_DEVICE: &str = "/dev/null";
/// Where Git Bash, Cygwin and WSL keep the drives.
const DRIVE_MOUNTS: [&str; 3] = ["/", "/cygdrive/", "/mnt/"];
const DEVICE_NAMES: [&str; 6] = ["nul", "con", "prn", "aux", "conin$", "conout$"];
const PROGRAM_ENDINGS: [&str; 3] = [".exe", ".cmd", ".bat"];

/// The syntax of a system's paths, and the differences in names that a volume ignores.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PathRules {
    /// Whether paths have drives, and `\` separates names too.
    pub is_windows: bool,
    pub ignores_case: bool,
    /// Whether `é` is the same name as `e` with a combining accent.
    pub ignores_form: bool,
}

impl PathRules {
    pub const UNIX: Self = Self {
        is_windows: false,
        ignores_case: false,
        ignores_form: false,
    };
    pub const WINDOWS: Self = Self {
        is_windows: true,
        ignores_case: true,
        ignores_form: false,
    };

    /// Returns a name without the differences that this volume ignores, so that the same names are
    /// equal.
    pub fn fold(self, name: &str) -> String {
        let mut name = name.to_owned();
        if self.ignores_form {
            name = name.nfc().collect();
        }
        if self.ignores_case {
            name = name.chars().flat_map(char::to_lowercase).collect();
        }
        name
    }

    /// Returns the path with `/` for every separator.
    pub fn separated<'a>(self, path: impl Into<TextRef<'a>>) -> Text {
        let path = path.into();
        if self.is_windows {
            path.replace("\\", "/")
        } else {
            path.into()
        }
    }

    /// Returns the last name of a path that has so far been cut at `/` alone.
    pub fn last_name(self, name: Text) -> Text {
        if self.is_windows {
            name.view().after_last("\\").into()
        } else {
            name
        }
    }

    /// Returns where a path leads from `folder`, as a program would take it.
    pub fn join<'a>(self, folder: TextRef, path: impl Into<TextRef<'a>>) -> Text {
        if !self.is_windows {
            return folder.join(path);
        }
        let given = path.into();
        let path = self.separated(given);
        let start = match mounted_drive_in(path.marked()).filter(|_| given.starts_with("/")) {
            Some((drive, rest)) => Start::Root(drive, rest),
            None => start_of(path.marked(), root_of(folder.marked())),
        };
        match start {
            Start::Device => NULL_DEVICE.into(),
            Start::Root(root, rest) => Text::from(root).nest(&as_stored(rest)),
            Start::Folder(rest) => folder.join(&as_stored(rest)),
        }
    }

    /// Returns an absolute path of the system's, as text.
    pub fn text(self, native: &str) -> Text {
        self.join("/".into(), native)
    }

    /// Returns a path in text form as the system writes it. This is the inverse of `text`.
    pub fn native(self, text: &str) -> String {
        if !self.is_windows {
            return text.into();
        }
        let path = match text.strip_prefix(UNC) {
            Some(share) => format!("/{share}"),
            None if text == NULL_DEVICE => "//./NUL".into(),
            None if root_of(text) == text && !text.is_empty() => format!("{}/", &text[1..]),
            None if !root_of(text).is_empty() => text[1..].into(),
            None => text.into(),
        };
        path.replace('/', "\\")
    }

    pub fn starts_with_drive(self, path: TextRef) -> bool {
        self.is_windows && drive_of(path.marked()).is_some()
    }

    /// Returns a program's path as the tables know it, with no ending such as `.exe`. WSL runs
    /// `git.exe` too, so the ending is dropped on every system.
    pub fn program(self, path: TextRef) -> Text {
        let mut path = self.separated(path);
        if self.starts_with_drive(path.view()) {
            path = self.text(path.marked());
        }
        if self.ignores_case {
            path = path.marked().to_ascii_lowercase().into();
        }
        let mut stems = PROGRAM_ENDINGS
            .iter()
            .map(|ending| path.view().strip_suffix(*ending));
        stems.find_map(|stem| stem.map(Text::from)).unwrap_or(path)
    }
}

/// Where a Windows path begins, with the rest of it.
enum Start<'a> {
    Device,
    Root(String, &'a str),
    Folder(&'a str),
}

fn start_of<'a>(path: &'a str, current_root: &str) -> Start<'a> {
    let last_name = path.rsplit('/').next().unwrap_or_default();
    let last_name = last_name.trim_end_matches(':');
    let names_device = DEVICE_NAMES
        .iter()
        .any(|device| last_name.eq_ignore_ascii_case(device));
    if names_device || path.starts_with("/dev/") {
        return Start::Device;
    }

    if let Some((drive, rest)) = last_drive_in(path) {
        return Start::Root(drive, rest);
    }
    if let Some(share) = share_in(path) {
        let is_device = share.starts_with("./") || share.starts_with("?/");
        return if is_device {
            Start::Device
        } else {
            Start::Root(UNC.into(), share)
        };
    }

    match (drive_of(path), path.strip_prefix('/')) {
        // `C:a` starts in that drive's own working folder, and only one of those is known.
        (Some(drive), _) if drive == current_root => Start::Folder(&path[2..]),
        (Some(drive), _) => Start::Root(drive, &path[2..]),
        (None, Some(rest)) => Start::Root(current_root.into(), rest),
        (None, None) => Start::Folder(path),
    }
}

/// Returns the drive that a path begins with, such as `/C:` for `c:`.
fn drive_of(path: &str) -> Option<String> {
    match path.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => {
            Some(format!("/{}:", letter.to_ascii_uppercase() as char))
        }
        _ => None,
    }
}

/// Returns the last drive in a path, and what follows it. No name can be `C:`, so what stands
/// before one is a prefix such as `//?/`, or was joined to it.
fn last_drive_in(path: &str) -> Option<(String, &str)> {
    let after_separators = path.rmatch_indices('/').map(|(at, _)| at + 1);
    after_separators.chain([0]).find_map(|at| {
        let (name, rest) = path[at..].split_at_checked(2)?;
        let is_whole_name = rest.starts_with('/') || (rest.is_empty() && at > 0);
        let drive = drive_of(name).filter(|_| is_whole_name)?;
        Some((drive, rest))
    })
}

fn mounted_drive_in(path: &str) -> Option<(String, &str)> {
    DRIVE_MOUNTS.iter().find_map(|mount| {
        let below = path.strip_prefix(mount)?;
        let (letter, rest) = below.split_once('/').unwrap_or((below, ""));
        let drive = drive_of(&format!("{letter}:")).filter(|_| letter.len() == 1)?;
        Some((drive, rest))
    })
}

/// Returns a UNC path from the server's name on, or `None` for any other path.
fn share_in(path: &str) -> Option<&str> {
    let prefixes = ["/UNC:/", "//?/UNC/", "//./UNC/", "//"];
    prefixes.iter().find_map(|prefix| path.strip_prefix(prefix))
}

/// Returns the drive or share that a path in text form is on, or `""` if that is not known.
fn root_of(path: &str) -> &str {
    let names = if path.starts_with(UNC) {
        3
    } else {
        usize::from(path.get(1..).and_then(drive_of).is_some())
    };
    let end = path.match_indices('/').nth(names).map(|(at, _)| at);
    let root = &path[..end.unwrap_or(path.len())];
    if names == 0 { "" } else { root }
}

/// Returns a relative path with its names as they are stored. Windows drops the dots and spaces
/// that end a name, and `a:b` is a stream of the file `a`.
fn as_stored(path: &str) -> Text {
    let mut names = Vec::new();
    for name in path.trim_start_matches('/').split('/') {
        let file = name.split(':').next().unwrap_or(name);
        let trimmed = file.trim_end_matches(['.', ' ']);
        names.push(if trimmed.is_empty() { file } else { trimmed });
    }
    names.join("/").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOWS: PathRules = PathRules::WINDOWS;

    fn reached(folder: &str, path: &str) -> String {
        let folder = WINDOWS.text(folder);
        WINDOWS.native(WINDOWS.join(folder.view(), path).marked())
    }

    #[test]
    fn every_spelling_of_a_windows_path_leads_to_one_place() {
        for path in [
            r"a\b",
            "a/b",
            r"C:\p\a\b",
            "c:/p/a/b",
            r"\\?\C:\p\a\b",
            r"\\.\c:\p\a\b",
            r"\p\a\b",
            r"C:a\b",
            "/c/p/a/b",
            "/cygdrive/c/p/a/b",
            "/mnt/c/p/a/b",
            "/C:/p/a/b",
            r"joined/C:\p\a\b",
            r"a.\b. ",
            r"a\b:stream",
        ] {
            assert_eq!(reached(r"C:\p", path), r"C:\p\a\b", "{path}");
        }
    }

    #[test]
    fn other_drives_shares_and_devices_are_elsewhere() {
        for (folder, path, expected) in [
            (r"C:\p", r"d:\p", r"D:\p"),
            (r"C:\p", "d:a", r"D:\a"),
            (r"C:\p", "/d", r"D:\"),
            (r"C:\p", r"..\a", r"C:\p\..\a"),
            (r"C:\p", r"\\host\share\a", r"\\host\share\a"),
            (r"C:\p", r"\\?\UNC\host\share\a", r"\\host\share\a"),
            (r"\\host\share\p", "a", r"\\host\share\p\a"),
            (r"\\host\share\p", r"\top", r"\\host\share\top"),
            (r"C:\p", "NUL", r"\\.\NUL"),
            (r"C:\p", r"a\nul", r"\\.\NUL"),
            (r"C:\p", "/dev/stderr", r"\\.\NUL"),
            (r"C:\p", r"\\.\pipe\a", r"\\.\NUL"),
            (r"C:\p", "null", r"C:\p\null"),
            (r"C:\p", "é", r"C:\p\é"),
        ] {
            assert_eq!(reached(folder, path), expected, "{path} from {folder}");
        }
    }

    #[test]
    fn on_unix_those_are_all_plain_names() {
        for name in [r"C:\a", "NUL", "a."] {
            let path = PathRules::UNIX.join("/p".into(), name);
            assert_eq!(path.marked(), format!("/p/{name}"));
        }
    }

    #[test]
    fn names_are_folded_only_as_far_as_the_volume_does() {
        let mac = PathRules {
            is_windows: false,
            ignores_case: true,
            ignores_form: true,
        };
        let name = "Cafe\u{301}";
        assert_eq!(mac.fold(name), "café");
        assert_eq!(WINDOWS.fold(name), "cafe\u{301}");
        assert_eq!(PathRules::UNIX.fold(name), name);
    }
}
