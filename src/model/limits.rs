//! The bounds on judging one call. Past any of them the call counts as a write.

use std::fmt;
use std::time::Duration;

pub const PAYLOAD_BYTES: usize = 64 << 20;
pub const COMMAND_BYTES: usize = 16 << 20;
pub const DEPTH: usize = 64;
/// The deepest nesting of inline code. Each link of a chain of calls or `+` is one level.
pub const CODE_DEPTH: usize = 1024;
/// The most evaluation steps for each byte of inline code. A function is evaluated again for each
/// call, and calls can multiply.
pub const CODE_STEPS_PER_BYTE: usize = 50;
pub const TIME: Duration = Duration::from_secs(1);
pub const EXPANDED_BYTES: usize = 128 << 20;
/// The most items that are tracked in a list or table that a script builds. A longer one is known
/// only in outline, so that each turn of a loop costs the same. This limit does not make the call a
/// write.
pub const KNOWN_ITEMS: usize = 64;
pub const BRACE_WORDS: usize = 4096;
pub const WRITES: usize = 10_000;
pub const OWN_COMMANDS: usize = 100;
/// The most git commands in one call that are checked for taking others' changes along.
pub const TAKES: usize = 100;
/// The longest path that the kernel takes. The rest of a longer one is of no account.
pub const PATH_BYTES: usize = 4096;

/// A bound that a call went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    PayloadSize,
    CommandSize,
    Depth,
    CodeDepth,
    CodeSteps,
    Time,
    Expansion,
    Braces,
    Writes,
    OwnCommands,
    Parser,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::PayloadSize => write!(f, "the payload size limit of {} MiB", PAYLOAD_BYTES >> 20),
            Self::CommandSize => write!(f, "the command size limit of {} MiB", COMMAND_BYTES >> 20),
            Self::Depth => write!(f, "the nesting depth limit of {DEPTH}"),
            Self::CodeDepth => write!(f, "the depth limit of {CODE_DEPTH} for inline code"),
            Self::CodeSteps => write!(
                f,
                "the limit of {CODE_STEPS_PER_BYTE} steps for each byte of inline code"
            ),
            Self::Time => write!(f, "the time limit of {} s", TIME.as_secs()),
            Self::Expansion => write!(
                f,
                "the expansion size limit of {} MiB",
                EXPANDED_BYTES >> 20
            ),
            Self::Braces => write!(f, "the brace expansion limit of {BRACE_WORDS} words"),
            Self::Writes => write!(f, "the limit of {WRITES} targets"),
            Self::OwnCommands => write!(f, "the limit of {OWN_COMMANDS} workgate commands"),
            Self::Parser => write!(f, "the shell parser's limit on length and nesting depth"),
        }
    }
}
