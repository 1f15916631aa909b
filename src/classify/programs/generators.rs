//! Scaffolding, code generators and migration tools.
//!
//! Only the subcommands that are there to write source files have rows. The rest load the project's
//! code, and are opaque.

use super::row::Targets::{Below, Cwd, CwdIfOperands, Fixed};
use super::row::{Row, custom, group, opaque, writes};
use super::table::{Table, table};
use super::{Action, HERE, Invocation, and_opaque, write_below};

#[rustfmt::skip]
pub const ROWS: Table = table![
    // JavaScript
    writes("tsc", Fixed("tsconfig.json")).when("--init").or_opaque().unless("-v").checks(),
    group("ng nest nx", table![
        writes("generate g add", Cwd).unless("-d --dry-run"),
        writes("update", CwdIfOperands),
        writes("new n", Below(0)).valued("-p --style").folder("--directory").unless("-d --dry-run"),
        LINT,
    ]).short_help(),
    group("next", table![LINT]),
    group("astro expo shadcn storybook sv nuxi tailwindcss", table![
        writes("init add install prebuild", Cwd).unless("--dry-run --check").folder("--cwd"),
    ]),
    group("changeset", table![writes(". add init version pre", Cwd)]),
    writes("degit", Below(1)),
    group("convex", table![
        writes("codegen", Cwd).valued("--typecheck --component-dir").flags("--init").opaque_when("--dry-run").unless("--dry-run"),
    ]).short_help(),
    TAURI,
    // Python
    group("django-admin manage.py", table![
        custom("startproject startapp", django_scaffold).valued("--template -e -n"),
        writes("makemigrations squashmigrations optimizemigration makemessages", Cwd)
            .opaque_when("--dry-run --check")
            .unless("--dry-run --check"),
        opaque("dumpdata").output("-o --output"),
    ]).short_help(),
    writes("cookiecutter", Cwd).folder("-o --output-dir").unless("-l --list-installed -V").short_help(),
    group("copier", table![
        writes("copy", Below(1)).valued("-d --data -r").unless("-n --pretend"),
        writes("update recopy", Below(0)).valued("-d --data -r").unless("-n --pretend"),
    ]),
    // Ruby and PHP
    group("rails", table![
        writes("generate g destroy d", CwdIfOperands)
            .opaque_when("-p --pretend")
            .unless("-p --pretend"),
        writes("db:schema:dump db:schema:cache:dump credentials:edit encrypted:edit app:update", Cwd).valued("-e --environment"),
        writes("new", Below(0)).valued("-d --database -m -c -j").flags("--api --skip-*").unless("-p --pretend"),
    ]).short_help(),
    custom("artisan", by_task_name).short_help(),
    // Migrations
    group("alembic", table![writes("init", Below(0)).valued("-t --template"), writes("revision merge", Cwd)])
        .valued("-c --config -n --name -x")
        .short_help(),
    group("flask", table![group("db", table![writes("init migrate revision merge", Cwd)])]).valued("-A --app"),
    group("prisma", table![
        writes("init format", Cwd).unless("--check"),
        group("migrate", table![writes("dev", Cwd)]),
        group("db", table![writes("pull", Cwd).unless("--print")]),
    ]).valued("--schema").short_help(),
    group("drizzle-kit", table![writes("generate pull introspect drop up", Cwd)]).short_help(),
    group("knex typeorm sequelize sequelize-cli", table![
        writes("init migrate:make seed:make migration:create migration:generate model:create model:generate \
            seed:create seed:generate entity:create subscriber:create", Cwd)
            .opaque_when("--dryrun --dr --check")
            .unless("--dryrun --dr --check"),
    ]).valued("-d --knexfile --env"),
    SQLX,
    group("diesel", table![writes("setup", Cwd), group("migration", table![writes("generate", Cwd)])]).short_help(),
    group("goose dbmate migrate", table![writes("create new", Cwd)]).valued("-d -path -database").folder("-dir"),
    group("atlas", table![group("migrate", table![writes("new diff hash", Cwd)])]).short_help(),
    group("supabase", table![writes("init", Cwd), group("migration functions", table![writes("new", Cwd)])])
        .folder("--workdir")
        .short_help(),
    // Others
    opaque("mockgen openapi-typescript").output("-destination -o --output"),
    group("sqlc xcodegen swag", table![writes("generate init", Cwd)]).short_help(),
    group("openapi-generator openapi-generator-cli", table![
        writes("generate", Cwd).folder("-o --output").unless("--dry-run"),
    ]),
    group("helm", table![
        writes("create", Below(0)).valued("-p --starter"),
        group("dependency dep", table![writes("update up", Below(0))]),
    ]).short_help(),
    group("hugo", table![
        group("new", table![writes("site project", Below(0)).valued("--format"), writes("*", Cwd)]),
        group("mod", table![writes("init get tidy vendor", Cwd)]),
    ]).folder("-s --source").short_help(),
];

/// The row for a framework's `lint`. The project's own config may turn fixing on.
const LINT: Row = writes("lint", Cwd).when("--fix").or_opaque();

#[rustfmt::skip]
pub const TAURI: Row = group("tauri", table![
    writes("icon", Cwd).valued("-p --png --ios-color").folder("-o --output"),
    writes("init add remove migrate", Cwd),
    group("android ios plugin", table![writes("init new", Cwd)]),
]).short_help();

#[rustfmt::skip]
pub const SQLX: Row = group("sqlx", table![
    group("migrate", table![writes("add", Cwd).flags("-r").folder("--source")]),
    writes("prepare", Cwd).opaque_when("--check").unless("--check"),
]).short_help();

/// Returns what a task of Laravel's or Phoenix's does. Both name their generators by a pattern.
pub fn by_task_name(call: &Invocation) -> Vec<Action> {
    let task = call.options.verb().unwrap_or_default();
    let generates = task.starts_with("make:") || task.contains(".gen.");
    and_opaque(Vec::from_iter(generates.then(|| write_below(HERE))))
}

/// Returns what Django's `startproject` or `startapp` writes. The folder is the second operand, or
/// else has the new project's name.
fn django_scaffold(call: &Invocation) -> Vec<Action> {
    let folder = call.options.operands.last();
    folder.map(write_below).into_iter().collect()
}
