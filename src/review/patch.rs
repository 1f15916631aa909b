//! Writing a diff in git's format, so that `git apply` takes it.

use super::contents::Blob;
use super::diff::{Diff, FileDiff};
use crate::model::path::ProjectPath;
use crate::model::version::{ContentId, Mode};
use crate::weave::diff::{Hunk, lines, similarity};
use anyhow::Result;
use gix::bstr::ByteSlice;
use gix::zlib::Compression;
use gix::zlib::stream::deflate;
use std::io::Write;
use std::ops::Range;

const CONTEXT_LINES: usize = 3;
const MOST_HEADING_BYTES: usize = 80;
const BINARY_LINE_BYTES: usize = 52;
const BASE_85: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// One line of a patch, without its newline.
pub struct PatchLine {
    pub kind: LineKind,
    pub text: Vec<u8>,
}

/// The part that a line plays in a patch.
#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    Header,
    /// A hunk's `@@` line.
    HunkHeader,
    Context,
    Removed,
    Added,
    /// A binary file's contents, which are nothing for a person to read.
    Encoded,
}

/// Returns the lines of a diff in git's format.
pub fn patch(diff: &Diff) -> Result<Vec<PatchLine>> {
    let lines = Vec::new();
    let mut writer = Writer { diff, lines };
    for file in &diff.files {
        writer.file(file)?;
    }
    Ok(writer.lines)
}

struct Writer<'d> {
    diff: &'d Diff,
    lines: Vec<PatchLine>,
}

impl Writer<'_> {
    fn push(&mut self, kind: LineKind, text: impl Into<Vec<u8>>) {
        let text = text.into();
        self.lines.push(PatchLine { kind, text });
    }

    fn header(&mut self, text: String) {
        self.push(LineKind::Header, text);
    }

    /// Returns a path as git writes it in a patch: from the repository's top, after `side`, and
    /// quoted if need be.
    fn name(&self, side: &str, path: &ProjectPath) -> String {
        let path = self.diff.prefix.join(path.as_bytes());
        let name = [side.as_bytes(), path.as_bytes()].concat();
        gix::quote::ansi_c::quote(name.as_bstr()).to_string()
    }

    fn begin(&mut self, from: &ProjectPath, to: &ProjectPath) {
        let (from, to) = (self.name("a/", from), self.name("b/", to));
        self.header(format!("diff --git {from} {to}"));
    }

    fn file(&mut self, file: &FileDiff) -> Result<()> {
        let are_links = [&file.before, &file.after]
            .map(|blob| blob.as_ref().map(|blob| blob.mode == Mode::Link));
        let from = file.moved_from.as_ref().unwrap_or(&file.path);
        if matches!(are_links, [Some(before), Some(after)] if before != after) {
            // Git has no other way to turn a file into a link, or back.
            let half = FileDiff {
                moved_from: None,
                ..file.clone()
            };
            self.file(&FileDiff {
                path: from.clone(),
                after: None,
                ..half.clone()
            })?;
            return self.file(&FileDiff {
                before: None,
                ..half
            });
        }

        self.begin(from, &file.path);
        self.modes_and_ids(file)?;
        let [before, after] = file.bytes();
        if before == after {
            return Ok(());
        }
        if !file.is_text() {
            self.header("GIT binary patch".into());
            self.binary(after)?;
            return self.binary(before);
        }

        for (sign, side, path, blob) in [
            ("---", "a/", from, &file.before),
            ("+++", "b/", &file.path, &file.after),
        ] {
            let name = blob
                .as_ref()
                .map_or("/dev/null".into(), |_| self.name(side, path));
            // Without it, `patch` would take a space for the name's end.
            let end = if name.contains(' ') { "\t" } else { "" };
            self.header(format!("{sign} {name}{end}"));
        }

        let (before, after) = (lines(before), lines(after));

        for hunks in file.hunks().chunk_by(are_near) {
            self.section(hunks, &before, &after);
        }
        Ok(())
    }

    fn modes_and_ids(&mut self, file: &FileDiff) -> Result<()> {
        let [old_mode, new_mode] =
            [&file.before, &file.after].map(|blob| blob.as_ref().map(|blob| blob.mode.octal()));
        let mut same_mode = String::new();
        match (old_mode, new_mode) {
            (Some(old), Some(new)) if old == new => same_mode = format!(" {old}"),
            (Some(old), Some(new)) => {
                self.header(format!("old mode {old}"));
                self.header(format!("new mode {new}"));
            }
            (Some(old), None) => self.header(format!("deleted file mode {old}")),
            (None, Some(new)) => self.header(format!("new file mode {new}")),
            (None, None) => {}
        }

        if let Some(from) = &file.moved_from {
            let [before, after] = file.bytes();
            let percent = if before == after {
                100
            } else {
                similarity(before, after).min(99)
            };
            self.header(format!("similarity index {percent}%"));
            self.header(format!("rename from {}", self.name("", from)));
            self.header(format!("rename to {}", self.name("", &file.path)));
        }

        // The ids are given in full, as git applies a binary patch only then.
        let old = id_of(file.before.as_ref(), self.diff.hash)?;
        let new = id_of(file.after.as_ref(), self.diff.hash)?;
        if old != new {
            self.header(format!("index {old}..{new}{same_mode}"));
        }
        Ok(())
    }

    /// Writes some hunks that share their context, under one `@@` line.
    fn section(&mut self, hunks: &[Hunk], before: &[&[u8]], after: &[&[u8]]) {
        let (first, last) = (&hunks[0], &hunks[hunks.len() - 1]);
        let above = first.before.start.min(CONTEXT_LINES);
        let below = (before.len() - last.before.end).min(CONTEXT_LINES);
        let old = first.before.start - above..last.before.end + below;
        let new = first.after.start - above..last.after.end + below;
        let place = format!("@@ -{} +{} @@", numbers(&old), numbers(&new));
        let heading = heading(&before[..old.start]);
        self.push(LineKind::HunkHeader, [place.as_bytes(), &heading].concat());

        let mut next = old.start;
        for hunk in hunks {
            self.text(LineKind::Context, b" ", &before[next..hunk.before.start]);
            self.text(LineKind::Removed, b"-", &before[hunk.before.clone()]);
            self.text(LineKind::Added, b"+", &after[hunk.after.clone()]);
            next = hunk.before.end;
        }
        self.text(LineKind::Context, b" ", &before[next..old.end]);
    }

    fn text(&mut self, kind: LineKind, sign: &[u8], lines: &[&[u8]]) {
        for line in lines {
            let whole = line.strip_suffix(b"\n");
            self.push(kind, [sign, whole.unwrap_or(line)].concat());
            if whole.is_none() {
                self.push(LineKind::Context, "\\ No newline at end of file");
            }
        }
    }

    fn binary(&mut self, contents: &[u8]) -> Result<()> {
        let mut deflated = deflate::Write::new(Vec::new(), Compression::DEFAULT);
        deflated.write_all(contents)?;
        deflated.flush()?;
        self.push(LineKind::Encoded, format!("literal {}", contents.len()));
        for chunk in deflated.into_inner().chunks(BINARY_LINE_BYTES) {
            self.push(LineKind::Encoded, base_85_line(chunk));
        }
        self.push(LineKind::Encoded, "");
        Ok(())
    }
}

/// Says whether two hunks are close enough to share their context.
fn are_near(one: &Hunk, next: &Hunk) -> bool {
    next.before.start - one.before.end <= 2 * CONTEXT_LINES
}

/// Returns the id of some contents, or the null id for a file that is not there.
fn id_of(blob: Option<&Blob>, hash: gix::hash::Kind) -> Result<ContentId> {
    blob.map_or(Ok(hash.null()), |blob| blob.id(hash))
}

/// Formats a range for an `@@` line. Lines count from 1, and an empty range is named for the line
/// before it.
fn numbers(lines: &Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => format!("{}", lines.start + 1),
        count => format!("{},{count}", lines.start + 1),
    }
}

/// Returns a space and the nearest line above that looks like the start of a definition, if there
/// is one.
fn heading(above: &[&[u8]]) -> Vec<u8> {
    let start = above
        .iter()
        .rfind(|line| line[0].is_ascii_alphabetic() || b"_$".contains(&line[0]));
    let Some(line) = start else {
        return Vec::new();
    };
    let line = String::from_utf8_lossy(line);
    let start = &line[..line.floor_char_boundary(MOST_HEADING_BYTES)];
    format!(" {}", start.trim_end()).into()
}

/// Encodes one line of a binary patch: a letter for the length, from `A` for 1 to `z` for 52, and
/// then five digits for each four bytes.
fn base_85_line(bytes: &[u8]) -> Vec<u8> {
    const FIRST_LETTER: usize = 10;
    let mut line = vec![BASE_85[FIRST_LETTER + bytes.len() - 1]];
    for group in bytes.chunks(4) {
        let mut padded = [0; 4];
        padded[..group.len()].copy_from_slice(group);
        let number = u32::from_be_bytes(padded);
        for place in (0..5).rev() {
            line.push(BASE_85[(number / 85_u32.pow(place) % 85) as usize]);
        }
    }
    line
}
