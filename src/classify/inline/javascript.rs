//! The calls of Node, Bun and Deno. `fs/promises` and `fs-extra` go by the name `fs`.

use super::calls::{LanguageTable, Meaning::*};
use crate::classify::Kind::{Entry, File, Remove, Tree};
use crate::model::text::{Text, TextRef};

#[rustfmt::skip]
pub const JAVASCRIPT: LanguageTable = LanguageTable {
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    inert_modules: "fs path os util url crypto readline assert child_process zlib buffer querystring process",
    calls: &[
        ("fs.open fs.openSync", Open),
        ("fs.writeFile fs.writeFileSync fs.appendFile fs.appendFileSync fs.createWriteStream", Write(File, 0)),
        ("fs.mkdir fs.mkdirSync fs.truncate fs.truncateSync fs.chmod fs.chmodSync fs.utimes \
            fs.utimesSync", Write(File, 0)),
        ("fs.outputFile fs.outputFileSync fs.writeJson fs.writeJsonSync fs.ensureDir fs.ensureDirSync", Write(File, 0)),
        ("Bun.write Deno.writeFile Deno.writeTextFile Deno.writeTextFileSync Deno.mkdir", Write(File, 0)),
        (".writeFileSync .appendFileSync", Write(File, 1)),
        ("fs.unlink fs.unlinkSync fs.rmdir fs.rmdirSync", Write(Entry, 0)),
        ("fs.symlink fs.symlinkSync fs.link fs.linkSync", Write(Entry, 1)),
        ("fs.rm fs.rmSync fs.remove fs.removeSync Deno.remove Deno.removeSync", Write(Remove, 0)),
        ("fs.rename fs.renameSync fs.move fs.moveSync Deno.rename", Move),
        ("fs.copyFile fs.copyFileSync", Write(File, 1)),
        ("fs.cp fs.cpSync fs.copy fs.copySync", Write(Tree, 1)),
        ("child_process.exec child_process.execSync Bun.$ bun.$ Bun.spawn Bun.spawnSync", Run),
        ("child_process.spawn child_process.spawnSync child_process.execFile child_process.execFileSync", Spawn),
        ("process.chdir", ChangeFolder),
        ("require import", Load),
        ("eval Function child_process.fork", Opaque),
        ("path.resolve", Join),
        ("path.join", Append),
        ("String path.normalize Object.keys .toString .trim .filter .sort", Same),
        (".slice", Slice),
        ("path.dirname", Dirname),
        ("process.cwd", WorkingFolder),
        ("os.homedir", Variable("HOME")),
        ("os.tmpdir", Variable("TMPDIR")),
        ("fs.mkdtemp fs.mkdtempSync", TemporaryAt),
        ("fs.glob fs.globSync", Glob),
        ("Object.entries", Entries),
    ],
};

/// Removes the types from declarations. Bun and Deno run TypeScript, and the grammar loses the
/// value of `const a: T = b`.
pub fn without_types(source: TextRef) -> Text {
    let mut plain = String::with_capacity(source.len());
    for statement in source.marked().split_inclusive([';', '\n']) {
        match typed_declaration(statement) {
            Some((name, value)) => plain.extend([name, "=", value]),
            None => plain.push_str(statement),
        }
    }
    plain.into()
}

/// Splits `const a: T = b` into what stands before the type and what follows the `=`.
fn typed_declaration(statement: &str) -> Option<(&str, &str)> {
    let (target, value) = statement.split_once('=')?;
    let (declared, _) = target.split_once(':')?;
    let (keyword, name) = declared.trim().split_once(' ')?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_declaration = matches!(keyword, "const" | "let" | "var") && is_name;
    // The `=` of a function's type starts no value.
    (is_declaration && !value.starts_with('>')).then_some((declared, value))
}
