//! Valid bash that the parser gets wrong, written another way. Quoted text that looks like it changes too.

/// Inside a substitution, the parser can take the `)` of a `case` pattern for the end, and not notice. Shells also
/// accept `(pattern)`, which keeps the brackets balanced.
pub fn case_patterns(source: &str) -> Option<String> {
    if !source.contains("esac")
        || !["$(", "<(", ">("]
            .iter()
            .any(|opener| source.contains(opener))
    {
        return None;
    }
    let mut text = String::with_capacity(source.len());
    let (mut in_heading, mut expects_pattern) = (false, false);
    for piece in source.split_inclusive([' ', '\t', '\n', ';']) {
        let word = piece.trim_end();
        if expects_pattern && !word.is_empty() && word != "&" {
            text.extend(
                (!word.starts_with(['(', '#']) && !word.starts_with("esac")).then_some('('),
            );
            expects_pattern = false;
        }
        text.push_str(piece);
        expects_pattern |= text.ends_with(";;") || (in_heading && word == "in");
        in_heading = (in_heading && word != "in" && !piece.ends_with('\n'))
            || word.rsplit('(').next() == Some("case");
    }
    Some(text)
}

/// Rewrites the valid bash that the parser rejects into forms with the same commands and targets.
pub fn rejected_forms(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    let mut delimiter = "";
    for line in source.split_inclusive('\n') {
        match line.strip_prefix(delimiter) {
            Some(rest) if !delimiter.is_empty() && rest.starts_with(')') => {
                text.extend([delimiter, "\n", rest])
            }
            _ => text.push_str(line),
        }
        if let Some((_, after)) = line.rsplit_once("<<").filter(|_| line.contains("$(")) {
            let word = after.trim_start_matches(['-', ' ', '\'', '"', '\\']);
            delimiter = word
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
        }
    }
    // Inside `$(…)`, a shift in arithmetic is taken for a heredoc.
    let unshift = |piece: &str| match piece.rsplit_once("((") {
        Some((before, arithmetic)) if !arithmetic.contains('\n') => {
            format!("{before}(({}", arithmetic.replace("<<", ">>"))
        }
        _ => piece.into(),
    };
    text.split_inclusive("))")
        .map(unshift)
        .collect::<String>()
        .replace("\\{}", "{}")
        .replace("{\\}", "{}")
}
