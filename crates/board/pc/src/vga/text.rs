//! The text modes, as characters and as pixels.

use asmlab_devices::{Blink, TextCell, TextScreen};
use asmlab_machine::Bus;

use super::font::{self, CHARACTERS, GLYPH_SIZE};
use super::registers::{attribute, crtc, sequencer};
use super::{TEXT_MEMORY_SIZE, Vga, geometry};

const CELL_COUNT: u32 = TEXT_MEMORY_SIZE as u32 / 2;

pub(super) fn text_screen(bus: &Bus) -> Option<TextScreen> {
    let (geometry, text) = (geometry(bus), Text::of(bus));
    let (_, cell_height) = geometry.cell?;
    let registers = &text.vga.registers;
    let (columns, rows) = (registers.columns(), (geometry.height / cell_height).max(1));
    let addresses = (0..rows).flat_map(|row| {
        let start = registers.source_of(row * cell_height).address;
        start..start + columns
    });
    let cursor = addresses.clone().position(|address| text.cursor == Some(address % CELL_COUNT));
    let columns = columns as usize;
    Some(TextScreen {
        columns,
        cells: addresses.map(|address| text.cell(address).1).collect(),
        cursor: cursor.map(|index| (index % columns, index / columns)),
    })
}

pub(super) struct Text<'a> {
    vga: &'a Vga,
    cells: &'a [[u8; 2]],
    colours: [u32; 16],
    /// Its address, unless it is hidden.
    cursor: Option<u32>,
    /// The mouse's address, and what its cell is ANDed and then XORed with.
    pointer: Option<(u32, [u16; 2])>,
}

impl Text<'_> {
    pub fn of(bus: &Bus) -> Text<'_> {
        let vga = bus.devices.get::<Vga>();
        let registers = &vga.registers;
        // The bit that hides the cursor also puts its first row below any character.
        let first = registers.crtc[crtc::CURSOR_START] & 0x3f;
        let has_cursor = u32::from(first) < registers.character_height()
            && first <= registers.crtc[crtc::CURSOR_END] & 0x1f;
        Text {
            vga,
            cells: bus.memory.bytes_from(registers.text_address()).as_chunks().0,
            colours: vga.sixteen_colours(),
            cursor: has_cursor.then(|| registers.address(crtc::CURSOR_ADDRESS)),
            pointer: crate::mouse::text_pointer(bus).map(|([column, row], masks)| {
                let line = row * registers.character_height() * registers.line_height();
                (registers.source_of(line).address + column, masks)
            }),
        }
    }

    pub fn paint_line(&self, line: u32, blink: Blink, pixels: &mut [u32]) {
        let registers = &self.vga.registers;
        let source = registers.source_of(line);
        let cursor_rows =
            registers.crtc[crtc::CURSOR_START]..=registers.crtc[crtc::CURSOR_END] & 0x1f;
        let cursor =
            self.cursor.filter(|_| blink.shows_cursor && cursor_rows.contains(&(source.row as u8)));
        let (dots, dot_width) = (registers.dots_per_character(), registers.dot_width());
        let mut pixels = pixels.chunks_mut(dot_width as usize);
        let mut first_dot = source.panning;
        for address in source.address..=source.address + registers.columns() {
            let (code, cell) = self.cell(address);
            let row = match cursor {
                Some(cursor) if cursor == address % CELL_COUNT => 0x1ff,
                _ if cell.blinks && !blink.shows_text => 0,
                _ => self.glyph_row(code, cell.attribute, source.row),
            };
            for (dot, pixel) in (first_dot..dots).zip(&mut pixels) {
                pixel.fill(if row << dot & 0x100 != 0 { cell.foreground } else { cell.background });
            }
            first_dot = 0;
        }
    }

    /// The character's code, and how it looks.
    fn cell(&self, address: u32) -> (u8, TextCell) {
        let word = u16::from_le_bytes(self.cells[(address % CELL_COUNT) as usize]);
        let [code, attribute] = u16::to_le_bytes(match self.pointer {
            Some((at, [kept, inverted])) if at == address => word & kept ^ inverted,
            _ => word,
        });
        let can_blink = self.vga.registers.attribute[attribute::MODE] & attribute::BLINKS != 0;
        let background = attribute >> 4 & if can_blink { 7 } else { 15 };
        let cell = TextCell {
            character: CHARACTERS[usize::from(code)],
            attribute,
            foreground: self.colours[usize::from(attribute & 15)],
            background: self.colours[usize::from(background)],
            blinks: can_blink && attribute & 0x80 != 0,
        };
        (code, cell)
    }

    /// Nine dots, the leftmost highest.
    fn glyph_row(&self, code: u8, attribute: u8, row: u32) -> u32 {
        let registers = &self.vga.registers;
        let select = registers.sequencer[sequencer::FONT_SELECT];
        let block = match attribute & 0x08 {
            0 => select & 3 | select >> 2 & 4,
            _ => select >> 2 & 3 | select >> 3 & 4,
        };
        let address = font::block_address(block) + u32::from(code) * GLYPH_SIZE + row;
        let dots = u32::from(self.vga.memory.planes(address)[2]);
        let joins = registers.attribute[attribute::MODE] & 0x04 != 0 && matches!(code, 0xc0..=0xdf);
        dots << 1 | dots & u32::from(joins)
    }
}
