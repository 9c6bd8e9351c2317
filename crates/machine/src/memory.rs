//! RAM: a few flat windows onto one buffer, with a tag beside each byte.
//!
//! A store whose tags are all [`PLAIN_TAG`] just happens. Any other store goes the slow way,
//! which notes the page for the next snapshot and reports code that changed.

use std::hint::cold_path;
use std::ops::Range;
use std::sync::Arc;

use memmap2::MmapMut;

use crate::lap::Journal;
use crate::layout::PAGE;
use crate::{Geometry, Layout, Width, Window};

/// The page was written since the last snapshot. Zero means that it was not, so that the tags of
/// untouched memory cost nothing to set up.
const WRITTEN: u8 = 1;
/// The byte is part of an instruction that the engine has decoded.
const CODE: u8 = 2;
/// A debugger wants to know when the byte is written.
const WATCHED: u8 = 4;
/// A program's stores leave the byte as it is.
const READ_ONLY: u8 = 8;
pub const PLAIN_TAG: u8 = WRITTEN;

pub struct Memory {
    /// The bytes of every window, and then as many tags. One buffer, so that compiled code
    /// reaches both from one pointer. It is mapped, since an allocator may clear all of it at once.
    buffer: MmapMut,
    geometry: Geometry,
    /// The most used data windows, which the interpreter tries in line. They are empty while there
    /// is a journal or a trace, so that those cost nothing otherwise.
    direct: [Window; 2],
    ticking: Range<u32>,
    journal: Option<Journal>,
    /// Each page as of the last snapshot or restore.
    saved: MemorySnapshot,
    written_pages: Vec<usize>,
    changed_code: Vec<usize>,
    watched: Vec<Range<usize>>,
    /// The address of the last watched byte that was written, until that is taken.
    watch_hit: Option<u32>,
    trace: Option<Vec<Touch>>,
    listing: Option<Vec<Stretch>>,
}

/// Bytes that were loaded or stored together, by their offsets in the buffer.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub is_store: bool,
    pub offsets: Range<usize>,
}

/// A load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Touch {
    pub is_store: bool,
    pub address: u32,
    pub byte_count: u32,
    /// Its first four bytes.
    pub value: u32,
}

/// Shares each unchanged page with the snapshot before it. `None` is a page of zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemorySnapshot {
    pages: Vec<Option<Arc<[u8]>>>,
    /// For each page, a step count after which it had not been written, even with the same bytes.
    quiet_since: Vec<u64>,
    hole: Option<Range<u32>>,
}

impl MemorySnapshot {
    /// How much more it holds than `other` does.
    pub fn bytes_beyond(&self, other: &MemorySnapshot) -> usize {
        let own = (0..self.pages.len()).filter(|&page| !self.shares_page(other, page)).count();
        own * PAGE + size_of_val(&self.pages[..]) + size_of_val(&self.quiet_since[..])
    }

    /// Whether anything at these offsets may have been written at or after a step count.
    pub fn may_be_written(&self, offsets: Range<usize>, since: u64) -> bool {
        let pages = offsets.start / PAGE..offsets.end.div_ceil(PAGE);
        self.quiet_since[pages].iter().any(|&quiet_since| quiet_since >= since)
    }

    fn page(&self, page: usize) -> &[u8] {
        self.pages[page].as_deref().unwrap_or(&[0; PAGE])
    }

    fn shares_page(&self, other: &MemorySnapshot, page: usize) -> bool {
        self.pages[page].as_ref().map(Arc::as_ptr) == other.pages[page].as_ref().map(Arc::as_ptr)
    }
}

impl Memory {
    pub fn new(layout: &Layout) -> Memory {
        let geometry = Geometry::new(layout);
        let size = geometry.size;
        let mut memory = Memory {
            buffer: MmapMut::map_anon(2 * size).expect("the host has room for a machine"),
            geometry,
            direct: Default::default(),
            ticking: layout.ticking.clone(),
            journal: None,
            saved: MemorySnapshot {
                pages: vec![None; size / PAGE],
                quiet_since: vec![0; size / PAGE],
                hole: None,
            },
            watched: Vec::new(),
            watch_hit: None,
            trace: None,
            listing: None,
            written_pages: Vec::new(),
            changed_code: Vec::new(),
        };
        memory.open_direct_windows();
        memory
    }

    #[inline(always)]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    #[inline]
    pub fn unit_shift(&self) -> u32 {
        self.geometry.unit_shift
    }

    /// Takes addresses out of the data, so that a device can answer there. The RAM keeps its bytes.
    pub fn set_hole(&mut self, hole: Option<Range<u32>>) {
        self.geometry.set_hole(hole);
        self.open_direct_windows();
    }

    /// Makes RAM into ROM. [`Memory::write`] can still fill it.
    pub fn make_read_only(&mut self, addresses: Range<u32>) {
        let byte_count = addresses.len() << self.unit_shift();
        let offset = self.offset_of(addresses.start, byte_count).expect("a ROM is in one window");
        self.tags_mut(offset, byte_count).iter_mut().for_each(|tag| *tag |= READ_ONLY);
    }

    /// With a journal, every load and store goes the slow way, and is noted in it.
    pub(crate) fn set_journal(&mut self, journal: Option<Journal>) {
        self.journal = journal;
        self.open_direct_windows();
    }

    #[inline]
    pub(crate) fn journal(&self) -> Option<&Journal> {
        self.journal.as_ref()
    }

    /// Something has happened that a lap cannot count on happening again.
    #[inline]
    pub(crate) fn spoil_journal(&mut self) {
        self.journal.iter_mut().for_each(|journal| journal.is_spoilt = true);
    }

    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.journal.is_some() || self.trace.is_some()
    }

    /// Starts or stops listing every load and store of RAM, and returns the list so far.
    pub fn set_tracing(&mut self, is_on: bool) -> Vec<Touch> {
        let trace = std::mem::replace(&mut self.trace, is_on.then(Vec::new));
        self.open_direct_windows();
        trace.unwrap_or_default()
    }

    /// Starts listing loads and stores of RAM. Unlike tracing, it lets blocks be copied whole.
    pub fn start_listing(&mut self) {
        self.listing = Some(Vec::new());
        self.open_direct_windows();
    }

    /// Stops it.
    pub fn take_listing(&mut self) -> Vec<Stretch> {
        let listing = self.listing.take();
        self.open_direct_windows();
        listing.unwrap_or_default()
    }

    #[inline]
    fn list(&mut self, is_store: bool, offset: usize, byte_count: usize) {
        if let Some(listing) = &mut self.listing {
            listing.push(Stretch { is_store, offsets: offset..offset + byte_count });
        }
    }

    /// Each is an address and a count of bytes. Those that are not all RAM are left out.
    pub fn set_watches(&mut self, watches: &[(u32, usize)]) {
        let range = |&(address, count)| self.offset_of(address, count).map(|at| at..at + count);
        let watched = watches.iter().filter_map(range).collect();
        for old in std::mem::replace(&mut self.watched, watched) {
            self.tags_mut(old.start, old.len()).iter_mut().for_each(|tag| *tag &= !WATCHED);
        }
        for new in self.watched.clone() {
            self.tags_mut(new.start, new.len()).iter_mut().for_each(|tag| *tag |= WATCHED);
        }
    }

    #[inline]
    pub fn has_watch_hit(&self) -> bool {
        self.watch_hit.is_some()
    }

    pub fn take_watch_hit(&mut self) -> Option<u32> {
        self.watch_hit.take()
    }

    pub fn address_at(&self, offset: usize) -> u32 {
        let window = self.geometry.windows.iter().rfind(|window| window.offset <= offset);
        window.map_or(0, |window| {
            window.start + ((offset - window.offset) >> self.unit_shift()) as u32
        })
    }

    fn open_direct_windows(&mut self) {
        let open = if self.is_unseen() { &self.geometry.data[..] } else { &[] };
        self.direct = [0, 1].map(|index| open.get(index).copied().unwrap_or_default());
    }

    /// Whether nobody wants to be told of loads and stores.
    #[inline]
    pub(crate) fn is_unseen(&self) -> bool {
        !self.is_observed() && self.listing.is_none()
    }

    /// Where an access lies in the buffer, if it is aligned and needs no more than that.
    #[inline(always)]
    pub fn direct_offset(&self, address: u32, width: Width) -> Option<usize> {
        let (geometry, byte_count) = (&self.geometry, width.bytes() as usize);
        if geometry.is_misaligned(width, address) {
            cold_path();
            return None;
        }
        geometry.offset_in(&self.direct[0], address, byte_count).or_else(|| {
            cold_path();
            geometry.offset_in(&self.direct[1], address, byte_count)
        })
    }

    pub(crate) fn note_load(&mut self, address: u32, offset: usize, width: Width, value: u32) {
        self.list(false, offset, width.bytes() as usize);
        if let Some(trace) = &mut self.trace {
            trace.push(Touch { is_store: false, address, byte_count: width.bytes(), value });
        }
        let last = address + ((width.bytes() - 1) >> self.unit_shift());
        if let Some(journal) = &mut self.journal {
            journal.has_read_ticks |= address < self.ticking.end && last >= self.ticking.start;
        }
    }

    /// Changes what [`Layout::ticking`] names. A program that does not look cannot tell, so no
    /// journal is told either.
    pub fn write_ticks(&mut self, bytes: &[u8]) {
        let journal = self.journal.take();
        self.write(self.ticking.start, bytes).expect("the ticks are in RAM");
        self.journal = journal;
    }

    /// The bytes from `address` to the end of its window. Empty if there is no RAM there.
    #[inline]
    pub fn bytes_from(&self, address: u32) -> &[u8] {
        let within = |window: &Window| {
            let start = self.geometry.offset_in(window, address, 1)?;
            Some(&self.buffer[start..window.offset + window.byte_count])
        };
        self.geometry.windows.iter().find_map(within).unwrap_or_default()
    }

    /// `N` bytes that are in RAM. No journal or trace is told.
    #[inline(always)]
    pub fn peek<const N: usize>(&self, address: u32) -> Option<&[u8; N]> {
        match self.geometry.offset_in(&self.direct[0], address, N) {
            Some(offset) => self.buffer[offset..offset + N].first_chunk(),
            None => {
                cold_path();
                self.bytes_from(address).first_chunk()
            }
        }
    }

    /// `count` bytes from `address`, with zeros for any that are past the end of its window.
    pub fn padded_bytes(&self, address: u32, count: usize) -> Vec<u8> {
        self.bytes_from(address).iter().copied().chain(std::iter::repeat(0)).take(count).collect()
    }

    /// Writes to any window, as a loader does. `None`, with nothing written, if it does not fit.
    #[inline(always)]
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        // A board's variables are mostly a byte or a word.
        if let [low] | [low, _] = *bytes {
            let width = Width::of(bytes.len() as u32);
            let value = u16::from_le_bytes([low, bytes[bytes.len() - 1]]).into();
            let offset = self.direct_offset(address, width);
            if offset.is_some_and(|offset| self.try_store_at(offset, width, value)) {
                return Some(());
            }
        }
        self.write_any(address, bytes)
    }

    fn write_any(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let offset = self.offset_of(address, bytes.len())?;
        self.write_at(offset, bytes);
        Some(())
    }

    /// Like [`Memory::write`], for a program, which cannot change ROM.
    pub fn store(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let offset = self.offset_of(address, bytes.len())?;
        self.store_at(offset, bytes);
        Some(())
    }

    /// Where `byte_count` bytes at `address` lie in the buffer.
    #[inline]
    pub fn offset_of(&self, address: u32, byte_count: usize) -> Option<usize> {
        self.geometry
            .windows
            .iter()
            .find_map(|window| self.geometry.offset_in(window, address, byte_count))
    }

    /// Like [`Memory::offset_of`], for what a program can load and store.
    #[inline(always)]
    pub fn data_offset(&self, address: u32, byte_count: usize) -> Option<usize> {
        self.geometry.data_offset(address, byte_count)
    }

    #[inline(always)]
    pub fn load_at(&self, offset: usize, width: Width) -> u32 {
        // The tags follow the bytes, so four can always be read.
        self.four_bytes(offset) & width.mask()
    }

    /// Stores, unless the store has to go the slow way.
    #[inline(always)]
    pub fn try_store_at(&mut self, offset: usize, width: Width, value: u32) -> bool {
        #[inline(always)]
        fn put<const N: usize>(memory: &mut Memory, offset: usize, bytes: [u8; N]) -> bool {
            let plain = memory.buffer[memory.geometry.size + offset..][..N] == [PLAIN_TAG; N];
            if plain {
                memory.buffer[offset..][..N].copy_from_slice(&bytes);
            }
            plain
        }
        match width {
            Width::W8 => put(self, offset, [value as u8]),
            Width::W16 => put(self, offset, (value as u16).to_le_bytes()),
            Width::W32 => put(self, offset, value.to_le_bytes()),
        }
    }

    #[inline(always)]
    fn four_bytes(&self, offset: usize) -> u32 {
        u32::from_le_bytes(self.buffer[offset..offset + 4].try_into().expect("four bytes"))
    }

    #[inline]
    pub(crate) fn store_at(&mut self, offset: usize, bytes: &[u8]) {
        if !self.has_tag(offset, bytes.len(), READ_ONLY) {
            return self.write_at(offset, bytes);
        }
        // ROM is written with what it holds, so that checks and watches still see the store.
        let kept = |(at, &new)| if self.has_tag(at, 1, READ_ONLY) { self.buffer[at] } else { new };
        let bytes: Vec<u8> = (offset..).zip(bytes).map(kept).collect();
        self.write_at(offset, &bytes);
    }

    fn write_at(&mut self, offset: usize, bytes: &[u8]) {
        if let Some(journal) = &mut self.journal {
            journal.note(offset, &self.buffer[offset..][..bytes.len()], bytes);
        }
        if self.trace.is_some() {
            let value = bytes.iter().take(4).rfold(0, |high, &byte| high << 8 | u32::from(byte));
            let (address, byte_count) = (self.address_at(offset), bytes.len() as u32);
            let touch = Touch { is_store: true, address, byte_count, value };
            self.trace.iter_mut().for_each(|trace| trace.push(touch));
        }
        if !self.watched.is_empty() && self.has_tag(offset, bytes.len(), WATCHED) {
            let hit = (offset..).find(|&at| self.has_tag(at, 1, WATCHED));
            self.watch_hit = hit.map(|at| self.address_at(at));
        }
        self.list(true, offset, bytes.len());
        self.note_written(offset, bytes.len());
        self.replace(offset, bytes);
    }

    /// Copies as `memmove` does. `None`, with nothing copied, if it has to be done by loads and stores.
    #[inline]
    pub(crate) fn copy_data(&mut self, from: u32, to: u32, byte_count: usize) -> Option<()> {
        let from = self.data_offset(from, byte_count)?;
        let to = self.open_data(to, byte_count)?;
        self.list(false, from, byte_count);
        self.list(true, to, byte_count);
        self.buffer.copy_within(from..from + byte_count, to);
        Some(())
    }

    /// A stretch of data to search. `None` if it has to be read by loads.
    #[inline]
    pub fn data(&self, address: u32, byte_count: usize) -> Option<&[u8]> {
        let offset = self.data_offset(address, byte_count).filter(|_| !self.is_observed())?;
        Some(&self.buffer[offset..offset + byte_count])
    }

    /// A stretch of data to fill. `None` if it has to be filled by stores.
    pub fn data_mut(&mut self, address: u32, byte_count: usize) -> Option<&mut [u8]> {
        let offset = self.open_data(address, byte_count)?;
        self.list(true, offset, byte_count);
        Some(&mut self.buffer[offset..offset + byte_count])
    }

    #[inline]
    fn open_data(&mut self, address: u32, byte_count: usize) -> Option<usize> {
        let offset = self.data_offset(address, byte_count).filter(|_| !self.is_observed())?;
        if !self.are_plain(offset, byte_count) {
            self.note_written(offset, byte_count);
            return (!self.has_tag(offset, byte_count, !PLAIN_TAG)).then_some(offset);
        }
        Some(offset)
    }

    #[inline]
    fn are_plain(&self, offset: usize, byte_count: usize) -> bool {
        let tags = &self.buffer[self.geometry.size + offset..][..byte_count];
        tags.chunks(PAGE).all(|chunk| *chunk == [PLAIN_TAG; PAGE][..chunk.len()])
    }

    fn tags_mut(&mut self, offset: usize, byte_count: usize) -> &mut [u8] {
        &mut self.buffer[self.geometry.size + offset..][..byte_count]
    }

    fn has_tag(&self, offset: usize, byte_count: usize, wanted: u8) -> bool {
        let tags = &self.buffer[self.geometry.size + offset..][..byte_count];
        tags.iter().fold(0, |all, tag| all | tag) & wanted != 0
    }

    fn note_written(&mut self, offset: usize, byte_count: usize) {
        for page in offset / PAGE..(offset + byte_count).div_ceil(PAGE) {
            let tags = self.tags_mut(page * PAGE, PAGE);
            if tags[0] & WRITTEN == 0 {
                tags.iter_mut().for_each(|tag| *tag |= WRITTEN);
                self.written_pages.push(page);
            }
        }
    }

    fn replace(&mut self, offset: usize, bytes: &[u8]) {
        if self.has_tag(offset, bytes.len(), CODE) {
            for (at, &byte) in (offset..).zip(bytes) {
                if self.buffer[self.geometry.size + at] & CODE != 0 && self.buffer[at] != byte {
                    self.buffer[self.geometry.size + at] &= !CODE;
                    self.changed_code.push(at);
                }
            }
        }
        self.buffer[offset..offset + bytes.len()].copy_from_slice(bytes);
    }

    /// Asks to be told, through [`Memory::pop_changed_code`], when one of these bytes changes.
    pub fn mark_code(&mut self, offset: usize, byte_count: usize) {
        let byte_count = byte_count.min(self.geometry.size - offset);
        self.tags_mut(offset, byte_count).iter_mut().for_each(|tag| *tag |= CODE);
    }

    #[inline]
    pub fn has_changed_code(&self) -> bool {
        !self.changed_code.is_empty()
    }

    /// The offset of a byte of code that has changed.
    pub fn pop_changed_code(&mut self) -> Option<usize> {
        self.changed_code.pop()
    }

    /// For compiled code: the bytes, and [`Geometry::size`] further on, their tags.
    pub fn buffer_mut(&mut self) -> &mut [u8] {
        &mut self.buffer
    }

    pub fn written_page_count(&self) -> usize {
        self.written_pages.len()
    }

    /// `steps` is the step count now.
    pub fn snapshot(&mut self, steps: u64) -> MemorySnapshot {
        for page in self.take_written_pages() {
            self.saved.quiet_since[page] = steps;
            if self.page(page) != self.saved.page(page) {
                self.saved.pages[page] = Some(self.page(page).into());
            }
        }
        self.saved.hole.clone_from(&self.geometry.hole);
        self.saved.clone()
    }

    pub fn restore(&mut self, snapshot: &MemorySnapshot) {
        let mut pages = self.take_written_pages();
        pages.extend(self.pages_not_shared_with(snapshot));
        for page in pages {
            self.replace(page * PAGE, snapshot.page(page));
        }
        self.saved.clone_from(snapshot);
        (self.journal, self.watch_hit) = (None, None);
        self.set_hole(snapshot.hole.clone());
    }

    fn pages_not_shared_with(&self, snapshot: &MemorySnapshot) -> impl Iterator<Item = usize> {
        (0..self.geometry.size / PAGE).filter(|&page| !self.saved.shares_page(snapshot, page))
    }

    fn page(&self, page: usize) -> &[u8] {
        &self.buffer[page * PAGE..][..PAGE]
    }

    fn take_written_pages(&mut self) -> Vec<usize> {
        let pages = std::mem::take(&mut self.written_pages);
        for &page in &pages {
            self.tags_mut(page * PAGE, PAGE).iter_mut().for_each(|tag| *tag &= !WRITTEN);
        }
        pages
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_windows() -> Memory {
        let data = vec![0x1000..0x4000, 0x8000..0x8010];
        Memory::new(&Layout { data, ..Layout::default() })
    }

    #[test]
    fn a_write_must_fit_one_window() {
        let mut memory = two_windows();
        assert_eq!(memory.write(0x800e, b"ab"), Some(()));
        assert_eq!(memory.write(0x800f, b"cd"), None);
        assert_eq!(memory.write(0xfff, b"e"), None);
        assert_eq!(memory.bytes_from(0x800e), b"ab");
    }

    #[test]
    fn snapshots_restore_in_any_order_and_share_pages() {
        let mut memory = two_windows();
        memory.write(0x1000, b"first");
        let first = memory.snapshot(0);
        memory.write(0x3000, b"second");
        let second = memory.snapshot(0);
        assert!(first.shares_page(&second, 0));
        memory.write(0x1000, b"third");

        memory.restore(&first);
        assert!(memory.bytes_from(0x1000).starts_with(b"first"));
        assert_eq!(memory.bytes_from(0x3000)[0], 0);
        memory.restore(&second);
        assert!(memory.bytes_from(0x3000).starts_with(b"second"));
    }

    #[test]
    fn a_hole_is_not_data_and_goes_with_a_snapshot() {
        let mut memory = two_windows();
        let whole = memory.snapshot(0);
        memory.set_hole(Some(0x2000..0x3000));
        let offsets = [0x1fff, 0x2000, 0x3000, 0x8000].map(|at| memory.data_offset(at, 1));
        assert_eq!(offsets, [Some(0xfff), None, Some(0x2000), Some(0x3000)]);
        memory.restore(&whole);
        assert_eq!(memory.data_offset(0x1fff, 2), Some(0xfff));
    }

    #[test]
    fn only_code_whose_bytes_differ_is_reported() {
        let mut memory = two_windows();
        memory.write(0x1000, b"code data");
        let before = memory.snapshot(0);
        memory.mark_code(0, 4);
        memory.write(0x1000, b"code DATA");
        memory.restore(&before);
        assert_eq!(memory.pop_changed_code(), None);

        memory.write(0x1000, b"coda");
        assert_eq!(memory.pop_changed_code(), Some(3));
        memory.mark_code(0, 4);
        memory.restore(&before);
        assert_eq!(memory.pop_changed_code(), Some(3));
    }
}
