//! Spells commands for the agent's shell.

use crate::model::call::Dialect;
use crate::model::path::ProjectPath;
use crate::model::wording::printable;
use crate::platform;

/// Returns the words by which a shell of this dialect can run workgate.
pub fn own_command(dialect: Dialect) -> String {
    let for_bash = platform::own_command();
    if dialect != Dialect::PowerShell {
        return for_bash;
    }
    let program = shell_words::split(&for_bash).unwrap_or_default().concat();
    match quoted_for_powershell(&program) {
        plain if plain == program => plain,
        // Without the operator, it would only be a string.
        quoted => format!("& {quoted}"),
    }
}

/// Quotes words for a shell, and joins them with spaces.
pub fn arguments(dialect: Dialect, words: &[String]) -> String {
    match dialect {
        Dialect::Bash | Dialect::Zsh | Dialect::BashOrZsh => shell_words::join(words),
        Dialect::PowerShell => {
            let quoted: Vec<String> = words
                .iter()
                .map(|word| quoted_for_powershell(word))
                .collect();
            quoted.join(" ")
        }
    }
}

/// Returns a line that runs `second` if `first` succeeds. Windows PowerShell has no `&&`.
pub fn and_then(dialect: Dialect, first: &str, second: &str) -> String {
    match dialect {
        Dialect::Bash | Dialect::Zsh | Dialect::BashOrZsh => format!("{first} && {second}"),
        Dialect::PowerShell => format!("{first}; if ($?) {{ {second} }}"),
    }
}

fn quoted_for_powershell(word: &str) -> String {
    let is_plain = word
        .chars()
        .all(|c| c.is_alphanumeric() || "/\\:._-".contains(c));
    if !word.is_empty() && !word.starts_with('-') && is_plain {
        return word.into();
    }
    let mut quoted = String::from("'");
    for c in word.chars() {
        // It takes typographic quotes for plain ones, and each is escaped by doubling.
        if "'‘’‚‛".contains(c) {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}

/// Returns the end of a command that keeps it to some files. `None` if they cannot all be written
/// in it.
pub fn only(files: &[ProjectPath], dialect: Dialect) -> Option<String> {
    const MOST_NAMED: usize = 20;
    let names: Vec<String> = files.iter().map(ToString::to_string).collect();
    (names.len() <= MOST_NAMED && names.iter().all(|name| prints_as_it_is(name)))
        .then(|| format!(" -- {}", arguments(dialect, &names)))
}

fn prints_as_it_is(name: &str) -> bool {
    printable(name) == name && !name.contains(char::REPLACEMENT_CHARACTER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_quotes_around_all_that_it_would_read_into() {
        let words = ["src/a.rs", "src/**", "it's", "a,b", "@a", "{a}", "$a"].map(String::from);
        assert_eq!(
            arguments(Dialect::PowerShell, &words),
            "src/a.rs 'src/**' 'it''s' 'a,b' '@a' '{a}' '$a'"
        );
    }

    #[test]
    fn powershell_is_given_no_double_ampersand() {
        assert_eq!(and_then(Dialect::PowerShell, "a", "b"), "a; if ($?) { b }");
    }
}
