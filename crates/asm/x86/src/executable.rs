//! A linked DOS program, which can be placed in memory or kept in a .com or .exe file.

use std::ops::Range;

use asmlab_machine::{Chunk, Image, Line, Symbol};
use nom::bytes::complete::{tag, take};
use nom::multi::{count, fill};
use nom::number::complete::le_u16;
use nom::{IResult, Parser, branch::alt};

use crate::executable_kind;

pub const SEGMENT_BYTES: usize = 0x1_0000;
/// What is left of 640 KB once DOS has its share.
pub const MAX_PROGRAM_BYTES: usize = 600 << 10;
/// A .com program follows its PSP.
pub const COM_ORIGIN: u16 = 0x100;

const PSP_PARAGRAPHS: u16 = COM_ORIGIN / 16;
const SPARE_STACK_BYTES: u16 = 0x2000;
const BOOT_SECTOR: Range<usize> = 0x7c00..0x7e00;
const PAGE_BYTES: usize = 512;
const HEADER_BYTES: usize = 28;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pointer {
    pub segment: u16,
    pub offset: u16,
}

/// For a map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlacedSegment {
    pub name: String,
    pub class: String,
    pub group: String,
    pub frame: u32,
    pub start: u32,
    pub end: u32,
}

/// Segments and addresses count from wherever the program's address 0 is placed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Executable {
    pub(crate) bytes: Vec<u8>,
    /// The bytes from here on were only reserved, and need not be in a file.
    pub(crate) stored_length: usize,
    /// For a flat program, the address of its first byte.
    pub(crate) origin: Option<u16>,
    pub(crate) entry: Pointer,
    pub(crate) stack: Option<Pointer>,
    /// The addresses of the words that hold a segment.
    pub(crate) relocations: Vec<u32>,
    pub(crate) presets: Vec<(&'static str, u16)>,
    pub(crate) segments: Vec<PlacedSegment>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) stand_ins: Vec<Symbol>,
    pub(crate) lines: Vec<Line>,
    /// The bytes between a flat program and its stand-in routines, which belong to neither.
    pub(crate) gap: Range<usize>,
}

impl Executable {
    /// DOS goes by the signature, whatever the file is called.
    pub fn is_exe(file: &[u8]) -> bool {
        signature(file).is_ok()
    }

    /// Reads a .com or .exe file. The error completes a sentence about the file.
    pub fn read(file: &[u8]) -> Result<Executable, String> {
        if Executable::is_exe(file) {
            Executable::read_exe(file)
        } else {
            Executable::read_com(file)
        }
    }

    fn read_com(file: &[u8]) -> Result<Executable, String> {
        let bytes = [&[0; COM_ORIGIN as usize], file].concat();
        if file.is_empty() {
            return Err("is empty".into());
        } else if bytes.len() > SEGMENT_BYTES - 2 {
            return Err("is too large for a .com program, which must fit in 64 KB".into());
        }
        let (origin, entry) = (Some(COM_ORIGIN), Pointer { segment: 0, offset: COM_ORIGIN });
        Ok(Executable { stored_length: bytes.len(), bytes, origin, entry, ..Executable::default() })
    }

    fn read_exe(file: &[u8]) -> Result<Executable, String> {
        let damaged = |what: &str| format!("is damaged: {what}");
        let (_, header) = header(file).map_err(|_| damaged("its header is cut short"))?;
        let [
            last_page,
            pages,
            relocation_count,
            header_paragraphs,
            reserved_paragraphs,
            _,
            ss,
            sp,
            _,
            ip,
            cs,
            table,
            _,
        ] = header;
        let unused = (PAGE_BYTES - usize::from(last_page) % PAGE_BYTES) % PAGE_BYTES;
        let end = (usize::from(pages) * PAGE_BYTES).saturating_sub(unused);
        if let Some(refusal) = executable_kind::refusal(file, end) {
            return Err(refusal);
        }
        let start = usize::from(header_paragraphs) * 16;
        if end > file.len() {
            return Err(damaged(&format!("it should have {end} bytes, but has {}", file.len())));
        }
        let bytes = file.get(start..end).filter(|bytes| !bytes.is_empty());
        let mut bytes = bytes.ok_or_else(|| damaged("it holds no program"))?.to_vec();
        if bytes.len() > MAX_PROGRAM_BYTES {
            return Err("is too large for DOS's memory".into());
        }
        let (_, relocations) = relocations(file, table, relocation_count)
            .map_err(|_| damaged("its relocation table is cut short"))?;
        if relocations.iter().any(|&address| address as usize + 2 > bytes.len()) {
            return Err(damaged("a relocation points outside the program"));
        }
        let entry = Pointer { segment: cs, offset: ip };
        let stack =
            Some(Pointer { segment: ss, offset: sp }).filter(|stack| *stack != Pointer::default());
        // Variables with no first value may be left out of the file, and are still the program's.
        let stored_length = bytes.len();
        if stack.is_none() {
            let length = stored_length + usize::from(reserved_paragraphs) * 16;
            bytes.resize(length.min(MAX_PROGRAM_BYTES), 0);
        }
        Ok(Executable { stored_length, bytes, entry, stack, relocations, ..Executable::default() })
    }

    /// The error is a sentence.
    pub fn to_com(&self) -> Result<Vec<u8>, String> {
        match self.origin.map(usize::from) {
            Some(_) if !self.relocations.is_empty() => {
                Err("a .com file cannot use a segment's address, such as `@data`; write an .exe"
                    .into())
            }
            Some(origin) if usize::from(self.entry.offset) == origin => {
                Ok(self.bytes[origin..self.stored_length].to_vec())
            }
            _ => {
                Err("a .com program has one segment, and starts at `org 100h`; write an .exe"
                    .into())
            }
        }
    }

    /// The error is a sentence.
    pub fn to_exe(&self) -> Result<Vec<u8>, String> {
        let relocation_count = u16::try_from(self.relocations.len())
            .map_err(|_| "an .exe file cannot use segments' addresses so many times")?;
        // The file's address 0 is just after the PSP, so a .com program's segment is below it.
        let shift = if self.includes_psp() { PSP_PARAGRAPHS } else { 0 };
        let skipped = usize::from(shift) * 16;
        let image = &self.relocated(shift.wrapping_neg())[skipped..self.stored_length];
        let stack = self.stack().unwrap_or(Pointer { segment: 0, offset: 0xfffe });
        let top = self.bytes.len().max(usize::from(stack.segment) * 16 + usize::from(stack.offset));
        let header_length = (HEADER_BYTES + 4 * self.relocations.len()).next_multiple_of(16);
        let length = header_length + image.len();
        let header = [
            u16::from_le_bytes(*b"MZ"),
            (length % PAGE_BYTES) as u16,
            length.div_ceil(PAGE_BYTES) as u16,
            relocation_count,
            (header_length / 16) as u16,
            (top - self.stored_length).div_ceil(16) as u16,
            u16::MAX,
            stack.segment.wrapping_sub(shift),
            stack.offset,
            0,
            self.entry.offset,
            self.entry.segment.wrapping_sub(shift),
            HEADER_BYTES as u16,
            0,
        ];
        let addresses = self.relocations.iter().map(|address| *address as usize - skipped);
        let table = addresses.flat_map(|address| [(address % 16) as u16, (address / 16) as u16]);
        let mut file: Vec<u8> =
            header.into_iter().chain(table).flat_map(u16::to_le_bytes).collect();
        file.resize(header_length, 0);
        file.extend(image);
        Ok(file)
    }

    /// The program as DOS would load it. A .com program's stack is left to the loader.
    pub fn place(&self, psp_segment: u16) -> Image {
        let (segment, skipped) = match self.includes_psp() {
            _ if self.is_boot_sector() => (0, BOOT_SECTOR.start as u16),
            true => (psp_segment, COM_ORIGIN),
            false => (psp_segment + PSP_PARAGRAPHS, 0),
        };
        let base = u32::from(segment) * 16;
        let packed = |pointer: Pointer| {
            u32::from(pointer.segment.wrapping_add(segment)) << 16 | u32::from(pointer.offset)
        };
        let bytes = self.relocated(segment);
        let (start, end) = (usize::from(skipped), bytes.len());
        let gap = if self.gap.is_empty() { end..end } else { self.gap.clone() };
        let stretches = [start..gap.start, gap.end..end].into_iter();
        let chunks = stretches.filter(|range| !range.is_empty()).map(|range| Chunk {
            address: base + range.start as u32,
            bytes: bytes[range].to_vec(),
        });
        let symbol = |symbol: &Symbol| Symbol {
            address: symbol.address.map(|address| base + address),
            ..symbol.clone()
        };
        Image {
            stand_ins: self.stand_ins.iter().map(symbol).collect(),
            chunks: chunks.collect(),
            entry: packed(self.entry),
            stack: self.stack().map(packed),
            symbols: self.symbols.iter().map(symbol).collect(),
            lines: self
                .lines
                .iter()
                .map(|line| Line { address: base + line.address, ..*line })
                .collect(),
        }
    }

    /// The registers that do not start as DOS leaves them, by name in lower case.
    pub fn presets(&self, psp_segment: u16) -> Vec<(&'static str, u16)> {
        let own_segment = if self.is_boot_sector() { 0 } else { psp_segment + PSP_PARAGRAPHS };
        let is_apart = self.origin.is_some() && !self.includes_psp();
        let segments =
            ["ds", "es"].into_iter().filter(|_| is_apart).map(|name| (name, own_segment));
        segments.chain(self.presets.iter().copied()).collect()
    }

    fn is_boot_sector(&self) -> bool {
        self.origin == Some(BOOT_SECTOR.start as u16) && self.bytes.len() <= BOOT_SECTOR.end
    }

    fn includes_psp(&self) -> bool {
        self.origin.is_some_and(|origin| origin >= COM_ORIGIN) && !self.is_boot_sector()
    }

    /// An .exe with no stack gets one after its last byte. DOS would put it on top of the program.
    pub(crate) fn stack(&self) -> Option<Pointer> {
        let spare = match self.origin {
            Some(origin) if self.is_boot_sector() => Pointer { segment: 0, offset: origin },
            Some(_) => Pointer { segment: 0, offset: 0xfffe },
            None => {
                Pointer { segment: self.bytes.len().div_ceil(16) as u16, offset: SPARE_STACK_BYTES }
            }
        };
        (!self.includes_psp()).then(|| self.stack.unwrap_or(spare))
    }

    fn relocated(&self, segment: u16) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        for &address in &self.relocations {
            if let Some(word) = bytes[address as usize..].first_chunk_mut() {
                *word = u16::from_le_bytes(*word).wrapping_add(segment).to_le_bytes();
            }
        }
        bytes
    }
}

type Read<'a, T> = IResult<&'a [u8], T, ()>;

fn signature(file: &[u8]) -> Read<'_, &[u8]> {
    alt((tag("MZ"), tag("ZM"))).parse(file)
}

fn header(file: &[u8]) -> Read<'_, [u16; 13]> {
    let mut words = [0; 13];
    let (rest, _) = (signature, fill(le_u16, &mut words)).parse(file)?;
    Ok((rest, words))
}

fn relocations(file: &[u8], table: u16, length: u16) -> Read<'_, Vec<u32>> {
    let address =
        (le_u16, le_u16).map(|(offset, segment)| u32::from(segment) * 16 + u32::from(offset));
    (take(table), count(address, length.into())).map(|(_, addresses)| addresses).parse(file)
}
