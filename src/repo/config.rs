//! `.workgate/config.toml`, over the user's own. A wrong key costs only itself.

use crate::classify::Override;
use crate::model::globs::Globs;
use crate::model::wording;
use crate::platform;
use anyhow::{Context, Result, anyhow, bail, ensure};
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;
use toml::de::{DeTable, DeValue};

#[derive(Debug)]
pub struct Config {
    pub only_warn: bool,
    pub reach: Reach,
    pub refuse_opaque: bool,
    pub idle: Duration,
    pub exempt: Globs,
    pub protect: Globs,
    pub title: Option<Regex>,
    pub commands: Vec<Override>,
    pub tools: BTreeMap<String, String>,
    pub scan: bool,
    pub scan_budget: Duration,
    /// What was dropped, each with its file and line.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Main,
    Subagents,
    Both,
}

const KEYS: &[&str] = &[
    "mode",
    "reach",
    "opaque",
    "idle",
    "exempt",
    "protect",
    "title",
    "scan",
    "scan_budget",
    "commands",
    "tools",
];

impl Config {
    pub fn load(root: &Path) -> Self {
        let mut config = Self {
            only_warn: false,
            reach: Reach::Main,
            refuse_opaque: false,
            idle: Duration::from_secs(12 * 3600),
            exempt: Globs::default(),
            protect: Globs::default(),
            title: None,
            commands: Vec::new(),
            tools: BTreeMap::new(),
            scan: true,
            scan_budget: Duration::from_secs(2),
            problems: Vec::new(),
        };
        for file in platform::user_config()
            .into_iter()
            .chain([root.join(".workgate/config.toml")])
        {
            match platform::read_text(&file) {
                Ok(Some(text)) => config.read(&file, &text),
                Ok(None) => {}
                Err(error) => config
                    .problems
                    .push(format!("{}: cannot be read: {error}", file.display())),
            }
        }
        config
    }

    /// For commands, where a mistake is an error.
    pub fn load_strictly(root: &Path) -> Result<Self> {
        let config = Self::load(root);
        ensure!(config.problems.is_empty(), "{}", config.problems.join("\n"));
        Ok(config)
    }

    fn read(&mut self, file: &Path, text: &str) {
        let place = |offset: usize| {
            format!(
                "{}:{}",
                file.display(),
                text[..text.floor_char_boundary(offset)]
                    .matches('\n')
                    .count()
                    + 1
            )
        };
        let table = match DeTable::parse(text) {
            Ok(table) => table.into_inner(),
            Err(error) => {
                let place = place(error.span().map_or(0, |span| span.start));
                return self.problems.push(format!(
                    "{place}: not valid TOML: {}",
                    wording::printable(error.message())
                ));
            }
        };
        for (key, value) in &table {
            let settings = match (key.get_ref().as_ref(), value.get_ref()) {
                (section @ ("commands" | "tools"), DeValue::Table(inner)) => inner
                    .iter()
                    .map(|(key, value)| (section, key, value))
                    .collect(),
                _ => vec![("", key, value)],
            };
            for (section, key, value) in settings {
                if let Err(error) = self.set(section, key.get_ref(), value.get_ref()) {
                    let problem = format!(
                        "{}: `{}`: {error:#}",
                        place(key.span().start),
                        key.get_ref()
                    );
                    self.problems.push(wording::printable(&problem));
                }
            }
        }
    }

    fn set(&mut self, section: &str, key: &str, value: &DeValue) -> Result<()> {
        match (section, key) {
            ("", "mode") => self.only_warn = choice(value, &[("enforce", false), ("warn", true)])?,
            ("", "opaque") => {
                self.refuse_opaque = choice(value, &[("pass", false), ("refuse", true)])?
            }
            ("", "reach") => {
                self.reach = choice(
                    value,
                    &[
                        ("main", Reach::Main),
                        ("subagents", Reach::Subagents),
                        ("both", Reach::Both),
                    ],
                )?;
            }
            ("", "idle") => self.idle = duration(string(value, "\"12h\"")?)?,
            ("", "scan_budget") => self.scan_budget = duration(string(value, "\"2s\"")?)?,
            ("", "scan") => self.scan = value.as_bool().context("expected true or false")?,
            ("", "exempt") => self.exempt = Globs::new(&strings(value, "[\"docs/**\"]")?)?,
            ("", "protect") => self.protect = Globs::new(&strings(value, "[\"migrations/**\"]")?)?,
            ("", "title") => {
                let pattern = Regex::new(string(value, r"'^[A-Z]+-\d+'")?);
                self.title = Some(pattern.context("not a valid regular expression")?);
            }
            ("", "commands" | "tools") => {
                bail!("expected a table: put [{key}] on a line above its keys")
            }
            ("commands", "write" | "read") => {
                let writes = key == "write";
                let lines = strings(value, "[\"npm run format\"]")?;
                let commands: Vec<Vec<String>> = lines
                    .iter()
                    .map(|line| shell_words::split(line))
                    .collect::<Result<_, _>>()?;
                ensure!(
                    commands.iter().all(|words| !words.is_empty()),
                    "a command is empty"
                );
                self.commands.retain(|known| known.writes != writes);
                self.commands
                    .extend(commands.into_iter().map(|words| Override { words, writes }));
            }
            ("commands" | "tools", _) if KEYS.contains(&key) => {
                bail!("this key belongs above [{section}]")
            }
            ("commands", _) => bail!("unknown key; {}", suggestion(key, &["write", "read"])),
            ("tools", _) => {
                ensure!(
                    key.starts_with("mcp_"),
                    "expected the name of an MCP tool, such as mcp__notes__save"
                );
                self.tools
                    .insert(key.into(), string(value, "\"path\"")?.into());
            }
            _ => bail!("unknown key; {}", suggestion(key, KEYS)),
        }
        Ok(())
    }
}

pub fn duration(text: &str) -> Result<Duration> {
    let parsed = humantime::parse_duration(text)
        .ok()
        .filter(|duration| !duration.is_zero());
    parsed.with_context(|| format!("{text:?} is not a length of time, such as 30m, 12h or 2d"))
}

fn string<'v>(value: &'v DeValue, example: &str) -> Result<&'v str> {
    value
        .as_str()
        .with_context(|| format!("expected a string, such as {example}"))
}

fn strings(value: &DeValue, example: &str) -> Result<Vec<String>> {
    let items = value.as_array().and_then(|items| {
        items
            .iter()
            .map(|item| item.get_ref().as_str().map(String::from))
            .collect()
    });
    items.with_context(|| format!("expected a list of strings, such as {example}"))
}

fn choice<T: Copy>(value: &DeValue, choices: &[(&str, T)]) -> Result<T> {
    let given = string(value, &format!("{:?}", choices[0].0))?;
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    let chosen = choices
        .iter()
        .find(|(name, _)| *name == given)
        .map(|(_, chosen)| *chosen);
    chosen.ok_or_else(|| anyhow!("unknown value {given:?}; {}", suggestion(given, &names)))
}

fn suggestion(given: &str, known: &[&str]) -> String {
    let likeness =
        |name: &&&str| (strsim::jaro_winkler(&given.to_lowercase(), name) * 100.0) as u32;
    match known
        .iter()
        .max_by_key(likeness)
        .filter(|name| likeness(name) >= 80)
    {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("expected one of {}", known.join(", ")),
    }
}
