//! The package managers and build tools of other languages.
//!
//! Changing what is declared is a write; building or installing it is not.

use super::row::Targets::{Below, Cwd, CwdOrAbsolute, Fixed, Trees, TreesOrCwd};
use super::row::{Row, checker, custom, group, opaque, reads, writes};
use super::table::{self, Table, table};
use super::targets::cwd_or_absolute;
use super::wrappers::{run_words, run_words_and_more};
use super::{
    Action, HERE, Invocation, Options, and_opaque, checkers, formatters, generators, git_hooks,
    linters, lists, prepend, write_below, write_each,
};
use crate::classify::Kind;
use crate::model::text::{Text, TextRef};

#[rustfmt::skip]
pub const ROWS: Table = table![
    group("cargo", CARGO)
        .valued("-Z --config --color --manifest-path -p --package -F --features")
        .flags("-q --quiet -v --verbose -V --offline --locked --frozen --workspace --all --all-features")
        .folder("-C")
        .short_help(),
    group("go", GO).valued("-tags").flags("-v -x").folder("-C"),
    opaque("make gmake ninja").valued("-f -I -o -W").folder("-C --directory"),
    group("bundle bundler", table![
        custom("exec", run_words_and_more).in_order(),
        writes("add remove update lock init binstubs", Cwd).unless("--print"),
        writes("gem", Below(0)),
        reads("version"),
    ]).short_help(),
    writes("ncu npm-check-updates", Cwd).when("-u --upgrade").or_opaque().short_help(),
    group("composer", table![
        writes("require req r remove rm uninstall update u upgrade bump init", Cwd)
            .flags("--dev -W")
            .unless("--dry-run"),
        writes("create-project", Below(1)).flags("--prefer-dist"),
        reads("show info outdated validate").flags("-D --direct --strict"),
    ]).flags("-q --quiet -v -V -n --no-*").folder("-d --working-dir").short_help(),
    group("dotnet", DOTNET).valued("-v --verbosity").flags("--no-restore").short_help(),
    group("mix", table![
        checker("test compile dialyzer"),
        writes("format", TreesOrCwd).unless("--check-formatted --dry-run"),
        writes("deps.update deps.unlock", Cwd).unless("--check-unused"),
        writes("new phx.new", Below(0)).valued("--app --module --database").flags("--sup --umbrella"),
        custom("*", generators::by_task_name).in_order(),
    ]),
    group("dart flutter", DART).flags("-v --verbose --suppress-analytics").short_help(),
    group("swift", table![
        checker("test build"),
        group("package", table![
            writes("init update add-dependency add-product add-target add-target-dependency", Cwd)
                .valued("--name --type")
                .unless("-n --dry-run"),
        ]).folder("--package-path"),
        Row { names: "format", ..formatters::SWIFT_FORMAT },
    ]).short_help(),
    group("pod", table![writes("init update deintegrate", Cwd)]).folder("--project-directory"),
    group("zig", table![
        checker("test"),
        writes("fmt", Trees).valued("--color --exclude").flags("--ast-check").unless("--check --stdin"),
        writes("init init-exe init-lib", Cwd),
        writes("fetch", Cwd).when("--save --save-exact").or_opaque(),
    ]).short_help(),
    custom("mvn mvnw", maven).valued("-f --file -pl --projects -P -s -T -rf").output("-l --log-file"),
    custom("gradle gradlew", gradle)
        .valued("-x --exclude-task -D -P --tests --task --type --dsl")
        .folder("-p --project-dir"),
];

#[rustfmt::skip]
const CARGO: Table = table![
    checker("test t nextest check c build b bench doc"),
    custom("fmt", cargo_fmt).valued("--message-format").unless("--check"),
    custom("add remove rm upgrade fix set-version", manifest_folder)
        .valued("--path --git --branch --tag --rev --rename --target")
        .flags("--dev --build --optional --no-default-features")
        .unless("--dry-run -n"),
    custom("update generate-lockfile", manifest_folder).valued("--precise").unless("--dry-run -n --locked --frozen"),
    custom("clippy", manifest_folder).when("--fix").or_opaque().checks(),
    writes("new init", Below(0)).valued("--name --edition --vcs --registry").flags("--bin --lib"),
    writes("vendor", Below(0)),
    writes("generate", Cwd).folder("--destination"),
    writes("sort", Cwd).flags("-w").unless("-c --check"),
    writes("machete", Cwd).when("--fix"),
    group("insta", table![writes("accept review reject", Cwd), writes("test", Cwd).when("--accept").or_opaque()]),
    Row { names: "sqlx", ..generators::SQLX },
    generators::TAURI,
    // They bring the lock file up to date first.
    opaque("tree metadata")
        .valued("-e --edges -i --invert --depth --format-version")
        .flags("-d --duplicates")
        .unless("--locked --frozen --no-deps"),
    reads(". search info version help pkgid locate-project verify-project").valued("--limit").flags("--list"),
];

#[rustfmt::skip]
const GO: Table = table![
    checker("test build"),
    writes("fmt fix", CwdOrAbsolute).unless("-n -diff"),
    writes("vet", CwdOrAbsolute).flags("-json").when("-fix --fix").unless("-diff"),
    writes("get", Fixed("go.mod")).flags("-u -t -tool").unless("-n"),
    group("mod", table![
        writes("tidy init vendor", Cwd).valued("-go -compat").flags("-e").folder("-o").unless("-diff"),
        writes("edit", Fixed("go.mod")).valued("-go -require -replace").flags("-fmt").unless("-print -json"),
        reads("graph why verify").flags("-m"),
    ]),
    group("work", table![writes("init use sync vendor edit", Cwd).unless("-print -json")]),
    custom("run tool", go_program).in_order(),
    reads("list").valued("-f").flags("-m -u -e -json -deps -test -versions"),
    reads(". env version doc help").flags("-m -u -w -c -json -all -src -short -changed"),
];

#[rustfmt::skip]
const DOTNET: Table = table![
    checker("test build"),
    writes("add remove", CwdOrAbsolute).valued("--version"),
    group("package reference", table![writes("add remove update", Cwd).valued("--version")]),
    custom("sln solution", solution),
    group("new", table![
        reads(". list search details"),
        opaque("install uninstall update"),
        writes("*", Cwd)
            .valued("-n --name -f --framework --language")
            .flags("--force")
            .unless("--dry-run -l --list --search -i --install -u --uninstall"),
    ]).folder("-o --output"),
    writes("format", CwdOrAbsolute)
        .valued("--severity --include --exclude")
        .unless("--verify-no-changes")
        .output("--report"),
    group("ef", table![
        group("migrations", table![writes("add remove", Cwd), opaque("script bundle").output("-o --output")]),
        group("dbcontext", table![writes("scaffold optimize", Cwd)]),
    ]).valued("-p --project -s --startup-project -c --context"),
    group("tool", table![writes("install update uninstall", Cwd).unless("-g --global --tool-path")]),
];

#[rustfmt::skip]
const DART: Table = table![
    checker("test analyze"),
    writes("format", Trees)
        .valued("-o --output -l --line-length --page-width --language-version --stdin-name")
        .flags("--set-exit-if-changed")
        .unless("-o=none -o=show -o=json --output=none --output=show --output=json"),
    writes("fix", Cwd).flags("-n --dry-run").when("--apply"),
    writes("create", Below(0)).valued("-t --template --org --platforms --project-name").flags("--force"),
    writes("gen-l10n", Cwd),
    group("pub", table![writes("add remove upgrade downgrade bump", Cwd).unless("-n --dry-run")]).folder("-C --directory"),
];

fn manifest_folder(call: &Invocation) -> Vec<Action> {
    match call.options.value("--manifest-path") {
        Some(manifest) => vec![write_below(&manifest.dirname())],
        None => vec![write_below(HERE)],
    }
}

/// Returns what `cargo fmt` writes. It hands what follows `--` to rustfmt.
fn cargo_fmt(call: &Invocation) -> Vec<Action> {
    let rustfmt = Options::scan(&call.options.operands, &["--emit"]);
    if rustfmt.has("--print-config") {
        return vec![Action::Opaque];
    }
    if formatters::rustfmt_only_prints(&rustfmt) {
        return Vec::new();
    }
    manifest_folder(call)
}

/// Returns a write below the folder that a project template is asked to fill.
pub fn scaffold_in(args: &[TextRef]) -> Action {
    let options = Options::scan(args, &["-t --template -e --example --import-alias"]);
    write_below(options.operand(0).unwrap_or(HERE))
}

/// Says whether a program is one that projects install for themselves, and run through their
/// package manager.
pub fn is_project_tool(name: TextRef) -> bool {
    let families = [
        formatters::ROWS,
        linters::ROWS,
        checkers::ROWS,
        generators::ROWS,
        git_hooks::ROWS,
    ];
    name.known().is_some_and(|name| {
        families
            .iter()
            .any(|rows| table::find(rows, name).is_some())
    })
}

/// Runs the tool that a Go package names, as in `go run mvdan.cc/gofumpt@latest -w .`.
fn go_program(call: &Invocation) -> Vec<Action> {
    let Some((package, args)) = call.options.operands.split_first() else {
        return Vec::new();
    };
    let name = package.before_first("@").basename();
    if package.starts_with(".") || !is_project_tool(name.view()) {
        return vec![Action::Opaque];
    }
    run_words(&prepend(&name, args))
}

/// Returns what `dotnet sln` writes. The solution's file may come before the verb.
fn solution(call: &Invocation) -> Vec<Action> {
    let mut words = call.options.operands.iter().take(2);
    match words.find(|word| lists("add remove migrate list", *word)) {
        Some(verb) if *verb == "list" => Vec::new(),
        Some(_) => cwd_or_absolute(&call.options),
        None => vec![Action::Opaque],
    }
}

fn maven(call: &Invocation) -> Vec<Action> {
    const FIXERS: &str = "spotless:apply fmt:format formatter:format spring-javaformat:apply \
        rewrite:run versions:set versions:use-latest-versions versions:use-latest-releases \
        versions:update-properties archetype:generate dependency:add dependency:remove \
        wrapper:wrapper release:prepare";
    let folder: Text = match call.folder_given_by("-f --file") {
        pom if pom.ends_with(".xml") => pom.dirname(),
        folder => folder.into(),
    };
    let mut goals = call.options.operands.iter();
    let fixes = goals.any(|goal| lists(FIXERS, &short_goal(*goal)));
    and_opaque(Vec::from_iter(fixes.then(|| write_below(&folder))))
}

/// Returns the short form of a Maven goal: `com.a:b-maven-plugin:1.0:c` is `b:c`.
fn short_goal(goal: TextRef) -> Text {
    let plugin = goal
        .pieces(&[':'])
        .find_map(|name| name.strip_suffix("-maven-plugin"));
    match plugin {
        Some(plugin) => plugin + ":" + goal.after_last(":"),
        None => goal.into(),
    }
}

fn gradle(call: &Invocation) -> Vec<Action> {
    const FIXERS: &str = "spotlessApply ktlintFormat googleJavaFormat rewriteRun wrapper init";
    let options = &call.options;
    // A subproject comes before the task: `:app:spotlessApply`.
    let mut tasks = options.operands.iter().map(|task| task.after_last(":"));
    let fixes = tasks.any(|task| lists(FIXERS, task)) || options.has("--write-locks");
    if !fixes || options.has("-m --dry-run") {
        return vec![Action::Opaque];
    }
    and_opaque(write_each(Kind::Tree, [TextRef::UNKNOWN]))
}
