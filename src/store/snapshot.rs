//! What each file of a checkout was when it was last scanned.
//!
//! One file is looked up in it without reading the rest, and an edit only appends to it. It is
//! marked before steps are added to the timeline, and learns of them afterwards. If a kill leaves
//! the mark, reading takes in the steps since the last that it knows.
//!
//! ```text
//! snapshot = MAGIC  count:u32  sorted_end:u32  offset:u32*  record* (by path)  record* (added)
//! record   = path_length:u32  body_length:u32  path  body
//! body     = stamp:u64  flags:u8  kind:u8  [touchers:u32]  [permissions:u16]  [content id]  [id of its own bytes]
//!          | a full scan, as JSON    (the path is empty)
//!          | the last step:u64       (the path is "/")
//!          | nothing: the mark       (the same)
//! ```

use super::disk::Disk;
use super::{Locked, StepId, Store};
use crate::model::digest;
use crate::model::disk_form::{DiskBytes, DiskForm};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode, Stamp, Version, WhyUnread};
use crate::platform::{self, MappedFile, Stat};
use crate::repo::head::Position;
use crate::repo::layout::CheckoutId;
use anyhow::{Context, Result};
use fnv::FnvHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::hash::Hasher;
use std::io::Write;
use std::ops::{Range, RangeInclusive};

const MAGIC: &[u8] = b"workgate snapshot 2\n";
const OFFSETS_START: usize = MAGIC.len() + 8;
/// The added records are sorted in once they pass one part in this many of the sorted ones, as
/// every scan reads all that was added.
const ADDED_SHARE: usize = 32;
const MOST_ADDED_BYTES: RangeInclusive<usize> = 4 << 10..=32 << 10;
/// A number of names that most folders do not exceed.
const USUAL_LISTING: usize = 28;

const LAST_STEP: &[u8] = b"/";
const ABSENT: u8 = 0;
const FIRST_MODE: u8 = 1;
const FIRST_UNREAD: u8 = 16;
const RACY: u8 = 1;
const LACKS_COPY: u8 = 2;
const HAS_PERMISSIONS: u8 = 4;
const HAS_TOUCHERS: u8 = 8;
/// What the high half of the flags is an index into. One past the end means `DiskBytes::Mixed`.
const DISK_BYTES: [DiskBytes; 4] = [
    DiskBytes::CheckedOut,
    DiskBytes::Same,
    DiskBytes::Crlf,
    DiskBytes::Filtered,
];

/// What one file was when it was last scanned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub version: Version,
    pub form: DiskForm,
    pub stamp: Stamp,
    /// It could have changed again without a new stamp, so the next scan reads it anyway.
    pub is_racy: bool,
    /// Its contents could not be copied, so the next scan tries again.
    pub lacks_copy: bool,
    pub touchers: Touchers,
}

/// The sessions that have touched a file, as far as it takes to spare a write a query for overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touchers(u32);

impl Touchers {
    pub const NOBODY: Self = Self(0);
    /// Several, or it is not known.
    pub const ANYBODY: Self = Self(1);

    pub fn only(session: &str) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(session.as_bytes());
        Self((hasher.finish() as u32).max(2))
    }

    pub fn may_be_others_than(self, session: &str) -> bool {
        self != Self::NOBODY && self != Self::only(session)
    }
}

impl Entry {
    /// Returns the entry for a file that was not there, or was not examined.
    pub fn of(version: Version) -> Self {
        let stamp = match version {
            Version::Unread(_, stamp) => stamp,
            _ => Stamp::default(),
        };
        Self {
            version,
            stamp,
            form: DiskForm::default(),
            is_racy: false,
            lacks_copy: false,
            touchers: Touchers::ANYBODY,
        }
    }

    /// Says whether a file is sure to be as the entry says, so that it need not be read.
    pub fn vouches_for(&self, file: &Stat) -> bool {
        self.stamp == file.stamp && !self.is_racy && !self.lacks_copy
    }
}

/// What a full scan found, besides its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FullScan {
    /// Where each repository's HEAD was, by the path of the repository's top.
    pub positions: Vec<(ProjectPath, Position)>,
    /// The nested repositories that are scanned although they are ignored, as a call has worked
    /// there.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub visited: BTreeSet<ProjectPath>,
}

impl FullScan {
    pub fn position(&self, mount: &ProjectPath) -> Option<&Position> {
        let (_, position) = self.positions.iter().find(|(top, _)| top == mount)?;
        Some(position)
    }
}

/// What each file of a checkout was when it was last scanned.
#[derive(Default)]
pub struct Snapshot {
    bytes: Option<MappedFile>,
    count: usize,
    sorted_end: usize,
    /// The entries that were appended, which override the sorted ones.
    added: BTreeMap<ProjectPath, Entry>,
    last_step: StepId,
    /// Its file lacks some of it: a kill left half a record, or the mark.
    is_incomplete: bool,
    /// The last full scan, if one has been made. Only then is a file with no entry known to be
    /// absent.
    pub full_scan: Option<FullScan>,
}

impl Snapshot {
    /// Reads a snapshot's file, or returns `None` if it cannot be understood. It is only a cache,
    /// so it then counts as empty.
    fn parse(bytes: MappedFile) -> Option<Self> {
        let numbers = bytes.strip_prefix(MAGIC)?;
        let mut snapshot = Self {
            count: number(numbers, 0)?,
            sorted_end: number(numbers, 4)?,
            ..Self::default()
        };

        let mut rest = bytes.get(snapshot.sorted_end..)?;
        while let Some((path, body, after)) = split_record(rest) {
            if path.is_empty() {
                snapshot.full_scan = Some(serde_json::from_slice(body).ok()?);
            } else if path == LAST_STEP {
                snapshot.is_incomplete = body.is_empty();
                if let Some(step) = body.first_chunk() {
                    snapshot.last_step = StepId(u64::from_le_bytes(*step));
                }
            } else {
                snapshot.added.insert(path.into(), decode(body)?);
            }
            rest = after;
        }

        snapshot.is_incomplete |= !rest.is_empty();
        let has_room_for_offsets = OFFSETS_START + 4 * snapshot.count <= snapshot.sorted_end;
        snapshot.bytes = Some(bytes);
        has_room_for_offsets.then_some(snapshot)
    }

    fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or_default()
    }

    /// Returns the path and the body of a sorted record.
    fn record(&self, index: usize) -> (&[u8], &[u8]) {
        let offset = number(self.bytes(), OFFSETS_START + 4 * index);
        let record = offset.and_then(|offset| split_record(self.bytes().get(offset..)?));
        record.map_or((b"", b""), |(path, body, _)| (path, body))
    }

    /// Returns the first index in `range` whose path is not `before`, by binary search.
    fn partition(&self, mut range: Range<usize>, before: impl Fn(&[u8]) -> bool) -> usize {
        while !range.is_empty() {
            let middle = range.start + range.len() / 2;
            if before(self.record(middle).0) {
                range.start = middle + 1;
            } else {
                range.end = middle;
            }
        }
        range.start
    }

    pub fn get(&self, path: &ProjectPath) -> Option<Entry> {
        if let Some(added) = self.added.get(path) {
            return Some(*added);
        }
        let index = self.partition(0..self.count, |other| other < path.as_bytes());
        let (found, body) = self.record(index);
        decode(body).filter(|_| index < self.count && found == path.as_bytes())
    }

    /// Returns what a file was. `None` if no scan would have seen it.
    pub fn version_of(&self, path: &ProjectPath) -> Option<Version> {
        if let Some(entry) = self.get(path) {
            return Some(entry.version);
        }
        self.full_scan.as_ref()?;
        let mut folders = path.folders().filter_map(|folder| self.get(&folder));
        let ignored = folders.find(|entry| entry.version.is_ignored());
        Some(ignored.map_or(Version::Absent, |entry| entry.version))
    }

    /// Returns what is right inside a folder, by name.
    pub fn listing(&self, folder: &ProjectPath) -> FnvHashMap<&[u8], ListingEntry> {
        let mut prefix = folder.as_bytes().to_vec();
        if !folder.is_root() {
            prefix.push(b'/');
        }
        let mut listing: FnvHashMap<&[u8], ListingEntry> = FnvHashMap::default();
        listing.reserve(USUAL_LISTING);

        let mut index = self.partition(0..self.count, |path| path < &prefix[..]);
        while index < self.count {
            let (path, body) = self.record(index);
            let Some(rest) = path.strip_prefix(&prefix[..]) else {
                break;
            };
            let name = first_name(rest);
            let listed = listing.entry(name).or_default();
            if name.len() == rest.len() {
                listed.entry = decode(body);
                index += 1;
            } else {
                listed.has_below = true;
                let subfolder = &path[..=prefix.len() + name.len()];
                index = self.partition(index + 1..self.count, |path| path.starts_with(subfolder));
            }
        }

        for (path, entry) in self.added.range(ProjectPath::from(&prefix[..])..) {
            let Some(rest) = path.as_bytes().strip_prefix(&prefix[..]) else {
                break;
            };
            let name = first_name(rest);
            let listed = listing.entry(name).or_default();
            if name.len() == rest.len() {
                listed.entry = Some(*entry);
            } else {
                listed.has_below = true;
            }
        }
        listing
    }

    /// Returns every entry, in the order of the paths.
    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Entry)> {
        let sorted = (0..self.count).map(|index| self.record(index));
        let sorted = sorted.filter_map(|(path, body)| Some((path, decode(body)?)));
        merged(sorted, &self.added)
    }
}

/// What a snapshot has for one name in a folder.
#[derive(Default)]
pub struct ListingEntry {
    pub entry: Option<Entry>,
    /// Whether there are entries below that name.
    pub has_below: bool,
}

impl ListingEntry {
    /// Returns the entry, unless it says that the file is absent.
    pub fn present(&self) -> Option<Entry> {
        self.entry.filter(|entry| entry.version != Version::Absent)
    }
}

fn first_name(path: &[u8]) -> &[u8] {
    path.split(|&byte| byte == b'/').next().unwrap_or(path)
}

/// Merges two sorted sets of entries. Of two for one path, the newer is kept.
fn merged<'a>(
    older: impl Iterator<Item = (&'a [u8], Entry)>,
    newer: &'a BTreeMap<ProjectPath, Entry>,
) -> impl Iterator<Item = (&'a [u8], Entry)> {
    let mut older = older.peekable();
    let mut newer = newer
        .iter()
        .map(|(path, new)| (path.as_bytes(), *new))
        .peekable();
    std::iter::from_fn(move || {
        let Some(&(next_new, _)) = newer.peek() else {
            return older.next();
        };
        older.next_if(|(path, _)| *path == next_new);
        older
            .next_if(|(path, _)| *path < next_new)
            .or_else(|| newer.next())
    })
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn push_number(bytes: &mut Vec<u8>, number: usize) {
    bytes.extend((number as u32).to_le_bytes());
}

/// Returns the first record's path and body, and what follows it.
fn split_record(bytes: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (path, rest) = bytes.get(8..)?.split_at_checked(number(bytes, 0)?)?;
    let (body, rest) = rest.split_at_checked(number(bytes, 4)?)?;
    Some((path, body, rest))
}

fn push_record(bytes: &mut Vec<u8>, path: &[u8], body: &[&[u8]]) {
    push_number(bytes, path.len());
    push_number(bytes, body.iter().map(|part| part.len()).sum());
    bytes.extend(path);
    bytes.extend(body.iter().copied().flatten());
}

fn decode(body: &[u8]) -> Option<Entry> {
    let (stamp, rest) = body.split_first_chunk()?;
    let (&[flags, kind], mut id) = rest.split_first_chunk()?;
    let mut touchers = Touchers::ANYBODY;
    let mut permissions = None;
    if flags & HAS_TOUCHERS != 0 {
        touchers = Touchers(u32::from_le_bytes(*id.split_off(..4)?.first_chunk()?));
    }
    if flags & HAS_PERMISSIONS != 0 {
        permissions = Some(u16::from_le_bytes(*id.split_off(..2)?.first_chunk()?));
    }
    let bytes = match DISK_BYTES.get(usize::from(flags >> 4)) {
        Some(bytes) => *bytes,
        None => DiskBytes::Mixed(ContentId::try_from(id.split_off(id.len() / 2..)?).ok()?),
    };

    let stamp = Stamp(u64::from_le_bytes(*stamp));
    let version = match kind {
        ABSENT => Version::Absent,
        FIRST_MODE..FIRST_UNREAD => {
            let mode = Mode::ALL.get(usize::from(kind - FIRST_MODE))?;
            Version::Blob(*mode, ContentId::try_from(id).ok()?)
        }
        FIRST_UNREAD.. => {
            let why = WhyUnread::ALL.get(usize::from(kind - FIRST_UNREAD))?;
            Version::Unread(*why, stamp)
        }
    };
    Some(Entry {
        version,
        stamp,
        form: DiskForm { permissions, bytes },
        is_racy: flags & RACY != 0,
        lacks_copy: flags & LACKS_COPY != 0,
        touchers,
    })
}

fn push_entry(bytes: &mut Vec<u8>, path: &[u8], entry: &Entry) {
    let (kind, id) = match &entry.version {
        Version::Absent => (ABSENT, &[][..]),
        Version::Blob(mode, id) => (FIRST_MODE + *mode as u8, id.as_bytes()),
        Version::Unread(why, _) => (FIRST_UNREAD + *why as u8, &[][..]),
    };
    let on_disk = DISK_BYTES
        .iter()
        .position(|bytes| *bytes == entry.form.bytes);
    let permissions = entry.form.permissions.map(u16::to_le_bytes);
    let flags = (on_disk.unwrap_or(DISK_BYTES.len()) as u8) << 4
        | (u8::from(entry.is_racy) * RACY)
        | (u8::from(entry.lacks_copy) * LACKS_COPY)
        | (u8::from(permissions.is_some()) * HAS_PERMISSIONS)
        | HAS_TOUCHERS;
    let own_copy = entry.form.own_copy();
    let body: [&[u8]; 6] = [
        &entry.stamp.0.to_le_bytes(),
        &[flags, kind][..],
        &entry.touchers.0.to_le_bytes(),
        permissions.as_ref().map_or(&[], |bits| bits),
        id,
        own_copy.as_ref().map_or(&[], |id| id.as_bytes()),
    ];
    push_record(bytes, path, &body);
}

fn push_full_scan(bytes: &mut Vec<u8>, full_scan: Option<&FullScan>) -> Result<()> {
    if let Some(full_scan) = full_scan {
        push_record(bytes, b"", &[&serde_json::to_vec(full_scan)?]);
    }
    Ok(())
}

/// Returns the bytes of a snapshot in which every entry is sorted in.
fn sorted_file<'a>(
    entries: impl Iterator<Item = (&'a [u8], Entry)>,
    full_scan: Option<&FullScan>,
) -> Result<Vec<u8>> {
    let (mut offsets, mut records) = (Vec::new(), Vec::new());
    for (path, entry) in entries {
        if entry.version != Version::Absent || full_scan.is_none() {
            offsets.push(records.len());
            push_entry(&mut records, path, &entry);
        }
    }

    let records_start = OFFSETS_START + 4 * offsets.len();
    let mut bytes = MAGIC.to_vec();
    push_number(&mut bytes, offsets.len());
    push_number(&mut bytes, records_start + records.len());
    for offset in offsets {
        push_number(&mut bytes, records_start + offset);
    }
    bytes.extend(records);
    push_full_scan(&mut bytes, full_scan)?;
    Ok(bytes)
}

fn push_last_step(bytes: &mut Vec<u8>, step: StepId) {
    push_record(bytes, LAST_STEP, &[&step.0.to_le_bytes()]);
}

pub fn snapshot_file(checkout: &CheckoutId) -> String {
    format!("snapshots/{}", digest(&[&checkout.0]))
}

impl Snapshot {
    pub(super) fn read(disk: &Disk, name: &str) -> Result<Self> {
        let Some(file) = disk.open_to_read(name)? else {
            return Ok(Self::default());
        };
        Ok(Self::parse(platform::map(&file)?).unwrap_or_default())
    }
}

/// What a snapshot is to learn.
#[derive(Default)]
pub struct SnapshotUpdate {
    pub entries: BTreeMap<ProjectPath, Entry>,
    pub full_scan: Option<FullScan>,
}

impl Store {
    pub fn snapshot(&self, checkout: &CheckoutId) -> Result<Snapshot> {
        let mut snapshot = Snapshot::read(&self.disk, &snapshot_file(checkout))?;
        if snapshot.is_incomplete {
            for (path, version) in self.versions_since(checkout, snapshot.last_step)? {
                snapshot.added.insert(path, Entry::of(version));
            }
        }
        Ok(snapshot)
    }

    /// Writes the whole snapshot afresh, with an update.
    pub(super) fn write_snapshot(
        &self,
        checkout: &CheckoutId,
        current: &Snapshot,
        update: &SnapshotUpdate,
        last_step: StepId,
    ) -> Result<()> {
        let full_scan = update.full_scan.as_ref().or(current.full_scan.as_ref());
        let mut bytes = sorted_file(merged(current.entries(), &update.entries), full_scan)?;
        push_last_step(&mut bytes, last_step);
        self.disk.replace(&snapshot_file(checkout), &bytes)
    }
}

impl Locked<'_> {
    /// Marks a snapshot before steps are added, in case a kill keeps it from learning of them.
    pub fn mark_snapshot(&self, checkout: &CheckoutId, current: &Snapshot) -> Result<()> {
        if current.bytes.is_none() || current.is_incomplete {
            return Ok(());
        }
        let mut mark = Vec::new();
        push_record(&mut mark, LAST_STEP, &[]);
        self.append_to_snapshot(checkout, &mark)
    }

    fn append_to_snapshot(&self, checkout: &CheckoutId, records: &[u8]) -> Result<()> {
        let name = snapshot_file(checkout);
        let mut file = self.disk.open(&name, File::options().append(true))?;
        file.write_all(records)
            .with_context(|| self.disk.cannot_write(&name))
    }

    /// Appends an update to a snapshot, or writes the whole afresh if too much has been appended.
    ///
    /// `current` must have been read under this lock. `last_step` is set if steps were added since.
    pub fn update_snapshot(
        &self,
        checkout: &CheckoutId,
        current: &Snapshot,
        update: &SnapshotUpdate,
        last_step: Option<StepId>,
    ) -> Result<()> {
        let mut more = Vec::new();
        for (path, entry) in &update.entries {
            push_entry(&mut more, path.as_bytes(), entry);
        }
        if update.full_scan != current.full_scan {
            push_full_scan(&mut more, update.full_scan.as_ref())?;
        }
        if let Some(step) = last_step {
            push_last_step(&mut more, step);
        }
        if more.is_empty() && !current.is_incomplete {
            return Ok(());
        }

        platform::failure_point("snapshot")?;
        let added_bytes = current.bytes().len() - current.sorted_end + more.len();
        let room = (current.sorted_end / ADDED_SHARE)
            .clamp(*MOST_ADDED_BYTES.start(), *MOST_ADDED_BYTES.end());
        if current.bytes.is_some() && !current.is_incomplete && added_bytes < room {
            return self.append_to_snapshot(checkout, &more);
        }

        let last_step = match last_step {
            Some(step) => step,
            None if current.bytes.is_some() && !current.is_incomplete => current.last_step,
            None => self.last_step()?,
        };
        self.write_snapshot(checkout, current, update, last_step)
    }
}
