//! Keeping a flood of new files, such as an unignored `node_modules`, from crowding out the rest.
//!
//! New files are read in the order of their folders' weights, so the person's own come first.

use super::walk::{Candidate, Now};
use crate::model::path::ProjectPath;
use crate::repo::checkout::LARGEST_READ;
use crate::store::on_disk;
use std::collections::{BTreeMap, HashMap};

/// The weight of new files above which a folder is a flood. A small file weighs one.
const HEAVY: u64 = 1000;
/// The number of bytes for which a file weighs one more.
const BYTES_PER_WEIGHT: u64 = 64 << 10;

/// A folder with so many new files that they are read last, if at all.
pub struct Flood {
    pub folder: ProjectPath,
    pub files: Vec<Candidate>,
    /// The most that their copies would take.
    pub bytes: u64,
}

/// Sorts files that are new to git into the ordinary ones and the floods, each the lightest first.
pub fn sort(mut files: Vec<Candidate>) -> (Vec<Candidate>, Vec<Flood>) {
    let mut weights: HashMap<ProjectPath, u64> = HashMap::new();
    for file in &files {
        for folder in file.path.folders() {
            *weights.entry(folder).or_default() += weight_of(file);
        }
    }
    files.sort_by_cached_key(|file| {
        let mut key = vec![weight_of(file)];
        key.extend(file.path.folders().map(|folder| weights[&folder]));
        key.reverse();
        key
    });

    let folders = flooded_folders(&weights);
    let mut ordinary = Vec::new();
    let mut floods = BTreeMap::new();
    for file in files {
        let outermost = file
            .path
            .folders()
            .filter(|folder| folders.contains(folder))
            .last();
        let Some(folder) = outermost else {
            ordinary.push(file);
            continue;
        };
        let flood = floods
            .entry((weights[&folder], folder.clone()))
            .or_insert(Flood {
                folder,
                files: Vec::new(),
                bytes: 0,
            });
        flood.bytes += on_disk(bytes_to_read(&file));
        flood.files.push(file);
    }
    (ordinary, floods.into_values().collect())
}

/// Returns the folders that are heavy even without their heavy subfolders.
///
/// So of a new `web/` with its sources and a `node_modules/`, only the latter is a flood.
fn flooded_folders(weights: &HashMap<ProjectPath, u64>) -> Vec<ProjectPath> {
    let mut own = weights.clone();
    for (folder, weight) in weights.iter().filter(|(_, weight)| **weight > HEAVY) {
        if let Some(parent) = folder.parent().and_then(|parent| own.get_mut(&parent)) {
            *parent -= weight;
        }
    }
    own.retain(|folder, weight| *weight > HEAVY && !folder.is_root());
    own.into_keys().collect()
}

fn weight_of(file: &Candidate) -> u64 {
    1 + bytes_to_read(file) / BYTES_PER_WEIGHT
}

fn bytes_to_read(file: &Candidate) -> u64 {
    match file.now {
        Now::File(stat) if stat.size <= LARGEST_READ => stat.size,
        _ => 0,
    }
}
