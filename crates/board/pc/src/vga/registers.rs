//! The card's registers, and what their fields mean for the picture.

pub mod sequencer {
    pub const CLOCKING: usize = 1;
    pub const PLANE_MASK: usize = 2;
    pub const FONT_SELECT: usize = 3;
    pub const MEMORY_MODE: usize = 4;
}

pub mod graphics {
    pub const SET_RESET: usize = 0;
    pub const ENABLE_SET_RESET: usize = 1;
    pub const COLOUR_COMPARE: usize = 2;
    pub const ROTATE: usize = 3;
    pub const READ_PLANE: usize = 4;
    pub const MODE: usize = 5;
    pub const MISCELLANEOUS: usize = 6;
    pub const COLOUR_CARE: usize = 7;
    pub const BIT_MASK: usize = 8;
}

pub mod crtc {
    pub const LAST_COLUMN: usize = 0x01;
    pub const VERTICAL_TOTAL: usize = 0x06;
    pub const OVERFLOW: usize = 0x07;
    pub const PRESET_ROW: usize = 0x08;
    pub const LAST_SCAN_LINE: usize = 0x09;
    pub const CURSOR_START: usize = 0x0a;
    pub const CURSOR_END: usize = 0x0b;
    pub const START_ADDRESS: usize = 0x0c;
    pub const CURSOR_ADDRESS: usize = 0x0e;
    pub const RETRACE_START: usize = 0x10;
    pub const RETRACE_END: usize = 0x11;
    pub const LAST_LINE: usize = 0x12;
    pub const OFFSET: usize = 0x13;
    pub const UNDERLINE: usize = 0x14;
    pub const MODE: usize = 0x17;
    pub const LINE_COMPARE: usize = 0x18;
}

pub mod attribute {
    pub const MODE: usize = 0x10;
    pub const BORDER: usize = 0x11;
    pub const PLANE_ENABLE: usize = 0x12;
    pub const PANNING: usize = 0x13;
    pub const COLOUR_SELECT: usize = 0x14;
    /// Bits of `MODE`.
    pub const BLINKS: u8 = 0x08;
    pub const SIXTEEN_COLOUR_PAGES: u8 = 0x80;
    /// In the index: the palette is the screen's to read. Otherwise the screen is blank.
    pub const SHOWS: u8 = 0x20;
}

pub const SCREEN_OFF: u8 = 0x20;

#[derive(Clone, Default)]
pub struct Registers {
    pub miscellaneous: u8,
    pub sequencer: [u8; 5],
    pub graphics: [u8; 9],
    pub crtc: [u8; 25],
    pub attribute: [u8; 21],
    pub sequencer_index: u8,
    pub graphics_index: u8,
    pub crtc_index: u8,
    pub attribute_index: u8,
    /// Port 3C0h takes an index and a value by turns.
    pub expects_attribute_value: bool,
}

impl Registers {
    pub fn is_text(&self) -> bool {
        self.attribute[attribute::MODE] & 0x01 == 0
    }

    pub fn has_256_colours(&self) -> bool {
        self.attribute[attribute::MODE] & 0x40 != 0
    }

    pub fn is_chained(&self) -> bool {
        self.sequencer[sequencer::MEMORY_MODE] & 0x08 != 0
    }

    /// Whether memory is at segment A000h.
    pub fn is_at_window(&self) -> bool {
        self.graphics[graphics::MISCELLANEOUS] & 0x08 == 0
    }

    /// Where text and CGA's pixels are.
    pub fn text_address(&self) -> u32 {
        if self.miscellaneous & 0x01 == 0 { 0xb_0000 } else { 0xb_8000 }
    }

    /// As on the CGA, odd rows of pixels lie 2000h after even ones.
    pub fn is_interlaced(&self) -> bool {
        self.crtc[crtc::MODE] & 0x01 == 0
    }

    pub fn has_two_bit_pixels(&self) -> bool {
        self.graphics[graphics::MODE] & 0x20 != 0
    }

    pub fn is_blank(&self) -> bool {
        self.sequencer[sequencer::CLOCKING] & SCREEN_OFF != 0
            || self.attribute_index & attribute::SHOWS == 0
    }

    pub fn columns(&self) -> u32 {
        u32::from(self.crtc[crtc::LAST_COLUMN]) + 1
    }

    pub fn dots_per_character(&self) -> u32 {
        if self.sequencer[sequencer::CLOCKING] & 0x01 == 0 { 9 } else { 8 }
    }

    pub fn dot_width(&self) -> u32 {
        if self.sequencer[sequencer::CLOCKING] & 0x08 == 0 { 1 } else { 2 }
    }

    pub fn character_height(&self) -> u32 {
        u32::from(self.crtc[crtc::LAST_SCAN_LINE] & 0x1f) + 1
    }

    /// How many times each line is scanned.
    pub fn line_height(&self) -> u32 {
        if self.crtc[crtc::LAST_SCAN_LINE] & 0x80 == 0 { 1 } else { 2 }
    }

    pub fn lines_per_pixel(&self) -> u32 {
        self.line_height() * if self.is_interlaced() { 1 } else { self.character_height() }
    }

    pub fn shown_lines(&self) -> u32 {
        self.line_number(crtc::LAST_LINE, 1, 6) + 1
    }

    pub fn set_shown_lines(&mut self, count: u32) {
        let [low, high, ..] = (count - 1).to_le_bytes();
        self.crtc[crtc::LAST_LINE] = low;
        self.crtc[crtc::OVERFLOW] =
            self.crtc[crtc::OVERFLOW] & !0x42 | (high & 1) << 1 | (high & 2) << 5;
    }

    pub fn total_lines(&self) -> u32 {
        self.line_number(crtc::VERTICAL_TOTAL, 0, 5) + 2
    }

    pub fn first_retrace_line(&self) -> u32 {
        self.line_number(crtc::RETRACE_START, 2, 7)
    }

    /// From this line down, the screen shows the start of memory.
    pub fn split_line(&self) -> u32 {
        let bit_8 = u32::from(self.crtc[crtc::OVERFLOW] >> 4 & 1);
        let bit_9 = u32::from(self.crtc[crtc::LAST_SCAN_LINE] >> 6 & 1);
        (u32::from(self.crtc[crtc::LINE_COMPARE]) | bit_8 << 8 | bit_9 << 9) + 1
    }

    /// In characters, like the other addresses here.
    pub fn start_address(&self) -> u32 {
        self.address(crtc::START_ADDRESS) + u32::from(self.crtc[crtc::PRESET_ROW] >> 5 & 3)
    }

    pub fn pitch(&self) -> u32 {
        u32::from(self.crtc[crtc::OFFSET]) * 2
    }

    pub fn address(&self, index: usize) -> u32 {
        u16::from_be_bytes([self.crtc[index], self.crtc[index + 1]]).into()
    }

    pub fn set_address(&mut self, index: usize, address: u32) {
        self.crtc[index..][..2].copy_from_slice(&(address as u16).to_be_bytes());
    }

    /// How many pixels, or dots of text, the picture is moved to the left.
    pub fn panning(&self) -> u32 {
        let value = u32::from(self.attribute[attribute::PANNING] & 0x0f);
        if self.is_text() && self.dots_per_character() == 9 {
            if value < 8 { value + 1 } else { 0 }
        } else {
            (value & 7) >> u32::from(self.has_256_colours())
        }
    }

    /// Where in memory a scan line comes from.
    pub fn source_of(&self, line: u32) -> Source {
        let Some(line) = line.checked_sub(self.split_line()) else {
            let line = line / self.line_height() + u32::from(self.crtc[crtc::PRESET_ROW] & 0x1f);
            return self.source(self.start_address(), line, self.panning());
        };
        let is_still = self.attribute[attribute::MODE] & 0x20 != 0;
        self.source(0, line / self.line_height(), if is_still { 0 } else { self.panning() })
    }

    fn source(&self, start: u32, line: u32, panning: u32) -> Source {
        let height = self.character_height();
        Source { address: start + line / height * self.pitch(), row: line % height, panning }
    }

    /// The top two of its ten bits are in the overflow register.
    fn line_number(&self, index: usize, bit_8: u32, bit_9: u32) -> u32 {
        let overflow = u32::from(self.crtc[crtc::OVERFLOW]);
        u32::from(self.crtc[index]) | (overflow >> bit_8 & 1) << 8 | (overflow >> bit_9 & 1) << 9
    }
}

pub struct Source {
    pub address: u32,
    /// Within a character.
    pub row: u32,
    pub panning: u32,
}
