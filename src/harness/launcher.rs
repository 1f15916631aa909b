//! What a harness starts a hook with, and so how an entry must be written to run.
//!
//! A template's command is `workgate hook NAME`, and then `||` and what to do if that fails, since
//! some harnesses take a failure for a refusal. An entry with a full path tries that first, and
//! falls back to the template's command, as upgrades and containers take paths away.

use crate::platform;
use regex_lite::Regex;
use serde_json::{Value, json};

/// The ending for an entry that must also run in Windows PowerShell, which has no `||`.
const COMMON_ENDING: &str = "; exit 0";
/// A pattern that splits a command into its call, any fallback, and any ending that `init` has ever
/// written.
const PARTS: &str = concat!(
    r"(?s)^(?<call>.*?)",
    r"(?<fallback> \|\| workgate hook \w+|; if \(!\$\?\) \{ workgate hook \w+ \})?",
    r"( \|\| (exit 1|true|echo '[^']*')|; exit 0)?$",
);

/// The shell, if any, in which a harness runs a hook's command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Launcher {
    Sh,
    PowerShell,
    /// No shell, given `args`. Without those: Git Bash if it is installed, or else PowerShell.
    Direct,
    /// cmd, unless the entry asks for PowerShell.
    Cmd,
}

/// What a handler runs.
#[derive(Debug, Default, PartialEq)]
pub struct Launch {
    pub words: Vec<String>,
    /// Whether the handler runs the workgate on PATH if `words` fail.
    pub falls_back: bool,
}

impl Launcher {
    /// Returns `launcher` on Windows, and `Sh` everywhere else.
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
        let on_path = template.split_once(" || ").map(|(call, _)| call);
        let arguments = on_path.unwrap_or(&template).trim_start_matches("workgate");
        let in_sh = format!("{}{arguments}", shell_words::quote(program));
        let in_powershell = format!("& '{}'{arguments}", program.replace('\'', "''"));

        let command = match (self, on_path) {
            (Self::Sh | Self::Cmd, _) | (_, None) if program == "workgate" => template.clone(),
            (_, Some(on_path)) if program == "workgate" => format!("{on_path}{COMMON_ENDING}"),
            (Self::Sh, None) => in_sh,
            (Self::Sh, Some(_)) => format!("{in_sh} || {template}"),
            (Self::PowerShell, None) => in_powershell,
            (Self::PowerShell, Some(on_path)) => {
                format!("{in_powershell}; if (!$?) {{ {on_path} }}{COMMON_ENDING}")
            }
            (Self::Cmd, _) => {
                handler["shell"] = json!("powershell");
                return Self::PowerShell.aim(handler, program);
            }
            (Self::Direct, _) => {
                handler["args"] = json!(Vec::from_iter(arguments.split_whitespace()));
                program.into()
            }
        };
        handler["command"] = command.into();
    }

    /// Returns why a handler would not run, though its program is there.
    pub fn objection(self, handler: &Value) -> Option<&'static str> {
        let command = handler["command"].as_str()?;
        match self {
            Self::Direct if handler["args"].is_array() => None,
            Self::Direct if is_for_powershell(command) => {
                Some("Git Bash, where it is installed, cannot read this PowerShell")
            }
            Self::Direct if command.contains("||") && platform::on_path("git").is_none() => {
                Some("without Git Bash it goes to Windows PowerShell, which has no `||`")
            }
            Self::Cmd if handler["shell"] == "powershell" => Self::PowerShell.objection(handler),
            Self::Cmd if command.starts_with(['&', '\'']) => Some("cmd cannot read its quotes"),
            Self::Sh if is_for_powershell(command) => Some("it is written for Windows"),
            Self::PowerShell if command.starts_with(['\'', '"']) => {
                Some("PowerShell takes a quoted path for text, unless `&` stands before it")
            }
            Self::PowerShell if command.contains("||") => Some("Windows PowerShell has no `||`"),
            _ => None,
        }
    }
}

impl Launch {
    pub fn is_stand_in(&self) -> bool {
        self.words.iter().any(|word| word == super::STAND_IN)
    }

    /// Reads a handler, whichever launcher it was written for.
    pub fn of(handler: &Value) -> Option<Self> {
        let command = handler["command"].as_str()?;
        if let Some(args) = handler["args"].as_array() {
            let args = args.iter().map(|arg| arg.as_str().map(String::from));
            let words: Option<_> = [Some(command.into())].into_iter().chain(args).collect();
            return Some(Self {
                words: words?,
                falls_back: false,
            });
        }
        let parts = Regex::new(PARTS).expect("the pattern is valid");
        let parts = parts.captures(command)?;
        Some(Self {
            words: words_of(&parts["call"])?,
            falls_back: parts.name("fallback").is_some(),
        })
    }
}

fn words_of(call: &str) -> Option<Vec<String>> {
    if !is_for_powershell(call) {
        return shell_words::split(call).ok();
    }
    let (program, arguments) = split_program(call.trim_start_matches("& "))?;
    let arguments = arguments.split_whitespace().map(String::from);
    Some([program].into_iter().chain(arguments).collect())
}

/// Says whether a command has the call operator, or a path whose backslashes `sh` would eat.
fn is_for_powershell(command: &str) -> bool {
    command.starts_with("& ") || command.get(1..3) == Some(r":\")
}

/// Splits a line of PowerShell into its program, unquoted, and the rest. In PowerShell, a quote is
/// doubled to stand for itself.
fn split_program(line: &str) -> Option<(String, &str)> {
    let Some(quote) = line.get(..1).filter(|first| ["'", "\""].contains(first)) else {
        let (program, arguments) = line.split_once(' ')?;
        return Some((program.into(), arguments));
    };
    let (program, arguments) = line[1..].rsplit_once(quote)?;
    Some((program.replace(&quote.repeat(2), quote), arguments))
}

#[cfg(test)]
mod tests {
    use super::Launcher::{Cmd, Direct, PowerShell, Sh};
    use super::*;

    const PATH: &str = r"C:\Jo's tools\workgate.exe";

    fn word_count(command: &str) -> usize {
        let launch = Launch::of(&json!({"command": command})).unwrap();
        launch.words.len()
    }

    fn aimed(launcher: Launcher, program: &str) -> Value {
        let mut handler = json!({"command": "workgate hook x || true"});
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
                "'/my bin/workgate' hook x || workgate hook x || true",
            ),
            (
                PowerShell,
                PATH,
                r"& 'C:\Jo''s tools\workgate.exe' hook x; if (!$?) { workgate hook x }; exit 0",
            ),
            (PowerShell, "workgate", "workgate hook x; exit 0"),
        ] {
            assert_eq!(aimed(launcher, program), json!({"command": expected}));
        }
    }

    #[test]
    fn what_is_written_is_read_back_and_meets_no_objection() {
        for launcher in [Sh, PowerShell, Direct, Cmd] {
            for program in [PATH, "workgate"] {
                let handler = aimed(launcher, program);
                let launch = Launch::of(&handler).unwrap();
                assert_eq!(launch.words, [program, "hook", "x"]);
                assert_eq!(launch.falls_back, program == PATH && launcher != Direct);
                assert_eq!(launcher.objection(&handler), None);
            }
        }
    }

    #[test]
    fn a_template_with_no_ending_gets_no_fallback() {
        let mut handler = json!({"command": "workgate hook x"});
        Sh.aim(&mut handler, "/bin/workgate");
        assert_eq!(handler, json!({"command": "/bin/workgate hook x"}));
    }

    #[test]
    fn only_our_own_endings_are_taken_off() {
        assert_eq!(word_count("workgate hook x || exit 1"), 3);
        assert_eq!(word_count("workgate hook x || echo '{}'"), 3);
        assert_eq!(word_count("workgate hook x || alert"), 5);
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
