//! What a run of workgate itself asks for.
//!
//! This reads only the commands that the gate has a view on, and unlike the real parser it copes
//! with words that are not known yet. A test in `cli/args.rs` holds the two together.

use crate::model::text::Text;
use crate::model::work::{Number, Request, Verb, WorkId, optional_phrase, phrase};

/// One run of workgate, as far as the gate cares.
#[derive(Debug, PartialEq)]
pub struct Invocation {
    pub intent: Intent,
    /// What `--project` and `--session` say, if it is known.
    pub project: Option<String>,
    pub session: Option<String>,
}

/// What a workgate command asks for.
#[derive(Debug, PartialEq)]
pub enum Intent {
    /// A work command, with its request, which is `None` if some of its words are not known.
    Work(Verb, Option<Request>),
    /// A command that is the person's alone, such as `off`, `prune` or `uninstall`.
    PersonsCommand(&'static str),
    /// `init`, whose files depend on the harnesses that it finds.
    SetUp,
    /// A command that reads the contents of some work, and changes nothing.
    Review,
    Undo(Chosen),
    /// `restore`, which may write any file.
    Restore(Restoring),
    Commit(Chosen),
}

/// The works that a review command is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Chosen {
    /// The works' numbers, of which there is at least one.
    pub numbers: Vec<Number>,
    pub with_uncertain: bool,
    pub is_forced: bool,
    pub is_last: bool,
    /// The operands after `--`, as they were typed.
    pub places: Vec<String>,
}

/// What `restore` is asked for, as it was typed.
#[derive(Debug, PartialEq)]
pub struct Restoring {
    pub before: Option<String>,
    pub at: Option<String>,
    pub paths: Vec<String>,
}

const VALUED_OPTIONS: [&str; 13] = [
    "-b",
    "--branch",
    "--onto",
    "--before",
    "--at",
    "--title",
    "--work",
    "--project",
    "--session",
    "--scope",
    "--for",
    "-m",
    "--message",
];

/// Reads workgate's arguments. Returns `None` for a command that the gate has no view on, for help,
/// and for a work command that would be rejected.
pub fn read(args: &[Text]) -> Option<Invocation> {
    let mut words = Words::split(args)?;
    let project = words.take_single("--project")?;
    let session = words.take_single("--session")?;
    if words.has("--help") || words.has("-h") || words.operands.is_empty() {
        return None;
    }

    let intent = match words.operands.remove(0).as_str() {
        "off" => Intent::PersonsCommand("off"),
        "review" => Intent::PersonsCommand("review"),
        "comment" => Intent::PersonsCommand("comment"),
        "prune" => Intent::PersonsCommand("prune"),
        "uninstall" if !words.has("--dry-run") => Intent::PersonsCommand("uninstall"),
        "init" if !words.has("--dry-run") => Intent::SetUp,
        "diff" | "blame" | "history" => Intent::Review,
        "undo" | "restore" | "commit" if words.has("--dry-run") => Intent::Review,
        "restore" => Intent::Restore(Restoring {
            before: words.take_all("--before").pop(),
            at: words.take_all("--at").pop(),
            paths: words.operands,
        }),
        // Where its paths lead takes the disk to say.
        "move" => Intent::Work(Verb::Move, None),
        "undo" => Intent::Undo(words.chosen()),
        "commit" => Intent::Commit(words.chosen()),
        name => {
            let verb = verb_named(name)?;
            let is_known = args.iter().all(Text::is_known);
            let request = if is_known {
                Some(words.into_request(verb)?)
            } else {
                None
            };
            Intent::Work(verb, request)
        }
    };

    Some(Invocation {
        intent,
        project: project.filter(|project| is_known(project)),
        session: session.filter(|session| is_known(session)),
    })
}

/// Says whether a word is text even if it starts with a dash. No option's name has a space, so
/// `note "- done"` is text.
pub fn looks_like_text(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or_default();
    name.contains(' ')
}

fn is_known(word: &str) -> bool {
    Text::from(word).is_known()
}

fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "-" && !looks_like_text(word)
}

fn verb_named(name: &str) -> Option<Verb> {
    Some(match name {
        "start" => Verb::Start,
        "resume" => Verb::Resume,
        "scope" => Verb::Scope,
        "note" => Verb::Note,
        "park" => Verb::Park,
        "end" => Verb::End,
        "retitle" => Verb::Retitle,
        _ => return None,
    })
}

#[derive(Default)]
struct Words {
    /// Each option with its value, which is empty for a flag.
    options: Vec<(String, String)>,
    operands: Vec<String>,
    /// How many of the operands came after `--`.
    after_dashes: usize,
}

impl Words {
    /// Splits arguments into options and operands. Returns `None` if an option lacks its value.
    fn split(args: &[Text]) -> Option<Self> {
        let mut words = Self::default();
        let mut args = args.iter().map(Text::marked);
        while let Some(arg) = args.next() {
            if arg == "--" {
                break;
            } else if !is_option(arg) {
                words.operands.push(arg.into());
            } else if VALUED_OPTIONS.contains(&arg) {
                let value = args.next().filter(|value| !is_option(value))?;
                words.options.push((arg.into(), value.into()));
            } else {
                let (name, value) = arg.split_once('=').unwrap_or((arg, ""));
                words.options.push((name.into(), value.into()));
            }
        }
        words.after_dashes = args.len();
        words.operands.extend(args.map(String::from));
        Some(words)
    }

    fn has(&self, option: &str) -> bool {
        self.options.iter().any(|(name, _)| name == option)
    }

    fn take_all(&mut self, option: &str) -> Vec<String> {
        let given = self.options.extract_if(.., |(name, _)| name == option);
        given.map(|(_, value)| value).collect()
    }

    /// Removes an option, and returns its last value, if it has one. The outer `None` is for an
    /// empty value.
    fn take_single(&mut self, option: &str) -> Option<Option<String>> {
        let mut values = self.take_all(option);
        let is_valid = values.iter().all(|value| !value.is_empty());
        is_valid.then(|| values.pop())
    }

    fn chosen(&self) -> Chosen {
        let (words, places) = self
            .operands
            .split_at(self.operands.len().saturating_sub(self.after_dashes));
        let numbers = words.iter().map(|word| {
            word.parse()
                .map_or(Number::Unknown, |id| Number::Given(WorkId(id)))
        });
        let numbers = match words {
            _ if self.has("--all") => vec![Number::Unknown],
            [] => vec![Number::Omitted],
            _ => numbers.collect(),
        };
        Chosen {
            numbers,
            with_uncertain: self.has("--uncertain"),
            is_forced: self.has("--force"),
            is_last: self.has("--last"),
            places: places.to_vec(),
        }
    }

    fn into_request(mut self, verb: Verb) -> Option<Request> {
        let scope = match verb {
            Verb::Start => self.take_all("--scope"),
            _ => Vec::new(),
        };
        let work = match (verb, &self.take_all("--work")[..]) {
            (_, []) => None,
            (Verb::End | Verb::Park | Verb::Note, [number]) => Some(WorkId(number.parse().ok()?)),
            _ => return None,
        };
        if !self.options.is_empty() {
            return None;
        }

        Some(match (verb, &self.operands[..]) {
            (Verb::Park, why) => Request::Park {
                why: optional_phrase(why),
                work,
            },
            (Verb::End, outcome) => Request::End {
                outcome: optional_phrase(outcome),
                work,
            },
            (_, []) => return None,
            (Verb::Start, title) => Request::Start {
                title: phrase(title),
                scope,
            },
            (Verb::Note, text) => Request::Note {
                text: phrase(text),
                work,
            },
            (Verb::Scope, globs) => Request::Scope {
                globs: globs.to_vec(),
            },
            (Verb::Resume, [number]) => Request::Resume {
                id: WorkId(number.parse().ok()?),
            },
            (Verb::Retitle, [number, title @ ..]) if !title.is_empty() => Request::Retitle {
                id: WorkId(number.parse().ok()?),
                title: phrase(title),
            },
            (Verb::Resume | Verb::Retitle | Verb::Move, _) => return None,
        })
    }
}
