//! C-style escapes, as in `$'…'`, `printf` and most languages' strings.

use super::{Marked, Text};

impl<S: AsRef<str>> Marked<S> {
    /// Returns the text with its backslash escapes replaced by what they stand for.
    pub fn unescaped(&self) -> Text {
        let mut rest = self.as_str();
        let mut text = String::with_capacity(rest.len());
        while let Some((before, escape)) = rest.split_once('\\') {
            text.push_str(before);
            if let Some((coded, after)) = by_number(escape) {
                text.push(coded);
                rest = after;
                continue;
            }
            let mut chars = escape.chars();
            match chars.next().unwrap_or('\\') {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                'r' => text.push('\r'),
                quoted @ ('\\' | '\'' | '"' | '`') => text.push(quoted),
                other => text.extend(['\\', other]),
            }
            rest = chars.as_str();
        }
        Marked(text + rest)
    }
}

/// Returns the character that `x41`, `u00e9` or `101` stands for, and the text after it.
fn by_number(escape: &str) -> Option<(char, &str)> {
    let (digits, radix, most) = match escape.split_at_checked(1)? {
        ("x", digits) => (digits, 16, 2),
        ("u", digits) => (digits, 16, 4),
        _ => (escape, 8, 3),
    };
    let candidates = digits.chars().take(most);
    let length = candidates.take_while(|digit| digit.is_digit(radix)).count();
    let (number, after) = digits.split_at(length);
    let code = u32::from_str_radix(number, radix).ok()?;
    Some((char::from_u32(code)?, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_read_by_letter_and_by_number() {
        let raw = Text::from(r"a\tb\x41\101\u00e9\\\q");
        assert_eq!(raw.unescaped().known(), Some("a\tbAAé\\\\q"));
    }
}
