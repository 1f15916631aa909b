//! One copy of a file's contents, as it is stored.
//!
//! It is a zstd frame. Most were compressed against another copy, their *base*, and then begin with
//! a skippable frame that holds the base's id. So `zstd -d`, with `--patch-from`, reads any of
//! them.

use crate::model::version::ContentId;
use anyhow::{Context, Result, anyhow, ensure};
use zstd::zstd_safe::{self, CParameter, DCtx};

const SKIPPABLE_FRAME: [u8; 4] = 0x184D_2A50_u32.to_le_bytes();
/// The most that the skippable frame takes, which is with the longest kind of id.
pub const HEADER_BYTES: u64 = 8 + 32;
const LEVEL: i32 = 1;
/// How far back zstd finds matches at `LEVEL`, unless it is told to go further.
const SMALL: usize = 64 << 10;
/// The log of the hash table's size for a small file. Clearing one of the usual size would take
/// longer than compressing the file.
const SMALL_TABLE: u32 = 11;
/// The largest contents that are decompressed, as a damaged copy could claim any size.
const LARGEST: u64 = 256 << 20;

/// Returns the base of a copy, given at least its header, and the rest of it.
pub fn split(copy: &[u8]) -> (Option<ContentId>, &[u8]) {
    match split_base(copy) {
        Some((base, frame)) => (Some(base), frame),
        None => (None, copy),
    }
}

fn split_base(copy: &[u8]) -> Option<(ContentId, &[u8])> {
    let (length, rest) = copy.strip_prefix(&SKIPPABLE_FRAME)?.split_first_chunk()?;
    let (id, frame) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((ContentId::try_from(id).ok()?, frame))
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

/// Returns the contents of a copy, given those of its base. `base` is empty if it has none.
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
