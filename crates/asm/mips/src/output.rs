//! The bytes, labels and source lines that have been laid out so far.

use std::ops::Range;

use asmlab_asm_core::{Diagnostic, Span};
use asmlab_cpu_mips::MemoryMap;
use asmlab_machine::{Chunk, Content, Line, Location};
use serde::{Deserialize, Serialize};

use crate::code::{Reference, Word};
use crate::library::Place;

/// More than all the segments hold, so only a program that lays them out over and over gets here.
const MAX_BYTES: usize = 32 << 20;

pub const SEGMENTS: [Segment; 5] =
    [Segment::Text, Segment::Data, Segment::KernelText, Segment::KernelData, Segment::External];

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Segment {
    Text,
    Data,
    KernelText,
    KernelData,
    /// Variables declared with `.extern`.
    External,
}

impl Segment {
    pub fn content(self) -> Content {
        match self {
            Segment::Text | Segment::KernelText => Content::Code,
            _ => Content::Data,
        }
    }
}

pub struct Label {
    pub name: String,
    /// Which of the files that are built together.
    pub file: usize,
    pub segment: Segment,
    pub address: u32,
    pub element_size: Option<u32>,
}

impl Label {
    pub fn place(&self) -> Place {
        Place { segment: self.segment, address: self.address }
    }
}

/// A word that waits for a label's address.
pub struct Fixup {
    pub reference: Reference,
    pub place: Place,
    /// How many words in a row, for `.word label:count`.
    pub times: u32,
    pub chunk: usize,
    pub scope: usize,
    pub call: Option<Span>,
}

struct Cursor {
    address: u32,
    limits: Range<u32>,
    /// From the lowest address that has been taken to the highest.
    extent: Option<Range<u32>>,
    /// The chunk that ends at `address`, if there is one.
    chunk: Option<usize>,
    /// The labels at `address`, which belong to whatever comes next.
    fresh_labels: Vec<usize>,
    has_overflowed: bool,
}

impl Cursor {
    fn take(&mut self, count: u32) {
        let extent = self.extent.get_or_insert(self.address..self.address);
        *extent = extent.start.min(self.address)..extent.end.max(self.address + count);
        self.address += count;
    }
}

pub struct Output {
    pub segment: Segment,
    pub chunks: Vec<Chunk>,
    pub labels: Vec<Label>,
    pub fixups: Vec<Fixup>,
    pub lines: Vec<Line>,
    cursors: [Cursor; SEGMENTS.len()],
    byte_count: usize,
}

impl Output {
    pub fn new(map: &MemoryMap) -> Output {
        let cursor = |address, limits: &Range<u32>| Cursor {
            address,
            limits: limits.clone(),
            extent: None,
            chunk: None,
            fresh_labels: Vec::new(),
            has_overflowed: false,
        };
        Output {
            segment: Segment::Text,
            chunks: Vec::new(),
            labels: Vec::new(),
            fixups: Vec::new(),
            lines: Vec::new(),
            cursors: [
                cursor(map.text.start, &map.text),
                cursor(map.static_data, &map.data),
                cursor(map.kernel_text.start, &map.kernel_text),
                cursor(map.kernel_data.start, &map.kernel_data),
                cursor(map.external.start, &map.external),
            ],
            byte_count: 0,
        }
    }

    fn cursor(&mut self) -> &mut Cursor {
        &mut self.cursors[self.segment as usize]
    }

    pub fn address(&self) -> u32 {
        self.cursors[self.segment as usize].address
    }

    /// What each segment spans.
    pub fn extents(&self) -> [Range<u32>; SEGMENTS.len()] {
        self.cursors.each_ref().map(|cursor| cursor.extent.clone().unwrap_or_default())
    }

    pub fn move_to(&mut self, address: u32, at: Span) -> Result<(), Diagnostic> {
        let is_code = self.segment.content() == Content::Code;
        let cursor = self.cursor();
        if !cursor.limits.contains(&address) {
            let Range { start, end } = cursor.limits;
            return Err(Diagnostic::error(at, "this address is outside the segment")
                .label(format!("must be from {start:#010x} to {:#010x}", end - 1)));
        }
        if is_code && !address.is_multiple_of(4) {
            return Err(Diagnostic::error(at, "instructions must start at a multiple of 4"));
        }
        (cursor.address, cursor.chunk) = (address, None);
        cursor.fresh_labels.clear();
        Ok(())
    }

    pub fn add_label(&mut self, name: &str, file: usize) -> usize {
        let (address, segment, index) = (self.address(), self.segment, self.labels.len());
        self.labels.push(Label { name: name.into(), file, segment, address, element_size: None });
        self.cursor().take(0);
        self.cursor().fresh_labels.push(index);
        index
    }

    /// Moves on to a multiple of `size`, taking along the labels that were just defined.
    pub fn align(&mut self, size: u32, at: Span) -> Result<(), Diagnostic> {
        let padding = self.address().next_multiple_of(size) - self.address();
        if padding == 0 {
            return Ok(());
        }
        let labels = std::mem::take(&mut self.cursor().fresh_labels);
        self.emit(&[0], padding, at)?;
        let address = self.address();
        labels.iter().for_each(|&label| self.labels[label].address = address);
        self.cursor().fresh_labels = labels;
        Ok(())
    }

    /// Tells the labels that were just defined how large the items after them are.
    pub fn set_element_size(&mut self, size: u32) {
        for &label in self.cursors[self.segment as usize].fresh_labels.iter().rev() {
            if self.labels[label].element_size.is_some() {
                break;
            }
            self.labels[label].element_size = Some(size);
        }
    }

    /// Leaves `count` bytes unwritten.
    pub fn reserve(&mut self, count: u32, at: Span) -> Result<(), Diagnostic> {
        self.cursor().chunk = None;
        self.advance(count.into(), at).map(|_| ())
    }

    pub fn emit(&mut self, bytes: &[u8], times: u32, at: Span) -> Result<(), Diagnostic> {
        let chunk = self.open_chunk();
        let count = bytes.len() as u64 * u64::from(times);
        if self.byte_count > MAX_BYTES {
            return self.overflow(Diagnostic::error(
                at,
                "the program fills the same memory too many times",
            ));
        }
        if self.advance(count, at)? {
            self.byte_count += count as usize;
            match times {
                1 => self.chunks[chunk].bytes.extend_from_slice(bytes),
                _ => self.chunks[chunk].bytes.extend(bytes.repeat(times as usize)),
            }
        }
        Ok(())
    }

    /// False if the segment is full, and that has already been reported.
    fn advance(&mut self, count: u64, at: Span) -> Result<bool, Diagnostic> {
        let cursor = self.cursor();
        if count > 0 {
            cursor.fresh_labels.clear();
        }
        let room = cursor.limits.end - cursor.address;
        if count <= room.into() {
            cursor.take(count as u32);
            return Ok(true);
        }
        let error = Diagnostic::error(at, "this does not fit in memory")
            .label(format!("it needs {count} bytes, and the segment has {room} left"));
        self.overflow(error).map(|()| false)
    }

    /// Only the first thing that does not fit is an error.
    fn overflow(&mut self, error: Diagnostic) -> Result<(), Diagnostic> {
        if std::mem::replace(&mut self.cursor().has_overflowed, true) { Ok(()) } else { Err(error) }
    }

    fn open_chunk(&mut self) -> usize {
        let (address, new) = (self.address(), self.chunks.len());
        let index = *self.cursor().chunk.get_or_insert(new);
        if index == new {
            self.chunks.push(Chunk { address, bytes: Vec::new() });
        }
        index
    }

    /// Emits a word that may refer to a label of the file `scope`.
    pub fn emit_word(
        &mut self,
        word: Word,
        times: u32,
        scope: usize,
        call: Option<Span>,
        at: Span,
    ) -> Result<(), Diagnostic> {
        let (address, chunk) = (self.address(), self.open_chunk());
        self.emit(&word.bits.to_le_bytes(), times, at)?;
        if let Some(reference) = word.reference.filter(|_| self.address() > address) {
            let place = Place { segment: self.segment, address };
            self.fixups.push(Fixup { reference, place, times, chunk, scope, call });
        }
        Ok(())
    }

    pub fn note_line(&mut self, start: u32, content: Content, location: Location) {
        let length = self.address() - start;
        match self.lines.last_mut() {
            Some(last)
                if (last.location, last.content, last.address + last.length)
                    == (location, content, start) =>
            {
                last.length += length;
            }
            _ if length > 0 => self.lines.push(Line { address: start, length, content, location }),
            _ => {}
        }
    }
}
