//! The kinds of file that programs are expected to write.
//!
//! While a call takes its time, the person may save a file. So of the changes that it does not
//! name, only those of a kind that it makes are certainly its own.

use super::lists;

const LOCK_FILES: &str = "*.lock *.lockb *.lockfile *-lock.json *-lock.yaml npm-shrinkwrap.json packages.lock.json \
    go.sum go.work.sum Package.resolved .terraform.lock.hcl";
const SNAPSHOTS: &str = "*.snap *.snap.new *.pending-snap *.ambr *.golden";
const SNAPSHOT_FOLDERS: &str =
    "snapshots __snapshots__ __image_snapshots__ *-snapshots proptest-regressions";

/// Programs that rewrite a tree, and the files in it that they are for.
#[rustfmt::skip]
const WRITERS: &[(&str, &str)] = &[
    ("cargo rustfmt", "*.rs Cargo.toml"),
    ("black isort ruff autopep8 autoflake docformatter yapf pyupgrade", "*.py *.pyi *.ipynb"),
    ("uv poetry pdm pipenv rye hatch pixi", "pyproject.toml Pipfile pixi.toml .python-version"),
    ("npm pnpm yarn bun ncu", "package.json pnpm-workspace.yaml"),
    ("eslint eslint_d oxlint standard xo", "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte"),
    ("prettier biome oxfmt dprint deno", "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.vue *.svelte *.json *.jsonc \
        *.css *.scss *.less *.html *.md *.mdx *.yaml *.yml *.graphql"),
    ("stylelint", "*.css *.scss *.less"),
    ("go gofmt gofumpt goimports golines golangci-lint", "*.go go.mod go.work"),
    ("rubocop standardrb rufo", "*.rb *.rake *.gemspec Gemfile Rakefile"),
    ("bundle bundler", "Gemfile"),
    ("composer", "composer.json"),
    ("php-cs-fixer pint phpcbf rector", "*.php"),
    ("google-java-format ktfmt ktlint scalafmt", "*.java *.kt *.kts *.scala *.sbt"),
    ("mvn mvnw gradle gradlew", "*.java *.kt *.kts *.groovy *.gradle pom.xml"),
    ("clang-format clang-tidy astyle uncrustify", "*.c *.h *.cc *.cpp *.cxx *.hh *.hpp *.m *.mm *.proto"),
    ("swift swiftformat swift-format swiftlint", "*.swift"),
    ("dotnet", "*.cs *.fs *.vb *.csproj *.fsproj *.props *.sln *.slnx"),
    ("dart flutter", "*.dart pubspec.yaml"),
    ("mix", "*.ex *.exs *.heex"),
    ("zig", "*.zig *.zon"),
    ("terraform tofu", "*.tf *.tfvars"),
    ("taplo", "*.toml"),
    ("shfmt", "*.sh *.bash"),
    ("stylua", "*.lua"),
    ("mdformat markdownlint markdownlint-cli2", "*.md"),
    ("sqlfluff", "*.sql"),
];

/// Says whether a program is for files like the one at `path`. `None` if it may write any kind.
pub fn is_made_by(program: &str, path: &str) -> Option<bool> {
    let (_, kinds) = WRITERS
        .iter()
        .find(|(programs, _)| lists(programs, program))?;
    Some(fits(kinds, name_of(path)))
}

/// Says whether a path is a lock file, which any build or test may bring up to date.
pub fn is_lock_file(path: &str) -> bool {
    fits(LOCK_FILES, name_of(path))
}

/// Says whether a path is a test's snapshot, by its name or its folder's.
pub fn is_snapshot(path: &str) -> bool {
    fits(SNAPSHOTS, name_of(path))
        || path
            .rsplit('/')
            .skip(1)
            .any(|folder| fits(SNAPSHOT_FOLDERS, folder))
}

fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Says whether a name matches one of the patterns. A pattern is a name, or `*` and its end.
fn fits(patterns: &str, name: &str) -> bool {
    patterns
        .split_whitespace()
        .any(|pattern| match pattern.strip_prefix('*') {
            Some(end) => name.ends_with(end),
            None => name == pattern,
        })
}
