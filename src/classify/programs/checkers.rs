//! Checkers: programs that take their time, and are not meant to change the project.
//!
//! A file that changes while one runs is more likely the person's. A task runner is no checker,
//! since its task may be anything.

use super::row::checker;
use super::table::{Table, table};

#[rustfmt::skip]
pub const ROWS: Table = table![
    // Tests
    checker("pytest py.test unittest nose2 jest vitest mocha ava playwright cypress karma rspec phpunit pest bats ctest \
        gotestsum"),
    // Type checks
    checker("mypy dmypy pyre pytype ty basedpyright pylint tsgo vue-tsc svelte-check srb phpstan psalm"),
    // Compilers
    checker("cc c++ gcc g++ clang clang++ rustc javac kotlinc scalac swiftc ghc"),
    // Waits and remote commands
    checker("wait-on wait-for-it ssh mosh"),
];
