//! Reads `.workgate/config.toml`, over the user's own. A wrong key costs only itself.

use crate::classify::Override;
use crate::model::globs::Globs;
use crate::model::wording::{printable, shortened};
use crate::platform;
use crate::policy::config::{Config, Reach};
use anyhow::{Context, Result, bail, ensure};
use bytesize::ByteSize;
use regex_lite::Regex;
use std::path::Path;
use std::time::Duration;
use toml::de::{DeTable, DeValue};

const KEYS: &[&str] = &[
    "mode",
    "reach",
    "opaque",
    "overlap",
    "span",
    "idle",
    "exempt",
    "protect",
    "title",
    "summary",
    "scan",
    "scan_budget",
    "keep",
    "keep_size",
    "commands",
    "tools",
];
// A cloned repository's config is untrusted, and is read on every call.
const MOST_BYTES: u64 = 64 << 10;
const MOST_KEYS: usize = 200;
const LONGEST_PATTERN: usize = 200;
const REACHES: [(&str, Reach); 3] = [
    ("main", Reach::Main),
    ("subagents", Reach::Subagents),
    ("both", Reach::Both),
];

/// Reads the user's config and then the project's. Mistakes are listed in its `problems`.
pub fn load(root: &Path) -> Config {
    let mut config = Config {
        paths: platform::path_rules(root),
        ..Config::default()
    };
    let own = root.join(".workgate/config.toml");
    for file in platform::user_config().into_iter().chain([own]) {
        if file
            .metadata()
            .is_ok_and(|metadata| metadata.len() > MOST_BYTES)
        {
            let file = file.display();
            let limit = MOST_BYTES >> 10;
            config
                .problems
                .push(format!("{file}: it is over the limit of {limit} KiB"));
            continue;
        }
        match platform::read_text(&file) {
            Ok(Some(text)) => read(&mut config, &file, &text),
            Ok(None) => {}
            Err(error) => {
                let problem = format!("{}: cannot be read: {error}", file.display());
                config.problems.push(problem);
            }
        }
    }
    config
}

/// Reads the config as `load` does, but fails on any mistake. This is for commands.
pub fn load_strictly(root: &Path) -> Result<Config> {
    let config = load(root);
    ensure!(config.problems.is_empty(), "{}", config.problems.join("\n"));
    Ok(config)
}

fn read(config: &mut Config, file: &Path, text: &str) {
    let problem_at = |offset: usize, problem: String| {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let place = printable(&format!("{}:{line}", file.display()));
        format!("{place}: {}", shortened(&problem, 200))
    };
    let table = match DeTable::parse(text) {
        Ok(table) => table.into_inner(),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            let problem = format!("not valid TOML: {}", error.message());
            config.problems.push(problem_at(offset, problem));
            return;
        }
    };

    if count_keys(&table) > MOST_KEYS {
        let problem = format!("it has over {MOST_KEYS} keys, which is the limit");
        return config.problems.push(problem_at(0, problem));
    }

    for (key, value) in &table {
        let (set, settings): (Setter, Vec<_>) = match (key.get_ref().as_ref(), value.get_ref()) {
            ("commands", DeValue::Table(inner)) => (set_commands, inner.iter().collect()),
            ("tools", DeValue::Table(inner)) => (set_tool, inner.iter().collect()),
            _ => (set_top_level, vec![(key, value)]),
        };
        for (key, value) in settings {
            if let Err(error) = set(config, key.get_ref(), value.get_ref()) {
                let problem = format!("`{}`: {error:#}", shortened(key.get_ref(), 40));
                config.problems.push(problem_at(key.span().start, problem));
            }
        }
    }
}

/// Counts the keys at the top of a table, and in the tables directly below.
fn count_keys(table: &DeTable) -> usize {
    table
        .values()
        .map(|value| value.get_ref().as_table().map_or(1, DeTable::len))
        .sum()
}

type Setter = fn(&mut Config, &str, &DeValue) -> Result<()>;

fn set_top_level(config: &mut Config, key: &str, value: &DeValue) -> Result<()> {
    match key {
        "mode" => config.only_warn = choice(value, &[("enforce", false), ("warn", true)])?,
        "opaque" => config.refuse_opaque = choice(value, &[("pass", false), ("refuse", true)])?,
        "span" => {
            config.spans_one_request = choice(value, &[("session", false), ("request", true)])?
        }
        "overlap" => config.refuse_overlap = choice(value, &[("warn", false), ("refuse", true)])?,
        "reach" => config.reach = choice(value, &REACHES)?,
        "idle" => config.idle = duration(string(value, r#""12h""#)?)?,
        "scan_budget" => config.scan_budget = duration(string(value, r#""2s""#)?)?,
        "keep" => config.keep = duration_or_zero(string(value, r#""30d""#)?)?,
        "keep_size" => config.keep_size = size(string(value, r#""1GiB""#)?)?,
        "summary" => config.summary = value.as_bool().context("expected true or false")?,
        "scan" => config.scan = value.as_bool().context("expected true or false")?,
        "exempt" => config.exempt = globs(value, r#"["docs/**"]"#, config)?,
        "protect" => config.protect = globs(value, r#"["migrations/**"]"#, config)?,
        "title" => {
            let pattern = Regex::new(short_pattern(string(value, r"'^[A-Z]+-\d+'")?)?);
            config.title = Some(pattern.context("not a valid regular expression")?);
        }
        "commands" | "tools" => bail!("expected a table: put [{key}] on a line above its keys"),
        _ => bail!("unknown key; {}", suggestion(key, KEYS)),
    }
    Ok(())
}

fn set_commands(config: &mut Config, key: &str, value: &DeValue) -> Result<()> {
    ensure!(!KEYS.contains(&key), "this key belongs above [commands]");
    let writes = match key {
        "write" => true,
        "read" => false,
        _ => bail!("unknown key; {}", suggestion(key, &["write", "read"])),
    };
    let mut overrides = Vec::new();
    for line in strings(value, r#"["npm run format"]"#)? {
        let words = shell_words::split(&line)?;
        ensure!(!words.is_empty(), "a command is empty");
        overrides.push(Override { words, writes });
    }
    config.commands.retain(|known| known.writes != writes);
    config.commands.extend(overrides);
    Ok(())
}

fn set_tool(config: &mut Config, key: &str, value: &DeValue) -> Result<()> {
    ensure!(!KEYS.contains(&key), "this key belongs above [tools]");
    ensure!(
        key.starts_with("mcp_"),
        "expected the name of an MCP tool, such as mcp__notes__save"
    );
    let argument = string(value, r#""path""#)?;
    config.tools.insert(key.into(), argument.into());
    Ok(())
}

/// Parses a length of time that is not zero, such as `30m`.
pub fn duration(text: &str) -> Result<Duration> {
    let duration = duration_or_zero(text)?;
    ensure!(!duration.is_zero(), not_a_duration(text));
    Ok(duration)
}

fn duration_or_zero(text: &str) -> Result<Duration> {
    humantime::parse_duration(text)
        .ok()
        .with_context(|| not_a_duration(text))
}

fn not_a_duration(text: &str) -> String {
    format!("{text:?} is not a length of time, such as 30m, 12h or 2d")
}

fn size(text: &str) -> Result<u64> {
    let size = text.parse::<ByteSize>().ok();
    Ok(size
        .with_context(|| format!("{text:?} is not a size, such as 500MiB or 2GiB"))?
        .as_u64())
}

fn string<'v>(value: &'v DeValue, example: &str) -> Result<&'v str> {
    value
        .as_str()
        .with_context(|| format!("expected a string, such as {example}"))
}

fn strings(value: &DeValue, example: &str) -> Result<Vec<String>> {
    let strings = value.as_array().and_then(|items| {
        items
            .iter()
            .map(|item| item.get_ref().as_str().map(String::from))
            .collect()
    });
    strings.with_context(|| format!("expected a list of strings, such as {example}"))
}

fn globs(value: &DeValue, example: &str, config: &Config) -> Result<Globs> {
    let patterns = strings(value, example)?;
    for pattern in &patterns {
        short_pattern(pattern)?;
    }
    Globs::new(&patterns, config.paths)
}

fn short_pattern(pattern: &str) -> Result<&str> {
    ensure!(
        pattern.len() <= LONGEST_PATTERN,
        "a pattern is over the limit of {LONGEST_PATTERN} bytes"
    );
    Ok(pattern)
}

fn choice<T: Copy>(value: &DeValue, choices: &[(&str, T)]) -> Result<T> {
    let given = string(value, &format!("{:?}", choices[0].0))?;
    if let Some((_, chosen)) = choices.iter().find(|(name, _)| *name == given) {
        return Ok(*chosen);
    }
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    bail!("unknown value {given:?}; {}", suggestion(given, &names))
}

fn suggestion(given: &str, known: &[&str]) -> String {
    let given = given.to_lowercase();
    let scored = known
        .iter()
        .map(|name| (name, strsim::jaro_winkler(&given, name)));
    match scored.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        Some((nearest, likeness)) if likeness >= 0.8 => format!("did you mean `{nearest}`?"),
        _ => format!("expected one of {}", known.join(", ")),
    }
}
