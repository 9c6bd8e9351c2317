//! The modes that the BIOS can set, and the registers for each.

use super::registers::{Registers, attribute, crtc};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Cga {
        bits: u8,
    },
    Planar,
    /// A byte for each pixel.
    Chained,
    Vesa {
        bits: u8,
    },
}

#[derive(Clone, Copy)]
pub struct Mode {
    pub number: u16,
    pub format: Format,
    /// Eight for each column, even in a text mode.
    pub width: u16,
    pub height: u16,
    pub page_size: u16,
}

const fn mode(number: u16, format: Format, width: u16, height: u16, page_size: u16) -> Mode {
    Mode { number, format, width, height, page_size }
}

const fn vesa(number: u16, width: u16, height: u16, bits: u8) -> Mode {
    mode(number, Format::Vesa { bits }, width, height, 0)
}

pub const AT_START: Mode = mode(0x03, Format::Text, 640, 400, 0x1000);
const MONOCHROME_TEXT: u16 = 0x07;

pub const MODES: &[Mode] = &[
    mode(0x00, Format::Text, 320, 400, 0x800),
    mode(0x01, Format::Text, 320, 400, 0x800),
    mode(0x02, Format::Text, 640, 400, 0x1000),
    AT_START,
    mode(0x04, Format::Cga { bits: 2 }, 320, 200, 0x4000),
    mode(0x05, Format::Cga { bits: 2 }, 320, 200, 0x4000),
    mode(0x06, Format::Cga { bits: 1 }, 640, 200, 0x4000),
    mode(MONOCHROME_TEXT, Format::Text, 640, 400, 0x1000),
    mode(0x0d, Format::Planar, 320, 200, 0x2000),
    mode(0x0e, Format::Planar, 640, 200, 0x4000),
    mode(0x0f, Format::Planar, 640, 350, 0x8000),
    mode(0x10, Format::Planar, 640, 350, 0x8000),
    mode(0x11, Format::Planar, 640, 480, 0xa000),
    mode(0x12, Format::Planar, 640, 480, 0xa000),
    mode(0x13, Format::Chained, 320, 200, 0xfa00),
    mode(0x54, Format::Text, 1056, 344, 0x4000),
    mode(0x55, Format::Text, 1056, 400, 0x2000),
    mode(0x6a, Format::Planar, 800, 600, 0xea60),
    vesa(0x100, 640, 400, 8),
    vesa(0x101, 640, 480, 8),
    vesa(0x103, 800, 600, 8),
    vesa(0x105, 1024, 768, 8),
    vesa(0x107, 1280, 1024, 8),
    vesa(0x10d, 320, 200, 15),
    vesa(0x10e, 320, 200, 16),
    vesa(0x10f, 320, 200, 32),
    vesa(0x110, 640, 480, 15),
    vesa(0x111, 640, 480, 16),
    vesa(0x112, 640, 480, 32),
    vesa(0x113, 800, 600, 15),
    vesa(0x114, 800, 600, 16),
    vesa(0x115, 800, 600, 32),
    vesa(0x116, 1024, 768, 15),
    vesa(0x117, 1024, 768, 16),
    vesa(0x118, 1024, 768, 32),
];

impl Mode {
    pub fn numbered(number: u16) -> Option<Mode> {
        // VESA has two numbers for this one.
        let number = if number == 0x102 { 0x6a } else { number };
        MODES.iter().copied().find(|mode| mode.number == number)
    }

    pub fn columns(&self) -> u8 {
        (self.width / 8) as u8
    }

    pub fn character_height(&self) -> u8 {
        match self.height {
            200 | 344 => 8,
            350 => 14,
            _ => 16,
        }
    }

    pub fn page_count(&self) -> u8 {
        match self.format {
            Format::Text => (0x8000 / self.page_size).min(8) as u8,
            Format::Planar => (0x1_0000 / u32::from(self.page_size)) as u8,
            _ => 1,
        }
    }

    pub fn bits_per_pixel(&self) -> u8 {
        match self.format {
            Format::Cga { bits } | Format::Vesa { bits } => bits,
            Format::Text | Format::Planar => 4,
            Format::Chained => 8,
        }
    }

    /// In a VESA mode.
    pub fn bytes_per_pixel(&self) -> usize {
        self.bits_per_pixel().div_ceil(8).into()
    }

    /// Whether the colours are those of a monitor with 200 lines, which has only sixteen.
    pub fn has_cga_colours(&self) -> bool {
        self.format != Format::Text && self.height == 200
    }

    pub fn registers(&self) -> Registers {
        let narrow = if self.is_narrow() { 0x08 } else { 0 };
        let (clocking, planes, memory_mode, shift, map) = match self.format {
            Format::Text if self.number == MONOCHROME_TEXT => (0, 0x03, 0x02, 0x10, 0x0a),
            Format::Text => (u8::from(self.width > 640), 0x03, 0x02, 0x10, 0x0e),
            Format::Cga { bits: 2 } => (1, 0x03, 0x02, 0x30, 0x0f),
            Format::Cga { .. } => (1, 0x01, 0x06, 0x00, 0x0d),
            Format::Planar => (1, 0x0f, 0x06, 0x00, 0x05),
            Format::Chained | Format::Vesa { .. } => (1, 0x0f, 0x0e, 0x40, 0x05),
        };
        let miscellaneous = match (self.format, self.height) {
            _ if self.number == MONOCHROME_TEXT => 0x66,
            (Format::Text, _) => 0x67,
            (_, 200 | 400) => 0x63,
            (_, 350) => 0xa3,
            _ => 0xe3,
        };
        Registers {
            miscellaneous,
            sequencer: [0x03, clocking | narrow, planes, 0, memory_mode],
            graphics: [0, 0, 0, 0, 0, shift, map, 0x0f, 0xff],
            crtc: self.crtc(),
            attribute: self.attribute(),
            attribute_index: attribute::SHOWS,
            ..Registers::default()
        }
    }

    /// Whether the dot clock is halved.
    fn is_narrow(&self) -> bool {
        self.width == 320 && self.bits_per_pixel() < 8
    }

    fn crtc(&self) -> [u8; 25] {
        let mut values = [0; 25];
        values[..6].copy_from_slice(match self.is_narrow() {
            true => &[0x2d, 0x27, 0x28, 0x90, 0x2b, 0x80],
            false => &[0x5f, 0x4f, 0x50, 0x82, 0x54, 0x80],
        });
        let vertical = match self.height {
            200 | 400 => [0xbf, 0x1f, 0x9c, 0x8e, 0x8f, 0x96, 0xb9],
            350 => [0xbf, 0x1f, 0x83, 0x85, 0x5d, 0x63, 0xba],
            344 => [0xbf, 0x1f, 0x83, 0x85, 0x57, 0x63, 0xba],
            600 => [0x72, 0xf0, 0x59, 0x8d, 0x57, 0x58, 0x71],
            _ => [0x0b, 0x3e, 0xea, 0x8c, 0xdf, 0xe7, 0x04],
        };
        for (index, value) in [0x06, 0x07, 0x10, 0x11, 0x12, 0x15, 0x16].into_iter().zip(vertical) {
            values[index] = value;
        }
        let doubled = if self.height == 200 { 0x80 } else { 0 };
        (values[crtc::LAST_SCAN_LINE], values[crtc::UNDERLINE], values[crtc::MODE]) =
            match self.format {
                Format::Text => (0x3f + self.character_height() + doubled, 0x1f, 0xa3),
                Format::Cga { bits: 2 } => (0xc1, 0, 0xa2),
                Format::Cga { .. } => (0xc1, 0, 0xc2),
                Format::Planar => (0x40 + doubled, 0, 0xe3),
                Format::Chained | Format::Vesa { .. } => (0x41, 0x40, 0xa3),
            };
        let columns = if self.bits_per_pixel() < 8 { self.columns() } else { 80 };
        (values[crtc::LAST_COLUMN], values[crtc::OFFSET]) = (columns - 1, columns / 2);
        values[crtc::LINE_COMPARE] = 0xff;
        values
    }

    fn attribute(&self) -> [u8; 21] {
        let colour = |index: u8| match self.number {
            0x04 | 0x05 if index < 8 => [0, 0x13, 0x15, 0x17, 2, 4, 6, 7][usize::from(index)],
            0x06 => index.min(1) * 0x17,
            MONOCHROME_TEXT if index & 7 == 0 => 0,
            MONOCHROME_TEXT => [0x07, 0x3f][usize::from(index >> 3)],
            0x0f => [0, 0x07, 0, 0, 0x3f, 0x3f, 0, 0][usize::from(index & 5)],
            0x11 => index.min(1) * 0x3f,
            _ if self.bits_per_pixel() >= 8 => index,
            _ if self.has_cga_colours() => index & 7 | (index & 8) << 1,
            // Brown, not dark yellow.
            _ if index == 6 => 0x14,
            _ => (index & 7) + (index >> 3) * 0x38,
        };
        let mut values =
            std::array::from_fn(|index| if index < 16 { colour(index as u8) } else { 0 });
        (values[attribute::MODE], values[attribute::PLANE_ENABLE], values[attribute::PANNING]) =
            match self.format {
                Format::Text => (0x0c, 0x0f, 8),
                Format::Cga { bits } => (0x01, (1 << bits) - 1, 0),
                Format::Planar => (0x01, 0x0f, 0),
                Format::Chained | Format::Vesa { .. } => (0x41, 0x0f, 0),
            };
        values
    }
}
