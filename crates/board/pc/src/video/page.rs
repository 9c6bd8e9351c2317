//! A page of the screen as the BIOS draws on it: characters, pixels, scrolling and its cursor.

mod lines;

use std::ops::Range;

use asmlab_machine::{Bus, Width};

use self::lines::Lines;
use super::{fonts, variables};
use crate::boot::put;
use crate::vga::modes::{Format, Mode};
use crate::vga::registers::crtc;
use crate::vga::{TEXT_MEMORY_SIZE, Vga, WINDOW};

/// A column and a row.
pub type Place = [u8; 2];

/// In a colour, outside the modes that have 256.
const EXCLUSIVE_OR: u8 = 0x80;
/// In bytes. A CGA keeps its odd lines apart from its even ones.
const CGA_PITCH: u32 = 80;
const CGA_ODD_LINES: u32 = 0x2000;

pub struct Page {
    pub mode: Mode,
    pub number: u8,
    pub columns: u8,
    pub last_row: u8,
    character_height: u32,
    /// From the start of video memory.
    offset: u32,
    text_address: u32,
    is_shown: bool,
}

/// The cells from one corner to the other, both included.
#[derive(Clone, Copy)]
pub struct Area {
    pub first: Place,
    pub last: Place,
}

#[derive(Clone, Copy)]
pub struct Ink {
    pub colour: u8,
    /// Otherwise text keeps the attribute that is there, and only pixels take the colour.
    pub sets_attribute: bool,
}

impl Page {
    #[inline(always)]
    pub fn shown(bus: &Bus) -> Page {
        Page::numbered(bus, variables::byte(bus, variables::PAGE))
    }

    #[inline(always)]
    pub fn numbered(bus: &Bus, number: u8) -> Page {
        let Vga { mode, registers, .. } = bus.devices.get();
        let number = if number == 0 { 0 } else { number % mode.page_count() };
        let all: [u8; variables::END] = variables::get(bus, 0);
        let byte = |variable: u32| all[variable as usize];
        let page_size = u16::from_le_bytes([0, 1].map(|part| byte(variables::PAGE_SIZE + part)));
        Page {
            mode: *mode,
            number,
            columns: byte(variables::COLUMNS).max(1),
            last_row: byte(variables::LAST_ROW),
            character_height: byte(variables::CHARACTER_HEIGHT).min(32).into(),
            offset: u32::from(number) * u32::from(page_size),
            text_address: registers.text_address(),
            is_shown: number == byte(variables::PAGE),
        }
    }

    pub fn is_text(&self) -> bool {
        self.mode.format == Format::Text
    }

    pub fn whole(&self) -> Area {
        Area { first: [0, 0], last: [self.columns - 1, self.last_row] }
    }

    pub fn show(mut self, bus: &mut Bus) {
        variables::set(bus, variables::PAGE, &[self.number]);
        variables::set_word(bus, variables::PAGE_START, self.offset);
        let start = if self.is_text() { self.offset / 2 } else { self.offset };
        bus.devices.get_mut::<Vga>().registers.set_address(crtc::START_ADDRESS, start);
        self.is_shown = true;
        self.set_cursor(bus, self.cursor(bus));
    }

    #[inline(always)]
    pub fn cursor(&self, bus: &Bus) -> Place {
        variables::get(bus, variables::CURSORS + 2 * u32::from(self.number))
    }

    #[inline(always)]
    pub fn set_cursor(&self, bus: &mut Bus, place: Place) {
        variables::set(bus, variables::CURSORS + 2 * u32::from(self.number), &place);
        if self.is_shown {
            let address = self.offset / 2 + self.index(place);
            bus.devices.get_mut::<Vga>().registers.set_address(crtc::CURSOR_ADDRESS, address);
        }
    }

    /// How many cells come before this one.
    pub fn index(&self, [column, row]: Place) -> u32 {
        u32::from(row) * u32::from(self.columns) + u32::from(column)
    }

    /// Puts one character in `count` cells. Text runs on into later pages.
    #[inline(always)]
    pub fn put(&self, bus: &mut Bus, place: Place, count: u32, code: u8, ink: Ink) {
        let address = self.cell_address(self.index(place));
        match self.is_text() && count == 1 {
            true if ink.sets_attribute => put(&mut bus.memory, address, &[code, ink.colour]),
            true => put(&mut bus.memory, address, &[code]),
            false => self.put_many(bus, place, count, code, ink),
        }
    }

    /// Puts text in a row of cells, which keep their attributes. `None`, with nothing done, if
    /// that has to be done a cell at a time.
    pub fn put_row(&self, bus: &mut Bus, place: Place, codes: &[u8]) -> Option<()> {
        let (start, byte_count) = (self.cell_address(self.index(place)), 2 * codes.len());
        let fits = (start - self.text_address) as usize + byte_count <= TEXT_MEMORY_SIZE;
        let cells = (self.is_text() && fits).then(|| bus.memory.data_mut(start, byte_count))??;
        cells.iter_mut().step_by(2).zip(codes).for_each(|(cell, &code)| *cell = code);
        Some(())
    }

    fn put_many(&self, bus: &mut Bus, place: Place, count: u32, code: u8, ink: Ink) {
        if !self.is_text() {
            if let Some(mut lines) = Lines::of(bus, self) {
                lines.draw(place, count, code, ink.colour);
            }
            return;
        }
        let start = self.cell_address(self.index(place));
        let byte_count = (count as usize * 2).min(TEXT_MEMORY_SIZE);
        let before_end = byte_count.min(TEXT_MEMORY_SIZE - (start - self.text_address) as usize);
        for (start, byte_count) in
            [(start, before_end), (self.text_address, byte_count - before_end)]
        {
            let mut bytes = bus.memory.bytes_from(start)[..byte_count].to_vec();
            for [old_code, attribute] in bytes.as_chunks_mut().0 {
                (*old_code, *attribute) =
                    (code, if ink.sets_attribute { ink.colour } else { *attribute });
            }
            put(&mut bus.memory, start, &bytes);
        }
    }

    /// A character and its attribute. Among pixels, it is the glyph that they match, or else 0.
    pub fn cell(&self, bus: &Bus, place: Place) -> [u8; 2] {
        if self.is_text() {
            let bytes = bus.memory.bytes_from(self.cell_address(self.index(place)));
            return [bytes[0], bytes[1]];
        }
        let (left, top) = self.corner(place);
        let dots = |y| (left..left + 8).fold(0, |high, x| high << 1 | self.pixel(bus, x, y).min(1));
        let seen: Vec<u8> = (top..top + self.character_height).map(dots).collect();
        let matches = |&code: &u8| fonts::glyph(bus, code, self.character_height) == seen;
        [(0..=u8::MAX).find(matches).unwrap_or(0), 0]
    }

    pub fn clear(&self, bus: &mut Bus, area: Area, attribute: u8) {
        self.scroll(bus, area, i32::from(self.last_row) + 1, attribute);
    }

    /// Moves an area up by `distance` rows, or down if that is negative, and blanks what is left.
    pub fn scroll(&self, bus: &mut Bus, area: Area, distance: i32, attribute: u8) {
        let [left, top] = area.first.map(u32::from);
        let right = u32::from(area.last[0].min(self.columns - 1)) + 1;
        let bottom = u32::from(area.last[1].min(self.last_row)) + 1;
        if left >= right || top >= bottom {
            return;
        }
        let (columns, pitch) = (left..right, u32::from(self.columns));
        if self.is_text() {
            let rows = Rows { start: self.cell_address(0), pitch, columns };
            _ = rows.scroll(bus, top..bottom, distance, [b' ', attribute]);
            return;
        }
        let height = self.character_height;
        // A program may have put anything in the BIOS's variables, but the screen is no larger.
        let lines = top * height..(bottom * height).min(self.mode.height.into());
        let distance = distance * height as i32;
        // Games clear mode 13h this way for every frame, and there it is plain RAM.
        let rows = Rows { start: WINDOW.start, pitch, columns };
        let is_done = self.mode.format == Format::Chained
            && rows.scroll(bus, lines.clone(), distance, [attribute; 8]).is_some();
        if !is_done && let Some(mut pixels) = Lines::of(bus, self) {
            pixels.scroll(rows.columns, lines, distance, attribute);
        }
    }

    pub fn pixel(&self, bus: &Bus, x: u32, y: u32) -> u8 {
        let (vga, place) = (bus.devices.get::<Vga>(), y * u32::from(self.mode.width) + x);
        let byte = |address| bus.peek(Width::W8, address).unwrap_or(0) as u8;
        match self.mode.format {
            Format::Text => 0,
            Format::Cga { bits } => {
                let (address, shift) = self.cga_place(x, y, bits);
                byte(address) >> shift & ((1 << bits) - 1)
            }
            Format::Planar => vga.planar_pixel(self.offset * 8 + place),
            Format::Chained => byte(WINDOW.start + (place & 0xffff)),
            Format::Vesa { .. } => {
                let offset = self.vesa_offset(vga, x, y);
                vga.banked_address(offset).map_or_else(|| vga.memory.read(offset, 1)[0], byte)
            }
        }
    }

    /// As on a real PC, a pixel past the end of a row lands on a later one.
    #[inline(always)]
    pub fn set_pixel(&self, bus: &mut Bus, x: u32, y: u32, mut colour: u8) {
        if self.is_exclusive(colour) {
            colour ^= self.pixel(bus, x, y);
        }
        let place = y * u32::from(self.mode.width) + x;
        let (address, byte) = match self.mode.format {
            Format::Text => return,
            Format::Cga { bits } => {
                let (address, shift) = self.cga_place(x, y, bits);
                let mask = ((1 << bits) - 1) << shift;
                (address, bus.memory.bytes_from(address)[0] & !mask | colour << shift & mask)
            }
            Format::Planar => {
                let planes =
                    bus.devices.get_mut::<Vga>().memory.planes_mut(self.offset + place / 8);
                let bit = 0x80 >> (place % 8);
                for (plane, byte) in planes.iter_mut().enumerate() {
                    *byte = *byte & !bit | ((colour >> plane & 1) * bit);
                }
                return;
            }
            Format::Chained => (WINDOW.start + (place & 0xffff), colour),
            Format::Vesa { bits: 8 } if y < self.mode.height.into() => {
                let vga = bus.devices.get_mut::<Vga>();
                let offset = self.vesa_offset(vga, x, y);
                let Some(address) = vga.banked_address(offset) else {
                    return vga.memory.write(offset, &[colour]);
                };
                (address, colour)
            }
            Format::Vesa { .. } => return,
        };
        // Either RAM or the planes are there, and neither refuses a byte.
        _ = bus.store(Width::W8, address, byte.into());
    }

    pub fn is_exclusive(&self, colour: u8) -> bool {
        colour & EXCLUSIVE_OR != 0 && self.mode.bits_per_pixel() < 8
    }

    fn cell_address(&self, index: u32) -> u32 {
        self.text_address + (self.offset + index * 2) % TEXT_MEMORY_SIZE as u32
    }

    /// Programs use columns past the last. Those come round to the left, one line of pixels down.
    fn corner(&self, [column, row]: Place) -> (u32, u32) {
        (u32::from(column) * 8, u32::from(row) * self.character_height)
    }

    /// A byte's address, and the pixel's position in it.
    fn cga_place(&self, x: u32, y: u32, bits: u8) -> (u32, u32) {
        let bits = u32::from(bits);
        let offset = y % 2 * CGA_ODD_LINES + y / 2 * CGA_PITCH + x * bits / 8;
        (self.text_address + offset % TEXT_MEMORY_SIZE as u32, 8 - bits - x * bits % 8)
    }

    fn vesa_offset(&self, vga: &Vga, x: u32, y: u32) -> usize {
        y as usize * vga.vesa.pitch + x as usize
    }
}

/// Some columns of rows that are in RAM.
struct Rows {
    start: u32,
    /// In columns.
    pitch: u32,
    columns: Range<u32>,
}

impl Rows {
    /// A column is as wide as `blank`. `None`, with nothing done, if there is code or no RAM there.
    fn scroll<const N: usize>(
        &self,
        bus: &mut Bus,
        rows: Range<u32>,
        distance: i32,
        blank: [u8; N],
    ) -> Option<()> {
        let byte_count = (rows.end * self.pitch) as usize * N;
        if let Some(bytes) = bus.memory.data_mut(self.start, byte_count) {
            self.move_rows(bytes.as_chunks_mut().0, rows, distance, blank);
            return Some(());
        }
        // Someone is watching these bytes, or running them.
        bus.memory.data_offset(self.start, byte_count)?;
        let mut bytes = bus.memory.padded_bytes(self.start, byte_count);
        self.move_rows(bytes.as_chunks_mut().0, rows.clone(), distance, blank);
        rows.into_iter().try_for_each(|row| {
            let start = (row * self.pitch + self.columns.start) as usize * N;
            bus.memory.write(self.start + start as u32, &bytes[start..][..self.columns.len() * N])
        })
    }

    fn move_rows<T: Copy>(&self, cells: &mut [T], rows: Range<u32>, distance: i32, blank: T) {
        let span = |row: u32| {
            let start = (row * self.pitch + self.columns.start) as usize;
            start..start + self.columns.len()
        };
        if self.columns.len() == self.pitch as usize && (0..rows.len() as i32).contains(&distance) {
            let whole = &mut cells[span(rows.start).start..span(rows.end).start];
            let kept = whole.len() - distance as usize * self.columns.len();
            whole.copy_within(whole.len() - kept.., 0);
            return whole[kept..].fill(blank);
        }
        for (row, from) in moves(rows, distance) {
            match from {
                Some(from) => cells.copy_within(span(from), span(row).start),
                None => cells[span(row)].fill(blank),
            }
        }
    }
}

/// Each row, and the one that it is copied from unless it is blanked, in an order that is safe.
fn moves(rows: Range<u32>, distance: i32) -> impl Iterator<Item = (u32, Option<u32>)> {
    (0..rows.len() as u32).map(move |count| {
        let row = if distance < 0 { rows.end - 1 - count } else { rows.start + count };
        (row, row.checked_add_signed(distance).filter(|from| rows.contains(from)))
    })
}
