//! One copy of a file's contents, as it is stored.
//!
//! It is a zstd frame. Most were compressed against another copy, their *base*, and then begin with
//! a skippable frame that holds the base's id. So `zstd -d`, with `--patch-from`, reads any of them.

use crate::model::version::ContentId;
use anyhow::{Context, Result, anyhow, ensure};
use zstd::zstd_safe::{self, CParameter, DCtx};

const SKIPPABLE_FRAME: [u8; 4] = 0x184D_2A50_u32.to_le_bytes();
/// Enough for that frame, with the longest kind of id.
pub const HEADER_BYTES: u64 = 8 + 32;
const LEVEL: i32 = 1;
/// At that level, zstd finds no matches further back than this unless it is told to.
const SMALL: usize = 64 << 10;
/// For a small file, clearing a table of the usual size would take longer than compressing it.
const SMALL_TABLE: u32 = 11;
/// A damaged copy could claim any size.
const LARGEST: u64 = 256 << 20;

/// Returns the base of a copy, given at least its header, and the rest of it.
pub fn split(copy: &[u8]) -> (Option<ContentId>, &[u8]) {
    let with_base = || {
        let (length, rest) = copy.strip_prefix(&SKIPPABLE_FRAME)?.split_first_chunk()?;
        let (id, frame) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some((Some(ContentId::try_from(id).ok()?), frame))
    };
    with_base().unwrap_or((None, copy))
}

pub fn compress(contents: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    if contents.len() < SMALL {
        compressor.set_parameter(CParameter::HashLog(SMALL_TABLE))?;
    }
    Ok(compressor.compress(contents)?)
}

pub fn compress_against(contents: &[u8], base_id: ContentId, base: &[u8]) -> Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(LEVEL)?;
    if base.len() > SMALL {
        let window = (base.len() + contents.len()).next_power_of_two();
        compressor.set_parameter(CParameter::WindowLog(window.ilog2()))?;
        compressor.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
    }
    let frame = compressor.compress_with_prefix(contents, base)?;
    let id = base_id.as_bytes();
    Ok([
        &SKIPPABLE_FRAME,
        &(id.len() as u32).to_le_bytes(),
        id,
        &frame,
    ]
    .concat())
}

/// `base` is empty for a copy that has none.
pub fn decompress(copy: &[u8], base: &[u8]) -> Result<Vec<u8>> {
    let (_, frame) = split(copy);
    let size = zstd_safe::get_frame_content_size(frame).ok().flatten();
    let size = size.context("it is no zstd frame")?;
    ensure!(size <= LARGEST, "it is too large");

    let mut contents = Vec::with_capacity(size as usize);
    let mut context = DCtx::create();
    let done = context
        .ref_prefix(base)
        .and_then(|_| context.decompress(&mut contents, frame));
    done.map_err(|code| anyhow!(zstd_safe::get_error_name(code)))?;
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_edit_takes_little_room_at_any_size() {
        let id = ContentId::empty_blob(gix::hash::Kind::Sha256);
        for size in [5 << 10, 60 << 10, 200 << 10, 4 << 20] {
            let mut base = vec![0; size];
            fastrand::Rng::with_seed(1).fill(&mut base);
            let mut contents = base.clone();
            contents.splice(size / 3..size / 3, *b"one more line\n");

            let copy = compress_against(&contents, id, &base).unwrap();
            assert!(copy.len() < 1000, "{} bytes for {size}", copy.len());
            assert_eq!(split(&copy[..HEADER_BYTES as usize]).0, Some(id));
            assert!(decompress(&copy, &base).unwrap() == contents);
        }
    }
}
