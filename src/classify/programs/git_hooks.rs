//! Programs that install git hooks, which changes the repository.

use super::row::Targets::{Checkout, Fixed, Repository};
use super::row::{group, reads, writes};
use super::table::{Table, table};

#[rustfmt::skip]
pub const ROWS: Table = table![
    group("pre-commit prek", table![
        writes("install uninstall", Repository).valued("-t --hook-type").flags("-f --overwrite"),
        writes("autoupdate auto-update update migrate-config", Fixed(".pre-commit-config.yaml")).unless("--dry-run"),
        reads("sample-config validate-config"),
    ]).valued("-c --config --color").folder("-C --cd").short_help(),
    // These keep their hooks or their config among the working files.
    group("lefthook hk", table![
        writes("install uninstall add", Checkout).flags("-f --force"),
        reads("version dump validate"),
    ]).short_help(),
    // They have no help, and install whatever they are given.
    writes("husky simple-git-hooks", Checkout).flags("-h --help --version"),
    writes("overcommit", Repository).when("-i --install -u --uninstall -s --sign").or_opaque(),
];
