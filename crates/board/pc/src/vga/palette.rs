//! From a pixel's value to its colour: the attribute palette, and then the DAC.

use std::array;

use super::Vga;
use super::modes::Mode;
use super::registers::attribute;

/// Red, green and blue, of six bits each.
pub type Colour = [u8; 3];

#[derive(Clone)]
pub struct Dac {
    colours: [Colour; 256],
    pub mask: u8,
    /// Where port 3C9h next reads and writes, counting three for each colour.
    reading: usize,
    writing: usize,
    pub(super) is_reading: bool,
}

impl Default for Dac {
    fn default() -> Dac {
        Dac { colours: [[0; 3]; 256], mask: 0xff, reading: 0, writing: 0, is_reading: false }
    }
}

impl Dac {
    pub fn of(mode: &Mode) -> Dac {
        let colour = |index: u8| match index {
            _ if mode.bits_per_pixel() >= 8 => one_of_256(index),
            64.. => [0; 3],
            _ if mode.has_cga_colours() => cga_colour(index & 7 | index >> 1 & 8),
            _ => [2, 1, 0].map(|bit| (index >> bit & 1) * 42 + (index >> (bit + 3) & 1) * 21),
        };
        Dac { colours: array::from_fn(|index| colour(index as u8)), ..Dac::default() }
    }

    pub fn get(&self, index: u8) -> Colour {
        self.colours[usize::from(index)]
    }

    pub fn set(&mut self, index: u8, colour: Colour) {
        self.colours[usize::from(index)] = colour.map(|level| level & 0x3f);
    }

    /// As 0xRRGGBB.
    pub(super) fn shown(&self, index: u8) -> u32 {
        let [red, green, blue] = self.get(index & self.mask).map(|level| level << 2 | level >> 4);
        u32::from_be_bytes([0, red, green, blue])
    }

    pub(super) fn start_reading(&mut self, index: u8) {
        (self.reading, self.is_reading) = (usize::from(index) * 3, true);
    }

    pub(super) fn start_writing(&mut self, index: u8) {
        (self.writing, self.is_reading) = (usize::from(index) * 3, false);
    }

    pub(super) fn write_index(&self) -> u8 {
        (self.writing / 3) as u8
    }

    pub(super) fn next_level(&self) -> u8 {
        self.colours.as_flattened()[self.reading]
    }

    pub(super) fn pass_level(&mut self) {
        self.reading = (self.reading + 1) % (256 * 3);
    }

    pub(super) fn write_level(&mut self, level: u8) {
        self.colours.as_flattened_mut()[self.writing] = level & 0x3f;
        self.writing = (self.writing + 1) % (256 * 3);
    }
}

impl Vga {
    /// The colours of text, and of pixels of up to four bits.
    pub(super) fn sixteen_colours(&self) -> [u32; 16] {
        let values = &self.registers.attribute;
        let page = values[attribute::COLOUR_SELECT] << 4;
        let has_small_pages = values[attribute::MODE] & attribute::SIXTEEN_COLOUR_PAGES != 0;
        let from_page = if has_small_pages { 0xf0 } else { 0xc0 };
        array::from_fn(|pixel| {
            let entry = values[pixel & usize::from(values[attribute::PLANE_ENABLE])];
            self.dac.shown(entry & !from_page | page & from_page)
        })
    }

    pub(super) fn all_colours(&self) -> [u32; 256] {
        array::from_fn(|pixel| self.dac.shown(pixel as u8))
    }
}

fn cga_colour(index: u8) -> Colour {
    const BROWN: Colour = [42, 21, 0];
    if index == 6 {
        BROWN
    } else {
        [2, 1, 0].map(|bit| (index >> bit & 1) * 42 + (index >> 3) * 21)
    }
}

/// CGA's colours, sixteen greys, and then rings of 24 hues that start from blue.
fn one_of_256(index: u8) -> Colour {
    const GREYS: [u8; 16] = [0, 5, 8, 11, 14, 17, 20, 24, 28, 32, 36, 40, 45, 50, 56, 63];
    const RINGS: [[u8; 5]; 9] = [
        [0, 16, 31, 47, 63],
        [31, 39, 47, 55, 63],
        [45, 49, 54, 58, 63],
        [0, 7, 14, 21, 28],
        [14, 17, 21, 24, 28],
        [20, 22, 24, 26, 28],
        [0, 4, 8, 12, 16],
        [8, 10, 12, 14, 16],
        [11, 12, 13, 15, 16],
    ];
    match usize::from(index) {
        0..16 => cga_colour(index),
        grey @ 16..32 => [GREYS[grey - 16]; 3],
        place @ 32..248 => [0, 16, 8].map(|lead| {
            let hue = (place - 32 + lead) % 24;
            RINGS[(place - 32) / 24][hue.min(4).min(16usize.saturating_sub(hue))]
        }),
        _ => [0; 3],
    }
}
