//! The ignored files that are hard to make again. The record has no copy of any ignored file.

use crate::model::path::ProjectPath;

const SECRETS: &str = ".env .env.* *.env .envrc .dev.vars .npmrc .netrc *.pem *.key *.p12 *.pfx *.jks *.keystore id_rsa \
    id_ed25519 credentials.json secrets.* *.tfstate *.tfvars";
const SETTINGS: &str = "local_settings.py local.properties *.local.json *.local.yaml *.local.yml *.local.toml *.local.md";
const DATABASES: &str = "*.sqlite *.sqlite3 *.db *.duckdb";
const SAMPLES: &str = "*.example *.sample *.template *.dist Thumbs.db";

const OUTPUT_FOLDERS: &str =
    ".* _* node_modules target build dist out obj bin tmp temp coverage vendor venv env";
const KEPT_FOLDERS: &str = ".secrets .data .claude .ssh";

/// Says whether a file's name is that of a secret, of local settings or of a database.
pub fn is_precious(path: &ProjectPath) -> bool {
    [SECRETS, SETTINGS, DATABASES]
        .iter()
        .any(|names| is_among(names, path))
        && !is_among(SAMPLES, path)
}

/// Says whether a file's name is that of a database. Tests and scripts make these too, so one that
/// is new is not asked about.
pub fn is_database(path: &ProjectPath) -> bool {
    is_among(DATABASES, path)
}

/// Says whether an ignored folder is one that builds and package managers fill.
pub fn is_output(folder: &ProjectPath) -> bool {
    is_among(OUTPUT_FOLDERS, folder) && !is_among(KEPT_FOLDERS, folder)
}

/// Says whether a path's last name matches one of the patterns. A pattern is a name, which may have
/// a `*` at one end.
fn is_among(patterns: &str, path: &ProjectPath) -> bool {
    let name = path.names().last().unwrap_or_default();
    patterns
        .split_whitespace()
        .any(|pattern| match pattern.as_bytes() {
            [b'*', end @ ..] => name.ends_with(end),
            [start @ .., b'*'] => name.starts_with(start),
            whole => name == whole,
        })
}
