//! Moving in the state from an earlier place or format.
//!
//! An import only adds: the lines that a log lacks, and the files that are not there. So it can be
//! killed and run again, and a source that comes back overwrites nothing. A work whose number is
//! taken gets a new one, which is noted first, under a digest of its first line.

use super::disk::Disk;
use super::record::{self, Heading, is_log, line_of};
use super::switch::{HISTORY, OFF};
use super::work::{INDEX, life_log};
use super::{Locked, Switch, format1, lock, touches};
use crate::model::digest;
use crate::model::work::WorkId;
use crate::platform::{self, Stat};
use crate::repo::git::Git;
use crate::repo::project::Project;
use anyhow::{Result, bail};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

const IMPORTED: &str = "imported.jsonl";
/// Format 2's folders that hold no journal. They are moved as they are.
const WORKING_FOLDERS: [&str; 5] = ["contents", "snapshots", "calls", "held", "told"];
/// What `.workgate/state/` holds besides format 1.
const NOT_FORMAT_1: [&str; 2] = ["2", ".gitignore"];

pub struct Source {
    pub folder: PathBuf,
    is_format_1: bool,
}

/// What a file gains.
pub struct Addition {
    pub bytes: Vec<u8>,
    pub modified: Timestamp,
}

/// A source's journal in today's format, by file name.
pub type Files = BTreeMap<String, Addition>;

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Note {
    Numbered {
        origin: String,
        id: WorkId,
    },
    /// A source that could not be removed, as it was when all that may come from it had.
    Finished {
        fingerprint: String,
    },
}

impl Source {
    pub fn all_for(project: &Project) -> Vec<Self> {
        let source = |is_format_1| {
            move |folder| Self {
                folder,
                is_format_1,
            }
        };
        let former = project
            .former_state_folders()
            .into_iter()
            .map(source(false));
        let format_1 = project.format_1_folders().into_iter().map(source(true));
        former.chain(format_1).filter(Self::is_there).collect()
    }

    /// A link would lead to someone else's files.
    fn is_there(&self) -> bool {
        let Ok(entries) = self.folder.read_dir() else {
            return false;
        };
        let mut in_tree = self.folder.ancestors().take(3);
        let is_linked =
            in_tree.any(|it| it.to_string_lossy().contains(".workgate") && it.is_symlink());
        let names: Vec<_> = entries.flatten().map(|it| it.file_name()).collect();
        let has_own = names.iter().any(|it| self.is_own(&it.to_string_lossy()));
        // A move that was cut short may have left only the folder, which is still to be removed.
        let holds_format_2 = names.iter().any(|name| name == "2");
        !is_linked && (has_own || !holds_format_2)
    }

    fn is_own(&self, name: &str) -> bool {
        !self.is_format_1 || !NOT_FORMAT_1.contains(&name)
    }

    /// Its regular files, by their names from its folder.
    fn names(&self) -> Vec<String> {
        let (mut names, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for entry in self
                .folder
                .join(&folder)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
            {
                let name = format!("{folder}{}", entry.file_name().to_string_lossy());
                match entry.file_type() {
                    _ if !self.is_own(&name) => {}
                    Ok(kind) if kind.is_dir() => folders.push(name + "/"),
                    Ok(kind) if kind.is_file() => names.push(name),
                    _ => {}
                }
            }
        }
        names.sort_unstable();
        names
    }

    fn fingerprint(&self) -> String {
        let mut parts = vec![self.folder.to_string_lossy().into_owned()];
        for name in self.names() {
            let stat = Stat::at(&self.folder.join(&name)).ok().flatten();
            parts.push(format!("{name} {:?}", stat.map(|stat| stat.stamp)));
        }
        digest(&parts.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// What git tracks came with a clone, and is a stranger's.
    fn untracked_names(&self) -> Result<Vec<String>> {
        let mut names = self.names();
        if let Some(git) = Git::open(&self.folder, &Default::default())? {
            git.index()?;
            names.retain(|name| git.tracks(&name.as_str().into()).is_ok_and(|is| !is));
        }
        Ok(names)
    }

    fn is_working_file(&self, name: &str) -> bool {
        let top = name.split('/').next().unwrap_or_default();
        if self.is_format_1 {
            format1::is_scratch(top)
        } else {
            ["lock", super::lock::COMMIT_LOCK].contains(&top) || WORKING_FOLDERS.contains(&top)
        }
    }

    /// A file that cannot be read is taken out of `names`, and so stays where it is.
    fn journal(&self, names: &mut Vec<String>, disk: &Disk) -> Result<Files> {
        let source = Disk::new(self.folder.clone());
        let mut files = Files::new();
        names.retain(|name| {
            if self.is_working_file(name) {
                return true;
            }
            match source.read(name) {
                Ok(bytes) => {
                    let bytes = bytes.unwrap_or_default();
                    let modified = source.modified(name).unwrap_or_else(Timestamp::now);
                    files.insert(name.clone(), Addition { bytes, modified });
                    true
                }
                Err(fault) => {
                    let report = format!(
                        "{fault:#}, so it was not moved to {}",
                        disk.folder.display()
                    );
                    disk.report_damage(source.path(name), report);
                    false
                }
            }
        });
        let newest_known = if self.is_format_1 { 1 } else { record::VERSION };
        for (name, file) in &files {
            let headings = record::lines(&file.bytes).flat_map(serde_json::from_slice::<Heading>);
            if let Some(newer) = headings.map(|it| it.version).find(|it| *it > newest_known) {
                bail!(record::from_newer(&source.path(name), newer));
            }
        }
        Ok(if self.is_format_1 {
            format1::convert(files)
        } else {
            files
        })
    }

    /// The logs go first. What they list depends on the gate files, should this be cut short.
    fn remove(&self, mut names: Vec<String>) {
        names.sort_by_key(|name| !is_log(name));
        for name in names {
            fs::remove_file(self.folder.join(name)).ok();
        }
        self.remove_empty(&self.folder);
        let mut folders = self.folder.ancestors().take(2);
        if let Some(in_tree) = folders.find(|folder| folder.ends_with(".workgate/state")) {
            remove_from_tree(in_tree);
        }
    }

    fn remove_empty(&self, folder: &Path) {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let is_own = self.is_own(&entry.file_name().to_string_lossy());
            if is_own && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                self.remove_empty(&entry.path());
            }
        }
        fs::remove_dir(folder).ok();
    }
}

/// `.workgate/` goes too if that leaves it empty, unless it is what marks the project.
fn remove_from_tree(state: &Path) {
    let entries = state.read_dir().into_iter().flatten().flatten();
    let names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    let is_untracked = |git: Git| git.tracks(&".gitignore".into()).is_ok_and(|is| !is);
    let git = Git::open(state, &Default::default()).ok().flatten();
    if names == [".gitignore"] && git.is_some_and(is_untracked) {
        fs::remove_file(state.join(".gitignore")).ok();
    }
    fs::remove_dir(state).ok();
    let own = state.with_file_name("");
    if own.with_file_name(".git").exists() {
        fs::remove_dir(own).ok();
    }
}

/// Works out what sources add to a store, one after another.
struct Importer<'a> {
    disk: &'a Disk,
    numbers: HashMap<String, WorkId>,
    finished: HashSet<String>,
    additions: Files,
}

impl<'a> Importer<'a> {
    fn new(disk: &'a Disk) -> Result<Self> {
        let (mut numbers, mut finished) = (HashMap::new(), HashSet::new());
        let notes = disk.read(IMPORTED)?.unwrap_or_default();
        for note in record::lines(&notes).flat_map(serde_json::from_slice) {
            match note {
                Note::Numbered { origin, id } => numbers.extend([(origin, id)]),
                Note::Finished { fingerprint } => finished.extend([fingerprint]),
            }
        }
        Ok(Self {
            disk,
            numbers,
            finished,
            additions: Files::new(),
        })
    }

    /// Returns the names of the files that it took.
    fn take(&mut self, source: &Source) -> Result<Vec<String>> {
        if !self.finished.is_empty() && self.finished.contains(&source.fingerprint()) {
            return Ok(Vec::new());
        }
        let mut names = source.untracked_names()?;
        let mut files = source.journal(&mut names, self.disk)?;
        if self.has_later_switch(&files)? {
            files.remove(OFF);
        }
        let numbers = self.number(&files)?;
        for (name, file) in files {
            let (name, file) = renumbered(name, file, &numbers);
            self.add(name, file)?;
        }
        Ok(names)
    }

    fn current(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let mut bytes = self.disk.read(name)?;
        if let Some(added) = self.additions.get(name) {
            bytes.get_or_insert_default().extend(&added.bytes);
        }
        Ok(bytes)
    }

    fn add(&mut self, name: String, mut file: Addition) -> Result<()> {
        if let Some(current) = self.current(&name)? {
            if !is_log(&name) {
                return Ok(());
            }
            let has: HashSet<&[u8]> = record::lines(&current).collect();
            let lacking = record::lines(&file.bytes).filter(|line| !has.contains(line));
            let lacking: Vec<u8> = lacking.flat_map(|line| [line, b"\n"].concat()).collect();
            if lacking.is_empty() {
                return Ok(());
            }
            // What is there may end in a line that a kill cut short.
            file.bytes = [b"\n", &lacking[..]].concat();
        }
        match self.additions.get_mut(&name) {
            Some(added) => added.bytes.extend(file.bytes),
            None => self.additions.extend([(name, file)]),
        }
        Ok(())
    }

    /// The person has switched the gate since the source's `off`.
    fn has_later_switch(&self, files: &Files) -> Result<bool> {
        let latest = |bytes: &[u8]| {
            let switches = record::lines(bytes).flat_map(serde_json::from_slice::<Switch>);
            switches.map(|switch| switch.at).max()
        };
        let off = files.get(OFF).and_then(|file| latest(&file.bytes));
        Ok(latest(&self.current(HISTORY)?.unwrap_or_default()) > off)
    }

    /// The number that each of the source's works has in the store.
    fn number(&mut self, files: &Files) -> Result<HashMap<WorkId, WorkId>> {
        let mut works = BTreeMap::new();
        for (name, file) in files {
            if let Some(("work", id)) = work_file(name) {
                let first_line = record::lines(&file.bytes).next().unwrap_or_default();
                let first_line = String::from_utf8_lossy(first_line);
                works.insert(id, digest(&[&id.to_string(), &first_line]));
            }
        }
        let mut taken: HashSet<WorkId> = self.numbers.values().copied().collect();
        let mut spare = works
            .keys()
            .next_back()
            .map_or(WorkId::FIRST, |id| id.next());
        let mut numbers = HashMap::new();
        for (old_id, origin) in works {
            if let Some(&id) = self.numbers.get(&origin) {
                numbers.insert(old_id, id);
                continue;
            }
            let mut id = old_id;
            while taken.contains(&id) || self.disk.modified(&life_log(id)).is_some() {
                (id, spare) = (spare, spare.next());
            }
            taken.insert(id);
            numbers.insert(old_id, id);
            self.numbers.insert(origin.clone(), id);
            self.note(&Note::Numbered { origin, id })?;
        }
        Ok(numbers)
    }

    fn note(&mut self, note: &Note) -> Result<()> {
        let notes = self.additions.entry(IMPORTED.into()).or_insert(Addition {
            bytes: Vec::new(),
            modified: Timestamp::now(),
        });
        notes.bytes.extend(line_of(note)?);
        Ok(())
    }
}

/// The folder and the number, for a work's log of events or of changes.
fn work_file(name: &str) -> Option<(&str, WorkId)> {
    let (folder, number) = name.strip_suffix(".jsonl")?.split_once('/')?;
    let id = WorkId(number.parse().ok()?);
    matches!(folder, "work" | "changes").then_some((folder, id))
}

fn renumbered(
    name: String,
    mut file: Addition,
    numbers: &HashMap<WorkId, WorkId>,
) -> (String, Addition) {
    if let Some((folder, id)) = work_file(&name) {
        let id = numbers.get(&id).unwrap_or(&id);
        return (format!("{folder}/{id}.jsonl"), file);
    }
    if (name == INDEX || name.starts_with("sessions/"))
        && let Ok(mut json) = serde_json::from_slice(&file.bytes)
    {
        renumber_within(&mut json, numbers);
        file.bytes = format!("{json}\n").into();
    }
    if touches::is_file(&name) {
        file.bytes = touches::renumbered(&file.bytes, numbers);
    }
    (name, file)
}

/// A session's id is a string, so every `id` that is a number is a work's.
fn renumber_within(json: &mut Value, numbers: &HashMap<WorkId, WorkId>) {
    if let Some(id) = json["id"].as_u64().and_then(|id| numbers.get(&WorkId(id))) {
        json["id"] = id.0.into();
    }
    let inner: Vec<&mut Value> = match json {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    for value in inner {
        renumber_within(value, numbers);
    }
}

/// What importing would add, for reading the sources where they are.
pub fn preview(disk: &Disk, sources: &[Source]) -> Result<Files> {
    if sources.is_empty() {
        return Ok(Files::new());
    }
    let mut importer = Importer::new(disk)?;
    for source in sources {
        importer.take(source)?;
    }
    Ok(importer.additions)
}

impl Locked<'_> {
    pub(super) fn import(&self) -> Result<()> {
        for source in self.sources.borrow().iter().filter(|it| it.is_there()) {
            self.import_from(source)?;
        }
        self.sources.take();
        self.additions.take();
        Ok(())
    }

    fn import_from(&self, source: &Source) -> Result<()> {
        // An older workgate may be at work there. If that lock cannot be had, it is not ours.
        let old_disk = Disk::new(source.folder.clone());
        let has_lock = old_disk.modified("lock").is_some();
        let _old_lock = has_lock.then(|| lock::acquire(&old_disk, &self.patience));

        let mut importer = Importer::new(&self.disk)?;
        let names = importer.take(source)?;
        if let Some(notes) = importer.additions.remove(IMPORTED) {
            self.disk.append(IMPORTED, &notes.bytes)?;
        }
        // The gate files go last, as work is open only while one holds it.
        let (logs, others): (Files, Files) =
            importer.additions.into_iter().partition(|it| is_log(&it.0));
        for (name, file) in logs.iter().chain(&others) {
            if self.disk.modified(name).is_some() {
                self.disk.append(name, &file.bytes)?;
            } else {
                self.disk.replace(name, &file.bytes)?;
                self.disk.set_modified(name, file.modified)?;
            }
        }
        for name in &names {
            if !source.is_format_1 && name != "lock" && source.is_working_file(name) {
                platform::move_if_absent(&source.folder.join(name), &self.disk.prepare(name)?)?;
            }
        }

        source.remove(names);
        let fingerprint = source.fingerprint();
        if source.is_there() && !importer.finished.contains(&fingerprint) {
            self.append(IMPORTED, &Note::Finished { fingerprint })?;
        }
        Ok(())
    }
}
