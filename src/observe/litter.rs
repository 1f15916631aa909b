//! New files that are nobody's work, and that a scan passes over as if git ignored them.

use crate::model::path::ProjectPath;
use crate::platform::Stat;

/// What Finder and Explorer leave in a folder that they show.
const FOLDER_NOTES: [&[u8]; 3] = [b".DS_Store", b"Thumbs.db", b"desktop.ini"];
/// How the swap, lock and backup files of Vim, Emacs, Kate and JetBrains' editors start and end.
const EDITOR_FILES: [(&[u8], &[u8]); 8] = [
    (b".", b".swp"),
    (b".", b".swo"),
    (b".", b".swx"),
    (b".", b".kate-swp"),
    (b".#", b""),
    (b"#", b"#"),
    (b"", b"___jb_tmp___"),
    (b"", b"___jb_old___"),
];

/// Says whether a file is one that a file manager, an editor or a sandbox leaves about.
pub fn is_litter(path: &ProjectPath, stat: &Stat) -> bool {
    let name = path.names().last().unwrap_or_default();
    let mut forms = EDITOR_FILES.iter();
    FOLDER_NOTES.contains(&name)
        || forms.any(|(start, end)| name.starts_with(start) && name.ends_with(end))
        || is_mount_point(path, stat)
}

/// Says whether a file is a sandbox's mount point.
///
/// To keep a sandboxed command from making a settings file, Claude Code on Linux mounts something
/// in its place. That takes an empty, read-only file in the real working tree.
fn is_mount_point(path: &ProjectPath, stat: &Stat) -> bool {
    stat.size == 0
        && stat.permissions == Some(0o444)
        && path.names().any(|name| name.starts_with(b"."))
}
