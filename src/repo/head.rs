//! Where HEAD is, and how it got there.

use super::git::Git;
use crate::platform::{self, Stat};
use anyhow::Result;
use gix::ObjectId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::io::{Read, Seek, SeekFrom};

/// How the reflog's messages begin, for a commit that brings a change of its own.
const AUTHORING: [&str; 4] = ["commit", "cherry-pick", "revert", "am:"];

/// The state of a repository's HEAD at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// The commit at HEAD. `None` before the first commit, and with a reftable.
    pub head: Option<Commit>,
    /// What is being merged in, while conflicts are resolved.
    pub merging: Option<Commit>,
    /// The tree that git made of a merge or a rebase that has stopped, conflict markers and all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auto_merge: Option<Commit>,
    reflog_bytes: u64,
    /// The stamp of the reftable's list. With a reftable, all that can be known is whether any ref
    /// has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reftable_stamp: Option<u64>,
    /// A hash of what a sparse checkout leaves out, which differs once that is widened or narrowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<u64>,
}

/// A commit's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Commit(pub ObjectId);

impl Position {
    pub fn is_in_reftable(&self) -> bool {
        self.reftable_stamp.is_some()
    }
}

impl Commit {
    pub fn short(self) -> String {
        self.0.to_hex_with_len(10).to_string()
    }
}

impl From<Commit> for String {
    fn from(commit: Commit) -> Self {
        commit.0.to_string()
    }
}

impl TryFrom<String> for Commit {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> Result<Self> {
        Ok(Self(ObjectId::from_hex(hex.as_bytes())?))
    }
}

/// A local branch, and the commit at its tip.
pub struct LocalBranch {
    pub name: String,
    pub tip: Commit,
    /// When the tip was committed, in seconds since 1970.
    pub seconds: i64,
}

/// A move of HEAD from one commit to another.
pub struct HeadMove {
    pub from: Option<Commit>,
    pub to: Option<Commit>,
    pub kind: MoveKind,
}

/// What a move of HEAD means for the working files.
#[derive(Clone, Copy, PartialEq)]
pub enum MoveKind {
    /// A new commit was made.
    Authored,
    /// The clean files went along, as in a pull, a switch or a rebase.
    Checkout,
    /// The clean files may or may not have gone along, as in a reset.
    Unclear,
}

impl Git {
    pub fn position(&self) -> Position {
        let repository = self.repository();
        let head = repository.head_id().ok().map(|id| Commit(id.detach()));
        let merging = self.first_id_in("MERGE_HEAD");
        // A cherry-pick leaves one too, but what that brings is the call's own.
        let has_stopped = merging.is_some() || self.folders.own.join("rebase-merge").exists();
        let reflog = self.folders.own.join("logs/HEAD").metadata();
        Position {
            head,
            merging,
            auto_merge: has_stopped
                .then(|| self.first_id_in("AUTO_MERGE"))
                .flatten(),
            reflog_bytes: reflog.map_or(0, |file| file.len()),
            reftable_stamp: self.reftable_stamp(),
            left_out: self.left_out(),
        }
    }

    /// Returns the local branches that are not where HEAD is. With a reftable, it finds none.
    pub fn other_branches(&self) -> &[LocalBranch] {
        self.branches
            .get_or_init(|| self.read_other_branches().unwrap_or_default())
    }

    fn read_other_branches(&self) -> Result<Vec<LocalBranch>> {
        let repository = self.repository();
        let head = repository.head_id().ok();
        let mut branches = Vec::new();
        for branch in repository.references()?.local_branches()?.flatten() {
            if let Some(tip) = branch.try_id().filter(|tip| Some(*tip) != head) {
                branches.push(LocalBranch {
                    name: branch.name().shorten().to_string(),
                    tip: Commit(tip.detach()),
                    seconds: repository.find_commit(tip)?.time()?.seconds,
                });
            }
        }
        Ok(branches)
    }

    fn first_id_in(&self, file: &str) -> Option<Commit> {
        let text = platform::read_text(&self.folders.own.join(file)).ok()??;
        text.lines().next()?.to_owned().try_into().ok()
    }

    fn reftable_stamp(&self) -> Option<u64> {
        let tables = Stat::at(&self.folders.own.join("reftable/tables.list")).ok()??;
        Some(tables.stamp.0)
    }

    /// Returns the moves that took HEAD from one position to another. Where the reflog does not
    /// tell, one commit that is no older than `since` counts as made.
    pub fn moves(&self, from: &Position, to: &Position, since: Timestamp) -> Vec<HeadMove> {
        let logged = self
            .logged_moves(from.reflog_bytes, since)
            .unwrap_or_default();
        let mut reached = from.head;
        let mut moves = Vec::new();
        for mut head_move in logged {
            head_move.from = reached;
            reached = head_move.to;
            moves.push(head_move);
        }

        if reached != to.head {
            let is_new = to
                .head
                .is_some_and(|head| self.is_new_child(head, reached, since));
            moves.push(HeadMove {
                from: reached,
                to: to.head,
                kind: if is_new {
                    MoveKind::Authored
                } else {
                    MoveKind::Checkout
                },
            });
        }
        moves
    }

    fn logged_moves(&self, from_byte: u64, since: Timestamp) -> Result<Vec<HeadMove>> {
        let mut reflog = platform::open_to_read(&self.folders.own.join("logs/HEAD"))?;
        reflog.seek(SeekFrom::Start(from_byte))?;
        let mut lines = Vec::new();
        reflog.read_to_end(&mut lines)?;

        // A submodule that is filled again brings back the log of its earlier life.
        let may_be_old = from_byte == 0 && !self.mount.is_root();
        let mut moves = Vec::new();
        for line in gix::refs::file::log::iter::forward(&lines) {
            let line = line?;
            if may_be_old && line.signature.seconds() < since.as_second() {
                continue;
            }
            moves.push(HeadMove {
                from: logged_commit(line.previous_oid()),
                to: logged_commit(line.new_oid()),
                kind: kind_of(line.message),
            });
        }
        Ok(moves)
    }

    fn is_new_child(&self, commit: Commit, parent: Option<Commit>, since: Timestamp) -> bool {
        let repository = self.repository();
        let Ok(commit) = repository.find_commit(commit.0) else {
            return false;
        };
        let parents = commit.parent_ids().map(|id| Commit(id.detach()));
        let is_new = commit
            .time()
            .is_ok_and(|time| time.seconds >= since.as_second());
        is_new && parents.eq(parent)
    }
}

/// Returns the commit that an id in the reflog names. The null id names none.
fn logged_commit(id: ObjectId) -> Option<Commit> {
    (!id.is_null()).then_some(Commit(id))
}

fn kind_of(message: &[u8]) -> MoveKind {
    if message.starts_with(b"reset") || message.starts_with(b"commit (merge)") {
        MoveKind::Unclear
    } else if AUTHORING
        .iter()
        .any(|start| message.starts_with(start.as_bytes()))
    {
        MoveKind::Authored
    } else {
        MoveKind::Checkout
    }
}
