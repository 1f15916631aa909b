//! The screen's way to the record: reading it afresh, and running commands on it.

use super::fingerprint::Fingerprint;
use super::item::{Item, ItemId};
use super::theme::NOTABLE;
use crate::git_process::log::ProcessLog;
use crate::hook;
use crate::model::call::MANUAL_SESSION;
use crate::observe::Observer;
use crate::platform;
use crate::policy::config::Config;
use crate::repo::config;
use crate::repo::project::Project;
use crate::repo::resolve::resolve;
use crate::review::{Journal, ShownStep, seen};
use crate::store::{StepFilter, StepId, Store};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The project whose record the screen reads, and in which it runs commands.
pub struct Backend {
    pub project: Project,
    config: Config,
    /// The checkout, as the person would type it. A refusal repeats it in its remedy.
    pub folder: PathBuf,
}

/// Whether to scan the whole checkout first. Agents' changes are on record without that, and a scan
/// that came unasked, in the middle of a pull, could misfile it.
#[derive(Clone, Copy, PartialEq)]
pub enum Reload {
    WithScan,
    WithoutScan,
}

/// What a view shows, as it was read from the record at one time.
pub struct ViewData {
    pub items: Vec<Item>,
    /// The latest step that the items can include.
    pub step: StepId,
    pub warnings: Vec<String>,
    pub fingerprint: Fingerprint,
}

/// Whether a command succeeded, and what it printed.
pub struct CommandOutput {
    pub succeeded: bool,
    pub out: String,
    pub err: String,
}

impl CommandOutput {
    /// Returns all that the command printed.
    pub fn text(&self) -> String {
        let warnings = self
            .err
            .lines()
            .map(|line| line.strip_prefix("workgate: ").unwrap_or(line));
        Vec::from_iter(self.out.lines().chain(warnings)).join("\n")
    }
}

impl Backend {
    pub fn new(project: Project) -> Result<Self> {
        Store::of(&project).move_in()?;
        let is_here = resolve(&platform::working_folder()) == project.checkout;
        Ok(Self {
            folder: if is_here {
                ".".into()
            } else {
                project.checkout.clone()
            },
            config: config::load_strictly(&project.root)?,
            project,
        })
    }

    /// Opens the journal for just one job, so that nothing stays open between keys.
    pub fn with_journal<T>(&self, job: impl FnOnce(&Journal) -> Result<T>) -> Result<T> {
        job(
            &Journal::open(&Store::of(&self.project), &self.project, &self.config)
                .with_log(&ProcessLog),
        )
    }

    /// Reads the uncommitted changes, or with a count, that many of the latest steps.
    pub fn read(&self, steps: Option<usize>, reload: Reload) -> Result<ViewData> {
        self.with_journal(|journal| {
            let (store, config) = (journal.store, journal.config);
            let mut warnings = Vec::new();
            if reload == Reload::WithScan {
                hook::settle_by_transcripts(&Observer { store, config }).ok();
                warnings.extend(
                    hook::notices_of(journal.catch_up()?, store, config)
                        .iter()
                        .map(|notice| notice.text()),
                );
            }

            // These come first, so that what changes during the reading is not missed.
            let step = store.last_step()?;
            let mut fingerprint = Fingerprint::of(&self.project)?;
            let items = match steps {
                Some(count) => timeline(journal, count)?,
                None => changes(journal)?,
            };
            fingerprint.add_files(items.iter().flat_map(Item::files).map(|file| &file.path));
            warnings.extend(store.take_damage());
            Ok(ViewData {
                items,
                step,
                warnings,
                fingerprint,
            })
        })
    }

    /// Reads a step's files, unless that has been done.
    pub fn fill(&self, item: &mut Item) -> Result<()> {
        if let (ItemId::Step(step), None) = (item.id, &item.files) {
            let (files, left_out) = self.with_journal(|journal| journal.hunks_of_step(step))?;
            item.heading
                .extend(left_out.into_iter().map(|line| (NOTABLE, line)));
            item.files = Some(files);
        }
        Ok(())
    }

    /// Stores which lines of the items the person has seen.
    pub fn save_seen(&self, items: &[Item]) -> Result<()> {
        let seen = seen::remember(items.iter().flat_map(Item::files));
        Store::of(&self.project)
            .lock()?
            .save_seen(&self.project.id_of(&self.project.checkout), &seen)
    }

    /// Runs a workgate command as the person, in the checkout's root.
    pub fn run(&self, words: &[OsString]) -> Result<CommandOutput> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(["--session", MANUAL_SESSION, "--project"])
            .arg(&self.folder)
            .args(words);
        let output = command
            .current_dir(&self.project.checkout)
            .stdin(Stdio::null())
            .output()
            .context("cannot run workgate")?;
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).trim_end().to_owned());
        Ok(CommandOutput {
            succeeded: output.status.success(),
            out,
            err,
        })
    }
}

/// Returns an item for each owner of uncommitted changes, with the seen lines marked.
fn changes(journal: &Journal) -> Result<Vec<Item>> {
    let mut changesets = journal.changesets()?;
    let comments = journal.store.all_comments()?;
    let seen = journal
        .store
        .seen(&journal.project.id_of(&journal.project.checkout))?;
    seen::recall(
        &seen,
        changesets
            .iter_mut()
            .flat_map(|changeset| &mut changeset.files),
    );
    changesets
        .into_iter()
        .map(|changeset| Item::of_changes(journal, changeset, &comments))
        .collect()
}

/// Returns an item for each of the latest steps, newest first.
fn timeline(journal: &Journal, count: usize) -> Result<Vec<Item>> {
    let steps = journal.history(&StepFilter {
        count: Some(count),
        ..StepFilter::default()
    })?;
    let mut items = Vec::new();
    for step in steps.into_iter().rev().map(ShownStep::new) {
        let life = step.work.map(|id| journal.life(id)).transpose()?;
        items.push(Item::of_step(
            &step,
            &life.map(|life| life.title).unwrap_or_default(),
        ));
    }
    Ok(items)
}
