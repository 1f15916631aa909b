//! What a harness starts a hook with, and so how an entry must be written to run.

use crate::platform;
use serde_json::{Value, json};

/// In `sh`, a missing program exits with 127, which Gemini CLI takes for a refusal.
const SH_ENDING: &str = " || exit 1";
/// The same for an entry that must also run in Windows PowerShell, which has no `||`.
const COMMON_ENDING: &str = "; exit 0";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launcher {
    Sh,
    PowerShell,
    /// No shell, given `args`. Without those: Git Bash if it is installed, or else PowerShell.
    Direct,
}

impl Launcher {
    /// Everywhere else it is `sh`.
    pub fn on_windows(launcher: Self) -> Self {
        if platform::PATHS.is_windows {
            launcher
        } else {
            Self::Sh
        }
    }

    /// Makes a template's handler run `program`. A bare name stays fit for teammates on any system.
    pub fn aim(self, handler: &mut Value, program: &str) {
        let template = handler["command"].as_str().unwrap_or_default().to_owned();
        let rest = template.trim_start_matches("workgate");
        let arguments = rest.trim_end_matches(SH_ENDING);
        let command = match self {
            Self::Sh => format!("{}{rest}", shell_words::quote(program)),
            _ if program == "workgate" => template.replace(SH_ENDING, COMMON_ENDING),
            Self::PowerShell => format!("& '{}'{arguments}", program.replace('\'', "''")),
            Self::Direct => {
                handler["args"] = json!(Vec::from_iter(arguments.split_whitespace()));
                program.into()
            }
        };
        handler["command"] = command.into();
    }

    /// Why a handler would not run, though its program is there.
    pub fn objection(self, handler: &Value) -> Option<&'static str> {
        let command = handler["command"].as_str()?;
        match self {
            Self::Direct if handler["args"].is_array() => None,
            Self::Direct if is_for_powershell(command) => {
                Some("Git Bash, where it is installed, cannot read this PowerShell")
            }
            Self::Sh if is_for_powershell(command) => Some("it is written for Windows"),
            Self::PowerShell if command.starts_with(['\'', '"']) => {
                Some("PowerShell takes a quoted path for text, unless `&` stands before it")
            }
            Self::PowerShell if command.contains("||") => Some("Windows PowerShell has no `||`"),
            _ => None,
        }
    }
}

/// The program and the arguments of a handler, whichever launcher it was written for.
pub fn words_of(handler: &Value) -> Option<Vec<String>> {
    let command = handler["command"].as_str()?;
    if let Some(args) = handler["args"].as_array() {
        let args = args.iter().map(|arg| arg.as_str().map(String::from));
        return [Some(command.into())].into_iter().chain(args).collect();
    }
    let line = command.trim_end_matches(SH_ENDING);
    let line = line.trim_end_matches(COMMON_ENDING);
    if !is_for_powershell(line) {
        return shell_words::split(line).ok();
    }
    let (program, arguments) = split_program(line.trim_start_matches("& "))?;
    let arguments = arguments.split_whitespace().map(String::from);
    Some([program].into_iter().chain(arguments).collect())
}

/// It has the call operator, or a path whose backslashes `sh` would eat.
fn is_for_powershell(command: &str) -> bool {
    command.starts_with("& ") || command.get(1..3) == Some(r":\")
}

/// In PowerShell, a quote is doubled to stand for itself.
fn split_program(line: &str) -> Option<(String, &str)> {
    let Some(quote) = line.get(..1).filter(|it| ["'", "\""].contains(it)) else {
        let (program, arguments) = line.split_once(' ')?;
        return Some((program.into(), arguments));
    };
    let (program, arguments) = line[1..].rsplit_once(quote)?;
    Some((program.replace(&quote.repeat(2), quote), arguments))
}

#[cfg(test)]
mod tests {
    use super::Launcher::{Direct, PowerShell, Sh};
    use super::*;

    const PATH: &str = r"C:\Jo's tools\workgate.exe";

    fn aimed(launcher: Launcher, program: &str) -> Value {
        let mut handler = json!({"command": "workgate hook x || exit 1"});
        launcher.aim(&mut handler, program);
        handler
    }

    #[test]
    fn each_launcher_gets_its_own_form() {
        let direct = json!({"command": PATH, "args": ["hook", "x"]});
        assert_eq!(aimed(Direct, PATH), direct);
        for (launcher, program, expected) in [
            (
                Sh,
                "/my bin/workgate",
                "'/my bin/workgate' hook x || exit 1",
            ),
            (PowerShell, PATH, r"& 'C:\Jo''s tools\workgate.exe' hook x"),
            (PowerShell, "workgate", "workgate hook x; exit 0"),
        ] {
            assert_eq!(aimed(launcher, program), json!({"command": expected}));
        }
    }

    #[test]
    fn what_is_written_is_read_back_and_meets_no_objection() {
        for launcher in [Sh, PowerShell, Direct] {
            for program in [PATH, "workgate"] {
                let handler = aimed(launcher, program);
                assert_eq!(words_of(&handler).unwrap(), [program, "hook", "x"]);
                assert_eq!(launcher.objection(&handler), None);
            }
        }
    }

    #[test]
    fn an_entry_for_another_launcher_is_objected_to() {
        let unquoted = json!({"command": r"C:\tools\workgate.exe hook x"});
        assert_eq!(PowerShell.objection(&unquoted), None);
        assert!(Direct.objection(&unquoted).is_some());
        assert!(Sh.objection(&aimed(PowerShell, PATH)).is_some());
        assert!(PowerShell.objection(&aimed(Sh, PATH)).is_some());
        assert!(PowerShell.objection(&aimed(Sh, "workgate")).is_some());
    }
}
