//! The payload's bytes.

use memmap2::MmapMut;
use std::io::{self, Read};

const USUAL: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;

pub enum Buffer {
    Small(Vec<u8>),
    Large(MmapMut, usize),
}

impl Buffer {
    pub fn read(source: impl Read, most: usize) -> io::Result<Self> {
        let mut source = source.take(most as u64);
        let mut start = Vec::with_capacity(1 << 14);
        let mut length = source.by_ref().take(USUAL as u64).read_to_end(&mut start)?;
        if length < USUAL {
            return Ok(Self::Small(start));
        }
        let mut pages = MmapMut::map_anon(most.next_multiple_of(HUGE_PAGE))?;
        crate::platform::prefer_huge_pages(&pages);
        pages[..length].copy_from_slice(&start);
        while let read @ 1.. = source.read(&mut pages[length..])? {
            length += read;
        }
        Ok(Self::Large(pages, length))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Small(bytes) => bytes,
            Self::Large(pages, length) => &pages[..*length],
        }
    }
}
