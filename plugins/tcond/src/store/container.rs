//! The file format: a tag, a version and a checksum, then sections of little-endian numbers, each after its length.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use memmap2::{Mmap, MmapMut};
use noisyn_plugin::{Error, Result, bail};

const VERSION: u32 = 1;
const HEAD: usize = 16;
const _: () = assert!(cfg!(target_endian = "little"), "sections are mapped as they are");

/// Checked sections in mapped memory.
pub(crate) struct Container {
    bytes: Mmap,
    sections: Vec<Range<usize>>,
}

impl Container {
    pub fn new(tag: &[u8; 8], sections: &[&[u8]]) -> Result<Self> {
        let length = HEAD + sections.iter().map(|section| 8 + section.len().next_multiple_of(8)).sum::<usize>();
        Self::in_memory(tag, length, |bytes| {
            let mut at = HEAD;
            for section in sections {
                bytes[at..at + 8].copy_from_slice(&(section.len() as u64).to_le_bytes());
                bytes[at + 8..][..section.len()].copy_from_slice(section);
                at += 8 + section.len().next_multiple_of(8);
            }
            let checksum = crc32fast::hash(&bytes[HEAD..]);
            bytes[..HEAD].copy_from_slice(&[&tag[..], &VERSION.to_le_bytes(), &checksum.to_le_bytes()].concat());
        })
    }

    pub fn copy(tag: &[u8; 8], source: &[u8]) -> Result<Self> {
        Self::in_memory(tag, source.len(), |bytes| bytes.copy_from_slice(source))
    }

    fn in_memory(tag: &[u8; 8], length: usize, fill: impl FnOnce(&mut [u8])) -> Result<Self> {
        let mut bytes = MmapMut::map_anon(length).map_err(failed)?;
        fill(&mut bytes);
        Self::check(tag, bytes.make_read_only().map_err(failed)?)
    }

    pub fn open(tag: &[u8; 8], path: &Path) -> Result<Self> {
        if path.is_dir() {
            bail!("it is a folder");
        }
        // SAFETY: the map is sound while nobody writes into the file, and we only ever replace it by renaming.
        Self::check(tag, unsafe { Mmap::map(&File::open(path).map_err(failed)?) }.map_err(failed)?)
    }

    fn check(tag: &[u8; 8], bytes: Mmap) -> Result<Self> {
        let Some((head, body)) = bytes.split_at_checked(HEAD).filter(|(head, _)| head.starts_with(tag)) else {
            bail!("it is another kind of file");
        };
        let [version, checksum] = bytemuck::pod_read_unaligned::<[u32; 2]>(&head[8..]);
        if version != VERSION {
            bail!("it has format {version}, and this noisyn reads format {VERSION}; upgrade, or train it again");
        } else if checksum != crc32fast::hash(body) {
            return Err(damaged());
        }
        let (mut sections, mut at) = (Vec::new(), HEAD);
        while at < bytes.len() {
            let length = bytemuck::pod_read_unaligned::<u64>(bytes.get(at..at + 8).ok_or_else(damaged)?) as usize;
            let end = (at + 8).checked_add(length).filter(|&end| end <= bytes.len()).ok_or_else(damaged)?;
            sections.push(at + 8..end);
            at = end.next_multiple_of(8);
        }
        Ok(Self { bytes, sections })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn sections(&self) -> Sections<'_> {
        Sections { bytes: &self.bytes, rest: self.sections.iter() }
    }
}

/// Reads a container's sections in turn.
pub(crate) struct Sections<'a> {
    bytes: &'a [u8],
    rest: std::slice::Iter<'a, Range<usize>>,
}

impl<'a> Sections<'a> {
    pub fn take<T: Pod>(&mut self) -> Result<&'a [T]> {
        bytemuck::try_cast_slice(&self.bytes[self.rest.next().ok_or_else(damaged)?.clone()]).map_err(|_| damaged())
    }

    pub fn json<T: serde::de::DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_slice(self.take()?).map_err(|_| damaged())
    }
}

fn failed(error: std::io::Error) -> Error {
    Error::new(error.to_string())
}

fn damaged() -> Error {
    Error::new("it is damaged or incomplete; copy or train it again")
}
